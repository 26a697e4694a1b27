//! A face's plane, and which side of it a point is on.
//!
//! Floating point answers when it is sure. Otherwise the exact predicate of Shewchuk's "Adaptive Precision
//! Floating-Point Arithmetic and Fast Robust Geometric Predicates" (1997) does.

use glam::{DVec3, Vec3};

#[derive(Clone, Copy, Debug)]
pub(super) struct Point {
    pub position: Vec3,
    /// Its place in the input.
    pub number: u32,
}

#[derive(Clone, Copy, Debug)]
pub(super) struct Plane {
    pub corners: [Point; 3],
    pub normal: DVec3,
    pub offset: f64,
    /// A bound on the error of [`distance`](Self::distance) for any input point.
    pub doubt: f64,
}

impl Plane {
    /// `extent` bounds the sum of the magnitudes of any input point's coordinates.
    pub(super) fn through(corners: [Point; 3], extent: f64) -> Self {
        let [a, b, c] = corners.map(|corner| corner.position.as_dvec3());
        let first = c - b;
        let second = a - b;
        let area = first.cross(second);
        let scale = area.length_recip();
        if !scale.is_finite() {
            return Self { corners, normal: DVec3::ZERO, offset: 0.0, doubt: f64::INFINITY };
        }
        let normal = area * scale;
        // The normal of a sliver loses as many digits as cancel in its cross product.
        let cancellation = first.abs().max_element() * second.abs().max_element() * scale;
        let doubt = (1.0 + cancellation) * extent * (16.0 * f64::EPSILON);
        Self { corners, normal, offset: normal.dot((a + b + c) * (1.0 / 3.0)), doubt }
    }

    #[inline]
    pub(super) fn distance(&self, point: Vec3) -> f64 {
        self.normal.dot(point.as_dvec3()) - self.offset
    }

    /// Whether an input point is strictly in front.
    #[inline]
    pub(super) fn sees(&self, point: Vec3) -> bool {
        let distance = self.distance(point);
        if distance.abs() > self.doubt { distance > 0.0 } else { self.sees_exactly(point) }
    }

    #[cold]
    pub(super) fn sees_exactly(&self, point: Vec3) -> bool {
        let exact = |point: Vec3| robust::Coord3D { x: point.x, y: point.y, z: point.z };
        let [a, b, c] = self.corners.map(|corner| exact(corner.position));
        robust::orient3d(a, b, c, exact(point)) < 0.0
    }
}
