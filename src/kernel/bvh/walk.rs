//! The children that a query has yet to visit, nearest on top.

use std::borrow::BorrowMut;
use std::mem::MaybeUninit;

use super::tree::{MAX_DEPTH, WIDTH, WideNode};
use crate::simd::{Pair, Quad, Vector};

/// A key is a child's distance, rounded down to leave these bits for its tag.
const TAG_BITS: u32 = 0x7f;

/// The key under all others. No leaf has so many triangles.
pub(in crate::kernel) const END: u32 = 15 << 3;

/// What each level leaves waiting, the end, and a whole vector to write over.
const ROOM: usize = (WIDTH - 1) * MAX_DEPTH + 2 + WIDTH;

pub(in crate::kernel) struct Room<const N: usize = ROOM> {
    keys: [MaybeUninit<u32>; N],
    children: [MaybeUninit<u32>; N],
}

impl<const N: usize> Room<N> {
    #[inline(always)]
    pub fn new() -> Self {
        // SAFETY: it needs no value. Written out, the compiler may fill it from a constant.
        unsafe { MaybeUninit::<Self>::uninit().assume_init() }
    }
}

/// With a borrowed room, the length stays in a register.
pub(in crate::kernel) struct Waiting<R = Room, const N: usize = ROOM> {
    len: usize,
    room: R,
}

/// Each child's key. The distances must not be negative.
#[inline(always)]
pub(super) fn keys<V: Pair>(node: &WideNode, distances: V) -> V {
    distances & V::splat_bits(!0 >> 1 & !TAG_BITS) | V::load(&node.tags)
}

/// Each child's key, and the least of those that a mask chooses, which is known long before they are sorted.
#[inline(always)]
pub(super) fn keys_and_nearest<V: Pair>(node: &WideNode, distances: V, chosen: V) -> (V, u32) {
    // These keys are ordinary floats, which compare as their bits do.
    let keys = keys(node, distances.max(V::splat(f32::MIN_POSITIVE)).min(V::splat(1e38)));
    let [low, high] = chosen.select(keys, V::splat(f32::MAX)).halves();
    let four = low.min(high);
    let two = four.min(four.shuffled([2, 3, 0, 1]));
    (keys, two.min(two.shuffled([1, 0, 3, 2])).to_array()[0].to_bits())
}

impl Waiting {
    #[inline(always)]
    pub fn new() -> Self {
        Self::within(Room::new())
    }

    /// Each child's key. The distances must not be negative.
    #[inline(always)]
    pub fn keys<V: Pair>(node: &WideNode, distances: V) -> V {
        keys(node, distances)
    }
}

impl<R: BorrowMut<Room<N>>, const N: usize> Waiting<R, N> {
    #[inline(always)]
    pub fn within(room: R) -> Self {
        let mut waiting = Self { len: 0, room };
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
        let room = self.room.borrow_mut();
        let at = self.len;
        room.keys[at].write(key);
        room.children[at].write(child);
        self.len = at + 1;
    }

    /// Whether a node's children fit, and one more. In a whole room they always do.
    #[inline(always)]
    pub fn has_room(&self) -> bool {
        self.len < N - WIDTH
    }

    /// Adds the children that a mask chooses.
    #[inline(always)]
    pub fn push_sorted<V: Pair>(&mut self, node: &WideNode, keys: V, chosen: V) {
        self.push_values(keys, V::load(&node.children), chosen);
    }

    /// The same, with other numbers in place of the children's.
    #[inline(always)]
    pub fn push_values<V: Pair>(&mut self, keys: V, values: V, chosen: V) {
        let room = self.room.borrow_mut();
        debug_assert!(self.len <= N - WIDTH, "no tree is so deep");
        // A branch here would part the box test from its loads.
        let at = self.len.min(N - WIDTH);
        let bits = chosen.bitmask();
        let [mut sorted, mut children] = [[0; WIDTH]; 2];
        (keys & chosen).store_sorted(values, bits, &mut sorted, &mut children);
        // SAFETY: both arrays have that room.
        unsafe {
            room.keys.as_mut_ptr().add(at).cast::<[u32; WIDTH]>().write(sorted);
            room.children.as_mut_ptr().add(at).cast::<[u32; WIDTH]>().write(children);
        }
        self.len = at + bits.count_ones() as usize;
    }

    /// The nearest child's key and number.
    #[inline(always)]
    pub fn top(&self) -> (u32, u32) {
        let room = self.room.borrow();
        let at = self.len - 1;
        // SAFETY: the end is never taken, and all below the length were pushed.
        unsafe { (room.keys.get_unchecked(at).assume_init(), room.children.get_unchecked(at).assume_init()) }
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

    /// Takes the nearest child within `reach`, after those that are not.
    ///
    /// # Safety
    /// After it has given [`END`], this must not be used again.
    #[inline(always)]
    pub unsafe fn pop_within(&mut self, reach: f32) -> (u32, u32) {
        loop {
            let top = self.top();
            self.len -= 1;
            if top.0 <= reach.to_bits() | TAG_BITS {
                return top;
            }
        }
    }

    /// Drops the children that are further than `reach`.
    #[inline(always)]
    pub fn keep_within(&mut self, reach: f32) {
        let room = self.room.borrow_mut();
        let limit = reach.to_bits() | TAG_BITS;
        let mut kept = 1;
        for at in 1..self.len.min(N) {
            (room.keys[kept.min(at)], room.children[kept.min(at)]) = (room.keys[at], room.children[at]);
            // SAFETY: all below the length were pushed.
            kept += usize::from(unsafe { room.keys[at].assume_init() } <= limit);
        }
        self.len = kept;
    }
}
