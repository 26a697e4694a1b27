//! One ray's test of boxes, as in Ize, "Robust BVH Ray Traversal" (2013).
//!
//! Rounding a ray into an instance's space moves it by an amount that grows with its origin's coordinates. So the test
//! can take a box as that much wider, at no cost, by measuring to its near and far planes from two origins.

use super::options::RayOptions;
use super::tree::WideNode;
use super::walk::keys;
use crate::math::Ray;
use crate::simd::{Pair, Quad, Vector, each};

/// Several times the relative error of a few f32 operations, such as take a ray into an instance's space.
pub(in crate::kernel) const SLACK: f32 = 1e-6;

/// How far boxes count if hits count to `distance`.
#[inline(always)]
pub(super) fn widened<V: Vector>(distance: V) -> V {
    distance * V::splat(1.0 + 4.0 * SLACK) + V::splat(f32::MIN_POSITIVE)
}

/// From where boxes count if hits count from `distance`.
#[inline(always)]
pub(super) fn shortened<V: Vector>(distance: V) -> V {
    (distance * V::splat(1.0 - 4.0 * SLACK)) & V::splat(1e-30).less(distance)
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

#[derive(Clone, Copy)]
pub(in crate::kernel) struct Sight {
    near_origin: [f32; 4],
    far_origin: [f32; 4],
    near_scale: [f32; 4],
    far_scale: [f32; 4],
    /// Which of each axis's planes it meets first, as the bytes from the start of a node.
    near_planes: [u8; 3],
    /// The distances between which boxes count.
    start: f32,
    pub reach: f32,
}

impl Sight {
    /// For the boxes of a mesh.
    #[inline(always)]
    pub fn new<Q: Quad>(ray: &Ray, options: &RayOptions) -> Self {
        let origin = ray.origin.extend(0.0).into();
        let [near_scale, far_scale] = box_scales(Q::new(ray.direction.extend(ray.direction.z).into()));
        Self {
            near_origin: origin,
            far_origin: origin,
            near_scale: near_scale.to_array(),
            far_scale: far_scale.to_array(),
            near_planes: each(|axis| (axis as u32 * 64 + (ray.direction[axis].to_bits() >> 31) * 32) as u8),
            start: shortened(Q::splat(options.min_distance)).to_array()[0],
            reach: widened(Q::splat(options.max_distance)).to_array()[0],
        }
    }

    /// For the boxes of instances.
    #[inline(always)]
    pub fn padded<Q: Quad>(ray: &Ray, options: &RayOptions) -> Self {
        let sight = Self::new::<Q>(ray, options);
        let origin = Q::new(sight.near_origin);
        let sign = Q::new(sight.near_scale) & Q::splat(-0.0);
        let pad = Q::splat((ray.origin.abs() * (2.0 * SLACK)).element_sum()) | sign;
        let finite = |origin: Q| origin.min(Q::splat(f32::MAX)).max(Q::splat(f32::MIN)).to_array();
        Self { near_origin: finite(origin + pad), far_origin: finite(origin - pad), ..sight }
    }

    /// From now on, boxes count only if they may hold a hit at this distance or nearer.
    #[inline(always)]
    pub fn shorten_to<Q: Quad>(&mut self, distance: f32) {
        self.reach = widened(Q::splat(distance)).to_array()[0];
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
        let mut enter = V::splat(self.start);
        let mut leave = V::splat(self.reach);
        for axis in 0..3 {
            let planes = node.planes.as_ptr().cast::<u8>();
            let near = usize::from(self.near_planes[axis]);
            // SAFETY: both offsets are those of this axis's planes.
            let [near, far] = unsafe { [V::read(planes.add(near)), V::read(planes.add(near ^ 32))] };
            // A ray in the plane of a face gives NaN, which these skip.
            enter = ((near - V::splat(self.near_origin[axis])) * V::splat(self.near_scale[axis])).max(enter);
            leave = ((far - V::splat(self.far_origin[axis])) * V::splat(self.far_scale[axis])).min(leave);
        }
        (enter, enter.at_most(leave))
    }
}
