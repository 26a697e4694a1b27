//! The decal's contests: against a plain clipper, and with a tree against without.

use std::ptr::null_mut;

use meshlane::ffi::*;
use meshlane::glam::{DMat3, DQuat, DVec3, Vec3};

use crate::buffer::{Buffer, Layout, sized};
use crate::contests::Score;
use crate::host::{Host, call};
use crate::meshes::{TestMesh, area};
use crate::peers::{PlainMesh, plain_decal};
use crate::timing::in_turns;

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
    let ours = || {
        let mut output = output_to(&results[0]);
        call!(host, meshlane_decal(&mesh, &projector, &mut output));
        output.vertex_count
    };
    // SAFETY: the buffers are live, and the result is far smaller than the mesh.
    let theirs = || unsafe { plain_decal(&plain, &rows, results[1].start) };
    let counts = [ours(), theirs()];
    let areas = [0, 1].map(|rival| area(&results[rival].items(0)[..counts[rival]]));
    assert!((areas[0] / areas[1] - 1.0).abs() < 1e-3, "the areas are {areas:?}");
    let touched = source.indices.len() * 4 + vertices.len * 12 + counts[0] * 32;
    Score { seconds: in_turns([&mut || _ = ours(), &mut || _ = theirs()]), touched, scratch: [host.scratch_bytes(), 0] }
}

pub struct TreeScore {
    pub triangles: usize,
    /// A decal with the tree and without, a build, and a refit.
    pub seconds: [f64; 4],
}

pub fn with_a_tree(source: &TestMesh) -> TreeScore {
    let (host, vertices, projector) =
        (Host::new(1), Buffer::new(Layout::Interleaved, &source.vertices), projector_over(source, 120));
    let (mesh, results) = (vertices.mesh(source), [(); 2].map(|()| Buffer::<8>::zeroed(Layout::Interleaved, 9000)));
    let build = || {
        let mut bvh = null_mut();
        call!(host, meshlane_bvh_create(&mesh, &mut bvh));
        bvh
    };
    // SAFETY: each tree is given up once.
    let (bvh, destroy) = (build(), |bvh| unsafe { meshlane_bvh_destroy(bvh) });
    let stamp = |bvh, result: &Buffer<8>| {
        let (options, mut output) = (meshlane_decal_options { bvh, ..sized() }, output_to(result));
        call!(host, meshlane_decal_batch(&mesh, &projector, 1, &options, &mut output, null_mut()));
        output.vertex_count
    };
    let count = stamp(bvh, &results[0]);
    assert!(count == stamp(null_mut(), &results[1]) && results[0].items::<8>(0) == results[1].items::<8>(0));
    let seconds = in_turns([
        &mut || _ = stamp(bvh, &results[0]),
        &mut || _ = stamp(null_mut(), &results[1]),
        &mut || destroy(build()),
        &mut || call!(host, meshlane_bvh_refit(bvh, &mesh)),
    ]);
    destroy(bvh);
    TreeScore { triangles: count / 3, seconds }
}
