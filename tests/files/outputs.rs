//! What happens to the files around an output.

use std::os::unix::fs::symlink;
use std::os::unix::process::ExitStatusExt;
use std::process::Stdio;

use meshlane::io::FileFormat::{Glb, Obj};
use meshlane::io::{Model, encode_png, referenced_files};
use meshlane::scene::Image;

use crate::support::*;

fn with_library(library: &str) -> String {
    format!("mtllib {library}\nusemtl m\n{TRIANGLE}")
}

/// The red of the first part's colour, and of its texture.
fn reds(folder: &Folder, name: &str) -> (f32, Option<u8>) {
    let scene = folder.model(name).to_scene().unwrap().0;
    let material = &scene.meshes().next().unwrap().1.materials.as_slice()[0];
    (material.color.to_array()[0], material.textures.first().map(|texture| texture.image().unwrap().pixels()[0]))
}

fn pixel(red: u8) -> Vec<u8> {
    encode_png(&Image::new(1, 1, vec![red, 0, 0, 255]).unwrap()).unwrap()
}

#[test]
fn no_side_file_replaces_one_that_another_input_reads() {
    let folder = Folder::new();
    for (name, library) in [("door", "new.mtl"), ("door.2", "new.mtl"), ("roof", "DOOR.mtl")] {
        folder.save(&format!("x/{name}.obj"), with_library(library));
    }
    folder.save("x/broken.obj", format!("v 1,5 0 0\n{}", with_library("roof.mtl")));
    let side_files = [
        ("x/new.mtl", b"newmtl m\nKd 1 0 0\nmap_Kd new.png".to_vec()),
        ("x/door.mtl", b"newmtl m\nKd 0 1 0\nmap_Kd door.0.png".to_vec()),
        ("x/roof.mtl", b"newmtl m".to_vec()),
        ("x/new.png", pixel(1)),
        ("x/door.0.png", pixel(2)),
    ];
    side_files.iter().for_each(|(name, bytes)| folder.save(name, bytes));
    assert_eq!(
        referenced_files(folder.path("x/roof.obj")),
        ["x/door.0.png", "x/door.mtl"].map(|name| folder.path(name))
    );
    folder.exits(1, "process x -o x --normals");
    side_files.iter().for_each(|(name, bytes)| assert_eq!(&folder.bytes(name), bytes, "{name}"));
    let used = ["x/door.obj", "x/door.2.obj", "x/roof.obj"].map(|name| reds(&folder, name));
    assert_eq!(used, [(1.0, Some(1)), (1.0, Some(1)), (0.0, Some(2))]);
}

#[test]
fn a_model_keeps_its_own_side_files() {
    let folder = Folder::new();
    folder.save("a.obj", with_library("b.mtl"));
    folder.save("b.mtl", "newmtl m");
    folder.run("process a.obj -o b.obj");
    assert_eq!(folder.bytes("b.mtl"), b"newmtl m");
    for _ in 0..2 {
        folder.run("process a.obj b.obj -o .");
    }
    assert_eq!(folder.list(""), ["a.obj", "b.2.mtl", "b.mtl", "b.obj"]);
}

#[test]
fn a_symbolic_link_is_written_through() {
    let folder = Folder::new();
    folder.save("a.obj", TRIANGLE);
    folder.save("store/old.glb", "old");
    for (link, target) in [("old.glb", "store/old.glb"), ("new.glb", "store/new.glb"), ("loop.glb", "loop.glb")] {
        symlink(target, folder.path(link)).unwrap();
    }
    for name in ["old.glb", "new.glb"] {
        folder.run(&format!("process a.obj -o {name}"));
        assert!(folder.path(name).is_symlink() && folder.bytes(&format!("store/{name}")).starts_with(b"glTF"));
    }
    assert_has(&folder.exits(1, "process a.obj -o loop.glb").stderr, &["links"]);
}

#[test]
fn a_closed_stderr_changes_no_status() {
    let folder = Folder::with_fixtures();
    for (input, status) in [("house.obj", 0), ("absent.obj", 1)] {
        let writer = std::io::pipe().unwrap().1;
        let ran = folder.command(MESHLANE).args(["process", input, "-o", "a.stl"]).stderr(writer).output().unwrap();
        assert_eq!(ran.status.code(), Some(status));
    }
}

#[test]
fn an_interrupt_leaves_the_old_file_and_nothing_else() {
    let folder = Folder::new();
    let mut document = gltf_triangle();
    // Many seconds of writing.
    document["accessors"][0] = serde_json::json!({"componentType": 5126, "type": "VEC3", "count": 18_000_000});
    folder.save("a.gltf", document.to_string());
    folder.save("out/a.obj", "old");
    for (name, signal) in [("HUP", 1), ("INT", 2), ("TERM", 15)] {
        // A test run in the background inherits ignored signals, and the command would leave them ignored.
        let mut command = folder.command("env");
        command.args(["--default-signal", MESHLANE]);
        let mut child = command.args(["process", "a.gltf", "-o", "out/a.obj"]).stderr(Stdio::null()).spawn().unwrap();
        while folder.list("out").len() == 1 {
            assert_eq!(child.try_wait().unwrap(), None);
            std::thread::sleep(std::time::Duration::from_millis(2));
        }
        folder.command("sh").args(["-c", &format!("kill -{name} {}", child.id())]).status().unwrap();
        assert_eq!(child.wait().unwrap().signal(), Some(signal));
        assert_eq!((folder.list("out"), folder.bytes("out/a.obj")), (vec!["a.obj".into()], b"old".into()));
    }
}

#[test]
fn there_can_be_more_textures_than_open_files_in_any_letter_case() {
    let folder = Folder::new();
    (0..200).for_each(|at| folder.save(&format!("t{at}.png"), pixel(at)));
    folder.save("a.mtl", (0..200).map(|at| format!("newmtl m{at}\nmap_Kd T{at}.PNG\n")).collect::<String>());
    folder.save("a.obj", with_library("a.mtl"));
    let mut capped = folder.command("sh");
    let ran = Ran::from(
        capped.args(["-c", "ulimit -n 64 && exec \"$0\" process a.obj -o b.obj", MESHLANE]).output().unwrap(),
    );
    assert_eq!((ran.status, &folder.info("b.obj")["textures"]), (Some(0), &200.into()), "{}", ran.stderr);
}

#[test]
#[ignore = "slow; `make verify` runs it"]
fn the_most_parts_that_a_model_can_have_are_written_and_read() {
    let triangle = parse(TRIANGLE, Obj).parts()[0].geometry().clone();
    let mut model = Model::default();
    (0..250_000).for_each(|_| model.add("", triangle.clone(), None));
    assert_eq!(parse(model.to_bytes(Glb).unwrap().0, Glb).summary().unwrap().triangles, 250_000);
    model.add("", triangle, None);
    assert_has(&model.to_bytes(Glb).unwrap_err().to_string(), &["250001", "250000"]);
}
