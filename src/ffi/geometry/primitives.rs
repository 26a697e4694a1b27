//! The builders whose parameters are numbers.
//!
//! Sizes are arguments, because zero is a valid size for some. Options hold what has a default, and zero asks for it.

use super::handle::meshlane_geometry;
use crate::builder::*;
use crate::ffi::context::meshlane_context;
use crate::ffi::pointer::read_options;
use crate::ffi::status::meshlane_status;
use crate::units::{Angle, meters, radians};

/// An option's field, in the type that the builder takes.
pub(in crate::ffi) trait OptionField<T> {
    fn converted(self) -> T;
}

impl OptionField<u32> for u32 {
    fn converted(self) -> u32 {
        self
    }
}

impl OptionField<bool> for u32 {
    fn converted(self) -> bool {
        self != 0
    }
}

impl OptionField<Angle> for f32 {
    fn converted(self) -> Angle {
        radians(self)
    }
}

/// `with_options!(builder, options; fields)` is the builder with each field that the options do not leave zero.
macro_rules! with_options {
    ($builder:expr, $options:expr; $($field:ident),+) => {{
        let mut builder = $builder;
        let options = read_options($options)?;
        $(if f64::from(options.$field) != 0.0 {
            builder.$field = options.$field.converted();
        })+
        builder
    }};
}
pub(super) use with_options;

/// How finely a box is divided.
#[repr(C)]
pub struct meshlane_box_options {
    pub struct_size: u32,
    /// Cells along x. 1 by default.
    pub width_segments: u32,
    /// Cells along y. 1 by default.
    pub height_segments: u32,
    /// Cells along z. 1 by default.
    pub depth_segments: u32,
}

/// Makes a box centred on the origin. The faces +x, -x, +y, -y, +z and -z are groups 0 to 5.
///
/// Every `meshlane_geometry_create_` builder writes planar f32 position, normal and uv attributes unless it says
/// otherwise. A parameter out of range or not finite, or more than 2^26 vertices, gives MESHLANE_ERROR_ARGUMENT and a
/// NULL `*geometry`. A sweep must be at most one turn. Free the result with `meshlane_geometry_destroy`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn meshlane_geometry_create_box(
    context: *mut meshlane_context,
    width: f32,
    height: f32,
    depth: f32,
    options: *const meshlane_box_options,
    geometry: *mut *mut meshlane_geometry,
) -> meshlane_status {
    // SAFETY: the caller vouches for the memory.
    unsafe {
        meshlane_geometry::making(context, "meshlane_geometry_create_box", geometry, |_| {
            let cuboid = Cuboid::new().width(meters(width)).height(meters(height)).depth(meters(depth));
            with_options!(cuboid, options; width_segments, height_segments, depth_segments).build()
        })
    }
}

/// How finely a plane is divided.
#[repr(C)]
pub struct meshlane_plane_options {
    pub struct_size: u32,
    /// Cells along x. 1 by default.
    pub width_segments: u32,
    /// Cells along y. 1 by default.
    pub height_segments: u32,
}

/// Makes a rectangle in the xy plane, centred on the origin and facing +z.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn meshlane_geometry_create_plane(
    context: *mut meshlane_context,
    width: f32,
    height: f32,
    options: *const meshlane_plane_options,
    geometry: *mut *mut meshlane_geometry,
) -> meshlane_status {
    // SAFETY: the caller vouches for the memory.
    unsafe {
        meshlane_geometry::making(context, "meshlane_geometry_create_plane", geometry, |_| {
            let plane = Plane::new().width(meters(width)).height(meters(height));
            with_options!(plane, options; width_segments, height_segments).build()
        })
    }
}

/// A circle's divisions and its sector. Angles are in radians, and a start is 0 by default.
#[repr(C)]
pub struct meshlane_circle_options {
    pub struct_size: u32,
    /// Triangles around: at least 3, and 32 by default.
    pub segments: u32,
    /// Where the rim starts, counter-clockwise from +x.
    pub theta_start: f32,
    /// How far the rim sweeps. A whole turn by default.
    pub theta_length: f32,
}

/// Makes a disk or a slice of one in the xy plane, facing +z. Vertex 0 is the centre.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn meshlane_geometry_create_circle(
    context: *mut meshlane_context,
    radius: f32,
    options: *const meshlane_circle_options,
    geometry: *mut *mut meshlane_geometry,
) -> meshlane_status {
    // SAFETY: the caller vouches for the memory.
    unsafe {
        meshlane_geometry::making(context, "meshlane_geometry_create_circle", geometry, |_| {
            let circle = Circle::new().radius(meters(radius));
            with_options!(circle, options; segments, theta_start, theta_length).build()
        })
    }
}

/// A ring's divisions and its sector. Angles are in radians, and a start is 0 by default.
#[repr(C)]
pub struct meshlane_ring_options {
    pub struct_size: u32,
    /// Cells around: at least 3, and 32 by default.
    pub theta_segments: u32,
    /// Cells across. 1 by default.
    pub phi_segments: u32,
    /// Where the arc starts, counter-clockwise from +x.
    pub theta_start: f32,
    /// How far the arc sweeps. A whole turn by default.
    pub theta_length: f32,
}

/// Makes a flat ring or an arc of one in the xy plane, facing +z. An `inner_radius` of 0 makes a disk.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn meshlane_geometry_create_ring(
    context: *mut meshlane_context,
    inner_radius: f32,
    outer_radius: f32,
    options: *const meshlane_ring_options,
    geometry: *mut *mut meshlane_geometry,
) -> meshlane_status {
    // SAFETY: the caller vouches for the memory.
    unsafe {
        meshlane_geometry::making(context, "meshlane_geometry_create_ring", geometry, |_| {
            let ring = Ring::new().inner_radius(meters(inner_radius)).outer_radius(meters(outer_radius));
            with_options!(ring, options; theta_segments, phi_segments, theta_start, theta_length).build()
        })
    }
}

/// A sphere's divisions and the part of it to build. Angles are in radians, and a start is 0 by default.
#[repr(C)]
pub struct meshlane_sphere_options {
    pub struct_size: u32,
    /// Cells around: at least 3, and 32 by default.
    pub width_segments: u32,
    /// Cells down: at least 2, and 16 by default.
    pub height_segments: u32,
    /// The first longitude, from -x towards +z.
    pub phi_start: f32,
    /// How far it sweeps around. A whole turn by default.
    pub phi_length: f32,
    /// The first row's angle from +y.
    pub theta_start: f32,
    /// How far it sweeps down. A half turn by default.
    pub theta_length: f32,
}

/// Makes a sphere of latitude and longitude, or a part of one, centred on the origin.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn meshlane_geometry_create_sphere(
    context: *mut meshlane_context,
    radius: f32,
    options: *const meshlane_sphere_options,
    geometry: *mut *mut meshlane_geometry,
) -> meshlane_status {
    // SAFETY: the caller vouches for the memory.
    unsafe {
        meshlane_geometry::making(context, "meshlane_geometry_create_sphere", geometry, |_| {
            let sphere = Sphere::new().radius(meters(radius));
            with_options!(
                sphere, options; width_segments, height_segments, phi_start, phi_length, theta_start, theta_length
            )
            .build()
        })
    }
}

/// A torus's divisions, and its arc in radians.
#[repr(C)]
pub struct meshlane_torus_options {
    pub struct_size: u32,
    /// Cells around the tube: at least 3, and 12 by default.
    pub radial_segments: u32,
    /// Cells along the tube: at least 3, and 48 by default.
    pub tubular_segments: u32,
    /// How far it sweeps from +x towards +y. A whole turn by default.
    pub arc: f32,
}

/// Makes a tube of radius `tube`, bent around a circle of `radius` in the xy plane.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn meshlane_geometry_create_torus(
    context: *mut meshlane_context,
    radius: f32,
    tube: f32,
    options: *const meshlane_torus_options,
    geometry: *mut *mut meshlane_geometry,
) -> meshlane_status {
    // SAFETY: the caller vouches for the memory.
    unsafe {
        meshlane_geometry::making(context, "meshlane_geometry_create_torus", geometry, |_| {
            let torus = Torus::new().radius(meters(radius)).tube(meters(tube));
            with_options!(torus, options; radial_segments, tubular_segments, arc).build()
        })
    }
}

/// A torus knot's divisions and windings.
#[repr(C)]
pub struct meshlane_torus_knot_options {
    pub struct_size: u32,
    /// Cells along the tube: at least 3, and 64 by default.
    pub tubular_segments: u32,
    /// Cells around the tube: at least 3, and 8 by default.
    pub radial_segments: u32,
    /// Turns around the axis. 2 by default.
    pub p: u32,
    /// Turns through the hole. 3 by default.
    pub q: u32,
}

/// Makes a tube of radius `tube`, bent around a knot that lies between 0.5 and 1.5 of `radius` from the z axis.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn meshlane_geometry_create_torus_knot(
    context: *mut meshlane_context,
    radius: f32,
    tube: f32,
    options: *const meshlane_torus_knot_options,
    geometry: *mut *mut meshlane_geometry,
) -> meshlane_status {
    // SAFETY: the caller vouches for the memory.
    unsafe {
        meshlane_geometry::making(context, "meshlane_geometry_create_torus_knot", geometry, |_| {
            let knot = TorusKnot::new().radius(meters(radius)).tube(meters(tube));
            with_options!(knot, options; tubular_segments, radial_segments, p, q).build()
        })
    }
}
