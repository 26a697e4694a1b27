//! How the time and the peak memory of `meshlane process` and `meshlane cook` grow with the mesh. It needs GNU time.
//!
//! Arguments: the command's path, and then the sizes to try, in millions of triangles.

use std::path::Path;
use std::process::{Command, Stdio};
use std::time::Instant;

use meshlane::builder::TorusKnot;
use meshlane::io::Model;

const CASES: [(&str, &str, &str); 10] = [
    ("stl", "glb", "process --weld --normals"),
    ("obj", "obj", "process --weld --normals"),
    ("glb", "glb", "process --weld --normals"),
    ("glb", "glb", "process --weld --normals --tangents"),
    ("glb", "glb", "process --tangents"),
    ("glb", "glb", "process --normals=creased"),
    ("stl", "glb", "cook"),
    ("glb", "glb", "cook"),
    ("glb", "glb", "cook --crease 60deg"),
    ("glb", "glb", "cook --quantize --compress"),
];

/// The bytes of a file's attributes and indices, once it is loaded.
fn array_bytes(path: &Path) -> meshlane::Result<f64> {
    let model = Model::read(path)?;
    let geometry = model.parts()[0].geometry();
    let attributes = geometry.attributes().iter().map(|(_, values)| values.view().bytes().len());
    Ok((attributes.sum::<usize>() + geometry.index().map_or(0, |index| index.as_slice().bytes().len())) as f64)
}

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let mut arguments = std::env::args().skip(1);
    let command = arguments.next().ok_or("the first argument is the path of the meshlane command")?;
    println!("| Job | Triangles | ns a triangle | Arrays in | Arrays out | Peak | Peak / larger |");
    println!("| --- | --- | --- | --- | --- | --- | --- |");
    for millions in arguments {
        let folder = tempfile::tempdir()?;
        let knot = TorusKnot::new().tubular_segments(1000 * millions.parse::<u32>()?).radial_segments(500).build()?;
        let triangles = knot.triangle_count() as f64;
        let model = Model::from(knot);
        let peak_file = folder.path().join("peak");
        for (from, to, steps) in CASES {
            let input = folder.path().join(format!("in.{from}"));
            let output = folder.path().join(format!("out.{to}"));
            if !input.exists() {
                model.write(&input)?;
            }
            let mut run = Command::new("time");
            run.args(["--format=%M", "--output"]).arg(&peak_file).arg(&command).args(steps.split(' '));
            let start = Instant::now();
            let ran = run.arg(&input).arg("-o").arg(&output).stdout(Stdio::null()).output()?;
            let time = start.elapsed().as_secs_f64() * 1e9 / triangles;
            assert!(ran.status.success(), "{}", String::from_utf8_lossy(&ran.stderr));
            let peak = std::fs::read_to_string(&peak_file)?.trim().parse::<f64>()? * 1024.0;
            let [read, written, peak] = [array_bytes(&input)?, array_bytes(&output)?, peak].map(|bytes| bytes / 1e6);
            std::fs::remove_file(output)?;
            println!(
                "| {from} to {to}, `{steps}` | {millions} M | {time:.0} | {read:.0} MB | {written:.0} MB | {peak:.0} MB | {:.2} |",
                peak / read.max(written)
            );
        }
    }
    Ok(())
}
