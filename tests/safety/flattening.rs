//! A model in world space is what its file shows.

use meshlane::glam::{DVec3, Vec3, dvec3};
use meshlane::io::FileFormat::{Gltf, Obj};
use meshlane::io::Model;
use serde_json::{Value, json};

use crate::support::*;

/// A glTF mesh of these float attributes, with the width of each.
fn mesh(attributes: &[(&str, usize, &[f32])]) -> Value {
    let mut data = Vec::new();
    let mut accessors = Vec::new();
    let mut primitive = json!({});
    for (number, &(name, width, values)) in attributes.iter().enumerate() {
        let is_joints = name == "JOINTS_0";
        let kind = format!("VEC{width}");
        let count = values.len() / width;
        let component = if is_joints { 5121 } else { 5126 };
        accessors.push(json!({"bufferView": 0, "byteOffset": data.len(), "componentType": component, "type": kind, "count": count}));
        data.extend(
            values.iter().flat_map(|&value| if is_joints { vec![value as u8] } else { value.to_le_bytes().into() }),
        );
        match name {
            "target" => primitive["targets"] = json!([{"POSITION": number}]),
            _ => primitive["attributes"][name] = number.into(),
        }
    }
    gltf(&data, primitive, accessors.into())
}

const UPRIGHT: [f32; 9] = [0.0, 0.0, 0.0, 1.0, 0.0, 0.0, 0.0, 1.0, 0.0];

/// Every corner of every triangle, in the world.
fn world_corners(model: &Model) -> Vec<DVec3> {
    let placed = model.placed_parts().into_iter().flat_map(|(part, world)| {
        let positions = corners(model.parts()[part].geometry(), "position");
        Vec::from_iter(positions.chunks(3).map(|at| world.transform_point3(Vec3::from_slice(at).as_dvec3())))
    });
    placed.collect()
}

#[test]
fn saved_morph_weights_count_wherever_a_model_is_flattened_or_measured() {
    let mut document =
        mesh(&[("POSITION", 3, &UPRIGHT), ("target", 3, &[0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 2.0, 0.0])]);
    document["meshes"][0]["weights"] = json!([0.5]);
    let folder = Folder::new();
    folder.save("a.gltf", document.to_string());
    for name in ["a.stl", "a.obj", "a.ply", "a.json", "a.glb"] {
        folder.run(&format!("process a.gltf -o {name}"));
        assert_eq!(folder.info(name)["bounds"]["max"], json!([1.0, 2.0, 0.0]), "{name}");
    }
    assert_eq!(corners(&folder.model("a.gltf").to_geometry().unwrap().0, "position")[7], 2.0);
    folder.run("decal a.gltf -o decal.obj --at 0,1,0 --size 4,6,1");
    assert_eq!(folder.info("decal.obj")["area"], 1.0);
}

fn skinned(joints: &[f32], weights: &[f32], second_joint: Value) -> Value {
    let positions = UPRIGHT.repeat(joints.len() / 12);
    let normals = [0.0, 0.0, 1.0].repeat(joints.len() / 4);
    let mut document = mesh(&[
        ("POSITION", 3, &positions),
        ("NORMAL", 3, &normals),
        ("JOINTS_0", 4, joints),
        ("WEIGHTS_0", 4, weights),
    ]);
    document["nodes"] = json!([{"mesh": 0, "skin": 0}, {"name": "hip", "children": [2]}, second_joint]);
    document["scenes"][0]["nodes"] = json!([0, 1]);
    document["skins"] = json!([{"joints": [1, 2]}]);
    document
}

#[test]
fn a_vertex_with_no_weight_follows_its_first_joint_in_every_format() {
    let weights = [[0.5, 0.0, 0.0, 0.0], [1.0, 0.0, 0.0, 0.0], [0.0; 4]].concat();
    let document =
        skinned(&[1.0, 0.0, 0.0, 0.0].repeat(3), &weights, json!({"name": "knee", "translation": [100, 0, 2]}));
    let folder = Folder::new();
    folder.save("a.gltf", document.to_string());
    let info = folder.info("a.gltf");
    assert_eq!([&info["unweighted_vertices"], &info["joints"]], [&json!(1), &json!(["hip", "knee"])]);
    assert_has(&folder.exits(1, "info a.gltf --strict").stdout, &["hip, knee"]);
    for name in ["a.stl", "a.obj", "a.glb"] {
        folder.run(&format!("process a.gltf -o {name}"));
        assert_eq!(folder.info(name)["bounds"], json!({"min": [100.0, 0.0, 2.0], "max": [101.0, 1.0, 2.0]}), "{name}");
    }
}

#[test]
fn only_the_triangles_that_a_joint_mirrors_are_turned_over() {
    let joints = [[0.0; 4].repeat(3), [1.0, 0.0, 0.0, 0.0].repeat(3)].concat();
    let document = skinned(&joints, &[1.0, 0.0, 0.0, 0.0].repeat(6), json!({"scale": [-1, 1, 1]}));
    let geometry = parse(document.to_string(), Gltf).to_geometry().unwrap().0;
    assert_eq!(corners(&geometry, "normal"), [0.0, 0.0, 1.0].repeat(6));
    assert_eq!(geometry.bounding_box().unwrap().min.x, -1.0);
    for triangle in 0..2 {
        let [a, b, c] = [0, 1, 2].map(|corner| geometry.corner(triangle, corner).unwrap());
        assert_eq!((b - a).cross(c - a), Vec3::Z);
    }
}

#[test]
fn a_hidden_node_and_all_below_it_are_not_placed() {
    let mut document = gltf_triangle();
    let hidden = json!({"KHR_node_visibility": {"visible": false}});
    document["nodes"] =
        json!([{"mesh": 0}, {"children": [2], "extensions": hidden}, {"mesh": 0, "translation": [5, 0, 0]}]);
    document["scenes"][0]["nodes"] = json!([0, 1]);
    document["extensionsUsed"] = json!(["KHR_node_visibility"]);
    let model = parse(document.to_string(), Gltf);
    let flattened = parse(model.to_bytes(Obj).unwrap().0, Obj).summary().unwrap();
    assert_eq!([model.placed_parts().len(), model.summary().unwrap().triangles, flattened.triangles], [1; 3]);
}

/// Triangles with sides of 7 cm and 3 m, at each site.
fn survey(sites: &[DVec3]) -> (Vec<DVec3>, String) {
    let shape = [
        DVec3::ZERO,
        dvec3(0.07, 0.0, 0.0),
        dvec3(0.0, 0.07, 0.01),
        dvec3(2.0, 2.0, 0.0),
        dvec3(5.0, 2.0, 0.0),
        dvec3(2.0, 5.0, 1.0),
    ];
    let object = |site: &DVec3| {
        let vertices = shape.map(|corner| *site + corner).map(|at| format!("v {:.3} {:.3} {:.3}\n", at.x, at.y, at.z));
        format!("o site\n{}f -6 -5 -4\nf -3 -2 -1\n", vertices.concat())
    };
    (sites.iter().flat_map(|&site| shape.map(|corner| site + corner)).collect(), sites.iter().map(object).collect())
}

#[track_caller]
fn assert_within_a_millimetre(model: &Model, expected: &[DVec3], name: &str) {
    let found = world_corners(model);
    let is_found = |point: &DVec3| found.iter().any(|other| other.distance(*point) < 1e-3);
    assert!(found.len() == expected.len() && expected.iter().all(is_found), "{name}: {found:?}");
}

#[test]
fn a_survey_keeps_its_millimetres_through_every_format() {
    let (expected, text) =
        survey(&[dvec3(512_345.678, 5_412_345.123, 312.456), dvec3(512_400.001, 5_412_300.987, 300.0)]);
    let folder = Folder::new();
    folder.save("0.obj", &text);
    let chain = ["0.obj", "1.ply", "2.stl", "3.json", "4.glb", "5.obj", "6.gltf", "7.stl"];
    for (pair, command) in chain.windows(2).zip(["process --weld --normals", "cook"].iter().cycle()) {
        folder.run(&format!("{command} {} -o {}", pair[0], pair[1]));
        assert_within_a_millimetre(&folder.model(pair[1]), &expected, pair[1]);
    }
    let mut model = folder.model("0.obj");
    assert_has(&String::from_utf8(model.to_bytes(Obj).unwrap().0).unwrap(), &["v 512345.678 5412345.123 312.456\n"]);
    assert!(model.has_rounded_positions() && model.warnings().is_empty());
    assert_has(&model.to_geometry().unwrap().1.join("\n"), &["f32"]);
    let offset = model.center().unwrap();
    assert!(!model.has_rounded_positions());
    assert_within_a_millimetre(&model, &Vec::from_iter(expected.iter().map(|point| point + offset)), "centred");
}

#[test]
fn sites_far_apart_and_a_stray_vertex_cost_a_survey_nothing() {
    let site = dvec3(512_345.678, 5_412_345.123, 312.456);
    let (expected, text) = survey(&[DVec3::ZERO, site, site + 300_000.0]);
    let model = parse(text, Obj);
    assert_within_a_millimetre(&parse(model.to_bytes(Obj).unwrap().0, Obj), &expected, "three sites");
    let (expected, text) = survey(&[site]);
    assert_within_a_millimetre(&parse(format!("v 0 0 0\n{text}"), Obj), &expected, "stray");
    let small = "v 500000.013 4000000.07 0.987\nv 500000.163 4000000.07 0.013\nv 500000.313 4000000.22 1.025\n";
    assert_has(&String::from_utf8(parse(small, Obj).to_bytes(Obj).unwrap().0).unwrap(), &[small]);
    // A building in millimetres is large, not far.
    let building = parse("v 0.1 0 0\nv 20000.1 0 0\nv 0 17000.3 0\nf 1 2 3", Obj);
    assert_eq!(building.placed_parts()[0].1, meshlane::glam::DMat4::IDENTITY);
}
