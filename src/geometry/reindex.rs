//! Copies of a geometry with its vertices picked or repeated.

use super::Geometry;
use crate::Result;
use crate::buffer::arrays::collected;
use crate::buffer::{Attribute, Destinations, IndexSlice};

impl Geometry {
    /// A geometry without an index, with one copy of a vertex for each entry of `vertices`.
    ///
    /// Morph targets follow. Groups and per-instance attributes stay as they are.
    pub fn gather(&self, vertices: &[u32]) -> Result<Self> {
        let count = self.vertex_count();
        let mut destinations = None;
        let mut gathered = self.map_attributes(&mut |attribute: &Attribute| match attribute.as_sparse() {
            _ if attribute.is_instanced() => attribute.to_planar(),
            Some((items, values)) if attribute.len() == count => match &mut destinations {
                Some(destinations) => destinations,
                none => none.insert(checked_destinations(vertices, count)?),
            }
            .gather(items, values),
            _ => attribute.gather(vertices),
        })?;
        gathered.index = None;
        Ok(gathered)
    }

    /// A planar copy in which every slot of the stream owns its vertex.
    pub fn to_non_indexed(&self) -> Result<Self> {
        self.validate()?;
        self.gather(&self.stream_vertices()?)
    }

    /// The vertex that each slot of the stream reads.
    pub(crate) fn stream_vertices(&self) -> Result<Vec<u32>> {
        self.index
            .as_ref()
            .map_or_else(|| collected(0..self.vertex_count() as u32), |index| collected(index.as_slice().iter()))
    }
}

fn checked_destinations(vertices: &[u32], count: usize) -> Result<Destinations> {
    IndexSlice::from(vertices).check_range(count)?;
    Destinations::new(vertices, count)
}
