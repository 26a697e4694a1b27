//! Levels of detail that share a part's vertices.

use std::ops::Range;

use crate::buffer::Indices;

/// Fewer triangles over a part's vertices.
#[derive(Clone, Debug)]
pub(crate) struct Lod {
    /// The share of the model's triangles that was asked for.
    pub ratio: f32,
    pub index: Indices,
    /// Each slot of the part's index where a group starts or ends, and that slot in this one.
    pub cuts: Vec<[usize; 2]>,
    /// The id of the part's index, while which this holds.
    pub of_index: u64,
}

impl Lod {
    /// What is left of a run of the part's index.
    pub fn slots(&self, full: &Range<usize>) -> Range<usize> {
        let moved = |slot| self.cuts.binary_search_by_key(&slot, |cut| cut[0]).map_or(0, |at| self.cuts[at][1]);
        moved(full.start)..moved(full.end)
    }
}
