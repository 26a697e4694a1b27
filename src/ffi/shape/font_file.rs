//! Fonts that are read from files.

use super::font::meshlane_font;
use crate::ffi::context::{guard, meshlane_context};
use crate::ffi::pointer::{create, slice, text};
use crate::ffi::status::meshlane_status;
use crate::io::{parse_font, read_font};

/// Reads a TrueType, OpenType or typeface.json font, whatever its extension. `path` is UTF-8. Of a collection, the first
/// font is read. Glyphs are decoded when they are used, so a damaged one is reported then.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn meshlane_font_read(
    context: *mut meshlane_context,
    path: *const std::ffi::c_char,
    font: *mut *mut meshlane_font,
) -> meshlane_status {
    // SAFETY: the caller vouches for the memory.
    unsafe {
        guard(context, "meshlane_font_read", |_| {
            create(font, "font", || read_font(text(path, "path")?).map(meshlane_font))
        })
    }
}

/// As `meshlane_font_read`, from `size` bytes in memory. It keeps no pointer to them.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn meshlane_font_read_memory(
    context: *mut meshlane_context,
    bytes: *const std::ffi::c_void,
    size: usize,
    font: *mut *mut meshlane_font,
) -> meshlane_status {
    // SAFETY: the caller vouches for the memory.
    unsafe {
        guard(context, "meshlane_font_read_memory", |_| {
            create(font, "font", || parse_font(slice(bytes.cast(), size, "bytes")?).map(meshlane_font))
        })
    }
}
