//! What the tests by pixels cannot reach: the validation layer itself, and devices that this machine lacks.

use std::sync::{Arc, Mutex};

use ash::vk;

use super::gpu::choice::{Candidate, choose};
use super::gpu::limits::{check_formats, check_limits};
use super::gpu::memory::staging_types;
use super::gpu::{Buffer, Place};
use super::{Renderer, RendererOptions};

/// Every other test of the renderer counts on the layer's silence, so this one makes it speak.
#[test]
fn the_layer_reports_a_missing_barrier() {
    let messages = Arc::new(Mutex::new(String::new()));
    let heard = messages.clone();
    let validation = Some(Arc::new(move |message: &str| heard.lock().unwrap().push_str(message)) as _);
    let mut renderer = Renderer::with_options(1, 1, &RendererOptions { validation, ..Default::default() }).unwrap();
    let frames = &mut renderer.painter.frames;
    frames.begin().unwrap();
    let buffer = Arc::new(Buffer::new(&frames.device, 64, Place::Device).unwrap());
    for value in [1, 2] {
        // SAFETY: the frame is recording, and holds the buffer.
        unsafe { frames.device.raw.cmd_fill_buffer(frames.commands(), buffer.raw, 0, vk::WHOLE_SIZE, value) };
    }
    frames.keep(buffer);
    frames.submit(&[], &[]).unwrap();
    assert!(messages.lock().unwrap().replace('_', "-").contains("WRITE-AFTER-WRITE"));
}

#[test]
fn a_better_device_that_is_unsuitable_is_named_with_the_reason() {
    use vk::PhysicalDeviceType as Type;
    let limits = Renderer::new(1, 1).unwrap().painter.frames.device.limits;
    let candidate = |name: &str, kind, api_version, buffers| {
        let limits = limits.max_per_stage_descriptor_storage_buffers(buffers);
        let properties = vk::PhysicalDeviceProperties { api_version, limits, ..Default::default() };
        let family = check_limits(&properties).map(|()| buffers);
        Candidate { physical: vk::PhysicalDevice::null(), name: name.into(), kind, family }
    };
    let machine = || {
        vec![
            candidate("software", Type::CPU, vk::API_VERSION_1_3, 32),
            candidate("small", Type::INTEGRATED_GPU, vk::API_VERSION_1_3, 8),
            candidate("old", Type::DISCRETE_GPU, vk::API_VERSION_1_1, 64),
        ]
    };
    let choice = choose(machine(), "").unwrap();
    let reasons = [
        "old: it has Vulkan 1.1, and 1.3 is needed",
        "small: it has 8 storage buffers per shader stage, and 17 are needed",
    ];
    assert_eq!((choice.family, choice.skipped), (32, reasons.map(String::from).to_vec()));
    assert!(choose(machine(), "SOFT").unwrap().skipped.is_empty());
    assert!(choose(machine(), "old").err().unwrap().to_string().contains(reasons[0]));
}

#[test]
fn staging_stays_out_of_a_discrete_gpus_own_memory() {
    use vk::MemoryPropertyFlags as Is;
    let mapped = Is::HOST_VISIBLE | Is::HOST_COHERENT;
    let types = [Is::DEVICE_LOCAL, Is::DEVICE_LOCAL | mapped, mapped, mapped | Is::HOST_CACHED, Is::HOST_VISIBLE];
    let types = types.map(|flags| vk::MemoryType::default().property_flags(flags));
    assert_eq!(staging_types(&vk::PhysicalDeviceMemoryProperties::default().memory_types(&types)), 0b01100);
}

#[test]
fn a_device_that_falls_short_of_any_limit_is_refused_with_the_reason() {
    let limits = Renderer::new(1, 1).unwrap().painter.frames.device.limits;
    let check =
        |limits| check_limits(&vk::PhysicalDeviceProperties::default().api_version(vk::API_VERSION_1_3).limits(limits));
    check(limits).unwrap();
    for (limits, reason) in [
        (limits.max_per_stage_descriptor_samplers(8), "8 samplers per shader stage, and 10"),
        (limits.max_bound_descriptor_sets(2), "2 descriptor sets"),
        (limits.max_vertex_output_components(32), "32 components of vertex output"),
        (limits.max_viewport_dimensions([4096, 1024]), "1024 pixels along a target"),
        (limits.min_storage_buffer_offset_alignment(512), "aligns buffers to 512"),
    ] {
        assert!(check(limits).unwrap_err().to_string().contains(reason), "{reason}");
    }
    let all = vk::FormatFeatureFlags::from_raw(u32::MAX);
    let without_depth = |format| if format == vk::Format::D32_SFLOAT { Default::default() } else { all };
    assert!(check_formats(without_depth).unwrap_err().to_string().contains("D32_SFLOAT images lack"));
}
