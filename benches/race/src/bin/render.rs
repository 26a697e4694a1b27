//! How the renderer's work on the CPU, its uploads and its memory grow with a scene.

use std::sync::Arc;
use std::time::Duration;

use meshlane::Result;
use meshlane::buffer::Attribute;
use meshlane::builder::{Plane, Sphere};
use meshlane::geometry::{Geometry, INSTANCE_MATRIX};
use meshlane::glam::{Mat4, Vec3, vec3};
use meshlane::render::{Renderer, RendererOptions, Stats};
use meshlane::scene::{Camera, Color, Image, Material, Mesh, Node, Scene, Texture};
use meshlane::units::meters;

const SIDE: u32 = 512;

/// Sees x and y from 0 to `SIDE`, so that a metre is a pixel.
fn camera() -> Camera {
    let zero = meters(0.0);
    let side = meters(SIDE as f32);
    Camera::orthographic(zero, side, side, zero, meters(-1.0), meters(1.0))
}

/// The middle of the pixel of this number.
fn cell(number: usize) -> Vec3 {
    vec3((number % SIDE as usize) as f32 + 0.5, (number / SIDE as usize) as f32 + 0.5, 0.0)
}

fn textured() -> Result<Material> {
    Ok(Material::unlit(Color::WHITE).with_texture(Texture::new(Image::from_fn(64, 64, |_, _| [255; 4])?)))
}

fn covered_pixels(renderer: &mut Renderer) -> Result<usize> {
    Ok(renderer.read_screen()?.pixels().chunks(4).filter(|pixel| pixel[3] != 0).count())
}

/// The counters of the first frame, and of the quickest of many more in which nothing changes.
fn first_and_steady(renderer: &mut Renderer, scene: &Scene, pixels: usize) -> Result<[Stats; 2]> {
    let mut frames = Vec::new();
    for _ in 0..30 {
        renderer.render(scene, &camera())?;
        renderer.wait()?;
        frames.push(renderer.stats());
    }
    assert_eq!(covered_pixels(renderer)?, pixels);
    assert!(frames[1..].iter().all(|frame| frame.uploaded_bytes == 0));
    Ok([frames[0], *frames[1..].iter().min_by_key(|frame| frame.record_time).expect("there are frames")])
}

fn micros(time: Duration) -> f64 {
    time.as_secs_f64() * 1e6
}

fn instances(renderer: &mut Renderer) -> Result<()> {
    println!(
        "| Instances | Draw calls | First frame uploads (bytes) | Later frames upload | CPU time to record (µs) |"
    );
    println!("| ---: | ---: | ---: | ---: | ---: |");
    for count in [100, 1_000, 10_000, 100_000] {
        let matrices: Vec<f32> = (0..count).flat_map(|at| Mat4::from_translation(cell(at)).to_cols_array()).collect();
        let mut squares = Plane::new().build()?;
        let mut scene = Scene::new();
        squares.set_attribute(INSTANCE_MATRIX, Attribute::from_packed(&matrices, 16)?.per_instance(1)?);
        scene.add(Mesh::new(squares, textured()?));
        let [first, Stats { draws, uploaded_bytes, record_time, .. }] = first_and_steady(renderer, &scene, count)?;
        assert_eq!(draws, 1);
        println!("| {count} | {draws} | {} | {uploaded_bytes} | {:.1} |", first.uploaded_bytes, micros(record_time));
    }
    Ok(())
}

fn objects(renderer: &mut Renderer) -> Result<()> {
    println!("| Objects, half out of view | One geometry (µs) | ns an object | A geometry each (µs) | ns an object |");
    println!("| ---: | ---: | ---: | ---: | ---: |");
    let square = Arc::new(Plane::new().build()?);
    let material = Arc::new(textured()?);
    for count in [1_250, 2_500, 5_000, 10_000, 20_000] {
        print!("| {count} |");
        for shares in [true, false] {
            let mut scene = Scene::new();
            for at in 0..count {
                let geometry = if shares { square.clone() } else { Arc::new(Geometry::clone(&square)) };
                let place = cell(at / 2) - Vec3::Y * 1e3 * (at % 2) as f32;
                scene.add(Node::from(Mesh::new(geometry, material.clone())).at(place));
            }
            renderer.collect_resources(0);
            let [_, steady] = first_and_steady(renderer, &scene, count / 2)?;
            assert_eq!([steady.draws, steady.culled], [count as u64 / 2; 2]);
            let time = micros(steady.record_time);
            print!(" {time:.0} | {:.0} |", time * 1e3 / count as f64);
        }
        println!();
    }
    Ok(())
}

fn rebuilds(renderer: &mut Renderer) -> Result<()> {
    println!("| Live GPU bytes after rebuild | 10 | 100 | 1000 |");
    println!("| --- | ---: | ---: | ---: |");
    renderer.collect_resources(0);
    let mut live = Vec::new();
    for rebuild in 1..=1000 {
        let mut scene = Scene::new();
        scene.add(Node::from(Mesh::new(Sphere::new().build()?, textured()?)).at(cell(5000)));
        renderer.render(&scene, &camera())?;
        if [10, 100, 1000].contains(&rebuild) {
            assert!(covered_pixels(renderer)? > 0);
            live.push(renderer.stats().live_bytes);
        }
    }
    assert_eq!(live[0], live[2]);
    println!("| A sphere and its texture | {} | {} | {} |", live[0], live[1], live[2]);
    Ok(())
}

fn main() -> Result<()> {
    let options = RendererOptions::default().samples(1);
    let renderer = &mut Renderer::with_options(SIDE, SIDE, &options)?;
    println!("{}", renderer.device_name());
    for table in [instances, objects, rebuilds] {
        println!();
        table(renderer)?;
    }
    Ok(())
}
