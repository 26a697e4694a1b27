//! The kernels against their peers, through the C ABI. docs/performance.md has the method.
//!
//! Options: `--mesh FILE`, `--kernel WORD` (kernels whose name holds it), `--part times|threads|tree|others|sizes`,
//! and `--chart FILE.svg`.

mod buffer;
mod chart;
mod contests;
mod decals;
mod file;
mod host;
#[path = "../../../../../tests/kernels/meshes.rs"]
mod meshes;
mod others;
mod peers;
#[path = "../../../../../tests/kernels/reference.rs"]
mod reference;
mod scaling;
mod table;
mod timing;

use meshes::TestMesh;

fn option(name: &str) -> Option<String> {
    std::env::args().skip_while(|argument| argument != name).nth(1)
}

fn race() -> Result<(), Box<dyn std::error::Error>> {
    let runs = |part: &str| option("--part").is_none_or(|chosen| chosen == part);
    let meshes = match option("--mesh") {
        Some(path) => vec![file::read(&path)?],
        None => vec![TestMesh::ring(10_000), TestMesh::ring(1_000_000)],
    };
    let largest = &meshes[meshes.len() - 1];
    if largest.indices.len() < 300 {
        return Err("the race needs a mesh of at least 100 triangles".into());
    }
    println!("SIMD tier: {}\n", meshlane::Context::new().tier());
    if runs("times") {
        let word = option("--kernel").unwrap_or_default();
        let chosen: Vec<_> = contests::CONTESTS.iter().filter(|contest| contest.kernel.contains(&word)).collect();
        let rows = table::race(&chosen, &meshes);
        table::print_times(&rows, &meshes);
        table::print_memory(&rows, largest);
        option("--chart").map_or(Ok(()), |path| std::fs::write(path, chart::svg(&rows)))?;
    }
    if runs("threads") {
        scaling::print_threads(largest);
    }
    if runs("tree") {
        scaling::print_tree(largest);
    }
    if runs("others") {
        others::print(largest)?;
    }
    if runs("sizes") && option("--mesh").is_none() {
        scaling::print_sizes();
    }
    Ok(())
}

fn main() -> std::process::ExitCode {
    race().inspect_err(|error| eprintln!("error: {error}")).map_or(1, |()| 0).into()
}
