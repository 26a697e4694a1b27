//! Finding the triangles that may reach into a box.

use crate::Result;
use crate::context::{List, Workspace};
use crate::kernel::Mesh;
use crate::kernel::access::Source;
use crate::kernel::mesh::{runs, vertex_span};
use crate::kernel::unit_box::UnitBox;
use crate::simd::{Lanes, MAX_LANES, Xyz, each};

/// Vertices share a summary of their bits this many at a time.
const GROUP: usize = 64;

/// Triangles are tried against the summaries this many at a time.
const BLOCK: usize = 64;

/// A block that is not rejected is tried in runs of this many, before its triangles are tried one by one.
const RUN: usize = 8;

/// Reading more summaries than this would cost as much as the block's own vertices.
const MAX_GROUPS: usize = 128;

/// Checks the indices, and lists in order the triangles that are not wholly outside one face of the box.
#[inline(always)]
pub(super) fn triangles_near<L: Lanes>(
    mut workspace: Workspace<'_>,
    mesh: &Mesh<'_>,
    positions: Source<'_, 3>,
    unit_box: &UnitBox,
    candidates: &mut List<'_, u32>,
) -> Result<()> {
    let outside = workspace.scratch.take::<[u8; GROUP]>(positions.len().div_ceil(GROUP))?;
    let summaries = workspace.scratch.take::<u8>(outside.len())?;
    let (mut grouped, mut buffer, mut near) = (0, [0; BLOCK * 3], [0; BLOCK]);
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
        // SAFETY: the vertices were just checked.
        let bits = |vertex: u32| unsafe { *outside.as_flattened().get_unchecked(vertex as usize) };
        let common = |&[a, b, c]: &[u32; 3]| bits(a) & bits(b) & bits(c);
        let mut count = 0;
        for (run, triangles) in vertices.as_chunks::<3>().0.chunks(RUN).enumerate() {
            let whole = <&[_; RUN]>::try_from(triangles);
            if whole.is_ok_and(|whole| whole.iter().fold(!0, |shared, triangle| shared & common(triangle)) != 0) {
                continue;
            }
            for (at, triangle) in triangles.iter().enumerate() {
                near[count % BLOCK] = (block.start + run * RUN + at) as u32;
                count += usize::from(common(triangle) == 0);
            }
        }
        near[..count].iter().try_for_each(|&triangle| candidates.push(triangle))?;
    }
    Ok(())
}

/// Writes the bits of a group of vertices from `first`, and returns those that they all have.
#[inline(always)]
fn classify<L: Lanes>(positions: Source<'_, 3>, first: usize, unit_box: &UnitBox, outside: &mut [u8; GROUP]) -> u8 {
    const { assert!(GROUP.is_multiple_of(MAX_LANES)) };
    let (mut common, mut words) = (L::splat_bits(!0), [0u32; MAX_LANES]);
    for (vector, outside) in outside.chunks_exact_mut(L::LANES).enumerate() {
        let bits = unit_box.outside_bits(Xyz::of(positions.lanes::<L>(first + vector * L::LANES)));
        common = common & bits;
        bits.store(&mut words);
        outside.copy_from_slice(&each::<_, MAX_LANES>(|lane| words[lane] as u8)[..L::LANES]);
    }
    common.store(&mut words);
    words[..L::LANES].iter().fold(!0, |common, word| common & word) as u8
}
