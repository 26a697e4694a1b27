//! One ray's tests of boxes and triangles.
//!
//! Boxes are tested as in Ize, "Robust BVH Ray Traversal" (2013). Triangles are ruled out in the sheared space of Woop,
//! Benthin and Wald, "Watertight Ray/Triangle Intersection" (2013), with a bound on its rounding.

use glam::Vec3;

use super::tree::{Leaf, WideNode, set_lanes};
use super::walk::Waiting;
use crate::Result;
use crate::error::ensure;
use crate::kernel::UNUSED;
use crate::math::{Ray, Side};
use crate::simd::{Lanes, Pair, Quad, each};

/// Which hits count. By default, the nearest face of either side at any distance.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct RayOptions {
    pub(in crate::kernel) side: Side,
    pub(in crate::kernel) layers: u32,
    pub(in crate::kernel) min_distance: f32,
    pub(in crate::kernel) max_distance: f32,
    pub(in crate::kernel) any_hit: bool,
}

impl Default for RayOptions {
    fn default() -> Self {
        Self { side: Side::Both, layers: 0, min_distance: 0.0, max_distance: f32::INFINITY, any_hit: false }
    }
}

impl RayOptions {
    /// The faces that count.
    pub fn side(self, side: Side) -> Self {
        Self { side, ..self }
    }

    /// Meets only the instances of a world that share a bit with it; 0 is every layer. A tree alone is on the first.
    pub fn layers(self, layers: u32) -> Self {
        Self { layers, ..self }
    }

    /// Ignores nearer hits, so that a ray can leave a surface. It counts in lengths of the ray's direction.
    pub fn min_distance(self, min_distance: f32) -> Self {
        Self { min_distance, ..self }
    }

    /// Ignores further hits. It counts in lengths of the ray's direction.
    pub fn max_distance(self, max_distance: f32) -> Self {
        Self { max_distance, ..self }
    }

    /// Takes the first triangle that is found and not the nearest, as for a shadow or a line of sight.
    pub fn any_hit(self, any_hit: bool) -> Self {
        Self { any_hit, ..self }
    }

    /// Whether an instance on these layers can be met.
    #[inline(always)]
    pub(in crate::kernel) fn meets(&self, layers: u32) -> bool {
        self.layers == 0 || self.layers & layers != 0
    }

    pub(in crate::kernel) fn check(&self) -> Result<()> {
        let Self { min_distance, max_distance, .. } = *self;
        ensure!(min_distance >= 0.0, Argument, "min_distance is {min_distance}; it must not be negative");
        ensure!(max_distance >= 0.0, Argument, "max_distance is {max_distance}; it must not be negative");
        Ok(())
    }
}

/// Several times the relative error of a few f32 operations.
const SLACK: f32 = 1e-6;

#[inline(always)]
pub(super) fn is_valid(ray: &Ray) -> bool {
    ray.origin.is_finite() & ray.direction.is_finite() & (ray.direction != Vec3::ZERO)
}

/// Where a ray meets a triangle of a tree.
#[derive(Clone, Copy)]
pub(in crate::kernel) struct Hit {
    pub triangle: u32,
    pub distance: f32,
    pub barycentric: Vec3,
    /// Whether the ray sees the corners wind counter-clockwise.
    pub front: bool,
    pub corners: [Vec3; 3],
}

impl Hit {
    pub const NONE: Self =
        Self { triangle: UNUSED, distance: 0.0, barycentric: Vec3::ZERO, front: false, corners: [Vec3::ZERO; 3] };

    /// It is taken from the corners, so it is on the surface however far the ray has come.
    #[inline(always)]
    pub fn position(&self) -> Vec3 {
        let [a, b, c] = self.corners.map(|corner| corner.as_dvec3());
        (a + (b - a) * f64::from(self.barycentric.y) + (c - a) * f64::from(self.barycentric.z)).as_vec3()
    }

    /// The face's unit normal, toward the ray's origin.
    #[inline(always)]
    pub fn normal(&self) -> Vec3 {
        let [a, b, c] = self.corners.map(|corner| corner.as_dvec3());
        let normal = (b - a).cross(c - a);
        let scale = if self.front { 1.0 } else { -1.0 } / normal.length().max(f64::MIN_POSITIVE);
        // Adding zero leaves no negative zero.
        (normal * scale).as_vec3() + 0.0
    }
}

/// A ray, with what the tests of boxes and triangles need of it.
#[derive(Clone, Copy)]
pub(in crate::kernel) struct Probe {
    ray: Ray,
    /// The direction's reciprocal, a little too small for where a box begins and too large for where it ends.
    near_scale: [f32; 4],
    far_scale: [f32; 4],
    /// Which of each axis's planes it meets first, as the bytes from the start of a node.
    near_planes: [u8; 3],
    /// The longest axis is last.
    axes: [u8; 3],
    /// The origin along those axes, and the shear that makes the ray run along the last.
    origin: [f32; 3],
    shear: [f32; 2],
    /// The sign of a front face's area in the sheared space, or a back face's if only those count.
    facing: f32,
    side: Side,
    min_distance: f32,
    /// The nearest hit so far; before that, `UNUSED` at the greatest distance.
    pub nearest: Hit,
    /// The distances between which boxes count.
    start: f32,
    reach: f32,
}

#[inline(always)]
fn widened(distance: f32) -> f32 {
    distance * (1.0 + SLACK) + f32::MIN_POSITIVE
}

impl Probe {
    #[inline(always)]
    pub fn new<Q: Quad>(ray: Ray, options: &RayOptions) -> Self {
        let direction = Q::new(ray.direction.extend(1.0).into());
        let (inverse, sign) = (Q::splat(1.0) / direction.abs(), direction & Q::splat(-0.0));
        // A reciprocal that overflows must not put a box out of reach.
        let finite = direction.equal(Q::zero()).select(inverse, inverse.min(Q::splat(f32::MAX)));
        let [x, y, z, _] = direction.abs().to_array();
        let longest = usize::from((x <= y) | (x <= z)) * (1 + usize::from(y <= z));
        let (axes, negative) = ([[1, 2, 0], [2, 0, 1], [0, 1, 2]][longest], sign.to_array());
        let (from, along) = (ray.origin.to_array(), ray.direction.to_array());
        Self {
            ray,
            near_scale: ((finite * Q::splat(1.0 - SLACK)) | sign).to_array(),
            // Flushed to zero, it would give NaN for an unused child's box, and so let the ray in.
            far_scale: ((inverse.max(Q::splat(f32::MIN_POSITIVE)) * Q::splat(1.0 + SLACK)) | sign).to_array(),
            near_planes: each(|axis| (axis as u32 * 64 + (negative[axis].to_bits() >> 31) * 32) as u8),
            axes: each(|at| axes[at] as u8),
            origin: each(|at| from[axes[at]]),
            shear: each(|at| along[axes[at]] / along[longest]),
            facing: (if options.side == Side::Back { 1.0 } else { -1.0 }) * 1f32.copysign(along[longest]),
            side: options.side,
            min_distance: options.min_distance,
            nearest: Hit { distance: options.max_distance, ..Hit::NONE },
            start: if options.min_distance > 1e-30 { options.min_distance * (1.0 - SLACK) } else { 0.0 },
            reach: widened(options.max_distance),
        }
    }

    #[inline(always)]
    pub fn hit(&self) -> Option<Hit> {
        (self.nearest.triangle != UNUSED).then_some(self.nearest)
    }

    /// The key of each of a node's children, and a mask of those that the ray may meet.
    #[inline(always)]
    pub fn children<V: Pair>(&self, node: &WideNode) -> (V, V) {
        let (mut enter, mut leave) = (V::splat(self.start), V::splat(self.reach));
        for (axis, origin) in self.ray.origin.to_array().into_iter().enumerate() {
            let (planes, near) = (node.planes.as_ptr().cast::<u8>(), usize::from(self.near_planes[axis]));
            // SAFETY: both offsets are those of this axis's planes.
            let (near, far) = unsafe { (V::read(planes.add(near)), V::read(planes.add(near ^ 32))) };
            // A ray in the plane of a face gives NaN, which these skip.
            enter = ((near - V::splat(origin)) * V::splat(self.near_scale[axis])).max(enter);
            leave = ((far - V::splat(origin)) * V::splat(self.far_scale[axis])).min(leave);
        }
        (Waiting::keys(node, enter), enter.at_most(leave))
    }

    /// A bit for each of a leaf's triangles that the ray may meet.
    #[inline(always)]
    pub fn candidates<V: Pair>(&self, leaf: &Leaf<'_>) -> u32 {
        let (mut xs, mut ys, mut across, mut along) = ([V::zero(); 3], [V::zero(); 3], V::zero(), V::zero());
        for corner in 0..3 {
            let [x, y, z] = each(
                #[inline(always)]
                |at| leaf.lanes::<V>(corner, self.axes[at].into()) - V::splat(self.origin[at]),
            );
            (xs[corner], ys[corner]) =
                (z.rough_mul_add(V::splat(-self.shear[0]), x), z.rough_mul_add(V::splat(-self.shear[1]), y));
            let (side, depth) = (xs[corner].abs().max(ys[corner].abs()), z.abs());
            (across, along) = if corner == 0 { (side, depth) } else { (side.max(across), depth.max(along)) };
        }
        // Each sheared coordinate is off by less than this, and so each area by less than the margin.
        let error = (across + along) * V::splat(SLACK / 2.0);
        let margin = ((across + error) * V::splat(5.0)).rough_mul_add(error, V::splat(4.0 * f32::MIN_POSITIVE));
        let [u, v, w] = each(
            #[inline(always)]
            |edge| {
                let (from, to) = ((edge + 1) % 3, (edge + 2) % 3);
                (xs[from] * ys[to] - ys[from] * xs[to]) * V::splat(self.facing)
            },
        );
        let turned_away = u.min(v).min(w).less(margin.negated());
        leaf.left_by(if self.side == Side::Both { turned_away & margin.less(u.max(v).max(w)) } else { turned_away })
    }

    /// Decides a leaf's candidates, and drops the waiting children that a hit makes needless.
    #[inline(always)]
    pub fn decide<L: Lanes>(&mut self, leaf: Leaf<'_>, candidates: u32, any_hit: bool, waiting: &mut Waiting) {
        for lane in set_lanes(candidates) {
            let corners = leaf.triangle(lane);
            let Some((hit, front)) = self.ray.crossing::<L::Doubles>(corners, self.side) else { continue };
            let triangle = leaf.triangles[lane];
            if hit.distance >= self.min_distance
                && (hit.distance, triangle) < (self.nearest.distance, self.nearest.triangle)
            {
                self.nearest = Hit { triangle, distance: hit.distance, barycentric: hit.barycentric, front, corners };
                if any_hit {
                    return waiting.clear();
                }
                self.reach = widened(hit.distance);
                waiting.keep_within(self.reach);
            }
        }
    }
}
