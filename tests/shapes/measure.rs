//! Inputs and measurements that the tests share.

use std::collections::HashMap;
use std::fmt::Debug;

use meshlane::curve::{Font, Glyph, Path};
use meshlane::geometry::Geometry;
use meshlane::glam::{DVec3, Vec3};
use meshlane::{ErrorKind, Result};

/// `[a, b] x [c, d]`.
pub fn rectangle([a, b]: [f64; 2], [c, d]: [f64; 2], clockwise: bool) -> Path {
    Path::polygon(if clockwise { [[a, c], [a, d], [b, d], [b, c]] } else { [[a, c], [b, c], [b, d], [a, d]] })
}

pub fn square(low: f64, high: f64) -> Path {
    rectangle([low, high], [low, high], false)
}

/// A font of one unit an em, whose only glyph is `x`.
pub fn font_of(contours: impl IntoIterator<Item = Path>) -> Font {
    let mut font = Font::new(1.0, 20.0).unwrap();
    font.set_glyph('x', Glyph::new(20.0, contours));
    font
}

pub fn triangles(geometry: &Geometry) -> Vec<[DVec3; 3]> {
    let positions = geometry.attribute("position").unwrap().to_packed();
    let position = |vertex: u32| Vec3::from_slice(&positions[vertex as usize * 3..]).as_dvec3();
    geometry.triangles().map(|corners| corners.map(position)).collect()
}

/// The normal, as long as the area.
pub fn area_vector([a, b, c]: [DVec3; 3]) -> DVec3 {
    (b - a).cross(c - a) / 2.0
}

pub fn area(geometry: &Geometry) -> f64 {
    triangles(geometry).into_iter().map(|triangle| area_vector(triangle).length()).sum()
}

/// The area of the triangles that face +z.
pub fn cap_area(geometry: &Geometry) -> f64 {
    triangles(geometry).into_iter().map(area_vector).filter(|a| a.x == 0.0 && a.y == 0.0).map(|a| a.z.max(0.0)).sum()
}

pub fn volume(geometry: &Geometry) -> f64 {
    triangles(geometry).into_iter().map(|triangle| triangle[0].dot(area_vector(triangle)) / 3.0).sum()
}

/// Checks that each edge is run as often one way as the other, and returns the most triangles on one edge.
#[track_caller]
pub fn assert_closed(geometry: &Geometry) -> usize {
    let mut runs = HashMap::new();
    for triangle in triangles(geometry) {
        let [a, b, c] = triangle.map(|corner| (corner + 0.0).to_array().map(f64::to_bits));
        [(a, b), (b, c), (c, a)].into_iter().for_each(|edge| *runs.entry(edge).or_insert(0) += 1);
    }
    for (&(from, to), count) in &runs {
        assert_eq!(runs.get(&(to, from)), Some(count), "an edge from {:?} is open", from.map(f64::from_bits));
    }
    2 * runs.into_values().max().unwrap()
}

#[track_caller]
pub fn assert_near(value: f64, expected: f64) {
    assert!((value - expected).abs() <= 1e-5 * expected.abs().max(1.0), "{value} is not {expected}");
}

#[track_caller]
pub fn assert_refused(result: Result<impl Debug>, kind: ErrorKind, words: &str) {
    let error = result.map(drop).expect_err(words);
    assert!(error.kind() == kind && error.to_string().contains(words), "{error:?} is not {kind:?} with {words:?}");
}
