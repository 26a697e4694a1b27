//! The contests of a character's frame.

mod oracle;
mod ozz;
#[path = "../../../../../../tests/kernels/deformer_sheets.rs"]
mod sheets;
mod skins;

use std::ptr::null_mut;

use meshlane::ffi::*;
use meshlane::glam::{Mat4, Quat, Vec3};
use meshlane_race::host::{Host, call, sized};
use meshlane_race::timing::in_turns;

use crate::buffer::{Buffer, Layout};
use crate::check::assert_each;
use crate::contests::{Contest, contests};
use crate::meshes::{Random, TestMesh};
use crate::peers::{Plain, PlainMesh, PlainRig};
use crate::score::Score;
use crate::subjects::{JOINTS, Kind, Subject};

pub const CONTESTS: &[Contest] = &contests! {
    "frame: normals and tangents", "plain C", |host, subject, layout| frame(host, subject, layout, false);
    "frame: skin, normals, tangents", "SSE, plain C", |host, subject, layout| frame(host, subject, layout, true);
    "frame: skinned normals", "ozz's method", |host, subject, layout| skins::against_ozz(host, subject, layout, true);
    "sparse morphs", "dense C", |host, subject, layout| morphs(host, &subject.mesh, layout);
    "skin", "SSE loop", |host, subject, layout| skins::against_sse(host, subject, layout, false);
    "skin, packed weights", "SSE loop", |host, subject, layout| skins::against_sse(host, subject, layout, true);
    "skin, with tangents", "ozz's method", |host, subject, layout| skins::against_ozz(host, subject, layout, false);
};

struct Rig {
    matrices: Buffer<16>,
    /// Joints and weights.
    bytes: [Vec<u8>; 2],
    joints: Vec<u16>,
    weights: Vec<f32>,
    packed: bool,
}

impl Rig {
    fn new(subject: &Subject, packed: bool) -> Self {
        let influences = subject.influences().as_flattened();
        let mut random = Random(5);
        let mut turn = || Quat::from_scaled_axis(Vec3::from([(); 3].map(|()| 0.1 * random.signed())));
        let matrices = [(); JOINTS].map(|()| Mat4::from_rotation_translation(turn(), Vec3::X * 0.01).to_cols_array());
        let (joints, weights): (Vec<u8>, Vec<u8>) = influences.iter().copied().unzip();
        Self {
            matrices: Buffer::new(Layout::Interleaved, &matrices),
            joints: joints.iter().map(|&joint| joint.into()).collect(),
            weights: weights.iter().map(|&weight| f32::from(weight) / 255.0).collect(),
            bytes: [joints, weights],
            packed,
        }
    }

    fn streams(&self) -> [meshlane_stream; 2] {
        fn stream<T>(values: &[T], format: u32) -> meshlane_stream {
            let component = [0, 1, 2, 3].map(|at| values[at..].as_ptr().cast());
            meshlane_stream { component, stride: 4 * size_of::<T>(), format, component_count: 0 }
        }
        match self.packed {
            true => [stream(&self.bytes[0], MESHLANE_FORMAT_U8), stream(&self.bytes[1], MESHLANE_FORMAT_UNORM8)],
            false => [stream(&self.joints, MESHLANE_FORMAT_U16), stream(&self.weights, MESHLANE_FORMAT_F32)],
        }
    }

    fn plain(&self) -> PlainRig {
        let [joints, weights] = self.streams().map(|stream| stream.component[0]);
        PlainRig { matrices: self.matrices.start, joints, weights, packed: self.packed.into() }
    }

    fn blended(&self) -> oracle::Blended {
        oracle::Blended::new(&self.matrices.items(0), &self.joints, &self.weights)
    }

    fn options(&self) -> meshlane_deformer_options {
        let [joints, weights] = self.streams();
        meshlane_deformer_options { joints, weights, normals: MESHLANE_DEFORMER_NORMALS_RECOMPUTED, ..sized() }
    }

    fn pose(&self) -> meshlane_pose {
        meshlane_pose { matrices: self.matrices.start, matrix_count: JOINTS, ..sized() }
    }
}

struct Deformer(*mut meshlane_deformer);

impl Deformer {
    fn new(host: &Host, mesh: &meshlane_mesh, options: &meshlane_deformer_options) -> Self {
        let mut deformer = null_mut();
        call!(host, meshlane_deformer_create(mesh, options, &mut deformer));
        Self(deformer)
    }
}

impl Drop for Deformer {
    fn drop(&mut self) {
        // SAFETY: nothing else holds it.
        unsafe { meshlane_deformer_destroy(self.0) }
    }
}

fn whole_output(to: &Buffer<10>) -> meshlane_skin_output {
    meshlane_skin_output { position: to.output(0, 3), normal: to.output(3, 3), tangent: to.output(6, 4), ..sized() }
}

/// Normals and tangents, of skinned positions or of given ones. Ours also smooths the seams, which the peer does not.
fn frame(host: &Host, subject: &Subject, layout: Layout, skinned: bool) -> Score {
    let source = &subject.mesh;
    let rig = Rig::new(subject, false);
    let [rest, ours, theirs] = [(); 3].map(|()| Buffer::new(layout, &source.vertices));
    [&ours, &theirs].iter().for_each(|posed| posed.poison(if skinned { 0..6 } else { 3..6 }));
    let tangents = [(); 2].map(|()| Buffer::<4>::poisoned(layout, rest.len));
    let sums = Buffer::<6>::poisoned(layout, rest.len);
    let mut output = meshlane_skin_output { normal: ours.output(3, 3), tangent: tangents[0].output(0, 4), ..sized() };
    let mut options = meshlane_deformer_options { normals: MESHLANE_DEFORMER_NORMALS_RECOMPUTED, ..sized() };
    let mut pose = meshlane_pose { position: ours.input(0, 3), ..sized() };
    if skinned {
        options = rig.options();
        pose = rig.pose();
        output.position = ours.output(0, 3);
    }
    let deformer = Deformer::new(host, &rest.mesh(source), &options);
    let [plain_rest, posed] = [&rest, &theirs].map(|vertices| PlainMesh::new(vertices, source));
    let plain_rig = rig.plain();
    // SAFETY: the buffers are live, and have an item for each vertex.
    let plain = |c: &Plain| unsafe {
        if skinned {
            (c.skin)(&plain_rest, &plain_rig, 0, theirs.start);
        }
        (c.normals)(&posed);
        (c.tangents)(&posed, sums.start, tangents[1].start);
    };
    let taken = |who: &str, posed: &Buffer<8>| {
        let positions = if skinned { posed.take(0) } else { source.items::<3>(0) };
        if skinned {
            rig.blended().check_positions(who, &positions, &source.items(0));
        }
        let mut mesh = source.clone();
        for ((vertex, position), normal) in mesh.vertices.iter_mut().zip(positions).zip(posed.take::<3>(3)) {
            vertex[..6].copy_from_slice([position, normal].as_flattened());
        }
        mesh
    };
    let check = || {
        oracle::check_our_frame(source, &taken("our positions", &ours), &tangents[0].take(0));
        oracle::check_peers_frame(&taken("the peer's positions", &theirs), &tangents[1].take(0));
    };
    Score::against_plain_c(|| call!(host, meshlane_deformer_run(deformer.0, &pose, &output)), plain, check)
}

/// 60 targets, 20 of them active, each moving the 5% of the vertices that are nearest to some vertex.
fn morphs(host: &Host, source: &TestMesh, layout: Layout) -> Score {
    let positions = source.items::<3>(0);
    let mut random = Random(6);
    let base = Buffer::new(layout, &positions);
    let [ours, theirs] = [(); 2].map(|()| Buffer::<3>::poisoned(layout, base.len));
    let targets = [(); 60].map(|()| {
        let center = Vec3::from(positions[random.below(positions.len())]);
        let mut nearest: Vec<_> =
            positions.iter().map(|&at| center.distance_squared(at.into()).to_bits()).zip(0..).collect();
        let target = Buffer::<3>::zeroed(layout, positions.len());
        for &(_, vertex) in &*nearest.select_nth_unstable(positions.len() / 20).0 {
            // SAFETY: the vertex exists.
            (0..3).for_each(|axis| unsafe { *target.address(vertex, axis) = 0.01 * random.signed() });
        }
        target
    });
    let weights: [f32; 60] = std::array::from_fn(|target| if target % 3 == 0 { 0.5 } else { 0.0 });
    let streams = targets.each_ref().map(|it| it.input(0, 3));
    let starts = targets.each_ref().map(|it| it.start.cast_const());
    let indices = source.indices.as_ptr().cast();
    let index_count = source.indices.len();
    let mesh = meshlane_mesh {
        indices,
        index_count,
        index_size: 4,
        vertex_count: base.len,
        position: base.input(0, 3),
        ..sized()
    };
    let options =
        meshlane_deformer_options { morph_positions: streams.as_ptr(), morph_count: 60, morph_relative: 1, ..sized() };
    let deformer = Deformer::new(host, &mesh, &options);
    let pose = meshlane_pose { morph_weights: weights.as_ptr(), morph_weight_count: 60, ..sized() };
    let output = meshlane_skin_output { position: ours.output(0, 3), ..sized() };
    let floats = 3 * base.plane.max(base.len);
    let mut expected: Vec<_> = positions.iter().map(|&at| Vec3::from(at).as_dvec3()).collect();
    for (target, weight) in targets.iter().zip(weights).filter(|(_, weight)| *weight != 0.0) {
        let offsets = target.items::<3>(0).into_iter().map(|offset| Vec3::from(offset).as_dvec3() * f64::from(weight));
        expected.iter_mut().zip(offsets).for_each(|(sum, offset)| *sum += offset);
    }
    let expected: Vec<[f32; 3]> = expected.iter().map(|sum| sum.as_vec3().into()).collect();
    let tolerance = 2e-6 * positions.as_flattened().iter().fold(0.1f32, |size, value| size.max(value.abs()));
    Score::against_plain_c(
        || call!(host, meshlane_deformer_run(deformer.0, &pose, &output)),
        // SAFETY: every buffer has that many floats.
        |c| unsafe { (c.morphs)(base.start, starts.as_ptr(), weights.as_ptr(), 60, floats, theirs.start) },
        || [&ours, &theirs].iter().for_each(|it| assert_each("morphs", &it.take(0), &expected, tolerance, |_| false)),
    )
}

/// Seconds for 200 characters of 10,000 triangles, on one thread and on several.
pub fn crowd(threads: usize) -> [f64; 2] {
    let subject = Subject::new("", Kind::Ring, TestMesh::ring(10_000));
    let rig = Rig::new(&subject, false);
    let rest = Buffer::new(Layout::Interleaved, &subject.mesh.vertices);
    let deformer = Deformer::new(&Host::new(1), &rest.mesh(&subject.mesh), &rig.options());
    let pose = rig.pose();
    let rivals = [1, threads].map(|threads| {
        let buffers: Vec<_> = (0..200).map(|_| Buffer::<10>::poisoned(Layout::Interleaved, rest.len)).collect();
        (Host::new(threads), buffers.iter().map(whole_output).collect::<Vec<_>>(), buffers)
    });
    let run = |rival: usize| {
        let (host, outputs, _) = &rivals[rival];
        let jobs: Vec<_> =
            outputs.iter().map(|output| meshlane_deform_job { deformer: deformer.0, pose: &pose, output }).collect();
        call!(host, meshlane_deformer_run_batch(jobs.as_ptr(), jobs.len()));
    };
    let seconds = in_turns([&mut || run(0), &mut || run(1)]);
    assert!(rivals[0].2.iter().zip(&rivals[1].2).all(|(one, all)| one.items::<10>(0) == all.items(0)));
    seconds
}

pub fn print_costs(subjects: &[Subject]) {
    println!("\nA deformer with a skin:\n\n| Mesh | Bytes a triangle | Frames' time to make |\n| --- | ---: | ---: |");
    for subject in subjects {
        let host = Host::new(1);
        let rig = Rig::new(subject, false);
        let rest = Buffer::new(Layout::Interleaved, &subject.mesh.vertices);
        let mesh = rest.mesh(&subject.mesh);
        let to = Buffer::<10>::zeroed(Layout::Interleaved, rest.len);
        let output = whole_output(&to);
        let counted = Host::counting_bytes();
        let deformer = Deformer::new(&counted, &mesh, &rig.options());
        let bytes = counted.held() * 3 / subject.mesh.indices.len();
        let [make, frame] = in_turns([&mut || drop(Deformer::new(&host, &mesh, &rig.options())), &mut || {
            call!(host, meshlane_deformer_run(deformer.0, &rig.pose(), &output))
        }]);
        println!("| {} | {bytes} | {:.0} |", subject.name, make / frame);
    }
}

#[test]
fn each_contest_rejects_one_wrong_number_from_either_rival() {
    let subject = Subject::new("ring", Kind::Hundred, TestMesh::ring(100));
    for contest in CONTESTS {
        crate::check::assert_can_fail(contest.kernel, || {
            _ = (contest.run)(&Host::new(1), &subject, Layout::Interleaved)
        });
    }
}
