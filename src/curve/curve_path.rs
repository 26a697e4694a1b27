//! Curves joined end to end.

use std::fmt;
use std::sync::{Arc, OnceLock};

use glam::DVec3;

use super::arc_length::locate;
use super::point::{check_runs, finite, fractions};
use super::{ArcLengths, Curve, LineCurve, Point};
use crate::Result;
use crate::buffer::arrays::with_capacity;
use crate::error::ensure;
use crate::units::{Length, meters};

pub(crate) type SharedCurve<P> = Arc<dyn Curve<Point = P> + Send + Sync>;

/// Curves joined end to end. It is a curve itself, whose parameter is a fraction of its whole length.
#[derive(Clone, Default)]
pub struct CurvePath<P> {
    curves: Vec<SharedCurve<P>>,
    // Filling a shape never needs lengths, so they wait until they are asked for.
    measures: OnceLock<Measures>,
}

#[derive(Clone)]
struct Measures {
    each: Vec<ArcLengths>,
    /// The distance to the start of each curve, and then to the end of the last.
    joints: Vec<f64>,
}

impl<P: Point> CurvePath<P> {
    /// A path with no curves.
    pub fn new() -> Self {
        Self::default()
    }

    pub(crate) fn of_shared(curves: Vec<SharedCurve<P>>) -> Self {
        Self { curves, measures: OnceLock::new() }
    }

    /// The same curves in space, where those of a path in the plane have a z of zero.
    pub fn in_space(&self) -> CurvePath<DVec3> {
        CurvePath::of_shared(self.curves.iter().map(|curve| Arc::new(InSpace(curve.clone())) as _).collect())
    }

    pub(crate) fn shared(&self) -> &[SharedCurve<P>] {
        &self.curves
    }

    /// Adds a curve at the end. It should start where the last one ends.
    pub fn push(&mut self, curve: impl Curve<Point = P> + Send + Sync + 'static) -> &mut Self {
        self.curves.push(Arc::new(curve));
        self.measures.take();
        self
    }

    /// Adds a line back to the start, unless the path ends there.
    pub fn close(&mut self) -> &mut Self {
        match self.ends() {
            Some([start, end]) if start != end => self.push(LineCurve(end, start)),
            _ => self,
        }
    }

    /// The number of curves.
    pub fn len(&self) -> usize {
        self.curves.len()
    }

    /// Whether there are no curves.
    pub fn is_empty(&self) -> bool {
        self.curves.is_empty()
    }

    /// Where the path starts and ends.
    pub(crate) fn ends(&self) -> Option<[P; 2]> {
        Some([self.curves.first()?.point(0.0), self.curves.last()?.point(1.0)])
    }

    /// The path as a polyline that keeps every joint: each curve is cut into its own [`Curve::runs`], and a point that
    /// repeats the one before is left out.
    pub fn flatten(&self, curve_segments: u32) -> Result<Vec<P>> {
        check_runs("curve_segments", curve_segments as usize)?;
        self.validate()?;
        let runs = self.runs(curve_segments);
        check_runs("curve_segments", runs)?;
        let mut points = with_capacity(runs + 1)?;
        for curve in &self.curves {
            for t in fractions(curve.runs(curve_segments).max(1)) {
                let point = finite(curve.point(t))?;
                if points.last() != Some(&point) {
                    points.push(point);
                }
            }
        }
        Ok(points)
    }

    fn measures(&self) -> &Measures {
        self.measures.get_or_init(|| {
            let each: Vec<_> = self.curves.iter().map(|curve| ArcLengths::new(&**curve)).collect();
            let mut joints = vec![0.0];
            for (curve, lengths) in each.iter().enumerate() {
                joints.push(joints[curve] + lengths.total());
            }
            Measures { each, joints }
        })
    }
}

impl<P: Point> Curve for CurvePath<P> {
    type Point = P;

    /// The point a fraction `t` along the path. An empty path stays at the origin.
    fn point(&self, t: f64) -> P {
        if self.is_empty() {
            return P::default();
        }
        let Measures { each, joints } = self.measures();
        let (curve, u) = locate(joints, t);
        self.curves[curve].point(each[curve].parameter(u))
    }

    fn validate(&self) -> Result<()> {
        ensure!(!self.is_empty(), Argument, "the path has no curves; it needs at least one");
        self.curves.iter().try_for_each(|curve| curve.validate())
    }

    fn runs(&self, curve_segments: u32) -> usize {
        self.curves.iter().fold(0, |runs, curve| runs.saturating_add(curve.runs(curve_segments)))
    }

    fn length(&self) -> Length {
        meters(self.measures().joints[self.len()] as f32)
    }

    fn spaced_points(&self, divisions: u32) -> Result<Vec<P>> {
        self.points(divisions)
    }
}

struct InSpace<P>(SharedCurve<P>);

impl<P: Point> Curve for InSpace<P> {
    type Point = DVec3;

    fn point(&self, t: f64) -> DVec3 {
        self.0.point(t).in_space()
    }

    fn validate(&self) -> Result<()> {
        self.0.validate()
    }

    fn runs(&self, curve_segments: u32) -> usize {
        self.0.runs(curve_segments)
    }

    fn arc_length_divisions(&self) -> u32 {
        self.0.arc_length_divisions()
    }

    fn has_fixed_divisions(&self) -> bool {
        self.0.has_fixed_divisions()
    }
}

impl<P> fmt::Debug for CurvePath<P> {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(formatter, "CurvePath of {} curves", self.curves.len())
    }
}
