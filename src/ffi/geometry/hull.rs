//! The convex hull and its queries.

use glam::Vec3;

use super::handle::meshlane_geometry;
use crate::builder::ConvexHull;
use crate::ffi::context::{guard, meshlane_context};
use crate::ffi::pointer::{borrow, borrow_mut, create, destroy, write_sized};
use crate::ffi::status::meshlane_status;
use crate::ffi::stream::meshlane_stream;
use crate::math::Ray;

/// The smallest convex solid that holds some points, as triangles. It never changes, so threads may share it.
pub struct meshlane_hull(ConvexHull);

/// Set `struct_size`; the call fills the rest.
#[repr(C)]
pub struct meshlane_hull_info {
    pub struct_size: u32,
    /// How far outside a face a point can be and still count as contained.
    pub tolerance: f32,
    /// The number of triangles.
    pub face_count: usize,
}

/// Set `struct_size`; the call fills the rest.
#[repr(C)]
pub struct meshlane_hull_face {
    pub struct_size: u32,
    /// The input points at its corners, counter-clockwise from outside.
    pub points: [u32; 3],
    /// Outward, of unit length.
    pub normal: [f32; 3],
}

pub(super) unsafe fn vector(pointer: *const f32, name: &str) -> crate::Result<Vec3> {
    // SAFETY: the caller vouches for three floats.
    unsafe { borrow(pointer.cast(), name) }.copied()
}

/// Makes the hull of a stream of three components, and keeps no pointer. Coplanar faces are not merged.
///
/// Returns MESHLANE_ERROR_ARGUMENT for fewer than four points, points on one plane, or one that is not finite.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn meshlane_hull_create(
    context: *mut meshlane_context,
    points: *const meshlane_stream,
    point_count: usize,
    hull: *mut *mut meshlane_hull,
) -> meshlane_status {
    // SAFETY: the caller vouches for the memory.
    unsafe {
        guard(context, "meshlane_hull_create", |_| {
            create(hull, "hull", || {
                ConvexHull::from_stream(borrow(points, "points")?.required("points", point_count, 3)?)
                    .map(meshlane_hull)
            })
        })
    }
}

/// Makes a hull of at most `max_vertices` of another's, as physics engines need: at least 4. It lies inside the other.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn meshlane_hull_reduce(
    context: *mut meshlane_context,
    hull: *const meshlane_hull,
    max_vertices: usize,
    result: *mut *mut meshlane_hull,
) -> meshlane_status {
    // SAFETY: the caller vouches for the memory.
    unsafe {
        guard(context, "meshlane_hull_reduce", |_| {
            create(result, "result", || borrow(hull, "hull")?.0.reduced(max_vertices).map(meshlane_hull))
        })
    }
}

/// Frees a hull. NULL is ignored.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn meshlane_hull_destroy(hull: *mut meshlane_hull) {
    // SAFETY: the caller gives the handle up.
    unsafe { destroy(hull) }
}

/// Reports the number of faces and the tolerance.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn meshlane_hull_get_info(
    context: *mut meshlane_context,
    hull: *const meshlane_hull,
    info: *mut meshlane_hull_info,
) -> meshlane_status {
    // SAFETY: the caller vouches for the memory.
    unsafe {
        guard(context, "meshlane_hull_get_info", |_| {
            let hull = &borrow(hull, "hull")?.0;
            let tolerance = hull.tolerance().value();
            let face_count = hull.face_count();
            write_sized(info, &meshlane_hull_info { struct_size: 0, tolerance, face_count }, "info")
        })
    }
}

/// Reports one face. Returns MESHLANE_ERROR_INDEX_RANGE past the last.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn meshlane_hull_get_face(
    context: *mut meshlane_context,
    hull: *const meshlane_hull,
    number: usize,
    face: *mut meshlane_hull_face,
) -> meshlane_status {
    // SAFETY: the caller vouches for the memory.
    unsafe {
        guard(context, "meshlane_hull_get_face", |_| {
            let hull = &borrow(hull, "hull")?.0;
            let point = |corner| hull.face_vertex(number, corner);
            let points = [point(0)?, point(1)?, point(2)?];
            let normal = hull.face_normal(number)?.into();
            write_sized(face, &meshlane_hull_face { struct_size: 0, points, normal }, "face")
        })
    }
}

/// Sets `*contains` to 1 if `point`, three floats, is inside or on the surface, and otherwise to 0.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn meshlane_hull_contains_point(
    context: *mut meshlane_context,
    hull: *const meshlane_hull,
    point: *const f32,
    contains: *mut u32,
) -> meshlane_status {
    // SAFETY: the caller vouches for the memory.
    unsafe {
        guard(context, "meshlane_hull_contains_point", |_| {
            *borrow_mut(contains, "contains")? = borrow(hull, "hull")?.0.contains_point(vector(point, "point")?).into();
            Ok(())
        })
    }
}

/// Finds where a ray enters the hull, or leaves it if it starts inside. Each vector is three floats.
///
/// Sets `*hit` to 1 and writes `point`, or sets `*hit` to 0 for a miss.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn meshlane_hull_intersect_ray(
    context: *mut meshlane_context,
    hull: *const meshlane_hull,
    origin: *const f32,
    direction: *const f32,
    point: *mut f32,
    hit: *mut u32,
) -> meshlane_status {
    // SAFETY: the caller vouches for the memory.
    unsafe {
        guard(context, "meshlane_hull_intersect_ray", |_| {
            let ray = Ray::new(vector(origin, "origin")?, vector(direction, "direction")?);
            let met = borrow(hull, "hull")?.0.intersect_ray(ray);
            let point = borrow_mut(point.cast::<Vec3>(), "point")?;
            let hit = borrow_mut(hit, "hit")?;
            met.into_iter().for_each(|met| *point = met);
            *hit = met.is_some().into();
            Ok(())
        })
    }
}

/// Makes a hull's faces as position and flat normal attributes, with no uv and no index.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn meshlane_geometry_create_convex(
    context: *mut meshlane_context,
    hull: *const meshlane_hull,
    geometry: *mut *mut meshlane_geometry,
) -> meshlane_status {
    // SAFETY: the caller vouches for the memory.
    unsafe {
        meshlane_geometry::making(context, "meshlane_geometry_create_convex", geometry, |_| {
            borrow(hull, "hull")?.0.to_geometry()
        })
    }
}
