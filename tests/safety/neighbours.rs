//! A write replaces only its output, and the side files that the output owns alone.

use std::collections::BTreeMap;

use meshlane::io::{FileFormat, Model, ReadOptions};
use proptest::prelude::*;
use proptest::test_runner::{Config, RngSeed};

use crate::studio::*;
use crate::support::*;

#[test]
fn another_models_library_and_image_stay_wherever_it_is() {
    let commands = [
        "process in/table.obj -o out/table.obj",
        "cook in -o out --format obj",
        "decal in/table.obj -o out/table.obj --at 0,0,0 --size 1,1,1 --with-mesh",
    ];
    let benches = [("out/bench", ""), ("out/old/bench", "../"), ("bench", "out/"), ("yard/bench", "../out/")];
    for (command, (bench, way)) in commands.into_iter().cycle().zip(benches) {
        let folder = Folder::new();
        folder.save_textured("in/table", 1);
        folder.run("process in/table.obj -o out/");
        // The table names these files too, but not alone.
        folder.save(&format!("{bench}.obj"), obj(&format!("{way}table.mtl")));
        folder.save("in/table.png", png(2));
        folder.run(command);
        let names = folder.list("out");
        folder.save("in/table.png", png(3));
        folder.run(command);
        let bench = ReadOptions::default().allow_path(folder.path("")).read(folder.path(&format!("{bench}.obj")));
        assert_eq!((red_of(&bench.unwrap()), folder.red("out/table.obj")), (Some(1), Some(3)), "{command}");
        assert_eq!(folder.list("out"), names, "copies pile up");
    }
}

#[test]
fn a_file_that_no_model_names_is_not_the_outputs() {
    let folder = Folder::new();
    folder.save_textured("in/table", 1);
    folder.save("out/table.mtl", "a draft");
    folder.save("out/table.0.png", png(5));
    (0..2).for_each(|_| drop(folder.model("in/table.obj").write(folder.path("out/table.obj")).unwrap()));
    assert_eq!(folder.list("out"), ["table.0.png", "table.1.png", "table.2.mtl", "table.mtl", "table.obj"]);
    assert_eq!((folder.text("out/table.mtl"), folder.bytes("out/table.0.png")), ("a draft".into(), png(5)));
}

#[test]
fn an_image_that_a_gltf_shares_stays() {
    let folder = Folder::new();
    folder.save_textured("in/table", 1);
    folder.run("process in -o out");
    folder.save("out/bench.gltf", gltf_with_image("table.0.png"));
    folder.save("in/table.png", png(2));
    folder.run("process in -o out");
    assert_eq!(["out/bench.gltf", "out/table.obj"].map(|name| folder.red(name)), [Some(1), Some(2)]);
}

#[test]
fn a_model_that_is_written_through_a_link_is_textured_by_either_name() {
    let folder = Folder::new();
    folder.save_textured("in/table", 1);
    folder.save_textured("store/desk", 2);
    folder.link("work/table.obj", "../store/desk.obj");
    for red in [1, 3] {
        folder.save("in/table.png", png(red));
        folder.run("process in/table.obj -o work/table.obj");
        assert_eq!(["work/table.obj", "store/desk.obj"].map(|name| folder.red(name)), [Some(red); 2]);
        assert_eq!(folder.list("work"), ["table.0.png", "table.mtl", "table.obj"]);
    }
}

const STEMS: [&str; 4] = ["a", "b", "a.2", "sub/a"];
const LIBRARIES: [&str; 5] = ["a.mtl", "b.mtl", "a.2.mtl", "B.MTL", "sub/a.mtl"];
const IMAGES: [&str; 5] = ["a.0.png", "b.0.png", "a.1.png", "a.2.0.png", "sub/a.0.png"];

/// A path from the top of the folder, as a file at `from` writes it.
fn seen_from(from: &str, path: &str) -> String {
    if from.contains('/') { format!("../{path}") } else { path.into() }
}

/// Everything that can be told of each model in a folder.
fn looks(folder: &Folder) -> BTreeMap<String, (Vec<f32>, Option<u8>)> {
    let names = STEMS.iter().flat_map(|stem| ["obj", "gltf"].map(|extension| format!("{stem}.{extension}")));
    let read = |name: String| {
        let model = ReadOptions::default().allow_path(folder.path("")).read(folder.path(&name)).unwrap();
        (name, (corners(first(&model), "position"), red_of(&model)))
    };
    names.filter(|name| folder.path(name).exists()).map(read).collect()
}

proptest! {
    #![proptest_config(Config { cases: 24, rng_seed: RngSeed::Fixed(22), failure_persistence: None, ..Config::default() })]

    #[test]
    fn random_commands_change_only_their_outputs(
        models in prop::array::uniform4((0..5_usize, any::<bool>())),
        libraries in prop::array::uniform5(0..5_usize),
        commands in prop::collection::vec((0..8_usize, 0..4_usize, 0..4_usize), 1..5),
    ) {
        let folder = Folder::new();
        IMAGES.iter().zip(1..).for_each(|(name, red)| folder.save(name, png(red)));
        // One name differs from another only by case, so that one is left out.
        for (name, image) in LIBRARIES.iter().zip(libraries).filter(|library| *library.0 != "b.mtl") {
            folder.save(name, mtl(&seen_from(name, IMAGES[image])));
        }
        for (stem, (choice, is_gltf)) in STEMS.iter().zip(models) {
            let polygon = if choice == 0 { "v 1 1 0\nf 1/1 2/2 4/1 3/3\n" } else { "" };
            match is_gltf {
                true => folder.save(&format!("{stem}.gltf"), gltf_with_image(&seen_from(stem, IMAGES[choice]))),
                false => folder.save(&format!("{stem}.obj"), obj(&seen_from(stem, LIBRARIES[choice])) + polygon),
            }
        }
        for (from, to, kind) in commands {
            let mut expected = looks(&folder);
            let input = expected.keys().nth(from % expected.len()).unwrap().clone();
            let mut outputs = vec![(input.clone(), format!("{}.{}", STEMS[to], if kind == 1 { "gltf" } else { "obj" }))];
            match kind {
                0 | 1 => {
                    let arguments = ["process", &input, "-o", &outputs[0].1, "--allow-path", "."];
                    let status = folder.command(MESHLANE).args(arguments).output().unwrap().status;
                    outputs.retain(|(input, output)| status.success() || { assert_eq!(input, output); false });
                }
                2 => {
                    let model: Model = ReadOptions::default().allow_path(folder.path("")).read(folder.path(&input)).unwrap();
                    let written = model.write_as(folder.path(&outputs[0].1), FileFormat::Obj);
                    outputs.retain(|(input, output)| written.is_ok() || { assert_eq!(input, output); false });
                }
                // Every model over itself, so each must read as before.
                _ => {
                    folder.command(MESHLANE).args(["process", ".", "-o", "."]).output().unwrap();
                    outputs.clear();
                }
            }
            for (input, output) in outputs {
                expected.insert(output, expected[&input].clone());
            }
            prop_assert_eq!(looks(&folder), expected);
        }
    }
}
