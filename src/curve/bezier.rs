//! Lines and Bezier curves, in the plane or in space.

use super::point::direction;
use super::{Curve, Point};

/// A straight line from the first point to the second.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct LineCurve<P>(pub P, pub P);

/// A Bezier curve: its start, one control point and its end.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct QuadraticBezier<P>(pub P, pub P, pub P);

/// A Bezier curve: its start, two control points and its end.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct CubicBezier<P>(pub P, pub P, pub P, pub P);

impl<P: Point> Curve for LineCurve<P> {
    type Point = P;

    fn point(&self, t: f64) -> P {
        // The sum can miss the end by a rounding, and the next curve of a path starts exactly there.
        if t == 1.0 { self.1 } else { self.0 + (self.1 - self.0) * t }
    }

    fn tangent(&self, _: f64) -> P {
        direction(self.0, self.1)
    }

    fn runs(&self, _: u32) -> usize {
        1
    }

    fn arc_length_divisions(&self) -> u32 {
        1
    }
}

impl<P: Point> Curve for QuadraticBezier<P> {
    type Point = P;

    fn point(&self, t: f64) -> P {
        let rest = 1.0 - t;
        self.0 * (rest * rest) + self.1 * (2.0 * rest * t) + self.2 * (t * t)
    }
}

impl<P: Point> Curve for CubicBezier<P> {
    type Point = P;

    fn point(&self, t: f64) -> P {
        let rest = 1.0 - t;
        self.0 * (rest * rest * rest)
            + self.1 * (3.0 * rest * rest * t)
            + self.2 * (3.0 * rest * t * t)
            + self.3 * (t * t * t)
    }
}
