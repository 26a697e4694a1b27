//! Skinning and writing records as they lie, for a frame that turns no normal. It has the bits of the skin kernel.

use super::Record;
use super::sums::load_records;
use crate::kernel::access::Direct;
use crate::kernel::deform::linear::Blend;
use crate::simd::{Lanes, Pair, Quads, Scalar, Tier, Vector, with_eight_lanes, with_quads};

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

/// Writes records to the items of `output` from `first`.
///
/// # Safety
/// The items must exist.
#[inline(never)]
pub(super) unsafe fn write_records(tier: Tier, records: &[Record], output: Direct<3>, first: usize) {
    // SAFETY: the caller vouches for the items.
    with_eight_lanes!(tier, L => unsafe {
        match output {
            Direct::Planar(planes) => {
                let whole = records.len() / L::LANES * L::LANES;
                write_planes::<L>(&records[..whole], planes, first);
                write_planes::<Scalar>(&records[whole..], planes, first + whole);
            }
            Direct::Adjacent(start, stride) => write_items::<L>(records, start.add(first * stride), stride),
            Direct::Other => {}
        }
    });
}

#[inline(always)]
unsafe fn write_planes<L: Lanes>(records: &[Record], planes: [*mut f32; 3], first: usize) {
    for (vector, records) in records.chunks_exact(L::LANES).enumerate() {
        // SAFETY: as for `write_records`.
        unsafe { load_records::<L>(records).with_one_nan().write(planes, first + vector * L::LANES) };
    }
}

#[inline(always)]
unsafe fn write_items<L: Lanes>(records: &[Record], start: *mut u8, stride: usize) {
    let (pairs, mut done) = (records[..records.len().saturating_sub(1)].as_chunks::<2>().0, 0);
    // SAFETY: as for `write_records`. A packed item spills into the next, which is written after it.
    unsafe {
        for pair in if stride == 12 { pairs } else { &[] } {
            let [first, second] = L::Pair::load(pair).with_one_nan().halves();
            first.write(start.add(done * 12));
            second.write(start.add(done * 12 + 12));
            done += 2;
        }
        for (at, record) in records.iter().enumerate().skip(done) {
            L::write_item::<3>(start.add(at * stride), L::Quad::load(record).with_one_nan());
        }
    }
}
