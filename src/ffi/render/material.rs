//! Materials.

use std::sync::Arc;

use glam::Vec2;

use super::texture::meshlane_texture;
use super::{check_finite, choice, color_or, or_default};
use crate::Result;
use crate::ffi::context::{guard, meshlane_context};
use crate::ffi::pointer::{borrow, create, destroy, read_options};
use crate::ffi::rays::side_from;
use crate::ffi::status::meshlane_status;
use crate::scene::{Material, PolygonOffset, Shading, Sprite, SpriteSpace};

/// Diffuse light and a Blinn highlight.
pub const MESHLANE_SHADING_PHONG: u32 = 0;
/// Every light counts in full, whichever way the surface faces.
pub const MESHLANE_SHADING_BASIC: u32 = 1;
/// Its own colour, whatever the lights.
pub const MESHLANE_SHADING_UNLIT: u32 = 2;
/// The world-space normal as a colour.
pub const MESHLANE_SHADING_NORMALS: u32 = 3;
/// glTF's physically based model, which reads `metallic`, `roughness` and their map.
pub const MESHLANE_SHADING_METALLIC_ROUGHNESS: u32 = 4;
/// The world-space tangent as a colour.
pub const MESHLANE_SHADING_TANGENTS: u32 = 5;
/// `uv` as a colour: u is red and v is green, with a checker in blue.
pub const MESHLANE_SHADING_UV: u32 = 6;

/// The geometry's own primitives are drawn. The default.
pub const MESHLANE_SPRITE_NONE: u32 = 0;
/// `sprite_size` is the full size, in pixels.
pub const MESHLANE_SPRITE_SCREEN: u32 = 1;
/// `sprite_size` is half the size, in metres.
pub const MESHLANE_SPRITE_WORLD: u32 = 2;

/// How a surface looks. It never changes, and any number of meshes and scenes can share it.
pub struct meshlane_material(pub(super) Arc<Material>);

/// A colour is three floats in linear light. Each flag is 0, the default, or 1. Each texture is NULL by default.
#[repr(C)]
pub struct meshlane_material_options {
    /// `sizeof` this struct.
    pub struct_size: u32,
    /// A `MESHLANE_SHADING_` value.
    pub shading: u32,
    /// White by default.
    pub color: *const f32,
    /// Black by default.
    pub emissive: *const f32,
    /// 0.04 each by default.
    pub specular: *const f32,
    /// On `uv`. Each that is not NULL multiplies the colour and the alpha.
    pub textures: [*const meshlane_texture; 4],
    /// Tangent-space normals on `uv`, with green along v.
    pub normal_map: *const meshlane_texture,
    /// Multiplies `emissive`, on `uv`.
    pub emissive_map: *const meshlane_texture,
    /// Baked light on `uv1`.
    pub light_map: *const meshlane_texture,
    /// Multiplies the normal map's red and green. 1 each by default.
    pub normal_scale: [f32; 2],
    /// The exponent of highlights. 30 by default.
    pub shininess: f32,
    /// 1 minus the opacity. Above 0 it implies `blended`.
    pub transparency: f32,
    /// Blends by alpha, after everything opaque and from far to near.
    pub blended: u32,
    /// Pixels whose alpha is below this are not drawn.
    pub alpha_cutoff: f32,
    /// A `MESHLANE_SIDE_` value.
    pub side: u32,
    /// Multiplies the colour by the `color` attribute, per vertex or per instance.
    pub vertex_colors: u32,
    /// Draws the edges of the triangles in place of their faces.
    pub wireframe: u32,
    /// The depth bias by slope. Negative is nearer: -2 here and -4 units suit a decal. None by default.
    pub polygon_offset_factor: f32,
    /// In steps of about 1/130,000 of the distance from the eye.
    pub polygon_offset_units: f32,
    /// Nearer things do not hide it.
    pub no_depth_test: u32,
    /// It does not hide what is drawn later.
    pub no_depth_write: u32,
    /// In pixels at a metre from the eye. 1 by default.
    pub point_size: f32,
    /// Keeps `point_size` at every distance.
    pub no_point_attenuation: u32,
    /// A `MESHLANE_SPRITE_` value: draws a quad that faces the camera for each vertex or index.
    pub sprite: u32,
    /// 1 each by default.
    pub sprite_size: [f32; 2],
    /// Keeps only the disc that spans a sprite's width.
    pub sprite_circles: u32,
    /// Linear data, as in glTF: its green multiplies `roughness`, and its blue `metallic`.
    pub metallic_roughness_map: *const meshlane_texture,
    /// Linear data, as in glTF: its red multiplies the ambient and environment light.
    pub occlusion_map: *const meshlane_texture,
    /// From 0 for a dielectric, the default, to 1 for a metal.
    pub metallic: f32,
    /// From 0 for a polished surface, the default, to 1 for a matte one.
    pub roughness: f32,
    /// How much of the occlusion map applies, up to 1, the default.
    pub occlusion_strength: f32,
}

impl meshlane_material_options {
    unsafe fn material(&self) -> Result<Material> {
        let factor = self.polygon_offset_factor;
        let units = self.polygon_offset_units;
        let numbers = [[self.shininess, self.transparency], [self.alpha_cutoff, self.point_size], [factor, units]];
        check_finite([&numbers[..], &[self.normal_scale, self.sprite_size]].concat().as_flattened(), "options")?;
        check_finite(&[self.metallic, self.roughness, self.occlusion_strength], "options")?;
        let plain = Material::default();
        let pair = |pair: [f32; 2]| Vec2::from(pair.map(|it| or_default(it, 1.0)));
        let shadings = [
            Shading::Phong,
            Shading::Basic,
            Shading::Unlit,
            Shading::Normals,
            Shading::MetallicRoughness,
            Shading::Tangents,
            Shading::Uv,
        ];
        let spaces = [None, Some(SpriteSpace::Screen), Some(SpriteSpace::World)];
        let sprite = |space| Sprite { size: pair(self.sprite_size), space, circles: self.sprite_circles != 0 };
        // SAFETY: the caller vouches for the memory.
        unsafe {
            let shared = |texture: *const meshlane_texture| {
                (!texture.is_null()).then(|| borrow(texture, "a texture of options").map(|it| it.0.clone()))
            };
            Ok(Material {
                shading: choice(&shadings, self.shading, "options.shading", "SHADING")?,
                color: color_or(self.color, "options.color", plain.color)?,
                emissive: color_or(self.emissive, "options.emissive", plain.emissive)?,
                specular: color_or(self.specular, "options.specular", plain.specular)?,
                textures: self.textures.into_iter().filter_map(shared).collect::<Result<_>>()?,
                normal_map: shared(self.normal_map).transpose()?,
                emissive_map: shared(self.emissive_map).transpose()?,
                light_map: shared(self.light_map).transpose()?,
                normal_scale: pair(self.normal_scale),
                shininess: or_default(self.shininess, plain.shininess),
                opacity: 1.0 - self.transparency,
                transparent: self.blended != 0,
                alpha_cutoff: Some(self.alpha_cutoff).filter(|&cutoff| cutoff > 0.0),
                side: side_from(self.side, "options.side")?,
                vertex_colors: self.vertex_colors != 0,
                wireframe: self.wireframe != 0,
                polygon_offset: Some(PolygonOffset { factor, units }),
                depth_test: self.no_depth_test == 0,
                depth_write: self.no_depth_write == 0,
                point_size: or_default(self.point_size, plain.point_size),
                point_attenuation: self.no_point_attenuation == 0,
                sprite: choice(&spaces, self.sprite, "options.sprite", "SPRITE")?.map(sprite),
                metallic: self.metallic,
                roughness: self.roughness,
                metallic_roughness_map: shared(self.metallic_roughness_map).transpose()?,
                occlusion_map: shared(self.occlusion_map).transpose()?,
                occlusion_strength: or_default(self.occlusion_strength, plain.occlusion_strength),
                ..plain
            })
        }
    }
}

/// Makes a material. By default it is white, opaque, Phong-shaded and seen from the front. It keeps no pointer.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn meshlane_material_create(
    context: *mut meshlane_context,
    options: *const meshlane_material_options,
    material: *mut *mut meshlane_material,
) -> meshlane_status {
    // SAFETY: the caller vouches for the memory.
    unsafe {
        guard(context, "meshlane_material_create", |_| {
            create(material, "material", || Ok(meshlane_material(read_options(options)?.material()?.into())))
        })
    }
}

/// Frees a handle. NULL is ignored. Meshes that use the material keep it.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn meshlane_material_destroy(material: *mut meshlane_material) {
    // SAFETY: the caller gives it up.
    unsafe { destroy(material) }
}
