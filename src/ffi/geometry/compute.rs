//! The kernels, run on a whole geometry.

use super::handle::meshlane_geometry;
use crate::error::error;
use crate::ffi::context::meshlane_context;
use crate::ffi::kernel::*;
use crate::ffi::pointer::read_options;
use crate::ffi::status::meshlane_status;
use crate::geometry::GeometryWeldOptions;
use crate::units::meters;

/// Sets smooth normals. Faces join wherever their positions are equal, so a texture seam does not show. Each side of a
/// two-sided sheet has its own normal: where the sides share vertices, copies are added at the end. For normals that join
/// by index, give the geometry's streams to `meshlane_vertex_normals`.
///
/// Here and in the calls below, tangents are made again, and every morph target gets what the geometry gets.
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
/// attribute and morph target exactly as it was. Triangles keep their order and their groups. Where its normals
/// stay, so do its own tangents: only broken ones are made again. Lines and points are refused.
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

/// By default vertices join when they differ only by an exporter's rounding: no triangle collapses, and the mesh's scale
/// does not matter. Joints, weights and morph offsets must always be equal.
#[repr(C)]
pub struct meshlane_geometry_weld_options {
    /// `sizeof` this struct, in bytes.
    pub struct_size: u32,
    /// A `MESHLANE_WELD_` value: how `tolerance` is applied. The grid by default.
    pub rule: u32,
    /// Above 0: for every attribute, in its own unit. A grid of 1e-4 is three.js's mergeVertices.
    pub tolerance: f64,
    /// With MESHLANE_WELD_DISTANCE, how far apart positions can be, in metres. By default the tolerance.
    pub distance: f32,
    /// Not 0: a tolerance of 0 joins only equal values.
    pub exact: u32,
}

impl meshlane_geometry_weld_options {
    pub(in crate::ffi) unsafe fn read(options: *const Self) -> crate::Result<GeometryWeldOptions> {
        // SAFETY: the caller vouches for the memory.
        let Self { rule, tolerance, distance, exact, .. } = unsafe { read_options(options) }?;
        let default = GeometryWeldOptions::default();
        let options = if tolerance == 0.0 && exact == 0 { default } else { default.tolerance(tolerance) };
        match (rule, if distance == 0.0 { tolerance as f32 } else { distance }) {
            (MESHLANE_WELD_GRID, _) | (MESHLANE_WELD_DISTANCE, 0.0) => Ok(options),
            (MESHLANE_WELD_DISTANCE, distance) => Ok(options.distance(meters(distance))),
            _ => Err(error!(Argument, "options.rule is {rule}, which is no MESHLANE_WELD_ value")),
        }
    }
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
            from.weld(context, &meshlane_geometry_weld_options::read(options)?)
        })
    }
}
