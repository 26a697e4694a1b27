//! Builds every program in `ffi-tests/` against the static and the shared library, and runs it.
//!
//! `FFI_TEST=name` runs only the programs whose file name contains `name`.

use std::path::{Path, PathBuf};
use std::process::Command;

const ROOT: &str = env!("CARGO_MANIFEST_DIR");

fn run(command: &mut Command) {
    let output = command.output().unwrap_or_else(|error| panic!("{command:?}: {error}"));
    let (stdout, stderr) = (String::from_utf8_lossy(&output.stdout), String::from_utf8_lossy(&output.stderr));
    assert!(output.status.success(), "{command:?}: {}\n{stdout}{stderr}", output.status);
}

/// Cargo leaves the libraries beside the test's own executable.
fn library_folder() -> PathBuf {
    std::env::current_exe().unwrap().parent().unwrap().to_owned()
}

fn run_programs(link_arguments: &[String]) {
    let filter = std::env::var("FFI_TEST").unwrap_or_default();
    let mut ran = 0;
    for entry in std::fs::read_dir(Path::new(ROOT).join("ffi-tests")).unwrap() {
        let source = entry.unwrap().path();
        let (compiler, standard) = match source.extension().and_then(|extension| extension.to_str()) {
            Some("c") => ("cc", "-std=c99"),
            Some("cpp") => ("c++", "-std=c++17"),
            _ => continue,
        };
        if !source.file_name().unwrap().to_string_lossy().contains(&filter) {
            continue;
        }
        let folder = tempfile::tempdir().unwrap();
        let program = folder.path().join(source.file_stem().unwrap());
        let mut build = Command::new(compiler);
        build.args([standard, "-Wall", "-Wextra", "-pedantic", "-Werror", "-Wno-missing-field-initializers"]);
        build.arg(format!("-I{ROOT}/include")).arg(&source).arg("-o").arg(&program);
        run(build.args(link_arguments).args(["-lm", "-lpthread", "-ldl"]));
        run(Command::new(&program).current_dir(folder.path()).env("LD_LIBRARY_PATH", library_folder()));
        ran += 1;
    }
    assert!(ran > 0, "no program in ffi-tests/ matches {filter:?}");
}

#[test]
fn programs_pass_with_the_static_library() {
    run_programs(&[format!("{}/libmeshlane.a", library_folder().display()), "-Wl,--gc-sections".into()]);
}

#[test]
fn programs_pass_with_the_shared_library() {
    run_programs(&[format!("{}/libmeshlane.so", library_folder().display())]);
}

#[test]
fn the_committed_header_is_current() {
    let generated = include_str!(concat!(env!("OUT_DIR"), "/meshlane.h"));
    assert!(generated == include_str!("../../include/meshlane.h"), "include/meshlane.h is stale; run `make header`");
}
