//! Taking out of a document what says nothing.

use std::collections::HashMap;
use std::hash::{BuildHasher, RandomState};

use serde_json::Number;

use super::channels::retain_channels;
use super::draft::Draft;
use crate::Result;
use crate::buffer::arrays::{push, repeated};
use crate::io::gltf::extensions::INSTANCING;
use crate::io::gltf::json::Id;
use crate::io::gltf::numbers::{real, shortest};
use crate::io::gltf::schema::{Mesh, Numbers, Root};
use crate::io::gltf::source::mark;

/// Removes the meshes that have no primitives or no nodes left and, from a packed file, those that repeat another.
pub(super) fn remove_meshes(draft: &mut Draft<'_>) -> Result<()> {
    let count = draft.root.meshes.len();
    let placed = |root: &Root| -> Result<Vec<bool>> {
        let mut flags = repeated(false, count)?;
        root.nodes.iter().filter_map(|node| node.mesh).for_each(|mesh| mark(&mut flags, mesh));
        Ok(flags)
    };
    let was_placed = placed(&draft.source.root)?;
    let is_placed = placed(&draft.root)?;
    let channels = || draft.root.animations.iter().flat_map(|animation| animation.channels.iter());
    let shares = draft.is_packed() && !channels().any(|channel| channel.subject("meshes").is_some());

    let root = &mut draft.root;
    let hasher = RandomState::new();
    let mut known = HashMap::new();
    let mut numbers = Vec::new();
    for (number, mesh) in root.meshes.take().into_iter().enumerate() {
        let is_wanted = is_placed[number] || !was_placed[number] && number < draft.source.root.meshes.len();
        let key = shares.then(|| hasher.hash_one(outline(&mesh)));
        let twin = key.and_then(|key| known.get(&key).copied()).filter(|&twin| root.meshes[twin] == mesh);
        let kept = match twin {
            _ if !is_wanted || mesh.primitives.is_empty() => None,
            Some(twin) => Some(twin),
            None => Some(root.meshes.add(mesh)?),
        };
        known.try_reserve(1)?;
        known.extend(key.zip(kept));
        push(&mut numbers, kept)?;
    }
    let renumbered = |mesh: Id| numbers.get(mesh.at()).copied().unwrap_or(Some(mesh));
    for node in root.nodes.iter_mut().filter(|node| node.mesh.is_some()) {
        node.mesh = node.mesh.and_then(renumbered);
        if node.mesh.is_none() {
            node.skin = None;
            node.weights = Numbers::default();
            node.rest.remove_extension(INSTANCING);
        }
    }
    retain_channels(root, |channel| channel.subject("meshes").is_none_or(|(mesh, _)| renumbered(mesh).is_some()))?;
    for channel in root.animations.iter_mut().flat_map(|animation| animation.channels.iter_mut()) {
        let mesh = channel.subject("meshes").and_then(|(mesh, _)| renumbered(mesh));
        mesh.into_iter().for_each(|mesh| channel.retarget("meshes", mesh));
    }
    Ok(())
}

/// Enough of a mesh to tell most apart.
fn outline(mesh: &Mesh) -> impl std::hash::Hash {
    let first =
        mesh.primitives.first().map(|primitive| (&primitive.attributes.0, primitive.indices, primitive.material));
    (&mesh.name, mesh.primitives.len(), first)
}

/// Leaves out defaults, and gives the numbers that were f32 only the digits that they need.
pub(super) fn shorten(root: &mut Root) {
    for node in root.nodes.iter_mut() {
        let identity = glam::DMat4::IDENTITY.to_cols_array();
        shorten_list(&mut node.matrix, &identity);
        shorten_list(&mut node.translation, &[0.0; 3]);
        shorten_list(&mut node.rotation, &[0.0, 0.0, 0.0, 1.0]);
        shorten_list(&mut node.scale, &[1.0; 3]);
        shorten_list(&mut node.weights, &[]);
    }
    root.meshes.iter_mut().for_each(|mesh| shorten_list(&mut mesh.weights, &[]));
    for material in root.materials.iter_mut() {
        shorten_list(&mut material.emissive_factor, &[0.0; 3]);
        if let Some(metal) = &mut material.metal {
            shorten_list(&mut metal.base_color_factor, &[1.0; 4]);
            metal.metallic_factor.iter_mut().chain(&mut metal.roughness_factor).for_each(shorten_number);
        }
    }
    for inverses in root.skins.iter().filter_map(|skin| skin.inverse_bind_matrices) {
        root.accessors.get_mut(inverses.at()).into_iter().for_each(|it| (it.min, it.max) = Default::default());
    }
    for keyframes in root.animations.iter_mut().flat_map(|animation| animation.samplers.iter_mut()) {
        keyframes.interpolation.take_if(|name| &**name == "LINEAR");
    }
}

fn shorten_list(numbers: &mut Numbers, default: &[f64]) {
    if numbers.iter().map(real).eq(default.iter().copied()) {
        *numbers = Numbers::default();
    }
    numbers.iter_mut().for_each(shorten_number);
}

fn shorten_number(number: &mut Number) {
    // A reader of doubles would find a large one moved.
    const LARGE: f64 = 1024.0;
    let value = real(number);
    if f64::from(value as f32) == value && (value.abs() < LARGE || value.fract() == 0.0 && value.abs() < 1e9) {
        *number = shortest(value as f32);
    }
}
