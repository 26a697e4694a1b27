//! Making a document's animations small.

use std::collections::{HashMap, HashSet};
use std::sync::Arc;

use super::channels::remove_unused_samplers;
use super::draft::Draft;
use super::nodes::NodeIds;
use super::track::Track;
use crate::animation::{self, Property};
use crate::buffer::arrays::{collected, repeated, try_collected};
use crate::io::gltf::accessor::Decoder;
use crate::io::gltf::json::Id;
use crate::io::gltf::numbers::{given, local_transform, real};
use crate::io::gltf::references::interpolation_of;
use crate::io::gltf::schema::{Accessor, Animation, Channel, Keyframes, Root};
use crate::model::budget::Budget;
use crate::model::data::Model;
use crate::model::packing::reach::Reach;
use crate::{ErrorKind, Result};

pub(super) fn reduce(draft: &mut Draft<'_>, model: &Model, ids: &[NodeIds]) -> Result<()> {
    if draft.root.animations.is_empty() {
        return Ok(());
    }
    let mut reaches = repeated(Reach { unit: 1.0, ..Reach::default() }, draft.root.nodes.len())?;
    for (ids, reach) in ids.iter().zip(model.reaches()?) {
        ids.own.into_iter().for_each(|node| reaches[node.at()] = reach);
    }
    let held = draft.source.views.iter().map(|bytes| bytes.len() as u64).sum();
    let decoder = Decoder { budget: Budget::new(held, 16), ..draft.decoder() };
    let mut reader = Reader { decoder, reaches, arrays: HashMap::new() };
    let mut animations = draft.root.animations.take();
    let tracks = try_collected(animations.iter().map(|animation| {
        try_collected(animation.channels.iter().map(|channel| reader.track(draft, animation, channel)))
    }))?;

    // A channel that holds a node at rest can go, unless another clip would leave the node elsewhere.
    let mut moved = HashSet::new();
    for (animation, tracks) in animations.iter().zip(&tracks) {
        for (channel, track) in animation.channels.iter().zip(tracks) {
            let target = channel.property().or(channel.weights_of("nodes").map(|it| (it.0, Property::MorphWeights)));
            if !track.as_ref().is_some_and(|track| is_at_rest(&draft.root, track)) {
                moved.try_reserve(1)?;
                moved.extend(target);
            }
        }
    }
    for (animation, tracks) in animations.iter_mut().zip(tracks) {
        rewrite(draft, animation, tracks, &moved)?;
    }
    draft.root.animations = animations.into();
    Ok(())
}

struct Reader<'a> {
    decoder: Decoder<'a>,
    reaches: Vec<Reach>,
    arrays: HashMap<Id, Arc<Vec<f32>>>,
}

impl Reader<'_> {
    /// `None` for a channel that is malformed, or that we do not understand. It stays as it is.
    fn track(&mut self, draft: &Draft<'_>, animation: &Animation, channel: &Channel) -> Result<Option<Track>> {
        let keyframes = channel.sampler.and_then(|sampler| animation.samplers.get(sampler.at()));
        let is_plain = |keyframes: &&Keyframes| {
            keyframes.rest.is_empty() && channel.rest.is_empty() && !animation.rest.has_extensions()
        };
        let Some((keyframes, (node, property))) = keyframes.filter(is_plain).zip(channel.property()) else {
            return Ok(None);
        };
        let Some((interpolation, &reach)) =
            interpolation_of(keyframes.interpolation.as_deref()).zip(self.reaches.get(node.at()))
        else {
            return Ok(None);
        };
        let mut decode = || {
            let times = self.array(draft, given(keyframes.input, "input")?)?;
            let values = self.array(draft, given(keyframes.output, "output")?)?;
            self.decoder.budget.spend(values.len() / 4, 1)?;
            let channel = animation::Channel { node: node.at(), property, interpolation, times, values };
            channel.validate().map(|()| channel)
        };
        match decode() {
            Ok(channel) => Ok(Some(Track::new(channel, reach))),
            Err(error) if error.kind() == ErrorKind::OutOfMemory => Err(error),
            Err(_) => Ok(None),
        }
    }

    fn array(&mut self, draft: &Draft<'_>, accessor: Id) -> Result<Arc<Vec<f32>>> {
        if let Some(known) = self.arrays.get(&accessor) {
            return Ok(known.clone());
        }
        let values = Arc::new(draft.new_floats(accessor)?.map_or_else(|| self.decoder.floats(accessor), Ok)?);
        self.arrays.try_reserve(1)?;
        self.arrays.insert(accessor, values.clone());
        Ok(values)
    }
}

fn is_at_rest(root: &Root, track: &Track) -> bool {
    let node = &root.nodes[track.channel.node.into()];
    let Ok(transform) = local_transform(node) else { return false };
    match track.channel.property {
        Property::Translation => track.is_near(&transform.translation.as_vec3().to_array()),
        Property::Rotation => track.is_near(&transform.rotation.as_quat().to_array()),
        Property::Scale => track.is_near(&transform.scale.as_vec3().to_array()),
        Property::MorphWeights => {
            let of_mesh = node.mesh.and_then(|mesh| root.meshes.get(mesh.at())).map(|mesh| &mesh.weights);
            let weights = of_mesh.filter(|_| node.weights.is_empty()).unwrap_or(&node.weights);
            let rest =
                (0..track.channel.width()).map(|target| weights.get(target).map_or(0.0, |weight| real(weight) as f32));
            track.is_near(&rest.collect::<Vec<_>>())
        }
    }
}

fn rewrite(
    draft: &mut Draft<'_>,
    animation: &mut Animation,
    tracks: Vec<Option<Track>>,
    moved: &HashSet<(Id, Property)>,
) -> Result<()> {
    let ends = |track: &Track| [track.channel.times[0], track.channel.times[track.channel.times.len() - 1]];
    let Some(whole) =
        tracks.iter().flatten().map(ends).reduce(|one, other| [one[0].min(other[0]), one[1].max(other[1])])
    else {
        return Ok(());
    };
    let is_needed = |track: &Track| moved.contains(&(track.channel.node.into(), track.channel.property));
    let is_constant = collected(
        tracks.iter().map(|track| track.as_ref().is_some_and(|it| !is_needed(it) || it.is_near(it.value(0)))),
    )?;
    // The clip keeps its length, through one channel that holds still if none that moves spans it.
    let moving = || tracks.iter().zip(&is_constant).filter(|entry| !entry.1).filter_map(|entry| entry.0.as_ref());
    let is_spanned = (0..2).all(|end| moving().any(|track| ends(track)[end] == whole[end]));
    let constants = || (0..tracks.len()).filter(|&at| is_constant[at]);
    let keeper = constants()
        .find(|&at| tracks[at].as_ref().is_some_and(is_needed))
        .or(constants().next())
        .filter(|_| !is_spanned);

    let mut samplers = HashMap::new();
    for (place, (mut channel, track)) in animation.channels.take().into_iter().zip(&tracks).enumerate() {
        if let Some(track) = track {
            let (times, keys) = if keeper == Some(place) && whole[0] < whole[1] {
                (whole.to_vec(), Some(vec![0, 0]))
            } else if keeper != Some(place) && !is_needed(track) {
                continue;
            } else if is_constant[place] {
                (vec![whole[0]], Some(vec![0]))
            } else if let Some(keys) = track.fewer_keys()? {
                (collected(keys.iter().map(|&key| track.channel.times[key]))?, Some(keys))
            } else {
                (collected(track.channel.times.iter().copied())?, None)
            };
            let input = Some(draft.add_times(&times)?);
            let output = Some(draft.add(Accessor::default(), track.items(keys.as_deref(), draft.packing.compress)?)?);
            let old = &animation.samplers[channel.sampler.unwrap_or_default()];
            let interpolation = old.interpolation.clone().filter(|_| !is_constant[place]);
            samplers.try_reserve(1)?;
            let key = (input, output, interpolation.clone());
            let sampler = match samplers.get(&key) {
                Some(&known) => known,
                None => animation.samplers.add(Keyframes { input, output, interpolation, ..Keyframes::default() })?,
            };
            samplers.insert(key, sampler);
            channel.sampler = Some(sampler);
        }
        animation.channels.add(channel)?;
    }
    remove_unused_samplers(animation)
}
