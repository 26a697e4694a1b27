//! One ray's tests of boxes and triangles.
//!
//! Boxes are tested as in Ize, "Robust BVH Ray Traversal" (2013). Triangles are ruled out by the volumes of Möller and
//! Trumbore, "Fast, Minimum Storage Ray/Triangle Intersection" (1997), with a bound on their rounding.

use glam::Vec3;

use super::options::{Hit, RayOptions};
use super::tree::{Leaf, WideNode, set_lanes};
use super::walk::{Waiting, keys};
use crate::kernel::UNUSED;
use crate::math::{Ray, Side};
use crate::simd::{Lanes, Pair, Quad, Vector, Xyz, each};

/// Several times the relative error of a few f32 operations.
const SLACK: f32 = 1e-6;

/// More than the error of a volume, as a share of the product of its three vectors' sizes.
pub(super) const VOLUME_ERROR: f32 = 1.3e-6;

/// Added to a size, this covers a coordinate that was flushed to zero.
pub(super) const LEAST_SIZE: f32 = 1e-30;

/// Added to an error, this covers products that underflow.
pub(super) const LEAST_ERROR: f32 = 1e-36;

/// How far boxes count if hits count to `distance`.
#[inline(always)]
pub(super) fn widened<V: Vector>(distance: V) -> V {
    distance * V::splat(1.0 + SLACK) + V::splat(f32::MIN_POSITIVE)
}

/// From where boxes count if hits count from `distance`.
#[inline(always)]
pub(super) fn shortened<V: Vector>(distance: V) -> V {
    (distance * V::splat(1.0 - SLACK)) & V::splat(1e-30).less(distance)
}

/// A direction's reciprocal, a little too small for where a box begins and too large for where it ends.
#[inline(always)]
pub(super) fn box_scales<V: Vector>(direction: V) -> [V; 2] {
    let inverse = V::splat(1.0) / direction.abs();
    let sign = direction & V::splat(-0.0);
    // A reciprocal that overflows must not put a box out of reach.
    let limit = direction.equal(V::zero()).select(V::splat(f32::INFINITY), V::splat(f32::MAX));
    // Flushed to zero, it would give NaN for an unused child's box, and so let the ray in.
    let normal = inverse.max(V::splat(f32::MIN_POSITIVE));
    [(inverse.min(limit) * V::splat(1.0 - SLACK)) | sign, (normal * V::splat(1.0 + SLACK)) | sign]
}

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

/// A mask of the triangles that a ray certainly does not meet on `side`, from its least and greatest volume with
/// their edges. A front face's are all negative.
#[inline(always)]
pub(super) fn ruled_out<V: Vector>(side: Side, [least, greatest]: [V; 2], margin: V) -> V {
    let not_back = least.less(margin.negated());
    let not_front = margin.less(greatest);
    match side {
        Side::Both => not_back & not_front,
        Side::Front => not_front,
        Side::Back => not_back,
    }
}

/// A ray, with what the tests of boxes and triangles need of it.
#[derive(Clone, Copy)]
pub(in crate::kernel) struct Probe {
    ray: Ray,
    near_scale: [f32; 4],
    far_scale: [f32; 4],
    /// Which of each axis's planes it meets first, as the bytes from the start of a node.
    near_planes: [u8; 3],
    /// The direction over its largest component, which is `length`.
    heading: [f32; 4],
    length: f32,
    /// `VOLUME_ERROR` times the heading's size.
    error: f32,
    side: Side,
    pub(super) min_distance: f32,
    /// The nearest hit so far; before that, `UNUSED` at the greatest distance.
    pub nearest: Hit,
    /// The distances between which boxes count.
    start: f32,
    pub(super) reach: f32,
}

/// What f32 can tell of a ray and a leaf's triangles.
pub(super) struct Estimate<V> {
    /// From the ray's origin to the first corner.
    corner: Xyz<V>,
    normal: Xyz<V>,
    /// The sum of the volumes of the ray and each edge, then the least and the greatest, and a bound on their error.
    total: V,
    volumes: [V; 2],
    margin: V,
    /// The size of the edges; that plus twice the size of `corner`.
    edge: V,
    span: V,
}

impl Probe {
    #[inline(always)]
    pub fn new<Q: Quad>(ray: Ray, options: &RayOptions) -> Self {
        let Vec3 { x, y, z } = ray.direction;
        let direction = Q::new([x, y, z, z]);
        let [near_scale, far_scale] = box_scales(direction);
        let size = direction.abs();
        let length = size.max(size.shuffled([1, 2, 0, 0])).max(size.shuffled([2, 0, 1, 1]));
        let heading = direction / length;
        let shares = heading.abs().to_array();
        Self {
            ray,
            near_scale: near_scale.to_array(),
            far_scale: far_scale.to_array(),
            near_planes: each(|axis| (axis as u32 * 64 + (ray.direction[axis].to_bits() >> 31) * 32) as u8),
            heading: heading.to_array(),
            length: length.to_array()[0],
            error: (shares[0] + shares[1] + shares[2]) * VOLUME_ERROR,
            side: options.side,
            min_distance: options.min_distance,
            nearest: Hit { distance: options.max_distance, ..Hit::NONE },
            start: shortened(Q::splat(options.min_distance)).to_array()[0],
            reach: widened(Q::splat(options.max_distance)).to_array()[0],
        }
    }

    #[inline(always)]
    pub fn hit(&self) -> Option<Hit> {
        (self.nearest.triangle != UNUSED).then_some(self.nearest)
    }

    /// The key of each of a node's children, and a mask of those that the ray may meet.
    #[inline(always)]
    pub fn children<V: Pair>(&self, node: &WideNode) -> (V, V) {
        let (enter, met) = self.entries(node);
        (keys(node, enter), met)
    }

    /// The same, with distances in place of keys.
    #[inline(always)]
    pub(super) fn entries<V: Pair>(&self, node: &WideNode) -> (V, V) {
        let (mut enter, mut leave) = (V::splat(self.start), V::splat(self.reach));
        for (axis, origin) in self.ray.origin.to_array().into_iter().enumerate() {
            let (planes, near) = (node.planes.as_ptr().cast::<u8>(), usize::from(self.near_planes[axis]));
            // SAFETY: both offsets are those of this axis's planes.
            let (near, far) = unsafe { (V::read(planes.add(near)), V::read(planes.add(near ^ 32))) };
            // A ray in the plane of a face gives NaN, which these skip.
            enter = ((near - V::splat(origin)) * V::splat(self.near_scale[axis])).max(enter);
            leave = ((far - V::splat(origin)) * V::splat(self.far_scale[axis])).min(leave);
        }
        (enter, enter.at_most(leave))
    }

    #[inline(always)]
    pub(super) fn estimate<V: Pair>(&self, leaf: &Leaf<'_>) -> Estimate<V> {
        let heading = Xyz::<V>::splat(each(|axis| self.heading[axis]));
        let first = leaf.corner::<V>(0);
        let corner = first - Xyz::splat(self.ray.origin.into());
        let edges = [leaf.corner(1) - first, leaf.corner(2) - first];
        let moment = rough_cross(heading, corner);
        let normal = rough_cross(edges[0], edges[1]);
        let total = rough_dot(heading, normal);
        let u = rough_dot(edges[0], moment);
        let v = rough_dot(edges[1], moment).negated();
        let w = total - u - v;
        let edge = largest(edges[0]).max(largest(edges[1])) + V::splat(LEAST_SIZE);
        let span = largest(corner).rough_mul_add(V::splat(2.0), edge);
        // In this order it overflows before a volume can, and a margin of infinity rules nothing out.
        let margin = (span * V::splat(8.0) * edge).rough_mul_add(V::splat(self.error / 8.0), V::splat(LEAST_ERROR));
        Estimate { corner, normal, total, volumes: [u.min(v).min(w), u.max(v).max(w)], margin, edge, span }
    }

    /// A bit for each of a leaf's triangles that the ray may meet.
    #[inline(always)]
    pub fn candidates<V: Pair>(&self, leaf: &Leaf<'_>) -> u32 {
        self.candidates_by(leaf, &self.estimate::<V>(leaf))
    }

    #[inline(always)]
    pub(super) fn candidates_by<V: Pair>(&self, leaf: &Leaf<'_>, estimate: &Estimate<V>) -> u32 {
        leaf.left_by(ruled_out(self.side, estimate.volumes, estimate.margin))
    }

    /// Bounds on the distance at which the ray's line meets each candidate; NaN unless it certainly does.
    #[inline(always)]
    pub(super) fn distances<V: Pair>(&self, estimate: &Estimate<V>) -> [V; 2] {
        let &Estimate { corner, normal, total, volumes: [least, greatest], margin, edge, span } = estimate;
        let longest = if (1e-15..1e15).contains(&self.length) { 1e12 } else { 0.0 };
        let is_certain = margin.less(least.max(greatest.negated())) & span.less(V::splat(longest));
        let inverse = V::splat(1.0) / total;
        let distance = rough_dot(corner, normal) * inverse;
        let total_error = (edge * edge).rough_mul_add(V::splat(self.error), V::splat(LEAST_ERROR));
        // The total's error is under a third of it, and the other dot product's is under `1.5 * span * total_error`.
        let spread =
            span.rough_mul_add(V::splat(1.5), distance.abs()).rough_mul_add(total_error, V::splat(LEAST_ERROR));
        let error = (spread * inverse.abs()).rough_mul_add(V::splat(1.6), V::splat(1e-20));
        let unit = is_certain.select(V::splat(1.0 / self.length), V::splat(f32::NAN));
        [(distance - error) * unit, (distance + error) * unit]
    }

    /// Decides one triangle exactly, and says whether it is the nearest so far.
    #[inline(always)]
    pub(super) fn try_triangle<L: Lanes>(&mut self, leaf: &Leaf<'_>, lane: usize) -> bool {
        let corners = leaf.triangle(lane);
        let Some((hit, front)) = self.ray.crossing::<L::Doubles>(corners, self.side) else { return false };
        let triangle = leaf.triangles[lane];
        let is_nearest = is_nearer((hit.distance, triangle), &self.nearest) & (hit.distance >= self.min_distance);
        if is_nearest {
            self.nearest = Hit { triangle, distance: hit.distance, barycentric: hit.barycentric, front, corners };
            self.reach = widened(L::Quad::splat(hit.distance)).min(L::Quad::splat(self.reach)).to_array()[0];
        }
        is_nearest
    }

    /// Decides a leaf's candidates, and drops the waiting children that a hit makes needless.
    #[inline(always)]
    pub fn decide<L: Lanes>(&mut self, leaf: Leaf<'_>, candidates: u32, any_hit: bool, waiting: &mut Waiting) {
        for lane in set_lanes(candidates) {
            if self.try_triangle::<L>(&leaf, lane) {
                if any_hit {
                    return waiting.clear();
                }
                waiting.keep_within(self.reach);
            }
        }
    }
}

/// Of equally near hits, the lower triangle's is the nearer.
#[inline(always)]
pub(super) fn is_nearer((distance, triangle): (f32, u32), than: &Hit) -> bool {
    (distance < than.distance) | ((distance == than.distance) & (triangle < than.triangle))
}
