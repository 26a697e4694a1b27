//! GPU copies of attributes, indices and images: a cache keyed on the data's id and version.

use std::borrow::Cow;
use std::collections::hash_map::Entry;
use std::ops::Range;
use std::sync::Arc;

use ash::vk::{self, AccessFlags as Access, PipelineStageFlags as Stage};

use super::aged::{Aged, Map};
use super::gpu::{Check, Descriptor, Device, Frames, GpuImage, ImageShape, Purpose, Slice, Usage};
use crate::Result;
use crate::geometry::Primitive;
use crate::scene::{Filter, Image, Sampler, Wrap};

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(super) enum BufferKey {
    /// An attribute's storage, or an index.
    Storage(u64),
    /// The storages of a geometry's morph targets, end to end.
    Morphs(Vec<u64>),
    /// The edges of a range of triangles.
    Edges { index: Option<u64>, primitive: Primitive, slots: Range<usize> },
}

/// Bytes sent to the GPU since this was last taken.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Traffic {
    pub uploaded: u64,
    pub staged: u64,
}

const COPYING: (Stage, Access) = (Stage::TRANSFER, Access::TRANSFER_WRITE);
const READING: (Stage, Access) = (
    Stage::from_raw(Stage::VERTEX_INPUT.as_raw() | Stage::VERTEX_SHADER.as_raw()),
    Access::from_raw(Access::INDEX_READ.as_raw() | Access::SHADER_READ.as_raw()),
);

#[derive(Default)]
pub(super) struct Resources {
    /// Each with its version.
    buffers: Aged<BufferKey, (u64, Arc<Slice>)>,
    /// By id and by whether it is read as sRGB; with its version.
    images: Aged<(u64, bool), (u64, Arc<GpuImage>)>,
    samplers: Map<(Sampler, vk::Format), GpuSampler>,
    /// What a binding holds when the variant does not read it.
    white: Option<Arc<GpuImage>>,
    copies_pending: bool,
    pub traffic: Traffic,
}

impl Resources {
    pub fn age(&mut self) {
        self.buffers.age();
        self.images.age();
    }

    /// A buffer that some geometry's binding holds stays.
    pub fn collect(&mut self, cycles: u32) {
        self.buffers.collect(cycles, |(_, slice)| Arc::strong_count(slice) > 1);
        self.images.collect(cycles, |_| false);
    }

    pub fn forget_uploads(&mut self) {
        (self.buffers, self.images, self.white, self.copies_pending) = Default::default();
    }

    /// The GPU's copy of this version of some data. `bytes` is called only to upload.
    ///
    /// A new version always gets new memory, so draws that were recorded with the old one stay right.
    pub fn buffer<'a>(
        &mut self,
        frames: &Frames,
        key: BufferKey,
        version: u64,
        is_dynamic: bool,
        bytes: impl FnOnce() -> Result<Cow<'a, [u8]>>,
    ) -> Result<Arc<Slice>> {
        match self.buffers.fetch(&key) {
            Some((known, slice)) if *known == version => return Ok(slice.clone()),
            Some(_) => self.buffers.remove(&key),
            None => {}
        }
        let bytes = bytes()?;
        let slice = Arc::new(self.upload(frames, &bytes, is_dynamic)?);
        self.traffic.uploaded += bytes.len() as u64;
        self.traffic.staged += if is_staged(frames, is_dynamic) { bytes.len() as u64 } else { 0 };
        self.buffers.insert(key, (version, slice.clone()));
        Ok(slice)
    }

    /// A copy of `bytes` that shaders can read, which is neither cached nor counted.
    pub fn upload(&mut self, frames: &Frames, bytes: &[u8], is_dynamic: bool) -> Result<Slice> {
        if !is_staged(frames, is_dynamic) {
            return frames.copy_of(Purpose::Mapped, bytes);
        }
        let slice = frames.slice(Purpose::Resident, bytes.len())?;
        let (from, to) = (frames.copy_of(Purpose::Staging, bytes)?.range(), slice.range());
        // No draw reads these bytes, but earlier ones bind their whole block, and a host's validation layer would object.
        if !self.copies_pending {
            frames.memory_barrier((READING.0 | COPYING.0, COPYING.1), COPYING);
        }
        let region = [vk::BufferCopy { src_offset: from.offset, dst_offset: to.offset, size: from.range }];
        // SAFETY: the frame is recording outside a pass, and both slices are this long and outlast it.
        unsafe { frames.device.raw.cmd_copy_buffer(frames.commands(), from.buffer, to.buffer, &region) };
        self.copies_pending = true;
        Ok(slice)
    }

    /// Makes the staged buffers readable by the draws that follow.
    pub fn finish_uploads(&mut self, frames: &Frames) {
        if std::mem::take(&mut self.copies_pending) {
            frames.memory_barrier(COPYING, READING);
        }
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
        self.traffic.uploaded += image.pixels().len() as u64;
        self.traffic.staged += image.pixels().len() as u64;
        self.images.insert(key, (image.version(), copy.clone()));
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

fn is_staged(frames: &Frames, is_dynamic: bool) -> bool {
    !is_dynamic && !frames.device.writes_directly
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
