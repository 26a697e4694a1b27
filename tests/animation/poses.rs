//! Blended poses, against the same arithmetic on one joint at a time in f64.

use std::alloc::{GlobalAlloc, Layout, System};
use std::cell::Cell;

use meshlane::ErrorKind;
use meshlane::animation::{Animator, Layer, LocalPose};
use meshlane::glam::{DMat4, DQuat, DVec3, Mat4, Quat, Vec3, dvec3};
use meshlane::io::{FileFormat, Model};
use meshlane::units::Duration;
use serde_json::{Value, json};

use crate::document::{Document, SQUARE};

/// Two blocks and a half, in a binary tree.
const JOINTS: usize = 21;
const TIMES: [f32; 4] = [0.0, 0.5, 1.25, 2.0];

/// Clips 0 and 1 move all but every fifth joint. This one moves joints 4 and 5, and nothing else.
const WAVE: usize = 2;

#[derive(Clone, Copy, Debug)]
struct Place(DVec3, DQuat, DVec3);

fn at(seconds: f32) -> Duration {
    Duration::from_value(seconds)
}

fn noise(seed: usize) -> DVec3 {
    DVec3::from([1, 2, 3].map(|axis| ((seed * 3 + axis) as f64).powi(2).sin()))
}

fn rest(joint: usize) -> Place {
    key(9, joint, 0)
}

/// Keys are up to half a turn apart, and their quaternions are of either sign.
fn key(clip: usize, joint: usize, key: usize) -> Place {
    let seed = ((clip * JOINTS + joint) * 4 + key) * 3;
    let turn = DQuat::from_scaled_axis(noise(seed + 1) * if joint < 8 { 3.0 } else { 0.2 });
    Place(noise(seed), if key == 1 { -turn } else { turn }, noise(seed + 2) * 0.2 + 1.0)
}

fn is_animated(clip: usize, joint: usize) -> bool {
    if clip == WAVE { matches!(joint, 4 | 5) } else { joint % 5 != 3 }
}

/// Joint 7 has times of its own.
fn times(joint: usize) -> [f32; 4] {
    if joint == 7 { [0.0, 0.1, 0.2, 2.0] } else { TIMES }
}

fn between(from: Place, to: Place, t: f64) -> Place {
    Place(from.0.lerp(to.0, t), from.1.slerp(to.1, t), from.2.lerp(to.2, t))
}

fn sampled(clip: usize, joint: usize, time: f32) -> Place {
    let times = times(joint);
    let next = times[..3].partition_point(|&key| key <= time);
    let t = (time - times[next - 1]) / (times[next] - times[next - 1]);
    if is_animated(clip, joint) {
        between(key(clip, joint, next - 1), key(clip, joint, next), t.into())
    } else {
        rest(joint)
    }
}

fn inverse_bind(joint: usize) -> Mat4 {
    Mat4::from_rotation_translation(Quat::from_rotation_z(joint as f32), Vec3::Y)
}

/// The skin lists the joints backward from the nodes, so children come before their parents.
fn character(change: impl FnOnce(&mut Value)) -> Model {
    let mut file = Document::default();
    let node = |joint: usize| JOINTS - joint;
    let animations = [0, 1, WAVE].map(|clip| {
        let mut tracks = Vec::new();
        for joint in (0..JOINTS).filter(|&joint| is_animated(clip, joint)) {
            let keys = [0, 1, 2, 3].map(|at| key(clip, joint, at));
            let input = file.floats(&times(joint), 1);
            let translations = file.floats(keys.map(|key| key.0.as_vec3().to_array()).as_flattened(), 3);
            let rotations = file.floats(keys.map(|key| key.1.as_quat().to_array()).as_flattened(), 4);
            let scales = file.floats(keys.map(|key| key.2.as_vec3().to_array()).as_flattened(), 3);
            let outputs = [("translation", translations), ("rotation", rotations), ("scale", scales)];
            tracks.extend(outputs.map(|(path, output)| (node(joint), path, input, output)));
        }
        if clip != WAVE {
            tracks.push((0, "weights", file.floats(&[0.0, 2.0], 1), file.floats(&[clip as f32, 2.0 + clip as f32], 1)));
        }
        let channel = |at: usize| json!({"sampler": at, "target": {"node": tracks[at].0, "path": tracks[at].1}});
        let samplers = Vec::from_iter(tracks.iter().map(|track| json!({"input": track.2, "output": track.3})));
        json!({"samplers": samplers, "channels": Vec::from_iter((0..tracks.len()).map(channel))})
    });
    let joints = (0..JOINTS).rev().map(|joint| {
        let Place(translation, rotation, scale) = rest(joint);
        let children = Vec::from_iter((2 * joint + 1..JOINTS).take(2).map(node));
        json!({
            "name": format!("bone {joint}"), "children": children,
            "translation": translation.to_array(), "rotation": rotation.to_array(), "scale": scale.to_array(),
        })
    });
    let position = file.floats(&SQUARE[..9], 3);
    let weights = file.floats(&[0.25; 12], 4);
    let attributes = json!({"POSITION": position, "JOINTS_0": file.shorts(&[0; 12], 4), "WEIGHTS_0": weights});
    let inverses = file.floats(&Vec::from_iter((0..JOINTS).flat_map(|joint| inverse_bind(joint).to_cols_array())), 16);
    let mut members = json!({
        "scenes": [{"nodes": [0, node(0)]}],
        "nodes": Vec::from_iter([json!({"mesh": 0, "skin": 0})].into_iter().chain(joints)),
        "meshes": [{"primitives": [{"attributes": attributes, "targets": [{"POSITION": position}]}], "weights": [0.25]}],
        "skins": [{"joints": Vec::from_iter((0..JOINTS).map(node)), "inverseBindMatrices": inverses}],
        "animations": animations,
    });
    change(&mut members);
    Model::from_bytes(file.finish(members).as_bytes(), FileFormat::Gltf, None).unwrap()
}

fn animator() -> Animator {
    Animator::new(&character(|_| ())).unwrap()
}

#[track_caller]
fn assert_pose(animator: &Animator, morph_weight: f32, expected: impl Fn(usize) -> Place) {
    let part = animator.pose(0).unwrap();
    let mut worlds = Vec::<DMat4>::new();
    for joint in 0..JOINTS {
        let Place(translation, rotation, scale) = expected(joint);
        let found = animator.local_pose().joint(joint).unwrap();
        let turn = found.rotation.as_dquat();
        let is_near = found.translation.as_dvec3().abs_diff_eq(translation, 2e-6)
            && (turn.abs_diff_eq(rotation, 2e-6) || turn.abs_diff_eq(-rotation, 2e-6))
            && found.scale.as_dvec3().abs_diff_eq(scale, 2e-6);
        assert!(is_near, "joint {joint} is {found:?}, not {:?}", expected(joint));
        let local = DMat4::from_scale_rotation_translation(scale, rotation, translation);
        worlds.push(if joint == 0 { local } else { worlds[(joint - 1) / 2] * local });
        assert!(animator.joint_to_world(joint).unwrap().abs_diff_eq(worlds[joint], 2e-5), "joint {joint}");
        assert!(part.joint_matrices[joint].abs_diff_eq(worlds[joint].as_mat4() * inverse_bind(joint), 2e-5));
    }
    assert!((part.morph_weights[0] - morph_weight).abs() < 1e-6, "{:?}", part.morph_weights);
}

fn averaged(places: &[(Place, f64)]) -> Place {
    let total: f64 = places.iter().map(|(_, weight)| weight).sum();
    let sum = places.iter().fold(Place(DVec3::ZERO, DQuat::IDENTITY * 0.0, DVec3::ZERO), |sum, &(place, weight)| {
        let turn = if sum.1.dot(place.1) < 0.0 { -place.1 } else { place.1 };
        Place(sum.0 + place.0 * weight, sum.1 + turn * weight, sum.2 + place.2 * weight)
    });
    Place(sum.0 / total, sum.1.normalize(), sum.2 / total)
}

#[test]
fn a_clip_is_sampled_spherically_and_can_loop() {
    let mut animator = animator();
    assert_pose(&animator, 0.25, rest);
    for time in [0.0, 0.15, 0.5, 0.9, 1.99, 2.0] {
        animator.sample(0, at(time)).unwrap();
        assert_pose(&animator, time, |joint| sampled(0, joint, time));
    }
    for time in [6.75, -1.25] {
        animator.blend(&[Layer::clip(1, at(time)).looped(true).weight(0.1)]).unwrap();
        assert_pose(&animator, 1.75, |joint| sampled(1, joint, 0.75));
    }
    let pose = animator.local_pose();
    let joint = pose.joint(20).unwrap();
    assert_eq!(pose.translations().map(|plane| plane[20]), joint.translation.to_array());
    assert_eq!(pose.rotations().map(|plane| plane[20]), joint.rotation.to_array());
    assert_eq!(pose.scales().map(|plane| plane[20]), joint.scale.to_array());
}

#[test]
fn any_number_of_layers_are_averaged_by_their_weights_and_masks() {
    let mut animator = animator();
    animator.sample(1, at(1.5)).unwrap();
    let kept = animator.local_pose().clone();
    let mut mask = [0.0; JOINTS];
    animator.mask_branch(&mut mask, animator.find_joint("bone 2").unwrap(), 0.5).unwrap();
    assert_eq!(Vec::from_iter((0..JOINTS).filter(|&joint| mask[joint] == 0.5)), [2, 5, 6, 11, 12, 13, 14]);
    let masked = Layer::clip(1, at(0.25)).weight(4.0).mask(&mask);
    let unused = Layer::clip(WAVE, at(1.0)).weight(0.0);
    animator.blend(&[unused, Layer::clip(0, at(1.0)).weight(3.0), masked, Layer::pose(&kept)]).unwrap();
    assert_pose(&animator, (3.0 * 1.0 + 4.0 * 1.25 + 2.5) / 8.0, |joint| {
        let weights = [3.0, 4.0 * f64::from(mask[joint]), 1.0];
        let places = [sampled(0, joint, 1.0), sampled(1, joint, 0.25), sampled(1, joint, 1.5)];
        averaged(&Vec::from_iter(places.into_iter().zip(weights)))
    });
    animator.blend(&[masked]).unwrap();
    assert_pose(&animator, 1.25, |joint| if mask[joint] > 0.0 { sampled(1, joint, 0.25) } else { rest(joint) });
}

#[test]
fn a_layer_on_top_overrides_or_adds_and_leaves_the_rest_alone() {
    let mut animator = animator();
    let base = Layer::clip(0, at(0.75));
    let mut mask = [1.0; JOINTS];
    mask[5] = 0.25;
    for weight in [0.4, 1.0, 1.5] {
        let top = Layer::clip(WAVE, at(1.0)).weight(weight).mask(&mask);
        let share = |joint: usize| if is_animated(WAVE, joint) { f64::from(weight * mask[joint]) } else { 0.0 };
        animator.blend(&[top.overriding(), base]).unwrap();
        assert_pose(&animator, 0.75, |joint| {
            between(sampled(0, joint, 0.75), sampled(WAVE, joint, 1.0), share(joint).min(1.0))
        });
        animator.blend(&[base, top.additive()]).unwrap();
        assert_pose(&animator, 0.75, |joint| {
            let [under, from, to] = [sampled(0, joint, 0.75), sampled(WAVE, joint, 0.0), sampled(WAVE, joint, 1.0)];
            let whole = Place(to.0 - from.0, from.1.inverse() * to.1, to.2 / from.2);
            let added = between(Place(DVec3::ZERO, DQuat::IDENTITY, DVec3::ONE), whole, share(joint));
            Place(under.0 + added.0, under.1 * added.1, under.2 * added.2)
        });
    }
    animator.blend(&[Layer::clip(1, at(1.0)).weight(0.5).additive(), Layer::clip(WAVE, at(0.0))]).unwrap();
    assert_eq!(animator.local_pose().morph_weights(), [0.75]);
}

#[test]
fn a_joint_can_be_changed_even_if_no_clip_moves_it() {
    let mut animator = animator();
    let turn = |pose: &mut LocalPose| {
        let mut joint = pose.joint(3)?;
        joint.rotation = Quat::from_rotation_y(1.0);
        pose.morph_weights_mut()[0] = -1.0;
        pose.set_joint(3, joint)
    };
    animator.edit(turn).unwrap();
    let turned = Place(rest(3).0, DQuat::from_rotation_y(1.0), rest(3).2);
    assert_pose(&animator, -1.0, |joint| if joint == 3 { turned } else { rest(joint) });
}

#[test]
fn a_mistake_is_named_and_changes_nothing() {
    let mut animator = animator();
    let good = Layer::clip(0, at(1.0));
    let other = Animator::new(&Model::default()).unwrap();
    for (bad, kind, words) in [
        (Layer::clip(3, at(0.0)), ErrorKind::IndexRange, "clip 3"),
        (good.weight(-1.0), ErrorKind::Argument, "the weight is -1"),
        (good.weight(f32::NAN).additive(), ErrorKind::Argument, "the weight is NaN"),
        (good.mask(&[1.0; 3]), ErrorKind::Mismatch, "3 numbers, but there are 21 joints"),
        (good.mask(&[f32::INFINITY; JOINTS]), ErrorKind::Argument, "mask[0] is inf"),
        (Layer::pose(other.local_pose()), ErrorKind::Mismatch, "the pose has 0 joints"),
    ] {
        let error = animator.blend(&[good, bad]).unwrap_err();
        assert!(
            error.kind() == kind && error.to_string().starts_with("layers[1]: ") && error.to_string().contains(words),
            "{error}"
        );
    }
    let spoil = |pose: &mut LocalPose| {
        let mut joint = pose.joint(6)?;
        joint.scale.y = f32::NAN;
        pose.set_joint(6, joint)
    };
    assert!(animator.edit(spoil).unwrap_err().to_string().contains("joint 6"));
    assert!(animator.find_joint("tail").unwrap_err().to_string().contains("\"bone 20\""));
    assert_eq!(animator.joint_to_world(JOINTS).unwrap_err().kind(), ErrorKind::IndexRange);
    assert_pose(&animator, 0.25, rest);
}

#[test]
fn a_door_that_turns_far_from_the_origin_keeps_its_place() {
    let far = dvec3(4_000_000.123, 0.0, 0.5);
    let model = character(|members| {
        members["nodes"][JOINTS]["translation"] = far.to_array().into();
        for animation in members["animations"].as_array_mut().unwrap() {
            let moves = |channel: &Value| channel["target"] == json!({"node": JOINTS, "path": "translation"});
            animation["channels"].as_array_mut().unwrap().retain(|channel| !moves(channel));
        }
    });
    let mut animator = Animator::new(&model).unwrap();
    animator.blend(&[Layer::clip(0, at(0.3)).weight(0.37), Layer::clip(1, at(0.3)).weight(0.21)]).unwrap();
    assert!(animator.joint_to_world(0).unwrap().w_axis.truncate().abs_diff_eq(far, 1e-6));
}

#[test]
fn the_poses_are_those_of_the_parts_that_are_placed() {
    let model = character(|members| {
        members["extensionsUsed"] = json!(["KHR_node_visibility"]);
        members["nodes"][0]["extensions"] = json!({"KHR_node_visibility": {"visible": false}});
        members["nodes"][JOINTS]["mesh"] = 0.into();
    });
    let animator = Animator::new(&model).unwrap();
    assert_eq!([animator.poses().len(), model.placed_parts().len()], [1, 1]);
    assert!(animator.pose(0).unwrap().matrix.abs_diff_eq(model.placed_parts()[0].1, 1e-6) && animator.pose(1).is_err());
}

thread_local!(static ALLOCATIONS: Cell<usize> = const { Cell::new(0) });

struct Counting;

// SAFETY: it is the system's allocator.
unsafe impl GlobalAlloc for Counting {
    unsafe fn alloc(&self, layout: Layout) -> *mut u8 {
        ALLOCATIONS.set(ALLOCATIONS.get() + 1);
        // SAFETY: the caller vouches for the layout.
        unsafe { System.alloc(layout) }
    }

    unsafe fn dealloc(&self, memory: *mut u8, layout: Layout) {
        // SAFETY: it came from `alloc`.
        unsafe { System.dealloc(memory, layout) }
    }
}

#[global_allocator]
static ALLOCATOR: Counting = Counting;

#[test]
fn a_frame_allocates_nothing() {
    let mut animator = animator();
    let kept = animator.local_pose().clone();
    let before = ALLOCATIONS.get();
    let top = Layer::clip(WAVE, at(1.0)).mask(&[0.5; JOINTS]);
    animator.blend(&[Layer::clip(0, at(1.0)), Layer::pose(&kept), top.overriding(), top.additive()]).unwrap();
    animator.edit(|pose| pose.set_joint(1, kept.joint(1)?)).unwrap();
    assert!(before > 0 && ALLOCATIONS.get() == before);
}
