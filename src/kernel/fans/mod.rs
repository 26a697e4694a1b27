//! The fan of corners around each point of a mesh, where a point is a set of vertices with one key.
//!
//! A weld numbers the points, and a counting sort lists each one's corners. Fans of one size are then bundled, so that a
//! kernel does one in each lane.

mod bundles;
mod classes;
mod sort;

use std::ops::Range;

pub(super) use bundles::{Bundles, SMALL_FAN, Verdict, connect_rows, has_row, marked, rerun_bundles};
pub(super) use classes::{Entry, ROUNDING, room_to_sort, sort_into_classes};
pub(super) use sort::sort_corners;

use super::Mesh;
use super::access::{Direct, Sink};
use super::mesh::runs;
use super::weld::{Expect, Rounding, number_equal_keys};
use crate::Result;
use crate::buffer::{IndexSlice, Stream};
use crate::context::{Disjoint, Jobs, Workspace};
use crate::simd::{Lanes, Tier, Vector, each, scalar, with_eight_lanes};

/// The fewest corners that are worth a job.
pub(super) const GRAIN: usize = 1 << 15;

/// Indices are read this many at a time.
const BATCH: usize = 256;

/// The corners end with this many spare ones, so that any four in a row can be read at once.
const PADDING: usize = 3;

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

/// Gives each corner its point's value.
pub(super) fn write_corners<const N: usize>(
    tier: Tier,
    jobs: Jobs,
    points: &[u32],
    by_point: &[[f32; 4]],
    output: Sink<'_, N>,
) {
    // SAFETY: each job has corners of its own.
    let output = unsafe { Disjoint::new(output) };
    jobs.run_ranges(
        points.len(),
        GRAIN,
        &|slots| with_eight_lanes!(tier, L => write_slots::<L, N>(slots.start, &points[slots], by_point, *output)),
    );
}

#[inline(always)]
fn write_slots<L: Lanes, const N: usize>(start: usize, points: &[u32], by_point: &[[f32; 4]], output: Sink<'_, N>) {
    if let Direct::Adjacent(first, stride) = output.direct() {
        for (slot, &point) in (start..).zip(points) {
            // SAFETY: the output has an item for each corner.
            unsafe { L::write_item::<N>(first.add(slot * stride), L::Quad::load(&by_point[point as usize])) };
        }
        return;
    }
    for (vector, points) in points.chunks(L::LANES).enumerate() {
        let values = L::from_items(
            #[inline(always)]
            |lane| L::Quad::load(&by_point[points.get(lane).map_or(0, scalar) as usize]),
        );
        output.set_lanes(start + vector * L::LANES, each(|component| values[component]));
    }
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

    /// The place of the corner that is this many steps on around its triangle.
    #[inline(always)]
    pub(super) fn slot_after(self, steps: usize) -> usize {
        3 * self.triangle() + (self.side() + steps) % 3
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
