//! A skinned part as its joints hold it.

use glam::{Mat3, Mat4, Vec3};

use super::arrays::{planar, repeated};
use super::influences::{sets, weight_totals};
use crate::buffer::{Attribute, StreamMut};
use crate::geometry::{Geometry, NORMAL, POSITION, TANGENT};
use crate::kernel::{Skin, SkinStreams, skin};
use crate::{Context, Result};

/// A copy of a geometry that has joints and weights, posed by each joint's matrix.
pub(crate) fn skinned(geometry: &Geometry, matrices: &[Mat4]) -> Result<Geometry> {
    let mut influences = Influences::of(geometry)?;
    let turns: Vec<_> = matrices.iter().map(|&matrix| Mat4::from_mat3(Mat3::from_mat4(matrix))).collect();
    let mut posed = geometry.try_clone()?;
    for name in [POSITION, NORMAL, TANGENT] {
        if let Some(attribute) = posed.attribute_mut(name) {
            *attribute = match name {
                POSITION => influences.moved(attribute, matrices, Vec3::from)?,
                _ => influences.moved(attribute, &turns, Vec3::normalize_or_zero)?,
            };
        }
    }
    // glTF's targets hold offsets, which only turn.
    for mut target in posed.take_morph_targets() {
        let is_vector = |name: &str| [POSITION, NORMAL, TANGENT].contains(&name);
        for (_, offsets) in target.attributes.iter_mut().filter(|entry| is_vector(entry.0)) {
            *offsets = influences.moved(offsets, &turns, Vec3::from)?;
        }
        posed.add_morph_target(target)?;
    }
    Ok(posed)
}

struct Influences<'a> {
    /// Joints and weights, four to a set.
    sets: Vec<[&'a Attribute; 2]>,
    totals: Vec<f32>,
    context: Context,
}

impl<'a> Influences<'a> {
    fn of(geometry: &'a Geometry) -> Result<Self> {
        let (sets, totals) = (sets(geometry).collect(), weight_totals(geometry)?);
        Ok(Self { sets, totals, context: Context::new().single_threaded() })
    }

    /// A copy as f32 whose first three components have been skinned as points and then passed through `finish`.
    fn moved(&mut self, attribute: &Attribute, matrices: &[Mat4], finish: fn(Vec3) -> Vec3) -> Result<Attribute> {
        let (view, len) = (attribute.view(), attribute.len());
        let rest = planar((0..len).map(|item| view.stream().item::<3>(item)))?;
        let (rest, mut sums, mut share) = (rest.view(), repeated(Vec3::ZERO, len)?, repeated(Vec3::ZERO, len)?);
        for [joints, weights] in self.sets.iter().map(|set| set.map(Attribute::view)) {
            let streams =
                SkinStreams::new(rest.stream(), StreamMut::packed::<f32>(bytemuck::cast_slice_mut(&mut share), 3)?);
            skin(&mut self.context, &Skin::new(joints.stream(), weights.stream(), matrices), streams)?;
            sums.iter_mut().zip(&share).for_each(|(sum, share)| *sum += share);
        }
        let moved = sums
            .iter()
            .zip(&self.totals)
            .enumerate()
            .map(|(item, (&sum, &total))| finish(if total > 0.0 { sum / total } else { rest.stream().vec3(item) }));
        match attribute.components() {
            4 => planar(moved.enumerate().map(|(item, moved)| moved.extend(view.stream().get(item, 3)).to_array())),
            _ => planar(moved.map(|moved| moved.to_array())),
        }
    }
}
