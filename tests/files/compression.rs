//! Reading compressed glTF. The fixtures are `meshlane build torus`, through gltfpack 1.3 and glTF-Transform's Draco.

use meshlane::io::{FileFormat, Model};
use meshlane::recipe::Recipe;
use meshlane::{Context, ErrorKind};

use super::support::*;

const MESHOPT: &[u8] = include_bytes!("../fixtures/torus_meshopt.glb");
const DRACO: &[u8] = include_bytes!("../fixtures/torus_draco.glb");

/// Changes a few bytes from `start` on, many times over. Each copy is refused, or else can be cooked and written.
pub fn survives_damage(bytes: &[u8], start: usize, format: FileFormat) {
    let mut state = 1u64;
    let mut refused = 0;
    let mut below = |end: usize| {
        state = state.wrapping_mul(6_364_136_223_846_793_005).wrapping_add(1_442_695_040_888_963_407);
        (state >> 33) as usize % end
    };
    let runs = std::env::var("DAMAGE_RUNS").map_or(100, |runs| runs.parse().unwrap());
    for _ in 0..runs {
        let mut damaged = bytes.to_vec();
        for _ in 0..=below(3) {
            let value = if below(2) == 0 { below(256) as u8 } else { b"0123456789-. \n"[below(14)] };
            damaged[start + below(bytes.len() - start)] = value;
        }
        match Model::from_bytes(&damaged, format, None) {
            Ok(mut model) => {
                model.cook(&mut Context::new(), &Recipe::default().quantize(true).compress(true)).unwrap();
                parse(model.to_bytes(FileFormat::Glb).unwrap().0, FileFormat::Glb);
            }
            Err(_) => refused += 1,
        }
    }
    assert!(refused > 0);
}

#[test]
fn other_programs_files_read_and_convert() {
    let folder = Folder::new();
    folder.run("build torus -o torus.glb");
    let expected = folder.model("torus.glb").summary().unwrap();
    for bytes in [MESHOPT, DRACO] {
        let model = parse(bytes, FileFormat::Glb);
        let summary = model.summary().unwrap();
        assert!(summary.triangles == expected.triangles && (summary.area / expected.area - 1.0).abs() < 1e-3);
        assert!(first(&model).has_attribute("normal") && first(&model).has_attribute("uv"));
        assert!(model.write(folder.path("plain.glb")).unwrap().is_empty());
        folder.assert_valid(&["plain.glb"]);
        assert!(!String::from_utf8_lossy(&folder.bytes("plain.glb")).contains("compression"));
    }
}

#[test]
fn damaged_data_is_refused_or_read_and_never_worse() {
    for bytes in [MESHOPT, DRACO] {
        let data = 28 + u32::from_le_bytes(bytes[12..16].try_into().unwrap()) as usize;
        survives_damage(bytes, data, FileFormat::Glb);
    }
}

#[test]
fn a_small_file_cannot_ask_for_gigabytes() {
    let mut model = parse(MESHOPT, FileFormat::Glb);
    model.cook(&mut Context::new(), &Recipe::default().compress(true)).unwrap();
    let document: serde_json::Value = serde_json::from_slice(&model.to_bytes(FileFormat::Gltf).unwrap().0).unwrap();
    let cases = [
        ("count", 600_000_000.into(), ErrorKind::Limit),
        ("byteStride", 3.into(), ErrorKind::Parse),
        ("filter", "X".into(), ErrorKind::Parse),
    ];
    for (key, value, kind) in cases {
        let mut changed = document.clone();
        changed["bufferViews"][0]["extensions"]["EXT_meshopt_compression"][key] = value;
        assert_eq!(Model::from_bytes(changed.to_string().as_bytes(), FileFormat::Gltf, None).unwrap_err().kind(), kind);
    }
}
