//! Graphics pipelines.

use std::ffi::CStr;
use std::sync::Arc;

use ash::vk;

use super::{Check, Device};
use crate::Result;
use crate::error::ensure;

/// The most colour outputs of a pass.
pub(crate) const MAX_OUTPUTS: usize = 8;

/// The bits of variant.wgsl.
pub(crate) type Variant = u128;

/// Validated SPIR-V, with its entry point.
#[derive(Clone, Copy)]
pub(crate) struct Stage<'a> {
    pub entry: &'a CStr,
    pub words: &'a [u32],
}

/// What a pipeline must know of its target.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Attachments {
    /// `UNDEFINED` after the last.
    pub colors: [vk::Format; MAX_OUTPUTS],
    pub depth: vk::Format,
    pub stencil: vk::Format,
    pub samples: u32,
}

impl Attachments {
    pub fn new(colors: impl IntoIterator<Item = vk::Format>, depth: vk::Format, samples: u32) -> Self {
        let mut colors = colors.into_iter();
        let colors = std::array::from_fn(|_| colors.next().unwrap_or_default());
        Self { colors, depth, stencil: vk::Format::UNDEFINED, samples }
    }

    pub fn colors(&self) -> &[vk::Format] {
        &self.colors[..self.colors.iter().take_while(|&&format| format != vk::Format::UNDEFINED).count()]
    }
}

/// What tells pipelines of the same shaders apart. Culling, depth and bias are set while recording.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) struct PipelineState {
    pub variant: Variant,
    pub topology: vk::PrimitiveTopology,
    pub blends: bool,
    pub attachments: Attachments,
}

impl PipelineState {
    /// For one triangle over the whole target.
    pub fn covering(variant: Variant, attachments: Attachments, blends: bool) -> Self {
        Self { variant, topology: vk::PrimitiveTopology::TRIANGLE_LIST, blends, attachments }
    }
}

pub(crate) struct Pipeline {
    pub raw: vk::Pipeline,
    device: Arc<Device>,
}

struct Module<'a>(vk::ShaderModule, &'a Device);

impl<'a> Module<'a> {
    fn new(device: &'a Device, stage: Stage<'_>) -> Result<Self> {
        let info = vk::ShaderModuleCreateInfo::default().code(stage.words);
        // SAFETY: naga validated and wrote the code.
        Ok(Self(unsafe { device.raw.create_shader_module(&info, None) }.check("loading a shader")?, device))
    }
}

impl Drop for Module<'_> {
    fn drop(&mut self) {
        // SAFETY: a pipeline does not need its modules.
        unsafe { self.1.raw.destroy_shader_module(self.0, None) };
    }
}

impl Pipeline {
    pub fn new(device: &Arc<Device>, [vertex, fragment]: [Stage<'_>; 2], state: &PipelineState) -> Result<Arc<Self>> {
        let colors = state.attachments.colors();
        for &format in colors.iter().filter(|_| state.blends) {
            let can_blend = device.format_features(format).contains(vk::FormatFeatureFlags::COLOR_ATTACHMENT_BLEND);
            ensure!(can_blend, Unsupported, "the device cannot blend a transparent material into {format:?}");
        }
        let modules = [Module::new(device, vertex)?, Module::new(device, fragment)?];
        let constants = [0, 1, 2, 3].map(|id| vk::SpecializationMapEntry { constant_id: id, offset: 4 * id, size: 4 });
        let words = [0, 32, 64, 96].map(|shift| (state.variant >> shift) as u32);
        let specialization = vk::SpecializationInfo::default().map_entries(&constants).data(bytemuck::bytes_of(&words));
        let stage = vk::PipelineShaderStageCreateInfo::default().specialization_info(&specialization);
        let stages = [
            stage.stage(vk::ShaderStageFlags::VERTEX).module(modules[0].0).name(vertex.entry),
            stage.stage(vk::ShaderStageFlags::FRAGMENT).module(modules[1].0).name(fragment.entry),
        ];
        let over = vk::PipelineColorBlendAttachmentState::default()
            .blend_enable(state.blends)
            .src_color_blend_factor(vk::BlendFactor::SRC_ALPHA)
            .dst_color_blend_factor(vk::BlendFactor::ONE_MINUS_SRC_ALPHA)
            .src_alpha_blend_factor(vk::BlendFactor::ONE)
            .dst_alpha_blend_factor(vk::BlendFactor::ONE_MINUS_SRC_ALPHA)
            .color_write_mask(vk::ColorComponentFlags::RGBA);
        let blends = vec![over; colors.len()];
        let dynamic = {
            use vk::DynamicState as It;
            let depth = [It::DEPTH_TEST_ENABLE, It::DEPTH_WRITE_ENABLE, It::DEPTH_COMPARE_OP, It::DEPTH_BIAS];
            [[It::VIEWPORT, It::SCISSOR, It::CULL_MODE, It::FRONT_FACE], depth].concat()
        };

        let no_vertex_input = vk::PipelineVertexInputStateCreateInfo::default();
        let assembly = vk::PipelineInputAssemblyStateCreateInfo::default().topology(state.topology);
        let viewport = vk::PipelineViewportStateCreateInfo::default().viewport_count(1).scissor_count(1);
        let raster = vk::PipelineRasterizationStateCreateInfo::default().line_width(1.0).depth_bias_enable(true);
        let samples = vk::SampleCountFlags::from_raw(state.attachments.samples);
        let multisample = vk::PipelineMultisampleStateCreateInfo::default().rasterization_samples(samples);
        let depth = vk::PipelineDepthStencilStateCreateInfo::default();
        let blend = vk::PipelineColorBlendStateCreateInfo::default().attachments(&blends);
        let dynamic = vk::PipelineDynamicStateCreateInfo::default().dynamic_states(&dynamic);
        let mut rendering = vk::PipelineRenderingCreateInfo::default()
            .color_attachment_formats(colors)
            .depth_attachment_format(state.attachments.depth)
            .stencil_attachment_format(state.attachments.stencil);
        let info = vk::GraphicsPipelineCreateInfo::default()
            .stages(&stages)
            .vertex_input_state(&no_vertex_input)
            .input_assembly_state(&assembly)
            .viewport_state(&viewport)
            .rasterization_state(&raster)
            .multisample_state(&multisample)
            .depth_stencil_state(&depth)
            .color_blend_state(&blend)
            .dynamic_state(&dynamic)
            .layout(device.layouts.pipeline)
            .push_next(&mut rendering);
        // SAFETY: all that `info` points to is alive, and the stages fit the layout.
        let made = unsafe { device.raw.create_graphics_pipelines(device.pipeline_cache, &[info], None) };
        let raw = made.map_err(|(_, result)| result).check("compiling a pipeline")?[0];
        Ok(Arc::new(Self { raw, device: device.clone() }))
    }
}

impl Drop for Pipeline {
    fn drop(&mut self) {
        // SAFETY: a frame that uses it holds an `Arc` on it.
        unsafe { self.device.raw.destroy_pipeline(self.raw, None) };
    }
}
