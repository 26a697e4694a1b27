//! How a renderer is set up.

use std::sync::Arc;

use crate::Result;
use crate::error::ensure;

/// Gets each warning and error of Vulkan's validation layer, on any thread.
pub type ValidationCallback = Arc<dyn Fn(&str) + Send + Sync>;

/// How a renderer is set up.
#[derive(Clone)]
#[non_exhaustive]
pub struct RendererOptions {
    /// Samples a pixel of the screen: 4 by default, and 1 for no antialiasing. A device with fewer gives what it has.
    pub samples: u32,
    /// How many frames the CPU may be ahead of the GPU, 1 to 16; 2 by default.
    pub frames_in_flight: u32,
    /// Uses only a device whose name contains this, in any letter case. By default it is `MESHLANE_DEVICE`, if set.
    pub device_name: Option<String>,
    /// The most bytes of GPU memory to hold. Past it, drawing fails with `OutOfMemory`.
    pub memory_limit: Option<u64>,
    /// Stages and flushes uploads as on a discrete GPU, also where the GPU shares the host's memory.
    pub force_staging: bool,
    /// Turns on the validation layer with its synchronization checks. `MESHLANE_VALIDATION=1` does too, to stderr.
    pub validation: Option<ValidationCallback>,
    /// What [`Renderer::pipeline_cache`](super::Renderer::pipeline_cache) gave in an earlier run, so that its shaders
    /// need not be compiled again. Bytes that are damaged, or from another device or driver, are ignored.
    pub pipeline_cache: Vec<u8>,
}

impl Default for RendererOptions {
    fn default() -> Self {
        Self {
            samples: 4,
            frames_in_flight: 2,
            device_name: None,
            memory_limit: None,
            force_staging: false,
            validation: None,
            pipeline_cache: Vec::new(),
        }
    }
}

impl RendererOptions {
    pub(crate) fn check(&self) -> Result<()> {
        let frames = self.frames_in_flight;
        ensure!((1..=16).contains(&frames), Argument, "frames_in_flight is {frames}; it must be 1 to 16");
        check_samples(self.samples)
    }
}

pub(super) fn check_samples(samples: u32) -> Result<()> {
    ensure!(
        samples.is_power_of_two() && samples <= 64,
        Argument,
        "samples is {samples}; it must be 1, 2, 4, ... or 64"
    );
    Ok(())
}
