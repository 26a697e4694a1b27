//! A borrowed triangle list.

use std::ops::Range;
use std::sync::atomic::{AtomicU32, Ordering::Relaxed};

use super::access::Source;
use crate::Result;
pub(super) use crate::buffer::vertex_span;
use crate::buffer::{IndexSlice, MAX_ITEMS, Stream};
use crate::context::Workspace;
use crate::error::{ensure, error};
use crate::simd::{Tier, each, prefetch_later, with_lanes};

/// A borrowed triangle list. Kernels check what they read of it.
#[derive(Clone, Copy, Debug)]
pub struct Mesh<'a> {
    pub(crate) position: Stream<'a>,
    pub(crate) normal: Option<Stream<'a>>,
    pub(crate) uv: Option<Stream<'a>>,
    pub(crate) indices: Option<IndexSlice<'a>>,
    pub(crate) attributes: Option<&'a [Stream<'a>]>,
}

impl<'a> Mesh<'a> {
    /// A mesh in which every three vertices are a triangle.
    pub fn new(position: Stream<'a>) -> Self {
        Self { position, normal: None, uv: None, indices: None, attributes: None }
    }

    /// The mesh, with a triangle for every three indices.
    pub fn with_indices(self, indices: impl Into<IndexSlice<'a>>) -> Self {
        Self { indices: Some(indices.into()), ..self }
    }

    /// The mesh, with a unit normal for each vertex.
    pub fn with_normal(self, normal: Stream<'a>) -> Self {
        Self { normal: Some(normal), ..self }
    }

    /// The mesh, with texture coordinates for each vertex.
    pub fn with_uv(self, uv: Stream<'a>) -> Self {
        Self { uv: Some(uv), ..self }
    }

    /// The mesh, with all its other attributes, such as colours and skin weights. [`cook`](super::cook) joins only
    /// vertices that are equal in these too. An empty list says that there are none.
    pub fn with_attributes(self, attributes: &'a [Stream<'a>]) -> Self {
        Self { attributes: Some(attributes), ..self }
    }

    /// The number of positions.
    pub fn vertex_count(&self) -> usize {
        self.position.len()
    }

    /// The number of indices, or of vertices where there is no index.
    pub fn corner_count(&self) -> usize {
        self.indices.map_or(self.vertex_count(), IndexSlice::len)
    }

    /// The number of triangles.
    pub fn triangle_count(&self) -> usize {
        self.corner_count() / 3
    }

    /// The positions, after checking that the corners are whole triangles.
    #[inline(never)]
    pub(super) fn positions(&self) -> Result<Source<'a, 3>> {
        let count = self.corner_count();
        let name = if self.indices.is_some() { "index_count" } else { "vertex_count" };
        ensure!(count <= MAX_ITEMS, Limit, "{name} is {count}; the limit is {MAX_ITEMS}");
        ensure!(count.is_multiple_of(3), Argument, "{name} is {count}; whole triangles need a multiple of 3");
        Source::new(self.position, "position", self.vertex_count())
    }

    pub(super) fn normals(&self) -> Result<Source<'a, 3>> {
        self.required(self.normal, "normal")
    }

    pub(super) fn uvs(&self) -> Result<Source<'a, 2>> {
        self.required(self.uv, "uv")
    }

    fn required<const N: usize>(&self, stream: Option<Stream<'a>>, name: &str) -> Result<Source<'a, N>> {
        // An empty vector's data is NULL in C++, which reads as an absent stream.
        let stream = stream.or(self.position.is_empty().then_some(self.position));
        Source::new(stream.ok_or_else(|| error!(Missing, "the mesh has no {name} stream"))?, name, self.vertex_count())
    }

    /// The vertices at some corners, unchecked: 32-bit indices in place, or anything else widened into `buffer`.
    #[inline(always)]
    pub(super) fn vertices_at<'b>(&self, corners: Range<usize>, buffer: &'b mut [u32]) -> &'b [u32]
    where
        'a: 'b,
    {
        let buffer = &mut buffer[..corners.len()];
        match self.indices {
            Some(IndexSlice::U32(indices)) => return &indices[corners],
            Some(IndexSlice::U16(indices)) => {
                for (vertex, &index) in buffer.iter_mut().zip(&indices[corners]) {
                    *vertex = index.into();
                }
            }
            None => count_from(corners.start as u32, buffer),
        }
        buffer
    }

    /// Asks for the indices that a pass in order will read a while after these.
    #[inline(always)]
    pub(super) fn prefetch_after(&self, corners: Range<usize>) {
        match self.indices {
            Some(IndexSlice::U16(indices)) => prefetch_later(indices, corners),
            Some(IndexSlice::U32(indices)) => prefetch_later(indices, corners),
            None => {}
        }
    }

    /// The vertex at one corner, unchecked.
    #[inline(always)]
    pub(super) fn vertex_at(&self, corner: usize) -> usize {
        self.indices.map_or(corner, |indices| indices.at(corner) as usize)
    }

    /// The vertices of one triangle, checked.
    #[inline(always)]
    pub(super) fn triangle(&self, triangle: usize) -> Result<[usize; 3]> {
        let vertices = each(|side| self.vertex_at(triangle * 3 + side));
        if vertices[0].max(vertices[1]).max(vertices[2]) < self.vertex_count() {
            Ok(vertices)
        } else {
            Err(self.index_error())
        }
    }

    /// Refuses an index that names no vertex.
    pub(super) fn check_indices(&self, tier: Tier) -> Result<()> {
        self.indices.map_or(Ok(()), |indices| check_indices(tier, indices, self.vertex_count()))
    }

    /// The same, shared among jobs.
    pub(super) fn check_indices_in(&self, workspace: &Workspace<'_>) -> Result<()> {
        let Workspace { tier, jobs, .. } = *workspace;
        let Some(indices) = self.indices else { return Ok(()) };
        let largest = AtomicU32::new(0);
        jobs.run_ranges(indices.len(), 1 << 17, &|range| {
            _ = largest.fetch_max(largest_index(tier, indices, range), Relaxed)
        });
        if (largest.into_inner() as usize) < self.vertex_count() {
            Ok(())
        } else {
            indices.check_range(self.vertex_count())
        }
    }

    #[cold]
    pub(super) fn index_error(&self) -> crate::Error {
        let found = self.indices.and_then(|indices| indices.check_range(self.vertex_count()).err());
        found.unwrap_or_else(|| error!(IndexRange, "the indices changed during the call"))
    }
}

#[inline(never)]
fn count_from(first: u32, numbers: &mut [u32]) {
    numbers.iter_mut().enumerate().for_each(|(offset, number)| *number = first + offset as u32);
}

pub(super) fn check_indices(tier: Tier, indices: IndexSlice<'_>, vertex_count: usize) -> Result<()> {
    let largest = largest_index(tier, indices, 0..indices.len());
    if (largest as usize) < vertex_count { Ok(()) } else { indices.check_range(vertex_count) }
}

fn largest_index(tier: Tier, indices: IndexSlice<'_>, range: Range<usize>) -> u32 {
    with_lanes!(tier, L => match indices {
        IndexSlice::U16(indices) => vertex_span(&indices[range]).1,
        IndexSlice::U32(indices) => vertex_span(&indices[range]).1,
    })
}

/// `range` in runs of at most `size`.
#[inline(always)]
pub(super) fn runs(range: Range<usize>, size: usize) -> impl Iterator<Item = Range<usize>> {
    let end = range.end;
    range.step_by(size).map(move |start| start..end.min(start + size))
}
