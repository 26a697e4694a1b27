//! Slices of long, slanting triangles, whose own boxes are nearly empty.
//!
//! Triangles are cut before the tree is built, as in Ernst and Greiner, "Early Split Clipping for Bounding Volume
//! Hierarchies" (2007). A slice is only a number and a count, so a saved one needs no box that a loader must trust.

use bytemuck::{Pod, Zeroable};
use glam::Vec3;

use crate::simd::{Vector, Xyz};

/// The most slices of one triangle.
pub(super) const MAX_SLICES: u8 = 32;

/// The most slices of a mesh, for each of its triangles.
pub(super) const SLICES_A_TRIANGLE: usize = 4;

/// One of some equal slabs of a triangle, across the longest axis of its box.
#[derive(Clone, Copy, Debug, Pod, Zeroable)]
#[repr(C)]
pub(super) struct Slice {
    pub number: u8,
    pub count: u8,
}

/// For each lane, a box that holds a triangle's slice in spite of rounding, and a mask of the triangles that are finite.
#[inline(always)]
pub(super) fn slice_bounds<V: Vector>(corners: [Xyz<V>; 3], number: V, count: V) -> ([Xyz<V>; 2], V) {
    let [a, b, c] = corners;
    let min = least(least(a, b), c);
    let max = greatest(greatest(a, b), c);
    let size = max - min;
    let is_y = size.x.less(size.y);
    let is_z = size.x.max(size.y).less(size.z);
    let length = along(size, is_y, is_z);
    let [low, high] = [along(min, is_y, is_z), along(max, is_y, is_z)];
    let next = number + V::splat(1.0);
    let start = (low + length * (number / count)).min(high);
    let end = next.less(count).select((low + length * (next / count)).min(high), high);

    // The slice's corners are the ends of the edges' parts between the two planes.
    let mut bounds = [Xyz::splat([f32::INFINITY; 3]), Xyz::splat([f32::NEG_INFINITY; 3])];
    for [from, to] in [[a, b], [b, c], [c, a]] {
        let [first, last] = [along(from, is_y, is_z), along(to, is_y, is_z)];
        let is_inside = first.min(last).at_most(end) & start.at_most(first.max(last));
        for plane in [start, end] {
            let point = from + (to - from) * ((plane - first) / (last - first)).max(V::zero()).min(V::splat(1.0));
            bounds[0] = bounds[0].replaced(is_inside, least(point, bounds[0]));
            bounds[1] = bounds[1].replaced(is_inside, greatest(point, bounds[1]));
        }
    }
    let magnitude = greatest(max, min * V::splat(-1.0));
    let rounding = magnitude * V::splat(1e-6) + Xyz::splat([4.0 * f32::MIN_POSITIVE; 3]);
    let is_cut = V::splat(1e-25).less(length) & length.less(V::splat(1e35));
    let zeros = a * V::zero() + b * V::zero() + c * V::zero();
    let cut = [greatest(bounds[0] - rounding, min), least(bounds[1] + rounding, max)];
    ([min.replaced(is_cut, cut[0]), max.replaced(is_cut, cut[1])], zeros.is_zero())
}

#[inline(always)]
fn along<V: Vector>(point: Xyz<V>, is_y: V, is_z: V) -> V {
    is_z.select(point.z, is_y.select(point.y, point.x))
}

#[inline(always)]
fn least<V: Vector>(a: Xyz<V>, b: Xyz<V>) -> Xyz<V> {
    Xyz { x: a.x.min(b.x), y: a.y.min(b.y), z: a.z.min(b.z) }
}

#[inline(always)]
fn greatest<V: Vector>(a: Xyz<V>, b: Xyz<V>) -> Xyz<V> {
    Xyz { x: a.x.max(b.x), y: a.y.max(b.y), z: a.z.max(b.z) }
}

/// Half the area of a triangle's box, and how much of that is empty whichever way one looks along an axis.
/// In n slices, the boxes have an nth of the empty part.
pub(super) fn area_and_waste([a, b, c]: [Vec3; 3]) -> [f64; 2] {
    let [a, b, c] = [a, b, c].map(|corner| corner.as_dvec3());
    let size = a.max(b).max(c) - a.min(b).min(c);
    let area = size.x * size.y + (size.x + size.y) * size.z;
    let filled = (b - a).cross(c - a).abs().element_sum();
    if (area + filled).is_finite() { [area, (area - filled).max(0.0)] } else { [0.0; 2] }
}

/// How many slices each triangle gets. Counts that follow the root of the waste leave the least of it.
pub(super) struct Slicing {
    scale: f64,
}

impl Slicing {
    /// None unless slices would take a good part off the boxes' area.
    pub(super) fn plan(triangles: impl ExactSizeIterator<Item = [Vec3; 3]> + Clone) -> Option<Self> {
        let roots: f64 = triangles.clone().map(|corners| area_and_waste(corners)[1].sqrt()).sum();
        let spare = (triangles.len() * (SLICES_A_TRIANGLE - 1)) as f64;
        let slicing = Self { scale: spare / roots.max(f64::MIN_POSITIVE.sqrt()) };
        let [whole, saved] = triangles.map(area_and_waste).fold([0.0; 2], |[whole, saved], [area, waste]| {
            [whole + area, saved + waste - waste / f64::from(slicing.count_for(waste))]
        });
        (saved > 0.4 * whole).then_some(slicing)
    }

    fn count_for(&self, waste: f64) -> u8 {
        ((waste.sqrt() * self.scale * 0.999) as u8).min(MAX_SLICES - 1) + 1
    }

    pub(super) fn count(&self, corners: [Vec3; 3]) -> u8 {
        self.count_for(area_and_waste(corners)[1])
    }
}
