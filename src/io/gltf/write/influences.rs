//! Joints and weights as glTF allows them: the weights are positive, add up to one, and name each joint once.

use std::borrow::Cow;

use super::repair::Prepared;
use crate::Result;
use crate::buffer::arrays::{extend, with_capacity};
use crate::buffer::{Attribute, Format};
use crate::io::gltf::semantics::kind_and_set;
use crate::warning::{WarningKind, Warnings};

#[derive(Clone, Copy, PartialEq)]
struct Influence {
    joint: u32,
    weight: f64,
}

/// Repairs them for a skeleton of `joint_count`, and makes the weights bytes if `quantize` says so.
pub(super) fn settle(
    attributes: &mut Prepared<'_>,
    joint_count: usize,
    quantize: bool,
    warnings: &mut Warnings,
) -> Result<()> {
    let place = |kind, set| attributes.iter().position(|entry| kind_and_set(&entry.0) == (kind, set));
    let sets: Vec<_> = (0..u8::MAX).map_while(|set| Some([place("JOINTS", set)?, place("WEIGHTS", set)?])).collect();
    let Some(&[_, first]) = sets.first() else { return Ok(()) };
    let len = attributes[first].1.len();
    let held = attributes[first].1.format();
    let format = if quantize { Format::Unorm8 } else { held };

    let views: Vec<_> = sets.iter().map(|set| set.map(|at| attributes[at].1.view())).collect();
    let mut changed = Vec::new();
    let mut influences = with_capacity(4 * sets.len())?;
    let mut is_repaired = false;
    for vertex in 0..len {
        influences.clear();
        for [joints, weights] in views.iter().map(|set| set.each_ref().map(|view| view.stream())) {
            influences.extend(
                (0..4).map(|at| Influence { joint: joints.bits(vertex, at), weight: weights.get_f64(vertex, at) }),
            );
        }
        let needs_repair = repair(&mut influences, joint_count, steps(held));
        is_repaired |= needs_repair;
        if quantize {
            influences.sort_by(|a, b| b.weight.total_cmp(&a.weight));
        }
        if needs_repair || quantize {
            normalize(&mut influences, steps(format));
            influences.iter_mut().filter(|it| it.weight == 0.0).for_each(|unused| unused.joint = 0);
            extend(&mut changed, influences.iter().map(|it| (vertex as u32, it.joint, it.weight as f32)))?;
        }
    }
    drop(views);
    if is_repaired {
        warnings.add(
            WarningKind::Repaired,
            "glTF needs joint weights that add up to 1, on joints that exist, so some were repaired",
        );
    }
    if changed.is_empty() { Ok(()) } else { rewrite(attributes, &sets, &changed, quantize) }
}

/// `sets` has the places of each set's joints and weights. `changed` has a vertex, a joint and a weight for each influence
/// of some vertices, and of all if they are quantized.
fn rewrite(
    attributes: &mut Prepared<'_>,
    sets: &[[usize; 2]],
    changed: &[(u32, u32, f32)],
    quantize: bool,
) -> Result<()> {
    let weights = &attributes[sets[0][1]].1;
    let len = weights.len();
    let format = if quantize { Format::Unorm8 } else { weights.format() };
    let are_few = quantize && changed.iter().all(|change| change.1 <= u8::MAX.into());
    for (set, places) in sets.iter().enumerate() {
        let formats = [if are_few { Format::U8 } else { attributes[places[0]].1.format() }, format];
        for (is_weight, (&place, format)) in [false, true].into_iter().zip(places.iter().zip(formats)) {
            let mut copy = Attribute::zeroed(len, 4, format)?;
            if !quantize {
                copy.copy_from(attributes[place].1.view().stream())?;
            }
            copy.write(|mut items| {
                for vertex in changed.chunks_exact(4 * sets.len()) {
                    for (at, &(vertex, joint, weight)) in vertex[4 * set..][..4].iter().enumerate() {
                        items.set(vertex as usize, at, if is_weight { weight } else { joint as f32 });
                    }
                }
            });
            attributes[place].1 = Cow::Owned(copy);
        }
    }
    Ok(())
}

/// The steps in a whole, for integer weights.
fn steps(format: Format) -> Option<f64> {
    match format {
        Format::Unorm8 => Some(255.0),
        Format::Unorm16 => Some(65535.0),
        _ => None,
    }
}

/// Mends all but the sum, and returns whether anything is wrong. A vertex with no weight follows its first joint.
fn repair(influences: &mut [Influence], joint_count: usize, steps: Option<f64>) -> bool {
    let mut changed = false;
    for at in 0..influences.len() {
        let Influence { joint, weight } = influences[at];
        let earlier = influences[..at].iter().position(|other| other.joint == joint && other.weight > 0.0);
        if joint as usize >= joint_count {
            influences[at] = Influence { joint: 0, weight: 0.0 };
            changed = true;
        } else if weight < 0.0 || weight > 0.0 && earlier.is_some() {
            earlier.into_iter().for_each(|earlier| influences[earlier].weight += weight.max(0.0));
            influences[at].weight = 0.0;
            changed = true;
        }
    }
    let sum: f64 = influences.iter().map(|influence| influence.weight).sum();
    let used = influences.iter().filter(|influence| influence.weight > 0.0).count() as f64;
    if used == 0.0 {
        influences[0].weight = 1.0;
    }
    changed || (sum - 1.0).abs() > steps.map_or(1.5e-7 * used, |steps| 0.5 / steps)
}

/// Integer weights are rounded to the nearest step, and the greatest takes what is left. A vertex strays by each of the
/// others' errors times the distance to where that joint would put it, so those are kept the smallest.
fn normalize(influences: &mut [Influence], steps: Option<f64>) {
    let sum: f64 = influences.iter().map(|influence| influence.weight).sum();
    influences.iter_mut().for_each(|influence| influence.weight /= sum);
    let Some(steps) = steps else { return };
    influences.iter_mut().for_each(|influence| influence.weight = (influence.weight * steps).round());
    let left = steps - influences.iter().map(|influence| influence.weight).sum::<f64>();
    // With very many influences, one alone may have too little to give.
    for _ in 0..left.abs() as usize {
        if let Some(greatest) = influences.iter_mut().rev().max_by(|a, b| a.weight.total_cmp(&b.weight)) {
            greatest.weight += left.signum();
        }
    }
    influences.iter_mut().for_each(|influence| influence.weight /= steps);
}
