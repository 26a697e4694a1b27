//! Buffers in device memory.

use std::ops::Range;
use std::sync::Arc;

use ash::vk;
use gpu_allocator::vulkan::Allocation;

use super::{Check, Device, Place};
use crate::Result;
use crate::error::ensure;

pub(crate) struct Buffer {
    pub raw: vk::Buffer,
    /// The size asked for, rounded up to whole words.
    pub size: usize,
    allocation: Allocation,
    device: Arc<Device>,
}

impl Buffer {
    pub fn new(device: &Arc<Device>, size: usize, place: Place) -> Result<Self> {
        use vk::BufferUsageFlags as Use;
        let size = size.max(1).next_multiple_of(4);
        let most = device.largest_buffer;
        ensure!(size as u64 <= most, Limit, "a buffer of {size} bytes is needed; the device's limit is {most}");
        let drawn = Use::STORAGE_BUFFER | Use::UNIFORM_BUFFER | Use::INDEX_BUFFER | Use::INDIRECT_BUFFER;
        let usage = match place {
            Place::Device | Place::Mapped => drawn | Use::TRANSFER_SRC | Use::TRANSFER_DST,
            Place::Staging => Use::TRANSFER_SRC,
            Place::Readback => Use::TRANSFER_DST,
        };
        let info = vk::BufferCreateInfo::default().size(size as u64).usage(usage);
        // SAFETY: the device is alive, and the memory is bound once, as its requirements ask.
        unsafe {
            let raw = device.raw.create_buffer(&info, None).check("making a buffer")?;
            let mut buffer = Self { raw, size, allocation: Allocation::default(), device: device.clone() };
            // Whole atoms, so that a flush touches no neighbour.
            let needs = device.raw.get_buffer_memory_requirements(raw);
            let atom = device.limits.non_coherent_atom_size;
            let needs = needs.size(needs.size.next_multiple_of(atom)).alignment(needs.alignment.max(atom));
            buffer.allocation = device.heap.allocate(needs, place, true)?;
            let memory = buffer.allocation.memory();
            let offset = buffer.allocation.offset();
            device.raw.bind_buffer_memory(raw, memory, offset).check("binding a buffer's memory")?;
            Ok(buffer)
        }
    }

    pub fn allocated_bytes(&self) -> u64 {
        self.allocation.size()
    }

    /// The whole atoms around some bytes, where the memory must be flushed or invalidated.
    fn incoherent_range(&self, bytes: Range<usize>) -> Option<[vk::MappedMemoryRange<'static>; 1]> {
        let coherent = self.allocation.memory_properties().contains(vk::MemoryPropertyFlags::HOST_COHERENT);
        (!coherent || self.device.heap.always_flush).then(|| {
            let atom = self.device.limits.non_coherent_atom_size;
            let start = bytes.start as u64 / atom * atom;
            let end = (bytes.end as u64).next_multiple_of(atom);
            // SAFETY: the memory is only named, not freed.
            let range = vk::MappedMemoryRange::default().memory(unsafe { self.allocation.memory() });
            [range.offset(self.allocation.offset() + start).size(end - start)]
        })
    }

    /// The first byte of a buffer in host memory.
    pub fn mapped(&self) -> *mut u8 {
        self.allocation.mapped_ptr().expect("host memory is mapped").as_ptr().cast()
    }

    /// Makes bytes that the CPU wrote visible to the GPU.
    pub fn flush(&self, bytes: Range<usize>) -> Result<()> {
        let Some(range) = self.incoherent_range(bytes) else { return Ok(()) };
        // SAFETY: the range is mapped, and made of whole atoms.
        unsafe { self.device.raw.flush_mapped_memory_ranges(&range) }.check("flushing an upload")
    }

    /// Reads a buffer in host memory, which the GPU has finished writing.
    pub fn read(&self) -> Result<&[u8]> {
        if let Some(range) = self.incoherent_range(0..self.size) {
            // SAFETY: the range is mapped, and made of whole atoms.
            unsafe { self.device.raw.invalidate_mapped_memory_ranges(&range) }.check("reading pixels back")?;
        }
        Ok(&self.allocation.mapped_slice().expect("host memory is mapped")[..self.size])
    }

    pub fn whole(&self) -> vk::DescriptorBufferInfo {
        vk::DescriptorBufferInfo { buffer: self.raw, offset: 0, range: self.size as u64 }
    }
}

impl Drop for Buffer {
    fn drop(&mut self) {
        // SAFETY: a frame that uses it holds an `Arc` on it.
        unsafe { self.device.raw.destroy_buffer(self.raw, None) };
        self.device.heap.free(std::mem::take(&mut self.allocation));
    }
}
