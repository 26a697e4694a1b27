//! One frame's command buffer and descriptors, and what must live as long as they are in use.

use std::sync::Arc;

use ash::vk;

use super::image::ImageState;
use super::shaders::{SLOT_COUNT, TEXTURE_SLOTS};
use super::{Check, Descriptor, Device, GpuImage, Set};
use crate::Result;

const SETS_IN_A_POOL: u32 = 128;

pub(super) struct Frame {
    command_pool: vk::CommandPool,
    pub commands: vk::CommandBuffer,
    pub fence: vk::Fence,
    /// One timestamp, made on first use, which shows that the GPU has reached our draws in a host's command buffer.
    pub witness: vk::QueryPool,
    descriptor_pools: Vec<vk::DescriptorPool>,
    sets_used: u32,
    pub kept: Vec<Arc<dyn Send + Sync>>,
    /// Each image that its commands use, with the state that it was in before.
    pub images: Vec<(Arc<GpuImage>, ImageState)>,
    device: Arc<Device>,
}

impl Frame {
    pub fn new(device: &Arc<Device>) -> Result<Self> {
        let mut frame = Self {
            command_pool: vk::CommandPool::null(),
            commands: vk::CommandBuffer::null(),
            fence: vk::Fence::null(),
            witness: vk::QueryPool::null(),
            descriptor_pools: Vec::new(),
            sets_used: 0,
            kept: Vec::new(),
            images: Vec::new(),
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
    pub fn reset(&mut self) -> Result<(), vk::Result> {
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
        self.kept.clear();
        self.images.clear();
        Ok(())
    }

    /// Records a reset of `witness`.
    pub fn clear_witness(&mut self) -> Result<()> {
        let info = vk::QueryPoolCreateInfo::default().query_type(vk::QueryType::TIMESTAMP).query_count(1);
        // SAFETY: the frame is recording, outside any pass.
        unsafe {
            if self.witness == vk::QueryPool::null() {
                self.witness = self.device.raw.create_query_pool(&info, None).check("starting a frame")?;
            }
            self.device.raw.cmd_reset_query_pool(self.commands, self.witness, 0, 1);
        }
        Ok(())
    }

    /// Whether `witness` has been written. The frame's own commands must have finished.
    pub fn is_witnessed(&self) -> bool {
        // SAFETY: the pool has one query, which those commands reset.
        self.witness != vk::QueryPool::null()
            && unsafe { self.device.raw.get_query_pool_results(self.witness, 0, &mut [0_u32], Default::default()) }
                .is_ok()
    }

    /// A descriptor set with one descriptor for each binding in order.
    pub fn descriptor_set(&mut self, set: Set, descriptors: &[Descriptor]) -> Result<vk::DescriptorSet> {
        let device = &self.device;
        let pool = (self.sets_used / SETS_IN_A_POOL) as usize;
        if pool == self.descriptor_pools.len() {
            use vk::DescriptorType as Type;
            let kinds = [Type::UNIFORM_BUFFER, Type::STORAGE_BUFFER, Type::SAMPLED_IMAGE, Type::SAMPLER];
            let sizes = kinds.into_iter().zip([1, SLOT_COUNT, TEXTURE_SLOTS, TEXTURE_SLOTS]);
            let sizes: Vec<_> = sizes
                .map(|(ty, most)| vk::DescriptorPoolSize { ty, descriptor_count: most * SETS_IN_A_POOL })
                .collect();
            let info = vk::DescriptorPoolCreateInfo::default().max_sets(SETS_IN_A_POOL).pool_sizes(&sizes);
            // SAFETY: the device is alive.
            let made = unsafe { device.raw.create_descriptor_pool(&info, None) };
            self.descriptor_pools.push(made.check("making descriptors")?);
        }
        let layout = [device.layouts.sets[set as usize]];
        let info = vk::DescriptorSetAllocateInfo::default().descriptor_pool(self.descriptor_pools[pool]);
        // SAFETY: the pool has room for this many sets of any layout.
        let made = unsafe { device.raw.allocate_descriptor_sets(&info.set_layouts(&layout)) };
        let made = made.check("making descriptors")?[0];
        self.sets_used += 1;
        let writes = (0..).zip(descriptors).map(|(at, descriptor)| {
            let write =
                vk::WriteDescriptorSet::default().dst_set(made).dst_binding(at).descriptor_type(set.kind_of(at));
            match descriptor {
                Descriptor::Buffer(buffer) => write.buffer_info(std::slice::from_ref(buffer)),
                Descriptor::Image(image) => write.image_info(std::slice::from_ref(image)),
            }
        });
        // SAFETY: the set is new, and what the descriptors name outlives the frame.
        unsafe { device.raw.update_descriptor_sets(&writes.collect::<Vec<_>>(), &[]) };
        Ok(made)
    }
}

impl Drop for Frame {
    fn drop(&mut self) {
        // SAFETY: `Frames` drops a frame only when it is not in flight.
        unsafe {
            self.descriptor_pools.iter().for_each(|&pool| self.device.raw.destroy_descriptor_pool(pool, None));
            self.device.raw.destroy_query_pool(self.witness, None);
            self.device.raw.destroy_fence(self.fence, None);
            self.device.raw.destroy_command_pool(self.command_pool, None);
        }
    }
}
