//! Materials, textures and images, both ways.

use std::collections::HashMap;
use std::path::{Path, PathBuf};

use glam::{Vec2, Vec3};
use serde_json::{Value, json};

use super::accessor::{Decoder, view_bytes};
use super::container::{embedded, locate};
use super::fields::{Fields, as_size, each};
use crate::Result;
use crate::error::ensure;
use crate::io::disk::read_file;
use crate::io::image_files::MAX_IMAGE_FILE_BYTES;
use crate::math::Side;
use crate::model::Model;
use crate::model::images::pixel_count;
use crate::model::material::{Map, Picture, SurfaceMaterial, roughness_of, shininess_of};
use crate::scene::{Color, Filter, PolygonOffset, Sampler, Shading, UvTransform, Wrap};
use crate::units::radians;
use crate::warning::{WarningKind, Warnings};

const WRAPS: [(usize, Wrap); 3] = [(10497, Wrap::Repeat), (33071, Wrap::Clamp), (33648, Wrap::Mirror)];
/// Each filter, within a level and between levels.
const FILTERS: [(usize, (Filter, Option<Filter>)); 6] = [
    (9987, (Filter::Linear, Some(Filter::Linear))),
    (9728, (Filter::Nearest, None)),
    (9729, (Filter::Linear, None)),
    (9984, (Filter::Nearest, Some(Filter::Nearest))),
    (9985, (Filter::Linear, Some(Filter::Nearest))),
    (9986, (Filter::Nearest, Some(Filter::Linear))),
];
const UNLIT: &str = "KHR_materials_unlit";
pub(super) const TRANSFORM: &str = "KHR_texture_transform";
pub(super) const EMISSIVE_STRENGTH: &str = "KHR_materials_emissive_strength";
/// The key in a material's extras for its factor and units. Without them a decal would flicker.
pub(super) const POLYGON_OFFSET: &str = "polygonOffset";

/// What a code stands for; the first entry is the default.
fn meaning<T: Copy>(table: &[(usize, T)], code: &Value) -> T {
    table.iter().find(|entry| Some(entry.0) == as_size(code)).unwrap_or(&table[0]).1
}

fn code<T: PartialEq>(table: &[(usize, T)], meaning: T) -> usize {
    table.iter().find(|entry| entry.1 == meaning).unwrap_or(&table[0]).0
}

/// The type of an image that glTF or one of its extensions allows.
pub(super) fn media_type(bytes: &[u8]) -> Option<&'static str> {
    use image::ImageFormat::{Avif, Jpeg, Png, WebP};
    let common = image::guess_format(bytes).ok().filter(|format| matches!(format, Png | Jpeg | WebP | Avif));
    common.map(|format| format.to_mime_type()).or(bytes.starts_with(b"\xabKTX 20").then_some("image/ktx2"))
}

fn is_image(bytes: &[u8]) -> bool {
    media_type(bytes).is_some() || pixel_count(bytes).is_ok()
}

/// Adds the pictures, and returns which one each image became. An image that cannot be read is only a warning.
pub(super) fn read_images(
    decoder: &mut Decoder<'_>,
    folder: Option<&Path>,
    model: &mut Model,
) -> Result<Vec<Option<usize>>> {
    let mut by_path = HashMap::<PathBuf, usize>::new();
    each(decoder.document, "images", |number, image| {
        let uri = image.text("uri");
        let mut read = || {
            let bytes = match (image.optional_size("bufferView")?, embedded(uri)) {
                (Some(view), _) => {
                    let bytes = view_bytes(decoder.document.entry("bufferViews", view)?, decoder.buffers)?;
                    decoder.budget.spend(bytes.len(), 1)?;
                    bytes.into()
                }
                (None, Some(bytes)) => bytes?,
                (None, None) => {
                    let path = locate(uri, folder)?.canonicalize()?;
                    if let Some(&picture) = by_path.get(&path) {
                        return Ok(picture);
                    }
                    let bytes = read_file(&path, MAX_IMAGE_FILE_BYTES)?;
                    // What is read here gets copied into outputs, so it must be an image.
                    ensure!(is_image(&bytes), Unsupported, "{uri:?} is not an image");
                    by_path.insert(path, model.pictures.len());
                    bytes
                }
            };
            ensure!(is_image(&bytes), Unsupported, "its data is not an image");
            let name = Some(image.text("name")).filter(|name| !name.is_empty() || uri.starts_with("data:"));
            model.pictures.push(Picture::Encoded { name: name.unwrap_or(uri).to_owned(), bytes: bytes.into() });
            Ok::<_, crate::Error>(model.pictures.len() - 1)
        };
        Ok(read()
            .map_err(|error| {
                model
                    .warnings
                    .add(WarningKind::MissingFile, format!("the texture in images[{number}] was not read: {error}"))
            })
            .ok())
    })
}

pub(super) fn read_materials(
    document: &Value,
    pictures: &[Option<usize>],
    warnings: &mut Warnings,
) -> Result<Vec<SurfaceMaterial>> {
    let map = |slot: &Value| {
        let texture = &document["textures"][as_size(&slot["index"])?];
        let described = as_size(&texture["sampler"]).map_or(&Value::Null, |sampler| &document["samplers"][sampler]);
        let [wrap_u, wrap_v] = ["wrapS", "wrapT"].map(|key| meaning(&WRAPS, &described[key]));
        let [(magnify, _), (minify, mipmap)] = ["magFilter", "minFilter"].map(|key| meaning(&FILTERS, &described[key]));
        let sources = [&texture["source"], &texture["extensions"]["EXT_texture_webp"]["source"]];
        let picture = (*pictures.get(sources.into_iter().find_map(as_size)?)?)?;
        let sampler = Sampler { wrap_u, wrap_v, magnify, minify, mipmap };
        Some(Map { picture, sampler, uv_set: uv_set(slot), transform: read_transform(&slot["extensions"][TRANSFORM]) })
    };
    each(document, "materials", |at, described| {
        let (metal, older) =
            (&described["pbrMetallicRoughness"], &described["extensions"]["KHR_materials_pbrSpecularGlossiness"]);
        let base = metal.optional_numbers("baseColorFactor")?.or(older.optional_numbers("diffuseFactor")?);
        let [red, green, blue, alpha] = base.unwrap_or([1.0; 4]).map(|value| value as f32);

        let mut surface = SurfaceMaterial::plain(described.text("name"));
        surface.color_map = map(&metal["baseColorTexture"]).or_else(|| map(&older["diffuseTexture"]));
        surface.normal_map = map(&described["normalTexture"]);
        surface.emissive_map = map(&described["emissiveTexture"]);
        surface.metallic_roughness_map = map(&metal["metallicRoughnessTexture"]);
        surface.occlusion_map = map(&described["occlusionTexture"]);
        let material = &mut surface.material;
        material.color = Color::linear(red, green, blue);
        // Without its map, the factor would light the whole surface.
        if described.get("emissiveTexture").is_none() || surface.emissive_map.is_some() {
            let strength = number(&described["extensions"][EMISSIVE_STRENGTH]["emissiveStrength"], 1.0);
            let factor = described.optional_numbers("emissiveFactor")?.unwrap_or([0.0; 3]);
            material.emissive = factor.map(|value| value.clamp(0.0, 1e6) as f32 * strength).into();
        }
        let [metallic, roughness] = match older.is_object() && metal.is_null() {
            true => [0.0, 1.0 - number(&older["glossinessFactor"], 1.0)],
            false => ["metallicFactor", "roughnessFactor"].map(|key| number(&metal[key], 1.0)),
        };
        (material.metallic, material.roughness) = (metallic.clamp(0.0, 1.0), roughness.clamp(0.0, 1.0));
        (material.shading, material.shininess) = (Shading::MetallicRoughness, shininess_of(roughness));
        material.occlusion_strength = number(&described["occlusionTexture"]["strength"], 1.0).clamp(0.0, 1.0);
        material.normal_scale = Vec2::splat(number(&described["normalTexture"]["scale"], 1.0));
        material.side = if described["doubleSided"] == true { Side::Both } else { Side::Front };
        match described.text("alphaMode") {
            "BLEND" => (material.transparent, material.opacity) = (true, alpha.clamp(0.0, 1.0)),
            "MASK" => material.alpha_cutoff = Some(number(&described["alphaCutoff"], 0.5) / alpha.clamp(1e-6, 1.0)),
            "" | "OPAQUE" => {}
            mode => warnings.add(
                WarningKind::Approximated,
                format!("materials[{at}] is read as opaque: its alphaMode is {mode:?}, and not OPAQUE, MASK or BLEND"),
            ),
        }
        let offset = described["extras"].optional_numbers(POLYGON_OFFSET).ok().flatten();
        material.polygon_offset =
            offset.map(|[factor, units]| PolygonOffset { factor: factor as f32, units: units as f32 });
        if described["extensions"].get(UNLIT).is_some() {
            material.shading = Shading::Unlit;
        }
        Ok(surface)
    })
}

fn number(value: &Value, default: f32) -> f32 {
    value.as_f64().map_or(default, |number| number.clamp(-1e6, 1e6) as f32)
}

/// The offset of the same transform where v runs the other way. `sine` is 1 from glTF, and -1 to it.
fn flipped_offset(UvTransform { offset, rotation, scale }: UvTransform, sine: f32) -> Vec2 {
    let (sin, cos) = libm::sincosf(rotation.value());
    Vec2::new(offset.x + sine * sin * scale.y, (1.0 - cos * scale.y) - offset.y)
}

fn read_transform(described: &Value) -> UvTransform {
    let pair = |key: &str, default| Vec2::from([0, 1].map(|axis| number(&described[key][axis], default)));
    let rotation = radians(number(&described["rotation"], 0.0));
    let stored = UvTransform { offset: pair("offset", 0.0), rotation, scale: pair("scale", 1.0) };
    UvTransform { offset: flipped_offset(stored, 1.0), ..stored }
}

/// `extensions` gains those that it uses.
fn describe_slot(map: Map, texture: usize, extensions: &mut Vec<&'static str>) -> Value {
    let mut slot = json!({"index": texture});
    if map.uv_set != 0 {
        slot["texCoord"] = map.uv_set.into();
    }
    let (offset, rotation) = (flipped_offset(map.transform, -1.0), map.transform.rotation.value());
    if map.transform != UvTransform::default() && offset.is_finite() && map.transform.scale.is_finite() {
        let described =
            json!({"offset": offset.to_array(), "rotation": rotation, "scale": map.transform.scale.to_array()});
        slot["extensions"] = json!({TRANSFORM: described});
        extensions.push(TRANSFORM);
    }
    slot
}

pub(super) fn describe_sampler(sampler: Sampler) -> Value {
    json!({
        "magFilter": code(&FILTERS, (sampler.magnify, None)),
        "minFilter": code(&FILTERS, (sampler.minify, sampler.mipmap)),
        "wrapS": code(&WRAPS, sampler.wrap_u),
        "wrapT": code(&WRAPS, sampler.wrap_v),
    })
}

/// The material and the extensions that it uses. `textures` are the document's numbers for the surface's maps.
pub(super) fn describe_material(surface: &SurfaceMaterial, textures: [Option<usize>; 5]) -> (Value, Vec<&'static str>) {
    let mut extensions = Vec::new();
    let material = &surface.material;
    // As a decimal of six places, which also turns NaN into zero.
    let unit = |value: f32| (f64::from(value).clamp(0.0, 1.0) * 1e6).round() as u32 as f64 / 1e6;
    let [red, green, blue] = material.color.to_array().map(unit);
    let (metallic, roughness) = match material.shading {
        Shading::MetallicRoughness => (json!(unit(material.metallic)), unit(material.roughness)),
        _ => (json!(0), unit(roughness_of(material.shininess))),
    };
    let base = [red, green, blue, unit(material.opacity)];
    let mut described = json!({
        "pbrMetallicRoughness": {"baseColorFactor": base, "metallicFactor": metallic, "roughnessFactor": roughness},
    });
    if !material.name.is_empty() {
        described["name"] = material.name.as_str().into();
    }
    // Without its map, the whole surface would glow.
    let has_lost_its_map = surface.emissive_map.is_some() && textures[2].is_none();
    if Vec3::from(material.emissive) != Vec3::ZERO && !has_lost_its_map {
        let strength = Vec3::from(material.emissive).max_element().max(1.0);
        described["emissiveFactor"] = json!(material.emissive.to_array().map(|value| unit(value / strength)));
        if strength > 1.0 && strength.is_finite() && material.shading != Shading::Unlit {
            described["extensions"] = json!({EMISSIVE_STRENGTH: {"emissiveStrength": strength}});
            extensions.push(EMISSIVE_STRENGTH);
        }
    }
    if material.side != Side::Front {
        described["doubleSided"] = true.into();
    }
    if material.is_transparent() {
        described["alphaMode"] = "BLEND".into();
    } else if let Some(cutoff) = material.alpha_cutoff {
        described["alphaMode"] = "MASK".into();
        described["alphaCutoff"] = unit(cutoff).into();
    }
    if material.shading == Shading::Unlit {
        described["extensions"] = json!({UNLIT: {}});
        extensions.push(UNLIT);
    }
    if let Some(PolygonOffset { factor, units }) = material.polygon_offset {
        described["extras"] = json!({POLYGON_OFFSET: [factor, units]});
    }
    let [color, normal, emissive, metal, occlusion] =
        std::array::from_fn(|at| Some(describe_slot(surface.maps()[at]?, textures[at]?, &mut extensions)));
    for (key, slot) in [("baseColorTexture", color), ("metallicRoughnessTexture", metal)] {
        slot.into_iter().for_each(|slot| described["pbrMetallicRoughness"][key] = slot);
    }
    if let Some(mut slot) = normal {
        slot["scale"] = Some(material.normal_scale.x).filter(|scale| scale.is_finite()).unwrap_or(1.0).into();
        described["normalTexture"] = slot;
    }
    if let Some(mut slot) = occlusion {
        slot["strength"] = unit(material.occlusion_strength).into();
        described["occlusionTexture"] = slot;
    }
    if let Some(slot) = emissive {
        described["emissiveTexture"] = slot;
    }
    (described, extensions)
}

/// Calls `keep` with each texture slot of a material or of its extensions, and removes those that it refuses.
pub(super) fn retain_textures(owner: &mut Value, keep: &mut impl FnMut(&str, &Value) -> bool) {
    let Some(members) = owner.as_object_mut() else { return };
    members.retain(|key, value| {
        if key.ends_with("Texture") && value.get("index").is_some() {
            return keep(key, value);
        } else if key != "extras" {
            retain_textures(value, keep);
        }
        true
    });
}

/// The number of the texture coordinates that a slot reads.
pub(super) fn uv_set(slot: &Value) -> usize {
    let replaced = as_size(&slot["extensions"][TRANSFORM]["texCoord"]);
    replaced.or(as_size(&slot["texCoord"])).unwrap_or(0)
}
