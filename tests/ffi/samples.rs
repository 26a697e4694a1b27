//! Compiles every C and C++ sample of the manual and of the headers.

use std::path::Path;

use crate::{ROOT, compile, files, library, link, run};

/// The pages whose programs need no input, and so are run too.
const SELF_CONTAINED: [&str; 2] = ["README.md", "linking.md"];

/// The language and the source of each block. The source says where it came from, for the compiler's messages.
fn samples(page: &Path) -> Vec<(String, String)> {
    let text = std::fs::read_to_string(page).unwrap();
    let mut lines = text.lines().zip(2..);
    let mut found = Vec::new();
    while let Some((line, next)) = lines.next() {
        let Some(language) = line.trim().strip_prefix("```") else { continue };
        let body: Vec<_> = lines.by_ref().map(|pair| pair.0).take_while(|line| line.trim() != "```").collect();
        if ["c", "cpp"].contains(&language) {
            found.push((language.to_owned(), format!("#line {next} {page:?}\n{}\n", body.join("\n"))));
        }
    }
    found
}

#[test]
fn every_sample_of_the_manual_compiles() {
    let mut compiled = 0;
    for page in files("docs", &["md"])
        .into_iter()
        .filter(|page| !page.ends_with("tutorial.md"))
        .chain([Path::new(ROOT).join("README.md")])
    {
        for (language, text) in samples(&page) {
            let folder = tempfile::tempdir().unwrap();
            let source = folder.path().join("sample").with_extension(language);
            std::fs::write(&source, &text).unwrap();
            let mut build = compile(&source);
            build.arg("-Wno-unused-function");
            if !text.contains("int main(") {
                run(build.arg("-fsyntax-only"));
            } else {
                let mut program = link(&mut build, &library("so"), folder.path());
                if SELF_CONTAINED.iter().any(|name| page.ends_with(name)) {
                    run(&mut program);
                }
            }
            compiled += 1;
        }
    }
    assert!(compiled > 0, "the manual has no C sample");
}

#[test]
fn every_header_opens_with_a_sample_that_compiles() {
    const GIVEN: &str = "meshlane_context *context, meshlane_mesh mesh, meshlane_renderer *renderer, \
        meshlane_geometry *geometry, uint32_t *indices, uint32_t *level, size_t index_count, size_t vertex_count, \
        float *p, float *n, uint8_t *pixels, void (*get_camera)(void *, double *), \
        meshlane_bvh *skinned_tree, float *mesh_to_world, meshlane_pose pose, meshlane_rays rays, meshlane_ray_hits hits";
    for header in files("include/meshlane", &["h"]) {
        let text = std::fs::read_to_string(&header).unwrap();
        let folder = tempfile::tempdir().unwrap();
        let lines = text.split("*/").next().unwrap().lines().filter_map(|line| line.strip_prefix(" *     "));
        let sample = lines.collect::<Vec<_>>().join("\n");
        let source = folder.path().join("sample.c");
        assert!(sample.contains("meshlane_"), "{header:?} opens with no sample");
        let program = format!("#include <stdio.h>\n#include {header:?}\nvoid sample({GIVEN}) {{{{\n{sample}\n}}}}\n");
        std::fs::write(&source, program).unwrap();
        run(compile(&source).args(["-fsyntax-only", "-Wno-unused", "-Wno-unused-parameter", "-include", "meshlane.h"]));
    }
}

#[test]
fn the_tutorial_is_one_program_that_draws_a_decal() {
    let folder = tempfile::tempdir().unwrap();
    let blocks = samples(&Path::new(ROOT).join("docs/tutorial.md"));
    let source = folder.path().join("tutorial.cpp");
    std::fs::write(&source, String::from_iter(blocks.into_iter().map(|block| block.1))).unwrap();
    let mut program = link(&mut compile(&source), &library("so"), folder.path());
    // Turned to face the tutorial's ray.
    let flag = include_str!("../fixtures/flag.fbx").replace("100,0,0,100,0,200", "0,100,0,0,100,200");
    std::fs::write(folder.path().join("flag.fbx"), flag).unwrap();
    run(program.args(["flag.fbx", "wave", "0.1"]));
    let picture = std::fs::read(folder.path().join("tutorial.ppm")).unwrap();
    let pixels = picture.strip_prefix(b"P6 720 400 255\n").unwrap().as_chunks::<3>().0;
    let blue = pixels.iter().filter(|[red, green, blue]| *blue > 150 && *red < 80 && *green < 80).count();
    assert!(pixels.len() == 720 * 400 && blue > 50, "{blue} pixels are the decal's blue");
}
