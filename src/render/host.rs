//! Drawing on an engine's own device, into its own command buffer.

use std::sync::Arc;

use ash::vk;
use glam::{Mat4, vec3};

use super::draw_list::Job;
use super::gpu::{Attachments, Device, Instance};
use super::options::check_samples;
use super::output::Readable;
use super::target::check_size;
use super::{Renderer, RendererOptions, TextureMap, View};
use crate::Result;
use crate::error::ensure;

pub(crate) struct HostDevice {
    pub get_instance_proc_addr: vk::PFN_vkGetInstanceProcAddr,
    pub instance: vk::Instance,
    pub physical: vk::PhysicalDevice,
    pub device: vk::Device,
    pub queue: vk::Queue,
    pub queue_family: u32,
}

/// The dynamic rendering pass that the host has begun.
pub(crate) struct HostTarget {
    pub size: [u32; 2],
    pub color: vk::Format,
    pub depth: vk::Format,
    pub stencil: vk::Format,
    pub samples: u32,
    pub is_depth_reversed: bool,
    pub encodes_srgb: bool,
}

impl HostTarget {
    fn check(&self, device: &Device) -> Result<()> {
        use vk::FormatFeatureFlags as Can;
        check_size(device, self.size).and(check_samples(self.samples))?;
        let samples = self.samples;
        ensure!(
            device.supported_samples(samples) == samples,
            Unsupported,
            "the device lacks {samples} samples a pixel"
        );
        let depth = [("depth", self.depth), ("stencil", self.stencil)].into_iter();
        let depth = depth.filter(|it| it.1 != vk::Format::UNDEFINED).map(|it| (it, Can::DEPTH_STENCIL_ATTACHMENT));
        for ((name, format), needed) in depth.chain([(("color", self.color), Can::COLOR_ATTACHMENT)]) {
            // Asking a driver about a number that is no format is undefined.
            let is_core = (vk::Format::UNDEFINED..=vk::Format::D32_SFLOAT_S8_UINT).contains(&format);
            let fits = is_core && device.format_features(format).contains(needed);
            ensure!(fits, Argument, "target.{name}_format is {format:?}, which cannot be a {name} attachment");
        }
        Ok(())
    }
}

impl Renderer {
    /// # Safety
    /// The handles must belong together and outlive the renderer, with Vulkan 1.3 and dynamic rendering enabled.
    /// Nobody else may use the queue during a call on the renderer.
    pub(crate) unsafe fn on_host(host: &HostDevice, size: [u32; 2], options: &RendererOptions) -> Result<Self> {
        options.check()?;
        // SAFETY: vouched for by the caller.
        let device = unsafe {
            let loader = ash::StaticFn { get_instance_proc_addr: host.get_instance_proc_addr };
            let instance = ash::Instance::load(&loader, host.instance);
            let (family, families) =
                (host.queue_family, instance.get_physical_device_queue_family_properties(host.physical));
            let draws =
                families.get(family as usize).is_some_and(|it| it.queue_flags.contains(vk::QueueFlags::GRAPHICS));
            ensure!(draws, Argument, "queue_family is {family}, which is no graphics family of the device");
            // Calling a function that is missing would abort.
            let is_new_enough = instance.get_device_proc_addr(host.device, c"vkCmdSetCullMode".as_ptr()).is_some();
            ensure!(
                is_new_enough,
                Device,
                "the device lacks Vulkan 1.3; its instance's apiVersion must be 1.3 or later"
            );
            let device = ash::Device::load(instance.fp_v1_0(), host.device);
            Device::adopt(Arc::new(Instance::borrowed(instance)), host.physical, device, (family, host.queue), options)?
        };
        Self::on(device, size, options)
    }

    /// Submits the uploads that a view needs, and records its draws into the host's command buffer.
    ///
    /// # Safety
    /// `commands` must be inside the pass that `target` describes. It must go to the renderer's queue, and have
    /// finished before the call of this that is `frames_in_flight` calls later.
    pub(crate) unsafe fn record(
        &mut self,
        view: View<'_>,
        commands: vk::CommandBuffer,
        target: &HostTarget,
    ) -> Result<()> {
        let device = &self.painter.frames.device;
        ensure!(device.instance.entry.is_none(), Argument, "the renderer is not on the caller's device");
        target.check(device)?;
        let attachments =
            Attachments { stencil: target.stencil, ..Attachments::new([target.color], target.depth, target.samples) };
        let unreverse = Mat4::from_translation(vec3(0.0, 0.0, 1.0)) * Mat4::from_scale(vec3(1.0, 1.0, -1.0));
        let adjust = if target.is_depth_reversed { Mat4::IDENTITY } else { unreverse };
        let readable = Readable { textures: &TextureMap::default(), written: &[] };
        let job = Job::forward(view, attachments, target.size, readable);

        self.painter.frames.begin_for_host()?;
        let job = Job { adjust, encodes_srgb: target.encodes_srgb, ..job };
        let (batch, _) = self.painter.paint(|painter| painter.prepare(&job))?;
        self.painter.stats.draws = batch.draws.len() as u64;
        // SAFETY: vouched for by the caller; the frame that holds what the batch names outlasts `commands`.
        unsafe { batch.record(&self.painter.frames.device, commands, target.size, target.is_depth_reversed) };
        Ok(())
    }
}
