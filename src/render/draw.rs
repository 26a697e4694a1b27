//! Draws that are ready to record. Recording cannot fail, so a pass is never left half open.

use ash::vk;

use super::gpu::{Device, Layouts, Set};
use crate::scene::PolygonOffset;

/// `Draw` of bindings.wgsl.
pub(super) type Constants = [u32; 32];

/// The state that pipelines leave open.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(super) struct Raster {
    pub cull: vk::CullModeFlags,
    pub is_mirrored: bool,
    pub depth_test: bool,
    pub depth_write: bool,
    pub offset: PolygonOffset,
}

#[derive(Clone, Copy, Debug)]
pub(super) struct Draw {
    pub pipeline: vk::Pipeline,
    pub textures: vk::DescriptorSet,
    /// Null for a draw that covers the target.
    pub geometry: vk::DescriptorSet,
    pub index: Option<(vk::Buffer, vk::IndexType)>,
    pub first: u32,
    pub count: u32,
    pub instances: u32,
    pub raster: Raster,
    pub constants: Constants,
}

impl Draw {
    /// One triangle over the whole target.
    pub fn covering(pipeline: vk::Pipeline, textures: vk::DescriptorSet, depth_write: bool) -> Self {
        let (geometry, raster) = (vk::DescriptorSet::null(), Raster { depth_write, ..Raster::default() });
        Self { pipeline, textures, geometry, index: None, first: 0, count: 3, instances: 1, raster, constants: [0; 32] }
    }
}

/// All that one pass draws.
#[derive(Default)]
pub(super) struct Batch {
    /// Null where there is no scene.
    pub view: vk::DescriptorSet,
    pub draws: Vec<Draw>,
}

impl Batch {
    /// Records the draws. With `is_reversed`, greater depth is nearer.
    ///
    /// # Safety
    /// `commands` must be inside a pass of `size` that the pipelines were made for, and all that the draws name must
    /// live until it has finished.
    pub unsafe fn record(&self, device: &Device, commands: vk::CommandBuffer, size: [u32; 2], is_reversed: bool) {
        let (layout, device, [width, height]) = (device.layouts.pipeline, &device.raw, size);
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
            bind(Set::View, self.view);
            let mut last: Option<&Draw> = None;
            for draw in &self.draws {
                if last.is_none_or(|last| last.pipeline != draw.pipeline) {
                    device.cmd_bind_pipeline(commands, graphics, draw.pipeline);
                }
                if last.is_none_or(|last| last.textures != draw.textures) {
                    bind(Set::Textures, draw.textures);
                }
                if last.is_none_or(|last| last.geometry != draw.geometry) {
                    bind(Set::Geometry, draw.geometry);
                }
                if last.is_none_or(|last| last.raster != draw.raster) {
                    let Raster { cull, is_mirrored, depth_test, depth_write, offset } = draw.raster;
                    let front = if is_mirrored { vk::FrontFace::CLOCKWISE } else { vk::FrontFace::COUNTER_CLOCKWISE };
                    device.cmd_set_cull_mode(commands, cull);
                    device.cmd_set_front_face(commands, front);
                    // Vulkan writes depth only where it also tests it.
                    device.cmd_set_depth_test_enable(commands, depth_test || depth_write);
                    device.cmd_set_depth_write_enable(commands, depth_write);
                    device.cmd_set_depth_compare_op(commands, if depth_test { nearer } else { vk::CompareOp::ALWAYS });
                    device.cmd_set_depth_bias(commands, offset.units * toward_far, 0.0, offset.factor * toward_far);
                }
                device.cmd_push_constants(commands, layout, Layouts::STAGES, 0, bytemuck::bytes_of(&draw.constants));
                match draw.index {
                    None => device.cmd_draw(commands, draw.count, draw.instances, draw.first, 0),
                    Some((buffer, kind)) => {
                        if last.is_none_or(|last| last.index != draw.index) {
                            device.cmd_bind_index_buffer(commands, buffer, 0, kind);
                        }
                        device.cmd_draw_indexed(commands, draw.count, draw.instances, draw.first, 0, 0);
                    }
                }
                last = Some(draw);
            }
        }
    }
}
