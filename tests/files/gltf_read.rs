//! Reading glTF.

use meshlane::buffer::Format;
use meshlane::geometry::{POSITION, UV};
use meshlane::glam::dvec3;
use meshlane::io::FileFormat::{Glb, Gltf};
use meshlane::io::Model;
use serde_json::{Value, json};

use crate::support::*;

#[test]
fn every_primitive_mode_becomes_a_list() {
    let model = Model::read(fixture("rig.gltf")).unwrap();
    let streams = model.parts()[1..].iter().map(|part| {
        let geometry = part.geometry();
        (0..geometry.stream_len()).map(|slot| geometry.vertex_at(slot).unwrap().to_string()).collect::<String>()
    });
    // Points, lines, a loop, a strip, a fan, and then a triangle and a strip that share their vertices.
    assert_eq!(streams.collect::<Vec<_>>(), ["0123", "0123", "01122330", "011223", "120230", "012013123"]);
}

#[test]
fn the_scene_is_measured_in_world_space_with_skins_posed() {
    for saved in as_saved(&format!("{:#}", serde_json::from_str::<Value>(&fixture_text("rig.gltf")).unwrap())) {
        let summary = parse(saved, Gltf).summary().unwrap();
        assert_eq!((summary.triangles, summary.lines, summary.points, summary.area), (11, 9, 4, 13.0));
        // The saved weight of a quarter counts, on an offset of 2^-20.
        assert_eq!(summary.bounds, Some([dvec3(0.0, 0.0, 0.0), dvec3(10.0, 2.0, 3.0 + 0.25 / 1_048_576.0)]));
    }
}

#[test]
fn texture_coordinates_are_turned_to_run_up() {
    assert_near(&corners(first(&Model::read(fixture("rig.glb")).unwrap()), UV)[..2], &[0.0, 1.0 - 60001.0 / 65535.0]);
}

#[test]
fn quantized_positions_keep_their_format() {
    let accessors = json!([{"bufferView": 0, "componentType": 5122, "normalized": true, "type": "VEC3", "count": 1}]);
    let data = [32767_i16, 0, -32767, 9].map(i16::to_le_bytes);
    let mut document = gltf(data.as_flattened(), json!({"attributes": {"POSITION": 0}, "mode": 0}), accessors);
    (document["bufferViews"][0]["byteStride"], document["nodes"][0]["scale"]) = (8.into(), json!([2, 2, 2]));
    let model = parse(document.to_string(), Gltf);
    assert_eq!(first(&model).attribute(POSITION).unwrap().format(), Format::Snorm16);
    assert_eq!(model.summary().unwrap().bounds, Some([dvec3(2.0, 0.0, -2.0); 2]));
}

#[test]
fn sparse_accessors_start_from_zeros() {
    let sparse = json!({
        "count": 1,
        "indices": {"bufferView": 0, "componentType": 5125},
        "values": {"bufferView": 0, "byteOffset": 4},
    });
    let zeros = json!({"componentType": 5126, "type": "VEC3", "count": 3});
    let mut accessors = json!([zeros, zeros]);
    accessors[0]["sparse"] = sparse;
    let data = [1, 1_f32.to_bits(), 2_f32.to_bits(), 3_f32.to_bits()].map(u32::to_le_bytes);
    let primitive = json!({"attributes": {"POSITION": 0}, "targets": [{"POSITION": 1}]});
    let model = parse(gltf(data.as_flattened(), primitive, accessors).to_string(), Gltf);
    assert_eq!(corners(first(&model), POSITION), [0.0, 0.0, 0.0, 1.0, 2.0, 3.0, 0.0, 0.0, 0.0]);
    assert_eq!(first(&model).morph_targets()[0].attributes.get(POSITION).unwrap().to_packed(), [0.0; 9]);
}

#[test]
fn other_files_are_found_by_escaped_names_and_a_missing_texture_is_a_warning() {
    let folder = Folder::with_fixtures();
    let mut document = gltf_triangle();
    folder.save("my data/é.bin", [0; 36]);
    document["buffers"][0]["uri"] = "my%20data/%C3%A9.bin".into();
    document["images"] = json!([{"uri": "Textures\\Brick.PNG"}, {"uri": "gone.png"}]);
    folder.save("a.GLTF", document.to_string());
    let model = folder.model("a.GLTF");
    assert_eq!((model.summary().unwrap().textures, model.warnings().len()), (1, 1));
    assert_has(&model.warnings()[0], &["gone.png"]);
}

#[test]
fn a_node_with_no_scale_can_be_flattened() {
    let mut document: Value = serde_json::from_str(&fixture_text("rig.gltf")).unwrap();
    document["nodes"][2] = json!({"mesh": 0, "scale": [0, 0, 0]});
    assert_eq!(parse(document.to_string(), Gltf).to_geometry().unwrap().0.triangle_count(), 11);
}

#[test]
fn mistakes_are_named() {
    let cases: [(&str, Value, &[&str]); 8] = [
        ("/asset/version", "1.0".into(), &["1.0"]),
        ("/extensionsRequired", json!(["EXT_unheard_of"]), &["EXT_unheard_of"]),
        ("/accessors/0/count", 4.into(), &["accessors[0]", "48 bytes", "36"]),
        ("/accessors/0/type", "VEC2".into(), &["2 components"]),
        ("/meshes/0/primitives/0/attributes/POSITION", 7.into(), &["accessors[7]"]),
        ("/nodes/0/mesh", (-1).into(), &["nodes[0]", "-1"]),
        ("/buffers/0/uri", "gone.bin".into(), &["gone.bin"]),
        ("/bufferViews/0/byteLength", 99.into(), &["99 bytes"]),
    ];
    for (place, value, words) in cases {
        let mut document = gltf_triangle();
        document["extensionsRequired"] = json!([]);
        *document.pointer_mut(place).unwrap() = value;
        assert_refused(document.to_string(), Gltf, words);
    }
    assert_refused(&std::fs::read(fixture("rig.glb")).unwrap()[..900], Glb, &["cut short", "900"]);
}
