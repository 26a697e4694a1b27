//! Attributes that are zero but for a few items, as most morph targets are.

use std::sync::OnceLock;

use super::{Attribute, Shape, Source};
use crate::Result;
use crate::buffer::arrays::{collected, push};
use crate::buffer::storage::{Storage, fresh_id};
use crate::buffer::{Stream, check_size};
use crate::error::ensure;

/// The version of a sparse attribute, which is that of its expansion: any write makes it planar.
pub(super) const VERSION: u64 = 1;

#[derive(Debug)]
pub(super) struct Sparse {
    /// They rise.
    items: Vec<u32>,
    /// Planar, with one for each of `items`.
    values: Attribute,
    pub id: u64,
    /// Every item, once a caller has had to borrow them for as long as the attribute lives.
    lent: OnceLock<Storage>,
}

impl Sparse {
    fn new(items: Vec<u32>, values: Attribute) -> Box<Self> {
        Box::new(Self { items, values, id: fresh_id(), lent: OnceLock::new() })
    }

    pub fn try_clone(&self) -> Result<Box<Self>> {
        Ok(Self::new(collected(self.items.iter().copied())?, self.values.try_clone()?))
    }

    pub fn expanded(&self, shape: Shape) -> Result<Storage> {
        let mut storage = Storage::zeroed(shape.planar_bytes())?;
        let values = self.values.view();
        let pairs = self.items.iter().enumerate().map(|(from, &to)| (from, to as usize));
        shape.stream_mut(storage.bytes_mut()).copy_pairs(values.stream().with_format(shape.format)?, pairs);
        Ok(storage)
    }

    pub fn lend(&self, shape: Shape) -> Result<&Storage> {
        match self.lent.get() {
            Some(storage) => Ok(storage),
            None => self.expanded(shape).map(|storage| self.lent.get_or_init(|| storage)),
        }
    }

    pub fn reinterpret(&mut self, format: crate::buffer::Format) {
        self.values.shape.format = format;
    }
}

impl Attribute {
    /// An attribute of `len` items that holds only `values`, at the rising numbers in `items`. The others are zero.
    ///
    /// It reads as any other, from a copy that is expanded for the while. A write makes it planar.
    pub fn sparse(len: usize, items: Vec<u32>, values: Self) -> Result<Self> {
        check_size(len, values.components())?;
        let count = items.len();
        ensure!(count == values.len(), Mismatch, "there are {count} sparse items, but {} values", values.len());
        ensure!(items.is_sorted_by(|a, b| a < b), Argument, "the numbers of sparse items must rise");
        if let Some(&last) = items.last() {
            ensure!((last as usize) < len, IndexRange, "sparse item {last} is past the attribute's {len}");
        }
        let values = if matches!(values.source, Source::Planar { .. }) { values } else { values.to_planar()? };
        let shape = Shape::planar(len, values.components(), values.format());
        Ok(Self { source: Source::Sparse(Sparse::new(items, values)), shape, divisor: 0, dynamic: false })
    }

    /// What a [`sparse`](Self::sparse) attribute holds: the numbers of its items, and their values.
    pub fn as_sparse(&self) -> Option<(&[u32], &Self)> {
        match &self.source {
            Source::Sparse(sparse) => Some((&sparse.items, &sparse.values)),
            _ => None,
        }
    }

    /// Calls `visit` with the number of each item that is not zero, a stream that holds it, and its place in that.
    pub(crate) fn for_each_nonzero(&self, mut visit: impl FnMut(u32, Stream<'_>, usize) -> Result<()>) -> Result<()> {
        let sparse = self.as_sparse();
        let view = sparse.map_or(self, |sparse| sparse.1).view();
        let values = view.stream();
        for place in 0..values.len() {
            if (0..values.components()).any(|component| values.get(place, component) != 0.0) {
                visit(sparse.map_or(place as u32, |sparse| sparse.0[place]), values, place)?;
            }
        }
        Ok(())
    }

    /// The same items, held sparsely if at least three in four are zero.
    pub(crate) fn into_smallest(self) -> Result<Self> {
        let mut items = Vec::new();
        let mut places = Vec::new();
        self.for_each_nonzero(|item, _, place| push(&mut items, item).and(push(&mut places, place as u32)))?;
        match self.as_sparse() {
            _ if items.len() > self.len() / 4 => self.into_expanded(),
            Some((_, values)) => Self::sparse(self.len(), items, values.gather(&places)?),
            None => Self::sparse(self.len(), items, self.gather(&places)?),
        }
    }

    fn into_expanded(mut self) -> Result<Self> {
        self.expand().map(|()| self)
    }

    /// Makes a sparse attribute planar, before a write.
    pub(crate) fn expand(&mut self) -> Result<()> {
        if let Source::Sparse(sparse) = &mut self.source {
            let storage = sparse.lent.take().map_or_else(|| sparse.expanded(self.shape), Ok)?;
            self.source = Source::Planar { storage, id: sparse.id };
        }
        Ok(())
    }
}
