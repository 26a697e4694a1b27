//! The frame being recorded and the frames in flight, and how we learn that one has finished.

use std::sync::Arc;

use ash::vk;

use super::frame::Frame;
use super::image::ImageState;
use super::{Arena, Check, Descriptor, Device, GpuImage, Purpose, Set, Slice, lock};
use crate::error::ensure;
use crate::{Error, ErrorKind, Result};

/// After this many more records, one that the GPU never reached is taken to have been thrown away.
const MOST_WAITING_RECORDS: u64 = 256;

type Scope = (vk::PipelineStageFlags, vk::AccessFlags);

/// What a frame waits for, besides a fence of its own.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Hold {
    Nothing,
    /// The nth record into a host's command buffer, outside a marked frame. One command buffer can take any number of
    /// them, so only the frame's witness can tell that it has been submitted.
    Record(u64),
    /// The fence of this frame or a later one, which follows the host's command buffer in the queue.
    FenceOf(u64),
    /// The nth frame that the host marked. It has finished when the host begins the one `most_in_flight` later.
    Mark(u64),
}

struct Numbered {
    frame: Frame,
    number: u64,
    awaits_fence: bool,
    hold: Hold,
}

pub(crate) struct Frames {
    pub device: Arc<Device>,
    pub arena: Arc<Arena>,
    open: Option<Numbered>,
    /// Where commands go: the open frame's own command buffer, or in a marked frame the host's.
    commands: vk::CommandBuffer,
    in_flight: Vec<Numbered>,
    spare: Vec<Frame>,
    most_in_flight: u64,
    /// How many frames, records and marks there have been.
    opened: u64,
    records: u64,
    marks: u64,
    /// The last frame whose fence was seen.
    finished: u64,
    /// Set when a frame is abandoned, so that caches forget the uploads that never ran.
    pub lost_uploads: bool,
    lost_device: Option<Error>,
}

impl Frames {
    pub fn new(device: Arc<Device>, most_in_flight: u32) -> Self {
        Self {
            device,
            arena: Arc::default(),
            open: None,
            commands: vk::CommandBuffer::null(),
            in_flight: Vec::new(),
            spare: Vec::new(),
            most_in_flight: most_in_flight.into(),
            opened: 0,
            records: 0,
            marks: 0,
            finished: 0,
            lost_uploads: false,
            lost_device: None,
        }
    }

    fn open(&mut self, hold: Hold) -> Result<()> {
        let frame = self.spare.pop().map_or_else(|| Frame::new(&self.device), Ok)?;
        self.opened += 1;
        self.arena.open_frame(self.opened);
        self.open = Some(Numbered { frame, number: self.opened, awaits_fence: false, hold });
        Ok(())
    }

    /// Opens a frame that we submit, after waiting until fewer than the limit are in flight.
    pub fn begin(&mut self) -> Result<()> {
        ensure!(
            !self.is_marked(),
            Argument,
            "this call submits to the queue, so it cannot come between meshlane_renderer_begin_frame and \
             meshlane_renderer_end_frame"
        );
        // A callback that panicked leaves its frame open.
        if self.open.is_some() {
            return Ok(());
        }
        self.retire(self.most_in_flight as usize - 1)?;
        self.open(Hold::Nothing)?;
        self.commands = self.frame().commands;
        let once = vk::CommandBufferBeginInfo::default().flags(vk::CommandBufferUsageFlags::ONE_TIME_SUBMIT);
        // SAFETY: the command buffer is new or reset.
        let begun = unsafe { self.device.raw.begin_command_buffer(self.commands, &once) };
        begun.check("starting a frame").inspect_err(|_| self.open = None)
    }

    /// Opens a frame whose uploads we submit, and whose draws go to a host's command buffer. After them, write a
    /// timestamp to the pool that it returns, if any.
    pub fn begin_record(&mut self) -> Result<Option<vk::QueryPool>> {
        self.begin()?;
        self.records += 1;
        for held in self.in_flight.iter_mut().filter(|it| !it.awaits_fence) {
            let Hold::Record(record) = held.hold else { continue };
            let since = self.records - record;
            if since >= MOST_WAITING_RECORDS || (since >= self.most_in_flight && held.frame.is_witnessed()) {
                held.hold = Hold::FenceOf(self.opened);
            }
        }
        let open = self.open.as_mut().expect("a frame is open");
        open.hold = Hold::Record(self.records);
        self.device.has_timestamps.then(|| open.frame.clear_witness().map(|()| open.frame.witness)).transpose()
    }

    /// Opens a frame whose commands go to a command buffer that the host submits.
    pub fn begin_marked(&mut self, commands: vk::CommandBuffer) -> Result<()> {
        self.flush()?;
        self.marks += 1;
        self.retire(usize::MAX)?;
        self.commands = commands;
        self.open(Hold::Mark(self.marks))
    }

    pub fn is_marked(&self) -> bool {
        self.open.as_ref().is_some_and(|open| matches!(open.hold, Hold::Mark(_)))
    }

    pub fn end_marked(&mut self, is_submitted: bool) {
        let open = self.open.take().expect("a frame is open");
        if is_submitted { self.in_flight.push(open) } else { self.abandon(open.frame) }
    }

    /// Undoes what we noted while recording commands that will never run.
    fn abandon(&mut self, mut frame: Frame) {
        frame.images.drain(..).rev().for_each(|(image, state)| image.restore(state));
        self.lost_uploads = true;
    }

    /// Frees what finished frames held, waiting for all but the `newest` of those that we submitted.
    pub fn retire(&mut self, newest: usize) -> Result<()> {
        self.lost_device.clone().map_or(Ok(()), Err)?;
        let must_finish = self.in_flight.iter().filter(|it| it.awaits_fence).count().saturating_sub(newest);
        let mut waited = Ok(());
        for (at, submitted) in self.in_flight.iter_mut().filter(|it| it.awaits_fence).enumerate() {
            let timeout = if at < must_finish { u64::MAX } else { 0 };
            // SAFETY: the fence was submitted.
            waited = unsafe { self.device.raw.wait_for_fences(&[submitted.frame.fence], true, timeout) };
            if waited.is_err() {
                break;
            }
            (submitted.awaits_fence, self.finished) = (false, submitted.number);
        }
        if waited != Err(vk::Result::TIMEOUT) {
            self.note_loss(waited.check("waiting for a frame"))?;
        }
        let is_done = |it: &mut Numbered| match it.hold {
            Hold::Nothing => !it.awaits_fence,
            Hold::Record(_) => false,
            Hold::FenceOf(number) => number <= self.finished,
            Hold::Mark(mark) => mark + self.most_in_flight <= self.marks,
        };
        let done = self.in_flight.extract_if(.., is_done).map(|it| it.frame);
        self.spare.extend(done.filter_map(|mut frame| frame.reset().ok().map(|()| frame)));
        self.sweep();
        Ok(())
    }

    /// Frees the dropped slices that no frame can still read.
    pub fn sweep(&self) {
        self.arena.sweep(&Vec::from_iter(self.in_flight.iter().chain(&self.open).map(|it| it.number)));
    }

    fn note_loss(&mut self, outcome: Result<()>) -> Result<()> {
        let lost = outcome.as_ref().err().filter(|error| error.kind() != ErrorKind::OutOfMemory);
        self.lost_device = lost.map(|error| error.clone().within("the renderer has stopped"));
        outcome
    }

    /// Sends the open frame to the GPU. Its copies wait for `wait`, and `signal` follows its end. If memory runs out,
    /// the frame is abandoned, and the next can still succeed.
    pub fn submit(&mut self, wait: &[vk::Semaphore], signal: &[vk::Semaphore]) -> Result<()> {
        let open = self.open.take().expect("a frame is open");
        let commands = [open.frame.commands];
        let stages = vec![vk::PipelineStageFlags::TRANSFER; wait.len()];
        let info = vk::SubmitInfo::default().command_buffers(&commands).signal_semaphores(signal);
        let info = info.wait_semaphores(wait).wait_dst_stage_mask(&stages);
        // SAFETY: the frame holds all that its commands use, and the lock keeps the queue to us.
        let submitted = unsafe {
            let device = &self.device;
            let ended = device.raw.end_command_buffer(open.frame.commands);
            ended.and_then(|()| device.raw.queue_submit(*lock(&device.queue), &[info], open.frame.fence))
        };
        match submitted {
            Err(vk::Result::ERROR_OUT_OF_HOST_MEMORY | vk::Result::ERROR_OUT_OF_DEVICE_MEMORY) => {
                self.abandon(open.frame);
            }
            _ => self.in_flight.push(Numbered { awaits_fence: true, ..open }),
        }
        self.note_loss(submitted.check("submitting a frame"))
    }

    /// Submits the frame that a panic left open, if there is one.
    pub fn flush(&mut self) -> Result<()> {
        if self.open.is_some() { self.submit(&[], &[]) } else { Ok(()) }
    }

    /// Says that the open frame's draws never reached the host's command buffer.
    pub fn cancel_record(&mut self) {
        self.open.as_mut().expect("a frame is open").hold = Hold::Nothing;
    }

    fn frame(&mut self) -> &mut Frame {
        &mut self.open.as_mut().expect("a frame is open").frame
    }

    /// The command buffer that the open frame records into.
    pub fn commands(&self) -> vk::CommandBuffer {
        self.commands
    }

    /// Keeps a resource alive until the open frame has finished.
    pub fn keep(&mut self, resource: Arc<dyn Send + Sync>) {
        self.frame().kept.push(resource);
    }

    /// As `keep`, for an image that the frame is about to take out of the state `before`.
    pub(super) fn keep_image(&mut self, image: Arc<GpuImage>, before: ImageState) {
        self.frame().images.push((image, before));
    }

    pub fn slice(&self, purpose: Purpose, len: usize) -> Result<Slice> {
        self.arena.slice(&self.device, purpose, len)
    }

    /// A copy of `bytes` in host memory. The open frame can read it even after it is dropped.
    pub fn copy_of(&self, purpose: Purpose, bytes: &[u8]) -> Result<Slice> {
        let mut slice = self.slice(purpose, bytes.len())?;
        let (copy, padding) = slice.bytes_mut().split_at_mut(bytes.len());
        copy.copy_from_slice(bytes);
        // A driver may read all of a range that is bound.
        padding.fill(0);
        slice.flush().map(|()| slice)
    }

    /// A descriptor set for the open frame, with one descriptor for each binding in order.
    pub fn descriptor_set(&mut self, set: Set, descriptors: &[Descriptor]) -> Result<vk::DescriptorSet> {
        self.frame().descriptor_set(set, descriptors)
    }

    pub fn memory_barrier(&self, before: Scope, after: Scope) {
        let barrier = [vk::MemoryBarrier::default().src_access_mask(before.1).dst_access_mask(after.1)];
        let device = &self.device.raw;
        let flags = Default::default();
        // SAFETY: the frame is recording, outside any pass.
        unsafe { device.cmd_pipeline_barrier(self.commands, before.0, after.0, flags, &barrier, &[], &[]) };
    }

    pub fn image_barrier(
        &self,
        before: vk::PipelineStageFlags,
        after: vk::PipelineStageFlags,
        barrier: vk::ImageMemoryBarrier<'_>,
    ) {
        let device = &self.device.raw;
        let flags = Default::default();
        // SAFETY: the frame is recording, outside any pass.
        unsafe { device.cmd_pipeline_barrier(self.commands, before, after, flags, &[], &[], &[barrier]) };
    }
}

impl Drop for Frames {
    fn drop(&mut self) {
        // SAFETY: the lock keeps the queue to us. It fails only on a lost device, whose work counts as finished.
        let _ = unsafe { self.device.raw.queue_wait_idle(*lock(&self.device.queue)) };
    }
}
