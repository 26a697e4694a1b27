//! Writes `include/meshlane.h` and `include/meshlane/*.h`. With `--check`, fails if they are stale.
//!
//! cbindgen translates `src/ffi`. Its declarations are then sorted into one header for each folder there, in the order
//! of the source, so that a function stands beside its structs and constants.

mod declarations;
mod features;
mod topics;

use std::collections::{BTreeSet, HashMap};
use std::path::Path;
use std::process::ExitCode;

use declarations::{Declaration, comment};
use topics::Topic;

const NOTICE: &str = "/* Generated from src/ffi by `make header`. Do not edit. */";

const API: &str = "\
/* Every function is declared with MESHLANE_API, which you may define yourself. On Windows, define MESHLANE_SHARED when
 * you link the DLL; the CMake target meshlane::shared does. */
#ifndef MESHLANE_API
#if defined(_WIN32) && defined(MESHLANE_SHARED)
#define MESHLANE_API __declspec(dllimport)
#else
#define MESHLANE_API
#endif
#endif
";

/// Sorts declarations into headers.
struct Writer {
    waiting: HashMap<String, Declaration>,
    /// The header that each declaration went to.
    written: HashMap<String, String>,
}

impl Writer {
    /// Appends a declaration to `body`, after the types that it needs and that no header has yet.
    fn declare(&mut self, name: &str, topic: &Topic, body: &mut String, includes: &mut BTreeSet<String>) {
        let Some(declaration) = self.waiting.remove(name) else {
            includes.extend(self.written.get(name).filter(|header| **header != topic.name).cloned());
            return;
        };
        self.written.insert(name.to_owned(), topic.name.clone());
        for mentioned in declaration.mentions() {
            self.declare(mentioned, topic, body, includes);
        }
        *body += &declaration.text(topic.condition().as_deref());
    }

    fn header(&mut self, topic: &Topic) -> String {
        let mut body = String::new();
        let mut includes = BTreeSet::new();
        for section in &topic.sections {
            let mut text = String::new();
            section.names.iter().for_each(|name| self.declare(name, topic, &mut text, &mut includes));
            if !text.is_empty() {
                body += &format!("\n/* ---- {} ---- */\n{text}", section.title);
            }
        }
        let includes = if topic.name == topics::BASE {
            format!("#include <stdbool.h>\n#include <stddef.h>\n#include <stdint.h>\n\n{}\n{API}", features::macros())
        } else {
            includes.insert(topics::BASE.to_owned());
            includes.iter().map(|name| format!("#include \"{name}.h\"\n")).collect()
        };
        let mut body = format!("#ifdef __cplusplus\nextern \"C\" {{\n#endif\n{body}\n#ifdef __cplusplus\n}}\n#endif\n");
        if let Some(condition) = topic.condition() {
            body = format!("#ifdef {condition}\n{body}#endif\n");
        }
        let guard = topic.name.to_uppercase();
        let introduction = comment("", &topic.introduction);
        let guard = format!("#ifndef MESHLANE_{guard}_H\n#define MESHLANE_{guard}_H");
        format!("{introduction}{NOTICE}\n{guard}\n\n{includes}\n{body}#endif\n")
    }
}

/// Each header's path under `include/`, and its text.
fn headers(root: &Path) -> Vec<(String, String)> {
    let topics = topics::read(&root.join("src/ffi"));
    let mut writer = Writer { waiting: declarations::translate(root), written: HashMap::new() };
    let header = |topic: &Topic| (format!("meshlane/{}.h", topic.name), writer.header(topic));
    let mut headers: Vec<_> = topics.iter().map(header).collect();
    assert!(writer.waiting.is_empty(), "no file of src/ffi defines {:?}", writer.waiting.keys());

    let include = |topic: &Topic| {
        let line = format!("#include \"meshlane/{}.h\"", topic.name);
        let summary = &topic.introduction[0];
        format!("/* {summary} */\n{line}\n")
    };
    let includes: String = topics.iter().map(include).collect();
    let all = format!(
        "/* All of meshlane's C ABI. Each of the headers below can also be included alone. */\n{NOTICE}\n\
         #ifndef MESHLANE_H\n#define MESHLANE_H\n\n{includes}\n#endif\n"
    );
    headers.push(("meshlane.h".to_owned(), all));
    headers
}

fn main() -> std::io::Result<ExitCode> {
    let root = std::env::current_dir()?;
    let check = std::env::args().any(|argument| argument == "--check");
    let mut status = ExitCode::SUCCESS;
    for (name, text) in headers(&root) {
        let path = root.join("include").join(&name);
        if std::fs::read_to_string(&path).is_ok_and(|committed| committed == text) {
            continue;
        }
        if check {
            eprintln!("include/{name} is stale; run `make header`");
            status = ExitCode::FAILURE;
        } else {
            std::fs::write(path, text)?;
        }
    }
    Ok(status)
}
