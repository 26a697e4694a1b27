//! Joining, picking from, moving and measuring geometries.

use glam::{Mat4, Vec3};

use super::handle::{lent_index, meshlane_geometry};
use super::hull::vector;
use crate::buffer::arrays::try_collected;
use crate::error::ensure;
use crate::ffi::context::meshlane_context;
use crate::ffi::kernel::meshlane_mesh;
use crate::ffi::pointer::{borrow, borrow_mut, slice, write_box, write_sized};
use crate::ffi::status::meshlane_status;
use crate::ffi::stream::meshlane_stream;
use crate::geometry::{Geometry, NORMAL, POSITION, Primitive, UV};
use crate::math::BoundingBox;

/// Joins `part_count` geometries into one. With `use_groups` not 0, part i becomes a group that uses material i.
///
/// All parts must be indexed or none, and carry the same attributes and morph targets. None may be instanced.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn meshlane_geometry_merge(
    context: *mut meshlane_context,
    parts: *const *const meshlane_geometry,
    part_count: usize,
    use_groups: u32,
    geometry: *mut *mut meshlane_geometry,
) -> meshlane_status {
    // SAFETY: the caller vouches for the memory.
    unsafe {
        meshlane_geometry::making(context, "meshlane_geometry_merge", geometry, |_| {
            let parts = slice(parts, part_count, "parts")?.iter().enumerate();
            let parts = parts.map(|(number, &part)| Ok(borrow(part, &format!("parts[{number}]"))?.read()));
            Geometry::merge(try_collected(parts)?.iter().map(AsRef::as_ref), use_groups != 0)
        })
    }
}

/// Makes a copy in which every index has become a vertex of its own. Morph targets follow, and groups stay.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn meshlane_geometry_to_non_indexed(
    context: *mut meshlane_context,
    geometry: *const meshlane_geometry,
    result: *mut *mut meshlane_geometry,
) -> meshlane_status {
    // SAFETY: the caller vouches for the memory.
    unsafe {
        meshlane_geometry::deriving(context, "meshlane_geometry_to_non_indexed", geometry, result, |_, from| {
            from.to_non_indexed()
        })
    }
}

/// Makes a geometry without an index, with one copy of a vertex for each of `vertex_count` numbers.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn meshlane_geometry_gather(
    context: *mut meshlane_context,
    geometry: *const meshlane_geometry,
    vertices: *const u32,
    vertex_count: usize,
    result: *mut *mut meshlane_geometry,
) -> meshlane_status {
    // SAFETY: the caller vouches for the memory.
    unsafe {
        meshlane_geometry::deriving(context, "meshlane_geometry_gather", geometry, result, |_, from| {
            from.gather(slice(vertices, vertex_count, "vertices")?)
        })
    }
}

/// Moves the positions so that their box is centred on the origin. `offset` is NULL, or gets the three floats added.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn meshlane_geometry_center(
    context: *mut meshlane_context,
    geometry: *mut meshlane_geometry,
    offset: *mut f32,
) -> meshlane_status {
    // SAFETY: the caller vouches for the memory.
    unsafe {
        meshlane_geometry::changing(context, "meshlane_geometry_center", geometry, |_, geometry| {
            let mut unwanted = Vec3::ZERO;
            let offset = if offset.is_null() { &mut unwanted } else { borrow_mut(offset.cast(), "offset")? };
            *offset = geometry.center()?;
            Ok(())
        })
    }
}

/// Moves positions, normals, tangents and morph targets by an affine matrix of 16 numbers. A mirror also reverses the
/// triangles, so the outside stays outside.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn meshlane_geometry_transform(
    context: *mut meshlane_context,
    geometry: *mut meshlane_geometry,
    matrix: *const f32,
) -> meshlane_status {
    // SAFETY: the caller vouches for the memory.
    unsafe {
        meshlane_geometry::changing(context, "meshlane_geometry_transform", geometry, |context, geometry| {
            geometry.transform(context, &Mat4::from_cols_array(borrow(matrix.cast(), "matrix")?))
        })
    }
}

/// Writes the box around the positions, to three floats each. Morph targets and instances are not counted.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn meshlane_geometry_bounding_box(
    context: *mut meshlane_context,
    geometry: *const meshlane_geometry,
    min: *mut f32,
    max: *mut f32,
) -> meshlane_status {
    // SAFETY: the caller vouches for the memory.
    unsafe {
        meshlane_geometry::reading(context, "meshlane_geometry_bounding_box", geometry, |context, geometry| {
            let bounds = crate::kernel::bounding_box(context, geometry.required(POSITION)?.view().stream())?;
            write_box(bounds, min, max)
        })
    }
}

/// Writes a sphere around the positions, centred on their box: three floats to `center`, and one to `radius`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn meshlane_geometry_bounding_sphere(
    context: *mut meshlane_context,
    geometry: *const meshlane_geometry,
    center: *mut f32,
    radius: *mut f32,
) -> meshlane_status {
    // SAFETY: the caller vouches for the memory.
    unsafe {
        meshlane_geometry::reading(context, "meshlane_geometry_bounding_sphere", geometry, |context, geometry| {
            let sphere = crate::kernel::bounding_sphere(context, geometry.required(POSITION)?.view().stream())?;
            let center = borrow_mut(center.cast(), "center")?;
            let radius = borrow_mut(radius, "radius")?;
            (*center, *radius) = (sphere.center, sphere.radius);
            Ok(())
        })
    }
}

/// Sets the box, three floats each, that culling uses in place of the vertices' own. Two NULLs remove it.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn meshlane_geometry_set_annotated_bounds(
    context: *mut meshlane_context,
    geometry: *mut meshlane_geometry,
    min: *const f32,
    max: *const f32,
) -> meshlane_status {
    // SAFETY: the caller vouches for the memory.
    unsafe {
        meshlane_geometry::changing(context, "meshlane_geometry_set_annotated_bounds", geometry, |_, geometry| {
            let mut bounds = None;
            if !min.is_null() || !max.is_null() {
                let min = vector(min, "min")?;
                let max = vector(max, "max")?;
                ensure!(min.cmple(max).all(), Argument, "min is {min} and max is {max}; min cannot be the larger");
                bounds = Some(BoundingBox { min, max });
            }
            geometry.set_annotated_bounds(bounds);
            Ok(())
        })
    }
}

/// Cuts a run of `count` slots from `start` off at the end of the stream, and reports its first slot and its whole
/// triangles. A `count` of SIZE_MAX means the rest.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn meshlane_geometry_get_triangle_run(
    context: *mut meshlane_context,
    geometry: *const meshlane_geometry,
    start: usize,
    count: usize,
    first_slot: *mut usize,
    triangle_count: *mut usize,
) -> meshlane_status {
    // SAFETY: the caller vouches for the memory.
    unsafe {
        meshlane_geometry::reading(context, "meshlane_geometry_get_triangle_run", geometry, |_, geometry| {
            let first = borrow_mut(first_slot, "first_slot")?;
            let whole = borrow_mut(triangle_count, "triangle_count")?;
            (*first, *whole) = geometry.triangle_run(start, count);
            Ok(())
        })
    }
}

/// Lends a triangle list to the kernels, without a copy. Set `mesh->struct_size`; the call fills the rest, which is
/// valid until a call changes or frees the geometry.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn meshlane_geometry_get_mesh(
    context: *mut meshlane_context,
    geometry: *const meshlane_geometry,
    mesh: *mut meshlane_mesh,
) -> meshlane_status {
    // SAFETY: the caller vouches for the memory.
    unsafe {
        meshlane_geometry::reading(context, "meshlane_geometry_get_mesh", geometry, |_, geometry| {
            geometry.validate()?;
            let primitive = geometry.primitive();
            ensure!(primitive == Primitive::Triangles, Unsupported, "the geometry draws {primitive:?}, not Triangles");
            write_sized(mesh, &lent_mesh(geometry), "mesh")
        })
    }
}

/// The arrays of a valid triangle list.
pub(in crate::ffi) fn lent_mesh(geometry: &Geometry) -> meshlane_mesh {
    let [position, normal, uv] = [POSITION, NORMAL, UV].map(|name| match geometry.required(name) {
        Ok(attribute) => meshlane_stream::describing(attribute.view().stream().layout()),
        Err(_) => meshlane_stream { component: [std::ptr::null(); 4], stride: 0, format: 0, component_count: 0 },
    });
    let (indices, index_size, index_count) = lent_index(geometry);
    let vertex_count = geometry.vertex_count();
    let struct_size = size_of::<meshlane_mesh>() as u32;
    meshlane_mesh { struct_size, index_size, indices, index_count, vertex_count, position, normal, uv }
}
