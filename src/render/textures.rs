//! Binding the textures of a material or of a full-screen shader.

use std::sync::Arc;

use ash::vk;

use super::gpu::shaders::TEXTURE_SLOTS;
use super::gpu::{Descriptor, Frames, GpuImage, Purpose, Set};
use super::output::Readable;
use super::resources::Resources;
use crate::Result;
use crate::scene::{Sampler, Texture, TextureSource};

pub(super) type Sampled = Option<(Arc<GpuImage>, Sampler)>;

/// The GPU's image for a texture.
pub(super) fn resolve(
    frames: &mut Frames,
    resources: &mut Resources,
    texture: &Texture,
    is_srgb: bool,
    readable: Readable<'_>,
) -> Result<Arc<GpuImage>> {
    match &texture.source {
        TextureSource::Image(image) => resources.image(frames, image, is_srgb),
        TextureSource::Output(name) => readable.get(name),
    }
}

/// Set 0, with white where no texture is given.
pub(super) fn texture_set(
    frames: &mut Frames,
    resources: &mut Resources,
    parameters: &[u8],
    textures: &[Sampled],
) -> Result<vk::DescriptorSet> {
    let white = resources.white(frames)?;
    let white = resources.sampled(frames, &white, Sampler::default())?;
    let mut descriptors = vec![Descriptor::Buffer(frames.copy_of(Purpose::Scratch, parameters)?.range())];
    for slot in 0..TEXTURE_SLOTS as usize {
        descriptors.extend(match textures.get(slot) {
            Some(Some((image, sampler))) => resources.sampled(frames, image, *sampler)?,
            _ => white,
        });
    }
    frames.descriptor_set(Set::Textures, &descriptors)
}
