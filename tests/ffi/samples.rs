//! Compiles every C and C++ sample of the manual.

use std::path::Path;

use crate::{ROOT, compile, files, library, link, run};

/// The pages whose programs need no input, and so are run too.
const SELF_CONTAINED: [&str; 2] = ["README.md", "linking.md"];

/// The language and the source of each block. The source says where it came from, for the compiler's messages.
fn samples(page: &Path) -> Vec<(String, String)> {
    let text = std::fs::read_to_string(page).unwrap();
    let (mut lines, mut found) = (text.lines().zip(2..), Vec::new());
    while let Some((line, next)) = lines.next() {
        let Some(language) = line.trim().strip_prefix("```") else { continue };
        let body: Vec<_> = lines.by_ref().map(|pair| pair.0).take_while(|line| line.trim() != "```").collect();
        if ["c", "cpp"].contains(&language) {
            found.push((language.to_owned(), format!("#line {next} {page:?}\n{}\n", body.join("\n"))));
        }
    }
    found
}

#[test]
fn every_sample_of_the_manual_compiles() {
    let mut compiled = 0;
    for page in files("docs", &["md"]).into_iter().chain([Path::new(ROOT).join("README.md")]) {
        for (language, text) in samples(&page) {
            let folder = tempfile::tempdir().unwrap();
            let source = folder.path().join("sample").with_extension(language);
            std::fs::write(&source, &text).unwrap();
            let mut build = compile(&source);
            build.arg("-Wno-unused-function");
            if !text.contains("int main(") {
                run(build.arg("-fsyntax-only"));
            } else {
                let mut program = link(&mut build, &library("so"), folder.path());
                if SELF_CONTAINED.iter().any(|name| page.ends_with(name)) {
                    run(&mut program);
                }
            }
            compiled += 1;
        }
    }
    assert!(compiled > 0, "the manual has no C sample");
}
