//! Animation stacks, baked to keyframes that are joined by straight lines.

use std::collections::HashMap;
use std::hash::{BuildHasher, BuildHasherDefault, DefaultHasher};

use glam::DVec4;

use super::{channels, limited, number, refusal, vector};
use crate::Result;
use crate::animation::{Channel, Interpolation, Property, Transform};
use crate::model::Model;
use crate::model::arrays::{Budget, collected, push, reserve};

pub(super) fn read(scene: &ufbx::Scene, memory_limit: usize, budget: &mut Budget, model: &mut Model) -> Result<()> {
    for stack in &scene.anim_stacks {
        let options = ufbx::BakeOpts {
            temp_allocator: limited(memory_limit),
            result_allocator: limited(memory_limit),
            trim_start_time: true,
            key_reduction_enabled: true,
            key_reduction_rotation: true,
            ..Default::default()
        };
        let name = &*stack.element.name;
        let channels =
            ufbx::bake_anim(scene, &stack.anim, options).map_err(refusal).and_then(|baked| clip(scene, &baked, budget));
        let channels = channels.map_err(|error| error.within(format_args!("clip {name:?}")))?;
        if !channels.is_empty() {
            model.add_clip(name, compacted(channels, model));
        }
    }
    Ok(())
}

/// Exporters key every property of every bone. This drops the channels that only hold a node at rest, but for one if
/// the clip would be shorter without it, and lets the others share equal times.
fn compacted(mut channels: Vec<Channel>, model: &Model) -> Vec<Channel> {
    let end = |channel: &Channel| channel.times[channel.times.len() - 1];
    let rests =
        |channel: &Channel| model.nodes[channel.node].transform.as_ref().is_some_and(|rest| holds(channel, rest));
    let longest = channels.iter().max_by(|a, b| end(a).total_cmp(&end(b)).then(rests(b).cmp(&rests(a))));
    let longest = longest.map(|channel| (channel.node, channel.property));
    channels.retain(|channel| Some((channel.node, channel.property)) == longest || !rests(channel));
    let mut known = HashMap::new();
    for channel in &mut channels {
        let hash = BuildHasherDefault::<DefaultHasher>::new().hash_one(bytemuck::cast_slice::<_, u32>(&channel.times));
        let earlier = known.entry(hash).or_insert_with(|| channel.times.clone());
        if *earlier == channel.times {
            channel.times = earlier.clone();
        }
    }
    channels
}

/// Whether every key is the value at rest, as nearly as an f32 holds that.
fn holds(channel: &Channel, rest: &Transform) -> bool {
    let rest = match channel.property {
        Property::Translation => rest.translation.extend(0.0),
        Property::Scale => rest.scale.extend(0.0),
        Property::Rotation => rest.rotation.into(),
        Property::MorphWeights => return false,
    };
    let (slack, expected) = (rest.length() * 1e-6, rest.to_array().into_iter().take(channel.width()).cycle());
    channel.values.iter().zip(expected).all(|(&value, expected)| (f64::from(value) - expected).abs() <= slack)
}

fn clip(scene: &ufbx::Scene, baked: &ufbx::BakedAnim, budget: &mut Budget) -> Result<Vec<Channel>> {
    let mut clip = Vec::new();
    let mut add = |node: usize, property, width: usize, times: Vec<f64>, value: &dyn Fn(usize, usize) -> f64| {
        budget.spend(times.len() + 32, 4 + 4 * width)?;
        let (mut kept, mut values) = (Vec::<f32>::new(), Vec::new());
        for (key, time) in times.iter().map(|&time| time.max(0.0) as f32).enumerate() {
            // Of the keys before the start, or that an f32 cannot tell apart, the last counts.
            if kept.pop_if(|last| *last >= time).is_some() {
                values.truncate(values.len() - width);
            }
            push(&mut kept, time)?;
            reserve(&mut values, width)?;
            values.extend((0..width).map(|component| value(key, component) as f32));
        }
        let channel =
            Channel { node, property, interpolation: Interpolation::Linear, times: kept.into(), values: values.into() };
        if times.is_empty() { Ok(()) } else { channel.validate().and_then(|()| push(&mut clip, channel)) }
    };
    for node in &baked.nodes {
        let own = node.typed_id as usize;
        for (property, keys) in [(Property::Translation, &node.translation_keys), (Property::Scale, &node.scale_keys)] {
            add(own, property, 3, collected(keys.iter().map(|key| key.time))?, &|key, axis| {
                vector(keys[key].value)[axis]
            })?;
        }
        add(
            own,
            Property::Rotation,
            4,
            collected(node.rotation_keys.iter().map(|key| key.time))?,
            &|key, component| {
                let ufbx::Quat { x, y, z, w } = node.rotation_keys[key].value;
                DVec4::new(x, y, z, w).normalize_or(DVec4::W)[component]
            },
        )?;
    }

    let percents = baked.elements.iter().filter_map(|element| {
        let keys = element.props.iter().find(|property| property.name == "DeformPercent")?;
        Some((element.element_id, &*keys.keys)).filter(|entry| !entry.1.is_empty())
    });
    let percents: HashMap<_, _> = percents.collect();
    for (node, mesh) in
        scene.nodes.iter().filter(|_| !percents.is_empty()).filter_map(|node| Some((node, node.mesh.as_ref()?)))
    {
        let targets: Vec<_> =
            channels(mesh).map(|channel| (channel.weight, percents.get(&channel.element.element_id))).collect();
        // One channel holds the weights of all the targets, so it has a key wherever any of them does.
        let mut times =
            collected(targets.iter().filter_map(|target| target.1).flat_map(|keys| keys.iter().map(|key| key.time)))?;
        times.sort_by(f64::total_cmp);
        times.dedup();
        add(
            number(&node.element),
            Property::MorphWeights,
            targets.len(),
            collected(times.iter().copied())?,
            &|key, target| {
                let (at_rest, keys) = targets[target];
                keys.map_or(at_rest, |keys| ufbx::evaluate_baked_vec3(keys, times[key]).x / 100.0)
            },
        )?;
    }
    Ok(clip)
}
