//! The decal's contests: against a plain clipper, and alone with a tree.

use std::ptr::null_mut;

use meshlane::Tier;
use meshlane::ffi::*;
use meshlane::glam::{DMat3, DQuat, DVec3, Vec3};
use meshlane_race::host::{Host, call, sized};
use meshlane_race::timing::in_turns;

use crate::buffer::{Buffer, Layout};
use crate::contests::{Contest, contests};
use crate::meshes::TestMesh;
use crate::peers::PlainMesh;
use crate::rays::Tree;
use crate::score::Score;
use crate::subjects::Subject;
use oracle::Oracle;

mod oracle;

pub const CONTESTS: &[Contest] = &contests! {
    "decal", "plain C", |host, subject, layout| against_plain_c(host, &subject.mesh, layout);
};

/// The peers keep the faces that are turned away, so we do too.
fn both_sides() -> meshlane_decal_options {
    meshlane_decal_options { max_angle: std::f64::consts::PI, ..sized() }
}

/// A turned cube on the surface, which holds about this many of the mesh's triangles.
pub fn projector_over(mesh: &TestMesh, triangles: usize) -> meshlane_projector {
    let corners = mesh.corner_positions();
    let centers: Vec<_> = corners
        .chunks(3)
        .map(|corners| corners.iter().map(|&at| Vec3::from(at).as_dvec3() / 3.0).sum::<DVec3>())
        .collect();
    let turn = DQuat::from_scaled_axis(DVec3::new(0.3, -0.5, 0.7));
    let outward = DVec3::new(0.5, 0.6, 0.7);
    let position =
        *centers.iter().max_by(|a, b| a.dot(outward).total_cmp(&b.dot(outward))).expect("there are triangles");
    let mut reaches: Vec<_> =
        centers.iter().map(|center| (turn.inverse() * (center - position)).abs().max_element()).collect();
    let reach = *reaches.select_nth_unstable_by(triangles.max(1).min(centers.len() - 1), f64::total_cmp).1;
    meshlane_projector { position: position.into(), orientation: turn.into(), size: [2.0 * reach; 3], ..sized() }
}

pub fn output_to(vertices: &Buffer<8>) -> meshlane_decal_output {
    let position = vertices.output(0, 3);
    let normal = vertices.output(3, 3);
    let uv = vertices.output(6, 2);
    meshlane_decal_output { vertex_capacity: vertices.len, position, normal, uv, ..sized() }
}

/// The decal covers one triangle in a hundred.
fn against_plain_c(host: &Host, source: &TestMesh, layout: Layout) -> Score {
    let vertices = Buffer::new(layout, &source.vertices);
    let projector = projector_over(source, source.indices.len() / 300);
    let results = [layout, Layout::Interleaved].map(|layout| Buffer::<8>::poisoned(layout, source.indices.len() + 999));
    let mesh = vertices.mesh(source);
    let plain = PlainMesh::new(&vertices, source);
    let axes = DMat3::from_quat(DQuat::from_array(projector.orientation)) / projector.size[0];
    let rows =
        [0, 1, 2].map(|axis| axes.col(axis).extend(-axes.col(axis).dot(projector.position.into())).as_vec4().into());
    let counts = [0, 0].map(std::cell::Cell::new);
    let ours = || {
        let mut output = output_to(&results[0]);
        call!(host, meshlane_decal_batch(&mesh, &projector, 1, &both_sides(), &mut output, null_mut()));
        counts[0].set(output.vertex_count);
    };
    let oracle = Oracle::new(source, &projector);
    let check = || (0..2).for_each(|rival| oracle.check(&results[rival].take(0)[..counts[rival].get()]));
    // SAFETY: the buffers are live, and the result is far smaller than the mesh.
    Score::against_plain_c(ours, |c| counts[1].set(unsafe { (c.decal)(&plain, &rows, results[1].start) }), check)
}

/// The time of a decal of about 200 triangles with a tree.
pub fn print_with_a_tree(subjects: &[Subject], tiers: &[Tier]) {
    const PLACES: usize = 16;
    println!("\nA decal with a tree:\n\n| Mesh | Tier | Its triangles | Microseconds |\n| --- | --- | ---: | ---: |");
    for subject in subjects.iter().filter(|subject| subject.mesh.indices.len() > 1_500_000) {
        let source = &subject.mesh;
        let vertices = Buffer::new(Layout::Interleaved, &subject.mesh.vertices);
        let mesh = vertices.mesh(source);
        let size = projector_over(source, 120);
        let place = |number: usize| {
            Vec3::from_slice(&source.vertices[(2 * number + 1) * vertices.len / (2 * PLACES)]).as_dvec3()
        };
        let projectors: [_; PLACES] =
            std::array::from_fn(|number| meshlane_projector { position: place(number).into(), ..size });
        let oracles = projectors.each_ref().map(|projector| Oracle::new(source, projector));
        for &tier in tiers {
            let host = Host::on_tier(tier, 1);
            let result = Buffer::<8>::poisoned(Layout::Interleaved, 50_000);
            let tree = Tree::new(&host, &mesh);
            let options = meshlane_decal_options { bvh: tree.0, ..both_sides() };
            let cut = |projector: &meshlane_projector| {
                let mut output = output_to(&result);
                call!(host, meshlane_decal_batch(&mesh, projector, 1, &options, &mut output, null_mut()));
                output.vertex_count
            };
            let mut vertices = 0;
            for (projector, oracle) in projectors.iter().zip(&oracles) {
                let count = cut(projector);
                oracle.check(&result.take(0)[..count]);
                vertices += count;
            }
            let [seconds] = in_turns([&mut || projectors.iter().for_each(|projector| _ = cut(projector))]);
            println!(
                "| {} | {tier} | {} | {:.1} |",
                subject.name,
                vertices / 3 / PLACES,
                seconds * 1e6 / PLACES as f64
            );
        }
    }
}
