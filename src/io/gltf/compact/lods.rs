//! Levels of detail, as `MSFT_lod`: nodes outside the scene, whose meshes share the full one's vertices.

use serde_json::{Value, json};

use super::{animated_nodes, declare, own_node};
use crate::io::gltf::fields::{Fields, as_size};
use crate::warning::{WarningKind, Warnings};

const EXTENSION: &str = "MSFT_lod";

/// Until the document is whole, a primitive's member with the index accessor of each level, or null for one that is
/// empty.
pub(in crate::io::gltf) const LODS: &str = "meshlane_lods";

pub(in crate::io::gltf) fn add_lods(document: &mut Value, warnings: &mut Warnings) {
    let is_levelled = document.list("extensionsUsed").contains(&EXTENSION.into());
    let mut coarser = Vec::new();
    for mesh in 0..document.list("meshes").len() {
        let full = &mut document["meshes"][mesh];
        let indices: Vec<_> = full.list_mut("primitives").iter_mut().map(|primitive| primitive.remove(LODS)).collect();
        let count = indices.iter().flatten().filter_map(Value::as_array).map(Vec::len).max().unwrap_or(0);
        if count > 0 && is_levelled {
            warnings.add(WarningKind::Approximated, "the file has levels of detail of its own, so none were added");
            continue;
        }
        let levels: Vec<_> = (0..count).map(|level| mesh_at(full, &indices, level)).collect();
        coarser.resize(mesh, Vec::new());
        coarser.push(levels.into_iter().map(|level| Some(document.append("meshes", level?))).collect());
    }
    let animated = animated_nodes(document);
    for node in 0..document.list("nodes").len() {
        let meshes = as_size(&document["nodes"][node]["mesh"]).and_then(|mesh| coarser.get(mesh));
        let Some(meshes) = meshes.filter(|meshes| !meshes.is_empty()) else { continue };
        // A level takes the place of its node with all that is below it.
        let (animated, mut ids) = (animated.get(&node), Vec::new());
        let node = own_node(document, node, animated, false);
        for (level, &mesh) in meshes.iter().enumerate() {
            let mut copy = document["nodes"][node].clone();
            add_suffix(&mut copy, level);
            match mesh {
                Some(mesh) => copy["mesh"] = mesh.into(),
                None => ["mesh", "skin", "weights", "extensions"].iter().for_each(|key| drop(copy.remove(key))),
            }
            let id = document.append("nodes", copy);
            for &(animation, channel) in
                animated.iter().flat_map(|animated| &animated.weights).filter(|_| mesh.is_some())
            {
                let animation = &mut document["animations"][animation];
                let sampler = animation["channels"][channel]["sampler"].clone();
                animation.append("channels", json!({"sampler": sampler, "target": {"node": id, "path": "weights"}}));
            }
            ids.push(id);
        }
        document["nodes"][node]["extensions"][EXTENSION] = json!({"ids": ids});
        declare(document, EXTENSION, false);
    }
}

/// A mesh at one level, unless nothing is left of it. Primitives that have no levels stay as they are.
fn mesh_at(full: &Value, indices: &[Option<Value>], level: usize) -> Option<Value> {
    let primitives = full.list("primitives").iter().zip(indices).filter_map(|(primitive, indices)| {
        let mut primitive = primitive.clone();
        if let Some(indices) = indices {
            primitive["indices"] = as_size(&indices[level])?.into();
        }
        Some(primitive)
    });
    let mut mesh = full.clone();
    mesh["primitives"] = primitives.collect();
    add_suffix(&mut mesh, level);
    (!mesh.list("primitives").is_empty()).then_some(mesh)
}

fn add_suffix(described: &mut Value, level: usize) {
    if !described.text("name").is_empty() {
        described["name"] = format!("{}_LOD{}", described.text("name"), level + 1).into();
    }
}
