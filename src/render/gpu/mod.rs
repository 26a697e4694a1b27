//! Vulkan objects that free themselves. Nothing here knows about scenes.
//!
//! A frame holds an `Arc` on every image and pipeline that its commands use until the GPU has finished them, and the
//! arena does the same for slices. So whoever else holds one may drop it at any time.

mod arena;
mod buffer;
pub(super) mod choice;
mod device;
mod frame;
mod frames;
mod image;
mod instance;
mod layouts;
pub(super) mod limits;
pub(super) mod memory;
mod pipeline;
mod pipeline_cache;
mod transfer;

use std::sync::{Mutex, MutexGuard, PoisonError};

use ash::vk;

pub(crate) use arena::{Arena, Purpose, Slice};
pub(crate) use buffer::Buffer;
pub(crate) use device::{Device, DeviceOptions, Opened};
pub(crate) use frames::Frames;
pub(crate) use image::{GpuImage, ImageShape, Usage};
#[cfg(feature = "window")]
pub(crate) use image::{color_layers, whole_image};
pub(crate) use instance::Instance;
pub use instance::ValidationCallback;
pub(crate) use layouts::{Descriptor, Set};
pub(crate) use limits::{MAX_PARAMETER_BYTES, SHADOW_MAP_SIDE, check_version, largest_target};
pub(crate) use memory::Place;
pub(crate) use pipeline::{Attachments, MAX_OUTPUTS, Pipeline, PipelineState, Stage, Variant};

use crate::Result;
use crate::error::error;

/// A row of a pass's table, and `Stream` of pull.wgsl.
pub(crate) type Row = [u32; 4];

/// The built-in shaders and their constants.
#[allow(dead_code)]
pub(crate) mod shaders {
    use super::{Stage, Variant};
    include!(concat!(env!("OUT_DIR"), "/shaders.rs"));
}

/// No panic leaves what our locks guard half changed.
pub(crate) fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

pub(crate) trait Check<T> {
    /// Turns a Vulkan failure into an error. `doing` completes "while ...".
    fn check(self, doing: &str) -> Result<T>;
}

impl<T> Check<T> for Result<T, vk::Result> {
    fn check(self, doing: &str) -> Result<T> {
        self.map_err(|result| match result {
            vk::Result::ERROR_OUT_OF_HOST_MEMORY => error!(OutOfMemory, "host memory ran out while {doing}"),
            vk::Result::ERROR_OUT_OF_DEVICE_MEMORY => error!(OutOfMemory, "GPU memory ran out while {doing}"),
            vk::Result::ERROR_DEVICE_LOST => error!(Device, "the device was lost while {doing}; make a new renderer"),
            other => error!(Device, "Vulkan failed while {doing}: {other:?}"),
        })
    }
}
