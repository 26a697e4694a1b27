//! Materials as files hold them. Images stay encoded, so that a conversion neither decodes nor degrades them.

use std::borrow::Cow;
use std::sync::Arc;

use super::{Warnings, encode_png};
use crate::Result;
use crate::math::Side;
use crate::scene::{Color, Image, Material, Sampler, Wrap};

#[derive(Clone, Debug)]
pub(super) enum Picture {
    Encoded { name: String, bytes: Arc<[u8]> },
    Decoded(Arc<Image>),
}

impl Picture {
    pub fn name(&self) -> &str {
        match self {
            Self::Encoded { name, .. } => name,
            Self::Decoded(image) => &image.name,
        }
    }

    /// The bytes of a file that holds it.
    pub fn bytes(&self) -> Result<Cow<'_, [u8]>> {
        match self {
            Self::Encoded { bytes, .. } => Ok(Cow::Borrowed(bytes)),
            Self::Decoded(image) => encode_png(image).map(Cow::Owned),
        }
    }
}

/// A texture: one of the model's pictures, and how it is read.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) struct Map {
    pub picture: usize,
    pub sampler: Sampler,
}

impl Map {
    pub fn wrapped(picture: usize, wrap: Wrap) -> Self {
        Self { picture, sampler: Sampler { wrap_u: wrap, wrap_v: wrap, ..Sampler::default() } }
    }
}

#[derive(Clone, Debug)]
pub(super) struct Surface {
    /// Everything but the three maps.
    pub material: Material,
    pub color_map: Option<Map>,
    pub normal_map: Option<Map>,
    pub emissive_map: Option<Map>,
    /// What only an MTL file can say: each statement, and the picture whose name ends it.
    pub statements: Vec<(String, Option<usize>)>,
}

impl Surface {
    pub fn new(material: Material) -> Self {
        Self { material, color_map: None, normal_map: None, emissive_map: None, statements: Vec::new() }
    }

    /// What a part wears when its file does not say.
    pub fn plain(name: &str) -> Self {
        Self::new(Material { name: name.to_owned(), side: Side::Both, vertex_colors: true, ..Material::default() })
    }

    pub fn maps(&self) -> [Option<Map>; 3] {
        [self.color_map, self.normal_map, self.emissive_map]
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
pub(super) fn rounded_srgb(color: Color) -> [f32; 3] {
    color.to_srgb().map(|value| (libm::round(f64::from(value) * 1e6) / 1e6) as f32)
}
