//! Adding to a document the materials, meshes and nodes that it does not have: all of them, unless the model was read
//! from glTF.

use std::borrow::Cow;
use std::collections::hash_map::{Entry, HashMap};

use glam::DMat4;
use serde_json::{Value, json};

use super::fields::{Fields, as_size};
use super::materials::{describe_material, describe_sampler, media_type};
use super::pack::Data;
use super::primitives::Writer;
use super::skins::lacks_common_root;
use crate::Result;
use crate::animation::Transform;
use crate::geometry::Geometry;
use crate::model::arrays::{Budget, check_room_at};
use crate::model::images::pixel_count;
use crate::model::material::{Map, Picture};
use crate::model::picture::decoding_budget;
use crate::model::{Model, Part};
use crate::warning::WarningKind;

impl<'a> Writer<'a, '_> {
    pub fn add_new_parts(&mut self, model: &'a Model) -> Result<()> {
        let (first_material, known) = (self.output.document.list("materials").len(), self.source.surfaces);
        self.add_materials(model)?;
        let (mut meshes, mut numbers) = (HashMap::new(), Vec::new());
        for node in &model.nodes[self.source.nodes..] {
            check_room_at(numbers.len())?;
            let mut described = match &node.transform {
                Some(transform) => describe_transform(transform),
                None => self.describe_matrix(node.matrix),
            };
            if !node.name.is_empty() {
                described["name"] = node.name.as_str().into();
            }
            if !meshes.contains_key(&node.parts) {
                let parts: Vec<_> = node.parts.iter().map(|&part| &model.parts[part]).collect();
                meshes.insert(&node.parts, self.add_mesh(model, &parts, |surface| first_material + surface - known)?);
            }
            // Nothing renumbers the meshes of a new document, or looks at them again unless it has skins or is packed.
            if model.gltf.is_none() && model.skeletons.is_empty() && model.packing.is_none() {
                self.output.seal()?;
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

    fn add_mesh(
        &mut self,
        model: &Model,
        parts: &[&'a Part],
        material_of: impl Fn(usize) -> usize,
    ) -> Result<Option<usize>> {
        let mut primitives = Vec::new();
        for part in parts {
            primitives.append(&mut self.adding(part, &material_of)?);
            if model.own_group_names(part).any(|name| name != part.name) {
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
        Ok(Some(self.output.append("meshes", mesh)))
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
        let (mut images, mut textures, mut budget) = (HashMap::new(), HashMap::new(), decoding_budget(&model.pictures));
        for surface in &model.surfaces[self.source.surfaces..] {
            surface.warn_of_renderer_settings("glTF", self.warnings);
            for statement in surface.statements.iter().filter(|statement| !statement.is_mapped) {
                let keyword = statement.text.split_whitespace().next().unwrap_or_default();
                self.warnings.add(WarningKind::Dropped, format!("dropped MTL's {keyword:?}"));
            }
            for map in surface.maps().into_iter().flatten() {
                if let Entry::Vacant(texture) = textures.entry((map.picture, map.sampler)) {
                    let picture = &model.pictures[map.picture];
                    let image = *images.entry(map.picture).or_insert_with(|| self.add_image(picture, &mut budget));
                    texture.insert(image.map(|image| self.add_texture(map, image)));
                }
            }
            let numbers = surface.maps().map(|map| map.and_then(|map| textures[&(map.picture, map.sampler)]));
            let (material, extensions) = describe_material(surface, numbers);
            let document = &mut self.output.document;
            for extension in extensions {
                if !document.list("extensionsUsed").iter().any(|used| used == extension) {
                    document.append("extensionsUsed", extension.into());
                }
            }
            document.append("materials", material);
        }
        Ok(())
    }

    /// PNG and JPEG files go in as they are, and anything else as a PNG.
    fn add_image(&mut self, picture: &'a Picture, budget: &mut Budget) -> Option<usize> {
        let bytes = match picture {
            Picture::Encoded { bytes, .. } if matches!(media_type(bytes), Some("image/png" | "image/jpeg")) => {
                pixel_count(bytes).map(|_| Cow::Borrowed(&**bytes))
            }
            // Only the PNG is kept, so the pixels of one picture do not count against the next.
            _ => picture.png(&mut budget.times(1)).and_then(|png| budget.spend(png.len(), 1).map(|()| png.into())),
        };
        let dropped = |error| {
            self.warnings.add(WarningKind::Dropped, format!("dropped the texture {:?}: {error}", picture.name()))
        };
        let bytes = bytes.map_err(dropped).ok()?;
        let (media_type, view) = (media_type(&bytes), self.output.add_view(Data::Bytes(bytes)));
        let image = json!({"name": picture.name(), "mimeType": media_type, "bufferView": view});
        Some(self.output.document.append("images", image))
    }

    fn add_texture(&mut self, map: Map, image: usize) -> usize {
        let (document, described) = (&mut self.output.document, describe_sampler(map.sampler));
        let known = document.list("samplers").iter().position(|sampler| *sampler == described);
        let sampler = known.unwrap_or_else(|| document.append("samplers", described));
        document.append("textures", json!({"sampler": sampler, "source": image}))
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
