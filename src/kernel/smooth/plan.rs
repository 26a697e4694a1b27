//! When each page of vertices is staged and finished, and which records it uses meanwhile.

use super::{BLOCK, PAGE};
use crate::Result;
use crate::context::Workspace;
use crate::kernel::Mesh;
use crate::kernel::mesh::{runs, vertex_span};
use crate::simd::with_lanes;

/// For one block: how many pages may be finished before it, and how many must be staged.
pub(super) type Window = [u32; 2];

/// A page of records, and the page of vertices that uses it.
pub(super) type Placement = [u32; 2];

/// The page that is staged after `capacity` others takes the records of the first that is finished, and so on.
#[derive(Clone, Copy)]
pub(super) struct Plan<'a> {
    /// Its index `& mask` gives each corner's record, which is on one of the `capacity` pages.
    pub mesh: Mesh<'a>,
    pub mask: u32,
    pub windows: &'a [Window],
    pub capacity: usize,
    /// The order of staging and of finishing, unless both are the order of the vertices.
    pub orders: Option<[&'a [Placement]; 2]>,
}

/// Pages of records beyond those in use, so that staging can run ahead and finishing lag behind.
const SPARE_PAGES: usize = BLOCK / PAGE;

/// The pages of records that these windows need.
pub(super) fn capacity_for(windows: &[Window]) -> usize {
    windows.iter().map(|[start, end]| end - start).max().unwrap_or(0) as usize + SPARE_PAGES
}

impl<'a> Plan<'a> {
    /// Checks the indices, and plans a ring of records that follows the triangles through the vertices.
    pub(super) fn ring(workspace: &mut Workspace<'a>, mesh: &Mesh<'a>) -> Result<Self> {
        let windows = workspace.scratch.take::<Window>(mesh.triangle_count().div_ceil(BLOCK))?;
        with_lanes!(workspace.tier, L => find_windows(mesh, windows))?;
        let ring = capacity_for(windows).next_power_of_two();
        let (capacity, mask) = (ring.min(mesh.vertex_count().div_ceil(PAGE)), ((ring - 1) * PAGE + PAGE - 1) as u32);
        Ok(Self { mesh: *mesh, mask, windows, capacity, orders: None })
    }

    /// The first vertex and the page of records, for page `number` in the order of staging (0) or finishing (1).
    #[inline(always)]
    pub(super) fn placement(&self, order: usize, number: usize) -> (usize, usize) {
        match self.orders {
            Some(orders) => (orders[order][number][1] as usize * PAGE, orders[order][number][0] as usize),
            None => (number * PAGE, number & (self.mask as usize / PAGE)),
        }
    }
}

#[inline(always)]
fn find_windows(mesh: &Mesh<'_>, windows: &mut [Window]) -> Result<()> {
    let (mut buffer, mut end) = ([0; BLOCK * 3], 0);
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
