//! Skeletons, animation clips and poses that blend, in one form for every file format.
//!
//! An [`Animator`] blends [`Layer`]s into a [`LocalPose`], and makes the joint matrices of that.

mod animator;
mod channel;
mod clip;
mod layer;
mod matrices;
mod mix;
mod pose;
mod rig;
mod skeleton;
mod tracks;

pub(crate) use animator::Placement;
pub use animator::{Animator, PartPose};
pub(crate) use channel::{Channel, Interpolation, Property, Transform};
pub use clip::Clip;
pub use layer::Layer;
pub(crate) use layer::{Mode, Source};
pub(crate) use pose::PoseView;
pub use pose::{JointPose, LocalPose};
pub(crate) use rig::RigNode;
pub use skeleton::{Joint, Skeleton};
