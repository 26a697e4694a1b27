//! Decals on a geometry.

use super::handle::meshlane_geometry;
use crate::ffi::context::meshlane_context;
use crate::ffi::kernel::{meshlane_decal_options, meshlane_projector};
use crate::ffi::status::meshlane_status;

/// Makes the part of a geometry that lies inside a projector's box and faces it, without an index, with uv from the box.
/// It has normals when the geometry has and something is inside.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn meshlane_geometry_decal(
    context: *mut meshlane_context,
    geometry: *const meshlane_geometry,
    projector: *const meshlane_projector,
    options: *const meshlane_decal_options,
    result: *mut *mut meshlane_geometry,
) -> meshlane_status {
    // SAFETY: the caller vouches for the memory.
    unsafe {
        meshlane_geometry::deriving(context, "meshlane_geometry_decal", geometry, result, |context, from| {
            from.decal(context, &meshlane_projector::read(projector)?, &meshlane_decal_options::read(options)?)
        })
    }
}

/// `meshlane_geometry_decal`, with the attributes sourceTriangle and barycentric so that skin weights can follow, and
/// with tangents where it has normals.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn meshlane_geometry_detailed_decal(
    context: *mut meshlane_context,
    geometry: *const meshlane_geometry,
    projector: *const meshlane_projector,
    options: *const meshlane_decal_options,
    result: *mut *mut meshlane_geometry,
) -> meshlane_status {
    // SAFETY: the caller vouches for the memory.
    unsafe {
        meshlane_geometry::deriving(context, "meshlane_geometry_detailed_decal", geometry, result, |context, from| {
            let options = meshlane_decal_options::read(options)?.detailed(true);
            from.decal(context, &meshlane_projector::read(projector)?, &options)
        })
    }
}
