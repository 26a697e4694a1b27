//! The kernels against three.js 0.180, through the fixture that tests/oracle/kernels.js writes.

use meshlane::Context;
use meshlane::geometry::GeometryWeldOptions;
use meshlane::kernel::{CreaseOptions, NormalWeight};
use meshlane::units::{degrees, meters};
use serde_json::Value;

use super::meshes::TestMesh;
use super::run::*;

fn numbers(array: &Value) -> Vec<f64> {
    array.as_array().unwrap().iter().map(|number| number.as_f64().unwrap()).collect()
}

fn items<const N: usize>(array: &Value) -> Vec<[f32; N]> {
    numbers(array).as_chunks::<N>().0.iter().map(|item| item.map(|value| value as f32)).collect()
}

fn indices(array: &Value) -> Vec<u32> {
    numbers(array).into_iter().map(|index| index as u32).collect()
}

fn for_each_case(check: impl Fn(TestMesh, &Value)) {
    let cases: Vec<Value> = serde_json::from_str(include_str!("../fixtures/kernels.json")).unwrap();
    assert!(cases.len() > 1);
    cases.iter().for_each(|case| {
        check(TestMesh { vertices: items(&case["vertices"]), indices: indices(&case["indices"]) }, case)
    });
}

#[test]
fn normals_agree() {
    for_each_case(|mesh, case| {
        assert_close(&vertex_normals(&mesh, Default::default()), &items(&case["normals"]), 2e-5);
        let three = CreaseOptions::default().angle(degrees(50.0)).cell(meters(0.01)).weight(NormalWeight::Equal);
        assert_close(&creased_normals_with(&mesh, three), &items(&case["creased"]), 2e-5);
    });
}

#[test]
fn tangents_agree() {
    for_each_case(|mesh, case| assert_close(&vertex_tangents(&mesh, raw_tangents()), &items(&case["tangents"]), 2e-5));
}

#[test]
fn welds_agree() {
    for_each_case(|mesh, case| {
        let mut positions = geometry_of(&mesh);
        positions.remove_attribute("uv");
        positions.remove_attribute("normal");
        for weld in case["welds"].as_array().unwrap() {
            let options = GeometryWeldOptions::default().tolerance(weld["tolerance"].as_f64().unwrap());
            let welded = positions.weld(&mut Context::new(), &options).unwrap();
            assert_eq!(welded.index().unwrap().to_vec(), indices(&weld["indices"]));
        }
    });
}
