//! Finding the triangles that may reach into a box, with no tree.
//!
//! Each vertex gets a bit for each face that it is outside, as in Cohen and Sutherland's clipper. A block of triangles
//! is rejected whole if the vertices around its own share a bit, and otherwise each triangle is tried.

use wide::u8x16;

use crate::Result;
use crate::context::List;
use crate::kernel::Mesh;
use crate::kernel::access::{Direct, Source, prefetch_adjacent};
use crate::kernel::mesh::{runs, vertex_span};
use crate::kernel::unit_box::UnitBox;
use crate::simd::{Aligned, Lanes, MAX_LANES, Quad, Vector, Xyz, each};

/// Vertices share a summary of their bits this many at a time.
pub(super) const GROUP: usize = 64;

/// Triangles are tried against the summaries this many at a time.
const BLOCK: usize = 64;

/// Reading more summaries than this would cost as much as the block's own vertices.
const MAX_GROUPS: usize = 128;

/// In a mesh of fewer groups, each one's bounds span too much of it to be worth trying.
const MIN_GROUPS: usize = 16;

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
    // Groups in a row whose bounds were not outside. Where vertices are in no order, none are.
    let mut failures = 0usize;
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
        // Classified only now, the vertices stream in beside the indices.
        while grouped <= greatest as usize / GROUP {
            let first = grouped * GROUP;
            let tries_bounds = outside.len() >= MIN_GROUPS && (failures < 4 || grouped.is_multiple_of(8));
            let shared = if tries_bounds { outside_bits_of_bounds::<L>(positions, first, unit_box) } else { 0 };
            failures = if shared == 0 { failures + 1 } else { 0 };
            summaries[grouped] = if shared == 0 {
                classify::<L>(positions, first, unit_box, &mut outside[grouped])
            } else {
                outside[grouped] = [shared; GROUP];
                shared
            };
            grouped += 1;
        }
        // In a coherent mesh, a block's vertices are near each other in memory and in space.
        let nearby = &summaries[least as usize / GROUP..=greatest as usize / GROUP];
        if nearby.len() <= MAX_GROUPS && nearby.iter().fold(!0, |common, bits| common & bits) != 0 {
            continue;
        }
        // SAFETY: the vertices were just checked and classified.
        let mut near = unsafe { not_outside(vertices.as_chunks().0, outside.as_flattened()) };
        while near != 0 {
            candidates.push(block.start as u32 + near.trailing_zeros())?;
            near &= near - 1;
        }
    }
    Ok(())
}

/// A bit for each of a block's triangles whose corners have no bit in common.
///
/// # Safety
/// Each vertex must have its bits.
#[inline(always)]
unsafe fn not_outside(triangles: &[[u32; 3]], outside: &[u8]) -> u64 {
    // SAFETY: the caller vouches for the vertex. A plain read is vectorized into inserts, which are slower.
    let bits = |vertex: u32| unsafe { outside.as_ptr().add(vertex as usize).read_volatile() };
    let Aligned(common) = &mut Aligned([!0u8; BLOCK]);
    let mut try_all = |triangles: &[[u32; 3]], first: usize| {
        for (common, &[a, b, c]) in common[first..].iter_mut().zip(triangles) {
            // SAFETY: it is a reference. A plain write is vectorized too.
            unsafe { std::ptr::from_mut(common).write_volatile(bits(a) & bits(b) & bits(c)) };
        }
    };
    let (runs, rest) = triangles.as_chunks::<16>();
    runs.iter().enumerate().for_each(|(run, triangles)| try_all(triangles, run * 16));
    try_all(rest, runs.len() * 16);
    let mut near = 0;
    for (run, &bytes) in common.as_chunks::<16>().0.iter().enumerate() {
        near |= u64::from(u8x16::from_array(bytes).simd_eq(u8x16::ZERO).to_bitmask()) << (16 * run);
    }
    near
}

/// The faces that the box around a group of vertices is outside; none if that is not quick to find.
#[inline(always)]
fn outside_bits_of_bounds<L: Lanes>(positions: &Source<'_, 3>, first: usize, unit_box: &UnitBox) -> u8 {
    let mut least = [L::Quad::splat(f32::INFINITY); 4];
    let mut greatest = [L::Quad::splat(f32::NEG_INFINITY); 4];
    let mut add = |lane: usize, low: L::Quad, high: L::Quad| {
        least[lane % 4] = low.min(least[lane % 4]);
        greatest[lane % 4] = high.max(greatest[lane % 4]);
    };
    match positions.direct() {
        _ if first + GROUP > positions.len() => return 0,
        Direct::Planar(planes) => {
            let mut bounds = [[L::splat(f32::INFINITY); 4], [L::splat(f32::NEG_INFINITY); 4]];
            for vector in 0..GROUP / L::LANES {
                // SAFETY: the items exist.
                let points = unsafe { Xyz::<L>::read(planes, first + vector * L::LANES) }.to_array();
                for axis in 0..3 {
                    bounds[0][axis] = points[axis].min(bounds[0][axis]);
                    bounds[1][axis] = points[axis].max(bounds[1][axis]);
                }
            }
            L::to_items(
                bounds[0],
                #[inline(always)]
                |lane, low| add(lane, low, L::Quad::splat(f32::NEG_INFINITY)),
            );
            L::to_items(
                bounds[1],
                #[inline(always)]
                |lane, high| add(lane, L::Quad::splat(f32::INFINITY), high),
            );
        }
        Direct::Adjacent(items, stride) => {
            for four in (first..first + GROUP).step_by(4) {
                for lane in 0..4 {
                    let item = items.wrapping_add((four + lane) * stride);
                    if lane % 2 == 0 {
                        prefetch_adjacent(item, stride);
                    }
                    // SAFETY: the item exists.
                    let point = unsafe { L::read_item::<3>(item) };
                    add(lane, point, point);
                }
            }
        }
        Direct::Other => return 0,
    }
    let least = least[0].min(least[1]).min(least[2].min(least[3])).to_array();
    let greatest = greatest[0].max(greatest[1]).max(greatest[2].max(greatest[3])).to_array();
    // One of the eight corners in each lane.
    const IS_GREATEST: [[i32; 8]; 3] =
        [[0, -1, 0, -1, 0, -1, 0, -1], [0, 0, -1, -1, 0, 0, -1, -1], [0, 0, 0, 0, -1, -1, -1, -1]];
    let corners = Xyz::of::<3>(each(
        #[inline(always)]
        |axis| L::Pair::load(&IS_GREATEST[axis]).select(L::Pair::splat(greatest[axis]), L::Pair::splat(least[axis])),
    ));
    let mut bits = [0u32; 8];
    unit_box.outside_bits(corners).store(&mut bits);
    bits.iter().fold(!0, |common, bits| common & bits) as u8
}

/// Writes the bits of a group of vertices from `first`, and returns those that they all have.
#[inline(always)]
fn classify<L: Lanes>(positions: &Source<'_, 3>, first: usize, unit_box: &UnitBox, outside: &mut [u8; GROUP]) -> u8 {
    const { assert!(GROUP.is_multiple_of(MAX_LANES)) };
    // The mesh's last vector overlaps the one before, which may be in the group before.
    let Aligned(words) = &mut Aligned([!0u32; MAX_LANES + GROUP]);
    macro_rules! for_each_vector {
        ($last:expr, |$start:ident| $points:expr) => {
            for start in (first..positions.len().min(first + GROUP)).step_by(L::LANES) {
                let $start = start.min($last);
                unit_box.outside_bits::<L>($points).store(&mut words[MAX_LANES + $start - first..]);
            }
        };
    }
    match (positions.direct(), positions.len().checked_sub(L::LANES)) {
        // SAFETY: the items exist.
        (Direct::Planar(planes), Some(last)) => for_each_vector!(last, |start| unsafe { Xyz::read(planes, start) }),
        (Direct::Adjacent(items, stride), Some(last)) => for_each_vector!(last, |start| {
            Xyz::of(L::from_items(
                #[inline(always)]
                |lane| {
                    let item = items.wrapping_add((start + lane) * stride);
                    if lane % 2 == 0 {
                        prefetch_adjacent(item, stride);
                    }
                    // SAFETY: the item exists.
                    unsafe { L::read_item::<3>(item) }
                },
            ))
        }),
        _ => for_each_vector!(usize::MAX, |start| Xyz::of(positions.lanes::<L>(start))),
    }
    outside.iter_mut().zip(&words[MAX_LANES..]).for_each(|(byte, &word)| *byte = word as u8);
    outside.iter().fold(!0, |common, bits| common & bits)
}
