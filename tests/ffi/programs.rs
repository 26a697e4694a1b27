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

#[test]
fn the_crowd_example_uploads_nothing_after_its_first_frame() {
    let (folder, source) = (tempfile::tempdir().unwrap(), &files("examples", &["c"])[0]);
    let text = run(&mut link(&mut compile(source), &library("so"), folder.path()));
    assert_eq!(text.matches("; 0 bytes uploaded").count(), 2, "{text}");
    let picture = std::fs::read(folder.path().join("crowd.ppm")).unwrap();
    let colorful = picture.as_rchunks().1.iter().filter(|[r, g, _]| r.abs_diff(*g) > 40).count();
    assert!(colorful > 720 * 720 / 10, "{colorful}");
}
