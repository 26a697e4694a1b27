//! Materials as files hold them.

pub(crate) use super::picture::Picture;
use crate::math::Side;
use crate::scene::{Color, Material, Sampler, UvTransform, Wrap};
use crate::warning::Warnings;

/// A texture: one of the model's pictures, and how it is read.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Map {
    pub picture: usize,
    pub sampler: Sampler,
    /// 0 for `uv`, 1 for `uv1`, and so on.
    pub uv_set: usize,
    pub transform: UvTransform,
}

impl Map {
    pub fn new(picture: usize, sampler: Sampler) -> Self {
        Self { picture, sampler, uv_set: 0, transform: UvTransform::default() }
    }

    pub fn wrapped(picture: usize, wrap: Wrap) -> Self {
        Self::new(picture, Sampler { wrap_u: wrap, wrap_v: wrap, ..Sampler::default() })
    }

    /// Whether it reads other coordinates than `uv` as it is.
    pub fn is_moved(&self) -> bool {
        self.uv_set != 0 || self.transform != UvTransform::default()
    }
}

/// A line of an MTL file, which another MTL file repeats.
#[derive(Clone, Debug, Default)]
pub(crate) struct Statement {
    pub text: String,
    /// The picture whose name ends it.
    pub picture: Option<usize>,
    /// Whether one of the surface's maps says the same, so that other formats do not lose it.
    pub is_mapped: bool,
    /// The folder from which its image could not be read. Only a file in that folder repeats it.
    pub missing_from: Option<std::path::PathBuf>,
}

#[derive(Clone, Debug, Default)]
pub(crate) struct SurfaceMaterial {
    /// Everything but the maps.
    pub material: Material,
    pub color_map: Option<Map>,
    pub normal_map: Option<Map>,
    pub emissive_map: Option<Map>,
    pub metallic_roughness_map: Option<Map>,
    pub occlusion_map: Option<Map>,
    /// Whether `statements` has all its maps, with their options.
    pub is_from_mtl: bool,
    pub statements: Vec<Statement>,
    /// Whether it has changed since its file was read, so that what a writer kept of that file no longer holds.
    pub is_edited: bool,
}

impl SurfaceMaterial {
    pub fn new(material: Material) -> Self {
        Self { material, ..Self::default() }
    }

    /// The material of a part when its file does not say.
    pub fn plain(name: &str) -> Self {
        Self::new(Material { name: name.to_owned(), side: Side::Both, vertex_colors: true, ..Material::default() })
    }

    pub fn maps(&self) -> [Option<Map>; 5] {
        [self.color_map, self.normal_map, self.emissive_map, self.metallic_roughness_map, self.occlusion_map]
    }

    /// Names what a scene's material can hold and neither MTL nor glTF can.
    pub fn warn_of_renderer_settings(&self, format: &str, warnings: &mut Warnings) {
        let material = &self.material;
        let settings = [
            (!material.textures.is_empty(), "a material's further textures"),
            (material.light_map.is_some(), "a material's light map"),
            (material.wireframe, "a material's wireframe setting"),
            (material.sprite.is_some(), "a material's sprite setting"),
        ];
        settings.iter().filter(|setting| setting.0).for_each(|setting| warnings.dropped(setting.1, format));
    }
}

/// A colour's sRGB components, rounded so that what was read from a file is written as it was.
pub(crate) fn rounded_srgb(color: Color) -> [f32; 3] {
    color.to_srgb().map(|value| (libm::round(f64::from(value) * 1e6) / 1e6) as f32)
}

/// The exponent of the Phong highlight that is as wide as this roughness makes it.
pub(crate) fn shininess_of(roughness: f32) -> f32 {
    let roughness = roughness.clamp(0.2, 1.0);
    (2.0 / (roughness * roughness * roughness * roughness) - 2.0).max(1.0)
}

pub(crate) fn roughness_of(shininess: f32) -> f32 {
    (2.0 / (shininess + 2.0)).sqrt().sqrt()
}
