//! OBJ and MTL.

use meshlane::geometry::{COLOR, NORMAL, POSITION, Primitive, UV};
use meshlane::io::FileFormat::{Obj, TextStl};
use meshlane::io::Model;
use meshlane::scene::{Material, Wrap};

use crate::support::*;

const EXPECTED: [f32; 9] = [0.0, 0.0, 0.0, 1.0, 0.0, 0.0, 0.0, 1.0, 0.0];

/// The materials of the first part.
fn materials(model: &Model) -> Vec<Material> {
    let scene = model.to_scene().unwrap().0;
    let mesh = scene.meshes().next().unwrap().1;
    mesh.materials.as_slice().iter().map(|material| Material::clone(material)).collect()
}

#[test]
fn a_file_reads_the_same_however_it_was_saved() {
    let text = fixture_text("house.obj");
    let clean = parse(&text, Obj).to_bytes(Obj).unwrap().0;
    for saved in as_saved(&text) {
        assert_eq!(parse(saved, Obj).to_bytes(Obj).unwrap().0, clean);
    }
    let odd = [
        [b"# caf\xe9\no caf\xe9\n", TRIANGLE.as_bytes()].concat(),
        TRIANGLE.to_uppercase().into_bytes(),
        format!("{CORNERS}f 1 2 \\\r\n3").into_bytes(),
        format!("{CORNERS}f 1 2 3 # a face").into_bytes(),
        format!("f 1 2 3\n{CORNERS}").into_bytes(),
        b"v 0 0 0 1\nv +1. 0 0\nv .0 1E0 0\nf -3 -2 -1".to_vec(),
    ];
    for saved in as_saved(TRIANGLE).into_iter().chain(odd) {
        assert_eq!(corners(first(&parse(saved, Obj)), POSITION), EXPECTED);
    }
}

#[test]
fn objects_groups_lines_and_points_stay_apart() {
    let model = Folder::with_fixtures().model("house.obj");
    let parts =
        model.parts().iter().map(|part| (part.name(), part.geometry().primitive(), part.geometry().stream_len()));
    let expected = [
        ("walls", Primitive::Triangles, 12),
        ("vane", Primitive::Triangles, 6),
        ("vane", Primitive::Lines, 4),
        ("vane", Primitive::Points, 1),
    ];
    assert_eq!(parts.collect::<Vec<_>>(), expected);
    assert_eq!([0, 1].map(|group| model.parts()[0].group_name(group)), ["front", "side"]);
    assert_eq!(model.warnings(), [""; 0]);
}

#[test]
fn a_concave_face_keeps_its_area_and_its_side_from_every_first_corner() {
    let outlines: [(&[[i32; 2]], f64); 2] = [
        (&[[0, 0], [2, 1], [4, 0], [2, 3]], 4.0),
        (&[[0, 0], [3, 0], [3, 3], [2, 3], [2, 1], [1, 1], [1, 3], [0, 3]], 7.0),
    ];
    for (outline, area) in outlines {
        for start in 0..outline.len() {
            let vertices: String = outline.iter().map(|[x, y]| format!("v {x} {y} 0\n")).collect();
            let face: String = (0..outline.len()).map(|at| format!(" {}", (start + at) % outline.len() + 1)).collect();
            let model = parse(format!("{vertices}f{face}"), Obj);
            assert_eq!(model.summary().unwrap().area, area);
            let flat = first(&model).to_flat_normals(&mut meshlane::Context::new()).unwrap();
            assert!(corners(&flat, NORMAL).chunks(3).all(|normal| normal[2] >= 0.0));
        }
    }
}

#[test]
fn attributes_that_only_some_corners_have_are_filled_in() {
    let model =
        parse(format!("{CORNERS}v 0 0 1 1 0 0\nv 1 0 1 1 0 0\nv 0 1 1 1 0 0\nvt 1 1\nf 1 2 3\nf 4/1 5/1 6/1"), Obj);
    assert_eq!(corners(first(&model), COLOR), [[[1.0; 3]; 3], [[1.0, 0.0, 0.0]; 3]].concat().concat());
    assert_eq!(corners(first(&model), UV), [[0.0; 6], [1.0; 6]].concat());
}

#[test]
fn smoothing_groups_decide_which_faces_share_normals() {
    let first_normal = |groups: [&str; 2]| {
        let text = format!("{CORNERS}v 0 0 1\ns {}\nf 1 2 3\ns {}\nf 1 3 4", groups[0], groups[1]);
        corners(first(&parse(text, Obj)), NORMAL)[..3].to_vec()
    };
    assert_near(&first_normal(["1", "1"]), &[0.5_f32.sqrt(), 0.0, 0.5_f32.sqrt()]);
    assert_near(&first_normal(["1", "2"]), &[0.0, 0.0, 1.0]);
    assert_near(&first_normal(["off", "1"]), &[0.0, 0.0, 1.0]);
}

#[test]
fn missing_materials_and_textures_are_warnings() {
    let folder = Folder::new();
    folder.save("a.obj", format!("mtllib a.mtl\n{CORNERS}usemtl wood\\oak\nf 1 2 3\nusemtl iron\nf 1 3 2"));
    let model = folder.model("a.obj");
    assert_eq!([0, 1].map(|group| model.parts()[0].group_name(group)), ["wood\\oak", "iron"]);
    assert_has(&model.warnings().concat(), &["a.mtl", "not found"]);
    folder.save("a.mtl", "newmtl iron\nmap_Kd rust.png\nKd 0,5 0 0");
    assert_has(
        &folder.model("a.obj").warnings().concat(),
        &["rust.png", "line 3", "decimal comma", "oak\" is not defined"],
    );
}

#[test]
fn materials_and_textures_survive_every_way_of_saving_and_a_conversion() {
    let folder = Folder::with_fixtures();
    let check = |model: &Model| {
        let [brick, glass] = &materials(model)[..] else { panic!("there are two materials") };
        assert_near(&brick.color.to_srgb(), &[1.0, 0.5, 0.25]);
        assert_eq!(brick.textures[0].image().unwrap().pixels(), [200, 60, 40, 255]);
        assert_eq!((brick.textures[0].sampler.wrap_u, brick.normal_scale.x), (Wrap::Clamp, 0.5));
        assert_eq!((glass.name.as_str(), glass.opacity, brick.normal_map.is_some()), ("glass", 0.5, true));
    };
    for saved in as_saved(&fixture_text("house.mtl")) {
        folder.save("house.mtl", saved);
        check(&folder.model("house.obj"));
    }
    folder.save("out/keep", "");
    for name in ["out/дом #1.OBJ", "out/house.glb"] {
        folder.model("house.obj").write(folder.path(name)).unwrap();
        check(&folder.model(name));
    }
    assert_eq!(folder.list("out"), ["house.glb", "keep", "дом #1.OBJ", "дом %231.0.png", "дом %231.mtl"]);
}

#[test]
fn what_is_written_reads_back_exactly() {
    let model =
        parse("v 0.1 1e-40 3.4e38 0.2 0.4 1\nv 1 0 0\nv 0 1 0\nvt 0.3 0.7\nvn 0 0.6 0.8\nf 1/1/1 2/1/1 3/1/1", Obj);
    let again = parse(model.to_bytes(Obj).unwrap().0, Obj);
    for name in [POSITION, UV, NORMAL, COLOR] {
        assert_eq!(corners(first(&again), name), corners(first(&model), name));
    }
}

#[test]
fn mistakes_are_named_with_their_line() {
    assert_refused("v 0 0 0\r\nv 1,5 0 0", Obj, &["line 2", "\"1,5\"", "decimal comma"]);
    assert_refused("v 0 0 0\nvt 0 0,5", Obj, &["line 2", "decimal comma"]);
    assert_refused("v 0 0 0\nvn 0 0 1 0,5", Obj, &["line 2", "decimal comma"]);
    assert_refused("v 0 0", Obj, &["line 1", "ends"]);
    assert_refused(format!("{CORNERS}f 1 2 4"), Obj, &["line 4", "position 4", "has 3"]);
    assert_refused(format!("{CORNERS}f 0 1 2"), Obj, &["line 4", "\"0\""]);
    assert_refused(format!("{CORNERS}f -4 1 2"), Obj, &["line 4", "\"-4\""]);
    assert_refused(format!("{CORNERS}vt 0 0\nf 1/2 2/2 3/2"), Obj, &["texture coordinate 2"]);
    assert_refused("<html>Not Found</html>", Obj, &["not an OBJ"]);
}

#[test]
fn an_empty_file_is_an_empty_model_with_a_warning() {
    let model = Model::from_bytes(b"", Obj, None).unwrap();
    assert_eq!(model.warnings(), ["the file holds no vertices"]);
}

#[test]
fn odd_statements_are_skipped_and_what_is_written_reads_cleanly() {
    let folder = tempfile::tempdir().unwrap();
    std::fs::write(
        folder.path().join("a.mtl"),
        "newmtl brick\nmap\x7fKd x.png\nmap#Kd x.png\nmap\0Kd x.png\nKd 1e30\n",
    )
    .unwrap();
    let obj = b"mtllib a.mtl\nv 0 0 0\nv 1 0 0\nv 0 1 0\nusemtl brick\nf 1 2 3";
    let model = Model::from_bytes(obj, Obj, Some(folder.path())).unwrap();
    assert!(model.warnings()[0].contains("is not a keyword"));
    model.write(folder.path().join("out.obj")).unwrap();
    assert_eq!(Model::read(folder.path().join("out.obj")).unwrap().warnings(), [""; 0]);
}

#[test]
fn a_name_cannot_add_a_line() {
    for name in ["a\nv 9 9 9", "a\rendsolid", "\"a\" \\", "a\u{2028}f 1 2 3\0", "a # b"] {
        let mut model = Model::default();
        let mut material = Material::default();
        material.name = name.into();
        model.add(name, first(&parse(TRIANGLE, Obj)).clone(), Some(&material));
        for (format, lines) in [(Obj, 7), (TextStl, 9)] {
            let text = String::from_utf8(model.to_bytes(format).unwrap().0).unwrap();
            assert_eq!(text.matches(['\n', '\r', '\u{2028}']).count(), lines, "{text}");
            assert!(!text.contains("\\\n"));
            assert_eq!(corners(first(&parse(text, format)), POSITION), EXPECTED);
        }
    }
}
