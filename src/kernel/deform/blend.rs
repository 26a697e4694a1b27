//! Skinning a block of vertices.

use std::ops::Range;

use super::Skinning;
use super::influences::{Converted, Rows, Table};
use super::linear::{Blend, Moved, Places, Vectors, find_places, write_all};
use super::palette::{Entry, columns_of_duals};
use super::posed::{NORMAL, POSITION, TANGENT, Vertices};
use crate::buffer::Format;
use crate::kernel::access::Direct;
use crate::kernel::block::{BLOCK, load_xyz, store_xyz, vectors};
use crate::simd::{Lanes, MAX_LANES, Quad, Scalar, Tier, Vector, Xyz, each, with_lanes, with_quads};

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
    moved: Moved,
    places: Places,
    /// The weights of a block that is not whole vectors.
    weights: Places,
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
        let (len, planes) = (block.len(), &mut vertices.values.0);
        if self.directions.tangent {
            planes[TANGENT][3].iter_mut().for_each(|sign| *sign = Scalar(*sign).with_one_nan().0);
        }
        if self.skinning == Skinning::DualQuaternion {
            let rows = self.table.block(self.tier, block, &mut self.room.converted);
            return with_lanes!(self.tier, L => self.skin_by_duals::<L>(rows, len, vertices));
        }
        let first = planes.as_mut_ptr();
        let place = |planes: Range<usize>| Direct::Planar(each(|axis| first.wrapping_add(planes.start + axis).cast()));
        let directions =
            [self.directions.normal.then(|| place(NORMAL)), self.directions.tangent.then(|| place(TANGENT))];
        let vectors = Vectors { position: place(POSITION), directions };
        // SAFETY: the planes hold whole vectors.
        unsafe { self.skin_linearly(block, &[vectors; 2], 0, len.next_multiple_of(self.tier.lanes())) }
    }

    /// Moves a block's vertices, which are `len` items from `first` in the vectors. A greater `len` adds padding.
    ///
    /// # Safety
    /// The vectors must have those items, which are a vector at least.
    #[inline(never)]
    pub(super) unsafe fn skin_linearly(
        &mut self,
        block: Range<usize>,
        vectors: &[Vectors; 2],
        first: usize,
        len: usize,
    ) {
        let (BlendRoom { converted, moved, places, weights: padded, .. }, count) = (&mut *self.room, self.table.count);
        let [joints, mut weights] = self.table.block(self.tier, block.clone(), converted);
        assert!(block.len() <= len && len <= BLOCK);
        if block.len() < len {
            let padded = &mut padded.as_flattened_mut()[..len * count];
            for (vertex, row) in padded.chunks_exact_mut(count).take(block.len()).enumerate() {
                // SAFETY: the vertex has that many weights.
                unsafe {
                    row.as_mut_ptr().cast::<u8>().copy_from(weights.first.add(vertex * weights.stride), count * 4)
                };
            }
            padded[block.len() * count..].fill(0);
            places.as_flattened_mut()[block.len() * count..len * count].fill(0);
            weights = Rows { first: padded.as_ptr().cast(), stride: count * 4, ..weights };
        }
        // SAFETY: the rows are those of these vertices, their joints exist, and the caller vouches for the vectors.
        unsafe {
            with_quads!(self.tier, L => find_places(joints, count, block.len(), places));
            let (palette, places) = (self.palette, places.as_flattened().as_ptr());
            let blend = Blend { palette, count, places, weights: weights.first, weight_stride: weights.stride };
            match (self.tier, count) {
                (Tier::Scalar, _) => return blend.move_each(vectors, first, len),
                (tier, 4) => {
                    with_quads!(tier, L => Blend { count: 4, ..blend }.move_all::<L>(vectors, first, len, moved))
                }
                (tier, _) => with_quads!(tier, L => blend.move_all::<L>(vectors, first, len, moved)),
            }
            with_quads!(self.tier, L => write_all::<L>(moved, &vectors[1], first, len));
        }
    }

    #[inline(always)]
    fn skin_by_duals<L: Lanes>(&mut self, rows: [Rows; 2], len: usize, vertices: &mut Vertices) {
        let (planes, blended) = (&mut vertices.values.0, &mut self.room.blended);
        for at in vectors::<L>(len) {
            let rows = rows.map(|rows| Rows { first: rows.first.wrapping_add(at * rows.stride), ..rows });
            // SAFETY: the rows are those of these vertices.
            unsafe { blend_duals::<L>(self.palette, rows, self.table.count, &mut blended[..(len - at).min(L::LANES)]) };
            let [x, y, z, translation] = columns_of_duals(L::from_matrices(blended));
            let moved = combine([x, y, z], load_xyz(&planes[POSITION], at)) + translation;
            store_xyz(moved.with_one_nan(), &mut planes[POSITION], at);
            if self.directions.normal {
                store_xyz(combine([x, y, z], load_xyz(&planes[NORMAL], at)).normalized(), &mut planes[NORMAL], at);
            }
            if self.directions.tangent {
                store_xyz(combine([x, y, z], load_xyz(&planes[TANGENT], at)).normalized(), &mut planes[TANGENT], at);
            }
        }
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
