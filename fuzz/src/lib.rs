//! What every fuzz target checks.

mod mutate;

use std::path::Path;

use meshlane::Context;
use meshlane::geometry::GeometryWeldOptions;
use meshlane::io::{FileFormat, Model};
use meshlane::recipe::Recipe;
pub use mutate::mutate_json;

/// A small file may stand for a large model, and working on one would only slow the search.
const MAX_VERTICES: usize = 2000;

/// Reading may fail but not panic. Whatever is read can be worked on, and whatever is written can be read again.
pub fn check(bytes: &[u8], format: FileFormat, folder: Option<&Path>) {
    let Ok(mut model) = Model::from_bytes(bytes, format, folder) else { return };
    let sizes = model.parts().iter().map(|part| part.geometry().vertex_count() + part.geometry().stream_len() + 10);
    if sizes.sum::<usize>() > MAX_VERTICES {
        return;
    }
    let mut context = Context::new();
    model.diagnose(&mut context).expect("a model that was read is valid");
    let Some(before) = model.summary().ok().filter(|summary| summary.vertices <= MAX_VERTICES) else { return };
    drop(model.to_scene());
    // The length picks the path, so that a run is short and the same input takes the same one.
    if bytes.len() % 3 == 2 {
        return check_cooking(model, &mut context, bytes.len() / 3);
    } else if bytes.len() % 2 == 1 {
        for part in model.parts_mut() {
            if let Ok(welded) = part.geometry().weld(&mut context, &GeometryWeldOptions::default().exact_deformation(true)) {
                part.set_geometry(welded);
            }
            drop(part.geometry_mut().compute_vertex_normals(&mut context));
        }
        drop(model.center());
    }
    use FileFormat::*;
    let output = [Obj, Stl, TextStl, Gltf, Glb, Json, Ply][bytes.len() / 2 % 7];
    let Ok((written, _)) = model.to_bytes(output) else { return };
    let again = Model::from_bytes(&written, output, None).unwrap_or_else(|error| panic!("our {output:?}: {error}"));
    if let Ok(after) = again.summary() {
        assert_eq!(after.triangles, before.triangles, "triangles in our {output:?}");
    }
}

/// The bits of `choices` pick the options.
fn check_cooking(mut model: Model, context: &mut Context, choices: usize) {
    let options = Recipe::default().quantize(choices & 1 != 0).compress(choices & 2 != 0);
    let options = [options.clone(), options.clone().lods(&[0.5]), options.simplify(0.5)];
    let Ok((written, _)) = model.cook(context, &options[choices / 4 % 3]).and_then(|_| model.to_bytes(FileFormat::Glb))
    else {
        return;
    };
    Model::from_bytes(&written, FileFormat::Glb, None).unwrap_or_else(|error| panic!("our cooked file: {error}"));
}
