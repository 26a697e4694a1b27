//! One channel's keyframes, with fewer keys and fewer bits.
//!
//! A key goes if its neighbours give it back within about the error of rounding. How fine that is follows from how much
//! the node moves: a hip gets more bits than a finger. No key is moved in time, so nothing is lost to resampling.

use std::ops::Range;

use glam::{DQuat, DVec4};
use optimesh::vertexfilter;

use super::encode::{converted, fixed_point};
use super::items::{Filter, Items};
use crate::Result;
use crate::animation::{Channel, Interpolation, Property};
use crate::buffer::arrays::{collected, push, repeated};
use crate::buffer::{Format, Stream};
use crate::io::gltf::references::Role;
use crate::model::packing::reach::Reach;

/// The bytes of JSON that an accessor of times takes, and about those of each time once it is compressed.
const TIMES_BYTES: [usize; 2] = [110, 3];

/// With fewer keys than this left, new times would cost more than they save, even when shared.
const LEAST_EVEN_KEYS: usize = 20;

/// Keys that are nearer than this, in seconds, are 30 or more to the second.
const FRAME: f32 = 0.034;

/// No translation is rounded more coarsely, and no motion this large is taken for noise, in metres.
const MOST_STEP: f64 = 1e-3;

pub(super) struct Track {
    pub channel: Channel,
    /// Of each component of a rotation.
    bits: u32,
    /// Other values are multiples of two to this power.
    exponent: i32,
    /// How far a value may stray: in radians for a rotation, and otherwise in each component.
    tolerance: f64,
    /// As much, or more: how far it may stray between keys that are one frame apart.
    leeway: f64,
    /// As much, or more: how far they may all stray if it is to count as still. Exporters leave such noise.
    noise: f64,
}

impl Track {
    pub fn new(channel: Channel, reach: Reach) -> Self {
        let largest = channel.values.iter().fold(0.0, |largest: f64, value| largest.max(value.abs().into()));
        let bits = match reach.radius / reach.figure {
            share if share < 1.0 / 8.0 && reach.radius > 0.0 => 12,
            share if share < 1.0 / 3.0 && reach.radius > 0.0 => 13,
            _ => 14,
        };
        let (step, tolerance) = match channel.property {
            Property::Rotation => (libm::exp2(-15.0), libm::exp2(-f64::from(bits)) * 1.25),
            Property::Translation => {
                let step = (largest / 32_768.0).min(MOST_STEP / reach.unit);
                (step, step / 2.0)
            }
            Property::Scale => (largest / 32_768.0, largest / 65_536.0),
            Property::MorphWeights => (libm::exp2(-10.0), libm::exp2(-11.0)),
        };
        let noise = match channel.property {
            Property::Rotation => (2.0 * tolerance).min(MOST_STEP / reach.radius),
            Property::Translation if reach.unit > 0.0 => (reach.figure / 8192.0).min(MOST_STEP / 10.0) / reach.unit,
            Property::Scale => {
                (libm::exp2(2.0 - f64::from(bits)) * 0.8).min(MOST_STEP / reach.radius) * largest.min(1.0)
            }
            _ => 0.0,
        };
        let leeway = match (channel.interpolation, channel.property) {
            (Interpolation::Linear, Property::Rotation) => (8.0 * tolerance).min(MOST_STEP / 2.0 / reach.radius),
            (Interpolation::Linear, Property::Translation) => (8.0 * tolerance).min(MOST_STEP / 2.0 / reach.unit),
            _ => 0.0,
        };
        let exponent = libm::floor(libm::log2(step.max(1e-30))) as i32;
        Self { channel, bits, exponent, tolerance, leeway: leeway.max(tolerance), noise: noise.max(tolerance) }
    }

    fn is_cubic(&self) -> bool {
        self.channel.interpolation == Interpolation::Cubic
    }

    fn row(&self, row: usize) -> &[f32] {
        let width = self.channel.width();
        &self.channel.values[row * width..][..width]
    }

    pub fn value(&self, key: usize) -> &[f32] {
        self.row(if self.is_cubic() { 3 * key + 1 } else { key })
    }

    /// Whether `value` lies this share of the way from one to the other.
    fn is_between(&self, value: &[f32], from: &[f32], to: &[f32], share: f64, tolerance: f64) -> bool {
        if self.channel.property != Property::Rotation {
            let mixed =
                from.iter().zip(to).map(|(&from, &to)| f64::from(from) + (f64::from(to) - f64::from(from)) * share);
            return mixed.zip(value).all(|(mixed, &value)| (mixed - f64::from(value)).abs() <= tolerance);
        }
        let [value, from, to] = [value, from, to].map(unit);
        // Beyond a quarter turn, rounding could change the way round, and loaders that do not slerp would stray.
        if from.dot(to).abs() < 0.93 {
            return false;
        }
        let mixed = if share == 0.0 { from } else { from.slerp(to, share).normalize() };
        let apart = mixed - value * 1.0_f64.copysign(mixed.dot(value));
        2.0 * apart.length() <= tolerance
    }

    pub fn is_near(&self, value: &[f32]) -> bool {
        let keys = 0..self.channel.times.len();
        value.len() == self.channel.width()
            && self.is_flat()
            && keys.into_iter().all(|key| self.is_between(self.value(key), value, value, 0.0, self.noise))
    }

    /// Whether it has no slopes that would carry it away between keys.
    fn is_flat(&self) -> bool {
        let is_level = |(key, span): (usize, &[f32])| {
            let slopes = self.row(3 * key + 2).iter().chain(self.row(3 * key + 3));
            slopes.into_iter().all(|slope| f64::from(slope.abs() * (span[1] - span[0])) <= self.noise)
        };
        !self.is_cubic() || self.channel.times.windows(2).enumerate().all(is_level)
    }

    /// Whether the ends of a run of keys stand for all of it.
    fn spans(&self, keys: Range<usize>, tolerance: f64) -> bool {
        let time = |key: usize| f64::from(self.channel.times[key]);
        let from = self.value(keys.start);
        (keys.start + 1..keys.end).all(|key| match self.channel.interpolation {
            Interpolation::Step => self.is_between(self.value(key), from, from, 0.0, tolerance),
            _ => {
                let share = (time(key) - time(keys.start)) / (time(keys.end) - time(keys.start));
                self.is_between(self.value(key), from, self.value(keys.end), share, tolerance)
            }
        })
    }

    /// The keys to keep, if dropping the others saves more than new times cost.
    pub fn fewer_keys(&self) -> Result<Option<Vec<usize>>> {
        if self.is_cubic() {
            return Ok(None);
        }
        let all = self.channel.times.len();
        let key_bytes = if self.channel.property == Property::MorphWeights { 1 } else { 3 };
        let even = self.evenly_fewer_keys()?;
        let even_bytes = even.as_ref().map_or(all * key_bytes, |keys| TIMES_BYTES[0] / 2 + keys.len() * key_bytes);
        let uneven = self.fewest_keys()?;
        // Uneven keys also differ more from each other.
        let uneven_bytes = TIMES_BYTES[0] + uneven.len() * (key_bytes + TIMES_BYTES[1]);
        Ok(if uneven_bytes < even_bytes { Some(uneven) } else { even })
    }

    /// Every second key, or fourth, and so on, as long as that stands for all. A clip's channels can share such times.
    fn evenly_fewer_keys(&self) -> Result<Option<Vec<usize>>> {
        let last = self.channel.times.len() - 1;
        let holds = |keys: Range<usize>| {
            let is_in_one_frame = self.channel.times[keys.end] - self.channel.times[keys.start] < FRAME;
            self.spans(keys, if is_in_one_frame { self.leeway } else { self.tolerance })
        };
        let holds = |&stride: &usize| (0..last).step_by(stride).all(|key| holds(key..last.min(key + stride)));
        let strides = [2, 4, 8].into_iter().filter(|stride| last >= stride * LEAST_EVEN_KEYS);
        strides.take_while(holds).last().map(|stride| collected((0..last).step_by(stride).chain([last]))).transpose()
    }

    fn fewest_keys(&self) -> Result<Vec<usize>> {
        let last = self.channel.times.len() - 1;
        let mut kept = vec![0];
        let mut start = 0;
        while start < last {
            // The run doubles until it fails, and then the step halves.
            let mut end = start + 1;
            let mut step = 1;
            let mut is_growing = true;
            while step > 0 && end < last {
                let next = last.min(end + step);
                let holds = self.spans(start..next, self.tolerance);
                end = if holds { next } else { end };
                is_growing &= holds;
                step = if is_growing { step * 2 } else { step / 2 };
            }
            push(&mut kept, end)?;
            start = end;
        }
        Ok(kept)
    }

    /// The values of these keys, or else all that it holds.
    pub fn items(&self, keys: Option<&[usize]>, compress: bool) -> Result<Items<'static>> {
        let picked = keys.map(|keys| collected(keys.iter().flat_map(|&key| self.value(key)).copied())).transpose()?;
        let values = picked.as_deref().unwrap_or(&self.channel.values);
        let width = self.channel.width();
        let is_weights = self.channel.property == Property::MorphWeights;
        let components = if is_weights { 1 } else { width };
        if self.channel.property == Property::Rotation && (keys.is_some() || !self.is_cubic()) {
            let units = collected(values.chunks_exact(4).map(|rotation| unit(rotation).as_quat().to_array()))?;
            if !compress {
                return converted(Stream::packed(units.as_flattened(), 4)?, Format::Snorm16, Role::Other);
            }
            let mut encoded = repeated(0, values.len())?;
            vertexfilter::encode_filter_quat(
                &mut encoded,
                if units.len() <= 2 { 16 } else { self.bits },
                units.as_flattened(),
            );
            let bytes = collected(encoded.iter().flat_map(|value| value.to_le_bytes()))?;
            return Ok(Items::packed(bytes, Role::Other, 4, Format::Snorm16).filtered(Filter::Quaternion));
        }
        let rounded = compress.then(|| fixed_point(Stream::packed(values, components)?, self.exponent, Role::Other));
        let mut items = rounded.transpose()?.flatten().map_or_else(|| Items::floats(values, components), Ok)?;
        // The codec compares each record with the one before, so that is best the same number of the last key.
        let record = 4 * width * if keys.is_none() && self.is_cubic() { 3 } else { 1 };
        if compress && record <= 256 {
            items.kind.stride = record;
        }
        Ok(items)
    }
}

fn unit(rotation: &[f32]) -> DQuat {
    let rotation = DVec4::from_array(std::array::from_fn(|at| rotation[at].into()));
    rotation.try_normalize().map_or(DQuat::IDENTITY, DQuat::from_vec4)
}
