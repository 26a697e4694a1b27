//! 16- and 32-bit indices, borrowed and owned.

use std::sync::Arc;

use super::arrays::collected;
use super::storage::fresh_id;
use crate::Result;
use crate::error::error;

/// Borrowed indices of either width.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum IndexSlice<'a> {
    /// 16-bit indices.
    U16(&'a [u16]),
    /// 32-bit indices.
    U32(&'a [u32]),
}

impl<'a> IndexSlice<'a> {
    /// The number of indices.
    #[inline]
    pub fn len(self) -> usize {
        match self {
            Self::U16(indices) => indices.len(),
            Self::U32(indices) => indices.len(),
        }
    }

    /// Whether there are none.
    pub fn is_empty(self) -> bool {
        self.len() == 0
    }

    /// One index. Panics if `slot` is out of range, as a slice does.
    #[inline]
    pub fn at(self, slot: usize) -> u32 {
        match self {
            Self::U16(indices) => indices[slot].into(),
            Self::U32(indices) => indices[slot],
        }
    }

    /// Every index, in order.
    pub fn iter(self) -> impl ExactSizeIterator<Item = u32> + Clone + 'a {
        (0..self.len()).map(move |slot| self.at(slot))
    }

    /// The stored bytes.
    pub fn bytes(self) -> &'a [u8] {
        match self {
            Self::U16(indices) => bytemuck::cast_slice(indices),
            Self::U32(indices) => bytemuck::cast_slice(indices),
        }
    }

    /// Names the first index that is not below `vertex_count`.
    pub(crate) fn check_range(self, vertex_count: usize) -> Result<()> {
        match self.iter().enumerate().find(|&(_, index)| index as usize >= vertex_count) {
            None => Ok(()),
            Some((slot, index)) => Err(error!(
                IndexRange,
                "indices[{slot}] is {index} (triangle {}), but vertex_count is {vertex_count}; indices must be below it",
                slot / 3
            )),
        }
    }
}

impl<'a> From<&'a [u16]> for IndexSlice<'a> {
    fn from(indices: &'a [u16]) -> Self {
        Self::U16(indices)
    }
}

impl<'a> From<&'a [u32]> for IndexSlice<'a> {
    fn from(indices: &'a [u32]) -> Self {
        Self::U32(indices)
    }
}

/// The least and the greatest of some vertex numbers, in a loop that the compiler vectorizes.
#[inline(always)]
pub(crate) fn vertex_span<T: Copy + Into<u32>>(vertices: &[T]) -> (u32, u32) {
    let mut least = u32::MAX;
    let mut greatest = 0;
    for &vertex in vertices {
        least = least.min(vertex.into());
        greatest = greatest.max(vertex.into());
    }
    (least, greatest)
}

/// Owned indices. They never change, so clones share one array and a renderer uploads it once.
#[derive(Clone, Debug)]
pub struct Indices {
    values: Arc<Values>,
    id: u64,
    vertices_needed: usize,
}

#[derive(Debug)]
enum Values {
    U16(Vec<u16>),
    U32(Vec<u32>),
}

impl Indices {
    fn new(values: Values, largest: Option<u32>) -> Self {
        let vertices_needed = largest.map_or(0, |largest| (largest as usize).saturating_add(1));
        Self { values: Arc::new(values), id: fresh_id(), vertices_needed }
    }

    /// 16-bit indices if all are below 65535, which graphics APIs reserve; otherwise 32-bit.
    pub fn narrowest(indices: Vec<u32>) -> Self {
        match indices.iter().copied().max() {
            Some(largest) if largest >= u16::MAX.into() => Self::new(Values::U32(indices), Some(largest)),
            largest => {
                // With no memory for the copy, the wide ones do as well.
                let narrow = collected(indices.iter().map(|&index| index as u16));
                Self::new(narrow.map_or(Values::U32(indices), Values::U16), largest)
            }
        }
    }

    /// The indices, borrowed.
    #[inline]
    pub fn as_slice(&self) -> IndexSlice<'_> {
        match &*self.values {
            Values::U16(indices) => IndexSlice::U16(indices),
            Values::U32(indices) => IndexSlice::U32(indices),
        }
    }

    /// The number of indices.
    pub fn len(&self) -> usize {
        self.as_slice().len()
    }

    /// Whether there are none.
    pub fn is_empty(&self) -> bool {
        self.len() == 0
    }

    /// A 32-bit copy.
    pub fn to_vec(&self) -> Vec<u32> {
        self.as_slice().iter().collect()
    }

    /// Names the array, for caches. No attribute has the same id.
    pub fn id(&self) -> u64 {
        self.id
    }

    /// Refuses an index that is not below `vertex_count`, in constant time when there is none.
    pub(crate) fn check_range(&self, vertex_count: usize) -> Result<()> {
        if self.vertices_needed <= vertex_count { Ok(()) } else { self.as_slice().check_range(vertex_count) }
    }
}

impl From<Vec<u16>> for Indices {
    fn from(indices: Vec<u16>) -> Self {
        let largest = indices.iter().copied().max().map(u32::from);
        Self::new(Values::U16(indices), largest)
    }
}

impl From<Vec<u32>> for Indices {
    fn from(indices: Vec<u32>) -> Self {
        let largest = indices.iter().copied().max();
        Self::new(Values::U32(indices), largest)
    }
}
