//! The unit normal of each triangle.
//!
//! Positions are staged in records of 16 bytes, so that a vector of triangles is three transposes and a cross product.

use std::ops::Range;

use super::Mesh;
use super::access::{Sink, Source};
use super::fans::GRAIN;
use super::mesh::runs;
use crate::buffer::StreamMut;
use crate::context::{Disjoint, Workspace};
use crate::simd::{Lanes, MAX_LANES, Quad, Vector, Xyz, each, with_lanes};
use crate::{Context, Result};

/// Triangles are read this many at a time.
pub(super) const BLOCK: usize = 64;

/// Writes its triangle's unit normal for each corner; zero for a triangle with no area.
pub fn flat_normals(context: &mut Context, mesh: &Mesh<'_>, corner_normals: StreamMut<'_>) -> Result<()> {
    let positions = mesh.positions()?;
    let output = Sink::<3>::new(corner_normals, "corner_normals", mesh.corner_count())?;
    mesh.check_indices(context.tier())?;
    let mut workspace = context.workspace();
    let positions = staged_positions(&mut workspace, positions)?;
    let tier = workspace.tier;
    let normals = face_normals_of(&mut workspace, mesh, positions)?;
    // SAFETY: each job writes its own corners.
    let output = unsafe { Disjoint::new(output) };
    workspace.jobs.run_ranges(mesh.corner_count(), GRAIN, &|corners| {
        with_lanes!(tier, L => corners.for_each(
            #[inline(always)]
            |corner| output.set_item::<L>(corner, Quad::new(normals[corner / 3]))
        ))
    });
    Ok(())
}

/// Each triangle's unit normal, padded with a zero. The mesh's indices must each name one of `positions`.
pub(super) fn face_normals_of<'a>(
    workspace: &mut Workspace<'a>,
    mesh: &Mesh<'_>,
    positions: &[[f32; 4]],
) -> Result<&'a [[f32; 4]]> {
    let tier = workspace.tier;
    let normals = workspace.scratch.take(mesh.triangle_count().next_multiple_of(MAX_LANES))?;
    workspace.jobs.run_slices(
        normals,
        GRAIN / 2,
        &|start, normals| with_lanes!(tier, L => cross::<L>(mesh, positions, start, normals)),
    );
    Ok(normals)
}

/// The positions, each padded with a zero, so that one load fetches it.
pub(super) fn staged_positions<'a>(workspace: &mut Workspace<'a>, positions: Source<'_, 3>) -> Result<&'a [[f32; 4]]> {
    let tier = workspace.tier;
    let records = workspace.scratch.take(positions.len().next_multiple_of(MAX_LANES))?;
    workspace.jobs.run_slices(
        records,
        GRAIN / 2,
        &|start, records| with_lanes!(tier, L => stage::<L>(positions, start, records)),
    );
    Ok(records)
}

#[inline(always)]
fn stage<L: Lanes>(positions: Source<'_, 3>, start: usize, records: &mut [[f32; 4]]) {
    for (vector, records) in records.chunks_exact_mut(L::LANES).enumerate() {
        positions.each_item::<L>(
            start + vector * L::LANES,
            #[inline(always)]
            |lane, position| position.store(&mut records[lane]),
        );
    }
}

/// The vertices of a block of triangles, padded to whole vectors with vertex 0.
#[inline(always)]
pub(super) fn padded_triangles<'a>(
    mesh: &Mesh<'a>,
    triangles: Range<usize>,
    buffer: &'a mut [u32; BLOCK * 3],
) -> &'a [[u32; 3]] {
    let corners = triangles.start * 3..mesh.corner_count().min(triangles.end * 3);
    if corners.len() == triangles.len() * 3 {
        return mesh.vertices_at(corners, buffer).as_chunks().0;
    }
    let mut last = [0; BLOCK * 3];
    buffer.fill(0);
    buffer[..corners.len()].copy_from_slice(mesh.vertices_at(corners, &mut last));
    &buffer.as_chunks().0[..triangles.len()]
}

/// The corners of a vector of triangles.
#[inline(always)]
pub(super) fn corners_of<L: Lanes>(triangles: &[[u32; 3]], positions: &[[f32; 4]]) -> [Xyz<L>; 3] {
    each(
        #[inline(always)]
        |corner| {
            Xyz::of(L::from_items(
                #[inline(always)]
                |lane| L::Quad::load(&positions[triangles[lane][corner] as usize]),
            ))
        },
    )
}

#[inline(always)]
fn cross<L: Lanes>(mesh: &Mesh<'_>, records: &[[f32; 4]], start: usize, normals: &mut [[f32; 4]]) {
    let mut buffer = [0; BLOCK * 3];
    for block in runs(0..normals.len(), BLOCK) {
        let triangles = padded_triangles(mesh, start + block.start..start + block.end, &mut buffer);
        for (triangles, normals) in triangles.chunks_exact(L::LANES).zip(normals[block].chunks_exact_mut(L::LANES)) {
            let [a, b, c] = corners_of::<L>(triangles, records);
            L::to_items(
                (c - b).cross(a - b).normalized().with_w(L::zero()),
                #[inline(always)]
                |lane, normal| normal.store(&mut normals[lane]),
            );
        }
    }
}
