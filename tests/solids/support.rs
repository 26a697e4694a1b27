//! Inputs and measures that the tests share.

use std::collections::HashMap;
use std::fmt::Debug;
use std::sync::LazyLock;

use meshlane::ErrorKind;
use meshlane::buffer::Attribute;
use meshlane::geometry::{Geometry, POSITION};
use meshlane::glam::{DVec3, Vec3};
use meshlane::math::Ray;
use proptest::test_runner::{Config, RngSeed};
use serde_json::Value;

/// What `tests/oracle/solids.js` wrote.
pub static THREE: LazyLock<Value> =
    LazyLock::new(|| serde_json::from_str(include_str!("../fixtures/solids.json")).unwrap());

pub fn numbers(array: &Value) -> Vec<f32> {
    array.as_array().unwrap().iter().map(|value| value.as_f64().unwrap() as f32).collect()
}

pub fn seeded(cases: u32) -> Config {
    Config { cases, failure_persistence: None, rng_seed: RngSeed::Fixed(4), ..Config::default() }
}

/// Points in the cube from -1 to 1, the same as the oracle's.
pub fn scattered(count: usize, mut seed: u32) -> Vec<Vec3> {
    let mut next = || {
        seed = seed.wrapping_mul(1664525).wrapping_add(1013904223);
        (seed >> 8) as f32 / (1 << 23) as f32 - 1.0
    };
    (0..count).map(|_| Vec3::new(next(), next(), next())).collect()
}

/// The 27 points of {-1, 0, 1} cubed, each twice.
pub fn lattice() -> Vec<Vec3> {
    (0..54).map(|at| Vec3::from([at % 3, at / 3 % 3, at / 9 % 3].map(|step| step as f32 - 1.0))).collect()
}

/// The oracle's rays, with directions that are not unit length.
pub fn rays() -> impl Iterator<Item = Ray> {
    scattered(24, 4).into_iter().zip(scattered(24, 5)).map(|(from, to)| Ray::new(from * 4.0, to - from * 4.0))
}

pub fn attribute(values: &[f32], components: usize) -> Attribute {
    Attribute::from_packed(values, components).unwrap()
}

pub fn from_positions(positions: &[f32]) -> Geometry {
    let mut geometry = Geometry::new();
    geometry.set_attribute(POSITION, attribute(positions, 3));
    geometry
}

pub const TRIANGLE: [f32; 9] = [0.0, 0.0, 0.0, 1.0, 0.0, 0.0, 0.0, 1.0, 0.0];

pub fn packed(geometry: &Geometry, name: &str) -> Vec<f32> {
    geometry.attribute(name).unwrap().to_packed()
}

pub fn vectors(geometry: &Geometry, name: &str) -> Vec<Vec3> {
    packed(geometry, name).chunks(3).map(Vec3::from_slice).collect()
}

fn corners(geometry: &Geometry) -> Vec<[DVec3; 3]> {
    let positions = vectors(geometry, POSITION);
    geometry.triangles().map(|triangle| triangle.map(|vertex| positions[vertex as usize].as_dvec3())).collect()
}

pub fn area(geometry: &Geometry) -> f64 {
    corners(geometry).iter().map(|&[a, b, c]| (b - a).cross(c - a).length() / 2.0).sum()
}

/// Positive when the faces wind outwards.
pub fn volume(geometry: &Geometry) -> f64 {
    corners(geometry).iter().map(|&[a, b, c]| a.dot(b.cross(c)) / 6.0).sum()
}

/// Whether every edge is run along as often one way as the other, with positions compared exactly.
pub fn is_closed(geometry: &Geometry) -> bool {
    let mut balance = HashMap::new();
    for triangle in corners(geometry) {
        let [a, b, c] = triangle.map(|corner| (corner + 0.0).to_array().map(f64::to_bits));
        for (from, to) in [(a, b), (b, c), (c, a)] {
            *balance.entry((from.min(to), from.max(to))).or_insert(0) += from.cmp(&to) as i32;
        }
    }
    !balance.is_empty() && balance.values().all(|&runs| runs == 0)
}

#[track_caller]
pub fn assert_close(found: f64, expected: f64, relative: f64) {
    assert!((found - expected).abs() <= relative * expected.abs(), "{found} is not {expected}");
}

#[track_caller]
pub fn assert_refused<T: Debug>(result: meshlane::Result<T>, kind: ErrorKind, words: &str) {
    let error = result.expect_err(words);
    assert!(error.kind() == kind && error.to_string().contains(words), "{:?}: {error}", error.kind());
}
