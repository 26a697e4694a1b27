//! Skinning a block of vertices.

use std::ops::Range;

use super::Skinning;
use super::influences::{Columns, Converted, Table};
use super::palette::{Entry, columns_of_duals};
use super::posed::{NORMAL, POSITION, TANGENT, Vertices};
use crate::buffer::Format;
use crate::kernel::block::{load_xyz, store_xyz, vectors};
use crate::simd::{Lanes, MAX_LANES, Quad, Tier, Vector, Xyz, each, with_lanes};

/// What is turned besides positions.
#[derive(Clone, Copy, Default)]
pub(super) struct Directions {
    pub normal: bool,
    pub tangent: bool,
}

/// A blender's working memory.
#[derive(Clone, Copy, bytemuck::Pod, bytemuck::Zeroable)]
#[repr(C)]
pub(super) struct BlendRoom {
    converted: Converted,
    blended: [Entry; MAX_LANES],
}

/// One job's means of skinning.
pub(super) struct Blender<'a> {
    tier: Tier,
    table: &'a Table<'a>,
    palette: &'a [Entry],
    skinning: Skinning,
    directions: Directions,
    room: &'a mut BlendRoom,
}

impl<'a> Blender<'a> {
    /// # Safety
    /// The table must have been checked against a palette of this size, which is not empty.
    #[inline(always)]
    pub(super) unsafe fn new(
        tier: Tier,
        table: &'a Table<'a>,
        palette: &'a [Entry],
        skinning: Skinning,
        directions: Directions,
        room: &'a mut BlendRoom,
    ) -> Self {
        Self { tier, table, palette, skinning, directions, room }
    }

    /// Moves a block's vertices in place.
    #[inline(never)]
    pub(super) fn skin(&mut self, block: Range<usize>, vertices: &mut Vertices) {
        let columns = self.table.block(self.tier, block.clone(), self.palette.len(), &mut self.room.converted);
        with_lanes!(self.tier, L => self.skin_in_lanes::<L>(&columns, block.len(), vertices));
    }

    #[inline(always)]
    fn skin_in_lanes<L: Lanes>(&mut self, columns: &[Columns; 2], len: usize, vertices: &mut Vertices) {
        let (planes, count) = (&mut vertices.values.0, self.table.count);
        for at in vectors::<L>(len) {
            let lanes = at..len.min(at + L::LANES);
            // SAFETY: the columns are those of the block, and their joints exist.
            unsafe {
                match (self.skinning, columns[0].format, count) {
                    (Skinning::DualQuaternion, ..) => self.blend_duals::<L>(columns, lanes),
                    (_, Format::U8, 4) => self.blend::<L, u8>(columns, 4, lanes),
                    (_, Format::U16, 4) => self.blend::<L, u16>(columns, 4, lanes),
                    (_, Format::U8, _) => self.blend::<L, u8>(columns, count, lanes),
                    (_, Format::U16, _) => self.blend::<L, u16>(columns, count, lanes),
                    _ => self.blend::<L, u32>(columns, count, lanes),
                }
            }
            let blended = L::from_matrices(&self.room.blended);
            let [x, y, z, translation] = match self.skinning {
                // Adding zero stands for starting each sum at zero, which clears the sign of a -0.
                Skinning::Linear => each(
                    #[inline(always)]
                    |column| Xyz::of(blended[column]) + Xyz::splat([0.0; 3]),
                ),
                Skinning::DualQuaternion => columns_of_duals(blended),
            };
            let moved = combine([x, y, z], load_xyz(&planes[POSITION], at)) + translation;
            store_xyz(moved.with_one_nan(), &mut planes[POSITION], at);
            if self.directions.normal {
                store_xyz(combine([x, y, z], load_xyz(&planes[NORMAL], at)).normalized(), &mut planes[NORMAL], at);
            }
            if self.directions.tangent {
                store_xyz(combine([x, y, z], load_xyz(&planes[TANGENT], at)).normalized(), &mut planes[TANGENT], at);
                let sign = &mut planes[TANGENT][3][at..];
                L::load(sign).with_one_nan().store(sign);
            }
        }
    }

    /// # Safety
    /// The columns must have these vertices and `count` influences, with joints of type `J` that exist.
    #[inline(always)]
    unsafe fn blend<L: Lanes, J: Into<u32>>(&mut self, columns: &[Columns; 2], count: usize, vertices: Range<usize>) {
        let ([joints, weights], palette) = (*columns, self.palette.as_ptr());
        for (vertex, blended) in vertices.zip(&mut self.room.blended) {
            let mut sums = [L::zero(); 16];
            for at in 0..count.min(joints.first.len()) {
                // SAFETY: the caller vouches for the vertex and its joints.
                unsafe {
                    let joint = joints.first[at].add(vertex * joints.stride).cast::<J>().read_unaligned().into();
                    let weight =
                        L::splat(weights.first[at].add(vertex * weights.stride).cast::<f32>().read_unaligned());
                    for (part, sum) in sums[..16 / L::LANES].iter_mut().enumerate() {
                        let share = L::load(&(&*palette.add(joint as usize))[part * L::LANES..]) * weight;
                        *sum = if at == 0 { share } else { *sum + share };
                    }
                }
            }
            for (part, sum) in sums[..16 / L::LANES].iter().enumerate() {
                sum.store(&mut blended[part * L::LANES..]);
            }
        }
    }

    /// # Safety
    /// The columns must have these vertices.
    #[inline(always)]
    unsafe fn blend_duals<L: Lanes>(&mut self, [joints, weights]: &[Columns; 2], vertices: Range<usize>) {
        for (vertex, blended) in vertices.zip(&mut self.room.blended) {
            let mut sums = [L::Quad::zero(); 4];
            for at in 0..self.table.count {
                // SAFETY: the caller vouches for the vertex.
                let (joint, weight) = unsafe {
                    let joint = joints.first[at].add(vertex * joints.stride);
                    let joint = match joints.format {
                        Format::U8 => joint.read().into(),
                        Format::U16 => joint.cast::<u16>().read_unaligned().into(),
                        _ => joint.cast::<u32>().read_unaligned(),
                    };
                    (joint, weights.first[at].add(vertex * weights.stride).cast::<f32>().read_unaligned())
                };
                let entry = &self.palette[joint as usize];
                // Of a rotation's two quaternions, the one nearer the sum so far takes the shorter way.
                let [x, y, z, w] = (sums[0] * L::Quad::load(entry)).to_array();
                let signed = if (x + y) + (z + w) < 0.0 { -weight } else { weight };
                for (part, sum) in sums.iter_mut().enumerate() {
                    *sum = *sum
                        + L::Quad::load(&entry[part * 4..]) * Vector::splat(if part < 2 { signed } else { weight });
                }
            }
            for (part, sum) in sums.iter().enumerate() {
                sum.store(&mut blended[part * 4..]);
            }
        }
    }
}

#[inline(always)]
fn combine<L: Lanes>(columns: [Xyz<L>; 3], amounts: Xyz<L>) -> Xyz<L> {
    columns[0] * amounts.x + columns[1] * amounts.y + columns[2] * amounts.z
}
