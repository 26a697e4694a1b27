//! Draws that are ready to record. Recording cannot fail, so a pass is never left half open.

use std::ops::Range;

use ash::vk;

use super::gpu::{Device, Set};

/// The state that pipelines leave open.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub(super) struct Raster {
    pub cull: vk::CullModeFlags,
    pub is_mirrored: bool,
    pub depth_test: bool,
    pub depth_write: bool,
    /// The bits of the polygon offset's factor and units.
    pub offset: [u32; 2],
}

/// `VkDrawIndexedIndirectCommand`. Without an index, `VkDrawIndirectCommand` is its first four fields.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, bytemuck::Pod, bytemuck::Zeroable)]
#[repr(C)]
pub(super) struct Draw {
    count: u32,
    instances: u32,
    first: u32,
    /// The object goes where the command has its first instance, and the other is zero. A new draw has 1 there.
    object: [u32; 2],
}

impl Draw {
    pub fn new(slots: Range<usize>, is_indexed: bool, instances: u32) -> Self {
        let object = [!is_indexed, is_indexed].map(u32::from);
        Self { count: slots.len() as u32, instances, first: slots.start as u32, object }
    }

    /// A new draw, of this object.
    pub fn of_object(self, object: usize) -> Self {
        Self { object: self.object.map(|is_here| is_here * object as u32), ..self }
    }

    /// A new draw, with each of these objects as an instance.
    pub fn of_crowd(self, objects: Range<usize>) -> Self {
        Self { instances: objects.len() as u32, ..self.of_object(objects.start) }
    }
}

/// Draws that share all their state.
#[derive(Clone, Debug, Default)]
pub(super) struct Batch {
    pub pipeline: vk::Pipeline,
    pub textures: vk::DescriptorSet,
    /// Null for a draw that covers the target.
    pub geometry: vk::DescriptorSet,
    pub index: Option<(vk::Buffer, vk::IndexType)>,
    pub raster: Raster,
    /// Whether each draw has several instances, so that its object is a push constant.
    pub is_instanced: bool,
    pub draws: Range<usize>,
}

/// All that one pass draws.
#[derive(Default)]
pub(super) struct DrawList {
    /// Null where there is no scene.
    pub view: vk::DescriptorSet,
    pub batches: Vec<Batch>,
    pub draws: Vec<Draw>,
    /// A copy of the draws, where the device can take a whole batch in one call.
    pub indirect: Option<vk::DescriptorBufferInfo>,
}

impl DrawList {
    /// Starts the list with one triangle over the whole target.
    pub fn cover_first(&mut self, pipeline: vk::Pipeline, textures: vk::DescriptorSet, depth_write: bool) {
        let raster = Raster { depth_write, ..Raster::default() };
        let draws = self.draws.len()..self.draws.len() + 1;
        self.draws.push(Draw::new(0..3, false, 1).of_object(0));
        self.batches.insert(0, Batch { pipeline, textures, raster, draws, ..Batch::default() });
    }

    /// Records the draws. With `is_reversed`, greater depth is nearer.
    ///
    /// # Safety
    /// `commands` must be inside a pass of `size` that the pipelines were made for, and all that the draws name must
    /// live until it has finished.
    pub unsafe fn record(&self, gpu: &Device, commands: vk::CommandBuffer, size: [u32; 2], is_reversed: bool) {
        let layout = gpu.layouts.pipeline;
        let device = &gpu.raw;
        let [width, height] = size;
        let graphics = vk::PipelineBindPoint::GRAPHICS;
        let (nearer, toward_far) =
            if is_reversed { (vk::CompareOp::GREATER_OR_EQUAL, -1.0) } else { (vk::CompareOp::LESS_OR_EQUAL, 1.0) };
        // The one place where y is flipped: up in clip space is up in the picture.
        let upright = vk::Viewport::default().y(height as f32).width(width as f32).height(-(height as f32));
        // SAFETY: vouched for by the caller.
        unsafe {
            let bind = |set: Set, descriptors: vk::DescriptorSet| {
                if descriptors != vk::DescriptorSet::null() {
                    device.cmd_bind_descriptor_sets(commands, graphics, layout, set as u32, &[descriptors], &[]);
                }
            };
            device.cmd_set_viewport(commands, 0, &[upright.max_depth(1.0)]);
            device.cmd_set_scissor(commands, 0, &[vk::Extent2D { width, height }.into()]);
            device.cmd_push_constants(commands, layout, vk::ShaderStageFlags::VERTEX, 0, &[0; 4]);
            bind(Set::View, self.view);
            let mut last: Option<&Batch> = None;
            for batch in &self.batches {
                if last.is_none_or(|last| last.pipeline != batch.pipeline) {
                    device.cmd_bind_pipeline(commands, graphics, batch.pipeline);
                }
                if last.is_none_or(|last| last.textures != batch.textures) {
                    bind(Set::Textures, batch.textures);
                }
                if last.is_none_or(|last| last.geometry != batch.geometry) {
                    bind(Set::Geometry, batch.geometry);
                }
                if let Some((buffer, kind)) = batch.index.filter(|_| last.is_none_or(|it| it.index != batch.index)) {
                    device.cmd_bind_index_buffer(commands, buffer, 0, kind);
                }
                if last.is_none_or(|last| last.raster != batch.raster) {
                    let Raster { cull, is_mirrored, depth_test, depth_write, offset } = batch.raster;
                    let [factor, units] = offset.map(|bits| f32::from_bits(bits) * toward_far);
                    let front = if is_mirrored { vk::FrontFace::CLOCKWISE } else { vk::FrontFace::COUNTER_CLOCKWISE };
                    device.cmd_set_cull_mode(commands, cull);
                    device.cmd_set_front_face(commands, front);
                    // Vulkan writes depth only where it also tests it.
                    device.cmd_set_depth_test_enable(commands, depth_test || depth_write);
                    device.cmd_set_depth_write_enable(commands, depth_write);
                    device.cmd_set_depth_compare_op(commands, if depth_test { nearer } else { vk::CompareOp::ALWAYS });
                    device.cmd_set_depth_bias(commands, units, 0.0, factor);
                }
                match self.indirect.filter(|_| !batch.is_instanced && batch.draws.len() > 1) {
                    Some(indirect) => record_indirect(gpu, commands, batch, indirect),
                    None => self.draws[batch.draws.clone()].iter().for_each(|it| record_one(gpu, commands, batch, it)),
                }
                last = Some(batch);
            }
        }
    }
}

unsafe fn record_indirect(gpu: &Device, commands: vk::CommandBuffer, batch: &Batch, all: vk::DescriptorBufferInfo) {
    let most = gpu.limits.max_draw_indirect_count as usize;
    let stride = size_of::<Draw>() as u32;
    for first in batch.draws.clone().step_by(most) {
        let offset = all.offset + first as u64 * u64::from(stride);
        let count = most.min(batch.draws.end - first) as u32;
        // SAFETY: the batch's state is bound, and the buffer holds its draws.
        unsafe {
            match batch.index {
                None => gpu.raw.cmd_draw_indirect(commands, all.buffer, offset, count, stride),
                Some(_) => gpu.raw.cmd_draw_indexed_indirect(commands, all.buffer, offset, count, stride),
            }
        }
    }
}

unsafe fn record_one(gpu: &Device, commands: vk::CommandBuffer, batch: &Batch, draw: &Draw) {
    let device = &gpu.raw;
    let mut object = draw.object[0] | draw.object[1];
    // SAFETY: the batch's state is bound.
    unsafe {
        if batch.is_instanced {
            let constant = std::mem::take(&mut object).to_ne_bytes();
            device.cmd_push_constants(commands, gpu.layouts.pipeline, vk::ShaderStageFlags::VERTEX, 0, &constant);
        }
        match batch.index {
            None => device.cmd_draw(commands, draw.count, draw.instances, draw.first, object),
            Some(_) => device.cmd_draw_indexed(commands, draw.count, draw.instances, draw.first, 0, object),
        }
    }
}
