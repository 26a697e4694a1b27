//! Carrying a skin to a decal.

use meshlane::buffer::{Stream, StreamMut};
use meshlane::geometry::{BARYCENTRIC, Geometry, POSITION, SOURCE_TRIANGLE};
use meshlane::glam::{Mat4, Vec3};
use meshlane::kernel::{DecalOptions, Deformer, DeformerOptions, Pose, SurfacePoints, UNUSED};
use meshlane::{Context, ErrorKind, Result};

use crate::fixtures::*;

type Influences = (Vec<u8>, Vec<f32>);

fn carried(
    mesh: &Geometry,
    points: SurfacePoints<'_>,
    len: usize,
    skin: &DeformerOptions<'_>,
    room: usize,
) -> Result<Influences> {
    let mut joints = vec![99; len * room];
    let mut weights = vec![f32::NAN; len * room];
    mesh.with_mesh(|mesh| {
        points.carry_skin(mesh, skin, StreamMut::packed(&mut joints, room)?, StreamMut::packed(&mut weights, room)?)
    })?;
    Ok((joints, weights))
}

fn at_one_point(
    joints: Stream<'_>,
    weights: &[f32],
    triangle: u32,
    shares: [f32; 3],
    room: usize,
) -> Result<Influences> {
    let mesh = mesh_of(&[[0.0; 3]; 3], &[0, 1, 2]);
    let triangle = [triangle];
    let points = SurfacePoints::new(Stream::packed(&triangle, 1)?, Stream::packed(&shares, 3)?);
    carried(&mesh, points, 1, &DeformerOptions::default().skin(joints, Stream::packed(weights, 4)?), room)
}

#[test]
fn corners_count_by_their_proportions_and_one_with_no_weight_by_its_first_joint() {
    let small = [1u8, 2, 0, 0, 7, 3, 3, 3, 2, 4, 2, 0];
    let floats = small.map(|joint| f32::from(joint) - 1e-6);
    let weights = [192.0, 64.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.125, 0.125, 0.25, 0.0];
    for joints in [Stream::packed(&small, 4).unwrap(), Stream::packed(&floats, 4).unwrap()] {
        let at = |triangle, shares, room| at_one_point(joints, &weights, triangle, shares, room).unwrap();
        assert_eq!(at(0, [0.5, 0.25, 0.25], 4), (vec![1, 2, 7, 4], vec![0.375, 0.3125, 0.25, 0.0625]));
        assert_eq!(at(0, [0.5, 0.5, 0.0], 2), (vec![7, 1], vec![0.5 / 0.875, 0.375 / 0.875]));
        assert_eq!(at(0, [0.0, 1.0, 0.0], 5), (vec![7, 0, 0, 0, 0], vec![1.0, 0.0, 0.0, 0.0, 0.0]));
        assert_eq!(at(UNUSED, [1.0, 0.0, 0.0], 4), (vec![0; 4], vec![0.0; 4]));
    }
}

#[test]
fn of_equal_weights_the_lowest_joints_are_kept() {
    let joints = [12u16, 11, 10, 9, 8, 7, 6, 5, 4, 3, 2, 1];
    let carried = at_one_point(Stream::packed(&joints, 4).unwrap(), &[0.25; 12], 0, [0.375, 0.375, 0.25], 4).unwrap();
    assert_eq!(carried, (vec![5, 6, 7, 8], vec![0.25; 4]));
}

#[test]
fn a_joint_that_the_output_cannot_hold_is_refused() {
    let error =
        at_one_point(Stream::packed(&[256u16; 12], 4).unwrap(), &[0.25; 12], 0, [1.0, 0.0, 0.0], 4).unwrap_err();
    assert!(error.kind() == ErrorKind::Argument && error.to_string().contains("joint 256"), "{error}");
}

fn posed(mesh: &Geometry, (joints, weights): &Influences, matrices: &[Mat4]) -> Vec<[f32; 3]> {
    let context = &mut Context::new();
    let skin = DeformerOptions::default().skin(Stream::packed(joints, 4).unwrap(), Stream::packed(weights, 4).unwrap());
    let deformer = mesh.with_mesh(|rest| Deformer::new(context, rest, &skin)).unwrap();
    let mut posed = mesh.clone();
    posed.deform(context, &deformer, &Pose::default().matrices(matrices)).unwrap();
    at_corners(&posed, POSITION)
}

#[test]
fn whole_triangles_stay_on_the_skin_in_a_hard_pose() {
    let mesh = sheet(6, |at| at);
    let vertices = 0..mesh.vertex_count();
    let joints: Vec<_> =
        vertices.clone().flat_map(|vertex| [0, 1, 3, 4].map(|step| ((vertex + step) % 7) as u8)).collect();
    let weights: Vec<_> =
        vertices.flat_map(|vertex| [0, 1, 2, 3].map(|step| ((vertex + step) % 4) as f32 / 6.0)).collect();
    let matrices: Vec<_> =
        (0..7).map(|joint| Mat4::from_rotation_y(joint as f32) * Mat4::from_translation(Vec3::Z)).collect();
    let decal = cut(&mesh, cube([0.0; 3], 9.0), DecalOptions::default().whole_triangles(true).indexed(true));
    let [triangle, shares] = [SOURCE_TRIANGLE, BARYCENTRIC].map(|name| decal.attribute(name).unwrap().view());
    let skin =
        DeformerOptions::default().skin(Stream::packed(&joints, 4).unwrap(), Stream::packed(&weights, 4).unwrap());
    let own =
        carried(&mesh, SurfacePoints::new(triangle.stream(), shares.stream()), decal.vertex_count(), &skin, 4).unwrap();
    let [of_decal, of_mesh] = [posed(&decal, &own, &matrices), posed(&mesh, &(joints, weights), &matrices)];
    assert_eq!(of_decal.len(), of_mesh.len());
    assert!(of_decal.iter().zip(of_mesh).all(|(&ours, theirs)| Vec3::from(ours).distance(theirs.into()) < 1e-6));
}
