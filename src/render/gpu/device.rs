//! An open device: ours, or a host's.

use std::sync::{Arc, Mutex};

use ash::khr::{portability_subset, swapchain};
use ash::vk;

use super::choice::{CanPresent, Choice, candidates, choose, name_of};
use super::layouts::Layouts;
use super::limits::{check_capable, largest_buffer};
use super::memory::Heap;
use super::{Check, Instance, pipeline_cache};
use crate::Result;
use crate::error::ensure;

pub(crate) struct DeviceOptions<'a> {
    pub name: Option<&'a str>,
    pub memory_limit: Option<u64>,
    pub force_staging: bool,
    pub pipeline_cache: &'a [u8],
}

pub(crate) struct Device {
    pub raw: ash::Device,
    pub physical: vk::PhysicalDevice,
    /// Locked, since a window shares it with a renderer that may have been moved to another thread.
    pub queue: Mutex<vk::Queue>,
    pub queue_family: u32,
    pub name: String,
    /// Why each device that would have been preferred is unsuitable.
    pub skipped: Vec<String>,
    pub limits: vk::PhysicalDeviceLimits,
    pub(super) largest_buffer: u64,
    largest_index: u32,
    /// The GPU reads host memory at full speed, so static data needs no staging.
    pub writes_directly: bool,
    /// One indirect command can make many draws, each with its own first instance.
    pub has_multi_draw: bool,
    pub has_timestamps: bool,
    pub layouts: Layouts,
    pub pipeline_cache: vk::PipelineCache,
    pub heap: Heap,
    pub instance: Arc<Instance>,
}

/// A device that has been created, with its queue.
pub(crate) struct Opened {
    pub physical: vk::PhysicalDevice,
    pub raw: ash::Device,
    pub queue_family: u32,
    pub queue: vk::Queue,
    /// The features that are known to be enabled.
    pub features: vk::PhysicalDeviceFeatures,
    pub skipped: Vec<String>,
}

impl Device {
    /// Opens the best device; with `can_present`, one that has swapchains.
    pub fn open(
        instance: Arc<Instance>,
        options: &DeviceOptions<'_>,
        can_present: Option<CanPresent<'_>>,
    ) -> Result<Arc<Self>> {
        const DOING: &str = "opening the device";
        let wanted = options.name.map(String::from).or_else(|| std::env::var("MESHLANE_DEVICE").ok());
        let Choice { physical, family, skipped } =
            choose(candidates(&instance.raw, can_present)?, &wanted.unwrap_or_default())?;
        let queues = [vk::DeviceQueueCreateInfo::default().queue_family_index(family).queue_priorities(&[1.0])];
        let mut required = vk::PhysicalDeviceVulkan13Features::default().dynamic_rendering(true);
        // SAFETY: the device has Vulkan 1.3, which includes dynamic rendering, and the family has a queue.
        unsafe {
            let mut extensions = Vec::from_iter(can_present.map(|_| swapchain::NAME.as_ptr()));
            // A device that is layered on another API, as MoltenVK is, demands this. We use none of what it may lack.
            let offered = instance.raw.enumerate_device_extension_properties(physical).check(DOING)?;
            if offered.iter().any(|it| it.extension_name_as_c_str() == Ok(portability_subset::NAME)) {
                extensions.push(portability_subset::NAME.as_ptr());
            }
            let offered = instance.raw.get_physical_device_features(physical);
            let features = vk::PhysicalDeviceFeatures {
                full_draw_index_uint32: offered.full_draw_index_uint32,
                multi_draw_indirect: offered.multi_draw_indirect,
                draw_indirect_first_instance: offered.draw_indirect_first_instance,
                ..Default::default()
            };
            let info = vk::DeviceCreateInfo::default()
                .queue_create_infos(&queues)
                .enabled_extension_names(&extensions)
                .enabled_features(&features)
                .push_next(&mut required);
            let raw = instance.raw.create_device(physical, &info, None).check(DOING)?;
            let queue = raw.get_device_queue(family, 0);
            Self::adopt(instance, Opened { physical, raw, queue_family: family, queue, features, skipped }, options)
        }
    }

    /// Takes an open device, which is destroyed with this one if the instance is ours.
    ///
    /// # Safety
    /// The handles must belong together, and the device must have dynamic rendering enabled.
    pub unsafe fn adopt(instance: Arc<Instance>, opened: Opened, options: &DeviceOptions<'_>) -> Result<Arc<Self>> {
        let Opened { physical, raw, queue_family, queue, features, skipped } = opened;
        // SAFETY: vouched for by the caller.
        let (properties, families) = unsafe {
            let families = instance.raw.get_physical_device_queue_family_properties(physical);
            (instance.raw.get_physical_device_properties(physical), families)
        };
        let unified = [vk::PhysicalDeviceType::INTEGRATED_GPU, vk::PhysicalDeviceType::CPU];
        let mut device = Self {
            name: name_of(&properties),
            skipped,
            limits: properties.limits,
            largest_buffer: 0,
            largest_index: match features.full_draw_index_uint32 {
                0 => properties.limits.max_draw_indexed_index_value.min((1 << 24) - 1),
                _ => properties.limits.max_draw_indexed_index_value,
            },
            writes_directly: unified.contains(&properties.device_type) && !options.force_staging,
            has_multi_draw: features.multi_draw_indirect != 0 && features.draw_indirect_first_instance != 0,
            has_timestamps: families[queue_family as usize].timestamp_valid_bits > 0,
            layouts: Layouts::default(),
            pipeline_cache: vk::PipelineCache::null(),
            heap: Heap::new(options.memory_limit, options.force_staging),
            raw,
            physical,
            queue: Mutex::new(queue),
            queue_family,
            instance,
        };
        check_capable(&device.instance.raw, physical).map_err(|reason| reason.within(&device.name))?;
        device.largest_buffer = largest_buffer(&device.instance.raw, physical);
        device.heap.open(&device.instance.raw, &device.raw, physical)?;
        let filters = vk::FormatFeatureFlags::SAMPLED_IMAGE_FILTER_LINEAR;
        let is_smooth = device.format_features(vk::Format::D16_UNORM).contains(filters);
        device.layouts.create(&device.raw, if is_smooth { vk::Filter::LINEAR } else { vk::Filter::NEAREST })?;
        device.pipeline_cache = pipeline_cache::create(&device.raw, options.pipeline_cache)?;
        Ok(Arc::new(device))
    }

    /// Whether it is a host's.
    pub fn is_borrowed(&self) -> bool {
        self.instance.entry.is_none()
    }

    pub fn stored_pipelines(&self) -> Result<Vec<u8>> {
        pipeline_cache::stored(&self.raw, self.pipeline_cache)
    }

    /// Refuses more bytes than a shader can read.
    pub fn check_fits(&self, bytes: usize, what: impl std::fmt::Display) -> Result<()> {
        let most = self.limits.max_storage_buffer_range;
        ensure!(bytes <= most as usize, Limit, "{what} takes {bytes} bytes; the device's limit is {most}");
        Ok(())
    }

    /// Refuses more vertices than an index can name.
    pub fn check_indexable(&self, vertices: usize) -> Result<()> {
        let most = u64::from(self.largest_index) + 1;
        ensure!(vertices as u64 <= most, Limit, "the index is of {vertices} vertices; the device's limit is {most}");
        Ok(())
    }

    /// The most colour outputs that a pass can have.
    pub fn most_outputs(&self) -> usize {
        let it = &self.limits;
        // The table and the palettes count among the fragment stage's resources.
        let left = it.max_fragment_combined_output_resources.saturating_sub(2);
        it.max_color_attachments.min(it.max_fragment_output_attachments).min(left) as usize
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
            self.raw.destroy_pipeline_cache(self.pipeline_cache, None);
            self.layouts.destroy(&self.raw);
            if !self.is_borrowed() {
                self.raw.destroy_device(None);
            }
        }
    }
}
