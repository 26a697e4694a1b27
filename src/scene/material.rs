//! How a surface looks.

use glam::Vec2;

use super::{Color, Texture};
use crate::math::Side;

/// How lights act on a material.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Shading {
    /// Diffuse light and a Blinn highlight. Triangles without normals are flat; lines and points without them, unlit.
    #[default]
    Phong,
    /// Every light that reaches it counts in full, whichever way it faces.
    Basic,
    /// Its own colour, whatever the lights.
    Unlit,
    /// The world-space normal as a colour, for inspecting a mesh.
    Normals,
    /// glTF's physically based model, which reads `metallic`, `roughness` and their map in place of `specular` and
    /// `shininess`.
    MetallicRoughness,
    /// The world-space tangent as a colour. Without a `tangent` attribute it is the direction in which u grows.
    Tangents,
    /// `uv` as a colour: u is red and v is green, with a checker of 16 squares a side in blue.
    Uv,
}

/// Moves triangles in depth, so that surfaces in one plane do not fight. Negative values move toward the camera.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct PolygonOffset {
    /// Multiplies the triangle's slope in depth across a pixel.
    pub factor: f32,
    /// Multiplies a small step in depth: about 1/130,000 of the distance from the eye in perspective.
    pub units: f32,
}

impl PolygonOffset {
    /// Enough to draw a decal over the surface that it was cut from.
    pub const DECAL: Self = Self { factor: -2.0, units: -4.0 };
}

/// What a sprite's size is measured in.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum SpriteSpace {
    /// The full width and height, in pixels.
    #[default]
    Screen,
    /// Half the width and height, in metres.
    World,
}

/// Draws a quad that faces the camera for each entry of the stream. The node's scale moves only the centres.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Sprite {
    /// Across and up.
    pub size: Vec2,
    /// What `size` is measured in.
    pub space: SpriteSpace,
    /// Keeps only the disc that spans the width.
    pub circles: bool,
}

impl Sprite {
    /// Rectangles of this size.
    pub const fn new(size: Vec2, space: SpriteSpace) -> Self {
        Self { size, space, circles: false }
    }
}

impl Default for Sprite {
    fn default() -> Self {
        Self::new(Vec2::ONE, SpriteSpace::Screen)
    }
}

/// How a surface looks. By default it is white, opaque, Phong-shaded and seen from the front.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Material {
    /// What its file calls it. It may be empty.
    pub name: String,
    /// How lights act on it.
    pub shading: Shading,
    /// The base colour.
    pub color: Color,
    /// Light of its own, added to what it reflects.
    pub emissive: Color,
    /// The colour of Phong highlights.
    pub specular: Color,
    /// The exponent of Phong highlights: higher is tighter.
    pub shininess: f32,
    /// 0 to 1. It multiplies the alpha of textures and vertex colours.
    pub opacity: f32,
    /// Blends by alpha, after everything opaque and from far to near. An `opacity` below 1 implies it.
    pub transparent: bool,
    /// Pixels whose alpha is below this are not drawn.
    pub alpha_cutoff: Option<f32>,
    /// Which faces are drawn. A back face is lit with its normal reversed.
    pub side: Side,
    /// Multiplies the base colour by the `color` attribute, per vertex or per instance.
    pub vertex_colors: bool,
    /// Up to [`MAX_TEXTURES`](Self::MAX_TEXTURES), each multiplying the base colour and the alpha.
    pub textures: Vec<Texture>,
    /// Tangent-space normals, with green along v. Without a `tangent` attribute, tangents come from the UVs.
    pub normal_map: Option<Texture>,
    /// Multiplies the normal map's red and green.
    pub normal_scale: Vec2,
    /// Multiplies `emissive`.
    pub emissive_map: Option<Texture>,
    /// Baked light on `uv1`, added to the ambient light.
    pub light_map: Option<Texture>,
    /// Draws each edge of the triangles once, paired by vertex index, in place of their faces.
    pub wireframe: bool,
    /// Moves triangles in depth.
    pub polygon_offset: Option<PolygonOffset>,
    /// Whether nearer things hide it.
    pub depth_test: bool,
    /// Whether it hides farther things that are drawn later.
    pub depth_write: bool,
    /// The side of a point, in pixels. A point is never smaller than one pixel.
    pub point_size: f32,
    /// Divides `point_size` by the distance from the eye, in metres.
    pub point_attenuation: bool,
    /// Draws sprites in place of the geometry's primitives.
    pub sprite: Option<Sprite>,
    /// From 0 for a dielectric, the default, to 1 for a metal. Only metallic-roughness shading reads it.
    pub metallic: f32,
    /// From 0 for a mirror to 1, the default, for a matte surface. Only metallic-roughness shading reads it.
    pub roughness: f32,
    /// Linear data, as in glTF: its green multiplies `roughness`, and its blue `metallic`.
    pub metallic_roughness_map: Option<Texture>,
    /// Linear data, as in glTF: its red multiplies the ambient and environment light.
    pub occlusion_map: Option<Texture>,
    /// How much of the occlusion map applies, from 0 to 1, the default.
    pub occlusion_strength: f32,
}

impl Material {
    /// The most base-colour textures that a renderer draws on one material.
    pub const MAX_TEXTURES: usize = 4;

    /// A material of this shading and colour.
    pub fn new(shading: Shading, color: Color) -> Self {
        Self { shading, color, ..Self::default() }
    }

    /// Short for `Material::new(Shading::Phong, color)`.
    pub fn phong(color: Color) -> Self {
        Self::new(Shading::Phong, color)
    }

    /// Short for `Material::new(Shading::Basic, color)`.
    pub fn basic(color: Color) -> Self {
        Self::new(Shading::Basic, color)
    }

    /// Short for `Material::new(Shading::Unlit, color)`.
    pub fn unlit(color: Color) -> Self {
        Self::new(Shading::Unlit, color)
    }

    /// A physically based material. `metallic` and `roughness` run from 0 to 1.
    pub fn metallic_roughness(color: Color, metallic: f32, roughness: f32) -> Self {
        Self { metallic, roughness, ..Self::new(Shading::MetallicRoughness, color) }
    }

    /// The material with one more base-colour texture.
    pub fn with_texture(mut self, texture: Texture) -> Self {
        self.textures.push(texture);
        self
    }

    /// The material, drawn on these sides.
    pub fn with_side(self, side: Side) -> Self {
        Self { side, ..self }
    }

    /// Whether it is blended with what lies behind it.
    pub fn is_transparent(&self) -> bool {
        self.transparent || self.opacity < 1.0
    }
}

impl Default for Material {
    fn default() -> Self {
        Self {
            name: String::new(),
            shading: Shading::Phong,
            color: Color::WHITE,
            emissive: Color::BLACK,
            specular: Color::linear(0.04, 0.04, 0.04),
            shininess: 30.0,
            opacity: 1.0,
            transparent: false,
            alpha_cutoff: None,
            side: Side::Front,
            vertex_colors: false,
            textures: Vec::new(),
            normal_map: None,
            normal_scale: Vec2::ONE,
            emissive_map: None,
            light_map: None,
            wireframe: false,
            polygon_offset: None,
            depth_test: true,
            depth_write: true,
            point_size: 1.0,
            point_attenuation: true,
            sprite: None,
            metallic: 0.0,
            roughness: 1.0,
            metallic_roughness_map: None,
            occlusion_map: None,
            occlusion_strength: 1.0,
        }
    }
}
