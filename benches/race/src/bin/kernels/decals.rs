//! The decal's contests: against a plain clipper, and with a tree against without.

use meshlane::ffi::*;
use meshlane::glam::{DMat3, DQuat, DVec3, Vec3};

use crate::buffer::{Buffer, Layout, sized};
use crate::host::{Host, call};
use crate::meshes::{TestMesh, area};
use crate::peers::PlainMesh;
use crate::score::Score;

/// A turned cube on the surface, which holds about this many of the mesh's triangles.
pub fn projector_over(mesh: &TestMesh, triangles: usize) -> meshlane_projector {
    let corners = mesh.corner_positions();
    let centers: Vec<_> = corners
        .chunks(3)
        .map(|corners| corners.iter().map(|&at| Vec3::from(at).as_dvec3() / 3.0).sum::<DVec3>())
        .collect();
    let (turn, outward) = (DQuat::from_scaled_axis(DVec3::new(0.3, -0.5, 0.7)), DVec3::new(0.5, 0.6, 0.7));
    let position =
        *centers.iter().max_by(|a, b| a.dot(outward).total_cmp(&b.dot(outward))).expect("there are triangles");
    let mut reaches: Vec<_> =
        centers.iter().map(|center| (turn.inverse() * (center - position)).abs().max_element()).collect();
    let reach = *reaches.select_nth_unstable_by(triangles.max(1).min(centers.len() - 1), f64::total_cmp).1;
    meshlane_projector { position: position.into(), orientation: turn.into(), size: [2.0 * reach; 3], ..sized() }
}

pub fn output_to(vertices: &Buffer<8>) -> meshlane_decal_output {
    let (position, normal, uv) = (vertices.output(0, 3), vertices.output(3, 3), vertices.output(6, 2));
    meshlane_decal_output { vertex_capacity: vertices.len, position, normal, uv, ..sized() }
}

/// The decal covers one triangle in a hundred.
pub fn against_plain_c(host: &Host, source: &TestMesh, layout: Layout) -> Score {
    let (vertices, projector) =
        (Buffer::new(layout, &source.vertices), projector_over(source, source.indices.len() / 300));
    let results = [layout, Layout::Interleaved].map(|layout| Buffer::<8>::zeroed(layout, source.indices.len() + 999));
    let (mesh, plain) = (vertices.mesh(source), PlainMesh::new(&vertices, source));
    let axes = DMat3::from_quat(DQuat::from_array(projector.orientation)) / projector.size[0];
    let rows =
        [0, 1, 2].map(|axis| axes.col(axis).extend(-axes.col(axis).dot(projector.position.into())).as_vec4().into());
    let counts = [0, 0].map(std::cell::Cell::new);
    let ours = || {
        let mut output = output_to(&results[0]);
        call!(host, meshlane_decal(&mesh, &projector, &mut output));
        counts[0].set(output.vertex_count);
    };
    let check = || {
        let areas = [0, 1].map(|rival| area(&results[rival].items(0)[..counts[rival].get()]));
        assert!((areas[0] / areas[1] - 1.0).abs() < 1e-3, "the areas are {areas:?}");
    };
    // SAFETY: the buffers are live, and the result is far smaller than the mesh.
    Score::against_plain_c(ours, |c| counts[1].set(unsafe { (c.decal)(&plain, &rows, results[1].start) }), check)
}
