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

/// TGA has no signature, so this checks the kind of colour map, the kind of image, the depth, and that the pixels fit.
fn is_tga(bytes: &[u8]) -> bool {
    let Some(&[_, 0 | 1, kind @ (1..=3 | 9..=11), .., w0, w1, h0, h1, depth @ (8 | 15 | 16 | 24 | 32), _]) =
        bytes.first_chunk::<18>()
    else {
        return false;
    };
    let pixels = u64::from(u16::from_le_bytes([w0, w1])) * u64::from(u16::from_le_bytes([h0, h1]));
    let longest_run = if kind >= 9 { 128 } else { 1 };
    pixels > 0 && 18 + pixels.div_ceil(longest_run) * u64::from(depth.div_ceil(8)) <= bytes.len() as u64
}

/// The extension for an image file of any size, or `None` if the bytes are no image. A signature that text could start
/// with is not enough.
pub(crate) fn image_extension(bytes: &[u8]) -> Result<Option<&'static str>> {
    /// Those that are carried but not decoded, by where their signature is.
    const CARRIED: [(usize, &[u8], &str); 13] = [
        (0, b"\xabKTX 20\xbb\r\n\x1a\n", "ktx2"),
        (0, b"\xabKTX 11\xbb\r\n\x1a\n", "ktx"),
        (0, b"DDS \x7c\0\0\0", "dds"),
        (0, b"II*\0", "tif"),
        (0, b"MM\0*", "tif"),
        (0, b"8BPS\0\x01", "psd"),
        (0, b"v/1\x01\x02", "exr"),
        (0, b"GIF87a", "gif"),
        (0, b"GIF89a", "gif"),
        (0, b"#?RADIANCE\n", "hdr"),
        (0, b"P5\n", "pgm"),
        (0, b"P6\n", "ppm"),
        (4, b"ftypavif", "avif"),
    ];
    let has = |start: usize, signature| bytes.get(start..).is_some_and(|rest| rest.starts_with(signature));
    if let Some(&(.., extension)) = CARRIED.iter().find(|entry| has(entry.0, entry.1)) {
        return Ok(bytes.iter().any(|&byte| byte < b'\t').then_some(extension));
    }
    let Ok(mut reader) = reader(bytes) else { return Ok(None) };
    let format = reader.format();
    reader.no_limits();
    // The JPEG decoder copies the file.
    check_room(bytes.len(), 2)?;
    let has_header = match reader.into_dimensions() {
        Ok(_) => true,
        Err(cause) => matches!((cause, format), (image::ImageError::Unsupported(_), Some(image::ImageFormat::Jpeg))),
    };
    Ok(format.filter(|_| has_header).map(|format| format.extensions_str()[0]))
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
