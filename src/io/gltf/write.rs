//! Writing a model as glTF: the document that it was read from, or an empty one, with the model's changes.

use std::borrow::Cow;
use std::collections::{HashMap, HashSet};
use std::io::Write;

use glam::DVec3;
use serde_json::{Value, json};

use super::Source;
use super::accessor::view_bytes;
use super::animations::target_of;
use super::compact::{add_lods, quantize};
use super::extensions::undeclare;
use super::fields::{Fields, as_size, each};
use super::materials::{media_type, retain_textures};
use super::pack::{Data, Output, remove_entries, visit_path};
use super::primitives::Writer;
use crate::Result;
use crate::animation::Property;
use crate::io::encode_png;
use crate::model::Model;
use crate::model::picture::decoding_budget;
use crate::scene::Image;
use crate::warning::{WarningKind, Warnings};

/// Compressed copies of the geometry, which the plain one may no longer match, and the objects that carry them.
const COMPRESSIONS: [(&str, &[&str]); 3] = [
    ("KHR_draco_mesh_compression", &["meshes", "*", "primitives", "*"]),
    ("EXT_meshopt_compression", &["bufferViews", "*"]),
    ("KHR_meshopt_compression", &["bufferViews", "*"]),
];

pub(in crate::io) fn write(model: &Model, binary: bool, output: &mut dyn Write, warnings: &mut Warnings) -> Result<()> {
    if model.gltf.is_none() {
        model.check_readable()?;
    }
    let empty = Source { document: json!({"asset": {"version": "2.0", "generator": "meshlane"}}), ..Source::default() };
    let source =
        model.gltf.as_deref().and_then(|document| (document as &dyn std::any::Any).downcast_ref()).unwrap_or(&empty);
    let views =
        each(&source.document, "bufferViews", |_, view| Ok(Data::Bytes(view_bytes(view, &source.buffers)?.into())))?;
    let document = Output::new(source.document.clone(), views);
    let mut writer = Writer {
        output: document,
        source,
        warnings,
        fitted_materials: HashMap::new(),
        dropped_extensions: HashSet::new(),
    };
    writer.replace_parts(model)?;
    writer.embed_images(model)?;
    writer.add_new_parts(model)?;
    // A new node's matrix has the offset in it already, but its transform does not.
    let is_unmoved = |&node: &usize| model.nodes[node].parent.is_none() && model.nodes[node].transform.is_some();
    let new_roots: Vec<_> = (source.nodes..model.nodes.len()).filter(is_unmoved).collect();
    move_roots(&mut writer.output.document, &[&source.roots[..], &new_roots].concat(), model.root_offset);
    writer.join_roots(model);
    let document = &mut writer.output.document;
    settle_meshes(document, writer.warnings);
    undeclare(document, &writer.dropped_extensions);
    for (extension, owners) in COMPRESSIONS {
        remove_extension(document, extension, owners, writer.warnings);
    }
    let packing = model.packing.unwrap_or_default();
    if packing.quantize {
        quantize(&mut writer.output, packing)?;
    }
    if model.packing.is_some() {
        add_lods(&mut writer.output.document, writer.warnings);
    }
    writer.output.write(binary, packing.compress, output)
}

impl<'a> Writer<'a, '_> {
    fn replace_parts(&mut self, model: &'a Model) -> Result<()> {
        let replaced = model.parts.iter().zip(&self.source.origins).map(|(part, origin)| {
            let primitives = self.replacing(part, origin);
            Ok((origin, primitives.map_err(|error| error.within(format_args!("meshes[{}]", origin.mesh)))?))
        });
        // From the last, since a part can come back as more primitives or fewer.
        for (origin, primitives) in replaced.collect::<Result<Vec<_>>>()?.into_iter().rev() {
            if let Some(list) = self.output.document["meshes"][origin.mesh]["primitives"].as_array_mut() {
                list.splice(origin.primitives.clone(), primitives);
            }
        }
        Ok(())
    }

    /// Moves every image into the buffer, so that the output stands alone wherever it goes.
    fn embed_images(&mut self, model: &'a Model) -> Result<()> {
        let (mut views, mut stand_ins, mut budget) = (HashMap::new(), None, decoding_budget(&model.pictures));
        for (number, picture) in self.source.pictures.iter().enumerate() {
            let old = &self.source.document["images"][number];
            let uri = old.text("uri");
            let is_allowed = picture.and_then(|picture| model.pictures[picture].file()).and_then(media_type).is_some();
            let bytes = picture.and_then(|number| match &model.pictures[number] {
                picture if is_allowed => Some((number, picture.bytes().ok()?)),
                picture => Some((number, picture.png(&mut budget).ok()?.into())),
            });
            let (view, media_type) = match bytes {
                Some(_) if is_allowed && old.get("bufferView").is_some() => continue,
                None if uri.starts_with("https://") || uri.starts_with("http://") => continue,
                Some((picture, bytes)) => {
                    let media_type = media_type(&bytes);
                    (*views.entry(picture).or_insert_with(|| self.output.add_view(Data::Bytes(bytes))), media_type)
                }
                None => {
                    let stand_ins = stand_ins.get_or_insert_with(|| stand_in_colors(&mut self.output.document));
                    let pixel = stand_ins.get(&number).copied().unwrap_or([255; 4]);
                    let png = encode_png(&Image::new(1, 1, pixel.to_vec())?)?;
                    self.warnings.add(
                        WarningKind::MissingFile,
                        format!("images[{number}] could not be read, so one plain pixel stands in for it"),
                    );
                    (self.output.add_view(Data::Bytes(Cow::Owned(png))), Some("image/png"))
                }
            };
            let image = &mut self.output.document["images"][number];
            image.remove("uri");
            if !uri.is_empty() && !uri.starts_with("data:") && image.get("extras").is_none_or(Value::is_object) {
                image["extras"]["missingUri"] = uri.into();
            }
            (image["bufferView"], image["mimeType"]) = (view.into(), media_type.into());
        }
        Ok(())
    }
}

/// For the images where white is not the colour that changes nothing, the one that is.
fn stand_in_colors(document: &mut Value) -> HashMap<usize, [u8; 4]> {
    let sources: Vec<_> = document.list("textures").iter().map(|texture| as_size(&texture["source"])).collect();
    let mut colors = HashMap::new();
    for material in document.list_mut("materials") {
        retain_textures(material, &mut |key, slot| {
            let image = as_size(&slot["index"]).and_then(|texture| *sources.get(texture)?);
            let flat = key.to_lowercase().ends_with("normaltexture").then_some([128, 128, 255, 255]);
            colors.extend(image.zip(flat.or((key == "emissiveTexture").then_some([0, 0, 0, 255]))));
            true
        });
    }
    colors
}

fn move_roots(document: &mut Value, roots: &[usize], offset: DVec3) {
    if offset == DVec3::ZERO {
        return;
    }
    let channels = document.list("animations").iter().flat_map(|animation| animation.list("channels"));
    let moving = channels.filter_map(target_of).filter(|target| target.1 == Property::Translation);
    let animated: HashSet<_> = moving.map(|target| target.0).collect();
    let mut parents = HashMap::new();
    for &root in roots {
        if animated.contains(&root) {
            // The animation would overwrite the offset, so a new parent carries it.
            parents
                .insert(root, document.append("nodes", json!({"translation": offset.to_array(), "children": [root]})));
            continue;
        }
        let node = &mut document["nodes"][root];
        let (key, first) = if node.get("matrix").is_some() { ("matrix", 12) } else { ("translation", 0) };
        if node.get(key).is_none() {
            node[key] = json!([0, 0, 0]);
        }
        for (value, step) in node.list_mut(key)[first..].iter_mut().zip(offset.to_array()) {
            *value = (value.as_f64().unwrap_or(0.0) + step).into();
        }
    }
    visit_path(document, &["scenes", "*", "nodes", "*"], &mut |root| {
        as_size(root).and_then(|old| parents.get(&old)).into_iter().for_each(|&parent| *root = parent.into());
    });
}

/// Removes the meshes that have no primitives left, and the skins of those that have no joints left.
fn settle_meshes(document: &mut Value, warnings: &mut Warnings) {
    let meshes = document.list("meshes").iter().map(|mesh| mesh.list("primitives"));
    let has_joints = |primitive: &Value| primitive["attributes"].get("JOINTS_0").is_some();
    let (kept, skinned): (Vec<_>, Vec<_>) = meshes.map(|list| (!list.is_empty(), list.iter().all(has_joints))).unzip();
    for node in document.list_mut("nodes") {
        let Some(mesh) = node.get("mesh").and_then(as_size) else { continue };
        if kept.get(mesh) == Some(&false) {
            ["mesh", "skin", "weights"].iter().for_each(|key| drop(node.remove(key)));
        } else if skinned.get(mesh) == Some(&false) && node.remove("skin").is_some() {
            warnings.add(WarningKind::Approximated, "a mesh has no joints and weights, so its node has no skin");
        }
    }
    remove_entries(document, "meshes", &kept, &[&["nodes", "*", "mesh"]]);
}

fn remove_extension(document: &mut Value, extension: &str, owners: &[&str], warnings: &mut Warnings) {
    let Some(used) = document.get_mut("extensionsUsed").and_then(Value::as_array_mut) else { return };
    if used.extract_if(.., |name| name == extension).count() == 0 {
        return;
    }
    warnings.add(WarningKind::Dropped, format!("dropped the compressed copy of the geometry ({extension})"));
    visit_path(document, owners, &mut |owner| {
        let removed = owner.get_mut("extensions").and_then(|extensions| extensions.remove(extension));
        if removed.is_some() && owner["extensions"].members().count() == 0 {
            owner.remove("extensions");
        }
    });
}
