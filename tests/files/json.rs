//! three.js JSON, against a file that three.js wrote and against its loader.

use meshlane::buffer::Format;
use meshlane::geometry::{COLOR, OFFSET, POSITION, Primitive, UV};
use meshlane::io::FileFormat::{Json, Obj};
use meshlane::io::Model;
use serde_json::json;

use crate::support::*;

fn check_grass(model: &Model) {
    let geometry = first(model);
    let [position, uv, offset, color, id] =
        [POSITION, UV, OFFSET, COLOR, "id"].map(|name| geometry.attribute(name).unwrap());
    assert!(position.interleaved_buffer().unwrap().shares_with(uv.interleaved_buffer().unwrap()));
    assert_eq!((uv.offset(), uv.to_packed()), (3, vec![0.0, 0.0, 1.0, 0.0, 1.0, 1.0, 0.0, 1.0]));
    assert_eq!((geometry.instance_count(), offset.divisor(), color.divisor()), (Some(2), 1, 2));
    assert_eq!((color.format(), offset.component(1, 2).unwrap()), (Format::Unorm8, 0.1));
    assert_eq!([1, 2].map(|item| id.view().stream().bits(item, 0)), [16_777_217, u32::MAX]);
    let groups: Vec<_> = geometry.groups().iter().map(|group| (group.start, group.count, group.material.0)).collect();
    assert_eq!(groups, [(0, 3, 1), (3, 3, 0)]);
    let [bend] = geometry.morph_targets() else { panic!("there is one target") };
    assert_eq!((bend.name.as_str(), geometry.morph_relative()), ("bend", true));
    assert_eq!(bend.attributes.get(POSITION).unwrap().component(3, 2).unwrap(), 0.5);
}

#[test]
fn a_round_trip_keeps_buffers_instancing_morphs_and_groups() {
    let pretty = format!("{:#}\n", serde_json::from_str::<serde_json::Value>(&fixture_text("grass.json")).unwrap());
    for saved in as_saved(&pretty) {
        let model = parse(saved, Json);
        let (written, warnings) = model.to_bytes(Json).unwrap();
        assert_eq!(warnings, [""; 0]);
        [model, parse(written, Json)].iter().for_each(check_grass);
    }
}

#[test]
fn three_js_loads_from_our_file_what_it_loads_from_its_own() {
    let folder = Folder::with_fixtures();
    folder.run("process grass.json -o again.json");
    let [own, ours] = ["grass.json", "again.json"].map(|name| folder.node("load.js", &[name.into()]));
    assert_has(&own.stdout, &["16777217", "bend", "wind"]);
    assert_eq!(ours.stdout, own.stdout, "{}", ours.stderr);
}

#[test]
fn a_scene_is_merged_in_world_space_with_groups() {
    let model = Model::read(fixture("rig.gltf")).unwrap();
    let (written, warnings) = model.to_bytes(Json).unwrap();
    assert_has(&warnings.concat(), &["animations", "cameras", "skins", "lines", "points", "morph targets", "textures"]);
    let merged = parse(written, Json);
    let before = model.summary().unwrap();
    let after = merged.summary().unwrap();
    assert_eq!((after.triangles, after.groups, after.area, after.bounds), (11, 4, before.area, before.bounds));
    let flat = first(&merged).to_flat_normals(&mut meshlane::Context::new()).unwrap();
    assert!(corners(&flat, "normal").chunks(3).all(|normal| normal[2] == 1.0), "a mirrored part still faces +z");
}

#[test]
fn lines_stay_lines() {
    let lines = parse(format!("{CORNERS}l 1 2 3"), Obj);
    assert_eq!(first(&parse(lines.to_bytes(Json).unwrap().0, Json)).primitive(), Primitive::Lines);
}

#[test]
fn mistakes_are_named() {
    let with = |array, index| {
        let position = json!({"itemSize": 3, "type": "Float32Array", "array": array});
        json!({"data": {"attributes": {"position": position}, "index": {"array": index}}}).to_string()
    };
    assert_refused(with(json!([0, 0, 0, 1]), json!([0])), Json, &["position", "4 numbers"]);
    assert_refused(with(json!([0, 0, 0]), json!([0, 0, 1])), Json, &["indices[2] is 1"]);
    assert_refused(with(json!([0, 0, 0]), json!([0.5])), Json, &["whole numbers"]);
    assert_refused(r#"{"type": "BoxGeometry", "width": 1}"#, Json, &["BoxGeometry"]);
    assert_refused(r#"{"name": "package"}"#, Json, &["not a three.js"]);
    assert_refused(&fixture_text("grass.json")[..200], Json, &["cut short"]);
}
