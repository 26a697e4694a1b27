//! Device memory, counted against a limit, and buffers in it.

use std::sync::atomic::{AtomicU64, Ordering};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use ash::vk;
pub(crate) use gpu_allocator::MemoryLocation;
use gpu_allocator::vulkan::{Allocation, AllocationCreateDesc, AllocationScheme, Allocator, AllocatorCreateDesc};
use gpu_allocator::{AllocationError, AllocationSizes};

use super::{Check, Device};
use crate::Result;
use crate::error::{ensure, error};
use crate::render::RendererOptions;

pub(super) struct Heap {
    allocator: Mutex<Option<Allocator>>,
    live: AtomicU64,
    limit: u64,
    always_flush: bool,
}

impl Heap {
    pub fn new(options: &RendererOptions) -> Self {
        let limit = options.memory_limit.unwrap_or(u64::MAX);
        Self { allocator: Mutex::new(None), live: AtomicU64::new(0), limit, always_flush: options.force_staging }
    }

    pub fn open(&self, instance: &ash::Instance, device: &ash::Device, physical: vk::PhysicalDevice) -> Result<()> {
        let allocator = Allocator::new(&AllocatorCreateDesc {
            instance: instance.clone(),
            device: device.clone(),
            physical_device: physical,
            debug_settings: Default::default(),
            buffer_device_address: false,
            allocation_sizes: AllocationSizes::new(64 << 20, 16 << 20),
        });
        *self.lock() = Some(allocator.map_err(|cause| error!(Device, "the device's memory is unusable: {cause}"))?);
        Ok(())
    }

    /// Frees the allocator's blocks, which must happen before the device goes.
    pub fn close(&self) {
        *self.lock() = None;
    }

    fn lock(&self) -> MutexGuard<'_, Option<Allocator>> {
        self.allocator.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

impl Device {
    /// The bytes of every buffer and image that exists.
    pub fn live_bytes(&self) -> u64 {
        self.heap.live.load(Ordering::Relaxed)
    }

    pub(super) fn allocate(
        &self,
        requirements: vk::MemoryRequirements,
        location: MemoryLocation,
        linear: bool,
    ) -> Result<Allocation> {
        let (size, live, limit) = (requirements.size, self.live_bytes(), self.heap.limit);
        ensure!(
            live.saturating_add(size) <= limit,
            OutOfMemory,
            "{size} more bytes of GPU memory are needed, but {live} of the limit of {limit} are in use"
        );
        let allocation_scheme = AllocationScheme::GpuAllocatorManaged;
        let description = AllocationCreateDesc { name: "meshlane", requirements, location, linear, allocation_scheme };
        let allocated = self.heap.lock().as_mut().expect("an open device has an allocator").allocate(&description);
        let allocation = allocated.map_err(|cause| match cause {
            AllocationError::OutOfMemory | AllocationError::FailedToMap(_) => {
                error!(OutOfMemory, "GPU memory ran out: {size} more bytes are needed, with {live} in use")
            }
            other => error!(Device, "{size} bytes of GPU memory could not be allocated: {other}"),
        })?;
        self.heap.live.fetch_add(allocation.size(), Ordering::Relaxed);
        Ok(allocation)
    }

    pub(super) fn free(&self, allocation: Allocation) {
        self.heap.live.fetch_sub(allocation.size(), Ordering::Relaxed);
        if let Some(allocator) = self.heap.lock().as_mut() {
            // It fails only for an allocation that is not its own.
            let _ = allocator.free(allocation);
        }
    }
}

/// A buffer for any use that the renderer has.
pub(crate) struct Buffer {
    pub raw: vk::Buffer,
    /// The size asked for, rounded up to whole words.
    pub size: usize,
    allocation: Allocation,
    device: Arc<Device>,
}

impl Buffer {
    pub fn new(device: &Arc<Device>, size: usize, location: MemoryLocation) -> Result<Self> {
        use vk::BufferUsageFlags as Use;
        let size = size.max(1).next_multiple_of(4);
        let usage =
            Use::STORAGE_BUFFER | Use::UNIFORM_BUFFER | Use::INDEX_BUFFER | Use::TRANSFER_SRC | Use::TRANSFER_DST;
        let info = vk::BufferCreateInfo::default().size(size as u64).usage(usage);
        // SAFETY: the device is alive, and the memory is bound once, as its requirements ask.
        unsafe {
            let raw = device.raw.create_buffer(&info, None).check("making a buffer")?;
            let mut buffer = Self { raw, size, allocation: Allocation::default(), device: device.clone() };
            // Whole atoms, so that a flush touches no neighbour.
            let (needs, atom) = (device.raw.get_buffer_memory_requirements(raw), device.limits.non_coherent_atom_size);
            let needs = needs.size(needs.size.next_multiple_of(atom)).alignment(needs.alignment.max(atom));
            buffer.allocation = device.allocate(needs, location, true)?;
            let (memory, offset) = (buffer.allocation.memory(), buffer.allocation.offset());
            device.raw.bind_buffer_memory(raw, memory, offset).check("binding a buffer's memory")?;
            Ok(buffer)
        }
    }

    /// The range to flush or invalidate, where the memory needs that.
    fn incoherent_range(&self) -> Option<[vk::MappedMemoryRange<'static>; 1]> {
        let coherent = self.allocation.memory_properties().contains(vk::MemoryPropertyFlags::HOST_COHERENT);
        // SAFETY: the memory is only named, not freed.
        let range = vk::MappedMemoryRange::default().memory(unsafe { self.allocation.memory() });
        let range = range.offset(self.allocation.offset()).size(self.allocation.size());
        (!coherent || self.device.heap.always_flush).then_some([range])
    }

    /// Writes to a buffer in host memory.
    pub fn write(&mut self, offset: usize, bytes: &[u8]) -> Result<()> {
        let mapped = self.allocation.mapped_slice_mut().expect("host memory is mapped");
        mapped[offset..][..bytes.len()].copy_from_slice(bytes);
        let Some(range) = self.incoherent_range() else { return Ok(()) };
        // SAFETY: the range is mapped, and made of whole atoms.
        unsafe { self.device.raw.flush_mapped_memory_ranges(&range) }.check("flushing an upload")
    }

    /// Reads a buffer in host memory, which the GPU has finished writing.
    pub fn read(&self) -> Result<&[u8]> {
        if let Some(range) = self.incoherent_range() {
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
        self.device.free(std::mem::take(&mut self.allocation));
    }
}
