//! Compiled pipelines as bytes that a program can store. Drivers trust them, so we add a checksum.

use std::hash::{DefaultHasher, Hasher};

use ash::vk;

use super::Check;
use crate::Result;

fn checksum(bytes: &[u8]) -> [u8; 8] {
    let mut hasher = DefaultHasher::new();
    hasher.write(bytes);
    hasher.finish().to_le_bytes()
}

/// Starts empty if `stored` is damaged. The driver ignores data from another device or version.
pub(super) fn create(device: &ash::Device, stored: &[u8]) -> Result<vk::PipelineCache> {
    let intact = stored.split_last_chunk().filter(|&(data, sum)| checksum(data) == *sum);
    let info = vk::PipelineCacheCreateInfo::default().initial_data(intact.map_or(&[], |it| it.0));
    // SAFETY: the device is alive, and a driver wrote the data.
    unsafe { device.create_pipeline_cache(&info, None) }.check("making the pipeline cache")
}

pub(super) fn stored(device: &ash::Device, cache: vk::PipelineCache) -> Result<Vec<u8>> {
    // SAFETY: the device and its cache are alive.
    let mut data = unsafe { device.get_pipeline_cache_data(cache) }.check("reading the pipeline cache")?;
    data.extend(checksum(&data));
    Ok(data)
}
