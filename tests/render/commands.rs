//! `meshlane render` and `meshlane demo`.

use std::path::Path;
use std::process::{Command, Output};

use meshlane::builder::Cuboid;
use meshlane::io::{Model, read_image};
use serde_json::json;

use crate::support::*;

pub const BACKGROUND: [u8; 4] = [0x2b, 0x30, 0x3b, 255];

pub fn meshlane(folder: &Path, arguments: &str) -> Command {
    let mut command = Command::new(env!("CARGO_BIN_EXE_meshlane"));
    command.current_dir(folder).args(arguments.split(' ')).env("MESHLANE_VALIDATION", "1");
    command
}

/// What it printed to stdout and stderr.
#[track_caller]
pub fn ended_with(code: i32, output: std::io::Result<Output>) -> String {
    let Output { status, stdout, stderr } = output.unwrap();
    let text = String::from_utf8([stdout, stderr].concat()).unwrap();
    assert!(status.code() == Some(code) && !text.contains("validation: "), "{status}\n{text}");
    text
}

/// A folder with `cube.obj`, whose cube lies far from the origin.
pub fn folder_with_cube() -> tempfile::TempDir {
    let folder = tempfile::tempdir().unwrap();
    let mut cube = Cuboid::cube(meters(0.02)).build().unwrap();
    cube.transform(&mut Context::new(), &Mat4::from_translation(vec3(30.0, -5.0, 7.0))).unwrap();
    cube.clear_groups();
    Model::from(cube).write(folder.path().join("cube.obj")).unwrap();
    folder
}

#[test]
fn render_frames_the_model_and_draws_instances_in_one_call() {
    let folder = folder_with_cube();
    for (instances, least) in [(1, 0.25), (100, 0.15)] {
        let arguments = format!("render cube.obj -o out.png --size 120x90 --instances {instances}");
        assert!(ended_with(0, meshlane(folder.path(), &arguments).output()).contains("1 draw call on"));
        let image = read_image(folder.path().join("out.png")).unwrap();
        let border = (0..120).flat_map(|x| [(x, 0), (x, 89)]).chain((0..90).flat_map(|y| [(0, y), (119, y)]));
        assert!(border.into_iter().all(|(x, y)| image.pixel(x, y) == Some(BACKGROUND)));
        assert!(1.0 - count(&image, BACKGROUND) as f32 / (120.0 * 90.0) > least);
    }
}

fn rendered(folder: &Path, arguments: &str) -> Image {
    ended_with(0, meshlane(folder, &format!("render -o out.png --size 100x100 {arguments}")).output());
    read_image(folder.join("out.png")).unwrap()
}

#[test]
fn a_vertex_that_is_not_drawn_is_not_framed() {
    let folder = tempfile::tempdir().unwrap();
    let triangle = "v 0 0 0\nv 1 0 0\nv 0 1 0\nf 1 2 3\n";
    std::fs::write(folder.path().join("alone.obj"), triangle).unwrap();
    std::fs::write(folder.path().join("stray.obj"), format!("{triangle}v 500 500 500")).unwrap();
    let [alone, stray] = ["alone.obj", "stray.obj"].map(|name| rendered(folder.path(), name));
    assert!(alone.pixels() == stray.pixels() && count(&alone, BACKGROUND) < 8000);
}

/// A folder with `slide.gltf`, whose clips move a metal triangle along x and along y in a second.
pub fn folder_with_clips() -> tempfile::TempDir {
    let folder = tempfile::tempdir().unwrap();
    let floats = [
        [0., 0., 0., 1., 0., 0., 0., 1., 0.].as_slice(),
        &[0., 1.],
        &[0., 0., 0., 1., 0., 0.],
        &[0., 0., 0., 0., 1., 0.],
    ];
    std::fs::write(
        folder.path().join("slide.bin"),
        Vec::from_iter(floats.concat().into_iter().flat_map(f32::to_le_bytes)),
    )
    .unwrap();
    let accessor = |first: usize, count, kind| json!({ "bufferView": 0, "byteOffset": first * 4, "componentType": 5126, "count": count, "type": kind });
    let clip = |name, output| {
        let channel = json!({ "sampler": 0, "target": { "node": 0, "path": "translation" } });
        json!({ "name": name, "samplers": [{ "input": 1, "output": output }], "channels": [channel] })
    };
    let file = json!({
        "asset": { "version": "2.0" },
        "buffers": [{ "uri": "slide.bin", "byteLength": 92 }],
        "bufferViews": [{ "buffer": 0, "byteLength": 92 }],
        "accessors": [accessor(0, 3, "VEC3"), accessor(9, 2, "SCALAR"), accessor(11, 2, "VEC3"), accessor(17, 2, "VEC3")],
        "materials": [{}],
        "meshes": [{ "primitives": [{ "attributes": { "POSITION": 0 }, "material": 0 }] }],
        "nodes": [{ "mesh": 0 }],
        "scenes": [{ "nodes": [0] }],
        "animations": [clip("Across", 2), clip("Up", 3)],
    });
    std::fs::write(folder.path().join("slide.gltf"), file.to_string()).unwrap();
    folder
}

#[test]
fn render_poses_a_clip_at_a_time_and_takes_a_camera() {
    let folder = folder_with_clips();
    let from = |x: f32, y: f32, rest: &str| {
        rendered(folder.path(), &format!("slide.gltf --eye {x},{y},5 --look-at {x},{y},0 --show normals {rest}"))
    };
    let at_rest = from(-0.25, 0.0, "--time 0");
    assert!(count(&at_rest, [128, 128, 255, 255]) > 500);
    assert_eq!(differing(&from(0.25, 0.0, "--time 500ms"), &at_rest), 0);
    assert_eq!(differing(&from(-0.25, 0.25, "--clip Up --time 0.25s"), &at_rest), 0);
    assert_eq!(differing(&from(-0.25, 1.0, "--clip Up --time 9s"), &at_rest), 0);
    let text = ended_with(1, meshlane(folder.path(), "render slide.gltf -o out.png --clip Run").output());
    assert!(text.contains("Across") && text.contains("Up"), "{text}");
}

#[test]
fn render_fills_the_picture_with_the_vertices_and_not_their_box() {
    let folder = folder_with_clips();
    let image = rendered(folder.path(), "slide.gltf --background transparent");
    let covered = (0..100 * 100).map(|at| [at % 100, at / 100]).filter(|&[x, y]| image.pixel(x, y) != Some(CLEAR));
    let margins = [0, 1].map(|axis| {
        let along = covered.clone().map(|pixel| pixel[axis]);
        [along.clone().min().unwrap(), 99 - along.max().unwrap()]
    });
    assert!(margins.iter().any(|sides| sides.iter().all(|margin| (2..=5).contains(margin))), "{margins:?}");
    assert!(pixels(&image).any(|pixel| pixel[0] > 100), "metal has nothing to reflect");
}

#[test]
fn render_shows_edges_over_the_faces_and_takes_a_background() {
    let folder = folder_with_cube();
    let image = rendered(folder.path(), "cube.obj --show wireframe --background #00f");
    let edges = pixels(&image).filter(|&[r, _, b, _]| r < 70 && b < 128).count();
    assert!(image.pixel(0, 0) == Some(BLUE) && (50..1000).contains(&edges), "{edges}");
}

#[test]
fn render_explains_what_it_refuses_and_writes_nothing() {
    let folder = folder_with_cube();
    std::fs::write(folder.path().join("empty.obj"), "# nothing\n").unwrap();
    for (code, arguments, words) in [
        (1, "render absent.obj -o out.png", "absent.obj"),
        (1, "render empty.obj -o out.png", "empty.obj"),
        (1, "render cube.obj -o out.jpg", "must end in .png"),
        (1, "render cube.obj -o out.png --size 99999x10", "limit"),
        (1, "render cube.obj -o out.png --instances 4000000000", "limit"),
        (2, "render cube.obj -o out.png --size 0x10", "such as 1280x720"),
        (1, "render cube.obj -o out.png --clip Run", "Run"),
        (1, "render cube.obj -o out.png --time 1s", "the model has none"),
        (2, "render cube.obj -o out.png --time 0.4", "such as 0.4s"),
        (2, "render cube.obj -o out.png --background mauve", "transparent"),
        (2, "render cube.obj -o out.png --eye 1,2", "three values"),
        (1, "render cube.obj -o out.png --eye 1,2,3 --look-at 1,2,3", "the very point"),
    ] {
        let text = ended_with(code, meshlane(folder.path(), arguments).output());
        assert!(text.contains(words), "{text}");
        assert!(!folder.path().join("out.png").exists());
    }
}

#[test]
fn the_demo_times_kernels_and_jobs_and_draws_the_published_picture() {
    let folder = tempfile::tempdir().unwrap();
    let text = ended_with(0, meshlane(folder.path(), "demo --size 160x70").env("MESHLANE_SIMD", "baseline").output());
    for words in ["SIMD tier baseline", "weld", "normals", "tangents", "decal", "cook", "frame", "rays", "4 draw calls"]
    {
        assert!(text.contains(words), "{text}");
    }
    let drawn = read_image(folder.path().join("demo.png")).unwrap();
    let published = read_image(concat!(env!("CARGO_MANIFEST_DIR"), "/docs/images/demo.png")).unwrap();
    let errors = (0..160 * 70).map(|at| (at % 160, at / 160)).flat_map(|(x, y)| {
        let small = drawn.pixel(x, y).unwrap();
        let block: Vec<_> = (0..64).map(|at| published.pixel(x * 8 + at % 8, y * 8 + at / 8).unwrap()).collect();
        let mean = |channel: usize| block.iter().map(|pixel| f32::from(pixel[channel])).sum::<f32>() / 64.0;
        [0, 1, 2].map(|channel| (f32::from(small[channel]) - mean(channel)).abs())
    });
    let mean = errors.sum::<f32>() / (160.0 * 70.0 * 3.0);
    assert!(mean < 6.0, "docs/images/demo.png is off by {mean} a channel");
}

#[test]
fn without_a_driver_the_kernels_still_run_and_the_error_says_what_to_install() {
    let folder = tempfile::tempdir().unwrap();
    let nowhere = folder.path().join("no-driver.json");
    let mut demo = meshlane(folder.path(), "demo");
    let text = ended_with(1, demo.env("VK_ICD_FILENAMES", &nowhere).env("VK_DRIVER_FILES", &nowhere).output());
    assert!(text.contains("ns/triangle") && text.contains("apt install libvulkan1 mesa-vulkan-drivers"), "{text}");
}

#[test]
fn a_model_at_survey_coordinates_is_drawn_as_it_is_at_the_origin() {
    let folder = tempfile::tempdir().unwrap();
    let picture = |east: f64, north: f64| {
        let corners = [[0.0, 0.0], [1.1, 0.2], [0.3, 0.9]].map(|[x, y]| format!("v {} {} 0\n", east + x, north + y));
        std::fs::write(folder.path().join("site.obj"), corners.concat() + "f 1 2 3\n").unwrap();
        let arguments = format!("render site.obj -o out.png --size 64x64 --eye {},{},3", east + 0.2, north + 0.1);
        ended_with(0, meshlane(folder.path(), &arguments).output());
        read_image(folder.path().join("out.png")).unwrap()
    };
    let near = picture(0.0, 0.0);
    assert!(count(&near, BACKGROUND) < 3600 && differing(&near, &picture(500_000.123, 5_400_000.321)) < 8);
}
