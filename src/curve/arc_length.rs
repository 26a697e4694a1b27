//! Distance along a curve.

use glam::DVec3;

use super::MAX_RUNS;
use super::point::{distance, fractions};

/// Refining stops here, for a curve that has no length to settle on.
pub(super) const MOST_CHORDS: usize = 1 << 19;

/// Twice the chords win back three quarters of what is missing, so a smaller change leaves at most 0.01%.
const SETTLED: f64 = 7.5e-5;

/// The first table is that of three.js. Where it is so nearly right, agreeing with three.js is worth more than the rest.
const NEARLY_RIGHT: f64 = 1e-3;

/// The distance along a curve at equal steps of its parameter.
#[derive(Clone, Debug)]
pub struct ArcLengths(Vec<f64>);

impl ArcLengths {
    pub(super) fn measured(point: &dyn Fn(f64) -> DVec3, least_chords: usize, refines: bool) -> Self {
        let mut chords = least_chords.clamp(1, MAX_RUNS);
        let mut lengths = Self::by_chords(point, chords);
        let mut slack = NEARLY_RIGHT;
        while refines && chords < MOST_CHORDS {
            // An odd number, so that a coil cannot fall in step with both.
            chords = 2 * chords + 1;
            let finer = Self::by_chords(point, chords);
            let changes = (finer.total() - lengths.total()).abs() > slack * finer.total();
            if !changes {
                break;
            }
            lengths = finer;
            slack = SETTLED;
        }
        lengths
    }

    fn by_chords(point: &dyn Fn(f64) -> DVec3, chords: usize) -> Self {
        let mut previous = point(0.0);
        let mut total = 0.0;
        let distances = fractions(chords).map(|t| {
            let point = point(t);
            total += distance(std::mem::replace(&mut previous, point), point);
            total
        });
        Self(distances.collect())
    }

    /// Metres from the start to each step, the first being zero.
    pub fn distances(&self) -> &[f64] {
        &self.0
    }

    pub(super) fn total(&self) -> f64 {
        self.0[self.0.len() - 1]
    }

    /// The curve's parameter at a fraction `u` of its length.
    pub fn parameter(&self, u: f64) -> f64 {
        let (chord, fraction) = locate(&self.0, u);
        (chord as f64 + fraction) / (self.0.len() - 1) as f64
    }
}

/// The span of rising `distances` that holds a fraction `u` of the last, and how far into that span it is.
pub(super) fn locate(distances: &[f64], u: f64) -> (usize, f64) {
    let last = distances.len() - 1;
    let target = u.clamp(0.0, 1.0) * distances[last];
    let span = distances[1..last].partition_point(|&end| end < target);
    let length = distances[span + 1] - distances[span];
    (span, if length == 0.0 { 0.0 } else { (target - distances[span]) / length })
}
