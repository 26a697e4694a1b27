//! What a planet is made from.

use super::Heightmap;
use crate::Result;
use crate::builder::parameters::parameters;
use crate::builder::{MAX_LENGTH, check};
use crate::error::ensure;
use crate::units::{Length, meters};

/// The most cells along a chunk.
pub const MAX_RESOLUTION: u32 = 1024;

/// The most thresholds, and so the deepest level.
pub const MAX_LEVELS: usize = 28;

/// The most chunks that can be visible at once. Together they are also held to
/// [`MAX_VERTICES`](crate::builder::MAX_VERTICES).
pub const MAX_VISIBLE_CHUNKS: usize = 1 << 18;

parameters! {
    /// The parameters of a [`Planet`](super::Planet).
    pub struct PlanetOptions {
        /// The radius where a sample is zero. 500 m by default.
        radius: Length = meters(500.0),
        /// The height of a sample of 1. By default 100 / 255 m, so that 8-bit maps reach 100 m.
        height: Length = meters(100.0 / 255.0),
        /// For each level, the distance within which its chunks split: they split below 0.9 of it and merge above
        /// 1.1 of it. A zero ends the list. By default 1300, 900, 700, 400 and 200 m.
        thresholds: Vec<Length> = [1300.0, 900.0, 700.0, 400.0, 200.0].map(meters).to_vec(),
        /// Cells along a chunk. Above 253 the index is 32-bit. 16 by default.
        resolution: u32 = 16,
        /// The sides +x, -x, +y, -y, +z and -z. A point that sides share reads the first of them. Flat by default.
        heightmaps: [Heightmap; 6] = Default::default(),
        /// Whether chunks on the half that faces away from the camera are hidden, from level 2 to the last but one.
        /// False by default.
        culling: bool = false,
        /// Whether normals follow the terrain, in place of pointing away from the centre. True by default.
        terrain_normals: bool = true,
        /// Whether positions are measured from each chunk's centre, which keeps them exact on a large planet. False
        /// by default.
        relative_positions: bool = false,
        /// The most chunks that one update builds, nearest first. Coarser ones stand in meanwhile. None by default.
        max_builds_per_update: Option<u32> = None,
        /// How many updates a chunk can stay hidden before it is released. None by default, which is no limit.
        release_after_updates: Option<u32> = None,
        /// The most bytes of vertices that hidden chunks keep, in case they are shown again. Past it, those that have
        /// been hidden longest are released. 16 MiB by default.
        max_hidden_bytes: usize = 16 << 20,
    }
}

impl PlanetOptions {
    pub(crate) fn check(&self) -> Result<()> {
        check::positive("radius", self.radius)?;
        check::not_negative("height", self.height)?;
        let resolution = check::at_least("resolution", self.resolution, 1)?;
        ensure!(resolution <= MAX_RESOLUTION, Limit, "resolution is {resolution}; the limit is {MAX_RESOLUTION}");
        for (level, &threshold) in self.thresholds.iter().enumerate() {
            check::not_negative(&format!("thresholds[{level}]"), threshold)?;
        }
        let levels = self.levels().count();
        ensure!(levels <= MAX_LEVELS, Limit, "there are {levels} thresholds; the limit is {MAX_LEVELS}");
        check::at_least("max_builds_per_update", self.max_builds_per_update.unwrap_or(1), 1)?;
        check::at_least("release_after_updates", self.release_after_updates.unwrap_or(1), 1)?;
        for (side, heightmap) in self.heightmaps.iter().enumerate() {
            let largest = heightmap.check().map_err(|error| error.within(format_args!("heightmaps[{side}]")))?;
            let reach = self.height * largest;
            let limit = MAX_LENGTH.value();
            ensure!(reach <= MAX_LENGTH, Limit, "heightmaps[{side}] times height can pass the limit of {limit:e} m");
        }
        Ok(())
    }

    /// The thresholds before the first zero, in metres.
    pub(super) fn levels(&self) -> impl Iterator<Item = f64> {
        self.thresholds.iter().map(|threshold| f64::from(threshold.value())).take_while(|&threshold| threshold > 0.0)
    }

    /// Of each chunk: its grid and its four skirts.
    pub(super) fn vertex_count(&self) -> usize {
        let width = self.resolution as usize + 1;
        width * (width + 4)
    }

    pub(super) fn most_hidden_chunks(&self) -> usize {
        // A position, a normal and uv.
        self.max_hidden_bytes / (self.vertex_count() * size_of::<[f32; 8]>())
    }

    /// The radius at which chunks have their centres.
    pub(super) fn middle_radius(&self) -> f64 {
        f64::from(self.radius.value()) + f64::from(self.height.value()) / 2.0
    }
}
