//! Animation clips.

use std::sync::{Arc, OnceLock};

use super::channel::Channel;
use super::tracks::Tracks;
use crate::units::Duration;

/// One animation of a model, such as a walk cycle. An [`Animator`](super::Animator) samples it.
#[derive(Clone, Debug)]
pub struct Clip {
    pub(crate) name: String,
    pub(crate) duration: Duration,
    pub(crate) channels: Arc<Vec<Channel>>,
    /// The channels as the first animator laid them out.
    pub(super) tracks: OnceLock<Arc<Tracks>>,
}

impl Clip {
    /// The channels must have been validated.
    pub(crate) fn new(name: String, channels: Vec<Channel>) -> Self {
        let ends = channels.iter().filter_map(|channel| channel.times.last().copied());
        let duration = Duration::from_value(ends.fold(0.0, f32::max));
        Self { name, duration, channels: channels.into(), tracks: OnceLock::new() }
    }

    /// What the file calls it, or `animation_N` for clip N if the file gives no name.
    pub fn name(&self) -> &str {
        &self.name
    }

    /// The time of its last keyframe.
    pub fn duration(&self) -> Duration {
        self.duration
    }
}
