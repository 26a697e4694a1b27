//! Vertex normals that join by position, or that weigh faces by something other than area.

use super::NormalOptions;
use crate::Result;
use crate::buffer::StreamMut;
use crate::context::Workspace;
use crate::kernel::Mesh;
use crate::kernel::access::Sink;
use crate::kernel::fans::vertex_points;
use crate::kernel::flat::staged_positions;
use crate::kernel::weights::Faces;
use crate::kernel::weld::Rounding;
use crate::simd::{Baseline, Lanes, Vector, Xyz};

type Quad = <Baseline as Lanes>::Quad;

pub(super) fn normals(
    mut workspace: Workspace<'_>,
    mesh: &Mesh<'_>,
    options: &NormalOptions,
    normals: StreamMut<'_>,
) -> Result<()> {
    let (positions, len) = (mesh.positions()?, mesh.vertex_count());
    let output = Sink::<3>::new(normals, "normals", len)?;
    mesh.check_indices(workspace.tier)?;
    let (points, point_count) = match options.join_by_position {
        true => vertex_points(&mut workspace, mesh, &[positions.stream()], Rounding::Exact)?,
        false => (&mut [][..], len),
    };
    let point_of = |vertex: usize| points.get(vertex).map_or(vertex, |&point| point as usize);
    let staged = staged_positions(&mut workspace, positions)?;
    let faces = Faces::new(&mut workspace, mesh, staged, options.weight)?;
    let (sums, used) = (workspace.scratch.take::<[f32; 4]>(point_count)?, workspace.scratch.take::<u8>(len)?);
    sums.fill([0.0; 4]);
    used.fill(u8::from(!options.keep_unused));
    for (triangle, normal) in faces.normals[..mesh.triangle_count()].iter().enumerate() {
        for side in 0..3 {
            let vertex = mesh.vertex_at(triangle * 3 + side);
            let sum = &mut sums[point_of(vertex)];
            (Quad::load(sum) + Quad::load(normal) * Quad::splat(faces.weight_at(triangle, side))).store(sum);
            used[vertex] = 1;
        }
    }
    for first in (0..len).step_by(Baseline::LANES) {
        let vertex = |lane: usize| (first + lane).min(len - 1);
        let sum = Xyz::of(Baseline::from_items(|lane| Quad::load(&sums[point_of(vertex(lane))])));
        let chosen = (0..Baseline::LANES).map(|lane| u32::from(used[vertex(lane)]) << lane).sum();
        output.set_chosen_lanes(first, sum.normalized().to_array(), chosen);
    }
    Ok(())
}
