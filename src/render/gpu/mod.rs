//! Vulkan objects that free themselves. Nothing here knows about scenes.
//!
//! A frame holds an `Arc` on everything that its commands use until the GPU has finished them. So whoever else holds
//! one may drop it at any time, and `Arc::get_mut` tells whether the CPU may write.

mod device;
mod frames;
mod image;
mod instance;
mod layouts;
mod memory;
mod pipeline;
#[cfg(test)]
mod tests;

use ash::vk;

pub(crate) use device::Device;
pub(crate) use frames::Frames;
pub(crate) use image::{GpuImage, ImageShape, Usage};
#[cfg(feature = "window")]
pub(crate) use image::{color_layers, whole_image};
pub(crate) use instance::Instance;
pub(crate) use layouts::{Descriptor, Layouts, MAX_TEXTURES, Set};
pub(crate) use memory::{Buffer, MemoryLocation};
pub(crate) use pipeline::{Attachments, MAX_OUTPUTS, Pipeline, PipelineState, Stage};

use crate::Result;
use crate::error::error;

/// The built-in shaders and their constants.
#[allow(dead_code)]
pub(crate) mod shaders {
    use super::Stage;
    include!(concat!(env!("OUT_DIR"), "/shaders.rs"));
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
