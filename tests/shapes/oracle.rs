//! Against three.js 0.180: tests/oracle/shapes.js has the same cases under the same names.

use std::sync::LazyLock;

use meshlane::builder::{Extrude, ShapeGeometry, Tube};
use meshlane::curve::*;
use meshlane::geometry::Geometry;
use meshlane::glam::{DVec3, dvec3};
use meshlane::units::{meters, radians};
use serde_json::Value;

use crate::measure::{area, area_vector, assert_closed, assert_near, triangles};

static THREE: LazyLock<Value> = LazyLock::new(|| include_str!("../fixtures/shapes.json").parse().unwrap());

const KNOTS: [DVec3; 5] =
    [DVec3::ZERO, dvec3(2.0, 1.0, 0.5), dvec3(2.5, 3.0, -1.0), dvec3(-1.0, 4.0, 2.0), dvec3(-2.0, 1.0, 1.0)];
const BEZIER: CubicBezier<DVec3> = CubicBezier(KNOTS[0], KNOTS[1], KNOTS[2], KNOTS[3]);

fn through_knots() -> CatmullRom {
    CatmullRom::new(KNOTS).unwrap()
}

fn two_lines() -> CurvePath<DVec3> {
    let mut path = CurvePath::new();
    path.push(LineCurve(KNOTS[0], KNOTS[1])).push(LineCurve(KNOTS[1], KNOTS[2]));
    path
}

fn drawn() -> Path {
    let mut path = Path::new();
    path.line_to([4.0, 0.5]).quadratic_to([6.0, 1.0], [5.0, 3.0]);
    path.arc(Ellipse::circle([3.0, 4.0], meters(1.5)).arc(radians(0.25), radians(2.0)));
    path.cubic_to([1.0, 6.0], [0.5, 4.0], [-1.0, 4.0]).spline_through([[-2.0, 3.0], [-1.0, 1.5]]);
    path
}

fn plate() -> Shape {
    Shape::new(drawn()).with_hole(Ellipse::new([2.0, 2.25], meters(1.0), meters(0.5)).rotation(radians(0.5)))
}

fn wedge() -> Shape {
    Shape::new(Path::polygon([[0.0, 0.0], [4.0, 0.0], [1.0, 1.0], [0.0, 2.0]]))
}

fn numbers(list: &Value) -> Vec<f64> {
    list.as_array().unwrap().iter().map(|number| number.as_f64().unwrap()).collect()
}

fn agree(ours: &[f64], theirs: &[f64], tolerance: f64) -> bool {
    ours.len() == theirs.len() && ours.iter().zip(theirs).all(|(a, b)| (a - b).abs() <= tolerance)
}

#[track_caller]
fn assert_points(name: &str, ours: impl IntoIterator<Item = impl Point>, theirs: &Value) {
    let ours: Vec<_> = ours.into_iter().flat_map(|point| point.in_space().to_array()).collect();
    assert!(agree(&ours, &numbers(theirs), 1e-7), "{name}: {ours:?} is not {theirs}");
}

fn assert_curve(name: &str, curve: &impl Curve) {
    let theirs = &THREE["curves"][name];
    let fractions = [0.0, 0.125, 0.3, 0.75, 1.0];
    assert_near(curve.length().value().into(), theirs["length"].as_f64().unwrap());
    assert_points(name, fractions.map(|t| curve.point(t)), &theirs["points"]);
    assert_points(name, fractions.map(|t| curve.tangent(t)), &theirs["tangents"]);
    assert_points(name, fractions.map(|u| curve.point_at(u)), &theirs["pointsAt"]);
    assert_points(name, fractions.map(|u| curve.tangent_at(u)), &theirs["tangentsAt"]);
    assert_points(name, curve.spaced_points(7).unwrap(), &theirs["spaced"]);
}

fn assert_space_curve(name: &str, curve: &impl Curve) {
    assert_curve(name, curve);
    let frames = curve.frenet_frames(9, name == "loop").unwrap();
    assert_points(name, frames.iter().map(|frame| frame.normal), &THREE["frames"][name]["normals"]);
    assert_points(name, frames.iter().map(|frame| frame.binormal), &THREE["frames"][name]["binormals"]);
}

#[test]
fn curves_in_space_and_their_frames() {
    assert_space_curve("line", &LineCurve(KNOTS[1], KNOTS[2]));
    assert_space_curve("quadratic", &QuadraticBezier(KNOTS[0], KNOTS[1], KNOTS[2]));
    assert_space_curve("cubic", &BEZIER);
    assert_space_curve("centripetal", &through_knots());
    assert_space_curve("chordal", &through_knots().knots(Knots::Chordal));
    assert_space_curve("uniform", &through_knots().knots(Knots::Uniform { tension: 0.25 }));
    assert_space_curve("loop", &through_knots().closed(true));
    assert_space_curve("twoLines", &two_lines());
}

#[test]
fn curves_in_the_plane() {
    let ellipse = Ellipse::new([1.0, 2.0], meters(3.0), meters(1.5));
    assert_curve("circle", &Ellipse::circle([1.0, 2.0], meters(3.0)));
    assert_curve("arc", &ellipse.arc(radians(5.0), radians(1.0)).rotation(radians(0.5)));
    assert_curve("clockwiseArc", &ellipse.arc(radians(0.25), radians(2.0)).clockwise(true));
    assert_curve("spline", &Spline::new([[0.0, 0.0], [2.0, 1.0], [3.0, 4.0], [-1.0, 3.0]]).unwrap());
    assert_curve("drawn", drawn().curves());
    assert_curve("drawn", &drawn().curves().in_space());
    assert_points("flattened", drawn().curves().flatten(3).unwrap(), &THREE["flattened"]);
}

fn values(geometry: &Geometry, attribute: &str) -> Vec<f64> {
    geometry.attribute(attribute).unwrap().to_packed().into_iter().map(f64::from).collect()
}

fn assert_arrays(name: &str, ours: &Geometry, attributes: &[&str]) {
    let theirs = &THREE["geometries"][name];
    for attribute in attributes {
        assert!(agree(&values(ours, attribute), &numbers(&theirs[attribute]), 1e-5), "{name}: {attribute}");
    }
    assert_eq!(Value::from(ours.index().unwrap().to_vec()), theirs["index"], "{name}");
}

#[test]
fn tubes_along_curves() {
    let thin = Tube::new().radius(meters(0.25)).radial_segments(3);
    let all = ["position", "normal", "uv"];
    assert_arrays("tube", &thin.clone().tubular_segments(6).radial_segments(5).build(&BEZIER).unwrap(), &all);
    assert_arrays("tubeOnLines", &thin.clone().tubular_segments(5).build(&two_lines()).unwrap(), &all);
    let closed = thin.radius(meters(0.5)).tubular_segments(9).closed(true);
    assert_arrays("closedTube", &closed.build(&through_knots().closed(true)).unwrap(), &all);
}

#[test]
fn tubes_through_points_with_u_by_distance() {
    for (name, closed) in [("tubeThrough", false), ("closedTubeThrough", true)] {
        let tube = Tube::new().radius(meters(0.25)).radial_segments(4).closed(closed);
        let tube = tube.build_through(&KNOTS.map(DVec3::as_vec3)).unwrap();
        assert_arrays(name, &tube, &["position", "normal"]);
        let runs: Vec<_> = (0..4 + usize::from(closed)).map(|at| KNOTS[at].distance(KNOTS[(at + 1) % 5])).collect();
        for (vertex, uv) in values(&tube, "uv").chunks(2).enumerate() {
            assert_near(uv[0], runs[..vertex / 5].iter().sum::<f64>() / runs.iter().sum::<f64>());
            assert_near(uv[1], (vertex % 5) as f64 / 4.0);
        }
    }
}

fn groups(geometry: &Geometry) -> Value {
    geometry.groups().iter().map(|group| vec![group.start, group.count, group.material.0 as usize]).collect()
}

fn their_triangles(theirs: &Value) -> Vec<[DVec3; 3]> {
    let positions: Vec<_> = numbers(&theirs["position"]).chunks(3).map(DVec3::from_slice).collect();
    let mut corners: Vec<_> = numbers(&theirs["index"]).iter().map(|&vertex| positions[vertex as usize]).collect();
    if corners.is_empty() {
        corners = positions;
    }
    corners.as_chunks().0.to_vec()
}

#[test]
fn filled_shapes_have_the_same_corners_area_and_groups() {
    let filled = |curve_segments| ShapeGeometry::new().curve_segments(curve_segments);
    for (name, ours) in [("plate", filled(5).build(plate())), ("twoShapes", filled(3).build([wedge(), plate()]))] {
        let ours = ours.unwrap();
        let theirs = &THREE["geometries"][name];
        let our_uv = values(&ours, "uv");
        let their_uv = numbers(&theirs["uv"]);
        for (some, others) in [(&our_uv, &their_uv), (&their_uv, &our_uv)] {
            assert!(some.chunks(2).all(|point| others.chunks(2).any(|other| agree(point, other, 1e-5))), "{name}");
        }
        assert!(values(&ours, "normal").chunks(3).all(|normal| normal == [0.0, 0.0, 1.0]));
        assert!(triangles(&ours).into_iter().all(|triangle| area_vector(triangle).z > 0.0));
        assert_near(area(&ours), their_triangles(theirs).into_iter().map(|triangle| area_vector(triangle).z).sum());
        assert_eq!(groups(&ours), theirs["groups"], "{name}");
    }
}

/// Walls are compared as sets of triangles, with their normals and uv, and caps by the area that faces each way.
fn assert_solid(name: &str, ours: meshlane::Result<Geometry>) {
    let ours = ours.unwrap();
    let theirs = &THREE["geometries"][name];
    assert_closed(&ours);
    assert_eq!(groups(&ours), theirs["groups"], "{name}");
    let arrays = ["position", "normal", "uv"].map(|attribute| (values(&ours, attribute), numbers(&theirs[attribute])));
    let same = |our: usize, their: usize| {
        arrays.iter().zip([9, 9, 6]).all(|((a, b), len)| agree(&a[our * len..][..len], &b[their * len..][..len], 2e-5))
    };
    for group in ours.groups() {
        let run = group.start / 3..(group.start + group.count) / 3;
        if group.material.0 == 1 {
            assert!(run.clone().all(|their| run.clone().any(|our| same(our, their))), "{name}: walls");
            continue;
        }
        for cap in [run.start..run.start + run.len() / 2, run.start + run.len() / 2..run.end] {
            let facing = |all: Vec<[DVec3; 3]>| all[cap.clone()].iter().map(|&t| area_vector(t)).sum::<DVec3>();
            assert!(facing(triangles(&ours)).abs_diff_eq(facing(their_triangles(theirs)), 2e-4), "{name}: caps");
            let [(position, _), (normal, their_normal), (uv, _)] = &arrays;
            for vertex in cap.start * 3..cap.end * 3 {
                assert!(agree(&normal[vertex * 3..][..3], &their_normal[cap.start * 9..][..3], 2e-5), "{name}");
                assert_eq!(uv[vertex * 2..][..2], position[vertex * 3..][..2]);
            }
        }
    }
}

#[test]
fn extrusions() {
    assert_solid("extrusion", Extrude::new().curve_segments(3).depth(meters(2.0)).build(plate()));
    assert_solid("steps", Extrude::new().steps(3).build([wedge(), wedge()]));
    assert_solid("bevel", Extrude::new().bevel_enabled(true).build(wedge()));
    let bevel = Extrude::new().bevel_enabled(true).bevel_thickness(meters(0.25)).bevel_size(meters(0.125));
    assert_solid("lip", bevel.bevel_offset(meters(-0.0625)).bevel_segments(1).curve_segments(2).build(plate()));
    assert_solid("alongBezier", Extrude::new().steps(5).build_along(wedge(), &BEZIER));
    let solid_of_one_step = Extrude::new().build(wedge()).unwrap().vertex_count();
    assert_eq!(Extrude::new().steps(1).build_along(wedge(), &BEZIER).unwrap().vertex_count(), solid_of_one_step);
    assert_solid("alongLines", Extrude::new().steps(3).build_along(wedge(), &two_lines()));
}

#[cfg(feature = "io")]
#[test]
fn text_from_a_typeface() {
    use meshlane::builder::Text;
    let font = meshlane::io::parse_font(THREE["typeface"].to_string().as_bytes()).unwrap();
    assert_solid("text", Text::new().size(meters(2.0)).depth(meters(0.5)).curve_segments(3).build("D i\n#D", &font));
    let bevel = Text::new().bevel_enabled(true).bevel_thickness(meters(0.25)).bevel_size(meters(0.125));
    let text = bevel.bevel_segments(2).curve_segments(2).size(meters(8.0)).depth(meters(1.0));
    assert_solid("bevelledText", text.build("D", &font));
}
