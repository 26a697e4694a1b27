//! Warnings, with their kinds and counts.

use std::ffi::{CString, c_char};
use std::sync::PoisonError;

use crate::Warning;
use crate::ffi::context::{guard, meshlane_context};
use crate::ffi::geometry::numbered;
use crate::ffi::pointer::{borrow, write_sized};
use crate::ffi::status::meshlane_status;

/// Something that was skipped, repaired or lost. Set `struct_size`; the call fills the rest.
///
/// The context owns the texts, until the next call on it that can warn.
#[repr(C)]
pub struct meshlane_warning {
    /// `sizeof` this struct, in bytes.
    pub struct_size: u32,
    /// How often it came up: at least once.
    pub count: usize,
    /// A word to branch on, such as "missing_file", "refused_file" or "dropped". Later releases may add more.
    pub kind: *const c_char,
    /// A line for people to read, with control characters escaped.
    pub message: *const c_char,
}

/// Makes these the warnings of the context's last call.
///
/// # Safety
/// `context` must be NULL or live.
pub(in crate::ffi) unsafe fn publish<'a>(
    context: *const meshlane_context,
    warnings: impl IntoIterator<Item = &'a Warning>,
) {
    let text = |text: &str| CString::new(text).unwrap_or_default();
    let list =
        warnings.into_iter().map(|warning| (text(warning.kind().name()), warning.count(), text(warning.message())));
    // SAFETY: the caller vouches for the context.
    if let Some(context) = unsafe { context.as_ref() } {
        *context.warnings.lock().unwrap_or_else(PoisonError::into_inner) = list.collect();
    }
}

/// How many warnings the context's last read, write, merge or cook left; 0 for NULL.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn meshlane_context_warning_count(context: *const meshlane_context) -> usize {
    // SAFETY: the caller vouches for the context.
    let context = unsafe { context.as_ref() };
    context.map_or(0, |context| context.warnings.lock().unwrap_or_else(PoisonError::into_inner).len())
}

/// Reports one of the warnings that `meshlane_context_warning_count` counts.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn meshlane_context_get_warning(
    context: *mut meshlane_context,
    number: usize,
    warning: *mut meshlane_warning,
) -> meshlane_status {
    // SAFETY: the caller vouches for the memory.
    unsafe {
        guard(context, "meshlane_context_get_warning", |_| {
            let list = borrow(context, "context")?.warnings.lock().unwrap_or_else(PoisonError::into_inner);
            let (kind, count, message) = numbered(list.iter(), number, "warning")?;
            let filled =
                meshlane_warning { struct_size: 0, count: *count, kind: kind.as_ptr(), message: message.as_ptr() };
            write_sized(warning, &filled, "warning")
        })
    }
}
