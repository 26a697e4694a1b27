//! Curves, paths, flat shapes and fonts, and the builders that make tubes, extrusions and text of them.
//!
//! Letters 30 cm high and 2 cm deep:
//!
//! ```c
//! meshlane_font *font;
//! meshlane_geometry *sign = NULL;
//! meshlane_status status = meshlane_font_read(context, "DejaVuSans.ttf", &font);
//! if (!status) status = meshlane_geometry_create_text(context, font, "Exit", 0.3f, 0.02f, NULL, &sign);
//! meshlane_font_destroy(font);
//! meshlane_geometry_destroy(sign);
//! ```

mod builders;
mod curve;
mod font;
#[cfg(feature = "io")]
mod font_file;
mod outline;
mod path;

use super::pointer::{borrow, slice};
use crate::Result;
use crate::buffer::arrays::check_room;

/// Something of each handle in an array.
///
/// # Safety
/// The array and each handle in it must be NULL or valid.
unsafe fn of_each<H, T>(handles: *const *const H, len: usize, name: &str, take: impl Fn(&H) -> T) -> Result<Vec<T>> {
    // SAFETY: the caller vouches for the memory.
    unsafe {
        let handles = slice(handles, len, name)?.iter().enumerate();
        handles.map(|(at, &handle)| borrow(handle, &format!("{name}[{at}]")).map(&take)).collect()
    }
}

/// `count` points of `N` numbers each, end to end.
///
/// # Safety
/// `points` must be NULL or hold that many.
unsafe fn packed<'a, T, const N: usize>(points: *const T, count: usize) -> Result<&'a [[T; N]]> {
    use crate::curve::MAX_RUNS;
    crate::error::ensure!(count <= MAX_RUNS, Limit, "point_count is {count}; the limit is {MAX_RUNS}");
    // Each may become a curve of its own.
    check_room(count, 96)?;
    // SAFETY: the caller vouches for the memory.
    unsafe { slice(points.cast(), count, "points") }
}
