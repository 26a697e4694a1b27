//! Meshes, materials and what else a node holds.

use meshlane::glam::{Mat4, Quat, Vec3};
use meshlane::io::{FileFormat, encode_png};
use meshlane::scene::Image;
use serde_json::{Value, json};

use super::builder::*;
use super::oracle::{converted, drawn};
use crate::support::*;

fn volume(corners: &[Vec3]) -> f32 {
    corners.chunks(3).map(|corner| corner[0].dot(corner[1].cross(corner[2])) / 6.0).sum()
}

fn written(fbx: &Fbx, command: &str) -> Folder {
    let folder = Folder::new();
    folder.save("in.fbx", fbx.text());
    for (name, pixel) in [("blue.png", [128, 128, 255, 255]), ("gray.png", [90, 90, 90, 255])] {
        folder.save(name, encode_png(&Image::new(1, 1, pixel.to_vec()).unwrap()).unwrap());
    }
    folder.run(&format!("{command} in.fbx -o out.gltf"));
    folder.assert_valid(&["out.gltf"]);
    folder
}

fn uv_set(place: usize, name: &str, uvs: &str, indices: &str) -> String {
    format!(
        "LayerElementUV: {place} {{\nName: \"{name}\"\nMappingInformationType: \"ByPolygonVertex\"\n\
         ReferenceInformationType: \"IndexToDirect\"\nUV: *6 {{ a: {uvs} }}\nUVIndex: *3 {{ a: {indices} }}\n}}\n"
    )
}

fn textured(fbx: &mut Fbx, material: u32, slot: &str, file: &str, set: &str) {
    let named = property("UVSet", "KString", format!("\"{set}\""));
    let texture = fbx.object("Texture:map:", u32::MAX, &named, &format!("RelativeFilename: \"{file}\"\n"));
    fbx.connect(texture, material, slot);
}

#[test]
fn a_mirror_in_the_axes_or_the_geometric_transform_keeps_the_outside_outside() {
    for (front, scaling) in [(-1, "1,1,1"), (1, "1,-1,1"), (-1, "-1,1,1")] {
        let mut fbx = Fbx::new();
        fbx.axes([(1, 1), (2, front), (0, 1)], 100.0);
        fbx.mesh("block", 0, &vector("GeometricScaling", scaling), TETRAHEDRON);
        assert_near(&[volume(&drawn(&converted(&fbx), None))], &[1.0]);
    }
}

#[test]
fn a_part_is_in_metres_with_y_up_whatever_its_node_converts() {
    let mut blender = Fbx::new();
    blender.axes([(1, 1), (2, 1), (0, 1)], 1.0);
    blender.mesh("block", 0, &(vector("Lcl Rotation", "-90,0,0") + &vector("Lcl Scaling", "100,100,100")), TETRAHEDRON);
    let mut max = Fbx::new();
    max.axes([(2, 1), (1, -1), (0, 1)], 100.0);
    max.mesh("block", 0, "", TETRAHEDRON);
    for model in [converted(&blender), converted(&max), parse(super::FLAG, FileFormat::Fbx)] {
        let world = drawn(&model, None);
        assert_near(&corners(first(&model), "position"), &Vec::from_iter(world.iter().flat_map(Vec3::to_array)));
    }
}

#[test]
fn hidden_meshes_and_coarse_levels_are_kept_and_not_drawn() {
    let mut fbx = Fbx::new();
    let at = |x: u32| vector("Lcl Translation", &format!("{x},0,0"));
    let hidden = property("Visibility", "Visibility", 0);
    let (collider, _) = fbx.mesh("collider", 0, &hidden, LEAF);
    fbx.mesh("inherits", collider, &at(10), LEAF);
    fbx.mesh("shown", collider, &(at(20) + &property("Visibility Inheritance", "bool", 0)), LEAF);
    let group = fbx.object("Model:rock:LodGroup", 0, "", "");
    fbx.object("NodeAttribute:rock:LodGroup", group, "", "");
    let (far, _) = fbx.mesh("far", u32::MAX, &at(40), LEAF);
    fbx.mesh("near", group, &(at(30) + &hidden), LEAF);
    fbx.connect(far, group, "");
    let folder = written(&fbx, "process");
    folder.run("process in.fbx -o out.stl");
    assert_eq!(folder.json("out.gltf")["meshes"].as_array().unwrap().len(), 5);
    for name in ["in.fbx", "out.gltf", "out.stl"] {
        let mut lefts = Vec::from_iter(drawn(&folder.model(name), None).chunks(3).map(|corners| corners[0].x));
        lefts.sort_by(f32::total_cmp);
        assert_eq!(lefts, [20.0, 30.0], "{name}");
    }
}

#[test]
fn a_corner_may_lack_texture_coordinates() {
    let mut fbx = Fbx::new();
    fbx.mesh("leaf", 0, "", &(LEAF.to_owned() + &uv_set(0, "map", "0.1,0.2,0.3,0.4,0.5,0.6", "2,-1,0")));
    assert_near(&corners(first(&parse(fbx.text(), FileFormat::Fbx)), "uv"), &[0.5, 0.6, 0.0, 0.0, 0.1, 0.2]);
}

#[test]
fn a_texture_reads_the_set_that_it_names_on_each_mesh() {
    let mut fbx = Fbx::new();
    let material = fbx.object("Material:bark:", u32::MAX, "", "");
    textured(&mut fbx, material, "NormalMap", "blue.png", "turned");
    for places in [[0, 1], [1, 0]] {
        let mut sets =
            [uv_set(places[0], "plain", "0,0,1,0,0,1", "0,1,2"), uv_set(places[1], "turned", "0,0,0,-1,1,0", "0,1,2")];
        sets.sort();
        let (node, _) = fbx.mesh("leaf", 0, "", &(LEAF.to_owned() + &sets.concat()));
        fbx.connect(material, node, "");
    }
    let folder = written(&fbx, "cook");
    let json = folder.json("out.gltf");
    let read = |mesh: &Value| {
        json["materials"][mesh["primitives"][0]["material"].as_u64().unwrap() as usize]["normalTexture"]["texCoord"]
            .as_u64()
    };
    assert_eq!(Vec::from_iter(json["meshes"].as_array().unwrap().iter().map(|mesh| read(mesh).unwrap_or(0))), [1, 0]);
    for part in folder.model("out.gltf").parts() {
        assert_near(&corners(part.geometry(), "tangent")[..3], &[0.0, 1.0, 0.0]);
    }
}

#[test]
fn a_bump_map_of_3ds_max_is_a_normal_map_only_if_it_holds_normals() {
    for (file, is_used) in [("gray.png", false), ("blue.png", true)] {
        let mut fbx = Fbx::new();
        let (node, _) = fbx.mesh("leaf", 0, "", &(LEAF.to_owned() + &uv_set(0, "map", "0,0,1,0,0,1", "0,1,2")));
        let physical =
            property("3dsMax|ClassIDa", "int", 1_030_429_932) + &property("3dsMax|ClassIDb", "int", -559_038_463);
        let slot = property("3dsMax|Parameters|bump_map_on", "Bool", 1);
        let material = fbx.object("Material:stone:", node, &(physical + &slot), "ShadingModel: \"unknown\"\n");
        textured(&mut fbx, material, "3dsMax|Parameters|bump_map", file, "map");
        assert_eq!(written(&fbx, "process").json("out.gltf")["materials"][0]["normalTexture"].is_object(), is_used);
    }
}

#[test]
fn cameras_lights_and_user_properties_reach_gltf() {
    let mut fbx = Fbx::new();
    let eye =
        fbx.node("eye", 0, "P: \"health\", \"int\", \"\", \"AU\",7\nP: \"team\", \"KString\", \"\", \"U\",\"red\"\n");
    let lens = property("ApertureMode", "enum", 2)
        + &property("FieldOfView", "Number", 60)
        + &property("NearPlane", "double", 0.5);
    fbx.object("NodeAttribute:eye:Camera", eye, &lens, "");
    fbx.mesh("visor", eye, &vector("Lcl Translation", "1,0,0"), TETRAHEDRON);
    let lamp = fbx.node("lamp", 0, "");
    let cone = property("LightType", "enum", 2)
        + &property("OuterAngle", "Number", 90)
        + &property("Intensity", "Number", 250);
    fbx.object("NodeAttribute:lamp:Light", lamp, &cone, "");
    converted(&fbx);
    let json = written(&fbx, "process").json("out.gltf");
    let node = |name: &str| json["nodes"].as_array().unwrap().iter().find(|node| node["name"] == name).unwrap();
    let looks = |name: &str| {
        let rotation = Quat::from_array(serde_json::from_value(node(name)["rotation"].clone()).unwrap());
        Mat4::from_quat(rotation).transform_vector3(Vec3::NEG_Z).to_array()
    };
    assert_near(&[looks("eye"), looks("lamp")].concat(), &[1.0, 0.0, 0.0, 0.0, -1.0, 0.0]);
    assert_eq!(node("eye")["extras"], json!({"health": 7, "team": "red"}));
    let lens = &json["cameras"][0]["perspective"];
    let light = &json["extensions"]["KHR_lights_punctual"]["lights"][0];
    let numbers = [&lens["yfov"], &lens["znear"], &light["intensity"], &light["spot"]["outerConeAngle"]];
    assert_near(
        &numbers.map(|number| number.as_f64().unwrap() as f32),
        &[60_f32.to_radians(), 0.5, 2.5, 45_f32.to_radians()],
    );
}

#[test]
fn what_cannot_be_played_is_a_warning() {
    let mut fbx = Fbx::new();
    let (node, geometry) = fbx.mesh("flag", 0, "", LEAF);
    fbx.object("Deformer:cloth:VertexCacheDeformer", geometry, "", "");
    fbx.take(0.0, 1.0);
    fbx.animate((node, "Visibility"), &["Visibility"], Keys::Step, &[(0.0, 1.0), (0.5, 0.0)], "");
    assert_has(&parse(fbx.text(), FileFormat::Fbx).warnings().concat(), &["point cache", "shows or hides"]);
}
