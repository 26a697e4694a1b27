//! The named textures that passes draw.

use std::collections::HashMap;
use std::sync::Arc;

use ash::vk;
use glam::{Mat4, Vec3};

use super::gpu::GpuImage;
use super::target::Canvas;
use crate::Result;
use crate::error::{ensure, error};
use crate::scene::{Camera, Texture};
use crate::units::{Length, degrees};

/// How an output stores its four components.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum OutputFormat {
    /// A byte each, with the colour in sRGB. Shaders write and read linear values.
    #[default]
    Srgb8,
    /// A byte each, as they are, for data.
    Unorm8,
    /// 16-bit floats.
    Float16,
    /// 32-bit floats.
    Float32,
}

impl OutputFormat {
    pub(super) fn raw(self) -> vk::Format {
        match self {
            Self::Srgb8 => vk::Format::R8G8B8A8_SRGB,
            Self::Unorm8 => vk::Format::R8G8B8A8_UNORM,
            Self::Float16 => vk::Format::R16G16B16A16_SFLOAT,
            Self::Float32 => vk::Format::R32G32B32A32_SFLOAT,
        }
    }
}

/// A face of a cube map, by the axis that points at it, in the order of their layers.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum CubeFace {
    /// Towards +x.
    PositiveX,
    /// Towards -x.
    NegativeX,
    /// Towards +y.
    PositiveY,
    /// Towards -y.
    NegativeY,
    /// Towards +z.
    PositiveZ,
    /// Towards -z.
    NegativeZ,
}

impl CubeFace {
    /// Every face.
    pub const ALL: [Self; 6] =
        [Self::PositiveX, Self::NegativeX, Self::PositiveY, Self::NegativeY, Self::PositiveZ, Self::NegativeZ];

    /// The camera that draws this face, so that sampling along a world direction gives what lies that way.
    pub fn camera(self, position: Vec3, near: Length, far: Length) -> Camera {
        let (ahead, up) = match self {
            Self::PositiveX => (Vec3::X, Vec3::Y),
            Self::NegativeX => (Vec3::NEG_X, Vec3::Y),
            Self::PositiveY => (Vec3::Y, Vec3::NEG_Z),
            Self::NegativeY => (Vec3::NEG_Y, Vec3::Z),
            Self::PositiveZ => (Vec3::Z, Vec3::Y),
            Self::NegativeZ => (Vec3::NEG_Z, Vec3::Y),
        };
        // Cube maps are left-handed, so each face is a mirror image.
        let [right, up, back] = [up.cross(ahead), up, -ahead].map(|axis| axis.extend(0.0));
        let matrix = Mat4::from_cols(right, up, back, position.extend(1.0));
        Camera { matrix, ..Camera::perspective(degrees(90.0), near, far) }
    }
}

/// The outputs that a queue's passes have drawn, by name. They stay from frame to frame.
#[derive(Default)]
pub struct TextureMap(pub(super) HashMap<String, Canvas>);

impl TextureMap {
    /// A texture on an output, once a pass has drawn it.
    pub fn get(&self, name: &str) -> Option<Texture> {
        self.image(name).ok().map(|_| Texture::from_output(name))
    }

    /// The width and height of an output, once a pass has drawn it.
    pub fn size(&self, name: &str) -> Option<[u32; 2]> {
        self.image(name).ok().map(|image| image.shape.size)
    }

    pub(crate) fn remove(&mut self, name: &str) {
        self.0.remove(name);
    }

    pub(crate) fn image(&self, name: &str) -> Result<&Arc<GpuImage>> {
        let drawn = self.0.get(name).and_then(Canvas::drawn);
        drawn.ok_or_else(|| error!(Missing, "no pass of this render queue has drawn an output named {name:?}"))
    }
}

/// The outputs that a pass may sample: all but its own.
#[derive(Clone, Copy)]
pub(super) struct Readable<'a> {
    pub textures: &'a TextureMap,
    pub written: &'a [&'a str],
}

impl Readable<'_> {
    pub fn get(&self, name: &str) -> Result<Arc<GpuImage>> {
        ensure!(!self.written.contains(&name), Argument, "the pass reads output {name:?}, which it also draws");
        self.textures.image(name).cloned()
    }
}
