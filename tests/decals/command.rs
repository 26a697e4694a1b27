//! `meshlane decal` on models that move.

use std::path::Path;
use std::process::{Command, Output};

use meshlane::Context;
use meshlane::geometry::Geometry;
use meshlane::glam::DVec3;
use meshlane::io::{Animator, Model, write_png};
use meshlane::scene::Image;
use meshlane::units::Duration;
use serde_json::{Value, json};
use tempfile::TempDir;

use crate::fixtures::*;

/// A triangle that faces +z. In one second, its clip moves node 1 along z by 1, and its morph target by 2.
fn folder_with(nodes: Value) -> TempDir {
    let arrays: [(&str, &[f32]); 6] = [
        ("VEC3", &[-2.0, -2.0, 0.0, 4.0, -2.0, 0.0, -2.0, 4.0, 0.0]),
        ("VEC3", &[0.0, 0.0, 2.0, 0.0, 0.0, 2.0, 0.0, 0.0, 2.0]),
        ("VEC4", &[1.0, 0.0, 0.0, 0.0, 1.0, 0.0, 0.0, 0.0, 1.0, 0.0, 0.0, 0.0]),
        ("SCALAR", &[0.0, 1.0]),
        ("VEC3", &[0.0, 0.0, 0.0, 0.0, 0.0, 1.0]),
        ("VEC4", &[0.0; 3]),
    ];
    let mut bytes = Vec::new();
    let mut accessors = Vec::new();
    for (kind, values) in arrays {
        let count = if values.len() == 2 || values.len() == 6 { 2 } else { 3 };
        accessors.push(
            json!({"bufferView": 0, "byteOffset": bytes.len(), "componentType": 5126, "type": kind, "count": count}),
        );
        bytes.extend(values.iter().flat_map(|value| value.to_le_bytes()));
    }
    accessors[5]["componentType"] = json!(5121);
    let mut channels = vec![json!({"sampler": 0, "target": {"node": 1, "path": "translation"}})];
    if nodes[0]["mesh"] == 1 {
        channels.push(json!({"sampler": 1, "target": {"node": 0, "path": "weights"}}));
    }
    let skinned = json!({"POSITION": 0, "JOINTS_0": 5, "WEIGHTS_0": 2});
    let document = json!({
        "asset": {"version": "2.0"},
        "buffers": [{"uri": "in.bin", "byteLength": bytes.len()}],
        "bufferViews": [{"buffer": 0, "byteLength": bytes.len()}],
        "accessors": accessors,
        "meshes": [
            {"primitives": [{"attributes": skinned}]},
            {"primitives": [{"attributes": skinned, "targets": [{"POSITION": 1}]}]},
            {"primitives": [{"attributes": {"POSITION": 0}}]},
        ],
        "skins": [{"joints": [1]}],
        "nodes": nodes,
        "scenes": [{"nodes": [0, 1]}],
        "animations": [{"name": "rise", "channels": channels, "samplers": [{"input": 3, "output": 4}, {"input": 3, "output": 3}]}],
    });
    let folder = tempfile::tempdir().unwrap();
    std::fs::write(folder.path().join("in.bin"), bytes).unwrap();
    std::fs::write(folder.path().join("in.gltf"), document.to_string()).unwrap();
    folder
}

fn attempt(folder: &Path, arguments: &str) -> Output {
    Command::new(env!("CARGO_BIN_EXE_meshlane"))
        .current_dir(folder)
        .arg("decal")
        .args(arguments.split(' '))
        .output()
        .unwrap()
}

#[track_caller]
fn stamped(folder: &Path, input: &str, output: &str, arguments: &str) -> Model {
    let ran = attempt(folder, &format!("{input} -o {output} {arguments}"));
    assert!(ran.status.success(), "{}", String::from_utf8_lossy(&ran.stderr));
    Model::read(folder.join(output)).unwrap()
}

/// What faces +z in a thin box at a height, at a time of the first clip.
fn slice(model: &Model, seconds: f32, height: f64) -> Geometry {
    let mut pose = Animator::new(model).unwrap();
    pose.sample(0, Duration::from_value(seconds)).unwrap();
    let [side, depth] = [2.0, 0.01].map(meshlane::units::meters);
    let projector = meshlane::kernel::Projector::new(DVec3::Z * height, side, side, depth);
    let slice = model.cut_decal(&mut Context::new(), &pose, &projector, &Default::default(), None).unwrap();
    (**slice.parts()[0].geometry()).clone()
}

#[test]
fn a_decal_is_cut_in_a_pose_and_moves_with_its_surface() {
    for (nodes, speed) in [
        (json!([{}, {"mesh": 2}]), 1.0),
        (json!([{"mesh": 0, "skin": 0}, {}]), 1.0),
        (json!([{"mesh": 0, "skin": 0}, {"scale": [-1, 1, 1]}]), 1.0),
        (json!([{"mesh": 1, "skin": 0}, {}]), 3.0),
        (json!([{"mesh": 1}, {}]), 2.0),
    ] {
        let folder = folder_with(nodes.clone());
        let placed = format!("--at 0,0,{} --size 1,1,0.1 --clip rise --time 500ms", speed / 2.0);
        let alone = stamped(folder.path(), "in.gltf", "alone.obj", &placed);
        assert_area(alone.parts()[0].geometry(), 1.0);
        let marked = stamped(folder.path(), "in.gltf", "marked.glb", &format!("{placed} --with-mesh"));
        for seconds in [0.0, 0.25, 1.0] {
            let both = area(&slice(&marked, seconds, speed * f64::from(seconds)));
            assert!((both - 5.0).abs() < 1e-4, "{nodes} has {both} at {seconds} s");
        }
    }
}

#[test]
fn an_image_becomes_the_decal_s_clamped_texture() {
    let folder = folder_with(json!([{}, {"mesh": 2}]));
    write_png(folder.path().join("mark.png"), &Image::new(1, 1, vec![10, 20, 30, 40]).unwrap()).unwrap();
    for with_mesh in ["", " --with-mesh"] {
        stamped(folder.path(), "in.gltf", "out.gltf", &format!("--at 0,0,0 --size 1,1,1 --image mark.png{with_mesh}"));
        let written: Value = serde_json::from_slice(&std::fs::read(folder.path().join("out.gltf")).unwrap()).unwrap();
        let material = written["materials"].as_array().unwrap().iter().find(|it| it["name"] == "decal").unwrap();
        assert_eq!(material["pbrMetallicRoughness"]["baseColorTexture"]["index"], 0);
        assert_eq!((&material["alphaMode"], &written["samplers"][0]["wrapS"]), (&json!("BLEND"), &json!(33071)));
    }
}

#[test]
fn a_survey_s_decal_keeps_its_detail_and_facing_aims_it() {
    let folder = tempfile::tempdir().unwrap();
    let ground = "v 500000 10 5400000\nv 500000 10 5400004\nv 500004 10 5400000\nf 1 2 3\n";
    std::fs::write(folder.path().join("ground.obj"), ground).unwrap();
    for (facing, expected) in [("0,1,0", 0.01), ("0,-1,0", 0.0), ("0,-1,0 --max-angle 180deg", 0.01)] {
        let arguments = format!("--at 500001.03,10,5400001.03 --size 10cm,10cm,1 --facing {facing}");
        let area = stamped(folder.path(), "ground.obj", "out.glb", &arguments).summary().unwrap().area;
        assert!((area - expected).abs() < 1e-6, "{facing}: {area}");
    }
    let arguments = "--at 500001.03,10,5400001.03 --size 10cm,10cm,1 --facing 0,1,0 --with-mesh";
    for output in ["out.glb", "out.obj"] {
        let area = stamped(folder.path(), "ground.obj", output, arguments).summary().unwrap().area;
        assert!((area - 8.01).abs() < 1e-4, "{output}: {area}");
    }
}

#[test]
fn bad_arguments_are_named_and_write_nothing() {
    let folder = folder_with(json!([{}, {"mesh": 2}]));
    for (bad, word) in [
        ("--facing 0,0,0", "facing"),
        ("--max-angle 80rad", "180 degrees"),
        ("--clip fall", "rise"),
        ("--image none.png", "none.png"),
    ] {
        let ran = attempt(folder.path(), &format!("in.gltf -o out.glb --at 0,0,0 --size 1,1,1 {bad}"));
        let message = String::from_utf8_lossy(&ran.stderr);
        assert!(
            !ran.status.success() && message.contains(word) && !folder.path().join("out.glb").exists(),
            "{message}"
        );
    }
}
