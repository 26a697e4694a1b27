//! Finding the triangles that may reach into a box, with no tree.
//!
//! Each vertex gets a bit for each face that it is outside, as in Cohen and Sutherland's clipper. A block of triangles
//! is rejected whole if the vertices around its own share a bit, and otherwise each triangle is tried.

use std::mem::MaybeUninit;
use std::ops::Range;

use crate::Result;
use crate::context::List;
use crate::kernel::Mesh;
use crate::kernel::access::{Direct, Source, prefetch_adjacent};
use crate::kernel::mesh::{runs, vertex_span};
use crate::kernel::unit_box::UnitBox;
use crate::simd::{LARGE_BYTES, Lanes, MAX_LANES, Xyz};

/// Vertices share a summary of their bits this many at a time.
pub(super) const GROUP: usize = 64;

/// Triangles are tried against the summaries this many at a time.
const BLOCK: usize = 128;

/// Reading more summaries than this would cost as much as the block's own vertices.
const MAX_GROUPS: usize = 128;

/// The groups of bytes that [`triangles_near`] works in.
pub(super) fn room(vertex_count: usize) -> usize {
    vertex_count.div_ceil(GROUP) + vertex_count.div_ceil(GROUP * GROUP)
}

/// Checks the indices, and lists in order the triangles that are not wholly outside one face of the box.
#[inline(always)]
pub(super) fn triangles_near<L: Lanes>(
    mesh: &Mesh<'_>,
    positions: &Source<'_, 3>,
    unit_box: &UnitBox,
    room: &mut [[u8; GROUP]],
    candidates: &mut List<'_, u32>,
) -> Result<()> {
    let (outside, summaries) = room.split_at_mut(positions.len().div_ceil(GROUP));
    let summaries = summaries.as_flattened_mut();
    let mut grouped = 0;
    let mut buffer = [0; BLOCK * 3];
    for block in runs(0..mesh.triangle_count(), BLOCK) {
        mesh.prefetch_after(block.start * 3..(block.start + BLOCK) * 3);
        let vertices = mesh.vertices_at(block.start * 3..block.end * 3, &mut buffer);
        let (least, greatest) = match <&[u32; BLOCK * 3]>::try_from(vertices) {
            Ok(whole) => vertex_span(whole),
            Err(_) => vertex_span(vertices),
        };
        if greatest as usize >= positions.len() {
            return Err(mesh.index_error());
        }
        let groups = least as usize / GROUP..greatest as usize / GROUP + 1;
        if grouped < groups.end {
            // Classified only now, the vertices stream in beside the indices.
            let new = grouped..groups.end.next_multiple_of(8).min(outside.len());
            grouped = new.end;
            classify::<L>(positions, unit_box, new, outside, summaries);
        }
        // In a coherent mesh, a block's vertices are near each other in memory and in space.
        if groups.len() <= MAX_GROUPS && common_bits(&summaries[groups]) != 0 {
            continue;
        }
        // SAFETY: the vertices were just checked and classified, and that many triangles are written.
        unsafe {
            let count = not_outside(vertices, block.start as u32, outside.as_flattened(), candidates.spare(BLOCK)?);
            candidates.assume_pushed(count);
        }
    }
    Ok(())
}

/// The bits that all the bytes have.
#[inline(always)]
fn common_bits(bytes: &[u8]) -> u8 {
    let (words, rest) = bytes.as_chunks::<8>();
    let mut common = words.iter().fold(!0, |common, &word| common & u64::from_ne_bytes(word));
    for half in [32, 16, 8] {
        common &= common >> half;
    }
    rest.iter().fold(common as u8, |common, bits| common & bits)
}

/// Lists the triangles whose corners have no bit in common, counting from `first`, and returns how many there are.
///
/// # Safety
/// Each vertex must have its bits, and `found` room for every triangle.
#[inline(always)]
unsafe fn not_outside(vertices: &[u32], first: u32, outside: &[u8], found: &mut [MaybeUninit<u32>]) -> usize {
    let mut count = 0;
    let mut try_one = |triangle: usize, [a, b, c]: [u32; 3]| {
        // SAFETY: the caller vouches for the vertices and the room.
        unsafe {
            let bits = |vertex: u32| *outside.get_unchecked(vertex as usize);
            if bits(a) & bits(b) & bits(c) == 0 {
                rarely();
                found.get_unchecked_mut(count).write(first + triangle as u32);
                count += 1;
            }
        }
    };
    // The loads bound this loop, so each takes two vertices.
    let (eights, rest) = vertices.as_chunks::<24>();
    for (number, eight) in eights.iter().enumerate() {
        for (pair, six) in eight.as_chunks::<6>().0.iter().enumerate() {
            let [a, b] = two_at_once(&six[..2]);
            let [c, d] = two_at_once(&six[2..4]);
            let [e, f] = two_at_once(&six[4..]);
            try_one(number * 8 + pair * 2, [a, b, c]);
            try_one(number * 8 + pair * 2 + 1, [d, e, f]);
        }
    }
    rest.as_chunks().0.iter().enumerate().for_each(|(at, &corners)| try_one(eights.len() * 8 + at, corners));
    count
}

#[cold]
#[inline(always)]
fn rarely() {}

#[inline(always)]
fn two_at_once(pair: &[u32]) -> [u32; 2] {
    #[derive(Clone, Copy)]
    #[repr(C, packed)]
    struct Unaligned(u64);
    // SAFETY: these are eight bytes.
    let both = unsafe { pair[..2].as_ptr().cast::<Unaligned>().read_volatile() }.0;
    let halves = [both as u32, (both >> 32) as u32];
    if cfg!(target_endian = "little") { halves } else { [halves[1], halves[0]] }
}

/// Writes the bits of some groups' vertices, and for each group those that they all have.
#[inline(always)]
fn classify<L: Lanes>(
    positions: &Source<'_, 3>,
    unit_box: &UnitBox,
    groups: Range<usize>,
    outside: &mut [[u8; GROUP]],
    summaries: &mut [u8],
) {
    const { assert!(GROUP.is_multiple_of(MAX_LANES)) };
    let vertices = groups.start * GROUP..positions.len().min(groups.end * GROUP);
    let bytes = outside.as_flattened_mut();
    macro_rules! for_each_vector {
        ($last:expr, |$start:ident| $points:expr) => {
            let unit_box = *unit_box;
            let mut next = vertices.start;
            while next < vertices.end {
                // The mesh's last vector overlaps the one before.
                let $start = next.min($last);
                unit_box.outside_bits::<L>($points).store_low_bytes(&mut bytes[$start..]);
                next += L::LANES;
            }
        };
    }
    match (positions.direct(), positions.len().checked_sub(L::LANES)) {
        (Direct::Planar(planes), Some(last)) => {
            // SAFETY: the items exist.
            for_each_vector!(last, |start| unsafe { Xyz::read(planes, start) });
        }
        (Direct::Adjacent(items, stride), Some(last)) => {
            let is_large = positions.len() * stride > LARGE_BYTES;
            for_each_vector!(last, |start| {
                let first = items.wrapping_add(start * stride);
                if is_large {
                    (0..L::LANES)
                        .step_by(2)
                        .for_each(|lane| prefetch_adjacent(first.wrapping_add(lane * stride), stride));
                }
                Xyz::of(L::from_items(
                    // SAFETY: the item exists.
                    #[inline(always)]
                    |lane| unsafe { L::read_item::<3>(first.add(lane * stride)) },
                ))
            });
        }
        _ => {
            for_each_vector!(usize::MAX, |start| Xyz::of(positions.lanes::<L>(start)));
        }
    }
    // What an earlier call left past the last vertex can only take bits from the summary.
    for (summary, bytes) in summaries[groups.clone()].iter_mut().zip(&outside[groups]) {
        *summary = common_bits(bytes);
    }
}
