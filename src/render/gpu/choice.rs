//! Choosing the best device that has what the renderer needs.

use ash::vk;

use super::instance::no_driver;
use super::limits::check_capable;
use crate::Result;
use crate::error::{error, printable};

/// Says whether a queue family of a device can show a window.
pub(crate) type CanPresent<'a> = &'a dyn Fn(vk::PhysicalDevice, u32) -> bool;

pub(crate) struct Candidate {
    pub physical: vk::PhysicalDevice,
    pub name: String,
    pub kind: vk::PhysicalDeviceType,
    /// The queue family to use, or why the device is unsuitable.
    pub family: Result<u32>,
}

pub(crate) struct Choice {
    pub physical: vk::PhysicalDevice,
    pub family: u32,
    /// Why each device that would have been preferred is unsuitable.
    pub skipped: Vec<String>,
}

pub(super) fn name_of(properties: &vk::PhysicalDeviceProperties) -> String {
    printable(&properties.device_name_as_c_str().unwrap_or_default().to_string_lossy()).into_owned()
}

pub(super) fn candidates(instance: &ash::Instance, can_present: Option<CanPresent<'_>>) -> Result<Vec<Candidate>> {
    // SAFETY: the instance is alive.
    let devices = unsafe { instance.enumerate_physical_devices() }.map_err(|cause| no_driver(format!("{cause:?}")))?;
    if devices.is_empty() {
        return Err(no_driver("it lists no device"));
    }
    let examine = |physical| {
        // SAFETY: the instance listed the device.
        let (properties, families) = unsafe {
            let families = instance.get_physical_device_queue_family_properties(physical);
            (instance.get_physical_device_properties(physical), families)
        };
        let family = check_capable(instance, physical).and_then(|()| {
            let mut drawing = (0..).zip(&families).filter(|(_, it)| it.queue_flags.contains(vk::QueueFlags::GRAPHICS));
            let found = drawing.find(|&(family, _)| can_present.is_none_or(|can| can(physical, family)));
            let place = if can_present.is_some() { " to this window" } else { "" };
            found.map(|(family, _)| family).ok_or_else(|| error!(Device, "none of its queues can draw{place}"))
        });
        Candidate { physical, name: name_of(&properties), kind: properties.device_type, family }
    };
    Ok(devices.into_iter().map(examine).collect())
}

/// The best suitable device whose name contains `wanted`.
pub(crate) fn choose(mut candidates: Vec<Candidate>, wanted: &str) -> Result<Choice> {
    use vk::PhysicalDeviceType as Type;
    let preferred = [Type::DISCRETE_GPU, Type::INTEGRATED_GPU, Type::VIRTUAL_GPU, Type::CPU];
    candidates.sort_by_key(|it| preferred.iter().position(|&kind| kind == it.kind).unwrap_or(preferred.len()));
    let mut skipped = Vec::new();
    let mut unwanted = Vec::new();
    for Candidate { physical, name, family, .. } in candidates {
        match family {
            _ if !name.to_lowercase().contains(&wanted.to_lowercase()) => {
                unwanted.push(format!("{name}: its name lacks {wanted:?}"));
            }
            Ok(family) => return Ok(Choice { physical, family, skipped }),
            Err(reason) => skipped.push(reason.within(name).to_string()),
        }
    }
    Err(error!(Device, "no Vulkan device is suitable. {}", [skipped, unwanted].concat().join("; ")))
}
