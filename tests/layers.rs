//! Imports point only down the layers, whose order is that of `src/lib.rs`.

use std::collections::{BTreeMap, BTreeSet};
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

/// The first name of each path that starts with `prefix`, including those in a group.
fn names_after(source: &str, prefix: &str) -> Vec<String> {
    named_modules(&source.replace("crate::", "other::").replace(prefix, "crate::"))
}

/// The file or folder beside this one that defines a name, which their `mod.rs` may only pass on.
fn definer(folder: &Path, name: &str) -> Option<String> {
    let exists = |name: &str| !sources(folder.join(name)).is_empty();
    let parent = std::fs::read_to_string(folder.join("mod.rs")).unwrap_or_default();
    let passed_on = parent.split(';').filter_map(|item| item.rsplit_once("use ")?.1.split_once("::"));
    let has_name =
        |names: &str| names.split(|each: char| !each.is_alphanumeric() && each != '_').any(|each| each == name);
    let from = passed_on.filter(|(from, names)| exists(from) && has_name(names)).map(|(from, _)| from);
    Some(name).filter(|name| exists(name)).into_iter().chain(from).next().map(str::to_owned)
}

/// What each file or folder inside `folder` imports of the others there.
fn imports_within(folder: &Path, path: &str) -> BTreeMap<String, BTreeSet<String>> {
    let mut imports = BTreeMap::new();
    for entry in std::fs::read_dir(folder).unwrap().map(|entry| entry.unwrap().path()) {
        let own = entry.file_stem().unwrap().to_str().unwrap().to_owned();
        let named = sources(entry.clone()).into_iter().flat_map(|file| {
            let text = std::fs::read_to_string(&file).unwrap().replace(&format!("crate::{path}"), "@");
            let depth = file.strip_prefix(folder).unwrap().iter().count() - usize::from(file.ends_with("mod.rs"));
            let upward =
                if depth > 0 { names_after(&text, &format!("use {}", "super::".repeat(depth))) } else { Vec::new() };
            [names_after(&text, "@"), upward].concat()
        });
        let others = named
            .filter(|name| !name.is_empty())
            .filter_map(|name| definer(folder, &name))
            .filter(|other| *other != own);
        imports.insert(own.clone(), if own == "mod" { BTreeSet::new() } else { others.collect() });
    }
    imports
}

/// What is left once everything that imports nothing, or that nothing imports, has been taken away again and again.
fn circles(mut imports: BTreeMap<String, BTreeSet<String>>) -> BTreeMap<String, BTreeSet<String>> {
    loop {
        let before = imports.clone();
        imports.retain(|name, others| {
            others.retain(|other| before.contains_key(other));
            !others.is_empty() && before.values().any(|others| others.contains(name))
        });
        if imports == before {
            return imports;
        }
    }
}

#[test]
fn a_long_circle_is_seen_through_groups_and_names_that_are_passed_on() {
    let folder = tempfile::tempdir().unwrap();
    let files = [
        ("mod.rs", "mod a;\npub use c::{Other, Thing};"),
        ("a.rs", "use super::{b, d::X};"),
        ("b/inner.rs", "use crate::top::Thing;"),
        ("c.rs", "use super::a::Y;"),
        ("d.rs", "use crate::elsewhere::a;"),
    ];
    std::fs::create_dir(folder.path().join("b")).unwrap();
    files.iter().for_each(|(name, text)| std::fs::write(folder.path().join(name), text).unwrap());
    assert_eq!(Vec::from_iter(circles(imports_within(folder.path(), "top::")).into_keys()), ["a", "b", "c"]);
}

#[test]
fn no_files_import_each_other_in_a_circle() {
    let root = Path::new(env!("CARGO_MANIFEST_DIR")).join("src");
    let folders = BTreeSet::from_iter(sources(root.clone()).iter().map(|file| file.parent().unwrap().to_owned()));
    let found = folders.iter().filter(|folder| **folder != root).filter_map(|folder| {
        let names = folder.strip_prefix(&root).unwrap().iter().map(|name| format!("{}::", name.display()));
        let path = names.collect::<String>().replace("bin::meshlane::", "");
        Some((path.clone(), circles(imports_within(folder, &path)))).filter(|found| !found.1.is_empty())
    });
    assert!(folders.len() > 30);
    assert_eq!(Vec::from_iter(found), []);
}
