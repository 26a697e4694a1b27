//! Keyframes, joined by straight lines, that stay within a tolerance of any motion.

use glam::DQuat;

use super::moments::Span;
use crate::Result;
use crate::animation::{Channel, Interpolation, Property};
use crate::buffer::arrays::{collected, push, repeated, reserve};
use crate::error::ensure;
use crate::model::budget::Budget;

/// One property among the numbers that a motion gives.
pub(super) struct Track {
    pub property: Property,
    pub numbers: std::ops::Range<usize>,
    /// In the property's own unit, or in radians.
    pub tolerance: f64,
}

impl Track {
    /// Whether `value` is within half the tolerance of the point that is `share` of the way between two keys. Half
    /// goes to sampling and half to the dropping of keys.
    fn fits(&self, ends: [&[f64]; 2], share: f64, value: &[f64]) -> bool {
        let [from, to, value] = [ends[0], ends[1], value].map(|sample| &sample[self.numbers.clone()]);
        let slack = self.tolerance / 2.0;
        if self.property == Property::Rotation {
            let [from, to, value] = [from, to, value].map(DQuat::from_slice);
            let drawn = from.slerp(to, share);
            // Near half a turn, rounding would choose the way round.
            return from.dot(to).abs() > 0.5 && (drawn - value).length().min((drawn + value).length()) <= slack / 2.0;
        }
        let errors = from
            .iter()
            .zip(to)
            .zip(value)
            .map(|((from, to), value)| (from + (to - from) * share - value).abs() - value.abs() * 1e-7);
        errors.fold(0.0, f64::max) <= slack
    }
}

/// A motion's numbers at enough moments.
pub(super) struct Samples {
    span: Span,
    width: usize,
    times: Vec<f64>,
    values: Vec<f64>,
}

impl Samples {
    /// `moments` has every bend and jump. Between them, spans are cut in three until the tracks fit at both cuts.
    pub fn of(
        motion: impl Fn(f64, &mut [f64]),
        tracks: &[Track],
        moments: &[f64],
        span: Span,
        budget: &mut Budget,
    ) -> Result<Self> {
        let width = tracks.last().map_or(0, |track| track.numbers.end);
        let mut samples = Self { span, width, times: Vec::new(), values: Vec::new() };
        // The samples still to be reached, with the next one last. Each is its numbers and then its time.
        let mut ahead = Vec::new();
        let mut add = |ahead: &mut Vec<f64>, time: f64| {
            budget.spend(width + 4, 8)?;
            let start = ahead.len();
            reserve(ahead, width + 1)?;
            ahead.resize(start + width + 1, time);
            motion(time, &mut ahead[start..start + width]);
            let is_finite = ahead[start..].iter().all(|&value| (value as f32).is_finite());
            ensure!(is_finite, Parse, "a keyframe is not finite");
            Ok(())
        };
        for &moment in moments {
            add(&mut ahead, moment)?;
            while let Some(next) = ahead.len().checked_sub(width + 1) {
                let to = ahead[next + width];
                if let Some(&from) = samples.times.last().filter(|&&from| to - from > 3.0 * span.instant(to)) {
                    let shares = [2.0 / 3.0, 1.0 / 3.0];
                    shares.iter().try_for_each(|share| add(&mut ahead, from + (to - from) * share))?;
                    let ends = [samples.at(samples.times.len() - 1), &ahead[next..]];
                    let mut cuts = ahead[next + width + 1..].chunks(width + 1).zip(shares);
                    if !cuts.all(|(cut, share)| tracks.iter().all(|track| track.fits(ends, share, cut))) {
                        continue;
                    }
                }
                push(&mut samples.times, to)?;
                reserve(&mut samples.values, width)?;
                samples.values.extend_from_slice(&ahead[next..next + width]);
                ahead.truncate(next);
            }
        }
        Ok(samples)
    }

    fn at(&self, sample: usize) -> &[f64] {
        &self.values[sample * self.width..][..self.width]
    }

    /// Whether the track keeps to these numbers all the while.
    pub fn holds(&self, track: &Track, rest: &[f64]) -> bool {
        let strict =
            Track { property: track.property, numbers: track.numbers.clone(), tolerance: track.tolerance / 16.0 };
        (0..self.times.len()).all(|sample| strict.fits([rest, rest], 0.0, self.at(sample)))
    }

    pub fn channel(&self, track: &Track, node: usize) -> Result<Channel> {
        let kept = self.needed(track)?;
        let width = track.numbers.len();
        let mut values = repeated(0.0, kept.len() * width)?;
        let mut previous = DQuat::IDENTITY;
        for (key, &sample) in values.chunks_mut(width).zip(&kept) {
            let numbers = &self.at(sample)[track.numbers.clone()];
            let mut sign = 1.0;
            if track.property == Property::Rotation {
                // Some players go the long way between quaternions of opposite signs.
                sign = previous.dot(DQuat::from_slice(numbers)).signum();
                previous = DQuat::from_slice(numbers) * sign;
            }
            key.iter_mut().zip(numbers).for_each(|(own, number)| *own = (number * sign) as f32);
        }
        let times = collected(kept.iter().map(|&sample| (self.times[sample] - self.span.start) as f32))?;
        let channel = Channel {
            node,
            property: track.property,
            interpolation: Interpolation::Linear,
            times: times.into(),
            values: values.into(),
        };
        channel.validate().map(|()| channel)
    }

    /// From each key, the next is as far as a straight line reaches, which doubling and then halving finds.
    fn needed(&self, track: &Track) -> Result<Vec<usize>> {
        let count = self.times.len();
        let reaches = |from: usize, to: usize| {
            let share = |sample: usize| (self.times[sample] - self.times[from]) / (self.times[to] - self.times[from]);
            to < count
                && (from + 1..to).all(|sample| track.fits([self.at(from), self.at(to)], share(sample), self.at(sample)))
        };
        let mut kept = vec![0];
        while let Some(&from) = kept.last().filter(|&&from| from + 1 < count) {
            let mut step = 1;
            while reaches(from, from + 2 * step) {
                step *= 2;
            }
            let mut to = from + step;
            while step > 1 {
                step /= 2;
                to += if reaches(from, to + step) { step } else { 0 };
            }
            push(&mut kept, to)?;
        }
        Ok(kept)
    }
}
