#![no_main]

use std::sync::LazyLock;

use meshlane::io::{FileFormat, Model, write_png};
use meshlane::scene::Image;

const OBJ: &[u8] =
    b"mtllib a.mtl\nv 0 0 0\nv 1 0 0\nv 0 1 0\nvt 0 0\nusemtl brick\nf 1/1 2/1 3/1\nusemtl glass\nf 1 3 2\n";

static FOLDER: LazyLock<tempfile::TempDir> = LazyLock::new(|| {
    let folder = tempfile::tempdir().unwrap();
    write_png(folder.path().join("brick.png"), &Image::new(1, 1, vec![128, 128, 255, 255]).unwrap()).unwrap();
    folder
});

// Nothing in a material library is fatal, and the one that we write from it reads back with no warning.
libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    // Keeps the search inside the folder.
    if bytes.iter().filter(|&&byte| byte != 0).collect::<Vec<_>>().windows(2).any(|pair| pair == [&b'.'; 2]) {
        return;
    }
    std::fs::write(FOLDER.path().join("a.mtl"), bytes).unwrap();
    let model = Model::from_bytes(OBJ, FileFormat::Obj, Some(FOLDER.path())).unwrap();
    model.to_scene().unwrap();
    Model::from_bytes(&model.to_bytes(FileFormat::Glb).unwrap().0, FileFormat::Glb, None).unwrap();
    model.write(FOLDER.path().join("out.obj")).unwrap();
    assert_eq!(Model::read(FOLDER.path().join("out.obj")).unwrap().warnings(), [""; 0]);
});
