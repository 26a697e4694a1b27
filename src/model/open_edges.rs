//! Finding where a vertex of one placed part lies on an open edge of another.

use glam::DVec3;

use crate::buffer::Stream;
use crate::buffer::arrays::{collected, repeated};
use crate::geometry::alike::{firsts, numbered};
use crate::kernel::{Bvh, Mesh};
use crate::math::BoundingSphere;
use crate::{Context, Result};

/// Meshes meet within this share of the model's size.
const REACH: f64 = 2e-5;
/// With more open edges or vertices than this in the whole scene, searching would take too long.
pub(crate) const MOST_SEARCHED: usize = 1 << 23;
/// The owner of an edge that several placements have.
const SHARED: u32 = u32::MAX;

/// The distinct edges, as triangles without area, so that copies at one place cost one search.
pub(crate) struct OpenEdges {
    tree: Bvh,
    origin: DVec3,
    reach: f32,
    /// The distinct edge for each that was given.
    pub numbers: Vec<u32>,
    /// For each distinct edge, the first that was given for it, and its placement.
    pub firsts: Vec<u32>,
    owners: Vec<u32>,
    found: Vec<u32>,
}

impl OpenEdges {
    /// Each edge is its placement's number, and its ends in the world.
    pub fn new(context: &mut Context, edges: impl Iterator<Item = (u32, [DVec3; 2])> + Clone) -> Result<Self> {
        let finite = edges.clone().flat_map(|edge| edge.1).filter(|end| end.is_finite());
        let (min, max) = finite.fold((DVec3::MAX, DVec3::MIN), |(min, max), end| (min.min(end), max.max(end)));
        let origin = min.midpoint(max);
        let ends = collected(edges.clone().map(|edge| edge.1.map(|end| (end - origin).as_vec3())))?;
        let (numbers, count) = numbered(context, &[Stream::packed::<f32>(bytemuck::cast_slice(&ends), 6)?])?;
        let mut owners = repeated(None, count)?;
        for (&number, (placement, _)) in numbers.iter().zip(edges) {
            let owner = &mut owners[number as usize];
            *owner = Some(if owner.is_some_and(|other| other != placement) { SHARED } else { placement });
        }
        let firsts = firsts(&numbers, count)?;
        let corners = collected(firsts.iter().map(|&edge| [2 * edge, 2 * edge + 1, 2 * edge + 1]))?;
        let mesh =
            Mesh::new(Stream::packed::<f32>(bytemuck::cast_slice(&ends), 3)?).with_indices(corners.as_flattened());
        Ok(Self {
            tree: Bvh::new(context, &mesh)?,
            origin,
            reach: ((max - min).max_element() * REACH).clamp(0.0, f32::MAX.into()) as f32,
            numbers,
            firsts,
            owners: collected(owners.into_iter().flatten())?,
            found: repeated(0, count)?,
        })
    }

    /// The distinct edges of other placements that a point lies on.
    pub fn of_others_at(&mut self, point: DVec3, placement: u32) -> Result<impl Iterator<Item = usize>> {
        let sphere = BoundingSphere { center: (point - self.origin).as_vec3(), radius: self.reach };
        let count =
            if sphere.center.is_finite() { self.tree.triangles_in_sphere(&sphere, &mut self.found)? } else { 0 };
        let owners = &self.owners;
        Ok(self.found[..count].iter().map(|&edge| edge as usize).filter(move |&edge| owners[edge] != placement))
    }
}
