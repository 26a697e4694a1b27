//! Wavefront OBJ and MTL.

mod assemble;
mod mtl;
mod parse;
mod polygon;
mod write;

pub(super) use assemble::read;
pub(super) use write::write;
