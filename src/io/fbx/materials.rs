//! Materials, whose many shading models `ufbx` maps to one.

use std::collections::hash_map::Entry;
use std::collections::{HashMap, HashSet};

use glam::{Vec2, Vec3};

use super::values::{number, vector};
use crate::Result;
use crate::buffer::arrays::{push, repeated};
use crate::io::looks::Looks;
use crate::io::references::{References, warn_of_unread};
use crate::model::Model;
use crate::model::material::{Map, Picture, SurfaceMaterial};
use crate::model::picture::Channel;
use crate::scene::{Color, Sampler, Shading, UvTransform, Wrap};
use crate::units::radians;
use crate::warning::WarningKind;

/// A texture names its set of coordinates, whose place differs from mesh to mesh. A surface gives a place, so one
/// material can become several.
pub(super) struct Materials<'a> {
    /// For each material, the set that each of its maps names.
    named_sets: Vec<[Option<&'a str>; 5]>,
    is_used: Vec<bool>,
    /// The surface for a material whose maps read these sets.
    surfaces: HashMap<(usize, [usize; 5]), usize>,
}

impl<'a> Materials<'a> {
    /// Adds a surface for each material, in the file's order.
    pub fn read(scene: &'a ufbx::Scene, references: &mut References<'_>, model: &mut Model) -> Result<Self> {
        let mut pictures = HashMap::new();
        for file in scene.materials.iter().flat_map(|material| maps_of(material)).filter_map(file_of) {
            if let Entry::Vacant(entry) = pictures.entry(file_key(file)) {
                entry.insert(picture(file, references, model)?);
            }
        }
        let mut reader =
            Reader { model, pictures, normal_maps: HashMap::new(), used: HashSet::new(), set_names: Vec::new() };
        let mut named_sets = Vec::new();
        for material in &scene.materials {
            let mut surface = reader.surface(material);
            let names =
                maps_mut(&mut surface).map(|map| map.map(|map| reader.set_names[std::mem::take(&mut map.uv_set)]));
            push(&mut named_sets, names)?;
            push(&mut reader.model.surfaces, surface)?;
        }
        Ok(Self { is_used: repeated(false, named_sets.len())?, named_sets, surfaces: HashMap::new() })
    }

    /// The model's surface for a material on a mesh that has these sets.
    pub fn surface(&mut self, material: &ufbx::Material, sets: &[ufbx::UvSet], model: &mut Model) -> Result<usize> {
        let own = number(&material.element);
        let places = self.named_sets[own].map(|name| sets.iter().position(|set| Some(&*set.name) == name).unwrap_or(0));
        if let Some(&known) = self.surfaces.get(&(own, places)) {
            return Ok(known);
        }
        let mut number = own;
        if std::mem::replace(&mut self.is_used[own], true) {
            number = model.surfaces.len();
            let copy = model.surfaces[own].clone();
            push(&mut model.surfaces, copy)?;
        }
        for (map, place) in maps_mut(&mut model.surfaces[number]).into_iter().zip(places) {
            map.into_iter().for_each(|map| map.uv_set = place);
        }
        self.surfaces.insert((own, places), number);
        Ok(number)
    }
}

fn maps_mut(surface: &mut SurfaceMaterial) -> [Option<&mut Map>; 5] {
    let SurfaceMaterial { color_map, normal_map, emissive_map, metallic_roughness_map, occlusion_map, .. } = surface;
    [color_map, normal_map, emissive_map, metallic_roughness_map, occlusion_map].map(Option::as_mut)
}

/// Those that a surface can use.
fn maps_of(material: &ufbx::Material) -> Vec<&ufbx::MaterialMap> {
    let ufbx::Material { pbr, fbx, features, .. } = material;
    let mut maps = vec![&pbr.base_color, &pbr.normal_map, &fbx.bump, &pbr.emission_color, &pbr.ambient_occlusion];
    maps.extend([&pbr.opacity, &fbx.transparency_color, &fbx.transparency_factor]);
    maps.extend([&pbr.roughness, &pbr.metalness].into_iter().filter(|_| features.pbr.enabled));
    maps
}

fn file_of(map: &ufbx::MaterialMap) -> Option<&ufbx::Texture> {
    map.texture.as_ref().filter(|_| map.texture_enabled)?.file_textures.first().map(|file| &**file)
}

/// The same for textures of one file.
fn file_key(texture: &ufbx::Texture) -> (bool, u32) {
    (texture.has_file, if texture.has_file { texture.file_index } else { texture.element.typed_id })
}

/// Adds the image inside the file, or else the one beside it.
fn picture(texture: &ufbx::Texture, references: &mut References<'_>, model: &mut Model) -> Result<Option<usize>> {
    let named =
        if texture.relative_filename.is_empty() { &texture.absolute_filename } else { &texture.relative_filename };
    let picture = match &*texture.content {
        [] => references.picture(named, model),
        bytes => Picture::encoded(named.rsplit(['/', '\\']).next().unwrap_or_default(), bytes)
            .and_then(|picture| push(&mut model.pictures, picture))
            .map(|()| model.pictures.len() - 1),
    };
    match picture {
        Ok(picture) => Ok(Some(picture)),
        Err(cause) => warn_of_unread(&mut model.warnings, "a texture is left out", cause).map(|()| None),
    }
}

struct Reader<'a, 'm> {
    model: &'m mut Model,
    /// The picture for each of the scene's texture files, if it could be read.
    pictures: HashMap<(bool, u32), Option<usize>>,
    /// Whether each picture that stands as a bump map looks like normals.
    normal_maps: HashMap<usize, bool>,
    /// The textures that the current material has a use for, or that could not be read.
    used: HashSet<u32>,
    /// What each map's `uv_set` stands for, until a mesh gives it a place.
    set_names: Vec<&'a str>,
}

fn scalar(map: &ufbx::MaterialMap, default: f32) -> f32 {
    Some(map.value_vec4.x as f32).filter(|value| map.has_value && value.is_finite()).unwrap_or(default)
}

fn color(map: &ufbx::MaterialMap, default: f32) -> Vec3 {
    let color = glam::DVec3::new(map.value_vec4.x, map.value_vec4.y, map.value_vec4.z).as_vec3();
    if map.has_value && color.is_finite() { color.max(Vec3::ZERO) } else { Vec3::splat(default) }
}

fn linear(color: Vec3) -> Color {
    Color::linear(color.x, color.y, color.z)
}

/// Programs disagree on how the factor and the colour of transparency combine, so most state the opacity too.
fn opacity(material: &ufbx::Material) -> f32 {
    let stated = ufbx::find_prop(&material.element.props, "Opacity").map(|stated| stated.value_vec4.x as f32);
    let clear = scalar(&material.fbx.transparency_factor, 0.0)
        * color(&material.fbx.transparency_color, 0.0).element_sum()
        / 3.0;
    scalar(&material.pbr.opacity, stated.filter(|stated| stated.is_finite()).unwrap_or(1.0 - clear)).clamp(0.0, 1.0)
}

/// `ufbx` gives as the normal map whatever is in the slot that 3ds Max and Arnold have for both kinds.
fn may_be_heights(material: &ufbx::Material) -> bool {
    let texture = material.pbr.normal_map.texture.as_ref().map(|texture| texture.element.typed_id);
    let slots = material.textures.iter().filter(|link| Some(link.texture.element.typed_id) == texture);
    slots
        .map(|link| link.material_prop.to_lowercase())
        .all(|slot| slot.contains("bump") || slot.contains("normalcamera"))
}

impl<'a> Reader<'a, '_> {
    fn surface(&mut self, described: &'a ufbx::Material) -> SurfaceMaterial {
        let pbr = &described.pbr;
        let mut surface = SurfaceMaterial::plain(&described.element.name);
        surface.color_map = self.map(&pbr.base_color);
        let normals =
            if may_be_heights(described) { self.bump_as_normals(&pbr.normal_map) } else { self.map(&pbr.normal_map) };
        surface.normal_map = normals.or_else(|| self.bump_as_normals(&described.fbx.bump));
        surface.emissive_map = self.map(&pbr.emission_color);
        surface.occlusion_map = self.map(&pbr.ambient_occlusion);
        let [roughness, metalness] =
            [&pbr.roughness, &pbr.metalness].map(|map| described.features.pbr.enabled.then(|| self.map(map))?);
        let alphas = [&pbr.opacity, &described.fbx.transparency_color, &described.fbx.transparency_factor];
        let cut_out = alphas.into_iter().find_map(|map| self.map(map));
        surface.metallic_roughness_map = self.packed([None, roughness, metalness, None], [Channel::Gray; 4]);
        // A texture takes the place of its colour.
        let unless = |map: Option<Map>, value: Vec3| if map.is_some() { Vec3::ONE } else { value };
        let material = &mut surface.material;
        material.shading = Shading::MetallicRoughness;
        material.color = linear(unless(surface.color_map, color(&pbr.base_color, 0.8) * scalar(&pbr.base_factor, 1.0)));
        material.emissive = linear(
            unless(surface.emissive_map, color(&pbr.emission_color, 0.0)) * scalar(&pbr.emission_factor, 1.0).max(0.0),
        );
        material.roughness = if roughness.is_some() { 1.0 } else { scalar(&pbr.roughness, 1.0).clamp(0.0, 1.0) };
        material.metallic = if metalness.is_some() { 1.0 } else { scalar(&pbr.metalness, 0.0).clamp(0.0, 1.0) };
        material.opacity = if cut_out.is_some() { 1.0 } else { opacity(described) };
        material.transparent = cut_out.is_some() || material.opacity < 1.0;
        if cut_out.is_some_and(|cut_out| Some(cut_out.picture) != surface.color_map.map(|map| map.picture)) {
            let channels = [Channel::Red, Channel::Green, Channel::Blue, Channel::Gray];
            surface.color_map =
                self.packed([surface.color_map, surface.color_map, surface.color_map, cut_out], channels);
        }
        let used = std::mem::take(&mut self.used);
        for link in described.textures.iter().filter(|link| !used.contains(&link.texture.element.typed_id)) {
            self.model
                .warnings
                .add(WarningKind::Ignored, format!("ignored a material's {:?} texture", &*link.material_prop));
        }
        surface
    }

    /// Some programs put normal maps here, and others heights.
    fn bump_as_normals(&mut self, bump: &'a ufbx::MaterialMap) -> Option<Map> {
        let used = self.used.clone();
        let map = self.map(bump)?;
        let is_blue = || Looks::of(&self.model.pictures[map.picture]).is_blue;
        if *self.normal_maps.entry(map.picture).or_insert_with(is_blue) {
            return Some(map);
        }
        self.used = used;
        None
    }

    /// A map whose red, green, blue and alpha come from others.
    fn packed(&mut self, maps: [Option<Map>; 4], channels: [Channel; 4]) -> Option<Map> {
        let first = maps.into_iter().flatten().next()?;
        let pictures = &mut self.model.pictures;
        let sources = std::array::from_fn(|at| Some((pictures[maps[at]?.picture].clone(), channels[at])));
        pictures.push(Picture::Packed(sources.into()));
        Some(Map { picture: pictures.len() - 1, ..first })
    }

    fn map(&mut self, map: &'a ufbx::MaterialMap) -> Option<Map> {
        let texture = file_of(map)?;
        self.used.insert(map.texture.as_ref()?.element.typed_id);
        let picture = (*self.pictures.get(&file_key(texture))?)?;
        self.set_names.push(&texture.uv_set);
        let wrap = |mode| if mode == ufbx::WrapMode::Clamp { Wrap::Clamp } else { Wrap::Repeat };
        let ufbx::Transform { translation, rotation, scale } = texture.uv_transform;
        let [offset, scale]: [Vec2; 2] = [translation, scale].map(|value| vector(value).as_vec3().truncate());
        let angle = 2.0 * libm::atan2(rotation.z, rotation.w) as f32;
        let is_sound = offset.is_finite() && scale.is_finite() && angle.is_finite();
        Some(Map {
            uv_set: self.set_names.len() - 1,
            transform: if is_sound {
                UvTransform { offset, rotation: radians(angle), scale }
            } else {
                UvTransform::default()
            },
            ..Map::new(
                picture,
                Sampler { wrap_u: wrap(texture.wrap_u), wrap_v: wrap(texture.wrap_v), ..Sampler::default() },
            )
        })
    }
}
