//! Writing a part as primitives. What has not changed since it was read keeps its accessor.

use std::borrow::Cow;
use std::collections::{HashMap, HashSet};

use serde_json::{Map, Value, json};

use super::Source;
use super::accessor::Decoder;
use super::extensions::{Losses, animate_copy, drop_stale, visit_materials};
use super::fields::{Fields, as_size};
use super::materials::{retain_textures, uv_set};
use super::pack::{Output, extremes};
use super::repair::{Rules, Semantics, complete_sets, repair_weights};
use super::semantics::{flipped, floats, kind_and_set, semantic_of, unflipped};
use super::source::{Origin, Topology, stamp, stamps};
use crate::Result;
use crate::buffer::{Attribute, Format};
use crate::error::ensure;
use crate::geometry::{Attributes, Geometry, MaterialIndex};
use crate::model::Part;
use crate::model::arrays::{Budget, check_room};
use crate::model::flatten::as_list;
use crate::model::part::{corners_per_element, runs};
use crate::warning::{WarningKind, Warnings};

pub(super) struct Writer<'a, 'w> {
    pub output: Output<'a>,
    pub source: &'a Source,
    pub warnings: &'w mut Warnings,
    /// The material to use for one whose primitive has only this many sets of texture coordinates.
    pub fitted_materials: HashMap<(usize, usize), usize>,
    pub dropped_extensions: HashSet<String>,
}

impl<'a> Writer<'a, '_> {
    /// The primitives that take the place of those that the part was read from.
    pub fn replacing(&mut self, part: &'a Part, origin: &Origin) -> Result<Vec<Value>> {
        let old = &self.source.document["meshes"][origin.mesh].list("primitives")[origin.primitives.clone()];
        let (had, has) = (old[0].list("targets").len(), part.geometry.morph_targets().len());
        ensure!(had == has, Mismatch, "mesh {:?} has {has} morph targets, but its weights are for {had}", part.name);
        let keeps_topology = origin.topology.as_ref().is_some_and(|old| *old == Topology::of(&part.geometry));
        let keeps_topology = keeps_topology && part.geometry.vertex_count() > 0;
        if keeps_topology && origin.picked.as_ref().is_some_and(|old| *old == stamps(&part.geometry)) {
            return Ok(old.to_vec());
        }
        let vertex_order = !keeps_topology || origin.picked.is_some();
        let primitives = match vertex_order {
            false => old.to_vec(),
            true => self.with_indices(part, |index| {
                let mut primitive = old.get(index.0 as usize).unwrap_or(&old[0]).clone();
                primitive.remove("mode");
                primitive
            })?,
        };
        let mut primitives = self.with_vertices(part, &old[0], primitives)?;
        let lacks = |key: &String| primitives.first().is_some_and(|new| new["attributes"].get(key).is_none());
        let is_named = |key: &String| key.starts_with('_') || key.starts_with("TEXCOORD");
        let attributes = old[0]["attributes"].members().any(|(key, _)| is_named(key) && lacks(key));
        for owner in primitives.iter_mut().chain([&mut self.output.document["meshes"][origin.mesh]]) {
            drop_stale(owner, Losses { vertex_order, attributes }, &mut self.dropped_extensions, self.warnings);
        }
        Ok(primitives)
    }

    /// The primitives of a part that the document does not have.
    pub fn adding(&mut self, part: &'a Part, material_of: impl Fn(usize) -> usize) -> Result<Vec<Value>> {
        let primitives = self.with_indices(part, |index| match part.surface(index) {
            Some(surface) => json!({"material": material_of(surface)}),
            None => json!({}),
        })?;
        self.with_vertices(part, &Value::Null, primitives)
    }

    /// A primitive for each run, made from `template`, with its mode and indices.
    fn with_indices(&mut self, part: &Part, template: impl Fn(MaterialIndex) -> Value) -> Result<Vec<Value>> {
        let list = as_list(&part.geometry)?;
        let runs = runs(&list);
        check_room(runs.len(), 8 << 10)?;
        let primitives = runs.into_iter().map(|run| {
            let mut primitive = template(run.group.map_or_else(MaterialIndex::default, |group| group.1));
            let old = primitive.remove("indices").as_ref().and_then(as_size);
            if list.index().is_some() || run.slots.len() < list.vertex_count() {
                let least = match old.and_then(|old| as_size(&self.source.document["accessors"][old]["componentType"]))
                {
                    Some(5121) => Format::U8,
                    Some(5125) => Format::U32,
                    _ => Format::U16,
                };
                let least = if part.is_cooked { Format::U16 } else { least };
                let lods = part.lods().map(|lod| {
                    let slots = Some(lod.slots(&run.slots)).filter(|slots| !slots.is_empty())?;
                    Some(self.output.add_indices(Some(&lod.index), slots, least))
                });
                if let Some(lods) = Some(lods.collect::<Vec<_>>()).filter(|lods| !lods.is_empty()) {
                    primitive[super::compact::LODS] = lods.into();
                }
                let accessor = self.output.add_indices(list.index(), run.slots, least);
                primitive["indices"] = self.inheriting(accessor, old).into();
            }
            primitive["mode"] = [0, 1, 4][corners_per_element(&list) - 1].into();
            primitive
        });
        Ok(primitives.collect())
    }

    /// Gives a new accessor the name and the extras of the one that it replaces.
    fn inheriting(&mut self, accessor: usize, old: Option<usize>) -> usize {
        let old = old.map_or(&Value::Null, |old| &self.source.document["accessors"][old]);
        for (key, value) in old.members().filter(|(key, _)| ["name", "extras", "extensions"].contains(&key.as_str())) {
            self.output.accessor_mut(accessor)[key] = value.clone();
        }
        accessor
    }

    fn with_vertices(&mut self, part: &'a Part, old: &Value, mut primitives: Vec<Value>) -> Result<Vec<Value>> {
        let geometry: &'a Geometry = &part.geometry;
        if primitives.is_empty() {
            if geometry.vertex_count() > 0 {
                self.warnings.dropped("vertices that draw nothing", "glTF");
            }
            return Ok(primitives);
        }
        if geometry.is_instanced() {
            self.warnings.dropped("instancing and its attributes", "a glTF primitive");
        }
        let quantized = self.output.document.list("extensionsUsed").iter().any(|name| name == "KHR_mesh_quantization");
        let rules = Rules { geometry, quantized, in_target: false };
        let mut attributes = self.prepared(geometry.attributes(), &rules, &old["attributes"])?;
        complete_sets(&mut attributes, geometry.vertex_count(), self.warnings)?;
        repair_weights(&mut attributes, self.warnings)?;
        let uv_sets = attributes.iter().filter(|entry| kind_and_set(&entry.0).0 == "TEXCOORD").count();
        let attributes = self.accessors(attributes, &old["attributes"])?;

        let (rules, mut targets) = (Rules { in_target: true, ..rules }, Vec::new());
        for (number, target) in geometry.morph_targets().iter().enumerate() {
            let old = &old["targets"][number];
            let mut changed = self.prepared(&target.attributes, &rules, old)?;
            for (semantic, _) in changed.extract_if(.., |entry| attributes.get(&entry.0).is_none()) {
                self.warnings.add(
                    WarningKind::Dropped,
                    format!("dropped the morph targets of {semantic:?}, which the mesh does not have"),
                );
            }
            // Zeros that the reader made up are left out again, unless nothing else is left.
            let is_made_up = |attribute: &Attribute| self.source.accessors.get(&stamp(attribute)) == Some(&None);
            if !changed.iter().all(|entry| is_made_up(&entry.1)) {
                changed.retain(|entry| !is_made_up(&entry.1));
            }
            targets.push(self.accessors(changed, old)?);
        }
        for primitive in &mut primitives {
            primitive["attributes"] = attributes.clone();
            if !targets.is_empty() {
                primitive["targets"] = targets.clone().into();
            }
            visit_materials(primitive, |material| self.fitted_material(material, uv_sets));
        }
        Ok(primitives)
    }

    /// The attributes as glTF names and allows them. One that is still borrowed needed no change.
    fn prepared(&mut self, attributes: &'a Attributes, rules: &Rules<'_>, old: &Value) -> Result<Semantics<'a>> {
        let mut prepared = Semantics::new();
        for (name, attribute) in attributes.iter().filter(|(_, attribute)| !attribute.is_instanced()) {
            let semantic = semantic_of(name);
            let (kind, components) = (kind_and_set(&semantic).0, attribute.components());
            let base = rules.geometry.attribute(name).filter(|_| rules.in_target && !rules.geometry.morph_relative());
            let is_taken = prepared.iter().any(|entry| entry.0 == semantic);
            if is_taken || !rules.allows_components(kind, components) || base.is_some_and(Attribute::is_instanced) {
                self.warnings.dropped(format_args!("the attribute {name:?} of {components} components"), "glTF");
                continue;
            }
            let mut fitted =
                base.map_or(Ok(Cow::Borrowed(attribute)), |base| offsets(attribute, base).map(Cow::Owned))?;
            rules.repair(&semantic, &mut fitted, self.warnings)?;
            if kind == "TEXCOORD" && !self.source.accessors.contains_key(&stamp(&fitted)) {
                fitted = Cow::Owned(self.stored_uvs(&fitted, as_size(&old[&semantic]), rules.in_target)?);
                rules.repair(&semantic, &mut fitted, self.warnings)?;
            }
            prepared.push((semantic, fitted));
        }
        Ok(prepared)
    }

    fn stored_uvs(&self, uvs: &Attribute, old: Option<usize>, are_offsets: bool) -> Result<Attribute> {
        let Source { document, buffers, .. } = self.source;
        // The reader has already held this accessor to the budget.
        let mut decoder = Decoder { document, buffers, budget: Budget::new(u64::MAX, 1) };
        let old =
            old.filter(|&old| ["bufferView", "sparse"].iter().any(|key| document["accessors"][old].get(key).is_some()));
        let stored = old.map(|old| decoder.attribute(old)).transpose()?.filter(|stored| stored.components() == 2);
        let restored = stored.map(|stored| unflipped(uvs, &stored, are_offsets)).transpose()?.flatten();
        restored.map_or_else(|| flipped(uvs, are_offsets), Ok)
    }

    fn accessors(&mut self, attributes: Semantics<'a>, old: &Value) -> Result<Value> {
        let mut numbers = Map::new();
        for (semantic, attribute) in attributes {
            let kept = self.source.accessors.get(&stamp(&attribute)).copied().flatten();
            let has_extremes = kept.is_some_and(|kept| self.source.document["accessors"][kept].get("min").is_some());
            // Files state them loosely, and they must be exact. Texture coordinates here are not the stored ones.
            let is_stated = semantic == "POSITION" || has_extremes && kind_and_set(&semantic).0 != "TEXCOORD";
            let extremes = is_stated.then(|| extremes(&attribute)).transpose()?;
            let number = kept.unwrap_or_else(|| {
                let accessor = self.output.add_vertices(attribute);
                self.inheriting(accessor, as_size(&old[&semantic]))
            });
            let accessor = self.output.accessor_mut(number);
            for (key, exact) in ["min", "max"].into_iter().zip(extremes.into_iter().flatten()) {
                let rounded = |list: &Value| -> Vec<_> {
                    list.as_array()
                        .into_iter()
                        .flatten()
                        .map(|value| value.as_f64().map(|value| value as f32))
                        .collect()
                };
                if rounded(&accessor[key]) != rounded(&exact) {
                    accessor[key] = exact;
                }
            }
            numbers.insert(semantic, number.into());
        }
        Ok(numbers.into())
    }

    /// The material, or a copy without the textures that read coordinates which the primitive lacks.
    fn fitted_material(&mut self, material: usize, uv_sets: usize) -> usize {
        *self.fitted_materials.entry((material, uv_sets)).or_insert_with(|| {
            let document = &mut self.output.document;
            let Some(mut copy) = document.list("materials").get(material).cloned() else { return material };
            retain_textures(&mut copy, &mut |_, slot| uv_set(slot) < uv_sets);
            if copy == document["materials"][material] {
                return material;
            }
            let name = copy.text("name");
            self.warnings.add(
                WarningKind::Approximated,
                format!("a mesh lacks texture coordinates, so it uses {name:?} without its textures"),
            );
            let copy = document.append("materials", copy);
            animate_copy(document, material, copy);
            copy
        })
    }
}

/// glTF's morph targets hold what to add.
fn offsets(finished: &Attribute, base: &Attribute) -> Result<Attribute> {
    let (finished, base) = (finished.view(), base.view());
    let (finished, base) = (finished.stream(), base.stream());
    floats(finished.len(), finished.components(), |item, component| {
        finished.get(item, component) - if component < base.components() { base.get(item, component) } else { 0.0 }
    })
}
