//! Decal clipping and its options.

use meshlane::builder::Cuboid;
use meshlane::glam::{DMat4, DQuat, DVec3, Vec3};
use meshlane::kernel::{self, DecalOptions, Projector};
use meshlane::units::{degrees, meters};
use meshlane::{Context, ErrorKind};
use proptest::prelude::*;

use super::layouts::{LaidMesh, Layout};
use super::meshes::{TestMesh, area};
use super::run::*;
use super::same_bits::tangle;

fn plane() -> TestMesh {
    mesh_of(&[[-2.0, -2.0, 0.0], [2.0, -2.0, 0.0], [2.0, 2.0, 0.0], [-2.0, 2.0, 0.0]], &[0, 1, 2, 0, 2, 3])
}

fn cuboid(size: [f32; 3]) -> TestMesh {
    let mut mesh = test_mesh_of(&Cuboid::new().build().unwrap());
    mesh.vertices.iter_mut().for_each(|vertex| (0..3).for_each(|axis| vertex[axis] *= size[axis]));
    mesh
}

#[track_caller]
fn assert_area(decal: &Decal, expected: f64) {
    assert!((area(&decal.position) - expected).abs() < 1e-6, "{}", area(&decal.position));
}

/// The plain reference: each triangle as a polygon, cut by each face of the box in turn.
fn clipped_area(mesh: &TestMesh, center: DVec3, turn: DQuat, half: f64) -> f64 {
    let in_box: Vec<_> =
        mesh.corner_positions().iter().map(|&at| turn.inverse() * (Vec3::from(at).as_dvec3() - center)).collect();
    let polygon_area = |triangle: &[DVec3]| {
        let mut polygon = triangle.to_vec();
        for outward in DVec3::AXES.into_iter().flat_map(|axis| [axis, -axis]) {
            let uncut = std::mem::take(&mut polygon);
            for (&from, &to) in uncut.iter().zip(uncut.iter().cycle().skip(1)) {
                let [start, end] = [from, to].map(|point| point.dot(outward) - half);
                polygon.extend((start <= 0.0).then_some(from));
                polygon.extend((start * end < 0.0).then(|| from.lerp(to, start / (start - end))));
            }
        }
        polygon.iter().zip(polygon.iter().cycle().skip(1)).map(|(from, to)| from.cross(*to)).sum::<DVec3>().length()
            / 2.0
    };
    in_box.chunks(3).map(polygon_area).sum()
}

proptest! {
    #![proptest_config(seeded(24))]

    #[test]
    fn the_area_matches_the_reference(seed: u64, at in [-1.0..1.0f64, -1.0..1.0, -0.3..0.3], side in 0.1..2.0f32, is_surface: bool) {
        let mesh = if is_surface { TestMesh::ring(1500) } else { tangle(seed, 60, 80, 0) };
        let turn = DQuat::from_scaled_axis(DVec3::from(at) * 2.0);
        let decal = decal(&mesh, cube_projector(at, side).orientation(turn), DecalOptions::default());
        let expected = clipped_area(&mesh, at.into(), turn, f64::from(side) / 2.0);
        prop_assert!((area(&decal.position) - expected).abs() < 1e-5 * (1.0 + expected));
        prop_assert!(decal.uv.as_flattened().iter().all(|value| (-1e-6..=1.0 + 1e-6).contains(value)));
        prop_assert!(decal.triangle.is_sorted());
        let corners = mesh.corner_positions();
        let blend = |([triangle], weights): (&[f32; 1], &[f32; 3])| {
            (0..3).map(|side| Vec3::from(corners[*triangle as usize * 3 + side]) * weights[side]).sum::<Vec3>().into()
        };
        assert_close(&decal.position, &decal.triangle.iter().zip(&decal.barycentric).map(blend).collect::<Vec<_>>(), 1e-5);
    }
}

#[test]
fn a_facing_limit_drops_back_and_steep_faces() {
    let limited = DecalOptions::default().max_angle(degrees(80.0));
    for (mesh, at, whole) in [(cuboid([4.0, 4.0, 0.2]), [0.0, 0.0, 0.1], 2.0), (cuboid([2.0; 3]), [1.0, 0.0, 1.0], 1.0)]
    {
        assert_area(&decal(&mesh, cube_projector(at, 1.0), DecalOptions::default()), whole);
        assert_area(&decal(&mesh, cube_projector(at, 1.0), limited), whole / 2.0);
        assert_area(&decal(&mesh, cube_projector(at, 1.0), limited.max_angle(degrees(90.0))), whole / 2.0);
    }
}

#[test]
fn on_a_mirrored_mesh_the_winding_agrees_with_the_normal() {
    let projector = cube_projector([0.0; 3], 1.0).mesh_to_world(DMat4::from_scale(DVec3::new(-1.0, 1.0, 1.0)));
    let limited = DecalOptions::default().max_angle(degrees(10.0));
    for options in [DecalOptions::default(), limited, limited.mesh_space(true)] {
        let decal = decal(&plane(), projector, options);
        assert_area(&decal, 1.0);
        assert!(decal.normal.iter().all(|normal| *normal == [0.0, 0.0, 1.0]));
        let triangles = decal.position.as_chunks::<3>().0.iter().map(|corners| corners.map(Vec3::from));
        assert!(triangles.into_iter().all(|[a, b, c]| (b - a).cross(c - a).z >= 0.0));
    }
}

#[test]
fn mesh_space_keeps_its_precision_far_from_the_origin() {
    let far = cube_projector([5e6, 0.0, 0.0], 0.2).mesh_to_world(DMat4::from_translation(DVec3::X * 5e6));
    assert_area(&decal(&plane(), far, DecalOptions::default().mesh_space(true)), 0.04);
}

#[test]
fn tangents_are_those_of_the_decal_s_own_texture() {
    let decal = decal(&plane(), turned_projector([0.0; 3], 1.0), DecalOptions::default());
    let mut mesh = mesh_of(&decal.position, &(0..decal.position.len() as u32).collect::<Vec<_>>());
    mesh.vertices.iter_mut().zip(&decal.uv).for_each(|(vertex, uv)| vertex[6..].copy_from_slice(uv));
    assert!(!decal.tangent.is_empty());
    assert_close(&decal.tangent, &vertex_tangents(&mesh, Default::default()), 1e-3);
}

#[test]
fn a_batch_is_each_decal_in_turn() {
    let (mesh, options) = (TestMesh::ring(1000), DecalOptions::default());
    let projectors = [[1.0, 0.0, 0.3], [9.0; 3], [0.0, -1.0, 0.0]].map(|at| turned_projector(at, 0.8));
    let (laid, singles) =
        (LaidMesh::new(Layout::Packed, &mesh), projectors.map(|projector| decal(&mesh, projector, options).position));
    assert_eq!(decals_in(&mut Context::new(), &laid, &projectors, options).position, singles.concat());
    let mut context = Context::new();
    let batch = kernel::decal_batch(&mut context, &laid.mesh(), &projectors, &options).unwrap();
    assert_eq!(batch.vertex_ranges().map(|range| range.len()).collect::<Vec<_>>(), singles.map(|single| single.len()));
}

#[test]
fn a_bad_projector_is_named() {
    let (good, laid) = (cube_projector([0.0; 3], 1.0), LaidMesh::new(Layout::Packed, &plane()));
    for (projector, word) in [
        (Projector::new(DVec3::ZERO, meters(1.0), meters(0.0), meters(1.0)), "size"),
        (cube_projector([f64::NAN; 3], 1.0), "position"),
        (good.orientation(DQuat::from_array([0.0; 4])), "orientation"),
        (good.mesh_to_world(DMat4::from_translation(DVec3::X).transpose()), "column-major"),
    ] {
        let error = kernel::decal(&mut Context::new(), &laid.mesh(), &projector, &DecalOptions::default()).unwrap_err();
        assert!(error.kind() == ErrorKind::Argument && error.to_string().contains(word), "{error}");
    }
}
