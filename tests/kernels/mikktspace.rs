//! MikkTSpace tangents against mikktspace.c.

use meshlane::builder::{Cuboid, Sphere, TorusKnot};
use meshlane::glam::Vec3;
use meshlane::kernel::TangentOptions;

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

/// Sheets on a lattice, so that the input is the same everywhere, with every kind of fan that is not one group.
pub fn rough_sheet(seed: u64) -> TestMesh {
    const SIDE: u32 = 24;
    let (mut mesh, mut random) = (TestMesh::default(), Random(seed));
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
fn the_bits_are_those_of_the_first_release() {
    let mut hash = 0u64;
    for (seed, never_zero) in (0..12).zip([false, false, true].into_iter().cycle()) {
        let (sheet, options) = (rough_sheet(seed), TangentOptions::default().never_zero(never_zero));
        let mut geometry = geometry_of(&sheet);
        geometry.compute_mikktspace_tangents(&mut meshlane::Context::new(), &options).unwrap();
        let corners = [sheet.shuffled(), sheet.unwelded()].map(|mesh| mikktspace_tangents(&mesh, options)).concat();
        let values = corners.into_iter().chain(items_of(&geometry, "tangent")).flatten().map(f32::to_bits);
        for word in values.chain(geometry.triangles().flatten()) {
            hash = Random(hash ^ u64::from(word)).bits();
        }
    }
    assert_eq!(hash, 14_775_685_864_000_747_251);
}
