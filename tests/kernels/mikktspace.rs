//! MikkTSpace tangents against mikktspace.c.

use meshlane::builder::{Cuboid, Sphere, TorusKnot};
use meshlane::glam::Vec3;

use super::meshes::{Random, TestMesh};
use super::normals::fan;
use super::reference;
use super::run::*;

#[track_caller]
fn assert_exact(mesh: &TestMesh) {
    assert_close(&mikktspace_tangents(mesh, raw_tangents()), &reference::mikktspace_tangents(mesh), 1e-4);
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
    let mut mesh = TestMesh::ring(3000);
    let mut random = Random(4);
    mesh.vertices.iter_mut().for_each(|vertex| (vertex[6], vertex[7]) = (random.signed(), random.signed()));
    assert_exact(&mesh);
}

#[test]
fn triangles_with_no_area_in_the_texture_or_in_space_agree() {
    let mut mesh = TestMesh::ring(3000);
    let mut random = Random(5);
    for _ in 0..150 {
        let [a, b] = [0, 1].map(|side| random.0 as usize % 2900 * 3 + side).map(|at| mesh.indices[at] as usize);
        let source = mesh.vertices[a];
        let part = if random.below(3) == 0 { 0..3 } else { 6..8 };
        mesh.vertices[b][part.clone()].copy_from_slice(&source[part]);
    }
    assert_exact(&mesh.with_a_lone_last_triangle());
}

#[test]
fn a_scan_with_doubled_faces_and_fins_agrees() {
    let mut mesh = TestMesh::ring(6000);
    let mut random = Random(6);
    for _ in 0..600 {
        let [a, b, c] = mesh.indices.as_chunks::<3>().0[random.below(5000)];
        mesh.indices.extend([[a, b, c], [a, c, b], [b, a, c + 2], [a, b, c + 2]][random.below(4)]);
    }
    for mesh in [mesh.shuffled(), mesh] {
        assert_exact(&mesh.with_a_lone_last_triangle());
    }
}

/// Sheets on a lattice, so that the input is the same everywhere, with every kind of fan that is not one group.
pub fn rough_sheet(seed: u64) -> TestMesh {
    const SIDE: u32 = 24;
    let mut mesh = TestMesh::default();
    let mut random = Random(seed);
    for (x, y) in (0..SIDE * SIDE).map(|at| ((at % SIDE) as f32, (at / SIDE) as f32)) {
        let bump = if seed.is_multiple_of(2) { 0.0 } else { random.signed() };
        let normal = Vec3::new(bump, 0.5 * bump, 1.0).normalize();
        let [u, v] = match random.below(12) {
            0 => [0.0; 2],
            1 => [random.below(4) as f32, random.below(4) as f32],
            _ => [(x - 12.0).abs(), y],
        };
        mesh.vertices.push([x, y, bump, normal.x, normal.y, normal.z, u, v]);
    }
    for first in (0..SIDE * (SIDE - 1)).filter(|at| at % SIDE != SIDE - 1) {
        let [a, b, c, d] = [0, 1, SIDE + 1, SIDE].map(|offset| first + offset);
        mesh.indices.extend(if random.below(2) == 0 { [a, b, c, a, c, d] } else { [a, b, d, b, c, d] });
        let extras: [&[u32]; 6] = [&[a, b, c], &[a, c, b], &[a, a, b], &[b, a, d], &[0, a, b], &[300, a, b]];
        mesh.indices.extend(extras.get(random.below(40)).copied().unwrap_or_default());
    }
    mesh
}

#[test]
fn every_kind_of_fan_agrees() {
    (0..6).for_each(|seed| assert_exact(&rough_sheet(seed).with_a_lone_last_triangle()));
}
