//! MikkTSpace tangents against mikktspace.c.

use meshlane::builder::{Cuboid, Sphere, TorusKnot};

use super::meshes::{Random, TestMesh, share_within};
use super::normals::fan;
use super::reference;
use super::run::*;

#[track_caller]
fn assert_exact(mesh: &TestMesh) {
    assert_close(&mikktspace_tangents(mesh, Default::default()), &reference::mikktspace_tangents(mesh), 1e-4);
}

#[test]
fn every_corner_of_a_manifold_mesh_agrees() {
    for mesh in [
        TestMesh::ring(6000),
        TestMesh::ring(900).shuffled(),
        TestMesh::ring(500).unwelded(),
        fan(40, 0.1),
        fan(700, 0.0),
    ] {
        assert_exact(&mesh);
    }
    for geometry in [Cuboid::new().build(), Sphere::new().build(), TorusKnot::new().build()] {
        assert_exact(&test_mesh_of(&geometry.unwrap()));
    }
}

#[test]
fn a_texture_that_folds_at_random_agrees() {
    let (mut mesh, mut random) = (TestMesh::ring(3000), Random(4));
    mesh.vertices.iter_mut().for_each(|vertex| (vertex[6], vertex[7]) = (random.signed(), random.signed()));
    assert_exact(&mesh);
}

#[test]
fn triangles_with_no_area_in_the_texture_or_in_space_agree() {
    let (mut mesh, mut random) = (TestMesh::ring(3000), Random(5));
    for _ in 0..150 {
        let [a, b] = [0, 1].map(|side| random.0 as usize % 2900 * 3 + side).map(|at| mesh.indices[at] as usize);
        let (source, part) = (mesh.vertices[a], if random.below(3) == 0 { 0..3 } else { 6..8 });
        mesh.vertices[b][part.clone()].copy_from_slice(&source[part]);
    }
    // mikktspace.c leaves the edges of its last vertex unsorted, and can miss neighbours there. A lone triangle has none.
    mesh.indices.extend((0..3).map(|side| mesh.vertices.len() as u32 + side));
    mesh.vertices.extend(mesh_of(&[[9.0; 3], [8.0, 9.0, 9.0], [9.0, 8.0, 9.0]], &[]).vertices);
    assert_exact(&mesh);
}

#[test]
fn a_scan_with_doubled_faces_and_fins_agrees() {
    let (mut mesh, mut random) = (TestMesh::ring(6000), Random(6));
    for _ in 0..600 {
        let [a, b, c] = mesh.indices.as_chunks::<3>().0[random.below(5000)];
        mesh.indices.extend([[a, b, c], [a, c, b], [b, a, c + 2], [a, b, c + 2]][random.below(4)]);
    }
    for mesh in [mesh.shuffled(), mesh] {
        let share =
            share_within(&mikktspace_tangents(&mesh, Default::default()), &reference::mikktspace_tangents(&mesh), 1e-3);
        assert!(share >= 0.999, "{share}");
    }
}
