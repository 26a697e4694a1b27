//! Documents that several tests start from, and ways to look into what is written.

use base64::Engine;
use base64::prelude::BASE64_STANDARD;
use meshlane::Context;
use meshlane::geometry::POSITION;
use meshlane::glam::DVec3;
use meshlane::io::FileFormat::{Glb, Gltf};
use meshlane::io::{Model, encode_png};
use meshlane::recipe::Recipe;
use meshlane::scene::Image;
use serde_json::{Value, json};

use crate::document::{Document, SQUARE};
use crate::support::*;

pub fn data_uri(bytes: &[u8]) -> String {
    format!("data:application/octet-stream;base64,{}", BASE64_STANDARD.encode(bytes))
}

pub fn png(pixel: [u8; 4]) -> Vec<u8> {
    encode_png(&Image::new(1, 1, pixel.to_vec()).unwrap()).unwrap()
}

pub fn value(text: impl AsRef<[u8]>) -> Value {
    serde_json::from_slice(text.as_ref()).unwrap()
}

pub fn written(model: &Model) -> Value {
    value(model.to_bytes(Gltf).unwrap().0)
}

pub fn buffer(document: &Value) -> Vec<u8> {
    BASE64_STANDARD.decode(document["buffers"][0]["uri"].as_str().unwrap().split_once(',').unwrap().1).unwrap()
}

pub fn number(value: &Value) -> usize {
    value.as_u64().unwrap() as usize
}

pub fn count(list: &Value) -> usize {
    list.as_array().map_or(0, Vec::len)
}

pub fn view_bytes(document: &Value, view: &Value) -> Vec<u8> {
    let view = &document["bufferViews"][number(view)];
    buffer(document)[number(&view["byteOffset"])..][..number(&view["byteLength"])].to_vec()
}

pub fn holds(bytes: &[u8], part: &[u8]) -> bool {
    bytes.windows(part.len()).any(|window| window == part)
}

/// A square with texture coordinates, as a primitive of `file`.
pub fn square(file: &mut Document) -> Value {
    let uvs = file.floats(&[0.0, 1.0, 1.0, 1.0, 1.0, 0.0, 0.0, 0.0], 2);
    json!({"attributes": {"POSITION": file.floats(&SQUARE, 3), "TEXCOORD_0": uvs}, "indices": file.shorts(&[0, 1, 2, 0, 2, 3], 1)})
}

/// The square with material 0, and these members.
pub fn dressed(mut members: Value) -> String {
    let mut file = Document::default();
    let mut primitive = square(&mut file);
    primitive["material"] = 0.into();
    members["meshes"] = json!([{"primitives": [primitive]}]);
    file.finish(members)
}

/// A wavy sheet of `side` by `side` vertices, one metre wide, with normals.
pub fn sheet(file: &mut Document, side: usize) -> Value {
    let along = |at: usize| at as f32 / (side - 1) as f32;
    let point = |at: usize| {
        [along(at % side), along(at / side), 0.03 * (7.0 * along(at % side) + 3.0 * along(at / side)).sin()]
    };
    let positions: Vec<_> = (0..side * side).flat_map(point).collect();
    let quads = (0..side * (side - 1)).filter(|at| at % side < side - 1);
    let indices: Vec<_> =
        quads.flat_map(|at| [0, 1, side + 1, 0, side + 1, side].map(|step| (at + step) as u16)).collect();
    let normals = file.floats(&[0.0, 0.0, 1.0].repeat(side * side), 3);
    json!({"attributes": {"POSITION": file.floats(&positions, 3), "NORMAL": normals}, "indices": file.shorts(&indices, 1)})
}

/// Cooked with quantization, written and read again, with the error that was reported.
pub fn quantized(model: &Model, compress: bool) -> (Model, f64) {
    let mut model = model.clone();
    let report = Recipe::default().quantize(true).compress(compress).run(&mut Context::new(), &mut model).unwrap();
    (parse(model.to_bytes(Glb).unwrap().0, Glb), report.quantization_error.unwrap().value().into())
}

/// For each placed part, its vertices in the world.
pub fn points(model: &Model) -> Vec<Vec<DVec3>> {
    let placed = model.placed_parts().into_iter().map(|(part, world)| {
        let positions = model.parts()[part].geometry().attribute(POSITION).unwrap();
        (0..positions.len()).map(|vertex| world.transform_point3(positions.vec3(vertex).unwrap().into())).collect()
    });
    placed.collect()
}

pub fn nearest(points: &[DVec3], point: DVec3) -> DVec3 {
    *points.iter().min_by(|a, b| a.distance(point).total_cmp(&b.distance(point))).unwrap()
}
