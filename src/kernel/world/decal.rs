//! One decal across every instance that its box touches.

use bytemuck::Zeroable;
use glam::{DVec3, Vec3};

use super::posed::pose_node;
use super::state::World;
use crate::context::{List, Workspace};
use crate::error::ensure;
use crate::kernel::bvh::{END, Leaf, Tree, Waiting, WideNode, leaf_len, set_lanes};
use crate::kernel::decal::{DecalOptions, Decals, LooseCorner, LooseDecal, Projector, Skins};
use crate::kernel::deform::vertex::VertexSkin;
use crate::kernel::skinned::{LEAF_FLOATS, Posture};
use crate::kernel::unit_box::UnitBox;
use crate::simd::{Lanes, Pair, Xyz, with_eight_lanes};
use crate::{Context, Result};

/// The triangles of one instance that may reach into the box.
struct Found<'a> {
    /// Each one's number in the mesh, above its place in `corners`.
    keys: List<'a, u64>,
    corners: List<'a, [[f32; 3]; 3]>,
}

impl Found<'_> {
    #[inline(always)]
    fn add(&mut self, leaf: &Leaf<'_>, lanes: u32) -> Result<()> {
        for lane in set_lanes(lanes) {
            self.keys.push(u64::from(leaf.triangles[lane]) << 32 | self.corners.len() as u64)?;
            self.corners.push(leaf.triangle(lane).map(Into::into))?;
        }
        Ok(())
    }

    #[inline(always)]
    fn find<V: Pair>(&mut self, tree: &Tree, posture: Option<&Posture<'_>>, unit_box: &UnitBox) -> Result<()> {
        self.keys.clear();
        self.corners.clear();
        let Some((skin, posture)) = tree.skin.as_ref().zip(posture) else {
            let mut outcome = Ok(());
            tree.visit_near::<V>(
                unit_box,
                #[inline(always)]
                |leaf, lanes| self.add(leaf, lanes).unwrap_or_else(|error| outcome = Err(error)),
            );
            return outcome;
        };
        let mut node = WideNode::zeroed();
        let mut corners = [0.0; LEAF_FLOATS];
        let mut waiting = Waiting::new();
        waiting.push(0, 0);
        loop {
            match waiting.pop() {
                (END, _) => return Ok(()),
                (key, child) if leaf_len(key) == 0 => {
                    pose_node::<V>(skin, posture, child, &mut node);
                    let [min, max] = node.boxes::<V>();
                    for lane in set_lanes(min.x.at_most(max.x).bitmask() & !unit_box.misses(min, max).bitmask()) {
                        waiting.push(node.tags[lane], node.children[lane]);
                    }
                }
                (key, child) => {
                    let first = skin.pose_leaf::<V>(posture, child, &mut corners) as usize;
                    let leaf = Leaf::new(&corners, &tree.order()[first..][..leaf_len(key)]);
                    let common = unit_box.outside_bits::<V>(leaf.corner(0))
                        & unit_box.outside_bits(leaf.corner(1))
                        & unit_box.outside_bits(leaf.corner(2));
                    self.add(&leaf, leaf.left_by(common.equal_bits(V::zero()) ^ V::splat_bits(!0)))?;
                }
            }
        }
    }
}

impl World {
    /// Clips every instance that a projector's box touches, posed ones included. The result is in the context's scratch,
    /// by instance and then by triangle.
    ///
    /// With [`mesh_space`](DecalOptions::mesh_space), each piece is in its instance's own space, and a posed
    /// instance's piece is at rest, ready to be skinned with it. Normals are those of the mesh that a tree was made from,
    /// or else its faces'.
    pub fn decal<'a>(
        &'a self,
        context: &'a mut Context,
        projector: &Projector,
        options: &DecalOptions<'_>,
    ) -> Result<Decals<'a>> {
        self.decal_with(context, projector, options, true)
    }

    pub(crate) fn decal_with<'a>(
        &'a self,
        context: &'a mut Context,
        projector: &Projector,
        options: &DecalOptions<'_>,
        has_normals: bool,
    ) -> Result<Decals<'a>> {
        let is_unplaced = projector.mesh_to_world == glam::DMat4::IDENTITY;
        ensure!(is_unplaced, Argument, "the projector has a mesh_to_world, but a world's instances have their own");
        let _reading = self.read()?;
        let Workspace { tier, mut scratch, .. } = context.workspace();
        let mut decal = LooseDecal::new(tier, &mut scratch, projector, options, has_normals)?;
        let mut instances = scratch.list()?;
        let mut found = Found { keys: scratch.list()?, corners: scratch.list()? };
        let mut triangles = scratch.list::<[LooseCorner; 3]>()?;
        with_eight_lanes!(tier, L => self.instances_near::<<L as Lanes>::Pair>(decal.world_bounds(), &mut instances))?;
        instances.as_mut_slice().sort_unstable();
        let needs_points = has_normals || options.indexed || options.is_mesh_space();
        for &number in instances.into_slice() {
            let placed = &self.placed[number];
            let slot = &self.slots[number];
            if placed.layers & options.layer_mask() == 0 {
                continue;
            }
            let Some(frame) = decal.place(placed.to_world(slot)) else { continue };
            // SAFETY: the world is committed and being read.
            let tree = unsafe { placed.tree() };
            let posture = placed.is_posed.then(|| slot.pose.posture());
            let unit_box = frame.unit_box();
            with_eight_lanes!(tier, L => found.find::<<L as Lanes>::Pair>(tree, posture.as_ref(), &unit_box))?;
            found.keys.as_mut_slice().sort_unstable();
            let posed = found.corners.as_mut_slice();
            let corners = Corners { tree, posture, has_normals, needs_points, is_mesh_space: options.is_mesh_space() };
            let may_mirror = posture.is_some_and(|posture| posture.may_mirror());
            let is_mirrored = |key: &u64| may_mirror && corners.is_mirrored((key >> 32) as u32);
            for keys in found.keys.as_mut_slice().chunk_by(|one, other| is_mirrored(one) == is_mirrored(other)) {
                let is_mirrored = is_mirrored(&keys[0]);
                triangles.clear();
                for &key in keys {
                    triangles.push(corners.of((key >> 32) as u32, posed[key as u32 as usize], is_mirrored))?;
                }
                let frame = if is_mirrored { frame.inside_out(!options.is_mesh_space()) } else { frame };
                decal.cut(&frame, number, triangles.as_mut_slice(), placed.is_posed)?;
            }
        }
        Ok(decal.finish(self))
    }

    #[inline(always)]
    fn instances_near<V: Pair>(&self, bounds: [DVec3; 2], instances: &mut List<'_, u32>) -> Result<()> {
        // Rounding keeps the order of numbers, so boxes that touch still do.
        let [least, greatest] = [Xyz::<V>::splat(bounds[0].as_vec3().into()), Xyz::splat(bounds[1].as_vec3().into())];
        let mut waiting = Waiting::new();
        waiting.push(0, 0);
        loop {
            match waiting.pop() {
                (END, _) => return Ok(()),
                (key, instance) if leaf_len(key) > 0 => instances.push(instance)?,
                (_, child) => {
                    let node = &self.top.nodes[child as usize];
                    let [min, max] = node.boxes::<V>();
                    let reaches = min.x.at_most(greatest.x) & min.y.at_most(greatest.y) & min.z.at_most(greatest.z);
                    let touches = least.x.at_most(max.x) & least.y.at_most(max.y) & least.z.at_most(max.z);
                    for lane in set_lanes((reaches & touches & min.x.at_most(max.x)).bitmask()) {
                        waiting.push(node.tags[lane], node.children[lane]);
                    }
                }
            }
        }
    }
}

/// What the cut needs of one instance's triangles.
struct Corners<'a> {
    tree: &'a Tree,
    posture: Option<Posture<'a>>,
    has_normals: bool,
    needs_points: bool,
    is_mesh_space: bool,
}

impl Corners<'_> {
    /// As in a scene, a triangle goes by its first vertex.
    fn is_mirrored(&self, triangle: u32) -> bool {
        let posed = self.tree.skin.as_ref().zip(self.posture);
        posed.is_some_and(|(skin, posture)| posture.mirrors(&skin.points, skin.points.of_triangle(triangle)[0]))
    }

    #[inline(always)]
    fn of(&self, triangle: u32, posed: [[f32; 3]; 3], is_mirrored: bool) -> [LooseCorner; 3] {
        let mut corners = posed.map(|posed| LooseCorner { posed, triangle, ..Zeroable::zeroed() });
        if let Some(skin) = self.tree.skin.as_ref().filter(|_| self.needs_points) {
            for (corner, point) in corners.iter_mut().zip(skin.points.of_triangle(triangle)) {
                corner.vertex = point;
                corner.rest = skin.points.at_rest(point);
            }
        }
        if self.has_normals {
            let normals = self.normals(&corners, is_mirrored);
            corners.iter_mut().zip(normals).for_each(|(corner, normal)| corner.normal = normal);
        }
        corners
    }

    #[inline(always)]
    fn normals(&self, corners: &[LooseCorner; 3], is_mirrored: bool) -> [[f32; 3]; 3] {
        let Some(normals) = self.tree.normals.as_ref().and_then(|all| all.of_triangle(corners[0].triangle as usize))
        else {
            let at_rest = self.is_mesh_space && self.posture.is_some();
            let [a, b, c] =
                corners.map(|corner| Vec3::from(if at_rest { corner.rest } else { corner.posed }).as_dvec3());
            let outward = if is_mirrored && !at_rest { -1.0 } else { 1.0 };
            // Adding zero leaves one kind of zero, so that the triangles of a flat wall can share vertices.
            return [((b - a).cross(c - a).normalize_or_zero().as_vec3() * outward + 0.0).into(); 3];
        };
        match self.tree.skin.as_ref().zip(self.posture).filter(|_| !self.is_mesh_space) {
            Some((skin, posture)) => posture.turn(&skin.points, corners.map(|corner| corner.vertex), normals),
            None => normals,
        }
    }
}

impl Skins for World {
    fn joint_count(&self) -> u32 {
        self.joint_limit
    }

    fn corners(&self, instance: u32, triangle: u32) -> Option<[VertexSkin; 3]> {
        // SAFETY: the decal borrows the committed world, and a skinned tree is never refitted.
        let tree = self.placed[instance].is_skinned.then(|| unsafe { self.placed[instance].tree() })?;
        let points = &tree.skin.as_ref()?.points;
        points.has_joints().then(|| points.of_triangle(triangle).map(|point| points.skin_of(point)))
    }
}
