//! Playing a model's clips in a loop.

use meshlane::Result;
use meshlane::io::{Clip, Model, Player};
use meshlane::scene::Scene;
use meshlane::units::Duration;

use crate::report::print;

pub struct Playback {
    player: Player,
    clips: Vec<Clip>,
    clip: usize,
    time: f32,
    pub is_paused: bool,
}

impl Playback {
    /// Starts with the clip of this name, or else the first.
    pub fn new(model: &Model, player: Player, name: Option<&str>) -> Result<Self> {
        let clip = name.map_or(Ok(0), |name| model.find_clip(name))?;
        Ok(Self { player, clips: model.clips().to_vec(), clip, time: 0.0, is_paused: false })
    }

    pub fn is_playing(&self) -> bool {
        !self.is_paused && self.clips.get(self.clip).is_some_and(|clip| clip.duration().value() > 0.0)
    }

    pub fn announce(&self) -> Result<()> {
        let Some(clip) = self.clips.get(self.clip) else { return Ok(()) };
        print(&format!("playing {:?}, clip {} of {}", clip.name(), self.clip + 1, self.clips.len()))
    }

    pub fn next_clip(&mut self) -> Result<()> {
        (self.clip, self.time, self.is_paused) = ((self.clip + 1) % self.clips.len().max(1), 0.0, false);
        self.announce()
    }

    /// Moves on by `step` unless it is paused, and poses the scene.
    pub fn advance(&mut self, scene: &mut Scene, step: Duration) -> Result<()> {
        let Some(clip) = self.clips.get(self.clip).filter(|_| !self.is_paused) else { return Ok(()) };
        self.time = (self.time + step.value()) % clip.duration().value().max(f32::MIN_POSITIVE);
        self.player.show(scene, self.clip, Duration::from_value(self.time))
    }
}
