//! Odd faces, lines and coordinates, none of which may cost any geometry.

use meshlane::geometry::{NORMAL, POSITION, UV};
use meshlane::io::FileFormat::{Obj, Stl};
use proptest::prelude::*;
use proptest::test_runner::{Config, RngAlgorithm, TestRng, TestRunner};
use serde_json::json;

use crate::support::*;

#[test]
fn any_face_gives_two_triangles_fewer_than_its_corners_and_keeps_its_sides() {
    let config = Config { cases: 2000, failure_persistence: None, ..Config::default() };
    let mut runner = TestRunner::new_with_rng(config, TestRng::deterministic_rng(RngAlgorithm::default()));
    // On so coarse a grid, corners coincide, lie in lines and cross.
    let faces = prop::collection::vec([0..4, 0..4, 0..2], 4..14);
    let outcome = runner.run(&faces, |face| {
        let count = face.len() as u32;
        let vertices: String = face.iter().map(|[x, y, z]| format!("v {x} {y} {z}\n")).collect();
        let model = parse(format!("{vertices}f{}", (1..=count).map(|at| format!(" {at}")).collect::<String>()), Obj);
        prop_assert_eq!(first(&model).triangle_count(), face.len() - 2);
        let sides: Vec<_> = first(&model).triangles().flat_map(|[a, b, c]| [[a, b], [b, c], [c, a]]).collect();
        let mut open: Vec<_> = sides.iter().copied().filter(|&[a, b]| !sides.contains(&[b, a])).collect();
        open.sort_unstable();
        prop_assert_eq!(open, (0..count).map(|at| [at, (at + 1) % count]).collect::<Vec<_>>());
        Ok(())
    });
    outcome.unwrap();
}

#[test]
fn a_survey_is_centred_before_it_is_rounded() {
    let folder = Folder::new();
    let points = ["4200000.03 700000.01 12", "4200000.13 700000.01 12", "4200000.03 700000.07 12"];
    let lines = |keyword: &str| points.map(|point| format!("{keyword} {point}\n")).concat();
    folder.save("a.obj", format!("{}s 1\nf 1 2 3", lines("v")));
    folder.save(
        "a.stl",
        format!("solid\nfacet normal 0 0 1\nouter loop\n{}endloop\nendfacet\nendsolid", lines("vertex")),
    );
    assert_eq!(corners(first(&folder.model("a.obj")), NORMAL)[..3], [0.0, 0.0, 1.0]);
    for name in ["a.obj", "a.stl"] {
        assert!(!folder.run(&format!("process {name} -o b.glb --weld --center")).stderr.contains("f32"));
        let centred = [-0.05, -0.03, 0.0, 0.05, -0.03, 0.0, -0.05, 0.03, 0.0];
        assert_near(&corners(first(&folder.model("b.glb")), POSITION), &centred);
        assert!(folder.model(name).center().unwrap().distance([-4200000.08, -700000.04, -12.0].into()) < 1e-6);
    }
    assert_eq!(parse("v 100.1 0 0\nv 101.1 0 0\nv 100.1 1 0\nf 1 2 3", Obj).warnings(), [""; 0]);
}

#[test]
fn applying_a_far_translation_is_a_warning() {
    let folder = Folder::new();
    let mut document = gltf_triangle();
    document["nodes"][0]["translation"] = json!([3e7, 0, 0]);
    folder.save("a.gltf", document.to_string());
    assert_has(&folder.run("process a.gltf -o b.stl --stl binary").stderr, &["f32", "--center"]);
    assert!(!folder.run("process a.gltf -o b.stl --center").stderr.contains("f32"));
    assert_eq!(folder.info("b.stl")["area"], 0.5);
}

#[test]
fn odd_obj_lines_are_counted() {
    let cases = [
        ("f 1/1/1 2/2/1 3/3/1", "has none of: 6"),
        ("f 1/-3 2/-2 3/-1", "has none of: 3"),
        ("vn 0 0 1\nf 1/0/1/ 2/0/1/ 3/0/1/", "mean none: 3"),
        ("f 1 2\nf\nl 1\nf 1 2 3", "too few corners: 3"),
        ("vn 0\nvt\nf 1 2 3", "with zeros: 2"),
        ("v 0 0 0 0.5 0.5\nf 1 2 3", "no colour: 1"),
    ];
    for (lines, warning) in cases {
        let model = parse(format!("{CORNERS}{lines}"), Obj);
        assert_eq!((model.summary().unwrap().area, first(&model).has_attribute(UV)), (0.5, false), "{lines}");
        assert!(matches!(model.warnings(), [only] if only.ends_with(warning)), "{:?}", model.warnings());
    }
}

#[test]
fn odd_stl_is_counted() {
    let facet = "facet normal 0 0 1\nouter loop\nvertex 0 0 0\nvertex 1 0 0\nvertex 1 1 0\nendloop\nendfacet\n";
    let cases = [
        (facet.replace("end", "END "), 1.0, "missing: 2"),
        (facet.replace("outer ", "outer").replace(" 0 0 1", ""), 1.0, "missing: 2"),
        (facet.replace("endfacet", ""), 1.0, "missing: 1"),
        (facet.replace("endloop", "vertex 0 1 0\nendloop"), 1.5, "into triangles: 1"),
        (facet.replace("vertex 1 0 0\n", ""), 0.5, "three vertices: 1"),
        (format!("; vertex count: 6\n{facet}endsolid\nExported by a scanner\n"), 1.0, "not STL: 2"),
    ];
    for (odd, area, warning) in cases {
        let model = parse(format!("solid\n{odd}{facet}end solid"), Stl);
        assert_eq!(model.summary().unwrap().area, area, "{odd}");
        assert!(matches!(model.warnings(), [only] if only.ends_with(warning)), "{:?}", model.warnings());
    }
    let mut uncounted = std::fs::read(fixture("binary.stl")).unwrap();
    uncounted[80] = 0;
    let model = parse(uncounted, Stl);
    assert_eq!((model.summary().unwrap().area, model.warnings()[0].ends_with(": 2")), (3.0, true));
}
