//! The moments of a take at which its curves bend or jump.

use ufbx::{ExtrapolationMode, Interpolation};

use crate::Result;
use crate::buffer::arrays::push;
use crate::model::budget::Budget;

/// The most degrees by which an angle changes from one moment to the next, so that no turn goes unseen.
const MAX_TURN: f64 = 30.0;

/// A take's start and end, in the file's seconds.
#[derive(Clone, Copy)]
pub(super) struct Span {
    pub start: f64,
    pub end: f64,
}

impl Span {
    /// The least step from `time` that a clip's f32 seconds still tell apart.
    pub fn instant(self, time: f64) -> f64 {
        ((time - self.start) * 3e-7).max(1e-5)
    }
}

#[derive(Clone, Copy)]
pub(super) struct Curve<'a> {
    pub keys: &'a ufbx::AnimCurve,
    pub is_angle: bool,
}

/// In order, from the span's start to its end.
pub(super) fn of(curves: &[Curve<'_>], span: Span, budget: &mut Budget) -> Result<Vec<f64>> {
    let mut times = vec![span.start, span.end];
    for curve in curves {
        add_keys(curve.keys, span, &mut times, budget)?;
    }
    times.sort_unstable_by(f64::total_cmp);
    times.dedup_by(|later, earlier| *later - *earlier < span.instant(*earlier) / 2.0);
    let mut moments = vec![span.start];
    for pair in times.windows(2) {
        let turn = |curve: &Curve<'_>| {
            (ufbx::evaluate_curve(curve.keys, pair[1], 0.0) - ufbx::evaluate_curve(curve.keys, pair[0], 0.0)).abs()
        };
        budget.spend(curves.len(), 8)?;
        let degrees = curves.iter().filter(|curve| curve.is_angle).map(turn).fold(0.0, f64::max);
        let seconds = pair[1] - pair[0];
        let steps = (degrees / MAX_TURN).ceil().min(seconds / span.instant(pair[1]) / 2.0) as usize;
        budget.spend(steps, 64)?;
        for step in 1..steps {
            push(&mut moments, pair[0] + seconds * step as f64 / steps as f64)?;
        }
        push(&mut moments, pair[1])?;
    }
    Ok(moments)
}

fn add_keys(curve: &ufbx::AnimCurve, span: Span, times: &mut Vec<f64>, budget: &mut Budget) -> Result<()> {
    let keys = &*curve.keyframes;
    let (Some(first), Some(last)) = (keys.first(), keys.last()) else { return Ok(()) };
    let period = last.time - first.time;
    // A curve's own keys are round 0, and it repeats in the rounds before and after.
    let round_at = |time: f64, beyond: &ufbx::Extrapolation| {
        let repeats = period > 0.0 && !matches!(beyond.mode, ExtrapolationMode::Constant | ExtrapolationMode::Slope);
        let most = if beyond.repeat_count < 0 { i64::MAX } else { beyond.repeat_count.into() };
        if repeats { (((time - first.time) / period).floor() as i64).clamp(-most, most) } else { 0 }
    };
    let beyond = |is_before| if is_before { &curve.pre_extrapolation } else { &curve.post_extrapolation };
    let [from, to] = [span.start, span.end].map(|time| round_at(time, beyond(time < first.time)));
    budget.spend((to.abs_diff(from) as usize).saturating_mul(keys.len()), 256)?;
    budget.spend(keys.len(), 8)?;
    let holds = |pair: &[ufbx::Keyframe]| {
        pair[0].value != pair[1].value
            && matches!(pair[0].interpolation, Interpolation::ConstantPrev | Interpolation::ConstantNext)
    };
    for round in from..=to {
        let is_mirrored = round % 2 != 0 && beyond(round < 0).mode == ExtrapolationMode::Mirror;
        for (at, key) in keys.iter().enumerate() {
            let within = if is_mirrored { last.time - key.time + first.time } else { key.time };
            let time = within + round as f64 * period;
            let restarts = from != to && (at == 0 || at + 1 == keys.len());
            let jumps = restarts || keys[at.saturating_sub(1)..keys.len().min(at + 2)].windows(2).any(holds);
            let sides: &[f64] = if jumps { &[-1.0, 0.0, 1.0] } else { &[0.0] };
            let near = sides.iter().map(|side| time + side * span.instant(time));
            near.filter(|&time| span.start < time && time < span.end).try_for_each(|time| push(times, time))?;
        }
    }
    Ok(())
}
