//! The images that a pass draws to.

use std::sync::Arc;

use ash::vk;

use super::gpu::{Attachments, Device, GpuImage, ImageShape, largest_target};
use crate::Result;
use crate::error::ensure;

pub(super) const DEPTH: vk::Format = vk::Format::D32_SFLOAT;

/// The screen or an output, with the images that drawing to it needs.
#[derive(Default)]
pub(crate) struct Canvas {
    image: Option<Arc<GpuImage>>,
    multisampled: Option<Arc<GpuImage>>,
    /// For passes that name no depth output.
    own_depth: Option<Box<Canvas>>,
}

/// One attachment of a pass.
pub(super) struct Attachment {
    pub drawn: Arc<GpuImage>,
    pub resolved: Option<Arc<GpuImage>>,
    pub face: usize,
}

pub(super) fn check_size(device: &Device, [width, height]: [u32; 2]) -> Result<()> {
    ensure!(width > 0 && height > 0, Argument, "the size is {width} x {height}; it needs at least one pixel");
    let most = largest_target(&device.limits);
    ensure!(width.max(height) <= most, Limit, "the size is {width} x {height}; the device's limit is {most} a side");
    Ok(())
}

/// The image in `slot`, made anew unless it has this shape.
fn fitted(slot: &mut Option<Arc<GpuImage>>, device: &Arc<Device>, shape: ImageShape) -> Result<Arc<GpuImage>> {
    let kept = slot.take().filter(|image| image.shape == shape);
    Ok(slot.insert(kept.map_or_else(|| GpuImage::new(device, shape, true), Ok)?).clone())
}

impl Canvas {
    /// Its pixels, once something has been drawn.
    pub fn drawn(&self) -> Option<&Arc<GpuImage>> {
        self.image.as_ref().filter(|image| !image.is_new())
    }

    /// `shape.samples` is for drawing; the pixels that stay have one sample.
    pub(super) fn attach(&mut self, device: &Arc<Device>, shape: ImageShape, face: usize) -> Result<Attachment> {
        let image = fitted(&mut self.image, device, ImageShape { samples: 1, ..shape })?;
        if shape.samples == 1 {
            return Ok(Attachment { drawn: image, resolved: None, face });
        }
        let drawn = fitted(&mut self.multisampled, device, ImageShape { is_cube: false, ..shape })?;
        Ok(Attachment { drawn, resolved: Some(image), face })
    }

    pub(super) fn attach_own_depth(
        &mut self,
        device: &Arc<Device>,
        size: [u32; 2],
        samples: u32,
    ) -> Result<Attachment> {
        self.own_depth.get_or_insert_default().attach(
            device,
            ImageShape { samples, ..ImageShape::flat(size, DEPTH) },
            0,
        )
    }

    /// A target of this one canvas, with depth of its own.
    pub(super) fn alone(&mut self, device: &Arc<Device>, shape: ImageShape) -> Result<Target> {
        let colors = vec![self.attach(device, shape, 0)?];
        Ok(Target { colors, depth: self.attach_own_depth(device, shape.size, shape.samples)? })
    }
}

/// All the attachments of a pass.
pub(super) struct Target {
    pub colors: Vec<Attachment>,
    pub depth: Attachment,
}

impl Target {
    pub fn of_depth(drawn: Arc<GpuImage>) -> Self {
        Self { colors: Vec::new(), depth: Attachment { drawn, resolved: None, face: 0 } }
    }

    pub fn size(&self) -> [u32; 2] {
        self.depth.drawn.shape.size
    }

    pub fn attachments(&self) -> Attachments {
        Attachments::new(self.colors.iter().map(|it| it.drawn.shape.format), DEPTH, self.depth.drawn.shape.samples)
    }
}
