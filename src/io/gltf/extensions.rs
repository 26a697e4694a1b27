//! The extensions that we know, and what the others may depend on.

use std::collections::HashSet;

use serde_json::Value;

use super::json::{Id, Member};
use super::schema::Root;
use crate::Result;
use crate::buffer::arrays::exhausted;

pub(super) const DRACO: &str = "KHR_draco_mesh_compression";
pub(super) const EMISSIVE_STRENGTH: &str = "KHR_materials_emissive_strength";
pub(super) const INSTANCING: &str = "EXT_mesh_gpu_instancing";
pub(super) const LIGHTS: &str = "KHR_lights_punctual";
pub(super) const LOD: &str = "MSFT_lod";
pub(super) const MESHOPT: &str = "EXT_meshopt_compression";
pub(super) const MESHOPTS: [&str; 2] = [MESHOPT, "KHR_meshopt_compression"];
pub(super) const POINTER: &str = "KHR_animation_pointer";
pub(super) const QUANTIZATION: &str = "KHR_mesh_quantization";
pub(super) const TRANSFORM: &str = "KHR_texture_transform";
pub(super) const UNLIT: &str = "KHR_materials_unlit";
pub(super) const VARIANTS: &str = "KHR_materials_variants";
pub(super) const VISIBILITY: &str = "KHR_node_visibility";
pub(super) const WEBP: &str = "EXT_texture_webp";

/// Whether an extension leaves the geometry readable, and names no accessor or buffer view where we do not look.
pub(super) fn is_understood(extension: &str) -> bool {
    let families = ["KHR_materials_", "KHR_texture_", "EXT_texture_", "KHR_xmp", "KHR_node_", "MSFT_texture_dds"];
    [LIGHTS, QUANTIZATION, POINTER, INSTANCING, LOD].contains(&extension)
        || families.iter().any(|start| extension.starts_with(start))
}

pub(super) fn members(value: &Value) -> impl Iterator<Item = (&String, &Value)> {
    value.as_object().into_iter().flatten()
}

/// The entries that other extensions and extras may refer to. Vendors add extensions freely, so their references are
/// told by the names of their members.
#[derive(Default)]
pub(super) struct Named {
    pub accessors: HashSet<Id>,
    pub views: HashSet<Id>,
    pub nodes: HashSet<Id>,
    /// Every whole number in an extension that we do not understand. An entry at such a place must keep it.
    pub numbers: HashSet<Id>,
    is_exhausted: bool,
}

#[derive(Clone, Copy, PartialEq)]
enum Place {
    Understood,
    Extras,
    Foreign,
}

impl Named {
    pub fn by(root: &Root) -> Result<Self> {
        let mut named = Self::default();
        root.walk(&mut |rest| rest.members().for_each(|(key, value)| named.member(key, value, "", Place::Extras)))?;
        if named.is_exhausted { Err(exhausted()) } else { Ok(named) }
    }

    fn member(&mut self, key: &str, value: &Value, owner: &str, place: Place) {
        match value {
            Value::Object(extensions) if key == "extensions" && place != Place::Foreign => {
                for (name, value) in extensions {
                    self.member("", value, "", if is_understood(name) { Place::Understood } else { Place::Foreign });
                }
            }
            Value::Object(members) => members.iter().for_each(|(inner, value)| self.member(inner, value, key, place)),
            Value::Array(values) => values.iter().for_each(|value| self.member(key, value, owner, place)),
            _ if place == Place::Understood => {}
            _ => Id::of(value).into_iter().for_each(|id| self.number(key, id, owner, place)),
        }
    }

    fn number(&mut self, key: &str, id: Id, owner: &str, place: Place) {
        let key = key.to_ascii_lowercase();
        let ends_with = |word: &str| key.trim_end_matches('s').ends_with(word);
        let is_foreign = place == Place::Foreign;
        let is_view = ends_with("bufferview");
        let is_accessor = ends_with("accessor") || is_foreign && (key == "indices" || owner == "attributes");
        let sets = [
            (is_view, &mut self.views),
            (is_accessor, &mut self.accessors),
            (is_foreign && (key.contains("node") || key.contains("bone") || key.contains("joint")), &mut self.nodes),
            (is_foreign || is_view || is_accessor, &mut self.numbers),
        ];
        for (_, set) in sets.into_iter().filter(|entry| entry.0) {
            match set.try_reserve(1) {
                Ok(()) => drop(set.insert(id)),
                Err(_) => self.is_exhausted = true,
            }
        }
    }
}
