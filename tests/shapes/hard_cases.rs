//! Inputs that mesh libraries get wrong.

use meshlane::ErrorKind::Degenerate;
use meshlane::builder::{Extrude, ShapeGeometry, Text, Tube};
use meshlane::curve::{CatmullRom, Curve, Ellipse, Path, Shape};
use meshlane::geometry::Geometry;
use meshlane::units::{degrees, meters};

use crate::measure::*;

#[test]
fn an_extrusion_is_closed_whichever_way_its_contours_run() {
    for [outline, hole] in [[false, false], [false, true], [true, false], [true, true]] {
        let shape = Shape::new(rectangle([0.0, 6.0], [0.0, 6.0], outline));
        let solid = Extrude::new().build(shape.with_hole(rectangle([2.0, 4.0], [2.0, 4.0], hole))).unwrap();
        assert_eq!(assert_closed(&solid), 2);
        assert_near(volume(&solid), 32.0);
    }
}

#[test]
fn holes_in_a_row_leave_no_edge_unmatched() {
    let mut shape = Shape::new(rectangle([0.0, 10.0], [0.0, 4.0], false));
    shape.holes.extend([1.0, 4.0, 7.0].map(|left| rectangle([left, left + 2.0], [1.0, 3.0], false)));
    let solid = Extrude::new().build(shape).unwrap();
    assert_eq!((assert_closed(&solid), solid.groups()[0].count), (2, 2 * 20 * 3));
    assert_near(volume(&solid), 28.0);
}

fn inward(offset: f32) -> Extrude {
    Extrude::new().bevel_enabled(true).bevel_size(meters(offset)).bevel_offset(meters(-offset))
}

#[test]
fn an_inward_bevel_never_gives_a_crossed_over_cap() {
    // The square and the triangle turn inside out and keep their direction.
    let triangle = Path::polygon([[0.0, 0.0], [1.0, 0.0], [0.5, 0.8]]);
    let circle = Ellipse::circle([0.0, 0.0], meters(0.4)).into();
    for outline in [rectangle([0.0, 6.0], [0.0, 0.8], false), square(0.0, 0.8), triangle, circle] {
        assert_refused(inward(0.5).build(Shape::new(outline)), Degenerate, "bevel_offset of -0.5 m is too much");
    }
    let thin_frame = Shape::new(square(0.0, 6.0)).with_hole(square(0.8, 5.2));
    assert_refused(inward(0.5).build(thin_frame), Degenerate, "bevel_offset");
}

#[test]
fn an_inward_bevel_may_use_up_a_small_rounded_corner() {
    let mut outline = Path::polygon([[0.0, 6.0], [0.0, 0.0], [6.0, 0.0]]);
    outline.arc(Ellipse::circle([5.75, 5.75], meters(0.25)).arc(degrees(0.0), degrees(90.0)));
    let solid = inward(0.5).build(Shape::new(outline)).unwrap();
    assert_eq!(assert_closed(&solid), 2);
    assert_near(cap_area(&solid), 25.0);
}

#[test]
fn overlapping_holes_and_holes_outside_are_errors() {
    let overlapping = Shape::new(square(0.0, 8.0)).with_hole(square(2.0, 5.0)).with_hole(square(4.0, 6.0));
    assert_refused(ShapeGeometry::new().build(overlapping), Degenerate, "inside another hole");
    let outside = Shape::new(square(0.0, 4.0)).with_hole(rectangle([6.0, 8.0], [1.0, 3.0], false));
    assert_refused(ShapeGeometry::new().build(outside), Degenerate, "hole 0 is outside the outline");
}

#[test]
fn corners_in_a_line_are_dropped() {
    let mut outline = Path::polygon((0..=8).map(|step| [0.1 * step as f32, 0.3 * step as f32].map(f64::from)));
    outline.quadratic_to([-0.1, 2.4], [-1.0, 2.4]).line_to([-2.0, 2.4]).line_to([-1.0, 2.4]);
    assert_eq!(Shape::new(outline).triangulate(12).unwrap().points().len(), 3);
}

#[test]
fn an_arc_that_misses_its_line_by_a_rounding_adds_no_corner() {
    let mut outline = Path::polygon([[0.0, 0.0], [2.0, 0.0]]);
    outline.arc(Ellipse::circle([1.0, 0.0], meters(1.0)).arc(degrees(0.0), degrees(180.0)));
    assert_eq!(Shape::new(outline).triangulate(4).unwrap().points().len(), 9);
}

#[test]
fn a_ring_can_be_one_contour_with_a_seam() {
    let circle = |radius| Ellipse::circle([0.0, 0.0], meters(radius));
    let solid =
        Extrude::new().curve_segments(2).build(Shape::new(Path::from(circle(2.0)).arc(circle(1.0).clockwise(true))));
    assert_closed(solid.as_ref().unwrap());
    assert_near(volume(&solid.unwrap()), 8.0 - 2.0);
}

fn glyph(contours: impl IntoIterator<Item = Path>) -> Geometry {
    let solid = Text::new().size(meters(1.0)).depth(meters(1.0)).build("x", &font_of(contours)).unwrap();
    assert_closed(&solid);
    assert_near(volume(&solid), cap_area(&solid));
    solid
}

#[test]
fn a_glyph_fills_whichever_way_its_contours_run() {
    assert_near(cap_area(&glyph([square(0.0, 6.0), rectangle([2.0, 4.0], [2.0, 4.0], true)])), 32.0);
    let dotted = glyph([rectangle([0.0, 2.0], [0.0, 6.0], true), rectangle([0.0, 2.0], [7.0, 9.0], false)]);
    assert_near(cap_area(&dotted), 16.0);
}

#[test]
fn a_glyph_nests_in_any_order() {
    for mut order in 0..24 {
        let mut left = vec![(7.0, true), (3.0, true), (5.0, false), (1.0, false)];
        let contours = [4, 3, 2, 1].map(|count| {
            let (half, clockwise) = left.remove(order % count);
            order /= count;
            rectangle([-half, half], [-half, half], clockwise)
        });
        assert_near(cap_area(&glyph(contours)), 128.0);
    }
}

#[test]
fn a_glyph_fills_by_the_non_zero_rule() {
    let cross = glyph([rectangle([0.0, 6.0], [2.0, 4.0], true), rectangle([2.0, 4.0], [0.0, 6.0], true)]);
    assert_near(cap_area(&cross), 20.0);
    assert_near(area(&cross), 64.0);
    let corners = [[0, 2], [6, 2], [6, 6], [4, 6], [4, -2], [2, -2], [2, 8], [8, 8], [8, 0], [0, 0]];
    assert_near(cap_area(&glyph([Path::polygon(corners.map(|corner| corner.map(f64::from)))])), 48.0);
}

#[test]
fn every_kind_of_line_end_starts_one_line() {
    let font = font_of([square(0.0, 1.0)]);
    let text = Text::new().size(meters(1.0));
    let plain = triangles(&text.build("xx\n\nx", &font).unwrap());
    assert_eq!(plain.as_flattened().iter().map(|corner| corner.y).reduce(f64::min), Some(-40.0));
    for variant in ["xx\r\n\r\nx", "xx\r\rx", "\u{feff}xx\n\nx\n"] {
        assert_eq!(triangles(&text.build(variant, &font).unwrap()), plain);
    }
}

#[test]
fn a_number_of_chords_that_is_given_is_kept() {
    let corner = meshlane::curve::CatmullRom::new([[0.0; 3], [3.0, 0.0, 0.0], [3.0, 4.0, 0.0]]).unwrap();
    assert!(corner.length().value() > 7.0);
    assert_eq!(corner.with_arc_length_divisions(1).length().value(), 5.0);
}

#[test]
fn a_spring_and_its_tube_have_their_whole_length() {
    for turns in [16, 50, 200] {
        let angles = (0..=turns * 12).map(|step| f64::from(step) * std::f64::consts::TAU / 12.0);
        let spring = CatmullRom::new(angles.map(|angle| [angle.cos(), angle.sin(), 0.02 * angle])).unwrap();
        let length = f64::from(spring.length().value());
        assert!((length / (f64::from(turns) * std::f64::consts::TAU) - 1.0).abs() < 2e-3, "{turns}: {length}");
        let tube = Tube::new().radius(meters(0.01)).build(&spring).unwrap();
        let around = 8.0 * 0.02 * (std::f64::consts::PI / 8.0).sin();
        let area = meshlane::io::Model::from(tube).summary().unwrap().area;
        assert!((area / (length * around) - 1.0).abs() < 0.02, "{turns}: {area}");
    }
}
