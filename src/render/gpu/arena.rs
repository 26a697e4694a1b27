//! Slices of a few large buffers. Geometries that lie in the same buffers share their descriptors and their draw calls.

use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::{Arc, Mutex};

use ash::vk;
use offset_allocator::{Allocation, Allocator};

use super::limits::{BINDING_ALIGNMENT, LARGEST_BLOCK};
use super::{Buffer, Device, Place, lock};
use crate::Result;

const SMALLEST_BLOCK: usize = 64 << 10;
/// How many frames an empty block waits to be used again.
const IDLE_FRAMES: u64 = 16;

/// What a slice is for. Each has blocks of its own, so that what lives for one frame does not fragment the rest.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Purpose {
    /// The target of a copy.
    Resident,
    /// Written in place, and drawn for any number of frames.
    Mapped,
    /// Written in place, for one frame.
    Scratch,
    /// The source of a copy.
    Staging,
}

impl Purpose {
    fn place(self) -> Place {
        match self {
            Self::Resident => Place::Device,
            Self::Mapped | Self::Scratch => Place::Mapped,
            Self::Staging => Place::Staging,
        }
    }

    fn alignment(self) -> usize {
        if self == Self::Scratch { BINDING_ALIGNMENT } else { 64 }
    }
}

struct Block {
    buffer: Buffer,
    purpose: Purpose,
    /// `None` for a block that holds one slice.
    parts: Option<Mutex<Allocator>>,
    used_bytes: AtomicUsize,
}

/// A slice's claim on a block.
#[derive(Clone)]
struct Claim {
    block: Arc<Block>,
    part: Option<Allocation>,
    len: usize,
    /// No earlier frame reads it.
    first_frame: u64,
}

#[derive(Default)]
struct Blocks {
    /// Each with the last frame in which it held anything.
    all: Vec<(Arc<Block>, u64)>,
    /// The claims of dropped slices, each with the last frame that may read it.
    dropped: Vec<(Claim, u64)>,
    frame: u64,
}

/// Hands out slices. A slice can be dropped at any time: its bytes are reused only after the frames that may read them.
#[derive(Default)]
pub(crate) struct Arena(Mutex<Blocks>);

pub(crate) struct Slice {
    claim: Claim,
    arena: Arc<Arena>,
}

fn is_empty(block: &Arc<Block>) -> bool {
    Arc::strong_count(block) == 1
}

impl Block {
    fn new(device: &Arc<Device>, purpose: Purpose, size: usize, is_shared: bool) -> Result<Arc<Self>> {
        let units = (size / purpose.alignment()) as u32;
        let parts = is_shared.then(|| Mutex::new(Allocator::with_max_allocs(units, units / 4)));
        let buffer = Buffer::new(device, size, purpose.place())?;
        Ok(Arc::new(Self { buffer, purpose, parts, used_bytes: AtomicUsize::new(0) }))
    }

    fn claim(self: &Arc<Self>, len: usize, first_frame: u64) -> Option<Claim> {
        let part = match &self.parts {
            Some(_) if len > self.buffer.size => return None,
            Some(parts) => Some(lock(parts).allocate(len.div_ceil(self.purpose.alignment()) as u32)?),
            None if is_empty(self) && (len..=len + len / 2).contains(&self.buffer.size) => None,
            None => return None,
        };
        self.used_bytes.fetch_add(len, Ordering::Relaxed);
        Some(Claim { block: self.clone(), part, len, first_frame })
    }
}

impl Arena {
    /// At least `len` bytes, in whole words.
    pub fn slice(self: &Arc<Self>, device: &Arc<Device>, purpose: Purpose, len: usize) -> Result<Slice> {
        let len = len.max(1).next_multiple_of(4);
        let (frame, held) = {
            let blocks = lock(&self.0);
            let suitable = blocks.all.iter().rev().map(|it| &it.0).filter(|block| block.purpose == purpose);
            if let Some(claim) = suitable.clone().find_map(|block| block.claim(len, blocks.frame)) {
                return Ok(Slice { claim, arena: self.clone() });
            }
            (blocks.frame, suitable.map(|block| block.buffer.size).sum::<usize>())
        };
        // Blocks double, so that a small scene stays small. Under a memory limit, little of it goes to their slack.
        let largest = usize::try_from(device.heap.limit / 32).map_or(LARGEST_BLOCK, |it| it.min(LARGEST_BLOCK));
        let size = held.max(len.saturating_mul(4)).min(largest).max(SMALLEST_BLOCK).next_power_of_two();
        let shared = (len <= size / 4).then(|| Block::new(device, purpose, size, true).ok()).flatten();
        // Scratch that grows a little each frame still fits the block that it had.
        let slack = if purpose == Purpose::Scratch { len / 8 } else { 0 };
        let block = shared.map_or_else(|| Block::new(device, purpose, len + slack, false), Ok)?;
        let claim = block.claim(len, frame).expect("a new block has room");
        lock(&self.0).all.push((block, frame));
        Ok(Slice { claim, arena: self.clone() })
    }

    /// Slices that are dropped from now on may be read by this frame.
    pub(super) fn open_frame(&self, frame: u64) {
        lock(&self.0).frame = frame;
    }

    /// Frees the dropped slices that none of the `unfinished` frames can read.
    pub(super) fn sweep(&self, unfinished: &[u64]) {
        let Blocks { all, dropped, frame } = &mut *lock(&self.0);
        dropped.retain(|(claim, last_frame)| {
            if unfinished.iter().any(|frame| (claim.first_frame..=*last_frame).contains(frame)) {
                return true;
            }
            claim.block.used_bytes.fetch_sub(claim.len, Ordering::Relaxed);
            if let (Some(parts), Some(part)) = (&claim.block.parts, claim.part) {
                lock(parts).free(part);
            }
            false
        });
        all.retain_mut(|(block, last_used)| {
            *last_used = if is_empty(block) { *last_used } else { *frame };
            *frame - *last_used <= IDLE_FRAMES
        });
    }

    /// Gives the empty blocks back to the device.
    pub fn trim(&self) {
        lock(&self.0).all.retain(|(block, _)| !is_empty(block));
    }

    /// The bytes of its blocks that no slice holds.
    pub fn spare_bytes(&self) -> u64 {
        let spare = |block: &Block| block.buffer.allocated_bytes() - block.used_bytes.load(Ordering::Relaxed) as u64;
        lock(&self.0).all.iter().map(|(block, _)| spare(block)).sum()
    }
}

impl Slice {
    pub fn is_from(&self, arena: &Arc<Arena>) -> bool {
        Arc::ptr_eq(&self.arena, arena)
    }

    pub fn offset(&self) -> usize {
        self.claim.part.map_or(0, |part| part.offset as usize * self.claim.block.purpose.alignment())
    }

    /// Its own bytes.
    pub fn range(&self) -> vk::DescriptorBufferInfo {
        self.block().offset(self.offset() as u64).range(self.claim.len as u64)
    }

    /// All of the buffer that it lies in.
    pub fn block(&self) -> vk::DescriptorBufferInfo {
        self.claim.block.buffer.whole()
    }

    /// The bytes of a slice in host memory that no frame reads yet. Write them, and then `flush`.
    pub fn bytes_mut(&mut self) -> &mut [u8] {
        // SAFETY: the range is mapped for as long as the block lives, and belongs to this slice alone.
        unsafe { std::slice::from_raw_parts_mut(self.claim.block.buffer.mapped().add(self.offset()), self.claim.len) }
    }

    pub fn flush(&self) -> Result<()> {
        self.claim.block.buffer.flush(self.offset()..self.offset() + self.claim.len)
    }
}

impl Drop for Slice {
    fn drop(&mut self) {
        let blocks = &mut *lock(&self.arena.0);
        blocks.dropped.push((self.claim.clone(), blocks.frame));
    }
}
