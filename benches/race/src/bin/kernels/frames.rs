//! The contests of a character's frame.

use std::ptr::null_mut;

use meshlane::ffi::*;
use meshlane::glam::{Mat4, Quat, Vec3};

use crate::buffer::{Buffer, Layout, sized};
use crate::host::{Host, call};
use crate::meshes::{Random, TestMesh, share_within};
use crate::peers::{Plain, PlainMesh, PlainRig};
use crate::score::{Score, assert_agree};
use crate::subjects::{JOINTS, Kind, Subject};
use crate::timing::in_turns;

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
        let (influences, mut random) = (subject.influences().as_flattened(), Random(5));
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

    fn options(&self) -> meshlane_deformer_options {
        let [joints, weights] = self.streams();
        meshlane_deformer_options { joints, weights, ..sized() }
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

pub fn skin(host: &Host, subject: &Subject, layout: Layout, packed: bool) -> Score {
    let (source, rig) = (&subject.mesh, Rig::new(subject, packed));
    let [rest, ours, theirs] = [(); 3].map(|()| Buffer::new(layout, &source.vertices));
    let ([position, normal, _], [joints, weights]) = (rest.streams(), rig.streams());
    let (matrices, vertex_count) = (rig.matrices.start, rest.len);
    let input = meshlane_skin_input {
        vertex_count,
        position,
        normal,
        joints,
        weights,
        matrices,
        matrix_count: JOINTS,
        ..sized()
    };
    let output = meshlane_skin_output { position: ours.output(0, 3), normal: ours.output(3, 3), ..sized() };
    let (plain, plain_rig) = (PlainMesh::new(&rest, source), rig.plain());
    let used = |buffer: &Buffer<8>| {
        let items = buffer.items::<6>(0);
        source.indices.iter().map(|&index| items[index as usize]).collect::<Vec<_>>()
    };
    Score::against_plain_c(
        || call!(host, meshlane_skin(&input, &output)),
        // SAFETY: the buffers are live, and of one size.
        |c| unsafe { (c.skin)(&plain, &plain_rig, 1, theirs.start) },
        || assert_agree(&used(&ours), &used(&theirs), 1e-4),
    )
}

/// Normals and tangents, of skinned positions or of given ones. Ours also smooths the seams, which the peer does not.
pub fn frame(host: &Host, subject: &Subject, layout: Layout, skinned: bool) -> Score {
    let (source, rig) = (&subject.mesh, Rig::new(subject, false));
    let [rest, ours, theirs] = [(); 3].map(|()| Buffer::new(layout, &source.vertices));
    let (tangents, sums) =
        ([(); 2].map(|()| Buffer::<4>::zeroed(layout, rest.len)), Buffer::<6>::zeroed(layout, rest.len));
    let mut output = meshlane_skin_output { normal: ours.output(3, 3), tangent: tangents[0].output(0, 4), ..sized() };
    let (mut options, mut pose) = (sized(), meshlane_pose { position: ours.input(0, 3), ..sized() });
    if skinned {
        (options, pose, output.position) = (rig.options(), rig.pose(), ours.output(0, 3));
    }
    let deformer = Deformer::new(host, &rest.mesh(source), &options);
    let (plain_rest, posed, plain_rig) = (PlainMesh::new(&rest, source), PlainMesh::new(&theirs, source), rig.plain());
    // SAFETY: the buffers are live, and have an item for each vertex.
    let plain = |c: &Plain| unsafe {
        if skinned {
            (c.skin)(&plain_rest, &plain_rig, 0, theirs.start);
        }
        (c.normals)(&posed);
        (c.tangents)(&posed, sums.start, tangents[1].start);
    };
    let check = || {
        let mut copies = std::collections::HashMap::<_, u32>::new();
        let key = |vertex: usize| std::array::from_fn::<_, 6, _>(|at| source.vertices[vertex][at].to_bits());
        (0..rest.len).for_each(|vertex| *copies.entry(key(vertex)).or_default() += 1);
        let [ours, theirs] = [(&ours, &tangents[0]), (&theirs, &tangents[1])].map(|(vertices, tangents)| {
            let all = vertices.items::<6>(0).into_iter().zip(tangents.items::<3>(0)).enumerate();
            let off_seams = all.filter(|(vertex, _)| copies[&key(*vertex)] == 1);
            off_seams.map(|(_, ([x, y, z, a, b, c], [u, v, w]))| [x, y, z, a, b, c, u, v, w]).collect::<Vec<_>>()
        });
        // The peer's skin rounds differently, and small triangles magnify that.
        assert!(share_within(&ours, &theirs, 1e-2) > 0.99, "{}", share_within(&ours, &theirs, 1e-2));
    };
    Score::against_plain_c(|| call!(host, meshlane_deformer_run(deformer.0, &pose, &output)), plain, check)
}

/// 60 targets, 20 of them active, each moving the 5% of the vertices that are nearest to some vertex.
pub fn morphs(host: &Host, source: &TestMesh, layout: Layout) -> Score {
    let (positions, mut random) = (source.items::<3>(0), Random(6));
    let [base, ours, theirs] = [(); 3].map(|()| Buffer::new(layout, &positions));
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
    let (streams, starts) =
        (targets.each_ref().map(|it| it.input(0, 3)), targets.each_ref().map(|it| it.start.cast_const()));
    let (indices, index_count) = (source.indices.as_ptr().cast(), source.indices.len());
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
    let (output, floats) =
        (meshlane_skin_output { position: ours.output(0, 3), ..sized() }, 3 * base.plane.max(base.len));
    Score::against_plain_c(
        || call!(host, meshlane_deformer_run(deformer.0, &pose, &output)),
        // SAFETY: every buffer has that many floats.
        |c| unsafe { (c.morphs)(base.start, starts.as_ptr(), weights.as_ptr(), 60, floats, theirs.start) },
        || assert_agree::<3>(&ours.items(0), &theirs.items(0), 1e-5),
    )
}

/// Seconds for 200 characters of 10,000 triangles, on one thread and on several.
pub fn crowd(threads: usize) -> [f64; 2] {
    let subject = Subject::new("", Kind::Ring, TestMesh::ring(10_000));
    let (rig, rest) = (Rig::new(&subject, false), Buffer::new(Layout::Interleaved, &subject.mesh.vertices));
    let (deformer, pose) = (Deformer::new(&Host::new(1), &rest.mesh(&subject.mesh), &rig.options()), rig.pose());
    let rivals = [1, threads].map(|threads| {
        let buffers: Vec<_> = (0..200).map(|_| Buffer::<10>::zeroed(Layout::Interleaved, rest.len)).collect();
        let output = |to: &Buffer<10>| meshlane_skin_output {
            position: to.output(0, 3),
            normal: to.output(3, 3),
            tangent: to.output(6, 4),
            ..sized()
        };
        (Host::new(threads), buffers.iter().map(output).collect::<Vec<_>>(), buffers)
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
        let (host, rig, rest) =
            (Host::new(1), Rig::new(subject, false), Buffer::new(Layout::Interleaved, &subject.mesh.vertices));
        let (mesh, to) = (rest.mesh(&subject.mesh), Buffer::<10>::zeroed(Layout::Interleaved, rest.len));
        let output = meshlane_skin_output {
            position: to.output(0, 3),
            normal: to.output(3, 3),
            tangent: to.output(6, 4),
            ..sized()
        };
        let (counted, held) = Host::counting_bytes();
        let deformer = Deformer::new(&counted, &mesh, &rig.options());
        drop(counted);
        let bytes = held.load(std::sync::atomic::Ordering::Relaxed) * 3 / subject.mesh.indices.len();
        let [make, frame] = in_turns([&mut || drop(Deformer::new(&host, &mesh, &rig.options())), &mut || {
            call!(host, meshlane_deformer_run(deformer.0, &rig.pose(), &output))
        }]);
        println!("| {} | {bytes} | {:.0} |", subject.name, make / frame);
    }
}
