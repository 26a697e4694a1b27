//! Reading a glTF file into a model.

mod animations;
mod buffers;
#[cfg(feature = "draco")]
mod draco;
mod files;
mod materials;
mod meshes;
mod meshopt;
mod nodes;
mod pool;
mod room;
mod weights;

use std::io::Read;
use std::sync::Arc;

use super::accessor::Decoder;
use super::container::{document, unpack};
use super::extensions::{self, DRACO, MESHOPTS, is_understood, members};
use super::json::Member;
use super::schema::Root;
use super::source::Source;
use super::surface::{POLYGON_OFFSET, slots};
use crate::error::{ensure, error};
use crate::io::disk::read_all;
use crate::io::references::References;
use crate::model::budget::Budget;
use crate::model::data::{MAX_PARTS, Model};
use crate::warning::Warnings;
use crate::{Result, WarningKind};

pub(in crate::io) fn read(input: impl Read, len: u64, references: &mut References<'_>) -> Result<Model> {
    let (mut root, binary) = unpack(read_all(input, len)?)?;
    check(&root)?;
    let (views, data_bytes) = buffers::read_views(&mut root, binary, len, references)?;
    // Views can overlap, and the writer copies each one.
    let mut copied = Budget::new(data_bytes, 8);
    views.iter().try_for_each(|bytes| copied.spend(bytes.len(), 1))?;

    let mut model = Model::default();
    let mut decoder = Decoder { root: &root, views: &views, budget: Budget::new(data_bytes, 8) };
    let meshes::Meshes { parts, origins, accessors, .. } = meshes::Meshes::read(&mut decoder, &mut model)?;
    let nodes::Scene { nodes, skins, roots, places } = nodes::read(&mut decoder, &parts, &mut model)?;
    // A file is not refused for the size of its animations, so they have a budget of their own.
    animations::read(&mut Decoder { budget: decoder.budget.times(1), ..decoder }, &places, &mut model)?;
    let pictures = materials::read_images(&mut decoder, references, &mut model)?;
    materials::read(&root, &pictures, &mut model)?;
    model.source_only = what_only_gltf_holds(&root)?;
    // The pictures have these bytes.
    root.images.iter_mut().for_each(|image| drop(image.uri.take_if(|uri| files::is_embedded(uri))));
    model.gltf = Some(Arc::new(Source { root, views, origins, nodes, skins, pictures, roots, accessors }));
    Ok(model)
}

/// Looks up the files that a document names, and reads none of them.
pub(in crate::io) fn follow_references(input: impl Read, len: u64, references: &mut References<'_>) -> Result<()> {
    let root = document(input, len)?;
    let uris = root.buffers.iter().map(|buffer| &buffer.uri).chain(root.images.iter().map(|image| &image.uri));
    for uri in uris.flatten().filter(|uri| !files::is_embedded(uri)) {
        drop(files::opening(uri, |name| references.note(name)));
    }
    Ok(())
}

fn check(root: &Root) -> Result<()> {
    let version = root.asset.version.as_deref().unwrap_or_default();
    ensure!(!version.is_empty(), Parse, "this is not glTF: it has no \"asset\" with a \"version\"");
    ensure!(version.starts_with("2."), Unsupported, "this is glTF {version:?}; only 2.0 is supported");
    let is_readable =
        |name: &str| is_understood(name) || MESHOPTS.contains(&name) || cfg!(feature = "draco") && name == DRACO;
    if let Some(extension) = root.extensions_required.iter().find(|name| !is_readable(name)) {
        return Err(error!(
            Unsupported,
            "the file requires the extension {}, which is not supported",
            shown(extension)
        ));
    }
    let count = root.materials.len();
    ensure!(count <= MAX_PARTS, Limit, "the file has {count} materials; the limit is {MAX_PARTS}");
    Ok(())
}

/// The start of a name, for a message.
fn shown(name: &str) -> String {
    format!("{:?}", name.chars().take(60).collect::<String>())
}

fn what_only_gltf_holds(root: &Root) -> Result<Vec<String>> {
    let mut has_extras = false;
    root.walk(&mut |rest| {
        let extras = rest.get("extras");
        has_extras |= !extras.is_null() && !extras.is_object();
        has_extras |= members(extras).any(|entry| entry.0 != "targetNames" && entry.0 != POLYGON_OFFSET);
    })?;
    let held = [
        (!root.animations.is_empty(), "glTF's animations"),
        (!root.cameras.is_empty(), "glTF's cameras"),
        (!root.skins.is_empty(), "glTF's skins"),
        (root.scenes.len() > 1, "every scene but the default one"),
        (has_extras, "glTF's extras"),
        (root.asset.copyright.is_some(), "the copyright notice"),
    ];
    let mut list = Warnings::default();
    held.iter().filter(|entry| entry.0).for_each(|entry| list.add(WarningKind::Dropped, entry.1));
    // What these say is in the model itself.
    let absorbed = {
        use extensions::*;
        [QUANTIZATION, WEBP, INSTANCING, TRANSFORM, EMISSIVE_STRENGTH, VISIBILITY]
    };
    for extension in root.extensions_used.iter().filter(|name| !absorbed.contains(&&***name)) {
        list.add(WarningKind::Dropped, format!("the extension {}", shown(extension)));
    }
    let mapped = ["baseColor", "diffuse", "normal", "emissive", "metallicRoughness", "occlusion"];
    for (key, _) in root.materials.iter().filter(|material| material.rest.has_extensions()).flat_map(slots) {
        if !mapped.contains(&key.trim_end_matches("Texture")) {
            list.add(WarningKind::Dropped, format!("the materials' {key:?}"));
        }
    }
    Ok(list.as_slice().iter().map(ToString::to_string).collect())
}
