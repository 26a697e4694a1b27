//! Fans of one size side by side, one in each lane, so that no loop ends at a fan's own size.
//!
//! A kernel finishes the ordinary fans this way, and marks the others for a slower pass that takes any fan.

use super::{Corner, Fans, GRAIN};
use crate::Result;
use crate::context::Workspace;
use crate::simd::{Lanes, MAX_LANES};

/// The most corners of a fan in a bundle.
pub(in crate::kernel) const SMALL_FAN: usize = 16;

/// Zero for a point that is finished. The rest is the kernel's to define, and a large fan has every bit.
pub(in crate::kernel) type Verdict = u8;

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
}

/// One job's points.
pub(in crate::kernel) struct Bundles<'a> {
    pub current: Bundle,
    fans: Fans<'a>,
    verdicts: &'a mut [Verdict],
    first: usize,
    /// Only the points with this verdict are taken.
    wanted: Verdict,
    taken: usize,
    /// For each size, the points that wait for others, and how many there are.
    waiting: [[u32; MAX_LANES]; SMALL_FAN + 1],
    counts: [u8; SMALL_FAN + 1],
}

impl<'a> Bundles<'a> {
    /// The points from `first` that have this verdict.
    #[inline(always)]
    pub(in crate::kernel) fn new(fans: Fans<'a>, first: usize, verdicts: &'a mut [Verdict], wanted: Verdict) -> Self {
        let current = Bundle { rows: [[Corner(0); MAX_LANES]; SMALL_FAN], points: [0; MAX_LANES], size: 0 };
        let (waiting, counts) = ([[0; MAX_LANES]; SMALL_FAN + 1], [0; SMALL_FAN + 1]);
        Self { current, fans, verdicts, first, wanted, taken: 0, waiting, counts }
    }

    /// Makes the next bundle the current one, unless there is none.
    #[inline(always)]
    pub(in crate::kernel) fn advance<L: Lanes>(&mut self) -> bool {
        let Some(size) = self.fill(L::LANES) else { return false };
        let (count, bundle) = (usize::from(std::mem::take(&mut self.counts[size])), &mut self.current);
        (bundle.size, bundle.points) = (size, self.waiting[size]);
        if count < L::LANES {
            let last = bundle.points[count - 1];
            bundle.points[count..].fill(last);
        }
        let mut starts = [0; MAX_LANES];
        (0..L::LANES).for_each(|lane| starts[lane] = self.fans.spans[bundle.points[lane] as usize][0] as usize);
        for (place, row) in bundle.rows[..size].iter_mut().enumerate() {
            let corners = &self.fans.corners[place..];
            (0..L::LANES).for_each(|lane| row[lane] = corners[starts[lane]]);
        }
        true
    }

    /// Takes points until there are enough of one size, or no more, and returns the size that is next.
    #[inline(never)]
    fn fill(&mut self, lanes: usize) -> Option<usize> {
        let (first, spans) = (self.first + self.taken, &self.fans.spans[self.first + self.taken..]);
        for ((point, &[start, end]), verdict) in (first..).zip(spans).zip(&mut self.verdicts[self.taken..]) {
            let size = (end - start) as usize;
            if *verdict != self.wanted || size == 0 {
            } else if size > SMALL_FAN {
                *verdict = !0;
            } else {
                let count = usize::from(self.counts[size]);
                (self.waiting[size][count % MAX_LANES], self.counts[size]) = (point as u32, count as u8 + 1);
                if count + 1 == lanes {
                    self.taken = point + 1 - self.first;
                    return Some(size);
                }
            }
        }
        self.taken = self.verdicts.len();
        self.counts.iter().position(|&count| count > 0)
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
        workspace.jobs.run_slices(verdicts, GRAIN / 6, &|first, verdicts| {
            verdicts.fill(0);
            job(&mut Bundles::new(self, first, verdicts, 0));
        });
        Ok(verdicts)
    }
}
