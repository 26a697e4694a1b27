//! Materials from one format to another.

use base64::Engine;
use meshlane::geometry::UV;
use meshlane::glam::Vec2;
use meshlane::io::{Model, decode_image, encode_png};
use meshlane::scene::{Color, Image, Material, Shading, Texture, UvSet};
use serde_json::{Value, json};

use crate::support::*;

const MAPPED: &str = "mtllib a.mtl\nv 0 0 0\nv 1 0 0\nv 0 1 0\nvt 0 0\nvt 1 0\nvt 0.5 1\nusemtl m\nf 1/1 2/2 3/3\n";
const HOLED: [u8; 8] = [10, 200, 30, 255, 40, 100, 60, 0];

fn png(pixels: &[u8]) -> Vec<u8> {
    encode_png(&Image::new(pixels.len() as u32 / 4, 1, pixels.to_vec()).unwrap()).unwrap()
}

fn with_mtl(statements: &str) -> Folder {
    let folder = Folder::new();
    folder.save("a.obj", MAPPED);
    folder.save("a.mtl", format!("newmtl m\n{statements}"));
    folder.save("holed.png", png(&HOLED));
    folder.save("my -flat one.png", png(&[128, 128, 255, 255]));
    folder.save("gray.png", png(&[70, 70, 70, 255, 150, 150, 150, 255]));
    folder
}

/// A triangle with two sets of coordinates, in `a.gltf`.
fn with_gltf(material: Value) -> Folder {
    let data = [0.0_f32, 0.0, 0.0, 1.0, 0.0, 0.0, 0.0, 1.0, 0.0, 0.0, 0.0, 1.0, 0.0, 0.0, 1.0, 0.5, 0.25];
    let accessor = |start: u32, kind| json!({"bufferView": 0, "byteOffset": start * 4, "componentType": 5126, "type": kind, "count": 3});
    let mut document = gltf(
        data.map(f32::to_le_bytes).as_flattened(),
        json!({"attributes": {"POSITION": 0, "TEXCOORD_0": 1, "TEXCOORD_1": 2}, "material": 0}),
        json!([accessor(0, "VEC3"), accessor(9, "VEC2"), accessor(11, "VEC2")]),
    );
    let uri = format!("data:image/png;base64,{}", base64::prelude::BASE64_STANDARD.encode(png(&HOLED)));
    (document["images"], document["textures"]) = (json!([{"uri": uri}]), json!([{"source": 0}]));
    document["materials"] = json!([material]);
    let folder = Folder::new();
    folder.save("a.gltf", document.to_string());
    folder
}

fn material(model: &Model) -> Material {
    let (scene, warnings) = model.to_scene().unwrap();
    assert_eq!(warnings, [""; 0]);
    Material::clone(&scene.meshes().next().unwrap().1.materials.as_slice()[0])
}

fn pixels(texture: &Texture) -> &[u8] {
    texture.image().unwrap().pixels()
}

/// Checks the material as it is read, and after each way of writing it, none of which may warn.
fn survives(folder: &Folder, check: impl Fn(&Material)) {
    let mut warnings = folder.model("a.obj").warnings().to_vec();
    for (from, to) in [("a.obj", "b.obj"), ("a.obj", "b.gltf"), ("b.gltf", "c.obj")] {
        check(&material(&folder.model(from)));
        warnings.extend(folder.model(from).write(folder.path(to)).unwrap());
        check(&material(&folder.model(to)));
    }
    assert_eq!(warnings, [""; 0]);
    folder.assert_valid(&["b.gltf"]);
}

/// Where each corner reads a texture.
fn places(model: &Model, texture: &Texture) -> Vec<f32> {
    let uvs = corners(first(model), if texture.uv_set == UvSet::Uv { UV } else { "uv1" });
    uvs.chunks(2).flat_map(|uv| texture.transform.matrix().transform_point2(Vec2::from_slice(uv)).to_array()).collect()
}

#[test]
fn what_is_missing_is_still_named_after_a_rewrite_in_place() {
    let folder = with_mtl("map_Kd -s 2 2 1 gone.png");
    folder.save("a.obj", format!("{MAPPED}mtllib shelf.mtl"));
    let text = |name| String::from_utf8(folder.bytes(name)).unwrap();
    for _ in 0..2 {
        folder.run("process a.obj -o a.obj");
        assert_eq!(text("a.mtl").matches("map_Kd -s 2 2 1 gone.png").count(), 1);
        assert_eq!(text("a.obj").matches("mtllib shelf.mtl\n").count(), 1);
    }
    folder.run("process a.obj -o elsewhere/");
    assert_eq!(folder.model("elsewhere/a.obj").warnings(), [""; 0]);
}

#[test]
fn emission_goes_with_a_map_that_gltf_cannot_take() {
    let folder = with_mtl("map_Ke cut.png");
    folder.save("cut.png", &png(&HOLED)[..20]);
    assert_has(&folder.run("process a.obj -o b.gltf").stderr, &["cut.png"]);
    assert!(folder.json("b.gltf")["materials"][0]["emissiveFactor"].is_null());
}

#[test]
fn a_volume_keeps_its_thickness_when_quantized() {
    let folder = with_gltf(json!({"extensions": {"KHR_materials_volume": {"thicknessFactor": 0.2}}}));
    folder.run("cook a.gltf -o b.gltf --quantize");
    assert!(folder.json("b.gltf")["nodes"].as_array().unwrap().iter().all(|node| node["scale"].is_null()));
}

#[test]
fn dissolve_wins_over_transparency_in_either_order() {
    for statements in ["d 0.4\nTr 0.4", "Tr 0.4\nd 0.4", "Tr 0.6"] {
        survives(&with_mtl(statements), |material| assert_near(&[material.opacity], &[0.4]));
    }
}

#[test]
fn emission_survives() {
    survives(&with_mtl("map_Ke gray.png"), |material| {
        assert_eq!((material.emissive, material.emissive_map.is_some()), (Color::WHITE, true));
    });
    let bright = Color::srgb(2.0, 1.0, 0.0).to_array().map(|value| value / 10.0);
    survives(&with_mtl("Ke 2 1 0"), |material| assert_near(&material.emissive.to_array().map(|v| v / 10.0), &bright));
}

#[test]
fn metalness_and_roughness_survive_with_their_maps() {
    survives(&with_mtl("Pr 0.125\nPm 0.75"), |material| {
        assert_eq!(
            (material.shading, material.roughness, material.metallic),
            (Shading::MetallicRoughness, 0.125, 0.75)
        );
    });
    survives(&with_mtl("map_Pr gray.png\nPm 0\nmap_Pm -imfchan r holed.png"), |material| {
        assert_eq!((material.roughness, material.metallic), (1.0, 1.0));
        assert_eq!(pixels(material.metallic_roughness_map.as_ref().unwrap()), [255, 70, 10, 255, 255, 150, 40, 255]);
    });
}

#[test]
fn cut_outs_survive() {
    survives(&with_mtl("map_Kd holed.png\nmap_d holed.png"), |material| {
        assert_eq!((pixels(&material.textures[0]), material.alpha_cutoff), (&HOLED[..], Some(0.5)));
    });
    survives(&with_mtl("map_d gray.png\nmap_Kd my -flat one.png"), |material| {
        assert_eq!(pixels(&material.textures[0]), [128, 128, 255, 70, 128, 128, 255, 150]);
        assert!(material.is_transparent());
    });
    for opaque in ["map_Kd gray.png\nmap_d gray.png", "map_Kd holed.png"] {
        survives(&with_mtl(opaque), |material| assert!(!material.is_transparent() && material.alpha_cutoff.is_none()));
    }
}

#[test]
fn an_alpha_mode_that_gltf_lacks_is_named() {
    let model = with_gltf(json!({"alphaMode": "blend"})).model("a.gltf");
    assert!(model.warnings()[0].contains("alphaMode is \"blend\""), "{:?}", model.warnings());
    assert!(with_gltf(json!({"alphaMode": "OPAQUE"})).model("a.gltf").warnings().is_empty());
}

#[test]
fn a_mask_that_hides_nothing_is_still_a_mask_in_mtl() {
    let textured = json!({"baseColorTexture": {"index": 0}});
    let folder = with_gltf(json!({"alphaMode": "MASK", "alphaCutoff": 0, "pbrMetallicRoughness": textured}));
    folder.model("a.gltf").write(folder.path("b.obj")).unwrap();
    assert!(std::fs::read_to_string(folder.path("b.mtl")).unwrap().contains("\nmap_d "));
    let material = material(&folder.model("b.obj"));
    assert_eq!(pixels(&material.textures[0]), [10, 200, 30, 255, 40, 100, 60, 255]);
    assert!(!material.is_transparent());
}

#[test]
fn a_maps_options_can_stand_anywhere() {
    let statements = [
        "bump my -flat one.png -bm 0.25",
        "bump -bm 0.25 my -flat one.png -blendu off # a comment",
        "map_Bump -t 1 -BM 0.25 -invented 3 yes \"my -flat one.png\"",
    ];
    for statement in statements {
        survives(&with_mtl(statement), |material| assert_eq!(material.normal_scale.x, 0.25, "{statement}"));
    }
    let folder = with_mtl("map_Kd gray.png -mm 0 2 -o 0.5 0.25 -s 3 2 1");
    folder.run("process a.obj -o b.obj");
    assert_has(&String::from_utf8(folder.bytes("b.mtl")).unwrap(), &["map_Kd -mm 0 2 -o 0.5 0.25 -s 3 2 1 b.0.png"]);
}

#[test]
fn a_maps_offset_and_scale_survive() {
    let folder = with_mtl("map_Kd -o 0.5 0.25 -s 3 2 gray.png\nnorm -s 5 my -flat one.png");
    survives(&folder, |_| ());
    for model in ["a.obj", "b.obj", "b.gltf", "c.obj"].map(|name| folder.model(name)) {
        let material = material(&model);
        assert_near(&places(&model, &material.textures[0]), &[0.5, 0.25, 3.5, 0.25, 2.0, 2.25]);
        assert_near(&places(&model, &material.normal_map.unwrap()), &[0.0, 0.0, 5.0, 0.0, 2.5, 1.0]);
    }
}

#[test]
fn a_turned_texture_on_the_second_set_lies_where_it_did() {
    let transform = json!({"offset": [0.25, 0.5], "rotation": std::f64::consts::FRAC_PI_2, "scale": [2, 4]});
    let slot = json!({"index": 0, "texCoord": 1, "extensions": {"KHR_texture_transform": transform}});
    let folder = with_gltf(json!({"pbrMetallicRoughness": {"baseColorTexture": slot}}));
    folder.run("process a.gltf -o b.obj");
    Model::from_scene(&folder.model("a.gltf").to_scene().unwrap().0).write(folder.path("b.glb")).unwrap();
    // By the extension, (u, v) goes to (0.25 + 4v, 0.5 - 2u). Here v runs the other way.
    for model in ["a.gltf", "b.obj", "b.glb"].map(|name| folder.model(name)) {
        assert_near(&places(&model, &material(&model).textures[0]), &[0.25, 2.5, 4.25, 0.5, 1.25, 1.5]);
    }
}

#[test]
fn gltf_materials_are_metallic_roughness() {
    let folder = with_gltf(json!({
        "pbrMetallicRoughness": {"roughnessFactor": 0.125, "metallicRoughnessTexture": {"index": 0}},
        "occlusionTexture": {"index": 0, "texCoord": 1, "strength": 0.5},
    }));
    Model::from_scene(&folder.model("a.gltf").to_scene().unwrap().0).write(folder.path("b.glb")).unwrap();
    for material in ["a.gltf", "b.glb"].map(|name| material(&folder.model(name))) {
        assert_eq!((material.shading, material.metallic, material.roughness), (Shading::MetallicRoughness, 1.0, 0.125));
        assert_eq!(pixels(&material.metallic_roughness_map.unwrap()), HOLED);
        assert_eq!((material.occlusion_map.unwrap().uv_set, material.occlusion_strength), (UvSet::Uv1, 0.5));
    }
    assert_has(&folder.run("process a.gltf -o b.obj").stderr, &["occlusion"]);
}

#[test]
fn images_that_gltf_cannot_hold_become_png() {
    let tga = [&[0, 0, 2, 0, 0, 0, 0, 0, 0, 0, 0, 0, 1, 0, 1, 0, 24, 0][..], &[3, 2, 1]].concat();
    let words = [58, 0, 54, 40, 1, 1, 24 << 16 | 1, 0, 4, 0, 0, 0, 0, 0x01_02_03_u32].map(u32::to_le_bytes);
    let bmp = [b"BM", words.as_flattened()].concat();
    for (name, bytes) in [("a.tga", tga), ("a.bmp", bmp)] {
        let folder = with_mtl(&format!("map_Kd {name}"));
        assert_eq!(decode_image(&bytes).unwrap().pixels(), [1, 2, 3, 255]);
        folder.save(name, bytes);
        survives(&folder, |material| assert_eq!(pixels(&material.textures[0]), [1, 2, 3, 255]));
        let mut document = folder.json("b.gltf");
        assert_eq!(document["images"][0]["mimeType"], "image/png");
        document["images"][0] = json!({"uri": name});
        folder.save("named.gltf", document.to_string());
        assert!(!folder.run("process named.gltf -o d.glb").stderr.contains("warning"));
        assert_eq!(pixels(&material(&folder.model("d.glb")).textures[0]), [1, 2, 3, 255]);
        folder.assert_valid(&["d.glb"]);
    }
}

#[test]
fn a_black_colour_does_not_hide_its_texture() {
    let folder = with_mtl("Kd 0 0 0\nmap_Kd gray.png");
    assert!(!folder.run("process a.obj -o a.glb").stderr.contains("warning"));
    assert_eq!(material(&folder.model("a.glb")).color.to_array(), [1.0; 3]);
}

#[test]
fn names_that_differ_are_different_materials() {
    let pairs: [[&[u8]; 2]; 4] =
        [[b"\xc0\xc1", b"\xc2\xc3"], [b"#aa0000", b"#0000aa"], [b"paint #aa0000", b"paint #bb0000"], [b"#a", b"#b"]];
    for [one, other] in pairs {
        let folder = Folder::new();
        folder.save("a.mtl", [b"newmtl ", one, b"\nKd 1 0 0\nnewmtl ", other, b" # blue\nKd 0 0 1"].concat());
        let faces = [b"usemtl ", one, b"\nf 1 2 3\nusemtl ", other, b"\nf 3 2 1"].concat();
        folder.save("a.obj", [b"mtllib a.mtl\n", CORNERS.as_bytes(), &faces].concat());
        folder.run("process a.obj -o b.obj");
        for scene in ["a.obj", "b.obj"].map(|name| folder.model(name).to_scene().unwrap().0) {
            let used = scene.meshes().next().unwrap().1.materials.as_slice();
            assert_eq!([0, 1].map(|at| used[at].color.to_array()), [[1.0, 0.0, 0.0], [0.0, 0.0, 1.0]]);
        }
    }
}
