//! The default weld, and the edges that are found through it.

use meshlane::builder::{Cuboid, Torus};
use meshlane::geometry::{EdgeOptions, Geometry, GeometryWeldOptions, POSITION};
use meshlane::glam::{Mat4, Vec3};
use meshlane::recipe::Recipe;
use meshlane::{Context, WarningKind};

use crate::meshes::*;

/// Loose triangles, each corner of which is off by up to `amount` on each axis.
fn rounded(geometry: &Geometry, amount: f32) -> Geometry {
    let mut loose = geometry.to_non_indexed().unwrap();
    let positions =
        vectors(&loose, POSITION).into_iter().enumerate().map(|(at, position)| position + noise(at) * amount);
    loose.set_attribute(POSITION, attribute(positions));
    loose
}

fn welded(geometry: &Geometry) -> Geometry {
    geometry.weld(&mut Context::new(), &GeometryWeldOptions::default()).unwrap()
}

#[test]
fn rounding_is_joined_and_nothing_collapses_at_any_scale() {
    let loose = rounded(&positions_only(Torus::new().build().unwrap()), 2e-6);
    let index = welded(&loose).index().unwrap().to_vec();
    for scale in [1e-7, 1.3e-4, 1.0, 7e5] {
        let torus = welded(&moved(loose.clone(), Mat4::from_scale(Vec3::splat(scale))));
        let defects = torus.diagnose(&mut Context::new()).unwrap();
        assert_eq!((torus.vertex_count(), defects.degenerate_triangles, defects.open_edges), (576, 0, 0), "{scale}");
        assert_eq!(torus.index().unwrap().to_vec(), index, "{scale}");
    }
}

#[test]
fn a_bead_beside_a_large_floor_keeps_its_triangles_and_is_still_joined() {
    let bead = moved(positions_only(Torus::new().build().unwrap()), Mat4::from_scale(Vec3::splat(1e-4)));
    let floor = positions_only(sheet([1, 1], |u, v| Vec3::new(100.0 * u - 50.0, 100.0 * v - 50.0, -1.0)));
    let both = welded(&Geometry::merge([&rounded(&bead, 1e-10), &rounded(&floor, 1e-5)], false).unwrap());
    let defects = both.diagnose(&mut Context::new()).unwrap();
    assert_eq!((both.vertex_count(), defects.degenerate_triangles, defects.open_edges), (580, 0, 4));
}

#[test]
fn a_texture_seam_stays_apart_and_does_not_open() {
    let torus = Torus::new().build().unwrap();
    let joined = welded(&rounded(&torus, 1e-6));
    assert_eq!(joined.vertex_count(), torus.vertex_count());
    assert_eq!(joined.diagnose(&mut Context::new()).unwrap().open_edges, 0);
}

#[test]
fn a_given_tolerance_can_collapse_triangles_and_counts_them() {
    let small = moved(positions_only(Cuboid::new().build().unwrap()), Mat4::from_scale(Vec3::splat(1e-5)));
    let (_, report) = prepared(&Recipe::empty().weld(GeometryWeldOptions::default().tolerance(1e-4)), small);
    assert_eq!((report.warnings[0].kind(), report.warnings[0].count()), (WarningKind::DegenerateTriangles, 12));
}

#[test]
fn a_cube_has_twelve_edges_at_any_scale() {
    for scale in [5e-5, 1.0, 1e5] {
        let cube = moved(rounded(&Cuboid::new().build().unwrap(), 1e-6), Mat4::from_scale(Vec3::splat(scale)));
        assert_eq!(cube.edges(&mut Context::new(), &EdgeOptions::default()).unwrap().segment_count(), 12, "{scale}");
    }
}

#[test]
fn an_inside_out_shell_is_counted_and_a_cavity_is_not() {
    let cube = |size: f32, x: f32, is_reversed: bool| {
        let matrix = Mat4::from_translation(Vec3::X * x) * Mat4::from_scale(Vec3::splat(size));
        let mut cube = moved(Cuboid::new().build().unwrap(), matrix);
        let mut index = cube.index().unwrap().to_vec();
        if is_reversed {
            index.reverse();
        }
        cube.set_index(index);
        cube
    };
    let shells = [cube(2.0, 0.0, false), cube(1.0, 0.0, true), cube(1.0, 5.0, true), cube(1.0, 9.0, false)];
    assert_eq!(Geometry::merge(&shells, false).unwrap().diagnose(&mut Context::new()).unwrap().inside_out_shells, 1);
}
