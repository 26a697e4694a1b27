//! Finding the triangles that may reach into a box.

use crate::Result;
use crate::context::List;
use crate::kernel::Mesh;
use crate::kernel::access::{Direct, Source};
use crate::kernel::mesh::{runs, vertex_span};
use crate::kernel::unit_box::UnitBox;
use crate::simd::{Aligned, Lanes, MAX_LANES, Xyz};

/// Vertices share a summary of their bits this many at a time.
pub(super) const GROUP: usize = 64;

/// Triangles are tried against the summaries this many at a time.
const BLOCK: usize = 64;

/// A block that is not rejected is tried in runs of this many, before its triangles are tried one by one.
const RUN: usize = 8;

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
    positions: Source<'_, 3>,
    unit_box: &UnitBox,
    room: &mut [[u8; GROUP]],
    candidates: &mut List<'_, u32>,
) -> Result<()> {
    let (outside, summaries) = room.split_at_mut(positions.len().div_ceil(GROUP));
    let (summaries, mut grouped, mut buffer, mut runs_pay) = (summaries.as_flattened_mut(), 0, [0; BLOCK * 3], true);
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
            summaries[grouped] = classify::<L>(positions, grouped * GROUP, unit_box, &mut outside[grouped]);
            grouped += 1;
        }
        // In a coherent mesh, a block's vertices are near each other in memory and in space.
        let nearby = &summaries[least as usize / GROUP..=greatest as usize / GROUP];
        if nearby.len() <= MAX_GROUPS && nearby.iter().fold(!0, |common, bits| common & bits) != 0 {
            continue;
        }
        // SAFETY: the vertices were just checked. A plain read is vectorized into inserts, which are slower.
        let bits = |vertex: u32| unsafe { outside.as_ptr().cast::<u8>().add(vertex as usize).read_volatile() };
        let common = |&[a, b, c]: &[u32; 3]| bits(a) & bits(b) & bits(c);
        let (triangles, near, mut count) = (vertices.as_chunks::<3>().0, candidates.spare(BLOCK)?, 0);
        let whole = <&[_; BLOCK]>::try_from(triangles).map(|whole| whole.as_chunks::<RUN>().0);
        // A bit for each run that has to be tried triangle by triangle. In an incoherent mesh, nearly all do.
        let mut doubtful = !0u32;
        if let (Ok(runs), true) = (whole, runs_pay || block.start.is_multiple_of(BLOCK * 16)) {
            for (run, triangles) in runs.iter().enumerate() {
                doubtful &=
                    !(u32::from(triangles.iter().fold(!0, |shared, triangle| shared & common(triangle)) != 0) << run);
            }
            runs_pay = doubtful.count_zeros() >= 3;
        }
        doubtful &= (1 << triangles.len().div_ceil(RUN)) - 1;
        while doubtful != 0 {
            let first = doubtful.trailing_zeros() as usize * RUN;
            let mut try_all = |triangles: &[[u32; 3]]| {
                for (at, triangle) in triangles.iter().enumerate() {
                    near[count % BLOCK].write((block.start + first + at) as u32);
                    count += usize::from(common(triangle) == 0);
                }
            };
            match triangles[first..].first_chunk::<RUN>() {
                Some(run) => try_all(run),
                None => try_all(&triangles[first..]),
            }
            doubtful &= doubtful - 1;
        }
        // SAFETY: that many were written.
        unsafe { candidates.assume_pushed(count) };
    }
    Ok(())
}

/// Writes the bits of a group of vertices from `first`, and returns those that they all have.
#[inline(always)]
fn classify<L: Lanes>(positions: Source<'_, 3>, first: usize, unit_box: &UnitBox, outside: &mut [u8; GROUP]) -> u8 {
    const { assert!(GROUP.is_multiple_of(MAX_LANES)) };
    let Aligned(words) = &mut Aligned([0u32; GROUP]);
    macro_rules! for_each_vector {
        (|$first:ident| $points:expr) => {
            for at in (0..GROUP).step_by(L::LANES) {
                let $first = first + at;
                unit_box.outside_bits::<L>($points).store(&mut words[at..]);
            }
        };
    }
    match positions.direct() {
        Direct::Planar(planes) if first + GROUP <= positions.len() => {
            // SAFETY: the items exist.
            for_each_vector!(|first| unsafe { Xyz::read(planes, first) })
        }
        _ => for_each_vector!(|first| Xyz::of(positions.lanes::<L>(first))),
    }
    outside.iter_mut().zip(&*words).for_each(|(byte, &word)| *byte = word as u8);
    outside.iter().fold(!0, |common, bits| common & bits)
}
