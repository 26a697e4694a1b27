//! glTF to glTF loses nothing, and all that is written is valid.

use meshlane::buffer::Attribute;
use meshlane::builder::Torus;
use meshlane::geometry::{COLOR, Geometry, MorphTarget, NORMAL, POSITION, SKIN_INDEX, SKIN_WEIGHT, TANGENT};
use meshlane::io::FileFormat::{Glb, Obj};
use meshlane::io::Model;
use serde_json::{Value, json};

use crate::support::*;

const STEPS: [&str; 6] = [
    "--weld",
    "--weld-distance 1mm --normals=flat",
    "--weld=0 --normals=creased --center",
    "--normals --tangents",
    "--weld --normals --tangents=three",
    "--keep position",
];

/// The bytes of an accessor's or an image's buffer view.
fn view_bytes(document: &Value, owner: &Value) -> Vec<u8> {
    let text = document["buffers"][0]["uri"].as_str().unwrap().split_once(',').unwrap().1;
    let data = base64::Engine::decode(&base64::prelude::BASE64_STANDARD, text).unwrap();
    let view = &document["bufferViews"][owner["bufferView"].as_u64().unwrap() as usize];
    let [start, len] = ["byteOffset", "byteLength"].map(|key| view[key].as_u64().unwrap() as usize);
    data[start..start + len].to_vec()
}

fn accessor<'a>(document: &'a Value, reference: &str) -> &'a Value {
    &document["accessors"][document.pointer(reference).unwrap().as_u64().unwrap() as usize]
}

#[test]
fn a_weld_with_tangents_changes_nothing_else() {
    let folder = Folder::with_fixtures();
    folder.run("process rig.gltf -o out.gltf --weld=0.01 --tangents");
    let before = folder.json("rig.gltf");
    let after = folder.json("out.gltf");
    let rewritten = ["accessors", "bufferViews", "buffers", "meshes", "images", "skins", "animations"];
    for (key, value) in before.as_object().unwrap().iter().filter(|entry| !rewritten.contains(&entry.0.as_str())) {
        assert_eq!(&after[key], value, "{key}");
    }
    let flag = "/meshes/0/primitives/0";
    for place in [
        "/meshes/0/extras",
        "/meshes/0/weights",
        "/meshes/0/primitives/0/extras",
        "/animations/0/channels",
        "/skins/0/joints",
    ] {
        assert_eq!(after.pointer(place).unwrap(), before.pointer(place).unwrap(), "{place}");
    }
    for reference in
        ["/skins/0/inverseBindMatrices", "/animations/0/samplers/0/input", "/animations/0/samplers/1/output"]
    {
        assert_eq!(view_bytes(&after, accessor(&after, reference)), view_bytes(&before, accessor(&before, reference)));
    }
    assert!(view_bytes(&after, &after["images"][0]).starts_with(b"\x89PNG"));
    let semantics = before.pointer(flag).unwrap()["attributes"].as_object().unwrap().keys();
    let references = semantics.map(|semantic| format!("{flag}/attributes/{semantic}"));
    for reference in references.chain(["/meshes/1/primitives/0/attributes/POSITION".into()]) {
        for key in ["componentType", "normalized", "type", "name"] {
            assert_eq!(accessor(&after, &reference)[key], accessor(&before, &reference)[key], "{reference} {key}");
        }
    }
    // The first three vertices keep their places, so their stored coordinates must be the same bytes.
    for (set, len) in [(0, 12), (1, 24)] {
        let stored = |document| view_bytes(document, accessor(document, &format!("{flag}/attributes/TEXCOORD_{set}")));
        assert_eq!(stored(&after)[..len], stored(&before)[..len]);
    }

    let before = folder.model("rig.gltf");
    let after = folder.model("out.gltf");
    assert_eq!(first(&after).vertex_count(), 12, "three squares, kept apart by their weights and morph offsets");
    for (name, _) in first(&before).attributes().iter() {
        assert_eq!(corners(first(&after), name), corners(first(&before), name), "{name}");
    }
    let offsets =
        |model| first(model).to_non_indexed().unwrap().morph_targets()[0].attributes.get(POSITION).unwrap().to_packed();
    assert_eq!(offsets(&after), offsets(&before));
}

#[test]
fn with_no_step_the_meshes_keep_their_accessors() {
    let folder = Folder::with_fixtures();
    assert!(!folder.run("process rig.gltf -o out.gltf").stderr.contains("warning"));
    for key in ["meshes", "accessors", "animations", "skins"] {
        assert_eq!(folder.json("out.gltf")[key], folder.json("rig.gltf")[key], "{key}");
    }
}

#[test]
fn tangents_follow_the_normal_maps_coordinates_with_gltfs_handedness() {
    // In set 0, u grows along +x and the image's top is +y. In set 1, u grows along +y and the top is -x.
    for (set, expected) in [(0, [1.0, 0.0, 0.0, 1.0]), (1, [0.0, 1.0, 0.0, 1.0])] {
        let folder = Folder::with_fixtures();
        let mut document = folder.json("rig.gltf");
        document["materials"][0]["normalTexture"]["texCoord"] = set.into();
        folder.save("in.gltf", document.to_string());
        for method in ["mikktspace", "three"] {
            folder.run(&format!("process in.gltf -o out.gltf --tangents={method}"));
            let after = folder.json("out.gltf");
            let stored = view_bytes(&after, accessor(&after, "/meshes/0/primitives/0/attributes/TANGENT"));
            assert_near(
                &stored[..16].as_chunks().0.iter().map(|&word| f32::from_le_bytes(word)).collect::<Vec<_>>(),
                &expected,
            );
            assert_eq!(
                corners(first(&folder.model("out.gltf")), "uv1"),
                corners(first(&folder.model("in.gltf")), "uv1")
            );
        }
    }
}

#[test]
fn centring_moves_the_top_nodes_and_leaves_animations_working() {
    let folder = Folder::with_fixtures();
    folder.run("process rig.gltf -o out.gltf --center");
    let bounds = json!({"min": [-5.0, -1.0, -1.5000001], "max": [5.0, 1.0, 1.5000001]});
    assert_eq!(folder.info("out.gltf")["bounds"], bounds);
    let before = folder.json("rig.gltf");
    let after = folder.json("out.gltf");
    assert_eq!((&after["nodes"][0], &after["meshes"]), (&before["nodes"][0], &before["meshes"]));
    folder.run("process rig.gltf -o out.obj --center");
    assert_eq!(folder.info("out.obj")["bounds"], folder.info("out.gltf")["bounds"]);
}

/// A triangle that breaks every rule that glTF has for values.
fn lawless() -> Geometry {
    let mut geometry = first(&parse(TRIANGLE, Obj)).clone();
    let floats = |values: &[f32]| Attribute::from_packed(values, values.len() / 3).unwrap();
    geometry.set_attribute(NORMAL, floats(&[0.0, 0.0, 0.0, 0.0, 0.0, 5.0, f32::NAN, 0.0, 1.0]));
    geometry.set_attribute(TANGENT, floats(&[0.0; 12]));
    geometry.set_attribute(COLOR, floats(&[2.0; 9]));
    geometry.set_attribute("uv1", floats(&[f32::INFINITY; 6]));
    geometry.set_attribute(SKIN_INDEX, floats(&[1.0; 12]));
    geometry.set_attribute(SKIN_WEIGHT, floats(&[0.7; 12]));
    geometry.set_attribute("id", Attribute::from_packed(&[1_u32, 2, 3], 1).unwrap());
    geometry.add_morph_target(MorphTarget::new(floats(&[1.0; 9]))).unwrap();
    geometry
}

#[test]
fn what_gltf_forbids_is_repaired_with_a_warning() {
    let (bytes, warnings) = Model::from(lawless()).to_bytes(Glb).unwrap();
    assert_has(&warnings.concat(), &["unit normals", "unit tangents", "NaN", "clamped", "weights"]);
    assert_eq!(corners(first(&parse(bytes, Glb)), NORMAL), [[0.0, 0.0, 1.0]; 3].concat());
}

#[test]
fn khronos_finds_no_error_in_anything_that_is_written() {
    let folder = Folder::with_fixtures();
    folder.save("strips.xml", include_str!("../fixtures/strips.xml"));
    folder.save("flat_uvs.obj", format!("{CORNERS}vt 0.5 0.5\nf 1/1 2/1 3/1\nf 1/1 3/1 2/1"));
    folder.save("lost.obj", format!("mtllib house.mtl\nusemtl brick\n{TRIANGLE}"));
    folder.save("empty.obj", "");
    folder.save("lost_image.gltf", fixture_text("rig.gltf").replace("data:image/png;base64,", "gone.png?"));
    folder.save("out/keep", "");
    let mut torus = Torus::new().radial_segments(255).tubular_segments(255).build().unwrap();
    torus.retain_attributes(|_| false);
    Model::from(torus).write(folder.path("out/65536_vertices.glb")).unwrap();
    Model::from(lawless()).write(folder.path("out/lawless.glb")).unwrap();
    let others = "grass.json solids.stl binary.stl strips.xml lost.obj empty.obj lost_image.gltf";
    folder.run(&format!("process rig.gltf house.obj {others} -o out --format gltf"));
    for (number, steps) in STEPS.iter().enumerate() {
        for input in ["rig.gltf", "house.obj", "flat_uvs.obj"] {
            folder.run(&format!("process {input} -o out/{input}{number}.glb {steps}"));
        }
    }
    folder.run("decal rig.glb -o out/marked.glb --at 9,1,0 --size 1,1,1 --with-mesh");
    folder.run("decal rig.glb -o out/missed.glb --at 99,1,0 --size 1,1,1 --with-mesh");
    let written = folder.list("out").into_iter().filter(|name| name != "keep").map(|name| format!("out/{name}"));
    let mut paths: Vec<_> = written.collect();
    assert_eq!(paths.len(), 31);

    // The one bad file shows that the validator is listening.
    folder.save("bad.gltf", gltf_triangle().to_string().replace("data:;", "data:application/octet-stream;"));
    paths.push("bad.gltf".into());
    let ran = folder.node("validate.js", &paths);
    assert!(
        ran.stdout.starts_with("bad.gltf: MESH_PRIMITIVE_POSITION_ACCESSOR_WITHOUT_BOUNDS"),
        "{}{}",
        ran.stdout,
        ran.stderr
    );
}
