//! Between a model and a scene.

use std::collections::HashMap;
use std::sync::Arc;

use super::arrays::Budget;
use super::data::ModelNode;
use super::flatten::{Placement, array_bytes};
use super::material::{Map, Picture, SurfaceMaterial};
use super::picture::decoding_budget;
use super::pose::skinned;
use super::{Model, Part};
use crate::Result;
use crate::geometry::MaterialIndex;
use crate::scene::{self, Material, Materials, Mesh, NodeId, Scene, Texture, UvSet};
use crate::warning::{Warning, WarningKind, Warnings};

/// Where a scene has a model's nodes, and the mesh of each of its placements.
#[derive(Debug, Default)]
pub(crate) struct SceneIds {
    pub nodes: Vec<NodeId>,
    pub meshes: Vec<NodeId>,
}

impl Model {
    /// The visible nodes of a scene, with their meshes and materials. It shares the scene's geometries and images.
    pub fn from_scene(scene: &Scene) -> Self {
        let mut model = Self::default();
        let (mut nodes, mut parts) = (HashMap::new(), HashMap::new());
        let (mut surfaces, mut pictures) = (HashMap::new(), HashMap::new());
        for placed in scene.walk() {
            let node = placed.node;
            for (held, what) in [
                (!placed.visible, "hidden nodes"),
                (node.light.is_some(), "lights"),
                (node.camera.is_some(), "cameras"),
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
                *parts.entry((Arc::as_ptr(&mesh.geometry), used.clone())).or_insert_with(|| {
                    model.parts.push(Part { surfaces: used, ..Part::new(&node.name, mesh.geometry.clone()) });
                    model.parts.len() - 1
                })
            });
            nodes.insert(placed.id, model.nodes.len());
            model.nodes.push(ModelNode {
                name: node.name.clone(),
                parent: scene.parent(placed.id).map(|parent| nodes[&parent]),
                matrix: node.matrix.as_dmat4(),
                parts: part.into_iter().collect(),
                morph_weights: node.mesh.as_ref().map_or_else(Vec::new, |mesh| mesh.morph_weights().to_vec()),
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

    /// Its node tree, ready to draw, and a warning for each image that could not be decoded.
    ///
    /// The scene shares the model's geometries, except that a skinned one is copied in the pose of its joints.
    pub fn to_scene(&self) -> Result<(Scene, Vec<Warning>)> {
        self.build_scene().map(|(scene, _, warnings)| (scene, warnings))
    }

    pub(crate) fn build_scene(&self) -> Result<(Scene, SceneIds, Vec<Warning>)> {
        let mut warnings = Warnings::default();
        let materials = self.materials(&mut warnings);
        let plain = Arc::new(SurfaceMaterial::plain("").material);
        let material = |surface: Option<usize>| surface.map_or(&plain, |surface| &materials[surface]).clone();

        let mut posed_copies = Budget::new(self.parts.iter().map(|part| array_bytes(&part.geometry) as u64).sum(), 8);
        let (mut scene, mut ids, mut placements) = (Scene::new(), SceneIds::default(), self.placements());
        for node in &self.nodes {
            let own = scene::Node::new(&node.name).with_matrix(node.matrix.as_mat4());
            let id = match node.parent {
                Some(parent) => scene.add_child(ids.nodes[parent], own)?,
                None => scene.add(own),
            };
            ids.nodes.push(id);
            for Placement { part, joints, .. } in placements.by_ref().take(node.parts.len()) {
                let posed = joints.map(|joints| skinned(&part.geometry, &joints).map(Arc::new)).transpose()?;
                posed_copies.spend(posed.as_deref().map_or(0, array_bytes), 1)?;
                let used = match part.surfaces.len() {
                    0 | 1 => Materials::Single(material(part.surface(MaterialIndex(0)))),
                    _ => Materials::List(part.surfaces.iter().copied().map(material).collect()),
                };
                let mut mesh = Mesh::new(posed.clone().unwrap_or_else(|| part.geometry.clone()), used);
                for (target, &weight) in node.morph_weights.iter().enumerate().take(mesh.geometry.morph_targets().len())
                {
                    mesh.set_morph_weight(target, weight)?;
                }
                ids.meshes.push(if posed.is_some() {
                    scene.add(scene::Node::from(mesh).named(&part.name))
                } else if node.parts.len() == 1 {
                    scene.node_mut(id)?.mesh = Some(mesh);
                    id
                } else {
                    scene.add_child(id, scene::Node::from(mesh).named(&part.name))?
                });
            }
        }
        Ok((scene, ids, warnings.into_vec()))
    }

    fn materials(&self, warnings: &mut Warnings) -> Vec<Arc<Material>> {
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
                picture.decode(&mut budget).map_err(failed).ok()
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
