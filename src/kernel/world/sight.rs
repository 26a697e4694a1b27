//! A ray's test of boxes, among instances or within one.
//!
//! Rounding a ray into an instance's space moves it by an amount that grows with its origin's coordinates. So the test
//! takes an instance's box as that much wider, at no cost, by measuring to its near and far planes from two origins.

use super::slots::ROUNDING;
use crate::kernel::bvh::{RayOptions, Waiting, WideNode};
use crate::math::Ray;
use crate::simd::{Pair, Quad, each};

#[derive(Clone, Copy)]
pub(super) struct Sight {
    near_origin: [f32; 4],
    far_origin: [f32; 4],
    near_scale: [f32; 4],
    far_scale: [f32; 4],
    /// Which of each axis's planes it meets first, as the bytes from the start of a node.
    near_planes: [u8; 3],
    start: f32,
    pub reach: f32,
}

/// How far along a ray a box may begin and still hold a hit at this distance.
#[inline(always)]
pub(super) fn reach_of(distance: f32) -> f32 {
    distance * (1.0 + 4.0 * ROUNDING) + f32::MIN_POSITIVE
}

impl Sight {
    /// `is_padded` for the boxes of instances, and not for those within one.
    #[inline(always)]
    pub(super) fn new<Q: Quad>(ray: &Ray, options: &RayOptions, is_padded: bool) -> Self {
        let RayOptions { min_distance, max_distance, .. } = *options;
        let origin = Q::new(ray.origin.extend(0.0).into());
        let direction = Q::new(ray.direction.extend(1.0).into());
        let sign = direction & Q::splat(-0.0);
        let pad = Q::splat((ray.origin.abs() * (2.0 * ROUNDING)).element_sum()) | sign;
        let finite = |origin: Q| origin.min(Q::splat(f32::MAX)).max(Q::splat(f32::MIN)).to_array();
        let inverse = Q::splat(1.0) / direction.abs();
        // A reciprocal that overflows must not put a box out of reach, nor one that vanishes let in an unused lane.
        let near = direction.equal(Q::zero()).select(inverse, inverse.min(Q::splat(f32::MAX)));
        let far = inverse.max(Q::splat(f32::MIN_POSITIVE));
        Self {
            near_origin: if is_padded { finite(origin + pad) } else { origin.to_array() },
            far_origin: if is_padded { finite(origin - pad) } else { origin.to_array() },
            near_scale: ((near * Q::splat(1.0 - ROUNDING)) | sign).to_array(),
            far_scale: ((far * Q::splat(1.0 + ROUNDING)) | sign).to_array(),
            near_planes: each(|axis| (axis as u32 * 64 + (ray.direction[axis].to_bits() >> 31) * 32) as u8),
            start: if min_distance > 1e-30 { min_distance * (1.0 - 4.0 * ROUNDING) } else { 0.0 },
            reach: reach_of(max_distance),
        }
    }

    /// The key of each of a node's children, and a mask of those that the ray may meet.
    #[inline(always)]
    pub(super) fn children<V: Pair>(&self, node: &WideNode) -> (V, V) {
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
        (Waiting::keys(node, enter), enter.at_most(leave))
    }
}
