//! The one pipeline layout, which every shader uses.

use ash::vk;

use super::Check;
use super::shaders::{SLOT_COUNT, TEXTURE_SLOTS};
use crate::Result;

/// The descriptor sets, in order.
#[derive(Clone, Copy, Debug)]
pub(crate) enum Set {
    /// A uniform buffer, then a texture and a sampler in turn.
    Textures,
    /// The camera, the table of materials, lights and objects, the palettes, and the shadow map with its fixed sampler.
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
            Self::View => {
                use vk::DescriptorType as Type;
                let storage = Type::STORAGE_BUFFER;
                [Type::UNIFORM_BUFFER, storage, storage, Type::SAMPLED_IMAGE, Type::SAMPLER][binding as usize]
            }
            Self::Geometry => vk::DescriptorType::STORAGE_BUFFER,
        }
    }
}

#[derive(Default)]
pub(crate) struct Layouts {
    pub sets: [vk::DescriptorSetLayout; 3],
    pub pipeline: vk::PipelineLayout,
    /// Part of the layout, since a portable device need not take a comparing sampler any other way.
    shadow_sampler: vk::Sampler,
}

impl Layouts {
    pub(super) fn create(&mut self, device: &ash::Device, shadow_filter: vk::Filter) -> Result<()> {
        use vk::ShaderStageFlags as Stages;
        let comparing = vk::SamplerCreateInfo::default()
            .address_mode_u(vk::SamplerAddressMode::CLAMP_TO_EDGE)
            .address_mode_v(vk::SamplerAddressMode::CLAMP_TO_EDGE)
            .mag_filter(shadow_filter)
            .min_filter(shadow_filter)
            .compare_enable(true)
            .compare_op(vk::CompareOp::GREATER_OR_EQUAL);
        // SAFETY: the device is alive.
        self.shadow_sampler = unsafe { device.create_sampler(&comparing, None) }.check("starting")?;
        let shadow_sampler = [self.shadow_sampler];
        let sets = [
            (Set::Textures, 1 + 2 * TEXTURE_SLOTS, Stages::FRAGMENT),
            (Set::View, 4, Stages::VERTEX | Stages::FRAGMENT),
            (Set::Geometry, SLOT_COUNT, Stages::VERTEX),
        ];
        for (set, count, stages) in sets {
            let one = vk::DescriptorSetLayoutBinding::default().descriptor_count(1).stage_flags(stages);
            let binding = |at| one.binding(at).descriptor_type(set.kind_of(at));
            let fixed = matches!(set, Set::View).then(|| binding(count).immutable_samplers(&shadow_sampler));
            let bindings: Vec<_> = (0..count).map(binding).chain(fixed).collect();
            let info = vk::DescriptorSetLayoutCreateInfo::default().bindings(&bindings);
            // SAFETY: the device is alive, and its limits were checked.
            self.sets[set as usize] = unsafe { device.create_descriptor_set_layout(&info, None) }.check("starting")?;
        }
        let constants = [vk::PushConstantRange { stage_flags: Stages::VERTEX, offset: 0, size: 4 }];
        let info = vk::PipelineLayoutCreateInfo::default().set_layouts(&self.sets).push_constant_ranges(&constants);
        // SAFETY: every device has three sets and room for the push constants.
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
            device.destroy_sampler(self.shadow_sampler, None);
        }
    }
}
