//! Drawing with a pen.

use glam::DVec2;

use super::{CubicBezier, Curve, CurvePath, Ellipse, LineCurve, QuadraticBezier, Spline};

/// A path in the plane, drawn with a pen that starts at the origin. Points are checked when the path is sampled.
#[derive(Clone, Debug, Default)]
pub struct Path {
    curves: CurvePath<DVec2>,
    pen: DVec2,
}

impl Path {
    /// A path with nothing drawn.
    pub fn new() -> Self {
        Self::default()
    }

    /// Lines through these points. As a contour of a shape, it needs no line back to the first.
    pub fn polygon(points: impl IntoIterator<Item = impl Into<DVec2>>) -> Self {
        let mut path = Self::new();
        let mut points = points.into_iter();
        path.pen = points.next().map_or(DVec2::ZERO, Into::into);
        for point in points {
            path.line_to(point);
        }
        path
    }

    /// What has been drawn, as a curve.
    pub fn curves(&self) -> &CurvePath<DVec2> {
        &self.curves
    }

    /// Where the pen is.
    pub fn current_point(&self) -> DVec2 {
        self.pen
    }

    /// Moves the pen without drawing. A path is one contour, so a shape bridges the gap with a straight edge.
    pub fn move_to(&mut self, point: impl Into<DVec2>) -> &mut Self {
        self.pen = point.into();
        self
    }

    /// Draws a line.
    pub fn line_to(&mut self, end: impl Into<DVec2>) -> &mut Self {
        self.draw(LineCurve(self.pen, end.into()))
    }

    /// Draws a quadratic Bezier curve.
    pub fn quadratic_to(&mut self, control: impl Into<DVec2>, end: impl Into<DVec2>) -> &mut Self {
        self.draw(QuadraticBezier(self.pen, control.into(), end.into()))
    }

    /// Draws a cubic Bezier curve with two control points.
    pub fn cubic_to(&mut self, first: impl Into<DVec2>, second: impl Into<DVec2>, end: impl Into<DVec2>) -> &mut Self {
        self.draw(CubicBezier(self.pen, first.into(), second.into(), end.into()))
    }

    /// Draws a [`Spline`] from the pen through these points.
    pub fn spline_through(&mut self, points: impl IntoIterator<Item = impl Into<DVec2>>) -> &mut Self {
        let points: Vec<_> = std::iter::once(self.pen).chain(points.into_iter().map(Into::into)).collect();
        if points.len() > 1 { self.draw(Spline(points)) } else { self }
    }

    /// Draws a circle, an ellipse or an arc. If anything is drawn already, a line joins it to the arc's start.
    pub fn arc(&mut self, arc: Ellipse) -> &mut Self {
        let start = arc.point(0.0);
        if !self.curves.is_empty() && start != self.pen {
            self.line_to(start);
        }
        self.draw(arc)
    }

    /// Draws a line back to the start, unless the path ends there.
    pub fn close(&mut self) -> &mut Self {
        self.pen = self.curves.close().ends().map_or(self.pen, |[_, end]| end);
        self
    }

    fn draw(&mut self, curve: impl Curve<Point = DVec2> + Send + Sync + 'static) -> &mut Self {
        self.pen = curve.point(1.0);
        self.curves.push(curve);
        self
    }
}

impl From<Ellipse> for Path {
    fn from(ellipse: Ellipse) -> Self {
        let mut path = Self::new();
        path.arc(ellipse);
        path
    }
}

impl From<CurvePath<DVec2>> for Path {
    fn from(curves: CurvePath<DVec2>) -> Self {
        Self { pen: curves.ends().map_or(DVec2::ZERO, |[_, end]| end), curves }
    }
}

/// Lets a chain of drawing calls end in a [`Shape`](super::Shape).
impl From<&mut Path> for Path {
    fn from(path: &mut Path) -> Self {
        path.clone()
    }
}
