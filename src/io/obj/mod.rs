//! Wavefront OBJ and MTL.

mod assemble;
mod contents;
mod map;
mod mtl;
mod parse;
mod write;
mod write_mtl;

pub(super) use assemble::read;
pub(super) use mtl::follow_references;
pub(super) use write::write;
