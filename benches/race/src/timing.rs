//! Timing rivals in turns.

use std::time::Instant;

use crate::best_seconds;

const ROUNDS: usize = 5;
const TURN_SECONDS: f64 = 0.008;

/// Calls that are shorter than this are timed several at once, so that reading the clock does not count.
const SAMPLE_SECONDS: f64 = 2e-5;

/// Each rival's best seconds. They take turns, so that a slow spell of the machine meets all of them.
pub fn in_turns<const N: usize>(mut rivals: [&mut dyn FnMut(); N]) -> [f64; N] {
    let mut best = [f64::INFINITY; N];
    for _ in 0..ROUNDS {
        for (rival, best) in rivals.iter_mut().zip(&mut best) {
            let start = Instant::now();
            while start.elapsed().as_secs_f64() < TURN_SECONDS {
                let calls = (SAMPLE_SECONDS / *best) as usize + 1;
                *best = best.min(best_seconds(1, || (0..calls).for_each(|_| rival())) / calls as f64);
            }
        }
    }
    best
}
