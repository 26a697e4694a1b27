//! A file is shown and played as its maker saw it.

use meshlane::geometry::{NORMAL, POSITION, SKIN_INDEX, SKIN_WEIGHT, TANGENT};
use meshlane::glam::Vec3;
use meshlane::io::FileFormat::{Glb, Gltf, Obj, Stl};
use meshlane::io::{Animator, Model};
use meshlane::units::Duration;
use serde_json::{Value, json};

use crate::build::*;
use crate::document::{Document, SQUARE};
use crate::support::*;

fn after(text: String, command: &str) -> Model {
    let folder = Folder::new();
    folder.save("a.gltf", text);
    folder.run(&format!("{command} a.gltf -o b.glb"));
    folder.model("b.glb")
}

#[test]
fn a_primitive_without_normals_is_flat() {
    let mut file = Document::default();
    let positions = file.floats(&[0.0, 0.0, 0.0, 0.0, 1.0, 0.0, -1.0, 0.0, 0.0, 0.8, 0.0, 0.6], 3);
    let primitive = json!({"attributes": {"POSITION": positions}, "indices": file.shorts(&[0, 1, 2, 1, 0, 3], 1)});
    let mut normals =
        corners(first(&after(file.finish(json!({"meshes": [{"primitives": [primitive]}]})), "cook")), NORMAL);
    normals.as_chunks_mut::<9>().0.sort_by(|a, b| b[0].total_cmp(&a[0]));
    assert_near(&normals, &[[0.0, 0.0, 1.0].repeat(3), [-0.6, 0.0, 0.8].repeat(3)].concat());
}

#[test]
fn a_morph_target_gets_normals_when_its_base_does() {
    let mut file = Document::default();
    let mut primitive = square(&mut file);
    primitive["targets"] =
        json!([{"POSITION": file.floats(&[0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 1.0, 0.0, 0.0, 1.0], 3)}]);
    let model = after(file.finish(json!({"meshes": [{"primitives": [primitive]}]})), "process --normals");
    let half = 0.5_f32.sqrt();
    assert_near(
        &first(&model).morph_targets()[0].attributes.get(NORMAL).unwrap().to_packed()[..3],
        &[0.0, -half, half - 1.0],
    );
}

#[test]
fn tangents_follow_a_turned_normal_map() {
    let slot = json!({"index": 0, "extensions": {"KHR_texture_transform": {"rotation": std::f64::consts::PI}}});
    let images = json!([{"uri": data_uri(&png([128, 128, 255, 255]))}]);
    let text = dressed(json!({"materials": [{"normalTexture": slot}], "textures": [{"source": 0}], "images": images}));
    assert_near(&corners(first(&after(text, "cook")), TANGENT), &[-1.0, 0.0, 0.0, 1.0].repeat(6));
}

#[test]
fn an_unlit_material_does_not_glow() {
    let model = parse(
        dressed(json!({"materials": [{"emissiveFactor": [1, 1, 1], "extensions": {"KHR_materials_unlit": {}}}]})),
        Gltf,
    );
    assert_eq!(Vec3::from(model.material(0).unwrap().0.emissive), Vec3::ZERO);
}

#[test]
fn a_hidden_node_and_all_below_it_are_kept_but_not_drawn() {
    let hidden = json!({"KHR_node_visibility": {"visible": false}});
    let nodes = json!([{"mesh": 0}, {"children": [2], "extensions": hidden}, {"mesh": 0, "translation": [5, 0, 0]}]);
    let members = json!({"materials": [{}], "nodes": nodes, "scenes": [{"nodes": [0, 1]}], "extensionsUsed": ["KHR_node_visibility"]});
    let model = parse(dressed(members), Gltf);
    for format in [Obj, Stl] {
        let (bytes, warnings) = model.to_bytes(format).unwrap();
        assert_eq!(parse(bytes, format).summary().unwrap().bounds.unwrap()[1].x, 1.0);
        assert!(!warnings.concat().contains("KHR_node_visibility"));
    }
    assert_eq!(written(&model)["nodes"], nodes);
}

#[test]
fn weights_are_animated_through_pointers_to_a_node_a_mesh_or_one_weight() {
    /// A pointer, an interpolation and the values.
    type Channel = (&'static str, &'static str, &'static [f32]);
    let cases: [(&[Channel], [f32; 2]); 4] = [
        (&[("/nodes/0/weights", "LINEAR", &[0.0, 0.0, 1.0, 0.5])], [0.5, 0.25]),
        (&[("/meshes/0/weights", "LINEAR", &[0.0, 0.0, 1.0, 0.5])], [0.5, 0.25]),
        (&[("/nodes/0/weights/1", "LINEAR", &[0.0, 1.0])], [0.125, 0.5]),
        (&[("/meshes/0/weights/0", "STEP", &[0.75, 1.0]), ("/nodes/0/weights/1", "LINEAR", &[1.0, 0.0])], [0.75, 0.5]),
    ];
    for (pointers, expected) in cases {
        let mut file = Document::default();
        let mut primitive = square(&mut file);
        primitive["targets"] = json!([{"POSITION": 1}, {"POSITION": 1}]);
        let input = file.floats(&[0.0, 2.0], 1);
        let (samplers, channels): (Vec<_>, Vec<_>) = (pointers.iter().enumerate())
            .map(|(at, (pointer, interpolation, values))| {
                let target = json!({"path": "pointer", "extensions": {"KHR_animation_pointer": {"pointer": pointer}}});
                (
                    json!({"input": input, "output": file.floats(values, 1), "interpolation": interpolation}),
                    json!({"sampler": at, "target": target}),
                )
            })
            .unzip();
        let meshes = json!([{"primitives": [primitive], "weights": [0.125, 0]}]);
        let model = parse(
            file.finish(json!({"meshes": meshes, "animations": [{"samplers": samplers, "channels": channels}]})),
            Gltf,
        );
        for model in [quantized(&model, false).0, quantized(&model, true).0, model] {
            let mut animator = Animator::new(&model).unwrap();
            animator.sample(0, Duration::from_value(1.0)).unwrap();
            assert_near(animator.pose(0).unwrap().morph_weights, &expected);
        }
    }
}

#[test]
fn a_vertex_without_weight_follows_its_first_joint_or_else_joint_0() {
    let mut file = Document::default();
    let mut primitive = square(&mut file);
    primitive["attributes"]["JOINTS_0"] = file.shorts(&[1, 0, 0, 0, 9, 1, 0, 0, 0, 1, 0, 0, 0, 1, 0, 0], 4).into();
    primitive["attributes"]["WEIGHTS_0"] =
        file.floats(&[[0.0; 8], [0.0, 1.0, 0.0, 0.0, 0.0, 1.0, 0.0, 0.0]].concat(), 4).into();
    let nodes = json!([{"mesh": 0, "skin": 0, "children": [1, 2]}, {}, {}]);
    let text =
        file.finish(json!({"meshes": [{"primitives": [primitive]}], "nodes": nodes, "skins": [{"joints": [1, 2]}]}));
    let model = parse(parse(text, Gltf).to_bytes(Glb).unwrap().0, Glb);
    let values = |name| first(&model).attribute(name).unwrap().to_packed();
    assert_eq!(values(SKIN_WEIGHT)[..8], [1.0, 0.0, 0.0, 0.0].repeat(2));
    assert_eq!([values(SKIN_INDEX)[0], values(SKIN_INDEX)[4]], [1.0, 0.0]);
}

#[test]
fn meshopts_placeholder_can_be_the_first_buffer() {
    let folder = Folder::new();
    folder.save("a.gltf", dressed(json!({"materials": [{}]})));
    folder.run("cook a.gltf -o b.gltf --compress");
    let mut document = folder.json("b.gltf");
    document["buffers"] = json!([{"byteLength": document["buffers"][1]["byteLength"]}, document["buffers"][0]]);
    for view in document["bufferViews"].as_array_mut().unwrap() {
        view["buffer"] = 0.into();
        view["extensions"]["EXT_meshopt_compression"]["buffer"] = 1.into();
    }
    assert_eq!(first(&parse(document.to_string(), Gltf)).attribute(POSITION).unwrap().to_packed(), SQUARE);
}

#[test]
fn draco_primitives_can_share_accessors_and_other_extensions_keep_their_views() {
    const GLB: &[u8] = include_bytes!("../fixtures/torus_draco.glb");
    let text_len = u32::from_le_bytes(GLB[12..16].try_into().unwrap()) as usize;
    let mut document = value(&GLB[20..20 + text_len]);
    let data = [&GLB[28 + text_len..], b"ACME"].concat();
    document["buffers"] = json!([{"byteLength": data.len(), "uri": data_uri(&data)}]);
    document["bufferViews"]
        .as_array_mut()
        .unwrap()
        .push(json!({"buffer": 0, "byteOffset": data.len() - 4, "byteLength": 4}));
    document["extensions"] = json!({"ACME_tag": {"bufferView": count(&document["bufferViews"]) - 1}});
    // The second mesh has the first one's accessors, with its normals for positions.
    let mut other: Value = document["meshes"][0].clone();
    let ids = &mut other["primitives"][0]["extensions"]["KHR_draco_mesh_compression"]["attributes"];
    ids["POSITION"] = ids["NORMAL"].clone();
    document["meshes"].as_array_mut().unwrap().push(other);

    let torus = parse(GLB, Glb);
    let after = written(&parse(document.to_string(), Gltf));
    assert_eq!(view_bytes(&after, &after["extensions"]["ACME_tag"]["bufferView"]), b"ACME");
    let model = parse(after.to_string(), Gltf);
    for (part, name) in model.parts().iter().zip([POSITION, NORMAL]) {
        assert_eq!(corners(part.geometry(), POSITION), corners(first(&torus), name));
    }
}

#[test]
fn tangents_follow_the_normal_map_of_a_clear_coat_or_a_variant() {
    let map = json!({"index": 0, "texCoord": 1});
    let coated = json!([{"extensions": {"KHR_materials_clearcoat": {"clearcoatNormalTexture": map}}}]);
    let variant = json!({"KHR_materials_variants": {"mappings": [{"material": 1, "variants": [0]}]}});
    for (materials, extensions) in [(coated, json!({})), (json!([{}, {"normalTexture": map}]), variant)] {
        let mut file = Document::default();
        let mut primitive = square(&mut file);
        primitive["attributes"]["TEXCOORD_1"] = primitive["attributes"]["TEXCOORD_0"].clone();
        primitive["material"] = 0.into();
        primitive["extensions"] = extensions;
        let members = json!({
            "meshes": [{"primitives": [primitive]}], "materials": materials, "textures": [{"source": 0}],
            "images": [{"uri": data_uri(&png([255; 4]))}],
        });
        assert_eq!(parse(file.finish(members), Gltf).parts()[0].normal_map_uv(), "uv1");
    }
}
