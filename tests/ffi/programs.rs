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
    // Linking the unoptimized archive takes seconds.
    let share = sources.len().div_ceil(std::thread::available_parallelism().unwrap().get());
    std::thread::scope(|scope| {
        for sources in sources.chunks(share) {
            scope.spawn(move || {
                for source in sources {
                    let folder = tempfile::tempdir().unwrap();
                    run(link(&mut compile(source), &library(extension), folder.path()).arg0(source));
                }
            });
        }
    });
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
fn the_crowd_example_paints_walls_and_bodies_in_a_few_draws() {
    let folder = tempfile::tempdir().unwrap();
    let source = &files("examples", &["cpp"])[0];
    assert!(std::fs::read_to_string(source).unwrap().lines().count() <= 200);
    let text = run(&mut link(&mut compile(source), &library("so"), folder.path()));
    // Four boxes and the crowd, their shadows, and the ring.
    assert_eq!(text.lines().filter(|line| line.contains("decals") && line.contains(" 11 draws")).count(), 8, "{text}");
    let picture = meshlane::io::read_image(folder.path().join("crowd.png")).unwrap();
    let count = |is_it: fn(&&[u8; 4]) -> bool| picture.pixels().as_chunks().0.iter().filter(is_it).count();
    let [paint, bodies] = [count(|[r, _, b, _]| r / 2 > *b), count(|[r, _, b, _]| b / 2 > *r)];
    assert!(paint > 3000 && bodies > 20_000, "{paint} and {bodies}");
}
