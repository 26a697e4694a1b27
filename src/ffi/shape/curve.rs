//! Curves in space.

use std::sync::Arc;

use glam::DVec3;

use super::path::meshlane_path;
use super::{of_each, packed};
use crate::Result;
use crate::buffer::arrays::collected;
use crate::curve::*;
use crate::error::{ensure, error};
use crate::ffi::context::{guard, meshlane_context};
use crate::ffi::pointer::{borrow, borrow_mut, create, destroy, read_options, slice, slice_mut};
use crate::ffi::status::meshlane_status;

/// A curve in space, whose parameter runs from 0 to 1. It never changes, so any number of threads may use it.
pub struct meshlane_curve {
    pub(super) whole: SharedCurve<DVec3>,
    // Joining takes these, so that paths never nest.
    parts: Vec<SharedCurve<DVec3>>,
}

impl meshlane_curve {
    fn single(curve: impl Curve<Point = DVec3> + Send + Sync + 'static) -> Result<Self> {
        curve.points(1)?;
        let whole: SharedCurve<DVec3> = Arc::new(curve);
        Ok(Self { parts: vec![whole.clone()], whole })
    }

    fn joined(path: CurvePath<DVec3>) -> Result<Self> {
        path.validate()?;
        Ok(Self { parts: path.shared().to_vec(), whole: Arc::new(path) })
    }
}

/// Makes a line from 2 points, a quadratic Bezier curve from 3, or a cubic one from 4. `points` holds x, y and z of
/// each. Free any curve with `meshlane_curve_destroy`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn meshlane_curve_create_bezier(
    context: *mut meshlane_context,
    points: *const f64,
    point_count: usize,
    curve: *mut *mut meshlane_curve,
) -> meshlane_status {
    // SAFETY: the caller vouches for the memory.
    unsafe {
        guard(context, "meshlane_curve_create_bezier", |_| {
            create(curve, "curve", || match *packed(points, point_count)? {
                [a, b] => meshlane_curve::single(LineCurve(DVec3::from_array(a), b.into())),
                [a, b, c] => meshlane_curve::single(QuadraticBezier(a.into(), b.into(), c.into())),
                [a, b, c, d] => meshlane_curve::single(CubicBezier(a.into(), b.into(), c.into(), d.into())),
                _ => Err(error!(Argument, "point_count is {point_count}; it must be 2, 3 or 4")),
            })
        })
    }
}

/// Knots spaced by the square root of the distance between points.
pub const MESHLANE_KNOTS_CENTRIPETAL: u32 = 0;
/// Knots spaced by the distance between points.
pub const MESHLANE_KNOTS_CHORDAL: u32 = 1;
/// Evenly spaced knots.
pub const MESHLANE_KNOTS_UNIFORM: u32 = 2;

/// The form of a Catmull-Rom curve. By default it is open and centripetal.
#[repr(C)]
pub struct meshlane_catmull_rom_options {
    pub struct_size: u32,
    /// Not zero to run on from the last point to the first.
    pub closed: u32,
    /// A `MESHLANE_KNOTS_` value.
    pub knots: u32,
    /// Scales the tangents of a uniform curve. 0.5 by default.
    pub tension: f32,
    /// The chords that measure the curve. By default, as many as its length needs; three.js takes 200.
    pub arc_length_divisions: u32,
}

impl meshlane_catmull_rom_options {
    fn through(&self, points: &[[f64; 3]]) -> Result<CatmullRom> {
        let tension = if self.tension == 0.0 { 0.5 } else { self.tension.into() };
        let knots = match self.knots {
            MESHLANE_KNOTS_CENTRIPETAL => Knots::Centripetal,
            MESHLANE_KNOTS_CHORDAL => Knots::Chordal,
            MESHLANE_KNOTS_UNIFORM => Knots::Uniform { tension },
            other => return Err(error!(Argument, "options.knots is {other}, which is no MESHLANE_KNOTS_ value")),
        };
        let curve = CatmullRom::new(points.iter().copied())?.closed(self.closed != 0).knots(knots);
        Ok(match self.arc_length_divisions {
            0 => curve,
            divisions => curve.with_arc_length_divisions(divisions),
        })
    }
}

/// Makes a Catmull-Rom curve through two or more points. `points` holds x, y and z of each.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn meshlane_curve_create_catmull_rom(
    context: *mut meshlane_context,
    points: *const f64,
    point_count: usize,
    options: *const meshlane_catmull_rom_options,
    curve: *mut *mut meshlane_curve,
) -> meshlane_status {
    // SAFETY: the caller vouches for the memory.
    unsafe {
        guard(context, "meshlane_curve_create_catmull_rom", |_| {
            create(curve, "curve", || {
                meshlane_curve::single(read_options(options)?.through(packed(points, point_count)?)?)
            })
        })
    }
}

/// Makes a curve in the xy plane from a copy of a path. Its parameter is a fraction of its length.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn meshlane_curve_create_from_path(
    context: *mut meshlane_context,
    path: *const meshlane_path,
    curve: *mut *mut meshlane_curve,
) -> meshlane_status {
    // SAFETY: the caller vouches for the memory.
    unsafe {
        guard(context, "meshlane_curve_create_from_path", |_| {
            create(curve, "curve", || meshlane_curve::joined(borrow(path, "path")?.0.curves().in_space()))
        })
    }
}

/// Makes one curve of one or more, end to end. Its parameter is a fraction of its length. The parts may be freed.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn meshlane_curve_create_joined(
    context: *mut meshlane_context,
    curves: *const *const meshlane_curve,
    curve_count: usize,
    curve: *mut *mut meshlane_curve,
) -> meshlane_status {
    // SAFETY: the caller vouches for the memory.
    unsafe {
        guard(context, "meshlane_curve_create_joined", |_| {
            create(curve, "curve", || {
                let count: usize = of_each(curves, curve_count, "curves", |curve| curve.parts.len())?.iter().sum();
                ensure!(count <= MAX_RUNS, Limit, "the curves have {count} parts; the limit is {MAX_RUNS}");
                let parts = of_each(curves, curve_count, "curves", |curve| curve.parts.clone())?;
                meshlane_curve::joined(CurvePath::of_shared(parts.concat()))
            })
        })
    }
}

/// Frees a curve. NULL is ignored.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn meshlane_curve_destroy(curve: *mut meshlane_curve) {
    // SAFETY: the caller gives the handle up.
    unsafe { destroy(curve) }
}

/// Measures a curve.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn meshlane_curve_get_length(
    context: *mut meshlane_context,
    curve: *const meshlane_curve,
    length: *mut f32,
) -> meshlane_status {
    // SAFETY: the caller vouches for the memory.
    unsafe {
        guard(context, "meshlane_curve_get_length", |_| {
            *borrow_mut(length, "length")? = borrow(curve, "curve")?.whole.length().value();
            Ok(())
        })
    }
}

/// What a curve's parameters mean. By default, they are the curve's own.
#[repr(C)]
pub struct meshlane_evaluate_options {
    pub struct_size: u32,
    /// Not zero if the parameters are fractions of the curve's length.
    pub by_distance: u32,
}

/// Writes the point and the unit tangent at each of `count` parameters from 0 to 1. `points` and `tangents` are each
/// NULL or room for `3 * count` numbers. A tangent is zero where the curve stands still.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn meshlane_curve_evaluate(
    context: *mut meshlane_context,
    curve: *const meshlane_curve,
    parameters: *const f64,
    count: usize,
    options: *const meshlane_evaluate_options,
    points: *mut f64,
    tangents: *mut f64,
) -> meshlane_status {
    // SAFETY: the caller vouches for the memory.
    unsafe {
        guard(context, "meshlane_curve_evaluate", |_| {
            let curve = &*borrow(curve, "curve")?.whole;
            let lengths = (read_options(options)?.by_distance != 0).then(|| ArcLengths::new(curve));
            let mut parameters = collected(slice(parameters, count, "parameters")?.iter().copied())?;
            for (at, t) in parameters.iter_mut().enumerate() {
                ensure!((0.0..=1.0).contains(t), Argument, "parameters[{at}] is {t}; it must be from 0 to 1");
                *t = lengths.as_ref().map_or(*t, |lengths| lengths.parameter(*t));
            }
            let room = |output: *mut f64, name| {
                slice_mut(output.cast::<[f64; 3]>(), if output.is_null() { 0 } else { count }, name)
            };
            let points = room(points, "points")?;
            let tangents = room(tangents, "tangents")?;
            points.iter_mut().zip(&parameters).for_each(|(point, &t)| *point = curve.point(t).into());
            tangents.iter_mut().zip(&parameters).for_each(|(tangent, &t)| *tangent = curve.tangent(t).into());
            Ok(())
        })
    }
}

/// A point of a curve, and three unit vectors square to each other. This struct never grows.
#[repr(C)]
pub struct meshlane_curve_frame {
    /// The point on the curve, in metres.
    pub position: [f64; 3],
    /// The unit vector along the curve.
    pub tangent: [f64; 3],
    /// A unit vector at a right angle to the tangent.
    pub normal: [f64; 3],
    /// The tangent crossed with the normal.
    pub binormal: [f64; 3],
}

/// Writes `segments + 1` frames at equal distances, each the one before turned as little as possible. If `closed` is
/// not zero, the twist between the last and the first is spread along the curve.
///
/// A curve that stands still or folds straight back gives MESHLANE_ERROR_ARGUMENT.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn meshlane_curve_get_frames(
    context: *mut meshlane_context,
    curve: *const meshlane_curve,
    segments: u32,
    closed: u32,
    frames: *mut meshlane_curve_frame,
) -> meshlane_status {
    // SAFETY: the caller vouches for the memory.
    unsafe {
        guard(context, "meshlane_curve_get_frames", |_| {
            let found = borrow(curve, "curve")?.whole.frenet_frames(segments, closed != 0)?;
            for (to, from) in slice_mut(frames, found.len(), "frames")?.iter_mut().zip(found) {
                let [position, tangent, normal, binormal] =
                    [from.position, from.tangent, from.normal, from.binormal].map(Into::into);
                *to = meshlane_curve_frame { position, tangent, normal, binormal };
            }
            Ok(())
        })
    }
}
