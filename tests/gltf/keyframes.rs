//! Packed characters, with three.js and Khronos's validator as the oracles.

use meshlane::glam::{Mat4, Quat, Vec3};
use meshlane::io::FileFormat::{Glb, Gltf};
use serde_json::{Value, json};

use crate::build::*;
use crate::document::Document;
use crate::support::*;

const KEYS: usize = 121;

/// A sheet on two joints, with a morph target. Every clip has a channel for everything, as exporters write them.
fn character(rate: f32) -> String {
    let mut file = Document::default();
    let mut primitive = sheet(&mut file, 9);
    let weights: Vec<_> = (0..81).map(|at| (at / 9) as f32 / 8.0).flat_map(|up| [1.0 - up, up, 0.0, 0.0]).collect();
    primitive["attributes"]["JOINTS_0"] = file.shorts(&[0, 1, 0, 0].repeat(81), 4).into();
    primitive["attributes"]["WEIGHTS_0"] = file.floats(&weights, 4).into();
    let bump: Vec<_> = (0..81).flat_map(|at| [0.0, 0.0, if at == 40 { 0.123 } else { 0.0 }]).collect();
    primitive["targets"] = json!([{"POSITION": file.floats(&bump, 3)}]);
    let inverses = [0.0, -0.5].map(|y| Mat4::from_translation(Vec3::Y * y).to_cols_array());
    let inverses = file.floats(inverses.as_flattened(), 16);

    let times: Vec<_> = (0..KEYS).map(|key| key as f32 / rate).collect();
    let input = file.floats(&times, 1);
    let animations = [("wave", 1.0), ("idle", 0.0)].map(|(name, amount)| {
        let mut sampled = |components, value: &dyn Fn(f32) -> Vec<f32>| {
            json!({"input": input, "output": file.floats(&times.iter().flat_map(|&time| value(time)).collect::<Vec<_>>(), components)})
        };
        let samplers = [
            sampled(3, &|time| vec![amount * time * 0.37, 0.0, 0.0]),
            sampled(4, &|time| Quat::from_rotation_x(amount * (time * 5.0).sin()).to_array().into()),
            sampled(3, &|time| vec![1.0 + 1e-6 * time.sin(); 3]),
            sampled(3, &|_| vec![0.0, 0.5, 0.0]),
            sampled(1, &|time| vec![amount * time.sin().abs()]),
        ];
        let moved = [(0, "translation"), (1, "rotation"), (0, "scale"), (1, "translation"), (2, "weights")];
        let channel = |at: usize| json!({"sampler": at, "target": {"node": moved[at].0, "path": moved[at].1}});
        json!({"name": name, "samplers": samplers, "channels": (0..5).map(channel).collect::<Vec<_>>()})
    });
    file.finish(json!({
        "scenes": [{"nodes": [0, 2]}],
        "nodes": [{"name": "hip", "children": [1]}, {"name": "arm", "translation": [0, 0.5, 0]}, {"mesh": 0, "skin": 0}],
        "meshes": [{"primitives": [primitive]}],
        "skins": [{"joints": [0, 1], "inverseBindMatrices": inverses}],
        "animations": animations,
    }))
}

#[test]
fn still_channels_and_needless_keys_go_and_every_pose_stays() {
    let folder = Folder::new();
    folder.save("a.glb", parse(character(30.0), Gltf).to_bytes(Glb).unwrap().0);
    folder.run("cook a.glb -o small.gltf --quantize --compress");
    let document = folder.json("small.gltf");
    let keys = |clip: usize| -> Vec<_> {
        let animation = &document["animations"][clip];
        let input = |channel: &Value| number(&animation["samplers"][number(&channel["sampler"])]["input"]);
        let channels = animation["channels"].as_array().unwrap().iter();
        channels.map(|channel| number(&document["accessors"][input(channel)]["count"])).collect()
    };
    assert_eq!(keys(0), [2, KEYS, KEYS]);
    // What the other clip moves is put back, and the clip is as long as it was.
    assert_eq!(keys(1), [2, 1, 1]);
    assert!(folder.model("small.gltf").clips().iter().all(|clip| clip.duration().value() == 4.0));

    folder.run("cook a.glb -o exact.glb --compress");
    folder.run("cook a.glb -o plain.glb --quantize");
    folder.run("cook a.glb -o small.glb --quantize --compress --lods 0.5");
    let names = ["a.glb", "exact.glb", "plain.glb", "small.glb"];
    folder.assert_valid(&names);
    let ran = folder.node("stray.js", &names.map(String::from));
    let errors: Vec<_> = ran.stdout.lines().map(|line| value(line)["posed"].as_f64().unwrap()).collect();
    // A weight of 8 bits is what moves a vertex most.
    assert!(matches!(errors[..], [0.0, plain, small] if plain.max(small) < 1.2e-3), "{errors:?} {}", ran.stderr);
    assert!(folder.bytes("small.glb").len() * 3 < folder.bytes("a.glb").len() * 2);
}

#[test]
fn a_clip_that_was_sampled_too_finely_keeps_every_few_keys() {
    let folder = Folder::new();
    folder.save("a.glb", parse(character(1000.0), Gltf).to_bytes(Glb).unwrap().0);
    folder.run("cook a.glb -o small.gltf --quantize --compress");
    let document = folder.json("small.gltf");
    let animation = &document["animations"][0];
    let input = number(&animation["samplers"][number(&animation["channels"][1]["sampler"])]["input"]);
    assert_eq!(number(&document["accessors"][input]["count"]), KEYS.div_ceil(4));
}
