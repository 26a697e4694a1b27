//! The contests of skinning alone.

use meshlane::ffi::*;
use meshlane::glam::Vec3;
use meshlane_race::host::{Host, call, sized};

use super::ozz::{SkinningJob, run_ozz_style};
use super::{Deformer, Rig};
use crate::buffer::{Buffer, Layout};
use crate::check::assert_each;
use crate::meshes::TestMesh;
use crate::peers::PlainMesh;
use crate::score::Score;
use crate::subjects::{JOINTS, Subject};

/// The mesh, with a unit normal even for a vertex that has no face.
fn with_unit_normals(mesh: &TestMesh) -> TestMesh {
    let mut mesh = mesh.clone();
    for vertex in &mut mesh.vertices {
        Vec3::from_slice(&vertex[3..]).normalize_or(Vec3::Z).write_to_slice(&mut vertex[3..]);
    }
    mesh
}

impl Rig {
    fn input(&self, vertex_count: usize, position: meshlane_stream, normal: meshlane_stream) -> meshlane_skin_input {
        let [joints, weights] = self.streams();
        let matrices = self.matrices.start;
        meshlane_skin_input {
            vertex_count,
            position,
            normal,
            joints,
            weights,
            matrices,
            matrix_count: JOINTS,
            ..sized()
        }
    }
}

/// Positions and unit normals.
pub fn against_sse(host: &Host, subject: &Subject, layout: Layout, packed: bool) -> Score {
    let source = with_unit_normals(&subject.mesh);
    let rig = Rig::new(subject, packed);
    let rest = Buffer::new(layout, &source.vertices);
    let [ours, theirs] = [(); 2].map(|()| Buffer::<8>::poisoned(layout, rest.len));
    let input = rig.input(rest.len, rest.input(0, 3), rest.input(3, 3));
    let output = meshlane_skin_output { position: ours.output(0, 3), normal: ours.output(3, 3), ..sized() };
    let plain = PlainMesh::new(&rest, &source);
    let plain_rig = rig.plain();
    let blended = rig.blended();
    Score::against_plain_c(
        || call!(host, meshlane_skin(&input, &output)),
        // SAFETY: the buffers are live, and of one size.
        |c| unsafe { (c.skin)(&plain, &plain_rig, 1, theirs.start) },
        || {
            for (who, posed) in [("ours", &ours), ("the peer's", &theirs)] {
                blended.check_positions(who, &posed.take(0), &source.items(0));
                blended.check_directions(who, &posed.take(3), &source.items(3), |_, normal| normal.normalize());
            }
        },
    )
}

/// Positions, normals and tangents. The peer's vertices are always interleaved, and it neither normalizes nor makes the
/// tangents square to the normals.
pub fn against_ozz(host: &Host, subject: &Subject, layout: Layout, is_prepared: bool) -> Score {
    let with_tangent = |vertex: &[f32; 8]| {
        let tangent = Vec3::from_slice(&vertex[3..]).any_orthonormal_vector().extend(-1.0);
        std::array::from_fn(|at| if at < 6 { vertex[at] } else { tangent[at - 6] })
    };
    let vertices: Vec<[f32; 10]> = with_unit_normals(&subject.mesh).vertices.iter().map(with_tangent).collect();
    let len = vertices.len();
    let rig = Rig::new(subject, false);
    let [rest, their_rest] = [layout, Layout::Interleaved].map(|layout| Buffer::new(layout, &vertices));
    let [ours, theirs] = [layout, Layout::Interleaved].map(|layout| Buffer::<10>::poisoned(layout, len));

    let input = meshlane_skin_input { tangent: rest.input(6, 4), ..rig.input(len, rest.input(0, 3), rest.input(3, 3)) };
    let mesh =
        meshlane_mesh { vertex_count: len, index_size: 4, position: input.position, normal: input.normal, ..sized() };
    let normals = MESHLANE_DEFORMER_NORMALS_SKINNED;
    let options = meshlane_deformer_options { normals, tangent: input.tangent, ..rig.options() };
    let deformer = is_prepared.then(|| Deformer::new(host, &mesh, &options));
    let pose = rig.pose();
    let output = super::whole_output(&ours);

    let their_weights: Vec<_> = rig.weights.chunks(4).flat_map(|weights| &weights[..3]).copied().collect();
    let job = SkinningJob {
        vertex_count: len,
        influences: 4,
        matrices: rig.matrices.start,
        joints: rig.joints.as_ptr(),
        weights: their_weights.as_ptr(),
        from: [0, 3, 6].map(|first| their_rest.address(0, first).cast_const()),
        to: [0, 3, 6].map(|first| theirs.address(0, first)),
        step: 10,
    };
    let check = || {
        let blended = rig.blended();
        let [positions, normals, tangents] = [0, 3, 6].map(|first| rest.items::<3>(first));
        blended.check_positions("our positions", &ours.take(0), &positions);
        blended.check_directions("our normals", &ours.take(3), &normals, |_, normal| normal.normalize());
        blended.check_directions("our tangents", &ours.take(6), &tangents, |vertex, tangent| {
            tangent.reject_from(blended.turned(vertex, &normals[vertex])).normalize()
        });
        assert_each("our handedness", &ours.take(9), &vec![[-1.0]; len], 0.0, |_| false);
        blended.check_positions("the peer's positions", &theirs.take(0), &positions);
        blended.check_directions("the peer's normals", &theirs.take(3), &normals, |_, normal| normal);
        blended.check_directions("the peer's tangents", &theirs.take(6), &tangents, |_, tangent| tangent);
    };
    Score::against(
        || match &deformer {
            Some(deformer) => call!(host, meshlane_deformer_run(deformer.0, &pose, &output)),
            None => call!(host, meshlane_skin(&input, &output)),
        },
        // SAFETY: the job's buffers are live, and have an item for each vertex.
        || unsafe { run_ozz_style(&job) },
        check,
    )
}
