//! A surface's edges as lines.

use super::handle::meshlane_geometry;
use crate::Result;
use crate::error::ensure;
use crate::ffi::context::meshlane_context;
use crate::ffi::pointer::{read_options, slice_mut};
use crate::ffi::status::meshlane_status;
use crate::geometry::EdgeOptions;
use crate::units::{meters, radians};

/// How edges find the vertices that they share.
#[repr(C)]
pub struct meshlane_edge_options {
    pub struct_size: u32,
    /// Positions within this distance on each axis are one point. FLT_MIN joins only equal ones. By default they join
    /// as in `meshlane_geometry_weld`, which suits any scale.
    pub weld_distance: f32,
}

impl meshlane_edge_options {
    unsafe fn read(options: *const Self) -> Result<EdgeOptions> {
        // SAFETY: the caller vouches for the memory.
        Ok(match unsafe { read_options(options) }?.weld_distance {
            0.0 => EdgeOptions::default(),
            distance => EdgeOptions::default().weld_distance(meters(distance)),
        })
    }
}

/// Makes the edges that show the shape, as lines without an index. Positions are welded first.
///
/// An edge is left out only if it has exactly two faces, which wind the same way round and turn by less than
/// `threshold_radians`. That is from 0 to pi; three.js's default is one degree.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn meshlane_geometry_edges(
    context: *mut meshlane_context,
    geometry: *const meshlane_geometry,
    threshold_radians: f32,
    options: *const meshlane_edge_options,
    result: *mut *mut meshlane_geometry,
) -> meshlane_status {
    // SAFETY: the caller vouches for the memory.
    unsafe {
        meshlane_geometry::deriving(context, "meshlane_geometry_edges", geometry, result, |context, from| {
            from.edges(context, &meshlane_edge_options::read(options)?.threshold(radians(threshold_radians)))
        })
    }
}

/// Makes every edge once, as lines without an index. Positions are welded first.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn meshlane_geometry_wireframe(
    context: *mut meshlane_context,
    geometry: *const meshlane_geometry,
    options: *const meshlane_edge_options,
    result: *mut *mut meshlane_geometry,
) -> meshlane_status {
    // SAFETY: the caller vouches for the memory.
    unsafe {
        meshlane_geometry::deriving(context, "meshlane_geometry_wireframe", geometry, result, |context, from| {
            from.wireframe(context, &meshlane_edge_options::read(options)?)
        })
    }
}

/// Makes the same vertices as indexed lines, with each edge once as paired by vertex number. Groups are not kept.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn meshlane_geometry_triangle_edges(
    context: *mut meshlane_context,
    geometry: *const meshlane_geometry,
    result: *mut *mut meshlane_geometry,
) -> meshlane_status {
    // SAFETY: the caller vouches for the memory.
    unsafe {
        meshlane_geometry::deriving(context, "meshlane_geometry_triangle_edges", geometry, result, |_, from| {
            from.triangle_edges()
        })
    }
}

/// Writes for each vertex the number of the point that it stands on, counted in order of first appearance.
///
/// Returns MESHLANE_ERROR_CAPACITY if `capacity` is below the vertex count.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn meshlane_geometry_welded_points(
    context: *mut meshlane_context,
    geometry: *const meshlane_geometry,
    options: *const meshlane_edge_options,
    points: *mut u32,
    capacity: usize,
) -> meshlane_status {
    // SAFETY: the caller vouches for the memory.
    unsafe {
        meshlane_geometry::reading(context, "meshlane_geometry_welded_points", geometry, |context, geometry| {
            let count = geometry.vertex_count();
            ensure!(capacity >= count, Capacity, "capacity is {capacity}, but there are {count} vertices");
            let welded = geometry.welded_points(context, &meshlane_edge_options::read(options)?)?;
            slice_mut(points, count, "points")?.copy_from_slice(&welded);
            Ok(())
        })
    }
}
