//! Builds every program in `ffi-tests/` against the static and the shared library, and runs it.
//!
//! `FFI_TEST=name` runs only the programs whose file name contains `name`.

use std::os::unix::process::CommandExt;

use crate::{compile, files, library, link, run};

fn run_programs(extension: &str) {
    let filter = std::env::var("FFI_TEST").unwrap_or_default();
    let mut sources = files("ffi-tests", &["c", "cpp"]);
    sources.retain(|source| source.file_name().unwrap().to_string_lossy().contains(&filter));
    assert!(!sources.is_empty(), "no program in ffi-tests/ matches {filter:?}");
    for source in sources {
        let folder = tempfile::tempdir().unwrap();
        run(link(&mut compile(&source), &library(extension), folder.path()).arg0(source));
    }
}

#[test]
fn programs_pass_with_the_static_library() {
    run_programs("a");
}

#[test]
fn programs_pass_with_the_shared_library() {
    run_programs("so");
}
