//! `meshlane planet`.

use std::path::Path;
use std::process::Command;

use meshlane::geometry::{NORMAL, POSITION};
use meshlane::glam::Vec3;
use meshlane::io::{Model, read_image, write_png};
use meshlane::scene::Image;

/// The exit code and the messages.
fn run(folder: &Path, words: &str) -> (Option<i32>, String) {
    let mut command = Command::new(env!("CARGO_BIN_EXE_meshlane"));
    let output = command.current_dir(folder).arg("planet").args(words.split(' ')).output().unwrap();
    (output.status.code(), String::from_utf8(output.stderr).unwrap())
}

/// The number of triangles, and the greatest distance from the centre.
fn written(folder: &Path, words: &str) -> (usize, f32) {
    let (code, message) = run(folder, &format!("{words} --resolution 1 -o out.glb"));
    assert_eq!(code, Some(0), "{message}");
    let geometry = Model::read(folder.join("out.glb")).unwrap().to_geometry().unwrap().0;
    let positions = geometry.attribute(POSITION).unwrap().to_packed();
    (geometry.triangle_count(), positions.chunks(3).map(|xyz| Vec3::from_slice(xyz).length()).fold(0.0, f32::max))
}

fn six(name: &str) -> String {
    format!("--heightmaps {}", [name; 6].join(" "))
}

#[test]
fn the_mesh_is_the_visible_chunks_over_noise_or_images() {
    let folder = tempfile::tempdir().unwrap();
    let folder = folder.path();
    let (triangles, peak) = written(folder, "--camera 0,0,600");
    assert!(triangles == 4140 && (510.0..=600.0).contains(&peak), "{triangles}, {peak}");
    assert_eq!(written(folder, "--camera 0,0,-0.6km --culling").0, 3820);

    write_png(folder.join("8.png"), &Image::from_fn(2, 2, |_, _| [51, 0, 0, 255]).unwrap()).unwrap();
    image::ImageBuffer::from_pixel(3, 3, image::Luma([100_u16])).save(folder.join("16.png")).unwrap();
    for (name, expected) in [("8.png", 30.0), ("16.png", 10.0 + 100.0 * 100.0 / 65535.0)] {
        let (triangles, peak) = written(folder, &format!("--camera -9km,0,0 --radius 10 {}", six(name)));
        assert!(triangles == 60 && (peak - expected).abs() < 1e-4, "{name}: {triangles}, {peak}");
    }
}

#[test]
fn normals_follow_the_terrain_unless_told_not_to() {
    let folder = tempfile::tempdir().unwrap();
    let greatest_tilt = |words: &str| {
        written(folder.path(), &format!("--camera 0,0,600{words}"));
        let geometry = Model::read(folder.path().join("out.glb")).unwrap().to_geometry().unwrap().0;
        let [positions, normals] = [POSITION, NORMAL].map(|name| geometry.attribute(name).unwrap().to_packed());
        let tilt = |(position, normal)| Vec3::from_slice(position).angle_between(Vec3::from_slice(normal));
        positions.chunks(3).zip(normals.chunks(3)).map(tilt).fold(0.0, f32::max)
    };
    assert!(greatest_tilt("") > 0.2 && greatest_tilt(" --terrain-normals") > 0.2);
    assert!(greatest_tilt(" --terrain-normals=false") < 0.01);
}

#[test]
fn the_picture_shows_sea_and_land_in_space() {
    let folder = tempfile::tempdir().unwrap();
    let (code, message) = run(folder.path(), "--camera 0,0,1500 --resolution 2 --size 96x64 -o out.PNG");
    assert_eq!(code, Some(0), "{message}");
    let picture = read_image(folder.path().join("out.PNG")).unwrap();
    let brightest_in = |channel: usize| {
        let is_it = |pixel: &&[u8]| pixel[channel] > 70 && pixel[..3].iter().max() == Some(&pixel[channel]);
        picture.pixels().chunks(4).filter(is_it).count()
    };
    assert!(brightest_in(1) > 50 && brightest_in(2) > 50 && picture.pixel(0, 0).unwrap()[2] < 40);
}

#[test]
fn bad_input_is_named_and_leaves_no_file() {
    let folder = tempfile::tempdir().unwrap();
    write_png(folder.path().join("wide.png"), &Image::from_fn(2, 1, |_, _| [0; 4]).unwrap()).unwrap();
    for (words, code, cause) in [
        ("--camera 0,0,NaN -o out.obj", 2, "not a length"),
        ("--camera 0,0,600 --heightmaps wide.png -o out.obj", 2, "6 values"),
        ("--camera 0,0,600 --resolution 0 -o out.obj", 1, "resolution is 0"),
        // These are refused before any map is read or made.
        (&format!("--camera 0,0,600 --resolution 1025 -o out.obj {}", six("absent.png")), 1, "the limit is 1024"),
        (&format!("--camera 0,0,600 --resolution 1024 -o out.obj {}", six("absent.png")), 1, "visible chunks"),
        (&format!("--camera 0,0,400 -o out.png {}", six("absent.png")), 1, "inside the planet"),
        ("--camera 0,0,600 --radius -1 -o out.obj", 1, "radius is -1"),
        ("--camera 0,0,600 -o out.txt", 1, "out.txt"),
        ("--camera 0,0,400 --resolution 1 -o out.png", 1, "inside the planet"),
        (&format!("--camera 0,0,600 -o out.obj {}", six("wide.png")), 1, "wide.png: the image is 2 x 1"),
    ] {
        let (found, message) = run(folder.path(), words);
        assert!(found == Some(code) && message.contains(cause), "{words}: {found:?} {message}");
    }
    assert_eq!(std::fs::read_dir(folder.path()).unwrap().count(), 1);
}
