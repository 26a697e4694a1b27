//! Skinning a block of vertices, by the fast way if all are ordinary and otherwise with a vertex in each lane.

use std::ops::Range;

use super::directions::{Directions, finish, handedness, mirror_bits, turned};
use super::influences::{Converted, MAX_INFLUENCES, Skinning, Table};
use super::linear::{Blend, Moved, Places, Vectors, find_places, is_ordinary, write_all};
use super::palette::{Entry, add_dual_entry, columns_of_duals};
use super::posed::{NORMAL, POSITION, TANGENT, Vertices};
use super::vertex::{VertexSkin, blended};
use crate::kernel::block::{BLOCK, load_xyz, store_xyz, vectors};
use crate::simd::{Lanes, MAX_LANES, Quad, Scalar, Tier, Vector, Xyz, each, with_lanes, with_quads};

/// A blender's working memory.
#[derive(Clone, Copy, bytemuck::Pod, bytemuck::Zeroable)]
#[repr(C)]
pub(super) struct BlendRoom {
    converted: Converted,
    blended: [Entry; MAX_LANES],
    moved: Moved,
    places: Places,
}

/// A call's means of skinning. Its table has been checked against its palette.
pub(super) struct Blender<'a> {
    tier: Tier,
    table: Table<'a>,
    palette: &'a [Entry],
    skinning: Skinning,
    directions: Directions,
    /// Whether there are tangents, and a joint that changes their handedness.
    mirrors: bool,
}

impl<'a> Blender<'a> {
    /// # Safety
    /// The table must have been checked against a palette of this size.
    #[inline(always)]
    pub(super) unsafe fn new(
        tier: Tier,
        table: Table<'a>,
        palette: &'a [Entry],
        skinning: Skinning,
        directions: Directions,
        mirrors: bool,
    ) -> Self {
        Self { tier, table, palette, skinning, directions, mirrors }
    }

    /// Whether [`skin_ordinary`](Self::skin_ordinary) can take a block of `len` vertices.
    pub(super) fn has_fast_way(&self, len: usize) -> bool {
        self.skinning == Skinning::Linear && !self.mirrors && self.tier != Tier::Scalar && len >= self.tier.lanes()
    }

    /// The influences of a block, which hold as long as the room is left alone.
    #[inline(always)]
    fn blend(&self, block: Range<usize>, converted: &mut Converted, places: &mut Places) -> Blend<'a> {
        assert!(block.len() <= BLOCK);
        let count = self.table.count;
        let [joints, weights] = self.table.block(self.tier, block.clone(), converted);
        // SAFETY: the rows are those of these vertices.
        with_quads!(self.tier, L => unsafe { find_places(joints, count, block.len(), places) });
        let places = places.as_flattened().as_ptr();
        Blend { palette: self.palette, count, places, weights: weights.first, weight_stride: weights.stride }
    }

    /// Moves a block's vertices, which are the items from `first` in the vectors. Returns false, having written anything,
    /// if one has no weight, odd weights or no finite place.
    ///
    /// # Safety
    /// The vectors must have those items, and the block must have a [fast way](Self::has_fast_way).
    #[inline(never)]
    pub(super) unsafe fn skin_ordinary(
        &self,
        block: Range<usize>,
        vectors: &[Vectors; 2],
        first: usize,
        BlendRoom { converted, moved, places, .. }: &mut BlendRoom,
    ) -> bool {
        let len = block.len();
        let blend = self.blend(block, converted, places);
        // SAFETY: the block's joints exist, and the caller vouches for the vectors.
        unsafe {
            with_quads!(self.tier, L => blend.move_all::<L>(vectors, first, len, moved));
            with_quads!(self.tier, L => write_all::<L>(moved, vectors[1], first, len))
        }
    }

    /// Moves any block's vertices in place. Ordinary ones get the same bits as by the fast way.
    #[inline(never)]
    pub(super) fn skin_any(&self, block: Range<usize>, vertices: &mut Vertices, room: &mut BlendRoom) {
        let blend = self.blend(block.clone(), &mut room.converted, &mut room.places);
        with_lanes!(self.tier, L => self.skin_in_lanes::<L>(block, blend, vertices, &mut room.blended));
    }

    #[inline(always)]
    fn skin_in_lanes<L: Lanes>(
        &self,
        block: Range<usize>,
        blend: Blend<'_>,
        vertices: &mut Vertices,
        entries: &mut [Entry; MAX_LANES],
    ) {
        let planes = &mut vertices.values.0;
        for at in vectors::<L>(block.len()) {
            for (vertex, entry) in (at..block.len()).zip(&mut entries[..L::LANES]) {
                // SAFETY: the vertex is one of the block's.
                let ordinary = unsafe { self.blend_ordinary::<L::Quad>(&blend, vertex) };
                *entry = ordinary.unwrap_or_else(|| self.blend_odd(block.start + vertex));
            }
            let sums = L::from_matrices(entries);
            let (columns, share) = match self.skinning {
                Skinning::Linear => (each(|column| Xyz::of(sums[column])), L::splat(1.0) / sums[3][3]),
                Skinning::DualQuaternion => (columns_of_duals(sums), L::splat(1.0)),
            };
            let position = (turned(columns, load_xyz(&planes[POSITION], at)) + columns[3]) * share;
            store_xyz(position.with_one_nan(), &mut planes[POSITION], at);
            if self.directions.normal {
                store_xyz(turned(columns, load_xyz(&planes[NORMAL], at)), &mut planes[NORMAL], at);
            }
            if self.directions.tangent {
                store_xyz(turned(columns, load_xyz(&planes[TANGENT], at)), &mut planes[TANGENT], at);
                let signs = &mut planes[TANGENT][3][at..];
                let flips = if self.mirrors { mirror_bits(columns) } else { L::zero() };
                (handedness(L::load(signs)) ^ flips).store(signs);
            }
        }
        finish::<L>(self.directions, planes, block.len());
    }

    /// A vertex's entries, blended, if that is finite and its weights are ordinary.
    ///
    /// # Safety
    /// The blend must have the vertex.
    #[inline(always)]
    unsafe fn blend_ordinary<Q: Quad>(&self, blend: &Blend<'_>, vertex: usize) -> Option<Entry> {
        // A sum that starts at -0 has the very bits of its first term.
        let mut sums = [Q::splat(-0.0); 4];
        // SAFETY: the caller vouches for the vertex.
        let influence = |at: usize| unsafe { blend.influence(vertex, at) };
        if self.skinning == Skinning::Linear {
            for (entry, weight) in (0..blend.count).map(influence) {
                for (part, sum) in sums.iter_mut().enumerate() {
                    *sum = *sum + Q::load(&entry[part * 4..]) * Q::splat(weight);
                }
            }
        } else {
            // Where joints are far apart, each one's sign depends on those before it, so they go in the deformer's order.
            let key = |at: usize| influence(at).0.as_ptr().addr() + at;
            let mut order = [0; MAX_INFLUENCES];
            for at in 0..blend.count {
                order[(0..blend.count).filter(|&other| key(other) < key(at)).count() % MAX_INFLUENCES] = at;
            }
            for (entry, weight) in order.into_iter().take(blend.count).map(influence) {
                add_dual_entry(&mut sums, entry, weight);
            }
        }
        let nothing = (sums[0] * Q::zero() + sums[1] * Q::zero()) + (sums[2] * Q::zero() + sums[3] * Q::zero());
        let total = sums[3].to_array()[if self.skinning == Skinning::Linear { 3 } else { 2 }];
        let is_ordinary = nothing.equal(Q::zero()).all() && is_ordinary(Scalar(total)).all();
        is_ordinary.then(|| bytemuck::cast(each::<_, 4>(|part| sums[part].to_array())))
    }

    #[cold]
    fn blend_odd(&self, vertex: usize) -> Entry {
        blended(self.palette, self.skinning, VertexSkin::of(&self.table.influences, vertex).iter())
    }
}
