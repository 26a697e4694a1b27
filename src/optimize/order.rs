//! The order of triangles for the vertex cache, and of vertices for fetching.

use optimesh::{vcacheoptimizer, vfetchoptimizer};

use super::runs::{Copies, Runs, valences};
use super::zeros;
use crate::Result;
use crate::buffer::arrays::check_room;
use crate::error::ensure;
use crate::kernel::Mesh;

/// Options of [`order_triangles`] and [`Geometry::to_ordered`](crate::geometry::Geometry::to_ordered).
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct OrderOptions {
    for_compression: bool,
}

impl OrderOptions {
    /// Prefers long strips, which compress better and miss the cache a little more often.
    pub fn for_compression(self, for_compression: bool) -> Self {
        Self { for_compression }
    }
}

/// An index of the mesh's triangles in an order that reuses the GPU's vertex cache. Each triangle stays as it is.
///
/// Only triangles that share vertices gain, so weld first.
pub fn order_triangles(mesh: &Mesh<'_>, options: &OrderOptions) -> Result<Vec<u32>> {
    let mut runs = Runs::of(mesh)?;
    order_runs(&mut runs, mesh.vertex_count(), options)?;
    Ok(runs.corners)
}

/// Writes each vertex's number in order of first use to `remap`, and returns how many are used. The others get
/// [`UNUSED`](crate::kernel::UNUSED).
///
/// [`remap_stream`](crate::kernel::remap_stream) and [`remap_indices`](crate::kernel::remap_indices) apply it.
pub fn order_vertices(mesh: &Mesh<'_>, remap: &mut [u32]) -> Result<usize> {
    let room = remap.len();
    let count = mesh.vertex_count();
    ensure!(room >= count, Capacity, "remap has room for {room} numbers, but there are {count} vertices");
    Ok(vfetchoptimizer::optimize_vertex_fetch_remap(&mut remap[..count], &Runs::of(mesh)?.corners))
}

/// Orders the triangles inside each run.
pub(super) fn order_runs(runs: &mut Runs, vertex_count: usize, options: &OrderOptions) -> Result<()> {
    // The library's time and memory follow the number of vertices, so each run is given only its own.
    let mut copies = Copies::new(vertex_count)?;
    for range in Runs::ranges(&runs.ends) {
        let corners = &mut runs.corners[range];
        let own = copies.add_run(corners)?;
        corners.iter_mut().for_each(|copy| *copy -= own.start);
        let ordered = ordered(corners, own.len(), options)?;
        let sources = &copies.sources[own.start as usize..];
        corners.iter_mut().zip(ordered).for_each(|(vertex, copy)| *vertex = sources[copy as usize]);
    }
    Ok(())
}

fn ordered(corners: &[u32], vertex_count: usize, options: &OrderOptions) -> Result<Vec<u32>> {
    const CACHE_SIZE: u32 = 16;
    let steps: u64 = valences(corners.iter().copied(), vertex_count)?.iter().map(|&at| u64::from(at).pow(2)).sum();
    let mut ordered = zeros(corners.len())?;
    check_room(corners.len() * 9 + vertex_count * 16, 1)?;
    if steps > 64 * corners.len() as u64 {
        // The scoring methods take time in the square of a fan's size. This one is linear.
        vcacheoptimizer::optimize_vertex_cache_fifo(&mut ordered, corners, vertex_count, CACHE_SIZE);
    } else if options.for_compression {
        vcacheoptimizer::optimize_vertex_cache_strip(&mut ordered, corners, vertex_count);
    } else {
        vcacheoptimizer::optimize_vertex_cache(&mut ordered, corners, vertex_count);
    }
    Ok(ordered)
}
