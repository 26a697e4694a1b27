//! One pass over a mesh's triangles, with the records of its vertices in a ring.

use super::{BLOCK, LOOKAHEAD, PAGE, Summation, take_records, with_lookahead};
use crate::Result;
use crate::context::Workspace;
use crate::kernel::Mesh;
use crate::kernel::mesh::{runs, vertex_span};
use crate::simd::Lanes;

/// For one block: the first vertex that it or a later block uses, and the one after the last that it or an earlier one
/// uses. Both are multiples of a page.
type Window = [u32; 2];

#[inline(always)]
pub(super) fn sweep<L: Lanes, S: Summation>(mut workspace: Workspace<'_>, mesh: &Mesh<'_>, summation: S) -> Result<()> {
    let windows = workspace.scratch.take::<Window>(mesh.triangle_count().div_ceil(BLOCK))?;
    let widest = find_windows(mesh, windows)?;
    let padded_count = mesh.vertex_count().next_multiple_of(PAGE);
    let ring_size = widest.max(PAGE).next_power_of_two();
    let records = take_records::<S>(&mut workspace.scratch, ring_size.min(padded_count))?;
    let mut ring = Ring { summation, records, mask: ring_size - 1, staged: 0, finished: 0 };

    let mut buffer = [0; BLOCK * 3 + LOOKAHEAD];
    let mut blocks = runs(0..mesh.corner_count(), BLOCK * 3);
    // An empty window past the last vertex finishes what is left.
    for window in windows.iter().chain([&[padded_count as u32; 2]]) {
        ring.slide_to::<L>(window[0] as usize, window[1] as usize);
        let block = blocks.next().unwrap_or(mesh.corner_count()..mesh.corner_count());
        let vertices = mesh.vertices_at(with_lookahead(&block, mesh.corner_count()), &mut buffer);
        // SAFETY: the vertices are below `padded_count`, and the mask keeps them below the ring's size.
        unsafe { S::add_block::<L, u32>(ring.records, vertices, block.len(), ring.mask as u32) };
    }
    Ok(())
}

/// Checks the indices, fills in each block's window, and returns the widest one's size.
#[inline(always)]
fn find_windows(mesh: &Mesh<'_>, windows: &mut [Window]) -> Result<usize> {
    let (mut buffer, mut end) = ([0; BLOCK * 3], 0);
    for (window, corners) in windows.iter_mut().zip(runs(0..mesh.corner_count(), BLOCK * 3)) {
        let (least, greatest) = vertex_span(mesh.vertices_at(corners, &mut buffer));
        if greatest as usize >= mesh.vertex_count() {
            return Err(mesh.index_error());
        }
        end = (greatest + 1).next_multiple_of(PAGE as u32).max(end);
        *window = [least - least % PAGE as u32, end];
    }
    let (mut start, mut widest) = (u32::MAX, 0);
    for window in windows.iter_mut().rev() {
        start = start.min(window[0]);
        window[0] = start;
        widest = widest.max(window[1] - start);
    }
    Ok(widest as usize)
}

/// The records of the vertices `finished..staged`, each at its number `& mask`.
struct Ring<'a, S: Summation> {
    summation: S,
    records: &'a mut [S::Record],
    mask: usize,
    staged: usize,
    finished: usize,
}

impl<S: Summation> Ring<'_, S> {
    /// Vertices that the window jumps over pass through the ring too, since an unused vertex has an output.
    #[inline(always)]
    fn slide_to<L: Lanes>(&mut self, start: usize, end: usize) {
        let summation = self.summation;
        while self.finished < start || self.staged < end {
            let done = self.run(self.finished, start.min(self.staged));
            summation.finish_pages::<L>(self.finished, &self.records[done.clone()]);
            self.finished += done.len();
            let fresh = self.run(self.staged, end.min(self.finished + self.mask + 1));
            summation.stage_pages::<L>(self.staged, &mut self.records[fresh.clone()]);
            self.staged += fresh.len();
        }
    }

    /// The records of the vertices from `first` up to `end`, as far as they lie in a row.
    #[inline(always)]
    fn run(&self, first: usize, end: usize) -> std::ops::Range<usize> {
        let slot = first & self.mask;
        slot..(slot + (end - first)).min(self.mask + 1)
    }
}
