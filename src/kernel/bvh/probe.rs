//! One ray's test of triangles.
//!
//! They are ruled out by the volumes of Möller and Trumbore, "Fast, Minimum Storage Ray/Triangle Intersection" (1997),
//! with a bound on their rounding.

use glam::Vec3;

use super::options::{Hit, RayOptions};
use super::sight::Sight;
use super::tree::{Leaf, set_lanes};
use super::walk::{Room, Waiting};
use crate::kernel::UNUSED;
use crate::math::{Ray, Side, TriangleHit};
use crate::simd::{Lanes, Pair, Quad, Vector, Xyz, each};

/// More than the error of a volume, as a share of the product of its three vectors' sizes.
const VOLUME_ERROR: f32 = 1.3e-6;

/// Added to a size, this covers a coordinate that was flushed to zero.
const LEAST_SIZE: f32 = 1e-30;

/// Added to an error, this covers products that underflow.
const LEAST_ERROR: f32 = 1e-36;

#[inline(always)]
pub(super) fn largest<V: Vector>(vector: Xyz<V>) -> V {
    vector.x.abs().max(vector.y.abs()).max(vector.z.abs())
}

#[inline(always)]
pub(super) fn rough_dot<V: Vector>(a: Xyz<V>, b: Xyz<V>) -> V {
    a.z.rough_mul_add(b.z, a.y.rough_mul_add(b.y, a.x * b.x))
}

#[inline(always)]
pub(super) fn rough_cross<V: Vector>(a: Xyz<V>, b: Xyz<V>) -> Xyz<V> {
    Xyz {
        x: a.y.rough_mul_add(b.z, (a.z * b.y).negated()),
        y: a.z.rough_mul_add(b.x, (a.x * b.z).negated()),
        z: a.x.rough_mul_add(b.y, (a.y * b.x).negated()),
    }
}

/// A mask of the triangles that a ray certainly does not meet on `side`, from its volumes with their edges.
/// A front face's are all negative.
#[inline(always)]
pub(super) fn ruled_out<V: Vector>(side: Side, [u, v, w]: [V; 3], margin: V) -> V {
    let not_back = u.min(v).min(w).less(margin.negated());
    let not_front = margin.less(u.max(v).max(w));
    match side {
        Side::Both => not_back & not_front,
        Side::Front => not_front,
        Side::Back => not_back,
    }
}

/// A leaf's triangles as they are seen from a point.
pub(super) struct SeenLeaf<V> {
    /// From the point to the first corner, and from that to the others.
    pub corner: Xyz<V>,
    pub edges: [Xyz<V>; 2],
}

impl<V: Pair> SeenLeaf<V> {
    #[inline(always)]
    pub(super) fn new(leaf: &Leaf<'_>, origin: Vec3) -> Self {
        let first = leaf.corner::<V>(0);
        Self { corner: first - Xyz::splat(origin.into()), edges: [leaf.corner(1) - first, leaf.corner(2) - first] }
    }

    /// More than the error of an edge's volume with a direction whose magnitudes sum to `size`, which is from 1 to 3.
    #[inline(always)]
    pub(super) fn margin(&self, size: f32) -> V {
        let edge = largest(self.edges[0]).max(largest(self.edges[1])) + V::splat(LEAST_SIZE);
        let span = largest(self.corner).rough_mul_add(V::splat(2.0), edge);
        // In this order it overflows before a volume can, and a margin of infinity rules nothing out.
        (span * V::splat(8.0) * edge).rough_mul_add(V::splat(size * (VOLUME_ERROR / 8.0)), V::splat(LEAST_ERROR))
    }
}

/// A ray, with what the tests of boxes and triangles need of it.
#[derive(Clone, Copy)]
pub(in crate::kernel) struct Probe {
    ray: Ray,
    pub sight: Sight,
    /// The direction over its largest component, and the sum of the magnitudes of that.
    heading: [f32; 4],
    heading_size: f32,
    side: Side,
    min_distance: f32,
    /// The nearest hit so far; before that, `UNUSED` at the greatest distance.
    pub nearest: Hit,
}

impl Probe {
    #[inline(always)]
    pub fn new<Q: Quad>(ray: Ray, options: &RayOptions) -> Self {
        let Vec3 { x, y, z } = ray.direction;
        let direction = Q::new([x, y, z, z]);
        let size = direction.abs();
        let length = size.max(size.shuffled([1, 2, 0, 0])).max(size.shuffled([2, 0, 1, 1]));
        let heading = direction / length;
        let shares = heading.abs().to_array();
        Self {
            ray,
            sight: Sight::new::<Q>(&ray, options),
            heading: heading.to_array(),
            heading_size: shares[0] + shares[1] + shares[2],
            side: options.side,
            min_distance: options.min_distance,
            nearest: Hit { distance: options.max_distance, ..Hit::NONE },
        }
    }

    #[inline(always)]
    pub fn hit(&self) -> Option<Hit> {
        (self.nearest.triangle != UNUSED).then_some(self.nearest)
    }

    /// A bit for each of a leaf's triangles that the ray may meet.
    #[inline(always)]
    pub fn candidates<V: Pair>(&self, leaf: &Leaf<'_>) -> u32 {
        let heading = Xyz::<V>::splat(each(|axis| self.heading[axis]));
        let seen = SeenLeaf::<V>::new(leaf, self.ray.origin);
        let moment = rough_cross(heading, seen.corner);
        let u = rough_dot(seen.edges[0], moment);
        let v = rough_dot(seen.edges[1], moment).negated();
        let w = rough_dot(heading, rough_cross(seen.edges[0], seen.edges[1])) - u - v;
        leaf.left_by(ruled_out(self.side, [u, v, w], seen.margin(self.heading_size)))
    }

    /// Decides a leaf's candidates, and drops the waiting children that a hit makes needless.
    #[inline(always)]
    pub fn decide<L: Lanes, const N: usize>(
        &mut self,
        leaf: Leaf<'_>,
        candidates: u32,
        any_hit: bool,
        waiting: &mut Waiting<Room<N>, N>,
    ) {
        for lane in set_lanes(candidates) {
            let corners = leaf.triangle(lane);
            let Some((hit, front)) = self.ray.crossing::<L::Doubles>(corners, self.side) else { continue };
            let TriangleHit { distance, barycentric } = hit;
            let triangle = leaf.triangles[lane];
            let so_far = (self.nearest.distance, self.nearest.triangle);
            if is_nearer((distance, triangle), so_far) & (distance >= self.min_distance) {
                self.nearest = Hit { triangle, distance, barycentric, front, corners };
                if any_hit {
                    return waiting.clear();
                }
                self.sight.shorten_to::<L::Quad>(distance);
                waiting.keep_within(self.sight.reach);
            }
        }
    }
}

/// Compares two hits' distances, and then their triangles.
#[inline(always)]
pub(super) fn is_nearer(hit: (f32, u32), than: (f32, u32)) -> bool {
    (hit.0 < than.0) | ((hit.0 == than.0) & (hit.1 < than.1))
}
