//! What the tests by pixels cannot reach: the validation layer itself, and devices that this machine lacks.

use std::sync::{Arc, Mutex};

use ash::vk;

use super::choice::{Candidate, check_capable, choose};
use super::memory::staging_types;
use super::{Buffer, Place};
use crate::render::{Renderer, RendererOptions};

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
    let candidate = |name: &str, kind, api_version, buffers| {
        let limits = vk::PhysicalDeviceLimits::default().max_per_stage_descriptor_storage_buffers(buffers);
        let properties = vk::PhysicalDeviceProperties { api_version, limits, ..Default::default() };
        let family = check_capable(&properties).map(|()| buffers);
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
        "small: it has 8 storage buffers per shader stage, and 12 are needed",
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
