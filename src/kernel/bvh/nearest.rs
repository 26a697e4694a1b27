//! The point of a mesh that is closest to another.

use glam::{DVec3, Vec3, dvec3};

use super::handle::Bvh;
use super::tree::{Leaf, Tree, WIDTH, WideNode, leaf_len, set_lanes};
use super::walk::{END, Waiting};
use crate::Result;
use crate::error::ensure;
use crate::kernel::UNUSED;
use crate::simd::{Lanes, Pair, Vector, Xyz, with_eight_lanes};
use crate::units::{Length, meters};

/// The point of a mesh that is closest to another.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct ClosestPoint {
    /// The triangle that it lies in.
    pub triangle: usize,
    /// Where it is.
    pub point: Vec3,
    /// How far away it is.
    pub distance: Length,
    /// The weights of the triangle's corners at the point.
    pub barycentric: Vec3,
}

/// The squared distance from `point` to a triangle, and the corners' weights there. It is NaN for one that is not finite.
#[inline(always)]
pub(super) fn closest_on_triangle(point: Vec3, corners: [Vec3; 3]) -> (f64, DVec3) {
    let [p, q, r] = corners.map(|corner| corner.as_dvec3());
    let point = point.as_dvec3();
    let ab = q - p;
    let bc = r - q;
    let ca = p - r;
    let a = p - point;
    let b = q - point;
    let c = r - point;
    let normal = ab.cross(bc);
    let areas = dvec3(b.cross(bc).dot(normal), c.cross(ca).dot(normal), a.cross(ab).dot(normal));
    // Rounding can call a point inside a triangle that is nearly a line, so those are taken as their edges.
    if areas.min_element() > 0.0 && normal.length_squared() > ab.length_squared() * bc.length_squared() * 1e-20 {
        return (a.dot(normal) * a.dot(normal) / normal.length_squared(), areas / areas.element_sum());
    }
    let [(to_ab, s), (to_bc, t), (to_ca, u)] =
        [closest_on_edge(a, b, ab), closest_on_edge(b, c, bc), closest_on_edge(c, a, ca)];
    let nearer = |first: (f64, DVec3), second: (f64, DVec3)| if second.0 < first.0 { second } else { first };
    let nearest = nearer(
        nearer((to_ab, dvec3(1.0 - s, s, 0.0)), (to_bc, dvec3(0.0, 1.0 - t, t))),
        (to_ca, dvec3(u, 0.0, 1.0 - u)),
    );
    if (p + q + r).is_finite() { nearest } else { (f64::NAN, nearest.1) }
}

/// The squared distance from the origin to an edge, and how far along it that is. The distance has the same bits in
/// either direction, so two triangles are equally close at their shared edge.
#[inline(always)]
fn closest_on_edge(from: DVec3, to: DVec3, edge: DVec3) -> (f64, f64) {
    let before = -from.dot(edge);
    let after = to.dot(edge);
    if before <= 0.0 {
        (from.length_squared(), 0.0)
    } else if after <= 0.0 {
        (to.length_squared(), 1.0)
    } else {
        ((from + to).cross(edge).length_squared() / (4.0 * edge.length_squared()), before / (before + after))
    }
}

/// An f32 that is certainly not less.
#[inline(always)]
pub(super) fn rounded_up(value: f64) -> f32 {
    (value * (1.0 + 1e-6)) as f32 + 4.0 * f32::MIN_POSITIVE
}

/// The squared distance to each child's box, and a mask of those that are in use and within `squared_reach`.
#[inline(always)]
pub(super) fn boxes_within<V: Pair>(node: &WideNode, point: Vec3, squared_reach: f32) -> (V, V) {
    let [min, max] = node.boxes::<V>();
    let point = Xyz::splat(point.into());
    let below = min - point;
    let above = point - max;
    let gap = Xyz {
        x: below.x.max(above.x).max(V::zero()),
        y: below.y.max(above.y).max(V::zero()),
        z: below.z.max(above.z).max(V::zero()),
    };
    (gap.dot(gap), gap.dot(gap).at_most(V::splat(squared_reach)) & min.x.at_most(max.x))
}

/// A distance that each of a leaf's triangles is certainly not within: how far off it begins, looking at its centre.
#[inline(always)]
pub(super) fn least_distances<V: Pair>(leaf: &Leaf<'_>, point: Vec3) -> V {
    let point = Xyz::<V>::splat(point.into());
    let a = leaf.corner(0) - point;
    let b = leaf.corner(1) - point;
    let c = leaf.corner(2) - point;
    let toward = (a + b + c).direction();
    let size = (a.dot(a) + b.dot(b) + c.dot(c)).sqrt();
    a.dot(toward).min(b.dot(toward)).min(c.dot(toward)) - (size * V::splat(1e-6) + V::splat(1e-18))
}

impl Bvh {
    /// The closest point of the mesh within `max_distance`, which may be infinite; of equally close triangles, the first.
    pub fn closest_point(&self, point: Vec3, max_distance: Length) -> Result<Option<ClosestPoint>> {
        ensure!(point.is_finite(), Argument, "the point is {point}; it must be finite");
        ensure!(max_distance >= Length::ZERO, Argument, "max_distance is {max_distance}; it must not be negative");
        Ok(with_eight_lanes!(self.tree().tier, L => self.tree().closest::<L>(point, max_distance.value().into())))
    }
}

impl Tree {
    #[inline(always)]
    fn closest<L: Lanes>(&self, point: Vec3, max_distance: f64) -> Option<ClosestPoint> {
        let mut best = (max_distance * max_distance, UNUSED);
        let mut found = None;
        let mut reach = rounded_up(max_distance);
        let mut squared_reach = rounded_up(best.0);
        let mut waiting = Waiting::new();
        let mut key = 0;
        let mut child = self.ray_root();
        let mut bounds = [0.0f32; WIDTH];
        while key != END {
            if leaf_len(key) == 0 {
                let node = &self.nodes[child as usize];
                let (squares, within) = boxes_within::<L::Pair>(node, point, squared_reach);
                waiting.push_sorted(node, Waiting::keys(node, squares), within);
            } else {
                // SAFETY: the tree named it.
                let leaf = unsafe { self.leaf(child, key) };
                let least = least_distances::<L::Pair>(&leaf, point);
                let mut left = leaf.left_by(L::Pair::splat(reach).less(least));
                let before = reach;
                least.store(&mut bounds);
                // The likeliest goes first, since it rules out most of the others.
                while let Some(lane) = set_lanes(left).reduce(|a, b| if bounds[b] < bounds[a] { b } else { a }) {
                    let corners = leaf.triangle(lane);
                    let triangle = leaf.triangles[lane];
                    let (squared, weights) = closest_on_triangle(point, corners);
                    if (squared, triangle) < best && squared.is_finite() {
                        (best, found) = ((squared, triangle), Some((corners, weights)));
                        (reach, squared_reach) = (rounded_up(squared.sqrt()), rounded_up(squared));
                    }
                    left &= !(1 << lane) & leaf.left_by(L::Pair::splat(reach).less(least));
                }
                if reach < before {
                    waiting.keep_within(squared_reach);
                }
            }
            (key, child) = waiting.pop();
        }
        found.map(|([a, b, c], weights)| ClosestPoint {
            triangle: best.1 as usize,
            point: (a.as_dvec3() * weights.x + b.as_dvec3() * weights.y + c.as_dvec3() * weights.z).as_vec3(),
            distance: meters(best.0.sqrt() as f32),
            barycentric: weights.as_vec3(),
        })
    }
}
