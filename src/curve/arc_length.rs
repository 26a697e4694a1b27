//! Distance along a curve.

use super::evaluate::{distance, fractions};
use super::{Curve, MAX_RUNS};

/// The distance along a curve at equal steps of its parameter.
#[derive(Clone, Debug)]
pub struct ArcLengths(Vec<f64>);

impl ArcLengths {
    /// Measures a curve by [`Curve::arc_length_divisions`] chords, held between 1 and [`MAX_RUNS`].
    pub fn new(curve: &(impl Curve + ?Sized)) -> Self {
        let (mut previous, mut total) = (curve.point(0.0), 0.0);
        let distances = fractions((curve.arc_length_divisions() as usize).clamp(1, MAX_RUNS)).map(|t| {
            let point = curve.point(t);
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
