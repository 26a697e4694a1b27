//! Takes as clips. `ufbx` evaluates them; its own baking keeps to a rate, and not to a tolerance or the take's range.

use std::collections::{BTreeMap, HashMap};
use std::hash::{BuildHasher, BuildHasherDefault, DefaultHasher};

use glam::{DMat4, DVec3};

use super::frames::Frames;
use super::keys::{Samples, Track};
use super::moments::{self, Curve, Span};
use super::shapes::{Targets, channels};
use super::values::{matrix, number, vector};
use crate::Result;
use crate::animation::{Channel, Property, Transform};
use crate::buffer::arrays::{collected, push, repeated};
use crate::model::Model;
use crate::model::budget::Budget;
use crate::warning::WarningKind;

/// How far one property of one node may move a vertex from where the curves put it: in metres, and as a share of a
/// small model's size.
const TOLERANCE: f64 = 1e-3;

/// Below this many radians, keys would follow f32's rounding.
const FINEST_ANGLE: f64 = 1e-5;

pub(super) fn read(
    scene: &ufbx::Scene,
    frames: &Frames,
    holders: &[usize],
    budget: &mut Budget,
    model: &mut Model,
) -> Result<()> {
    if scene.anim_stacks.is_empty() {
        return Ok(());
    }
    let reader = Reader { scene, frames, holders, reaches: reaches(scene, budget)?, worlds: model.worlds()? };
    for stack in &scene.anim_stacks {
        let name = &*stack.element.name;
        let clip = Take::of(stack, budget).and_then(|take| {
            model.warnings.count(
                WarningKind::Ignored,
                take.blinks,
                "a clip shows or hides a node, which is not played",
            );
            reader.clip(&take, budget)
        });
        let clip = clip.map_err(|error| error.within(format_args!("clip {name:?}")))?;
        if !clip.is_empty() {
            model.add_clip(name, with_shared_times(clip));
        }
    }
    Ok(())
}

struct Take<'a> {
    animation: &'a ufbx::Anim,
    span: Span,
    /// The curves of each element, with their properties' names. A property can have a value and no curve.
    curves: BTreeMap<u32, Vec<(&'a str, Option<&'a ufbx::AnimCurve>)>>,
    layer_weights: Vec<Curve<'a>>,
    /// How many curves change a node's visibility.
    blinks: usize,
}

impl<'a> Take<'a> {
    fn of(stack: &'a ufbx::AnimStack, budget: &mut Budget) -> Result<Self> {
        let mut curves = BTreeMap::<_, Vec<_>>::new();
        for property in stack.layers.iter().flat_map(|layer| &layer.anim_props) {
            budget.spend(3, 32)?;
            let own = property.anim_value.curves.iter().map(|curve| (&*property.prop_name, curve.as_deref()));
            curves.entry(property.element.element_id).or_default().extend(own);
        }
        let all = || {
            curves
                .values()
                .flatten()
                .filter_map(|&(name, curve)| Some((name, curve?)))
                .filter(|entry| !entry.1.keyframes.is_empty())
        };
        let mut span = Span { start: stack.time_begin, end: stack.time_end };
        let stop = ufbx::find_prop(&stack.element.props, "LocalStop").filter(|stop| stop.value_int > 0);
        if let Some(stop) = stop.filter(|_| span.start == 0.0 && span.end == 0.0) {
            // A start of zero may be left out.
            span.end = stop.value_int as f64 / stack.element.scene.metadata.ktime_second as f64;
        } else if span.end <= span.start {
            span.start = all().map(|entry| entry.1.min_time).reduce(f64::min).unwrap_or(0.0);
            span.end = all().map(|entry| entry.1.max_time).fold(span.start, f64::max);
        }
        let blinks = all().filter(|(name, curve)| *name == "Visibility" && curve.min_value < curve.max_value).count();
        let mut take = Self { animation: &stack.anim, span, curves, layer_weights: Vec::new(), blinks };
        take.layer_weights = collected(
            stack.layers.iter().flat_map(|layer| take.curves_of(&layer.element, |name| name == "Weight")).flatten(),
        )?;
        Ok(take)
    }

    fn curves_of(
        &self,
        element: &ufbx::Element,
        wanted: impl Fn(&str) -> bool,
    ) -> impl Iterator<Item = Option<Curve<'a>>> {
        let own = self.curves.get(&element.element_id).into_iter().flatten().filter(move |entry| wanted(entry.0));
        own.map(|&(name, keys)| Some(Curve { keys: keys?, is_angle: name.ends_with("Rotation") }))
    }

    /// None if the take has no say in these properties.
    fn moments(
        &self,
        curves: impl Iterator<Item = Option<Curve<'a>>>,
        budget: &mut Budget,
    ) -> Result<Option<Vec<f64>>> {
        let curves = collected(curves)?;
        budget.spend(curves.len() + 1, 16)?;
        if curves.is_empty() {
            return Ok(None);
        }
        let curves = collected(curves.into_iter().flatten().chain(self.layer_weights.iter().copied()))?;
        moments::of(&curves, self.span, budget).map(Some)
    }
}

struct Reader<'a> {
    scene: &'a ufbx::Scene,
    frames: &'a Frames,
    holders: &'a [usize],
    reaches: Vec<f64>,
    worlds: Vec<DMat4>,
}

impl Reader<'_> {
    /// Exporters key every property of every bone, so the channels that hold a node at rest are dropped. One stays if
    /// there is no other to give the clip its length.
    fn clip(&self, take: &Take<'_>, budget: &mut Budget) -> Result<Vec<Channel>> {
        let mut clip = Vec::new();
        let mut at_rest = None;
        for node in &self.scene.nodes {
            if let Some(moments) = take.moments(transform_curves(take, node), budget)? {
                budget.spend(moments.len() * helpers(node).count(), 64)?;
                let rest = self.frames.local(node, node.local_transform);
                let tracks = self.transform_tracks(node, &rest);
                let motion = |time, into: &mut [f64]| {
                    into.copy_from_slice(&numbers(&self.frames.local(node, evaluated(take.animation, node, time))));
                };
                let samples = Samples::of(motion, &tracks, &moments, take.span, budget)?;
                for track in &tracks {
                    if !samples.holds(track, &numbers(&rest)) {
                        push(&mut clip, samples.channel(track, number(&node.element))?)?;
                    } else if at_rest.is_none() {
                        at_rest = Some(samples.channel(track, number(&node.element))?);
                    }
                }
            }
            self.weights(take, node, budget)?.into_iter().try_for_each(|channel| push(&mut clip, channel))?;
        }
        Ok(if clip.is_empty() { Vec::from_iter(at_rest) } else { clip })
    }

    fn weights(&self, take: &Take<'_>, node: &ufbx::Node, budget: &mut Budget) -> Result<Option<Channel>> {
        let Some(mesh) = node.mesh.as_deref() else { return Ok(None) };
        let curves = channels(mesh).flat_map(|channel| {
            // Before version 7.2, the weight is a property of the mesh or its model, which the channel is connected to.
            let sources = channel.element.connections_dst.iter().filter(|link| link.dst_prop == "DeformPercent");
            let connected = sources.flat_map(|link| take.curves_of(&link.src, |name| name == &*link.src_prop));
            take.curves_of(&channel.element, |name| name == "DeformPercent").chain(connected)
        });
        let Some(moments) = take.moments(curves, budget)? else { return Ok(None) };
        let targets = Targets::of(mesh, budget)?;
        let count = targets.weights(|_| 0.0).count();
        let tracks = [Track { property: Property::MorphWeights, numbers: 0..count, tolerance: self.angle(node) }];
        let motion = |time, into: &mut [f64]| {
            let weights = targets.weights(|channel| ufbx::evaluate_blend_weight(take.animation, channel, time));
            into.iter_mut().zip(weights).for_each(|(own, weight)| *own = weight);
        };
        let samples = Samples::of(motion, &tracks, &moments, take.span, budget)?;
        samples.channel(&tracks[0], self.holders[number(&node.element)]).map(Some)
    }

    fn distance(&self) -> f64 {
        TOLERANCE * self.reaches[0].clamp(1e-3, 1.0)
    }

    /// The turn, or the change of scale, that moves nothing below the node by more than the tolerance.
    fn angle(&self, node: &ufbx::Node) -> f64 {
        (self.distance() / self.reaches[number(&node.element)]).clamp(FINEST_ANGLE, TOLERANCE)
    }

    fn transform_tracks(&self, node: &ufbx::Node, rest: &Transform) -> [Track; 3] {
        let above = node.parent.as_ref().map_or(DMat4::IDENTITY, |parent| self.worlds[number(&parent.element)]);
        let magnified =
            [above.x_axis, above.y_axis, above.z_axis].into_iter().map(|axis| axis.length()).fold(1.0, f64::max);
        let size = rest.scale.abs().max_element().max(0.01);
        [
            Track { property: Property::Translation, numbers: 0..3, tolerance: self.distance() / magnified },
            Track { property: Property::Rotation, numbers: 3..7, tolerance: self.angle(node) },
            Track { property: Property::Scale, numbers: 7..10, tolerance: self.angle(node) * size },
        ]
    }
}

fn numbers(Transform { translation: t, rotation: r, scale: s }: &Transform) -> [f64; 10] {
    [t.x, t.y, t.z, r.x, r.y, r.z, r.w, s.x, s.y, s.z]
}

/// Where scale is not inherited in the usual way, `ufbx` moves it to helper nodes. These are those that bear on a node.
fn helpers(node: &ufbx::Node) -> impl Iterator<Item = &ufbx::Node> {
    let above = std::iter::successors(node.parent.as_deref(), |node| node.inherit_scale_node.as_deref());
    above.map_while(|node| node.scale_helper.as_deref()).skip(node.is_scale_helper.into())
}

/// The helpers' scales are applied here, since `ufbx` takes one that a file does not state for zero.
fn evaluated(animation: &ufbx::Anim, node: &ufbx::Node, time: f64) -> ufbx::Transform {
    // UFBX_TRANSFORM_FLAG_IGNORE_SCALE_HELPER and _IGNORE_COMPONENTWISE_SCALE, whose type gives no number.
    const ALONE: u32 = 0x1 | 0x2;
    let own = |node| ufbx::evaluate_transform_flags(animation, node, time, ALONE);
    let mut transform = own(node);
    let scaled = if node.is_scale_helper { &mut transform.scale } else { &mut transform.translation };
    let DVec3 { x, y, z } = helpers(node).map(|helper| vector(own(helper).scale)).product::<DVec3>() * vector(*scaled);
    *scaled = ufbx::Vec3 { x, y, z };
    transform
}

fn transform_curves<'a>(take: &Take<'a>, node: &ufbx::Node) -> impl Iterator<Item = Option<Curve<'a>>> {
    let is_transform = |name: &str| ["Translation", "Rotation", "Scaling"].iter().any(|part| name.contains(part));
    std::iter::once(node).chain(helpers(node)).flat_map(move |node| take.curves_of(&node.element, is_transform))
}

/// For each node at rest, a bound in metres on how far from it anything that it moves is.
fn reaches(scene: &ufbx::Scene, budget: &mut Budget) -> Result<Vec<f64>> {
    let bounds = collected(scene.meshes.iter().map(|mesh| {
        let points = || mesh.vertices.iter().map(|&point| vector(point));
        [points().reduce(DVec3::min).unwrap_or_default(), points().reduce(DVec3::max).unwrap_or_default()]
    }))?;
    let origin = |node: &ufbx::Node| matrix(&node.node_to_world).w_axis.truncate();
    let mut reaches = repeated(0.0_f64, scene.nodes.len())?;
    for node in &scene.nodes {
        let Some(mesh) = &node.mesh else { continue };
        let [low, high] = bounds[number(&mesh.element)];
        let bones = mesh.skin_deformers.iter().take(1).flat_map(|skin| &skin.clusters);
        let bones = bones.filter_map(|bone| Some((bone.bone_node.as_deref()?, &bone.geometry_to_world)));
        for (mover, world) in bones.chain([(node, &node.geometry_to_world)]) {
            budget.spend(1, 16)?;
            let farthest = [low, high].map(|corner| matrix(world).transform_point3(corner).distance(origin(mover)));
            let reach = &mut reaches[number(&mover.element)];
            *reach = reach.max(farthest[0]).max(farthest[1]);
        }
    }
    for own in (0..reaches.len()).rev() {
        let node = &scene.nodes[own];
        if let Some(parent) = &node.parent {
            let above = number(&parent.element);
            reaches[above] = reaches[above].max(reaches[own] + origin(node).distance(origin(parent)));
        }
    }
    Ok(reaches)
}

fn with_shared_times(mut channels: Vec<Channel>) -> Vec<Channel> {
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
