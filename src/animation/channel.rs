//! Keyframes for the transforms and morph weights of nodes.

use std::sync::Arc;

use glam::{DMat4, DQuat, DVec3, DVec4};

use crate::Result;
use crate::error::ensure;

/// A node's matrix as the three values that a clip can replace one by one.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Transform {
    pub translation: DVec3,
    pub rotation: DQuat,
    pub scale: DVec3,
}

impl Transform {
    /// Leaves out any shear.
    pub fn of(matrix: DMat4) -> Self {
        let (scale, rotation, translation) = match matrix.determinant() {
            0.0 => {
                let lengths = [matrix.x_axis, matrix.y_axis, matrix.z_axis].map(|axis| axis.length());
                (DVec3::from(lengths), DQuat::IDENTITY, matrix.w_axis.truncate())
            }
            _ => matrix.to_scale_rotation_translation(),
        };
        Self::new(translation, rotation.into(), scale)
    }

    /// The rotation is a quaternion of any length.
    pub fn new(translation: DVec3, rotation: DVec4, scale: DVec3) -> Self {
        Self { translation, rotation: unit(rotation), scale }
    }

    pub fn matrix(&self) -> DMat4 {
        DMat4::from_scale_rotation_translation(self.scale, self.rotation, self.translation)
    }
}

fn unit(rotation: DVec4) -> DQuat {
    rotation.try_normalize().map_or(DQuat::IDENTITY, DQuat::from_vec4)
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Property {
    Translation,
    /// A quaternion: x, y, z, w.
    Rotation,
    Scale,
    /// One value for each morph target of the node's parts.
    MorphWeights,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Interpolation {
    Step,
    /// Spherical for rotations.
    Linear,
    /// A Hermite spline. Each key holds its incoming slope, its value and its outgoing slope, in that order.
    Cubic,
}

/// The keyframes of one property of one node. Channels can share their arrays.
#[derive(Clone, Debug)]
pub(crate) struct Channel {
    pub node: usize,
    pub property: Property,
    pub interpolation: Interpolation,
    /// In seconds, in order.
    pub times: Arc<Vec<f32>>,
    /// Key after key.
    pub values: Arc<Vec<f32>>,
}

impl Channel {
    /// How many numbers the property has.
    pub fn width(&self) -> usize {
        let per_key = if self.interpolation == Interpolation::Cubic { 3 } else { 1 };
        self.values.len() / (self.times.len() * per_key).max(1)
    }

    /// Checks all that sampling relies on.
    pub fn validate(&self) -> Result<()> {
        let keys = self.times.len();
        let count = self.values.len();
        ensure!(keys > 0, Parse, "it has no keyframes");
        let width = match self.property {
            Property::Translation | Property::Scale => 3,
            Property::Rotation => 4,
            Property::MorphWeights => self.width().max(1),
        };
        let needed = keys * width * if self.interpolation == Interpolation::Cubic { 3 } else { 1 };
        ensure!(count == needed, Parse, "its {keys} keyframes need {needed} numbers, but it has {count}");
        let is_finite = self.times.iter().chain(&*self.values).all(|value| value.is_finite());
        ensure!(is_finite, Parse, "a keyframe is not finite");
        ensure!(self.times.is_sorted(), Parse, "its keyframes are not in order of time");
        Ok(())
    }

    /// Before the first key and after the last, the value is that key's.
    pub(crate) fn at(&self, time: f32) -> Sample<'_> {
        let (keys, span, fraction) = span_at(&self.times, time);
        Sample { channel: self, width: self.width(), keys, span, fraction }
    }
}

/// The keys on both sides of a time, the seconds between them, and the share of those that has passed.
#[inline(always)]
pub(super) fn span_at(times: &[f32], time: f32) -> ([usize; 2], f64, f64) {
    let next = times.partition_point(|&key| key <= time);
    let keys = [next.saturating_sub(1), next.min(times.len() - 1)];
    let [start, end] = keys.map(|key| f64::from(times[key]));
    (keys, end - start, if end > start { (f64::from(time) - start) / (end - start) } else { 0.0 })
}

/// A moment between two keys of a channel.
pub(crate) struct Sample<'a> {
    channel: &'a Channel,
    width: usize,
    keys: [usize; 2],
    span: f64,
    fraction: f64,
}

impl Sample<'_> {
    fn stored(&self, row: usize, component: usize) -> f64 {
        self.channel.values[row * self.width + component].into()
    }

    pub fn component(&self, component: usize) -> f64 {
        let [from, to] = self.keys;
        let t = self.fraction;
        let stored = |row| self.stored(row, component);
        match self.channel.interpolation {
            Interpolation::Step => stored(from),
            Interpolation::Linear => stored(from) + (stored(to) - stored(from)) * t,
            Interpolation::Cubic => {
                let start = stored(from * 3 + 1);
                let end = stored(to * 3 + 1);
                let slopes = stored(from * 3 + 2) * (1.0 - t) - stored(to * 3) * t;
                start + (end - start) * t * t * (3.0 - 2.0 * t) + slopes * self.span * t * (1.0 - t)
            }
        }
    }

    pub fn vector(&self) -> DVec3 {
        DVec3::from([0, 1, 2].map(|component| self.component(component)))
    }

    pub fn rotation(&self) -> DQuat {
        if self.channel.interpolation != Interpolation::Linear {
            return unit([0, 1, 2, 3].map(|component| self.component(component)).into());
        }
        let [from, to] = self.keys.map(|key| unit([0, 1, 2, 3].map(|component| self.stored(key, component)).into()));
        from.slerp(to, self.fraction).normalize()
    }
}
