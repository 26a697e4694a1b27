//! Skeletons and clips, with three.js as the oracle.

use meshlane::ErrorKind;
use meshlane::geometry::POSITION;
use meshlane::glam::{Mat4, Quat, Vec3, Vec4, vec3};
use meshlane::io::FileFormat::{Glb, Gltf};
use meshlane::io::{Animator, Model};
use meshlane::units::Duration;
use serde_json::{Value, json};

use crate::document::{Document, SQUARE};
use crate::support::*;

const KINDS: [&str; 3] = ["STEP", "LINEAR", "CUBICSPLINE"];

fn at(seconds: f32) -> Duration {
    Duration::from_value(seconds)
}

/// A skinned and morphed square, a rigid one on a joint, and a clip for each interpolation.
fn character() -> String {
    let mut file = Document::default();
    let mut count = 0.0_f32;
    let mut noise =
        |len: usize| -> Vec<f32> { (0..len).map(|_| (count += 1.0, (count * count * 0.37).sin()).1).collect() };
    let position = file.floats(&SQUARE, 3);
    let indices = file.shorts(&[0, 1, 2, 0, 2, 3], 1);
    let joints = file.shorts(&[0, 1, 0, 0, 1, 2, 0, 0, 2, 0, 1, 0, 0, 0, 0, 0], 4);
    let weights = file.floats(&[0.5, 0.5, 0.0, 0.0, 0.25, 0.75, 0.0, 0.0, 0.5, 0.25, 0.25, 0.0, 1.0, 0.0, 0.0, 0.0], 4);
    let targets = [0, 1].map(|_| json!({"POSITION": file.floats(&noise(12), 3)}));
    let inverses = [1.0, 2.0, 3.0].map(|y| Mat4::from_rotation_translation(Quat::from_rotation_z(y), Vec3::Y * y));
    let inverses = file.floats(inverses.map(|matrix| matrix.to_cols_array()).as_flattened(), 16);
    let input = file.floats(&[0.25, 0.5, 1.25, 2.0], 1);
    let animations = KINDS.map(|kind| {
        let keys = if kind == "CUBICSPLINE" { 12 } else { 4 };
        let moved = [(0, "translation"), (1, "rotation"), (2, "scale"), (3, "rotation"), (5, "weights")];
        let samplers = moved.map(|(_, path)| {
            let output = match path {
                "rotation" => {
                    let turns = noise(keys * 4);
                    let units = turns.chunks(4).flat_map(|turn| Vec4::from_slice(turn).normalize().to_array());
                    file.floats(&units.collect::<Vec<_>>(), 4)
                }
                "weights" => file.floats(&noise(keys * 2), 1),
                _ => file.floats(&noise(keys * 3), 3),
            };
            json!({"input": input, "output": output, "interpolation": kind})
        });
        let channel = |at: usize| json!({"sampler": at, "target": {"node": moved[at].0, "path": moved[at].1}});
        json!({"name": kind, "samplers": samplers, "channels": (0..moved.len()).map(channel).collect::<Vec<_>>()})
    });
    let attributes = json!({"POSITION": position, "JOINTS_0": joints, "WEIGHTS_0": weights});
    file.finish(json!({
        "scenes": [{"nodes": [0, 5]}],
        "nodes": [
            {"name": "hip", "children": [1], "translation": [1, 2, 3], "scale": [-1, 1, 2]},
            {"name": "helper", "children": [2], "translation": [0, 1, 0]},
            {"name": "knee", "children": [3], "rotation": [0, 0.6, 0, 0.8]},
            {"name": "foot", "children": [4], "translation": [0, 0, 1]},
            {"name": "shoe", "mesh": 1, "translation": [0.5, 0, 0]},
            {"name": "body", "mesh": 0, "skin": 0},
        ],
        "meshes": [
            {"primitives": [{"attributes": attributes, "indices": indices, "targets": targets}], "weights": [0.5, 0]},
            {"primitives": [{"attributes": {"POSITION": position}, "indices": indices}]},
        ],
        "skins": [{"name": "legs", "joints": [3, 0, 2], "inverseBindMatrices": inverses}],
        "animations": animations,
    }))
}

fn numbers(list: &Value) -> Vec<f32> {
    list.as_array().unwrap().iter().map(|value| value.as_f64().unwrap() as f32).collect()
}

/// The world positions of each mesh in a scene at a moment of a clip.
fn shown(model: &Model, clip: usize, time: f32) -> Vec<Vec<f32>> {
    let (mut scene, mut player, _) = model.to_animated_scene().unwrap();
    player.show(&mut scene, clip, at(time)).unwrap();
    let meshes = scene.walk().filter_map(|placed| {
        let posed = placed.node.mesh.as_ref()?.posed(&mut meshlane::Context::new()).unwrap();
        let point = |vertex| placed.world.transform_point3(posed.attribute(POSITION).unwrap().vec3(vertex).unwrap());
        Some((0..posed.vertex_count()).flat_map(|vertex| point(vertex).to_array()).collect())
    });
    meshes.collect()
}

#[test]
fn every_interpolation_poses_as_three_js_does() {
    let folder = Folder::new();
    let model = parse(character(), Gltf);
    folder.save("a.glb", model.to_bytes(Glb).unwrap().0);
    let mut animator = Animator::new(&model).unwrap();
    let times = [0.0, 0.3, 0.5, 0.9, 1.7, 2.0, 9.0];
    for kind in KINDS {
        let arguments = ["a.glb".into(), kind.into()].into_iter().chain(times.map(|time: f32| time.to_string()));
        let ran = folder.node("pose.js", &arguments.collect::<Vec<_>>());
        let expected: Vec<Vec<Value>> = serde_json::from_str(&ran.stdout).expect(&ran.stderr);
        let clip = model.find_clip(kind).unwrap();
        assert_eq!(model.clips()[clip].duration(), at(2.0));
        for (time, meshes) in times.into_iter().zip(expected) {
            animator.sample(clip, at(time)).unwrap();
            assert_eq!((animator.poses().len(), meshes.len()), (2, 2));
            for ((pose, positions), mesh) in animator.poses().zip(shown(&model, clip, time)).zip(meshes) {
                let own = [pose.matrix.as_mat4()];
                let matrices = if pose.skeleton.is_some() { pose.joint_matrices } else { &own };
                assert_near(
                    &matrices.iter().flat_map(Mat4::to_cols_array).collect::<Vec<_>>(),
                    &numbers(&mesh["matrices"]),
                );
                assert_near(pose.morph_weights, &numbers(&mesh["weights"]));
                assert_near(&positions, &numbers(&mesh["positions"]));
            }
        }
    }
}

#[test]
fn joints_have_names_parents_and_inverse_bind_matrices() {
    let model = parse(character(), Gltf);
    let [skeleton] = model.skeletons() else { panic!("there is one skeleton") };
    let joints: Vec<_> = skeleton.joints().iter().map(|joint| (&joint.name[..], joint.parent)).collect();
    assert_eq!((skeleton.name(), &joints[..]), ("legs", &[("foot", Some(2)), ("hip", None), ("knee", Some(1))][..]));
    assert_eq!(skeleton.joints()[1].inverse_bind_matrix.w_axis.y, 2.0);
    assert_eq!(Animator::new(&model).unwrap().pose(1).unwrap().morph_weights, [0.5, 0.0]);
}

#[test]
fn a_centred_model_is_animated_around_its_new_place() {
    let mut model = parse(character(), Gltf);
    let before = shown(&model, 1, 0.7).concat();
    let offset = model.center().unwrap().as_vec3();
    let expected: Vec<_> = before.chunks(3).flat_map(|point| (Vec3::from_slice(point) + offset).to_array()).collect();
    assert_near(&shown(&model, 1, 0.7).concat(), &expected);
    assert_near(&shown(&parse(model.to_bytes(Glb).unwrap().0, Glb), 1, 0.7).concat(), &expected);
}

#[test]
fn mistakes_are_named() {
    let model = parse(character(), Gltf);
    assert_has(&model.find_clip("Run").unwrap_err().to_string(), &["\"Run\"", "\"STEP\", \"LINEAR\", \"CUBICSPLINE\""]);
    let mut animator = Animator::new(&model).unwrap();
    assert_eq!(animator.sample(3, at(0.0)).unwrap_err().kind(), ErrorKind::IndexRange);
    assert_eq!(animator.sample(0, at(f32::NAN)).unwrap_err().kind(), ErrorKind::Argument);
    assert_eq!(animator.pose(2).unwrap_err().kind(), ErrorKind::IndexRange);
}

#[test]
fn a_broken_channel_is_skipped_and_an_unnamed_clip_is_numbered() {
    let mut document: Value = serde_json::from_str(&character()).unwrap();
    document["animations"][1]["samplers"][0]["output"] = 99.into();
    document["animations"][1]["samplers"][1]["interpolation"] = "CUBICSPLINE".into();
    document["animations"][1]["name"] = "".into();
    let model = parse(document.to_string(), Gltf);
    assert_has(&model.warnings().concat(), &["skipped 2", "animations[1]", "accessors[99]"]);
    assert_eq!(shown(&model, model.find_clip("animation_1").unwrap(), 1.0).len(), 2);
}

#[test]
fn more_than_eight_influences_are_reduced_to_the_heaviest() {
    let mut file = Document::default();
    let mut attributes = json!({"POSITION": file.floats(&[0.0; 3], 3)});
    let weights = [[0.01, 0.1, 0.1, 0.1], [0.1, 0.01, 0.1, 0.1], [0.1, 0.01, 0.26, 0.01]];
    for (set, weights) in (0..).zip(weights) {
        attributes[format!("JOINTS_{set}")] = file.shorts(&[0, 1, 2, 3].map(|at| set * 4 + at), 4).into();
        attributes[format!("WEIGHTS_{set}")] = file.floats(&weights, 4).into();
    }
    let joints: Vec<_> = (1..=12).collect();
    let nodes = (0..12).map(|joint| json!({"translation": [joint, 0, 0]}));
    let nodes: Vec<_> = [json!({"mesh": 0, "skin": 0, "children": joints})].into_iter().chain(nodes).collect();
    let meshes = json!([{"primitives": [{"attributes": attributes, "mode": 0}]}]);
    let model = parse(file.finish(json!({"nodes": nodes, "meshes": meshes, "skins": [{"joints": joints}]})), Gltf);
    assert_has(&model.warnings().concat(), &["1 vertices", "8 heaviest"]);
    assert!(first(&model).has_attribute("skinWeight1") && !first(&model).has_attribute("skinWeight2"));
    let x = (0.1 * (1 + 2 + 3 + 4 + 6 + 7 + 8) as f32 + 0.26 * 10.0) / 0.96;
    assert!(model.summary().unwrap().bounds.unwrap()[0].as_vec3().abs_diff_eq(vec3(x, 0.0, 0.0), 1e-5));
}
