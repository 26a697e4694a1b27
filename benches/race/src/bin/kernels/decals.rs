//! The decal's contests: against a plain clipper, and with a tree against a release.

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

type Create = unsafe extern "C" fn(*const meshlane_context_options, *mut *mut meshlane_context) -> meshlane_status;
type Build =
    unsafe extern "C" fn(*mut meshlane_context, *const meshlane_mesh, *mut *mut meshlane_bvh) -> meshlane_status;
type Stamp = unsafe extern "C" fn(
    *mut meshlane_context,
    *const meshlane_mesh,
    *const meshlane_projector,
    usize,
    *const meshlane_decal_options,
    *mut meshlane_decal_output,
    *mut usize,
) -> meshlane_status;

/// Decals of about 200 triangles with a tree, against the shared library of a release that `RELEASED` names.
pub fn print_against_release(subjects: &[Subject], tiers: &[Tier]) -> crate::Result<()> {
    const PLACES: usize = 16;
    let path =
        std::env::var("RELEASED").map_err(|_| "RELEASED must name a release's library, which `make race` builds")?;
    // SAFETY: the library stays loaded, and the C ABI keeps these types.
    let (create, build, stamp): (Create, Build, Stamp) = unsafe {
        let library = Box::leak(Box::new(libloading::Library::new(path)?));
        (
            *library.get(b"meshlane_context_create")?,
            *library.get(b"meshlane_bvh_create")?,
            *library.get(b"meshlane_decal_batch")?,
        )
    };
    println!("\nA decal with a tree:\n\n| Mesh | Tier | Its triangles | Microseconds | The release's | Ratio |");
    println!("| --- | --- |{}", " ---: |".repeat(4));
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
            let results = [(); 2].map(|()| Buffer::<8>::poisoned(Layout::Interleaved, 50_000));
            let tree = Tree::new(&host, &mesh);
            let mut old_context = null_mut();
            let mut old_tree = null_mut();
            let options = meshlane_context_options { max_tier: MESHLANE_TIER_SCALAR + tier as u32, ..sized() };
            // SAFETY: the buffers are live, and each library gets its own objects.
            let run = unsafe {
                assert!(
                    create(&options, &mut old_context) == MESHLANE_OK
                        && build(old_context, &mesh, &mut old_tree) == MESHLANE_OK
                );
                |rival: usize, projectors: &[meshlane_projector]| {
                    let (stamp, context, bvh) =
                        [(meshlane_decal_batch as Stamp, host.0, tree.0), (stamp, old_context, old_tree)][rival];
                    let options = meshlane_decal_options { bvh, ..both_sides() };
                    let mut output = output_to(&results[rival]);
                    // The release knows no later field.
                    output.struct_size = std::mem::offset_of!(meshlane_decal_output, indices) as u32;
                    assert!(
                        stamp(context, &mesh, projectors.as_ptr(), projectors.len(), &options, &mut output, null_mut())
                            == MESHLANE_OK
                    );
                    output.vertex_count
                }
            };
            let mut count = 0;
            for (projector, oracle) in projectors.chunks(1).zip(&oracles) {
                let counts = [0, 1].map(|rival| run(rival, projector));
                (0..2).for_each(|rival| oracle.check(&results[rival].take(0)[..counts[rival]]));
                count += counts[0];
            }
            let singly = |rival: usize| projectors.chunks(1).for_each(|one| _ = run(rival, one));
            let [ours, theirs] =
                in_turns([&mut || singly(0), &mut || singly(1)]).map(|seconds| seconds * 1e6 / PLACES as f64);
            println!(
                "| {} | {tier} | {} | {ours:.1} | {theirs:.1} | {:.2}x |",
                subject.name,
                count / 3 / PLACES,
                theirs / ours
            );
        }
    }
    Ok(())
}
