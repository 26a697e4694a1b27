//! Decals through a tree.

use meshlane::geometry::{Geometry, POSITION};
use meshlane::glam::DVec3;
use meshlane::kernel::{Bvh, DecalOptions, Mesh, decal_batch};
use meshlane::{Context, ErrorKind};

use crate::fixtures::*;

fn tree_of(mesh: &Geometry) -> Bvh {
    mesh.with_mesh(|mesh| Bvh::new(&mut Context::new(), mesh)).unwrap()
}

#[test]
fn a_tree_changes_no_bit() {
    let mesh = hills(70);
    let tree = tree_of(&mesh);
    for side in [0.01, 0.3, 1.0, 5.0] {
        let projector = cube([0.0, 0.1, 0.0], side).orientation(askew());
        let [with, without] = [both_sides().bvh(&tree), both_sides()]
            .map(|options| items::<3>(&cut(&mesh, projector, options), POSITION));
        assert!(!with.is_empty() && with == without);
    }
}

#[test]
fn a_stale_tree_is_an_error_until_it_is_refitted() {
    let lifted =
        |is_lifted: fn(DVec3) -> bool, height: f64| sheet(70, |at| at.with_z(if is_lifted(at) { height } else { 0.0 }));
    for (moved, at) in [
        (lifted(|_| true, 3.0), [0.0, 0.0, 3.0]),
        (lifted(|at| at.length() < 0.01, 0.001), [0.0; 3]),
        (lifted(|at| at.length() < 0.3, 3.0), [0.0; 3]),
        (lifted(|at| at.distance(DVec3::X * 0.5) < 0.16, 3.0), [0.5, 0.0, 3.0]),
    ] {
        let mut tree = tree_of(&sheet(70, |at| at));
        let projector = cube(at, 0.1);
        let error = moved.decal(&mut Context::new(), &projector, &DecalOptions::default().bvh(&tree)).unwrap_err();
        assert!(error.kind() == ErrorKind::Mismatch && error.to_string().contains("refit"), "{error}");
        moved.with_mesh(|mesh| tree.refit(&mut Context::new(), mesh)).unwrap();
        assert_eq!(area(&cut(&moved, projector, both_sides().bvh(&tree))), area(&cut(&moved, projector, both_sides())));
    }
}

#[test]
fn on_a_small_mesh_one_vertex_that_moved_into_the_box_is_seen() {
    let tree = tree_of(&sheet(40, |at| at));
    let projector = cube([0.0; 3], 0.2);
    for step in 0..20 {
        let stray = DVec3::new(0.9, f64::from(step) / 20.0 - 0.5, 0.0);
        let moved = sheet(40, |at| if at.distance(stray) < 0.01 { DVec3::Z * 0.05 } else { at });
        let right = cut(&moved, projector, both_sides());
        assert!(area(&right) > 0.0401);
        match moved.decal(&mut Context::new(), &projector, &both_sides().bvh(&tree)) {
            Ok(decal) => assert_eq!(items::<3>(&decal, POSITION), items(&right, POSITION)),
            Err(error) => assert_eq!(error.kind(), ErrorKind::Mismatch),
        }
        let batch = |mesh: &Mesh<'_>| {
            decal_batch(&mut Context::new(), mesh, &[projector; 9], &both_sides().bvh(&tree)).map(drop)
        };
        assert_eq!(moved.with_mesh(batch).unwrap_err().kind(), ErrorKind::Mismatch);
    }
}
