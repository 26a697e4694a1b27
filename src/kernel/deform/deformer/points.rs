//! Skinning records as they lie, for a frame that turns no normal. It has the bits of the skin kernel.

use super::Record;
use crate::kernel::deform::linear::Blend;
use crate::simd::{Quads, Tier, with_quads};

/// Moves `rest`, or else the records in `posed`. They are a multiple of four.
///
/// # Safety
/// Each must have influences, whose places are in the palette.
#[inline(never)]
pub(super) unsafe fn move_records(tier: Tier, blend: Blend<'_, u16>, rest: Option<&[Record]>, posed: &mut [Record]) {
    let (len, to) = (posed.len(), posed.as_mut_ptr());
    let from = rest.map_or(to.cast_const(), |rest| rest[..len].as_ptr());
    assert!(len.is_multiple_of(4));
    // SAFETY: both have that many records, and the caller vouches for the influences.
    with_quads!(tier, L => unsafe {
        match blend.count {
            4 => move_in_quads::<L>(Blend { count: 4, weight_stride: 16, ..blend }, from, to, len),
            _ => move_in_quads::<L>(blend, from, to, len),
        }
    });
}

#[inline(always)]
unsafe fn move_in_quads<L: Quads>(mut blend: Blend<'_, u16>, from: *const Record, to: *mut Record, len: usize) {
    for first in (0..len).step_by(L::LANES / 4) {
        // SAFETY: as for `move_records`.
        unsafe {
            let ([x, y, z, translation], rest) = (blend.columns::<L>(0, 1), L::read(from.add(first).cast()));
            let moved = x * rest.spread::<0>() + y * rest.spread::<0x55>() + z * rest.spread::<0xaa>() + translation;
            moved.write(to.add(first).cast());
        }
        blend = blend.after(L::LANES / 4);
    }
}
