//! The children that a query has yet to visit, nearest on top.

use std::mem::MaybeUninit;

use super::tree::{MAX_DEPTH, WIDTH, WideNode};
use crate::simd::Pair;

/// A key is a child's distance, rounded down to leave these bits for its tag.
const TAG_BITS: u32 = 0x7f;

/// The key under all others. No leaf has so many triangles.
pub(in crate::kernel) const END: u32 = 15 << 3;

/// What each level leaves waiting, the end, and a whole vector to write over.
const ROOM: usize = (WIDTH - 1) * MAX_DEPTH + 2 + WIDTH;

pub(in crate::kernel) struct Waiting {
    len: usize,
    keys: [MaybeUninit<u32>; ROOM],
    children: [MaybeUninit<u32>; ROOM],
}

impl Waiting {
    #[inline(always)]
    pub fn new() -> Self {
        let mut waiting = Self { len: 0, keys: [MaybeUninit::uninit(); ROOM], children: [MaybeUninit::uninit(); ROOM] };
        waiting.clear();
        waiting
    }

    #[inline(always)]
    pub fn clear(&mut self) {
        self.len = 0;
        self.push(END, 0);
    }

    #[inline(always)]
    pub fn push(&mut self, key: u32, child: u32) {
        (self.keys[self.len], self.children[self.len]) = (MaybeUninit::new(key), MaybeUninit::new(child));
        self.len += 1;
    }

    /// Each child's key. The distances must not be negative.
    #[inline(always)]
    pub fn keys<V: Pair>(node: &WideNode, distances: V) -> V {
        distances & V::splat_bits(!0 >> 1 & !TAG_BITS) | V::load(&node.tags)
    }

    /// Adds the children that a mask chooses.
    #[inline(always)]
    pub fn push_sorted<V: Pair>(&mut self, node: &WideNode, keys: V, chosen: V) {
        let (bits, mut sorted, mut children) = (chosen.bitmask(), [0; WIDTH], [0; WIDTH]);
        (keys & chosen).store_sorted(V::load(&node.children), bits, &mut sorted, &mut children);
        debug_assert!(self.len <= ROOM - WIDTH);
        // SAFETY: both arrays have room for a tree of the greatest depth.
        unsafe {
            self.keys.as_mut_ptr().add(self.len).cast::<[u32; WIDTH]>().write(sorted);
            self.children.as_mut_ptr().add(self.len).cast::<[u32; WIDTH]>().write(children);
        }
        self.len += bits.count_ones() as usize;
    }

    /// The nearest child's key and number.
    #[inline(always)]
    pub fn top(&self) -> (u32, u32) {
        // SAFETY: the end is never taken, and all below the length were pushed.
        unsafe {
            (
                self.keys.get_unchecked(self.len - 1).assume_init(),
                self.children.get_unchecked(self.len - 1).assume_init(),
            )
        }
    }

    /// # Safety
    /// The top must not be the end.
    #[inline(always)]
    pub unsafe fn take_top_if(&mut self, is_done: bool) {
        self.len -= usize::from(is_done);
    }

    /// Takes the nearest child, or gives [`END`].
    #[inline(always)]
    pub fn pop(&mut self) -> (u32, u32) {
        let top = self.top();
        self.len = (self.len - 1).max(1);
        top
    }

    /// Drops the children that are further than `reach`.
    #[inline(always)]
    pub fn keep_within(&mut self, reach: f32) {
        let (limit, mut kept) = (reach.to_bits() | TAG_BITS, 1);
        for at in 1..self.len.min(ROOM) {
            (self.keys[kept.min(at)], self.children[kept.min(at)]) = (self.keys[at], self.children[at]);
            // SAFETY: all below the length were pushed.
            kept += usize::from(unsafe { self.keys[at].assume_init() } <= limit);
        }
        self.len = kept;
    }
}
