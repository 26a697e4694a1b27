//! Vertices and visible sets against geogen-raub, as `tests/oracle/planet.js` recorded them.

use std::sync::{Arc, LazyLock};

use meshlane::glam::{DVec3, dvec3};
use meshlane::planet::*;
use meshlane::units::meters;
use serde_json::Value;

use crate::support::*;

static GEOGEN: LazyLock<Value> =
    LazyLock::new(|| serde_json::from_str(include_str!("../fixtures/planet.json")).unwrap());

fn numbers(array: &Value) -> Vec<f64> {
    array.as_array().unwrap().iter().map(|value| value.as_f64().unwrap()).collect()
}

fn parts(id: ChunkId) -> [u32; 4] {
    [id.side, id.level, id.column, id.row]
}

fn compare<T: HeightSample>(case: &str, [resolution, width, step, at]: [usize; 4], sample: fn(u8) -> T) {
    let heightmaps = std::array::from_fn(|side| {
        let data = (0..width * width * step).map(|value| {
            let border = [value / step % width, value / step / width].iter().any(|place| place % (width - 1) == 0);
            sample(if border { 7 } else { ((value * 37 + side * 11) % 251) as u8 })
        });
        Heightmap::new(width as u32, Arc::from_iter(data)).step(step).at(at)
    });
    let options =
        split(2).terrain_normals(false).resolution(resolution as u32).radius(meters(200.0)).height(meters(0.125));
    // With a cap every level is built, as in geogen.
    let planet = seen_from(DVec3::ZERO, options.heightmaps(heightmaps).max_builds_per_update(Some(999)));
    assert_eq!(GEOGEN[case].as_array().unwrap().len(), 12);
    for theirs in GEOGEN[case].as_array().unwrap() {
        let id = numbers(&theirs["id"]);
        let chunk = planet.chunks().find(|chunk| parts(chunk.id).map(f64::from)[..] == id).unwrap();
        let widened = |name| packed(chunk, name).into_iter().map(f64::from).collect();
        let indices = chunk.geometry.index().unwrap().to_vec().into_iter().chain([0; 4]).map(f64::from).collect();
        for (name, ours, tolerance) in [
            ("position", widened("position"), 2e-4),
            ("normal", widened("normal"), 1e-5),
            ("uv", widened("uv"), 1e-5),
            ("center", chunk.center.to_array().to_vec(), 1e-5),
            ("indices", indices, 0.0),
        ] {
            let theirs = numbers(&theirs[name]);
            let agree = ours.len() == theirs.len() && ours.iter().zip(&theirs).all(|(a, b)| (a - b).abs() <= tolerance);
            assert!(agree, "{case} {id:?} {name}:\n{ours:?}\n{theirs:?}");
        }
    }
}

#[test]
fn chunks_match_array_for_array_with_each_kind_of_sample() {
    compare("u8", [4, 65, 4, 1], |sample| sample);
    compare("u16", [3, 11, 1, 0], |sample| u16::from(sample) * 9);
    compare("f32", [2, 17, 2, 1], |sample| f32::from(sample) * -0.25);
}

#[test]
fn visible_sets_match_along_flights_over_a_moving_and_turning_planet() {
    for (number, flight) in GEOGEN["flights"].as_array().unwrap().iter().enumerate() {
        let (mut planet, mut host) = hosted(PlanetOptions::new().resolution(1).culling(flight["culling"] == true));
        for step in flight["steps"].as_array().unwrap() {
            [host.camera, host.position] = ["camera", "position"].map(|name| DVec3::from_slice(&numbers(&step[name])));
            host.turn = step["turn"].as_f64().unwrap();
            let visible = planet.update(&mut host).unwrap().visible;
            let codes =
                host.visible().into_iter().map(|id| parts(id).into_iter().fold(0, |code, part| code * 64 + part));
            let hash = codes.fold(0_u32, |sum, code| sum.wrapping_mul(31).wrapping_add(code));
            assert!(step["visible"] == visible && step["hash"] == hash, "flight {number}: {visible} at {step}");
        }
    }
}

#[test]
fn the_defaults_show_the_known_chunks_and_build_no_others() {
    for (culling, expected) in [(false, [0, 4, 32, 154, 128, 96]), (true, [0, 4, 0, 154, 128, 96])] {
        let planet = seen_from(dvec3(0.0, 0.0, 600.0), PlanetOptions::new().culling(culling));
        let at_level = |level| planet.visible_chunks().filter(|chunk| chunk.id.level == level).count();
        assert_eq!([0, 1, 2, 3, 4, 5].map(at_level), expected);
        assert_eq!(planet.chunks().count(), expected.iter().sum::<usize>() + 6);
        for geometry in planet.chunks().map(|chunk| &chunk.geometry) {
            assert_eq!((geometry.vertex_count(), geometry.stream_len()), (357, 1920));
            assert_eq!(geometry.index().unwrap().id(), planet.index().id());
        }
    }
}
