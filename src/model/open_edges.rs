//! Finding where a vertex of a placed part lies on an open edge.

use glam::{DVec3, Vec3};

use crate::buffer::Stream;
use crate::buffer::arrays::{collected, repeated};
use crate::geometry::alike::{firsts, numbered};
use crate::kernel::{Bvh, Mesh};
use crate::math::BoundingSphere;
use crate::{Context, Result};

/// Meshes meet within this share of the model's size.
const REACH: f64 = 2e-5;
/// A mesh touches itself only within this share of the edge's length, or all of a small prop's vertices would.
const OWN_REACH: f32 = 1e-3;
/// With more edges than this at the average point, or more leaves of long edges around it, searching would take time in the
/// square of their number.
const MOST_FOUND: usize = 64;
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
    ends: Vec<[Vec3; 2]>,
    found: Vec<u32>,
    /// How many more edges and leaves its searches may find.
    credit: usize,
}

impl OpenEdges {
    /// Each edge is its placement's number, and its ends in the world. `most_reach` is in metres, and holds as far as an f32 can tell.
    pub fn new(
        context: &mut Context,
        edges: impl Iterator<Item = (u32, [DVec3; 2])> + Clone,
        most_reach: f64,
    ) -> Result<Self> {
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
        let size = (max - min).max_element();
        Ok(Self {
            tree: Bvh::new(context, &mesh)?,
            origin,
            reach: (size * REACH).min(most_reach.max(size / 2e6)).clamp(0.0, f32::MAX.into()) as f32,
            ends: collected(firsts.iter().map(|&edge| ends[edge as usize]))?,
            credit: MOST_FOUND * count + (1 << 18),
            numbers,
            firsts,
            owners: collected(owners.into_iter().flatten())?,
            found: repeated(0, count)?,
        })
    }

    /// The distinct edges that a placement's vertex lies on, and is no end of. Those of its own placement count only
    /// `with_own`. `None` when the search gives up.
    pub fn touching(
        &mut self,
        vertex: DVec3,
        placement: u32,
        with_own: bool,
    ) -> Result<Option<impl Iterator<Item = usize>>> {
        let point = (vertex - self.origin).as_vec3();
        let sphere = BoundingSphere { center: point, radius: self.reach };
        let listed = point.is_finite().then(|| self.tree.list_in_sphere(&sphere, &mut self.found)).transpose()?;
        let (count, leaves) = listed.map_or((0, 0), |listed| (listed.count, listed.leaves));
        let Some(credit) = (self.credit + MOST_FOUND).checked_sub(count.max(leaves)) else { return Ok(None) };
        self.credit = credit;
        let Self { owners, ends, found, .. } = &*self;
        let touches = move |&edge: &usize| {
            let [from, to] = ends[edge];
            let share = ((point - from).dot(to - from) / from.distance_squared(to)).clamp(0.0, 1.0);
            owners[edge] != placement
                || with_own
                    && point != from
                    && point != to
                    && point.distance(from.lerp(to, share)) <= OWN_REACH * from.distance(to)
        };
        Ok(Some(found[..count].iter().map(|&edge| edge as usize).filter(touches)))
    }
}
