//! Choosing and opening a device.

use std::sync::Arc;

use ash::vk;

use super::instance::no_driver;
use super::layouts::{Layouts, STORAGE_BUFFERS};
use super::memory::Heap;
use super::{Check, Instance};
use crate::Result;
use crate::error::{ensure, error};
use crate::render::RendererOptions;

/// Says whether a queue family of a device can show a window.
pub(crate) type CanPresent<'a> = &'a dyn Fn(vk::PhysicalDevice, u32) -> bool;

pub(crate) struct Device {
    pub raw: ash::Device,
    pub physical: vk::PhysicalDevice,
    pub queue: vk::Queue,
    pub queue_family: u32,
    pub name: String,
    pub limits: vk::PhysicalDeviceLimits,
    /// The GPU reads host memory at full speed, so static data needs no staging.
    pub writes_directly: bool,
    pub layouts: Layouts,
    pub(super) heap: Heap,
    pub instance: Arc<Instance>,
}

fn name_of(properties: &vk::PhysicalDeviceProperties) -> String {
    properties.device_name_as_c_str().unwrap_or_default().to_string_lossy().into_owned()
}

fn check_capable(properties: &vk::PhysicalDeviceProperties) -> Result<()> {
    let (major, minor) = (vk::api_version_major(properties.api_version), vk::api_version_minor(properties.api_version));
    ensure!((major, minor) >= (1, 3), Device, "it has Vulkan {major}.{minor}, and 1.3 is needed");
    let buffers = properties.limits.max_per_stage_descriptor_storage_buffers;
    ensure!(
        buffers >= STORAGE_BUFFERS,
        Device,
        "it has {buffers} storage buffers a stage, of {STORAGE_BUFFERS} needed"
    );
    Ok(())
}

/// The best device with its queue family, or why each one was passed over.
fn choose(
    instance: &ash::Instance,
    wanted: Option<&str>,
    can_present: Option<CanPresent<'_>>,
) -> Result<(vk::PhysicalDevice, u32)> {
    // SAFETY: the instance is alive.
    let devices = unsafe { instance.enumerate_physical_devices() }.map_err(|cause| no_driver(format!("{cause:?}")))?;
    if devices.is_empty() {
        return Err(no_driver("it lists no device"));
    }
    let (mut usable, mut refusals) = (Vec::new(), Vec::new());
    for physical in devices {
        // SAFETY: the instance listed the device.
        let (properties, families) = unsafe {
            let families = instance.get_physical_device_queue_family_properties(physical);
            (instance.get_physical_device_properties(physical), families)
        };
        let name = name_of(&properties);
        let family = check_capable(&properties).and_then(|()| {
            let wanted = wanted.unwrap_or_default();
            ensure!(name.to_lowercase().contains(&wanted.to_lowercase()), Device, "its name lacks {wanted:?}");
            let mut drawing = (0..).zip(&families).filter(|(_, it)| it.queue_flags.contains(vk::QueueFlags::GRAPHICS));
            let found = drawing.find(|&(family, _)| can_present.is_none_or(|can| can(physical, family)));
            let place = if can_present.is_some() { " to this window" } else { "" };
            found.map(|(family, _)| family).ok_or_else(|| error!(Device, "none of its queues can draw{place}"))
        });
        use vk::PhysicalDeviceType as Type;
        let preferred = [Type::DISCRETE_GPU, Type::INTEGRATED_GPU, Type::VIRTUAL_GPU, Type::CPU];
        let rank = preferred.iter().position(|&kind| kind == properties.device_type).unwrap_or(preferred.len());
        match family {
            Ok(family) => usable.push((rank, (physical, family))),
            Err(reason) => refusals.push(reason.within(name).to_string()),
        }
    }
    let best = usable.into_iter().min_by_key(|&(rank, _)| rank).map(|(_, choice)| choice);
    best.ok_or_else(|| error!(Device, "no Vulkan device is suitable. {}", refusals.join("; ")))
}

impl Device {
    /// Opens the best device; with `can_present`, one that has swapchains.
    pub fn open(
        instance: Arc<Instance>,
        options: &RendererOptions,
        can_present: Option<CanPresent<'_>>,
    ) -> Result<Arc<Self>> {
        let wanted = options.device_name.clone().or_else(|| std::env::var("MESHLANE_DEVICE").ok());
        let (physical, family) = choose(&instance.raw, wanted.as_deref(), can_present)?;
        let queues = [vk::DeviceQueueCreateInfo::default().queue_family_index(family).queue_priorities(&[1.0])];
        let extensions = Vec::from_iter(can_present.map(|_| ash::khr::swapchain::NAME.as_ptr()));
        let mut features = vk::PhysicalDeviceVulkan13Features::default().dynamic_rendering(true);
        // SAFETY: the device has Vulkan 1.3, which includes dynamic rendering, and the family has a queue.
        unsafe {
            let wide_indices = instance.raw.get_physical_device_features(physical).full_draw_index_uint32 == vk::TRUE;
            let core = vk::PhysicalDeviceFeatures::default().full_draw_index_uint32(wide_indices);
            let info = vk::DeviceCreateInfo::default()
                .queue_create_infos(&queues)
                .enabled_extension_names(&extensions)
                .enabled_features(&core)
                .push_next(&mut features);
            let raw = instance.raw.create_device(physical, &info, None).check("opening the device")?;
            let queue = raw.get_device_queue(family, 0);
            Self::adopt(instance, physical, raw, (family, queue), options)
        }
    }

    /// Takes an open device, which is destroyed with this one if the instance is ours.
    ///
    /// # Safety
    /// The handles must belong together, and the device must have dynamic rendering enabled.
    pub unsafe fn adopt(
        instance: Arc<Instance>,
        physical: vk::PhysicalDevice,
        raw: ash::Device,
        (queue_family, queue): (u32, vk::Queue),
        options: &RendererOptions,
    ) -> Result<Arc<Self>> {
        // SAFETY: vouched for by the caller.
        let properties = unsafe { instance.raw.get_physical_device_properties(physical) };
        let unified = [vk::PhysicalDeviceType::INTEGRATED_GPU, vk::PhysicalDeviceType::CPU];
        let mut device = Self {
            name: name_of(&properties),
            limits: properties.limits,
            writes_directly: unified.contains(&properties.device_type) && !options.force_staging,
            layouts: Layouts::default(),
            heap: Heap::new(options),
            raw,
            physical,
            queue,
            queue_family,
            instance,
        };
        check_capable(&properties).map_err(|reason| reason.within(&device.name))?;
        device.heap.open(&device.instance.raw, &device.raw, physical)?;
        device.layouts.create(&device.raw)?;
        Ok(Arc::new(device))
    }

    /// What optimally tiled images of a format can do.
    pub fn format_features(&self, format: vk::Format) -> vk::FormatFeatureFlags {
        // SAFETY: the instance and the device are alive.
        unsafe { self.instance.raw.get_physical_device_format_properties(self.physical, format) }
            .optimal_tiling_features
    }

    /// The most samples a pixel, up to `wanted`, that colour and depth targets can have.
    pub fn supported_samples(&self, wanted: u32) -> u32 {
        let supported = self.limits.framebuffer_color_sample_counts & self.limits.framebuffer_depth_sample_counts;
        [64, 32, 16, 8, 4, 2].into_iter().find(|&count| count <= wanted && supported.as_raw() & count != 0).unwrap_or(1)
    }
}

impl Drop for Device {
    fn drop(&mut self) {
        self.heap.close();
        // SAFETY: everything made from the device holds an `Arc` on it, so nothing is left that uses these.
        unsafe {
            self.layouts.destroy(&self.raw);
            if self.instance.entry.is_some() {
                self.raw.destroy_device(None);
            }
        }
    }
}
