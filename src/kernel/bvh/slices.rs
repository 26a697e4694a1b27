//! Slices of long, slanting triangles, whose own boxes are nearly empty.
//!
//! Triangles are cut before the tree is built, as in Ernst and Greiner, "Early Split Clipping for Bounding Volume
//! Hierarchies" (2007). A slice is only a number and a count, so its box follows the triangle through a refit.

use bytemuck::{Pod, Zeroable};
use glam::Vec3;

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

impl Slice {
    /// A box that holds the slice in spite of rounding. It is empty for a triangle that is not finite.
    #[inline(always)]
    pub(super) fn bounds(self, [mut low, mut middle, mut high]: [Vec3; 3]) -> [Vec3; 2] {
        let [min, max] = [low.min(middle).min(high), low.max(middle).max(high)];
        if !(low.is_finite() && middle.is_finite() && high.is_finite()) {
            return [Vec3::INFINITY, Vec3::NEG_INFINITY];
        }
        let size = max - min;
        if self.count == 1 || !(1e-25..1e35).contains(&size.max_element()) {
            return [min, max];
        }
        let axis = size.max_position();
        let order = |a: &mut Vec3, b: &mut Vec3| (*a, *b) = if b[axis] < a[axis] { (*b, *a) } else { (*a, *b) };
        order(&mut low, &mut middle);
        order(&mut middle, &mut high);
        order(&mut low, &mut middle);
        let plane = |number: u8| match number < self.count {
            true => (min[axis] + size[axis] * (f32::from(number) / f32::from(self.count))).min(max[axis]),
            false => max[axis],
        };
        let [start, end] = [plane(self.number), plane(self.number + 1)];
        // Where the slab's two planes cut the edges; a plane that misses an edge gives its nearer end.
        let cut = |from: Vec3, to: Vec3, plane: f32| {
            let run = to[axis] - from[axis];
            from + (to - from) * if run > 0.0 { ((plane - from[axis]) / run).clamp(0.0, 1.0) } else { 0.0 }
        };
        let on_short_edges =
            |plane| if plane < middle[axis] { cut(low, middle, plane) } else { cut(middle, high, plane) };
        let points = [cut(low, high, start), cut(low, high, end), on_short_edges(start), on_short_edges(end)];
        let first = if (start..=end).contains(&middle[axis]) { middle } else { points[0] };
        let [least, greatest] = points.iter().fold([first; 2], |[min, max], &at| [min.min(at), max.max(at)]);
        let rounding = min.abs().max(max.abs()) * 1e-6 + 4.0 * f32::MIN_POSITIVE;
        [(least - rounding).max(min), (greatest + rounding).min(max)]
    }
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

    pub(super) fn slices(&self, corners: [Vec3; 3]) -> impl Iterator<Item = Slice> + use<> {
        let count = self.count_for(area_and_waste(corners)[1]);
        (0..count).map(move |number| Slice { number, count })
    }
}
