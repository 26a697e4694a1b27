//! From a URI to the name of a file.

use crate::{ErrorKind, Result};

pub(super) fn is_embedded(uri: &str) -> bool {
    uri.get(..5).is_some_and(|scheme| scheme.eq_ignore_ascii_case("data:"))
}

/// Programs do not all escape their URIs, so one with a `%` is also tried as it is.
pub(super) fn opening<T>(uri: &str, mut open: impl FnMut(&str) -> Result<T>) -> Result<T> {
    let decoded = percent_encoding::percent_decode_str(uri).decode_utf8_lossy();
    match open(&decoded) {
        Err(error) if error.kind() == ErrorKind::Io && decoded != uri => open(uri).map_err(|_| error),
        opened => opened,
    }
}
