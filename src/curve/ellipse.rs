//! Circles, ellipses and their arcs.

use std::f64::consts::TAU;

use glam::DVec2;

use super::Curve;
use crate::Result;
use crate::error::ensure;
use crate::units::{Angle, Length, radians};

/// An ellipse or an arc of one, in the plane.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Ellipse {
    /// The centre.
    pub center: DVec2,
    /// The radius along the ellipse's own x axis.
    pub x_radius: Length,
    /// The radius along its own y axis.
    pub y_radius: Length,
    /// Where the arc starts, counter-clockwise from its own x axis.
    pub start_angle: Angle,
    /// Where the arc ends. A whole turn from the start gives the whole ellipse, and the start itself one point.
    pub end_angle: Angle,
    /// Whether it runs clockwise from the start to the end.
    pub clockwise: bool,
    /// How far its own axes are turned, counter-clockwise.
    pub rotation: Angle,
}

impl Ellipse {
    /// A whole ellipse, counter-clockwise from +x.
    pub fn new(center: impl Into<DVec2>, x_radius: Length, y_radius: Length) -> Self {
        Self {
            center: center.into(),
            x_radius,
            y_radius,
            start_angle: Angle::ZERO,
            end_angle: radians(TAU as f32),
            clockwise: false,
            rotation: Angle::ZERO,
        }
    }

    /// A whole circle, counter-clockwise from +x.
    pub fn circle(center: impl Into<DVec2>, radius: Length) -> Self {
        Self::new(center, radius, radius)
    }

    /// Only the arc between two angles.
    pub fn arc(self, start_angle: Angle, end_angle: Angle) -> Self {
        Self { start_angle, end_angle, ..self }
    }

    /// Sets the way that it runs.
    pub fn clockwise(self, clockwise: bool) -> Self {
        Self { clockwise, ..self }
    }

    /// Sets how far its own axes are turned.
    pub fn rotation(self, rotation: Angle) -> Self {
        Self { rotation, ..self }
    }

    /// The signed angle from the start to the end.
    fn sweep(&self) -> f64 {
        let start = f64::from(self.start_angle.value());
        let end = f64::from(self.end_angle.value());
        let turns = ((end - start) / TAU).round();
        // No f32 is a whole turn, and the nearest is more than one.
        let slack = 2.0 * f64::from(f32::EPSILON) * start.abs().max(end.abs());
        let whole = turns != 0.0 && (end - start - turns * TAU).abs() <= slack;
        let sign = if self.clockwise { -1.0 } else { 1.0 };
        sign * if whole { TAU } else { (sign * (end - start)).rem_euclid(TAU) }
    }
}

fn unit(angle: f64) -> DVec2 {
    let (sin, cos) = libm::sincos(angle);
    DVec2::new(cos, sin)
}

impl Curve for Ellipse {
    type Point = DVec2;

    fn point(&self, t: f64) -> DVec2 {
        // The remainder makes a whole ellipse end exactly where it starts.
        let angle = f64::from(self.start_angle.value()) + (t * self.sweep()) % TAU;
        let radii = DVec2::new(self.x_radius.value().into(), self.y_radius.value().into());
        self.center + unit(self.rotation.value().into()).rotate(radii * unit(angle))
    }

    fn validate(&self) -> Result<()> {
        for (name, radius) in [("x_radius", self.x_radius.value()), ("y_radius", self.y_radius.value())] {
            ensure!(radius >= 0.0, Argument, "the ellipse's {name} is {radius}; it must be zero or more");
        }
        Ok(())
    }

    fn runs(&self, curve_segments: u32) -> usize {
        (curve_segments as usize).saturating_mul(2)
    }
}
