//! The deformer, against the kernels that it fuses.

#[path = "deformer_sheets.rs"]
mod sheets;

use std::collections::HashMap;

use meshlane::buffer::{Format, Stream, StreamMut};
use meshlane::glam::{Mat4, Quat, Vec3};
use meshlane::kernel::{self, *};
use meshlane::math::BoundingBox;
use meshlane::{Context, ErrorKind, Tier};
use proptest::prelude::*;

use super::layouts::{LAYOUTS, Laid, LaidMesh, Layout, UNWRITTEN};
use super::meshes::{Random, TestMesh, gap};
use super::run::{self, assert_close, seeded, turned_projector, written};
use super::same_bits::tangle;

const MODES: [DeformerNormals; 3] = [DeformerNormals::Recomputed, DeformerNormals::Skinned, DeformerNormals::Authored];

/// A mesh with a skin and two morph targets, both of which move vertices by their position alone.
pub struct Character {
    pub mesh: TestMesh,
    influences: usize,
    joints: Vec<u16>,
    weights: Vec<f32>,
    targets: [Vec<[f32; 3]>; 2],
    pub matrices: Vec<Mat4>,
}

#[derive(Debug, PartialEq)]
struct Frame {
    position: Vec<[f32; 3]>,
    normal: Vec<[f32; 3]>,
    tangent: Vec<[f32; 4]>,
    bounds: BoundingBox,
}

impl Frame {
    fn bits(&self) -> Vec<u32> {
        let bounds = [self.bounds.min.to_array(), self.bounds.max.to_array()];
        let all = [
            self.position.as_flattened(),
            self.normal.as_flattened(),
            self.tangent.as_flattened(),
            bounds.as_flattened(),
        ];
        all.concat().into_iter().map(f32::to_bits).collect()
    }
}

impl Character {
    pub fn new(mesh: TestMesh, influences: usize) -> Self {
        let positions = mesh.items::<3>(0);
        let mut random = Random(3);
        let mut vector = || Vec3::from([(); 3].map(|()| 0.4 * random.signed()));
        let matrices =
            (0..9).map(|_| Mat4::from_rotation_translation(Quat::from_scaled_axis(vector()), vector())).collect();
        let weights = positions.iter().flat_map(|at| {
            let raw: Vec<_> =
                (0..influences).map(|joint| 1.1 + (at[joint % 3].abs().min(9.0) * 2.0 + joint as f32).sin()).collect();
            raw.iter().map(|weight| weight / raw.iter().sum::<f32>()).collect::<Vec<_>>()
        });
        let target = |axis: usize| positions.iter().map(|at| [0.0, 0.0, 0.3 * (at[axis] - 0.7).max(0.0)]).collect();
        let shift = |vertex: usize| (positions[vertex][0].abs() * 3.0) as usize % 9;
        let joints = (0..positions.len() * influences)
            .map(|at| ((8 - at % influences + shift(at / influences)) % 9) as u16)
            .collect();
        Self { influences, joints, weights: weights.collect(), targets: [target(0), target(1)], matrices, mesh }
    }

    fn skin(&self) -> (Stream<'_>, Stream<'_>) {
        (
            Stream::packed(&self.joints, self.influences).unwrap(),
            Stream::packed(&self.weights, self.influences).unwrap(),
        )
    }

    fn targets(&self) -> [Stream<'_>; 2] {
        self.targets.each_ref().map(|target| Stream::packed(target.as_flattened(), 3).unwrap())
    }

    pub fn deformer(&self, context: &mut Context, mesh: &Mesh<'_>, options: DeformerOptions<'_>) -> Deformer {
        let (joints, weights) = self.skin();
        let targets = self.targets();
        Deformer::new(context, mesh, &options.skin(joints, weights).morph_positions(&targets, MorphMode::Relative))
            .unwrap()
    }

    pub fn pose(&self) -> Pose<'_> {
        Pose::default().matrices(&self.matrices).morph_weights(&[0.8, -0.5])
    }

    fn frame(&self, context: &mut Context, layout: Layout, options: DeformerOptions<'_>, pose: &Pose<'_>) -> Frame {
        let deformer = self.deformer(context, &LaidMesh::new(layout, &self.mesh).mesh(), options);
        frame_of(context, &deformer, layout, pose)
    }

    /// The morphs and then the skin, through their own kernels.
    fn by_steps(&self, skinning: Skinning) -> TestMesh {
        let laid = LaidMesh::new(Layout::Packed, &self.mesh);
        let context = &mut Context::new();
        let len = self.mesh.vertices.len();
        let morphed = written::<3>(Layout::Packed, len, |to| {
            blend_morphs(context, laid.position.stream(), &self.targets(), &[0.8, -0.5], MorphMode::Relative, to)
        });
        let skin = Skin::new(self.skin().0, self.skin().1, &self.matrices);
        let mut normals = Laid::<3>::blank(Layout::Packed, len);
        let positions = written::<3>(Layout::Packed, len, |to| {
            let streams = SkinStreams::new(Stream::packed(morphed.as_flattened(), 3)?, to);
            kernel::skin(
                context,
                &skin.skinning(skinning),
                streams.with_normal(laid.normal.stream(), normals.stream_mut()),
            )
        });
        with_streams(&self.mesh, &positions, &normals.items())
    }
}

fn with_streams(mesh: &TestMesh, positions: &[[f32; 3]], normals: &[[f32; 3]]) -> TestMesh {
    let mut mesh = mesh.clone();
    for ((vertex, position), normal) in mesh.vertices.iter_mut().zip(positions).zip(normals) {
        vertex[..6].copy_from_slice([*position, *normal].as_flattened());
    }
    mesh
}

fn frame_of(context: &mut Context, deformer: &Deformer, layout: Layout, pose: &Pose<'_>) -> Frame {
    let len = deformer.vertex_count();
    let mut bounds = BoundingBox::EMPTY;
    let mut position = Laid::blank(layout, len);
    let mut normal = Laid::blank(layout, len);
    let mut tangent = Laid::blank(layout, len);
    let output = DeformOutput::default().with_position(position.stream_mut()).with_normal(normal.stream_mut());
    deformer.run(context, pose, output.with_tangent(tangent.stream_mut()).with_bounds(&mut bounds)).unwrap();
    Frame { position: position.items(), normal: normal.items(), tangent: tangent.items(), bounds }
}

/// The plain kernel's normals of `posed`, with faces joined where `rest` has equal positions and normals.
fn shared_normals(rest: &TestMesh, posed: &TestMesh) -> Vec<[f32; 3]> {
    let mut firsts = HashMap::new();
    let keys = rest.items::<6>(0).into_iter().map(|key| key.map(f32::to_bits));
    let classes: Vec<u32> = keys.zip(0..).map(|(key, vertex)| *firsts.entry(key).or_insert(vertex)).collect();
    let joined =
        TestMesh { indices: posed.indices.iter().map(|&index| classes[index as usize]).collect(), ..posed.clone() };
    let normals = run::vertex_normals(&joined, Default::default());
    classes.iter().map(|&class| normals[class as usize]).collect()
}

fn assert_matches_the_kernels(character: &Character) {
    let rest = &character.mesh;
    let options = DeformerOptions::default().normals(DeformerNormals::Recomputed);
    let frame = character.frame(&mut Context::new(), Layout::Interleaved, options, &character.pose());
    for (&found, expected) in frame.position.iter().zip(character.by_steps(Skinning::Linear).items::<3>(0)) {
        assert!(gap(&found, &expected) < 1e-6 * (1.0 + Vec3::from(found).length()), "{found:?}, {expected:?}");
    }
    let posed = with_streams(rest, &frame.position, &frame.normal);
    assert_eq!(frame.bounds, BoundingBox::from_points(frame.position.iter().map(|&at| at.into())));
    let mut normals = shared_normals(rest, &posed);
    let mut tangents = run::vertex_tangents(&posed, Default::default());
    tangents
        .iter_mut()
        .zip(run::vertex_tangents(rest, Default::default()))
        .for_each(|(posed, rest)| posed[3] = rest[3]);
    for (vertex, _) in
        sheets::on_sheets(&rest.vertices, &rest.indices).into_iter().enumerate().filter(|(_, is_on_sheet)| *is_on_sheet)
    {
        normals[vertex] = Vec3::from(frame.normal[vertex]).normalize().into();
        tangents[vertex] = frame.tangent[vertex];
    }
    assert_close(&frame.normal, &normals, 1e-4);
    assert_close(&frame.tangent, &tangents, 1e-3);
}

#[test]
fn a_frame_is_what_the_separate_kernels_give_with_smooth_seams() {
    let mut fan = TestMesh::ring(900);
    fan.indices.extend((40..80).flat_map(|vertex| [7, vertex, vertex + 1]));
    let meshes = [TestMesh::ring(3000), TestMesh::ring(3000).shuffled(), TestMesh::ring(500).unwelded(), fan];
    for (mesh, influences) in meshes.into_iter().zip([4, 8, 1, 3]) {
        assert_matches_the_kernels(&Character::new(mesh, influences));
    }
}

#[test]
fn neighbours_too_far_apart_for_short_numbers_are_found() {
    let small = TestMesh::ring(400);
    let mut spread = TestMesh::ring(400);
    spread.vertices = (0..40_000).map(|vertex| [vertex as f32, 0.0, 0.0, 0.0, 0.0, 1.0, 0.0, 0.0]).collect();
    small.vertices.iter().enumerate().for_each(|(number, &vertex)| spread.vertices[number * 7919 % 40_000] = vertex);
    spread.indices.iter_mut().for_each(|index| *index = *index * 7919 % 40_000);
    assert_matches_the_kernels(&Character::new(spread, 2));
}

#[test]
fn skinned_normals_and_dual_quaternions_are_those_of_the_skin_kernel() {
    let character = Character::new(TestMesh::ring(1500), 5);
    for skinning in [Skinning::Linear, Skinning::DualQuaternion] {
        let options = DeformerOptions::default().normals(DeformerNormals::Skinned).skinning(skinning);
        let frame = character.frame(&mut Context::new(), Layout::Planar, options, &character.pose());
        let posed = with_streams(&character.mesh, &frame.position, &frame.normal);
        assert_close(&posed.vertices, &character.by_steps(skinning).vertices, 2e-6);
    }
}

#[test]
fn joints_in_any_order_and_far_apart_give_what_the_skin_kernel_gives() {
    const JOINTS: usize = 60;
    let mesh = TestMesh::ring(600);
    let laid = LaidMesh::new(Layout::Packed, &mesh);
    let len = mesh.vertices.len();
    let context = &mut Context::new();
    let mut random = Random(12);
    let matrices = [(); JOINTS].map(|()| {
        let [turn, shift] = [(); 2].map(|()| Vec3::from([(); 3].map(|()| random.signed())));
        Mat4::from_rotation_translation(Quat::from_scaled_axis(turn * 2.0), shift)
    });
    let joints = Vec::from_iter((0..4 * len).map(|_| (random.signed().abs() * (JOINTS - 1) as f32) as u8));
    let weights = Vec::from_iter((0..4 * len).map(|_| 0.1 + random.signed().abs()));
    let [joints, weights] = [Stream::packed(&joints, 4).unwrap(), Stream::packed(&weights, 4).unwrap()];
    for skinning in [Skinning::Linear, Skinning::DualQuaternion] {
        let options = DeformerOptions::default().skin(joints, weights).skinning(skinning);
        let deformer = Deformer::new(context, &laid.mesh(), &options).unwrap();
        let prepared = written::<3>(Layout::Packed, len, |to| {
            deformer.run(context, &Pose::default().matrices(&matrices), DeformOutput::default().with_position(to))
        });
        let skin = Skin::new(joints, weights, &matrices).skinning(skinning);
        let plain = written::<3>(Layout::Packed, len, |to| {
            kernel::skin(context, &skin, SkinStreams::new(laid.position.stream(), to))
        });
        assert_close(&prepared, &plain, 1e-5);
    }
}

#[test]
fn authored_normals_turn_with_the_surface() {
    let mut character = Character::new(TestMesh::ring(1500), 2);
    let leaning = |vertex: &[f32]| (Vec3::from_slice(&vertex[3..]) + Vec3::X * 0.6).normalize();
    character.mesh.vertices.iter_mut().for_each(|vertex| leaning(vertex).write_to_slice(&mut vertex[3..]));
    let turn = Quat::from_scaled_axis(Vec3::new(1.0, 2.0, -0.5));
    let options = DeformerOptions::default().normals(DeformerNormals::Authored);
    let turned = |first| {
        character.mesh.items::<3>(first).iter().map(|&at| (turn * Vec3::from(at)).into()).collect::<Vec<[f32; 3]>>()
    };
    let positions = turned(0);
    let pose = Pose::default().position(Stream::packed(positions.as_flattened(), 3).unwrap());
    let frame = character.frame(&mut Context::new(), Layout::Packed, options, &pose);
    assert_close(&frame.normal, &turned(3), 1e-4);
    let expected = run::vertex_tangents(&with_streams(&character.mesh, &positions, &turned(3)), Default::default());
    assert_close(&frame.tangent, &expected, 1e-3);
}

#[test]
fn morphed_normals_are_blended_before_they_are_turned() {
    let laid = LaidMesh::new(Layout::Packed, &TestMesh::ring(1300));
    let context = &mut Context::new();
    let up = vec![[0.0f32, 2.0, 0.0]; laid.mesh().vertex_count()];
    let positions = [laid.position.stream()];
    let normals = [Stream::packed(up.as_flattened(), 3).unwrap()];
    let options = DeformerOptions::default().morph_positions(&positions, MorphMode::Absolute).morph_normals(&normals);
    assert_eq!(Deformer::new(context, &laid.mesh(), &options).unwrap_err().kind(), ErrorKind::Argument);
    let deformer = Deformer::new(context, &laid.mesh(), &options.normals(DeformerNormals::Skinned)).unwrap();
    let frame = frame_of(context, &deformer, Layout::Planar, &Pose::default().morph_weights(&[1.0]));
    assert_close(&frame.normal, &vec![[0.0, 1.0, 0.0]; up.len()], 1e-6);
    assert_eq!(frame.position, laid.position.items());
}

#[test]
fn morphed_positions_alone_have_the_bits_of_a_whole_frame() {
    for (vertices, tier) in [1, 2, 9, 512, 1103].into_iter().flat_map(|len| Tier::available().map(move |it| (len, it)))
    {
        let character = Character::new(tangle(5, vertices, 40, 10), 1);
        let context = &mut Context::new().with_max_tier(tier);
        let laid = LaidMesh::new(Layout::Packed, &character.mesh);
        let pose = Pose::default().morph_weights(&[0.8, -0.5]);
        let deformer = character.deformer(context, &laid.mesh(), Default::default());
        let bits = |items: Vec<[f32; 3]>| items.into_iter().map(|item| item.map(f32::to_bits)).collect::<Vec<_>>();
        let expected = bits(frame_of(context, &deformer, Layout::Packed, &pose).position);
        for layout in LAYOUTS {
            let alone =
                written(layout, vertices, |to| deformer.run(context, &pose, DeformOutput::default().with_position(to)));
            assert_eq!(bits(alone), expected, "{vertices} vertices, {tier}, {layout:?}");
        }
    }
}

fn assert_same_everywhere(character: &Character) {
    for (mode, skinning) in MODES.into_iter().zip([Skinning::Linear, Skinning::DualQuaternion, Skinning::Linear]) {
        let options = DeformerOptions::default().normals(mode).skinning(skinning);
        let mut frames = Tier::available().flat_map(|tier| {
            let mut context = Context::new().with_max_tier(tier);
            LAYOUTS.map(|layout| character.frame(&mut context, layout, options, &character.pose()).bits())
        });
        let expected = frames.next().unwrap();
        assert!(frames.all(|frame| frame == expected), "{mode:?}");
    }
}

proptest! {
    #![proptest_config(seeded(12))]

    #[test]
    fn any_tangle_matches_the_kernels(seed: u64, vertices in 150..400usize, density in 1..6usize) {
        let mut mesh = tangle(seed, vertices, vertices * density, 0);
        // Faces that repeat a point leave only rounding in a sum.
        let distinct = |corners: &&[u32]| (0..3).all(|side| mesh.vertices[corners[side] as usize] != mesh.vertices[corners[(side + 1) % 3] as usize]);
        mesh.indices = mesh.indices.chunks(3).filter(distinct).flatten().copied().collect();
        assert_matches_the_kernels(&Character::new(mesh, 4));
    }

    #[test]
    fn every_tier_and_layout_gives_the_same_bits(seed: u64, vertices in 0..150usize, awkward in 0..20usize, influences in 1..=8usize) {
        assert_same_everywhere(&Character::new(tangle(seed, vertices, vertices * 2, awkward), influences));
    }
}

#[cfg(feature = "rayon")]
#[test]
fn threads_and_batches_give_the_same_bits() {
    let characters = [50_000, 900, 5000].map(|triangles| Character::new(TestMesh::ring(triangles), 4));
    let pool = rayon::ThreadPoolBuilder::new().num_threads(3).build().unwrap();
    for mode in [DeformerNormals::Recomputed, DeformerNormals::Skinned] {
        let alone = &mut Context::new().single_threaded();
        let options = DeformerOptions::default().normals(mode);
        let deformers = characters
            .each_ref()
            .map(|it| it.deformer(alone, &LaidMesh::new(Layout::Packed, &it.mesh).mesh(), options));
        let pose = characters[0].pose();
        let expected = deformers.each_ref().map(|deformer| frame_of(alone, deformer, Layout::Packed, &pose));
        assert!(pool.install(|| frame_of(&mut Context::new(), &deformers[0], Layout::Packed, &pose)) == expected[0]);
        let mut normals =
            deformers.each_ref().map(|deformer| Laid::<3>::blank(Layout::Packed, deformer.vertex_count()));
        let jobs = deformers
            .iter()
            .zip(&mut normals)
            .map(|(deformer, to)| DeformJob::new(deformer, pose, DeformOutput::default().with_normal(to.stream_mut())));
        pool.install(|| Deformer::run_batch(&mut Context::new(), jobs)).unwrap();
        assert!(normals.iter().zip(&expected).all(|(normals, expected)| normals.items() == expected.normal));
        assert!(deformers[0].bytes() < 120 * 50_000);
    }
}

#[test]
fn bad_input_is_named_and_nothing_is_written() {
    let character = Character::new(TestMesh::ring(200), 4);
    let context = &mut Context::new();
    let laid = LaidMesh::new(Layout::Packed, &character.mesh);
    let bare = Mesh::new(laid.position.stream()).with_indices(&character.mesh.indices[..]);
    let deformer = character.deformer(context, &bare, Default::default());
    let len = bare.vertex_count();
    let mut outputs = [(); 2].map(|()| Laid::<4>::blank(Layout::Packed, len));
    for (pose, tangents, words) in [
        (
            Pose::default().matrices(&character.matrices[..8]),
            false,
            "joint 3 of vertex 0 is 8, but there are 8 matrices",
        ),
        (Pose::default().position(laid.position.stream().slice(0..5)), false, "pose.position has 5 items"),
        (Pose::default().morph_weights(&[1.0]), false, "1 morph weights, but there are 2 targets"),
        (Pose::default().morph_weights(&[1.0, f32::NAN]), false, "morph_weights[1] is NaN"),
        (Pose::default(), true, "no uv"),
    ] {
        let [good, bad] = outputs.each_mut().map(Laid::stream_mut);
        let bad = if tangents {
            DeformOutput::default().with_tangent(bad)
        } else {
            DeformOutput::default().with_position(bad)
        };
        let good = DeformJob::new(&deformer, Pose::default(), DeformOutput::default().with_position(good));
        let message =
            Deformer::run_batch(context, [good, DeformJob::new(&deformer, pose, bad)]).unwrap_err().to_string();
        assert!(message.starts_with("jobs[1]: ") && message.contains(words), "{message}");
        assert!(outputs.iter().all(|output| output.items() == vec![[UNWRITTEN; 4]; len]));
    }
}

#[test]
fn mapped_and_partial_outputs_have_the_bits_of_a_whole_frame() {
    let context = &mut Context::new();
    let character = Character::new(TestMesh::ring(4500), 3);
    let laid = LaidMesh::new(Layout::Packed, &character.mesh);
    for (mode, pose) in MODES.into_iter().flat_map(|mode| [character.pose(), Pose::default()].map(|pose| (mode, pose)))
    {
        let deformer = character.deformer(context, &laid.mesh(), DeformerOptions::default().normals(mode));
        let whole = frame_of(context, &deformer, Layout::Packed, &pose);
        let len = deformer.vertex_count();
        for (layout, is_mapped) in [(Layout::Planar, false), (Layout::Interleaved, false), (Layout::Packed, true)] {
            let output = || DeformOutput::default().mapped(is_mapped);
            assert!(
                written(layout, len, |to| deformer.run(context, &pose, output().with_position(to))) == whole.position
            );
            assert!(written(layout, len, |to| deformer.run(context, &pose, output().with_normal(to))) == whole.normal);
            assert!(
                written(layout, len, |to| deformer.run(context, &pose, output().with_tangent(to))) == whole.tangent
            );
        }
    }
}

#[test]
fn packed_outputs_are_the_nearest_values_to_the_floats() {
    let character = Character::new(TestMesh::ring(300), 4);
    let context = &mut Context::new();
    let deformer =
        character.deformer(context, &LaidMesh::new(Layout::Packed, &character.mesh).mesh(), Default::default());
    let frame = frame_of(context, &deformer, Layout::Packed, &character.pose());
    let len = deformer.vertex_count();
    use meshlane::buffer::Field;
    let fields = [Field::new(0, 3, Format::F16), Field::new(6, 3, Format::Snorm8), Field::new(10, 4, Format::Snorm16)];
    let [mut ours, mut expected] = [(); 2].map(|()| vec![[0xabu8; 19]; len]);
    let [position, normal, tangent] = StreamMut::interleaved(&mut ours, fields).unwrap();
    let output = DeformOutput::default().with_position(position).with_normal(normal).with_tangent(tangent);
    deformer.run(context, &character.pose(), output).unwrap();
    let values = [frame.position.as_flattened(), frame.normal.as_flattened(), frame.tangent.as_flattened()];
    for (mut stream, values) in StreamMut::interleaved(&mut expected, fields).unwrap().into_iter().zip(values) {
        stream.copy_from(Stream::packed(values, stream.components()).unwrap()).unwrap();
    }
    assert_eq!(ours, expected);
}

#[test]
fn a_decal_with_a_carried_skin_stays_on_the_posed_surface() {
    let character = Character::new(TestMesh::ring(6000), 3);
    let context = &mut Context::new();
    let laid = LaidMesh::new(Layout::Packed, &character.mesh);
    let decal = run::decal(&character.mesh, turned_projector([1.2, 0.0, 0.2], 0.5), Default::default());
    let len = decal.position.len();
    let (joints, weights) = character.skin();
    let points = SurfacePoints::new(
        Stream::packed(decal.triangle.as_flattened(), 1).unwrap(),
        Stream::packed(decal.barycentric.as_flattened(), 3).unwrap(),
    );
    let mut own_joints = vec![0u8; len * 4];
    let mut own_weights = Laid::<4>::blank(Layout::Planar, len);
    let skin = DeformerOptions::default().skin(joints, weights);
    points
        .carry_skin(&laid.mesh(), &skin, StreamMut::packed(&mut own_joints, 4).unwrap(), own_weights.stream_mut())
        .unwrap();
    let own_skin = DeformerOptions::default().skin(Stream::packed(&own_joints, 4).unwrap(), own_weights.stream());
    let own = Deformer::new(context, &Mesh::new(Stream::packed(decal.position.as_flattened(), 3).unwrap()), &own_skin)
        .unwrap();
    let pose = Pose::default().matrices(&character.matrices);
    let followed =
        written::<3>(Layout::Packed, len, |to| own.run(context, &pose, DeformOutput::default().with_position(to)));
    let posed =
        Laid::new(Layout::Interleaved, &character.frame(context, Layout::Packed, Default::default(), &pose).position);
    assert!(len > 100);
    assert_close(&followed, &written(Layout::Planar, len, |to| points.carry(&laid.mesh(), posed.stream(), to)), 2e-3);
}

#[test]
fn carrying_blends_floats_picks_labels_and_refuses_a_missing_triangle() {
    let mesh = Mesh::new(Stream::packed(&[0.0f32; 9], 3).unwrap());
    let weights = Stream::packed(&[0.25f32, 0.5, 0.25, 0.0, 0.0, 0.0], 3).unwrap();
    let points = SurfacePoints::new(Stream::packed(&[0, UNUSED], 1).unwrap(), weights);
    let values = (0..15).map(|at| at as f32).collect::<Vec<_>>();
    let mut blended = [9.0f32; 10];
    let mut labels = [9u8; 2];
    points.carry(&mesh, Stream::packed(&values, 5).unwrap(), StreamMut::packed(&mut blended, 5).unwrap()).unwrap();
    points.carry(&mesh, Stream::packed(&[1u8, 7, 2], 1).unwrap(), StreamMut::packed(&mut labels, 1).unwrap()).unwrap();
    assert_eq!((blended, labels), ([5.0, 6.0, 7.0, 8.0, 9.0, 0.0, 0.0, 0.0, 0.0, 0.0], [7, 0]));
    let wide = Stream::packed(&[1u16, 840, 2], 1).unwrap();
    let refusal = points.carry(&mesh, wide, StreamMut::packed(&mut labels, 1).unwrap()).unwrap_err();
    assert!(refusal.to_string().contains("840 does not fit") && labels == [7, 0]);
    let points = SurfacePoints::new(Stream::packed(&[0u32, 1], 1).unwrap(), weights);
    let refusal =
        points.carry(&mesh, Stream::packed(&[3u8; 3], 1).unwrap(), StreamMut::packed(&mut labels, 1).unwrap());
    assert_eq!((refusal.unwrap_err().kind(), labels), (ErrorKind::IndexRange, [7, 0]));
}

/// Asking for the box takes the skin through its copies of a block, and otherwise it reads the streams directly.
#[test]
fn skinning_in_place_of_the_copies_gives_the_same_bits_at_every_length() {
    let character = Character::new(TestMesh::ring(400), 4);
    let positions = character.mesh.items::<3>(0);
    let normals = character.mesh.items::<3>(3);
    for (tier, len) in Tier::available().flat_map(|tier| (0..150).map(move |len| (tier, len))) {
        let skinned = |bounds: Option<&mut BoundingBox>| {
            let joints = &character.joints[..len * 4];
            let weights = &character.weights[..len * 4];
            let skin =
                Skin::new(Stream::packed(joints, 4).unwrap(), Stream::packed(weights, 4).unwrap(), &character.matrices);
            let rest = [&positions, &normals].map(|items| Stream::packed(items[..len].as_flattened(), 3).unwrap());
            let mut posed = [vec![0.0f32; len * 3], vec![0.0; len * 3]];
            let [position, normal] = posed.each_mut().map(|values| StreamMut::packed(values, 3).unwrap());
            let streams = SkinStreams::new(rest[0], position).with_normal(rest[1], normal);
            let streams = bounds.into_iter().fold(streams, SkinStreams::with_bounds);
            kernel::skin(&mut Context::new().with_max_tier(tier), &skin, streams).unwrap();
            posed
        };
        assert_eq!(skinned(None), skinned(Some(&mut { BoundingBox::EMPTY })), "{tier}, {len} vertices");
    }
}

#[test]
fn a_geometry_takes_a_frame_in_the_attributes_that_it_has() {
    let mut context = Context::new();
    let mut cube = meshlane::builder::Cuboid::new().build().unwrap();
    let options = DeformerOptions::default()
        .skin(Stream::packed(&[0u8; 24], 1).unwrap(), Stream::packed(&[1.0f32; 24], 1).unwrap());
    let deformer = cube.with_mesh(|rest| Deformer::new(&mut context, rest, &options)).unwrap();
    let mut turned = cube.clone();
    let matrices = [Mat4::from_rotation_translation(Quat::from_rotation_y(0.5), Vec3::X)];
    turned.transform(&mut context, &matrices[0]).unwrap();
    cube.deform(&mut context, &deformer, &Pose::default().matrices(&matrices)).unwrap();
    for name in ["position", "normal"] {
        let [found, expected] = [&cube, &turned].map(|geometry| geometry.attribute(name).unwrap().to_packed());
        assert!(found.iter().zip(expected).all(|(found, expected)| (found - expected).abs() < 1e-6), "{name}");
    }
    assert!(!cube.has_attribute("tangent"));
}
