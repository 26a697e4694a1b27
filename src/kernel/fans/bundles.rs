//! Fans of one size side by side, one in each lane, so that no loop ends at a fan's own size.
//!
//! A kernel finishes the ordinary fans this way, and marks the others for a slower pass that takes any fan.

use super::{Corner, Fans, GRAIN};
use crate::Result;
use crate::context::Workspace;
use crate::simd::MAX_LANES;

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
    taken: usize,
    /// For each size, the points that wait for others, and how many there are.
    waiting: [[u32; MAX_LANES]; SMALL_FAN + 1],
    counts: [usize; SMALL_FAN + 1],
}

impl Bundles<'_> {
    /// Makes the next bundle of this many lanes the current one, unless there is none.
    #[inline(never)]
    pub(in crate::kernel) fn advance(&mut self, lanes: usize) -> bool {
        let Some(size) = self.fill(lanes).or_else(|| self.counts.iter().position(|&count| count > 0)) else {
            return false;
        };
        let (count, bundle) = (std::mem::take(&mut self.counts[size]), &mut self.current);
        (bundle.size, bundle.points) = (size, self.waiting[size]);
        let last = bundle.points[count - 1];
        bundle.points[count..].fill(last);
        for (lane, &point) in bundle.points.iter().enumerate().take(lanes) {
            let fan = &self.fans.corners[self.fans.spans[point as usize][0] as usize..][..size];
            bundle.rows.iter_mut().zip(fan).for_each(|(row, &corner)| row[lane] = corner);
        }
        true
    }

    /// Takes points until there are enough of one size.
    #[inline(always)]
    fn fill(&mut self, lanes: usize) -> Option<usize> {
        let spans = &self.fans.spans[self.first..][..self.verdicts.len()];
        for (at, &[start, end]) in spans.iter().enumerate().skip(self.taken) {
            let size = (end - start) as usize;
            if (1..=SMALL_FAN).contains(&size) {
                self.waiting[size][self.counts[size] % MAX_LANES] = (self.first + at) as u32;
                self.counts[size] += 1;
                if self.counts[size] == lanes {
                    self.taken = at + 1;
                    return Some(size);
                }
            } else if size > 0 {
                self.verdicts[at] = !0;
            }
        }
        self.taken = spans.len();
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
    ) -> Result<&'a [Verdict]> {
        let verdicts = workspace.scratch.take(self.spans.len())?;
        workspace.jobs.run_slices(verdicts, GRAIN / 6, &|first, verdicts| {
            verdicts.fill(0);
            job(&mut Bundles {
                current: Bundle { rows: [[Corner(0); MAX_LANES]; SMALL_FAN], points: [0; MAX_LANES], size: 0 },
                fans: self,
                verdicts,
                first,
                taken: 0,
                waiting: [[0; MAX_LANES]; SMALL_FAN + 1],
                counts: [0; SMALL_FAN + 1],
            });
        });
        Ok(verdicts)
    }
}
