//! Cooking against meshoptimizer, on one thread. docs/cooking.md has the method.
//!
//! Arguments: model files, to race on as well as the generated meshes, and `--part cook|library|growth`.

#[path = "../kernels/file.rs"]
mod file;
mod growth;
mod kernels;
mod library;
#[allow(dead_code)]
#[path = "../../../../../tests/kernels/meshes.rs"]
mod meshes;
#[allow(dead_code)]
#[path = "../../../../../tests/kernels/reference.rs"]
mod reference;
#[allow(dead_code)]
#[path = "../kernels/timing.rs"]
mod timing;

use meshes::TestMesh;

fn main() -> meshlane::Result<()> {
    let mut arguments: Vec<_> = std::env::args().skip(1).collect();
    let part = arguments.iter().position(|word| word == "--part").and_then(|at| arguments.drain(at..at + 2).nth(1));
    let runs = |name: &str| part.as_ref().is_none_or(|part| part == name);
    let mut meshes = vec![("ring".to_owned(), TestMesh::ring(20_000)), ("ring".to_owned(), TestMesh::ring(1_000_000))];
    for path in arguments {
        meshes.push((path.rsplit('/').next().unwrap_or_default().to_owned(), file::read(&path)?));
    }
    if runs("cook") {
        kernels::print(&meshes)?;
    }
    if runs("library") {
        library::print(&meshes);
    }
    if runs("growth") {
        growth::print()?;
    }
    Ok(())
}
