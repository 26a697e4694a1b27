//! What a cook must not harm.

use meshlane::buffer::Attribute;
use meshlane::geometry::{Geometry, NORMAL, POSITION, TANGENT};
use meshlane::glam::{Vec3, Vec4};
use meshlane::io::FileFormat;
use meshlane::recipe::{Normals, Recipe, Tangents};
use meshlane::units::{degrees, meters};
use meshlane::{Context, ErrorKind, WarningKind};

use crate::meshes::*;

const BAKED: Vec4 = Vec4::new(0.6, -0.8, 0.0, -1.0);

fn with_tangents(first: Vec4) -> Geometry {
    let mut square = sheet([2, 2], flat);
    square.set_attribute(NORMAL, attribute([Vec3::Z; 9]));
    let values = Vec::from_iter([first].into_iter().chain([BAKED; 8]).flat_map(|tangent| tangent.to_array()));
    square.set_attribute(TANGENT, Attribute::from_packed(&values, 4).unwrap());
    square
}

#[test]
fn a_meshs_own_tangents_stay_unless_new_ones_are_asked_for() {
    for recipe in [Recipe::default(), Recipe::default().simplify(0.9)] {
        let (cooked, report) = prepared(&recipe, with_tangents(BAKED));
        assert!(tangents(&cooked).iter().all(|&tangent| tangent == BAKED));
        assert!(report.warnings.iter().all(|warning| warning.kind() != WarningKind::Repaired));
    }
    for method in [Tangents::MikkTSpace, Tangents::Three] {
        let (cooked, _) = prepared(&Recipe::default().tangents(method), with_tangents(BAKED));
        assert_eq!(tangents(&cooked), [Vec4::new(1.0, 0.0, 0.0, 1.0); 9]);
    }
    assert!(!prepared(&Recipe::default().for_format(FileFormat::Obj), with_tangents(BAKED)).0.has_attribute(TANGENT));
}

#[test]
fn only_the_broken_tangents_are_made_again_and_they_take_the_others_handedness() {
    let remade = Vec4::new(1.0, 0.0, 0.0, -1.0);
    let cases =
        [(Vec4::ZERO, remade), (Vec4::NAN, remade), (Vec4::new(0.0, 0.0, 1.0, 1.0), remade), (BAKED * 3.0, BAKED)];
    for (broken, expected) in cases {
        let (cooked, report) = prepared(&Recipe::default(), with_tangents(broken));
        for (position, tangent) in vectors(&cooked, POSITION).into_iter().zip(tangents(&cooked)) {
            assert!(
                tangent.distance(if position == Vec3::ZERO { expected } else { BAKED }) < 1e-6,
                "{broken}: {tangent}"
            );
        }
        assert_eq!((report.warnings[0].kind(), report.warnings[0].count()), (WarningKind::Repaired, 1));
    }
}

#[test]
fn a_sliver_that_closes_a_mesh_stays_and_the_others_go() {
    // Vertex 5 is in the middle of the edge from 1 to 2. The last two faces are a needle and a loose sliver.
    let faces = "f 1 3 2\nf 1 5 4\nf 5 2 4\nf 1 2 5\nf 2 3 4\nf 3 1 4\nf 1 1 2\nf 6 7 8\n";
    let mut model = obj(&format!("v 0 0 0\nv 2 0 0\nv 0 2 0\nv 0 0 2\nv 1 0 0\nv 5 0 0\nv 6 0 0\nv 7 0 0\n{faces}"));
    let report = run(&Recipe::default(), &mut model);
    assert_eq!((report.warnings[0].kind(), report.warnings[0].count()), (WarningKind::DegenerateTriangles, 2));
    assert_eq!(model.diagnose(&mut Context::new()).unwrap().open_edges, 0);
    assert!(vectors(part(&model, 0), NORMAL).iter().all(|normal| normal.is_normalized()));
}

#[test]
fn a_sliver_stays_when_its_other_neighbours_are_in_another_part() {
    let faces = "o a\nf 1 3 5\nf 5 3 2\no b\nf 1 5 2\nf 1 2 4\nf 2 3 4\nf 3 1 4\n";
    let mut model = obj(&format!("v 0 0 0\nv 2 0 0\nv 0 2 0\nv 0 0 2\nv 1 0 0\n{faces}"));
    run(&Recipe::default(), &mut model);
    assert_eq!(model.summary().unwrap().triangles, 6);
}

#[test]
fn a_recipe_that_cannot_be_run_is_refused_and_changes_nothing() {
    let refused = [
        Recipe::default().simplify(0.0),
        Recipe::default().simplify_error(meters(-1.0)),
        Recipe::default().crease(degrees(f32::NAN)),
        Recipe::default().crease(degrees(30.0)).normals(Normals::Flat),
    ];
    for recipe in refused {
        let mut square = sheet([2, 2], flat);
        let error = recipe.run_on_geometry(&mut Context::new(), &mut square).unwrap_err();
        assert_eq!((error.kind(), square.has_attribute(NORMAL)), (ErrorKind::Argument, false), "{recipe:?}");
    }
}
