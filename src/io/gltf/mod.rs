//! glTF 2.0. A model keeps the document that it was read from, and the writer changes only what the model changed.

mod accessor;
mod container;
mod extensions;
mod json;
mod list;
mod numbers;
mod read;
mod references;
mod schema;
mod semantics;
mod source;
mod surface;
mod unshown;
mod write;

pub(super) use read::{follow_references, read};
pub(super) use write::write;
