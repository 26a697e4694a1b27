//! The heights of one side.

use std::fmt;
use std::sync::Arc;

use crate::Result;
use crate::error::{ensure, error};

/// The most texels along a heightmap.
pub const MAX_HEIGHTMAP_RESOLUTION: u32 = 32768;

mod sealed {
    use std::sync::Arc;

    #[derive(Clone, PartialEq)]
    pub enum Samples {
        U8(Arc<[u8]>),
        U16(Arc<[u16]>),
        F32(Arc<[f32]>),
    }

    pub trait Sealed: Sized {
        fn wrap(data: Arc<[Self]>) -> Samples;
    }
}
use sealed::Samples;

/// A number that a [`Heightmap`] can hold: `u8`, `u16` or `f32`. Integers are not normalized.
pub trait HeightSample: sealed::Sealed {}

macro_rules! height_samples {
    ($($number:ty => $variant:ident),+) => {$(
        impl HeightSample for $number {}
        impl sealed::Sealed for $number {
            fn wrap(data: Arc<[Self]>) -> Samples {
                Samples::$variant(data)
            }
        }
    )+};
}
height_samples!(u8 => U8, u16 => U16, f32 => F32);

/// A square of texels, in rows along u, one row for each step of v. A vertex reads the nearest texel.
///
/// The default is flat. Clones share their data.
#[derive(Clone, PartialEq)]
pub struct Heightmap {
    samples: Samples,
    resolution: u32,
    at: usize,
    step: usize,
}

impl Default for Heightmap {
    fn default() -> Self {
        Self::new(1, [0_u8])
    }
}

impl fmt::Debug for Heightmap {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self { resolution, at, step, .. } = self;
        write!(formatter, "Heightmap {{ resolution: {resolution}, at: {at}, step: {step}, .. }}")
    }
}

impl Heightmap {
    /// A map `resolution` texels wide. By default a texel is 4 values, as in RGBA, and its first is the height.
    pub fn new<T: HeightSample>(resolution: u32, data: impl Into<Arc<[T]>>) -> Self {
        Self { samples: T::wrap(data.into()), resolution, at: 0, step: 4 }
    }

    /// Sets which of a texel's values is the height.
    #[must_use]
    pub fn at(self, at: usize) -> Self {
        Self { at, ..self }
    }

    /// Sets how many values a texel has.
    #[must_use]
    pub fn step(self, step: usize) -> Self {
        Self { step, ..self }
    }

    /// Checks the layout and the samples, and returns the largest magnitude that a sample can have.
    pub(super) fn check(&self) -> Result<f32> {
        let Self { resolution, at, step, .. } = *self;
        ensure!(resolution >= 1, Argument, "resolution is 0; it must be at least 1");
        let limit = MAX_HEIGHTMAP_RESOLUTION;
        ensure!(resolution <= limit, Limit, "resolution is {resolution}; the limit is {limit}");
        ensure!(step >= 1, Argument, "step is 0; a texel needs at least one value");
        let texels = resolution as usize * resolution as usize;
        let needed = (texels - 1).saturating_mul(step).saturating_add(at).saturating_add(1);
        let len = match &self.samples {
            Samples::U8(data) => data.len(),
            Samples::U16(data) => data.len(),
            Samples::F32(data) => data.len(),
        };
        ensure!(
            len >= needed,
            Argument,
            "there are {len} values, but {resolution} x {resolution} texels with step {step} and at {at} need {needed}"
        );
        let Samples::F32(data) = &self.samples else { return Ok(u16::MAX.into()) };
        data[at..needed].iter().step_by(step).enumerate().try_fold(0.0_f32, |largest, (texel, sample)| {
            let finite = Some(largest.max(sample.abs())).filter(|_| sample.is_finite());
            finite.ok_or_else(|| error!(Argument, "texel {texel} is {sample}; heights must be finite"))
        })
    }

    /// How far into the data the texel nearest to vertex `column` of `cells` is, within its row.
    pub(super) fn column_offset(&self, column: i64, cells: i64) -> usize {
        let resolution = i64::from(self.resolution);
        (column * resolution / cells).clamp(0, resolution - 1) as usize * self.step
    }

    /// Reads one row's samples at some [offsets](Self::column_offset).
    pub(super) fn read_row(&self, row: i64, cells: i64, offsets: &[usize], samples: &mut [f32]) {
        fn read<T: Copy + Into<f32>>(row: &[T], offsets: &[usize], samples: &mut [f32]) {
            samples.iter_mut().zip(offsets).for_each(|(sample, &offset)| *sample = row[offset].into());
        }
        let start = self.column_offset(row, cells) * self.resolution as usize + self.at;
        match &self.samples {
            Samples::U8(data) => read(&data[start..], offsets, samples),
            Samples::U16(data) => read(&data[start..], offsets, samples),
            Samples::F32(data) => read(&data[start..], offsets, samples),
        }
    }

    pub(super) fn sample(&self, column: i64, row: i64, cells: i64) -> f32 {
        let mut sample = [0.0];
        self.read_row(row, cells, &[self.column_offset(column, cells)], &mut sample);
        sample[0]
    }
}
