//! Terrain for a planet that has no maps of its own.

use glam::{Vec3, Vec4};

use super::lattice::SIDES;
use super::{Heightmap, MAX_HEIGHTMAP_RESOLUTION};
use crate::Result;
use crate::buffer::arrays::check_room;
use crate::error::ensure;

/// Beyond this the maps would take gigabytes.
const MAX_NOISE_RESOLUTION: u32 = MAX_HEIGHTMAP_RESOLUTION / 8 + 1;

const OCTAVES: u32 = 6;

impl Heightmap {
    /// Six maps of continents and mountains that meet at their edges, the same for a seed on every platform.
    ///
    /// Samples run from 0, which is the sea, to at most 255. `resolution` is from 2 to 4097; one more than the cells
    /// along a side at the deepest level, 513 by default, gives each vertex its own texel.
    pub fn noise(resolution: u32, seed: u32) -> Result<[Self; 6]> {
        let allowed = 2..=MAX_NOISE_RESOLUTION;
        ensure!(allowed.contains(&resolution), Argument, "resolution is {resolution}; noise needs {allowed:?}");
        let cells = i64::from(resolution) - 1;
        // Sharing the samples copies them, which cannot report a refusal.
        check_room((resolution * resolution) as usize, 8 * size_of::<f32>())?;
        Ok(SIDES.map(|side| {
            let mut octaves: Vec<_> = (0..OCTAVES).map(|octave| Octave::new(seed, octave)).collect();
            let mut samples = Vec::with_capacity((resolution * resolution) as usize);
            for row in 0..=cells {
                for column in 0..=cells {
                    samples.push(elevation(&mut octaves, side.point(column, row, cells).as_vec3().normalize()));
                }
            }
            Self::new(resolution, samples).step(1)
        }))
    }
}

fn elevation(octaves: &mut [Octave], direction: Vec3) -> f32 {
    let mut sum = 0.0;
    let mut weight = 0.5;
    for octave in octaves {
        sum += octave.at(direction) * weight;
        weight *= 0.5;
    }
    // Shores rise gently and the interior steeply.
    let land = ((sum - 0.47) * 2.2).clamp(0.0, 1.0);
    255.0 * land * (0.25 + 0.75 * land)
}

/// Value noise. Neighbouring texels mostly share a cell, so it keeps the last one's corners.
struct Octave {
    seed: u32,
    frequency: f32,
    cell: [u32; 3],
    /// The cell's four corners at its low z and at its high z.
    corners: [Vec4; 2],
}

impl Octave {
    fn new(seed: u32, octave: u32) -> Self {
        let seed = seed.wrapping_mul(OCTAVES).wrapping_add(octave);
        Self { seed, frequency: 1.9 * (1 << octave) as f32, cell: [u32::MAX; 3], corners: [Vec4::ZERO; 2] }
    }

    /// From 0 to 1.
    fn at(&mut self, direction: Vec3) -> f32 {
        // The shift makes every coordinate positive, and keeps the octaves' cells from lining up.
        let point = (direction + 1.37) * self.frequency;
        let [x, y, z] = point.as_uvec3().to_array();
        if [x, y, z] != self.cell {
            let layer = |z| [(x, y), (x + 1, y), (x, y + 1), (x + 1, y + 1)].map(|(x, y)| self.corner([x, y, z]));
            (self.cell, self.corners) = ([x, y, z], [layer(z).into(), layer(z + 1).into()]);
        }
        let inside = point - Vec3::new(x as f32, y as f32, z as f32);
        let eased = inside * inside * (3.0 - 2.0 * inside);
        let [a, b, c, d] = (self.corners[0] + (self.corners[1] - self.corners[0]) * eased.z).to_array();
        let low = a + (b - a) * eased.x;
        let high = c + (d - c) * eased.x;
        low + (high - low) * eased.y
    }

    fn corner(&self, corner: [u32; 3]) -> f32 {
        let mix = |hash: u32, word: u32| {
            let mixed = (hash ^ word).wrapping_mul(0x9e37_79b1);
            (mixed ^ mixed >> 15).wrapping_mul(0x85eb_ca6b).rotate_left(13)
        };
        (corner.into_iter().fold(mix(0x1234_5678, self.seed), mix) >> 8) as f32 / (1 << 24) as f32
    }
}
