//! What every kind of pass draws with: frames, caches and pipelines.

use std::sync::Arc;
use std::time::{Duration, Instant};

use ash::vk;

use super::aged::{Aged, Map};
use super::binding::LayoutNumbers;
use super::gather::Gathered;
use super::geometries::Geometries;
use super::gpu::{Device, Frames, Pipeline, PipelineState, Stage, shaders};
use super::mapped::Poses;
use super::palettes::Palettes;
use super::resources::Resources;
use super::shader::Shader;
use super::shadow::ShadowMaps;
use crate::Result;
use crate::buffer::Life;

/// What the last frame cost, and what the renderer holds now.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Stats {
    /// Draws, with those of shadow maps. Where the device can, many of them go to it in one call.
    pub draws: u64,
    /// Meshes that were out of view, summed over the passes.
    pub culled: u64,
    /// Bytes of attributes, indices, images and joint matrices that were sent to the GPU.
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
    DepthOnly,
    RestoreColor,
    RestoreDepth,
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
            Self::DepthOnly => [shaders::MESH_VERTEX, shaders::DEPTH_ONLY],
            Self::RestoreColor => [shaders::COVER_WITHOUT_UV, shaders::RESTORE_COLOR],
            Self::RestoreDepth => [shaders::COVER_WITHOUT_UV, shaders::RESTORE_DEPTH],
        }
    }
}

pub(crate) struct Painter {
    // First, so that dropping waits for the GPU before anything else goes.
    pub frames: Frames,
    pub(super) resources: Resources,
    pub(super) geometries: Geometries,
    pub(super) layouts: LayoutNumbers,
    pub(super) poses: Poses,
    pub(super) palettes: Palettes,
    pub(super) shadow_maps: ShadowMaps,
    pub(super) gathered: Gathered,
    pub(super) casters: Gathered,
    built_in: Map<(Program, PipelineState), Arc<Pipeline>>,
    custom: Aged<(u64, PipelineState), Arc<Pipeline>>,
    /// Multisampled attachments are thrown away after they are resolved, until some pass draws over an earlier one.
    pub(super) stores_samples: bool,
    pub(super) stats: Stats,
    /// [`Life::ended`] when the caches were last searched.
    lives_ended: u64,
}

impl Painter {
    pub(super) fn new(device: Arc<Device>, frames_in_flight: u32) -> Self {
        let frames = Frames::new(device, frames_in_flight);
        let arena = Arc::downgrade(&frames.arena);
        frames.device.heap.on_shortage(move || arena.upgrade().iter().for_each(|arena| arena.trim()));
        Self {
            frames,
            resources: Default::default(),
            geometries: Default::default(),
            layouts: Default::default(),
            poses: Default::default(),
            palettes: Default::default(),
            shadow_maps: Default::default(),
            gathered: Default::default(),
            casters: Default::default(),
            built_in: Default::default(),
            custom: Default::default(),
            stores_samples: false,
            stats: Default::default(),
            lives_ended: 0,
        }
    }

    /// Records into the open frame, and counts what that costs.
    pub(super) fn measure<T>(&mut self, record: impl FnOnce(&mut Self) -> Result<T>) -> Result<T> {
        let start = Instant::now();
        if std::mem::take(&mut self.frames.lost_uploads) {
            self.geometries = Geometries::default();
            self.resources.forget_uploads();
        }
        self.stats = Stats::default();
        let outcome = record(self);
        self.resources.buffers.finish_uploads(&self.frames);
        // Afterwards, so that a geometry can take over what it shares with one that it replaces.
        self.forget_destroyed();
        let traffic = std::mem::take(&mut self.resources.buffers.traffic);
        (self.stats.uploaded_bytes, self.stats.staged_bytes) = (traffic.uploaded, traffic.staged);
        self.stats.record_time = start.elapsed();
        outcome
    }

    /// Records a frame and submits it, after an error too: the caches count on its uploads.
    pub(super) fn paint<T>(&mut self, record: impl FnOnce(&mut Self) -> Result<T>) -> Result<T> {
        self.frames.begin()?;
        let outcome = self.measure(record);
        self.frames.submit(&[], &[]).and(outcome)
    }

    /// Lets go of the copies of whatever has been destroyed. Frames in flight keep what they use.
    pub(super) fn forget_destroyed(&mut self) {
        self.poses.sweep();
        let ended = Life::ended();
        if std::mem::replace(&mut self.lives_ended, ended) != ended {
            self.geometries.forget_destroyed();
            self.resources.images.forget_destroyed();
            self.custom.forget_destroyed();
        }
    }

    pub(super) fn age(&mut self) {
        self.geometries.age();
        self.resources.images.age();
        self.shadow_maps.age();
        self.custom.age();
    }

    pub(super) fn collect(&mut self, cycles: u32) {
        self.geometries.collect(cycles);
        self.resources.images.collect(cycles);
        self.shadow_maps.collect(cycles);
        self.custom.collect(cycles);
        self.forget_destroyed();
        self.frames.sweep();
        if cycles == 0 {
            self.frames.arena.trim();
        }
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
        self.custom.insert(key, pipeline.clone(), shader.watch());
        self.frames.keep(pipeline.clone());
        Ok(pipeline.raw)
    }
}
