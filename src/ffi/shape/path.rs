//! Drawing a path in the plane.

use glam::DVec2;

use super::packed;
use crate::Result;
use crate::curve::{Curve, Ellipse, Path, finite};
use crate::ffi::context::{guard, meshlane_context};
use crate::ffi::pointer::{borrow_mut, create, destroy, read_options};
use crate::ffi::status::meshlane_status;
use crate::units::{meters, radians};

/// A contour in the plane, drawn with a pen that starts at the origin. A drawing call with a number that is not finite
/// gives MESHLANE_ERROR_ARGUMENT and draws nothing.
pub struct meshlane_path(pub(super) Path);

/// The frame of a call that draws with `count` points, which are checked first.
unsafe fn drawing(
    context: *mut meshlane_context,
    call: &str,
    path: *mut meshlane_path,
    (points, count): (*const f64, usize),
    draw: impl for<'a> FnOnce(&'a mut Path, &[[f64; 2]]) -> Result<&'a mut Path>,
) -> meshlane_status {
    // SAFETY: the caller vouches for the memory.
    unsafe {
        guard(context, call, |_| {
            let points = packed(points, count)?;
            points.iter().try_for_each(|&point| finite(DVec2::from(point)).map(drop))?;
            draw(&mut borrow_mut(path, "path")?.0, points).map(drop)
        })
    }
}

fn listed(points: &[[f64; 2]]) -> (*const f64, usize) {
    (points.as_ptr().cast(), points.len())
}

/// Makes a path with nothing drawn. Free it with `meshlane_path_destroy`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn meshlane_path_create(
    context: *mut meshlane_context,
    path: *mut *mut meshlane_path,
) -> meshlane_status {
    // SAFETY: the caller vouches for the memory.
    unsafe { guard(context, "meshlane_path_create", |_| create(path, "path", || Ok(meshlane_path(Path::new())))) }
}

/// Frees a path. Shapes, curves and fonts keep their own copies. NULL is ignored.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn meshlane_path_destroy(path: *mut meshlane_path) {
    // SAFETY: the caller gives the handle up.
    unsafe { destroy(path) }
}

/// Moves the pen without drawing. A path is one contour, so a shape bridges the gap with a straight edge.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn meshlane_path_move_to(
    context: *mut meshlane_context,
    path: *mut meshlane_path,
    x: f64,
    y: f64,
) -> meshlane_status {
    // SAFETY: the caller vouches for the memory.
    unsafe { drawing(context, "meshlane_path_move_to", path, listed(&[[x, y]]), |path, at| Ok(path.move_to(at[0]))) }
}

/// Draws a line.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn meshlane_path_line_to(
    context: *mut meshlane_context,
    path: *mut meshlane_path,
    x: f64,
    y: f64,
) -> meshlane_status {
    // SAFETY: the caller vouches for the memory.
    unsafe { drawing(context, "meshlane_path_line_to", path, listed(&[[x, y]]), |path, at| Ok(path.line_to(at[0]))) }
}

/// Draws a line to each of `point_count` points, given as x, y, x, y and so on.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn meshlane_path_lines_through(
    context: *mut meshlane_context,
    path: *mut meshlane_path,
    points: *const f64,
    point_count: usize,
) -> meshlane_status {
    // SAFETY: the caller vouches for the memory.
    unsafe {
        drawing(context, "meshlane_path_lines_through", path, (points, point_count), |path, points| {
            Ok(points.iter().fold(path, |path, &point| path.line_to(point)))
        })
    }
}

/// Draws a quadratic Bezier curve that ends at `x`, `y`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn meshlane_path_quadratic_to(
    context: *mut meshlane_context,
    path: *mut meshlane_path,
    control_x: f64,
    control_y: f64,
    x: f64,
    y: f64,
) -> meshlane_status {
    // SAFETY: the caller vouches for the memory.
    unsafe {
        drawing(context, "meshlane_path_quadratic_to", path, listed(&[[control_x, control_y], [x, y]]), |path, at| {
            Ok(path.quadratic_to(at[0], at[1]))
        })
    }
}

/// Draws a cubic Bezier curve with two control points, that ends at `x`, `y`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn meshlane_path_cubic_to(
    context: *mut meshlane_context,
    path: *mut meshlane_path,
    first_x: f64,
    first_y: f64,
    second_x: f64,
    second_y: f64,
    x: f64,
    y: f64,
) -> meshlane_status {
    // SAFETY: the caller vouches for the memory.
    unsafe {
        let points = [[first_x, first_y], [second_x, second_y], [x, y]];
        drawing(context, "meshlane_path_cubic_to", path, listed(&points), |path, at| {
            Ok(path.cubic_to(at[0], at[1], at[2]))
        })
    }
}

/// Draws a smooth curve from the pen through `point_count` points, given as x, y, x, y and so on.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn meshlane_path_spline_through(
    context: *mut meshlane_context,
    path: *mut meshlane_path,
    points: *const f64,
    point_count: usize,
) -> meshlane_status {
    // SAFETY: the caller vouches for the memory.
    unsafe {
        drawing(context, "meshlane_path_spline_through", path, (points, point_count), |path, points| {
            Ok(path.spline_through(points.iter().copied()))
        })
    }
}

/// The part of an ellipse to draw. Angles are in radians, and 0 by default.
#[repr(C)]
pub struct meshlane_arc_options {
    pub struct_size: u32,
    /// Counter-clockwise from the ellipse's own x axis. When both are zero the whole ellipse is drawn.
    pub start_angle: f32,
    /// Where the arc ends, measured as `start_angle` is.
    pub end_angle: f32,
    /// Not zero to run clockwise from the start to the end.
    pub clockwise: u32,
    /// How far the ellipse's own axes are turned, counter-clockwise.
    pub rotation: f32,
}

/// Draws a circle, an ellipse or an arc. If anything is drawn already, a line joins it to the start of the arc.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn meshlane_path_arc(
    context: *mut meshlane_context,
    path: *mut meshlane_path,
    center_x: f64,
    center_y: f64,
    x_radius: f32,
    y_radius: f32,
    options: *const meshlane_arc_options,
) -> meshlane_status {
    // SAFETY: the caller vouches for the memory.
    unsafe {
        drawing(context, "meshlane_path_arc", path, listed(&[[center_x, center_y]]), |path, at| {
            let meshlane_arc_options { start_angle, end_angle, clockwise, rotation, .. } = read_options(options)?;
            let whole = Ellipse::new(at[0], meters(x_radius), meters(y_radius));
            let mut arc = whole.clockwise(clockwise != 0).rotation(radians(rotation));
            if start_angle != 0.0 || end_angle != 0.0 {
                arc = arc.arc(radians(start_angle), radians(end_angle));
            }
            arc.points(1)?;
            Ok(path.arc(arc))
        })
    }
}

/// Draws a line back to the start, unless the path ends there. A shape closes its contours without this.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn meshlane_path_close(
    context: *mut meshlane_context,
    path: *mut meshlane_path,
) -> meshlane_status {
    // SAFETY: the caller vouches for the memory.
    unsafe { drawing(context, "meshlane_path_close", path, listed(&[]), |path, _| Ok(path.close())) }
}
