//! `meshlane cook --quantize --compress` against gltfpack, from file to file.

use std::fmt::Write;
use std::path::Path;
use std::process::Command;

use meshlane_race::best_seconds;
use serde_json::Value;

use crate::Result;
use crate::meshes::TestMesh;

const ROUNDS: usize = 5;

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
    let gltfpack = Path::new(env!("CARGO_MANIFEST_DIR")).join("js/node_modules/gltfpack/cli.js");
    println!(
        "\nFrom .glb to .glb on one thread, ours / gltfpack's (WebAssembly, less the time that it takes to start):\n"
    );
    println!("| Mesh | Triangles | Milliseconds | Bytes |\n| --- |{}", " ---: |".repeat(3));
    for (name, mesh) in meshes {
        let folder = tempfile::tempdir()?;
        let ours = |words: &str| {
            run(Command::new(meshlane).current_dir(&folder).env("RAYON_NUM_THREADS", "1").args(words.split(' ')))
        };
        let theirs = |words: &str| run(Command::new("node").current_dir(&folder).arg(&gltfpack).args(words.split(' ')));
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
                let share = cooked[key].as_f64().zip(given[key].as_f64()).map(|(after, before)| after / before);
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
    Ok(())
}
