//! Skeletons and animation clips, in one form for every file format, and sampling them.

mod animator;
mod character;
mod clip;
mod player;
mod skeleton;

pub use animator::{Animator, PartPose};
pub use clip::Clip;
pub(super) use clip::{Channel, Interpolation, Property, Transform};
pub use player::Player;
pub use skeleton::{Joint, Skeleton};
