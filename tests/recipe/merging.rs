//! Merging parts, and dropping what no material reads.

use meshlane::Context;
use meshlane::builder::Cuboid;
use meshlane::geometry::{MorphTarget, POSITION};
use meshlane::glam::{Mat4, Vec3};
use meshlane::io::{FileFormat, Model};
use meshlane::recipe::Recipe;
use serde_json::{Value, json};

use crate::meshes::*;

/// A cube's glTF, with these nodes, which draw it as mesh 0 and 1 in one material and as mesh 2 in another.
fn scene(nodes: Value, animated: Option<usize>) -> Model {
    let cube = positions_only(Cuboid::new().build().unwrap().to_non_indexed().unwrap());
    let floats = [cube.attribute(POSITION).unwrap().to_packed(), vec![0.0, 1.0, 0.0, 0.0, 0.0, 5.0, 0.0, 0.0]].concat();
    let bytes = Vec::from_iter(floats.into_iter().flat_map(f32::to_le_bytes));
    let uri = format!("data:;base64,{}", base64::Engine::encode(&base64::prelude::BASE64_STANDARD, &bytes));
    let mut document = json!({
        "asset": {"version": "2.0"}, "scene": 0, "scenes": [{"nodes": Vec::from_iter(0..nodes.as_array().unwrap().len())}],
        "nodes": nodes, "materials": [{"name": "stone"}, {"name": "wood", "doubleSided": true}],
        "meshes": ([0, 0, 1].map(|material| json!({"primitives": [{"attributes": {"POSITION": 0}, "material": material}]}))),
        "buffers": [{"uri": uri, "byteLength": bytes.len()}], "bufferViews": [{"buffer": 0, "byteLength": bytes.len()}],
        "accessors": [
            {"bufferView": 0, "componentType": 5126, "type": "VEC3", "count": 36, "min": ([-0.5; 3]), "max": ([0.5; 3])},
            {"bufferView": 0, "byteOffset": 432, "componentType": 5126, "type": "SCALAR", "count": 2, "min": [0], "max": [1]},
            {"bufferView": 0, "byteOffset": 440, "componentType": 5126, "type": "VEC3", "count": 2},
        ],
    });
    if let Some(node) = animated {
        let channel = json!({"sampler": 0, "target": {"node": node, "path": "translation"}});
        document["animations"] = json!([{"samplers": [{"input": 1, "output": 2}], "channels": [channel]}]);
    }
    Model::from_bytes(document.to_string().as_bytes(), FileFormat::Gltf, None).unwrap()
}

#[test]
fn still_parts_of_one_material_become_one_draw_and_moving_ones_stay() {
    let nodes = json!([
        {"mesh": 0, "translation": [2, 0, 0]}, {"mesh": 0, "translation": [4, 0, 0], "scale": [-1, 2, 1]},
        {"mesh": 1, "translation": [6, 0, 0]}, {"mesh": 2, "translation": [0, 3, 0]},
    ]);
    for (animated, draws) in [(None, 2), (Some(2), 3)] {
        let mut model = scene(nodes.clone(), animated);
        let before = model.summary().unwrap();
        run(&Recipe::default().merge(true), &mut model);
        let written = Model::from_bytes(&model.to_bytes(FileFormat::Glb).unwrap().0, FileFormat::Glb, None).unwrap();
        for model in [model, written] {
            let after = model.summary().unwrap();
            assert_eq!((model.placed_parts().len(), after.triangles, after.bounds), (draws, 48, before.bounds));
            assert!((after.area - before.area).abs() < 1e-4);
            assert_eq!(model.diagnose(&mut Context::new()).unwrap().inside_out_shells, 0);
        }
    }
}

#[test]
fn a_part_with_morph_targets_is_not_merged() {
    let mut face = sheet([2, 2], flat);
    face.add_morph_target(MorphTarget::new(face.attribute(POSITION).unwrap().clone())).unwrap();
    let tiles = [1.0, 2.0].map(|z| moved(sheet([2, 2], flat), Mat4::from_translation(Vec3::Z * z)));
    let mut model = model_of(tiles.into_iter().chain([face]));
    run(&Recipe::default().merge(true), &mut model);
    assert_eq!(
        [0, 1].map(|number| (part(&model, number).triangle_count(), part(&model, number).morph_targets().len())),
        [(8, 1), (16, 0)]
    );
}

#[test]
fn unread_attributes_go_only_when_that_is_asked_for() {
    let names = |recipe: &Recipe| {
        let mut model = model_of([sheet([2, 2], flat)]);
        run(recipe, &mut model);
        Vec::from_iter(part(&model, 0).attributes().iter().map(|entry| entry.0.to_owned()))
    };
    assert_eq!(names(&Recipe::default()), ["position", "uv", "normal", "tangent"]);
    assert_eq!(names(&Recipe::default().drop_unused(true)), ["position", "normal"]);
}
