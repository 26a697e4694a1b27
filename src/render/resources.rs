//! GPU copies of attributes, indices and images: a cache keyed on the data's id and version.

use std::borrow::Cow;
use std::collections::HashMap;
use std::ops::Range;
use std::sync::Arc;

use ash::vk;

use super::aged::{Aged, Ageing};
use super::gpu::{Buffer, Check, Descriptor, Device, Frames, GpuImage, ImageShape, MemoryLocation, Usage};
use crate::Result;
use crate::geometry::Primitive;
use crate::scene::{Filter, Image, Sampler, Wrap};

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(super) enum BufferKey {
    /// An attribute's storage, or an index.
    Storage(u64),
    /// The storages of a geometry's morph targets, end to end.
    Morphs(Vec<u64>),
    /// The edges of a run of triangles.
    Edges { index: Option<u64>, primitive: Primitive, slots: Range<usize> },
}

struct BufferEntry {
    version: u64,
    is_mapped: bool,
    /// The last is current. The others are older copies of dynamic data, to be written again once the GPU is done.
    copies: Vec<Arc<Buffer>>,
}

/// Bytes sent to the GPU since this was last taken.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Traffic {
    pub uploaded: u64,
    pub staged: u64,
}

pub(super) struct Resources {
    buffers: Aged<BufferKey, BufferEntry>,
    /// By id and by whether it is read as sRGB; with its version.
    images: Aged<(u64, bool), (u64, Arc<GpuImage>)>,
    samplers: HashMap<Sampler, GpuSampler>,
    /// What a binding holds when the variant does not read it.
    blanks: Option<(Arc<Buffer>, Arc<GpuImage>)>,
    copies_pending: bool,
    pub traffic: Traffic,
}

const COPY: (vk::PipelineStageFlags, vk::AccessFlags) =
    (vk::PipelineStageFlags::TRANSFER, vk::AccessFlags::TRANSFER_WRITE);

fn reading_stages() -> vk::PipelineStageFlags {
    vk::PipelineStageFlags::VERTEX_INPUT | vk::PipelineStageFlags::VERTEX_SHADER
}

impl Resources {
    pub fn new() -> Self {
        let (buffers, images, samplers, traffic) = Default::default();
        Self { buffers, images, samplers, blanks: None, copies_pending: false, traffic }
    }

    pub fn caches(&mut self) -> [&mut dyn Ageing; 2] {
        [&mut self.buffers, &mut self.images]
    }

    /// The buffer for this version of some data, held for the frame. `bytes` is called only to upload.
    pub fn buffer<'a>(
        &mut self,
        frames: &mut Frames,
        key: BufferKey,
        version: u64,
        is_dynamic: bool,
        bytes: impl FnOnce() -> Cow<'a, [u8]>,
    ) -> Result<vk::DescriptorBufferInfo> {
        let current = self.buffers.fetch(&key).filter(|entry| entry.version == version);
        let buffer = match current.and_then(|entry| entry.copies.last().cloned()) {
            Some(buffer) => buffer,
            None => {
                let (bytes, is_mapped) = (bytes(), is_dynamic || frames.device.writes_directly);
                let earlier = self.buffers.take(&key).filter(|entry| entry.is_mapped == is_mapped);
                let mut copies = earlier.map_or_else(Vec::new, |entry| entry.copies);
                copies.retain(|copy| copy.size == bytes.len().next_multiple_of(4));
                let buffer = match is_mapped {
                    true => write_mapped(&frames.device, &mut copies, &bytes)?,
                    false => self.stage(frames, copies.pop(), &bytes)?,
                };
                copies.retain(|_| is_dynamic);
                copies.push(buffer.clone());
                self.buffers.insert(key, BufferEntry { version, is_mapped, copies });
                self.traffic.uploaded += bytes.len() as u64;
                buffer
            }
        };
        let whole = buffer.whole();
        frames.keep(buffer);
        Ok(whole)
    }

    fn stage(&mut self, frames: &mut Frames, earlier: Option<Arc<Buffer>>, bytes: &[u8]) -> Result<Arc<Buffer>> {
        let staged = frames.scratch(bytes)?;
        let buffer = match earlier {
            Some(buffer) => {
                frames.memory_barrier((reading_stages() | COPY.0, COPY.1), COPY);
                buffer
            }
            None => Arc::new(Buffer::new(&frames.device, bytes.len(), MemoryLocation::GpuOnly)?),
        };
        let region = [vk::BufferCopy { src_offset: staged.offset, dst_offset: 0, size: staged.range }];
        // SAFETY: the frame is recording outside a pass, and holds both buffers, which are large enough.
        unsafe { frames.device.raw.cmd_copy_buffer(frames.commands(), staged.buffer, buffer.raw, &region) };
        self.copies_pending = true;
        self.traffic.staged += staged.range;
        Ok(buffer)
    }

    /// Makes the staged buffers readable by the draws that follow.
    pub fn finish_uploads(&mut self, frames: &Frames) {
        if std::mem::take(&mut self.copies_pending) {
            frames.memory_barrier(COPY, (reading_stages(), vk::AccessFlags::INDEX_READ | vk::AccessFlags::SHADER_READ));
        }
    }

    /// The GPU's copy of an image, with all its mipmaps.
    pub fn image(&mut self, frames: &mut Frames, image: &Image, is_srgb: bool) -> Result<Arc<GpuImage>> {
        let key = (image.id(), is_srgb);
        let copy = match self.images.fetch(&key) {
            Some((version, copy)) if *version == image.version() => return Ok(copy.clone()),
            Some((_, copy)) => copy.clone(),
            None => {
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
        let features = frames.device.format_features(image.shape.format);
        let sampler = match features.contains(vk::FormatFeatureFlags::SAMPLED_IMAGE_FILTER_LINEAR) {
            true => sampler,
            false => Sampler { magnify: Filter::Nearest, minify: Filter::Nearest, mipmap: None, ..sampler },
        };
        if let std::collections::hash_map::Entry::Vacant(entry) = self.samplers.entry(sampler) {
            entry.insert(GpuSampler::new(&frames.device, sampler)?);
        }
        image.prepare(frames, Usage::Sampled);
        let (sampler, image_layout) = (self.samplers[&sampler].raw, Usage::Sampled.layout());
        Ok([Descriptor::Image(vk::DescriptorImageInfo { sampler, image_view: image.view(), image_layout }); 2])
    }

    /// A buffer and a white image for bindings that nothing reads.
    pub fn blanks(&mut self, frames: &mut Frames) -> Result<&(Arc<Buffer>, Arc<GpuImage>)> {
        let blanks = match self.blanks.take() {
            Some(blanks) => blanks,
            None => {
                let buffer = Arc::new(Buffer::new(&frames.device, 16, MemoryLocation::GpuOnly)?);
                let image = GpuImage::new(&frames.device, ImageShape::flat([1, 1], vk::Format::R8G8B8A8_UNORM), false)?;
                image.upload(frames, &[u8::MAX; 4])?;
                (buffer, image)
            }
        };
        Ok(self.blanks.insert(blanks))
    }
}

/// Writes to a copy that no frame holds, or else to a new one.
fn write_mapped(device: &Arc<Device>, copies: &mut Vec<Arc<Buffer>>, bytes: &[u8]) -> Result<Arc<Buffer>> {
    let idle = copies.iter().position(|copy| Arc::strong_count(copy) == 1);
    let reused = idle.and_then(|at| Arc::into_inner(copies.swap_remove(at)));
    let mut buffer = reused.map_or_else(|| Buffer::new(device, bytes.len(), MemoryLocation::CpuToGpu), Ok)?;
    buffer.write(0, bytes)?;
    Ok(Arc::new(buffer))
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
