//! A clip's keyframes, laid out for sampling a block of joints at a time.
//!
//! Channels that have the same times make a track, which is searched once. Each of its keys holds rows of the pose, side
//! by side. What would leave the rows nearly empty, and splines, are sampled a channel at a time.

use std::collections::{BTreeMap, HashMap};
use std::ops::Range;
use std::sync::Arc;

use glam::{Quat, Vec4};

use super::channel::{Channel, Interpolation, Property, span_at};
use super::mix::{lerp, slerp, terms_for};
use super::pose::{LocalPose, ROTATION, Row, SCALE, TRANSLATION, WIDTH};
use crate::Result;
use crate::buffer::arrays::{collected, push, repeated};
use crate::simd::{Vector, each};

/// The most rows that an animator lays out, which is 256 MiB. Channels can share arrays, so a small file can ask for more.
pub(super) const MAX_ROWS: usize = 1 << 23;

/// What a channel moves in a pose.
#[derive(Clone, Debug, PartialEq)]
pub(super) enum Target {
    Joint(usize),
    MorphWeights(Range<usize>),
}

#[derive(Debug)]
pub(crate) struct Tracks {
    channels: Arc<Vec<Channel>>,
    /// One for each channel.
    targets: Vec<Target>,
    tracks: Vec<Track>,
    /// The channels that are in no track.
    loose: Vec<usize>,
    /// How many joints have all three of their properties animated.
    pub joints_animated: usize,
}

#[derive(Debug)]
struct Track {
    times: Arc<Vec<f32>>,
    is_stepped: bool,
    parts: Vec<Part>,
    /// Key after key, the rows of each part. A rotation is of unit length, and on the side of the one before.
    rows: Vec<Row>,
}

/// One property of a block of joints.
#[derive(Debug)]
struct Part {
    first_plane: usize,
    block: usize,
    /// The mask of the joints that are animated.
    lanes: Row,
    /// Of the series for its greatest turn between two keys.
    terms: usize,
}

/// By first plane and block, the channel of each lane.
type Members = BTreeMap<(usize, usize), [Option<usize>; WIDTH]>;

fn planes_of(property: Property) -> Range<usize> {
    match property {
        Property::Rotation => ROTATION,
        Property::Scale => SCALE,
        _ => TRANSLATION,
    }
}

fn count_whole_joints(channels: &[Channel], targets: &[Target]) -> Result<usize> {
    let mut animated = Vec::new();
    for (channel, target) in channels.iter().zip(targets) {
        if let &Target::Joint(joint) = target {
            push(&mut animated, (joint, planes_of(channel.property).start))?;
        }
    }
    animated.sort_unstable();
    animated.dedup();
    Ok(animated.chunk_by(|a, b| a.0 == b.0).filter(|properties| properties.len() == 3).count())
}

impl Tracks {
    /// Takes the rows that it uses from `rows_left`.
    pub(super) fn new(channels: &Arc<Vec<Channel>>, targets: Vec<Target>, rows_left: &mut usize) -> Result<Self> {
        let joints_animated = count_whole_joints(channels, &targets)?;
        let mut made =
            Self { channels: channels.clone(), targets, tracks: Vec::new(), loose: Vec::new(), joints_animated };
        for (first, mut members) in made.sort_by_times()? {
            let keys = channels[first].times.len();
            let mut left_out = Vec::new();
            members.retain(|_, lanes| {
                let is_kept = lanes.iter().flatten().count() > 1 && keys * ROTATION.len() <= *rows_left;
                match is_kept {
                    true => *rows_left -= keys * ROTATION.len(),
                    false => left_out.extend(lanes.iter().flatten()),
                }
                is_kept
            });
            left_out.into_iter().try_for_each(|channel| push(&mut made.loose, channel))?;
            if !members.is_empty() {
                push(&mut made.tracks, Track::new(channels, &channels[first], &members)?)?;
            }
        }
        Ok(made)
    }

    /// Each track that there could be, after its first channel. Other channels become loose.
    fn sort_by_times(&mut self) -> Result<Vec<(usize, Members)>> {
        let mut sorted = Vec::<(usize, Members)>::new();
        let mut by_address = HashMap::new();
        let mut by_value = HashMap::<(&[u32], bool), usize>::new();
        for (number, (channel, target)) in self.channels.iter().zip(&self.targets).enumerate() {
            let (&Target::Joint(joint), false) = (target, channel.interpolation == Interpolation::Cubic) else {
                push(&mut self.loose, number)?;
                continue;
            };
            let is_stepped = channel.interpolation == Interpolation::Step;
            let track = *by_address.entry((Arc::as_ptr(&channel.times), is_stepped)).or_insert_with(|| {
                *by_value.entry((bytemuck::cast_slice(&channel.times), is_stepped)).or_insert(sorted.len())
            });
            if track == sorted.len() {
                push(&mut sorted, (number, Members::new()))?;
            }
            let lanes = sorted[track].1.entry((planes_of(channel.property).start, joint / WIDTH)).or_default();
            lanes[joint % WIDTH] = Some(number);
        }
        Ok(sorted)
    }

    /// Whether it was made from these.
    pub(super) fn is_of(&self, channels: &Arc<Vec<Channel>>, targets: &[Target]) -> bool {
        Arc::ptr_eq(&self.channels, channels) && self.targets == targets
    }

    /// Overwrites what the clip animates.
    #[inline(always)]
    pub(super) fn sample<V: Vector>(&self, time: f32, pose: &mut LocalPose) {
        for track in &self.tracks {
            track.sample::<V>(time, pose);
        }
        if !self.loose.is_empty() {
            self.sample_loose(time, pose);
        }
    }

    #[inline(never)]
    fn sample_loose(&self, time: f32, pose: &mut LocalPose) {
        for &number in &self.loose {
            let channel = &self.channels[number];
            let sample = channel.at(time);
            match (&self.targets[number], channel.property) {
                (Target::MorphWeights(range), _) => {
                    let weights = pose.morph_weights[range.clone()].iter_mut().take(channel.width());
                    weights.enumerate().for_each(|(target, weight)| *weight = sample.component(target) as f32);
                }
                (&Target::Joint(joint), Property::Rotation) => {
                    pose.set(ROTATION.start, joint, &sample.rotation().as_quat().to_array());
                }
                (&Target::Joint(joint), property) => {
                    pose.set(planes_of(property).start, joint, &sample.vector().as_vec3().to_array());
                }
            }
        }
    }
}

impl Track {
    fn new(channels: &[Channel], first: &Channel, members: &Members) -> Result<Self> {
        let width = |first_plane: usize| if first_plane == ROTATION.start { 4 } else { 3 };
        let per_key: usize = members.keys().map(|&(first_plane, _)| width(first_plane)).sum();
        let mut rows = repeated(Row::default(), per_key * first.times.len())?;
        let mut offset = 0;
        let parts = members.iter().map(|(&(first_plane, block), lanes)| {
            let mut least_cosine = 1.0f32;
            for (lane, channel) in lanes.iter().enumerate().filter_map(|(lane, it)| Some((lane, &channels[(*it)?]))) {
                let keys = rows.chunks_mut(per_key).map(|rows| &mut rows[offset..][..width(first_plane)]);
                least_cosine = least_cosine.min(copy_keys(channel, lane, keys));
            }
            offset += width(first_plane);
            let lanes = Row(lanes.map(|channel| f32::from_bits(if channel.is_some() { !0 } else { 0 })));
            Part { first_plane, block, lanes, terms: terms_for(least_cosine) }
        });
        let parts = collected(parts)?;
        Ok(Self { times: first.times.clone(), is_stepped: first.interpolation == Interpolation::Step, parts, rows })
    }

    #[inline(always)]
    fn sample<V: Vector>(&self, time: f32, pose: &mut LocalPose) {
        let (keys, _, fraction) = span_at(&self.times, time);
        let t = V::splat(if self.is_stepped { 0.0 } else { fraction as f32 });
        let per_key = self.rows.len() / self.times.len();
        let mut from = &self.rows[keys[0] * per_key..];
        let mut to = &self.rows[keys[1] * per_key..];
        for part in &self.parts {
            if part.first_plane == ROTATION.start {
                part.write(slerp(take(&mut from), take(&mut to), t, part.terms), pose);
            } else {
                part.write::<V, 3>(lerp(take(&mut from), take(&mut to), t), pose);
            }
        }
    }
}

impl Part {
    #[inline(always)]
    fn write<V: Vector, const N: usize>(&self, values: [V; N], pose: &mut LocalPose) {
        let old = pose.lanes::<V, N>(self.first_plane, self.block);
        let new: [V; N] = each(
            #[inline(always)]
            |plane| self.lanes.get::<V>().select(values[plane], old[plane]),
        );
        pose.set_lanes(self.first_plane, self.block, new);
    }
}

#[inline(always)]
fn take<V: Vector, const N: usize>(rows: &mut &[Row]) -> [V; N] {
    let taken;
    (taken, *rows) = rows.split_at(N);
    each(
        #[inline(always)]
        |plane| taken[plane].get(),
    )
}

/// Fills one lane of each key's rows. Returns the least dot product of two rotations in a row.
fn copy_keys<'a>(channel: &Channel, lane: usize, keys: impl Iterator<Item = &'a mut [Row]>) -> f32 {
    let mut least_cosine = 1.0f32;
    let mut before = None;
    for (rows, values) in keys.zip(channel.values.chunks(channel.width())) {
        let mut key = Vec4::from_array(each(|at| values.get(at).copied().unwrap_or(0.0)));
        if channel.property == Property::Rotation {
            key = key.as_dvec4().try_normalize().map_or(Quat::IDENTITY.into(), |unit| unit.as_vec4());
            let cosine = key.dot(before.unwrap_or(key));
            key *= 1f32.copysign(cosine);
            least_cosine = least_cosine.min(cosine.abs());
            before = Some(key);
        }
        rows.iter_mut().zip(key.to_array()).for_each(|(row, value)| row.0[lane] = value);
    }
    least_cosine
}
