//! Inputs, and ways to look at results.

use meshlane::Context;
use meshlane::buffer::Attribute;
use meshlane::geometry::{Geometry, POSITION, UV};
use meshlane::glam::{Mat4, Vec3, Vec4};
use meshlane::io::{FileFormat, Model};
use meshlane::recipe::{Recipe, Report};

pub fn attribute(vectors: impl IntoIterator<Item = Vec3>) -> Attribute {
    Attribute::from_packed(&Vec::from_iter(vectors.into_iter().flat_map(|vector| vector.to_array())), 3).unwrap()
}

pub fn vectors(geometry: &Geometry, name: &str) -> Vec<Vec3> {
    vectors_of(geometry.attribute(name).unwrap_or_else(|| panic!("there is no {name}")))
}

pub fn vectors_of(attribute: &Attribute) -> Vec<Vec3> {
    attribute.to_packed().chunks(attribute.components()).map(Vec3::from_slice).collect()
}

pub fn tangents(geometry: &Geometry) -> Vec<Vec4> {
    geometry.attribute("tangent").unwrap().to_packed().chunks(4).map(Vec4::from_slice).collect()
}

/// The same numbers from -1 to 1 in every run.
pub fn noise(seed: usize) -> Vec3 {
    let hash = (seed as u64 + 1).wrapping_mul(0x9e37_79b9_7f4a_7c15);
    let hash = (hash ^ hash >> 31).wrapping_mul(0xbf58_476d_1ce4_e5b9);
    Vec3::from([16, 32, 48].map(|shift| f32::from((hash >> shift) as i16) / 32768.0))
}

/// A sheet of cells, with `at` of each vertex's texture coordinates as its position.
pub fn sheet([columns, rows]: [u32; 2], at: impl Fn(f32, f32) -> Vec3) -> Geometry {
    let uvs =
        (0..=rows).flat_map(|row| (0..=columns).map(move |at| [at as f32 / columns as f32, row as f32 / rows as f32]));
    let uvs = Vec::from_iter(uvs);
    let firsts = (0..rows).flat_map(|row| (0..columns).map(move |column| row * (columns + 1) + column));
    let mut sheet = Geometry::new();
    sheet.set_attribute(POSITION, attribute(uvs.iter().map(|&[u, v]| at(u, v))));
    sheet.set_attribute(UV, Attribute::from_packed(uvs.as_flattened(), 2).unwrap());
    sheet.set_index(Vec::from_iter(
        firsts.flat_map(|at| [0, 1, columns + 2, 0, columns + 2, columns + 1].map(|by| at + by)),
    ));
    sheet
}

pub fn flat(u: f32, v: f32) -> Vec3 {
    Vec3::new(u, v, 0.0)
}

pub fn hills(x: f32, y: f32) -> Vec3 {
    Vec3::new(x, y, 0.1 * (5.0 * x).sin() * (7.0 * y).cos())
}

pub fn moved(mut geometry: Geometry, matrix: Mat4) -> Geometry {
    geometry.transform(&mut Context::new(), &matrix).unwrap();
    geometry
}

pub fn positions_only(mut geometry: Geometry) -> Geometry {
    geometry.retain_attributes(|_| false);
    geometry
}

pub fn obj(text: &str) -> Model {
    Model::from_bytes(text.as_bytes(), FileFormat::Obj, None).unwrap()
}

pub fn model_of(geometries: impl IntoIterator<Item = Geometry>) -> Model {
    let mut model = Model::default();
    geometries.into_iter().for_each(|geometry| model.add("", geometry, None));
    model
}

pub fn part(model: &Model, number: usize) -> &Geometry {
    model.parts()[number].geometry()
}

pub fn prepared(recipe: &Recipe, mut geometry: Geometry) -> (Geometry, Report) {
    let report = recipe.run_on_geometry(&mut Context::new(), &mut geometry).unwrap();
    (geometry, report)
}

pub fn run(recipe: &Recipe, model: &mut Model) -> Report {
    recipe.run(&mut Context::new(), model).unwrap()
}

pub fn area(geometry: &Geometry) -> f64 {
    Model::from(geometry.clone()).summary().unwrap().area
}
