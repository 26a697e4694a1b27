//! Timing work that takes longer than one turn, on a machine that others use too.

/// Each rival's best seconds, over several rounds of the kernels' race.
pub fn in_turns<const N: usize>(mut rivals: [&mut dyn FnMut(); N]) -> [f64; N] {
    let start = std::time::Instant::now();
    let mut best = [f64::INFINITY; N];
    while start.elapsed().as_secs_f64() < 1.5 {
        let round = meshlane_race::timing::in_turns(rivals.each_mut().map(|rival| &mut **rival as &mut dyn FnMut()));
        best.iter_mut().zip(round).for_each(|(best, seconds)| *best = best.min(seconds));
    }
    best
}
