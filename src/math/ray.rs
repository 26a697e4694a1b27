//! Rays, and where they meet triangles.

use glam::{Mat4, Vec3};

use super::exact::{corner_volume, edge_volumes};
use crate::simd::{Doubles, PlainDoubles};

/// Which faces of a triangle count. The front winds counter-clockwise.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub enum Side {
    /// The front alone.
    #[default]
    Front,
    /// The back alone.
    Back,
    /// Both.
    Both,
}

/// A half-line. Distances along it count in lengths of `direction`.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Ray {
    /// Where it starts.
    pub origin: Vec3,
    /// Where it goes.
    pub direction: Vec3,
}

/// Where a ray meets a triangle.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct TriangleHit {
    /// How far along the ray.
    pub distance: f32,
    /// The weights of the three corners at the point.
    pub barycentric: Vec3,
}

impl Ray {
    /// A ray from `origin`. With a unit `direction`, distances are metres.
    pub const fn new(origin: Vec3, direction: Vec3) -> Self {
        Self { origin, direction }
    }

    /// The point `distance` along the ray.
    pub fn at(&self, distance: f32) -> Vec3 {
        self.origin + self.direction * distance
    }

    /// The ray after an affine transform. The direction is scaled too, so a distance names the same point.
    pub fn transformed(&self, matrix: &Mat4) -> Self {
        Self::new(matrix.transform_point3(self.origin), matrix.transform_vector3(self.direction))
    }

    /// Where the ray meets a triangle, edges included.
    ///
    /// Whether it does is decided exactly, so no ray slips through a closed mesh. The hit is computed in f64.
    pub fn intersect_triangle(&self, corners: [Vec3; 3], side: Side) -> Option<TriangleHit> {
        self.crossing::<PlainDoubles>(corners, side).map(|(hit, _)| hit)
    }

    /// The hit, and whether it is on the front.
    #[inline(always)]
    pub(crate) fn crossing<D: Doubles>(&self, corners: [Vec3; 3], side: Side) -> Option<(TriangleHit, bool)> {
        // Each lane has a corner, and then the edge across from it.
        let ([a, b, c], direction) = (corners, self.direction.as_dvec3());
        let x = D::widened([a.x, b.x, c.x, c.x]) - D::splat(self.origin.x.into());
        let y = D::widened([a.y, b.y, c.y, c.y]) - D::splat(self.origin.y.into());
        let z = D::widened([a.z, b.z, c.z, c.z]) - D::splat(self.origin.z.into());
        let (dx, dy, dz) = (D::splat(direction.x), D::splat(direction.y), D::splat(direction.z));
        let (x1, y1, z1) = (x.rotated(), y.rotated(), z.rotated());
        let mut volumes = ((y * z1 - z * y1) * dx + (z * x1 - x * z1) * dy + (x * y1 - y * x1) * dz).rotated();
        let size = (x * x + y * y + z * z).sum_of_three();
        // A hundred times what rounding can add, so that the weights have some digits too.
        let doubt = size * direction.abs().element_sum() * 1e-13;
        let (mut positive, mut negative) =
            (D::splat(doubt).less_bits(volumes) & 7, volumes.less_bits(D::splat(-doubt)) & 7);
        if positive | negative != 7 {
            if (positive != 0 && negative != 0) || !doubt.is_finite() {
                return None;
            }
            volumes = D::new(edge_volumes(self.origin, self.direction, corners));
            (positive, negative) = (D::splat(0.0).less_bits(volumes), volumes.less_bits(D::splat(0.0)));
        }
        let front = negative != 0;
        if front == (positive != 0) || side == [Side::Front, Side::Back][usize::from(front)] {
            return None;
        }
        let (total, depths) = (volumes.sum_of_three(), x * dx + y * dy + z * dz);
        let mut distance = (depths * volumes).sum_of_three() / (total * direction.length_squared());
        if (distance * total) * (distance * total) <= size * size * size * 1e-26 {
            // The origin is too near the triangle's plane for that to tell on which side it is.
            let ahead = corner_volume(self.origin, corners) * total.signum();
            distance = if ahead > 0.0 {
                // Of two zeros, `max` may return either. The sum is +0 on every processor.
                distance.max(0.0) + 0.0
            } else if ahead == 0.0 {
                0.0
            } else {
                -1.0
            };
        }
        let barycentric = Vec3::from_slice(&(volumes * D::splat(1.0 / total)).narrowed());
        (distance >= 0.0).then_some((TriangleHit { distance: distance as f32, barycentric }, front))
    }
}
