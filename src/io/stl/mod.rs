//! STL, as text and binary.

mod read;
mod write;

pub(super) use read::read;
pub(super) use write::{write_binary, write_text};

const HEADER_BYTES: usize = 84;
const FACET_BYTES: usize = 50;
