//! Fonts that are drawn in code.

use super::of_each;
use super::path::meshlane_path;
use crate::curve::{Font, Glyph};
use crate::error::error;
use crate::ffi::context::{guard, meshlane_context};
use crate::ffi::pointer::{borrow_mut, create, destroy};
use crate::ffi::status::meshlane_status;

/// Glyphs by character. Any number of threads may set text in one font while none changes it.
pub struct meshlane_font(pub(super) Font);

/// Makes a font with no glyphs. `line_height` is from one baseline to the next, in the font's units. Free any font with
/// `meshlane_font_destroy`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn meshlane_font_create(
    context: *mut meshlane_context,
    units_per_em: f64,
    line_height: f64,
    font: *mut *mut meshlane_font,
) -> meshlane_status {
    // SAFETY: the caller vouches for the memory.
    unsafe {
        guard(context, "meshlane_font_create", |_| {
            create(font, "font", || Font::new(units_per_em, line_height).map(meshlane_font))
        })
    }
}

/// Frees a font. NULL is ignored.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn meshlane_font_destroy(font: *mut meshlane_font) {
    // SAFETY: the caller gives the handle up.
    unsafe { destroy(font) }
}

/// Adds or replaces a character's glyph, from copies of paths in the font's units. The glyph covers every point that
/// its contours wind around, so they may overlap, cross and run either way.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn meshlane_font_set_glyph(
    context: *mut meshlane_context,
    font: *mut meshlane_font,
    code_point: u32,
    advance: f64,
    contours: *const *const meshlane_path,
    contour_count: usize,
) -> meshlane_status {
    // SAFETY: the caller vouches for the memory.
    unsafe {
        guard(context, "meshlane_font_set_glyph", |_| {
            let unknown = || error!(Argument, "code_point is {code_point:#x}, which is no Unicode character");
            let character = char::from_u32(code_point).ok_or_else(unknown)?;
            let contours = of_each(contours, contour_count, "contours", |contour| contour.0.clone())?;
            borrow_mut(font, "font")?.0.set_glyph(character, Glyph::new(advance, contours));
            Ok(())
        })
    }
}
