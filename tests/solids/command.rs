//! `meshlane build`.

use std::path::Path;
use std::process::Command;

use meshlane::geometry::Geometry;
use meshlane::io::Model;

use crate::support::{area, assert_close, volume};

const FONT: &str = "font=/usr/share/fonts/truetype/dejavu/DejaVuSans.ttf";

/// The exit code and the messages.
fn run(folder: &Path, words: &str) -> (Option<i32>, String) {
    let mut command = Command::new(env!("CARGO_BIN_EXE_meshlane"));
    let output = command.current_dir(folder).arg("build").args(words.split(' ')).output().unwrap();
    (output.status.code(), String::from_utf8(output.stderr).unwrap())
}

fn built(folder: &Path, words: &str) -> Geometry {
    assert_eq!(run(folder, &format!("{words} -o out.json")), (Some(0), String::new()), "{words}");
    Geometry::clone(&Model::read(folder.join("out.json")).unwrap().to_geometry().unwrap().0)
}

#[test]
fn every_kind_has_the_triangles_of_its_defaults_or_its_parameters() {
    let folder = tempfile::tempdir().unwrap();
    for (words, triangles) in [
        ("box width_segments=2", 20),
        ("rounded_box", 300),
        ("plane", 2),
        ("circle segments=5 theta_length=90deg", 5),
        ("ring", 64),
        ("sphere", 960),
        ("cylinder open_ended=true", 64),
        ("cone", 64),
        ("capsule height=0", 112),
        ("torus", 1152),
        ("torus_knot radius=2 tubular_segments=128", 2048),
        ("tetrahedron", 4),
        ("octahedron detail=1", 32),
        ("icosahedron", 20),
        ("dodecahedron", 36),
        ("polyhedron vertices=1,0,0,0,1,0,0,0,1 indices=0,1,2 detail=2", 9),
        ("lathe points=1,0;1,1 segments=5", 10),
        ("tube", 1024),
        ("tube path=0,0,0,1,0,0,1,1,0 closed=true tubular_segments=10", 160),
        ("tube points=0,0,0,1,0,0,1,1,0", 32),
        ("parametric func=klein slices=4", 64),
        ("shape", 1),
        ("extrude bevel_enabled=true", 60),
        ("extrude extrude_path=0,0,0,0,1,4,0,0,8 steps=5", 44),
        (&format!("text text=l {FONT}"), 12),
        (&format!("text text=l {FONT} flat=true"), 2),
        ("convex points=0,0,0,1,0,0,0,1,0,0,0,-1,0.1,0.1,-0.1", 4),
    ] {
        assert_eq!(built(folder.path(), words).triangle_count(), triangles, "{words}");
    }
}

#[test]
fn lengths_holes_and_files_are_read() {
    let folder = tempfile::tempdir().unwrap();
    let folder = folder.path();
    assert_close(volume(&built(folder, "cube size=200cm")), 8.0, 1e-6);
    let plate = "points=0,0,6,0,6,6,0,6 hole=1,1,2,1,2,2,1,2 hole=3,3,5,3,5,5,3,5";
    assert_close(area(&built(folder, &format!("shape {plate}"))), 31.0, 1e-6);
    assert_eq!(run(folder, &format!("extrude {plate} depth=2 -o plate.stl")).0, Some(0));
    assert_close(volume(&built(folder, "convex geometry=plate.stl")), 72.0, 1e-6);
    for (kind, segments) in [("edges", 36), ("wireframe", 78)] {
        assert_eq!(run(folder, &format!("{kind} geometry=plate.stl -o lines.obj")).0, Some(0));
        assert_eq!(Model::read(folder.join("lines.obj")).unwrap().parts()[0].geometry().segment_count(), segments);
    }
}

#[test]
fn bad_usage_exits_2_and_bad_input_exits_1_with_no_file() {
    let folder = tempfile::tempdir().unwrap();
    for (words, code, cause) in [
        ("blob", 2, "torus_knot"),
        ("sphere radius", 2, "radius=2"),
        ("sphere size=2", 2, "no parameter \"size\""),
        ("sphere radius=1 radius=2", 2, "more than once"),
        ("sphere radius=NaN", 2, "radius: \"NaN\" is not a length"),
        ("torus arc=90", 2, "90deg"),
        ("lathe points=1,2,3", 2, "whole points"),
        ("text text=A", 2, "font is missing"),
        ("convex", 2, "either points or geometry"),
        ("sphere radius=-1", 1, "must be positive"),
        ("sphere width_segments=2147483648", 1, "the limit is"),
        ("text text=A font=absent.ttf", 1, "absent.ttf"),
        ("convex points=0,0,0,1,0,0,0,1,0,1,1,0", 1, "coplanar"),
    ] {
        let (found, message) = run(folder.path(), &format!("{words} -o out.obj"));
        assert!(found == Some(code) && message.contains(cause), "{words}: {found:?} {message}");
    }
    assert_eq!(std::fs::read_dir(folder.path()).unwrap().count(), 0);
}

#[test]
fn what_is_built_from_a_survey_keeps_its_millimetres() {
    let folder = tempfile::tempdir().unwrap();
    let corners = [[0.0, 0.0, 0.0], [0.1, 0.0, 0.0], [0.0, 0.1, 0.0], [0.0, 0.0, 0.1]]
        .map(|[x, y, z]: [f64; 3]| meshlane::glam::DVec3::new(500_000.123 + x, 5_400_000.456 + y, z));
    let lines = corners.map(|corner| format!("v {} {} {}\n", corner.x, corner.y, corner.z)).concat();
    std::fs::write(folder.path().join("far.obj"), lines + "f 1 3 2\nf 1 2 4\nf 1 4 3\nf 2 3 4\n").unwrap();
    for kind in ["edges", "wireframe", "convex"] {
        assert_eq!(run(folder.path(), &format!("{kind} geometry=far.obj -o out.obj")), (Some(0), String::new()));
        let text = std::fs::read_to_string(folder.path().join("out.obj")).unwrap();
        let numbers = |line: &str| Vec::from_iter(line.split(' ').map(|word| word.parse::<f64>().unwrap()));
        let written = Vec::from_iter(text.lines().filter_map(|line| line.strip_prefix("v ")).map(numbers));
        for corner in corners {
            assert!(
                written.iter().any(|at| corner.distance(meshlane::glam::DVec3::from_slice(at)) < 1e-3),
                "{kind}: {text}"
            );
        }
    }
}
