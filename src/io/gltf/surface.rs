//! Materials, both ways.

use glam::{Vec2, Vec3};
use serde_json::{Number, Value, json};

use super::extensions::{EMISSIVE_STRENGTH, TRANSFORM, UNLIT, WEBP};
use super::json::{Id, parsed, to_value};
use super::numbers::{array, number, numbers, real};
use super::schema::{self, Material, MetallicRoughness, Root, Slot, SpecularGlossiness, TextureTransform};
use crate::Result;
use crate::math::Side;
use crate::model::material::{Map, SurfaceMaterial, roughness_of, shininess_of};
use crate::scene::{Color, Filter, PolygonOffset, Sampler, Shading, UvTransform, Wrap};
use crate::units::radians;

const WRAPS: [(u32, Wrap); 3] = [(10497, Wrap::Repeat), (33071, Wrap::Clamp), (33648, Wrap::Mirror)];
/// Each filter, within a level and between levels.
const FILTERS: [(u32, (Filter, Option<Filter>)); 6] = [
    (9987, (Filter::Linear, Some(Filter::Linear))),
    (9728, (Filter::Nearest, None)),
    (9729, (Filter::Linear, None)),
    (9984, (Filter::Nearest, Some(Filter::Nearest))),
    (9985, (Filter::Linear, Some(Filter::Nearest))),
    (9986, (Filter::Nearest, Some(Filter::Linear))),
];
/// The key in a material's extras for its factor and units. Without them a decal would flicker.
pub(super) const POLYGON_OFFSET: &str = "polygonOffset";

/// What a code stands for; the first entry is the default.
fn meaning<T: Copy>(table: &[(u32, T)], code: Option<Id>) -> T {
    table.iter().find(|entry| Some(Id(entry.0)) == code).unwrap_or(&table[0]).1
}

fn code<T: PartialEq>(table: &[(u32, T)], meaning: T) -> Option<Id> {
    Some(Id(table.iter().find(|entry| entry.1 == meaning).unwrap_or(&table[0]).0))
}

fn factor(number: Option<&Number>, default: f32) -> f32 {
    number.map_or(default, |number| real(number).clamp(-1e6, 1e6) as f32)
}

impl Slot {
    fn transform(&self) -> TextureTransform {
        self.rest.extension(TRANSFORM).map(parsed).unwrap_or_default()
    }

    /// The number of the texture coordinates that it reads.
    pub fn uv_set(&self) -> usize {
        self.transform().tex_coord.or(self.tex_coord).unwrap_or_default().at()
    }
}

/// The most times that one of a material's textures repeats across a unit of the coordinates; at least 1.
pub(super) fn tiling(material: &Material) -> f32 {
    let scales =
        |slot: &Slot| slot.transform().scale.iter().map(|scale| factor(Some(scale), 1.0).abs()).fold(1.0, f32::max);
    slots(material).iter().map(|entry| scales(&entry.1)).fold(1.0, f32::max)
}

/// The coordinates of a material's normal map, or else of another map that needs tangents.
pub(super) fn tangent_uv_set(material: &Material) -> Option<usize> {
    let of_extension = || {
        let needs_tangents = |key: &str| key.ends_with("NormalTexture") || key == "anisotropyTexture";
        slots(material).iter().find(|entry| needs_tangents(&entry.0)).map(|entry| entry.1.uv_set())
    };
    material
        .normal_texture
        .as_deref()
        .map(Slot::uv_set)
        .or_else(|| material.rest.has_extensions().then(of_extension)?)
}

/// Calls `keep` with each texture slot of a material or of its extensions, and removes those that it refuses.
pub(super) fn retain_slots(owner: &mut Value, keep: &mut impl FnMut(&str, Slot) -> bool) {
    let Some(members) = owner.as_object_mut() else { return };
    members.retain(|key, value| {
        if key.ends_with("Texture") && value.get("index").is_some() {
            return keep(key, parsed(value));
        } else if key != "extras" {
            retain_slots(value, keep);
        }
        true
    });
}

/// The texture slots of a material and of its extensions, with their names.
pub(super) fn slots(material: &Material) -> Vec<(String, Slot)> {
    let mut slots = Vec::new();
    retain_slots(&mut to_value(material), &mut |key, slot| {
        slots.push((key.to_owned(), slot));
        true
    });
    slots
}

/// The offset of the same transform where v runs the other way. `sine` is 1 from glTF, and -1 to it.
fn flipped_offset(UvTransform { offset, rotation, scale }: UvTransform, sine: f32) -> Vec2 {
    let (sin, cos) = libm::sincosf(rotation.value());
    Vec2::new(offset.x + sine * sin * scale.y, (1.0 - cos * scale.y) - offset.y)
}

fn read_map(root: &Root, pictures: &[Option<usize>], slot: &Slot) -> Option<Map> {
    let texture = root.textures.get(slot.index?.at())?;
    let plain = schema::Sampler::default();
    let described = texture.sampler.and_then(|sampler| root.samplers.get(sampler.at())).unwrap_or(&plain);
    let [wrap_u, wrap_v] = [described.wrap_s, described.wrap_t].map(|code| meaning(&WRAPS, code));
    let (magnify, _) = meaning(&FILTERS, described.mag_filter);
    let (minify, mipmap) = meaning(&FILTERS, described.min_filter);
    let image = texture.source.or_else(|| Id::of(&texture.rest.extension(WEBP)?["source"]))?;

    let TextureTransform { offset, rotation, scale, .. } = slot.transform();
    let pair = |numbers: &[Number], default| Vec2::from([0, 1].map(|axis| factor(numbers.get(axis), default)));
    let rotation = radians(factor(rotation.as_ref(), 0.0));
    let stored = UvTransform { offset: pair(&offset, 0.0), rotation, scale: pair(&scale, 1.0) };
    let mut map = Map::new((*pictures.get(image.at())?)?, Sampler { wrap_u, wrap_v, magnify, minify, mipmap });
    map.uv_set = slot.uv_set();
    map.transform = UvTransform { offset: flipped_offset(stored, 1.0), ..stored };
    Some(map)
}

/// `pictures` has the model's picture for each of the document's images.
pub(super) fn read(root: &Root, pictures: &[Option<usize>], described: &Material) -> Result<SurfaceMaterial> {
    let map = |slot: &Option<Box<Slot>>| read_map(root, pictures, slot.as_deref()?);
    let no_metal = MetallicRoughness::default();
    let metal = described.metal.as_deref().unwrap_or(&no_metal);
    let older: Option<SpecularGlossiness> =
        described.rest.extension("KHR_materials_pbrSpecularGlossiness").and_then(parsed);
    let diffuse = older.as_ref().map(|older| array(&older.diffuse_factor, "diffuseFactor")).transpose()?.flatten();
    let base = array(&metal.base_color_factor, "baseColorFactor")?.or(diffuse);
    let [red, green, blue, alpha] = base.unwrap_or([1.0; 4]).map(|value| value as f32);

    let mut surface = SurfaceMaterial::plain(described.name.as_deref().unwrap_or_default());
    surface.color_map = map(&metal.base_color_texture).or_else(|| map(&older.as_ref()?.diffuse_texture));
    surface.normal_map = map(&described.normal_texture);
    surface.metallic_roughness_map = map(&metal.metallic_roughness_texture);
    surface.occlusion_map = map(&described.occlusion_texture);
    // What an unlit material says of emission is for loaders that do not know the extension.
    let is_lit = described.rest.extension(UNLIT).is_none();
    surface.emissive_map = map(&described.emissive_texture).filter(|_| is_lit);
    let material = &mut surface.material;
    material.color = Color::linear(red, green, blue);
    // Without its map, the factor would light the whole surface.
    if is_lit && (described.emissive_texture.is_none() || surface.emissive_map.is_some()) {
        let strength = described.rest.extension(EMISSIVE_STRENGTH).and_then(|it| it["emissiveStrength"].as_number());
        let color = array(&described.emissive_factor, "emissiveFactor")?.unwrap_or([0.0; 3]);
        material.emissive = color.map(|value| value.clamp(0.0, 1e6) as f32 * factor(strength, 1.0)).into();
    }
    let [metallic, roughness] = match &older {
        Some(older) if described.metal.is_none() => [0.0, 1.0 - factor(older.glossiness_factor.as_ref(), 1.0)],
        _ => [&metal.metallic_factor, &metal.roughness_factor].map(|number| factor(number.as_ref(), 1.0)),
    };
    material.metallic = metallic.clamp(0.0, 1.0);
    material.roughness = roughness.clamp(0.0, 1.0);
    material.shininess = shininess_of(roughness);
    material.shading = if is_lit { Shading::MetallicRoughness } else { Shading::Unlit };
    let strength = described.occlusion_texture.as_ref().and_then(|slot| slot.strength.as_ref());
    material.occlusion_strength = factor(strength, 1.0).clamp(0.0, 1.0);
    material.normal_scale =
        Vec2::splat(factor(described.normal_texture.as_ref().and_then(|slot| slot.scale.as_ref()), 1.0));
    material.side = if described.double_sided == Some(true) { Side::Both } else { Side::Front };
    match described.alpha_mode.as_deref() {
        Some("BLEND") => (material.transparent, material.opacity) = (true, alpha.clamp(0.0, 1.0)),
        Some("MASK") => {
            material.alpha_cutoff = Some(factor(described.alpha_cutoff.as_ref(), 0.5) / alpha.clamp(1e-6, 1.0))
        }
        _ => {}
    }
    let offset: Option<[f32; 2]> = parsed(&described.rest.get("extras")[POLYGON_OFFSET]);
    let offset = offset.filter(|offset| offset.iter().all(|value| value.is_finite()));
    material.polygon_offset = offset.map(|[factor, units]| PolygonOffset { factor, units });
    Ok(surface)
}

pub(super) fn describe_sampler(sampler: Sampler) -> schema::Sampler {
    schema::Sampler {
        mag_filter: code(&FILTERS, (sampler.magnify, None)),
        min_filter: code(&FILTERS, (sampler.minify, sampler.mipmap)),
        wrap_s: code(&WRAPS, sampler.wrap_u),
        wrap_t: code(&WRAPS, sampler.wrap_v),
        ..Default::default()
    }
}

fn describe_slot(map: Map, texture: Id) -> Box<Slot> {
    let mut slot =
        Slot { index: Some(texture), tex_coord: (map.uv_set != 0).then(|| map.uv_set.into()), ..Slot::default() };
    let offset = flipped_offset(map.transform, -1.0);
    let UvTransform { rotation, scale, .. } = map.transform;
    if map.transform != UvTransform::default() && offset.is_finite() && scale.is_finite() {
        let described = json!({"offset": offset.to_array(), "rotation": rotation.value(), "scale": scale.to_array()});
        slot.rest.set_extension(TRANSFORM, described);
    }
    slot.into()
}

/// `textures` are the document's numbers for the surface's maps.
pub(super) fn describe(surface: &SurfaceMaterial, textures: [Option<Id>; 5]) -> Material {
    let material = &surface.material;
    // As a decimal of six places, which also turns NaN into zero.
    let unit = |value: f32| (f64::from(value).clamp(0.0, 1.0) * 1e6).round() as u32 as f64 / 1e6;
    let [color, mut normal, emissive, metal, mut occlusion] =
        std::array::from_fn(|at| Some(describe_slot(surface.maps()[at]?, textures[at]?)));
    let normal_scale = Some(material.normal_scale.x).filter(|scale| scale.is_finite()).unwrap_or(1.0);
    normal.iter_mut().for_each(|slot| slot.scale = Some(number(normal_scale.into())));
    occlusion.iter_mut().for_each(|slot| slot.strength = Some(number(unit(material.occlusion_strength))));
    let (metallic, roughness) = match material.shading {
        Shading::MetallicRoughness => (number(unit(material.metallic)), material.roughness),
        _ => (0.into(), roughness_of(material.shininess)),
    };
    let metal = MetallicRoughness {
        base_color_factor: numbers(material.color.to_array().into_iter().chain([material.opacity]).map(unit)),
        metallic_factor: Some(metallic),
        roughness_factor: Some(number(unit(roughness))),
        base_color_texture: color,
        metallic_roughness_texture: metal,
        ..Default::default()
    };
    let mut described = Material {
        name: (!material.name.is_empty()).then(|| material.name.as_str().into()),
        metal: Some(metal.into()),
        normal_texture: normal,
        occlusion_texture: occlusion,
        double_sided: (material.side != Side::Front).then_some(true),
        ..Material::default()
    };
    if material.shading == Shading::Unlit {
        described.rest.set_extension(UNLIT, json!({}));
    } else if surface.emissive_map.is_some() == emissive.is_some() {
        // Without its map, the whole surface would glow.
        described.emissive_texture = emissive;
        let strength = Vec3::from(material.emissive).max_element().max(1.0);
        if Vec3::from(material.emissive) != Vec3::ZERO {
            described.emissive_factor = numbers(material.emissive.to_array().map(|value| unit(value / strength)));
        }
        if strength > 1.0 && strength.is_finite() {
            described.rest.set_extension(EMISSIVE_STRENGTH, json!({"emissiveStrength": strength}));
        }
    }
    if material.is_transparent() {
        described.alpha_mode = Some("BLEND".into());
    } else if let Some(cutoff) = material.alpha_cutoff {
        described.alpha_mode = Some("MASK".into());
        described.alpha_cutoff = Some(number(unit(cutoff)));
    }
    if let Some(PolygonOffset { factor, units }) = material.polygon_offset {
        described.rest.set_within("extras", POLYGON_OFFSET, json!([factor, units]));
    }
    described
}
