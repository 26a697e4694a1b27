//! What a build system needs of the command.

use std::time::{Duration, SystemTime};

use serde_json::{Value, json};

use crate::studio::*;
use crate::support::*;

fn objects(ran: &Ran) -> Vec<Value> {
    ran.stdout.lines().map(|line| serde_json::from_str(line).unwrap()).collect()
}

impl Folder {
    fn modified(&self, name: &str) -> SystemTime {
        self.path(name).metadata().unwrap().modified().unwrap()
    }

    fn set_modified(&self, name: &str, time: SystemTime) {
        std::fs::File::options().write(true).open(self.path(name)).unwrap().set_modified(time).unwrap();
    }
}

#[test]
fn json_tells_what_became_of_each_input() {
    let folder = Folder::new();
    folder.save_textured("in/a", 1);
    folder.save("in/b.obj", format!("{TRIANGLE}f 1 2\nf 1\n"));
    folder.save("in/c.obj", "v 1,5 0 0");
    let [a, b, c] = &objects(&folder.exits(1, "cook in -o out --json"))[..] else { panic!("three lines are due") };
    assert_eq!([&a["input"], &a["status"], &a["warnings"]], [&json!("in/a.obj"), &json!("written"), &json!([])]);
    assert_eq!(a["outputs"], json!(["out/a.obj", "out/a.0.png", "out/a.mtl"]));
    assert_eq!(a["dependencies"], json!(["in/a.mtl", "in/a.png"]));
    let bytes: usize =
        ["obj", "0.png", "mtl"].map(|ending| folder.bytes(&format!("out/a.{ending}")).len()).iter().sum();
    assert_eq!([&a["before"]["triangles"], &a["after"]["bytes"]], [1, bytes]);
    assert_eq!([&b["warnings"][0]["kind"], &b["warnings"][0]["count"]], [&json!("ignored"), &json!(2)]);
    assert_eq!([&c["status"], &c["outputs"]], [&json!("failed"), &json!([])]);
    assert_has(c["error"].as_str().unwrap(), &["decimal comma"]);
}

#[test]
fn an_output_that_would_be_the_same_is_not_touched() {
    let folder = Folder::new();
    folder.save_textured("in/a", 1);
    let run = || objects(&folder.run("cook in/a.obj -o out/ --json"))[0]["status"].clone();
    run();
    let names = ["out/a.obj", "out/a.mtl", "out/a.0.png"];
    names.iter().for_each(|name| folder.set_modified(name, SystemTime::UNIX_EPOCH));
    let are_old = || names.map(|name| folder.modified(name) == SystemTime::UNIX_EPOCH);
    assert_eq!((run(), are_old()), (json!("unchanged"), [true; 3]));
    folder.save("in/a.png", png(2));
    assert_eq!((run(), are_old()), (json!("written"), [true, true, false]));
}

#[test]
fn strict_writes_nothing_for_a_warning_of_any_stage() {
    let folder = Folder::new();
    folder.save("in/clean.obj", TRIANGLE);
    folder.save("in/read.obj", obj("absent.mtl"));
    folder.save("in/cook.obj", format!("{TRIANGLE}f 1 1 2\n"));
    folder.save_textured("in/write", 1);
    let lines = objects(&folder.exits(1, "cook in -o out --format ply --strict --json"));
    assert_eq!(Vec::from_iter(lines.iter().map(|line| &line["status"])), ["written", "failed", "failed", "failed"]);
    assert!(lines[1..].iter().all(|line| line["warnings"][0].is_object()));
    assert_eq!(folder.list("out"), ["clean.ply"]);
}

#[test]
fn exclude_takes_names_paths_and_folders() {
    let folder = Folder::new();
    for name in ["a", "a_old", "props/b", "props/b_old", "props/wip/c", "temp/d", "props/temp/e"] {
        folder.save(&format!("in/{name}.obj"), TRIANGLE);
    }
    let lines =
        objects(&folder.run("process in -o out --json --exclude *_old.* --exclude props/wip/** --exclude temp/"));
    assert_eq!(Vec::from_iter(lines.iter().map(|line| &line["input"])), ["in/a.obj", "in/props/b.obj"]);
    folder.exits(2, "process in -o out --exclude [");
}

#[test]
fn a_depfile_escapes_its_names_and_replaces_no_source() {
    let folder = Folder::new();
    folder.save("a.obj", obj("a.mtl"));
    folder.save("a.mtl", mtl("oak $2#1.png"));
    folder.save("oak $2#1.png", png(1));
    folder.run("cook a.obj -o a.glb --depfile a.d");
    assert_eq!(folder.text("a.d"), "a.glb: a.obj a.mtl oak\\ $$2\\#1.png\na.mtl:\noak\\ $$2\\#1.png:\n");
    folder.exits(2, "cook a.obj -o a.glb --depfile a.obj");
    folder.exits(1, "cook a.obj -o a.glb --depfile a.mtl");
    assert_eq!(folder.red("a.obj"), Some(1));
}

/// The manual's first sample in this language.
fn sample(language: &str) -> &'static str {
    let manual = include_str!("../../docs/farm.md");
    manual.split_once(&format!("```{language}\n")).unwrap().1.split_once("```").unwrap().0
}

/// Runs a build, changes the texture, and runs it again. `output` is what it makes of `art/chair.obj`.
fn check_rebuilds(folder: &Folder, commands: &[&[&str]], output: &str) {
    folder.save("art/chair.obj", obj("chair.mtl"));
    folder.save("art/chair.mtl", mtl("../textures/old oak.png"));
    folder.save("textures/old oak.png", png(1));
    let bin = std::path::Path::new(MESHLANE).parent().unwrap();
    let run = |words: &[&str]| {
        let path = format!("{}:{}", bin.display(), std::env::var("PATH").unwrap());
        let ran = Ran::from(folder.command(words[0]).args(&words[1..]).env("PATH", path).output().expect(words[0]));
        assert_eq!(ran.status, Some(0), "{}{}", ran.stdout, ran.stderr);
        ran.stdout
    };
    let build = commands[commands.len() - 1];
    commands.iter().for_each(|words| drop(run(words)));
    assert_eq!(folder.red(output), Some(1));
    assert_has(&run(build), &["no work to do"]);
    folder.save("textures/old oak.png", png(2));
    folder.set_modified("textures/old oak.png", folder.modified(output) + Duration::from_secs(1));
    run(build);
    assert_eq!(folder.red(output), Some(2));
}

#[test]
fn the_manuals_ninja_rule_rebuilds_a_model_when_its_texture_changes() {
    let folder = Folder::new();
    folder.save("build.ninja", sample("ninja"));
    check_rebuilds(&folder, &[&["ninja"]], "cooked/chair.glb");
}

#[test]
fn the_manuals_cmake_rule_does_too() {
    let folder = Folder::new();
    folder.save("CMakeLists.txt", sample("cmake"));
    check_rebuilds(
        &folder,
        &[&["cmake", "-G", "Ninja", "-B", "build"], &["cmake", "--build", "build"]],
        "build/chair.glb",
    );
}

#[test]
fn info_fails_a_broken_asset_only_when_strict() {
    let folder = Folder::new();
    let tetrahedron = format!("{CORNERS}v 0 0 1\n");
    folder.save("sound.obj", format!("{tetrahedron}f 1 3 2\nf 1 2 4\nf 2 3 4\nf 3 1 4\n"));
    folder.save("sheet.obj", TRIANGLE);
    folder.save("inside-out.obj", format!("{tetrahedron}f 1 2 3\nf 1 4 2\nf 2 4 3\nf 3 4 1\n"));
    folder.save("bare.obj", obj("absent.mtl"));
    folder.run("info sound.obj --strict");
    folder.run("info sheet.obj --strict");
    assert_eq!(folder.info("inside-out.obj")["inside_out_shells"], 1);
    assert_has(&folder.exits(1, "info inside-out.obj --strict").stderr, &["inside-out"]);
    assert_has(&folder.exits(1, "info bare.obj --strict").stderr, &["warnings: 1"]);
}
