//! A recipe judges a mesh where its nodes, clips and morph weights put it.

use meshlane::Context;
use meshlane::geometry::POSITION;
use meshlane::io::FileFormat::Gltf;
use meshlane::recipe::Recipe;
use meshlane::units::meters;
use serde_json::json;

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
