//! For bindings.

use std::ffi::c_char;

use super::context::{guard, meshlane_context};
use super::pointer::text;
use super::status::meshlane_status;
use crate::error::ensure;

/// Returns MESHLANE_ERROR_CAPACITY if `capacity` is below `needed`, and sets the context's message, which names the
/// `call` and its `argument`. A binding that knows the size of a buffer can so fail as meshlane's own calls do.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn meshlane_check_capacity(
    context: *mut meshlane_context,
    call: *const c_char,
    argument: *const c_char,
    capacity: usize,
    needed: usize,
) -> meshlane_status {
    // SAFETY: the caller vouches for the memory.
    unsafe {
        guard(context, text(call, "call").unwrap_or("meshlane_check_capacity"), |_| {
            let argument = text(argument, "argument")?;
            ensure!(capacity >= needed, Capacity, "{argument} has room for {capacity} items; it needs {needed}");
            Ok(())
        })
    }
}
