//! How time and peak memory grow on the kinds of input that real projects have. It needs GNU time.
//!
//! Arguments: the command's path, and optionally a word of the rows to run. It fails if ten times the input takes more
//! than 15 times the time or the memory.

mod calls;
mod files;

use std::ffi::OsStr;
use std::path::Path;
use std::process::Command;

type Result<T> = std::result::Result<T, Box<dyn std::error::Error>>;

const MOST_GROWTH: f64 = 15.0;

#[derive(Clone, Copy)]
enum Work {
    /// An input, and the command's arguments.
    Command(fn(u32) -> files::Glb, &'static str),
    /// Calls of the library, which this program makes in a process of their own.
    Calls(fn(u32) -> Result<()>),
}

const ROWS: [(&str, Work); 10] = [
    ("a face of 50,000 vertices with 52 sparse targets", Work::Command(files::face, "cook")),
    ("the same face", Work::Command(files::face, "process --weld")),
    ("1,000 meshes that index one pool", Work::Command(files::pool, "process --normals")),
    ("50 copies of a prop at one place", Work::Command(files::pile, "cook --simplify 0.25")),
    ("a torus of 50,000 triangles", Work::Command(files::plain_torus, "cook --simplify 0.25")),
    ("1,000 diagonal slats", Work::Command(files::slats, "cook --quantize --simplify 0.5")),
    ("10,000 parts", Work::Command(files::parts, "info")),
    ("the same parts", Work::Command(files::parts, "cook")),
    ("25,000 diagonal slivers: a tree, and 2,000 rays and closest points", Work::Calls(calls::slivers)),
    ("the room for 100 decals of 10,000 triangles", Work::Calls(calls::counted_decals)),
];

/// The least seconds and peak megabytes of a few runs.
fn measure(program: &OsStr, arguments: &str, folder: &Path) -> Result<[f64; 2]> {
    let mut least = [f64::INFINITY; 2];
    for _ in 0..3 {
        std::fs::write(folder.join("out.glb"), "")?;
        let mut run = Command::new("time");
        run.current_dir(folder).args(["--format=%M", "--output=peak"]).arg(program).args(arguments.split(' '));
        let start = std::time::Instant::now();
        let ran = run.output()?;
        least[0] = least[0].min(start.elapsed().as_secs_f64());
        assert!(ran.status.success(), "{arguments}: {}", String::from_utf8_lossy(&ran.stderr));
        least[1] = least[1].min(std::fs::read_to_string(folder.join("peak"))?.trim().parse::<f64>()? * 1024e-6);
    }
    Ok(least)
}

fn main() -> Result<()> {
    let arguments = Vec::from_iter(std::env::args().skip(1));
    if let [flag, row, scale] = &arguments[..]
        && flag == "--calls"
        && let Work::Calls(calls) = ROWS[row.parse::<usize>()?].1
    {
        return calls(scale.parse()?);
    }
    let command = std::fs::canonicalize(arguments.first().ok_or("the first argument is the meshlane command")?)?;
    let word = arguments.get(1).map_or("", String::as_str);
    let folder = tempfile::tempdir()?;
    let folder = folder.path();
    let mut steep = Vec::new();
    println!(
        "| Input | Command | Seconds | Peak MB | Ten times it: time | Memory |\n| --- | --- |{}",
        " ---: |".repeat(4)
    );
    for (row, (name, work)) in ROWS.into_iter().enumerate().filter(|(_, row)| row.0.contains(word)) {
        let at_scale = |scale: u32| match work {
            Work::Command(build, steps) => {
                std::fs::write(folder.join("in.glb"), build(scale).bytes())?;
                let output = if steps == "info" { "" } else { " -o out.glb" };
                measure(command.as_os_str(), &format!("{steps} in.glb{output}"), folder)
            }
            Work::Calls(_) => measure(std::env::current_exe()?.as_os_str(), &format!("--calls {row} {scale}"), folder),
        };
        let [seconds, peak] = at_scale(1)?;
        let large = at_scale(10)?;
        let [time, memory] = [large[0] / seconds, large[1] / peak];
        let steps = if let Work::Command(_, steps) = work { format!("`{steps}`") } else { String::new() };
        println!("| {name} | {steps} | {seconds:.3} | {peak:.0} | {time:.1}x | {memory:.1}x |");
        steep.extend((time.max(memory) > MOST_GROWTH).then_some(name));
    }
    if steep.is_empty() { Ok(()) } else { Err(format!("these grow more than {MOST_GROWTH} times: {steep:?}").into()) }
}
