//! How a renderer is set up.

use super::gpu::{DeviceOptions, ValidationCallback};
use crate::Result;
use crate::error::ensure;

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
    /// Sets [`samples`](field@Self::samples).
    #[must_use]
    pub fn samples(self, samples: u32) -> Self {
        Self { samples, ..self }
    }

    /// Sets [`frames_in_flight`](field@Self::frames_in_flight).
    #[must_use]
    pub fn frames_in_flight(self, frames_in_flight: u32) -> Self {
        Self { frames_in_flight, ..self }
    }

    /// Sets [`device_name`](field@Self::device_name).
    #[must_use]
    pub fn device_name(self, device_name: impl Into<String>) -> Self {
        Self { device_name: Some(device_name.into()), ..self }
    }

    /// Sets [`memory_limit`](field@Self::memory_limit).
    #[must_use]
    pub fn memory_limit(self, memory_limit: u64) -> Self {
        Self { memory_limit: Some(memory_limit), ..self }
    }

    /// Sets [`force_staging`](field@Self::force_staging).
    #[must_use]
    pub fn force_staging(self, force_staging: bool) -> Self {
        Self { force_staging, ..self }
    }

    /// Sets [`validation`](field@Self::validation).
    #[must_use]
    pub fn validation(self, validation: impl Fn(&str) + Send + Sync + 'static) -> Self {
        Self { validation: Some(std::sync::Arc::new(validation)), ..self }
    }

    /// Sets [`pipeline_cache`](field@Self::pipeline_cache).
    #[must_use]
    pub fn pipeline_cache(self, pipeline_cache: Vec<u8>) -> Self {
        Self { pipeline_cache, ..self }
    }

    pub(crate) fn for_device(&self) -> DeviceOptions<'_> {
        DeviceOptions {
            name: self.device_name.as_deref(),
            memory_limit: self.memory_limit,
            force_staging: self.force_staging,
            pipeline_cache: &self.pipeline_cache,
        }
    }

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
