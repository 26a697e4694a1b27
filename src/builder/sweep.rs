//! Equal steps along an arc. Builders take each sine once for a row or a column, never once for a vertex.

use std::f64::consts::{FRAC_PI_2, TAU};

use super::check;
use crate::Result;
use crate::buffer::arrays::collected;
use crate::units::Angle;

#[derive(Clone, Copy, Debug)]
pub(super) struct Step {
    pub sin: f64,
    pub cos: f64,
    /// From 0 at the first step to 1 at the last.
    pub fraction: f64,
}

/// An arc in radians.
#[derive(Clone, Copy, Debug)]
pub(super) struct Sweep {
    pub start: f64,
    pub length: f64,
}

impl Sweep {
    pub(super) const TURN: Self = Self { start: 0.0, length: TAU };
    pub(super) const QUARTER: Self = Self { start: 0.0, length: FRAC_PI_2 };

    /// Checks the parameters `{name}_start` and `{name}_length`.
    pub(super) fn checked(name: &str, start: Angle, length: Angle) -> Result<Self> {
        let start = check::angle(&format!("{name}_start"), start)?;
        Ok(Self { start, length: check::sweep(&format!("{name}_length"), length)? })
    }

    /// One of `segments + 1` steps. A whole turn ends exactly where it began, so that a seam has no crack.
    pub(super) fn step(self, step: u32, segments: u32) -> Step {
        let fraction = f64::from(step) / f64::from(segments);
        let closes = step == segments && self.length == TAU;
        let (sin, cos) = libm::sincos(self.start + if closes { 0.0 } else { fraction * self.length });
        // The sine of the f64 nearest to a half turn is about 1e-16, but a pole must lie on its axis.
        let [sin, cos] = [sin, cos].map(|value| if value.abs() < 1e-15 && self.length > 1e-6 { 0.0 } else { value });
        Step { sin, cos, fraction }
    }

    pub(super) fn steps(self, segments: u32) -> Result<Vec<Step>> {
        collected((0..=segments).map(|step| self.step(step, segments)))
    }
}

/// `segments + 1` equal steps from 0 to 1.
pub(super) fn fractions(segments: u32) -> Result<Vec<f64>> {
    collected((0..=segments).map(|step| f64::from(step) / f64::from(segments)))
}
