//! What is refused, and how.

use meshlane::ErrorKind::{Argument, Degenerate, Limit, Missing};
use meshlane::builder::{Extrude, ShapeGeometry, Text, Tube};
use meshlane::curve::*;
use meshlane::glam::{DVec3, Vec3};
use meshlane::units::{meters, radians};

use crate::measure::{assert_refused, font_of, square};

const LINE: LineCurve<DVec3> = LineCurve(DVec3::ZERO, DVec3::X);
const BAD_LENGTHS: [f32; 4] = [0.0, -1.0, f32::NAN, f32::INFINITY];

fn plate() -> Shape {
    Shape::new(square(0.0, 8.0))
}

#[test]
fn curves() {
    assert_refused(Spline::new([[0.0, 0.0]]), Argument, "at least 2");
    assert_refused(CatmullRom::new([DVec3::ZERO, DVec3::NAN]), Argument, "finite");
    assert_refused(LINE.points(0), Argument, "divisions is 0");
    assert_refused(LINE.spaced_points(1 << 31), Limit, "limit");
    assert_refused(LineCurve(DVec3::ZERO, DVec3::INFINITY).frenet_frames(2, false), Argument, "finite");
    assert_refused(Ellipse::circle([0.0, 0.0], meters(-1.0)).points(4), Argument, "x_radius is -1");
    let endless = Ellipse::circle([0.0, 0.0], meters(1.0)).arc(radians(0.0), radians(f32::INFINITY));
    assert_refused(endless.points(4), Argument, "finite");
}

#[test]
fn tubes() {
    let open = Tube::new();
    let closed = Tube::new().closed(true);
    let [x, y, z] = Vec3::AXES;
    assert_refused(open.build_through(&[x]), Argument, "at least 2");
    assert_refused(closed.build_through(&[x, y]), Argument, "at least 3");
    assert_refused(open.build_through(&[x, Vec3::NAN]), Argument, "points[1]");
    assert_refused(open.build_through(&[x, y, y]), Degenerate, "points[1] and points[2] are the same");
    assert_refused(closed.build_through(&[x, y, z, x]), Degenerate, "points[3] and points[0] are the same");
    assert_refused(open.build_through(&[x, y, x]), Degenerate, "no direction at step 1");
    assert_refused(open.build_through(&[x, 3.0 * x, 2.0 * x]), Degenerate, "folds straight back");
    for radius in BAD_LENGTHS {
        assert_refused(Tube::new().radius(meters(radius)).build(&LINE), Argument, "radius");
    }
    assert_refused(Tube::new().radial_segments(2).build_through(&[x, y]), Argument, "radial_segments");
    assert_refused(Tube::new().tubular_segments(0).build(&LINE), Argument, "tubular_segments");
    assert_refused(Tube::new().tubular_segments(1 << 31).build(&LINE), Limit, "limit");
}

#[test]
fn shapes() {
    let filled = |corners: &[[i32; 2]]| {
        Shape::new(Path::polygon(corners.iter().map(|corner| corner.map(f64::from)))).triangulate(12)
    };
    let flat: [&[_]; 4] = [&[], &[[0, 0], [1, 1]], &[[0, 0], [1, 1], [3, 3]], &[[0, 0], [2, 0], [2, 2], [2, 0]]];
    for corners in flat {
        assert_refused(filled(corners), Degenerate, "the outline: it has no area");
    }
    assert_refused(filled(&[[0, 0], [2, 2], [2, 0], [0, 2]]), Degenerate, "crosses");
    assert_refused(filled(&[[0, 0], [1, 1], [3, 2], [3, 0], [1, 1], [0, 3]]), Degenerate, "crosses itself");
    let nested = plate().with_hole(square(1.0, 7.0)).with_hole(square(2.0, 3.0));
    assert_refused(nested.triangulate(12), Degenerate, "hole 1 is outside the outline, inside another hole");
    assert_refused(plate().with_hole(square(7.0, 9.0)).triangulate(12), Degenerate, "hole 0 crosses or touches the");
    assert_refused(plate().with_hole(square(1.0, f64::NAN)).triangulate(12), Argument, "hole 0: a point is");
    assert_refused(plate().triangulate(0), Argument, "curve_segments");
    assert_refused(ShapeGeometry::new().build([plate(), Shape::default()]), Degenerate, "shape 1: the outline");
    let disk = Shape::new(Ellipse::circle([0.0, 0.0], meters(1.0)));
    assert_refused(ShapeGeometry::new().curve_segments(1 << 31).build(disk), Limit, "limit");
}

/// An extrusion and a text take the same options, and a text checks them with nothing to draw.
macro_rules! assert_both_refuse {
    ($field:ident = $value:expr, $kind:expr, $words:expr) => {
        assert_refused(Extrude::new().bevel_enabled(true).$field($value).build(plate()), $kind, $words);
        assert_refused(Text::new().bevel_enabled(true).$field($value).build("", &font_of([])), $kind, $words);
    };
}

#[test]
fn extrusions_and_text() {
    for length in BAD_LENGTHS.map(meters) {
        assert_both_refuse!(depth = length, Argument, "depth");
        assert_both_refuse!(bevel_thickness = length, Argument, "bevel_thickness");
        assert_refused(Text::new().size(length).build("", &font_of([])), Argument, "size");
    }
    assert_both_refuse!(steps = 0, Argument, "steps");
    assert_both_refuse!(curve_segments = 0, Argument, "curve_segments");
    assert_both_refuse!(bevel_segments = 0, Argument, "bevel_segments");
    assert_both_refuse!(bevel_size = meters(-1.0), Argument, "bevel_size");
    assert_both_refuse!(bevel_offset = meters(f32::NAN), Argument, "bevel_offset");
    assert_both_refuse!(steps = 1 << 31, Limit, "limit");
    assert_both_refuse!(bevel_segments = u32::MAX, Limit, "limit");
}

#[test]
fn extrusions_along_a_path() {
    assert_refused(Extrude::new().steps(0).build_along(plate(), &LINE), Argument, "steps");
    assert_refused(Extrude::new().steps(1 << 31).build_along(plate(), &LINE), Limit, "limit");
    assert_refused(Extrude::new().curve_segments(0).build_along(plate(), &LINE), Argument, "curve_segments");
    assert_refused(Extrude::new().build_along(plate(), &CurvePath::<DVec3>::new()), Argument, "no curves");
    assert_refused(Extrude::new().build_along(plate(), &LineCurve(DVec3::X, DVec3::X)), Degenerate, "no direction");
}

#[test]
fn a_character_needs_a_glyph_or_a_question_mark() {
    let mut font = font_of([square(0.0, 1.0)]);
    assert_refused(Text::new().build("xy", &font), Missing, "character 'y'");
    font.set_glyph('?', Glyph::new(1.0, [square(0.0, 2.0)]));
    assert_eq!(Text::new().build("xy", &font).unwrap().triangle_count(), 24);
    assert_refused(Font::new(0.0, 1.0), Argument, "units an em");
}

#[test]
fn a_text_with_nothing_to_draw_has_empty_attributes() {
    let blank = Text::new().build("x\nx", &font_of([])).unwrap();
    assert!(["position", "normal", "uv"].iter().all(|name| blank.attribute(name).unwrap().is_empty()));
}

#[test]
fn a_glyph_is_held_to_limits() {
    let star = (0..3001).map(|at| f64::from(at * 1499 % 3001) * std::f64::consts::TAU / 3001.0);
    let scribble = font_of([Path::polygon(star.map(f64::sin_cos))]);
    assert_refused(Text::new().build("x", &scribble), Limit, "too tangled");
    let dot = font_of([Ellipse::circle([0.0, 0.0], meters(1.0)).into()]);
    assert_refused(Text::new().curve_segments(1 << 20).build("x", &dot), Limit, "runs");
}
