//! When each page of vertices is staged and finished, and which records it uses meanwhile.

use super::{BLOCK, PAGE};
use crate::Result;
use crate::context::Workspace;
use crate::kernel::Mesh;
use crate::kernel::mesh::{runs, vertex_span};
use crate::simd::with_lanes;

/// For one block: how many pages may be finished before it, and how many must be staged.
pub(super) type Window = [u32; 2];

/// A ring of records that follows the triangles through the vertices.
#[derive(Clone, Copy)]
pub(super) struct Plan<'a> {
    /// Its index `& mask` gives each corner's record, which is on one of the `capacity` pages.
    pub mesh: &'a Mesh<'a>,
    pub mask: u32,
    pub windows: &'a [Window],
    pub capacity: usize,
}

/// Pages of records beyond those in use, so that staging can run ahead and finishing lag behind.
const SPARE_PAGES: usize = BLOCK / PAGE;

impl<'a> Plan<'a> {
    /// Checks the indices too.
    pub(super) fn new<'b: 'a>(workspace: &mut Workspace<'b>, mesh: &'a Mesh<'a>) -> Result<Self> {
        let windows = workspace.scratch.take::<Window>(mesh.triangle_count().div_ceil(BLOCK))?;
        with_lanes!(workspace.tier, L => find_windows(mesh, windows))?;
        let widest = windows.iter().map(|[start, end]| end - start).max().unwrap_or(0) as usize;
        let ring = (widest + SPARE_PAGES).next_power_of_two();
        let capacity = ring.min(mesh.vertex_count().div_ceil(PAGE));
        Ok(Self { mesh, mask: ((ring - 1) * PAGE + PAGE - 1) as u32, windows, capacity })
    }

    /// The page of records that a page of vertices uses.
    #[inline(always)]
    pub(super) fn place(&self, page: usize) -> usize {
        page & (self.mask as usize / PAGE)
    }
}

#[inline(always)]
fn find_windows(mesh: &Mesh<'_>, windows: &mut [Window]) -> Result<()> {
    let mut buffer = [0; BLOCK * 3];
    let mut end = 0;
    for (window, corners) in windows.iter_mut().zip(runs(0..mesh.corner_count(), BLOCK * 3)) {
        let (least, greatest) = vertex_span(mesh.vertices_at(corners, &mut buffer));
        if greatest as usize >= mesh.vertex_count() {
            return Err(mesh.index_error());
        }
        end = end.max(greatest / PAGE as u32 + 1);
        *window = [least / PAGE as u32, end];
    }
    let mut start = u32::MAX;
    for window in windows.iter_mut().rev() {
        start = start.min(window[0]);
        window[0] = start;
    }
    Ok(())
}
