//! Font files: TrueType, OpenType, and the typeface.json of three.js.

mod sfnt;
mod typeface;

use std::path::Path;

use super::disk::read_file;
use crate::Result;
use crate::curve::Font;
use crate::error::{ensure, error};

const MAX_FONT_BYTES: usize = 256 << 20;

/// Reads a TrueType, OpenType or typeface.json font, whatever its extension. Of a collection, the first font is read.
///
/// Glyphs are decoded when they are used, so a damaged one is reported then.
pub fn read_font(path: impl AsRef<Path>) -> Result<Font> {
    let path = path.as_ref();
    parse_font(&read_file(path, MAX_FONT_BYTES as u64)?).map_err(|error| error.within(path.display()))
}

/// As [`read_font`], from the bytes of a file.
pub fn parse_font(bytes: &[u8]) -> Result<Font> {
    ensure!(bytes.len() <= MAX_FONT_BYTES, Limit, "the font has {} bytes; the limit is {MAX_FONT_BYTES}", bytes.len());
    match bytes.first_chunk() {
        Some(b"\0\x01\0\0" | b"true" | b"OTTO" | b"ttcf") => sfnt::parse(bytes),
        Some(b"wOFF" | b"wOF2") => Err(error!(Unsupported, "it is a WOFF font; unpack it to TrueType or OpenType")),
        _ => typeface::parse(bytes),
    }
}
