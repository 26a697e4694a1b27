//! Smooth, flat and creased normals.

use meshlane::buffer::{Format, Stream, StreamMut};
use meshlane::builder::Cuboid;
use meshlane::kernel::{self, Mesh, NormalOptions};
use meshlane::{Context, ErrorKind};

use super::layouts::UNWRITTEN;
use super::meshes::{Random, TestMesh, gap};
use super::reference;
use super::run::*;

const Z: [f32; 3] = [0.0, 0.0, 1.0];
const TRIANGLE: [[f32; 3]; 3] = [[0.0; 3], [1.0, 0.0, 0.0], [0.0, 1.0, 0.0]];

#[test]
fn smooth_normals_match_the_reference_in_any_order() {
    for mesh in [TestMesh::ring(9000), TestMesh::ring(3000).shuffled(), TestMesh::ring(1000).unwelded()] {
        assert_close(&vertex_normals(&mesh, NormalOptions::default()), &reference::vertex_normals(&mesh), 1e-5);
    }
}

#[test]
fn a_triangle_of_any_scale_has_a_unit_normal() {
    for scale in [1e-12, 1e-4, 1e12] {
        let mesh = mesh_of(&TRIANGLE.map(|corner| corner.map(|value| value * scale)), &[0, 1, 2]);
        assert_eq!(vertex_normals(&mesh, NormalOptions::default()), [Z; 3]);
        assert_eq!(flat_normals(&mesh), [Z; 3]);
        assert_eq!(creased_normals(&mesh, 60.0, 0.0), [Z; 3]);
    }
}

#[test]
fn faces_that_cancel_give_zero() {
    assert_eq!(vertex_normals(&mesh_of(&TRIANGLE, &[0, 1, 2, 0, 2, 1]), NormalOptions::default()), [[0.0; 3]; 3]);
    let mut tilted = TestMesh::ring(100).unwelded();
    tilted.indices = tilted.indices.chunks(3).flat_map(|t| [t[0], t[1], t[2], t[0], t[2], t[1]]).collect();
    assert!(vertex_normals(&tilted, NormalOptions::default()).iter().all(|normal| *normal == [0.0; 3]));
}

#[test]
fn unused_vertices_get_zero_or_are_left_alone() {
    let mut mesh = TestMesh::ring(4000);
    mesh.indices = [&mesh.indices[1200..2400], &mesh.indices[9000..9900]].concat();
    let [zeroed, kept] = [false, true].map(|keep| vertex_normals(&mesh, NormalOptions::default().keep_unused(keep)));
    assert_close(&zeroed, &reference::vertex_normals(&mesh), 1e-5);
    for (vertex, (zeroed, kept)) in zeroed.into_iter().zip(kept).enumerate() {
        assert_eq!(kept, if mesh.indices.contains(&(vertex as u32)) { zeroed } else { [UNWRITTEN; 3] });
    }
}

#[test]
fn other_formats_are_converted() {
    let positions = [0i16, 0, 0, 9, 0, 0, 0, 0, 9];
    let mut normals = [1i8; 9];
    let output = StreamMut::packed(&mut normals, 3).unwrap().with_format(Format::Snorm8).unwrap();
    let mesh = Mesh::new(Stream::packed(&positions, 3).unwrap());
    kernel::vertex_normals(&mut Context::new(), &mesh, &NormalOptions::default(), output).unwrap();
    assert_eq!(normals, [0, -127, 0, 0, -127, 0, 0, -127, 0]);
}

#[test]
fn a_bad_index_is_named_and_nothing_is_written() {
    let mut mesh = TestMesh::ring(2000);
    mesh.indices[5000] = mesh.vertices.len() as u32;
    let positions = mesh.items::<3>(0);
    let mut normals = vec![UNWRITTEN; mesh.vertices.len() * 3];
    let mesh = Mesh::new(Stream::packed(positions.as_flattened(), 3).unwrap()).with_indices(&mesh.indices[..]);
    let output = StreamMut::packed(&mut normals, 3).unwrap();
    let error = kernel::vertex_normals(&mut Context::new(), &mesh, &NormalOptions::default(), output).unwrap_err();
    assert_eq!(error.kind(), ErrorKind::IndexRange);
    assert!(error.to_string().contains("indices[5000]"), "{error}");
    assert!(normals.iter().all(|&value| value == UNWRITTEN));
}

#[test]
fn creased_normals_match_the_reference() {
    for (mesh, angle) in
        [(TestMesh::ring(3000), 60.0), (TestMesh::ring(900).shuffled(), 20.0), (TestMesh::ring(500).unwelded(), 90.0)]
    {
        assert_close(&creased_normals(&mesh, angle, 0.0), &reference::creased_normals(&mesh, angle.into()), 1e-5);
    }
}

#[test]
fn a_cube_stays_sharp_at_a_right_angle_and_zero_is_flat() {
    let cube = test_mesh_of(&Cuboid::new().build().unwrap());
    assert_eq!(creased_normals(&cube, 90.0, 0.01), flat_normals(&cube));
    assert!(creased_normals(&cube, 90.1, 0.01).iter().all(|normal| !normal.contains(&0.0)));
    assert_close(&creased_normals(&TestMesh::ring(300), 0.0, 0.0), &flat_normals(&TestMesh::ring(300)), 2e-7);
}

#[test]
fn with_no_cell_a_small_mesh_creases_as_a_large_one() {
    let corners = [[0.0; 3], [0.0, 1.0, 0.0], [-1.0, 0.0, 0.0], [0.0; 3], [0.866, 0.0, -0.5], [0.0, 1.0, 0.0]];
    let small = mesh_of(&corners.map(|corner| corner.map(|value| value * 0.004)), &[0, 1, 2, 3, 4, 5]);
    assert_eq!(creased_normals(&small, 60.0, 0.0)[2], Z);
    assert_close(&creased_normals(&small, 60.0, 0.01)[2..3], &[[0.259, 0.0, 0.966]], 1e-3);
}

/// Triangles around vertex 0, whose rim rises and falls by up to `roughness`.
pub fn fan(triangles: u32, roughness: f32) -> TestMesh {
    let mut random = Random(3);
    let rim = (0..triangles).map(|at| (std::f64::consts::TAU * f64::from(at) / f64::from(triangles)).sin_cos());
    let rim = rim.map(|(sine, cosine)| [cosine as f32, sine as f32, roughness * random.signed() - 1.0]);
    let indices: Vec<_> = (0..triangles).flat_map(|at| [0, 1 + at, 1 + (at + 1) % triangles]).collect();
    mesh_of(&[[0.0; 3]].into_iter().chain(rim).collect::<Vec<_>>(), &indices)
}

/// The share of items that are within `tolerance` of their counterparts.
fn share_within<const N: usize>(ours: &[[f32; N]], theirs: &[[f32; N]], tolerance: f32) -> f64 {
    assert_eq!(ours.len(), theirs.len());
    ours.iter().zip(theirs).filter(|(ours, theirs)| gap(ours, theirs) <= tolerance).count() as f64 / ours.len() as f64
}

#[test]
fn very_large_fans_crease_as_small_ones_do() {
    for mesh in [fan(16, 0.0), fan(17, 0.1), fan(257, 0.01), fan(1500, 0.001)] {
        let ours = creased_normals(&mesh, 50.0, 0.0);
        let expected = reference::creased_normals(&mesh, 50.0);
        // A pair of faces that is on the crease angle to within rounding may fall either way.
        assert!(share_within(&ours, &expected, 1e-4) > 0.995);
        assert_close(&ours, &expected, 1e-2);
    }
}

#[test]
#[ignore = "slow; quadratic work would not end"]
fn a_million_triangles_can_share_a_vertex() {
    let mesh = fan(1_000_000, 0.0);
    let faces = flat_normals(&mesh);
    assert!(share_within(&creased_normals(&mesh, 30.0, 0.0), &faces, 0.2) > 0.99);
    assert_eq!(flat_normals(&mesh).len(), 3_000_000);
    let tangents = mikktspace_tangents(&mesh, Default::default());
    assert!(share_within(&tangents, &vec![[1.0, 0.0, 0.0, 1.0]; 3_000_000], 1e-2) > 0.99);
}
