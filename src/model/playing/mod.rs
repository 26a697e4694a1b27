//! Playing a model's clips.

mod animator;
mod clips;

pub use animator::{Animator, PartPose};
