//! Gathering sparse attributes at a cost that follows what they hold.

use super::Attribute;
use super::arrays::{collected, push, repeated};
use crate::Result;

/// A gather turned inside out: the places that each item goes to.
pub(crate) struct Destinations {
    /// Where each item's run of `places` ends.
    ends: Vec<u32>,
    places: Vec<u32>,
}

impl Destinations {
    /// Each of `sources` must be below `count`.
    pub fn new(sources: &[u32], count: usize) -> Result<Self> {
        let mut ends = repeated(0, count)?;
        sources.iter().for_each(|&source| ends[source as usize] += 1);
        ends.iter_mut().fold(0, |start, end: &mut u32| start + std::mem::replace(end, start));
        let mut places = repeated(0, sources.len())?;
        for (place, &source) in (0..).zip(sources) {
            places[ends[source as usize] as usize] = place;
            ends[source as usize] += 1;
        }
        Ok(Self { ends, places })
    }

    /// They rise.
    pub fn of(&self, item: u32) -> &[u32] {
        let start = item.checked_sub(1).map_or(0, |before| self.ends[before as usize]);
        &self.places[start as usize..self.ends[item as usize] as usize]
    }

    /// As [`Attribute::gather`], for the `items` and `values` of a sparse attribute.
    pub fn gather(&self, items: &[u32], values: &Attribute) -> Result<Attribute> {
        let mut pairs = Vec::new();
        for (value, &item) in (0..).zip(items) {
            self.of(item).iter().try_for_each(|&place| push(&mut pairs, (place, value)))?;
        }
        pairs.sort_unstable();
        let values = values.gather(&collected(pairs.iter().map(|pair| pair.1))?)?;
        Attribute::sparse(self.places.len(), collected(pairs.iter().map(|pair| pair.0))?, values)
    }
}
