//! glTF 2.0. The document is kept as JSON, and a writer changes only what the model changed.

mod accessor;
mod animations;
mod compact;
mod container;
mod create;
mod document;
mod extensions;
mod fields;
mod materials;
mod meshes;
mod nodes;
mod pack;
mod pool;
mod primitives;
mod read;
mod release;
mod repair;
mod semantics;
mod skins;
mod source;
mod write;

pub(super) use read::{follow_references, read};
use source::Source;
pub(super) use write::write;
