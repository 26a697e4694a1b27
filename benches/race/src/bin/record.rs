//! Prints the CPU's time, in nanoseconds, to record an unchanged frame of 20,000 meshes with a geometry each,
//! and to remove sibling nodes.
//!
//! `released.sh` also builds it against the last release, so it uses only what that has.

use std::sync::Arc;
use std::time::Instant;

use meshlane::Result;
use meshlane::buffer::Attribute;
use meshlane::geometry::{Geometry, NORMAL, POSITION, UV};
use meshlane::glam::vec3;
use meshlane::render::{Renderer, RendererOptions};
use meshlane::scene::{Camera, Color, Image, Material, Mesh, Node, Scene, Texture};
use meshlane::units::meters;

const COUNT: usize = 20_000;
const SIDE: usize = 256;

/// Covers the middle of one pixel.
fn square() -> Result<Geometry> {
    let mut square = Geometry::new();
    let corners = [[0.0_f32, 0.0], [1.0, 0.0], [1.0, 1.0], [0.0, 1.0]];
    square.set_attribute(POSITION, Attribute::from_packed(corners.map(|[x, y]| [x, y, 0.0]).as_flattened(), 3)?);
    square.set_attribute(NORMAL, Attribute::from_packed([[0.0_f32, 0.0, 1.0]; 4].as_flattened(), 3)?);
    square.set_attribute(UV, Attribute::from_packed(corners.as_flattened(), 2)?);
    square.set_index(vec![0_u16, 1, 2, 0, 2, 3]);
    Ok(square)
}

/// The meshes take the materials in turn, and every `step`th one is in view.
fn race(name: &str, materials: &[Arc<Material>], step: usize) -> Result<()> {
    let mut scene = Scene::new();
    for (at, material) in (0..COUNT).zip(materials.iter().cycle()) {
        let place = vec3((at % SIDE) as f32, (at / SIDE) as f32, if at % step == 0 { 0.0 } else { 9.0 });
        scene.add(Node::from(Mesh::new(square()?, material.clone())).at(place));
    }
    let (zero, side, mut options) = (meters(0.0), meters(SIDE as f32), RendererOptions::default());
    let camera = Camera::orthographic(zero, side, side, zero, meters(-1.0), meters(1.0));
    options.samples = 1;
    let (mut renderer, mut best) = (Renderer::with_options(SIDE as u32, SIDE as u32, &options)?, u128::MAX);
    for _ in 0..8 {
        renderer.render(&scene, &camera)?;
        renderer.wait()?;
        best = best.min(renderer.stats().record_time.as_nanos());
    }
    let screen = renderer.read_screen()?;
    for at in 0..COUNT {
        let red = materials[at % materials.len()].color.to_srgb()[0] * 255.0;
        let [found, _, _, alpha] = screen.pixel((at % SIDE) as u32, (SIDE - 1 - at / SIDE) as u32).expect("it fits");
        assert!(if at % step == 0 { alpha == 255 && (f32::from(found) - red).abs() < 1.5 } else { alpha == 0 });
    }
    println!("{name}\t{best}");
    Ok(())
}

/// In a scattered order.
fn remove_siblings(count: usize) -> Result<()> {
    let mut scene = Scene::new();
    let nodes = Vec::from_iter((0..count).map(|_| scene.add(Node::default())));
    let start = Instant::now();
    (0..count).try_for_each(|at| scene.remove(nodes[at * 7919 % count]).map(drop))?;
    println!("Removing {count} siblings\t{}", start.elapsed().as_nanos());
    assert!(scene.roots().is_empty());
    Ok(())
}

fn main() -> Result<()> {
    [5_000, 50_000].into_iter().try_for_each(remove_siblings)?;
    let plain = |at: usize| Material::unlit(Color::hex((at as u32 % 256) << 16));
    let textured = |at| Ok(Arc::new(plain(at).with_texture(Texture::new(Image::from_fn(8, 8, |_, _| [255; 4])?))));
    race("One material, half in view", &[textured(200)?], 2)?;
    race("One material", &[textured(200)?], 1)?;
    race("A colour each", &Vec::from_iter((0..COUNT).map(|at| Arc::new(plain(at)))), 1)?;
    race("16 textures in turn", &(0..16).map(|at| textured(at * 16)).collect::<Result<Vec<_>>>()?, 1)
}
