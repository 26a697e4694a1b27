//! Animations, both ways.

use std::borrow::Cow;
use std::collections::HashMap;
use std::sync::Arc;

use serde_json::{Value, json};

use super::accessor::Decoder;
use super::fields::{Fields, as_size};
use super::nodes::local_transform;
use super::primitives::Writer;
use crate::animation::{Channel, Interpolation, Property};
use crate::error::{ensure, error};
use crate::model::Model;
use crate::model::arrays::{collected, push};
use crate::warning::WarningKind;
use crate::{ErrorKind, Result};

const PROPERTIES: [(&str, Property); 4] = [
    ("translation", Property::Translation),
    ("rotation", Property::Rotation),
    ("scale", Property::Scale),
    ("weights", Property::MorphWeights),
];

const INTERPOLATIONS: [(&str, Interpolation); 3] =
    [("LINEAR", Interpolation::Linear), ("STEP", Interpolation::Step), ("CUBICSPLINE", Interpolation::Cubic)];

/// The node and the property that a channel animates, named in the usual way or through `KHR_animation_pointer`.
pub(super) fn target_of(channel: &Value) -> Option<(usize, Property)> {
    let target = &channel["target"];
    let (node, path) = match target.text("path") {
        "pointer" => {
            let pointer = target["extensions"]["KHR_animation_pointer"].text("pointer");
            let (node, path) = pointer.strip_prefix("/nodes/")?.split_once('/')?;
            (node.parse().ok()?, path)
        }
        path => (as_size(&target["node"])?, path),
    };
    PROPERTIES.iter().find(|entry| entry.0 == path).map(|entry| (node, entry.1))
}

/// Adds a clip for each animation. `numbers` has the model's node for each of the document's, if there is one.
pub(super) fn read(decoder: &mut Decoder<'_>, numbers: &[Option<usize>], model: &mut Model) -> Result<()> {
    let document = decoder.document;
    let mut keys = Keyframes { decoder, arrays: HashMap::new() };
    for (number, animation) in document.list("animations").iter().enumerate() {
        let (mut channels, mut skipped, mut first_cause) = (Vec::new(), 0, None);
        for described in animation.list("channels") {
            let Some((target, property)) = target_of(described) else { continue };
            let Some(&Some(node)) = numbers.get(target) else { continue };
            match keys.channel(animation, described, node, property) {
                Ok(channel) => push(&mut channels, channel)?,
                Err(error) if error.kind() == ErrorKind::OutOfMemory => return Err(error),
                Err(error) => {
                    skipped += 1;
                    first_cause.get_or_insert(error);
                    continue;
                }
            }
            if property != Property::MorphWeights {
                model.nodes[node].transform = Some(local_transform(&document["nodes"][target])?.into());
            }
        }
        if let Some(cause) = first_cause {
            model.warnings.add(
                WarningKind::Ignored,
                format!("skipped {skipped} of the channels of animations[{number}]; the first: {cause}"),
            );
        }
        model.add_clip(animation.text("name"), channels);
    }
    Ok(())
}

struct Keyframes<'a, 'd> {
    decoder: &'a mut Decoder<'d>,
    /// By accessor.
    arrays: HashMap<usize, Arc<Vec<f32>>>,
}

impl Keyframes<'_, '_> {
    fn channel(&mut self, animation: &Value, described: &Value, node: usize, property: Property) -> Result<Channel> {
        let sampler = animation.entry("samplers", described.size("sampler")?)?;
        let name = sampler["interpolation"].as_str().unwrap_or("LINEAR");
        let known = INTERPOLATIONS.iter().find(|entry| entry.0 == name);
        let interpolation = known.ok_or_else(|| error!(Parse, "{name:?} is no interpolation"))?.1;
        let (times, values) = (self.array(sampler.size("input")?)?, self.array(sampler.size("output")?)?);
        // Channels can share their keyframes, and each one is checked.
        self.decoder.budget.spend((times.len() + values.len()) / 4, 1)?;
        let channel = Channel { node, property, interpolation, times, values };
        channel.validate().map(|()| channel)
    }

    fn array(&mut self, accessor: usize) -> Result<Arc<Vec<f32>>> {
        if let Some(known) = self.arrays.get(&accessor) {
            return Ok(known.clone());
        }
        let values = Arc::new(self.decoder.floats(accessor)?);
        self.arrays.insert(accessor, values.clone());
        Ok(values)
    }
}

impl<'a> Writer<'a, '_> {
    /// Adds the clips of a model that was not read from glTF. Its nodes have the same numbers in the document.
    pub fn add_animations(&mut self, model: &'a Model) -> Result<()> {
        let mut inputs = HashMap::new();
        for clip in &model.clips {
            let mut animation = json!({"name": clip.name()});
            for channel in clip.channels.iter() {
                let node = &model.nodes[channel.node];
                let targets = node.parts.first().map_or(0, |&part| model.parts[part].geometry.morph_targets().len());
                let has_mesh = self.output.document["nodes"][channel.node].get("mesh").is_some();
                if channel.property == Property::MorphWeights && (!has_mesh || targets != channel.width()) {
                    self.warnings.add(
                        WarningKind::Dropped,
                        "dropped animated morph weights that do not match their mesh's targets",
                    );
                    continue;
                }
                let input = match inputs.get(&Arc::as_ptr(&channel.times)) {
                    Some(&known) => known,
                    None => self.add_times(&channel.times)?,
                };
                inputs.insert(Arc::as_ptr(&channel.times), input);
                let components = if channel.property == Property::MorphWeights { 1 } else { channel.width() };
                let output = self.output.add_floats(Cow::Borrowed(&channel.values), components);
                let interpolation = INTERPOLATIONS.iter().find(|entry| entry.1 == channel.interpolation);
                let sampler = json!({"input": input, "output": output, "interpolation": interpolation.map(|it| it.0)});
                let sampler = animation.append("samplers", sampler);
                let path = PROPERTIES.iter().find(|entry| entry.1 == channel.property).map(|entry| entry.0);
                animation
                    .append("channels", json!({"sampler": sampler, "target": {"node": channel.node, "path": path}}));
            }
            match animation.get("channels") {
                Some(_) => drop(self.output.document.append("animations", animation)),
                None => self.warnings.dropped(format_args!("the empty clip {:?}", clip.name()), "glTF"),
            }
        }
        Ok(())
    }

    /// glTF's times start at zero or later, and each is greater than the last.
    fn add_times(&mut self, times: &[f32]) -> Result<usize> {
        let mut least = 0.0_f32;
        let times = collected(times.iter().map(|&time| {
            let time = if time > least { time } else { least };
            least = time.next_up();
            time
        }))?;
        let range = (times[0], times[times.len() - 1]);
        ensure!(range.1.is_finite(), Argument, "a keyframe's time is too large");
        let number = self.output.add_floats(Cow::Owned(times), 1);
        let accessor = self.output.accessor_mut(number);
        (accessor["min"], accessor["max"]) = (json!([range.0]), json!([range.1]));
        Ok(number)
    }
}
