//! The commands on images: barriers between their uses, and copies to and from them.

use std::ops::Range;
use std::sync::Arc;

use ash::vk;

use super::image::{color_layers, whole_image};
use super::{Buffer, Frames, GpuImage, Place, Purpose, Usage, lock};
use crate::Result;

impl GpuImage {
    /// Orders what follows after the image's last use, and keeps it alive for the frame.
    pub fn prepare(self: &Arc<Self>, frames: &mut Frames, next: Usage) {
        frames.keep_image(self.clone(), *lock(&self.state));
        let last = self.replace_usage(next);
        if last != next || !matches!(next, Usage::Sampled | Usage::CopyFrom) {
            self.barrier(frames, 0..self.shape.levels, last, next);
        }
    }

    fn replace_usage(&self, next: Usage) -> Usage {
        std::mem::replace(&mut lock(&self.state).usage, next)
    }

    fn barrier(&self, frames: &Frames, levels: Range<u32>, last: Usage, next: Usage) {
        let before = last.scope();
        let after = next.scope();
        let range = whole_image(self.shape.aspect()).base_mip_level(levels.start).level_count(levels.len() as u32);
        let barrier = vk::ImageMemoryBarrier::default().image(self.raw).subresource_range(range);
        let barrier = barrier.src_access_mask(before.1).dst_access_mask(after.1);
        frames.image_barrier(before.0, after.0, barrier.old_layout(before.2).new_layout(after.2));
    }

    fn copy_region(&self, offset: u64) -> [vk::BufferImageCopy; 1] {
        let layers = color_layers(0).aspect_mask(self.shape.aspect()).layer_count(self.shape.layers());
        let region = vk::BufferImageCopy::default().buffer_offset(offset).image_subresource(layers);
        [region.image_extent(self.shape.extent(0))]
    }

    /// Replaces the pixels of a flat RGBA8 image, and makes each smaller level from the one before.
    pub fn upload(self: &Arc<Self>, frames: &mut Frames, pixels: &[u8]) -> Result<()> {
        let staged = frames.copy_of(Purpose::Staging, pixels)?.range();
        self.prepare(frames, Usage::CopyTo);
        let device = &self.device.raw;
        let commands = frames.commands();
        let from = Usage::CopyFrom.layout();
        let to = Usage::CopyTo.layout();
        // SAFETY: the frame is recording and holds both ends; the barriers put each level in the layout named.
        unsafe {
            device.cmd_copy_buffer_to_image(commands, staged.buffer, self.raw, to, &self.copy_region(staged.offset));
            self.barrier(frames, 0..1, Usage::CopyTo, Usage::CopyFrom);
            for level in 1..self.shape.levels {
                let blit = vk::ImageBlit::default()
                    .src_subresource(color_layers(level - 1))
                    .src_offsets(self.shape.corners(level - 1))
                    .dst_subresource(color_layers(level))
                    .dst_offsets(self.shape.corners(level));
                device.cmd_blit_image(commands, self.raw, from, self.raw, to, &[blit], vk::Filter::LINEAR);
                self.barrier(frames, level..level + 1, Usage::CopyTo, Usage::CopyFrom);
            }
        }
        self.replace_usage(Usage::CopyFrom);
        Ok(())
    }

    /// Fills a colour image with zeros.
    pub fn clear(self: &Arc<Self>, frames: &mut Frames) {
        self.prepare(frames, Usage::CopyTo);
        let layout = Usage::CopyTo.layout();
        let range = [whole_image(vk::ImageAspectFlags::COLOR)];
        // SAFETY: the frame is recording and holds the image, in that layout.
        unsafe {
            self.device.raw.cmd_clear_color_image(frames.commands(), self.raw, layout, &Default::default(), &range)
        }
    }

    /// Copies every layer to host memory, which can be read when the frame has finished.
    pub fn download(self: &Arc<Self>, frames: &mut Frames, texel_size: usize) -> Result<Arc<Buffer>> {
        let texels = self.shape.size[0] as usize * self.shape.size[1] as usize * self.shape.layers() as usize;
        let buffer = Arc::new(Buffer::new(&self.device, texels * texel_size, Place::Readback)?);
        frames.keep(buffer.clone());
        self.prepare(frames, Usage::CopyFrom);
        let layout = Usage::CopyFrom.layout();
        let region = self.copy_region(0);
        // SAFETY: the frame is recording and holds both ends, and the buffer has room for every texel.
        unsafe { self.device.raw.cmd_copy_image_to_buffer(frames.commands(), self.raw, layout, buffer.raw, &region) };
        let written = (vk::PipelineStageFlags::TRANSFER, vk::AccessFlags::TRANSFER_WRITE);
        frames.memory_barrier(written, (vk::PipelineStageFlags::HOST, vk::AccessFlags::HOST_READ));
        Ok(buffer)
    }
}
