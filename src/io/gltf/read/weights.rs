//! Morph weights that `KHR_animation_pointer` animates one by one, as the one channel that a clip has for a node.

use crate::Result;
use crate::animation::{Channel, Interpolation};
use crate::buffer::arrays::{push, with_capacity};
use crate::error::{ensure, error};
use crate::model::budget::Budget;

/// How many straight pieces stand for a spline between two keys.
const SPLINE_PIECES: usize = 16;

/// Each piece sets one weight or else all, and a later one wins. The others stay at `rest`.
pub(super) fn joined(
    mut pieces: Vec<(Option<usize>, Channel)>,
    targets: usize,
    rest: &[f32],
    budget: &mut Budget,
) -> Result<Channel> {
    if let Some((_, whole)) = pieces.pop_if(|last| last.0.is_none()) {
        return Ok(whole);
    }
    let mut times = Vec::new();
    for (weight, channel) in &pieces {
        let fits = weight.map_or(channel.width() == targets, |weight| weight < targets && channel.width() == 1);
        ensure!(fits, Parse, "it does not fit a mesh of {targets} morph targets");
        budget.spend(channel.times.len(), 4 * SPLINE_PIECES)?;
        push(&mut times, channel.times[0])?;
        for span in channel.times.windows(2) {
            match channel.interpolation {
                Interpolation::Linear => {}
                Interpolation::Step => push(&mut times, span[1].next_down().max(span[0]))?,
                Interpolation::Cubic => (1..SPLINE_PIECES).try_for_each(|piece| {
                    push(&mut times, span[0] + (span[1] - span[0]) * (piece as f32 / SPLINE_PIECES as f32))
                })?,
            }
            push(&mut times, span[1])?;
        }
    }
    times.sort_unstable_by(f32::total_cmp);
    times.dedup();
    budget.spend(times.len(), 4 * (targets + pieces.len()))?;
    let mut values = with_capacity(times.len() * targets)?;
    for &time in &times {
        let row = values.len();
        values.extend((0..targets).map(|target| rest.get(target).copied().unwrap_or_default()));
        for (weight, channel) in &pieces {
            let sample = channel.at(time);
            let set = values[row + weight.unwrap_or(0)..].iter_mut().take(channel.width());
            set.enumerate().for_each(|(component, value)| *value = sample.component(component) as f32);
        }
    }
    let (_, first) = pieces.first().ok_or_else(|| error!(Parse, "it has no keyframes"))?;
    let channel =
        Channel { interpolation: Interpolation::Linear, times: times.into(), values: values.into(), ..*first };
    channel.validate().map(|()| channel)
}
