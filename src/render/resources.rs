//! GPU copies of images, in a cache keyed on their id and version, and their samplers.

use std::collections::hash_map::Entry;
use std::sync::Arc;

use ash::vk;

use super::aged::{Aged, Map};
use super::buffers::Buffers;
use super::gpu::{Check, Descriptor, Device, Frames, GpuImage, ImageShape, Usage};
use crate::Result;
use crate::scene::{Filter, Image, Sampler, Wrap};

#[derive(Default)]
pub(super) struct Resources {
    pub buffers: Buffers,
    /// By id and by whether it is read as sRGB; with its version.
    pub images: Aged<(u64, bool), (u64, Arc<GpuImage>)>,
    samplers: Map<(Sampler, vk::Format), GpuSampler>,
    /// What a binding holds when the variant does not read it.
    white: Option<Arc<GpuImage>>,
}

impl Resources {
    pub fn forget_uploads(&mut self) {
        (self.buffers, self.images, self.white) = Default::default();
    }

    /// The GPU's copy of an image, with all its mipmaps.
    pub fn image(&mut self, frames: &mut Frames, image: &Image, is_srgb: bool) -> Result<Arc<GpuImage>> {
        let key = (image.id(), is_srgb);
        let copy = match self.images.fetch(&key) {
            Some((version, copy)) if *version == image.version() => return Ok(copy.clone()),
            // A host's command buffer that has not been submitted may still read the old pixels.
            Some((_, copy)) if !frames.device.is_borrowed() => copy.clone(),
            _ => {
                let format = if is_srgb { vk::Format::R8G8B8A8_SRGB } else { vk::Format::R8G8B8A8_UNORM };
                let levels = image.width().max(image.height()).ilog2() + 1;
                let shape = ImageShape { levels, ..ImageShape::flat([image.width(), image.height()], format) };
                GpuImage::new(&frames.device, shape, false)?
            }
        };
        copy.upload(frames, image.pixels())?;
        self.buffers.traffic.add(image.pixels().len(), true);
        self.images.insert(key, (image.version(), copy.clone()), image.life.watch());
        Ok(copy)
    }

    /// The descriptors of a texture and its sampler, ready for the pass that follows.
    pub fn sampled(&mut self, frames: &mut Frames, image: &Arc<GpuImage>, sampler: Sampler) -> Result<[Descriptor; 2]> {
        let sampler = match self.samplers.entry((sampler, image.shape.format)) {
            Entry::Occupied(known) => known.get().raw,
            Entry::Vacant(unknown) => {
                let features = frames.device.format_features(image.shape.format);
                let sampler = match features.contains(vk::FormatFeatureFlags::SAMPLED_IMAGE_FILTER_LINEAR) {
                    true => sampler,
                    false => Sampler { magnify: Filter::Nearest, minify: Filter::Nearest, mipmap: None, ..sampler },
                };
                unknown.insert(GpuSampler::new(&frames.device, sampler)?).raw
            }
        };
        image.prepare(frames, Usage::Sampled);
        let image_layout = Usage::Sampled.layout();
        Ok([Descriptor::Image(vk::DescriptorImageInfo { sampler, image_view: image.view(), image_layout }); 2])
    }

    /// One white pixel.
    pub fn white(&mut self, frames: &mut Frames) -> Result<Arc<GpuImage>> {
        if let Some(white) = &self.white {
            return Ok(white.clone());
        }
        let image = GpuImage::new(&frames.device, ImageShape::flat([1, 1], vk::Format::R8G8B8A8_UNORM), false)?;
        image.upload(frames, &[u8::MAX; 4])?;
        Ok(self.white.insert(image).clone())
    }
}

struct GpuSampler {
    raw: vk::Sampler,
    device: Arc<Device>,
}

impl GpuSampler {
    fn new(device: &Arc<Device>, sampler: Sampler) -> Result<Self> {
        let wrap = |wrap| match wrap {
            Wrap::Clamp => vk::SamplerAddressMode::CLAMP_TO_EDGE,
            Wrap::Repeat => vk::SamplerAddressMode::REPEAT,
            Wrap::Mirror => vk::SamplerAddressMode::MIRRORED_REPEAT,
        };
        let filter = |filter| if filter == Filter::Linear { vk::Filter::LINEAR } else { vk::Filter::NEAREST };
        let (between_levels, last_level) = match sampler.mipmap {
            Some(Filter::Linear) => (vk::SamplerMipmapMode::LINEAR, vk::LOD_CLAMP_NONE),
            Some(Filter::Nearest) => (vk::SamplerMipmapMode::NEAREST, vk::LOD_CLAMP_NONE),
            // Above zero, so that the minifying filter is still chosen.
            None => (vk::SamplerMipmapMode::NEAREST, 0.25),
        };
        let info = vk::SamplerCreateInfo::default()
            .address_mode_u(wrap(sampler.wrap_u))
            .address_mode_v(wrap(sampler.wrap_v))
            .mag_filter(filter(sampler.magnify))
            .min_filter(filter(sampler.minify))
            .mipmap_mode(between_levels)
            .max_lod(last_level);
        // SAFETY: the device is alive.
        let raw = unsafe { device.raw.create_sampler(&info, None) }.check("making a sampler")?;
        Ok(Self { raw, device: device.clone() })
    }
}

impl Drop for GpuSampler {
    fn drop(&mut self) {
        // SAFETY: samplers go only with the painter, after its frames have finished.
        unsafe { self.device.raw.destroy_sampler(self.raw, None) };
    }
}
