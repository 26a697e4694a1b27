//! Wireframes, threshold edges, triangle edges and welded points.

use meshlane::Context;
use meshlane::ErrorKind::{Argument, IndexRange, Missing, Unsupported};
use meshlane::builder::*;
use meshlane::geometry::{EdgeOptions, Geometry, POSITION, Primitive, UV};
use meshlane::glam::Vec3;
use meshlane::units::{degrees, meters};

use crate::support::*;

fn turning(angle: f32) -> EdgeOptions {
    EdgeOptions::default().threshold(degrees(angle))
}

fn edge_count(geometry: &Geometry, options: EdgeOptions) -> usize {
    geometry.edges(&mut Context::new(), &options).unwrap().segment_count()
}

fn wire_count(geometry: &Geometry) -> usize {
    geometry.wireframe(&mut Context::new(), &EdgeOptions::default()).unwrap().segment_count()
}

#[test]
fn edges_are_those_of_three_as_a_set() {
    let ring = Ring::new().inner_radius(meters(1.0)).outer_radius(meters(2.0)).theta_segments(6).phi_segments(2);
    for (case, geometry, angle) in [
        ("cylinder_30", Cylinder::new().radial_segments(16).height_segments(2).build(), 30.0),
        ("dodecahedron_1", Polyhedron::dodecahedron().build(), 1.0),
        ("sphere_20", Sphere::new().width_segments(12).height_segments(6).build(), 20.0),
        ("ring_1", ring.theta_length(degrees(200.0)).build(), 1.0),
    ] {
        let ours = vectors(&geometry.unwrap().edges(&mut Context::new(), &turning(angle)).unwrap(), POSITION);
        let theirs: Vec<_> = numbers(&THREE["outlines"][case]).chunks(3).map(Vec3::from_slice).collect();
        assert_eq!(ours.len(), theirs.len(), "{case}");
        for wanted in theirs.chunks(2) {
            let matches = |a: Vec3, b: Vec3| a.distance(wanted[0]) + b.distance(wanted[1]) < 1e-5;
            let found = ours.chunks(2).any(|ends| matches(ends[0], ends[1]) || matches(ends[1], ends[0]));
            assert!(found, "{case} lacks {wanted:?}");
        }
    }
}

#[test]
fn a_cube_has_12_creases_18_welded_edges_and_30_by_index() {
    let cube = Cuboid::new().build().unwrap();
    assert_eq!([0.0, 1.0, 90.0, 90.01, 180.0].map(|angle| edge_count(&cube, turning(angle))), [18, 12, 12, 0, 0]);
    assert_eq!((wire_count(&cube), wire_count(&cube.to_non_indexed().unwrap())), (18, 18));
    let by_index = cube.triangle_edges().unwrap();
    assert_eq!((by_index.segment_count(), packed(&by_index, UV)), (30, packed(&cube, UV)));
    let points = cube.welded_points(&mut Context::new(), &EdgeOptions::default()).unwrap();
    assert_eq!((&points[..8], points.iter().max()), (&[0, 1, 2, 3, 4, 5, 6, 7][..], Some(&7)));
}

#[test]
fn a_sphere_is_welded_at_its_seam_and_poles() {
    assert_eq!(wire_count(&Sphere::new().width_segments(24).build().unwrap()), 1080);
}

#[test]
fn points_join_within_the_distance_on_each_axis() {
    let points = from_positions(&[4.9e-5, 0.0, 0.0, 5.1e-5, 0.0, 0.0, 1.4e-4, 9e-5, -9e-5, 1.6e-4, 0.0, 0.0]);
    let welded = |options| points.welded_points(&mut Context::new(), &options).unwrap();
    assert_eq!(welded(EdgeOptions::default().weld_distance(meters(1e-4))), [0, 0, 0, 1]);
    assert_eq!(welded(EdgeOptions::default().weld_distance(meters(0.0))), [0, 1, 2, 3]);
}

#[test]
fn an_edge_of_three_faces_is_kept_once_in_any_order() {
    let mut fins = from_positions(&[0.0, 0.0, 0.0, 0.0, 1.0, 0.0, 1.0, 0.0, 0.0, -1.0, 0.0, 0.0, 0.0, 0.0, 1.0]);
    let faces = [[0_u32, 2, 1], [0, 1, 3], [0, 1, 4]];
    for order in [[0, 1, 2], [0, 2, 1], [1, 0, 2], [1, 2, 0], [2, 0, 1], [2, 1, 0]] {
        fins.set_index(order.map(|face| faces[face]).concat());
        assert_eq!(edge_count(&fins, EdgeOptions::default()), 7);
    }
}

#[test]
fn a_tiny_cube_has_its_edges_unless_a_weld_distance_swallows_it() {
    let cube = Cuboid::cube(meters(4e-5)).build().unwrap();
    assert_eq!(edge_count(&cube, EdgeOptions::default()), 12);
    assert_eq!(edge_count(&cube, EdgeOptions::default().weld_distance(meters(1e-4))), 0);
}

#[test]
fn strips_doubled_faces_and_collapsed_faces_keep_their_outline() {
    let mut quad = Plane::new().build().unwrap();
    quad.set_index(vec![0_u32, 2, 1, 0, 2, 1]);
    assert_eq!(edge_count(&quad, EdgeOptions::default()), 3);
    quad.set_index(vec![0_u32, 2, 1, 1, 2, 2, 2, 3, 1]);
    assert_eq!(edge_count(&quad, EdgeOptions::default()), 4);
    quad.set_index(vec![1_u32, 1, 1]);
    assert_eq!(quad.triangle_edges().unwrap().segment_count(), 0);
    quad.remove_index();
    quad.set_primitive(Primitive::TriangleStrip);
    assert_eq!((edge_count(&quad, EdgeOptions::default()), wire_count(&quad)), (4, 5));
    assert_eq!(wire_count(&from_positions(&[])), 0);
}

#[test]
fn bad_surfaces_and_options_are_refused() {
    let mut triangle = from_positions(&TRIANGLE);
    let context = &mut Context::new();
    for bad in [-1.0, f32::NAN, f32::INFINITY] {
        assert_refused(triangle.edges(context, &turning(bad)), Argument, "threshold is");
        let options = EdgeOptions::default().weld_distance(meters(bad));
        assert_refused(triangle.wireframe(context, &options), Argument, "weld_distance is");
    }
    assert_refused(Geometry::new().triangle_edges(), Missing, "position");
    assert_refused(triangle.triangle_edges().unwrap().triangle_edges(), Unsupported, "needs triangles");
    triangle.set_index(vec![0_u32, 1, 3]);
    assert_refused(triangle.edges(context, &turning(1.0)), IndexRange, "indices[2] is 3");
}
