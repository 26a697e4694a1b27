//! What a program changes in a model that was read from glTF is written.

use meshlane::buffer::Attribute;
use meshlane::geometry::{Geometry, MorphTarget, SKIN_INDEX, SKIN_WEIGHT};
use meshlane::io::FileFormat::{Gltf, Obj};
use meshlane::io::Model;
use meshlane::scene::Color;
use serde_json::json;

use crate::build::*;
use crate::document::Document;
use crate::support::*;

fn triangle() -> Geometry {
    first(&parse(TRIANGLE, Obj)).clone()
}

/// Two skinned squares in one mesh, with an animated morph target.
fn rigged() -> Model {
    let mut file = Document::default();
    let primitives = [0, 1].map(|_| {
        let mut primitive = square(&mut file);
        primitive["attributes"]["JOINTS_0"] = file.shorts(&[0; 16], 4).into();
        primitive["attributes"]["WEIGHTS_0"] = file.floats(&[1.0, 0.0, 0.0, 0.0].repeat(4), 4).into();
        primitive["targets"] = json!([{"POSITION": file.floats(&[0.0, 0.0, 1.0].repeat(4), 3)}]);
        primitive["material"] = 0.into();
        primitive
    });
    let [keys, values] = [0, 1].map(|_| file.floats(&[0.0, 1.0], 1));
    let channel = json!({"sampler": 0, "target": {"node": 1, "path": "weights"}});
    let text = file.finish(json!({
        "scenes": [{"nodes": [0, 1]}],
        "nodes": [{"name": "hip", "translation": [0, 0, 5]}, {"mesh": 0, "skin": 0}],
        "meshes": [{"primitives": primitives, "weights": [0]}],
        "skins": [{"joints": [0]}],
        "materials": [{"name": "paint", "extensions": {"KHR_materials_clearcoat": {"clearcoatFactor": 0.5}}}],
        "extensionsUsed": ["KHR_materials_clearcoat"],
        "animations": [{"samplers": [{"input": keys, "output": values}], "channels": [channel]}],
    }));
    parse(text, Gltf)
}

#[test]
fn parts_materials_and_skins_can_change_and_the_file_is_valid() {
    let folder = Folder::new();
    let save = |name: &str, model: &Model| {
        model.write(folder.path(name)).unwrap();
        (folder.json(name), folder.model(name).summary().unwrap().bounds.unwrap().map(|end| end.z))
    };

    // A part without joints leaves the skin to the other.
    let mut model = rigged();
    model.parts_mut()[1].set_geometry(triangle());
    let (document, depths) = save("mixed.gltf", &model);
    assert_eq!((depths, &document["nodes"][1]["skin"], count(&document["animations"])), ([0.0, 5.0], &json!(0), 1));

    // Other morph targets end the old ones' animation.
    let mut morphed = triangle();
    (0..2).for_each(|_| {
        morphed.add_morph_target(MorphTarget::new(triangle().attribute("position").unwrap().clone())).unwrap()
    });
    model.parts_mut()[0].set_geometry(morphed);
    let (document, _) = save("morphed.gltf", &model);
    assert_eq!((count(&document["meshes"][0]["weights"]), count(&document["animations"])), (2, 0));

    // A new part follows the file's skeleton, with a new material. The old one keeps its extension.
    let mut model = rigged();
    let mut skinned = triangle();
    skinned.set_attribute("uv", Attribute::from_packed(&[0.0_f32; 6], 2).unwrap());
    skinned.set_attribute(SKIN_INDEX, Attribute::from_packed(&[0_u16; 12], 4).unwrap());
    skinned.set_attribute(SKIN_WEIGHT, Attribute::from_packed(&[1.0_f32, 0.0, 0.0, 0.0].repeat(3), 4).unwrap());
    model.add("badge", skinned, None);
    model.set_skeleton(2, 0).unwrap();
    let mut material = model.material(0).unwrap().0.clone();
    material.color = Color::linear(1.0, 0.0, 0.0);
    model.set_material(0, &material, [None; 5]).unwrap();
    model.set_material(1, &material, [Some(&png([1, 2, 3, 255])), None, None, None, None]).unwrap();
    (1..3).for_each(|part| model.set_part_materials(part, &[Some(1)]).unwrap());
    let (document, depths) = save("added.gltf", &model);
    assert_eq!(depths, [5.0, 5.0]);
    assert_eq!(document["materials"][0]["pbrMetallicRoughness"]["baseColorFactor"], json!([1.0, 0.0, 0.0, 1.0]));
    assert_eq!(document["materials"][0]["extensions"]["KHR_materials_clearcoat"]["clearcoatFactor"], 0.5);
    assert_eq!(document["materials"][1]["pbrMetallicRoughness"]["baseColorTexture"]["index"], 0);
    assert_eq!([0, 1].map(|at| number(&document["meshes"][0]["primitives"][at]["material"])), [0, 1]);
    folder.assert_valid(&["mixed.gltf", "morphed.gltf", "added.gltf"]);
}

#[test]
fn what_a_materials_extension_or_variant_reads_is_not_unused() {
    let mut file = Document::default();
    let mut primitive = square(&mut file);
    (1..4).for_each(|set| primitive["attributes"][format!("TEXCOORD_{set}")] = 0.into());
    primitive["material"] = 0.into();
    primitive["extensions"] = json!({"KHR_materials_variants": {"mappings": [{"material": 1, "variants": [0]}]}});
    let coated = json!({"extensions": {"KHR_materials_clearcoat": {"clearcoatTexture": {"index": 0, "texCoord": 1}}}});
    let folder = Folder::new();
    let text = file.finish(json!({
        "meshes": [{"primitives": [primitive]}],
        "materials": [coated, {"emissiveTexture": {"index": 0, "texCoord": 2}}],
        "textures": [{"source": 0}],
        "images": [{"uri": data_uri(&png([255; 4]))}],
    }));
    folder.save("a.gltf", text);
    folder.run("cook a.gltf -o b.glb --drop-unused");
    assert_eq!(
        ["uv1", "uv2", "uv3"].map(|name| first(&folder.model("b.glb")).has_attribute(name)),
        [true, true, false]
    );
}
