//! Playing a model's clips.

mod animator;
mod character;
mod clips;

pub use animator::{Animator, PartPose};
pub(crate) use character::deformer_of;
