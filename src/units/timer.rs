//! One scaled delta a frame.

use super::Duration;
use super::clock::{duration, now};
use crate::Result;
use crate::error::ensure;

/// Gives an animation loop one delta a frame: every question between two updates gets the same answer.
///
/// Each `_at` method takes the counter's reading in nanoseconds, for tests and replays.
#[derive(Clone, Debug)]
pub struct Timer {
    last_update: u64,
    delta_nanoseconds: f64,
    elapsed_nanoseconds: f64,
    timescale: f32,
    hidden: bool,
}

impl Default for Timer {
    fn default() -> Self {
        Self::new()
    }
}

impl Timer {
    /// A timer that starts now, with a time scale of one.
    pub fn new() -> Self {
        Self::new_at(now())
    }

    /// Takes this frame's delta.
    pub fn update(&mut self) {
        self.update_at(now());
    }

    /// The time between the last two updates, times the time scale. Zero before the first update.
    pub fn delta(&self) -> Duration {
        duration(self.delta_nanoseconds)
    }

    /// The sum of every delta.
    pub fn elapsed(&self) -> Duration {
        duration(self.elapsed_nanoseconds)
    }

    /// What each delta is multiplied by.
    pub fn timescale(&self) -> f32 {
        self.timescale
    }

    /// Multiplies each later delta by `timescale`, which must be finite. Zero pauses, and a negative one runs back.
    pub fn set_timescale(&mut self, timescale: f32) -> Result<()> {
        ensure!(timescale.is_finite(), Argument, "timescale is {timescale}; it must be finite");
        self.timescale = timescale;
        Ok(())
    }

    /// Measures the next delta from now, keeping the elapsed time and the last delta.
    pub fn reset(&mut self) {
        self.reset_at(now());
    }

    /// While hidden, an update gives zero. Being shown again resets the timer, so the first frame back does not jump.
    pub fn set_hidden(&mut self, hidden: bool) {
        self.set_hidden_at(hidden, now());
    }

    /// [`new`](Self::new) at a given reading.
    pub fn new_at(nanoseconds: u64) -> Self {
        Self {
            last_update: nanoseconds,
            delta_nanoseconds: 0.0,
            elapsed_nanoseconds: 0.0,
            timescale: 1.0,
            hidden: false,
        }
    }

    /// [`update`](Self::update) at a given reading. An earlier reading than the last gives zero.
    pub fn update_at(&mut self, nanoseconds: u64) {
        let step = if self.hidden { 0 } else { nanoseconds.saturating_sub(self.last_update) };
        self.last_update += step;
        self.delta_nanoseconds = step as f64 * f64::from(self.timescale);
        self.elapsed_nanoseconds += self.delta_nanoseconds;
    }

    /// [`reset`](Self::reset) at a given reading.
    pub fn reset_at(&mut self, nanoseconds: u64) {
        self.last_update = nanoseconds;
    }

    /// [`set_hidden`](Self::set_hidden) at a given reading.
    pub fn set_hidden_at(&mut self, hidden: bool, nanoseconds: u64) {
        if self.hidden && !hidden {
            self.reset_at(nanoseconds);
        }
        self.hidden = hidden;
    }
}
