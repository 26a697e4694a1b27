//! Smooth curves through points.

use glam::{DVec2, DVec3};

use super::point::{distance, finite};
use super::{Curve, Point};
use crate::Result;
use crate::buffer::arrays::try_collected;
use crate::error::ensure;

/// A knot interval below this belongs to a repeated point.
const SHORTEST_INTERVAL: f64 = 1e-4;

/// The cubic from one point to another with these derivatives there.
fn hermite<P: Point>([from, to]: [P; 2], [leaving, arriving]: [P; 2], t: f64) -> P {
    let eased = t * t * (3.0 - 2.0 * t);
    from * (1.0 - eased) + to * eased + (leaving * (1.0 - t) - arriving * t) * (t * (1.0 - t))
}

/// Which of `spans` equal spans holds `t`, and how far into it.
fn span_at(t: f64, spans: usize) -> (usize, f64) {
    let scaled = t.clamp(0.0, 1.0) * spans as f64;
    let span = (scaled as usize).min(spans - 1);
    (span, scaled - span as f64)
}

fn checked<P: Point>(points: impl IntoIterator<Item = impl Into<P>>) -> Result<Vec<P>> {
    let points = try_collected(points.into_iter().map(|point| finite(point.into())))?;
    ensure!(points.len() >= 2, Argument, "a spline has {} points; it needs at least 2", points.len());
    Ok(points)
}

/// A uniform Catmull-Rom curve in the plane, as three.js's `SplineCurve`.
#[derive(Clone, Debug, PartialEq)]
pub struct Spline(pub(super) Vec<DVec2>);

impl Spline {
    /// A curve through two or more finite points.
    pub fn new(points: impl IntoIterator<Item = impl Into<DVec2>>) -> Result<Self> {
        checked(points).map(Self)
    }
}

impl Curve for Spline {
    type Point = DVec2;

    fn point(&self, t: f64) -> DVec2 {
        let last = self.0.len() - 1;
        let (span, t) = span_at(t, last);
        let slope = |at: usize| (self.0[(at + 1).min(last)] - self.0[at.saturating_sub(1)]) * 0.5;
        hermite([self.0[span], self.0[span + 1]], [slope(span), slope(span + 1)], t)
    }

    fn arc_length_divisions(&self) -> u32 {
        chords_for(self.0.len())
    }

    fn runs(&self, curve_segments: u32) -> usize {
        self.0.len().saturating_mul(curve_segments as usize)
    }
}

/// How a [`CatmullRom`] curve spaces its knots.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
#[non_exhaustive]
pub enum Knots {
    /// By the square root of the distance between points, which makes no loop or cusp within a span.
    #[default]
    Centripetal,
    /// By the distance between points.
    Chordal,
    /// Evenly.
    Uniform {
        /// Scales the tangents. The classic curve has 0.5.
        tension: f64,
    },
}

/// Enough that no bend between two points goes unseen.
fn chords_for(points: usize) -> u32 {
    points.saturating_mul(4).clamp(200, super::MAX_RUNS) as u32
}

/// A Catmull-Rom curve in space, as three.js's `CatmullRomCurve3`.
#[derive(Clone, Debug, PartialEq)]
pub struct CatmullRom {
    points: Vec<DVec3>,
    closed: bool,
    knots: Knots,
    fixed_divisions: Option<u32>,
}

impl CatmullRom {
    /// An open, centripetal curve through two or more finite points.
    pub fn new(points: impl IntoIterator<Item = impl Into<DVec3>>) -> Result<Self> {
        Ok(Self { points: checked(points)?, closed: false, knots: Knots::default(), fixed_divisions: None })
    }

    /// Sets whether it runs on from the last point to the first.
    pub fn closed(self, closed: bool) -> Self {
        Self { closed, ..self }
    }

    /// Sets the spacing of the knots.
    pub fn knots(self, knots: Knots) -> Self {
        Self { knots, ..self }
    }

    /// Measures it by exactly this many chords, in place of as many as its length needs. three.js takes 200.
    pub fn with_arc_length_divisions(self, arc_length_divisions: u32) -> Self {
        Self { fixed_divisions: Some(arc_length_divisions), ..self }
    }

    /// The points of a span and their two neighbours. An open end's neighbour is a mirror image.
    fn around(&self, span: usize) -> [DVec3; 4] {
        let count = self.points.len();
        let [before, from, to, after] = [count - 1, 0, 1, 2].map(|step| self.points[(span + step) % count]);
        let before = if self.closed || span > 0 { before } else { from + (from - to) };
        let after = if self.closed || span + 2 < count { after } else { to + (to - from) };
        [before, from, to, after]
    }
}

impl Curve for CatmullRom {
    type Point = DVec3;

    fn point(&self, t: f64) -> DVec3 {
        let (span, t) = span_at(t, self.points.len() - usize::from(!self.closed));
        let points @ [before, from, to, after] = self.around(span);
        if let Knots::Uniform { tension } = self.knots {
            return hermite([from, to], [(to - before) * tension, (after - from) * tension], t);
        }
        let interval = |at: usize, of_repeat: f64| {
            let chord = distance(points[at], points[at + 1]);
            let interval = if self.knots == Knots::Chordal { chord } else { chord.sqrt() };
            if interval < SHORTEST_INTERVAL { of_repeat } else { interval }
        };
        let middle = interval(1, 1.0);
        // The derivative at the middle one of three points, of the parabola through them.
        let slope = |[a, b, c]: [DVec3; 3], first: f64, second: f64| {
            ((b - a) * (second / first) + (c - b) * (first / second)) * (middle / (first + second))
        };
        let leaving = slope([before, from, to], interval(0, middle), middle);
        let arriving = slope([from, to, after], middle, interval(2, middle));
        hermite([from, to], [leaving, arriving], t)
    }

    fn arc_length_divisions(&self) -> u32 {
        self.fixed_divisions.unwrap_or(chords_for(self.points.len()))
    }

    fn has_fixed_divisions(&self) -> bool {
        self.fixed_divisions.is_some()
    }
}
