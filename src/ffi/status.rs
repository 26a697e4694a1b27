//! What a call returns.

use crate::ErrorKind;

/// `MESHLANE_OK` or a `MESHLANE_ERROR_` value. After an error, `meshlane_context_error` names the cause.
pub type meshlane_status = i32;

/// The call succeeded.
pub const MESHLANE_OK: meshlane_status = 0;
/// A pointer, size, stride or parameter breaks its rule.
pub const MESHLANE_ERROR_ARGUMENT: meshlane_status = 1;
/// An index names an item that does not exist.
pub const MESHLANE_ERROR_INDEX_RANGE: meshlane_status = 2;
/// An output has too little room.
pub const MESHLANE_ERROR_CAPACITY: meshlane_status = 3;
/// Memory ran out. The context still works.
pub const MESHLANE_ERROR_OUT_OF_MEMORY: meshlane_status = 4;
/// A defect in meshlane.
pub const MESHLANE_ERROR_INTERNAL: meshlane_status = 5;
/// A file could not be read or written.
pub const MESHLANE_ERROR_IO: meshlane_status = 6;
/// The contents of a file or a shader are malformed.
pub const MESHLANE_ERROR_PARSE: meshlane_status = 7;
/// The input is valid, but uses something that meshlane does not provide.
pub const MESHLANE_ERROR_UNSUPPORTED: meshlane_status = 8;
/// There is no usable Vulkan driver or device, or the device was lost.
pub const MESHLANE_ERROR_DEVICE: meshlane_status = 9;

pub(super) fn status_of(kind: ErrorKind) -> meshlane_status {
    use ErrorKind::*;
    match kind {
        Argument | Missing | Mismatch | Degenerate | Limit => MESHLANE_ERROR_ARGUMENT,
        IndexRange => MESHLANE_ERROR_INDEX_RANGE,
        Capacity => MESHLANE_ERROR_CAPACITY,
        OutOfMemory => MESHLANE_ERROR_OUT_OF_MEMORY,
        Internal => MESHLANE_ERROR_INTERNAL,
        Io => MESHLANE_ERROR_IO,
        Parse => MESHLANE_ERROR_PARSE,
        Unsupported => MESHLANE_ERROR_UNSUPPORTED,
        Device => MESHLANE_ERROR_DEVICE,
    }
}
