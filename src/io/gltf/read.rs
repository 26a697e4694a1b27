//! Reading a glTF file into a model.

use std::collections::HashMap;
use std::io::Read;
use std::path::{Path, PathBuf};

use serde_json::Value;

use super::accessor::{Decoder, view_bytes};
use super::compact::{decompress, is_placeholder, is_readable};
use super::container::{Buffer, embedded, locate, unpack};
use super::fields::{Fields, each, shown};
use super::materials::{EMISSIVE_STRENGTH, POLYGON_OFFSET, TRANSFORM, read_images, read_materials, retain_textures};
use super::meshes::Meshes;
use super::{Source, nodes};
use crate::Result;
use crate::error::{ensure, error};
use crate::io::disk::{read_all, read_file};
use crate::model::Model;
use crate::model::arrays::Budget;

/// The starts of the names of extensions that leave the geometry readable, and that name no accessor or buffer view
/// where the writer does not look.
const UNDERSTOOD: [&str; 11] = [
    "KHR_materials_",
    "KHR_texture_",
    "EXT_texture_",
    "KHR_lights_punctual",
    "KHR_mesh_quantization",
    "KHR_xmp",
    "KHR_node_",
    "KHR_animation_pointer",
    "EXT_mesh_gpu_instancing",
    "MSFT_lod",
    "MSFT_texture_dds",
];

pub(super) fn is_understood(extension: &Value) -> bool {
    UNDERSTOOD.iter().any(|start| extension.as_str().is_some_and(|name| name.starts_with(start)))
}

pub(in crate::io) fn read(input: impl Read, len: u64, folder: Option<&Path>) -> Result<Model> {
    let (mut document, binary) = unpack(read_all(input, len)?)?;
    let version = document["asset"].text("version");
    ensure!(!version.is_empty(), Parse, "this is not glTF: it has no \"asset\" with a \"version\"");
    ensure!(version.starts_with("2."), Unsupported, "this is glTF {version:?}; only 2.0 is supported");
    if let Some(extension) =
        document.list("extensionsRequired").iter().find(|name| !is_understood(name) && !is_readable(name))
    {
        return Err(error!(
            Unsupported,
            "the file requires the extension {}, which is not supported",
            shown(extension)
        ));
    }
    let mut model = Model::default();
    let (mut buffers, outside) = read_buffers(&document, binary, folder)?;
    let outside = outside + decompress(&mut document, &mut buffers, len + outside)?;
    document.list_mut("buffers").iter_mut().for_each(|buffer| drop(buffer.remove("uri")));
    let mut decoder = Decoder { document: &document, buffers: &buffers, budget: Budget::new(len + outside, 8) };
    // Views can overlap, and the writer copies each one.
    let mut copied = Budget::new(len + outside, 8);
    each(&document, "bufferViews", |_, view| copied.spend(view_bytes(view, &buffers)?.len(), 1))?;
    each(&document, "accessors", |_, _| Ok(()))?;

    let Meshes { parts, origins, accessors, .. } = Meshes::read(&mut decoder, &mut model)?;
    let roots = nodes::read(&mut decoder, &parts, &mut model)?;
    let pictures = read_images(&mut decoder, folder, &mut model)?;
    model.surfaces = read_materials(&document, &pictures, &mut model.warnings)?;
    list_what_only_gltf_holds(&mut document, &mut model);
    for (image, _) in document.list_mut("images").iter_mut().zip(&pictures).filter(|entry| entry.1.is_some()) {
        image.remove("uri");
    }
    let (nodes, surfaces) = (model.nodes.len(), model.surfaces.len());
    model.gltf =
        Some(std::sync::Arc::new(Source { document, buffers, origins, nodes, surfaces, pictures, roots, accessors }));
    Ok(model)
}

/// Looks up the files that a document names, and reads none of them.
pub(in crate::io) fn follow_references(input: impl Read, len: u64, folder: Option<&Path>) -> Result<()> {
    let document = unpack(read_all(input, len)?)?.0;
    let uris = ["buffers", "images"].into_iter().flat_map(|key| document.list(key)).map(|entry| entry.text("uri"));
    uris.filter(|uri| !uri.starts_with("data:")).for_each(|uri| drop(locate(uri, folder)));
    Ok(())
}

/// Every buffer, and how many bytes came from other files.
fn read_buffers(document: &Value, mut binary: Option<Buffer>, folder: Option<&Path>) -> Result<(Vec<Buffer>, u64)> {
    let mut files = HashMap::<PathBuf, Buffer>::new();
    let buffers = each(document, "buffers", |number, described| {
        if is_placeholder(document, number) {
            return Ok(Buffer::default());
        }
        let buffer = match described["uri"].as_str().map(|uri| embedded(uri).ok_or(uri)) {
            None => binary.take().ok_or_else(|| error!(Parse, "it has no \"uri\", and there is no binary chunk"))?,
            Some(Ok(bytes)) => bytes?.into(),
            Some(Err(uri)) => {
                let path = locate(uri, folder)?.canonicalize()?;
                if !files.contains_key(&path) {
                    files.insert(path.clone(), read_file(&path, u64::MAX)?.into());
                }
                files[&path].clone()
            }
        };
        let (promised, held) = (described.size("byteLength")?, buffer.bytes().len());
        ensure!(promised <= held, Parse, "it is cut short: it promises {promised} bytes, but has {held}");
        Ok(buffer)
    })?;
    Ok((buffers, files.values().map(|buffer| buffer.bytes().len() as u64).sum()))
}

fn has_extras(value: &Value) -> bool {
    let is_more_than_names = |extras: &Value| {
        !extras.is_object() || extras.members().any(|entry| entry.0 != "targetNames" && entry.0 != POLYGON_OFFSET)
    };
    match value {
        Value::Array(values) => values.iter().any(has_extras),
        _ => value
            .members()
            .any(|(key, value)| if key == "extras" { is_more_than_names(value) } else { has_extras(value) }),
    }
}

fn list_what_only_gltf_holds(document: &mut Value, model: &mut Model) {
    let mut list = crate::warning::Warnings::default();
    for key in ["animations", "cameras", "skins"].into_iter().filter(|key| !document.list(key).is_empty()) {
        list.add(crate::WarningKind::Dropped, format!("glTF's {key}"));
    }
    if document.list("scenes").len() > 1 {
        list.add(crate::WarningKind::Dropped, "every scene but the default one");
    }
    if has_extras(document) {
        list.add(crate::WarningKind::Dropped, "glTF's extras");
    }
    if document["asset"].get("copyright").is_some() {
        list.add(crate::WarningKind::Dropped, "the copyright notice");
    }
    // What these say is in the model itself.
    let absorbed =
        ["KHR_mesh_quantization", "EXT_texture_webp", "EXT_mesh_gpu_instancing", TRANSFORM, EMISSIVE_STRENGTH];
    for extension in document.list("extensionsUsed").iter().filter(|&name| absorbed.iter().all(|known| name != known)) {
        list.add(crate::WarningKind::Dropped, format!("the extension {}", shown(extension)));
    }
    for material in document.list_mut("materials") {
        retain_textures(material, &mut |key, _| {
            let mapped = ["baseColor", "diffuse", "normal", "emissive", "metallicRoughness", "occlusion"];
            if !mapped.contains(&key.trim_end_matches("Texture")) {
                list.add(crate::WarningKind::Dropped, format!("the materials' {key:?}"));
            }
            true
        });
    }
    model.source_only = list.as_slice().iter().map(ToString::to_string).collect();
}
