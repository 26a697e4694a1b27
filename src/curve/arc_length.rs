//! Distance along a curve.

use super::evaluate::{distance, fractions};
use super::{Curve, MAX_RUNS};

/// Refining stops here, for a curve that has no length to settle on.
const MOST_CHORDS: usize = 1 << 19;

/// The distance along a curve at equal steps of its parameter.
#[derive(Clone, Debug)]
pub struct ArcLengths(Vec<f64>);

impl ArcLengths {
    /// Measures a curve by [`Curve::arc_length_divisions`] chords, or by as many more as it takes for the length to
    /// settle within 0.01%.
    pub fn new(curve: &(impl Curve + ?Sized)) -> Self {
        let mut chords = (curve.arc_length_divisions() as usize).clamp(1, MAX_RUNS);
        let mut lengths = Self::by_chords(curve, chords);
        while chords < MOST_CHORDS {
            // An odd number, so that a coil cannot fall in step with both.
            chords = 2 * chords + 1;
            let finer = Self::by_chords(curve, chords);
            let changes = (finer.total() - lengths.total()).abs() > 7.5e-5 * finer.total();
            if !changes {
                break;
            }
            lengths = finer;
        }
        lengths
    }

    fn by_chords(curve: &(impl Curve + ?Sized), chords: usize) -> Self {
        let (mut previous, mut total) = (curve.point(0.0), 0.0);
        let distances = fractions(chords).map(|t| {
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

/// The first of `least`, twice that and so on, for which equal segments lose at most 0.5% of the curve's length.
pub(crate) fn segments_that_follow(curve: &(impl Curve + ?Sized), least: u32) -> crate::Result<u32> {
    curve.validate()?;
    let lengths = ArcLengths::new(curve);
    let cuts_corners = |segments: u32| {
        let points = fractions(segments as usize).map(|u| curve.point(lengths.parameter(u)));
        let chords = points.scan(curve.point(0.0), |last, point| Some(distance(std::mem::replace(last, point), point)));
        chords.sum::<f64>() < 0.995 * lengths.total()
    };
    let mut segments = least;
    while (segments as usize) < MOST_CHORDS && cuts_corners(segments) {
        segments *= 2;
    }
    Ok(segments)
}

/// The span of rising `distances` that holds a fraction `u` of the last, and how far into that span it is.
pub(super) fn locate(distances: &[f64], u: f64) -> (usize, f64) {
    let last = distances.len() - 1;
    let target = u.clamp(0.0, 1.0) * distances[last];
    let span = distances[1..last].partition_point(|&end| end < target);
    let length = distances[span + 1] - distances[span];
    (span, if length == 0.0 { 0.0 } else { (target - distances[span]) / length })
}
