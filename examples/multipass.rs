//! One scene is drawn to a texture, which a cube in a second scene uses.

mod support;

use meshlane::builder::{Cuboid, TorusKnot};
use meshlane::glam::{Mat4, Vec3, vec3};
use meshlane::render::{OutputFormat, Pass, RenderQueue, Renderer, View};
use meshlane::scene::{Camera, Color, Light, Material, Mesh, Scene, Texture};
use meshlane::units::{degrees, meters};

struct Scenes {
    knot: Scene,
    cube: Scene,
}

pub(crate) fn example() -> meshlane::Result<impl support::Draw> {
    let mut scenes = Scenes { knot: Scene::new(), cube: Scene::new() };
    (scenes.knot.background, scenes.cube.background) = (Some(Color::hex(0x0000ff)), Some(Color::BLACK));
    let knot = TorusKnot::new().tubular_segments(128).radial_segments(16).build()?;
    let knot = scenes.knot.add(Mesh::new(knot, Material::phong(Color::hex(0xffaa00))));
    scenes.knot.add(Light::directional(Color::WHITE, 1.0));
    let screen = Material::unlit(Color::WHITE).with_texture(Texture::from_output("color"));
    scenes.cube.add(Mesh::new(Cuboid::cube(meters(2.0)).build()?, screen));

    let lens = Camera::perspective(degrees(45.0), meters(0.1), meters(50.0));
    let [ahead, askew] = [Vec3::Z * 6.0, vec3(2.5, 2.0, 4.0)].map(|eye| lens.looking_at(eye, Vec3::ZERO));
    let first = Pass::scene(move |_, scenes: &mut Scenes| Some(View::new(&scenes.knot, &ahead)));
    let mut queue = RenderQueue::new();
    queue.push(first.with_output("color", OutputFormat::Srgb8).with_size(512, 512));
    queue.push(Pass::scene(move |_, scenes: &mut Scenes| Some(View::new(&scenes.cube, &askew))));
    Ok(move |renderer: &mut Renderer, _: &[_], seconds| {
        scenes.knot.node_mut(knot)?.matrix = Mat4::from_rotation_y(seconds);
        renderer.run(&mut queue, &mut scenes)
    })
}

fn main() -> std::process::ExitCode {
    support::show("Multipass", example())
}
