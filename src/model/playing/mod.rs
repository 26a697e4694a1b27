//! Playing a model's clips.

mod animator;
mod clips;

pub use crate::animation::{Animator, PartPose};
