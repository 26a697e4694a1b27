//! A stopwatch over a monotonic counter.

use std::sync::OnceLock;
use std::time::Instant;

use super::Duration;

/// Nanoseconds since the first reading.
pub(super) fn now() -> u64 {
    static ORIGIN: OnceLock<Instant> = OnceLock::new();
    ORIGIN.get_or_init(Instant::now).elapsed().as_nanos() as u64
}

pub(super) fn duration(nanoseconds: f64) -> Duration {
    Duration::from_value((nanoseconds / 1e9) as f32)
}

/// Measures how long an animation loop has run. It keeps whole nanoseconds, so it does not drift.
///
/// Each `_at` method takes the counter's reading in nanoseconds, for tests and replays.
#[derive(Clone, Debug)]
pub struct Clock {
    auto_start: bool,
    running: bool,
    started: u64,
    last_question: u64,
}

impl Default for Clock {
    fn default() -> Self {
        Self::new()
    }
}

impl Clock {
    /// A stopped clock that starts at its first question.
    pub fn new() -> Self {
        Self { auto_start: true, running: false, started: 0, last_question: 0 }
    }

    /// A stopped clock that waits for [`start`](Self::start).
    pub fn without_auto_start() -> Self {
        Self { auto_start: false, ..Self::new() }
    }

    /// Whether time is being counted.
    pub fn is_running(&self) -> bool {
        self.running
    }

    /// Starts, or restarts, from an elapsed time of zero.
    pub fn start(&mut self) {
        self.start_at(now());
    }

    /// Stops, keeping the elapsed time. A question no longer starts the clock.
    pub fn stop(&mut self) {
        self.stop_at(now());
    }

    /// The time since the last question; zero when stopped.
    pub fn delta(&mut self) -> Duration {
        self.delta_at(now())
    }

    /// The time since the start. This is a question too, so it uses up the delta.
    pub fn elapsed(&mut self) -> Duration {
        self.elapsed_at(now())
    }

    /// [`start`](Self::start) at a given reading.
    pub fn start_at(&mut self, nanoseconds: u64) {
        *self = Self { running: true, started: nanoseconds, last_question: nanoseconds, ..*self };
    }

    /// [`stop`](Self::stop) at a given reading.
    pub fn stop_at(&mut self, nanoseconds: u64) {
        self.delta_at(nanoseconds);
        self.running = false;
        self.auto_start = false;
    }

    /// [`delta`](Self::delta) at a given reading. An earlier reading than the last gives zero.
    pub fn delta_at(&mut self, nanoseconds: u64) -> Duration {
        if self.auto_start && !self.running {
            self.start_at(nanoseconds);
        }
        let step = if self.running { nanoseconds.saturating_sub(self.last_question) } else { 0 };
        self.last_question += step;
        duration(step as f64)
    }

    /// [`elapsed`](Self::elapsed) at a given reading.
    pub fn elapsed_at(&mut self, nanoseconds: u64) -> Duration {
        self.delta_at(nanoseconds);
        duration((self.last_question - self.started) as f64)
    }
}
