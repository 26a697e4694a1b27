//! Device memory, counted against a limit.

use std::panic::RefUnwindSafe;
use std::sync::atomic::{AtomicU64, Ordering};
use std::sync::{Mutex, OnceLock};

use ash::vk;
use gpu_allocator::vulkan::{Allocation, AllocationCreateDesc, AllocationScheme, Allocator, AllocatorCreateDesc};
use gpu_allocator::{AllocationError, AllocationSizes, MemoryLocation};

use super::lock;
use crate::Result;
use crate::error::{ensure, error};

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

pub(crate) struct Heap {
    allocator: Mutex<Option<Allocator>>,
    live: AtomicU64,
    pub(super) limit: u64,
    pub(super) always_flush: bool,
    staging_types: u32,
    /// Gives up spare memory when an allocation fails.
    reclaim: OnceLock<Box<dyn Fn() + Send + Sync + RefUnwindSafe>>,
}

/// A bit for each memory type that is mapped, coherent and not the device's own.
pub(crate) fn staging_types(memory: &vk::PhysicalDeviceMemoryProperties) -> u32 {
    use vk::MemoryPropertyFlags as Is;
    let wanted = Is::HOST_VISIBLE | Is::HOST_COHERENT;
    let types = memory.memory_types_as_slice().iter().enumerate();
    types.map(|(at, it)| u32::from(it.property_flags & (wanted | Is::DEVICE_LOCAL) == wanted) << at).sum()
}

impl Heap {
    pub fn new(limit: Option<u64>, always_flush: bool) -> Self {
        Self {
            allocator: Mutex::default(),
            live: AtomicU64::new(0),
            limit: limit.unwrap_or(u64::MAX),
            always_flush,
            staging_types: 0,
            reclaim: OnceLock::new(),
        }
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

    /// The bytes of every buffer and image that exists.
    pub fn live_bytes(&self) -> u64 {
        self.live.load(Ordering::Relaxed)
    }

    /// From now on, an allocation that fails calls this and tries again.
    pub fn on_shortage(&self, reclaim: impl Fn() + Send + Sync + RefUnwindSafe + 'static) {
        self.reclaim.get_or_init(|| Box::new(reclaim));
    }

    pub(super) fn allocate(&self, mut needs: vk::MemoryRequirements, place: Place, linear: bool) -> Result<Allocation> {
        if place == Place::Staging && needs.memory_type_bits & self.staging_types != 0 {
            needs.memory_type_bits &= self.staging_types;
        }
        let location = match place {
            Place::Device => MemoryLocation::GpuOnly,
            Place::Mapped | Place::Staging => MemoryLocation::CpuToGpu,
            Place::Readback => MemoryLocation::GpuToCpu,
        };
        self.try_allocate(needs, location, linear).or_else(|_| {
            self.reclaim.get().inspect(|reclaim| reclaim());
            self.try_allocate(needs, location, linear)
        })
    }

    fn try_allocate(
        &self,
        requirements: vk::MemoryRequirements,
        location: MemoryLocation,
        linear: bool,
    ) -> Result<Allocation> {
        let size = requirements.size;
        let live = self.live_bytes();
        let limit = self.limit;
        ensure!(
            live.saturating_add(size) <= limit,
            OutOfMemory,
            "{size} more bytes of GPU memory are needed, but {live} of the limit of {limit} are in use"
        );
        let allocation_scheme = AllocationScheme::GpuAllocatorManaged;
        let description = AllocationCreateDesc { name: "meshlane", requirements, location, linear, allocation_scheme };
        let allocated = lock(&self.allocator).as_mut().expect("an open device has an allocator").allocate(&description);
        let allocation = allocated.map_err(|cause| match cause {
            AllocationError::OutOfMemory | AllocationError::FailedToMap(_) => {
                error!(OutOfMemory, "GPU memory ran out: {size} more bytes are needed, with {live} in use")
            }
            other => error!(Device, "{size} bytes of GPU memory could not be allocated: {other}"),
        })?;
        self.live.fetch_add(allocation.size(), Ordering::Relaxed);
        Ok(allocation)
    }

    pub(super) fn free(&self, allocation: Allocation) {
        self.live.fetch_sub(allocation.size(), Ordering::Relaxed);
        if let Some(allocator) = lock(&self.allocator).as_mut() {
            // It fails only for an allocation that is not its own.
            let _ = allocator.free(allocation);
        }
    }
}
