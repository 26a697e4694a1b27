//! XML3D meshes, made in code and read from files.

mod entries;
#[cfg(all(feature = "io", feature = "render"))]
mod picture;
#[cfg(feature = "io")]
mod reader;
#[cfg(feature = "io")]
mod refusals;

use meshlane::{ErrorKind, Result};

#[track_caller]
fn assert_refused<T>(result: Result<T>, kind: ErrorKind, words: &str) {
    let error = result.map(drop).expect_err(words);
    assert!(error.kind() == kind && error.to_string().contains(words), "{error:?} is not {kind:?} with {words:?}");
}
