//! Fans of one size side by side, one in each lane, so that no loop ends at a fan's own size.
//!
//! A kernel finishes the ordinary fans this way, and marks the others for a slower pass that takes any fan.

use std::ops::Range;

use super::{Corner, Fans, GRAIN, Span};
use crate::Result;
use crate::context::{Jobs, Workspace};
use crate::simd::{Lanes, MAX_LANES, Vector};

/// The most corners of a fan in a bundle.
pub(in crate::kernel) const SMALL_FAN: usize = 16;

/// Fans wait until there are this many of one size. Several bundles in a row then run their loops equally often, which
/// the processor predicts.
const QUEUE: usize = 2 * MAX_LANES;

/// The fewest points that are worth a job.
const POINT_GRAIN: usize = GRAIN / 16;

/// Zero for a point that is finished. The rest is the kernel's to define, and a large fan has every bit.
pub(in crate::kernel) type Verdict = u8;

/// A mask of the lanes whose set of rows, one bit for each, has this one.
#[inline(always)]
pub(in crate::kernel) fn has_row<L: Lanes>(set: L, row: usize) -> L {
    (set & L::splat_bits(1 << row)).equal_bits(L::splat_bits(1 << row))
}

/// Grows each row's set of neighbours to all the rows that they lead to, by Warshall's algorithm.
#[inline(always)]
pub(in crate::kernel) fn connect_rows<L: Lanes>(sets: &mut [L]) {
    for through in 0..sets.len() {
        let onward = sets[through];
        for set in sets.iter_mut() {
            *set = *set | has_row(*set, through) & onward;
        }
    }
}

/// The points whose verdicts have any of these bits.
pub(in crate::kernel) fn marked(verdicts: &[Verdict], bits: Verdict) -> impl Iterator<Item = usize> {
    const RUN: usize = 64;
    let runs = verdicts.chunks(RUN).enumerate();
    // Nearly all are zero, and a whole run is tested in a few instructions.
    runs.filter(move |(_, run)| run.iter().fold(0, |all, verdict| all | verdict) & bits != 0).flat_map(
        move |(number, run)| (0..run.len()).filter(move |&at| run[at] & bits != 0).map(move |at| number * RUN + at),
    )
}

/// Where there are too few fans, the last is repeated.
#[repr(C, align(64))]
pub(in crate::kernel) struct Bundle {
    rows: [[Corner; MAX_LANES]; SMALL_FAN],
    pub points: [u32; MAX_LANES],
    size: usize,
}

impl Bundle {
    /// The first corner of each fan, then the second, and so on.
    #[inline(always)]
    pub(in crate::kernel) fn rows(&self) -> &[[Corner; MAX_LANES]] {
        &self.rows[..self.size]
    }

    /// Each lane and its point, without the repeats.
    #[inline(always)]
    pub(in crate::kernel) fn distinct_points<L: Lanes>(&self) -> impl Iterator<Item = (usize, usize)> {
        let lanes = (0..L::LANES).filter(|&lane| lane == 0 || self.points[lane] != self.points[lane - 1]);
        lanes.map(|lane| (lane, self.points[lane] as usize))
    }
}

/// One job's points.
pub(in crate::kernel) struct Bundles<'a> {
    pub current: Bundle,
    verdicts: &'a mut [Verdict],
    first: usize,
    /// Only the points with this verdict are taken.
    wanted: Verdict,
    taken: usize,
    /// For each size, the points that wait for others, and how many there are.
    waiting: [[u32; QUEUE]; SMALL_FAN + 1],
    counts: [u32; SMALL_FAN + 1],
    /// What is left of the queue that is being emptied.
    left: Range<usize>,
}

impl<'a> Bundles<'a> {
    /// The points from `first` that have this verdict.
    #[inline(always)]
    pub(in crate::kernel) fn new(first: usize, verdicts: &'a mut [Verdict], wanted: Verdict) -> Self {
        let current = Bundle { rows: [[Corner(0); MAX_LANES]; SMALL_FAN], points: [0; MAX_LANES], size: 0 };
        let waiting = [[0; QUEUE]; SMALL_FAN + 1];
        let counts = [0; SMALL_FAN + 1];
        Self { current, verdicts, first, wanted, taken: 0, waiting, counts, left: 0..0 }
    }

    /// Makes the next bundle the current one, unless there is none.
    #[inline(always)]
    pub(in crate::kernel) fn advance<L: Lanes>(&mut self, fans: Fans<'_>) -> bool {
        if self.left.is_empty() && !self.fill(fans.spans) {
            return false;
        }
        let bundle = &mut self.current;
        L::load(&self.waiting[bundle.size][self.left.start..]).store(&mut bundle.points);
        self.left.start += L::LANES;
        let mut starts = [0; MAX_LANES];
        (0..L::LANES).for_each(|lane| starts[lane] = fans.spans[bundle.points[lane] as usize][0] as usize);
        for (four, rows) in bundle.rows.as_chunks_mut::<4>().0[..bundle.size.div_ceil(4)].iter_mut().enumerate() {
            let loaded = L::from_items(
                // SAFETY: the first of the four is in the fan, and the corners are padded for the other three.
                #[inline(always)]
                |lane| unsafe { L::Quad::read(fans.corners.as_ptr().add(starts[lane] + 4 * four).cast()) },
            );
            (0..4).for_each(|row| loaded[row].store(&mut rows[row]));
        }
        true
    }

    /// Takes points until a queue is full or there are no more, and starts to empty a queue if any has points.
    #[inline(never)]
    fn fill(&mut self, spans: &[Span]) -> bool {
        let Some(size) = self.take_until_full(spans).or_else(|| self.counts.iter().position(|&count| count > 0)) else {
            return false;
        };
        let count = std::mem::take(&mut self.counts[size]) as usize;
        let queue = &mut self.waiting[size];
        let last = queue[count - 1];
        queue[count..].fill(last);
        (self.current.size, self.left) = (size, 0..count);
        true
    }

    #[inline(always)]
    fn take_until_full(&mut self, spans: &[Span]) -> Option<usize> {
        let first = self.first + self.taken;
        let wanted = self.wanted;
        let spans = &spans[first..];
        let verdicts = &mut self.verdicts[self.taken..];
        for (at, (&[start, end], verdict)) in spans.iter().zip(verdicts).enumerate() {
            if *verdict != wanted {
                continue;
            }
            let size = (end - start) as usize;
            if (1..=SMALL_FAN).contains(&size) {
                let count = self.counts[size];
                (self.waiting[size][count as usize % QUEUE], self.counts[size]) = ((first + at) as u32, count + 1);
                if count as usize + 1 == QUEUE {
                    self.taken += at + 1;
                    return Some(size);
                }
            } else if size > 0 {
                *verdict = !0;
            }
        }
        self.taken = self.verdicts.len();
        None
    }

    /// Gives a verdict to the current fans whose bits are set.
    #[inline(always)]
    pub(in crate::kernel) fn mark(&mut self, mut lanes: u32, verdict: Verdict) {
        while lanes != 0 {
            self.verdicts[self.current.points[lanes.trailing_zeros() as usize] as usize - self.first] |= verdict;
            lanes &= lanes - 1;
        }
    }
}

impl Fans<'_> {
    /// Shares the points out among jobs, and returns each point's verdict.
    pub(in crate::kernel) fn run_bundles<'a>(
        self,
        workspace: &mut Workspace<'a>,
        job: &(dyn Fn(&mut Bundles<'_>) + Sync),
    ) -> Result<&'a mut [Verdict]> {
        let verdicts = workspace.scratch.take(self.spans.len())?;
        workspace.jobs.run_slices(verdicts, POINT_GRAIN, &|first, verdicts| {
            verdicts.fill(0);
            job(&mut Bundles::new(first, verdicts, 0));
        });
        Ok(verdicts)
    }
}

/// Shares the points that have this verdict out among jobs.
pub(in crate::kernel) fn rerun_bundles(
    jobs: Jobs,
    verdicts: &mut [Verdict],
    wanted: Verdict,
    job: &(dyn Fn(&mut Bundles<'_>) + Sync),
) {
    jobs.run_slices(verdicts, POINT_GRAIN, &|first, verdicts| {
        if verdicts.contains(&wanted) {
            job(&mut Bundles::new(first, verdicts, wanted));
        }
    });
}
