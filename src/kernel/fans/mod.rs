//! The fan of corners around each point of a mesh, where a point is a set of vertices with one key.

mod bundles;
mod classes;

use std::ops::Range;

pub(super) use bundles::{Bundles, SMALL_FAN, Verdict, marked};
pub(super) use classes::{Entry, ROUNDING, room_to_sort, sort_into_classes};

use super::Mesh;
use super::mesh::runs;
use super::weld::{Expect, Rounding, number_equal_keys};
use crate::Result;
use crate::buffer::{IndexSlice, Stream};
use crate::context::{Jobs, Shared, Workspace, part_range};

/// The fewest corners that are worth a job.
pub(super) const GRAIN: usize = 1 << 15;

/// Indices are read this many at a time.
const BATCH: usize = 256;

/// The corners end with this many spare ones, so that any four in a row can be read at once.
const PADDING: usize = 3;

/// Each job counts into an array of its own, so more would cost more memory than they save time.
const MAX_SORTING_JOBS: usize = 4;

/// Each vertex's point, numbered by first appearance, and the number of points.
pub(super) fn vertex_points<'a>(
    workspace: &mut Workspace<'a>,
    mesh: &Mesh<'_>,
    key: &[Stream<'_>],
    rounding: Rounding,
) -> Result<(&'a mut [u32], usize)> {
    let points = workspace.scratch.take::<u32>(mesh.vertex_count())?;
    let expect = if mesh.indices.is_some() { Expect::Distinct } else { Expect::Repeats };
    let count = number_equal_keys(workspace.step(), key.iter().map(|&stream| (stream, rounding)), expect, points)?;
    Ok((points, count))
}

/// The point at each corner, and the number of points. The mesh's indices must have been checked.
pub(super) fn corner_points<'a>(
    workspace: &mut Workspace<'a>,
    mesh: &Mesh<'a>,
    key: &[Stream<'_>],
    rounding: Rounding,
) -> Result<(&'a [u32], usize)> {
    let (points, count) = vertex_points(workspace, mesh, key, rounding)?;
    match mesh.indices {
        Some(IndexSlice::U32(indices)) if count == points.len() => Ok((indices, count)),
        None => Ok((points, count)),
        Some(_) => {
            let corners = workspace.scratch.take(mesh.corner_count())?;
            spread(workspace.jobs, mesh, points, corners);
            Ok((corners, count))
        }
    }
}

/// As [`corner_points`] with an exact key, to an array that the caller can change.
pub(super) fn number_corners(
    mut workspace: Workspace<'_>,
    mesh: &Mesh<'_>,
    key: &[Stream<'_>],
    corners: &mut [u32],
) -> Result<usize> {
    if mesh.indices.is_none() {
        return number_equal_keys(
            workspace,
            key.iter().map(|&stream| (stream, Rounding::Exact)),
            Expect::Repeats,
            corners,
        );
    }
    let (points, count) = vertex_points(&mut workspace, mesh, key, Rounding::Exact)?;
    spread(workspace.jobs, mesh, points, corners);
    Ok(count)
}

/// Gives each corner its vertex's number.
pub(super) fn spread(jobs: Jobs, mesh: &Mesh<'_>, numbers: &[u32], corners: &mut [u32]) {
    jobs.run_slices(corners, GRAIN, &|start, corners| {
        let mut buffer = [0; BATCH];
        for block in runs(0..corners.len(), BATCH) {
            let vertices = mesh.vertices_at(start + block.start..start + block.end, &mut buffer);
            corners[block].iter_mut().zip(vertices).for_each(|(number, &vertex)| *number = numbers[vertex as usize]);
        }
    });
}

/// A triangle times 4, plus which of its corners.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, bytemuck::Pod, bytemuck::Zeroable)]
#[repr(transparent)]
pub(super) struct Corner(u32);

impl Corner {
    #[inline(always)]
    pub(super) fn triangle(self) -> usize {
        self.0 as usize >> 2
    }

    /// Which of its triangle's corners it is.
    #[inline(always)]
    pub(super) fn side(self) -> usize {
        self.0 as usize & 3
    }

    /// Its place in the mesh's list of corners.
    #[inline(always)]
    pub(super) fn slot(self) -> usize {
        self.0 as usize - self.triangle()
    }
}

/// Where a fan starts and ends in the list of corners.
pub(super) type Span = [u32; 2];

#[inline(always)]
pub(super) fn range_of([start, end]: Span) -> Range<usize> {
    start as usize..end as usize
}

/// Every corner, by point and then by triangle.
#[derive(Clone, Copy)]
pub(super) struct Fans<'a> {
    pub spans: &'a [Span],
    /// As [`sort_corners`] returns them, with their padding.
    pub corners: &'a [Corner],
    /// No fan has more corners.
    pub largest: usize,
}

/// Fills a span for each point, and returns the corners and the size of the largest fan.
///
/// It is a counting sort, in which each job counts and then places a run of the triangles.
pub(super) fn sort_corners<'a>(
    workspace: &mut Workspace<'a>,
    points: &[u32],
    spans: &mut [Span],
) -> Result<(&'a mut [Corner], usize)> {
    let (triangles, jobs) = (points.as_chunks::<3>().0, workspace.jobs);
    let (parts, stride) = (jobs.parts(points.len(), GRAIN).min(MAX_SORTING_JOBS), spans.len());
    let corners = workspace.scratch.take::<Corner>(points.len() + PADDING)?;
    let cursors = workspace.step().scratch.take::<u32>(stride * parts)?;
    let own_cursors = |part: usize| part * stride..(part + 1) * stride;

    let shared = Shared::new(cursors);
    jobs.run(parts, &|part| {
        // SAFETY: each job has its own cursors.
        let counts = unsafe { shared.part(own_cursors(part)) };
        counts.fill(0);
        for &point in triangles[part_range(triangles.len(), parts, part)].as_flattened() {
            counts[point as usize] += 1;
        }
    });
    let (mut placed, mut largest) = (0, 0);
    for (point, span) in spans.iter_mut().enumerate() {
        let start = placed;
        for part in 0..parts {
            placed += std::mem::replace(&mut cursors[part * stride + point], placed);
        }
        (*span, largest) = ([start, placed], largest.max(placed - start));
    }
    let (shared, sorted) = (Shared::new(cursors), Shared::new(corners));
    jobs.run(parts, &|part| {
        // SAFETY: each job has its own cursors, which run over places that were counted for it alone.
        let (cursors, range) = (unsafe { shared.part(own_cursors(part)) }, part_range(triangles.len(), parts, part));
        for (triangle, points) in range.clone().zip(&triangles[range]) {
            for (side, &point) in points.iter().enumerate() {
                let cursor = &mut cursors[point as usize];
                let place = std::mem::replace(cursor, *cursor + 1);
                // SAFETY: as above.
                unsafe { sorted.set(place as usize, Corner((triangle << 2 | side) as u32)) };
            }
        }
    });
    Ok((corners, largest as usize))
}

impl<'a> Fans<'a> {
    pub(super) fn new(workspace: &mut Workspace<'a>, points: &[u32], point_count: usize) -> Result<Self> {
        let spans = workspace.scratch.take(point_count)?;
        let (corners, largest) = sort_corners(workspace, points, spans)?;
        Ok(Self { spans, corners, largest })
    }

    #[inline(always)]
    pub(super) fn fan(self, point: usize) -> &'a [Corner] {
        &self.corners[range_of(self.spans[point])]
    }

    /// A vertex at each point from `first`. A point that no triangle uses gets any vertex, and so does a missing one.
    #[inline(always)]
    pub(super) fn vertices(self, mesh: &Mesh<'_>, first: usize, vertices: &mut [u32]) {
        for (point, vertex) in (first..).zip(vertices) {
            let corner =
                self.spans.get(point).filter(|span| span[0] < span[1]).map(|span| self.corners[span[0] as usize]);
            *vertex = corner.map_or(0, |corner| mesh.vertex_at(corner.slot()) as u32);
        }
    }
}
