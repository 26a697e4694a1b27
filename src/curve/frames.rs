//! Frames that follow a curve by parallel transport (Hanson and Ma, "Parallel Transport Approach to Curve Framing").

use glam::DVec3;

use super::point::finite;
use crate::Result;
use crate::buffer::arrays::with_capacity;
use crate::error::ensure;

/// Tangents that oppose each other within this sine leave no axis to turn about.
const FOLD: f64 = 1e-9;

/// A point of a curve, and three unit vectors square to each other: normal x binormal = tangent.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Frame {
    /// The point.
    pub position: DVec3,
    /// Along the curve.
    pub tangent: DVec3,
    /// Across the curve.
    pub normal: DVec3,
    /// Across the curve and the normal.
    pub binormal: DVec3,
}

impl Frame {
    fn new(position: DVec3, tangent: DVec3, normal: DVec3) -> Self {
        Self { position, tangent, normal, binormal: tangent.cross(normal) }
    }

    /// A frame for each position and unit tangent.
    pub(crate) fn transport(samples: &mut dyn Iterator<Item = (DVec3, DVec3)>, closed: bool) -> Result<Vec<Self>> {
        let mut frames = with_capacity::<Self>(samples.size_hint().0)?;
        for (step, (position, tangent)) in samples.enumerate() {
            finite(position)?;
            ensure!(tangent.length_squared() > 0.0, Degenerate, "the path has no direction at step {step}, {position}");
            let normal = match frames.last() {
                None => first_normal(tangent),
                Some(before) => {
                    let axis = before.tangent.cross(tangent);
                    let sin = axis.length();
                    let cos = before.tangent.dot(tangent);
                    let folds = cos < 0.0 && sin < FOLD;
                    ensure!(!folds, Degenerate, "the path folds straight back at step {step}, {position}");
                    if sin > f64::EPSILON { turn(before.normal, axis / sin, sin, cos) } else { before.normal }
                }
            };
            frames.push(Self::new(position, tangent, normal));
        }
        if closed {
            untwist(&mut frames);
        }
        Ok(frames)
    }
}

/// Opposite to the axis that the tangent leans along least, the last of equals, as in three.js.
fn first_normal(tangent: DVec3) -> DVec3 {
    let lean = tangent.abs();
    let axis = DVec3::AXES[(0..3).rfind(|&axis| lean[axis] == lean.min_element()).unwrap_or(0)];
    tangent.cross(tangent.cross(axis).normalize())
}

fn turn(vector: DVec3, axis: DVec3, sin: f64, cos: f64) -> DVec3 {
    vector * cos + axis.cross(vector) * sin + axis * (axis.dot(vector) * (1.0 - cos))
}

/// Turns each frame about its tangent by its share of the angle from the last normal to the first.
fn untwist(frames: &mut [Frame]) {
    let [first, .., last] = *frames else { return };
    let axis = first.normal.cross(last.normal);
    let twist = libm::atan2(axis.length(), first.normal.dot(last.normal));
    let share = if first.tangent.dot(axis) > 0.0 { -twist } else { twist } / (frames.len() - 1) as f64;
    for (step, frame) in frames.iter_mut().enumerate() {
        let (sin, cos) = libm::sincos(share * step as f64);
        *frame = Frame::new(frame.position, frame.tangent, turn(frame.normal, frame.tangent, sin, cos));
    }
}
