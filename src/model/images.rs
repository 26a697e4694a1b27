//! Decoding PNG, JPEG, BMP, TGA and WebP, and encoding PNG.

use std::io::Cursor;

use image::{ExtendedColorType, ImageEncoder, ImageReader};

use crate::Result;
use crate::buffer::arrays::check_room;
use crate::error::{ensure, error};
use crate::scene::Image;

const MAX_PIXELS: u64 = 8192 * 8192;

/// As [`read_image`](crate::io::read_image), from a file's bytes.
pub fn decode_image(bytes: &[u8]) -> Result<Image> {
    let pixels = decode_pixels(bytes)?.into_rgba8();
    Image::new(pixels.width(), pixels.height(), pixels.into_raw())
}

/// The pixels at the file's own depth.
pub(crate) fn decode_pixels(bytes: &[u8]) -> Result<image::DynamicImage> {
    // The file's own pixels, and the same as RGBA.
    check_room(pixel_count(bytes)?, 12)?;
    reader(bytes)?.decode().map_err(malformed)
}

/// What the header promises, if that is within the limit.
pub(crate) fn pixel_count(bytes: &[u8]) -> Result<usize> {
    let (width, height) = reader(bytes)?.into_dimensions().map_err(malformed)?;
    let count = u64::from(width) * u64::from(height);
    ensure!(count <= MAX_PIXELS, Limit, "the image is {width} x {height}; the limit is {MAX_PIXELS} pixels");
    Ok(count as usize)
}

fn reader(bytes: &[u8]) -> Result<ImageReader<Cursor<&[u8]>>> {
    let mut reader = ImageReader::new(Cursor::new(bytes)).with_guessed_format()?;
    if is_tga(bytes) {
        reader.set_format(image::ImageFormat::Tga);
    }
    let is_known = reader.format().is_some_and(|format| format.reading_enabled());
    ensure!(is_known, Unsupported, "the image is not a PNG, JPEG, BMP, TGA or WebP");
    Ok(reader)
}

/// TGA has no signature, so this checks the kind of colour map, the kind of image and the depth.
pub(crate) fn is_tga(bytes: &[u8]) -> bool {
    matches!(bytes.first_chunk::<18>(), Some([_, 0 | 1, 1..=3 | 9..=11, .., 8 | 15 | 16 | 24 | 32, _]))
}

fn malformed(cause: image::ImageError) -> crate::Error {
    error!(Parse, "the image cannot be decoded: {cause}")
}

/// The bytes of a PNG file.
pub fn encode_png(image: &Image) -> Result<Vec<u8>> {
    check_room(image.pixels().len(), 4)?;
    let mut bytes = Vec::new();
    image::codecs::png::PngEncoder::new(&mut bytes)
        .write_image(image.pixels(), image.width(), image.height(), ExtendedColorType::Rgba8)
        .map_err(|cause| error!(Unsupported, "the image cannot be a PNG: {cause}"))?;
    Ok(bytes)
}
