//! The fan of corners around each point of a mesh, where a point is a set of vertices with one key.

use std::ops::Range;

use super::Mesh;
use super::mesh::runs;
use super::weld::{Expect, Rounding, number_equal_keys};
use crate::Result;
use crate::buffer::{IndexSlice, Stream};
use crate::context::{Jobs, Shared, Workspace, part_range};

/// The fewest corners that are worth a job.
pub(super) const GRAIN: usize = 1 << 15;

/// The most corners in a batch of fans. A larger fan is giant, and is handled apart.
pub(super) const BATCH: usize = 256;

/// Each job counts into an array of its own, so more would cost more memory than they save time.
const MAX_SORTING_JOBS: usize = 4;

/// The point at each corner, and the number of points. The mesh's indices must have been checked.
pub(super) fn corner_points<'a>(
    workspace: &mut Workspace<'a>,
    mesh: &Mesh<'a>,
    key: &[Stream<'_>],
    rounding: Rounding,
) -> Result<(&'a [u32], usize)> {
    let points = workspace.scratch.take::<u32>(mesh.vertex_count())?;
    // Taken before the weld's scratch, which is free again afterwards.
    let mut corners = workspace.scratch.reserved();
    let expect = if mesh.indices.is_some() { Expect::Distinct } else { Expect::Repeats };
    let count = number_equal_keys(workspace.step(), key.iter().map(|&stream| (stream, rounding)), expect, points)?;
    match mesh.indices {
        None => Ok((points, count)),
        Some(IndexSlice::U32(indices)) if count == points.len() => Ok((indices, count)),
        Some(_) => {
            let corners = corners.take::<u32>(mesh.corner_count())?;
            workspace.jobs.run_slices(corners, GRAIN, &|start, corners| {
                let mut buffer = [0; BATCH];
                for block in runs(0..corners.len(), BATCH) {
                    let vertices = mesh.vertices_at(start + block.start..start + block.end, &mut buffer);
                    corners[block]
                        .iter_mut()
                        .zip(vertices)
                        .for_each(|(point, &vertex)| *point = points[vertex as usize]);
                }
            });
            Ok((corners, count))
        }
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

    /// The slots of the next corner of its triangle and of the previous one.
    #[inline(always)]
    pub(super) fn neighbor_slots(self) -> [usize; 2] {
        [0b00_10_01, 0b01_00_10].map(|sides: usize| self.triangle() * 3 + (sides >> (2 * self.side()) & 3))
    }
}

/// Every corner, sorted by point and then by triangle.
#[derive(Clone, Copy)]
pub(super) struct Fans<'a> {
    /// Where each point's corners start, and where the last one's end.
    starts: &'a [u32],
    pub corners: &'a [Corner],
    /// The most corners at one point.
    pub largest: usize,
}

impl<'a> Fans<'a> {
    /// A counting sort, in which each job counts and then places a run of the triangles.
    pub(super) fn new(workspace: &mut Workspace<'a>, points: &[u32], point_count: usize) -> Result<Self> {
        let (triangles, jobs) = (points.as_chunks::<3>().0, workspace.jobs);
        let (parts, stride) = (jobs.parts(points.len(), GRAIN).min(MAX_SORTING_JOBS), point_count + 1);
        let corners = workspace.scratch.take::<Corner>(points.len())?;
        let cursors = workspace.scratch.take::<u32>(stride * parts)?;
        let own_cursors = |part: usize| part * stride..(part + 1) * stride;

        let shared = Shared::new(cursors);
        jobs.run(parts, &|part| {
            // SAFETY: each job has its own cursors.
            let counts = unsafe { shared.part(own_cursors(part)) };
            counts.fill(0);
            for &point in triangles[part_range(triangles.len(), parts, part)].as_flattened() {
                counts[1 + point as usize] += 1;
            }
        });
        let (mut placed, mut largest) = (0, 0);
        for point in 1..stride {
            let start = placed;
            for part in 0..parts {
                placed += std::mem::replace(&mut cursors[part * stride + point], placed);
            }
            largest = largest.max(placed - start);
        }
        let (shared, sorted) = (Shared::new(cursors), Shared::new(corners));
        jobs.run(parts, &|part| {
            // SAFETY: each job has its own cursors.
            let cursors = &mut unsafe { shared.part(own_cursors(part)) }[1..];
            let range = part_range(triangles.len(), parts, part);
            for (triangle, points) in range.clone().zip(&triangles[range]) {
                for (side, &point) in points.iter().enumerate() {
                    let cursor = &mut cursors[point as usize];
                    // SAFETY: a cursor runs over places that were counted for this job alone.
                    unsafe { sorted.set(*cursor as usize, Corner((triangle << 2 | side) as u32)) };
                    *cursor += 1;
                }
            }
        });
        // The last job's cursors have each come to the end of a fan.
        Ok(Self { starts: &cursors[own_cursors(parts - 1)], corners, largest: largest as usize })
    }

    pub(super) fn point_count(self) -> usize {
        self.starts.len() - 1
    }

    /// Every fan, in the order of the points.
    pub(super) fn iter(self) -> impl Iterator<Item = &'a [Corner]> {
        self.starts.windows(2).map(move |ends| &self.corners[ends[0] as usize..ends[1] as usize])
    }

    /// The fans that fit in no batch.
    pub(super) fn giants(self) -> impl Iterator<Item = &'a [Corner]> {
        self.iter().take(if self.largest > BATCH { usize::MAX } else { 0 }).filter(|fan| fan.len() > BATCH)
    }

    /// Shares the batches out among jobs, by their number of corners.
    pub(super) fn run_batches(self, jobs: Jobs, job: &(dyn Fn(Batches<'a>) + Sync)) {
        jobs.run_ranges(self.corners.len(), GRAIN, &|range| {
            let [first, last] =
                [range.start, range.end].map(|corner| self.starts.partition_point(|&start| (start as usize) < corner));
            job(Batches { starts: &self.starts[first..=last], corners: self.corners });
        });
    }
}

/// Whole fans with at most [`BATCH`] corners between them.
#[derive(Clone, Copy)]
pub(super) struct Batch<'a> {
    starts: &'a [u32],
    pub corners: &'a [Corner],
}

impl Batch<'_> {
    /// Where each fan is in `corners`.
    #[inline(always)]
    pub(super) fn fans(self) -> impl Iterator<Item = Range<usize>> {
        let base = self.starts[0];
        self.starts.windows(2).map(move |ends| (ends[0] - base) as usize..(ends[1] - base) as usize)
    }
}

pub(super) struct Batches<'a> {
    starts: &'a [u32],
    corners: &'a [Corner],
}

impl<'a> Iterator for Batches<'a> {
    type Item = Batch<'a>;

    #[inline]
    fn next(&mut self) -> Option<Batch<'a>> {
        loop {
            let (&base, ends) = self.starts.split_first().filter(|(_, ends)| !ends.is_empty())?;
            let fans = ends[..ends.len().min(BATCH)].partition_point(|&end| (end - base) as usize <= BATCH);
            let starts = &self.starts[..=fans];
            self.starts = &self.starts[fans.max(1)..];
            if starts[fans] > base {
                return Some(Batch { starts, corners: &self.corners[base as usize..starts[fans] as usize] });
            }
        }
    }
}
