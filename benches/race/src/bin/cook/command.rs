//! `meshlane cook --quantize --compress` against gltfpack, from file to file.

use std::fmt::Write;
use std::path::{Path, PathBuf};
use std::process::Command;

use meshlane_race::best_seconds;
use serde_json::Value;

use crate::Result;
use crate::meshes::TestMesh;

const ROUNDS: usize = 5;
const GLTFPACK: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/js/node_modules/gltfpack/cli.js");
const STRAY: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/../../tests/oracle/stray.js");

fn run(command: &mut Command) -> Vec<u8> {
    let ran = command.output().expect("the command starts");
    assert!(ran.status.success(), "{command:?}: {}", String::from_utf8_lossy(&ran.stderr));
    ran.stdout
}

/// With a normal map, or else gltfpack would drop the texture coordinates and make no tangents.
fn save_obj(mesh: &TestMesh, folder: &Path) -> Result<()> {
    let mut text = "mtllib in.mtl\nusemtl bumpy\n".to_owned();
    for [x, y, z, a, b, c, u, v] in &mesh.vertices {
        writeln!(text, "v {x} {y} {z}\nvn {a} {b} {c}\nvt {u} {v}")?;
    }
    for [a, b, c] in mesh.indices.as_chunks::<3>().0.iter().map(|corners| corners.map(|vertex| vertex + 1)) {
        writeln!(text, "f {a}/{a}/{a} {b}/{b}/{b} {c}/{c}/{c}")?;
    }
    std::fs::write(folder.join("in.obj"), text)?;
    std::fs::write(folder.join("in.mtl"), "newmtl bumpy\nnorm in.png\n")?;
    std::fs::write(folder.join("in.png"), include_bytes!("../../../../../examples/assets/house.png"))?;
    Ok(())
}

pub fn print(meshlane: &Path, meshes: &[(String, TestMesh)]) -> Result<()> {
    let gltfpack = Path::new(GLTFPACK);
    println!(
        "\nFrom .glb to .glb on one thread, ours / gltfpack's (WebAssembly, less the time that it takes to start):\n"
    );
    println!("| Mesh | Triangles | Milliseconds | Bytes |\n| --- |{}", " ---: |".repeat(3));
    for (name, mesh) in meshes {
        let folder = tempfile::tempdir()?;
        let ours = |words: &str| {
            run(Command::new(meshlane).current_dir(&folder).env("RAYON_NUM_THREADS", "1").args(words.split(' ')))
        };
        let theirs = |words: &str| run(Command::new("node").current_dir(&folder).arg(gltfpack).args(words.split(' ')));
        save_obj(mesh, folder.path())?;
        ours("process in.obj -o in.glb");
        let mut best = [f64::INFINITY; 3];
        for _ in 0..ROUNDS {
            // Replacing a file would wait for the disk.
            _ = std::fs::remove_file(folder.path().join("ours.glb"));
            let seconds = [
                best_seconds(1, || ours("cook in.glb -o ours.glb --quantize --compress")),
                best_seconds(1, || theirs("-i in.glb -o theirs.glb -cc -gt")),
                best_seconds(1, || theirs("-v")),
            ];
            best = [0, 1, 2].map(|at| best[at].min(seconds[at]));
        }
        let info = |file: &str| serde_json::from_slice::<Value>(&ours(&format!("info {file} --json")));
        let given = info("in.glb")?;
        let mut bytes = Vec::new();
        for file in ["ours.glb", "theirs.glb"] {
            let cooked = info(file)?;
            for key in ["triangles", "area"] {
                // Either side may drop the triangles that have no area.
                let sound = |info: &Value| {
                    let collapsed = if key == "triangles" { info["degenerate_triangles"].as_f64()? } else { 0.0 };
                    Some(info[key].as_f64()? - collapsed)
                };
                let share = sound(&cooked).zip(sound(&given)).map(|(after, before)| after / before);
                assert!(share.is_some_and(|share| (share - 1.0).abs() < 0.01), "{file} has {share:?} of the {key}");
            }
            assert_eq!(cooked["attributes"].as_array().map(Vec::len), Some(4), "{file}: {}", cooked["attributes"]);
            bytes.push(folder.path().join(file).metadata()?.len() as f64);
        }
        let [our_time, their_time] = [best[0] * 1e3, (best[1] - best[2]) * 1e3];
        println!(
            "| {name} | {} | {our_time:.0} / {their_time:.0} = {:.1}x | {} / {} = {:.1}% |",
            mesh.indices.len() / 3,
            their_time / our_time,
            bytes[0],
            bytes[1],
            100.0 * bytes[0] / bytes[1]
        );
    }
    let is_scene =
        |path: &PathBuf| path.extension().is_some_and(|it| ["glb", "gltf", "fbx"].iter().any(|known| it == *known));
    let scenes: Vec<_> = std::env::args_os().skip(1).map(PathBuf::from).filter(is_scene).collect();
    if scenes.is_empty() { Ok(()) } else { print_scenes(meshlane, &scenes) }
}

/// The bytes of a .glb that are not images.
fn bytes_without_images(path: &Path) -> Result<f64> {
    let file = std::fs::read(path)?;
    let text_len = u32::from_le_bytes(file[12..16].try_into()?) as usize;
    let document: Value = serde_json::from_slice(&file[20..20 + text_len])?;
    let views = document["images"].as_array().into_iter().flatten().filter_map(|image| image["bufferView"].as_u64());
    let views: std::collections::BTreeSet<_> = views.collect();
    let images = views.iter().filter_map(|&view| document["bufferViews"][view as usize]["byteLength"].as_f64());
    Ok(file.len() as f64 - images.sum::<f64>())
}

/// Whole levels and characters, with their nodes, materials, attributes and clips kept on both sides.
fn print_scenes(meshlane: &Path, scenes: &[PathBuf]) -> Result<()> {
    println!(
        "\nWhole files, with `--no-tangents` against `-cc -kn -km -kv`. The error is the farthest that three.js finds"
    );
    println!("a vertex from where it was, in any pose.\n");
    println!("| File | Milliseconds | Bytes apart from images | Error |\n| --- |{}", " ---: |".repeat(3));
    let mut ratios = Vec::new();
    for scene in scenes {
        let folder = tempfile::tempdir()?;
        let ours = |words: &str| {
            run(Command::new(meshlane).current_dir(&folder).env("RAYON_NUM_THREADS", "1").args(words.split(' ')))
        };
        let node = |script: &str, words: &str| {
            run(Command::new("node").current_dir(&folder).arg(script).args(words.split(' ')))
        };
        run(Command::new(meshlane).arg("process").arg(scene).arg("-o").arg(folder.path().join("in.glb")));
        let mut best = [f64::INFINITY; 3];
        for _ in 0..ROUNDS {
            _ = std::fs::remove_file(folder.path().join("ours.glb"));
            let seconds = [
                best_seconds(1, || ours("cook in.glb -o ours.glb --quantize --compress --no-tangents")),
                best_seconds(1, || node(GLTFPACK, "-i in.glb -o theirs.glb -cc -kn -km -kv")),
                best_seconds(1, || node(GLTFPACK, "-v")),
            ];
            best = [0, 1, 2].map(|at| best[at].min(seconds[at]));
        }
        let lines = String::from_utf8(node(STRAY, "in.glb ours.glb theirs.glb"))?;
        let errors: Vec<_> =
            lines.lines().filter_map(|line| serde_json::from_str::<Value>(line).ok()?["posed"].as_f64()).collect();
        let [our_error, their_error] = errors[..] else { return Err(format!("three.js printed {lines:?}").into()) };
        let our_bytes = bytes_without_images(&folder.path().join("ours.glb"))?;
        let their_bytes = bytes_without_images(&folder.path().join("theirs.glb"))?;
        ratios.push(our_bytes / their_bytes);
        println!(
            "| {} | {:.0} / {:.0} | {our_bytes} / {their_bytes} = {:.2}x | {our_error:.2e} / {their_error:.2e} |",
            scene.file_name().unwrap_or_default().display(),
            best[0] * 1e3,
            (best[1] - best[2]) * 1e3,
            our_bytes / their_bytes,
        );
    }
    let mean = (ratios.iter().map(|ratio| ratio.ln()).sum::<f64>() / ratios.len() as f64).exp();
    println!("\nThe geometric mean of the ratios of bytes is {mean:.2}x.");
    Ok(())
}
