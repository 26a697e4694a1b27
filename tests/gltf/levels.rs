//! Levels of detail go with their node through later steps.

use meshlane::buffer::Indices;
use meshlane::builder::{Plane, Torus};
use meshlane::glam::{Mat4, Vec3};
use meshlane::io::FileFormat::Glb;
use meshlane::io::Model;
use meshlane::recipe::Recipe;
use meshlane::units::meters;
use meshlane::{Context, WarningKind};
use serde_json::Value;

use crate::build::*;
use crate::support::*;

fn levelled() -> Model {
    let mut torus = Torus::new().radial_segments(40).tubular_segments(80).build().unwrap();
    torus.transform(&mut Context::new(), &Mat4::from_translation(Vec3::X * 3.0)).unwrap();
    let mut model = Model::from(torus);
    model.cook(&mut Context::new(), &Recipe::default().lods(&[0.5, 0.25])).unwrap();
    model
}

/// The full node and its levels, and each one's triangles, after a second recipe on the written file.
fn after(recipe: &Recipe) -> Vec<(Value, usize)> {
    let mut model = parse(levelled().to_bytes(Glb).unwrap().0, Glb);
    model.cook(&mut Context::new(), recipe).unwrap();
    let document = written(&model);
    let full = &document["nodes"][0];
    let levels =
        full["extensions"]["MSFT_lod"]["ids"].as_array().unwrap().iter().map(|id| &document["nodes"][number(id)]);
    let indices = |node: &Value| number(&document["meshes"][number(&node["mesh"])]["primitives"][0]["indices"]);
    let triangles = |node: &Value| number(&document["accessors"][indices(node)]["count"]) / 3;
    std::iter::once(full).chain(levels).map(|node| (node.clone(), triangles(node))).collect()
}

#[test]
fn centring_moves_every_level() {
    let levels = after(&Recipe::empty().center(true));
    assert_eq!(levels.len(), 3);
    let offset = &levels[0].0["translation"];
    assert!((offset[0].as_f64().unwrap() + 3.0).abs() < 1e-6);
    assert!(levels.iter().all(|level| level.0["translation"] == *offset), "{levels:?}");
}

#[test]
fn simplifying_keeps_each_levels_share() {
    for recipe in [Recipe::default().simplify(0.5), Recipe::default().simplify_error(meters(0.01))] {
        let counts = Vec::from_iter(after(&recipe).iter().map(|level| level.1));
        assert!(counts[0] <= 3200, "{counts:?}");
        assert!(counts.windows(2).all(|pair| (pair[0] * 9 / 20..=pair[0] * 11 / 20).contains(&pair[1])), "{counts:?}");
    }
    assert!(after(&Recipe::default().simplify(0.5))[0].1 > 3000);
}

#[test]
fn levels_that_an_edit_outdates_are_dropped_with_a_warning() {
    let mut model = levelled();
    assert!(model.to_bytes(Glb).unwrap().1.is_empty());
    model.parts_mut()[0].geometry_mut().set_index(Indices::narrowest(vec![0, 1, 2]));
    let warnings = model.to_bytes(Glb).unwrap().1;
    assert!(warnings.iter().any(|warning| warning.kind() == WarningKind::Dropped && warning.contains("levels")));
}

#[test]
fn a_second_cook_makes_the_levels_again() {
    let mut model = levelled();
    let report = Recipe::default().quantize(true).run(&mut Context::new(), &mut model).unwrap();
    assert_eq!((report.lod_errors.len(), count(&written(&model)["meshes"])), (2, 3));
}

#[test]
fn a_level_follows_its_own_mesh_and_not_the_whole_model() {
    let mut model = parse(levelled().to_bytes(Glb).unwrap().0, Glb);
    model.add("floor", Plane::new().width_segments(100).height_segments(100).build().unwrap(), None);
    model.cook(&mut Context::new(), &Recipe::default().simplify_error(meters(1e-5))).unwrap();
    let counts = Vec::from_iter(model.parts().iter().map(|part| part.geometry().triangle_count()));
    assert!(counts[0] == 6400 && counts[1] > 3000 && counts[2] > 1500 && counts[3] < 5000, "{counts:?}");
}
