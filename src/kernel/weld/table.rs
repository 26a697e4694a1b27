//! The hash table of a run of vertices.
//!
//! A block is handled in three passes, none of which branches on whether a vertex is new: hash it in lanes, take the
//! first slot with the same tag as each vertex's twin, then check those guesses against the vertices themselves.

use std::hint::select_unpredictable;

use super::key::{BLOCK, Key};
use crate::kernel::mesh::runs;
use crate::simd::{Aligned, Lanes, MAX_LANES, each, prefetch};

/// A kept vertex: its hash, and its number in the input.
pub(super) type Kept = [u32; 2];

/// How slots are found and read. A slot is 0, or a hash's low bits above 1 + the vertex's place in the run.
#[derive(Clone, Copy)]
pub(super) struct Probe {
    first_vertex: usize,
    place_bits: u32,
}

/// What a table is sized for. It takes any vertices, but probes run long as it fills, and a large one misses the cache.
#[derive(Clone, Copy)]
pub(in crate::kernel) enum Expect {
    /// Each vertex about six times, as in a mesh with no index.
    Repeats,
    Distinct,
}

impl Expect {
    /// At most two thirds are ever full.
    pub(super) fn slot_count(self, vertex_count: usize) -> usize {
        let least = vertex_count + vertex_count / 2 + 1;
        match self {
            Self::Repeats => least,
            Self::Distinct => least.saturating_mul(2).min(u32::MAX as usize),
        }
    }
}

#[inline(always)]
fn home(hash: u32, slots: &[u32]) -> usize {
    ((u64::from(hash) * u64::from(slots.len() as u32)) >> 32) as usize
}

#[inline(always)]
fn after(at: usize, slots: &[u32]) -> usize {
    if at + 1 == slots.len() { 0 } else { at + 1 }
}

/// A block's hashes, and their first slots.
#[derive(Clone, Copy)]
#[repr(align(64))]
struct Hashed {
    hashes: [u32; BLOCK],
    homes: [u32; BLOCK],
}

impl Hashed {
    #[inline(always)]
    fn fill<L: Lanes>(&mut self, key: Key<'_>, first: usize, slots: &[u32]) {
        key.hash::<L>(first, &mut self.hashes);
        for (at, &hash) in self.homes.iter_mut().zip(&self.hashes) {
            *at = home(hash, slots) as u32;
        }
    }
}

/// Sets bit `k` where vertex `first + k` is its own twin.
#[inline(always)]
fn own_twins<L: Lanes>(first: usize, twins: &[u32; BLOCK]) -> u64 {
    let mut own = 0;
    for (vector, twins) in twins.chunks_exact(L::LANES).enumerate() {
        let vertices = each::<_, MAX_LANES>(|lane| (first + vector * L::LANES + lane) as u32);
        own |= u64::from(L::load(twins).equal_bits(L::load(&vertices)).bitmask()) << (vector * L::LANES);
    }
    own
}

#[inline(always)]
fn set_bits(mut bits: u64) -> impl Iterator<Item = usize> {
    std::iter::from_fn(
        #[inline(always)]
        move || {
            let lowest = (bits != 0).then(|| bits.trailing_zeros() as usize % BLOCK);
            bits &= bits.wrapping_sub(1);
            lowest
        },
    )
}

impl Probe {
    pub(super) fn new(vertices: &std::ops::Range<usize>) -> Self {
        Self { first_vertex: vertices.start, place_bits: usize::BITS - vertices.len().leading_zeros() }
    }

    #[inline(always)]
    pub(super) fn entry(self, hash: u32, vertex: usize) -> u32 {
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

    /// For each vertex of a block, the first vertex with its hash's tag: itself, now inserted, if there was none.
    #[inline(always)]
    fn guess(self, slots: &mut [u32], block: &Hashed, upcoming: &Hashed, first: usize, twins: &mut [u32]) {
        // Loops of their own are vectorized, which leaves the least for the loop that cannot be.
        for (k, (entry, &hash)) in twins.iter_mut().zip(&block.hashes).enumerate() {
            *entry = self.entry(hash, first + k);
        }
        let same_tag_below = 1 << self.place_bits;
        for ((entry, &home), &later) in twins.iter_mut().zip(&block.homes).zip(&upcoming.homes) {
            prefetch(slots.as_ptr().wrapping_add(later as usize));
            let mut at = home as usize;
            loop {
                // SAFETY: `home` and `after` stay below the length.
                let slot = unsafe { slots.get_unchecked_mut(at) };
                let found = select_unpredictable(*slot == 0, *entry, *slot);
                if found ^ *entry < same_tag_below {
                    (*slot, *entry) = (found, found);
                    break;
                }
                at = after(at, slots);
            }
        }
        twins.iter_mut().for_each(|twin| *twin = self.vertex(*twin) as u32);
    }

    /// Checks a block's guesses against the vertices themselves, and probes on for the few that were wrong.
    ///
    /// # Safety
    /// The vertices and their twins must exist.
    #[inline(always)]
    unsafe fn correct<L: Lanes>(
        self,
        slots: &mut [u32],
        key: Key<'_>,
        hashes: &[u32; BLOCK],
        first: usize,
        twins: &mut [u32],
    ) {
        // SAFETY: the caller vouches for the vertices.
        for k in set_bits(unsafe { key.mismatches::<L>(first, twins) }) {
            twins[k] = self.find(slots, key, hashes[k], first + k).unwrap_or_else(|empty| {
                slots[empty] = self.entry(hashes[k], first + k);
                first + k
            }) as u32;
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
        let mut hashed = [Hashed { hashes: [0; BLOCK], homes: [0; BLOCK] }; 2];
        let Aligned(twins) = &mut Aligned([0; BLOCK]);
        let mut count = 0;
        let [mut current, mut upcoming] = hashed.each_mut();
        // The empty block only hashes the first, which spares the library a second copy of that code.
        for block in std::iter::once(0..0).chain(runs(0..remap.len(), BLOCK)) {
            std::mem::swap(&mut current, &mut upcoming);
            upcoming.fill::<L>(key, self.first_vertex + block.end, slots);
            if block.is_empty() {
                continue;
            }
            let first = self.first_vertex + block.start;
            self.guess(slots, current, upcoming, first, &mut twins[..block.len()]);
            // SAFETY: the table holds only vertices of this run, which exist.
            unsafe { self.correct::<L>(slots, key, &current.hashes, first, &mut twins[..block.len()]) };
            for k in set_bits(own_twins::<L>(first, twins) & (!0 >> (BLOCK - block.len()))) {
                if let Some(kept) = kept.get_mut(count as usize) {
                    *kept = [current.hashes[k], twins[k]];
                }
                remap[block.start + k] = count;
                count += 1;
            }
            let numbers = remap.as_mut_ptr().wrapping_sub(self.first_vertex);
            for (k, &twin) in twins[..block.len()].iter().enumerate() {
                // SAFETY: both vertices are of this run.
                unsafe { *numbers.wrapping_add(first + k) = *numbers.wrapping_add(twin as usize) };
            }
        }
        count as usize
    }
}
