//! Skinning a block of vertices.

use std::ops::Range;

use super::Skinning;
use super::influences::{Converted, Rows, Table};
use super::palette::{Entry, columns_of_duals};
use super::posed::{NORMAL, POSITION, TANGENT, Vertices};
use crate::buffer::Format;
use crate::kernel::block::{load_xyz, store_xyz, vectors};
use crate::simd::{Lanes, MAX_LANES, Quad, Tier, Vector, Xyz, in_one_register, with_lanes};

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
        let columns = self.table.block(self.tier, block.clone(), &mut self.room.converted);
        with_lanes!(self.tier, L => self.skin_in_lanes::<L>(&columns, block.len(), vertices));
    }

    #[inline(always)]
    fn skin_in_lanes<L: Lanes>(&mut self, columns: &[Rows; 2], len: usize, vertices: &mut Vertices) {
        let (planes, count) = (&mut vertices.values.0, self.table.count);
        let [joints, weights] = *columns;
        for at in vectors::<L>(len) {
            let (count_here, palette, blended) = ((len - at).min(L::LANES), self.palette, &mut self.room.blended);
            let rows = [joints, weights].map(|rows| Rows { first: rows.first.wrapping_add(at * rows.stride), ..rows });
            // SAFETY: the rows are those of these vertices, and their joints exist.
            let [x, y, z, translation] = unsafe {
                if self.skinning == Skinning::DualQuaternion {
                    blend_duals::<L>(palette, rows, count, &mut blended[..count_here]);
                    columns_of_duals(L::from_matrices(blended))
                } else {
                    match (joints.format, count, count_here == L::LANES) {
                        (Format::U8, 4, true) => blend::<L, u8>(palette, rows, 4, &mut blended[..L::LANES]),
                        (Format::U16, 4, true) => blend::<L, u16>(palette, rows, 4, &mut blended[..L::LANES]),
                        (Format::U8, ..) => blend::<L, u8>(palette, rows, count, &mut blended[..count_here]),
                        (Format::U16, ..) => blend::<L, u16>(palette, rows, count, &mut blended[..count_here]),
                        _ => blend::<L, u32>(palette, rows, count, &mut blended[..count_here]),
                    }
                    let [[a, b, c, d], [e, f, g, h], [i, j, k, l], _] = L::from_matrices(blended);
                    // Weights of zero can leave a -0.
                    [
                        Xyz::of([a, b, c]),
                        Xyz::of([d, e, f]),
                        Xyz::of([g, h, i]),
                        Xyz::of([j, k, l]) + Xyz::splat([0.0; 3]),
                    ]
                }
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
}

/// # Safety
/// There must be a row for each of `blended`, of `count` influences, with joints of type `J` that exist.
#[inline(always)]
unsafe fn blend<L: Lanes, J: Into<u32>>(
    palette: &[Entry],
    [joints, weights]: [Rows; 2],
    count: usize,
    blended: &mut [Entry],
) {
    let (mut own_joints, mut own_weights, parts) =
        (joints.first.cast::<J>(), weights.first.cast::<f32>(), 12usize.div_ceil(L::LANES));
    for blended in blended {
        let mut sums = [L::zero(); 12];
        macro_rules! add {
            ($at:expr, |$sum:ident, $share:ident| $new:expr) => {
                // SAFETY: the caller vouches for the row and its joints.
                unsafe {
                    let entry = palette.as_ptr().add(own_joints.add($at).read_unaligned().into() as usize);
                    let (entry, weight) = (&*in_one_register(entry), L::splat(own_weights.add($at).read_unaligned()));
                    for (part, $sum) in sums[..parts].iter_mut().enumerate() {
                        let $share = L::load(&entry[part * L::LANES..]) * weight;
                        *$sum = $new;
                    }
                }
            };
        }
        add!(0, |sum, share| share);
        for at in 1..count {
            add!(at, |sum, share| *sum + share);
        }
        for (part, sum) in sums[..parts].iter().enumerate() {
            sum.store(&mut blended[part * L::LANES..]);
        }
        own_joints = own_joints.wrapping_byte_add(joints.stride);
        own_weights = own_weights.wrapping_byte_add(weights.stride);
    }
}

/// # Safety
/// There must be a row for each of `blended`, of `count` influences.
#[inline(always)]
unsafe fn blend_duals<L: Lanes>(palette: &[Entry], [joints, weights]: [Rows; 2], count: usize, blended: &mut [Entry]) {
    for (vertex, blended) in blended.iter_mut().enumerate() {
        let mut sums = [L::Quad::zero(); 4];
        for at in 0..count {
            // SAFETY: the caller vouches for the row.
            let (joint, weight) = unsafe {
                let row = joints.first.add(vertex * joints.stride);
                let joint = match joints.format {
                    Format::U8 => row.add(at).read().into(),
                    Format::U16 => row.cast::<u16>().add(at).read_unaligned().into(),
                    _ => row.cast::<u32>().add(at).read_unaligned(),
                };
                (joint, weights.first.add(vertex * weights.stride).cast::<f32>().add(at).read_unaligned())
            };
            let entry = &palette[joint as usize];
            // Of a rotation's two quaternions, the one nearer the sum so far takes the shorter way.
            let [x, y, z, w] = (sums[0] * L::Quad::load(entry)).to_array();
            let signed = if (x + y) + (z + w) < 0.0 { -weight } else { weight };
            for (part, sum) in sums.iter_mut().enumerate() {
                *sum = *sum + L::Quad::load(&entry[part * 4..]) * Vector::splat(if part < 2 { signed } else { weight });
            }
        }
        for (part, sum) in sums.iter().enumerate() {
            sum.store(&mut blended[part * 4..]);
        }
    }
}

#[inline(always)]
fn combine<L: Lanes>(columns: [Xyz<L>; 3], amounts: Xyz<L>) -> Xyz<L> {
    columns[0] * amounts.x + columns[1] * amounts.y + columns[2] * amounts.z
}
