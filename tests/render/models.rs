//! Models in scenes.

use base64::Engine;
use meshlane::io::{Model, encode_png};
use meshlane::units::Duration;
use serde_json::{Value, json};

use crate::support::*;

/// A roof of two triangles with no normals, skinned to node 1, whose clip moves it one to the right in a second.
fn roof(change: impl FnOnce(&mut Value)) -> Model {
    let floats: [&[f32]; 4] = [
        &[0.0, -0.5, 0.4, 0.0, 0.5, 0.4, -0.5, 0.0, 0.0, 0.5, 0.0, 0.0],
        &[1.0, 0.0, 0.0, 0.0].repeat(4),
        &[0.0, 1.0],
        &[0.0, 0.0, 0.0, 1.0, 0.0, 0.0],
    ];
    let mut bytes = Vec::from_iter(floats.concat().into_iter().flat_map(f32::to_le_bytes));
    bytes.extend([0; 16].into_iter().chain([0, 1, 2, 1, 0, 3]));
    let uri = |kind, bytes: &[u8]| format!("data:{kind};base64,{}", base64::prelude::BASE64_STANDARD.encode(bytes));
    let accessor = |offset, count, kind, component| json!({"bufferView": 0, "byteOffset": offset, "count": count, "type": kind, "componentType": component});
    let mut document = json!({
        "asset": {"version": "2.0"},
        "buffers": [{"byteLength": bytes.len(), "uri": uri("application/octet-stream", &bytes)}],
        "bufferViews": [{"buffer": 0, "byteLength": bytes.len()}],
        "accessors": [
            accessor(0, 4, "VEC3", 5126), accessor(48, 4, "VEC4", 5126), accessor(112, 2, "SCALAR", 5126),
            accessor(120, 2, "VEC3", 5126), accessor(144, 4, "VEC4", 5121), accessor(160, 6, "SCALAR", 5121),
        ],
        "images": [{"uri": uri("image/png", &encode_png(&Image::new(1, 1, GREEN.into()).unwrap()).unwrap())}],
        "textures": [{"source": 0}],
        "materials": [{
            "pbrMetallicRoughness": {"baseColorTexture": {"index": 0}},
            "emissiveFactor": [1, 0, 1],
            "extensions": {"KHR_materials_unlit": {}},
        }],
        "meshes": [{"primitives": [{"attributes": {"POSITION": 0, "WEIGHTS_0": 1, "JOINTS_0": 4}, "indices": 5, "material": 0}]}],
        "skins": [{"joints": [1]}],
        "nodes": [{"children": [2]}, {}, {"mesh": 0, "skin": 0}],
        "scenes": [{"nodes": [0, 1]}],
        "animations": [{
            "samplers": [{"input": 2, "output": 3}],
            "channels": [{"sampler": 0, "target": {"node": 1, "path": "translation"}}],
        }],
    });
    change(&mut document);
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("roof.gltf");
    std::fs::write(&path, document.to_string()).unwrap();
    Model::read(path).unwrap()
}

#[test]
fn copies_of_a_model_are_one_draw_that_the_gpu_poses_and_unlit_does_not_glow() {
    let renderer = &mut Validated::new();
    let model = roof(|_| {});
    let mut scene = Scene::new();
    let mut players = [0.5, -0.5].map(|y| {
        let place = scene.add(Node::default().at(vec3(-0.5, y, 0.0)));
        model.add_to(&mut scene, place).unwrap().0
    });
    assert_quarters(&renderer.picture(&scene), [GREEN, CLEAR, GREEN, CLEAR]);
    players[1].show(&mut scene, 0, Duration::from_value(1.0)).unwrap();
    let image = renderer.picture(&scene);
    assert_quarters(&image, [GREEN, CLEAR, CLEAR, GREEN]);
    assert_eq!((renderer.stats().draws, renderer.stats().uploaded_bytes), (1, 2 * 48));
    assert_eq!(differing(&renderer.picture(&Model::from_scene(&scene).to_scene().unwrap().0), &image), 0);
}

#[test]
fn a_part_without_normals_is_flat() {
    let (mut scene, _) = roof(|_| {}).to_scene().unwrap();
    let meshes = scene.nodes_mut().filter_map(|node| node.mesh.as_mut());
    meshes.for_each(|mesh| mesh.materials = Material::new(Shading::Normals, Color::WHITE).into());
    let image = Validated::new().picture(&scene);
    assert_eq!([[48, 128, 227, 255], [207, 128, 227, 255]].map(|pixel| count(&image, pixel) > 230), [true; 2]);
}

#[test]
fn what_is_below_a_hidden_node_is_not_drawn_whether_or_not_it_is_skinned() {
    let renderer = &mut Validated::new();
    for is_skinned in [true, false] {
        let model = roof(|document| {
            document["nodes"][0]["extensions"] = json!({"KHR_node_visibility": {"visible": false}});
            document["nodes"][2].as_object_mut().unwrap().retain(|key, _| is_skinned || key != "skin");
        });
        let (scene, _) = model.to_scene().unwrap();
        assert_eq!((scene.meshes().count(), count(&renderer.picture(&scene), CLEAR)), (1, 4096));
    }
}
