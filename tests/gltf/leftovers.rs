//! Only data that something reads is written.

use meshlane::io::FileFormat::Gltf;
use serde_json::{Value, json};

use crate::build::*;
use crate::document::{Document, SQUARE};
use crate::support::*;

const MARK: f32 = 1234.567;

fn tagged(tag: Value) -> Value {
    json!({"extensionsUsed": ["ACME_tag"], "nodes": [{"mesh": 0, "extensions": {"ACME_tag": tag}}]})
}

#[test]
fn a_foreign_extension_does_not_keep_the_old_mesh_but_still_names_its_own_data() {
    let folder = Folder::new();
    let cooked = |tag: &dyn Fn(usize) -> Option<Value>| {
        let mut file = Document::default();
        let primitive = sheet(&mut file, 24);
        let own = file.floats(&[MARK; 3], 1);
        let mut members = tag(own).map_or(json!({}), tagged);
        members["meshes"] = json!([{"primitives": [primitive]}]);
        folder.save("a.gltf", file.finish(members));
        folder.run("cook a.gltf -o b.gltf --simplify 0.05");
        folder.json("b.gltf")
    };
    let plain = buffer(&cooked(&|_| None));
    assert!(plain.len() < 3000 && !holds(&plain, &MARK.to_le_bytes()));
    assert_eq!(buffer(&cooked(&|_| Some(json!({"label": "door", "level": 1})))), plain);
    for key in ["bufferView", "accessor", "values"] {
        let document = cooked(&|own| Some(json!({key: own})));
        let named = &document["nodes"][0]["extensions"]["ACME_tag"][key];
        let view = if key == "accessor" { &document["accessors"][number(named)]["bufferView"] } else { named };
        assert_eq!(view_bytes(&document, view), MARK.to_le_bytes().repeat(3), "{key}");
        assert!(buffer(&document).len() < plain.len() + 40);
    }
}

#[test]
fn a_dropped_attribute_goes_from_an_interleaved_view_with_or_without_an_extension() {
    let records: Vec<_> = SQUARE[..9].chunks(3).flat_map(|point| [point[0], point[1], point[2], MARK]).collect();
    let accessors = json!([
        {"bufferView": 0, "componentType": 5126, "type": "VEC3", "count": 3},
        {"bufferView": 0, "byteOffset": 12, "componentType": 5126, "type": "SCALAR", "count": 3},
    ]);
    let bytes: Vec<_> = records.iter().flat_map(|value| value.to_le_bytes()).collect();
    let folder = Folder::new();
    for members in [json!({}), tagged(json!({"label": "door"}))] {
        let mut document = gltf(&bytes, json!({"attributes": {"POSITION": 0, "_SECRET": 1}}), accessors.clone());
        document["bufferViews"][0]["byteStride"] = 16.into();
        members.as_object().unwrap().iter().for_each(|(key, value)| document[key] = value.clone());
        folder.save("a.gltf", document.to_string());
        assert_eq!(buffer(&written(&folder.model("a.gltf"))), bytes);
        folder.run("process a.gltf -o b.glb --keep position");
        assert!(!holds(&folder.bytes("b.glb"), &MARK.to_le_bytes()));
        assert_eq!(corners(first(&folder.model("b.glb")), "position"), SQUARE[..9]);
    }
}

#[test]
fn text_in_a_buffer_is_not_copied() {
    const TEXT: &[u8] = b"these are private notes and no mesh.";
    let triangle = buffer(&gltf_triangle());
    let whole = json!({"buffer": 0, "byteLength": 72});
    let [mesh, text] = [0, 36].map(|start| json!({"buffer": 0, "byteOffset": start, "byteLength": 36}));
    let unread = json!({"bufferView": 1, "componentType": 5121, "type": "SCALAR", "count": 36});
    let cases = [
        (json!([whole]), None, json!([])),
        (json!([mesh, text]), None, json!([])),
        (json!([mesh, text]), Some(unread), json!([])),
        (json!([mesh, text]), None, json!([{"bufferView": 1, "mimeType": "image/png"}])),
    ];
    for (views, accessor, images) in cases {
        let mut document = gltf_triangle();
        document["buffers"] = json!([{"byteLength": 72, "uri": data_uri(&[&triangle, TEXT].concat())}]);
        document["bufferViews"] = views;
        document["images"] = images;
        document["accessors"].as_array_mut().unwrap().extend(accessor);
        let bytes = buffer(&written(&parse(document.to_string(), Gltf)));
        assert!(holds(&bytes, &triangle) && !holds(&bytes, &TEXT[..8]), "{document}");
    }
}

#[test]
fn a_buffer_outside_the_models_folder_is_refused() {
    let folder = Folder::new();
    let mut document = gltf_triangle();
    folder.save("private/notes.txt", buffer(&document));
    document["buffers"][0]["uri"] = "../private/notes.txt".into();
    folder.save("model/a.gltf", document.to_string());
    assert_has(&folder.exits(1, "process model/a.gltf -o a.glb").stderr, &["notes.txt", "--allow-path"]);
    folder.run("process model/a.gltf -o a.glb --allow-path private");
}

#[test]
fn members_that_we_do_not_know_are_kept_everywhere() {
    let textured = json!({"pbrMetallicRoughness": {"baseColorTexture": {"index": 0}}});
    let images = json!([{"uri": data_uri(&png([1, 2, 3, 255]))}]);
    let mut document = value(dressed(json!({"materials": [textured], "textures": [{"source": 0}], "images": images})));
    let owners = "/asset /scenes/0 /nodes/0 /meshes/0 /meshes/0/primitives/0 /materials/0 /textures/0 /images/0 /accessors/0 \
        /bufferViews/0 /buffers/0 /materials/0/pbrMetallicRoughness /materials/0/pbrMetallicRoughness/baseColorTexture ";
    let members =
        json!({"later": [1, 2.0, null], "extras": {"b": 1, "a": "x"}, "extensions": {"ACME_tag": {"on": true}}});
    let places =
        || owners.split(' ').flat_map(|owner| members.as_object().unwrap().iter().map(move |member| (owner, member)));
    places().for_each(|(owner, (key, value))| document.pointer_mut(owner).unwrap()[key] = value.clone());
    let after = written(&parse(document.to_string(), Gltf));
    places().for_each(|(owner, (key, value))| assert_eq!(&after.pointer(owner).unwrap()[key], value, "{owner}"));
}
