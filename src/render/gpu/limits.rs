//! What the renderer needs of any device. What depends on a scene is checked when that is drawn.

use ash::vk;

use super::shaders::{SLOT_COUNT, TEXTURE_SLOTS};
use crate::Result;
use crate::error::ensure;

/// The largest uniform buffer that a user's shader can have.
pub(crate) const MAX_PARAMETER_BYTES: u32 = 16 << 10;
pub(crate) const SHADOW_MAP_SIDE: u32 = 2048;
/// Of the slices that are bound at their offsets.
pub(super) const BINDING_ALIGNMENT: usize = 256;
pub(super) const LARGEST_BLOCK: usize = 8 << 20;

/// `whose` starts the message.
pub(crate) fn check_version(whose: &str, version: u32) -> Result<()> {
    let major = vk::api_version_major(version);
    let minor = vk::api_version_minor(version);
    ensure!((major, minor) >= (1, 3), Device, "{whose} has Vulkan {major}.{minor}, and 1.3 is needed");
    Ok(())
}

pub(crate) fn check_limits(properties: &vk::PhysicalDeviceProperties) -> Result<()> {
    check_version("it", properties.api_version)?;
    let it = &properties.limits;
    // A geometry's, the table and the palettes.
    const STORAGE_BUFFERS: u32 = SLOT_COUNT + 2;
    // A material's, and the shadow map.
    const TEXTURES: u32 = TEXTURE_SLOTS + 1;
    // Ten locations of four.
    const VARYINGS: u32 = 40;
    // Each way of reading each format that can be sampled.
    const SAMPLERS: u32 = 108 * 5 + 1;
    let needs = [
        (it.max_per_stage_descriptor_storage_buffers, STORAGE_BUFFERS, "storage buffers per shader stage"),
        (it.max_descriptor_set_storage_buffers, STORAGE_BUFFERS, "storage buffers per pipeline"),
        (it.max_per_stage_descriptor_uniform_buffers, 2, "uniform buffers per shader stage"),
        (it.max_descriptor_set_uniform_buffers, 2, "uniform buffers per pipeline"),
        (it.max_per_stage_descriptor_sampled_images, TEXTURES, "textures per shader stage"),
        (it.max_descriptor_set_sampled_images, TEXTURES, "textures per pipeline"),
        (it.max_per_stage_descriptor_samplers, TEXTURES, "samplers per shader stage"),
        (it.max_descriptor_set_samplers, TEXTURES, "samplers per pipeline"),
        (it.max_per_stage_resources, STORAGE_BUFFERS + TEXTURES, "resources per shader stage"),
        (it.max_bound_descriptor_sets, 3, "descriptor sets"),
        (it.max_push_constants_size, 4, "bytes of push constants"),
        (it.max_uniform_buffer_range, MAX_PARAMETER_BYTES, "bytes in a uniform buffer"),
        (it.max_storage_buffer_range, LARGEST_BLOCK as u32, "bytes in a storage buffer"),
        (it.max_vertex_output_components, VARYINGS + 4, "components of vertex output"),
        (it.max_fragment_input_components, VARYINGS, "components of fragment input"),
        (it.max_fragment_output_attachments.min(it.max_color_attachments), 1, "outputs of a pass"),
        (it.max_sampler_allocation_count, SAMPLERS, "samplers in all"),
        (it.max_memory_allocation_count, 1024, "memory allocations"),
        (it.max_draw_indirect_count, 1, "draws in an indirect call"),
        (largest_target(it), SHADOW_MAP_SIDE, "pixels along a target"),
    ];
    for (found, needed, what) in needs {
        ensure!(found >= needed, Device, "it has {found} {what}, and {needed} are needed");
    }
    let alignment = it.min_uniform_buffer_offset_alignment.max(it.min_storage_buffer_offset_alignment);
    let fits = alignment <= BINDING_ALIGNMENT as u64;
    ensure!(fits, Device, "it aligns buffers to {alignment} bytes, and at most {BINDING_ALIGNMENT} will do");
    Ok(())
}

/// The most pixels along either side of what a pass draws to.
pub(crate) fn largest_target(it: &vk::PhysicalDeviceLimits) -> u32 {
    let [across, down] = it.max_viewport_dimensions;
    let sides = [it.max_framebuffer_width, it.max_framebuffer_height, it.max_image_dimension2_d, across, down];
    sides.into_iter().fold(it.viewport_bounds_range[1] as u32, u32::min)
}

pub(crate) fn check_formats(features_of: impl Fn(vk::Format) -> vk::FormatFeatureFlags) -> Result<()> {
    use vk::FormatFeatureFlags as Can;
    let copied = Can::SAMPLED_IMAGE | Can::TRANSFER_SRC | Can::TRANSFER_DST;
    let mipmapped = Can::BLIT_SRC | Can::BLIT_DST | Can::SAMPLED_IMAGE_FILTER_LINEAR;
    let needs = [
        (vk::Format::R8G8B8A8_SRGB, mipmapped | Can::COLOR_ATTACHMENT),
        (vk::Format::R8G8B8A8_UNORM, mipmapped | Can::COLOR_ATTACHMENT),
        (vk::Format::R32G32_UINT, Can::COLOR_ATTACHMENT),
        (vk::Format::D32_SFLOAT, Can::DEPTH_STENCIL_ATTACHMENT),
        (vk::Format::D16_UNORM, Can::DEPTH_STENCIL_ATTACHMENT),
    ];
    for (format, needed) in needs {
        let lacking = (needed | copied) & !features_of(format);
        ensure!(lacking.is_empty(), Device, "its {format:?} images lack {lacking:?}");
    }
    Ok(())
}

/// The instance must have listed the device.
pub(super) fn check_capable(instance: &ash::Instance, physical: vk::PhysicalDevice) -> Result<()> {
    // SAFETY: the instance is alive, and the formats are Vulkan 1.0's.
    unsafe {
        check_limits(&instance.get_physical_device_properties(physical))?;
        check_formats(|format| instance.get_physical_device_format_properties(physical, format).optimal_tiling_features)
    }
}

/// The device must have Vulkan 1.3.
pub(super) fn largest_buffer(instance: &ash::Instance, physical: vk::PhysicalDevice) -> u64 {
    let mut allocations = vk::PhysicalDeviceMaintenance3Properties::default();
    let mut buffers = vk::PhysicalDeviceMaintenance4Properties::default();
    let mut all = vk::PhysicalDeviceProperties2::default().push_next(&mut allocations).push_next(&mut buffers);
    // SAFETY: the instance is alive, and both structs are part of Vulkan 1.3.
    unsafe { instance.get_physical_device_properties2(physical, &mut all) };
    allocations.max_memory_allocation_size.min(buffers.max_buffer_size)
}
