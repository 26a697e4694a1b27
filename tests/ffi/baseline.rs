//! The ABI against `baseline.txt`: additions pass, and removals and changes fail. `make abi-baseline` records it anew.

use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;
use std::process::Command;

use crate::{ROOT, compile, library, link, run};

/// Facts by subject: `function f`, `constant C`, `typedef t`, `struct s` or `field s.f`.
type Facts = BTreeMap<String, String>;

fn parse(text: &str) -> Facts {
    text.lines().map(|line| line.split_once(": ").unwrap()).map(|(key, fact)| (key.into(), fact.into())).collect()
}

fn is_word(character: char) -> bool {
    character.is_alphanumeric() || character == '_'
}

/// A declaration's name, and its type without the names of any parameters.
fn name_and_type(declaration: &str) -> (String, String) {
    let spaced: String =
        declaration.chars().map(|each| if is_word(each) { each.into() } else { format!(" {each} ") }).collect();
    let tokens: Vec<_> = spaced.split_whitespace().filter(|&token| token != "struct").chain([","]).collect();
    let mut names = Vec::new();
    let mut kept = Vec::<&str>::new();
    for (at, pair) in tokens.windows(2).enumerate() {
        let follows_type = kept.last().is_some_and(|last| !["(", ",", "const"].contains(last));
        let ends = [",", ")", "["].contains(&pair[1]) || pair[1] == "(" && tokens[at + 2] != "*";
        if follows_type && ends && pair[0].starts_with(is_word) { &mut names } else { &mut kept }.push(pair[0]);
    }
    (names[0].into(), kept.join(" ").replace(" ,", ",").replace("( ", "(").replace(" )", ")"))
}

/// The header's own text after the preprocessor, with its macros' definitions.
fn preprocessed_header() -> String {
    let text = run(Command::new("cc").current_dir(ROOT).args(["-E", "-dD", "include/meshlane.h"]));
    let mut ours = false;
    let lines = text.lines().filter(|line| {
        let is_marker = line.starts_with("# ");
        ours = if is_marker { line.contains("include/meshlane") } else { ours };
        ours && !is_marker
    });
    lines.collect::<Vec<_>>().join("\n")
}

/// Has the C compiler measure every struct and constant of the header.
fn current() -> Facts {
    let header = preprocessed_header();
    let (directives, code): (Vec<_>, Vec<_>) = header.lines().partition(|line| line.starts_with('#'));
    let mut program = String::from("#include <stdio.h>\n#include \"meshlane.h\"\nint main(void) {\n");
    for (name, value) in directives.iter().filter_map(|line| line.strip_prefix("#define ")?.split_once(' ')) {
        if !value.is_empty() && !name.starts_with("MESHLANE_VERSION") {
            program += &format!("printf(\"constant {name}: %.17g\\n\", (double){name});\n");
        }
    }
    let code = code.join(" ");
    let mut inside = None;
    for mut statement in code.split(';').map(str::trim).filter(|statement| !statement.is_empty()) {
        if let Some((head, first)) = statement.split_once('{') {
            (inside, statement) = (head.split_whitespace().last(), first);
        }
        if let Some(owner) = inside.take_if(|_| statement.starts_with('}')) {
            program += &format!("printf(\"struct {owner}: %zu\\n\", sizeof({owner}));\n");
            continue;
        }
        let (name, kind) = name_and_type(statement.trim_start_matches("typedef "));
        program += &match inside {
            Some(owner) => format!("printf(\"field {owner}.{name}: %zu {kind}\\n\", offsetof({owner}, {name}));\n"),
            None if statement.starts_with("typedef ") => format!("puts(\"typedef {name}: {kind}\");\n"),
            None => format!("puts(\"function {name}: {kind}\");\n"),
        };
    }
    let folder = tempfile::tempdir().unwrap();
    let source = folder.path().join("measure.c");
    std::fs::write(&source, program + "return 0;\n}\n").unwrap();
    parse(&run(&mut link(&mut compile(&source), &library("so"), folder.path())))
}

/// What would break a program that was built against `old`.
fn breaks(old: &Facts, new: &Facts) -> Vec<String> {
    let number = |fact: &str| fact.split(' ').next().unwrap().parse::<usize>().unwrap();
    let mut found = Vec::new();
    for (key, before) in old {
        let grows =
            key.strip_prefix("struct ").is_some_and(|name| old.contains_key(&format!("field {name}.struct_size")));
        match new.get(key) {
            Some(after) if after == before || grows && number(after) > number(before) => {}
            Some(after) => found.push(format!("{key} was `{before}`, and is `{after}`")),
            None => found.push(format!("{key} is gone")),
        }
    }
    for (key, fact) in new.iter().filter(|(key, _)| !old.contains_key(*key)) {
        let Some((owner, _)) = key.strip_prefix("field ").and_then(|field| field.split_once('.')) else { continue };
        if old.get(&format!("struct {owner}")).is_some_and(|size| number(fact) < number(size)) {
            found.push(format!("{key} lies in padding, which an older caller need not have zeroed"));
        }
    }
    found
}

#[test]
#[cfg(all(feature = "io", feature = "render", feature = "window"))]
fn the_library_exports_the_header_s_functions_and_nothing_else() {
    let facts = current();
    let declared: BTreeSet<_> = facts.keys().filter_map(|key| key.strip_prefix("function ")).collect();
    let symbols = run(Command::new("nm").args(["-D", "--defined-only"]).arg(library("so")));
    let exported: BTreeSet<_> = symbols.lines().filter_map(|line| line.split(' ').next_back()).collect();
    let strays: Vec<_> = declared.symmetric_difference(&exported).collect();
    assert!(strays.is_empty(), "only the header or only the library has {strays:?}");
    assert!(exported.iter().all(|name| name.starts_with("meshlane_")), "{exported:?}");
}

#[test]
fn nothing_in_the_baseline_is_removed_or_changed() {
    let path = Path::new(ROOT).join("tests/ffi/baseline.txt");
    let facts = current();
    if std::env::var_os("MESHLANE_RECORD_ABI").is_some() {
        std::fs::write(&path, facts.iter().map(|(key, fact)| format!("{key}: {fact}\n")).collect::<String>()).unwrap();
    }
    let baseline = parse(&std::fs::read_to_string(path).unwrap());
    assert_eq!(baseline["field meshlane_stream.stride"], "32 size_t");
    let found = breaks(&baseline, &facts);
    assert!(found.is_empty(), "the ABI breaks (`make abi-baseline` accepts that):\n{}", found.join("\n"));
}

#[test]
fn only_additions_are_compatible() {
    let old = "function f: void (int)\nstruct fixed: 8\nstruct s: 16\nfield s.struct_size: 0 uint32_t";
    let count = |new: &str| breaks(&parse(old), &parse(new)).len();
    assert_eq!(count(&(old.replace("s: 16", "s: 24") + "\nfield s.more: 16 size_t\nfunction g: void (void)")), 0);
    assert_eq!(count(&format!("{old}\nfield s.squeezed: 12 uint32_t")), 1);
    for (from, to) in [("function f", "function g"), ("(int)", "(float)"), ("d: 8", "d: 16"), ("s: 16", "s: 8")] {
        assert_eq!(count(&old.replace(from, to)), 1, "{from} to {to}");
    }
}
