//! The surface that a decal covers.

use std::collections::HashMap;

use meshlane::geometry::{BARYCENTRIC, Geometry, NORMAL, POSITION, SOURCE_TRIANGLE, UV};
use meshlane::glam::{DMat4, DQuat, DVec2, DVec3, Vec2, Vec3};
use meshlane::kernel::Projector;
use meshlane::units::meters;
use proptest::prelude::*;
use proptest::test_runner::{Config, RngSeed};
use serde_json::Value;

use crate::fixtures::*;

/// The plain reference: a triangle in the box's space, cut by each face in turn.
fn clipped_area(triangle: [DVec3; 3], half: f64) -> f64 {
    let mut polygon = triangle.to_vec();
    for outward in DVec3::AXES.into_iter().flat_map(|axis| [axis, -axis]) {
        let uncut = std::mem::take(&mut polygon);
        for (&from, &to) in uncut.iter().zip(uncut.iter().cycle().skip(1)) {
            let [start, end] = [from, to].map(|point| point.dot(outward) - half);
            polygon.extend((start <= 0.0).then_some(from));
            polygon.extend((start * end < 0.0).then(|| from.lerp(to, start / (start - end))));
        }
    }
    (2..polygon.len()).map(|last| area_vector([polygon[0], polygon[last - 1], polygon[last]]).length()).sum()
}

/// Hills whose cells are tiny in the middle and vast at the rim, so that edges join triangles of every size.
fn uneven() -> Geometry {
    sheet(12, |at| (at * (at.length_squared() * 4.0).exp()).with_z(0.1 * (at.x * 9.0 + at.y * 5.0).sin()))
}

/// Each edge is met from both sides with the same bits, unless it lies on a side of the box.
fn assert_no_cracks(decal: &Geometry) {
    let uvs = items::<2>(decal, UV);
    let keys: Vec<_> = items::<3>(decal, POSITION).iter().map(|at| at.map(f32::to_bits)).collect();
    let mut balance = HashMap::new();
    for from in 0..keys.len() {
        let to = from / 3 * 3 + (from + 1) % 3;
        if !(0..2).any(|axis| uvs[from][axis] == uvs[to][axis] && [0.0, 1.0].contains(&uvs[from][axis])) {
            *balance.entry([keys[from], keys[to]]).or_insert(0) += 1;
            *balance.entry([keys[to], keys[from]]).or_insert(0) -= 1;
        }
    }
    assert!(!balance.is_empty() && balance.values().all(|&count| count == 0));
}

proptest! {
    #![proptest_config(Config { cases: 48, rng_seed: RngSeed::Fixed(20), failure_persistence: None, ..Config::default() })]

    #[test]
    fn each_triangle_is_covered_as_in_the_reference(at in [-1.0..1.0f64, -1.0..1.0, -0.2..0.2], side in 0.02..2.0f32, is_even: bool) {
        let mesh = if is_even { hills(16) } else { uneven() };
        let centre = DVec3::from(at);
        let turn = DQuat::from_scaled_axis(centre * 2.0);
        let decal = cut(&mesh, cube(at, side).orientation(turn), both_sides());
        let sources = triangles(&mesh);
        let numbers = items::<1>(&decal, SOURCE_TRIANGLE);
        prop_assert!(numbers.is_sorted());
        let mut covered = vec![0.0; sources.len()];
        for (piece, triangle) in triangles(&decal).into_iter().enumerate() {
            let source = numbers[piece * 3][0] as usize;
            covered[source] += area_vector(triangle).dot(area_vector(sources[source]).normalize());
        }
        let side = f64::from(side);
        for (source, covered) in sources.iter().zip(covered) {
            let expected = clipped_area(source.map(|corner| turn.inverse() * (corner - centre)), side / 2.0);
            prop_assert!((covered - expected).abs() < 1e-5 * side * side, "{covered} is not {expected}");
        }
        let [uvs, weights] = [UV, BARYCENTRIC].map(|name| decal.attribute(name).unwrap().to_packed());
        prop_assert!(uvs.iter().all(|value| (0.0..=1.0).contains(value)));
        for (vertex, position) in triangles(&decal).into_iter().flatten().enumerate() {
            let corners = sources[numbers[vertex][0] as usize];
            let blend: DVec3 = (0..3).map(|side| corners[side] * f64::from(weights[vertex * 3 + side])).sum();
            prop_assert!(blend.distance(position) < 1e-6 * corners.map(DVec3::length).iter().sum::<f64>());
            let uv = (turn.inverse() * (position - centre)).truncate() / side + 0.5;
            prop_assert!(uv.distance(Vec2::from_slice(&uvs[vertex * 2..]).as_dvec2()) < 2e-5);
        }
    }

    #[test]
    fn neighbours_meet_with_no_crack(at in [-0.4..0.4f64, -0.4..0.4], side in 0.05..0.6f32, is_even: bool, is_placed: bool) {
        let mesh = if is_even { hills(24) } else { uneven() };
        let placing = if is_placed { DMat4::from_rotation_z(1.0) * DMat4::from_scale(DVec3::new(-1.5, 2.0, 0.5)) } else { DMat4::IDENTITY };
        let projector = Projector::new(DVec2::from(at).extend(0.0), meters(side), meters(side / 4.0), meters(3.0));
        assert_no_cracks(&cut(&mesh, projector.orientation(askew()).mesh_to_world(placing), both_sides()));
    }
}

#[test]
fn a_box_on_the_lines_of_a_grid_makes_no_slivers() {
    let decal = cut(&sheet(8, |at| at), cube([0.0; 3], 1.0), Default::default());
    assert_eq!(decal.triangle_count(), 32);
    assert_area(&decal, 1.0);
}

#[test]
fn a_bullet_hole_on_a_vast_floor_is_exact() {
    for reach in [1e2, 1e4, 1e7] {
        let projector = cube([0.01, 0.02, 0.25], 0.05).orientation(DQuat::from_rotation_z(0.4));
        let decal = cut(&sheet(1, |at| (at * reach).with_z(0.25)), projector, Default::default());
        assert_area(&decal, 0.0025);
        assert_no_cracks(&decal);
        assert!(items::<3>(&decal, POSITION).iter().all(|position| position[2] == 0.25));
    }
}

#[test]
fn texture_coordinates_keep_their_precision_far_from_the_origin() {
    let near = sheet(8, |at| at);
    let shift = DVec3::new(65536.0, -32768.0, 16384.0);
    let stamp = |at: DVec3| cube((at + DVec3::new(0.013, 0.027, 0.0)).into(), 0.7).orientation(askew());
    let expected = items::<2>(&cut(&near, stamp(DVec3::ZERO), Default::default()), UV);
    let placed = stamp(shift * 100.0).mesh_to_world(DMat4::from_translation(shift * 100.0));
    for decal in
        [cut(&sheet(8, |at| at + shift), stamp(shift), Default::default()), cut(&near, placed, Default::default())]
    {
        let uvs = items::<2>(&decal, UV);
        assert_eq!(uvs.len(), expected.len());
        assert!(uvs.iter().zip(&expected).all(|(&uv, &expected)| Vec2::from(uv).distance(expected.into()) < 1e-6));
    }
}

#[test]
fn triangles_that_are_not_finite_are_dropped() {
    for bad in [f32::NAN, f32::INFINITY] {
        let mesh = mesh_of(&[[0.0; 3], [1.0, 0.0, 0.0], [0.0, 1.0, 0.0], [bad, 0.0, 0.0]], &[0, 3, 2, 0, 1, 2]);
        assert_area(&cut(&mesh, cube([0.0; 3], 4.0), both_sides()), 0.5);
    }
}

/// The integrals over a surface of 1, and of each number that its corners have.
fn integrals(positions: &[f32], normals: &[f32], uvs: &[f32]) -> [f64; 9] {
    let mut sums = [0.0; 9];
    for corner in 0..positions.len() / 3 {
        let triangle = [0, 3, 6].map(|at| Vec3::from_slice(&positions[corner / 3 * 9 + at..]).as_dvec3());
        let values =
            [&[1.0], &positions[corner * 3..][..3], &normals[corner * 3..][..3], &uvs[corner * 2..][..2]].concat();
        sums.iter_mut()
            .zip(values)
            .for_each(|(sum, value)| *sum += f64::from(value) * area_vector(triangle).length() / 3.0);
    }
    sums
}

#[test]
fn three_js_covers_the_same_surface() {
    let numbers = |array: &Value| serde_json::from_value::<Vec<f64>>(array.clone()).unwrap();
    let floats = |array: &Value| numbers(array).into_iter().map(|number| number as f32).collect::<Vec<_>>();
    let cases: Vec<Value> = serde_json::from_str(include_str!("../fixtures/kernels.json")).unwrap();
    assert!(cases.len() > 1);
    for case in cases {
        let vertices = floats(&case["vertices"]);
        let field = |first: usize| {
            vertices.chunks(8).map(|vertex| Vec3::from_slice(&vertex[first..]).into()).collect::<Vec<_>>()
        };
        let mut mesh = mesh_of(&field(0), &serde_json::from_value::<Vec<u32>>(case["indices"].clone()).unwrap());
        mesh.set_attribute(NORMAL, attribute(&field(3)));
        let theirs = &case["decal"];
        let [width, height, depth] = Vec3::from_slice(&floats(&theirs["size"])).to_array().map(meters);
        let projector = Projector::new(DVec3::from_slice(&numbers(&theirs["at"])), width, height, depth)
            .orientation(DQuat::from_slice(&numbers(&theirs["orientation"])))
            .mesh_to_world(DMat4::from_cols_slice(&numbers(&theirs["matrix"])));
        let decal = cut(&mesh, projector, both_sides());
        let [positions, normals, uvs] = [POSITION, NORMAL, UV].map(|name| decal.attribute(name).unwrap().to_packed());
        let expected = integrals(&floats(&theirs["position"]), &floats(&theirs["normal"]), &floats(&theirs["uv"]));
        assert!(expected[0] > 0.0 && positions.len() <= floats(&theirs["position"]).len());
        for (ours, theirs) in integrals(&positions, &normals, &uvs).into_iter().zip(expected) {
            assert!((ours - theirs).abs() < 2e-5 * expected[0], "{ours} is not {theirs}");
        }
    }
}
