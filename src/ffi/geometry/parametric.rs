//! Surfaces sampled from a callback.

use std::ffi::c_void;

use glam::DVec3;

use super::handle::meshlane_geometry;
use super::primitives::{OptionField, with_options};
use crate::builder::{Parametric, surfaces};
use crate::error::error;
use crate::ffi::context::meshlane_context;
use crate::ffi::pointer::{borrow_mut, read_options};
use crate::ffi::status::meshlane_status;

/// Writes x, y and z of the point at u and v, each from 0 to 1. It must not throw or longjmp. Writing NaN or nothing
/// stops the build with an error.
pub type meshlane_surface = Option<unsafe extern "C" fn(user: *mut c_void, u: f64, v: f64, point: *mut f64)>;

/// How finely a parametric surface is divided.
#[repr(C)]
pub struct meshlane_parametric_options {
    pub struct_size: u32,
    /// Cells along u. 8 by default.
    pub slices: u32,
    /// Cells along v. 8 by default.
    pub stacks: u32,
}

/// Samples a grid from `surface`, on the calling thread, three times a vertex. A vertex's uv is its (u, v).
#[unsafe(no_mangle)]
pub unsafe extern "C" fn meshlane_geometry_create_parametric(
    context: *mut meshlane_context,
    surface: meshlane_surface,
    user: *mut c_void,
    options: *const meshlane_parametric_options,
    geometry: *mut *mut meshlane_geometry,
) -> meshlane_status {
    // SAFETY: the caller vouches for the memory and the callback.
    unsafe {
        meshlane_geometry::making(context, "meshlane_geometry_create_parametric", geometry, |_| {
            let surface = surface.ok_or_else(|| error!(Argument, "surface is NULL"))?;
            with_options!(Parametric::new(), options; slices, stacks).build(|u, v| {
                let mut point = [f64::NAN; 3];
                surface(user, u, v, point.as_mut_ptr());
                point.into()
            })
        })
    }
}

unsafe fn write_point(point: *mut f64, value: DVec3) {
    // SAFETY: the caller vouches for three numbers.
    if let Ok(point) = unsafe { borrow_mut(point.cast::<[f64; 3]>(), "point") } {
        *point = value.into();
    }
}

/// A `meshlane_surface`: a Klein bottle. This and the three below ignore `user`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn meshlane_surface_klein(_user: *mut c_void, u: f64, v: f64, point: *mut f64) {
    // SAFETY: the caller vouches for the memory.
    unsafe { write_point(point, surfaces::klein(u, v)) }
}

/// A `meshlane_surface`: the unit square in the xz plane.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn meshlane_surface_plane(_user: *mut c_void, u: f64, v: f64, point: *mut f64) {
    // SAFETY: the caller vouches for the memory.
    unsafe { write_point(point, surfaces::plane(u, v)) }
}

/// A `meshlane_surface`: a Moebius strip.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn meshlane_surface_mobius(_user: *mut c_void, u: f64, v: f64, point: *mut f64) {
    // SAFETY: the caller vouches for the memory.
    unsafe { write_point(point, surfaces::mobius(u, v)) }
}

/// A `meshlane_surface`: a Moebius strip with thickness.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn meshlane_surface_mobius3d(_user: *mut c_void, u: f64, v: f64, point: *mut f64) {
    // SAFETY: the caller vouches for the memory.
    unsafe { write_point(point, surfaces::mobius3d(u, v)) }
}
