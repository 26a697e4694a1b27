//! Reading animations into clips.

use std::collections::{BTreeMap, HashMap};
use std::sync::Arc;

use super::weights;
use crate::animation::{Channel, Property};
use crate::buffer::arrays::{push, repeated};
use crate::error::error;
use crate::io::gltf::accessor::Decoder;
use crate::io::gltf::json::Id;
use crate::io::gltf::numbers::{given, local_transform};
use crate::io::gltf::references::interpolation_of;
use crate::io::gltf::schema::{self, Animation};
use crate::model::data::Model;
use crate::warning::WarningKind;
use crate::{Error, ErrorKind, Result};

/// Adds a clip for each animation. `places` has the model's node for each of the document's, if there is one.
pub(super) fn read(decoder: &mut Decoder<'_>, places: &[Option<usize>], model: &mut Model) -> Result<()> {
    let root = decoder.root;
    // A node's own weights count before its mesh's.
    let mut followers = repeated(Vec::new(), if root.animations.is_empty() { 0 } else { root.meshes.len() })?;
    for (node, &place) in root.nodes.iter().zip(places).filter(|entry| entry.0.weights.is_empty()) {
        if let Some((list, place)) = node.mesh.and_then(|mesh| followers.get_mut(mesh.at())).zip(place) {
            push(list, place)?;
        }
    }
    let mut reader = Reader { decoder, places, followers, arrays: HashMap::new(), skipped: 0, first_cause: None };
    for (number, animation) in root.animations.iter().enumerate() {
        let channels = reader.channels(animation, model)?;
        if let Some(cause) = reader.first_cause.take() {
            let skipped = std::mem::take(&mut reader.skipped);
            let message = format!("skipped {skipped} of the channels of animations[{number}]; the first: {cause}");
            model.warnings.add(WarningKind::Undrawn, message);
        }
        model.add_clip(animation.name.as_deref().unwrap_or_default(), channels);
    }
    Ok(())
}

struct Reader<'a, 'd> {
    decoder: &'a mut Decoder<'d>,
    places: &'a [Option<usize>],
    /// For each mesh, the model's nodes that take their morph weights from it.
    followers: Vec<Vec<usize>>,
    /// By accessor.
    arrays: HashMap<Id, Arc<Vec<f32>>>,
    skipped: usize,
    first_cause: Option<Error>,
}

impl Reader<'_, '_> {
    fn channels(&mut self, animation: &Animation, model: &mut Model) -> Result<Vec<Channel>> {
        let mut channels = Vec::new();
        // For each node, the channels that animate its weights, each with the one weight that it sets or else none.
        let mut morphs = BTreeMap::<usize, Vec<_>>::new();
        for described in animation.channels.iter() {
            let Some((mesh, weight)) = described.weights_of("meshes") else { continue };
            for follower in 0..self.followers.get(mesh.at()).map_or(0, Vec::len) {
                let node = self.followers[mesh.at()][follower];
                let Some(channel) = self.channel(animation, described, node, Property::MorphWeights)? else { break };
                push(morphs.entry(node).or_default(), (weight, channel))?;
            }
        }
        for described in animation.channels.iter() {
            let weights = described.weights_of("nodes");
            let Some((target, property)) = described.property().or(weights.map(|it| (it.0, Property::MorphWeights)))
            else {
                continue;
            };
            let Some(&Some(node)) = self.places.get(target.at()) else { continue };
            let Some(channel) = self.channel(animation, described, node, property)? else { continue };
            match weights {
                Some((_, weight)) => push(morphs.entry(node).or_default(), (weight, channel))?,
                None => {
                    model.nodes[node].transform = Some(local_transform(&self.decoder.root.nodes[target])?.into());
                    push(&mut channels, channel)?;
                }
            }
        }
        for (node, pieces) in morphs {
            // Instances follow their parent, and have its mesh.
            let instance = model.nodes.get(node + 1).filter(|next| next.is_instance);
            let holder = instance.unwrap_or(&model.nodes[node]);
            let targets = holder.parts.first().map_or(0, |&part| model.parts[part].geometry.morph_targets().len());
            let joined = weights::joined(pieces, targets, &holder.morph_weights, &mut self.decoder.budget);
            self.unless_malformed(joined)?.map_or(Ok(()), |channel| push(&mut channels, channel))?;
        }
        Ok(channels)
    }

    /// A channel that cannot be played is counted, and stays in the document.
    fn unless_malformed(&mut self, channel: Result<Channel>) -> Result<Option<Channel>> {
        match channel {
            Err(error) if error.kind() != ErrorKind::OutOfMemory => {
                self.skipped += 1;
                self.first_cause.get_or_insert(error);
                Ok(None)
            }
            channel => channel.map(Some),
        }
    }

    fn channel(
        &mut self,
        animation: &Animation,
        described: &schema::Channel,
        node: usize,
        property: Property,
    ) -> Result<Option<Channel>> {
        let mut decode = || {
            let keyframes = animation.samplers.entry("samplers", given(described.sampler, "sampler")?)?;
            let name = keyframes.interpolation.as_deref();
            let interpolation = interpolation_of(name)
                .ok_or_else(|| error!(Parse, "{:?} is no interpolation", name.unwrap_or_default()))?;
            let times = self.array(given(keyframes.input, "input")?)?;
            let values = self.array(given(keyframes.output, "output")?)?;
            // Channels can share their keyframes, and each one is checked.
            self.decoder.budget.spend((times.len() + values.len()) / 4 + 64, 1)?;
            let channel = Channel { node, property, interpolation, times, values };
            channel.validate().map(|()| channel)
        };
        let channel = decode();
        self.unless_malformed(channel)
    }

    fn array(&mut self, accessor: Id) -> Result<Arc<Vec<f32>>> {
        if let Some(known) = self.arrays.get(&accessor) {
            return Ok(known.clone());
        }
        let values = Arc::new(self.decoder.floats(accessor)?);
        self.arrays.try_reserve(1)?;
        self.arrays.insert(accessor, values.clone());
        Ok(values)
    }
}
