//! Points in the plane or in space, and the steps at which curves are sampled.

use std::fmt;
use std::ops::{Add, Div, Mul, Sub};

use glam::{DVec2, DVec3};

use super::MAX_RUNS;
use crate::Result;
use crate::error::ensure;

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
