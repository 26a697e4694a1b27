//! Materials, whose many shading models `ufbx` maps to one.

use std::collections::{HashMap, HashSet};
use std::path::Path;

use glam::{Vec2, Vec3};

use super::{number, vector};
use crate::io::looks::Looks;
use crate::io::references::resolve_reference;
use crate::model::Model;
use crate::model::material::{Map, Picture, SurfaceMaterial};
use crate::model::picture::Channel;
use crate::scene::{Color, Sampler, Shading, UvTransform, Wrap};
use crate::units::radians;
use crate::warning::WarningKind;

/// Adds a surface for each material, in the file's order.
pub(super) fn read(scene: &ufbx::Scene, folder: Option<&Path>, model: &mut Model) {
    let mut uv_sets = HashMap::new();
    for sets in scene.meshes.iter().map(|mesh| &mesh.uv_sets) {
        sets.iter().enumerate().for_each(|(place, set)| _ = uv_sets.entry(&*set.name).or_insert(place));
    }
    let mut reader =
        Reader { folder, model, pictures: HashMap::new(), normal_maps: HashMap::new(), used: HashSet::new(), uv_sets };
    for material in &scene.materials {
        let surface = reader.surface(material);
        debug_assert_eq!(number(&material.element), reader.model.surfaces.len());
        reader.model.surfaces.push(surface);
    }
}

struct Reader<'a> {
    folder: Option<&'a Path>,
    model: &'a mut Model,
    /// The picture for each of the scene's texture files, if it could be read.
    pictures: HashMap<u32, Option<usize>>,
    /// Whether each picture that stands as a bump map looks like normals.
    normal_maps: HashMap<usize, bool>,
    /// The textures that the current material has a use for, or that could not be read.
    used: HashSet<u32>,
    /// The place of a set of coordinates in the first mesh that has one of its name.
    uv_sets: HashMap<&'a str, usize>,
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

impl Reader<'_> {
    fn surface(&mut self, described: &ufbx::Material) -> SurfaceMaterial {
        let (pbr, mut surface) = (&described.pbr, SurfaceMaterial::plain(&described.element.name));
        surface.color_map = self.map(&pbr.base_color);
        surface.normal_map = self.map(&pbr.normal_map).or_else(|| self.bump_as_normals(&described.fbx.bump));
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
    fn bump_as_normals(&mut self, bump: &ufbx::MaterialMap) -> Option<Map> {
        let (used, map) = (self.used.clone(), self.map(bump)?);
        let is_blue = || Looks::of(&self.model.pictures[map.picture]).is_blue;
        if *self.normal_maps.entry(map.picture).or_insert_with(is_blue) {
            return Some(map);
        }
        self.used = used;
        None
    }

    /// A map whose red, green, blue and alpha come from others.
    fn packed(&mut self, maps: [Option<Map>; 4], channels: [Channel; 4]) -> Option<Map> {
        let (first, pictures) = (maps.into_iter().flatten().next()?, &mut self.model.pictures);
        let sources = std::array::from_fn(|at| Some((pictures[maps[at]?.picture].clone(), channels[at])));
        pictures.push(Picture::Packed(sources.into()));
        Some(Map { picture: pictures.len() - 1, ..first })
    }

    fn map(&mut self, map: &ufbx::MaterialMap) -> Option<Map> {
        let linked = map.texture.as_ref().filter(|_| map.texture_enabled)?;
        let texture = linked.file_textures.first()?;
        self.used.insert(linked.element.typed_id);
        let picture = match self.pictures.get(&texture.file_index) {
            Some(&known) if texture.has_file => known,
            _ => self.picture(texture),
        };
        self.pictures.insert(texture.file_index, picture);
        let wrap = |mode| if mode == ufbx::WrapMode::Clamp { Wrap::Clamp } else { Wrap::Repeat };
        let ufbx::Transform { translation, rotation, scale } = texture.uv_transform;
        let [offset, scale]: [Vec2; 2] = [translation, scale].map(|value| vector(value).as_vec3().truncate());
        let angle = 2.0 * libm::atan2(rotation.z, rotation.w) as f32;
        let is_sound = offset.is_finite() && scale.is_finite() && angle.is_finite();
        Some(Map {
            uv_set: self.uv_sets.get(&*texture.uv_set).copied().unwrap_or(0),
            transform: if is_sound {
                UvTransform { offset, rotation: radians(angle), scale }
            } else {
                UvTransform::default()
            },
            ..Map::new(
                picture?,
                Sampler { wrap_u: wrap(texture.wrap_u), wrap_v: wrap(texture.wrap_v), ..Sampler::default() },
            )
        })
    }

    /// The image inside the file, or else the one beside it.
    fn picture(&mut self, texture: &ufbx::Texture) -> Option<usize> {
        let named =
            if texture.relative_filename.is_empty() { &texture.absolute_filename } else { &texture.relative_filename };
        let picture = match &*texture.content {
            [] => resolve_reference(self.folder, named).and_then(|path| Picture::read(&path)),
            bytes => Picture::encoded(named.rsplit(['/', '\\']).next().unwrap_or_default(), bytes),
        };
        let picture = picture
            .map_err(|cause| {
                self.model.warnings.add(WarningKind::MissingFile, format!("a texture is left out: {cause}"))
            })
            .ok()?;
        self.model.pictures.push(picture);
        Some(self.model.pictures.len() - 1)
    }
}
