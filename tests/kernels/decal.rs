//! Decals in each layout: mirrors, tangents, batches and bad projectors.

use meshlane::glam::{DMat4, DQuat, DVec3, Vec3};
use meshlane::kernel::{self, DecalOptions, Projector};
use meshlane::units::{degrees, meters};
use meshlane::{Context, ErrorKind};

use super::layouts::{LaidMesh, Layout};
use super::meshes::{TestMesh, area};
use super::run::*;

fn plane() -> TestMesh {
    mesh_of(&[[-2.0, -2.0, 0.0], [2.0, -2.0, 0.0], [2.0, 2.0, 0.0], [-2.0, 2.0, 0.0]], &[0, 1, 2, 0, 2, 3])
}

#[track_caller]
fn assert_area(decal: &Decal, expected: f64) {
    assert!((area(&decal.position) - expected).abs() < 1e-6, "{}", area(&decal.position));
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
    let mesh = TestMesh::ring(1000);
    let options = DecalOptions::default();
    let projectors = [[1.0, 0.0, 0.3], [9.0; 3], [0.0, -1.0, 0.0]].map(|at| turned_projector(at, 0.8));
    let laid = LaidMesh::new(Layout::Packed, &mesh);
    let singles = projectors.map(|projector| decal(&mesh, projector, options).position);
    assert_eq!(decals_in(&mut Context::new(), &laid, &projectors, options).position, singles.concat());
    let mut context = Context::new();
    let batch = kernel::decal_batch(&mut context, &laid.mesh(), &projectors, &options).unwrap();
    assert_eq!(batch.vertex_ranges().map(|range| range.len()).collect::<Vec<_>>(), singles.map(|single| single.len()));
}

#[test]
fn a_bad_projector_is_named() {
    let good = cube_projector([0.0; 3], 1.0);
    let laid = LaidMesh::new(Layout::Packed, &plane());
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
