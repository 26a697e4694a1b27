//! Reading FBX.

mod builder;
mod meshes;
mod oracle;
mod takes;

use meshlane::glam::Vec3;
use meshlane::io::{Animator, FileFormat, Model, encode_png};
use meshlane::scene::Image;
use meshlane::units::Duration;

use super::compression::survives_damage;
use super::support::*;

const FLAG: &str = include_str!("../fixtures/flag.fbx");

/// Where the flag's corners are at one moment, from left to right and then upward.
fn corners_at(model: &Model, time: f32) -> Vec<f32> {
    let mut animator = Animator::new(model).unwrap();
    animator.sample(model.find_clip("wave").unwrap(), Duration::from_value(time)).unwrap();
    let pose = animator.pose(0).unwrap();
    let geometry = first(model);
    let [position, joints] = ["position", "skinIndex"].map(|name| geometry.attribute(name).unwrap());
    let offsets = geometry.morph_targets()[0].attributes.get("position").unwrap();
    let mut corners: Vec<_> = (0..geometry.vertex_count())
        .map(|at| position.vec3(at).unwrap() + offsets.vec3(at).unwrap() * pose.morph_weights[0])
        .zip((0..).map(|at| joints.component(at, 0).unwrap() as usize))
        .map(|(morphed, joint)| pose.joint_matrices[joint].transform_point3(morphed))
        .collect();
    corners.sort_by_key(|corner| (corner.y.round() as i32, (corner.x * 10.0) as i32));
    corners.iter().flat_map(Vec3::to_array).collect()
}

#[test]
fn units_axes_skins_shapes_and_clips_are_read_and_survive_cooking() {
    let folder = Folder::new();
    folder.save("flag.fbx", FLAG);
    folder.save("maps/stripes.png", encode_png(&Image::new(1, 1, vec![9; 4]).unwrap()).unwrap());
    assert!(folder.model("flag.fbx").warnings().is_empty());
    folder.run("cook flag.fbx -o flag.gltf");
    folder.run("cook flag.fbx -o out/ --quantize --compress");
    folder.assert_valid(&["flag.gltf", "out/flag.glb"]);
    for model in ["flag.fbx", "flag.gltf", "out/flag.glb"].map(|name| folder.model(name)) {
        assert_near(&corners_at(&model, 0.0), &[0.0, 0.0, 0.0, 1.0, 0.0, 0.0, 0.0, 2.0, 0.0, 1.0, 2.0, 0.0]);
        assert_near(&corners_at(&model, 0.5), &[0.0, 0.0, 0.0, 1.0, 0.0, 0.25, 0.5, 2.0, 0.0, 1.5, 2.0, 0.0]);
        assert_eq!(first(&model).morph_targets()[0].name, "bulge");
    }
    let channels = folder.json("flag.gltf")["animations"][0]["channels"].clone();
    let paths: Vec<_> = channels.as_array().unwrap().iter().map(|channel| &channel["target"]["path"]).collect();
    assert_eq!(paths, ["weights", "translation"], "channels that hold a node at rest are dropped");
    let material = &folder.json("flag.gltf")["materials"][0];
    assert_eq!(material["pbrMetallicRoughness"]["baseColorFactor"], serde_json::json!([1.0, 0.0, 0.0, 0.5]));
    assert!(material["name"] == "red" && material["emissiveTexture"].is_object());
}

#[test]
fn a_missing_texture_is_a_warning_and_a_damaged_file_an_error() {
    for saved in [FLAG.replace('\n', "\r\n"), FLAG.replace('\n', "\r"), format!("\u{feff}{FLAG}")] {
        assert_has(&parse(saved, FileFormat::Fbx).warnings().concat(), &["stripes.png"]);
    }
    assert_refused("Kaydara FBX Binary  \0\x1a\0\x58\x1b\0\0\x7f", FileFormat::Fbx, &["cut short"]);
    assert_refused(FLAG.replace("0,1,2,-4", "0,1,9,-4"), FileFormat::Fbx, &["damaged"]);
    survives_damage(FLAG.as_bytes(), 0, FileFormat::Fbx);
}

#[test]
fn a_texture_is_used_or_named() {
    let folder = Folder::new();
    let blue = [128, 128, 255, 255];
    let gray = [90, 90, 90, 255];
    let cases = [("Bump", blue, Some("normalTexture")), ("Bump", gray, None), ("SpecularColor", gray, None)];
    for (property, pixel, slot) in cases.into_iter().chain([("TransparencyFactor", gray, Some("baseColorTexture"))]) {
        folder.save("flag.fbx", FLAG.replace("EmissiveColor", property));
        folder.save("maps/stripes.png", encode_png(&Image::new(1, 1, pixel.to_vec()).unwrap()).unwrap());
        let warnings = folder.run("process flag.fbx -o flag.gltf").stderr;
        assert_eq!(warnings.contains(property), slot.is_none(), "{property}: {warnings}");
        assert!(folder.json("flag.gltf")["materials"].to_string().contains(slot.unwrap_or("red")));
    }
}

#[test]
fn text_in_utf_16_is_read() {
    let wide = "\u{feff}".encode_utf16().chain(FLAG.encode_utf16()).flat_map(u16::to_le_bytes);
    let [wide, plain] = [wide.collect(), FLAG.as_bytes().to_vec()].map(|bytes| parse(bytes, FileFormat::Fbx));
    assert_eq!(corners_at(&wide, 0.5), corners_at(&plain, 0.5));
}
