//! Takes. Each conversion is also held against the oracle.

use meshlane::glam::Vec3;
use meshlane::io::{FileFormat, Model};

use super::builder::*;
use super::oracle::{converted, drawn};
use crate::support::*;

#[track_caller]
fn assert_corner(model: &Model, corner: usize, time: f32, expected: [f32; 3]) {
    let at = drawn(model, Some((0, time)))[corner];
    assert!(at.distance(Vec3::from(expected)) < 0.002, "at {time} s the corner is at {at}, and not at {expected:?}");
}

fn moving(take: [f64; 2], slot: &str, axis: &str, kind: Keys, keys: &[(f64, f64)], more: &str) -> Fbx {
    let mut fbx = Fbx::new();
    let (node, _) = fbx.mesh("leaf", 0, "", LEAF);
    fbx.take(take[0], take[1]);
    fbx.animate((node, slot), &[axis], kind, keys, more);
    fbx
}

fn sliding(take: [f64; 2], kind: Keys, keys: &[(f64, f64)], more: &str) -> Model {
    converted(&moving(take, "Lcl Translation", "X", kind, keys, more))
}

#[test]
fn a_clip_starts_and_ends_where_its_take_does() {
    for take in [[-2.0, 1.0], [5.0, 6.5], [-9.0, -8.0]] {
        let model = sliding(take, Keys::Linear, &[(-10.0, -10.0), (10.0, 10.0)], "");
        assert_corner(&model, 0, 0.0, [take[0] as f32, 0.0, 0.0]);
        assert_corner(&model, 0, 99.0, [take[1] as f32, 0.0, 0.0]);
    }
}

#[test]
fn a_curve_that_repeats_fills_the_take() {
    for (mode, at_1_25) in [("R", 1.0), ("M", 3.0), ("A", 5.0), ("C", 4.0)] {
        let more = format!("Post-Extrapolation: {{\nType: \"{mode}\"\nRepetition: -1\n}}\n").replace('"', "");
        let model = sliding([0.0, 7.0], Keys::Linear, &[(0.0, 0.0), (1.0, 4.0)], &more);
        assert_corner(&model, 0, 1.25, [at_1_25, 0.0, 0.0]);
    }
}

#[test]
fn a_curve_that_repeats_without_end_is_refused_at_once() {
    let more = "Post-Extrapolation: {\nType: R\nRepetition: -1\n}\n";
    let fbx = moving([0.0, 1e8], "Lcl Translation", "X", Keys::Linear, &[(0.0, 0.0), (0.001, 4.0)], more);
    assert_refused(fbx.text(), FileFormat::Fbx, &["move", "limit"]);
}

#[test]
fn motion_between_keys_is_followed_at_any_rate() {
    let model = sliding([0.0, 0.02], Keys::Cubic, &[(0.0, 0.0), (0.02, 2.0)], "");
    assert_corner(&model, 0, 0.005, [0.3125, 0.0, 0.0]);
    let model = sliding([3.0, 6.0], Keys::Step, &[(3.0, 0.0), (4.1, 5.0), (5.0, -1.0)], "");
    for (time, x) in [(1.0999, 0.0), (1.1, 5.0), (1.9999, 5.0), (2.0, -1.0)] {
        assert_corner(&model, 0, time, [x, 0.0, 0.0]);
    }
}

#[test]
fn a_straight_line_needs_two_keys_however_many_it_had() {
    let keys = Vec::from_iter((0..=300).map(|frame| (f64::from(frame) / 30.0, f64::from(frame) / 100.0)));
    let folder = Folder::new();
    folder.save("in.fbx", moving([0.0, 10.0], "Lcl Translation", "X", Keys::Linear, &keys, "").text());
    folder.run("process in.fbx -o out.gltf");
    let json = folder.json("out.gltf");
    let samplers = json["animations"][0]["samplers"].as_array().unwrap();
    assert_eq!(samplers.len(), 1);
    assert_eq!(json["accessors"][samplers[0]["input"].as_u64().unwrap() as usize]["count"], 2);
}

#[test]
fn many_turns_between_two_keys_all_run_forwards() {
    for kind in [Keys::Linear, Keys::Cubic] {
        let model = converted(&moving([0.0, 9.0], "Lcl Rotation", "Z", kind, &[(0.0, 0.0), (9.0, 27.0 * 360.0)], ""));
        assert_corner(&model, 1, 4.5, [-1.0, 0.0, 0.0]);
    }
}

#[test]
fn a_child_inherits_animated_scale_as_its_file_says() {
    for (inherit_type, size) in [(0, 3.0), (1, 3.0), (2, 1.0)] {
        let mut fbx = Fbx::new();
        let arm = fbx.node("arm", 0, &vector("Lcl Rotation", "0,0,0"));
        let inherits = property("InheritType", "enum", inherit_type);
        let hand = fbx.node("hand", arm, &(vector("Lcl Translation", "2,0,0") + &inherits));
        fbx.mesh("leaf", hand, "", LEAF);
        fbx.mesh("thumb", hand, &(vector("Lcl Rotation", "10,20,30") + &inherits), TETRAHEDRON);
        fbx.take(4.0, 5.0);
        fbx.animate((arm, "Lcl Scaling"), &["X", "Y", "Z"], Keys::Linear, &[(4.0, 1.0), (5.0, 5.0)], "");
        let model = converted(&fbx);
        let tip = Vec3::new(6.0 + size, 0.0, 0.0);
        assert!(drawn(&model, Some((0, 0.5))).iter().any(|corner| corner.distance(tip) < 0.002), "{inherit_type}");
    }
}

#[test]
fn a_pivot_is_followed_in_any_axes_and_units() {
    for axes in
        [[(2, 1), (1, -1), (0, 1)], [(1, 1), (2, -1), (0, 1)], [(2, 1), (1, 1), (0, 1)], [(0, -1), (2, 1), (1, 1)]]
    {
        let mut fbx = Fbx::new();
        fbx.axes(axes, 2.54);
        let arm = fbx.node("arm", 0, &(vector("RotationPivot", "30,5,0") + &vector("Lcl Scaling", "40,40,40")));
        let placed = vector("Lcl Scaling", "1,2,-1")
            + &vector("GeometricRotation", "0,30,0")
            + &vector("PreRotation", "-90,0,0");
        let (leaf, geometry) = fbx.mesh("leaf", arm, &placed, TETRAHEDRON);
        fbx.mesh("bud", leaf, &vector("Lcl Translation", "0,1,1"), LEAF);
        let channel = fbx.blend(geometry, &[(100.0, "1,0,1")]);
        fbx.take(0.0, 1.0);
        fbx.animate((arm, "Lcl Rotation"), &["X", "Z"], Keys::Cubic, &[(0.0, 0.0), (1.0, 200.0)], "");
        fbx.animate((leaf, "Lcl Scaling"), &["Y"], Keys::Cubic, &[(0.0, 1.0), (1.0, 2.0)], "");
        fbx.animate((channel, "DeformPercent"), &["DeformPercent"], Keys::Cubic, &[(0.0, 0.0), (1.0, 100.0)], "");
        assert_eq!(converted(&fbx).parts().len(), 2);
    }
}

#[test]
fn a_mesh_goes_straight_from_one_in_between_shape_to_the_next() {
    let mut fbx = Fbx::new();
    let (_, geometry) = fbx.mesh("leaf", 0, "", LEAF);
    let channel = fbx.blend(geometry, &[(-50.0, "0,3,0"), (25.0, "0,0,2"), (100.0, "3,0,0")]);
    fbx.take(0.0, 2.0);
    fbx.animate((channel, "DeformPercent"), &["DeformPercent"], Keys::Linear, &[(0.0, -75.0), (2.0, 125.0)], "");
    let model = converted(&fbx);
    for (time, expected) in
        [(0.25, [0.0, 4.0, 0.0]), (0.75, [0.0, 1.0, 0.0]), (1.0, [0.0, 1.0, 2.0]), (1.75, [3.0, 1.0, 0.0])]
    {
        assert_corner(&model, 2, time, expected);
    }
    assert_eq!(
        Vec::from_iter(first(&model).morph_targets().iter().map(|target| &target.name)),
        ["curl", "curl_-50", "curl_25"]
    );
}

#[test]
fn in_an_old_file_a_shape_is_animated_through_its_mesh() {
    let mut fbx = Fbx::new();
    fbx.version = 7100;
    let node = fbx.object("Model:leaf:Mesh", 0, "", "");
    let shape = "Shape: \"rise\" {\nIndexes: *1 { a: 1 }\nVertices: *3 { a: 0,2,0 }\n}\n";
    let geometry = fbx.object("Geometry:leaf:Mesh", node, &property("rise", "Number", 0), &format!("{LEAF}{shape}"));
    fbx.take(0.0, 2.0);
    fbx.animate((geometry, "rise"), &["rise"], Keys::Linear, &[(0.0, 0.0), (2.0, 100.0)], "");
    assert_corner(&converted(&fbx), 1, 0.5, [1.0, 0.5, 0.0]);
}
