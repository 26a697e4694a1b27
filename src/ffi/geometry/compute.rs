//! The kernels, run on a whole geometry.

use super::handle::meshlane_geometry;
use crate::error::error;
use crate::ffi::context::meshlane_context;
use crate::ffi::kernel::*;
use crate::ffi::pointer::read_options;
use crate::ffi::status::meshlane_status;
use crate::geometry::WeldOptions;
use crate::units::meters;

/// Sets the normal attribute from the triangles, weighted by area. Faces join by index, so a texture seam stays a seam.
/// Here and in the calls below, tangents and the normals of morph targets are left as they were, and so go stale.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn meshlane_geometry_compute_vertex_normals(
    context: *mut meshlane_context,
    geometry: *mut meshlane_geometry,
) -> meshlane_status {
    let call = "meshlane_geometry_compute_vertex_normals";
    // SAFETY: the caller vouches for the memory.
    unsafe {
        meshlane_geometry::changing(context, call, geometry, |context, geometry| {
            geometry.compute_vertex_normals(context)
        })
    }
}

/// `meshlane_geometry_compute_vertex_normals`, with options that can close seams.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn meshlane_geometry_compute_vertex_normals_with(
    context: *mut meshlane_context,
    geometry: *mut meshlane_geometry,
    options: *const meshlane_normal_options,
) -> meshlane_status {
    let call = "meshlane_geometry_compute_vertex_normals_with";
    // SAFETY: the caller vouches for the memory.
    unsafe {
        meshlane_geometry::changing(context, call, geometry, |context, geometry| {
            geometry.compute_vertex_normals_with(context, &meshlane_normal_options::read(options)?)
        })
    }
}

/// Makes a copy without an index, in which each corner has its triangle's normal.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn meshlane_geometry_to_flat_normals(
    context: *mut meshlane_context,
    geometry: *const meshlane_geometry,
    result: *mut *mut meshlane_geometry,
) -> meshlane_status {
    // SAFETY: the caller vouches for the memory.
    unsafe {
        meshlane_geometry::deriving(context, "meshlane_geometry_to_flat_normals", geometry, result, |context, from| {
            from.to_flat_normals(context)
        })
    }
}

/// Makes a copy without an index, with the normals of `meshlane_creased_normals`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn meshlane_geometry_to_creased_normals(
    context: *mut meshlane_context,
    geometry: *const meshlane_geometry,
    crease_radians: f32,
    options: *const meshlane_crease_options,
    result: *mut *mut meshlane_geometry,
) -> meshlane_status {
    let call = "meshlane_geometry_to_creased_normals";
    // SAFETY: the caller vouches for the memory.
    unsafe {
        meshlane_geometry::deriving(context, call, geometry, result, |context, from| {
            from.to_creased_normals(context, &meshlane_crease_options::read(options, crease_radians)?)
        })
    }
}

/// Sets the tangent attribute from position, normal and uv, as three.js does. With groups, only their triangles count.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn meshlane_geometry_compute_tangents(
    context: *mut meshlane_context,
    geometry: *mut meshlane_geometry,
    options: *const meshlane_tangent_options,
) -> meshlane_status {
    // SAFETY: the caller vouches for the memory.
    unsafe {
        meshlane_geometry::changing(context, "meshlane_geometry_compute_tangents", geometry, |context, geometry| {
            geometry.compute_tangents(context, &meshlane_tangent_options::read(options)?)
        })
    }
}

/// Sets the tangent attribute by MikkTSpace. The index is kept; where a vertex's corners differ, as at a mirror seam,
/// copies of it are added at the end.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn meshlane_geometry_compute_mikktspace_tangents(
    context: *mut meshlane_context,
    geometry: *mut meshlane_geometry,
    options: *const meshlane_tangent_options,
) -> meshlane_status {
    let call = "meshlane_geometry_compute_mikktspace_tangents";
    // SAFETY: the caller vouches for the memory.
    unsafe {
        meshlane_geometry::changing(context, call, geometry, |context, geometry| {
            geometry.compute_mikktspace_tangents(context, &meshlane_tangent_options::read(options)?)
        })
    }
}

/// Makes an indexed copy with the fewest vertices that hold the normals and tangents of `meshlane_cook`, and every other
/// attribute and morph target exactly as it was. Triangles keep their order and their groups. Morph targets that have
/// normals or tangents get new ones along with the geometry's. Lines and points are refused.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn meshlane_geometry_cook(
    context: *mut meshlane_context,
    geometry: *const meshlane_geometry,
    options: *const meshlane_cook_options,
    result: *mut *mut meshlane_geometry,
) -> meshlane_status {
    // SAFETY: the caller vouches for the memory.
    unsafe {
        meshlane_geometry::deriving(context, "meshlane_geometry_cook", geometry, result, |context, from| {
            from.cook(context, &meshlane_cook_options::read(options)?)
        })
    }
}

/// By default values must be equal. A grid of 1e-4 is three.js's mergeVertices.
#[repr(C)]
pub struct meshlane_geometry_weld_options {
    /// `sizeof` this struct, in bytes.
    pub struct_size: u32,
    /// A `MESHLANE_WELD_` value. The grid by default.
    pub rule: u32,
    /// For every attribute, in its own unit. 0 by default.
    pub tolerance: f64,
    /// With MESHLANE_WELD_DISTANCE, how far apart positions can be, in metres. By default the tolerance.
    pub distance: f32,
    /// Ignored: vertices whose morph targets differ are always kept apart.
    pub morph_targets: u32,
}

/// Makes an indexed copy in which vertices that agree on every attribute are one. Vertices are numbered by first use,
/// unused ones go, and groups stay. An instanced geometry is refused.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn meshlane_geometry_weld(
    context: *mut meshlane_context,
    geometry: *const meshlane_geometry,
    options: *const meshlane_geometry_weld_options,
    result: *mut *mut meshlane_geometry,
) -> meshlane_status {
    // SAFETY: the caller vouches for the memory.
    unsafe {
        meshlane_geometry::deriving(context, "meshlane_geometry_weld", geometry, result, |context, from| {
            let meshlane_geometry_weld_options { rule, tolerance, distance, .. } = read_options(options)?;
            let grid = WeldOptions::default().tolerance(tolerance);
            let options = match rule {
                MESHLANE_WELD_GRID => grid,
                MESHLANE_WELD_DISTANCE => {
                    grid.distance(meters(if distance == 0.0 { tolerance as f32 } else { distance }))
                }
                other => return Err(error!(Argument, "options.rule is {other}, which is no MESHLANE_WELD_ value")),
            };
            from.weld(context, &options)
        })
    }
}
