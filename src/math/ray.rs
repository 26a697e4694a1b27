//! Rays, and where they meet triangles.

use glam::{Mat4, Vec3};

use super::exact::{corner_volume, edge_volume, is_short, squared};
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
        SeenTriangle::<D>::new(self.origin, corners).crossing(self.direction, side)
    }
}

/// A triangle as it is seen from a point: the part of a crossing that rays from one origin share.
///
/// A ray passes inside it if the volumes that it spans with the three edges have one sign. They are computed in f64, and
/// exactly where that leaves a sign in doubt.
pub(crate) struct SeenTriangle<D> {
    origin: Vec3,
    /// For each axis, a corner in each lane.
    corners: [D; 3],
    /// The same from the origin.
    offsets: [D; 3],
    /// The cross product of the ends of the edge across from each corner.
    normals: [D; 3],
    /// The sum of the offsets' squares.
    size: f64,
}

impl<D: Doubles> SeenTriangle<D> {
    #[inline(always)]
    pub(crate) fn new(origin: Vec3, [a, b, c]: [Vec3; 3]) -> Self {
        let corners =
            [D::widened([a.x, b.x, c.x, c.x]), D::widened([a.y, b.y, c.y, c.y]), D::widened([a.z, b.z, c.z, c.z])];
        let x = corners[0] - D::splat(origin.x.into());
        let y = corners[1] - D::splat(origin.y.into());
        let z = corners[2] - D::splat(origin.z.into());
        let [x1, y1, z1] = [x.rotated(), y.rotated(), z.rotated()];
        let normals = [(y * z1 - z * y1).rotated(), (z * x1 - x * z1).rotated(), (x * y1 - y * x1).rotated()];
        Self { origin, corners, offsets: [x, y, z], normals, size: (x * x + y * y + z * z).sum_of_three() }
    }

    /// The hit, and whether it is on the front.
    #[inline(always)]
    pub(crate) fn crossing(&self, direction: Vec3, side: Side) -> Option<(TriangleHit, bool)> {
        let along = direction.as_dvec3();
        let lanes = [D::splat(along.x), D::splat(along.y), D::splat(along.z)];
        let mut volumes = dot(self.normals, lanes);
        // A hundred times what rounding can add, so that the weights have some digits too.
        let doubt = self.size * (along.abs().element_sum() * 1e-13);
        let mut positive = D::splat(doubt).less_bits(volumes) & 7;
        let mut negative = volumes.less_bits(D::splat(-doubt)) & 7;
        if positive | negative != 7 {
            if (positive != 0 && negative != 0) || !doubt.is_finite() {
                return None;
            }
            volumes = self.settled(volumes, !(positive | negative) & 7, direction, lanes);
            positive = D::splat(0.0).less_bits(volumes) & 7;
            negative = volumes.less_bits(D::splat(0.0)) & 7;
        }
        let front = negative != 0;
        if front == (positive != 0) || side == if front { Side::Back } else { Side::Front } {
            return None;
        }
        let total = volumes.sum_of_three();
        let depth = (dot(self.offsets, lanes) * volumes).sum_of_three();
        let square = along.length_squared();
        let mut distance = depth / (total * square);
        if (distance * total) * (distance * total) <= self.size * self.size * self.size * 1e-26 {
            // The origin is too near the triangle's plane for that to tell on which side it is.
            let [x, y, z] = self.corners;
            let ahead = corner_volume(self.origin, [x.narrowed(), y.narrowed(), z.narrowed()]) * total.signum();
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

    /// The volumes, with the right sign in the lanes whose bits are set.
    #[inline(always)]
    fn settled(&self, mut volumes: D, mut doubtful: u32, direction: Vec3, [dx, dy, dz]: [D; 3]) -> D {
        // On a grid, each of a volume's six products usually has a factor of zero, and then it is exact already.
        let [x, y, z] = self.offsets;
        let [x1, y1, z1] = [x.rotated(), y.rotated(), z.rotated()];
        let products = x * x * (squared(y1 * dz) + squared(z1 * dy))
            + y * y * (squared(z1 * dx) + squared(x1 * dz))
            + z * z * (squared(x1 * dy) + squared(y1 * dx));
        doubtful &= D::splat(0.0).less_bits(products.rotated());
        // Along an axis, a volume is the difference of two products.
        if doubtful != 0 && direction.cmpne(Vec3::ZERO).bitmask().is_power_of_two() {
            let mut is_exact = true;
            for axis in 0..3 {
                let origin = D::splat(self.origin[axis].into());
                is_exact &= direction[axis] != 0.0 || is_short(self.offsets[axis], self.corners[axis], origin);
            }
            if is_exact {
                return volumes;
            }
        }
        while doubtful != 0 {
            let lane = doubtful.trailing_zeros() as usize % 4;
            let [x, y, z] = [self.corners[0].to_array(), self.corners[1].to_array(), self.corners[2].to_array()];
            let [from, to] = [[1, 2], [2, 0], [0, 1], [0, 0]][lane];
            let volume = edge_volume(
                D::widened(self.origin.extend(0.0).into()),
                D::widened(direction.extend(0.0).into()),
                D::new([x[from], y[from], z[from], 0.0]),
                D::new([x[to], y[to], z[to], 0.0]),
            );
            let chosen = D::new(ONE_LANE[lane]);
            volumes = volumes - volumes * chosen + D::splat(volume) * chosen;
            doubtful &= doubtful - 1;
        }
        volumes
    }
}

static ONE_LANE: [[f64; 4]; 4] = [[1.0, 0.0, 0.0, 0.0], [0.0, 1.0, 0.0, 0.0], [0.0, 0.0, 1.0, 0.0], [0.0; 4]];

#[inline(always)]
fn dot<D: Doubles>(a: [D; 3], b: [D; 3]) -> D {
    a[0] * b[0] + a[1] * b[1] + a[2] * b[2]
}
