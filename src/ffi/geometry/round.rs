//! The builders that turn about the y axis.

use super::handle::meshlane_geometry;
use super::primitives::{OptionField, with_options};
use crate::buffer::arrays::collected;
use crate::builder::{Capsule, Cone, Cylinder, Lathe};
use crate::ffi::context::meshlane_context;
use crate::ffi::pointer::{read_options, slice};
use crate::ffi::status::meshlane_status;
use crate::units::meters;

/// For a cylinder or a cone.
#[repr(C)]
pub struct meshlane_cylinder_options {
    pub struct_size: u32,
    /// Cells around: at least 3, and 32 by default.
    pub radial_segments: u32,
    /// Cells down the side. 1 by default.
    pub height_segments: u32,
    /// 1 leaves the caps out.
    pub open_ended: u32,
    /// Where the sweep starts, from +z towards +x.
    pub theta_start: f32,
    /// How far it sweeps. A whole turn by default.
    pub theta_length: f32,
}

/// Makes a cylinder or a frustum on the y axis, centred on the origin. One radius may be 0, and that end has no cap.
///
/// The side is a group that uses material 0, the top cap 1 and the bottom cap 2.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn meshlane_geometry_create_cylinder(
    context: *mut meshlane_context,
    radius_top: f32,
    radius_bottom: f32,
    height: f32,
    options: *const meshlane_cylinder_options,
    geometry: *mut *mut meshlane_geometry,
) -> meshlane_status {
    // SAFETY: the caller vouches for the memory.
    unsafe {
        meshlane_geometry::making(context, "meshlane_geometry_create_cylinder", geometry, |_| {
            let cylinder = Cylinder::new().radius_top(meters(radius_top)).radius_bottom(meters(radius_bottom));
            let cylinder = cylinder.height(meters(height));
            with_options!(cylinder, options; radial_segments, height_segments, open_ended, theta_start, theta_length)
                .build()
        })
    }
}

/// Makes a cone with its point at +y, centred on the origin. The side uses material 0 and the base 2.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn meshlane_geometry_create_cone(
    context: *mut meshlane_context,
    radius: f32,
    height: f32,
    options: *const meshlane_cylinder_options,
    geometry: *mut *mut meshlane_geometry,
) -> meshlane_status {
    // SAFETY: the caller vouches for the memory.
    unsafe {
        meshlane_geometry::making(context, "meshlane_geometry_create_cone", geometry, |_| {
            let cone = Cone::new().radius(meters(radius)).height(meters(height));
            with_options!(cone, options; radial_segments, height_segments, open_ended, theta_start, theta_length)
                .build()
        })
    }
}

/// How finely a capsule is divided.
#[repr(C)]
pub struct meshlane_capsule_options {
    pub struct_size: u32,
    /// Cells up each cap. 4 by default.
    pub cap_segments: u32,
    /// Cells around: at least 3, and 8 by default.
    pub radial_segments: u32,
    /// Cells up the straight part. 1 by default.
    pub height_segments: u32,
}

/// Makes a capsule on the y axis, centred on the origin. `height` is the straight part, and 0 makes a sphere.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn meshlane_geometry_create_capsule(
    context: *mut meshlane_context,
    radius: f32,
    height: f32,
    options: *const meshlane_capsule_options,
    geometry: *mut *mut meshlane_geometry,
) -> meshlane_status {
    // SAFETY: the caller vouches for the memory.
    unsafe {
        meshlane_geometry::making(context, "meshlane_geometry_create_capsule", geometry, |_| {
            let capsule = Capsule::new().radius(meters(radius)).height(meters(height));
            with_options!(capsule, options; cap_segments, radial_segments, height_segments).build()
        })
    }
}

/// A lathe's divisions and its sweep. Angles are in radians, and the start is 0 by default.
#[repr(C)]
pub struct meshlane_lathe_options {
    pub struct_size: u32,
    /// Cells around. 12 by default.
    pub segments: u32,
    /// Where the sweep starts, from +z towards +x.
    pub phi_start: f32,
    /// How far it sweeps. A whole turn by default.
    pub phi_length: f32,
}

/// Revolves a profile around the y axis. `points` holds two floats a point: x out from the axis, and y along it.
///
/// It needs two points. None can have a negative x, repeat the one before it, or turn straight back to it.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn meshlane_geometry_create_lathe(
    context: *mut meshlane_context,
    points: *const f32,
    point_count: usize,
    options: *const meshlane_lathe_options,
    geometry: *mut *mut meshlane_geometry,
) -> meshlane_status {
    // SAFETY: the caller vouches for the memory.
    unsafe {
        meshlane_geometry::making(context, "meshlane_geometry_create_lathe", geometry, |_| {
            crate::builder::check::vertex_count(point_count as f64)?;
            let lathe = Lathe::new().points(collected(slice(points.cast(), point_count, "points")?.iter().copied())?);
            with_options!(lathe, options; segments, phi_start, phi_length).build()
        })
    }
}
