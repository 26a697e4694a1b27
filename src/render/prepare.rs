//! From a view of a scene to a list of draws, with the shadow map that they read.

use std::sync::Arc;

use ash::vk;
use glam::Mat4;

use super::binding::Uploader;
use super::draw::{Batch, DrawList};
use super::gather::{Gathered, Gatherer};
use super::gpu::shaders::*;
use super::gpu::{Attachments, Descriptor, GpuImage, PipelineState, Purpose, Row, Set, Usage, Variant};
use super::materials::{Looks, bit};
use super::output::Readable;
use super::painter::{Painter, Program};
use super::selection::Selection;
use super::shadow;
use super::target::Target;
use super::view::{View, ViewBlock};
use crate::scene::ToneMapping;
use crate::{Context, Result};

/// How a pass draws a scene.
#[derive(Clone, Copy)]
pub(super) struct Job<'a> {
    pub view: View<'a>,
    pub program: Program,
    pub selection: Selection,
    pub attachments: Attachments,
    pub size: [u32; 2],
    /// Applies after the camera's projection.
    pub adjust: Mat4,
    pub encodes_srgb: bool,
    /// The draws go to a host's command buffer, so they may run after those of later jobs.
    pub is_for_host: bool,
    pub readable: Readable<'a>,
}

impl<'a> Job<'a> {
    /// The whole scene, lit, to one output.
    pub fn forward(view: View<'a>, attachments: Attachments, size: [u32; 2], readable: Readable<'a>) -> Self {
        let program = Program::Forward(1);
        let selection = Selection::All;
        let adjust = Mat4::IDENTITY;
        Self { view, program, selection, attachments, size, adjust, encodes_srgb: false, is_for_host: false, readable }
    }
}

impl Painter {
    /// The draws of a scene, and the variant bits that they all have. It leaves their nodes in `gathered`.
    pub(super) fn prepare(&mut self, job: &Job<'_>) -> Result<(DrawList, Variant)> {
        let mut gathered = std::mem::take(&mut self.gathered);
        let mut view = ViewBlock::new(&job.view.camera, job.size, job.adjust)?;
        self.palettes.clear();
        self.gather(job, &mut view, &mut gathered)?;
        self.stats.culled += gathered.culled;
        let is_lit = matches!(job.program, Program::Forward(_));
        let shadow_map = if is_lit { self.cast_shadow(job, &mut view)? } else { None };
        let lighting = bit(job.encodes_srgb, ENCODE_SRGB)
            | bit(job.view.scene.tone_mapping == ToneMapping::Neutral, TONE_MAP)
            | bit(view.has_environment(), ENVIRONMENT)
            | bit(shadow_map.is_some(), SHADOW);
        let shared = bit(is_lit, lighting);
        let list = self.list(job, &view, &mut gathered, shared, shadow_map);
        self.gathered = gathered;
        Ok((list?, shared))
    }

    fn gather(&mut self, job: &Job<'_>, view: &mut ViewBlock, gathered: &mut Gathered) -> Result<()> {
        let uploader =
            Uploader { frames: &mut self.frames, resources: &mut self.resources, layouts: &mut self.layouts };
        let looks = Looks::new(job.readable, job.program != Program::Pick);
        let gatherer = Gatherer {
            scene: job.view.scene,
            context: &Context::new(),
            uploader,
            looks,
            selection: job.selection,
            view,
            gathered,
            palettes: &mut self.palettes,
            last_palette: Default::default(),
            geometry_sets: Default::default(),
        };
        gatherer.walk(&mut self.geometries, &self.poses)
    }

    /// Draws the shadow map, if a light and some mesh cast a shadow, and tells `view` how to read it.
    fn cast_shadow(&mut self, job: &Job<'_>, view: &mut ViewBlock) -> Result<Option<Arc<GpuImage>>> {
        let Some(to_light) = view.shadow_light_space() else { return Ok(None) };
        let job = Job {
            program: Program::DepthOnly,
            selection: Selection::Casters(to_light),
            attachments: Attachments::new([], shadow::FORMAT, 1),
            ..*job
        };
        let mut casters = std::mem::take(&mut self.casters);
        let mut from_light = view.without_lights();
        self.gather(&job, &mut from_light, &mut casters)?;
        let Some(bounds) = casters.caster_bounds else { return Ok(None) };
        let (projection, texel) = shadow::fit(&bounds);
        from_light.look_through(projection * to_light);
        view.set_shadow(projection * to_light, texel);
        let list = self.list(&job, &from_light, &mut casters, 0, None)?;
        self.casters = casters;
        let map = self.shadow_maps.take(&self.frames.device, job.is_for_host)?;
        self.draw(&Target::of_depth(map.clone()), Some(Default::default()), &list)?;
        Ok(Some(map))
    }

    fn list(
        &mut self,
        job: &Job<'_>,
        view: &ViewBlock,
        gathered: &mut Gathered,
        shared: Variant,
        shadow_map: Option<Arc<GpuImage>>,
    ) -> Result<DrawList> {
        let (draws, ranges) = gathered.sorter.sorted();
        let mut batches = Vec::with_capacity(ranges.len());
        for (bucket, draws) in ranges {
            let bucket = &gathered.sorter.buckets[bucket];
            let state = &bucket.state;
            let variant = bucket.variant | shared;
            let attachments = job.attachments;
            let blends = variant & BLENDED != 0 && job.program != Program::Pick;
            let pipeline = PipelineState { variant, topology: state.topology, blends, attachments };
            batches.push(Batch {
                pipeline: self.pipeline(job.program, pipeline)?,
                textures: state.textures,
                geometry: bucket.geometry,
                index: state.index,
                raster: state.raster,
                is_instanced: variant & INSTANCED != 0,
                draws,
            });
        }
        let frames = &mut self.frames;
        let is_indirect = frames.device.has_multi_draw && batches.len() < draws.len();
        let indirect = is_indirect.then(|| frames.copy_of(Purpose::Scratch, bytemuck::cast_slice(&draws)));
        let indirect = indirect.transpose()?.map(|slice| slice.range());

        let parts: [&[Row]; 3] = [&gathered.table, view.lights(), gathered.sorter.objects.as_flattened()];
        let size = parts.iter().map(|part| size_of_val(*part)).sum();
        frames.device.check_fits(size, "the table of the scene's objects, materials and lights")?;
        let mut table = frames.slice(Purpose::Scratch, size)?;
        parts.iter().fold(0, |start, part| {
            table.bytes_mut()[start..][..size_of_val(*part)].copy_from_slice(bytemuck::cast_slice(part));
            start + size_of_val(*part)
        });
        table.flush()?;
        let uniforms = frames.copy_of(Purpose::Scratch, bytemuck::cast_slice(&view.uniforms(parts[0].len())))?;
        let shadow_map = shadow_map.map_or_else(|| self.shadow_maps.blank(&frames.device), Ok)?;
        shadow_map.prepare(frames, Usage::Sampled);
        let image = vk::DescriptorImageInfo::default().image_view(shadow_map.view());
        let image = Descriptor::Image(image.image_layout(Usage::Sampled.layout()));
        let palettes = self.palettes.upload(frames, &mut self.resources.buffers.traffic)?.unwrap_or(table.range());
        let [uniforms, table, palettes] = [uniforms.range(), table.range(), palettes].map(Descriptor::Buffer);
        let descriptors = [uniforms, table, palettes, image];
        Ok(DrawList { view: frames.descriptor_set(Set::View, &descriptors)?, batches, draws, indirect })
    }
}
