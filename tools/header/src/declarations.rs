//! cbindgen's output, cut into declarations.

use std::collections::HashMap;
use std::path::Path;

use crate::features;

/// A constant, a type or a function.
#[derive(Default)]
pub struct Declaration {
    /// The macros that must be defined for it to exist.
    conditions: Vec<String>,
    /// With its comments.
    text: String,
    /// Without them.
    code: String,
}

fn identifiers(code: &str) -> impl Iterator<Item = &str> {
    let words = code.split(|each: char| !each.is_alphanumeric() && each != '_');
    words.filter(|word| word.to_lowercase().starts_with("meshlane_"))
}

impl Declaration {
    fn name(&self) -> Option<&str> {
        let code = self.code.trim_end();
        if code.starts_with("#define") || code.starts_with("typedef struct") && code.contains('{') {
            identifiers(code).next()
        } else if let Some((_, pointer)) = code.strip_prefix("typedef").and_then(|rest| rest.split_once("(*")) {
            identifiers(pointer).next()
        } else {
            identifiers(code.split('(').next()?).last()
        }
    }

    /// The names of the ABI that its code uses.
    pub fn mentions(&self) -> impl Iterator<Item = &str> {
        identifiers(&self.code)
    }

    /// As it stands in a header that already tests `known`. A constant with no comment stays with the line above it.
    pub fn text(&self, known: Option<&str>) -> String {
        let conditions = self.conditions.iter().filter(|condition| Some(&condition[..]) != known);
        let text = conditions.fold(self.text.clone(), |text, condition| format!("#ifdef {condition}\n{text}#endif\n"));
        if self.code.starts_with("#define") { text } else { format!("\n{text}") }
    }
}

/// A Doxygen comment with no line to spare. Code blocks lose their fences and are indented.
pub fn comment(indent: &str, lines: &[String]) -> String {
    let mut text = String::new();
    let mut in_code = false;
    for line in lines {
        if line.starts_with("```") {
            in_code = !in_code;
            continue;
        }
        let opening = if text.is_empty() { "/**" } else { " *" };
        let gap = if in_code { "     " } else { " " };
        text += format!("{indent}{opening}{gap}{line}").trim_end();
        text.push('\n');
    }
    if text.is_empty() { text } else { format!("{} */\n", text.trim_end()) }
}

#[allow(clippy::field_reassign_with_default, reason = "the struct has a private field")]
fn run_cbindgen(root: &Path) -> String {
    let mut config = cbindgen::Config::default();
    config.language = cbindgen::Language::C;
    config.documentation_style = cbindgen::DocumentationStyle::Cxx;
    (config.no_includes, config.usize_is_size_t, config.line_length) = (true, true, 120);
    config.function.prefix = Some("MESHLANE_API".to_owned());
    config.defines.extend(features::ALL.map(|name| (format!("feature = {name}"), features::condition(name))));
    let builder = cbindgen::Builder::new().with_config(config).with_src(root.join("src/ffi/mod.rs"));
    let mut bytes = Vec::new();
    builder.generate().unwrap_or_else(|error| panic!("{error}")).write(&mut bytes);
    String::from_utf8(bytes).expect("cbindgen writes UTF-8")
}

/// Every declaration of the C ABI, by name.
pub fn translate(root: &Path) -> HashMap<String, Declaration> {
    let declaration = |block: &str| {
        let mut declaration = Declaration::default();
        let mut pending = Vec::new();
        for line in block.lines().filter(|line| *line != "#endif") {
            let bare = line.trim_start();
            if line.starts_with("#if ") {
                declaration.conditions.extend(identifiers(line).map(str::to_owned));
            } else if let Some(words) = bare.strip_prefix("///") {
                pending.push(words.strip_prefix(' ').unwrap_or(words).to_owned());
            } else {
                declaration.text += &comment(&line[..line.len() - bare.len()], &std::mem::take(&mut pending));
                declaration.text += &format!("{line}\n");
                declaration.code += &format!("{line}\n");
            }
        }
        Some((declaration.name()?.to_owned(), declaration))
    };
    run_cbindgen(root).split("\n\n").filter_map(declaration).collect()
}
