//! Keeping a world's instances in step with a scene's meshes.

use std::collections::hash_map::{Entry, HashMap};
use std::sync::Arc;

use glam::{DMat4, Mat4};

use super::extent::check_instancing;
use super::skin::{skin_sets, with_pose_options};
use super::{Mesh, NodeId, Scene};
use crate::buffer::{Attribute, Indices};
use crate::geometry::{Geometry, Instances, POSITION};
use crate::kernel::{Bvh, Instance, Pose, World};
use crate::{Context, Result};

pub(super) const RIGID_LAYER: u32 = 1;
pub(super) const SKINNED_LAYER: u32 = 2;

/// A node's mesh, and one of its instances.
pub(super) type Surface = (NodeId, usize);

/// The ids and versions of all that a geometry's tree is made from.
type TreeKey = Arc<[u64]>;

fn key_of(geometry: &Geometry) -> TreeKey {
    let targets = geometry.morph_targets().iter().filter_map(|target| target.attributes.get(POSITION));
    let attributes = geometry.attribute(POSITION).into_iter().chain(skin_sets(geometry).flatten()).chain(targets);
    let of_attribute = |it: &Attribute| [it.id(), it.version(), it.offset() as u64, it.format() as u64];
    let index = geometry.index().map_or(0, Indices::id);
    let rest = [index, geometry.primitive() as u64, geometry.morph_relative().into()];
    attributes.flat_map(of_attribute).chain(rest).collect()
}

fn has_skin(geometry: &Geometry) -> bool {
    skin_sets(geometry).next().is_some()
}

fn tree_of(context: &mut Context, geometry: &Geometry) -> Result<Bvh> {
    check_instancing(geometry)?;
    let targets = Vec::from_iter(0..geometry.morph_targets().len());
    geometry.with_mesh(|mesh| match has_skin(geometry) || !targets.is_empty() {
        true => with_pose_options(geometry, &targets, false, |options| Bvh::new_skinned(context, mesh, &options)),
        false => Bvh::new(context, mesh),
    })
}

fn has_faces(mesh: &Mesh) -> bool {
    mesh.geometry.triangle_count() > 0 && mesh.materials.as_slice().iter().any(|material| material.sprite.is_none())
}

/// What the world was last told of a surface.
#[derive(Debug)]
struct Told {
    number: u32,
    update: u64,
    tree: TreeKey,
    matrix: Mat4,
    joint_matrices: Vec<Mat4>,
    morph_weights: Vec<f32>,
}

#[derive(Debug, Default)]
pub(crate) struct SceneInstances {
    trees: HashMap<TreeKey, Bvh>,
    told: HashMap<Surface, Told>,
    /// By the number of their instance.
    surfaces: Vec<Option<Surface>>,
    updates: u64,
}

impl SceneInstances {
    pub fn surface(&self, instance: u32) -> Option<Surface> {
        *self.surfaces.get(instance as usize)?
    }

    /// Nothing else may change the world.
    pub fn update(&mut self, context: &mut Context, world: &mut World, scene: &Scene) -> Result<()> {
        self.updates += 1;
        let mut keys = HashMap::new();
        for (placed, mesh) in scene.meshes().filter(|(_, mesh)| has_faces(mesh)) {
            // A hidden mesh keeps its tree.
            let key = keys.entry(Arc::as_ptr(&mesh.geometry)).or_insert_with(|| key_of(&mesh.geometry));
            if placed.visible {
                let outcome = self.update_mesh(context, world, placed.id, mesh, placed.world, key);
                outcome.map_err(|error| scene.blame(placed.id, error))?;
            }
        }
        for (_, gone) in self.told.extract_if(|_, told| told.update != self.updates) {
            self.surfaces[gone.number as usize] = None;
            world.remove(gone.number)?;
        }
        let mut earlier = std::mem::take(&mut self.trees);
        self.trees.extend(keys.values().filter_map(|key| earlier.remove_entry(key)));
        world.commit(context)
    }

    fn update_mesh(
        &mut self,
        context: &mut Context,
        world: &mut World,
        node: NodeId,
        mesh: &Mesh,
        to_world: Mat4,
        key: &TreeKey,
    ) -> Result<()> {
        let geometry = &*mesh.geometry;
        let tree = match self.trees.entry(key.clone()) {
            Entry::Occupied(known) => known.into_mut(),
            Entry::Vacant(unknown) => unknown.insert(tree_of(context, geometry)?),
        };
        let mut morph_weights = mesh.morph_weights().to_vec();
        morph_weights.resize(geometry.morph_targets().len(), 0.0);
        let joint_matrices = mesh.joint_matrices();
        let pose = Pose::default().morph_weights(&morph_weights);
        let pose = if joint_matrices.is_empty() { pose } else { pose.matrices(joint_matrices) };
        let unplaced =
            Instance::new(tree).layers(if has_skin(geometry) { SKINNED_LAYER } else { RIGID_LAYER }).pose(pose);

        let instances = Instances::of(geometry)?;
        for at in 0..instances.count {
            let matrix = to_world * DMat4::from(instances.transform(at)).as_mat4();
            let is_alike = |told: &Told| {
                told.matrix == matrix
                    && told.tree == *key
                    && told.joint_matrices == joint_matrices
                    && told.morph_weights == morph_weights
            };
            let instance = unplaced.mesh_to_world(matrix);
            let number = match self.told.get_mut(&(node, at)) {
                Some(told) if is_alike(told) => {
                    told.update = self.updates;
                    continue;
                }
                Some(told) => world.set(told.number, &instance).map(|()| told.number)?,
                None => world.add(&instance)?,
            };
            self.surfaces.resize(self.surfaces.len().max(number as usize + 1), None);
            self.surfaces[number as usize] = Some((node, at));
            let told = Told {
                number,
                update: self.updates,
                tree: key.clone(),
                matrix,
                joint_matrices: joint_matrices.to_vec(),
                morph_weights: morph_weights.clone(),
            };
            self.told.insert((node, at), told);
        }
        Ok(())
    }
}
