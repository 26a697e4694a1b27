//! Moving runs of words between items and planes.

use std::ops::Range;

use super::{BLOCK, Plane, Word};
use crate::simd::{Lanes, Quad, Vector, each};

/// Copies each word of some items to its plane, extended with zeros.
///
/// # Safety
/// The items must exist, and each plane have room for them.
#[inline(always)]
pub(super) unsafe fn read<L: Lanes>(run: &[Word], items: Range<usize>, homes: *mut Plane) {
    let start = run[0].at(items.start).cast_const();
    let stride = run[0].stride;
    let count = items.len();
    let home = |word: usize| homes.wrapping_add(run[word.min(run.len() - 1)].home.into()).cast::<f32>();
    // SAFETY: the caller vouches for the memory.
    unsafe {
        if let [word] = run {
            return match word.bytes() {
                4 if stride == 4 && count >= L::LANES => copy::<L>(start, home(0).cast(), count),
                4 => read_each::<u32>(start, stride, 0..count, home(0)),
                2 => read_each::<u16>(start, stride, 0..count, home(0)),
                _ => read_each::<u8>(start, stride, 0..count, home(0)),
            };
        }
        let whole = count - count % L::LANES.max(4);
        let planes = each(home);
        match run.len() {
            2 => read_pairs::<L>(start, stride, whole, planes),
            3 => read_items::<L, 3>(start, stride, whole, planes),
            _ => read_items::<L, 4>(start, stride, whole, planes),
        }
        for (word, plane) in planes.into_iter().enumerate().take(if whole < count { run.len() } else { 0 }) {
            read_each::<u32>(start.add(word * 4), stride, whole..count, plane);
        }
    }
}

#[inline(always)]
unsafe fn copy<L: Lanes>(from: *const u8, to: *mut u8, count: usize) {
    // SAFETY: as for `read`. There is a whole vector, so the last can overlap the one before.
    unsafe {
        if count == BLOCK {
            for at in (0..BLOCK).step_by(L::LANES) {
                L::read(from.add(at * 4)).write(to.add(at * 4));
            }
        } else {
            for at in (0..count).step_by(L::LANES).map(|at| at.min(count - L::LANES)) {
                L::read(from.add(at * 4)).write(to.add(at * 4));
            }
        }
    }
}

#[inline(always)]
unsafe fn read_each<T: Into<u32>>(start: *const u8, stride: usize, items: Range<usize>, plane: *mut f32) {
    for item in items {
        // SAFETY: as for `read`. A volatile store keeps the compiler from vectorizing what is mostly a short tail.
        unsafe {
            plane.add(item).cast::<u32>().write_volatile(start.add(item * stride).cast::<T>().read_unaligned().into())
        };
    }
}

#[inline(always)]
unsafe fn read_pairs<L: Lanes>(start: *const u8, stride: usize, count: usize, planes: [*mut f32; 4]) {
    for at in (0..count).step_by(4) {
        // SAFETY: as for `read`.
        unsafe {
            let pairs: [u64; 4] = each(|item| start.add((at + item) * stride).cast::<u64>().read_unaligned());
            let low = L::Quad::load(&pairs[..2]).to_array();
            let high = L::Quad::load(&pairs[2..]).to_array();
            L::Quad::new([low[0], low[2], high[0], high[2]]).write(planes[0].add(at).cast());
            L::Quad::new([low[1], low[3], high[1], high[3]]).write(planes[1].add(at).cast());
        }
    }
}

#[inline(always)]
unsafe fn read_items<L: Lanes, const N: usize>(start: *const u8, stride: usize, count: usize, planes: [*mut f32; 4]) {
    for at in (0..count).step_by(L::LANES) {
        // SAFETY: as for `read`.
        unsafe {
            let first = start.add(at * stride);
            let words = if N == 3 && stride == 12 {
                L::from_items(
                    // The word after an item is the next item's.
                    #[inline(always)]
                    |lane| match first.add(lane * 12) {
                        item if lane + 1 < L::LANES => L::Quad::read(item),
                        item => L::read_item::<3>(item),
                    },
                )
            } else {
                L::from_items(
                    #[inline(always)]
                    |lane| L::read_item::<N>(first.add(lane * stride)),
                )
            };
            for word in 0..N {
                words[word].write(planes[word].add(at).cast());
            }
        }
    }
}

/// Copies each word's plane to some items.
///
/// # Safety
/// The items must exist, and each plane hold as many.
#[inline(always)]
pub(super) unsafe fn write<L: Lanes>(run: &[Word], items: Range<usize>, homes: *mut Plane) {
    let start = run[0].at(items.start);
    let stride = run[0].stride;
    let count = items.len();
    let home = |word: usize| homes.wrapping_add(run[word.min(run.len() - 1)].home.into()).cast::<f32>();
    // SAFETY: the caller vouches for the memory.
    unsafe {
        if let [word] = run {
            return match word.bytes() {
                4 if stride == 4 && count >= L::LANES => copy::<L>(home(0).cast(), start, count),
                4 => write_each(start, stride, 0..count, home(0), |word| word),
                2 => write_each(start, stride, 0..count, home(0), |word| word as u16),
                _ => write_each(start, stride, 0..count, home(0), |word| word as u8),
            };
        }
        let whole = count - count % L::LANES.max(4);
        let planes = each(home);
        match run.len() {
            2 => write_pairs::<L, false>(start, stride, whole, planes),
            3 if stride != 12 => write_pairs::<L, true>(start, stride, whole, planes),
            3 => write_items::<L, 3>(start, 12, whole, planes),
            _ => write_items::<L, 4>(start, stride, whole, planes),
        }
        for (word, plane) in planes.into_iter().enumerate().take(if whole < count { run.len() } else { 0 }) {
            write_each(start.add(word * 4), stride, whole..count, plane, |word| word);
        }
    }
}

#[inline(always)]
unsafe fn write_each<T>(start: *mut u8, stride: usize, items: Range<usize>, plane: *mut f32, cut: impl Fn(u32) -> T) {
    for item in items {
        // SAFETY: as for `write`.
        unsafe {
            start.add(item * stride).cast::<T>().write_unaligned(cut(plane.add(item).cast::<u32>().read_volatile()))
        };
    }
}

/// Writes two words with one store, and perhaps a third alone, which takes fewer shuffles than whole items do.
#[inline(always)]
unsafe fn write_pairs<L: Lanes, const THIRD: bool>(start: *mut u8, stride: usize, count: usize, planes: [*mut f32; 4]) {
    for at in (0..count).step_by(4) {
        // SAFETY: as for `write`.
        unsafe {
            let [x, y]: [[f32; 4]; 2] = each(|word| L::Quad::read(planes[word].add(at).cast()).to_array());
            let mut pairs = [0.0f64; 4];
            L::Quad::new([x[0], y[0], x[1], y[1]]).store(&mut pairs[..2]);
            L::Quad::new([x[2], y[2], x[3], y[3]]).store(&mut pairs[2..]);
            for (item, pair) in (at..).zip(pairs) {
                start.add(item * stride).cast::<f64>().write_unaligned(pair);
                if THIRD {
                    write_each(start.add(8), stride, item..item + 1, planes[2], |word| word);
                }
            }
        }
    }
}

/// Items of three words must be packed: each but a vector's last spills into the next, which is written after it.
#[inline(always)]
unsafe fn write_items<L: Lanes, const N: usize>(start: *mut u8, stride: usize, count: usize, planes: [*mut f32; 4]) {
    for at in (0..count).step_by(L::LANES) {
        // SAFETY: as for `write`.
        unsafe {
            let first = start.add(at * stride);
            L::to_items(
                each(
                    #[inline(always)]
                    |word| L::read(planes[word.min(N - 1)].add(at).cast()),
                ),
                #[inline(always)]
                |lane, item| match first.add(lane * stride) {
                    address if N == 4 || lane + 1 < L::LANES => item.write(address),
                    address => L::write_item::<3>(address, item),
                },
            );
        }
    }
}
