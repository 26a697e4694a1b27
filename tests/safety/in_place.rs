//! Writing over the input loses nothing, or is refused.

use meshlane::ErrorKind;
use meshlane::scene::Color;

use crate::studio::*;
use crate::support::*;

fn ply(vertex_property: &str, vertex_value: &str, face_lines: &str, face_values: &str) -> String {
    let header = "ply\nformat ascii 1.0\ncomment scanned by Ada\nelement vertex 3\nproperty float x\nproperty float y\nproperty float z";
    let vertices = ["0 0 0", "1 0 0", "0 1 0"].map(|position| format!("{position} {vertex_value}\n")).concat();
    let faces = "element face 1\nproperty list uchar int vertex_indices";
    format!("{header}\n{vertex_property}\n{faces}\n{face_lines}\nend_header\n{vertices}3 0 1 2 {face_values}\n")
}

fn binary_stl(word: u16) -> Vec<u8> {
    let mut bytes = parse(TRIANGLE, meshlane::io::FileFormat::Obj).to_bytes(meshlane::io::FileFormat::Stl).unwrap().0;
    bytes[..12].copy_from_slice(b"part no. 117");
    bytes[132..].copy_from_slice(&word.to_le_bytes());
    bytes
}

#[test]
fn what_cannot_be_carried_refuses_the_write() {
    let rgb = |kind: &str| ["red", "green", "blue"].map(|name| format!("property {kind} {name}\n")).concat();
    let cases: [(&str, Vec<u8>, &str); 12] = [
        ("a.ply", ply("", "", &rgb("uchar"), "255 128 0").into(), "faces' colours"),
        ("a.ply", ply("", "", "property int label", "7").into(), "label"),
        ("a.ply", ply("", "", "element camera 1\nproperty float focal", "\n35").into(), "camera"),
        ("a.ply", ply("property double time", "1234567890.5", "", "").into(), "time"),
        ("a.ply", ply("property int64 id", "5000000001", "", "").into(), "id"),
        ("a.ply", ply(&rgb("ushort"), "1000 2000 3000", "", "").into(), "depth"),
        ("a.ply", ply("", "", "comment TextureFile oak.png", "").into(), "textures"),
        ("a.stl", binary_stl(0x83e0), "attribute bytes"),
        ("a.obj", format!("{TRIANGLE}cstype bezier\ndeg 2\ncurv 0 1 1 2 3\nparm u 0 1\nend\n").into(), "curv"),
        ("a.obj", format!("{CORNERS}v 1 1 0\nf 1 2 4 3\n").into(), "three corners"),
        ("a.obj", format!("{CORNERS}vt 0 0 0.5\nf 1/1 2/1 3/1\n").into(), "third texture"),
        ("a.obj", format!("{CORNERS}s 1\nf 1 2 3\ns 2\nf 3 2 1\n").into(), "smoothing"),
    ];
    for (name, bytes, loss) in cases {
        let folder = Folder::new();
        folder.save(&format!("scans/{name}"), &bytes);
        folder.link(name, &format!("scans/{name}"));
        assert_has(
            &folder.exits(1, &format!("process scans/{name} -o ./{name} --weld")).stderr,
            &[loss, "another output"],
        );
        assert_has(&folder.exits(1, "cook scans -o scans").stderr, &[loss]);
        let model = folder.model(name);
        assert_eq!(model.write(folder.path(&format!("scans/{name}"))).unwrap_err().kind(), ErrorKind::Unsupported);
        assert_eq!((folder.bytes(name), folder.list("scans")), (bytes, vec![name.into()]));
        model.write(folder.path(&format!("other.{name}"))).unwrap();
    }
}

#[test]
fn comments_headers_names_and_libraries_are_carried() {
    let folder = Folder::new();
    let library = "# tuned by hand\nnewmtl Material #25\nTf 1 1 1\nmap_Kd oak.png\n";
    folder.save("a.obj", format!("# (c) Ada\nmtllib wood.mtl\no Box #1\nusemtl Material #25\n{MAPPED}"));
    folder.save("wood.mtl", library);
    folder.save("oak.png", png(4));
    folder.save("b.ply", ply("property double time", "0.5", "", ""));
    folder.save("c.stl", binary_stl(0));
    let names = folder.list("");
    folder.run("process . -o . --normals");
    assert_has(
        &folder.text("a.obj"),
        &["# (c) Ada\n", "mtllib wood.mtl\n", "o Box #1\n", "usemtl Material #25\n", "vn "],
    );
    assert_has(&folder.text("b.ply"), &["comment scanned by Ada\n", "time"]);
    assert!(folder.bytes("c.stl").starts_with(b"part no. 117"));
    assert_eq!((folder.text("wood.mtl"), folder.red("a.obj"), folder.list("")), (library.into(), Some(4), names));
    assert_eq!(folder.run("process . -o . --normals").stdout.matches("unchanged").count(), 3);
}

#[test]
fn a_material_that_was_added_or_changed_is_written_too() {
    let folder = Folder::new();
    folder.save_textured("a", 4);
    folder.run("decal a.obj -o a.obj --at 0,0,0 --size 1,1,1 --with-mesh");
    let mut model = folder.model("a.obj");
    assert_eq!((model.material_count(), red_of(&model), folder.text("a.mtl")), (2, Some(4), mtl("a.png")));

    let number = model.parts()[0].material(Default::default()).unwrap();
    let mut material = model.material(number).unwrap().0.clone();
    material.color = Color::linear(0.0, 1.0, 0.0);
    model.set_material(number, &material, [Some(&png(4)), None, None, None, None]).unwrap();
    model.write(folder.path("a.obj")).unwrap();
    let again = folder.model("a.obj");
    assert_eq!((again.material(number).unwrap().0.color, red_of(&again)), (material.color, Some(4)));
}

#[test]
fn a_gltf_keeps_the_name_of_a_missing_image_or_is_refused() {
    let folder = Folder::new();
    folder.save("a.gltf", gltf_with_image("oak.png"));
    drop(folder.model("a.gltf").write(folder.path("a.gltf")));
    assert_eq!(folder.json("a.gltf")["images"][0]["uri"], "oak.png");
}

#[test]
fn a_file_that_the_model_reads_is_no_output() {
    let folder = Folder::new();
    folder.save_textured("a", 4);
    let refusal = folder.model("a.obj").write_as(folder.path("a.mtl"), meshlane::io::FileFormat::Obj).unwrap_err();
    assert_has(&refusal.to_string(), &["the model reads it"]);
    assert_eq!(folder.red("a.obj"), Some(4));
}
