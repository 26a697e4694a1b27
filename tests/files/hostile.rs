//! Files that promise more than they hold, or that point where they should not.

use std::io::ErrorKind;
use std::net::TcpListener;

use meshlane::io::{FileFormat, Model};
use serde_json::{Value, json};

use crate::support::*;

fn triangle_with(change: impl FnOnce(&mut Value)) -> Vec<u8> {
    let mut document = gltf_triangle();
    change(&mut document);
    document.to_string().into_bytes()
}

#[test]
fn each_is_refused_under_a_cap_of_one_gibibyte() {
    let mut stl = std::fs::read(fixture("binary.stl")).unwrap();
    stl[80..84].fill(0xff);
    let mut glb = std::fs::read(fixture("rig.glb")).unwrap();
    glb[12..16].fill(0xff);
    let zeros = |count: u64| json!({"componentType": 5126, "type": "VEC3", "count": count});
    let chain: Value = (1..=2000).map(|child| json!({"children": [child]})).chain([json!({})]).collect();
    let many_copies = |document: &mut Value| {
        document["accessors"][0] = zeros(3_000_000);
        document["nodes"] = (0..5000).map(|_| json!({"mesh": 0})).collect();
        document["scenes"][0]["nodes"] = (0..5000).collect();
    };
    let wide =
        json!({"data": {"attributes": {"position": {"itemSize": 1_u64 << 40, "type": "Float32Array", "array": []}}}});
    let cases = [
        ("count.stl", stl, "4294967295 triangles"),
        ("chunk.glb", glb, "promises"),
        ("count.gltf", triangle_with(|document| document["accessors"][0]["count"] = 1e18.into()), "bytes"),
        ("zeros.gltf", triangle_with(|document| document["accessors"][0] = zeros(2_000_000_000)), "limit"),
        ("copies.gltf", triangle_with(many_copies), "limit"),
        ("cycle.gltf", triangle_with(|document| document["nodes"][0]["children"] = json!([0])), "cycle"),
        ("deep.gltf", triangle_with(|document| document["nodes"] = chain), "deeper"),
        ("nested.gltf", "[".repeat(100_000).into_bytes(), "recursion limit"),
        ("nested.json", format!("{{\"userData\":{{\"a\":{}", "[".repeat(100_000)).into_bytes(), "recursion limit"),
        ("wide.json", wide.to_string().into_bytes(), "limit"),
        ("index.obj", format!("{CORNERS}f 1 2 99999999999999999999").into_bytes(), "the file has 3"),
    ];
    let folder = Folder::new();
    for (name, bytes, words) in cases {
        folder.save(name, bytes);
        let mut capped = folder.command("sh");
        capped.args(["-c", "ulimit -v 1048576 && exec \"$0\" process \"$1\" -o out.obj", MESHLANE, name]);
        let ran = Ran::from(capped.output().unwrap());
        assert_eq!((ran.status, folder.path("out.obj").exists()), (Some(1), false), "{name}: {}", ran.stderr);
        assert_has(&ran.stderr, &[name, words]);
    }
}

#[test]
fn a_binary_or_json_file_that_is_cut_anywhere_is_refused() {
    for name in ["binary.stl", "rig.glb", "rig.gltf", "grass.json"] {
        let bytes = std::fs::read(fixture(name)).unwrap();
        let format = FileFormat::from_path(name).unwrap();
        for len in (0..bytes.len() - 1).step_by(bytes.len() / 150) {
            assert!(Model::from_bytes(&bytes[..len], format, None).is_err(), "{len} bytes of {name}");
        }
    }
}

#[test]
fn a_url_is_never_fetched() {
    let server = TcpListener::bind("127.0.0.1:0").unwrap();
    server.set_nonblocking(true).unwrap();
    let folder = Folder::new();
    let url = format!("http://{}/a", server.local_addr().unwrap());
    folder.save("a.obj", format!("mtllib {url}.mtl\n{TRIANGLE}"));
    folder.save("image.gltf", triangle_with(|document| document["images"] = json!([{"uri": url}])));
    folder.save("buffer.gltf", triangle_with(|document| document["buffers"][0]["uri"] = url.as_str().into()));
    for (status, name) in [(0, "a.obj"), (0, "image.gltf"), (1, "buffer.gltf")] {
        assert_has(&folder.exits(status, &format!("info {name}")).stderr, &["network"]);
    }
    assert_eq!(server.accept().unwrap_err().kind(), ErrorKind::WouldBlock);
}

#[test]
fn names_in_a_file_do_not_steer_where_outputs_go_or_copy_other_files_into_them() {
    let folder = Folder::with_fixtures();
    folder.save("secret.png", "not an image");
    folder.save("in/a.obj", format!("mtllib a.mtl\nusemtl ../../x\n{TRIANGLE}"));
    folder.save("in/a.mtl", "newmtl ../../x\nmap_Kd ../textures/brick.png\nmap_Ks ../secret.png");
    folder
        .save("in/b.gltf", fixture_text("rig.gltf").replace("\"images\":[{", "\"images\":[{\"name\":\"../../b.png\","));
    folder.save("deep/out/keep", "");
    let before = folder.list("");
    folder.run("process in -o deep/out --format obj");
    assert_eq!((folder.list(""), folder.list("deep")), (before, vec!["out".to_owned()]));
    assert_eq!(folder.list("deep/out"), ["a.0.png", "a.mtl", "a.obj", "b.0.png", "b.mtl", "b.obj", "keep"]);
}
