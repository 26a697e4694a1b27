//! Images on disk.

use std::path::Path;

use super::disk::{MAX_IMAGE_FILE_BYTES, read_file};
use super::staged::Staged;
use crate::Result;
use crate::model::images::{decode_image, encode_png};
use crate::scene::Image;

/// Reads a PNG, JPEG, BMP, TGA or WebP file of at most 8192 x 8192 pixels in all. Its contents decide which.
pub fn read_image(path: impl AsRef<Path>) -> Result<Image> {
    let path = path.as_ref();
    let decoded = decode_image(&read_file(path, MAX_IMAGE_FILE_BYTES)?);
    let mut image = decoded.map_err(|error| error.within(path.display()))?;
    image.name = path.file_name().unwrap_or_default().to_string_lossy().into_owned();
    Ok(image)
}

/// Writes a PNG file, which appears whole or not at all.
pub fn write_png(path: impl AsRef<Path>, image: &Image) -> Result<()> {
    Staged::commit(&[Staged::with_bytes(path.as_ref(), &encode_png(image)?)?])
}
