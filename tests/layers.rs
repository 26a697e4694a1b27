//! Imports point only down the layers, whose order is that of `src/lib.rs`.

use std::path::{Path, PathBuf};

fn sources(path: PathBuf) -> Vec<PathBuf> {
    match std::fs::read_dir(&path) {
        Ok(entries) => entries.flat_map(|entry| sources(entry.unwrap().path())).collect(),
        Err(_) => vec![path.with_extension("rs")],
    }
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
            for line in text.lines().filter(|line| !line.trim_start().starts_with("//")) {
                let upward = layers[height + 1..].iter().find(|above| line.contains(&format!("crate::{above}::")));
                assert!(upward.is_none(), "{} reaches up: {line}", file.display());
            }
        }
    }
}
