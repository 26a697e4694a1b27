//! `process` on many files.

use crate::support::*;

#[test]
fn a_folder_is_mirrored_past_its_bad_files() {
    let folder = Folder::new();
    for name in ["in/a.OBJ", "in/深い/b.obj", "in/.hidden.obj", "in/out/old.obj", "in/notes.txt"] {
        folder.save(name, TRIANGLE);
    }
    folder.save("in/bad.obj", "v 1,5 0 0");
    let ran = folder.exits(1, "process in absent.stl -o in/out --format .GLB --normals");
    assert_has(&ran.stderr, &["2 of 4", "bad.obj: line 1", "absent.stl"]);
    assert_eq!(ran.stdout.lines().count(), 2);
    assert_eq!(folder.list("in/out"), ["a.glb", "old.obj", "深い"]);
    assert_eq!(folder.info("in/out/深い/b.glb")["attributes"][1], "normal");
    assert_has(&folder.exits(1, "process in/out/深い -o in/notes.txt").stderr, &["must be a folder"]);
    std::fs::create_dir(folder.path("empty")).unwrap();
    assert_has(&folder.exits(1, "process empty -o out").stderr, &["no model"]);
}

#[test]
fn no_output_takes_the_name_of_another_output_or_input() {
    let folder = Folder::with_fixtures();
    let with_area = |area: u32| format!("v 0 0 0\nv 2 0 0\nv 0 {area} 0\nf 1 2 3");
    for (name, area) in [("x/a.obj", 1), ("y/a.obj", 2), ("z/A.obj", 3), ("b.obj", 4), ("b5.obj", 5)] {
        folder.save(name, with_area(area));
    }
    folder.run("process b5.obj -o out/ --format stl");
    std::fs::rename(folder.path("out/b5.stl"), folder.path("out/b.stl")).unwrap();
    let ran = folder.run("process x y z ./x/a.obj b.obj out/b.stl -o out --format stl");
    assert_has(&ran.stderr, &["y/a.obj goes to out/a.obj.stl"]);
    let expected = [("A.2.stl", 3.0), ("a.obj.stl", 2.0), ("a.stl", 1.0), ("b.obj.stl", 4.0), ("b.stl", 5.0)];
    assert_eq!(folder.list("out"), expected.map(|entry| entry.0));
    expected.iter().for_each(|(name, area)| assert_eq!(folder.info(&format!("out/{name}"))["area"], *area, "{name}"));
}

#[test]
fn the_bytes_depend_on_neither_the_tier_nor_the_threads() {
    let folder = Folder::with_fixtures();
    for format in ["obj", "stl", "gltf", "glb", "json"] {
        let outputs = [("scalar", "1"), ("avx512", "4")].map(|(tier, threads)| {
            let out = format!("{format}{threads}");
            let arguments =
                format!("process house.obj rig.glb -o {out} --format {format} --weld --normals --tangents --center");
            let mut command = folder.command(MESHLANE);
            command.args(arguments.split(' ')).env("MESHLANE_SIMD", tier).env("RAYON_NUM_THREADS", threads);
            assert!(command.output().unwrap().status.success());
            folder.list(&out).into_iter().map(|name| (folder.bytes(&format!("{out}/{name}")), name)).collect::<Vec<_>>()
        });
        assert!(outputs[0].len() >= 2 && outputs[0] == outputs[1], "{format}");
    }
}

#[test]
fn a_rewrite_in_place_spares_the_library_of_a_model_that_is_no_input() {
    let folder = Folder::new();
    folder.save("house.obj", format!("mtllib v2.mtl\nusemtl wall\n{TRIANGLE}"));
    folder.save("v2.mtl", "newmtl wall");
    folder.save("house.mtl", "newmtl glass");
    (0..2).for_each(|_| _ = folder.run("process house.obj -o house.obj"));
    assert_eq!(folder.list(""), ["house.mtl", "house.obj", "v2.mtl"]);
    assert_eq!(folder.bytes("house.mtl"), b"newmtl glass");
}

#[test]
fn a_failed_write_leaves_the_old_file() {
    let folder = Folder::with_fixtures();
    folder.save("out/house.obj", "old");
    folder.save("house.obj", "v 1,5 0 0");
    folder.exits(1, "process house.obj -o out");
    assert_eq!((folder.list("out"), folder.bytes("out/house.obj")), (vec!["house.obj".into()], b"old".into()));

    // The model's own file is refused before any beside it is written.
    let folder = Folder::with_fixtures();
    folder.save("out/house.obj/in the way", "");
    folder.exits(1, "process house.obj -o out");
    assert_eq!(folder.list("out"), ["house.obj"]);
}
