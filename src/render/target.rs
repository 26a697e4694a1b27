//! The images that a pass draws to, and beginning and ending it.

use std::sync::Arc;

use ash::vk;

use super::draw::Batch;
use super::gpu::{Attachments, Device, GpuImage, ImageShape, Usage};
use super::painter::Painter;
use crate::Result;
use crate::error::ensure;

pub(super) const DEPTH: vk::Format = vk::Format::D32_SFLOAT;

/// The screen or an output, with the images that drawing to it needs.
#[derive(Default)]
pub(crate) struct Surface {
    image: Option<Arc<GpuImage>>,
    multisampled: Option<Arc<GpuImage>>,
    /// For passes that name no depth output.
    own_depth: Option<Arc<GpuImage>>,
}

/// One attachment of a pass.
pub(super) struct Attachment {
    drawn: Arc<GpuImage>,
    resolved: Option<Arc<GpuImage>>,
    face: usize,
}

pub(super) fn check_size(device: &Device, [width, height]: [u32; 2]) -> Result<()> {
    ensure!(width > 0 && height > 0, Argument, "the size is {width} x {height}; it needs at least one pixel");
    let limits = &device.limits;
    let most = limits.max_framebuffer_width.min(limits.max_framebuffer_height).min(limits.max_image_dimension2_d);
    ensure!(width.max(height) <= most, Limit, "the size is {width} x {height}; the device's limit is {most} a side");
    Ok(())
}

/// The image in `slot`, made anew unless it has this shape.
fn fitted(slot: &mut Option<Arc<GpuImage>>, device: &Arc<Device>, shape: ImageShape) -> Result<Arc<GpuImage>> {
    let kept = slot.take().filter(|image| image.shape == shape);
    Ok(slot.insert(kept.map_or_else(|| GpuImage::new(device, shape, true), Ok)?).clone())
}

impl Surface {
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
        let shape = ImageShape { samples, ..ImageShape::flat(size, DEPTH) };
        Ok(Attachment { drawn: fitted(&mut self.own_depth, device, shape)?, resolved: None, face: 0 })
    }

    /// A target of this one surface, with depth of its own.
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
    pub fn size(&self) -> [u32; 2] {
        self.depth.drawn.shape.size
    }

    pub fn attachments(&self) -> Attachments {
        Attachments::new(self.colors.iter().map(|it| it.drawn.shape.format), DEPTH, self.depth.drawn.shape.samples)
    }
}

impl Painter {
    /// Draws a batch. The first output starts as `clear` and the others as zero; with `None` they stay as they are.
    pub(super) fn draw(&mut self, target: &Target, clear: Option<vk::ClearColorValue>, batch: &Batch) {
        self.resources.finish_uploads(&self.frames);
        self.stats.draws += batch.draws.len() as u64;
        let frames = &mut self.frames;
        let mut describe = |attachment: &Attachment, usage: Usage, color: vk::ClearColorValue| {
            let Attachment { drawn, resolved, face } = attachment;
            let keeps = clear.is_none() && !drawn.is_new();
            for image in std::iter::once(drawn).chain(resolved) {
                // The faces that no pass draws would hold whatever the memory did.
                if image.shape.is_cube && image.is_new() {
                    image.clear(frames);
                }
                image.prepare(frames, usage);
            }
            let info = vk::RenderingAttachmentInfo::default()
                .image_view(drawn.attachment(*face))
                .image_layout(usage.layout())
                .load_op(if keeps { vk::AttachmentLoadOp::LOAD } else { vk::AttachmentLoadOp::CLEAR })
                .store_op(vk::AttachmentStoreOp::STORE)
                .clear_value(vk::ClearValue { color });
            let mode =
                if usage == Usage::Depth { vk::ResolveModeFlags::SAMPLE_ZERO } else { vk::ResolveModeFlags::AVERAGE };
            resolved.as_ref().map_or(info, |image| {
                info.resolve_mode(mode).resolve_image_view(image.attachment(*face)).resolve_image_layout(usage.layout())
            })
        };
        let zero = vk::ClearColorValue::default();
        let clears = clear.into_iter().chain(std::iter::repeat(zero));
        let colors: Vec<_> = target.colors.iter().zip(clears).map(|(it, to)| describe(it, Usage::Color, to)).collect();
        // Depth is reversed, so zero is the far plane.
        let depth = describe(&target.depth, Usage::Depth, zero);
        let [width, height] = target.size();
        let info = vk::RenderingInfo::default().render_area(vk::Extent2D { width, height }.into()).layer_count(1);
        let (device, commands) = (&frames.device, frames.commands());
        // SAFETY: the frame is recording, and holds the attachments and all that the batch names.
        unsafe {
            device.raw.cmd_begin_rendering(commands, &info.color_attachments(&colors).depth_attachment(&depth));
            batch.record(device, commands, target.size(), true);
            device.raw.cmd_end_rendering(commands);
        }
    }
}
