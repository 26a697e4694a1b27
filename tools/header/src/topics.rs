//! The headers and their sections, as the modules of `src/ffi` lay them out.

use std::path::Path;

/// The header of the files at the top of `src/ffi`, which every other includes.
pub const BASE: &str = "base";

/// One header: a folder of `src/ffi`.
pub struct Topic {
    pub name: String,
    pub feature: Option<String>,
    /// The lines of the folder's module comment.
    pub introduction: Vec<String>,
    pub sections: Vec<Section>,
}

/// One source file.
pub struct Section {
    /// The first line of its module comment.
    pub title: String,
    /// What it defines, in order.
    pub names: Vec<String>,
}

impl Topic {
    /// The macro that says whether the library has this topic.
    pub fn condition(&self) -> Option<String> {
        self.feature.as_deref().map(crate::features::condition)
    }
}

fn source(path: &Path) -> String {
    std::fs::read_to_string(path).unwrap_or_else(|error| panic!("{}: {error}", path.display()))
}

fn module_comment(source: &str) -> Vec<String> {
    let lines = source.lines().map_while(|line| line.strip_prefix("//!"));
    lines.map(|line| line.strip_prefix(' ').unwrap_or(line).to_owned()).collect()
}

/// Each module that a `mod.rs` declares, with the feature that it needs.
fn modules(source: &str) -> Vec<(&str, Option<&str>)> {
    let previous_lines = std::iter::once("").chain(source.lines());
    let declared = source.lines().zip(previous_lines).filter_map(|(line, previous)| {
        let name = line.trim_start_matches("pub(crate) ").strip_prefix("mod ")?.strip_suffix(';')?;
        Some((name, previous.strip_prefix("#[cfg(feature = \"").and_then(|rest| rest.strip_suffix("\")]"))))
    });
    declared.collect()
}

fn section(source: &str) -> Section {
    let defined = |line: &str| {
        let mut words = line.strip_prefix("pub ")?.split(|each: char| !each.is_alphanumeric() && each != '_');
        words.find(|word| word.to_lowercase().starts_with("meshlane_")).map(str::to_owned)
    };
    let title = module_comment(source).first().map_or("", |line| line.trim_end_matches('.')).to_owned();
    Section { title, names: source.lines().filter_map(defined).collect() }
}

/// The sections of a folder: its `mod.rs`, then its modules in the order of their declarations.
fn sections(folder: &Path) -> Vec<Section> {
    let text = source(&folder.join("mod.rs"));
    let nested = modules(&text).into_iter().flat_map(|(name, _)| match folder.join(name) {
        inner if inner.is_dir() => sections(&inner),
        file => vec![section(&source(&file.with_extension("rs")))],
    });
    std::iter::once(section(&text)).chain(nested).collect()
}

pub fn read(ffi: &Path) -> Vec<Topic> {
    let introduction = source(&ffi.join("base.md")).lines().map(str::to_owned).collect();
    let mut topics = vec![Topic { name: BASE.to_owned(), feature: None, introduction, sections: Vec::new() }];
    for (module, feature) in modules(&source(&ffi.join("mod.rs"))) {
        let folder = ffi.join(module);
        if !folder.is_dir() {
            topics[0].sections.push(section(&source(&folder.with_extension("rs"))));
            continue;
        }
        let name = match module {
            "kernel" => "kernels",
            "shape" => "shapes",
            "io" => "files",
            same => same,
        };
        let introduction = module_comment(&source(&folder.join("mod.rs")));
        let feature = feature.map(str::to_owned);
        topics.push(Topic { name: name.to_owned(), feature, introduction, sections: sections(&folder) });
    }
    topics
}
