//! A model cannot pull in what is not its own.

use meshlane::WarningKind;
use meshlane::io::ReadOptions;

use crate::studio::*;
use crate::support::*;

const SECRET: &str =
    "the launch is on the ninth, and the password is swordfish; tell nobody at all, not even the cook.";

#[test]
fn text_is_no_texture_whatever_its_name_or_its_first_letters() {
    let starts = ["", "BM", "GIF89a", "P1 ", "DDS ", "RIFF....WEBPVP8 ", "#?RADIANCE\n", "qoif"].map(str::as_bytes);
    let folder = Folder::new();
    folder.save("model/a.obj", obj("a.mtl"));
    folder.link("model/skin.tga", "../private/notes.tga");
    for start in starts.into_iter().chain([&b"\x89PNG\r\n\x1a\n"[..], b"\xff\xd8\xff"]) {
        folder.save("private/notes.tga", [start, SECRET.as_bytes()].concat());
        for name in ["../private/notes.tga", "skin.tga"] {
            folder.save("model/a.mtl", mtl(name));
            let model = folder.model("model/a.obj");
            assert_eq!(
                Vec::from_iter(model.warnings().iter().map(|warning| warning.kind())),
                [WarningKind::RefusedFile]
            );
            std::fs::create_dir_all(folder.path("out")).unwrap();
            model.write(folder.path("out/a.obj")).unwrap();
            assert_eq!(folder.list("out"), ["a.mtl", "a.obj"]);
        }
    }
}

#[test]
fn a_buffer_comes_only_from_a_folder_that_is_allowed() {
    let folder = Folder::new();
    folder.save("private/notes.txt", SECRET);
    folder.save("model/data/a.bin", SECRET);
    folder.link("model/data.bin", "../private/notes.txt");
    folder.link("model/parts", "../private");
    let mut document = gltf_triangle();
    for uri in [
        "../private/notes.txt",
        "data.bin",
        "parts/notes.txt",
        "data/../../private/notes.txt",
        "%2E%2E/private/notes.txt",
    ] {
        document["buffers"][0]["uri"] = uri.into();
        folder.save("model/a.gltf", document.to_string());
        assert_has(&folder.exits(1, "process model/a.gltf -o a.glb").stderr, &["notes.txt", "--allow-path"]);
        assert!(!folder.path("a.glb").exists());
        folder.run("info model/a.gltf --allow-path private");
    }
    document["buffers"][0]["uri"] = "data/a.bin".into();
    folder.save("model/a.gltf", document.to_string());
    assert_eq!(folder.model("model/a.gltf").dependencies(), [folder.path("model/data/a.bin")]);
}

#[test]
fn a_library_may_be_anywhere_in_the_folder_of_a_batch_and_an_image_anywhere() {
    let folder = Folder::new();
    folder.save("art/props/a.obj", obj("../materials/wood.mtl"));
    folder.save("art/materials/wood.mtl", mtl("../../textures/oak.png"));
    folder.save("textures/oak.png", png(7));
    assert_has(&folder.run("process art/props/a.obj -o a.glb").stderr, &["wood.mtl", "--allow-path"]);
    assert_eq!(folder.red("a.glb"), None);
    folder.run("process art/props/a.obj -o a.glb --allow-path art/materials");
    folder.run("process art -o out --format glb");
    assert_eq!(["a.glb", "out/props/a.glb"].map(|name| folder.red(name)), [Some(7); 2]);
    folder.save("art/b.gltf", gltf_with_image("../textures/oak.png"));
    assert_eq!(folder.red("art/b.gltf"), Some(7));
}

#[test]
fn an_xml3d_document_stays_in_its_folder() {
    let folder = Folder::new();
    folder
        .save("private/b.xml", "<xml3d><data id='d'><float3 name='position'>0 0 0 1 0 0 0 1 0</float3></data></xml3d>");
    folder.save("model/a.xml", "<xml3d><mesh src='../private/b.xml#d'/></xml3d>");
    assert_has(&folder.exits(1, "info model/a.xml").stderr, &["b.xml", "--allow-path"]);
    assert_has(&folder.run("info model/a.xml --json --allow-path private").stdout, &["\"triangles\":1"]);
}

#[test]
fn a_host_gives_every_file_under_the_same_rule() {
    let options = ReadOptions::default().file_system(|path| match path.to_str().unwrap() {
        "pack/a/a.obj" => Ok(obj("sub\\..\\a.mtl").into()),
        "pack/a/b.obj" => Ok(obj("../secret.mtl").into()),
        "pack/a/a.mtl" => Ok(mtl("../oak.png").into()),
        "pack/oak.png" => Ok(png(9)),
        other => panic!("{other} was asked for"),
    });
    let model = options.read("pack/a/a.obj").unwrap();
    assert_eq!(red_of(&model), Some(9));
    assert_eq!(model.dependencies(), ["pack/a/a.mtl", "pack/oak.png"].map(std::path::Path::new));
    assert_eq!(options.read("pack/a/b.obj").unwrap().warnings()[0].kind(), WarningKind::RefusedFile);
}

#[test]
fn materials_are_found_beside_a_link_and_beside_its_target() {
    let folder = Folder::new();
    folder.save_textured("store/table", 1);
    folder.link("work/table.obj", "../store/table.obj");
    assert_eq!(folder.red("work/table.obj"), Some(1));
    for name in ["table.mtl", "table.png"] {
        std::fs::rename(folder.path(&format!("store/{name}")), folder.path(&format!("work/{name}"))).unwrap();
    }
    assert_eq!(folder.red("work/table.obj"), Some(1));
}

#[test]
fn an_image_that_is_too_large_to_decode_is_copied() {
    // Only its header is read, so a small image that claims to be large will do.
    let mut image = png(1);
    image[16..24].copy_from_slice([16384_u32; 2].map(u32::to_be_bytes).as_flattened());
    let step = |crc: u32, _| (crc >> 1) ^ (0xedb8_8320 * (crc & 1));
    let crc = !image[12..29].iter().fold(!0, |crc, &byte| (0..8).fold(crc ^ u32::from(byte), step));
    image[29..33].copy_from_slice(&crc.to_be_bytes());
    let folder = Folder::new();
    folder.save_textured("a", 1);
    folder.save("a.png", &image);
    folder.run("process a.obj -o a.glb --strict");
    assert!(folder.bytes("a.glb").windows(image.len()).any(|window| window == image));
}
