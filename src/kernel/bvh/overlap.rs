//! The triangles that a sphere or a box overlaps.

use glam::{DAffine3, DVec3, Mat4, Vec3};

use super::handle::Bvh;
use super::nearest::{boxes_within, closest_on_triangle, least_distances, rounded_up};
use super::tree::{Leaf, Tree, WideNode, leaf_len, set_lanes};
use super::walk::{END, Waiting};
use crate::Result;
use crate::error::ensure;
use crate::kernel::transform::check_affine;
use crate::kernel::unit_box::UnitBox;
use crate::math::{BoundingBox, BoundingSphere};
use crate::simd::{Lanes, Pair, Tier, with_eight_lanes};

/// A volume's quick tests, which give a bit for each child or triangle that it may overlap.
pub(in crate::kernel) trait Volume {
    fn children<V: Pair>(&self, node: &WideNode) -> u32;
    fn triangles<V: Pair>(&self, leaf: &Leaf<'_>) -> u32;
}

impl Volume for BoundingSphere {
    #[inline(always)]
    fn children<V: Pair>(&self, node: &WideNode) -> u32 {
        boxes_within::<V>(node, self.center, rounded_up(f64::from(self.radius) * f64::from(self.radius))).1.bitmask()
    }

    #[inline(always)]
    fn triangles<V: Pair>(&self, leaf: &Leaf<'_>) -> u32 {
        leaf.left_by(V::splat(rounded_up(self.radius.into())).less(least_distances(leaf, self.center)))
    }
}

impl Volume for UnitBox {
    #[inline(always)]
    fn children<V: Pair>(&self, node: &WideNode) -> u32 {
        let [min, max] = node.boxes::<V>();
        min.x.at_most(max.x).bitmask() & !self.misses(min, max).bitmask()
    }

    #[inline(always)]
    fn triangles<V: Pair>(&self, leaf: &Leaf<'_>) -> u32 {
        let common = self.outside_bits::<V>(leaf.corner(0))
            & self.outside_bits(leaf.corner(1))
            & self.outside_bits(leaf.corner(2));
        leaf.left_by(common.equal_bits(V::zero()) ^ V::splat_bits(!0))
    }
}

/// Whether no axis separates a triangle from a centred box, as in Akenine-Möller (2001).
fn overlaps_box(corners: [DVec3; 3], half: DVec3) -> bool {
    let edges = [0, 1, 2].map(|from| corners[(from + 1) % 3] - corners[from]);
    let joins = |axis: DVec3| {
        let along = DVec3::from(corners.map(|corner| corner.dot(axis)));
        let reach = axis.abs().dot(half);
        along.min_element() <= reach && -reach <= along.max_element()
    };
    corners.iter().all(|corner| corner.is_finite())
        && DVec3::AXES.into_iter().all(|axis| joins(axis) && edges.iter().all(|edge| joins(axis.cross(*edge))))
        && joins(edges[0].cross(edges[1]))
}

/// How many triangles a search found, and how many leaves it read for that.
pub(crate) struct Listed {
    pub count: usize,
    #[cfg_attr(not(feature = "models"), allow(dead_code))]
    pub leaves: usize,
}

impl Tree {
    /// Hands `visit` each leaf that a volume may overlap, with the bits of its triangles that it may.
    #[inline(always)]
    pub fn visit_near<V: Pair>(&self, volume: &impl Volume, mut visit: impl FnMut(&Leaf<'_>, u32)) {
        let mut waiting = Waiting::new();
        let mut key = 0;
        let mut child = 0;
        while key != END {
            if leaf_len(key) > 0 {
                // SAFETY: the tree named it.
                let leaf = unsafe { self.leaf(child, key) };
                visit(&leaf, volume.triangles::<V>(&leaf));
            } else {
                let node = &self.nodes[child as usize];
                for lane in set_lanes(volume.children::<V>(node)) {
                    waiting.push(node.tags[lane], node.children[lane]);
                    self.prefetch(node.tags[lane], node.children[lane]);
                }
            }
            (key, child) = waiting.pop();
        }
    }

    fn visit_on(&self, tier: Tier, volume: &impl Volume, visit: &mut dyn FnMut(&Leaf<'_>, u32)) {
        with_eight_lanes!(tier, L => self.visit_near::<<L as Lanes>::Pair>(volume, visit));
    }

    fn list(&self, volume: &impl Volume, overlaps: &dyn Fn([Vec3; 3]) -> bool, output: &mut [u32]) -> Listed {
        let mut leaves = 0;
        let mut find = |found: &mut [u32]| {
            let mut count = 0;
            self.visit_on(self.tier, volume, &mut |leaf, bits| {
                leaves += 1;
                for lane in set_lanes(bits).filter(|&lane| overlaps(leaf.triangle(lane))) {
                    found.get_mut(count).into_iter().for_each(|triangle| *triangle = leaf.triangles[lane]);
                    count += 1;
                }
            });
            count
        };
        // The output stays untouched unless all fit, and most lists are short enough to be found only once.
        let mut few = [0; 512];
        let count = find(&mut few);
        if let Some(output) = output.get_mut(..count) {
            match few.get(..count) {
                Some(all) => output.copy_from_slice(all),
                None => _ = find(output),
            }
            output.sort_unstable();
        }
        Listed { count, leaves }
    }
}

impl Bvh {
    /// Counts the triangles that touch a solid sphere. If `triangles` has room for all, writes their numbers in order.
    pub fn triangles_in_sphere(&self, sphere: &BoundingSphere, triangles: &mut [u32]) -> Result<usize> {
        self.list_in_sphere(sphere, triangles).map(|listed| listed.count)
    }

    pub(crate) fn list_in_sphere(&self, sphere: &BoundingSphere, triangles: &mut [u32]) -> Result<Listed> {
        let BoundingSphere { center, radius } = *sphere;
        ensure!(center.is_finite(), Argument, "the sphere's center is {center}; it must be finite");
        ensure!(
            radius >= 0.0 && radius.is_finite(),
            Argument,
            "the sphere's radius is {radius}; it must be finite and not negative"
        );
        let squared = f64::from(radius) * f64::from(radius);
        Ok(self.tree().list(sphere, &|corners| closest_on_triangle(center, corners).0 <= squared, triangles))
    }

    /// The same for a solid box, which an affine matrix places in the mesh's space.
    pub fn triangles_in_box(&self, bounds: &BoundingBox, box_to_mesh: &Mat4, triangles: &mut [u32]) -> Result<usize> {
        let BoundingBox { min, max } = *bounds;
        let placed = DAffine3::from_mat4(box_to_mesh.as_dmat4());
        let valid = min.is_finite() && max.is_finite() && !bounds.is_empty();
        ensure!(valid, Argument, "the box runs from {min} to {max}; it must be finite, with its least corner first");
        check_affine(&box_to_mesh.as_dmat4(), "box_to_mesh")?;
        ensure!(placed.matrix3.determinant() != 0.0, Degenerate, "box_to_mesh flattens a dimension");
        let center = min.as_dvec3().midpoint(max.as_dvec3());
        let size = max.as_dvec3() - min.as_dvec3();
        let to_box = DAffine3::from_translation(-center) * placed.inverse();
        // The quick tests divide by the size, so they take a flat box as a thicker one.
        let unit_box = UnitBox::new(&to_box, size.max(DVec3::splat(size.max_element() * 1e-3 + 1e-30)));
        let overlaps =
            |corners: [Vec3; 3]| overlaps_box(corners.map(|corner| to_box.transform_point3(corner.into())), size / 2.0);
        Ok(self.tree().list(&unit_box, &overlaps, triangles).count)
    }
}
