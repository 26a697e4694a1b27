//! The hash table of a run of vertices.
//!
//! A block is handled in three passes, none of which branches on whether a vertex is new: hash it in lanes, take the
//! first slot with the same tag as each vertex's twin, then check those guesses against the vertices themselves.

use std::hint::select_unpredictable;

use super::key::{BLOCK, Key};
use crate::kernel::mesh::runs;
use crate::simd::{Lanes, prefetch};

/// A kept vertex: its hash, and its number in the input.
pub(super) type Kept = [u32; 2];

/// How slots are found and read. A slot is 0, or a hash's low bits above 1 + the vertex's place in the run.
#[derive(Clone, Copy)]
pub(super) struct Probe {
    first_vertex: usize,
    place_bits: u32,
}

/// At most two thirds are ever full.
pub(super) fn slot_count(vertex_count: usize) -> usize {
    vertex_count + vertex_count / 2 + 1
}

#[inline(always)]
fn home(hash: u32, slots: &[u32]) -> usize {
    ((u64::from(hash) * slots.len() as u64) >> 32) as usize
}

#[inline(always)]
fn after(at: usize, slots: &[u32]) -> usize {
    if at + 1 == slots.len() { 0 } else { at + 1 }
}

impl Probe {
    pub(super) fn new(vertices: &std::ops::Range<usize>) -> Self {
        Self { first_vertex: vertices.start, place_bits: usize::BITS - vertices.len().leading_zeros() }
    }

    #[inline(always)]
    fn entry(self, hash: u32, vertex: usize) -> u32 {
        hash << self.place_bits | (vertex - self.first_vertex + 1) as u32
    }

    #[inline(always)]
    fn vertex(self, slot: u32) -> usize {
        self.first_vertex + (slot & !(!0 << self.place_bits)) as usize - 1
    }

    #[inline(always)]
    fn has_tag(self, slot: u32, hash: u32) -> bool {
        (slot ^ hash << self.place_bits) >> self.place_bits == 0
    }

    #[inline(always)]
    pub(super) fn prefetch(slots: &[u32], hash: u32) {
        prefetch(slots.as_ptr().wrapping_add(home(hash, slots)));
    }

    /// The table's vertex that agrees with `vertex`, or else the empty slot where it belongs.
    #[inline(always)]
    pub(super) fn find(self, slots: &[u32], key: Key<'_>, hash: u32, vertex: usize) -> Result<usize, usize> {
        let mut at = home(hash, slots);
        while slots[at] != 0 {
            if self.has_tag(slots[at], hash) && key.agrees(self.vertex(slots[at]), vertex) {
                return Ok(self.vertex(slots[at]));
            }
            at = after(at, slots);
        }
        Err(at)
    }

    /// The first vertex with this hash's tag, which is `vertex` itself, now inserted, if there was none.
    #[inline(always)]
    fn guess(self, slots: &mut [u32], hash: u32, vertex: usize) -> usize {
        let mut at = home(hash, slots);
        loop {
            // SAFETY: `home` and `after` stay below the length.
            let slot = unsafe { slots.get_unchecked_mut(at) };
            let found = select_unpredictable(*slot == 0, self.entry(hash, vertex), *slot);
            if self.has_tag(found, hash) {
                *slot = found;
                return self.vertex(found);
            }
            at = after(at, slots);
        }
    }

    /// Numbers a run of vertices from 0, lists those that are kept unless `kept` is empty, and returns their count.
    #[inline(always)]
    pub(super) fn number<L: Lanes>(
        self,
        slots: &mut [u32],
        key: Key<'_>,
        remap: &mut [u32],
        kept: &mut [Kept],
    ) -> usize {
        assert!(slots.len() > remap.len() && self.first_vertex + remap.len() <= key.vertex_count());
        slots.fill(0);
        let (mut upcoming, mut twins, mut count) = ([0; BLOCK], [0; BLOCK], 0);
        key.hash::<L>(self.first_vertex, &mut upcoming);
        for block in runs(0..remap.len(), BLOCK) {
            let (first, hashes, twins) = (self.first_vertex + block.start, upcoming, &mut twins[..block.len()]);
            key.hash::<L>(first + BLOCK, &mut upcoming);
            for (k, twin) in twins.iter_mut().enumerate() {
                Self::prefetch(slots, upcoming[k]);
                *twin = self.guess(slots, hashes[k], first + k) as u32;
            }
            // SAFETY: the table holds only vertices of this run, which exist.
            let mut wrong = unsafe { key.mismatches(first, twins) };
            while wrong != 0 {
                let k = wrong.trailing_zeros() as usize;
                wrong &= wrong - 1;
                twins[k] = self.find(slots, key, hashes[k], first + k).unwrap_or_else(|empty| {
                    slots[empty] = self.entry(hashes[k], first + k);
                    first + k
                }) as u32;
            }
            if !kept.is_empty() {
                let mut listed = count as usize;
                for (k, &twin) in twins.iter().enumerate() {
                    kept[listed] = [hashes[k], twin];
                    listed += usize::from(twin as usize == first + k);
                }
            }
            for (place, &twin) in block.zip(twins.iter()) {
                let twin = twin as usize - self.first_vertex;
                // SAFETY: a twin is this vertex or an earlier one of the run.
                unsafe {
                    *remap.get_unchecked_mut(place) = count;
                    *remap.get_unchecked_mut(place) = *remap.get_unchecked(twin);
                }
                count += u32::from(twin == place);
            }
        }
        count as usize
    }
}
