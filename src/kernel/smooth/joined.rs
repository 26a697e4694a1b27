//! Vertex normals that join by position, or that weigh faces by something other than area.
//!
//! Faces add up at their vertices, and vertices at their points. The few points where those sums cancel or oppose are
//! done again as creased normals at 180 degrees, which keep the sides of a sheet apart.

use glam::Vec4;

use super::NormalOptions;
use crate::Result;
use crate::buffer::StreamMut;
use crate::context::Workspace;
use crate::kernel::Mesh;
use crate::kernel::access::Sink;
use crate::kernel::crease::{AnyFan, Crease};
use crate::kernel::fans::{Fans, spread, vertex_points};
use crate::kernel::flat::staged_positions;
use crate::kernel::weights::Faces;
use crate::kernel::weld::Rounding;
use crate::simd::{Baseline, Lanes, Vector, Xyz};

type Quad = <Baseline as Lanes>::Quad;

/// Weighted normals, and then their weights, added up.
type Sum = [f32; 4];

pub(super) fn normals(
    mut workspace: Workspace<'_>,
    mesh: &Mesh<'_>,
    options: &NormalOptions,
    normals: StreamMut<'_>,
) -> Result<()> {
    let positions = mesh.positions()?;
    let len = mesh.vertex_count();
    let output = Sink::<3>::new(normals, "normals", len)?;
    mesh.check_indices(workspace.tier)?;
    let staged = staged_positions(&mut workspace, positions)?;
    let faces = Faces::new(&mut workspace, mesh, staged, options.chosen_weight())?;
    let sums = workspace.scratch.take::<Sum>(len)?;
    let written = workspace.scratch.take::<u8>(len)?;
    sums.fill([0.0; 4]);
    written.fill(u8::from(!options.keep_unused));
    for (triangle, &[normal, weights]) in faces.0[..mesh.triangle_count()].iter().enumerate() {
        for (side, &weight) in weights[..3].iter().enumerate() {
            let vertex = mesh.vertex_at(triangle * 3 + side);
            sums[vertex] = (Vec4::from(sums[vertex]) + Vec4::from(normal).with_w(1.0) * weight).into();
            written[vertex] = 1;
        }
    }
    if options.join_by_position {
        join(workspace, Crease { mesh, positions, faces, least_cosine: -1.0, has_sides: true }, sums)?;
    }
    for first in (0..len).step_by(Baseline::LANES) {
        let vertex = |lane: usize| (first + lane).min(len - 1);
        let sum = Xyz::of(Baseline::from_items(|lane| Quad::load(&sums[vertex(lane)])));
        let chosen = (0..Baseline::LANES).map(|lane| u32::from(written[vertex(lane)]) << lane).sum();
        output.set_chosen_lanes(first, sum.normalized().to_array(), chosen);
    }
    Ok(())
}

/// Replaces each vertex's sum with that of its side of its point.
fn join(mut workspace: Workspace<'_>, crease: Crease<'_>, sums: &mut [Sum]) -> Result<()> {
    let mesh = crease.mesh;
    let (points, point_count) = vertex_points(&mut workspace, mesh, &[crease.positions.stream()], Rounding::Exact)?;
    let totals = workspace.scratch.take::<Sum>(point_count)?;
    let is_odd = workspace.scratch.take::<u8>(point_count)?;
    totals.fill([0.0; 4]);
    is_odd.fill(0);
    for (&sum, &point) in sums.iter().zip(&*points) {
        totals[point as usize] = (Vec4::from(totals[point as usize]) + Vec4::from(sum)).into();
    }
    for (sum, &point) in sums.iter_mut().zip(&*points) {
        is_odd[point as usize] |= u8::from(is_outweighed(*sum, totals[point as usize]));
        *sum = totals[point as usize];
    }
    if !is_odd.contains(&1) {
        return Ok(());
    }

    let corner_points = workspace.scratch.take(mesh.corner_count())?;
    spread(workspace.jobs, mesh, points, corner_points);
    let fans = Fans::new(&mut workspace, corner_points, point_count)?;
    let mut any_fan = AnyFan::take(&mut workspace.scratch, crease, fans.largest)?;
    for fan in (0..point_count).filter(|&point| is_odd[point] != 0).map(|point| fans.fan(point)) {
        // A vertex that two sides share goes with its first face, as in a deformer.
        fan.iter().for_each(|corner| sums[mesh.vertex_at(corner.slot())][3] = -1.0);
        for (&corner, &[x, y, z, _]) in fan.iter().zip(any_fan.smooth(fan)) {
            let weight = crease.faces.at(corner)[3];
            let sum = &mut sums[mesh.vertex_at(corner.slot())];
            if sum[3] <= 0.0 && weight > sum[3] {
                *sum = [x, y, z, weight];
            }
        }
    }
    Ok(())
}

/// Whether the rest of a point's faces take away half or more of what one vertex adds.
fn is_outweighed(own: Sum, total: Sum) -> bool {
    let [own, total] = [own, total].map(|sum| Vec4::from(sum).as_dvec4());
    own.truncate().dot(total.truncate()) < 0.5 * own.w * own.w
}
