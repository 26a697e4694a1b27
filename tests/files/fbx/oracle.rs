//! What a model draws, and `ufbx`'s own evaluation to hold it against.

use meshlane::glam::{DVec3, Vec3};
use meshlane::io::{Animator, Model};
use meshlane::units::Duration;

use super::builder::Fbx;
use crate::support::*;

/// The corners of the triangles in the world, at a time of a clip or at rest.
pub fn drawn(model: &Model, moment: Option<(usize, f32)>) -> Vec<Vec3> {
    let mut animator = Animator::new(model).unwrap();
    moment.into_iter().for_each(|(clip, time)| animator.sample(clip, Duration::from_value(time)).unwrap());
    let mut all = Vec::new();
    for pose in animator.poses() {
        let geometry = model.parts()[pose.part].geometry();
        let posed = |vertex: usize| {
            let mut point = geometry.attribute("position").unwrap().vec3(vertex).unwrap();
            for (target, weight) in geometry.morph_targets().iter().zip(pose.morph_weights) {
                point += target.attributes.get("position").unwrap().vec3(vertex).unwrap() * *weight;
            }
            if pose.skeleton.is_none() {
                return pose.matrix.transform_point3(point.as_dvec3()).as_vec3();
            }
            let sets = ["", "1"].into_iter().filter_map(|set| {
                Some((
                    geometry.attribute(&format!("skinIndex{set}"))?,
                    geometry.attribute(&format!("skinWeight{set}"))?,
                ))
            });
            let influences = sets.flat_map(|(joints, weights)| {
                (0..4).map(move |at| [joints, weights].map(|it| it.component(vertex, at).unwrap()))
            });
            influences.map(|[joint, weight]| pose.joint_matrices[joint as usize].transform_point3(point) * weight).sum()
        };
        match geometry.index() {
            Some(index) => all.extend(index.as_slice().iter().map(|vertex| posed(vertex as usize))),
            None => all.extend((0..geometry.vertex_count()).map(posed)),
        }
    }
    all
}

/// The model as glTF holds it, after its poses were checked.
pub fn converted(fbx: &Fbx) -> Model {
    let folder = Folder::new();
    folder.save("in.fbx", fbx.text());
    assert_eq!(folder.run("process in.fbx -o out.gltf --strict").stderr.matches("warning").count(), 0);
    assert_plays_as_evaluated(fbx.text().as_bytes(), &folder.model("out.gltf"), "the file");
    folder.model("out.gltf")
}

fn evaluated(scene: &ufbx::Scene) -> Vec<Vec3> {
    let mut all = Vec::new();
    for (node, mesh) in scene.nodes.iter().filter_map(|node| Some((node, node.mesh.as_ref()?))) {
        for &point in &mesh.skinned_position.values {
            let point =
                if mesh.skinned_is_local { ufbx::transform_position(&node.geometry_to_world, point) } else { point };
            all.push(DVec3::new(point.x, point.y, point.z).as_vec3());
        }
    }
    all
}

/// `ufbx` is given no option that changes a node or a mesh.
fn assert_plays_as_evaluated(file: &[u8], model: &Model, name: &str) {
    let target_axes = ufbx::CoordinateAxes::right_handed_y_up();
    let options =
        ufbx::LoadOpts { target_axes, target_unit_meters: 1.0, evaluate_skinning: true, ..Default::default() };
    let scene = ufbx::load_memory(file, options).unwrap();
    let assert_same = |ours: Vec<Vec3>, theirs: Vec<Vec3>, when: &str| {
        for (from, to) in [(&ours, &theirs), (&theirs, &ours)] {
            let gap = |point: &Vec3| to.iter().map(|other| other.distance(*point)).fold(f32::MAX, f32::min);
            let worst = from.iter().map(gap).fold(0.0, f32::max);
            assert!(worst < 0.004, "{name} is {worst} m off {when}");
        }
    };
    assert_same(drawn(model, None), evaluated(&scene), "at rest");
    for stack in scene.anim_stacks.iter().filter(|stack| stack.layers.iter().any(|layer| !layer.anim_props.is_empty()))
    {
        let clip = model.find_clip(&stack.element.name).unwrap();
        let length = stack.time_end - stack.time_begin;
        assert!(
            (f64::from(model.clips()[clip].duration().value()) - length).abs() < 1e-4,
            "{name}: a clip has its take's length"
        );
        // Steps of the golden ratio fall on no frame.
        for time in (1..40).map(|step| (f64::from(step) * 0.618_033_988_75).fract() * length) {
            let options = ufbx::EvaluateOpts { evaluate_skinning: true, ..Default::default() };
            let posed = ufbx::evaluate_scene(&scene, &stack.anim, stack.time_begin + time, options).unwrap();
            assert_same(drawn(model, Some((clip, time as f32))), evaluated(&posed), &format!("at {time} s"));
        }
    }
}

fn assert_converts(path: &std::path::Path) {
    let folder = Folder::new();
    folder.save("in.fbx", std::fs::read(path).unwrap());
    folder.run("process in.fbx -o out.glb");
    folder.assert_valid(&["out.glb"]);
    assert_plays_as_evaluated(&folder.bytes("in.fbx"), &folder.model("out.glb"), &path.display().to_string());
}

#[test]
fn a_skinned_and_morphed_file_plays_as_ufbx_evaluates_it() {
    assert_converts(&fixture("../flag.fbx"));
}

#[test]
#[ignore = "needs a folder of FBX files: make verify CHECKS=fbx MODELS=folder"]
fn public_files_play_as_ufbx_evaluates_them() {
    let folder = std::path::Path::new(&std::env::var_os("MODELS").expect("MODELS names a folder")).join("fbx");
    let files = Vec::from_iter(std::fs::read_dir(folder).unwrap().map(|entry| entry.unwrap().path()));
    let files =
        Vec::from_iter(files.iter().filter(|path| path.extension().is_some_and(|extension| extension == "fbx")));
    assert!(!files.is_empty(), "the folder has no FBX file");
    files.into_iter().for_each(|path| assert_converts(path));
}
