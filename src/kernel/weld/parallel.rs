//! Welding runs of the vertices side by side, then joining each run's kept vertices to those of earlier runs.

use std::ops::Range;
use std::sync::atomic::{AtomicUsize, Ordering};

use super::key::Key;
use super::table::{Expect, Kept, Probe};
use crate::Result;
use crate::context::{Shared, Workspace, part_range};
use crate::simd::with_lanes;

const GRAIN: usize = 1 << 15;

/// A kept vertex is looked up in every earlier run, so more runs would gain nothing.
const MAX_RUNS: usize = 8;

/// How many lookups ahead a slot is prefetched.
const LOOKAHEAD: usize = 32;

pub(super) fn number_vertices(
    mut workspace: Workspace<'_>,
    key: Key<'_>,
    expect: Expect,
    remap: &mut [u32],
) -> Result<usize> {
    let (len, tier, jobs) = (remap.len(), workspace.tier, workspace.jobs);
    let run_count = jobs.parts(len, GRAIN).min(MAX_RUNS);
    let run_len = part_range(len, run_count, 0).len();
    let runs = Runs { len, run_count, run_len, run_slots: expect.slot_count(run_len) };
    let slots = workspace.scratch.take::<u32>(runs.run_slots * run_count)?;
    let kept = workspace.scratch.take::<Kept>(len - runs.run_len)?;

    let counts = [const { AtomicUsize::new(0) }; MAX_RUNS];
    let (all_slots, all_kept, all_remap) = (Shared::new(slots), Shared::new(kept), Shared::new(remap));
    jobs.run(run_count, &|run| {
        // SAFETY: each run has its own part of each array.
        let (slots, kept, remap) = unsafe {
            (all_slots.part(runs.slots(run)), all_kept.part(runs.kept(run)), all_remap.part(runs.vertices(run)))
        };
        let count = with_lanes!(tier, L => Probe::new(&runs.vertices(run)).number::<L>(slots, key, remap, kept));
        counts[run].store(count, Ordering::Relaxed);
    });
    let counts = counts.map(AtomicUsize::into_inner);
    if run_count == 1 {
        return Ok(counts[0]);
    }

    let all_kept = Shared::new(kept);
    jobs.run(run_count, &|job| {
        for (run, &count) in counts.iter().enumerate().take(run_count).skip(1) {
            let (start, share) = (runs.kept(run).start, part_range(count, run_count, job));
            // SAFETY: each job has its own share of each run's kept vertices.
            runs.find_earlier(run, unsafe { all_kept.part(start + share.start..start + share.end) }, slots, key, remap);
        }
    });
    let count = runs.number_kept(kept, &counts);
    jobs.run_slices(&mut remap[runs.run_len..], GRAIN / 2, &|start, remap| {
        // Each run's kept vertices start where its vertices do, less the first run.
        let mut rest = remap;
        let mut at = start;
        while let Some(piece) =
            rest.split_off_mut(..rest.len().min(runs.run_len - at % runs.run_len)).filter(|piece| !piece.is_empty())
        {
            let numbers = &kept[at - at % runs.run_len..];
            piece.iter_mut().for_each(|number| *number = numbers[*number as usize][0]);
            at += piece.len();
        }
    });
    Ok(count)
}

#[derive(Clone, Copy)]
struct Runs {
    len: usize,
    run_count: usize,
    run_len: usize,
    run_slots: usize,
}

/// In place of a kept vertex, once a twin has been found for it.
const JOINED: u32 = u32::MAX;

impl Runs {
    fn vertices(self, run: usize) -> Range<usize> {
        part_range(self.len, self.run_count, run)
    }

    fn slots(self, run: usize) -> Range<usize> {
        run * self.run_slots..(run + 1) * self.run_slots
    }

    /// The first run's numbers are final, so it lists no kept vertices.
    fn kept(self, run: usize) -> Range<usize> {
        let vertices = self.vertices(run);
        vertices.start.saturating_sub(self.run_len)..vertices.end - self.run_len
    }

    /// Replaces each kept vertex that has a twin in an earlier run with that run times `run_len` plus the twin's number
    /// in it, and [`JOINED`].
    fn find_earlier(self, run: usize, kept: &mut [Kept], slots: &[u32], key: Key<'_>, remap: &[u32]) {
        for earlier in 0..run {
            let (vertices, slots) = (self.vertices(earlier), &slots[self.slots(earlier)]);
            let probe = Probe::new(&vertices);
            for at in 0..kept.len() {
                Probe::prefetch(slots, kept[(at + LOOKAHEAD).min(kept.len() - 1)][0]);
                let [hash, vertex] = kept[at];
                if vertex != JOINED
                    && let Ok(twin) = probe.find(slots, key, hash, vertex as usize)
                {
                    kept[at] = [vertices.start as u32 + remap[twin], JOINED];
                }
            }
        }
    }

    /// Replaces each kept vertex with its final number, and returns how many numbers there are.
    fn number_kept(self, kept: &mut [Kept], counts: &[usize]) -> usize {
        let mut count = counts[0] as u32;
        for (run, &run_count) in counts.iter().enumerate().take(self.run_count).skip(1) {
            for at in self.kept(run).take(run_count) {
                kept[at][0] = match kept[at] {
                    [twin, JOINED] if (twin as usize) < self.run_len => twin,
                    [twin, JOINED] => kept[twin as usize - self.run_len][0],
                    _ => {
                        count += 1;
                        count - 1
                    }
                };
            }
        }
        count as usize
    }
}
