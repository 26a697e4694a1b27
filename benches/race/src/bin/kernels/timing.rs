//! Timing rivals in turns.

use std::hint::black_box;
use std::time::Instant;

use meshlane_race::best_seconds;

const ROUNDS: usize = 9;
const TURN_SECONDS: f64 = 0.02;

/// Each rival's best seconds. They take turns, so that a slow spell of the machine meets all of them.
pub fn in_turns<const N: usize>(mut rivals: [&mut dyn FnMut(); N]) -> [f64; N] {
    let mut best = [f64::INFINITY; N];
    for _ in 0..ROUNDS {
        for (rival, best) in rivals.iter_mut().zip(&mut best) {
            let start = Instant::now();
            while start.elapsed().as_secs_f64() < TURN_SECONDS {
                *best = best.min(best_seconds(1, &mut *rival));
            }
        }
    }
    best
}

/// The seconds of a `memcpy` that reads and writes this many bytes in all.
pub fn memcpy_seconds(bytes: usize) -> f64 {
    let (from, mut to) = (vec![1u8; bytes / 2], vec![2u8; bytes / 2]);
    in_turns([&mut || black_box(&mut to).copy_from_slice(&from)])[0]
}
