//! The headers.

use std::process::Command;

use crate::{ROOT, files, run};

#[test]
fn each_topic_s_header_stands_alone() {
    let headers = files("include/meshlane", &["h"]);
    assert!(headers.len() >= 8, "{headers:?}");
    for header in headers {
        run(Command::new("cc").args(["-xc", "-std=c99", "-fsyntax-only", "-pedantic", "-Werror"]).arg(header));
    }
}

#[test]
fn the_headers_are_clean_under_gcc_and_clang() {
    let cpp = ["-xc++", "-std=c++17", "-fno-exceptions", "-fno-rtti"];
    // This program uses every template of the C++ header.
    let inputs: [(&str, &[&str]); 3] = [
        ("include/meshlane.h", &["-xc", "-std=c99", "-Wstrict-prototypes"]),
        ("ffi-tests/wrapper.cpp", &cpp),
        ("ffi-tests/wrapper.cpp", &[&cpp[..], &["-DMESHLANE_CORE_ONLY"]].concat()),
    ];
    for compiler in ["gcc", "clang"] {
        for (source, flags) in inputs {
            let mut command = Command::new(compiler);
            command.current_dir(ROOT).args(["-Iinclude", "-fsyntax-only", "-Wall", "-Wextra", "-pedantic", "-Werror"]);
            run(command.args(["-Wshadow", "-Wconversion"]).args(flags).arg(source));
        }
    }
}

#[test]
fn every_handle_has_an_owner_in_cpp() {
    let header = run(Command::new("cc").current_dir(ROOT).args(["-E", "include/meshlane.h"]));
    let functions = header.lines().filter_map(|line| Some(line.trim_start().strip_prefix("void ")?.split_once('(')?.0));
    let destroyers: Vec<_> = functions.filter(|name| name.ends_with("_destroy")).collect();
    assert!(destroyers.contains(&"meshlane_context_destroy"));
    let cpp_header = include_str!("../../include/meshlane-cpp/handles.hpp");
    let lacking: Vec<_> = destroyers.iter().filter(|name| !cpp_header.contains(&format!(", {name}>;"))).collect();
    assert!(lacking.is_empty(), "handles.hpp has no Handle for {lacking:?}");
}

#[test]
fn every_kernel_and_query_has_a_wrapper_in_cpp() {
    let read = |name: &str| std::fs::read_to_string(format!("{ROOT}/include/{name}")).unwrap();
    let wrappers = read("meshlane-cpp/kernels.hpp") + &read("meshlane-cpp/rays.hpp");
    let headers = ["kernels", "rays", "world"].map(|topic| read(&format!("meshlane/{topic}.h"))).concat();
    let names =
        headers.lines().filter_map(|line| Some(line.strip_prefix("meshlane_status meshlane_")?.split_once('(')?.0));
    let (wrapped, lacking): (Vec<_>, Vec<_>) = names.partition(|name| wrappers.contains(&format!(" {name}(")));
    assert!(wrapped.len() > 40 && lacking.is_empty(), "there is no C++ wrapper for {lacking:?}");
}

#[test]
fn every_struct_field_and_constant_has_a_comment() {
    let mut bare = Vec::new();
    for header in files("include/meshlane", &["h"]) {
        let text = std::fs::read_to_string(header).unwrap();
        let mut in_struct = false;
        let generated = text.split_once("\n/* ---- ").unwrap().1;
        for (before, line) in generated.lines().zip(generated.lines().skip(1)) {
            let opens = line.starts_with("typedef struct");
            in_struct = (in_struct || opens && line.ends_with('{')) && !line.starts_with('}');
            // A field's first line is indented by two, and `base.h` explains `struct_size` once for all.
            let is_field =
                in_struct && line.strip_prefix("  ").is_some_and(|rest| rest.starts_with(char::is_alphabetic));
            let needs_one = opens || line.starts_with("#define ") || is_field && !line.ends_with(" struct_size;");
            if needs_one && (!before.ends_with("*/") || before.starts_with("/* ----")) {
                bare.push(line.to_owned());
            }
        }
    }
    assert_eq!(bare, [""; 0]);
}
