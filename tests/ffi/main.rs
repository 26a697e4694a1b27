//! The C and C++ side: the programs in `ffi-tests/`, the headers, the manual's samples and the ABI's baseline.

mod baseline;
mod cmake;
mod headers;
mod programs;
mod samples;

use std::path::{Path, PathBuf};
use std::process::Command;

const ROOT: &str = env!("CARGO_MANIFEST_DIR");

/// What a command that must succeed prints.
fn run(command: &mut Command) -> String {
    let output = command.output().unwrap_or_else(|error| panic!("{command:?}: {error}"));
    let stdout = String::from_utf8_lossy(&output.stdout);
    let stderr = String::from_utf8_lossy(&output.stderr);
    assert!(output.status.success(), "{command:?}: {}\n{stdout}{stderr}", output.status);
    stdout.into_owned()
}

/// Cargo leaves the libraries beside the test's own executable.
fn library(extension: &str) -> PathBuf {
    std::env::current_exe().unwrap().with_file_name("libmeshlane").with_extension(extension)
}

/// The files of a folder of the repository that have one of these extensions, in order.
fn files(folder: &str, extensions: &[&str]) -> Vec<PathBuf> {
    let entries = std::fs::read_dir(Path::new(ROOT).join(folder)).unwrap().map(|entry| entry.unwrap().path());
    let mut found: Vec<_> = entries
        .filter(|path| path.extension().is_some_and(|own| extensions.iter().any(|wanted| own == *wanted)))
        .collect();
    found.sort();
    found
}

/// A command that compiles a C or C++ source, and takes any warning for an error.
fn compile(source: &Path) -> Command {
    let is_c = source.extension().is_some_and(|extension| extension == "c");
    let mut command = Command::new(if is_c { "cc" } else { "c++" });
    command.arg(if is_c { "-std=c99" } else { "-std=c++17" });
    command.args(["-Wall", "-Wextra", "-pedantic", "-Werror", "-Wno-missing-field-initializers"]);
    command.arg(format!("-I{ROOT}/include")).arg(source);
    command
}

/// Finishes a command from [`compile`] by linking a library, and gives a command that runs the program in `folder`.
fn link(build: &mut Command, library: &Path, folder: &Path) -> Command {
    let program = folder.join("program");
    run(build.arg(library).arg("-o").arg(&program).args(["-Wl,--gc-sections", "-lm", "-lpthread", "-ldl"]));
    let mut command = Command::new(program);
    command.current_dir(folder);
    command
}
