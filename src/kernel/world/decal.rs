//! One decal across every instance that its box touches.

use bytemuck::Zeroable;
use glam::{DVec3, Mat3, Vec3};

use super::posed::pose_node;
use super::state::World;
use crate::context::{List, Workspace};
use crate::error::ensure;
use crate::kernel::bvh::{END, Leaf, Tree, WIDTH, Waiting, WideNode, leaf_len, set_lanes};
use crate::kernel::decal::{Corners, DecalOptions, Decals, LooseDecal, LooseTriangles, Projector, Skins};
use crate::kernel::deform::vertex::VertexSkin;
use crate::kernel::skinned::{LEAF_FLOATS, Posture, Skin, Vertices};
use crate::kernel::unit_box::UnitBox;
use crate::simd::{Baseline, Lanes, Pair, Quad, Xyz, each, with_eight_lanes};
use crate::{Context, Result};

/// The triangles of one instance that may reach into the box.
struct Found<'a> {
    /// Each one's number in the mesh.
    numbers: List<'a, u32>,
    corners: List<'a, Corners>,
}

impl Found<'_> {
    /// Every lane is written, and one that is not chosen is written over, so that nothing branches.
    #[inline(always)]
    fn add<V: Pair>(&mut self, leaf: &Leaf<'_>, chosen: u32) -> Result<()> {
        if chosen == 0 {
            return Ok(());
        }
        let mut count = 0;
        let places: [usize; WIDTH] = each(|lane| {
            let place = count;
            count += (chosen >> lane & 1) as usize;
            place
        });
        let numbers = self.numbers.spare(WIDTH)?;
        for (&place, &number) in places.iter().zip(leaf.triangles) {
            numbers[place % WIDTH].write(number);
        }
        let corners = self.corners.spare(WIDTH)?.as_mut_ptr().cast::<[f32; 4]>();
        for side in 0..3 {
            let Xyz { x, y, z } = leaf.corner::<V>(side);
            for half in 0..2 {
                let [x, y, z] = each(|axis| Baseline::new([x, y, z][axis].halves()[half].to_array()));
                Baseline::to_items(
                    [x, y, z, z],
                    // SAFETY: a lane's place is below `WIDTH`.
                    #[inline(always)]
                    |lane, item| unsafe { corners.add(3 * places[4 * half + lane] + side).write(item.to_array()) },
                );
            }
        }
        // SAFETY: each chosen lane is one of the leaf's triangles, and was written.
        unsafe {
            self.numbers.assume_pushed(count);
            self.corners.assume_pushed(count);
        }
        Ok(())
    }

    #[inline(always)]
    fn find<V: Pair>(&mut self, tree: &Tree, posture: Option<&Posture<'_>>, unit_box: &UnitBox) -> Result<()> {
        self.numbers.clear();
        self.corners.clear();
        let Some((skin, posture)) = tree.skin.as_ref().zip(posture) else {
            let mut outcome = Ok(());
            tree.visit_near::<V>(
                unit_box,
                #[inline(always)]
                |leaf, lanes| self.add::<V>(leaf, lanes).unwrap_or_else(|error| outcome = Err(error)),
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
                    self.add::<V>(&leaf, leaf.left_by(common.equal_bits(V::zero()) ^ V::splat_bits(!0)))?;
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
        let mut found = Found { numbers: scratch.list()?, corners: scratch.list()? };
        let mut keys = scratch.list()?;
        let mut rest = scratch.list()?;
        let mut normals = scratch.list()?;
        with_eight_lanes!(tier, L => self.instances_near::<<L as Lanes>::Pair>(decal.world_bounds(), &mut instances))?;
        instances.as_mut_slice().sort_unstable();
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
            let numbers = &*found.numbers.as_mut_slice();
            let posed = &*found.corners.as_mut_slice();
            let piece = Piece::new(tree, posture, options.is_mesh_space());
            rest.clear();
            if piece.is_at_rest {
                rest.extend(numbers.iter().map(|&triangle| piece.at_rest(triangle)))?;
            }
            let rest = piece.is_at_rest.then_some(&*rest.as_mut_slice());
            normals.clear();
            if has_normals {
                let surface = numbers.iter().zip(rest.unwrap_or(posed));
                normals.extend(surface.map(|(&triangle, corners)| piece.normals(triangle, corners)))?;
            }
            let normals = has_normals.then_some(&*normals.as_mut_slice());
            let triangles = LooseTriangles {
                numbers,
                posed,
                rest,
                normals,
                vertices_of: &|triangle| Vertices::of_triangle(tree.vertices.as_ref(), triangle),
            };
            keys.clear();
            keys.extend(numbers.iter().enumerate().map(|(place, &triangle)| u64::from(triangle) << 32 | place as u64))?;
            keys.as_mut_slice().sort_unstable();
            let is_mirrored = |key: &u64| piece.is_mirrored((key >> 32) as u32);
            for keys in keys.as_mut_slice().chunk_by(|one, other| is_mirrored(one) == is_mirrored(other)) {
                let frame = if is_mirrored(&keys[0]) { frame.inside_out(!options.is_mesh_space()) } else { frame };
                decal.cut(&frame, number, &triangles, keys.iter().map(|&key| key as u32))?;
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

/// What the cut needs of one instance's triangles, beside their posed corners.
struct Piece<'a> {
    tree: &'a Tree,
    posed: Option<(&'a Skin, Posture<'a>)>,
    may_mirror: bool,
    is_at_rest: bool,
}

impl<'a> Piece<'a> {
    fn new(tree: &'a Tree, posture: Option<Posture<'a>>, is_mesh_space: bool) -> Self {
        let posed = tree.skin.as_ref().zip(posture);
        let may_mirror = posture.is_some_and(|posture| posture.may_mirror());
        Self { tree, posed, may_mirror, is_at_rest: is_mesh_space && posed.is_some() }
    }

    #[inline(always)]
    fn points(&self, triangle: u32) -> [u32; 3] {
        self.tree.skin.as_ref().map_or([0; 3], |skin| skin.points.of_triangle(triangle))
    }

    /// As in a scene, a triangle goes by its first vertex.
    #[inline(always)]
    fn is_mirrored(&self, triangle: u32) -> bool {
        self.may_mirror
            && self.posed.is_some_and(|(skin, posture)| posture.mirrors(&skin.points, self.points(triangle)[0]))
    }

    #[inline(always)]
    fn at_rest(&self, triangle: u32) -> Corners {
        padded(
            self.posed.map_or([[0.0; 3]; 3], |(skin, _)| self.points(triangle).map(|point| skin.points.at_rest(point))),
        )
    }

    /// `corners` are those that the piece is made of.
    #[inline(always)]
    fn normals(&self, triangle: u32, corners: &Corners) -> Corners {
        let Some(normals) = self.tree.vertices.as_ref().and_then(|all| all.normals_of(triangle)) else {
            let [a, b, c] = corners.map(|corner| Vec3::from_slice(&corner).as_dvec3());
            let outward = if !self.is_at_rest && self.is_mirrored(triangle) { -1.0 } else { 1.0 };
            // Adding zero leaves one kind of zero, so that the triangles of a flat wall can share vertices.
            return padded([((b - a).cross(c - a).normalize_or_zero().as_vec3() * outward + 0.0).into(); 3]);
        };
        let Some((skin, posture)) = self.posed.filter(|_| !self.is_at_rest) else { return padded(normals) };
        let points = self.points(triangle);
        padded(each(|side| skin.pose_normal(&posture, points[side], normals[side].into()).into()))
    }
}

#[inline(always)]
fn padded(vectors: [[f32; 3]; 3]) -> Corners {
    vectors.map(|[x, y, z]| [x, y, z, 0.0])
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

    fn turns(&self, instance: u32, triangle: u32) -> [Mat3; 3] {
        // SAFETY: as above.
        let Some(skin) = &unsafe { self.placed[instance].tree() }.skin else { return [Mat3::IDENTITY; 3] };
        let posture = self.slots[instance].pose.posture();
        skin.points.of_triangle(triangle).map(|point| posture.turn_at(&skin.points, point))
    }
}
