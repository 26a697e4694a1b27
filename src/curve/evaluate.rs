//! What every curve can be asked.

use super::arc_length::MOST_CHORDS;
use super::point::{Point, check_runs, direction, distance, finite, fractions};
use super::{ArcLengths, Frame};
use crate::Result;
use crate::buffer::arrays::try_collected;
use crate::error::ensure;
use crate::units::{Length, meters};

/// Half the span of the difference that gives a tangent, on a curve that 200 chords measure.
const TANGENT_STEP: f64 = 1e-4;

/// A curve in the plane or in space. An implementation needs only [`point`](Self::point).
///
/// `t` is the curve's own parameter and `u` a fraction of its length. Both run from 0 to 1.
pub trait Curve {
    /// [`DVec2`](glam::DVec2) or [`DVec3`](glam::DVec3).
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

    /// Whether to take no more chords than that, as three.js does.
    fn has_fixed_divisions(&self) -> bool {
        false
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

impl ArcLengths {
    /// Measures a curve by [`Curve::arc_length_divisions`] chords, as three.js does. Where those miss more than 0.2% of
    /// the length, it takes as many more as bring that to 0.01%.
    pub fn new(curve: &(impl Curve + ?Sized)) -> Self {
        let chords = curve.arc_length_divisions() as usize;
        Self::measured(&|t| curve.point(t).in_space(), chords, !curve.has_fixed_divisions())
    }
}

/// The first of `least`, twice that and so on, for which equal segments lose at most 0.5% of the curve's length.
pub(crate) fn segments_that_follow(curve: &(impl Curve + ?Sized), least: u32) -> Result<u32> {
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
