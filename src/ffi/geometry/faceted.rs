//! Polyhedra and the rounded box, which have no index.

use super::handle::meshlane_geometry;
use super::primitives::{OptionField, with_options};
use crate::buffer::arrays::check_room;
use crate::builder::{Polyhedron, RoundedBox, check};
use crate::error::error;
use crate::ffi::context::meshlane_context;
use crate::ffi::pointer::{read_options, slice};
use crate::ffi::status::meshlane_status;
use crate::units::meters;

/// 4 faces.
pub const MESHLANE_SOLID_TETRAHEDRON: u32 = 0;
/// 8 faces.
pub const MESHLANE_SOLID_OCTAHEDRON: u32 = 1;
/// 20 faces.
pub const MESHLANE_SOLID_ICOSAHEDRON: u32 = 2;
/// 12 faces.
pub const MESHLANE_SOLID_DODECAHEDRON: u32 = 3;

/// How finely a polyhedron is divided.
#[repr(C)]
pub struct meshlane_polyhedron_options {
    pub struct_size: u32,
    /// How many times each edge is cut. Normals are flat at 0 and radial above it.
    pub detail: u32,
}

/// Makes the regular solid that a `MESHLANE_SOLID_` value names, with its vertices at `radius`. It has no index.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn meshlane_geometry_create_regular_solid(
    context: *mut meshlane_context,
    solid: u32,
    radius: f32,
    options: *const meshlane_polyhedron_options,
    geometry: *mut *mut meshlane_geometry,
) -> meshlane_status {
    // SAFETY: the caller vouches for the memory.
    unsafe {
        meshlane_geometry::making(context, "meshlane_geometry_create_regular_solid", geometry, |_| {
            let polyhedron = match solid {
                MESHLANE_SOLID_TETRAHEDRON => Polyhedron::tetrahedron(),
                MESHLANE_SOLID_OCTAHEDRON => Polyhedron::octahedron(),
                MESHLANE_SOLID_ICOSAHEDRON => Polyhedron::icosahedron(),
                MESHLANE_SOLID_DODECAHEDRON => Polyhedron::dodecahedron(),
                _ => return Err(error!(Argument, "solid is {solid}, which is no MESHLANE_SOLID_ value")),
            };
            with_options!(polyhedron.radius(meters(radius)), options; detail).build()
        })
    }
}

/// Pushes triangles out to a sphere of `radius`. `vertices` holds three floats a vertex. The result has no index.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn meshlane_geometry_create_polyhedron(
    context: *mut meshlane_context,
    vertices: *const f32,
    vertex_count: usize,
    indices: *const u32,
    index_count: usize,
    radius: f32,
    options: *const meshlane_polyhedron_options,
    geometry: *mut *mut meshlane_geometry,
) -> meshlane_status {
    // SAFETY: the caller vouches for the memory.
    unsafe {
        meshlane_geometry::making(context, "meshlane_geometry_create_polyhedron", geometry, |_| {
            check::vertex_count(vertex_count.max(index_count) as f64)?;
            let vertices = slice(vertices.cast(), vertex_count, "vertices")?;
            let indices = slice(indices, index_count, "indices")?;
            check_room(2 * size_of_val(vertices) + size_of_val(indices), 1)?;
            let polyhedron = Polyhedron::new(vertices, indices);
            with_options!(polyhedron.radius(meters(radius)), options; detail).build()
        })
    }
}

/// How finely a rounded box is divided.
#[repr(C)]
pub struct meshlane_rounded_box_options {
    pub struct_size: u32,
    /// Cells on each face's half of an edge. 2 by default.
    pub segments: u32,
}

/// Makes a box with edges of `radius`, which is cut down to half the shortest side. It has a box's groups, and no
/// index.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn meshlane_geometry_create_rounded_box(
    context: *mut meshlane_context,
    width: f32,
    height: f32,
    depth: f32,
    radius: f32,
    options: *const meshlane_rounded_box_options,
    geometry: *mut *mut meshlane_geometry,
) -> meshlane_status {
    // SAFETY: the caller vouches for the memory.
    unsafe {
        meshlane_geometry::making(context, "meshlane_geometry_create_rounded_box", geometry, |_| {
            let sized = RoundedBox::new().width(meters(width)).height(meters(height)).depth(meters(depth));
            with_options!(sized.radius(meters(radius)), options; segments).build()
        })
    }
}
