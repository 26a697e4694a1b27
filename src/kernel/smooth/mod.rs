//! Per-vertex normals and tangents: each triangle adds to a sum at its three vertices.
//!
//! A vertex is staged into a record that holds its input and its sum, so a triangle costs three vector loads and three
//! vector adds in any layout. Records are staged just before their first triangle and finished just after their last,
//! which keeps them in cache when the mesh is in a coherent order.

mod normals;
mod sweep;
mod tangents;
mod topology;

pub use normals::{NormalOptions, vertex_normals};
pub use tangents::vertex_tangents;
pub use topology::Topology;

use std::mem::MaybeUninit;
use std::ops::Range;

use crate::simd::{Lanes, prefetch};

/// Vertices are staged and finished this many at a time.
const PAGE: usize = crate::simd::MAX_LANES;

/// Triangles are added this many at a time.
const BLOCK: usize = 256;

/// Records that take more room than this are prefetched, [`LOOKAHEAD`] corners before their use.
const CACHED_BYTES: usize = 1 << 20;
const LOOKAHEAD: usize = 96;

trait Summation: Copy {
    type Record: bytemuck::Pod;

    /// Fills the records of a vector of vertices from `first`.
    fn stage<L: Lanes>(&self, first: usize, records: &mut [Self::Record]);

    /// Adds one triangle to its vertices' records.
    ///
    /// # Safety
    /// They must be valid and aligned to their size. They may be the same.
    unsafe fn add<L: Lanes>(corners: [*mut Self::Record; 3]);

    /// Writes the output of a vector of vertices from `first`.
    fn finish<L: Lanes>(&self, first: usize, records: &[Self::Record]);

    /// Stages whole pages of vertices from `first`.
    #[inline(always)]
    fn stage_pages<L: Lanes>(&self, first: usize, records: &mut [Self::Record]) {
        for (vector, records) in records.chunks_exact_mut(L::LANES).enumerate() {
            self.stage::<L>(first + vector * L::LANES, records);
        }
    }

    /// Finishes whole pages of vertices from `first`.
    #[inline(always)]
    fn finish_pages<L: Lanes>(&self, first: usize, records: &[Self::Record]) {
        for (vector, records) in records.chunks_exact(L::LANES).enumerate() {
            self.finish::<L>(first + vector * L::LANES, records);
        }
    }

    /// Adds the triangles of the first `count` slots, at most a block, whose corners are the records `slots & mask`.
    /// Any further slots are only prefetched.
    ///
    /// # Safety
    /// Those records must exist, and there must be at most [`MAX_RECORDS`].
    #[inline(always)]
    unsafe fn add_block<L: Lanes, T: Copy + Into<u32>>(
        records: &mut [Self::Record],
        slots: &[T],
        count: usize,
        mask: u32,
    ) {
        // Scaled here, a vector at a time, an offset goes straight into an address below.
        let mut offsets = [MaybeUninit::<u32>::uninit(); BLOCK * 3 + LOOKAHEAD];
        let offsets = &mut offsets[..slots.len()];
        for (offset, &slot) in offsets.iter_mut().zip(slots) {
            offset.write((slot.into() & mask) * (size_of::<Self::Record>() / size_of::<u64>()) as u32);
        }
        let words = records.as_mut_ptr().cast::<u64>();
        // SAFETY: the offsets were just written, and the caller vouches for the records.
        let record_at = |offset: &MaybeUninit<u32>| unsafe { words.add(offset.assume_init() as usize).cast() };
        let triangles = offsets[..count].as_chunks::<3>().0;
        if size_of_val(records) <= CACHED_BYTES {
            for [a, b, c] in triangles {
                // SAFETY: as above.
                unsafe { Self::add::<L>([record_at(a), record_at(b), record_at(c)]) };
            }
        } else {
            for ([a, b, c], later) in triangles.iter().zip(offsets[slots.len() - count..].as_chunks::<3>().0) {
                later.iter().for_each(|offset| prefetch::<Self::Record>(record_at(offset)));
                // SAFETY: as above.
                unsafe { Self::add::<L>([record_at(a), record_at(b), record_at(c)]) };
            }
        }
    }
}

/// The corners of a block, followed by those whose records are prefetched.
fn with_lookahead(block: &Range<usize>, corner_count: usize) -> Range<usize> {
    block.start..corner_count.min(block.end + LOOKAHEAD)
}

/// The offsets of more records would not fit in 32 bits.
const MAX_RECORDS: usize = 1 << 29;

fn take_records<'a, S: Summation>(
    scratch: &mut crate::context::Scratch<'a>,
    count: usize,
) -> crate::Result<&'a mut [S::Record]> {
    crate::error::ensure!(
        count <= MAX_RECORDS,
        Limit,
        "{count} vertices are in use at once; the limit is {MAX_RECORDS}"
    );
    scratch.take(count)
}
