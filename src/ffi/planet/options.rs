//! What a planet is made from.

use std::ffi::c_void;

use crate::Result;
use crate::buffer::Format;
use crate::error::error;
use crate::ffi::pointer::{read_options, read_sized, slice};
use crate::ffi::stream::format_from;
use crate::planet::{HeightSample, Heightmap, PlanetOptions};
use crate::units::meters;

/// A square of texels, in rows along u. The height of a texel is `data[(row * resolution + column) * step + at]`.
#[repr(C)]
pub struct meshlane_heightmap {
    pub struct_size: u32,
    /// MESHLANE_FORMAT_U8, MESHLANE_FORMAT_U16 or MESHLANE_FORMAT_F32. Integers are not normalized.
    pub format: u32,
    /// It is copied. NULL is flat.
    pub data: *const c_void,
    /// The values, not the bytes, in `data`.
    pub value_count: usize,
    /// Texels along a row. 1 by default.
    pub resolution: u32,
    /// Values in a texel. 4 by default, as in RGBA.
    pub step: u32,
    /// Which of them is the height.
    pub at: usize,
}

impl meshlane_heightmap {
    unsafe fn copied<T: HeightSample + Clone>(&self) -> Result<Heightmap> {
        // SAFETY: the caller vouches for the values.
        let data = unsafe { slice(self.data.cast::<T>(), self.value_count, "data") }?;
        let heightmap = Heightmap::new(self.resolution.max(1), data).at(self.at);
        Ok(if self.step == 0 { heightmap } else { heightmap.step(self.step as usize) })
    }

    unsafe fn read(heightmap: *const Self) -> Result<Heightmap> {
        // SAFETY: the caller vouches for the memory.
        unsafe {
            let raw = read_sized(heightmap, "heightmap")?;
            match format_from(raw.format, "format")? {
                _ if raw.data.is_null() => Ok(Heightmap::default()),
                Format::U8 => raw.copied::<u8>(),
                Format::U16 => raw.copied::<u16>(),
                Format::F32 => raw.copied::<f32>(),
                other => Err(error!(Argument, "format is {other:?}; heights are U8, U16 or F32")),
            }
        }
    }
}

/// For `terrain_normals`: they point away from the centre, whatever the ground does.
pub const MESHLANE_PLANET_RADIAL_NORMALS: u32 = 0xffff_ffff;

/// A planet's size, terrain and levels of detail. Lengths are in metres.
#[repr(C)]
pub struct meshlane_planet_options {
    pub struct_size: u32,
    /// Cells along a chunk: 16 by default, and at most 1024. Above 253 the index is 32-bit.
    pub resolution: u32,
    /// The radius where a sample is zero. 500 by default.
    pub radius: f32,
    /// The height of a sample of 1. By default 100 / 255, so that 8-bit maps reach 100.
    pub height: f32,
    /// For each of at most 28 levels, the distance within which its chunks split. A zero ends the list.
    /// NULL is 1300, 900, 700, 400 and 200.
    pub thresholds: *const f32,
    /// The number of thresholds.
    pub threshold_count: usize,
    /// The sides +x, -x, +y, -y, +z and -z. A point that sides share reads the first of them. NULL is flat, or noise.
    pub heightmaps: [*const meshlane_heightmap; 6],
    /// Not 0: sides without a map get built-in terrain of this many texels along, 2 to 4097, with samples up to 255.
    pub noise_resolution: u32,
    /// Chooses the built-in terrain. 0 by default.
    pub noise_seed: u32,
    /// Not 0: hide chunks on the half that faces away from the camera.
    pub culling: u32,
    /// Normals follow the terrain, unless this is MESHLANE_PLANET_RADIAL_NORMALS.
    pub terrain_normals: u32,
    /// Not 0: positions are measured from each chunk's centre, which keeps them exact on a large planet.
    pub relative_positions: u32,
    /// The most chunks that one update builds, nearest first. 0 is no cap.
    pub max_builds_per_update: u32,
    /// How many updates a chunk can stay hidden before it is released. 0 is no limit.
    pub release_after_updates: u64,
    /// The most bytes of vertices that hidden chunks keep, in case they are shown again. Past it, those that have been
    /// hidden longest are released. 16 MiB by default; SIZE_MAX keeps them all.
    pub max_hidden_bytes: usize,
}

impl meshlane_planet_options {
    pub(super) unsafe fn read(options: *const Self) -> Result<PlanetOptions> {
        // SAFETY: the caller vouches for the memory.
        unsafe {
            let raw = read_options(options)?;
            let defaults = PlanetOptions::new();
            let set = |count: u32| Some(count).filter(|&count| count != 0);
            let length = |value: f32, default| if value == 0.0 { default } else { meters(value) };
            let mut options = PlanetOptions::new()
                .resolution(set(raw.resolution).unwrap_or(defaults.resolution))
                .radius(length(raw.radius, defaults.radius))
                .height(length(raw.height, defaults.height))
                .culling(raw.culling != 0)
                .terrain_normals(raw.terrain_normals != MESHLANE_PLANET_RADIAL_NORMALS)
                .relative_positions(raw.relative_positions != 0)
                .max_builds_per_update(set(raw.max_builds_per_update))
                .release_after_updates(set(raw.release_after_updates.try_into().unwrap_or(u32::MAX)));
            if !raw.thresholds.is_null() || raw.threshold_count != 0 {
                let thresholds = slice(raw.thresholds, raw.threshold_count, "options.thresholds")?;
                options.thresholds = thresholds.iter().copied().map(meters).collect();
            }
            if raw.max_hidden_bytes != 0 {
                options.max_hidden_bytes = raw.max_hidden_bytes;
            }
            // Before the maps, which take long to make.
            options.check()?;
            if raw.noise_resolution != 0 {
                options.heightmaps = Heightmap::noise(raw.noise_resolution, raw.noise_seed)?;
            }
            for (side, heightmap) in raw.heightmaps.into_iter().enumerate().filter(|(_, map)| !map.is_null()) {
                options.heightmaps[side] = meshlane_heightmap::read(heightmap)
                    .map_err(|error| error.within(format_args!("heightmaps[{side}]")))?;
            }
            Ok(options)
        }
    }
}
