//! Closest points, overlaps and containment.

use glam::{Mat4, Vec3};

use super::meshlane_bvh;
use crate::Result;
use crate::error::ensure;
use crate::ffi::pointer::{borrow, borrow_mut, slice_mut, write_sized};
use crate::ffi::{guard, meshlane_context, meshlane_status};
use crate::math::{BoundingBox, BoundingSphere};
use crate::units::meters;

/// The point of a mesh that is closest to another.
#[repr(C)]
#[derive(Default)]
pub struct meshlane_bvh_closest {
    pub struct_size: u32,
    /// 1 if a triangle is in reach. Otherwise this and the rest are 0.
    pub found: u32,
    /// The triangle's number in the mesh.
    pub triangle: u32,
    /// In metres.
    pub distance: f32,
    /// The weights of the triangle's corners at the point.
    pub barycentric: [f32; 3],
    /// The point on the mesh, in metres.
    pub point: [f32; 3],
}

unsafe fn vector(pointer: *const f32, name: &str) -> Result<Vec3> {
    // SAFETY: the caller vouches for three floats.
    unsafe { borrow(pointer.cast(), name) }.copied()
}

/// Finds the mesh's closest point to three floats, within `max_distance` metres; 0 is no limit. Of equally close
/// triangles it takes the first.
///
/// Set `closest->struct_size` before the call.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn meshlane_bvh_closest_point(
    context: *mut meshlane_context,
    bvh: *const meshlane_bvh,
    point: *const f32,
    max_distance: f32,
    closest: *mut meshlane_bvh_closest,
) -> meshlane_status {
    // SAFETY: the caller vouches for the memory.
    unsafe {
        guard(context, "meshlane_bvh_closest_point", |_| {
            let reach = meters(if max_distance == 0.0 { f32::INFINITY } else { max_distance });
            let found = borrow(bvh, "bvh")?.bvh.closest_point(vector(point, "point")?, reach)?.map(|found| {
                meshlane_bvh_closest {
                    struct_size: 0,
                    found: 1,
                    triangle: found.triangle as u32,
                    distance: found.distance.value(),
                    barycentric: found.barycentric.into(),
                    point: found.point.into(),
                }
            });
            write_sized(closest, &found.unwrap_or_default(), "closest")
        })
    }
}

/// Sets `*inside` to 1 if a point of three floats is inside a closed mesh or on its surface, and otherwise to 0.
/// Where shells overlap, it is inside. Neighbouring triangles must wind the same way.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn meshlane_bvh_contains(
    context: *mut meshlane_context,
    bvh: *const meshlane_bvh,
    point: *const f32,
    inside: *mut u32,
) -> meshlane_status {
    // SAFETY: the caller vouches for the memory.
    unsafe {
        guard(context, "meshlane_bvh_contains", |_| {
            *borrow_mut(inside, "inside")? = borrow(bvh, "bvh")?.bvh.contains(vector(point, "point")?)?.into();
            Ok(())
        })
    }
}

unsafe fn list(
    triangles: *mut u32,
    capacity: usize,
    count: *mut usize,
    find: impl FnOnce(&mut [u32]) -> Result<usize>,
) -> Result<()> {
    // SAFETY: the caller vouches for the memory.
    let (triangles, count) = unsafe { (slice_mut(triangles, capacity, "triangles")?, borrow_mut(count, "count")?) };
    *count = find(triangles)?;
    ensure!(*count <= capacity, Capacity, "{count} triangles overlap, but capacity is {capacity}");
    Ok(())
}

/// Writes in order the numbers of the triangles that touch a solid sphere, whose `center` is three floats.
///
/// `*count` is how many were written, or how many are needed on `MESHLANE_ERROR_CAPACITY`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn meshlane_bvh_triangles_in_sphere(
    context: *mut meshlane_context,
    bvh: *const meshlane_bvh,
    center: *const f32,
    radius: f32,
    triangles: *mut u32,
    capacity: usize,
    count: *mut usize,
) -> meshlane_status {
    // SAFETY: the caller vouches for the memory.
    unsafe {
        guard(context, "meshlane_bvh_triangles_in_sphere", |_| {
            let bvh = &borrow(bvh, "bvh")?.bvh;
            let sphere = BoundingSphere { center: vector(center, "center")?, radius };
            list(triangles, capacity, count, |triangles| bvh.triangles_in_sphere(&sphere, triangles))
        })
    }
}

/// The same for a solid box between two corners of three floats. `box_to_mesh` is NULL, or an affine matrix of 16
/// numbers, column-major, that places it.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn meshlane_bvh_triangles_in_box(
    context: *mut meshlane_context,
    bvh: *const meshlane_bvh,
    min: *const f32,
    max: *const f32,
    box_to_mesh: *const f32,
    triangles: *mut u32,
    capacity: usize,
    count: *mut usize,
) -> meshlane_status {
    // SAFETY: the caller vouches for the memory.
    unsafe {
        guard(context, "meshlane_bvh_triangles_in_box", |_| {
            let bvh = &borrow(bvh, "bvh")?.bvh;
            let bounds = BoundingBox { min: vector(min, "min")?, max: vector(max, "max")? };
            let matrix = if box_to_mesh.is_null() {
                Mat4::IDENTITY
            } else {
                Mat4::from_cols_array(borrow(box_to_mesh.cast(), "box_to_mesh")?)
            };
            list(triangles, capacity, count, |triangles| bvh.triangles_in_box(&bounds, &matrix, triangles))
        })
    }
}
