//! The one pipeline layout, which every shader uses.

use ash::vk;

use super::Check;
use super::shaders::SLOT_COUNT;
use crate::Result;

/// The most textures that a shader samples.
pub(crate) const MAX_TEXTURES: usize = 8;

/// The storage buffers that the vertex stage reads.
pub(super) const STORAGE_BUFFERS: u32 = SLOT_COUNT + 2;

/// The descriptor sets, in order.
#[derive(Clone, Copy, Debug)]
pub(crate) enum Set {
    /// A uniform buffer, then a texture and a sampler in turn.
    Textures,
    /// The camera with the lights, and the table of streams.
    View,
    /// A storage buffer for each attribute.
    Geometry,
}

/// What one binding holds.
#[derive(Clone, Copy, Debug)]
pub(crate) enum Descriptor {
    Buffer(vk::DescriptorBufferInfo),
    Image(vk::DescriptorImageInfo),
}

impl Set {
    pub(super) fn kind_of(self, binding: u32) -> vk::DescriptorType {
        match self {
            Self::Textures if binding == 0 => vk::DescriptorType::UNIFORM_BUFFER,
            Self::Textures if binding % 2 == 1 => vk::DescriptorType::SAMPLED_IMAGE,
            Self::Textures => vk::DescriptorType::SAMPLER,
            Self::View | Self::Geometry => vk::DescriptorType::STORAGE_BUFFER,
        }
    }
}

#[derive(Default)]
pub(crate) struct Layouts {
    pub sets: [vk::DescriptorSetLayout; 3],
    pub pipeline: vk::PipelineLayout,
}

impl Layouts {
    /// The stages that read the push constants.
    pub const STAGES: vk::ShaderStageFlags =
        vk::ShaderStageFlags::from_raw(vk::ShaderStageFlags::VERTEX.as_raw() | vk::ShaderStageFlags::FRAGMENT.as_raw());

    pub(super) fn create(&mut self, device: &ash::Device) -> Result<()> {
        let sets = [
            (Set::Textures, 1 + 2 * MAX_TEXTURES as u32, vk::ShaderStageFlags::FRAGMENT),
            (Set::View, 2, Self::STAGES),
            (Set::Geometry, SLOT_COUNT, vk::ShaderStageFlags::VERTEX),
        ];
        for (set, count, stages) in sets {
            let one = vk::DescriptorSetLayoutBinding::default().descriptor_count(1).stage_flags(stages);
            let bindings: Vec<_> = (0..count).map(|at| one.binding(at).descriptor_type(set.kind_of(at))).collect();
            let info = vk::DescriptorSetLayoutCreateInfo::default().bindings(&bindings);
            // SAFETY: the device is alive, and its limits were checked.
            self.sets[set as usize] = unsafe { device.create_descriptor_set_layout(&info, None) }.check("starting")?;
        }
        let constants = [vk::PushConstantRange { stage_flags: Self::STAGES, offset: 0, size: 128 }];
        let info = vk::PipelineLayoutCreateInfo::default().set_layouts(&self.sets).push_constant_ranges(&constants);
        // SAFETY: every device has three sets and 128 bytes of push constants.
        self.pipeline = unsafe { device.create_pipeline_layout(&info, None) }.check("starting")?;
        Ok(())
    }

    /// # Safety
    /// Nothing may use the layouts any more.
    pub(super) unsafe fn destroy(&self, device: &ash::Device) {
        // SAFETY: vouched for by the caller; a layout that was never made is null, which Vulkan ignores.
        unsafe {
            device.destroy_pipeline_layout(self.pipeline, None);
            self.sets.iter().for_each(|&set| device.destroy_descriptor_set_layout(set, None));
        }
    }
}
