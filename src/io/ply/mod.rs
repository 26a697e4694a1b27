//! PLY, the format of scans.

mod body;
mod colors;
mod faces;
mod header;
mod read;
mod vertices;
mod write;

pub(super) use read::{follow_references, read};
pub(super) use write::write;
