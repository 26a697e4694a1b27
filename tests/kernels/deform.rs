//! Morph blending and skinning.

use meshlane::buffer::{Format, Stream};
use meshlane::glam::{Mat4, Quat, Vec3};
use meshlane::kernel::{self, DecalOptions, MorphMode, Skin, SkinStreams, Skinning};
use meshlane::{Context, ErrorKind};

use super::layouts::{Laid, LaidMesh, Layout};
use super::meshes::{Random, TestMesh, area};
use super::run::*;

#[test]
fn twelve_targets_blend_as_the_formula_says() {
    let mut random = Random(8);
    let sets = [(); 13].map(|()| (0..300).map(|_| [(); 3].map(|()| random.signed())).collect::<Vec<_>>());
    let weights: Vec<_> = (0..12).map(|target| if target == 5 { 0.0 } else { random.signed() }).collect();
    let streams = sets.each_ref().map(|set| Stream::packed(set.as_flattened(), 3).unwrap());
    for (mode, base_share) in [(MorphMode::Absolute, 1.0), (MorphMode::Relative, 0.0)] {
        let expected = (0..300).map(|vertex| {
            let base = Vec3::from(sets[0][vertex]);
            let offsets = sets[1..]
                .iter()
                .zip(&weights)
                .map(|(set, weight)| (Vec3::from(set[vertex]) - base * base_share) * *weight);
            (base + offsets.sum::<Vec3>()).into()
        });
        let ours = written::<3>(Layout::Planar, 300, |to| {
            kernel::blend_morphs(&mut Context::new(), streams[0], &streams[1..], &weights, mode, to)
        });
        assert_close(&ours, &expected.collect::<Vec<_>>(), 1e-5);
    }
}

fn posed(mesh: &TestMesh, joints: &[[u16; 4]], weights: &[[f32; 4]], matrices: &[Mat4]) -> meshlane::Result<TestMesh> {
    let laid = LaidMesh::new(Layout::Interleaved, mesh);
    let skin =
        Skin::new(Stream::packed(joints.as_flattened(), 4)?, Stream::packed(weights.as_flattened(), 4)?, matrices);
    let [mut positions, mut normals] = [(); 2].map(|()| Laid::<3>::blank(Layout::Planar, mesh.vertices.len()));
    let streams = SkinStreams::new(laid.position.stream(), positions.stream_mut());
    kernel::skin(&mut Context::new(), &skin, streams.with_normal(laid.normal.stream(), normals.stream_mut()))?;
    let mut posed = mesh.clone();
    for ((vertex, position), normal) in posed.vertices.iter_mut().zip(positions.items()).zip(normals.items()) {
        vertex[..6].copy_from_slice([position, normal].as_flattened());
    }
    Ok(posed)
}

#[test]
fn skinning_is_the_weighted_sum_of_the_joints() {
    let mesh = TestMesh::ring(300);
    let mut random = Random(9);
    let mut vector = || Vec3::from([(); 3].map(|()| random.signed()));
    let matrices = [(); 9].map(|()| Mat4::from_rotation_translation(Quat::from_scaled_axis(vector()), vector()));
    let joints: Vec<_> = mesh.vertices.iter().map(|_| [(); 4].map(|()| random.below(9) as u16)).collect();
    let weights: Vec<_> =
        mesh.vertices.iter().map(|_| random.signed().abs() / 2.0).map(|w| [w, 0.5 - w, 0.3, 0.2]).collect();
    let mut expected = mesh.clone();
    for ((vertex, joints), weights) in expected.vertices.iter_mut().zip(&joints).zip(&weights) {
        let matrix: Mat4 =
            joints.iter().zip(weights).map(|(&joint, &weight)| matrices[usize::from(joint)] * weight).sum();
        matrix.transform_point3(Vec3::from_slice(vertex)).write_to_slice(vertex);
        matrix.transform_vector3(Vec3::from_slice(&vertex[3..])).normalize().write_to_slice(&mut vertex[3..]);
    }
    assert_close(&posed(&mesh, &joints, &weights, &matrices).unwrap().vertices, &expected.vertices, 1e-5);
}

#[test]
fn a_decal_lands_on_the_posed_mesh_and_only_weighted_joints_must_exist() {
    let rest = mesh_of(&[[-9.0, -9.0, 0.0], [9.0, -9.0, 0.0], [0.0, 9.0, 0.0]], &[0, 1, 2]);
    let joints = [[0, 999, 0, 0]; 3];
    let lift = [Mat4::from_translation(Vec3::Z * 3.0)];
    let lifted = posed(&rest, &joints, &[[1.0, 0.0, 0.0, 0.0]; 3], &lift).unwrap();
    let decal = decal(&lifted, cube_projector([0.0, 0.0, 3.0], 1.0), DecalOptions::default());
    assert!((area(&decal.position) - 1.0).abs() < 1e-6);
    assert_eq!(posed(&rest, &joints, &[[0.5, 0.5, 0.0, 0.0]; 3], &lift).unwrap_err().kind(), ErrorKind::IndexRange);
}

fn skinned_point(skin: Skin<'_>, point: [f32; 3]) -> meshlane::Result<Vec3> {
    let mut moved = Laid::<3>::blank(Layout::Packed, 1);
    kernel::skin(&mut Context::new(), &skin, SkinStreams::new(Stream::packed(&point, 3)?, moved.stream_mut()))?;
    Ok(moved.items()[0].into())
}

#[test]
fn every_influence_is_used_or_refused() -> meshlane::Result<()> {
    let joints = [0u8, 0, 0, 0, 1, 1, 1, 1, 1];
    let weights = [0.125f32; 9];
    let matrices = [1.0, 3.0].map(|x| Mat4::from_translation(Vec3::X * x));
    let pair = |from: usize, to: usize| {
        (Stream::packed(&joints[from..to], to - from).unwrap(), Stream::packed(&weights[from..to], to - from).unwrap())
    };
    let skin = |(joints, weights)| Skin::new(joints, weights, &matrices);
    assert_eq!(skinned_point(skin(pair(0, 8)), [0.0; 3])?.x, 2.0);
    assert_eq!(skinned_point(skin(pair(0, 5)).more_influences(pair(5, 8).0, pair(5, 8).1), [0.0; 3])?.x, 2.0);
    assert_eq!(skinned_point(skin(pair(4, 5)), [0.0; 3])?.x, 3.0);
    let bytes = Stream::packed(&[51u8; 5], 5)?.with_format(Format::Unorm8)?;
    assert!((skinned_point(skin((pair(0, 5).0, bytes)), [0.0; 3])?.x - 1.4).abs() < 1e-6);
    assert_eq!(skinned_point(skin(pair(0, 9)), [0.0; 3]).unwrap_err().kind(), ErrorKind::Limit);
    assert_eq!(skinned_point(skin((pair(0, 4).0, pair(0, 8).1)), [0.0; 3]).unwrap_err().kind(), ErrorKind::Mismatch);
    Ok(())
}

#[test]
fn dual_quaternions_keep_a_twisted_limb_round_and_any_single_joint_exact() -> meshlane::Result<()> {
    let dual = |weights: [f32; 2], matrices: [Mat4; 2], point: [f32; 3]| {
        let skin = Skin::new(Stream::packed(&[0u8, 1], 2)?, Stream::packed(&weights, 2)?, &matrices);
        skinned_point(skin.skinning(Skinning::DualQuaternion), point)
    };
    // The shorter way from 100 degrees to -100 goes through 180.
    let twists = [100f32, -100.0].map(|degrees| Mat4::from_rotation_x(degrees.to_radians()));
    assert!(dual([0.5, 0.5], twists, [2.0, 1.0, 0.0])?.abs_diff_eq(Vec3::new(2.0, -1.0, 0.0), 1e-6));
    // A negative weight leads past the other joint, whichever comes first.
    let bent = Mat4::from_rotation_z(1.0);
    let beyond = dual([1.2, -0.2], [Mat4::IDENTITY, bent], [1.0, 0.0, 0.0])?;
    assert!(beyond.y < 0.0 && dual([-0.2, 1.2], [bent, Mat4::IDENTITY], [1.0, 0.0, 0.0])?.abs_diff_eq(beyond, 1e-6));
    let turn = Quat::from_scaled_axis(Vec3::new(0.3, -2.0, 1.0));
    let point = Vec3::new(0.4, -0.7, 1.1);
    for scale in [[1.0; 3], [2.0, 0.5, 3.0], [-1.0, 1.0, 1.0], [0.0, 1.0, 2.0], [0.0, 0.0, 2.0], [0.0; 3]] {
        let matrix = Mat4::from_scale_rotation_translation(scale.into(), turn, Vec3::Y) * twists[0];
        let moved = dual([0.0, 1.0], [Mat4::IDENTITY, matrix], point.into())?;
        assert!(moved.abs_diff_eq(matrix.transform_point3(point), 1e-5), "{scale:?}");
    }
    Ok(())
}

#[test]
fn a_fourth_component_is_morphed_too() {
    let [base, target] = [&[0.0f32; 4], &[1.0, 2.0, 3.0, 4.0]].map(|item| Stream::packed(item, 4).unwrap());
    let blended = written::<4>(Layout::Planar, 1, |to| {
        kernel::blend_morphs(&mut Context::new(), base, &[target], &[0.5], MorphMode::Absolute, to)
    });
    assert_eq!(blended, [[0.5, 1.0, 1.5, 2.0]]);
}
