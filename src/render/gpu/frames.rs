//! Command buffers in flight, and what lives as long as one does.

use std::sync::Arc;

use ash::vk;

use super::layouts::STORAGE_BUFFERS;
use super::{Buffer, Check, Descriptor, Device, MAX_TEXTURES, MemoryLocation, Set};
use crate::{Error, Result};

const SETS_IN_A_POOL: u32 = 128;
const SCRATCH_CHUNK: usize = 64 << 10;
/// No device asks more of a buffer's offset.
const SCRATCH_ALIGNMENT: usize = 256;

type Scope = (vk::PipelineStageFlags, vk::AccessFlags);

struct Frame {
    command_pool: vk::CommandPool,
    commands: vk::CommandBuffer,
    fence: vk::Fence,
    descriptor_pools: Vec<vk::DescriptorPool>,
    sets_used: u32,
    scratch: Vec<Buffer>,
    scratch_used: usize,
    kept: Vec<Arc<dyn Send + Sync>>,
    /// How many more frames the host must begin before its own command buffer for this one is known to be done.
    host_holds: u32,
    device: Arc<Device>,
}

impl Frame {
    fn new(device: &Arc<Device>) -> Result<Self> {
        let mut frame = Self {
            command_pool: vk::CommandPool::null(),
            commands: vk::CommandBuffer::null(),
            fence: vk::Fence::null(),
            descriptor_pools: Vec::new(),
            sets_used: 0,
            scratch: Vec::new(),
            scratch_used: 0,
            kept: Vec::new(),
            host_holds: 0,
            device: device.clone(),
        };
        let pool = vk::CommandPoolCreateInfo::default().queue_family_index(device.queue_family);
        // SAFETY: the device is alive and has this queue family.
        unsafe {
            frame.command_pool = device.raw.create_command_pool(&pool, None).check("starting a frame")?;
            let one = vk::CommandBufferAllocateInfo::default().command_pool(frame.command_pool).command_buffer_count(1);
            frame.commands = device.raw.allocate_command_buffers(&one).check("starting a frame")?[0];
            frame.fence = device.raw.create_fence(&Default::default(), None).check("starting a frame")?;
        }
        Ok(frame)
    }

    /// Lets go of all that a finished frame held.
    fn reset(&mut self) -> Result<(), vk::Result> {
        let device = &self.device.raw;
        // SAFETY: its commands have finished.
        unsafe {
            device.reset_command_pool(self.command_pool, Default::default())?;
            device.reset_fences(&[self.fence])?;
            self.descriptor_pools
                .iter()
                .try_for_each(|&pool| device.reset_descriptor_pool(pool, Default::default()))?;
        }
        self.sets_used = 0;
        self.scratch.clear();
        self.kept.clear();
        Ok(())
    }
}

impl Drop for Frame {
    fn drop(&mut self) {
        // SAFETY: `Frames` drops a frame only when it is not in flight.
        unsafe {
            self.descriptor_pools.iter().for_each(|&pool| self.device.raw.destroy_descriptor_pool(pool, None));
            self.device.raw.destroy_fence(self.fence, None);
            self.device.raw.destroy_command_pool(self.command_pool, None);
        }
    }
}

/// The frame being recorded, and those that the GPU may still be working on.
pub(crate) struct Frames {
    pub device: Arc<Device>,
    open: Option<Frame>,
    in_flight: Vec<Frame>,
    spare: Vec<Frame>,
    most_in_flight: u32,
    /// After a failed submission, caches would name uploads that never happened.
    failure: Option<Error>,
}

impl Frames {
    pub fn new(device: Arc<Device>, most_in_flight: u32) -> Self {
        Self { device, open: None, in_flight: Vec::new(), spare: Vec::new(), most_in_flight, failure: None }
    }

    /// Opens a frame, after waiting until fewer than the limit are in flight.
    pub fn begin(&mut self) -> Result<()> {
        // A callback that panicked leaves its frame open.
        if self.open.is_some() {
            return Ok(());
        }
        self.retire(self.most_in_flight as usize - 1)?;
        let frame = self.spare.pop().map_or_else(|| Frame::new(&self.device), Ok)?;
        let once = vk::CommandBufferBeginInfo::default().flags(vk::CommandBufferUsageFlags::ONE_TIME_SUBMIT);
        // SAFETY: the command buffer is new or reset.
        unsafe { self.device.raw.begin_command_buffer(frame.commands, &once) }.check("starting a frame")?;
        self.open = Some(frame);
        Ok(())
    }

    /// Opens a frame whose draws go to the host's command buffer, which we cannot wait for but only outlast.
    pub fn begin_for_host(&mut self) -> Result<()> {
        self.in_flight.iter_mut().for_each(|frame| frame.host_holds = frame.host_holds.saturating_sub(1));
        self.begin()?;
        self.frame().host_holds = self.most_in_flight;
        Ok(())
    }

    /// Frees what finished frames held, waiting for all but the `newest`.
    pub fn retire(&mut self, newest: usize) -> Result<()> {
        self.failure.clone().map_or(Ok(()), Err)?;
        let (mut at, mut must_finish) = (0, self.in_flight.len().saturating_sub(newest));
        while let Some(frame) = self.in_flight.get(at) {
            let timeout = if must_finish > 0 { u64::MAX } else { 0 };
            must_finish = must_finish.saturating_sub(1);
            // SAFETY: the fence was submitted.
            let finished = match unsafe { self.device.raw.wait_for_fences(&[frame.fence], true, timeout) } {
                Err(vk::Result::TIMEOUT) => false,
                other => self.fatal(other.check("waiting for a frame")).map(|()| true)?,
            };
            if finished && self.in_flight[at].host_holds == 0 {
                let mut frame = self.in_flight.remove(at);
                frame.reset().check("finishing a frame")?;
                self.spare.push(frame);
            } else {
                at += 1;
            }
        }
        Ok(())
    }

    fn fatal(&mut self, outcome: Result<()>) -> Result<()> {
        outcome.inspect_err(|error| self.failure = Some(error.clone().within("the renderer has stopped")))
    }

    /// Sends the open frame to the GPU. Its copies wait for `wait`, and `signal` follows its end.
    pub fn submit(&mut self, wait: &[vk::Semaphore], signal: &[vk::Semaphore]) -> Result<()> {
        let frame = self.open.take().expect("a frame is open");
        let (commands, stages) = ([frame.commands], vec![vk::PipelineStageFlags::TRANSFER; wait.len()]);
        let info = vk::SubmitInfo::default().command_buffers(&commands).signal_semaphores(signal);
        let info = info.wait_semaphores(wait).wait_dst_stage_mask(&stages);
        // SAFETY: the frame holds all that its commands use, and only we use the queue now.
        let submitted = unsafe {
            let device = &self.device;
            let ended = device.raw.end_command_buffer(frame.commands);
            ended.and_then(|()| device.raw.queue_submit(device.queue, &[info], frame.fence))
        };
        self.in_flight.push(frame);
        self.fatal(submitted.check("submitting a frame"))
    }

    fn frame(&mut self) -> &mut Frame {
        self.open.as_mut().expect("a frame is open")
    }

    /// The open frame's command buffer.
    pub fn commands(&self) -> vk::CommandBuffer {
        self.open.as_ref().expect("a frame is open").commands
    }

    /// Keeps a resource alive until the open frame has finished.
    pub fn keep(&mut self, resource: Arc<dyn Send + Sync>) {
        self.frame().kept.push(resource);
    }

    /// A copy of `bytes`, which must not be empty, that the GPU can read during the open frame.
    pub fn scratch(&mut self, bytes: &[u8]) -> Result<vk::DescriptorBufferInfo> {
        let frame = self.frame();
        if frame.scratch.last().is_none_or(|chunk| frame.scratch_used + bytes.len() > chunk.size) {
            frame.scratch.push(Buffer::new(&frame.device, bytes.len().max(SCRATCH_CHUNK), MemoryLocation::CpuToGpu)?);
            frame.scratch_used = 0;
        }
        let (chunk, offset) = (frame.scratch.last_mut().expect("there is a chunk"), frame.scratch_used);
        chunk.write(offset, bytes)?;
        frame.scratch_used = (offset + bytes.len()).next_multiple_of(SCRATCH_ALIGNMENT);
        Ok(vk::DescriptorBufferInfo { buffer: chunk.raw, offset: offset as u64, range: bytes.len() as u64 })
    }

    /// A descriptor set for the open frame, with one descriptor for each binding in order.
    pub fn descriptor_set(&mut self, set: Set, descriptors: &[Descriptor]) -> Result<vk::DescriptorSet> {
        let frame = self.frame();
        let (device, pool) = (&frame.device, (frame.sets_used / SETS_IN_A_POOL) as usize);
        if pool == frame.descriptor_pools.len() {
            use vk::DescriptorType as Type;
            let textures = MAX_TEXTURES as u32;
            let kinds = [Type::UNIFORM_BUFFER, Type::STORAGE_BUFFER, Type::SAMPLED_IMAGE, Type::SAMPLER];
            let sizes = kinds.into_iter().zip([1, STORAGE_BUFFERS, textures, textures]);
            let sizes: Vec<_> = sizes
                .map(|(ty, most)| vk::DescriptorPoolSize { ty, descriptor_count: most * SETS_IN_A_POOL })
                .collect();
            let info = vk::DescriptorPoolCreateInfo::default().max_sets(SETS_IN_A_POOL).pool_sizes(&sizes);
            // SAFETY: the device is alive.
            let made = unsafe { device.raw.create_descriptor_pool(&info, None) };
            frame.descriptor_pools.push(made.check("making descriptors")?);
        }
        let layout = [device.layouts.sets[set as usize]];
        let info = vk::DescriptorSetAllocateInfo::default().descriptor_pool(frame.descriptor_pools[pool]);
        // SAFETY: the pool has room for this many sets of any layout.
        let made = unsafe { device.raw.allocate_descriptor_sets(&info.set_layouts(&layout)) };
        let made = made.check("making descriptors")?[0];
        frame.sets_used += 1;
        let writes = (0..).zip(descriptors).map(|(at, descriptor)| {
            let write =
                vk::WriteDescriptorSet::default().dst_set(made).dst_binding(at).descriptor_type(set.kind_of(at));
            match descriptor {
                Descriptor::Buffer(buffer) => write.buffer_info(std::slice::from_ref(buffer)),
                Descriptor::Image(image) => write.image_info(std::slice::from_ref(image)),
            }
        });
        // SAFETY: the set is new, and the frame holds what the descriptors name.
        unsafe { device.raw.update_descriptor_sets(&writes.collect::<Vec<_>>(), &[]) };
        Ok(made)
    }

    pub fn memory_barrier(&self, before: Scope, after: Scope) {
        let barrier = [vk::MemoryBarrier::default().src_access_mask(before.1).dst_access_mask(after.1)];
        let (device, flags) = (&self.device.raw, Default::default());
        // SAFETY: the frame is recording, outside any pass.
        unsafe { device.cmd_pipeline_barrier(self.commands(), before.0, after.0, flags, &barrier, &[], &[]) };
    }

    pub fn image_barrier(
        &self,
        before: vk::PipelineStageFlags,
        after: vk::PipelineStageFlags,
        barrier: vk::ImageMemoryBarrier<'_>,
    ) {
        let (device, flags) = (&self.device.raw, Default::default());
        // SAFETY: the frame is recording, outside any pass.
        unsafe { device.cmd_pipeline_barrier(self.commands(), before, after, flags, &[], &[], &[barrier]) };
    }
}

impl Drop for Frames {
    fn drop(&mut self) {
        // SAFETY: only we use the queue now. It fails only on a lost device, whose work counts as finished.
        let _ = unsafe { self.device.raw.queue_wait_idle(self.device.queue) };
    }
}
