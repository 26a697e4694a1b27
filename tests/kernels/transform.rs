//! Bounds and transforms.

use meshlane::builder::Cuboid;
use meshlane::geometry::Geometry;
use meshlane::glam::{Mat4, Quat, Vec3};
use meshlane::{Context, ErrorKind};

use super::meshes::TestMesh;
use super::run::*;

fn signed_volume(geometry: &Geometry) -> f32 {
    let corners = test_mesh_of(geometry).corner_positions();
    corners.as_chunks::<3>().0.iter().map(|t| t.map(Vec3::from)).map(|[a, b, c]| a.dot(b.cross(c)) / 6.0).sum()
}

#[test]
fn bounds_enclose_the_positions_tightly_and_pass_over_nan() {
    let mut mesh = TestMesh::ring(500);
    let points: Vec<_> = mesh.items::<3>(0).into_iter().map(Vec3::from).collect();
    mesh.vertices.insert(7, [f32::NAN; 8]);
    let bounds = geometry_of(&mesh).bounding_box().unwrap();
    let sphere = geometry_of(&mesh).bounding_sphere().unwrap();
    assert_eq!(Some(bounds.min), points.iter().copied().reduce(Vec3::min));
    assert_eq!(Some(bounds.max), points.iter().copied().reduce(Vec3::max));
    assert_eq!(sphere.center, bounds.center());
    assert_eq!(Some(sphere.radius), points.iter().map(|point| point.distance(sphere.center)).reduce(f32::max));
}

#[test]
fn points_and_normals_follow_the_matrix() {
    let turn = Quat::from_scaled_axis(Vec3::new(0.2, 0.4, -0.9));
    let matrix = Mat4::from_scale_rotation_translation(Vec3::new(2.0, 0.5, 1.5), turn, Vec3::X);
    let mut expected = TestMesh::ring(200);
    let mut geometry = geometry_of(&expected);
    geometry.transform(&mut Context::new(), &matrix).unwrap();
    for vertex in &mut expected.vertices {
        matrix.transform_point3(Vec3::from_slice(vertex)).write_to_slice(vertex);
        let normal = matrix.inverse().transpose().transform_vector3(Vec3::from_slice(&vertex[3..]));
        normal.normalize().write_to_slice(&mut vertex[3..]);
    }
    assert_close(&test_mesh_of(&geometry).vertices, &expected.vertices, 1e-5);
}

#[test]
fn a_mirror_keeps_the_outside_out_and_flips_the_handedness() {
    let mut cube = Cuboid::new().build().unwrap();
    let context = &mut Context::new();
    cube.compute_tangents(context, &Default::default()).unwrap();
    let before = items_of::<4>(&cube, "tangent");
    cube.transform(context, &Mat4::from_scale(Vec3::new(-2.0, 2.0, 2.0))).unwrap();
    assert!((signed_volume(&cube) - 8.0).abs() < 1e-5);
    assert_eq!(items_of::<4>(&cube, "tangent"), before.iter().map(|&[x, y, z, w]| [-x, y, z, -w]).collect::<Vec<_>>());
}

#[test]
fn a_flattening_matrix_is_refused_and_changes_nothing() {
    let mesh = TestMesh::ring(40);
    let mut geometry = geometry_of(&mesh);
    let error = geometry.transform(&mut Context::new(), &Mat4::from_scale(Vec3::new(2.0, 0.0, 2.0))).unwrap_err();
    assert_eq!(error.kind(), ErrorKind::Degenerate);
    assert_eq!(test_mesh_of(&geometry).vertices, mesh.vertices);
}
