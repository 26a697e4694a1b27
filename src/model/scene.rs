//! Between a model and a scene.

use std::collections::HashMap;
use std::sync::Arc;

use super::data::ModelNode;
use super::material::{Map, Picture, SurfaceMaterial};
use super::picture::decoding_budget;
use super::{Animator, Model, Part, PartPose};
use crate::error::ensure;
use crate::geometry::MaterialIndex;
use crate::scene::{self, DecodedImages, Material, Materials, Mesh, NodeId, Scene, Texture, UvSet};
use crate::warning::{Warning, WarningKind, Warnings};
use crate::{Context, Result};

/// Where a scene has a model's nodes, and the mesh of each of its placements.
#[derive(Debug, Default)]
pub(crate) struct SceneIds {
    nodes: Vec<NodeId>,
    pub meshes: Vec<NodeId>,
}

impl SceneIds {
    /// Gives the nodes an animator's matrices, and the meshes its poses. What was removed is skipped.
    pub fn pose(&self, scene: &mut Scene, animator: &Animator) -> Result<()> {
        let found = animator.all_poses().len();
        let needed = self.meshes.len();
        let has_nodes = animator.moved_nodes().last().is_none_or(|(node, _)| node < self.nodes.len());
        ensure!(found == needed && has_nodes, Mismatch, "the animator is of another model, with {found} placed parts");
        for (node, matrix) in animator.moved_nodes() {
            if let Ok(node) = scene.node_mut(self.nodes[node]) {
                node.matrix = matrix.as_mat4();
            }
        }
        for (pose, &id) in animator.all_poses().zip(&self.meshes) {
            let Some(mesh) = scene.node_mut(id).ok().and_then(|node| node.mesh.as_mut()) else { continue };
            pose_mesh(mesh, &pose).map_err(|error| scene.blame(id, error))?;
        }
        Ok(())
    }
}

fn pose_mesh(mesh: &mut Mesh, pose: &PartPose<'_>) -> Result<()> {
    pose.morph_weights.iter().enumerate().try_for_each(|(target, &weight)| mesh.set_morph_weight(target, weight))?;
    mesh.set_joint_matrices(pose.joint_matrices)
}

/// Where the bytes that a picture is decoded from lie, which no other picture's do while it exists.
fn source_address(picture: &Picture) -> Option<usize> {
    match picture {
        Picture::Encoded { bytes, .. } => Some(bytes.as_ptr().addr()),
        Picture::Packed(channels) => Some(Arc::as_ptr(channels).addr()),
        Picture::Decoded(_) => None,
    }
}

impl Model {
    /// The visible nodes of a scene, with their meshes and materials. It shares the scene's geometries and images,
    /// except that a skinned mesh is copied in its pose.
    pub fn from_scene(scene: &Scene) -> Self {
        let mut model = Self::default();
        let mut nodes = HashMap::new();
        let mut parts = HashMap::new();
        let mut surfaces = HashMap::new();
        let mut pictures = HashMap::new();
        for placed in scene.walk() {
            let node = placed.node;
            for (held, what) in [
                (!placed.visible, "hidden nodes"),
                (node.light.is_some(), "lights"),
                (node.camera.is_some(), "cameras"),
                (node.decals.is_some(), "rings of decals"),
            ] {
                if held && !model.source_only.iter().any(|named| named == what) {
                    model.source_only.push(what.into());
                }
            }
            if !placed.visible {
                continue;
            }
            let part = node.mesh.as_ref().map(|mesh| {
                let used = mesh.materials.as_slice().iter().map(|material| {
                    let entry = surfaces.entry(Arc::as_ptr(material));
                    Some(*entry.or_insert_with(|| model.add_surface(material, &mut pictures)))
                });
                let used: Vec<_> = used.collect();
                let geometry = match mesh.joint_matrices() {
                    [] => mesh.geometry.clone(),
                    _ => mesh.posed(&mut Context::new().single_threaded()).unwrap_or_else(|error| {
                        model
                            .warnings
                            .add(WarningKind::Dropped, format!("{}; it is at rest", scene.blame(placed.id, error)));
                        mesh.geometry.clone()
                    }),
                };
                *parts.entry((Arc::as_ptr(&geometry), used.clone())).or_insert_with(|| {
                    model.parts.push(Part { surfaces: used, ..Part::new(&node.name, geometry) });
                    model.parts.len() - 1
                })
            });
            let unskinned = node.mesh.as_ref().filter(|mesh| mesh.joint_matrices().is_empty());
            nodes.insert(placed.id, model.nodes.len());
            model.nodes.push(ModelNode {
                name: node.name.clone(),
                parent: scene.parent(placed.id).map(|parent| nodes[&parent]),
                matrix: node.matrix.as_dmat4(),
                parts: part.into_iter().collect(),
                morph_weights: unskinned.map_or_else(Vec::new, |mesh| mesh.morph_weights().to_vec()),
                ..ModelNode::default()
            });
        }
        model
    }

    pub(crate) fn add_surface(&mut self, material: &Material, pictures: &mut HashMap<u64, usize>) -> usize {
        let mut map = |texture: &Texture| {
            let image = texture.image()?;
            let picture = *pictures.entry(image.id()).or_insert_with(|| {
                self.pictures.push(Picture::Decoded(image.clone()));
                self.pictures.len() - 1
            });
            let uv_set = usize::from(texture.uv_set == UvSet::Uv1);
            Some(Map { picture, sampler: texture.sampler, uv_set, transform: texture.transform })
        };
        let mut surface = SurfaceMaterial::new(material.clone());
        surface.color_map = material.textures.first().and_then(&mut map);
        surface.material.textures.drain(..surface.color_map.iter().len());
        surface.normal_map = surface.material.normal_map.take().as_ref().and_then(&mut map);
        surface.emissive_map = surface.material.emissive_map.take().as_ref().and_then(&mut map);
        surface.metallic_roughness_map = surface.material.metallic_roughness_map.take().as_ref().and_then(&mut map);
        surface.occlusion_map = surface.material.occlusion_map.take().as_ref().and_then(&mut map);
        self.surfaces.push(surface);
        self.surfaces.len() - 1
    }

    /// Adds its nodes below `root`, or at the top, in an animator's pose. Images that are among `decoded` are shared.
    pub(super) fn build_scene(
        &self,
        scene: &mut Scene,
        root: Option<NodeId>,
        animator: &Animator,
        decoded: &mut DecodedImages,
    ) -> Result<(SceneIds, Vec<Warning>)> {
        let mut warnings = Warnings::default();
        let materials = self.materials(decoded, &mut warnings);
        let plain = Arc::new(SurfaceMaterial::plain("").material);
        let material = |surface: Option<usize>| surface.map_or(&plain, |surface| &materials[surface]).clone();
        let add = |scene: &mut Scene, parent: Option<NodeId>, node| match parent {
            Some(parent) => scene.add_child(parent, node),
            None => Ok(scene.add(node)),
        };

        let mut ids = SceneIds::default();
        let mut poses = animator.all_poses();
        for (node, is_shown) in self.nodes.iter().zip(self.shown_nodes()?) {
            let mut own = scene::Node::new(&node.name).with_matrix(node.matrix.as_mat4());
            own.visible = !node.is_hidden;
            let id = add(scene, node.parent.map(|parent| ids.nodes[parent]).or(root), own)?;
            ids.nodes.push(id);
            for pose in poses.by_ref().take(node.parts.len()) {
                let part = &self.parts[pose.part];
                let used = match part.surfaces.len() {
                    0 | 1 => Materials::Single(material(part.surface(MaterialIndex(0)))),
                    _ => Materials::List(part.surfaces.iter().copied().map(material).collect()),
                };
                let mut mesh = Mesh::new(part.geometry.clone(), used);
                pose_mesh(&mut mesh, &pose).map_err(|error| scene.blame(id, error))?;
                ids.meshes.push(if pose.skeleton.is_some() {
                    // Its joints place it, whatever its own node's matrix.
                    let mut apart = scene::Node::from(mesh).named(&part.name);
                    apart.visible = is_shown;
                    add(scene, root, apart)?
                } else if node.parts.len() == 1 {
                    scene.node_mut(id)?.mesh = Some(mesh);
                    id
                } else {
                    scene.add_child(id, scene::Node::from(mesh).named(&part.name))?
                });
            }
        }
        Ok((ids, warnings.into_vec()))
    }

    fn materials(&self, decoded: &mut DecodedImages, warnings: &mut Warnings) -> Vec<Arc<Material>> {
        let mut budget = decoding_budget(&self.pictures);
        let mut images = HashMap::new();
        let mut texture = |map: Option<Map>| {
            let Map { picture, sampler, uv_set, transform } = map?;
            let Some(&uv_set) = [UvSet::Uv, UvSet::Uv1].get(uv_set) else {
                warnings.add(
                    WarningKind::Undrawn,
                    format!("a texture is not used: it reads set {uv_set} of coordinates, and only 0 and 1 are drawn"),
                );
                return None;
            };
            let image = images.entry(picture).or_insert_with(|| {
                let picture = &self.pictures[picture];
                let failed = |error| {
                    warnings.add(WarningKind::Undrawn, format!("the texture {:?} is not used: {error}", picture.name()))
                };
                let address = source_address(picture);
                address.and_then(|address| decoded.get(address)).or_else(|| {
                    let image = picture.decode(&mut budget).map_err(failed).ok()?;
                    address.inspect(|&address| decoded.insert(address, Arc::new(picture.clone()), &image));
                    Some(image)
                })
            });
            Some(Texture { sampler, uv_set, transform, ..Texture::new(image.clone()?) })
        };
        let materials = self.surfaces.iter().map(|surface| {
            let mut material = surface.material.clone();
            material.textures.splice(..0, texture(surface.color_map));
            material.normal_map = texture(surface.normal_map);
            material.emissive_map = texture(surface.emissive_map);
            material.metallic_roughness_map = texture(surface.metallic_roughness_map);
            material.occlusion_map = texture(surface.occlusion_map);
            Arc::new(material)
        });
        materials.collect()
    }
}
