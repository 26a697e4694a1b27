//! What every kind of pass draws with: frames, caches and pipelines.

use std::collections::HashMap;
use std::sync::Arc;
use std::time::{Duration, Instant};

use ash::vk;

use super::aged::{Aged, Ageing};
use super::extents::Extents;
use super::gpu::{Descriptor, Device, Frames, GpuImage, MAX_TEXTURES, Pipeline, PipelineState, Set, Stage, shaders};
use super::output::Readable;
use super::resources::Resources;
use super::shader::Shader;
use crate::Result;
use crate::scene::{Sampler, Texture, TextureSource};

/// What the last frame cost, and what the renderer holds now.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Stats {
    /// Draw calls.
    pub draws: u64,
    /// Meshes that were out of view, summed over the passes.
    pub culled: u64,
    /// Bytes of attributes, indices and images that were sent to the GPU.
    pub uploaded_bytes: u64,
    /// Those of them that went through a staging buffer.
    pub staged_bytes: u64,
    /// Bytes of all buffers and images, with the targets and what frames in flight still hold.
    pub live_bytes: u64,
    /// The CPU's time to cull, upload and record, without waiting for the GPU.
    pub record_time: Duration,
}

/// A built-in pair of shaders.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) enum Program {
    /// With one, two or three outputs.
    Forward(usize),
    GBuffer,
    Lighting,
    Pick,
}

impl Program {
    fn stages(self) -> [Stage<'static>; 2] {
        match self {
            Self::Forward(1) => [shaders::MESH_VERTEX, shaders::FORWARD_COLOR],
            Self::Forward(2) => [shaders::MESH_VERTEX, shaders::FORWARD_NORMAL],
            Self::Forward(_) => [shaders::MESH_VERTEX, shaders::FORWARD_POSITION],
            Self::GBuffer => [shaders::MESH_VERTEX, shaders::G_BUFFER],
            Self::Lighting => [shaders::COVER, shaders::DEFERRED_LIGHTING],
            Self::Pick => [shaders::MESH_VERTEX, shaders::PICK],
        }
    }
}

pub(super) type Sampled = Option<(Arc<GpuImage>, Sampler)>;

pub(crate) struct Painter {
    // First, so that dropping waits for the GPU before anything else goes.
    pub frames: Frames,
    pub(super) resources: Resources,
    pub(super) extents: Extents,
    built_in: HashMap<(Program, PipelineState), Arc<Pipeline>>,
    custom: Aged<(u64, PipelineState), Arc<Pipeline>>,
    pub(super) stats: Stats,
}

impl Painter {
    pub(super) fn new(device: Arc<Device>, frames_in_flight: u32) -> Self {
        let (frames, (built_in, custom, stats)) = (Frames::new(device, frames_in_flight), Default::default());
        Self { frames, resources: Resources::new(), extents: Extents::new(), built_in, custom, stats }
    }

    /// Records into the open frame and submits it, after an error too: the caches count on its uploads.
    pub(super) fn paint<T>(&mut self, record: impl FnOnce(&mut Self) -> Result<T>) -> Result<T> {
        let start = Instant::now();
        self.stats = Stats::default();
        let outcome = record(self);
        self.resources.finish_uploads(&self.frames);
        let traffic = std::mem::take(&mut self.resources.traffic);
        (self.stats.uploaded_bytes, self.stats.staged_bytes) = (traffic.uploaded, traffic.staged);
        self.stats.record_time = start.elapsed();
        self.frames.submit(&[], &[]).and(outcome)
    }

    pub(super) fn caches(&mut self) -> impl Iterator<Item = &mut dyn Ageing> {
        self.resources.caches().into_iter().chain([self.extents.cache(), &mut self.custom])
    }

    pub(super) fn pipeline(&mut self, program: Program, state: PipelineState) -> Result<vk::Pipeline> {
        if let Some(pipeline) = self.built_in.get(&(program, state)) {
            return Ok(pipeline.raw);
        }
        let pipeline = Pipeline::new(&self.frames.device, program.stages(), &state)?;
        Ok(self.built_in.entry((program, state)).or_insert(pipeline).raw)
    }

    pub(super) fn custom_pipeline(&mut self, shader: &Shader, state: PipelineState) -> Result<vk::Pipeline> {
        let key = (shader.id(), state);
        let known = self.custom.fetch(&key).cloned();
        let pipeline = known.map_or_else(|| Pipeline::new(&self.frames.device, shader.stages(), &state), Ok)?;
        self.custom.insert(key, pipeline.clone());
        self.frames.keep(pipeline.clone());
        Ok(pipeline.raw)
    }

    /// The GPU's image for a texture.
    pub(super) fn resolve(
        &mut self,
        texture: &Texture,
        is_srgb: bool,
        readable: Readable<'_>,
    ) -> Result<Arc<GpuImage>> {
        match &texture.source {
            TextureSource::Image(image) => self.resources.image(&mut self.frames, image, is_srgb),
            TextureSource::Output(name) => readable.get(name),
        }
    }

    /// Set 0, with blanks where nothing is given.
    pub(super) fn texture_set(&mut self, parameters: &[u8], textures: &[Sampled]) -> Result<vk::DescriptorSet> {
        let Self { frames, resources, .. } = self;
        let (blank_buffer, blank_image) = resources.blanks(frames)?.clone();
        let blank = resources.sampled(frames, &blank_image, Sampler::default())?;
        let parameters = if parameters.is_empty() { blank_buffer.whole() } else { frames.scratch(parameters)? };
        let mut descriptors = vec![Descriptor::Buffer(parameters)];
        for slot in 0..MAX_TEXTURES {
            descriptors.extend(match textures.get(slot) {
                Some(Some((image, sampler))) => resources.sampled(frames, image, *sampler)?,
                _ => blank,
            });
        }
        frames.descriptor_set(Set::Textures, &descriptors)
    }
}
