//! What every curve can be asked.

use std::fmt;
use std::ops::{Add, Div, Mul, Sub};

use glam::{DVec2, DVec3};

use super::{ArcLengths, Frame, MAX_RUNS};
use crate::Result;
use crate::buffer::arrays::try_collected;
use crate::error::ensure;
use crate::units::{Length, meters};

/// Half the span of the difference that gives a tangent, on a curve that 200 chords measure.
const TANGENT_STEP: f64 = 1e-4;

const MAX_COORDINATE: f64 = 1e37;

/// A point of a curve: [`DVec2`] or [`DVec3`].
pub trait Point:
    Copy
    + Default
    + PartialEq
    + fmt::Debug
    + fmt::Display
    + Add<Output = Self>
    + Sub<Output = Self>
    + Mul<f64, Output = Self>
    + Div<f64, Output = Self>
    + Send
    + Sync
    + sealed::Sealed
    + 'static
{
    /// The point in space. A point in the plane has a z of zero.
    fn in_space(self) -> DVec3;
}

mod sealed {
    pub trait Sealed {}
    impl Sealed for glam::DVec2 {}
    impl Sealed for glam::DVec3 {}
}

impl Point for DVec2 {
    fn in_space(self) -> DVec3 {
        self.extend(0.0)
    }
}

impl Point for DVec3 {
    fn in_space(self) -> DVec3 {
        self
    }
}

pub(super) fn distance<P: Point>(from: P, to: P) -> f64 {
    (to - from).in_space().length()
}

/// The unit vector from one point to another, or zero when they are the same.
pub(super) fn direction<P: Point>(from: P, to: P) -> P {
    let length = distance(from, to);
    if length == 0.0 { P::default() } else { (to - from) / length }
}

/// Refuses a point that is not finite, or so far out that a sum of a few would overflow an `f32`.
pub(crate) fn finite<P: Point>(point: P) -> Result<P> {
    let fits = point.in_space().abs().cmple(DVec3::splat(MAX_COORDINATE)).all();
    ensure!(fits, Argument, "a point is {point:?}; its coordinates must be finite, and within {MAX_COORDINATE:e}");
    Ok(point)
}

pub(super) fn check_runs(name: &str, runs: usize) -> Result<()> {
    ensure!(runs > 0, Argument, "{name} is 0; it must be at least 1");
    ensure!(runs <= MAX_RUNS, Limit, "{name} gives {runs} straight runs; the limit is {MAX_RUNS}");
    Ok(())
}

/// `runs + 1` equal steps from 0 to 1.
pub(super) fn fractions(runs: usize) -> impl Iterator<Item = f64> {
    (0..runs + 1).map(move |step| step as f64 / runs as f64)
}

/// A curve in the plane or in space. An implementation needs only [`point`](Self::point).
///
/// `t` is the curve's own parameter and `u` a fraction of its length. Both run from 0 to 1.
pub trait Curve {
    /// [`DVec2`] or [`DVec3`].
    type Point: Point;

    /// The point at `t`.
    fn point(&self, t: f64) -> Self::Point;

    /// The unit tangent at `t`, or zero where the curve stands still.
    fn tangent(&self, t: f64) -> Self::Point {
        let step = TANGENT_STEP * 200.0 / f64::from(self.arc_length_divisions().max(200));
        direction(self.point((t - step).max(0.0)), self.point((t + step).min(1.0)))
    }

    /// Checks the curve's own parameters. Everything that samples a curve calls this first.
    fn validate(&self) -> Result<()> {
        Ok(())
    }

    /// How many segments a path cuts this curve into, when asked for `curve_segments` a curve.
    fn runs(&self, curve_segments: u32) -> usize {
        curve_segments as usize
    }

    /// The fewest chords that measure the curve. More are taken where it needs them.
    fn arc_length_divisions(&self) -> u32 {
        200
    }

    /// The length of the curve.
    fn length(&self) -> Length {
        meters(ArcLengths::new(self).total() as f32)
    }

    /// The point at `u`. This measures the curve: for many points, keep its [`ArcLengths`].
    fn point_at(&self, u: f64) -> Self::Point {
        self.point(ArcLengths::new(self).parameter(u))
    }

    /// The unit tangent at `u`. This measures the curve: for many tangents, keep its [`ArcLengths`].
    fn tangent_at(&self, u: f64) -> Self::Point {
        self.tangent(ArcLengths::new(self).parameter(u))
    }

    /// `divisions + 1` points at equal steps of `t`.
    fn points(&self, divisions: u32) -> Result<Vec<Self::Point>> {
        check_runs("divisions", divisions as usize)?;
        self.validate()?;
        try_collected(fractions(divisions as usize).map(|t| finite(self.point(t))))
    }

    /// `divisions + 1` points at equal distances along the curve.
    fn spaced_points(&self, divisions: u32) -> Result<Vec<Self::Point>> {
        try_collected(spaced_parameters(self, "divisions", divisions)?.map(|t| finite(self.point(t))))
    }

    /// `segments + 1` frames at equal distances, each the one before turned as little as possible. With `closed`, the
    /// twist between the last and the first is spread along the curve.
    ///
    /// A curve that stands still or folds straight back has no frame there, which is an error.
    fn frenet_frames(&self, segments: u32, closed: bool) -> Result<Vec<Frame>> {
        let samples = spaced_parameters(self, "segments", segments)?;
        Frame::transport(&mut samples.map(|t| (self.point(t).in_space(), self.tangent(t).in_space())), closed)
    }
}

fn spaced_parameters(curve: &(impl Curve + ?Sized), name: &str, runs: u32) -> Result<impl Iterator<Item = f64>> {
    check_runs(name, runs as usize)?;
    curve.validate()?;
    let lengths = ArcLengths::new(curve);
    ensure!(lengths.total().is_finite(), Argument, "the curve's length is {}; it must be finite", lengths.total());
    Ok(fractions(runs as usize).map(move |u| lengths.parameter(u)))
}
