//! Drawing on an engine's own device, into its own command buffer.

use std::sync::Arc;

use ash::vk;
use glam::{Mat4, vec3};

use super::gpu::{Attachments, Device, Instance, Opened, check_version};
use super::options::check_samples;
use super::output::Readable;
use super::prepare::Job;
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
    /// What the instance was made with, if the host says.
    pub api_version: Option<u32>,
    /// The `VkDeviceCreateInfo` that made the device, or null.
    pub create_info: *const vk::DeviceCreateInfo<'static>,
}

/// The features that a device was made with. It refuses one without dynamic rendering.
///
/// # Safety
/// `info` and its chain must be valid.
unsafe fn enabled_features(info: &vk::DeviceCreateInfo<'_>) -> Result<vk::PhysicalDeviceFeatures> {
    use vk::StructureType as Type;
    ensure!(info.s_type == Type::DEVICE_CREATE_INFO, Argument, "device.create_info is not a VkDeviceCreateInfo");
    // SAFETY: vouched for by the caller; each link says what it is.
    unsafe {
        let mut features = info.p_enabled_features.as_ref().copied();
        let mut dynamic_rendering = 0;
        let mut link = info.p_next.cast::<vk::BaseInStructure<'_>>();
        while let Some(base) = link.as_ref() {
            match base.s_type {
                Type::PHYSICAL_DEVICE_FEATURES_2 => {
                    features = Some((*link.cast::<vk::PhysicalDeviceFeatures2<'_>>()).features);
                }
                Type::PHYSICAL_DEVICE_VULKAN_1_3_FEATURES => {
                    dynamic_rendering |= (*link.cast::<vk::PhysicalDeviceVulkan13Features<'_>>()).dynamic_rendering;
                }
                Type::PHYSICAL_DEVICE_DYNAMIC_RENDERING_FEATURES => {
                    let own = link.cast::<vk::PhysicalDeviceDynamicRenderingFeatures<'_>>();
                    dynamic_rendering |= (*own).dynamic_rendering;
                }
                _ => {}
            }
            link = base.p_next;
        }
        ensure!(dynamic_rendering != 0, Device, "the device was made without the feature dynamicRendering");
        Ok(features.unwrap_or_default())
    }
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
        let depth = self.depth;
        let stencil = self.stencil;
        let none = vk::Format::UNDEFINED;
        ensure!(depth != vk::Format::S8_UINT, Argument, "target.depth_format is {depth:?}, which has no depth");
        let has_stencil = stencil == none || stencil >= vk::Format::S8_UINT;
        ensure!(has_stencil, Argument, "target.stencil_format is {stencil:?}, which has no stencil");
        let agree = depth == none || stencil == none || depth == stencil;
        ensure!(agree, Argument, "target.depth_format is {depth:?} and stencil_format is {stencil:?}; they must agree");
        let color = format!("{:?}", self.color);
        ensure!(!color.contains("INT"), Argument, "target.color_format is {color}, which holds integers");
        Ok(())
    }
}

impl Renderer {
    /// # Safety
    /// The handles must belong together and outlive the renderer, with Vulkan 1.3 and dynamic rendering enabled.
    /// Nobody else may use the queue during a call on the renderer.
    pub(crate) unsafe fn on_host(host: &HostDevice, size: [u32; 2], options: &RendererOptions) -> Result<Self> {
        options.check()?;
        host.api_version.map_or(Ok(()), |version| check_version("the instance", version))?;
        // SAFETY: vouched for by the caller.
        let device = unsafe {
            let loader = ash::StaticFn { get_instance_proc_addr: host.get_instance_proc_addr };
            let instance = ash::Instance::load(&loader, host.instance);
            let family = host.queue_family;
            let families = instance.get_physical_device_queue_family_properties(host.physical);
            let draws =
                families.get(family as usize).is_some_and(|it| it.queue_flags.contains(vk::QueueFlags::GRAPHICS));
            ensure!(draws, Argument, "queue_family is {family}, which is no graphics family of the device");
            check_version("the device", instance.get_physical_device_properties(host.physical).api_version)?;
            let features = host.create_info.as_ref().map_or(Ok(Default::default()), |info| enabled_features(info))?;
            // Calling a function that is missing would abort.
            let has = |name: &&std::ffi::CStr| instance.get_device_proc_addr(host.device, name.as_ptr()).is_some();
            let is_new_enough = [c"vkCmdSetCullMode", c"vkCmdBeginRendering"].iter().all(has);
            ensure!(
                is_new_enough,
                Device,
                "the device lacks Vulkan 1.3; its instance's apiVersion must be 1.3 or later"
            );
            let physical = host.physical;
            let raw = ash::Device::load(instance.fp_v1_0(), host.device);
            let opened =
                Opened { physical, raw, queue_family: family, queue: host.queue, features, skipped: Vec::new() };
            Device::adopt(Arc::new(Instance::borrowed(instance)), opened, &options.for_device())?
        };
        Self::on(device, size, options)
    }

    fn check_on_host(&self) -> Result<()> {
        ensure!(self.painter.frames.device.is_borrowed(), Argument, "the renderer is not on the caller's device");
        Ok(())
    }

    /// Opens a frame whose uploads and shadow maps go to `uploads`.
    ///
    /// # Safety
    /// `uploads` must be recording, outside any pass, until the frame ends. The frame that was begun
    /// `frames_in_flight` frames before must have finished.
    pub(crate) unsafe fn begin_frame(&mut self, uploads: vk::CommandBuffer) -> Result<()> {
        self.check_on_host()?;
        ensure!(
            !self.painter.frames.is_marked(),
            Argument,
            "the last frame was not ended with meshlane_renderer_end_frame"
        );
        self.painter.frames.begin_marked(uploads)
    }

    pub(crate) fn end_frame(&mut self, is_submitted: bool) -> Result<()> {
        ensure!(self.painter.frames.is_marked(), Argument, "no frame was begun with meshlane_renderer_begin_frame");
        self.painter.frames.end_marked(is_submitted);
        Ok(())
    }

    /// Records a view's draws into the host's command buffer. Outside a marked frame, it submits their uploads.
    ///
    /// # Safety
    /// `commands` must be inside the pass that `target` describes, and go to the renderer's queue at most once.
    pub(crate) unsafe fn record(
        &mut self,
        view: View<'_>,
        commands: vk::CommandBuffer,
        target: &HostTarget,
    ) -> Result<()> {
        self.check_on_host()?;
        target.check(&self.painter.frames.device)?;
        let attachments =
            Attachments { stencil: target.stencil, ..Attachments::new([target.color], target.depth, target.samples) };
        let unreverse = Mat4::from_translation(vec3(0.0, 0.0, 1.0)) * Mat4::from_scale(vec3(1.0, 1.0, -1.0));
        let adjust = if target.is_depth_reversed { Mat4::IDENTITY } else { unreverse };
        let readable = Readable { textures: &TextureMap::default(), written: &[] };
        let job = Job::forward(view, attachments, target.size, readable);

        let job = Job { adjust, encodes_srgb: target.encodes_srgb, is_for_host: true, ..job };

        let painter = &mut self.painter;
        let is_marked = painter.frames.is_marked();
        let is_apart = !is_marked || commands != painter.frames.commands();
        ensure!(is_apart, Argument, "command_buffer also takes the frame's uploads, which cannot go inside a pass");
        let witness = if is_marked { None } else { painter.frames.begin_record()? };
        let prepared = painter.measure(|painter| painter.prepare(&job));
        if !is_marked {
            if prepared.is_err() {
                painter.frames.cancel_record();
            }
            painter.frames.submit(&[], &[])?;
        }
        let (list, _) = prepared?;
        let device = &painter.frames.device;
        let start = std::time::Instant::now();
        // SAFETY: vouched for by the caller; the frame that holds what the list names outlasts `commands`.
        unsafe {
            list.record(device, commands, target.size, target.is_depth_reversed);
            if let Some(pool) = witness {
                device.raw.cmd_write_timestamp(commands, vk::PipelineStageFlags::BOTTOM_OF_PIPE, pool, 0);
            }
        }
        painter.stats.draws += list.draws.len() as u64;
        painter.stats.record_time += start.elapsed();
        Ok(())
    }
}
