//! Adding the clips that the document does not have.

use std::collections::HashMap;
use std::sync::Arc;

use super::draft::Draft;
use super::items::Items;
use super::meshes::target_count;
use super::nodes::NodeIds;
use crate::Result;
use crate::animation::{self, Property, Transform};
use crate::buffer::arrays::collected;
use crate::error::ensure;
use crate::io::gltf::json::Id;
use crate::io::gltf::numbers::{local_transform, numbers};
use crate::io::gltf::references::{INTERPOLATIONS, PROPERTIES};
use crate::io::gltf::schema::{Accessor, Animation, Channel, Keyframes, Node, Target};
use crate::model::data::Model;
use crate::warning::WarningKind;

pub(super) fn add_clips(draft: &mut Draft<'_>, model: &Model, ids: &[NodeIds]) -> Result<()> {
    let mut inputs = HashMap::new();
    for clip in model.clips.iter().skip(draft.source.root.animations.len()) {
        let mut animation = Animation { name: Some(clip.name().into()), ..Animation::default() };
        for channel in clip.channels.iter() {
            let targets = targets(draft, channel, &ids[channel.node])?;
            if targets == [None; 2] {
                let message = "dropped animated morph weights that do not match their mesh's targets";
                draft.warnings.add(WarningKind::Dropped, message);
                continue;
            }
            let key = Arc::as_ptr(&channel.times);
            let input = inputs.get(&key).map_or_else(|| add_times(draft, &channel.times), |&known| Ok(known))?;
            inputs.try_reserve(1)?;
            inputs.insert(key, input);
            let components = if channel.property == Property::MorphWeights { 1 } else { channel.width() };
            let output = draft.add(Accessor::default(), Items::floats(&channel.values, components)?)?;
            let interpolation =
                INTERPOLATIONS.iter().find(|entry| entry.1 == channel.interpolation).map(|entry| entry.0.into());
            let keyframes =
                Keyframes { input: Some(input), output: Some(output), interpolation, ..Keyframes::default() };
            let sampler = Some(animation.samplers.add(keyframes)?);
            for node in targets.into_iter().filter(Option::is_some) {
                let path = PROPERTIES.iter().find(|entry| entry.1 == channel.property).map(|entry| entry.0.into());
                let target = Target { node, path, ..Target::default() };
                animation.channels.add(Channel { sampler, target, ..Channel::default() })?;
            }
        }
        match animation.channels.is_empty() {
            true => draft.warnings.dropped(format_args!("the empty clip {:?}", clip.name()), "glTF"),
            false => drop(draft.root.animations.add(animation)?),
        }
    }
    Ok(())
}

/// The nodes that a channel is to animate.
fn targets(draft: &mut Draft<'_>, channel: &animation::Channel, ids: &NodeIds) -> Result<[Option<Id>; 2]> {
    let root = &mut draft.root;
    if channel.property == Property::MorphWeights {
        let fits =
            |&node: &Id| root.nodes[node].mesh.is_some_and(|mesh| target_count(&root.meshes[mesh]) == channel.width());
        return Ok(ids.holders.map(|holder| holder.filter(fits)));
    }
    // A node that is animated has no matrix.
    if let Some(node) = ids.own.map(|node| &mut root.nodes[node]).filter(|node| !node.matrix.is_empty()) {
        let Transform { translation, rotation, scale } = local_transform(node)?;
        let [translation, scale] = [translation, scale].map(|vector| numbers(vector.to_array()));
        *node = Node {
            translation,
            rotation: numbers(rotation.to_array()),
            scale,
            matrix: Default::default(),
            ..std::mem::take(node)
        };
    }
    Ok([ids.own, None])
}

/// glTF's times start at zero or later, and each is greater than the last.
fn add_times(draft: &mut Draft<'_>, times: &[f32]) -> Result<Id> {
    let mut least = 0.0_f32;
    let times = collected(times.iter().map(|&time| {
        let time = if time > least { time } else { least };
        least = time.next_up();
        time
    }))?;
    ensure!(times.last().is_some_and(|last| last.is_finite()), Argument, "a keyframe's time is too large");
    draft.add_times(&times)
}
