//! Device memory, counted against a limit, and buffers in it.

use std::ops::Range;
use std::sync::atomic::{AtomicU64, Ordering};
use std::sync::{Arc, Mutex, OnceLock, Weak};

use ash::vk;
use gpu_allocator::vulkan::{Allocation, AllocationCreateDesc, AllocationScheme, Allocator, AllocatorCreateDesc};
use gpu_allocator::{AllocationError, AllocationSizes, MemoryLocation};

use super::{Arena, Check, Device, lock};
use crate::Result;
use crate::error::{ensure, error};
use crate::render::RendererOptions;

/// Which memory something lies in.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Place {
    Device,
    /// The CPU writes it and shaders read it, so it is best on the device.
    Mapped,
    /// The CPU writes it and one copy reads it, so it stays out of the device memory that can be mapped, which is scarce.
    Staging,
    Readback,
}

pub(super) struct Heap {
    allocator: Mutex<Option<Allocator>>,
    live: AtomicU64,
    limit: u64,
    always_flush: bool,
    staging_types: u32,
    /// Whose empty blocks are given up when memory runs out.
    arena: OnceLock<Weak<Arena>>,
}

/// A bit for each memory type that is mapped, coherent and not the device's own.
pub(super) fn staging_types(memory: &vk::PhysicalDeviceMemoryProperties) -> u32 {
    use vk::MemoryPropertyFlags as Is;
    let wanted = Is::HOST_VISIBLE | Is::HOST_COHERENT;
    let types = memory.memory_types_as_slice().iter().enumerate();
    types.map(|(at, it)| u32::from(it.property_flags & (wanted | Is::DEVICE_LOCAL) == wanted) << at).sum()
}

impl Heap {
    pub fn new(options: &RendererOptions) -> Self {
        let (limit, (allocator, live, arena)) = (options.memory_limit.unwrap_or(u64::MAX), Default::default());
        Self { allocator, live, limit, always_flush: options.force_staging, staging_types: 0, arena }
    }

    pub fn open(&mut self, instance: &ash::Instance, device: &ash::Device, physical: vk::PhysicalDevice) -> Result<()> {
        // SAFETY: the instance listed the device.
        self.staging_types = staging_types(&unsafe { instance.get_physical_device_memory_properties(physical) });
        let allocator = Allocator::new(&AllocatorCreateDesc {
            instance: instance.clone(),
            device: device.clone(),
            physical_device: physical,
            debug_settings: Default::default(),
            buffer_device_address: false,
            allocation_sizes: AllocationSizes::new(64 << 20, 16 << 20),
        });
        *lock(&self.allocator) =
            Some(allocator.map_err(|cause| error!(Device, "the device's memory is unusable: {cause}"))?);
        Ok(())
    }

    /// Frees the allocator's blocks, which must happen before the device goes.
    pub fn close(&self) {
        *lock(&self.allocator) = None;
    }
}

impl Device {
    /// The bytes of every buffer and image that exists.
    pub fn live_bytes(&self) -> u64 {
        self.heap.live.load(Ordering::Relaxed)
    }

    pub fn memory_limit(&self) -> u64 {
        self.heap.limit
    }

    /// From now on, an allocation that fails takes this arena's empty blocks and tries again.
    pub fn reclaim_from(&self, arena: &Arc<Arena>) {
        self.heap.arena.get_or_init(|| Arc::downgrade(arena));
    }

    pub(super) fn allocate(&self, mut needs: vk::MemoryRequirements, place: Place, linear: bool) -> Result<Allocation> {
        if place == Place::Staging && needs.memory_type_bits & self.heap.staging_types != 0 {
            needs.memory_type_bits &= self.heap.staging_types;
        }
        let location = match place {
            Place::Device => MemoryLocation::GpuOnly,
            Place::Mapped | Place::Staging => MemoryLocation::CpuToGpu,
            Place::Readback => MemoryLocation::GpuToCpu,
        };
        self.try_allocate(needs, location, linear).or_else(|_| {
            self.heap.arena.get().and_then(Weak::upgrade).inspect(|arena| arena.trim());
            self.try_allocate(needs, location, linear)
        })
    }

    fn try_allocate(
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
        let allocated =
            lock(&self.heap.allocator).as_mut().expect("an open device has an allocator").allocate(&description);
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
        if let Some(allocator) = lock(&self.heap.allocator).as_mut() {
            // It fails only for an allocation that is not its own.
            let _ = allocator.free(allocation);
        }
    }
}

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
        let drawn = Use::STORAGE_BUFFER | Use::UNIFORM_BUFFER | Use::INDEX_BUFFER | Use::INDIRECT_BUFFER;
        let usage = match place {
            Place::Device => drawn | Use::TRANSFER_DST,
            Place::Mapped => drawn,
            Place::Staging => Use::TRANSFER_SRC,
            Place::Readback => Use::TRANSFER_DST,
        };
        let info = vk::BufferCreateInfo::default().size(size as u64).usage(usage);
        // SAFETY: the device is alive, and the memory is bound once, as its requirements ask.
        unsafe {
            let raw = device.raw.create_buffer(&info, None).check("making a buffer")?;
            let mut buffer = Self { raw, size, allocation: Allocation::default(), device: device.clone() };
            // Whole atoms, so that a flush touches no neighbour.
            let (needs, atom) = (device.raw.get_buffer_memory_requirements(raw), device.limits.non_coherent_atom_size);
            let needs = needs.size(needs.size.next_multiple_of(atom)).alignment(needs.alignment.max(atom));
            buffer.allocation = device.allocate(needs, place, true)?;
            let (memory, offset) = (buffer.allocation.memory(), buffer.allocation.offset());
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
            let (start, end) = (bytes.start as u64 / atom * atom, (bytes.end as u64).next_multiple_of(atom));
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
        self.device.free(std::mem::take(&mut self.allocation));
    }
}
