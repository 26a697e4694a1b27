//! What must hold for any input. Small grids make corners line up and coincide, which is where sweeps go wrong.

use std::f64::consts::{PI, TAU};

use meshlane::builder::{Extrude, ShapeGeometry, Text, Tube};
use meshlane::curve::*;
use meshlane::glam::{DVec2, DVec3, dvec2};
use meshlane::units::meters;
use proptest::collection::vec;
use proptest::prelude::*;
use proptest::test_runner::RngSeed;

use crate::measure::*;

type Loop = Vec<DVec2>;

fn seeded(cases: u32) -> ProptestConfig {
    ProptestConfig { cases, failure_persistence: None, rng_seed: RngSeed::Fixed(4), ..ProptestConfig::default() }
}

fn grid_loop(most: usize) -> impl Strategy<Value = Loop> {
    vec((0..7u8, 0..7u8).prop_map(|(x, y)| dvec2(x.into(), y.into())), 3..=most)
}

fn edges(corners: &[DVec2]) -> impl Iterator<Item = [DVec2; 2]> + Clone {
    (0..corners.len()).map(|at| [corners[at], corners[(at + 1) % corners.len()]])
}

fn signed_area(corners: &[DVec2]) -> f64 {
    edges(corners).map(|[a, b]| a.perp_dot(b) / 2.0).sum()
}

fn winding(corners: &[DVec2], point: DVec2) -> i32 {
    let crossings = edges(corners).filter(|[a, b]| (a.y < point.y) != (b.y < point.y));
    crossings
        .map(|[a, b]| i32::from(((b - a).perp_dot(point - a) > 0.0) == (b.y > a.y)) * (b.y - a.y).signum() as i32)
        .sum()
}

/// Points that lie on no line between two points of the grid.
fn probes() -> impl Iterator<Item = DVec2> {
    (0..144).map(|at| dvec2(f64::from(at % 12) / 2.0 + PI / 17.0, f64::from(at / 12) / 2.0 + 2f64.sqrt() / 7.0))
}

/// How many triangles of a flat surface cover each probe. All must face forward.
fn cover(flat: &meshlane::geometry::Geometry) -> Vec<i32> {
    let triangles: Vec<_> = triangles(flat).iter().map(|corners| corners.map(DVec3::truncate)).collect();
    assert!(triangles.iter().all(|triangle| signed_area(triangle) > 0.0));
    probes().map(|probe| triangles.iter().map(|triangle| winding(triangle, probe)).sum()).collect()
}

/// Whether no two edges share a point, bar the corner between neighbours, by testing every pair.
fn apart(loops: &[Loop]) -> bool {
    let sides = |[a, b]: [DVec2; 2], other: [DVec2; 2]| other.map(|point| (b - a).perp_dot(point - a));
    let meet = |e: [DVec2; 2], f: [DVec2; 2]| {
        let boxes = e[0].min(e[1]).cmple(f[0].max(f[1])).all() && f[0].min(f[1]).cmple(e[0].max(e[1])).all();
        boxes && [sides(e, f), sides(f, e)].iter().all(|[a, b]| a * b <= 0.0)
    };
    let all: Vec<_> = loops.iter().flat_map(|corners| edges(corners)).collect();
    let met = |&edge: &[DVec2; 2]| all.iter().filter(|&&other| meet(edge, other)).count();
    all.iter().all(|edge| met(edge) == 3) && loops.iter().all(|corners| signed_area(corners) != 0.0)
}

fn star(radii: &[f64], center: DVec2, scale: f64) -> Loop {
    let step = TAU / radii.len() as f64;
    radii
        .iter()
        .zip(0..)
        .map(|(radius, at)| center + DVec2::from_angle(f64::from(at) * step) * radius * scale)
        .collect()
}

proptest! {
    #![proptest_config(seeded(3000))]

    #[test]
    fn a_shape_is_filled_exactly_or_refused(outline in grid_loop(7), holes in vec(grid_loop(3), 0..3), framed: bool) {
        let frame = [[-1.0, 0.0], [6.0, -1.0], [6.0, 6.0], [0.0, 7.0]].map(DVec2::from).to_vec();
        let loops: Vec<_> = framed.then_some(frame).into_iter().chain([outline]).chain(holes).collect();
        let depth = |point| {
            let inside = |corners: &Loop| winding(corners, point) * signed_area(corners).signum() as i32;
            inside(&loops[0]) - loops[1..].iter().map(inside).sum::<i32>()
        };
        let mut shape = Shape::new(Path::polygon(loops[0].clone()));
        shape.holes.extend(loops[1..].iter().cloned().map(Path::polygon));
        if let Ok(flat) = ShapeGeometry::new().build(&shape) {
            prop_assert_eq!(cover(&flat), probes().map(depth).collect::<Vec<_>>());
            assert_closed(&Extrude::new().build(&shape).unwrap());
        } else if apart(&loops) {
            let misplaced = |hole: usize| (0..loops.len()).any(|other| {
                other != hole && (winding(&loops[other], loops[hole][0]) != 0) != (other == 0)
            });
            prop_assert!((1..loops.len()).any(misplaced), "a sound shape was refused");
        }
    }
}

proptest! {
    #![proptest_config(seeded(200))]

    #[test]
    fn a_glyph_covers_what_it_winds_around(loops in vec(grid_loop(8), 1..4)) {
        let font = font_of(loops.iter().cloned().map(Path::polygon));
        let text = Text::new().size(meters(1.0));
        let wound = probes().map(|probe| i32::from(loops.iter().map(|corners| winding(corners, probe)).sum::<i32>() != 0));
        let flat = text.build_flat("x", &font).unwrap();
        prop_assert_eq!(cover(&flat), wound.collect::<Vec<_>>());
        if flat.triangle_count() > 0 {
            assert_closed(&text.build("x", &font).unwrap());
        }
    }

    #[test]
    fn an_extrusion_is_a_closed_solid(
        outline in vec(0.5..1.0, 8..40),
        holes in vec(vec(0.3..1.0, 3..9), 0..4),
        (depth, steps, bevel) in (0.1f32..3.0, 1..4u32, 0.001f32..0.02),
    ) {
        let outline = star(&outline, DVec2::ZERO, 10.0);
        let holes = holes.iter().zip([DVec2::X, DVec2::Y, -DVec2::X]).map(|(radii, at)| star(radii, at * 3.0, 1.0));
        let expected = signed_area(&outline) - holes.clone().map(|hole| signed_area(&hole)).sum::<f64>();
        let shape = holes.fold(Shape::new(Path::polygon(outline)), |shape, hole| shape.with_hole(Path::polygon(hole)));
        let extrude = Extrude::new().depth(meters(depth)).steps(steps);
        let plain = extrude.build(&shape).unwrap();
        prop_assert_eq!(assert_closed(&plain), 2);
        assert_near(volume(&plain), expected * f64::from(depth));

        let bevelled = extrude.bevel_enabled(true).bevel_size(meters(bevel)).build(&shape).unwrap();
        prop_assert_eq!(assert_closed(&bevelled), 2);
        assert_near(cap_area(&bevelled), expected);
        prop_assert!(volume(&bevelled) > expected * (f64::from(depth) + 0.4));
    }

    #[test]
    fn sweeps_follow_a_curve(bends in vec(proptest::array::uniform2(-1.0..1.0), 2..6)) {
        let curve = CatmullRom::new(bends.iter().zip(0..).map(|(&[x, y], z)| [x, y, f64::from(z) * 4.0])).unwrap();
        let length = f64::from(curve.length().value());
        for frame in curve.frenet_frames(20, false).unwrap() {
            prop_assert!(frame.normal.cross(frame.binormal).abs_diff_eq(frame.tangent, 1e-12));
        }
        let bar = Extrude::new().steps(40).build_along(Shape::new(square(-0.1, 0.1)), &curve).unwrap();
        prop_assert_eq!(assert_closed(&bar), 2);
        prop_assert!((volume(&bar) / (0.04 * length) - 1.0).abs() < 0.01);
        let tube = Tube::new().radius(meters(0.1)).radial_segments(6).build(&curve).unwrap();
        prop_assert!((area(&tube) / (0.6 * length) - 1.0).abs() < 0.01);
    }
}

#[test]
fn thousands_of_holes_on_one_sweep_line_are_filled() {
    let mut shape = Shape::new(rectangle([0.0, 40.0], [0.0, 6001.0], false));
    shape.holes.extend((0..3000).map(|row| {
        let [left, bottom] = [1 + row * 7 % 11, 1 + 2 * row].map(f64::from);
        rectangle([left, left + 20.0], [bottom, bottom + 1.0], false)
    }));
    let flat = ShapeGeometry::new().build(shape).unwrap();
    assert_eq!((flat.triangle_count(), area(&flat)), (2 + 6 * 3000, 40.0 * 6001.0 - 20.0 * 3000.0));
}
