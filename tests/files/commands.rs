//! `info`, `process` and `decal` on one file.

use meshlane::geometry::{NORMAL, POSITION, TANGENT, UV};
use meshlane::glam::Vec3;
use serde_json::json;

use crate::support::*;

/// A cube of side 2 around the origin, as `cube.obj` and as the loose triangles of `cube.stl`.
fn with_cube() -> Folder {
    let folder = Folder::with_fixtures();
    let vertices: String = (0..8)
        .map(|at| [1, 2, 4].map(|bit| if at & bit == 0 { -1 } else { 1 }))
        .map(|[x, y, z]| format!("v {x} {y} {z}\n"))
        .collect();
    folder.save("cube.obj", vertices + "f 1 3 4 2\nf 5 6 8 7\nf 1 2 6 5\nf 3 7 8 4\nf 1 5 7 3\nf 2 4 8 6\n");
    folder.run("process cube.obj -o cube.stl");
    folder
}

#[test]
fn info_prints_counts_measures_and_defects() {
    let folder = with_cube();
    let info = folder.info("cube.stl");
    let expected = json!({
        "vertices": 36, "triangles": 12, "lines": 0, "points": 0, "groups": 0, "attributes": ["position"], "area": 24.0,
        "bounds": {"min": [-1.0, -1.0, -1.0], "max": [1.0, 1.0, 1.0]}, "open_edges": 0, "duplicate_vertices": 28,
    });
    expected.as_object().unwrap().iter().for_each(|(key, value)| assert_eq!(&info[key], value, "{key}"));
    let text = folder.run("info cube.stl").stdout.split_whitespace().collect::<Vec<_>>().join(" ");
    assert_has(&text, &["triangles 12", "area 24", "non-manifold edges 0", "duplicate vertices 28"]);
    folder.save("empty.obj", "");
    folder.save("nan.obj", format!("{TRIANGLE}v nan 0 0\nf 1 2 4"));
    assert_eq!(folder.info("empty.obj").get("bounds"), Some(&json!(null)));
    assert_eq!(["area", "non_finite_vertices"].map(|key| folder.info("nan.obj")[key].as_f64()), [Some(0.5), Some(1.0)]);
}

#[test]
fn xml3d_is_read_and_not_written() {
    let folder = Folder::new();
    folder.save("strips.XML", include_str!("../fixtures/strips.xml"));
    folder.run("process strips.XML -o strips.obj --weld --normals --center");
    assert_eq!(["strips.XML", "strips.obj"].map(|name| folder.info(name)["lines"].as_u64()), [Some(12); 2]);
    assert_has(&folder.exits(1, "process strips.obj -o out.xml").stderr, &["read only"]);
    assert_eq!(folder.list(""), ["strips.XML", "strips.mtl", "strips.obj"]);
}

#[test]
fn welds_and_normals_give_the_vertices_that_a_cube_needs() {
    let folder = with_cube();
    let cases = [
        ("--weld", 8, false),
        ("--weld=0 --normals", 8, false),
        ("--weld=5", 1, false),
        ("--normals=flat", 36, true),
        ("--weld --normals=creased", 24, true),
        ("--weld --normals=creased --crease 90deg", 24, true),
        ("--crease 2rad", 36, false),
    ];
    for (steps, vertices, is_flat) in cases {
        folder.run(&format!("process cube.stl -o out.json {steps}"));
        let model = folder.model("out.json");
        let normals = first(&model).attribute(NORMAL).map(|normals| normals.to_packed());
        let along_axes = normals.is_some_and(|values| values.iter().all(|value| value.fract() == 0.0));
        assert_eq!((first(&model).vertex_count(), along_axes), (vertices, is_flat), "{steps}");
    }
}

#[test]
fn a_weld_by_distance_crosses_cell_boundaries() {
    let folder = Folder::new();
    folder.save("pair.obj", "v 0.000249 0 0\nv 0.000251 0 0");
    for (steps, vertices) in [("--weld=0.0001", 2), ("--weld-distance 0.1mm", 1), ("--weld --weld-distance=1e-4", 1)] {
        folder.run(&format!("process pair.obj -o out.json {steps}"));
        assert_eq!(folder.info("out.json")["vertices"], vertices, "{steps}");
    }
}

#[test]
fn creases_do_not_depend_on_scale_unless_a_cell_is_given() {
    let folder = Folder::new();
    folder.save("small.obj", "v 0 0 0\nv 0 0.004 0\nv -0.004 0 0\nv 0.003464 0 -0.002\nf 1 2 3\nf 1 4 2");
    for (steps, expected) in [("--normals=creased", 0.0), ("--normals=creased --crease-cell 1cm", 0.2588)] {
        folder.run(&format!("process small.obj -o out.json {steps}"));
        assert!((corners(first(&folder.model("out.json")), NORMAL)[6] - expected).abs() < 1e-3, "{steps}");
    }
}

#[test]
fn tangents_split_at_a_mirror_seam_and_are_never_zero() {
    let folder = Folder::new();
    folder
        .save("seam.obj", "v 0 0 0\nv 0 1 0\nv 1 0 0\nv -1 0 0\nvt 0 0\nvt 0 1\nvt 1 0\nf 1/1 3/3 2/2\nf 1/1 2/2 4/3");
    folder.run("process seam.obj -o out.json --normals --tangents");
    let model = folder.model("out.json");
    assert_eq!(first(&model).vertex_count(), 6);
    assert_eq!(
        corners(first(&model), TANGENT),
        [[[1.0, 0.0, 0.0, 1.0]; 3], [[-1.0, 0.0, 0.0, -1.0]; 3]].concat().concat()
    );
    folder.run("process seam.obj -o out.json --normals --tangents=three");
    let tangents = corners(first(&folder.model("out.json")), TANGENT);
    assert!(tangents.chunks(4).all(|tangent| Vec3::from_slice(tangent).is_normalized()));
    assert_has(&folder.exits(1, "process seam.obj -o no.json --tangents").stderr, &["seam.obj", "--normals"]);
    assert_has(&folder.exits(1, "process seam.obj -o no.json --keep position --normals --tangents").stderr, &["uv"]);
}

#[test]
fn keep_comes_before_the_weld_and_centring_moves_the_whole_scene() {
    let folder = Folder::with_fixtures();
    let ran = folder.run("process house.obj -o out.obj --keep position,colour --weld --center");
    assert_has(&ran.stderr, &["\"colour\""]);
    assert_eq!(first(&folder.model("out.obj")).vertex_count(), 6);
    assert_eq!(folder.info("out.obj")["attributes"], json!(["position"]));
    assert_eq!(folder.info("out.obj")["bounds"], json!({"min": [-2.0, -3.25, -1.0], "max": [2.0, 3.25, 1.0]}));
}

#[test]
fn a_conversion_names_what_it_drops_and_text_stl_stays_text() {
    let folder = Folder::with_fixtures();
    assert_has(
        &folder.run("process house.obj -o a.stl").stderr,
        &["materials", "lines and points", "\"uv\"", "\"color\""],
    );
    assert_has(&folder.run("process grass.json -o a.obj").stderr, &["morph targets", "instancing", "userData"]);
    for (arguments, is_text) in
        [("solids.stl", true), ("solids.stl --stl binary", false), ("house.obj --stl text", true)]
    {
        folder.run(&format!("process {arguments} -o b.STL"));
        assert_eq!(folder.bytes("b.STL").starts_with(b"solid"), is_text, "{arguments}");
    }
}

#[test]
fn a_decal_has_the_area_of_its_box_on_the_faces_that_it_may_use() {
    let folder = with_cube();
    let cases = [
        ("--at 0,0,1 --size 50cm,1,1m", 0.5),
        ("--at 1,0,1 --size 1,1,1 --max-angle 180deg", 1.0),
        ("--at 1,0,1 --size 1,1,1 --max-angle 80deg", 0.5),
        ("--at -1,0,0 --size 1,1,5 --rotate 0,-90deg,0 --max-angle 180deg", 2.0),
        ("--at -1,0,0 --size 1,1,5 --rotate -0,-90deg,0 --max-angle 1rad", 1.0),
        ("--at 9,9,9 --size 1,1,1", 0.0),
    ];
    for (placed, area) in cases {
        let ran = folder.run(&format!("decal cube.obj -o decal.obj {placed}"));
        assert!((folder.info("decal.obj")["area"].as_f64().unwrap() - area).abs() < 1e-5, "{placed}");
        assert_eq!(ran.stderr.contains("empty"), area == 0.0);
    }
    folder.run("decal cube.obj -o decal.json --at 0,0,1 --size 1,1,1");
    let decal = folder.model("decal.json");
    let from_box: Vec<_> =
        corners(first(&decal), POSITION).chunks(3).flat_map(|at| [at[0] + 0.5, at[1] + 0.5]).collect();
    assert_near(&corners(first(&decal), UV), &from_box);
}

#[test]
fn a_decal_lands_on_posed_and_mirrored_parts() {
    let folder = Folder::with_fixtures();
    for (at, area) in [("0.5,0.5,3", 0.75), ("0.5,0.5,0", 0.0), ("9.5,1.5,0", 0.5)] {
        folder.run(&format!("decal rig.glb -o decal.glb --at {at} --size 0.5,0.5,0.5 --max-angle 10deg"));
        assert_eq!(folder.info("decal.glb")["area"], area, "{at}");
    }
}

#[test]
fn with_its_mesh_a_decal_is_drawn_over_it_in_every_format_that_has_materials() {
    let folder = with_cube();
    for name in ["both.obj", "both.json", "both.glb"] {
        folder.run(&format!("decal cube.obj -o {name} --at 0,0,1 --size 1,1,1 --with-mesh"));
        assert_eq!(["area", "groups"].map(|key| folder.info(name)[key].as_f64()), [Some(25.0), Some(2.0)]);
        let scene = folder.model(name).to_scene().unwrap().0;
        let used = scene.meshes().flat_map(|(_, mesh)| mesh.runs());
        let used: Vec<_> =
            used.map(|(_, material)| (material.name.as_str(), material.polygon_offset.is_some())).collect();
        assert_eq!(used, [("", false), ("decal", true)], "{name}");
    }
}

#[test]
fn bad_usage_exits_with_2_and_bad_input_with_1_leaving_no_file() {
    let folder = with_cube();
    let before = folder.list("");
    let cases = [
        (2, "process cube.obj -o a.obj --weld=-1", "negative"),
        (2, "process cube.obj -o a.obj --weld=nan", "nan"),
        (2, "process cube.obj -o a.obj --crease 30", "with its unit"),
        (2, "process cube.obj -o a.obj --normals=flat --crease 30deg", "creased"),
        (2, "process cube.obj -o a.obj --format glb", "--format"),
        (2, "process cube.obj cube.stl -o a.obj", "folder"),
        (2, "process cube.obj -o out --format fbx", "glb"),
        (2, "decal cube.obj -o a.obj --at 0,0 --size 1,1,1", "three values"),
        (1, "decal cube.obj -o a.obj --at 0,0,0 --size 1,-1,1", "positive"),
        (1, "process cube.obj -o a.fbx", "FBX is read only"),
        (1, "process cube.obj -o absent/a.obj", "folder"),
        (1, "info absent.obj", "absent.obj"),
        (1, "info textures", "not a regular file"),
    ];
    for (status, arguments, word) in cases {
        let ran = folder.exits(status, arguments);
        assert_has(&ran.stderr, &[word]);
        assert_eq!((ran.stdout.as_str(), folder.list("")), ("", before.clone()));
    }
    let ran =
        Ran::from(folder.command(MESHLANE).args(["info", "cube.obj"]).env("MESHLANE_SIMD", "avx3").output().unwrap());
    assert_eq!(ran.status, Some(1));
    assert_has(&ran.stderr, &["MESHLANE_SIMD", "avx3"]);
}
