//! What depends on the data that a step changes.

use meshlane::buffer::Attribute;
use meshlane::geometry::{Geometry, MorphTarget, NORMAL, POSITION, TANGENT, UV};
use meshlane::io::FileFormat::{Gltf, Obj};
use meshlane::io::Model;
use serde_json::{Value, json};

use crate::support::*;

fn repeated(item: &[f32]) -> Attribute {
    Attribute::from_packed(&item.repeat(3), item.len()).unwrap()
}

/// A triangle that faces +z, whose normals and tangents say otherwise. Its target turns it to face +x.
fn misleading() -> Geometry {
    let mut geometry = first(&parse(format!("{CORNERS}vt 0 0\nvt 1 0\nvt 0 1\nf 1/1 2/2 3/3"), Obj)).clone();
    geometry.set_attribute(NORMAL, repeated(&[0.6, 0.0, 0.8]));
    geometry.set_attribute(TANGENT, repeated(&[0.8, 0.0, -0.6, 1.0]));
    let turn = Attribute::from_packed(&[0.0_f32, 0.0, 0.0, -1.0, 0.0, -1.0, 0.0, 0.0, 0.0], 3).unwrap();
    let stale = repeated(&[0.1, 0.2, 0.3]);
    geometry.add_morph_target(MorphTarget::new(turn).with(NORMAL, stale.clone()).with(TANGENT, stale)).unwrap();
    geometry.set_morph_relative(true);
    geometry
}

/// The document that we write for a geometry, changed, as `a.gltf`.
fn saved(geometry: Geometry, change: impl FnOnce(&mut Value)) -> Folder {
    let mut document = serde_json::from_slice(&Model::from(geometry).to_bytes(Gltf).unwrap().0).unwrap();
    change(&mut document);
    let folder = Folder::new();
    folder.save("a.gltf", document.to_string());
    folder
}

#[test]
fn tangents_and_morph_targets_follow_new_normals() {
    let folder = saved(misleading(), |_| ());
    for steps in ["--normals", "--normals=flat --weld", "--crease 100deg", "--normals=seamless --tangents=three"] {
        folder.run(&format!("process a.gltf -o b.glb {steps}"));
        let model = folder.model("b.glb");
        let in_target = |name| first(&model).morph_targets()[0].attributes.get(name).unwrap().to_packed();
        assert_near(&corners(first(&model), TANGENT), &[1.0, 0.0, 0.0, 1.0].repeat(3));
        assert_near(&in_target(NORMAL), &[1.0, 0.0, -1.0].repeat(3));
        assert_near(&in_target(TANGENT), &[-1.0, 0.0, -1.0].repeat(3));
    }
    // Without coordinates they cannot be made again, so they are turned square to the new normals.
    folder.run("process a.gltf -o b.glb --keep tangent --normals");
    assert_near(&corners(first(&folder.model("b.glb")), TANGENT), &[1.0, 0.0, 0.0, 1.0].repeat(3));
    folder.assert_valid(&["b.glb"]);
}

#[test]
fn steps_say_what_they_spoil() {
    let folder = Folder::new();
    folder.save("tiny.obj", format!("{TRIANGLE}v 1e-5 0 0\nv 0 1e-5 0\nf 1 4 5\nf 1 1 2"));
    assert_has(&folder.run("process tiny.obj -o b.obj --weld=0.001").stderr, &["the weld collapsed", ": 1"]);
    folder.save("seam.obj", format!("{CORNERS}v 0 0 1\nvt 0 0\nvt 1 1\nf 1/1 2/1 3/1\nf 1/2 3/1 4/1"));
    for quiet in [
        "tiny.obj --weld",
        "tiny.obj --weld=0",
        "tiny.obj --normals",
        "seam.obj --weld --crease 1deg",
        "seam.obj --normals",
    ] {
        assert!(!folder.run(&format!("process -o b.obj {quiet}")).stderr.contains("warning"), "{quiet}");
    }
}

#[test]
fn a_value_after_a_space_is_told_to_use_an_equals_sign() {
    for (option, value) in [("--normals", "flat"), ("--weld", "2mm"), ("--tangents", "three")] {
        let ran = Folder::with_fixtures().exits(2, &format!("process house.obj -o out/ {option} {value}"));
        assert_has(&ran.stderr, &[&format!("{option}={value}")]);
    }
}

#[test]
fn an_extension_that_names_vertices_goes_when_they_change() {
    let folder = saved(misleading(), |document| {
        document["extensionsUsed"] = json!(["ACME_seams", "ACME_label"]);
        let primitive = &mut document["meshes"][0]["primitives"][0];
        primitive["extensions"] = json!({"ACME_seams": {"indices": primitive["indices"]}, "ACME_label": {"text": "a"}});
    });
    assert!(!folder.run("process a.gltf -o b.gltf --normals").stderr.contains("ACME"));
    assert_has(&folder.run("process a.gltf -o b.gltf --weld").stderr, &["ACME_seams"]);
    let document = folder.json("b.gltf");
    assert_eq!(document["meshes"][0]["primitives"][0]["extensions"], json!({"ACME_label": {"text": "a"}}));
    assert_eq!(document["extensionsUsed"], json!(["ACME_label"]));
}

#[test]
fn variants_and_animations_follow_a_material_that_loses_its_coordinates() {
    let pointed = |pointer| json!({"sampler": 0, "target": {"path": "pointer", "extensions": {"KHR_animation_pointer": {"pointer": pointer}}}});
    let mut geometry = misleading();
    geometry.set_attribute("uv1", geometry.attribute(UV).unwrap().clone());
    let folder = saved(geometry, |document| {
        (document["images"], document["textures"]) = (json!([{"uri": "absent.png"}]), json!([{"source": 0}]));
        document["materials"] = json!([{"normalTexture": {"index": 0, "texCoord": 1}}]);
        document["meshes"][0]["primitives"][0]["extensions"] =
            json!({"KHR_materials_variants": {"mappings": [{"material": 0, "variants": [0]}]}});
        let channels = ["/materials/0/emissiveFactor", "/materials/0/normalTexture/scale"].map(pointed);
        document["animations"] = json!([{"channels": channels, "samplers": [{"input": 0, "output": 0}]}]);
    });
    folder.run("process a.gltf -o b.gltf --keep uv");
    let document = folder.json("b.gltf");
    let variants = &document["meshes"][0]["primitives"][0]["extensions"]["KHR_materials_variants"];
    assert_eq!((&variants["mappings"][0]["material"], &document["materials"][1]), (&json!(1), &json!({})));
    assert_eq!(
        document["animations"][0]["channels"].as_array().unwrap()[2..],
        [pointed("/materials/1/emissiveFactor")]
    );
}

#[test]
fn a_new_parent_centres_a_node_that_a_pointer_moves() {
    let folder = saved(misleading(), |document| {
        let target =
            json!({"path": "pointer", "extensions": {"KHR_animation_pointer": {"pointer": "/nodes/0/translation"}}});
        document["animations"] =
            json!([{"channels": [{"sampler": 0, "target": target}], "samplers": [{"input": 0, "output": 0}]}]);
    });
    folder.run("process a.gltf -o b.gltf --center");
    assert_eq!(folder.json("b.gltf")["nodes"][1], json!({"translation": [-0.5, -0.5, 0.0], "children": [0]}));
}

#[test]
fn a_mesh_has_only_its_own_vertices_of_a_shared_pool() {
    let model = parse("v 0 0 0\nv 50 0 0\nv 1 0 0\nv 51 0 0\nv 0 1 0\nv 50 1 0\ng a\nf 1 3 5\ng b\nf 2 4 6", Obj);
    let folder = saved(first(&model).clone(), |document| {
        let [one, other] = [0, 1].map(|at| json!({"primitives": [document["meshes"][0]["primitives"][at]]}));
        document["meshes"] = json!([one, other]);
        document["nodes"] = json!([{"mesh": 0}, {"mesh": 1, "translation": [-48, 0, 0]}]);
        document["scenes"][0]["nodes"] = json!([0, 1]);
    });
    folder.run("process a.gltf -o same.gltf");
    folder.run("process a.gltf -o lit.gltf --normals");
    assert_eq!(folder.json("same.gltf")["accessors"], folder.json("a.gltf")["accessors"]);
    for name in ["a.gltf", "same.gltf", "lit.gltf"] {
        let info = folder.info(name);
        assert_eq!(
            (&info["vertices"], &info["bounds"]["max"][0], &info["area"]),
            (&json!(6), &json!(3.0), &json!(1.0))
        );
        assert_eq!(corners(folder.model(name).parts()[1].geometry(), POSITION)[3], 51.0);
    }
    folder.assert_valid(&["same.gltf", "lit.gltf"]);
}
