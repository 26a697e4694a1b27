//! A vertex's joints and weights, which a geometry holds in sets of four.

use glam::Vec4;

use crate::Result;
use crate::buffer::arrays::{push, repeated};
use crate::buffer::{Attribute, Format};
use crate::geometry::{Geometry, SKIN_INDEX, SKIN_WEIGHT};

/// The kernels take eight influences.
pub(crate) const MAX_SETS: usize = 2;

/// The names of the attributes that hold a set's joints and weights.
pub(crate) fn set_names(set: usize) -> [String; 2] {
    [SKIN_INDEX, SKIN_WEIGHT].map(|name| if set == 0 { name.into() } else { format!("{name}{set}") })
}

/// The joints and the weights of each set, up to the first that is missing.
pub(crate) fn sets(geometry: &Geometry) -> impl Iterator<Item = [&Attribute; 2]> {
    (0..).map_while(|set| {
        let [joints, weights] = set_names(set).map(|name| geometry.required(&name).ok());
        Some([joints?, weights?])
    })
}

/// The joints that some vertex gives a weight, in order.
pub(crate) fn weighted_joints(geometry: &Geometry) -> Result<Vec<u32>> {
    let mut found = Vec::new();
    for [joints, weights] in sets(geometry).map(|set| set.map(Attribute::view)) {
        let mut before = [None; 4];
        for vertex in 0..geometry.vertex_count() {
            let influences = joints.stream().item::<4>(vertex).into_iter().zip(weights.stream().item::<4>(vertex));
            for ((joint, _), before) in influences.zip(&mut before).filter(|entry| entry.0.1 != 0.0) {
                // Neighbours mostly have the same joints.
                if before.replace(joint) != Some(joint) {
                    push(&mut found, joint.round() as u32)?;
                }
            }
        }
    }
    found.sort_unstable();
    found.dedup();
    Ok(found)
}

/// Each vertex's weights added up, since not every file makes that one.
pub(crate) fn weight_totals(geometry: &Geometry) -> Result<Vec<f32>> {
    let mut totals = repeated(0.0, geometry.vertex_count())?;
    for weights in sets(geometry).map(|set| set[1].view()) {
        let sum = |vertex| Vec4::from(weights.stream().item(vertex)).element_sum();
        totals.iter_mut().enumerate().for_each(|(vertex, total)| *total += sum(vertex));
    }
    Ok(totals)
}

/// Keeps each vertex's eight heaviest influences, scaled to the sum that all had. Returns how many vertices lost some.
pub(crate) fn keep_heaviest(geometry: &mut Geometry) -> Result<usize> {
    let views = sets(geometry).map(|set| set.map(Attribute::view)).collect::<Vec<_>>();
    let len = geometry.vertex_count();
    let count = views.len();
    if count <= MAX_SETS {
        return Ok(0);
    }
    let new_set =
        || Result::<_>::Ok([Attribute::zeroed(len, 4, Format::U16)?, Attribute::zeroed(len, 4, Format::F32)?]);
    let mut kept: [[Attribute; 2]; MAX_SETS] = [new_set()?, new_set()?];
    let mut influences = Vec::<(f32, f32)>::new();
    let mut reduced = 0;
    for vertex in 0..len {
        influences.clear();
        for [joints, weights] in &views {
            let pairs = joints.stream().item::<4>(vertex).into_iter().zip(weights.stream().item::<4>(vertex));
            influences.extend(pairs.filter(|influence| influence.1 > 0.0));
        }
        influences.sort_by(|a, b| b.1.total_cmp(&a.1));
        let sum = |influences: &[(f32, f32)]| influences.iter().map(|influence| influence.1).sum::<f32>();
        let total = sum(&influences);
        reduced += usize::from(influences.len() > 4 * MAX_SETS);
        influences.truncate(4 * MAX_SETS);
        let scale = total / sum(&influences);
        for (at, &(joint, weight)) in influences.iter().enumerate() {
            let [joints, weights] = &mut kept[at / 4];
            joints.set_component(vertex, at % 4, joint)?;
            weights.set_component(vertex, at % 4, weight * scale)?;
        }
    }
    drop(views);
    (MAX_SETS..count).flat_map(set_names).for_each(|name| drop(geometry.remove_attribute(&name)));
    for (name, attribute) in (0..MAX_SETS).flat_map(set_names).zip(kept.into_iter().flatten()) {
        geometry.set_attribute(&name, attribute);
    }
    Ok(reduced)
}
