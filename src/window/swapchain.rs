//! Copying the renderer's screen to a window.

use std::sync::Arc;

use ash::khr;
use ash::vk;
use winit::raw_window_handle::{HasDisplayHandle, HasWindowHandle, RawDisplayHandle};

use crate::Result;
use crate::error::{ensure, error};
use crate::render::RendererOptions;
use crate::render::gpu::{
    Check, Device, Frames, GpuImage, ImageShape, Instance, Usage, color_layers, lock, whole_image,
};

/// In nanoseconds. A compositor may keep the images of a window that it does not show, and then a frame is skipped.
const LONGEST_WAIT: u64 = 1_000_000_000;

/// A window as Vulkan knows it.
pub(super) struct NativeSurface {
    raw: vk::SurfaceKHR,
    functions: khr::surface::Instance,
    instance: Arc<Instance>,
    /// Last, so that it outlives the surface.
    pub window: winit::window::Window,
}

impl NativeSurface {
    pub fn new(window: winit::window::Window, options: &RendererOptions) -> Result<Self> {
        let no_handle = |cause| error!(Device, "the window has no handle for Vulkan: {cause}");
        let display = window.display_handle().map_err(no_handle)?.as_raw();
        let handle = window.window_handle().map_err(no_handle)?.as_raw();
        let extensions = ash_window::enumerate_required_extensions(display).check("opening a window")?;
        let instance = Arc::new(Instance::new(options.validation.clone(), extensions)?);
        let entry = instance.entry.as_ref().expect("the instance is ours");
        // SAFETY: the instance has the extensions, and both it and the window outlive the surface.
        let raw = unsafe { ash_window::create_surface(entry, &instance.raw, display, handle, None) };
        let functions = khr::surface::Instance::new(entry, &instance.raw);
        Ok(Self { raw: raw.check("opening a window")?, functions, instance, window })
    }

    pub fn is_on_wayland(&self) -> bool {
        self.window.display_handle().is_ok_and(|it| matches!(it.as_raw(), RawDisplayHandle::Wayland(_)))
    }

    /// The best device that can draw to it.
    pub fn open_device(&self, options: &RendererOptions) -> Result<Arc<Device>> {
        let can_present = |physical, family| {
            // SAFETY: the device and its queue family are the instance's.
            unsafe { self.functions.get_physical_device_surface_support(physical, family, self.raw) == Ok(true) }
        };
        Device::open(self.instance.clone(), &options.for_device(), Some(&can_present))
    }
}

impl Drop for NativeSurface {
    fn drop(&mut self) {
        // SAFETY: its swapchain has been destroyed.
        unsafe { self.functions.destroy_surface(self.raw, None) };
    }
}

/// The images that a surface shows at one size.
pub(super) struct Swapchain {
    raw: vk::SwapchainKHR,
    functions: khr::swapchain::Device,
    shape: ImageShape,
    /// The display is rotated, and its compositor turns our images. Such a swapchain is always "suboptimal".
    is_turned: bool,
    /// Each with the semaphore that says it has been drawn.
    images: Vec<(vk::Image, vk::Semaphore)>,
    /// Taken in turn. There are more than frames in flight, so the next is never in use.
    acquired: Vec<vk::Semaphore>,
    device: Arc<Device>,
}

impl Swapchain {
    /// `None` while the window has no area. The surface must have no other swapchain, and outlive this one.
    pub fn new(surface: &NativeSurface, device: &Arc<Device>, size: [u32; 2], in_flight: u32) -> Result<Option<Self>> {
        const DOING: &str = "making a swapchain";
        // SAFETY: the device was chosen for this surface.
        let (can, formats) = unsafe {
            let NativeSurface { functions, raw, .. } = surface;
            let can = functions.get_physical_device_surface_capabilities(device.physical, *raw).check(DOING)?;
            (can, functions.get_physical_device_surface_formats(device.physical, *raw).check(DOING)?)
        };
        let width = size[0].max(can.min_image_extent.width).min(can.max_image_extent.width);
        let height = size[1].max(can.min_image_extent.height).min(can.max_image_extent.height);
        if width == 0 || height == 0 {
            return Ok(None);
        }
        let srgb = [vk::Format::B8G8R8A8_SRGB, vk::Format::R8G8B8A8_SRGB, vk::Format::A8B8G8R8_SRGB_PACK32];
        let is_srgb = |it: &&vk::SurfaceFormatKHR| {
            srgb.contains(&it.format) && it.color_space == vk::ColorSpaceKHR::SRGB_NONLINEAR
        };
        let format = formats.iter().find(is_srgb).ok_or_else(|| error!(Device, "the display has no sRGB format"))?;
        let usage = vk::ImageUsageFlags::TRANSFER_DST;
        ensure!(can.supported_usage_flags.contains(usage), Device, "the display's images cannot be copied to");
        // The lowest bit, which is opaque where that is offered.
        let alpha = 1 << can.supported_composite_alpha.as_raw().trailing_zeros();
        let most_images = if can.max_image_count == 0 { u32::MAX } else { can.max_image_count };
        // We draw upright, so on a rotated display the compositor has to turn the picture.
        let upright = vk::SurfaceTransformFlagsKHR::IDENTITY;
        let transform = if can.supported_transforms.contains(upright) { upright } else { can.current_transform };
        let is_turned = transform != can.current_transform;
        let info = vk::SwapchainCreateInfoKHR::default()
            .surface(surface.raw)
            .min_image_count(can.min_image_count.max(3).min(most_images))
            .image_format(format.format)
            .image_color_space(format.color_space)
            .image_extent(vk::Extent2D { width, height })
            .image_array_layers(1)
            .image_usage(usage)
            .pre_transform(transform)
            .composite_alpha(vk::CompositeAlphaFlagsKHR::from_raw(alpha))
            .present_mode(vk::PresentModeKHR::FIFO)
            .clipped(true);
        let functions = khr::swapchain::Device::new(&device.instance.raw, &device.raw);
        let shape = ImageShape::flat([width, height], format.format);
        // SAFETY: the surface offers all that `info` asks for.
        unsafe {
            let raw = functions.create_swapchain(&info, None).check(DOING)?;
            let mut chain =
                Self { raw, functions, shape, is_turned, images: vec![], acquired: vec![], device: device.clone() };
            let semaphore = || device.raw.create_semaphore(&Default::default(), None).check(DOING);
            for image in chain.functions.get_swapchain_images(raw).check(DOING)? {
                chain.images.push((image, semaphore()?));
            }
            for _ in 0..=in_flight {
                chain.acquired.push(semaphore()?);
            }
            Ok(Some(chain))
        }
    }

    /// Shows an image, stretched if need be. It returns whether the swapchain still suits the window.
    pub fn present(&mut self, frames: &mut Frames, screen: &Arc<GpuImage>) -> Result<bool> {
        frames.begin()?;
        let acquired = self.acquired[0];
        // SAFETY: the frame that last waited for the semaphore has finished.
        let next = unsafe { self.functions.acquire_next_image(self.raw, LONGEST_WAIT, acquired, vk::Fence::null()) };
        if let Err(cause @ (vk::Result::ERROR_OUT_OF_DATE_KHR | vk::Result::TIMEOUT | vk::Result::NOT_READY)) = next {
            return frames.submit(&[], &[]).map(|()| cause != vk::Result::ERROR_OUT_OF_DATE_KHR);
        }
        let (number, was_unsuited) = next.check("waiting for the window")?;
        self.acquired.rotate_left(1);
        let (image, drawn) = self.images[number as usize];
        self.copy(frames, screen, image);
        frames.submit(&[acquired], &[drawn])?;

        let waits = [drawn];
        let chains = [self.raw];
        let numbers = [number];
        let info = vk::PresentInfoKHR::default().wait_semaphores(&waits).swapchains(&chains).image_indices(&numbers);
        // SAFETY: the image was acquired, and the submitted frame leaves it ready to show.
        match unsafe { self.functions.queue_present(*lock(&self.device.queue), &info) } {
            Err(vk::Result::ERROR_OUT_OF_DATE_KHR) => Ok(false),
            other => other.check("showing a frame").map(|is_unsuited| self.is_turned || !(is_unsuited || was_unsuited)),
        }
    }

    fn copy(&self, frames: &mut Frames, screen: &Arc<GpuImage>, image: vk::Image) {
        use vk::{AccessFlags as Access, PipelineStageFlags as Stage};
        screen.prepare(frames, Usage::CopyFrom);
        let from = Usage::CopyFrom.layout();
        let to = Usage::CopyTo.layout();
        let range = whole_image(vk::ImageAspectFlags::COLOR);
        let barrier = vk::ImageMemoryBarrier::default().image(image).subresource_range(range);
        frames.image_barrier(
            Stage::TRANSFER,
            Stage::TRANSFER,
            barrier.dst_access_mask(Access::TRANSFER_WRITE).new_layout(to),
        );
        let blit = vk::ImageBlit::default()
            .src_subresource(color_layers(0))
            .src_offsets(screen.shape.corners(0))
            .dst_subresource(color_layers(0))
            .dst_offsets(self.shape.corners(0));
        // SAFETY: the frame is recording and holds the screen, and the barriers put both images in these layouts.
        unsafe {
            self.device.raw.cmd_blit_image(frames.commands(), screen.raw, from, image, to, &[blit], vk::Filter::NEAREST)
        };
        let written = barrier.src_access_mask(Access::TRANSFER_WRITE).old_layout(to);
        frames.image_barrier(
            Stage::TRANSFER,
            Stage::ALL_COMMANDS,
            written.new_layout(vk::ImageLayout::PRESENT_SRC_KHR),
        );
    }
}

impl Drop for Swapchain {
    fn drop(&mut self) {
        let device = &self.device.raw;
        // SAFETY: once the queue is idle, or the device lost, nothing uses these.
        unsafe {
            let _ = device.queue_wait_idle(*lock(&self.device.queue));
            self.functions.destroy_swapchain(self.raw, None);
            let semaphores = self.images.iter().map(|(_, drawn)| drawn).chain(&self.acquired);
            semaphores.for_each(|&semaphore| device.destroy_semaphore(semaphore, None));
        }
    }
}
