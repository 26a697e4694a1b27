//! Adding to a document the materials, meshes and nodes that it does not have: all of them, unless the model was read
//! from glTF.

use std::collections::hash_map::{Entry, HashMap};

use glam::DMat4;
use serde_json::{Value, json};

use super::fields::{Fields, as_size};
use super::materials::{UNLIT, describe_material, describe_sampler, media_type};
use super::pack::Data;
use super::primitives::Writer;
use super::skins::lacks_common_root;
use crate::Result;
use crate::geometry::Geometry;
use crate::io::animation::Transform;
use crate::io::material::Map;
use crate::io::{Model, Part};

impl<'a> Writer<'a, '_> {
    pub fn add_new_parts(&mut self, model: &'a Model) -> Result<()> {
        let (first_material, known) = (self.output.document.list("materials").len(), self.source.surfaces);
        self.add_materials(model)?;
        let (mut meshes, mut numbers) = (HashMap::new(), Vec::new());
        for node in &model.nodes[self.source.nodes..] {
            let mut described = match &node.transform {
                Some(transform) => describe_transform(transform),
                None => self.describe_matrix(node.matrix),
            };
            if !node.name.is_empty() {
                described["name"] = node.name.as_str().into();
            }
            if !meshes.contains_key(&node.parts) {
                let parts: Vec<_> = node.parts.iter().map(|&part| &model.parts[part]).collect();
                meshes.insert(&node.parts, self.add_mesh(&parts, |surface| first_material + surface - known)?);
            }
            if let Some(mesh) = meshes[&node.parts] {
                described["mesh"] = mesh.into();
                let targets = model.parts[node.parts[0]].geometry.morph_targets().len();
                if targets > 0 && !node.morph_weights.is_empty() {
                    described["weights"] = (0..targets).map(|at| *node.morph_weights.get(at).unwrap_or(&0.0)).collect();
                }
            }
            let document = &mut self.output.document;
            numbers.push(document.append("nodes", described));
            let number = numbers[numbers.len() - 1].into();
            match node.parent {
                Some(parent) => document["nodes"][numbers[parent - self.source.nodes]].append("children", number),
                None => shown_scene(document, &self.source.roots).append("nodes", number),
            };
        }
        if model.gltf.is_none() {
            self.add_skins(model)?;
            self.add_animations(model)?;
        }
        Ok(())
    }

    /// Puts the whole scene of a model that was not read from glTF under one node, if a skeleton needs that.
    pub fn join_roots(&mut self, model: &Model) {
        if model.gltf.is_none() && lacks_common_root(model) {
            let document = &mut self.output.document;
            let roots = document["scenes"][0]["nodes"].take();
            document["scenes"][0]["nodes"] = json!([document.append("nodes", json!({"children": roots}))]);
        }
    }

    fn add_mesh(&mut self, parts: &[&'a Part], material_of: impl Fn(usize) -> usize) -> Result<Option<usize>> {
        let mut primitives = Vec::new();
        for part in parts {
            primitives.append(&mut self.adding(part, &material_of)?);
            if part.group_names.iter().any(|name| !name.is_empty() && **name != part.name) {
                self.warnings.dropped("the names of groups", "glTF");
            }
        }
        if primitives.is_empty() {
            return Ok(None);
        }
        let mut mesh = json!({"primitives": primitives});
        if !parts[0].name.is_empty() {
            mesh["name"] = parts[0].name.as_str().into();
        }
        if let Some(names) = target_names(&parts[0].geometry) {
            mesh["extras"] = json!({"targetNames": names});
        }
        Ok(Some(self.output.document.append("meshes", mesh)))
    }

    /// A node must be a translation, a rotation and a scale.
    fn describe_matrix(&mut self, matrix: DMat4) -> Value {
        if matrix == DMat4::IDENTITY {
            return json!({});
        } else if !matrix.is_finite() {
            self.warnings.dropped("a transform that is not finite", "glTF");
            return json!({});
        }
        let transform = Transform::of(matrix);
        if !transform.matrix().abs_diff_eq(matrix, 1e-5 * transform.scale.abs().max_element()) {
            self.warnings.dropped("the shear of a node", "glTF");
        }
        describe_transform(&transform)
    }

    fn add_materials(&mut self, model: &'a Model) -> Result<()> {
        let (mut images, mut textures) = (HashMap::new(), HashMap::new());
        for surface in &model.surfaces[self.source.surfaces..] {
            surface.warn_of_renderer_settings("glTF", self.warnings);
            for (statement, _) in &surface.statements {
                let keyword = statement.split_whitespace().next().unwrap_or_default();
                self.warnings.dropped(format_args!("MTL's {keyword:?}"), "glTF");
            }
            for map in surface.maps().into_iter().flatten() {
                if let Entry::Vacant(texture) = textures.entry(map) {
                    texture.insert(self.add_texture(model, map, &mut images)?);
                }
            }
            let material = describe_material(surface, surface.maps().map(|map| textures[&map?]));
            let document = &mut self.output.document;
            if material.get("extensions").is_some() && !document.list("extensionsUsed").contains(&UNLIT.into()) {
                document.append("extensionsUsed", UNLIT.into());
            }
            document.append("materials", material);
        }
        Ok(())
    }

    fn add_texture(&mut self, model: &'a Model, map: Map, images: &mut HashMap<usize, usize>) -> Result<Option<usize>> {
        if let Entry::Vacant(entry) = images.entry(map.picture) {
            let picture = &model.pictures[map.picture];
            let bytes = picture.bytes()?;
            let is_readable = crate::io::images::pixel_count(&bytes).is_ok();
            let Some(media_type) = media_type(&bytes).filter(|_| is_readable) else {
                self.warnings.add(format!("dropped the texture {:?}: glTF holds PNG and JPEG", picture.name()));
                return Ok(None);
            };
            let view = self.output.add_view(Data::Bytes(bytes));
            let image = json!({"name": picture.name(), "mimeType": media_type, "bufferView": view});
            entry.insert(self.output.document.append("images", image));
        }
        let (document, described) = (&mut self.output.document, describe_sampler(map.sampler));
        let known = document.list("samplers").iter().position(|sampler| *sampler == described);
        let sampler = known.unwrap_or_else(|| document.append("samplers", described));
        Ok(Some(document.append("textures", json!({"sampler": sampler, "source": images[&map.picture]}))))
    }
}

fn describe_transform(Transform { translation, rotation, scale }: &Transform) -> Value {
    let rotation = rotation.to_array().map(|value| value.clamp(-1.0, 1.0));
    json!({"translation": translation.to_array(), "rotation": rotation, "scale": scale.to_array()})
}

fn target_names(geometry: &Geometry) -> Option<Vec<&str>> {
    let names: Vec<_> = geometry.morph_targets().iter().map(|target| target.name.as_str()).collect();
    names.iter().any(|name| !name.is_empty()).then_some(names)
}

/// The scene that is shown. If there is none, one is made of `roots`.
fn shown_scene<'a>(document: &'a mut Value, roots: &[usize]) -> &'a mut Value {
    if document.list("scenes").is_empty() {
        document["scene"] = document.append("scenes", json!({"nodes": roots})).into();
    }
    let shown = document.get("scene").and_then(as_size).unwrap_or(0);
    &mut document["scenes"][shown]
}
