//! What is wrong with a mesh.

use meshlane::Context;
use meshlane::builder::Torus;
use meshlane::geometry::Diagnostics;
use meshlane::io::FileFormat::Obj;

use crate::support::*;

/// Degenerate, open, non-manifold, miswound, duplicate, unused, non-finite.
fn counts(found: Diagnostics) -> [usize; 7] {
    let Diagnostics { degenerate_triangles, open_edges, non_manifold_edges, miswound_edges, .. } = found;
    let Diagnostics { duplicate_vertices, unused_vertices, non_finite_vertices, .. } = found;
    [
        degenerate_triangles,
        open_edges,
        non_manifold_edges,
        miswound_edges,
        duplicate_vertices,
        unused_vertices,
        non_finite_vertices,
    ]
}

#[test]
fn each_defect_is_counted() {
    let cases = [
        ("v 0 0 1\nf 1 3 2\nf 1 2 4\nf 2 3 4\nf 3 1 4", [0, 0, 0, 0, 0, 0, 0]),
        ("f 1 2 3", [0, 3, 0, 0, 0, 0, 0]),
        ("f 1 2 3\nf 1 1 2", [1, 3, 0, 0, 0, 0, 0]),
        ("v 2 0 0\nf 1 2 3\nf 2 1 4", [1, 4, 0, 0, 0, 0, 0]),
        ("v 0 0 1\nv 0 0 -1\nf 1 2 3\nf 2 1 4\nf 2 1 5", [0, 6, 1, 0, 0, 0, 0]),
        ("v 0 0 1\nf 1 2 3\nf 1 2 4", [0, 4, 0, 1, 0, 0, 0]),
        ("v 1 0 0\nv 1 1 0\nf 1 2 3\nf 4 5 3", [0, 4, 0, 0, 1, 0, 0]),
        ("v 5 5 5\nv 6 6 6\nf 1 2 3", [0, 3, 0, 0, 0, 2, 0]),
        ("v nan 0 0\nvt inf 0\nf 1/1 2 4\nl 1 3", [0, 3, 0, 0, 0, 0, 2]),
    ];
    for (rest, expected) in cases {
        assert_eq!(
            counts(parse(format!("{CORNERS}{rest}"), Obj).diagnose(&mut Context::new()).unwrap()),
            expected,
            "{rest}"
        );
    }
}

#[test]
fn seams_and_loose_triangles_do_not_open_a_solid() {
    let torus = Torus::new().build().unwrap();
    assert_eq!(torus.diagnose(&mut Context::new()).unwrap(), Diagnostics::default());
    let loose = torus.to_non_indexed().unwrap().diagnose(&mut Context::new()).unwrap();
    assert_eq!(counts(loose), [0, 0, 0, 0, torus.stream_len() - torus.vertex_count(), 0, 0]);
}
