//! Images, and the state that commands have left them in.

use std::ops::Range;
use std::sync::{Arc, Mutex};

use ash::vk;
use gpu_allocator::vulkan::Allocation;

use super::{Check, Device, Place, lock};
use crate::Result;
use crate::error::ensure;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct ImageShape {
    pub size: [u32; 2],
    pub format: vk::Format,
    pub samples: u32,
    pub levels: u32,
    pub is_cube: bool,
}

impl ImageShape {
    pub fn flat(size: [u32; 2], format: vk::Format) -> Self {
        Self { size, format, samples: 1, levels: 1, is_cube: false }
    }

    pub fn layers(&self) -> u32 {
        if self.is_cube { 6 } else { 1 }
    }

    fn is_depth(&self) -> bool {
        matches!(self.format, vk::Format::D32_SFLOAT | vk::Format::D16_UNORM)
    }

    pub(super) fn aspect(&self) -> vk::ImageAspectFlags {
        if self.is_depth() { vk::ImageAspectFlags::DEPTH } else { vk::ImageAspectFlags::COLOR }
    }

    pub(super) fn extent(&self, level: u32) -> vk::Extent3D {
        let [width, height] = self.size.map(|side| (side >> level).max(1));
        vk::Extent3D { width, height, depth: 1 }
    }

    /// The corners of a level, for a blit.
    pub fn corners(&self, level: u32) -> [vk::Offset3D; 2] {
        let extent = self.extent(level);
        [vk::Offset3D::default(), vk::Offset3D { x: extent.width as i32, y: extent.height as i32, z: 1 }]
    }
}

/// What an image is used for next.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Usage {
    Nothing,
    Sampled,
    Color,
    Depth,
    CopyFrom,
    CopyTo,
}

impl Usage {
    pub fn layout(self) -> vk::ImageLayout {
        self.scope().2
    }

    pub(super) fn scope(self) -> (vk::PipelineStageFlags, vk::AccessFlags, vk::ImageLayout) {
        use vk::{AccessFlags as Access, ImageLayout as Layout, PipelineStageFlags as Stage};
        let color = Access::COLOR_ATTACHMENT_READ | Access::COLOR_ATTACHMENT_WRITE;
        match self {
            Self::Nothing => (Stage::TOP_OF_PIPE, Access::empty(), Layout::UNDEFINED),
            Self::Sampled => (Stage::FRAGMENT_SHADER, Access::SHADER_READ, Layout::SHADER_READ_ONLY_OPTIMAL),
            Self::Color => (Stage::COLOR_ATTACHMENT_OUTPUT, color, Layout::COLOR_ATTACHMENT_OPTIMAL),
            // A depth resolve counts as colour output.
            Self::Depth => (
                Stage::EARLY_FRAGMENT_TESTS | Stage::LATE_FRAGMENT_TESTS | Stage::COLOR_ATTACHMENT_OUTPUT,
                Access::DEPTH_STENCIL_ATTACHMENT_READ | Access::DEPTH_STENCIL_ATTACHMENT_WRITE | color,
                Layout::DEPTH_STENCIL_ATTACHMENT_OPTIMAL,
            ),
            Self::CopyFrom => (Stage::TRANSFER, Access::TRANSFER_READ, Layout::TRANSFER_SRC_OPTIMAL),
            Self::CopyTo => (Stage::TRANSFER, Access::TRANSFER_WRITE, Layout::TRANSFER_DST_OPTIMAL),
        }
    }
}

pub(crate) fn whole_image(aspect: vk::ImageAspectFlags) -> vk::ImageSubresourceRange {
    let range = vk::ImageSubresourceRange::default().aspect_mask(aspect);
    range.level_count(vk::REMAINING_MIP_LEVELS).layer_count(vk::REMAINING_ARRAY_LAYERS)
}

pub(crate) fn color_layers(level: u32) -> vk::ImageSubresourceLayers {
    vk::ImageSubresourceLayers::default().aspect_mask(vk::ImageAspectFlags::COLOR).mip_level(level).layer_count(1)
}

/// As of the last recorded command.
#[derive(Clone, Copy, Debug)]
pub(super) struct ImageState {
    pub usage: Usage,
    /// The last pass that drew to it did not store it.
    is_discarded: bool,
}

pub(crate) struct GpuImage {
    pub raw: vk::Image,
    pub shape: ImageShape,
    /// The whole image, then each face of a cube.
    views: Vec<vk::ImageView>,
    pub(super) state: Mutex<ImageState>,
    allocation: Allocation,
    pub(super) device: Arc<Device>,
}

impl GpuImage {
    pub fn new(device: &Arc<Device>, shape: ImageShape, is_target: bool) -> Result<Arc<Self>> {
        use vk::ImageUsageFlags as Use;
        let mut usage = Use::empty();
        if shape.samples == 1 {
            usage |= Use::SAMPLED | Use::TRANSFER_SRC | Use::TRANSFER_DST;
        }
        if is_target {
            usage |= if shape.is_depth() { Use::DEPTH_STENCIL_ATTACHMENT } else { Use::COLOR_ATTACHMENT };
        }
        let info = vk::ImageCreateInfo::default()
            .flags(if shape.is_cube { vk::ImageCreateFlags::CUBE_COMPATIBLE } else { Default::default() })
            .image_type(vk::ImageType::TYPE_2D)
            .format(shape.format)
            .extent(shape.extent(0))
            .mip_levels(shape.levels)
            .array_layers(shape.layers())
            .samples(vk::SampleCountFlags::from_raw(shape.samples))
            .usage(usage);
        check_supported(device, &info, shape.size)?;
        // SAFETY: the device supports this image, and its memory is bound once, as its requirements ask.
        unsafe {
            let raw = device.raw.create_image(&info, None).check("making an image")?;
            let state = Mutex::new(ImageState { usage: Usage::Nothing, is_discarded: false });
            let allocation = Allocation::default();
            let mut image = Self { raw, shape, views: Vec::new(), state, allocation, device: device.clone() };
            let needs = device.raw.get_image_memory_requirements(raw);
            image.allocation = device.heap.allocate(needs, Place::Device, false)?;
            let memory = image.allocation.memory();
            let offset = image.allocation.offset();
            device.raw.bind_image_memory(raw, memory, offset).check("binding an image's memory")?;
            if shape.is_cube {
                image.add_view(vk::ImageViewType::CUBE, 0..6)?;
            }
            (0..shape.layers()).try_for_each(|layer| image.add_view(vk::ImageViewType::TYPE_2D, layer..layer + 1))?;
            Ok(Arc::new(image))
        }
    }

    fn add_view(&mut self, kind: vk::ImageViewType, layers: Range<u32>) -> Result<()> {
        let range = whole_image(self.shape.aspect()).base_array_layer(layers.start).layer_count(layers.len() as u32);
        let info = vk::ImageViewCreateInfo::default().image(self.raw).view_type(kind).format(self.shape.format);
        // SAFETY: the image has its memory and these layers.
        let view = unsafe { self.device.raw.create_image_view(&info.subresource_range(range), None) };
        self.views.push(view.check("making an image view")?);
        Ok(())
    }

    /// The view that shaders sample.
    pub fn view(&self) -> vk::ImageView {
        self.views[0]
    }

    /// The view that a pass draws to. Only a cube looks at `face`.
    pub fn attachment(&self, face: usize) -> vk::ImageView {
        self.views[if self.shape.is_cube { 1 + face } else { 0 }]
    }

    /// Whether no command has touched it, so that it holds nothing.
    pub fn is_new(&self) -> bool {
        lock(&self.state).usage == Usage::Nothing
    }

    pub fn is_discarded(&self) -> bool {
        lock(&self.state).is_discarded
    }

    /// Notes whether the pass that it was just prepared for throws its contents away.
    pub fn set_discarded(&self, is_discarded: bool) {
        lock(&self.state).is_discarded = is_discarded;
    }

    pub(super) fn restore(&self, state: ImageState) {
        *lock(&self.state) = state;
    }
}

fn check_supported(device: &Device, info: &vk::ImageCreateInfo<'_>, [width, height]: [u32; 2]) -> Result<()> {
    let instance = &device.instance.raw;
    let format = info.format;
    let samples = info.samples;
    // SAFETY: the instance and the device are alive.
    let supported = unsafe {
        let kind = info.image_type;
        let tiling = info.tiling;
        let usage = info.usage;
        instance.get_physical_device_image_format_properties(device.physical, format, kind, tiling, usage, info.flags)
    };
    let supported = supported.unwrap_or_default();
    ensure!(
        supported.sample_counts.contains(samples),
        Unsupported,
        "the device has no {format:?} images with {} samples a pixel",
        samples.as_raw()
    );
    let most = supported.max_extent.width.min(supported.max_extent.height).min(device.limits.max_image_dimension2_d);
    ensure!(width.max(height) <= most, Limit, "an image is {width} x {height}; the device's limit is {most} a side");
    Ok(())
}

impl Drop for GpuImage {
    fn drop(&mut self) {
        // SAFETY: a frame that uses it holds an `Arc` on it.
        unsafe {
            self.views.iter().for_each(|&view| self.device.raw.destroy_image_view(view, None));
            self.device.raw.destroy_image(self.raw, None);
        }
        self.device.heap.free(std::mem::take(&mut self.allocation));
    }
}
