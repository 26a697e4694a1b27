//! Cooking against meshoptimizer and gltfpack, on one thread. docs/performance.md has the method.
//!
//! Arguments: model files, to race on as well as the generated meshes; `--part kernels|library|command|growth`; and
//! `--command PATH`, the `meshlane` that races gltfpack.

mod command;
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
mod turns;

use meshes::TestMesh;

type Result<T> = std::result::Result<T, Box<dyn std::error::Error>>;

fn main() -> Result<()> {
    let mut part = None;
    let mut command = None;
    let mut arguments = std::env::args().skip(1);
    let mut meshes = vec![("ring".to_owned(), TestMesh::ring(20_000)), ("ring".to_owned(), TestMesh::ring(1_000_000))];
    while let Some(word) = arguments.next() {
        match word.as_str() {
            "--part" => part = arguments.next(),
            "--command" => command = arguments.next(),
            path => meshes.push((path.rsplit('/').next().unwrap_or(path).to_owned(), file::read(path)?)),
        }
    }
    let parts: [(&str, &dyn Fn() -> Result<()>); 4] = [
        ("kernels", &|| Ok(kernels::print(&meshes)?)),
        ("library", &|| {
            library::print(&meshes);
            Ok(())
        }),
        ("command", &|| {
            command::print(&std::fs::canonicalize(command.as_ref().ok_or("--command is missing")?)?, &meshes)
        }),
        ("growth", &|| Ok(growth::print()?)),
    ];
    let chosen: Vec<_> = parts.iter().filter(|entry| part.as_ref().is_none_or(|part| part == entry.0)).collect();
    assert!(!chosen.is_empty(), "the parts are kernels, library, command and growth");
    chosen.into_iter().try_for_each(|entry| entry.1())
}
