//! What three.js cannot tell: solids are closed and wound outwards, and have the right measures.

use std::f64::consts::{PI, TAU};

use meshlane::buffer::IndexSlice;
use meshlane::builder::*;
use meshlane::geometry::{Geometry, NORMAL, POSITION};
use meshlane::units::{degrees, meters};
use proptest::prelude::*;

use crate::support::*;

/// Closed to the bit, with unit normals on the side that the winding faces, in planar attributes.
#[track_caller]
fn solid(geometry: meshlane::Result<Geometry>) -> Geometry {
    let geometry = geometry.unwrap();
    geometry.validate().unwrap();
    assert!(geometry.attribute(POSITION).unwrap().planes::<f32, 3>().is_ok());
    assert!(is_closed(&geometry) && volume(&geometry) > 0.0);
    let positions = vectors(&geometry, POSITION);
    let normals = vectors(&geometry, NORMAL);
    assert!(normals.iter().all(|normal| (normal.length() - 1.0).abs() < 1e-6));
    for triangle in geometry.triangles() {
        let [a, b, c] = triangle.map(|vertex| positions[vertex as usize]);
        assert!(triangle.iter().all(|&vertex| (b - a).cross(c - a).dot(normals[vertex as usize]) >= 0.0));
    }
    geometry
}

/// The area of a regular polygon of radius 1.
fn polygon(sides: u32) -> f64 {
    f64::from(sides) * (TAU / f64::from(sides)).sin() / 2.0
}

proptest! {
    #![proptest_config(seeded(24))]

    #[test]
    fn boxes_have_their_volume(size in prop::array::uniform3(0.01..50_f32), cells in prop::array::uniform3(1..7_u32)) {
        let [x, y, z] = size.map(f64::from);
        let [width, height, depth] = size.map(meters);
        let cuboid = Cuboid::new().width(width).height(height).depth(depth);
        let cuboid = solid(cuboid.width_segments(cells[0]).height_segments(cells[1]).depth_segments(cells[2]).build());
        assert_close(volume(&cuboid), x * y * z, 1e-6);
        assert_close(area(&cuboid), 2.0 * (x * y + y * z + z * x), 1e-6);

        let radius = size.into_iter().fold(f32::MAX, f32::min) * 0.3;
        let rounded = RoundedBox::new().width(width).height(height).depth(depth).radius(meters(radius));
        let r = f64::from(radius);
        let [x, y, z] = [x, y, z].map(|side| side - 2.0 * f64::from(radius));
        let exact = x * y * z + 2.0 * r * (x * y + y * z + z * x) + PI * r * r * (x + y + z + 4.0 / 3.0 * r);
        assert_close(volume(&solid(rounded.segments(3).build())), exact, 0.01);
    }

    #[test]
    fn frustums_have_their_volume(
        top in prop_oneof![Just(0_f32), 0.1..9_f32], bottom in 0.1..9_f32, height in 0.1..9_f32,
        around in 3..20_u32, down in 1..5_u32, start in -400.0..400_f32,
    ) {
        let cylinder = Cylinder::new().radius_top(meters(top)).radius_bottom(meters(bottom)).height(meters(height));
        let cylinder = solid(cylinder.radial_segments(around).height_segments(down).theta_start(degrees(start)).build());
        let mean_square = f64::from(top * top + top * bottom + bottom * bottom) / 3.0;
        assert_close(volume(&cylinder), polygon(around) * mean_square * f64::from(height), 1e-5);
    }

    #[test]
    fn round_solids_are_closed(radius in 0.01..99_f32, around in 6..20_u32, along in 6..20_u32, detail in 0..5_u32) {
        let r = f64::from(radius);
        let length = meters(radius);
        let sphere = solid(Sphere::new().radius(length).width_segments(around).height_segments(along).build());
        assert_close(volume(&sphere), polygon(around) * r.powi(3) * 2.0 / 3.0 * (1.0 + (PI / f64::from(along)).cos()), 1e-5);
        let torus = Torus::new().radius(length * 3.0).tube(length).radial_segments(around).tubular_segments(along);
        assert_close(volume(&solid(torus.build())), 6.0 * polygon(around) * polygon(along) * r.powi(3), 1e-5);
        let capsule = Capsule::new().radius(length).height(length).radial_segments(around).cap_segments(along);
        let ball = solid(capsule.clone().height(meters(0.0)).build());
        assert_close(volume(&solid(capsule.build())) - volume(&ball), polygon(around) * r.powi(3), 1e-5);
        solid(TorusKnot::new().radius(length).tube(length * 0.1).radial_segments(around).q(detail + 1).build());
        solid(Lathe::new().segments(around).build());
        for regular in [Polyhedron::octahedron(), Polyhedron::icosahedron(), Polyhedron::dodecahedron()] {
            assert!(volume(&solid(regular.radius(length).detail(detail).build())) < 4.0 / 3.0 * PI * r.powi(3));
        }
    }

    #[test]
    fn flat_shapes_have_their_area(inner in 0.0..5_f32, width in 0.1..5_f32, around in 3..30_u32, across in 1..5_u32) {
        let outer = inner + width;
        let squared = |radius: f32| f64::from(radius).powi(2);
        let ring = Ring::new().inner_radius(meters(inner)).outer_radius(meters(outer));
        let ring = ring.theta_segments(around).phi_segments(across).build().unwrap();
        assert_close(area(&ring), polygon(around) * (squared(outer) - squared(inner)), 1e-4);
        let circle = Circle::new().radius(meters(outer)).segments(around).build().unwrap();
        assert_close(area(&circle), polygon(around) * squared(outer), 1e-6);
        let plane = Plane::new().width(meters(width)).height(meters(outer)).width_segments(around).build().unwrap();
        assert_close(area(&plane), f64::from(width * outer), 1e-6);
    }
}

#[test]
fn a_capsule_has_no_empty_triangles_and_one_rim_at_no_height() {
    let counts = |height| {
        let capsule = Capsule::new().height(meters(height)).radial_segments(16).build().unwrap();
        (capsule.vertex_count(), capsule.triangle_count())
    };
    assert_eq!([counts(2.0), counts(0.0)], [(170, 256), (153, 224)]);
}

#[test]
fn a_sphere_reaches_its_pole_whatever_the_angles_round_to() {
    for start in 1..180 {
        let bowl = Sphere::new().width_segments(3).height_segments(2).theta_start(degrees(start as f32));
        let bowl = bowl.theta_length(degrees((180 - start) as f32)).build().unwrap();
        assert_eq!((bowl.triangle_count(), vectors(&bowl, POSITION)[11].to_array()), (9, [0.0, -1.0, 0.0]));
    }
}

#[test]
fn tiny_and_huge_solids_keep_unit_normals() {
    for size in [meters(1e-30), MAX_LENGTH] {
        let solids = [
            Sphere::new().radius(size).build(),
            TorusKnot::new().radius(size).tube(size).build(),
            Cone::new().radius(size).height(size).build(),
            Polyhedron::tetrahedron().radius(size).build(),
        ];
        for geometry in solids.map(Result::unwrap) {
            assert!(vectors(&geometry, POSITION).iter().all(|position| position.is_finite()));
            assert!(vectors(&geometry, NORMAL).iter().all(|normal| normal.is_normalized()));
        }
    }
}

#[test]
fn the_index_is_as_narrow_as_the_vertices_allow() {
    let is_narrow = |cells| {
        let plane = Plane::new().width_segments(cells).height_segments(cells).build().unwrap();
        matches!(plane.index().unwrap().as_slice(), IndexSlice::U16(_))
    };
    assert!(is_narrow(254) && !is_narrow(255));
}

#[test]
fn a_parametric_function_is_asked_only_inside_its_square() {
    let inside = |u: f64, v: f64| {
        assert!((0.0..=1.0).contains(&u) && (0.0..=1.0).contains(&v));
        surfaces::plane(u, v)
    };
    assert_close(area(&Parametric::new().build(inside).unwrap()), 1.0, 1e-6);
}
