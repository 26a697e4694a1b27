//! Each program in `compile_fail/` is rejected, and compiles once its marked line is mended.

use std::path::Path;
use std::process::{Command, Output};

fn compile(source: &str) -> Output {
    // Cargo leaves the library beside the test's own executable.
    let libraries = std::env::current_exe().unwrap().parent().unwrap().to_owned();
    let folder = tempfile::tempdir().unwrap();
    std::fs::write(folder.path().join("case.rs"), source).unwrap();
    let mut rustc = Command::new(Path::new(env!("CARGO")).with_file_name("rustc"));
    rustc.args(["case.rs", "--edition=2024", "--crate-type=lib", "--emit=metadata", "-L"]).arg(&libraries);
    rustc.arg(format!("--extern=meshlane={}/libmeshlane.rlib", libraries.display()));
    rustc.current_dir(&folder).output().unwrap()
}

#[test]
fn mixed_dimensions_do_not_compile() {
    let cases: Vec<_> =
        std::fs::read_dir(concat!(env!("CARGO_MANIFEST_DIR"), "/tests/units/compile_fail")).unwrap().collect();
    assert_eq!(cases.len(), 4);
    for case in cases {
        let source = std::fs::read_to_string(case.unwrap().path()).unwrap();
        let expected = source.lines().next().unwrap().strip_prefix("// Expected: ").unwrap();
        let complaint = String::from_utf8(compile(&source).stderr).unwrap();
        assert!(complaint.contains(expected), "{source}\n{complaint}");
        let mended: Vec<_> =
            source.lines().map(|line| line.split_once("// Mended: ").map_or(line, |(_, mended)| mended)).collect();
        let output = compile(&mended.join("\n"));
        assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
    }
}
