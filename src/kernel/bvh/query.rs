//! Walking the tree, for a decal's box or along a ray.

use glam::Vec3;

use super::{BRANCHES, Bvh, LEAF_TRIANGLES, Node, triangles_per_child};
use crate::Result;
use crate::context::List;
use crate::error::ensure;
use crate::kernel::Mesh;
use crate::kernel::access::Source;
use crate::kernel::decal::UnitBox;
use crate::math::{Ray, Side};
use crate::simd::{Baseline, Quad, Vector, Xyz};

/// Where a ray first meets a mesh.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct RayHit {
    /// Which triangle.
    pub triangle: usize,
    /// How far along the ray, in lengths of its direction.
    pub distance: f32,
    /// The weights of the triangle's corners at the point.
    pub barycentric: Vec3,
}

impl Bvh {
    fn boxes(&self, level: usize, node: usize) -> [Xyz<Baseline>; 2] {
        self.nodes.as_slice::<Node>()[self.level_starts[level] + node].map(|end| Xyz::of(end.map(Baseline::new)))
    }

    /// The numbers that a node's children have in the level below, leaving out those past the last triangle.
    fn children(&self, level: usize, node: usize) -> std::ops::Range<usize> {
        node * BRANCHES..((node + 1) * BRANCHES).min(self.triangle_count.div_ceil(triangles_per_child(level)))
    }

    fn leaf(&self, leaf: usize) -> &[u32] {
        &self.order.as_slice()[leaf * LEAF_TRIANGLES..self.triangle_count.min((leaf + 1) * LEAF_TRIANGLES)]
    }

    /// Lists in order the triangles of the leaves that are not wholly outside one face of the box.
    pub(in crate::kernel) fn triangles_near(&self, unit_box: &UnitBox, triangles: &mut List<'_, u32>) -> Result<()> {
        self.collect(unit_box, self.level_count - 1, 0, triangles)?;
        triangles.as_mut_slice().sort_unstable();
        Ok(())
    }

    fn collect(&self, unit_box: &UnitBox, level: usize, node: usize, triangles: &mut List<'_, u32>) -> Result<()> {
        let [min, max] = self.boxes(level, node);
        let misses = unit_box.misses(min, max).bitmask();
        for child in self.children(level, node).filter(|child| misses >> (child % BRANCHES) & 1 == 0) {
            match level {
                0 => self.leaf(child).iter().try_for_each(|&triangle| triangles.push(triangle))?,
                _ => self.collect(unit_box, level - 1, child, triangles)?,
            }
        }
        Ok(())
    }

    /// The nearest triangle that a ray in the mesh's space meets within `max_distance`; of equally near ones, the first.
    pub fn raycast(&self, mesh: &Mesh<'_>, ray: &Ray, side: Side, max_distance: f32) -> Result<Option<RayHit>> {
        self.check_fits(mesh)?;
        let Ray { origin, direction } = *ray;
        let valid = origin.is_finite() && direction.is_finite() && direction != Vec3::ZERO;
        ensure!(valid, Argument, "the ray from {origin} along {direction} must be finite and have a direction");
        ensure!(max_distance >= 0.0, Argument, "max_distance is {max_distance}; it must not be negative");
        let mut cast =
            Cast { bvh: self, mesh, positions: mesh.positions()?, ray, side, reach: max_distance, nearest: None };
        cast.visit(self.level_count - 1, 0)?;
        Ok(cast.nearest)
    }
}

struct Cast<'a> {
    bvh: &'a Bvh,
    mesh: &'a Mesh<'a>,
    positions: Source<'a, 3>,
    ray: &'a Ray,
    side: Side,
    reach: f32,
    nearest: Option<RayHit>,
}

impl Cast<'_> {
    /// How far along the ray each box begins, a little early for rounding's sake; NaN for a miss.
    fn entries(&self, [min, max]: [Xyz<Baseline>; 2]) -> [f32; BRANCHES] {
        let (mut enter, mut leave) = (Baseline::zero(), Baseline::splat(f32::INFINITY));
        for (axis, (min, max)) in min.to_array().into_iter().zip(max.to_array()).enumerate() {
            let (origin, direction) = (Baseline::splat(self.ray.origin[axis]), self.ray.direction[axis]);
            let (near, far) = if direction.is_sign_negative() { (max, min) } else { (min, max) };
            // A ray in the plane of a face gives NaN, which these pass over.
            enter = ((near - origin) / Baseline::splat(direction)).max(enter);
            leave = ((far - origin) / Baseline::splat(direction)).min(leave);
        }
        let enter = enter * Baseline::splat(1.0 - 1e-6);
        leave.less(enter).select(Baseline::splat(f32::NAN), enter).to_array()
    }

    fn visit(&mut self, level: usize, node: usize) -> Result<()> {
        let (entries, children) = (self.entries(self.bvh.boxes(level, node)), self.bvh.children(level, node));
        let mut nearest_first = [0, 1, 2, 3];
        for [a, b] in [[0, 1], [2, 3], [0, 2], [1, 3], [1, 2]] {
            if entries[nearest_first[a]].total_cmp(&entries[nearest_first[b]]).is_gt() {
                nearest_first.swap(a, b);
            }
        }
        for branch in nearest_first.into_iter().filter(|&branch| branch < children.len()) {
            if entries[branch] <= self.reach {
                match level {
                    0 => self
                        .bvh
                        .leaf(children.start + branch)
                        .iter()
                        .try_for_each(|&triangle| self.try_triangle(triangle as usize))?,
                    _ => self.visit(level - 1, children.start + branch)?,
                }
            }
        }
        Ok(())
    }

    fn try_triangle(&mut self, triangle: usize) -> Result<()> {
        let corners = self.mesh.triangle(triangle)?.map(|vertex| self.positions.item(vertex).into());
        if let Some(hit) = self.ray.intersect_triangle(corners, self.side)
            && (hit.distance, triangle) < (self.reach, self.nearest.map_or(usize::MAX, |nearest| nearest.triangle))
        {
            self.reach = hit.distance;
            self.nearest = Some(RayHit { triangle, distance: hit.distance, barycentric: hit.barycentric });
        }
        Ok(())
    }
}
