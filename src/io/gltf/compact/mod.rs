//! The extensions that make a file small: quantization, compression and levels of detail.

mod compress;
mod decompress;
#[cfg(feature = "draco")]
mod draco;
mod lods;
mod quantize;

use std::collections::HashMap;

pub(super) use compress::Compressed;
pub(super) use decompress::{decompress, is_placeholder, is_readable};
pub(super) use lods::{LODS, add_lods};
pub(super) use quantize::quantize;
use serde_json::{Value, json};

use super::animations::target_of;
use super::fields::Fields;
use crate::animation::Property;
use crate::model::packing::Packing;

const MESHOPT: &str = "EXT_meshopt_compression";

fn declare(document: &mut Value, extension: &str, is_required: bool) {
    for key in &["extensionsUsed", "extensionsRequired"][..1 + usize::from(is_required)] {
        if !document.list(key).contains(&extension.into()) {
            document.append(key, extension.into());
        }
    }
}

fn remove_extension(owner: &mut Value, extension: &str) -> Option<Value> {
    let removed = owner.get_mut("extensions")?.remove(extension)?;
    if owner["extensions"].members().count() == 0 {
        owner.remove("extensions");
    }
    Some(removed)
}

/// What animations do to one node.
#[derive(Default)]
struct Animated {
    moves: bool,
    /// The animation and the channel of each that sets its morph weights.
    weights: Vec<(usize, usize)>,
}

/// The nodes that are animated. Joints count as moving, since others depend on where they are.
fn animated_nodes(document: &Value) -> HashMap<usize, Animated> {
    let mut nodes = HashMap::<_, Animated>::new();
    for (animation, described) in document.list("animations").iter().enumerate() {
        for (channel, target) in described.list("channels").iter().map(target_of).enumerate() {
            match target {
                Some((node, Property::MorphWeights)) => {
                    nodes.entry(node).or_default().weights.push((animation, channel))
                }
                Some((node, _)) => nodes.entry(node).or_default().moves = true,
                None => {}
            }
        }
    }
    let joints = document.list("skins").iter().flat_map(|skin| skin.list("joints"));
    joints.filter_map(super::fields::as_size).for_each(|joint| nodes.entry(joint).or_default().moves = true);
    nodes
}

/// A node with this one's mesh that nothing else depends on: itself, or else a new child.
fn own_node(document: &mut Value, node: usize, animated: Option<&Animated>, needs_no_transform: bool) -> usize {
    let old = &mut document["nodes"][node];
    let is_placed = ["matrix", "translation", "rotation", "scale"].iter().any(|key| old.get(key).is_some());
    let has_more = ["children", "camera", "extensions"].iter().any(|key| old.get(key).is_some());
    if !(has_more || needs_no_transform && is_placed || animated.is_some_and(|animated| animated.moves)) {
        return node;
    }
    let mut child = json!({});
    for key in ["mesh", "skin", "weights"] {
        old.remove(key).into_iter().for_each(|value| child[key] = value);
    }
    if let Some(instancing) = remove_extension(old, INSTANCING) {
        child["extensions"] = json!({INSTANCING: instancing});
    }
    let child = document.append("nodes", child);
    document["nodes"][node].append("children", child.into());
    for &(animation, channel) in animated.iter().flat_map(|animated| &animated.weights) {
        document["animations"][animation]["channels"][channel]["target"] = json!({"node": child, "path": "weights"});
    }
    child
}

const INSTANCING: &str = "EXT_mesh_gpu_instancing";
