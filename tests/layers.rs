//! Imports point only down the layers, whose order is that of `src/lib.rs`.

use std::path::{Path, PathBuf};

fn sources(path: PathBuf) -> Vec<PathBuf> {
    match std::fs::read_dir(&path) {
        Ok(entries) => entries.flat_map(|entry| sources(entry.unwrap().path())).collect(),
        Err(_) => Vec::from_iter(Some(path.with_extension("rs")).filter(|source| source.exists())),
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

/// The siblings that a file names in a `use super::` line.
fn named_siblings(file: &Path) -> Vec<PathBuf> {
    let text = std::fs::read_to_string(file).unwrap();
    let names = text.lines().filter_map(|line| Some(line.strip_prefix("use super::")?.split_once("::")?.0));
    names.map(|name| file.with_file_name(name).with_extension("rs")).filter(|sibling| sibling.exists()).collect()
}

#[test]
fn no_two_files_import_each_other() {
    let files = sources(Path::new(env!("CARGO_MANIFEST_DIR")).join("src"));
    let imports = files
        .iter()
        .filter(|file| !file.ends_with("mod.rs"))
        .flat_map(|file| named_siblings(file).into_iter().map(move |sibling| [file.clone(), sibling]));
    let imports: Vec<_> = imports.collect();
    assert!(imports.len() > 100);
    let mutual = imports.iter().filter(|[from, to]| from < to && imports.contains(&[to.clone(), from.clone()]));
    assert_eq!(mutual.collect::<Vec<_>>(), [&imports[0]; 0]);
}
