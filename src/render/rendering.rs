//! Beginning and ending a pass.

use std::sync::Arc;

use ash::vk;

use super::draw::DrawList;
use super::gpu::shaders::TEXTURE_SLOTS;
use super::gpu::{Attachments, Descriptor, GpuImage, PipelineState, Purpose, Set, Usage};
use super::painter::{Painter, Program};
use super::target::{Attachment, Target};
use crate::Result;
use crate::scene::Sampler;

impl Painter {
    /// Draws a list. The first output starts as `clear` and the others as zero; with `None` they stay as they are.
    pub(super) fn draw(&mut self, target: &Target, clear: Option<vk::ClearColorValue>, list: &DrawList) -> Result<()> {
        self.resources.buffers.finish_uploads(&self.frames);
        self.stats.draws += list.draws.len() as u64;
        if clear.is_none() {
            target.colors.iter().try_for_each(|color| self.restore_samples(color, Usage::Color))?;
            self.restore_samples(&target.depth, Usage::Depth)?;
        }
        let zero = vk::ClearColorValue::default();
        let mut clears = std::iter::successors(Some(clear), |last| Some(last.and(Some(zero))));
        let colors = target.colors.iter().map(|it| self.describe(it, Usage::Color, clears.next().flatten()));
        let colors = Vec::from_iter(colors);
        // Depth is reversed, so zero is the far plane.
        let depth = self.describe(&target.depth, Usage::Depth, clear.and(Some(zero)));
        self.record_pass(&colors, Some(&depth), target.size(), list);
        Ok(())
    }

    /// Readies an attachment's images for the pass that follows.
    fn describe(
        &mut self,
        Attachment { drawn, resolved, face }: &Attachment,
        usage: Usage,
        clear: Option<vk::ClearColorValue>,
    ) -> vk::RenderingAttachmentInfo<'static> {
        let keeps = clear.is_none() && !drawn.is_new();
        for image in std::iter::once(drawn).chain(resolved) {
            // The faces that no pass draws would hold whatever the memory did.
            if image.shape.is_cube && image.is_new() {
                image.clear(&mut self.frames);
            }
            image.prepare(&mut self.frames, usage);
        }
        let discards = resolved.is_some() && !self.stores_samples;
        drawn.set_discarded(discards);
        let info = vk::RenderingAttachmentInfo::default()
            .image_view(drawn.attachment(*face))
            .image_layout(usage.layout())
            .load_op(if keeps { vk::AttachmentLoadOp::LOAD } else { vk::AttachmentLoadOp::CLEAR })
            .store_op(if discards { vk::AttachmentStoreOp::DONT_CARE } else { vk::AttachmentStoreOp::STORE })
            .clear_value(vk::ClearValue { color: clear.unwrap_or_default() });
        let mode =
            if usage == Usage::Depth { vk::ResolveModeFlags::SAMPLE_ZERO } else { vk::ResolveModeFlags::AVERAGE };
        resolved.as_ref().map_or(info, |image| {
            info.resolve_mode(mode).resolve_image_view(image.attachment(*face)).resolve_image_layout(usage.layout())
        })
    }

    fn record_pass(
        &self,
        colors: &[vk::RenderingAttachmentInfo<'_>],
        depth: Option<&vk::RenderingAttachmentInfo<'_>>,
        size @ [width, height]: [u32; 2],
        list: &DrawList,
    ) {
        let info = vk::RenderingInfo::default().render_area(vk::Extent2D { width, height }.into()).layer_count(1);
        let info = depth.map_or(info, |depth| info.depth_attachment(depth)).color_attachments(colors);
        let device = &self.frames.device;
        let commands = self.frames.commands();
        // SAFETY: the frame is recording, and holds the attachments and all that the list names.
        unsafe {
            device.raw.cmd_begin_rendering(commands, &info);
            list.record(device, commands, size, true);
            device.raw.cmd_end_rendering(commands);
        }
    }

    /// Fills samples that were thrown away from the image that they were resolved to. Only the first pass that draws
    /// over an earlier frame needs it: from then on they are stored.
    fn restore_samples(&mut self, attachment: &Attachment, usage: Usage) -> Result<()> {
        let Attachment { drawn, resolved: Some(resolved), face } = attachment else { return Ok(()) };
        if !drawn.is_discarded() || resolved.is_new() {
            return Ok(());
        }
        let shape = drawn.shape;
        let is_depth = usage == Usage::Depth;
        let (program, attachments) = match is_depth {
            true => (Program::RestoreDepth, Attachments::new([], shape.format, shape.samples)),
            false => (Program::RestoreColor, Attachments::new([shape.format], vk::Format::UNDEFINED, shape.samples)),
        };
        let mut list = DrawList::default();
        let pipeline = PipelineState::covering(0, attachments, false);
        list.cover_first(self.pipeline(program, pipeline)?, self.face_set(resolved, *face)?, is_depth);
        let alone = Attachment { drawn: drawn.clone(), resolved: None, face: 0 };
        let info = self.describe(&alone, usage, Some(Default::default()));
        match is_depth {
            true => self.record_pass(&[], Some(&info), shape.size, &list),
            false => self.record_pass(&[info], None, shape.size, &list),
        }
        Ok(())
    }

    /// Set 0, with one face of an image in every slot: some drivers read those that no shader does.
    fn face_set(&mut self, image: &Arc<GpuImage>, face: usize) -> Result<vk::DescriptorSet> {
        let [mut texture, _] = self.resources.sampled(&mut self.frames, image, Sampler::default())?;
        if let Descriptor::Image(info) = &mut texture {
            info.image_view = image.attachment(face);
        }
        let no_parameters = Descriptor::Buffer(self.frames.copy_of(Purpose::Scratch, &[])?.range());
        let mut descriptors = [texture; 1 + 2 * TEXTURE_SLOTS as usize];
        descriptors[0] = no_parameters;
        self.frames.descriptor_set(Set::Textures, &descriptors)
    }
}
