//! `meshlane cook`, and the options of `process` for normals.

use std::collections::VecDeque;

use meshlane::geometry::Geometry;
use meshlane::io::encode_png;
use meshlane::scene::Image;
use serde_json::Value;

use super::support::*;

/// What three.js draws of each file.
fn drawn(folder: &Folder, names: &[&str]) -> Vec<Value> {
    let ran = folder.node("draw.js", &names.iter().map(|&name| name.into()).collect::<Vec<_>>());
    assert_eq!(ran.status, Some(0), "{}", ran.stderr);
    ran.stdout.lines().map(|line| serde_json::from_str(line).unwrap()).collect()
}

fn misses_per_triangle(geometry: &Geometry) -> f64 {
    let mut cache = VecDeque::from([u32::MAX; 16]);
    let mut misses = 0;
    for vertex in geometry.triangles().flatten() {
        if !cache.contains(&vertex) {
            cache.pop_front();
            cache.push_back(vertex);
            misses += 1;
        }
    }
    f64::from(misses) / geometry.triangle_count() as f64
}

#[test]
fn a_folder_comes_out_indexed_shaded_and_ordered() {
    let folder = Folder::new();
    folder.save("in/sliver.obj", "v 0 0 0\nv 1e-5 0 0\nv 0 1e-5 0\nv 2e-5 0 0\nf 1 2 3\nf 1 2 4\nl 1 4\n");
    folder.run("build torus -o in/ring.stl");
    folder.run("build torus -o in/mapped.obj");
    let ran = folder.run("cook in -o out --format glb");
    assert_has(&ran.stdout, &["ring.glb: 3456 -> 576 vertices, 1152 -> 1152 triangles, 57684 -> ", "2 -> 1 triangles"]);
    assert_has(&ran.stderr, &["sliver.obj", "no area: 1"]);
    folder.assert_valid(&["out/ring.glb", "out/mapped.glb", "out/sliver.glb"]);
    let [ring, mapped] = ["out/ring.glb", "out/mapped.glb"].map(|name| folder.model(name));
    assert!(first(&ring).has_attribute("normal") && !first(&ring).has_attribute("tangent"));
    assert!(first(&mapped).has_attribute("tangent") && misses_per_triangle(first(&mapped)) < 0.8);
    folder.run("cook out/mapped.glb -o flat.glb --crease 0 --no-tangents");
    let flat = folder.model("flat.glb");
    assert!(first(&flat).vertex_count() >= 2304 && !first(&flat).has_attribute("tangent"));
}

#[test]
fn small_files_draw_what_the_plain_ones_do() {
    let folder = Folder::with_fixtures();
    folder.run("build torus -o torus.obj");
    let options = ["--quantize", "--compress", "--quantize --compress --lods 0.25,0.5"];
    let mut names = Vec::new();
    for input in ["torus.obj", "house.obj", "rig.glb"] {
        for (number, option) in ["--format glb"].iter().chain(&options).enumerate() {
            names.push(format!("{input}{number}.glb"));
            folder.run(&format!("cook {input} -o {input}{number}.glb {option}"));
        }
    }
    let names: Vec<_> = names.iter().map(String::as_str).collect();
    folder.assert_valid(&names);
    for (names, drawn) in names.chunks(4).zip(drawn(&folder, &names).chunks(4)) {
        let numbers = |drawn: &Value| {
            let values = drawn["box"].as_array().unwrap().iter().chain([&drawn["area"], &drawn["triangles"]]);
            values.map(|value| value.as_f64().unwrap()).collect::<Vec<_>>()
        };
        let ours = folder.model(names[0]).summary().unwrap();
        for (name, small) in names.iter().zip(drawn) {
            let near = |(a, b): (f64, f64)| (a - b).abs() < 1e-3 * b.abs().max(1.0);
            assert!(numbers(small).into_iter().zip(numbers(&drawn[0])).all(near), "{name}: {small} for {}", drawn[0]);
            assert!(near((folder.model(name).summary().unwrap().area, ours.area)), "{name}");
        }
    }
    let [plain, quantized, compressed, both] = [0, 1, 2, 3].map(|at| folder.bytes(names[at]).len());
    assert!(
        quantized * 3 < plain * 2 && compressed * 4 < plain * 3 && both * 2 < plain,
        "{plain} {quantized} {compressed} {both}"
    );
    let [plain, both] = [0, 3].map(|at| folder.model(names[at]));
    for (name, tolerance) in [("normal", 0.02), ("tangent", 0.02), ("uv", 2e-4)] {
        let sorted = |model| {
            let mut values = corners(first(model), name);
            values.sort_by(f32::total_cmp);
            values
        };
        assert!(sorted(&plain).iter().zip(sorted(&both)).all(|(a, b)| (a - b).abs() < tolerance), "{name}");
    }
}

#[test]
fn levels_of_detail_share_the_vertices_and_simplifying_replaces_them() {
    let folder = Folder::new();
    folder.run("build torus -o torus.glb");
    folder.run("cook torus.glb -o levels.gltf --lods 0.1,0.5");
    let document = folder.json("levels.gltf");
    let primitive = |node: &Value| &document["meshes"][node["mesh"].as_u64().unwrap() as usize]["primitives"][0];
    let full = &document["nodes"][0];
    for (id, most) in full["extensions"]["MSFT_lod"]["ids"].as_array().unwrap().iter().zip([576, 115]) {
        let level = primitive(&document["nodes"][id.as_u64().unwrap() as usize]);
        let triangles =
            document["accessors"][level["indices"].as_u64().unwrap() as usize]["count"].as_u64().unwrap() / 3;
        assert!((most * 4 / 5..=most).contains(&triangles) && level["attributes"] == primitive(full)["attributes"]);
    }
    assert_eq!(document["meshes"].as_array().unwrap().len(), 3);
    assert_has(&folder.run("cook levels.gltf -o again.gltf --lods 0.3").stderr, &["of its own"]);
    folder.run("cook torus.glb -o small.glb --simplify 0.25");
    folder.assert_valid(&["levels.gltf", "again.gltf", "small.glb"]);
    let small = folder.model("small.glb");
    assert!((250..=288).contains(&first(&small).triangle_count()) && first(&small).has_attribute("tangent"));
}

#[test]
fn bad_usage_is_named_before_anything_is_read() {
    let folder = Folder::new();
    for (options, word) in [
        ("-o a.obj --compress", ".glb"),
        ("-o a.glb --simplify 0", "share"),
        ("-o a.glb --lods 0.5,2", "share"),
        ("-o a.glb --crease -1deg", "negative"),
    ] {
        assert_has(&folder.exits(2, &format!("cook absent.obj {options}")).stderr, &[word]);
    }
}

#[test]
fn seamless_normals_by_angle_point_along_a_boxs_diagonals() {
    let folder = Folder::new();
    folder.run("build box -o box.obj");
    folder.run("process box.obj -o round.glb --normals=seamless --normal-weight angle");
    let normals = corners(first(&folder.model("round.glb")), "normal");
    assert_near(&normals.iter().map(|value| value.abs()).collect::<Vec<_>>(), &[0.57735; 108]);
}

#[test]
fn a_gltf_file_that_is_mostly_vertices_keeps_the_rest_when_those_are_let_go() {
    let folder = Folder::new();
    folder.run("build torus -o torus.obj");
    folder.save("red.png", encode_png(&Image::new(1, 1, vec![255, 0, 0, 255]).unwrap()).unwrap());
    folder.save("red.mtl", "newmtl red\nmap_Kd red.png\n");
    folder.save("red.obj", [b"mtllib red.mtl\nusemtl red\n", &folder.bytes("torus.obj")[..], b"p 1 2\n"].concat());
    folder.run("process red.obj -o in.glb");
    folder.run("cook in.glb -o out.glb");
    folder.assert_valid(&["out.glb"]);
    folder.run("process out.glb -o out.obj");
    assert_eq!(folder.bytes("red.png"), folder.bytes("out.0.png"));
    let [before, after] = ["in.glb", "out.glb"].map(|name| folder.model(name).summary().unwrap());
    assert!((before.triangles, 2) == (after.triangles, after.points) && (before.area - after.area).abs() < 1e-4);
}
