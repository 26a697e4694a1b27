//! The convex hull: its hard cases, its queries, and that it holds its points.

use meshlane::ErrorKind::{Argument, Degenerate, IndexRange};
use meshlane::builder::{ConvexHull, Cylinder, Sphere};
use meshlane::geometry::{Geometry, POSITION};
use meshlane::glam::{Quat, Vec3, vec3};
use meshlane::math::Ray;
use proptest::prelude::*;

use crate::support::*;

fn turned(points: &[Vec3], x: f32, y: f32) -> Vec<Vec3> {
    points.iter().map(|&point| Quat::from_rotation_x(x) * Quat::from_rotation_y(y) * point).collect()
}

#[track_caller]
fn sound(hull: &ConvexHull, points: &[Vec3]) -> Geometry {
    let geometry = hull.to_geometry().unwrap();
    assert!(is_closed(&geometry));
    assert!(points.iter().all(|&point| hull.contains_point(point)));
    let corners: std::collections::HashSet<_> = hull.faces().flatten().collect();
    assert_eq!(hull.face_count(), 2 * corners.len() - 4, "Euler's formula");
    assert!((0..hull.face_count()).all(|face| hull.face_normal(face).unwrap().is_normalized()));
    geometry
}

#[test]
fn a_reduced_hull_keeps_to_its_limit_and_takes_the_farthest_points_first() {
    let ball = Sphere::new().build().unwrap().attribute(POSITION).unwrap().to_packed();
    let mut points: Vec<_> = ball.chunks(3).map(Vec3::from_slice).collect();
    let spikes = [Vec3::X, Vec3::NEG_X, Vec3::Y, Vec3::NEG_Y, Vec3::Z, Vec3::NEG_Z].map(|axis| axis * 1.4);
    points.extend(spikes);
    let whole = ConvexHull::new(&points).unwrap();
    for limit in [6, 40] {
        let reduced = whole.reduced(limit).unwrap();
        sound(&reduced, &spikes);
        assert_eq!(reduced.face_count(), 2 * limit - 4);
    }
    sound(&whole.reduced(10_000).unwrap(), &points);
    assert_eq!(whole.reduced(3).unwrap_err().kind(), Argument);
}

fn hexagon() -> [Vec3; 6] {
    [(2.0, 0.0), (1.0, 2.0), (-1.0, 2.0), (-2.0, 0.0), (-1.0, -2.0), (1.0, -2.0)].map(|(x, y)| vec3(x, y, 0.0))
}

#[test]
fn points_that_enclose_nothing_are_refused() {
    assert_refused(ConvexHull::new(&[]), Degenerate, "at least 4 points");
    assert_refused(ConvexHull::new(&Vec3::AXES), Degenerate, "at least 4 points");
    assert_refused(ConvexHull::new(&[Vec3::ONE; 5]), Degenerate, "all 5 points are at [1, 1, 1]");
    assert_refused(ConvexHull::new(&[0.0, 1.0, 3.0, 7.0].map(|at| vec3(1.0, 2.0, 3.0) * at)), Degenerate, "collinear");
    assert_refused(ConvexHull::new(&hexagon()), Degenerate, "coplanar");
    assert_refused(ConvexHull::new(&hexagon().map(|flat| flat.with_z(flat.x + flat.y))), Degenerate, "coplanar");
    for bad in [f32::NAN, f32::INFINITY] {
        assert_refused(ConvexHull::new(&[Vec3::X, Vec3::Y, vec3(0.0, bad, 0.0), Vec3::Z]), Argument, "points[2]");
    }
}

proptest! {
    #![proptest_config(seeded(64))]

    #[test]
    fn a_nearly_flat_hull_is_refused_or_a_closed_sliver(x in -3.0..3_f32, y in -3.0..3_f32) {
        let points = turned(&hexagon(), x, y);
        match ConvexHull::new(&points) {
            Ok(hull) => assert_close(area(&sound(&hull, &points)), 24.0, 1e-5),
            refused => assert_refused(refused, Degenerate, "coplanar"),
        }
    }

    #[test]
    fn points_on_faces_leave_a_closed_cube(x in prop_oneof![Just(0_f32), -3.0..3_f32], y in prop_oneof![Just(0_f32), -3.0..3_f32]) {
        let points = turned(&lattice(), x, y);
        let cube = sound(&ConvexHull::new(&points).unwrap(), &points);
        assert_close(volume(&cube), 8.0, 1e-5);
        assert_close(area(&cube), 24.0, 1e-5);
    }

    #[test]
    fn a_hull_holds_its_points_at_any_scale_and_place(
        seed: u32, count in 12..200_usize, exponents in prop::array::uniform3(-25..25), shift in 0.0..1e4_f32, grid: bool,
    ) {
        let scale = Vec3::from(exponents.map(|exponent| 2_f32.powi(exponent / 2)));
        let snapped = |point: Vec3| if grid { (point * 3.0).round() } else { point };
        let points: Vec<_> = scattered(count, seed).into_iter().map(|point| (snapped(point) + shift) * scale).collect();
        sound(&ConvexHull::new(&points).unwrap(), &points);
    }
}

#[test]
fn the_hull_of_a_convex_solid_is_that_solid() {
    for solid in [Sphere::new().build().unwrap(), Cylinder::new().height_segments(4).build().unwrap()] {
        let hull = ConvexHull::from_stream(solid.attribute(POSITION).unwrap().view().stream()).unwrap();
        assert_close(volume(&sound(&hull, &vectors(&solid, POSITION))), volume(&solid), 1e-6);
    }
}

#[test]
fn queries_name_input_points_and_outward_normals() {
    let points = [Vec3::splat(0.1), Vec3::ZERO, Vec3::X, Vec3::Y, Vec3::Z];
    let hull = ConvexHull::new(&points).unwrap();
    for face in 0..4 {
        let corner = points[hull.face_vertex(face, 0).unwrap() as usize];
        assert!(hull.face_normal(face).unwrap().dot(corner - points[0]) > 0.0);
    }
    assert_refused(hull.face_normal(4), IndexRange, "face 4");
    assert_refused(hull.face_vertex(0, 3), IndexRange, "corner 3");
    assert_eq!(hull.tolerance().value(), 9.0 * f64::EPSILON as f32);
    assert!(hull.contains_point(vec3(0.5, 0.5, 0.0)) && !hull.contains_point(vec3(0.5, 0.5, 1e-6)));
    assert!(!hull.contains_point(Vec3::NAN));
}

#[test]
fn rays_meet_the_hull_where_they_do_in_three() {
    let hull = ConvexHull::new(&scattered(12, 6)).unwrap();
    let expected = THREE["hull_hits"].as_array().unwrap();
    assert!(expected.iter().any(|hit| hit.is_null()) && expected.iter().any(|hit| hit.is_array()));
    for (ray, three) in rays().zip(expected) {
        let ours = hull.intersect_ray(ray);
        assert_eq!(ours.is_none(), three.is_null());
        assert!(ours.is_none_or(|ours| ours.abs_diff_eq(Vec3::from_slice(&numbers(three)), 1e-5)));
    }
    let cube = ConvexHull::new(&lattice()).unwrap();
    assert_eq!(cube.intersect_ray(Ray::new(Vec3::ZERO, Vec3::X)), Some(Vec3::X));
    assert_eq!(cube.intersect_ray(Ray::new(vec3(-5.0, 1.0, 0.0), Vec3::X)), Some(vec3(-1.0, 1.0, 0.0)));
    assert_eq!(cube.intersect_ray(Ray::new(vec3(-5.0, 1.5, 0.0), Vec3::X)), None);
    assert_eq!(cube.intersect_ray(Ray::new(Vec3::X * 2.0, Vec3::X)), None);
    assert_eq!(cube.intersect_ray(Ray::new(Vec3::ZERO, Vec3::ZERO)), None);
}
