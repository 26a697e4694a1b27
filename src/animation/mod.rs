//! Skeletons and animation clips, in one form for every file format.

mod clip;
mod skeleton;

pub use clip::Clip;
pub(crate) use clip::{Channel, Interpolation, Property, Transform};
pub use skeleton::{Joint, Skeleton};
