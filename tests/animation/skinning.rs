//! What `skin` and every mode of the deformer must agree on.

use meshlane::buffer::{Stream, StreamMut};
use meshlane::glam::{Mat4, Quat, Vec3, Vec4, vec3};
use meshlane::kernel::DeformerNormals::{Authored, Recomputed, Skinned};
use meshlane::kernel::{self, *};
use meshlane::{Context, Tier};

/// A position, a normal and a tangent.
type Vertex = [f32; 10];

#[derive(Clone, Default)]
struct Rigged {
    vertices: Vec<Vertex>,
    uvs: Vec<[f32; 2]>,
    indices: Vec<u32>,
    joints: Vec<[f32; 4]>,
    weights: Vec<[f32; 4]>,
}

/// A deformer's mode, or the `skin` kernel.
type Way = Option<DeformerNormals>;

const WAYS: [Way; 4] = [None, Some(Authored), Some(Skinned), Some(Recomputed)];
const SKINNINGS: [Skinning; 2] = [Skinning::Linear, Skinning::DualQuaternion];

fn parts(vertex: &Vertex) -> (Vec3, Vec3, Vec4) {
    (Vec3::from_slice(vertex), Vec3::from_slice(&vertex[3..]), Vec4::from_slice(&vertex[6..]))
}

fn vertex(position: Vec3, normal: Vec3, tangent: Vec4) -> Vertex {
    [&position.to_array()[..], &normal.to_array(), &tangent.to_array()].concat().try_into().unwrap()
}

fn fields() -> [meshlane::buffer::Field; 3] {
    [(0, 3), (12, 3), (24, 4)]
        .map(|(offset, count)| meshlane::buffer::Field::new(offset, count, meshlane::buffer::Format::F32))
}

impl Rigged {
    /// A flat sheet of 9 x 9 vertices that faces +z, all on joint 0.
    fn sheet(origin: Vec3) -> Self {
        let uvs: Vec<_> = (0..81).map(|at| [(at % 9) as f32 / 8.0, (at / 9) as f32 / 8.0]).collect();
        let corners = (0..71).filter(|at| at % 9 < 8);
        Self {
            vertices: uvs
                .iter()
                .map(|&[u, v]| vertex(origin + vec3(u, v, 0.0), Vec3::Z, Vec3::X.extend(1.0)))
                .collect(),
            indices: corners.flat_map(|at| [at, at + 1, at + 10, at, at + 10, at + 9]).collect(),
            joints: vec![[0.0; 4]; 81],
            weights: vec![[1.0, 0.0, 0.0, 0.0]; 81],
            uvs,
        }
    }

    /// The same with normals and tangents that are not the surface's own, nor alike.
    fn leaning(mut self) -> Self {
        for (at, old) in self.vertices.iter_mut().enumerate() {
            let turn = Quat::from_scaled_axis(vec3(0.8 * (at as f32).sin(), 0.3, 1.0));
            let hand = if at % 3 == 0 { -1.0 } else { 1.0 };
            *old = vertex(parts(old).0, turn * Vec3::Z, (turn * Vec3::X).extend(hand));
        }
        self
    }

    fn posed_on(&self, tier: Tier, way: Way, skinning: Skinning, matrices: &[Mat4]) -> Vec<Vertex> {
        let context = &mut Context::new().with_max_tier(tier);
        let [position, normal, tangent] = fields().map(|field| Stream::interleaved(&self.vertices, field).unwrap());
        let [joints, weights] = [&self.joints, &self.weights].map(|it| Stream::packed(it.as_flattened(), 4).unwrap());
        let mut posed = vec![[f32::NAN; 10]; self.vertices.len()];
        let [to_position, to_normal, to_tangent] = StreamMut::interleaved(&mut posed, fields()).unwrap();
        let Some(mode) = way else {
            let streams = SkinStreams::new(position, to_position).with_normal(normal, to_normal);
            let skin = Skin::new(joints, weights, matrices).skinning(skinning);
            kernel::skin(context, &skin, streams.with_tangent(tangent, to_tangent)).unwrap();
            return posed;
        };
        let mesh = Mesh::new(position).with_normal(normal).with_indices(&self.indices[..]);
        let mesh = mesh.with_uv(Stream::packed(self.uvs.as_flattened(), 2).unwrap());
        let mut options = DeformerOptions::default().skin(joints, weights).skinning(skinning).tangent(tangent);
        if mode != Authored {
            options = options.normals(mode);
        }
        let output = DeformOutput::default().with_position(to_position).with_normal(to_normal).with_tangent(to_tangent);
        let deformer = Deformer::new(context, &mesh, &options).unwrap();
        deformer.run(context, &Pose::default().matrices(matrices), output).unwrap();
        posed
    }

    /// Every tier must give the same bits.
    fn posed(&self, way: Way, skinning: Skinning, matrices: &[Mat4]) -> Vec<Vertex> {
        let bits = |vertices: &[Vertex]| Vec::from_iter(vertices.as_flattened().iter().map(|value| value.to_bits()));
        let expected = self.posed_on(Tier::Scalar, way, skinning, matrices);
        for tier in Tier::available().skip(1) {
            assert!(
                bits(&self.posed_on(tier, way, skinning, matrices)) == bits(&expected),
                "{tier}, {way:?}, {skinning:?}"
            );
        }
        expected
    }

    #[track_caller]
    fn assert_posed(&self, ways: &[Way], matrices: &[Mat4], floats: usize, expected: impl Fn(usize) -> Vertex) {
        for (&way, skinning) in ways.iter().flat_map(|way| SKINNINGS.map(|skinning| (way, skinning))) {
            for (at, found) in self.posed(way, skinning, matrices).iter().enumerate() {
                let expected = expected(at);
                let is_near = found.iter().zip(expected).take(floats).all(|(found, it)| (found - it).abs() < 1e-4);
                assert!(is_near, "{way:?}, {skinning:?}: vertex {at} is {found:?}, not {expected:?}");
            }
        }
    }

    /// A vertex under a node whose matrix has no uneven scale.
    fn under(&self, at: usize, matrix: Mat4) -> Vertex {
        let (position, normal, tangent) = parts(&self.vertices[at]);
        let [normal, along] = [normal, tangent.truncate()].map(|it| matrix.transform_vector3(it).normalize());
        vertex(matrix.transform_point3(position), normal, along.extend(tangent.w * matrix.determinant().signum()))
    }
}

fn lifts(count: usize) -> Vec<Mat4> {
    (0..count).map(|joint| Mat4::from_translation(Vec3::Z * (joint + 1) as f32)).collect()
}

#[test]
fn only_the_proportions_of_the_weights_count() {
    let mut sheet = Rigged::sheet(Vec3::X * 100.0);
    let sums = [0.996, 1.0, 255.0, 1e-20, 1e20, -2.0];
    sheet.joints.fill([2.0, 0.0, 2.0, 9.0]);
    for (at, weights) in sheet.weights.iter_mut().enumerate() {
        *weights = [0.25, 0.25, 0.5, 0.0].map(|share| share * sums[if at < 64 { at % 3 } else { at % 6 }]);
    }
    sheet.assert_posed(&WAYS, &lifts(3), 3, |at| sheet.under(at, Mat4::from_translation(Vec3::Z * 2.5)));
}

#[test]
fn a_vertex_with_no_weight_follows_its_first_joint_or_else_joint_0() {
    let mut sheet = Rigged::sheet(Vec3::X * 100.0);
    let cases = [(5, 3.0, 3), (20, 4.0, 0), (63, 255.0, 0), (64, -1.0, 0), (70, f32::NAN, 0), (80, 1.0, 1)];
    sheet.joints.fill([1.0; 4]);
    for (at, listed, _) in cases {
        sheet.joints[at] = [listed, 2.0, 2.0, 2.0];
        sheet.weights[at] = [0.0; 4];
    }
    let followed = |at| cases.iter().find(|case| case.0 == at).map_or(1, |case| case.2);
    sheet.assert_posed(&WAYS, &lifts(4), 3, |at| sheet.under(at, lifts(4)[followed(at)]));
}

#[test]
fn float_joints_round_to_the_nearest() {
    let mut sheet = Rigged::sheet(Vec3::ZERO);
    let cases = [(2.9999998, 3), (3.0000002, 3), (-1e-7, 0), (1.49, 1), (1.5, 2)];
    sheet.joints.iter_mut().zip(cases.iter().cycle()).for_each(|(joints, case)| joints[0] = case.0);
    sheet.assert_posed(&WAYS, &lifts(4), 3, |at| sheet.under(at, lifts(4)[cases[at % 5].1]));
}

#[test]
fn a_joint_that_is_not_finite_spoils_only_its_own_vertices() {
    let mut sheet = Rigged::sheet(Vec3::ZERO);
    sheet.joints.fill([0.0, 1.0, 1.0, 1.0]);
    sheet.weights[7] = [0.5, 0.5, 0.0, 0.0];
    for (way, skinning) in WAYS.into_iter().flat_map(|way| SKINNINGS.map(|skinning| (way, skinning))) {
        let posed = sheet.posed(way, skinning, &[Mat4::IDENTITY, Mat4::NAN]);
        assert_eq!(Vec::from_iter((0..81).filter(|&at| posed[at][..3] != sheet.vertices[at][..3])), [7]);
    }
}

#[test]
fn under_a_joint_that_mirrors_every_way_agrees_with_a_mirrored_node() {
    let turn = Quat::from_scaled_axis(vec3(0.4, -1.0, 0.7));
    let mirror = Mat4::from_scale_rotation_translation(vec3(-2.0, 2.0, 2.0), turn, Vec3::Y);
    for (mut sheets, ways) in
        [(Rigged::sheet(Vec3::ZERO), &WAYS[..]), (Rigged::sheet(Vec3::ZERO).leaning(), &WAYS[..3])]
    {
        // A second sheet, on a joint that does not mirror.
        sheets.indices.extend(sheets.indices.clone().iter().map(|index| index + 81));
        sheets.vertices.extend((0..81).map(|at| sheets.under(at, lifts(1)[0])).collect::<Vec<_>>());
        sheets.uvs.extend_from_within(..);
        sheets.weights.extend_from_within(..);
        sheets.joints.extend([[1.0; 4]; 81]);
        let matrices = [mirror, Mat4::from_quat(turn)];
        sheets.assert_posed(ways, &matrices, 10, |at| sheets.under(at, matrices[at / 81]));
    }
}

#[test]
fn by_default_the_rest_pose_gives_back_what_it_was_given() {
    let mut sheet = Rigged::sheet(Vec3::X * 3.0).leaning();
    // Vertex 0 is in no triangle, and vertex 8 only in one with no area.
    sheet.indices =
        sheet.indices.chunks(3).filter(|it| !it.contains(&0) && !it.contains(&8)).flatten().copied().collect();
    sheet.indices.extend([6, 7, 8]);
    sheet.joints.fill([2.0, 1.0, 0.0, 0.0]);
    sheet.weights.iter_mut().zip(1..).for_each(|(weights, at)| *weights = [0.1, 0.7, 1.0 / at as f32, 0.0]);
    sheet.assert_posed(&WAYS[..3], &[Mat4::IDENTITY; 3], 10, |at| sheet.vertices[at]);
    let posed = sheet.posed(Some(Authored), Skinning::Linear, &[Mat4::IDENTITY; 3]);
    assert!(posed.iter().zip(&sheet.vertices).all(|(posed, rest)| posed[..3] == rest[..3]));
}

#[test]
fn each_side_of_a_sheet_has_its_own_unit_normal() {
    let turn = [Mat4::from_quat(Quat::from_scaled_axis(vec3(0.4, -1.0, 0.7)))];
    let front = Rigged::sheet(Vec3::ZERO);
    // The back is cut along the other diagonals.
    let back: Vec<_> = front.indices.chunks(6).flat_map(|it| [it[0], it[5], it[1], it[1], it[5], it[2]]).collect();

    let mut shared = front.clone();
    shared.indices.splice(0..0, back.clone());
    shared.assert_posed(&WAYS, &turn, 10, |at| shared.under(at, turn[0]));

    // Vertices of its own, which were given the front's normals.
    let mut apart = front.clone();
    apart.indices.extend(back.iter().map(|index| index + 81));
    apart.vertices.extend_from_within(..);
    apart.uvs.extend_from_within(..);
    apart.joints.extend_from_within(..);
    apart.weights.extend_from_within(..);
    apart.assert_posed(&WAYS[..3], &turn, 10, |at| apart.under(at, turn[0]));
    apart.assert_posed(&WAYS[3..], &turn, 6, |at| {
        let (position, normal, tangent) = parts(&apart.under(at, turn[0]));
        vertex(position, if at < 81 { normal } else { -normal }, tangent)
    });
}

#[test]
fn tangents_are_always_unit_and_square_to_the_normal() {
    let mut sheet = Rigged::sheet(Vec3::ZERO).leaning();
    let shear = Mat4::from_cols(Vec4::X * 3.0, Vec4::new(2.0, 1.0, 1.0, 0.0), Vec4::Z * 0.2, Vec4::W);
    sheet.uvs[..27].fill([0.5; 2]);
    sheet.vertices[3][6..].fill(0.0);
    sheet.vertices[40].copy_within(3..6, 6);
    sheet.vertices[77][6..].fill(f32::NAN);
    for (way, skinning) in WAYS.into_iter().flat_map(|way| SKINNINGS.map(|skinning| (way, skinning))) {
        for (_, normal, tangent) in sheet.posed(way, skinning, &[shear]).iter().map(parts) {
            let errors = [normal.length() - 1.0, tangent.truncate().length() - 1.0, tangent.truncate().dot(normal)];
            assert!(
                errors.iter().all(|error| error.abs() < 1e-5) && tangent.w.abs() == 1.0,
                "{way:?}: {normal}, {tangent}"
            );
        }
    }
}

/// Scattered joints leave a deformer's groups nothing to share, and a few leave them much.
#[test]
fn a_vertex_has_the_same_bits_whatever_its_neighbours_and_the_order_of_its_joints() {
    let matrices = Vec::from_iter((0..200).map(|joint| Mat4::from_rotation_y(joint as f32 * 0.01) * lifts(1)[0]));
    for spread in [5, 200] {
        let mut sheet = Rigged::sheet(Vec3::ONE).leaning();
        for at in 0..81 {
            sheet.joints[at] = [1, 7, 31, 58].map(|step| ((at + 3) * (at + step) % spread) as f32);
            sheet.weights[at] = [0.3, 0.11, (at % 3) as f32, 0.9];
        }
        for skinning in SKINNINGS {
            let together = sheet.posed(Some(Skinned), skinning, &matrices);
            for at in (0..81).step_by(4) {
                let [joints, weights] = [sheet.joints[at], sheet.weights[at]].map(|[a, b, c, d]| vec![[d, b, a, c]]);
                let vertices = vec![sheet.vertices[at]];
                let alone = Rigged { vertices, uvs: vec![[0.0; 2]], joints, weights, ..Default::default() };
                assert_eq!(alone.posed_on(Tier::detect(), Some(Skinned), skinning, &matrices), [together[at]]);
            }
            let plain = sheet.posed(None, skinning, &matrices);
            assert!(plain.as_flattened().iter().zip(together.as_flattened()).all(|(a, b)| (a - b).abs() < 1e-5));
        }
    }
}
