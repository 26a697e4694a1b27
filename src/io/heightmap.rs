//! A planet's heights from an image file.

use std::path::Path;
use std::sync::Arc;

use super::disk::{MAX_IMAGE_FILE_BYTES, read_file};
use crate::Result;
use crate::error::ensure;
use crate::model::images::decode_pixels;
use crate::planet::Heightmap;

/// Reads a square PNG or JPEG file as a heightmap: its grey or red values, with the top row at v = 0.
///
/// Samples run from 0 to 255 whatever the depth; a 16-bit image gives fractions.
pub fn read_heightmap(path: impl AsRef<Path>) -> Result<Heightmap> {
    let path = path.as_ref();
    decode(&read_file(path, MAX_IMAGE_FILE_BYTES)?).map_err(|error| error.within(path.display()))
}

fn decode(bytes: &[u8]) -> Result<Heightmap> {
    let image = decode_pixels(bytes)?;
    let width = image.width();
    let height = image.height();
    ensure!(width == height, Argument, "the image is {width} x {height}; a heightmap must be square");
    let step = image.color().channel_count().into();
    let heightmap = match image.as_flat_samples_u16() {
        Some(deep) => {
            let samples = deep.samples.iter().step_by(step).map(|&sample| f32::from(sample) / 257.0);
            Heightmap::new(width, Arc::from_iter(samples))
        }
        None => Heightmap::new(width, Arc::from_iter(image.as_bytes().iter().step_by(step).copied())),
    };
    Ok(heightmap.step(1))
}
