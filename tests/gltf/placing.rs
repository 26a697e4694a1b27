//! A recipe judges a mesh where its nodes, clips and morph weights put it.

use meshlane::Context;
use meshlane::geometry::POSITION;
use meshlane::io::FileFormat::Gltf;
use meshlane::recipe::Recipe;
use meshlane::units::meters;
use serde_json::{Value, json};

use crate::build::*;
use crate::document::Document;
use crate::support::*;

#[test]
fn a_mesh_that_a_clip_grows_is_simplified_for_its_full_size() {
    let left = [1.0, 1e-3, 0.0].map(|scale| {
        let mut file = Document::default();
        let meshes = json!([{"primitives": [sheet(&mut file, 40)]}]);
        let keys = [[scale; 3], [1.0; 3]];
        let sampler = json!({"input": file.floats(&[0.0, 1.0], 1), "output": file.floats(keys.as_flattened(), 3)});
        let channel = json!({"sampler": 0, "target": {"node": 0, "path": "scale"}});
        let members = json!({
            "meshes": meshes, "nodes": [{"scale": keys[0], "children": [1]}, {"mesh": 0}], "scenes": [{"nodes": [0]}],
            "animations": [{"samplers": [sampler], "channels": [channel]}],
        });
        let mut model = parse(file.finish(members), Gltf);
        model.cook(&mut Context::new(), &Recipe::default().simplify_error(meters(1e-3))).unwrap();
        first(&model).triangle_count()
    });
    assert!((50..3000).contains(&left[0]) && left == [left[0]; 3], "{left:?}");
}

#[test]
fn meshes_that_meet_by_the_files_morph_weights_keep_their_seam() {
    const SIDE: usize = 20;
    let mut file = Document::default();
    let still = sheet(&mut file, SIDE);
    let mut morphed = still.clone();
    morphed["targets"] = json!([{"POSITION": file.floats(&[-6.0, 0.0, 0.0].repeat(SIDE * SIDE), 3)}]);
    // Mirrored, the two meet where x is 0.
    let nodes = json!([{"mesh": 0}, {"mesh": 1, "scale": [-1, 1, 1], "translation": [-3, 0, 0], "weights": [0.5]}]);
    let meshes = json!([{"primitives": [still]}, {"primitives": [morphed]}]);
    let mut model = parse(file.finish(json!({"meshes": meshes, "nodes": nodes, "scenes": [{"nodes": [0, 1]}]})), Gltf);
    model.cook(&mut Context::new(), &Recipe::default().simplify(0.1)).unwrap();
    for part in model.parts() {
        let positions = part.geometry().attribute(POSITION).unwrap().to_packed();
        assert!(positions.len() < SIDE * SIDE);
        assert_eq!(positions.chunks(3).filter(|position| position[0] == 0.0).count(), SIDE);
    }
}

#[test]
fn merging_far_from_the_origin_leaves_the_grid_as_fine() {
    let mut file = Document::default();
    let meshes = [0, 0, 1].map(|material| {
        let mut primitive = sheet(&mut file, 20);
        primitive["material"] = material.into();
        json!({"primitives": [primitive]})
    });
    let nodes = [0, 1, 2].map(|mesh| json!({"mesh": mesh, "translation": [1000 + 2 * mesh, 0, 0]}));
    let members = json!({"meshes": meshes, "nodes": nodes, "scenes": [{"nodes": [0, 1, 2]}], "materials": [{}, {"doubleSided": true}]});
    let mut model = parse(file.finish(members), Gltf);
    let report = Recipe::default().merge(true).quantize(true).compress(true).run(&mut Context::new(), &mut model);
    let error = report.unwrap().quantization_error.unwrap();
    assert!(model.parts().len() == 2 && error < meters(5.0 / 16_383.0), "{error}");
}

/// The triangles that 1 mm leaves of the wavy sheet, which `place` puts in a document.
fn left_of_sheet(place: impl FnOnce(&mut Document, &mut Value) -> Value) -> usize {
    let mut file = Document::default();
    let mut primitive = sheet(&mut file, 40);
    let mut members = place(&mut file, &mut primitive);
    members["meshes"] = json!([{"primitives": [primitive]}]);
    let mut model = parse(file.finish(members), Gltf);
    model.cook(&mut Context::new(), &Recipe::default().simplify_error(meters(1e-3))).unwrap();
    first(&model).triangle_count()
}

/// Makes every vertex follow one joint.
fn bind(file: &mut Document, primitive: &mut Value, vertices: usize, joint: u16) {
    primitive["attributes"]["JOINTS_0"] = file.shorts(&[joint, 0, 0, 0].repeat(vertices), 4).into();
    primitive["attributes"]["WEIGHTS_0"] = file.floats(&[1.0, 0.0, 0.0, 0.0].repeat(vertices), 4).into();
}

#[test]
fn a_mesh_has_the_scale_of_the_joints_that_it_follows_or_of_its_own_scene() {
    let large = json!({"mesh": 0, "scale": [3, 3, 3]});
    let shown = left_of_sheet(|_, _| json!({"nodes": [large], "scenes": [{"nodes": [0]}]}));
    assert!(shown > left_of_sheet(|_, _| json!({"nodes": [{"mesh": 0}], "scenes": [{"nodes": [0]}]})) * 3 / 2);
    assert!(
        left_of_sheet(|_, _| json!({"nodes": [{}, large], "scenes": [{"nodes": [0]}, {"nodes": [1]}]}))
            >= shown * 3 / 4
    );
    let skinned = left_of_sheet(|file, primitive| {
        bind(file, primitive, 1600, 1);
        let nodes = json!([{"mesh": 0, "skin": 0}, {"scale": [0.001, 0.001, 0.001]}, {"scale": [3, 3, 3]}]);
        json!({"nodes": nodes, "skins": [{"joints": [1, 2]}], "scenes": [{"nodes": [0, 1, 2]}]})
    });
    assert!(skinned >= shown * 3 / 4, "{skinned} of {shown}");
}

#[test]
fn a_flat_sheet_keeps_the_triangles_that_its_morph_target_needs() {
    let wavy = left_of_sheet(|_, _| json!({"nodes": [{"mesh": 0}], "scenes": [{"nodes": [0]}]}));
    let morphed = left_of_sheet(|file, primitive| {
        let along = |at: usize| [at % 40, at / 40].map(|step| step as f32 / 39.0);
        let flat = Vec::from_iter((0..1600).map(along).flat_map(|[x, y]| [x, y, 0.0]));
        let waves =
            Vec::from_iter((0..1600).map(along).flat_map(|[x, y]| [0.0, 0.0, 0.03 * (7.0 * x + 3.0 * y).sin()]));
        primitive["attributes"]["POSITION"] = file.floats(&flat, 3).into();
        primitive["targets"] = json!([{"POSITION": file.floats(&waves, 3)}]);
        json!({"nodes": [{"mesh": 0}], "scenes": [{"nodes": [0]}]})
    });
    assert!((wavy / 2..3000).contains(&morphed), "{morphed} against {wavy}");
}

#[test]
fn a_skinned_mesh_keeps_its_seam_with_a_rigid_one_under_a_scaled_armature() {
    let mut file = Document::default();
    let rigid = sheet(&mut file, 20);
    let mut skinned = rigid.clone();
    bind(&mut file, &mut skinned, 400, 0);
    let nodes = json!([
        {"mesh": 0, "scale": [-0.5, 0.5, 0.5], "translation": [7, 0, 0]},
        {"mesh": 1, "skin": 0}, {"scale": [0.5, 0.5, 0.5], "translation": [7, 0, 0]},
    ]);
    let meshes = json!([{"primitives": [rigid]}, {"primitives": [skinned]}]);
    let members =
        json!({"meshes": meshes, "nodes": nodes, "skins": [{"joints": [2]}], "scenes": [{"nodes": [0, 1, 2]}]});
    let mut model = parse(file.finish(members), Gltf);
    model.cook(&mut Context::new(), &Recipe::default().simplify(0.1)).unwrap();
    for part in model.parts() {
        let positions = part.geometry().attribute(POSITION).unwrap().to_packed();
        assert_eq!(positions.chunks(3).filter(|position| position[0] == 0.0).count(), 20);
    }
}

#[test]
fn scenes_that_share_a_top_node_are_centred_together() {
    let nodes = json!([{"mesh": 0, "translation": [100, 0, 0]}, {"mesh": 0, "translation": [100, 5, 0]}]);
    let scenes = json!([{"nodes": [0]}, {"nodes": [0, 1]}]);
    let mut model = parse(dressed(json!({"materials": [{}], "nodes": nodes, "scenes": scenes})), Gltf);
    model.center().unwrap();
    let nodes = &written(&model)["nodes"];
    assert!(nodes[0]["translation"][0] != 100 && nodes[0]["translation"][0] == nodes[1]["translation"][0]);
}
