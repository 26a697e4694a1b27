//! What goes into a blend.

use super::pose::{LocalPose, PoseView};
use crate::Result;
use crate::error::ensure;
use crate::units::Duration;

/// Greater weights could add up to infinity.
const MAX_WEIGHT: f32 = 1e12;

#[derive(Clone, Copy, Debug)]
pub(crate) enum Source<'a> {
    Clip(usize, Duration),
    Pose(PoseView<'a>),
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Mode {
    Averaged,
    Overriding,
    Additive,
}

/// A clip at a time, or a pose, for [`Animator::blend`](super::Animator::blend).
///
/// By default it has a weight of 1 and is averaged with the other such layers, so that only the proportions of their
/// weights count. Overriding and additive layers then go on top, in their order.
#[derive(Clone, Copy, Debug)]
pub struct Layer<'a> {
    pub(crate) source: Source<'a>,
    pub(crate) mode: Mode,
    pub(crate) weight: f32,
    pub(crate) mask: Option<&'a [f32]>,
    pub(crate) is_looped: bool,
}

impl<'a> Layer<'a> {
    /// One of the model's clips. A time outside it gives its first or last pose.
    pub fn clip(clip: usize, time: Duration) -> Self {
        Self::of(Source::Clip(clip, time))
    }

    /// A pose from an animator of the same model.
    pub fn pose(pose: &'a LocalPose) -> Self {
        Self::of(Source::Pose(pose.view()))
    }

    fn of(source: Source<'a>) -> Self {
        Self { source, mode: Mode::Averaged, weight: 1.0, mask: None, is_looped: false }
    }

    /// How much it counts. It is not negative, and a layer with a weight of zero costs nothing.
    pub fn weight(self, weight: f32) -> Self {
        Self { weight, ..self }
    }

    /// A factor of the weight for each joint, as [`mask_branch`](super::Animator::mask_branch) makes. Morph weights are
    /// not masked.
    pub fn mask(self, mask: &'a [f32]) -> Self {
        Self { mask: Some(mask), ..self }
    }

    /// Whether the clip starts again at its end.
    pub fn looped(self, is_looped: bool) -> Self {
        Self { is_looped, ..self }
    }

    /// Replaces what lies under it, wholly from a weight of 1. A clip leaves alone whatever it does not animate.
    pub fn overriding(self) -> Self {
        Self { mode: Mode::Overriding, ..self }
    }

    /// Adds to what lies under it how far a clip is from its own start, or a pose from the one that the file was saved in.
    pub fn additive(self) -> Self {
        Self { mode: Mode::Additive, ..self }
    }

    /// Checks it against an animator's clips and its pose.
    pub(super) fn check(&self, clip_count: usize, pose: &LocalPose) -> Result<()> {
        let joints = pose.joint_count();
        match self.source {
            Source::Clip(clip, time) => {
                ensure!(clip < clip_count, IndexRange, "clip {clip} was asked for, but the model has {clip_count}");
                ensure!(time.value().is_finite(), Argument, "the time is {}; it must be finite", time.value());
            }
            Source::Pose(view) => {
                let found = (view.planes[0].len(), view.morph_weights.len());
                let morphs = pose.morph_weights().len();
                ensure!(
                    found == (joints, morphs),
                    Mismatch,
                    "the pose has {} joints and {} morph weights, but the animator has {joints} and {morphs}",
                    found.0,
                    found.1
                );
                view.check_finite()?;
            }
        }
        let is_weight = |weight: f32| (0.0..=MAX_WEIGHT).contains(&weight);
        ensure!(is_weight(self.weight), Argument, "the weight is {}; it must be from 0 to {MAX_WEIGHT:e}", self.weight);
        let Some(mask) = self.mask else { return Ok(()) };
        ensure!(mask.len() == joints, Mismatch, "the mask has {} numbers, but there are {joints} joints", mask.len());
        for (joint, &factor) in mask.iter().enumerate() {
            ensure!(is_weight(factor), Argument, "mask[{joint}] is {factor}; it must be from 0 to {MAX_WEIGHT:e}");
        }
        Ok(())
    }
}
