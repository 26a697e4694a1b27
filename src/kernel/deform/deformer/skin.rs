//! A deformer's own copy of the joints and weights.

use super::DeformerOptions;
use crate::Result;
use crate::buffer::{Format, Stream, StreamMut};
use crate::context::{Allocator, Array};
use crate::error::ensure;
use crate::kernel::Skinning;
use crate::kernel::block::BLOCK;
use crate::kernel::deform::influences::{Influences, Table, missing_joint};
use crate::kernel::deform::linear::{Blend, PLACE_SCALE};
use crate::kernel::deform::palette::Entry;

/// No skeleton has more joints, and f32 counts no further.
const MAX_JOINTS: f64 = (1 << 24) as f64;

#[derive(Debug)]
pub(super) struct StoredSkin {
    pub skinning: Skinning,
    /// Influences that no vertex uses are left out.
    count: usize,
    joint_format: Format,
    joints: Array<u8>,
    /// The joints' places in the palette, if the blend is linear and they fit.
    places: Array<u16>,
    /// Padded to whole blocks, as `places` is.
    weights: Array<f32>,
    /// The greatest joint that has a weight: its influence, its vertex and its number.
    greatest: (usize, usize, f64),
}

impl StoredSkin {
    pub(super) fn new(allocator: Allocator, options: &DeformerOptions<'_>, len: usize) -> Result<Option<Self>> {
        let Some(influences) = options.influences()? else { return Ok(None) };
        influences.check_shape(len)?;
        let weighted = |vertex| influences.of(vertex).enumerate().filter(|(_, (_, weight))| *weight != 0.0);
        let (mut count, mut greatest) = (1, (0, 0, 0.0));
        for vertex in 0..len {
            for (at, (joint, _)) in weighted(vertex) {
                let valid = (0.0..MAX_JOINTS).contains(&joint);
                ensure!(
                    valid,
                    IndexRange,
                    "joint {at} of vertex {vertex} is {joint}; it must be from 0 to {}",
                    MAX_JOINTS - 1.0
                );
                count = count.max(at + 1);
                greatest = if joint > greatest.2 { (at, vertex, joint) } else { greatest };
            }
        }
        let joint_format = match greatest.2 as u32 {
            ..0x100 => Format::U8,
            0x100..0x10000 => Format::U16,
            _ => Format::U32,
        };
        let mut joints = Array::zeroed(allocator, len * count * joint_format.size())?;
        let padded = len.next_multiple_of(BLOCK) * count;
        let scales = options.skinning == Skinning::Linear && greatest.2 as usize * PLACE_SCALE <= u16::MAX.into();
        let mut places = Array::zeroed(allocator, if scales { padded } else { 0 })?;
        let mut weights = Array::zeroed(allocator, padded)?;
        let mut numbers = match joint_format {
            Format::U8 => StreamMut::packed::<u8>(&mut joints, count),
            Format::U16 => StreamMut::packed::<u16>(bytemuck::cast_slice_mut(&mut joints), count),
            _ => StreamMut::packed::<u32>(bytemuck::cast_slice_mut(&mut joints), count),
        }?;
        for vertex in 0..len {
            for (at, (joint, weight)) in weighted(vertex) {
                numbers.set_bits(vertex, at, joint as u32);
                weights[vertex * count + at] = weight;
                if let Some(scaled) = places.get_mut(vertex * count + at) {
                    *scaled = (joint as usize * PLACE_SCALE) as u16;
                }
            }
        }
        Ok(Some(Self { skinning: options.skinning, count, joint_format, joints, places, weights, greatest }))
    }

    pub(super) fn bytes(&self) -> usize {
        self.joints.bytes() + self.places.bytes() + self.weights.bytes()
    }

    /// How many of a pose's matrices are used. There must be that many.
    pub(super) fn matrices_used(&self, matrix_count: usize) -> Result<usize> {
        let (at, vertex, joint) = self.greatest;
        let used = if self.weights.is_empty() { 0 } else { joint as usize + 1 };
        if used <= matrix_count { Ok(used) } else { Err(missing_joint(at, vertex, joint, matrix_count)) }
    }

    /// Its influences for moving whole records, if it has them.
    pub(super) fn blend<'a>(&'a self, palette: &'a [Entry]) -> Option<Blend<'a, u16>> {
        let (count, places, weights) = (self.count, self.places.as_ptr(), self.weights.as_ptr().cast());
        (!self.places.is_empty()).then_some(Blend { palette, count, places, weights, weight_stride: count * 4 })
    }

    pub(super) fn table(&self) -> Result<Table<'_>> {
        let joints = match self.joint_format {
            Format::U8 => Stream::packed::<u8>(&self.joints, self.count),
            Format::U16 => Stream::packed::<u16>(bytemuck::cast_slice(&self.joints), self.count),
            _ => Stream::packed::<u32>(bytemuck::cast_slice(&self.joints), self.count),
        }?;
        let weights = Stream::packed(&self.weights[..joints.len() * self.count], self.count)?;
        Ok(Influences { first: [joints, weights], more: None }.trusted_table(self.greatest.2 as usize + 1, true))
    }
}
