//! What only another format's reader can put in a model.

use glam::{DMat4, DVec3};
use serde_json::{Value, json};

use crate::model::data::{ModelNode, NodeExtras};
use crate::model::{FileFormat, Model};

#[test]
fn hidden_meshes_lie_outside_the_scene_and_cameras_lights_and_properties_are_written() {
    let mut model = Model::from_bytes(b"v 0 0 0\nv 1 0 0\nv 0 1 0\nf 1 2 3", FileFormat::Obj, None).unwrap();
    let camera = json!({"type": "perspective", "perspective": {"yfov": 1.0, "znear": 0.1}});
    let light = json!({"type": "point"});
    let user_properties = [("team".to_owned(), json!("red"))].into_iter().collect();
    model.nodes[0].extras =
        Some(NodeExtras { camera: Some(camera.clone()), light: Some(light.clone()), user_properties }.into());
    let matrix = DMat4::from_translation(DVec3::X * 5.0);
    model.nodes.push(ModelNode { matrix, is_hidden: true, ..ModelNode::default() });
    model.nodes.push(ModelNode {
        name: "collider".into(),
        parent: Some(1),
        matrix,
        parts: vec![0],
        ..ModelNode::default()
    });

    let document: Value = serde_json::from_slice(&model.to_bytes(FileFormat::Gltf).unwrap().0).unwrap();
    let [shown, hidden, below, outside] = &document["nodes"].as_array().unwrap()[..] else { panic!("{document}") };
    assert_eq!(document["scenes"], json!([{"nodes": [0, 1]}]));
    assert_eq!(hidden["extensions"], json!({"KHR_node_visibility": {"visible": false}}));
    assert!(below["mesh"].is_null() && below["children"].is_null());
    assert_eq!(
        [&outside["name"], &outside["mesh"], &outside["translation"][0]],
        [&json!("collider"), &json!(0), &json!(10.0)]
    );

    assert_eq!(
        [&document["cameras"][0], &document["extensions"]["KHR_lights_punctual"]["lights"][0]],
        [&camera, &light]
    );
    assert_eq!([&shown["camera"], &shown["extensions"]["KHR_lights_punctual"]["light"]], [0, 0]);
    assert_eq!(shown["extras"], json!({"team": "red"}));
    assert_eq!(document["extensionsUsed"], json!(["KHR_node_visibility", "KHR_lights_punctual"]));
}
