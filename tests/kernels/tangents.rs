//! Per-vertex tangents, and the options that both tangent kernels share.

use meshlane::glam::Vec3;
use meshlane::kernel::TangentOptions;
use meshlane::{Context, ErrorKind};

use super::layouts::UNWRITTEN;
use super::meshes::TestMesh;
use super::reference;
use super::run::*;

#[test]
fn tangents_match_the_reference() {
    for mesh in [TestMesh::ring(5000), TestMesh::ring(1000).shuffled()] {
        // Sums nearly cancel on the mirror seam, which magnifies rounding.
        assert_close(&vertex_tangents(&mesh, raw_tangents()), &reference::vertex_tangents(&mesh), 1e-3);
    }
}

#[test]
fn the_gltf_sign_is_the_opposite() {
    for kernel in [vertex_tangents, mikktspace_tangents] {
        let [plain, gltf] =
            [false, true].map(|sign| kernel(&TestMesh::ring(200), TangentOptions::default().gltf_sign(sign)));
        assert_eq!(gltf, plain.iter().map(|&[x, y, z, w]| [x, y, z, -w]).collect::<Vec<_>>());
    }
}

#[test]
fn with_no_area_in_the_texture_only_a_raw_tangent_is_zero() {
    let corners = [[0.0; 3], [0.0, 1.0, 0.0], [0.0, 0.0, 1.0], [5.0; 3]];
    let vertices = corners.map(|[x, y, z]| [x, y, z, 1.0, 0.0, 0.0, 0.5, 0.5]).to_vec();
    let mesh = TestMesh { vertices, indices: vec![0, 1, 2] };
    let options = raw_tangents();
    assert_eq!(vertex_tangents(&mesh, options)[2..], [[0.0, 0.0, 0.0, 1.0], [0.0; 4]]);
    assert_eq!(vertex_tangents(&mesh, options.keep_unused(true))[2..], [[0.0, 0.0, 0.0, 1.0], [UNWRITTEN; 4]]);
    assert_eq!(mikktspace_tangents(&mesh, options), reference::mikktspace_tangents(&mesh));
    for kernel in [vertex_tangents, mikktspace_tangents] {
        for tangent in kernel(&mesh, TangentOptions::default()) {
            assert_eq!((tangent[0], Vec3::from_slice(&tangent).length(), tangent[3].abs()), (0.0, 1.0, 1.0));
        }
    }
}

#[test]
fn mikktspace_splits_a_mirror_seam_and_keeps_the_index() {
    let mut mesh = mesh_of(&[[0.0; 3], [0.0, 1.0, 0.0], [1.0, 0.0, 0.0], [-1.0, 0.0, 0.0]], &[0, 2, 1, 0, 1, 3]);
    mesh.vertices[3][6] = 1.0;
    assert_eq!(vertex_tangents(&mesh, raw_tangents())[0][..3], [0.0; 3]);
    let mut geometry = geometry_of(&mesh);
    geometry.compute_mikktspace_tangents(&mut Context::new(), &TangentOptions::default()).unwrap();
    assert_eq!((geometry.vertex_count(), geometry.index().is_some()), (6, true));
    assert_eq!(test_mesh_of(&geometry).unwelded().vertices, mesh.unwelded().vertices);
    let tangents = items_of::<4>(&geometry, "tangent");
    let corners: Vec<_> =
        geometry.triangles().map(|triangle| triangle.map(|vertex| tangents[vertex as usize])).collect();
    assert_eq!(corners, [[[1.0, 0.0, 0.0, 1.0]; 3], [[-1.0, 0.0, 0.0, -1.0]; 3]]);
}

#[test]
fn a_missing_attribute_is_named() {
    let mut geometry = geometry_of(&TestMesh::ring(40));
    geometry.remove_attribute("uv");
    let error = geometry.compute_tangents(&mut Context::new(), &TangentOptions::default()).unwrap_err();
    assert_eq!(error.kind(), ErrorKind::Missing);
    assert!(error.to_string().contains("uv") && !geometry.has_attribute("tangent"), "{error}");
}
