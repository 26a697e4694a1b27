//! Extensions that depend on a primitive's vertices or on a material's number.

use std::collections::HashSet;

use serde_json::Value;

use super::fields::{Fields, as_size};
use super::pack::visit_path;
use crate::warning::{WarningKind, Warnings};

/// What a primitive has lost since it was read.
#[derive(Clone, Copy)]
pub(super) struct Losses {
    pub vertex_order: bool,
    pub attributes: bool,
}

/// Whether an object has, at any depth, a member whose name has one of these words.
fn mentions(value: &Value, words: &[&str]) -> bool {
    let is_named = |key: &str| words.iter().any(|word| key.to_lowercase().contains(word));
    match value {
        Value::Array(values) => values.iter().any(|value| mentions(value, words)),
        _ => value.members().any(|(key, value)| key != "extras" && (is_named(key) || mentions(value, words))),
    }
}

/// Removes the extensions of a mesh or a primitive that would now name the wrong data, and adds them to `dropped`.
///
/// Vendors add extensions freely, so they are told by the members that they have.
pub(super) fn drop_stale(owner: &mut Value, losses: Losses, dropped: &mut HashSet<String>, warnings: &mut Warnings) {
    let Some(extensions) = owner.get_mut("extensions").and_then(Value::as_object_mut) else { return };
    let before = extensions.len();
    extensions.retain(|name, described| {
        // A feature with no attribute and no texture is the number of the vertex.
        let counts_vertices = described.list("featureIds").iter().any(|id| !mentions(id, &["attribute", "texture"]));
        let names_vertices = counts_vertices
            || name.ends_with("_ngon_encoding")
            || mentions(described, &["indices", "accessor", "vertex", "vertices", "visibility", "silhouette"]);
        let is_stale = losses.vertex_order && names_vertices
            || losses.attributes && mentions(described, &["attribute", "texcoord", "texture"]);
        // A compressed copy has a step of its own.
        let is_kept = !is_stale || name.ends_with("_compression");
        if !is_kept {
            warnings.add(
                WarningKind::Dropped,
                format!("dropped the extension {name:?} from a mesh, since the vertices that it names changed"),
            );
            dropped.insert(name.clone());
        }
        is_kept
    });
    if before > 0 && extensions.is_empty() {
        owner.remove("extensions");
    }
}

/// Stops declaring those of these extensions that nothing has any more.
pub(super) fn undeclare(document: &mut Value, dropped: &HashSet<String>) {
    for name in dropped {
        if !mentions(document, &[&name.to_lowercase()])
            && let Some(used) = document.get_mut("extensionsUsed").and_then(Value::as_array_mut)
        {
            used.retain(|used| used != name);
        }
    }
}

/// Visits the number of each material that a primitive can use.
pub(super) fn visit_materials(primitive: &mut Value, mut visit: impl FnMut(usize) -> usize) {
    for path in [&["material"][..], &["extensions", "KHR_materials_variants", "mappings", "*", "material"]] {
        visit_path(primitive, path, &mut |number| {
            as_size(number).into_iter().for_each(|old| *number = visit(old).into())
        });
    }
}

/// Makes the animations of one material move its copy too, in whatever the copy still has.
pub(super) fn animate_copy(document: &mut Value, original: usize, copy: usize) {
    let (start, material) = (format!("/materials/{original}/"), document["materials"][copy].clone());
    for animation in document.list_mut("animations") {
        let copies = animation.list("channels").iter().filter_map(|channel| {
            let property =
                channel["target"]["extensions"]["KHR_animation_pointer"].text("pointer").strip_prefix(&start)?;
            let owner = property.rsplit_once('/').map_or(String::new(), |(owner, _)| format!("/{owner}"));
            material.pointer(&owner)?;
            let mut channel = channel.clone();
            channel["target"]["extensions"]["KHR_animation_pointer"]["pointer"] =
                format!("/materials/{copy}/{property}").into();
            Some(channel)
        });
        for channel in copies.collect::<Vec<_>>() {
            animation.append("channels", channel);
        }
    }
}
