//! Welding on several threads, with the numbers that one would give.
//!
//! Each job welds a run of the vertices by itself. What the runs keep is then shared out by hash, so that each job finds
//! the twins among its own share. Last, the vertices that are left are numbered, and each run's remap is rewritten.

use std::ops::Range;
use std::sync::atomic::{AtomicU32, AtomicUsize, Ordering::Relaxed};

use super::key::Key;
use super::table::{Expect, Kept, Probe};
use crate::Result;
use crate::context::{Jobs, MAX_WORKERS, Shared, Workspace, as_atomic, part_range};
use crate::kernel::mesh::runs;
use crate::simd::with_lanes;

const GRAIN: usize = 1 << 13;

/// A job picks its share from this many kept vertices at a time.
const BATCH: usize = 512;

/// How many lookups ahead a slot is prefetched.
const LOOKAHEAD: usize = 24;

type Counts = [AtomicUsize; MAX_WORKERS];

pub(super) fn number_vertices(
    mut workspace: Workspace<'_>,
    key: Key<'_>,
    expect: Expect,
    remap: &mut [u32],
) -> Result<usize> {
    let Workspace { tier, jobs, .. } = workspace;
    let runs = Runs::new(remap.len(), jobs, expect);
    let slots = workspace.scratch.take::<u32>(runs.slots(runs.count - 1).end)?;
    let kept = workspace.scratch.take::<Kept>(runs.len - runs.run_len)?;

    let all_slots = Shared::new(slots);
    let all_kept = Shared::new(kept);
    let all_remap = Shared::new(remap);
    jobs.run(runs.count, &|run| {
        // SAFETY: each run has its own part of each array.
        let (slots, kept, remap) = unsafe {
            (all_slots.part(runs.slots(run)), all_kept.part(runs.kept(run)), all_remap.part(runs.vertices(run)))
        };
        let count = with_lanes!(tier, L => Probe::new(&runs.vertices(run)).number::<L>(slots, key, remap, kept));
        runs.kept_counts[run].store(count, Relaxed);
        runs.count_shares(run, kept);
    });
    if runs.count == 1 {
        return Ok(runs.kept_counts[0].load(Relaxed));
    }

    let (first_table, spare_slots) = slots.split_at_mut(runs.run_slots);
    let spare_slots = Shared::new(spare_slots);
    let kept = as_atomic(kept);
    let twins = Twins { runs: &runs, key, first_table, kept, remap };
    // SAFETY: each share has its own slots.
    jobs.run(runs.count, &|share| twins.find(share, unsafe { spare_slots.part(runs.share_slots(share)) }));
    runs.number_kept(jobs, kept);
    jobs.run_slices(&mut remap[runs.run_len..], GRAIN / 2, &|start, remap| runs.renumber(start, remap, kept));
    Ok(runs.left_before(runs.count))
}

/// How the vertices are cut, and what the jobs have counted.
struct Runs {
    len: usize,
    count: usize,
    run_len: usize,
    run_slots: usize,
    kept_counts: Counts,
    /// For each run, how many of those have a twin in an earlier one.
    joined_counts: Counts,
    /// For each share, how many kept vertices may go into its table.
    share_counts: Counts,
}

impl Runs {
    fn new(len: usize, jobs: Jobs, expect: Expect) -> Self {
        let count = jobs.parts(len, GRAIN);
        let run_len = part_range(len, count, 0).len();
        let [kept_counts, joined_counts, share_counts] = [const { [const { AtomicUsize::new(0) }; MAX_WORKERS] }; 3];
        Self { len, count, run_len, run_slots: expect.slot_count(run_len), kept_counts, joined_counts, share_counts }
    }

    fn vertices(&self, run: usize) -> Range<usize> {
        part_range(self.len, self.count, run)
    }

    fn slots(&self, run: usize) -> Range<usize> {
        run * self.run_slots..(run + 1) * self.run_slots
    }

    /// The room for a run's kept vertices. The first run's numbers are final, so it lists none.
    fn kept(&self, run: usize) -> Range<usize> {
        let vertices = self.vertices(run);
        vertices.start.saturating_sub(self.run_len)..vertices.end - self.run_len
    }

    fn listed<'a, T>(&self, run: usize, kept: &'a [T]) -> &'a [T] {
        &kept[self.kept(run)][..self.kept_counts[run].load(Relaxed)]
    }

    fn share_of(&self, hash: u32) -> usize {
        ((u64::from(hash) * self.count as u64) >> 32) as usize
    }

    /// The first run keeps its own table, and nothing looks for the vertices of the last.
    fn is_in_shares(&self, run: usize) -> bool {
        0 < run && run + 1 < self.count
    }

    fn count_shares(&self, run: usize, kept: &[Kept]) {
        if self.is_in_shares(run) {
            let mut counts = [0; MAX_WORKERS];
            kept[..self.kept_counts[run].load(Relaxed)].iter().for_each(|&[hash, _]| counts[self.share_of(hash)] += 1);
            self.share_counts.iter().zip(counts).for_each(|(total, count)| _ = total.fetch_add(count, Relaxed));
        }
    }

    /// A share's table, among the slots of the later runs: one slot, and its part of the rest up to four for each vertex.
    fn share_slots(&self, share: usize) -> Range<usize> {
        let before =
            |share: usize| self.share_counts[..share].iter().map(|count| count.load(Relaxed) as u64).sum::<u64>();
        let total = before(self.count).max(1);
        let room = (((self.count - 1) * self.run_slots - self.count) as u64).min(4 * total).min(u32::MAX.into());
        let start = |share: usize| share + (before(share) * room / total) as usize;
        start(share)..start(share + 1)
    }

    /// The vertices that are left of the runs before this one.
    fn left_before(&self, run: usize) -> usize {
        (0..run).map(|run| self.kept_counts[run].load(Relaxed) - self.joined_counts[run].load(Relaxed)).sum()
    }

    /// Replaces each kept vertex's hash with its final number.
    fn number_kept(&self, jobs: Jobs, kept: &[[AtomicU32; 2]]) {
        jobs.run(self.count - 1, &|job| {
            let first = self.vertices(job + 1).start as u32;
            let mut next = self.left_before(job + 1) as u32;
            for [number, vertex] in self.listed(job + 1, kept) {
                let vertex = vertex.load(Relaxed);
                // A twin in the first run is its final number.
                number.store(std::hint::select_unpredictable(vertex < first, vertex, next), Relaxed);
                next += u32::from(vertex >= first);
            }
        });
        jobs.run(self.count - 2, &|job| {
            let later_twins = self.run_len..self.vertices(job + 2).start;
            for [number, vertex] in self.listed(job + 2, kept) {
                let twin = vertex.load(Relaxed) as usize;
                if later_twins.contains(&twin) {
                    number.store(kept[twin - self.run_len][0].load(Relaxed), Relaxed);
                }
            }
        });
    }

    /// Replaces numbers within a run with final ones. `start` counts from the second run, as the kept vertices do.
    fn renumber(&self, mut start: usize, mut remap: &mut [u32], kept: &[[AtomicU32; 2]]) {
        while !remap.is_empty() {
            let offset = start % self.run_len;
            let (piece, rest) = remap.split_at_mut(remap.len().min(self.run_len - offset));
            let numbers = &kept[start - offset..];
            piece.iter_mut().for_each(|number| *number = numbers[*number as usize][0].load(Relaxed));
            start += piece.len();
            remap = rest;
        }
    }
}

/// Finds the kept vertices that an earlier run has too. Each is replaced with its twin's run's first vertex plus the
/// twin's number in that run, which is less than any vertex of its own run.
struct Twins<'a> {
    runs: &'a Runs,
    key: Key<'a>,
    first_table: &'a [u32],
    kept: &'a [[AtomicU32; 2]],
    remap: &'a [u32],
}

impl Twins<'_> {
    fn find(&self, share: usize, slots: &mut [u32]) {
        slots.fill(0);
        let mut picked = [0; BATCH + LOOKAHEAD];
        for run in 1..self.runs.count {
            let mut listed = self.runs.listed(run, self.kept);
            // Two runs need no table but the first's, so any cut will do.
            let takes_all = self.runs.count == 2;
            if takes_all {
                listed = &listed[part_range(listed.len(), 2, share)];
            }
            let mut joined = 0;
            let mut count = 0;
            for batch in runs(0..listed.len(), BATCH) {
                for (at, [hash, _]) in batch.clone().zip(&listed[batch.clone()]) {
                    picked[count] = at as u32;
                    count += usize::from(takes_all | (self.runs.share_of(hash.load(Relaxed)) == share));
                }
                // The last few wait for the next batch, by when their slots have come.
                let ready = if batch.end == listed.len() { count } else { count.saturating_sub(LOOKAHEAD) };
                for at in 0..ready {
                    Probe::prefetch(
                        self.first_table,
                        listed[picked[(at + LOOKAHEAD).min(count - 1)] as usize][0].load(Relaxed),
                    );
                    let [hash, vertex] = &listed[picked[at] as usize];
                    if let Some(twin) = self.twin(run, slots, hash.load(Relaxed), vertex.load(Relaxed) as usize) {
                        vertex.store(twin as u32 - twin as u32 % self.runs.run_len as u32 + self.remap[twin], Relaxed);
                        joined += 1;
                    }
                }
                picked.copy_within(ready..count, 0);
                count -= ready;
            }
            self.runs.joined_counts[run].fetch_add(joined, Relaxed);
        }
    }

    #[inline(always)]
    fn twin(&self, run: usize, slots: &mut [u32], hash: u32, vertex: usize) -> Option<usize> {
        let in_first = Probe::new(&(0..self.runs.run_len)).find(self.first_table, self.key, hash, vertex);
        if in_first.is_ok() || self.runs.count == 2 {
            return in_first.ok();
        }
        // A share's hashes have the same high bits, which choose the slot.
        let hash = hash.wrapping_mul(0x9e37_79b1);
        let probe = Probe::new(&(0..self.runs.len));
        let found = probe.find(slots, self.key, hash, vertex);
        if let Some(empty) = found.err().filter(|_| self.runs.is_in_shares(run)) {
            slots[empty] = probe.entry(hash, vertex);
        }
        found.ok()
    }
}
