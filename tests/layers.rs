//! Imports point only down the layers, whose order is that of `src/lib.rs`.

use std::path::{Path, PathBuf};

fn sources(path: PathBuf) -> Vec<PathBuf> {
    match std::fs::read_dir(&path) {
        Ok(entries) => entries.flat_map(|entry| sources(entry.unwrap().path())).collect(),
        Err(_) => vec![path.with_extension("rs")],
    }
}

/// The first name of each path from the crate's root, including those in a group.
fn named_modules(source: &str) -> Vec<String> {
    let code: String = source.lines().filter(|line| !line.trim_start().starts_with("//")).collect();
    let first_name = |path: &str| path.trim_start().chars().take_while(|c| c.is_alphanumeric() || *c == '_').collect();
    let mut names = Vec::new();
    for path in code.split("crate::").skip(1) {
        names.push(first_name(path));
        let mut depth = 0;
        for (at, character) in path.char_indices() {
            depth += i32::from(character == '{') - i32::from(character == '}');
            match (depth, character) {
                (0, _) => break,
                (1, '{' | ',') => names.push(first_name(&path[at + 1..])),
                _ => {}
            }
        }
    }
    names
}

#[test]
fn grouped_imports_are_seen() {
    let names = named_modules("use crate::{a::{x, y},\n    b};\n// crate::c\nfn f() { crate::d::g(z, w) }");
    assert_eq!(names, ["", "a", "b", "d"]);
}

#[test]
fn a_module_names_only_the_layers_below_it() {
    let root = Path::new(env!("CARGO_MANIFEST_DIR")).join("src");
    let library = std::fs::read_to_string(root.join("lib.rs")).unwrap();
    let declared = library.lines().filter_map(|line| line.trim_start_matches("pub ").strip_prefix("mod "));
    let layers: Vec<_> = declared.map(|name| name.trim_end_matches(';')).collect();
    assert!(layers.len() > 10);
    for (height, layer) in layers.iter().enumerate() {
        for file in sources(root.join(layer)) {
            let text = std::fs::read_to_string(&file).unwrap();
            let upward = named_modules(&text).into_iter().find(|name| layers[height + 1..].contains(&&name[..]));
            assert_eq!(upward, None, "{} reaches up", file.display());
        }
    }
}
