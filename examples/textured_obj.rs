//! An OBJ model with the texture that its material names. Drag to orbit, and turn the wheel to zoom.

mod support;

use meshlane::glam::{Vec3, vec3};
use meshlane::io::Model;
use meshlane::render::Renderer;
use meshlane::scene::{Camera, Color, Light, Node};
use meshlane::units::degrees;
use meshlane::window::{Event, Orbit};

pub(crate) fn example() -> meshlane::Result<impl support::Draw> {
    let (mut scene, _warnings) =
        Model::read(concat!(env!("CARGO_MANIFEST_DIR"), "/examples/assets/house.obj"))?.to_scene()?;
    scene.background = Some(Color::hex(0x87b5e0));
    scene.add(Light::ambient(Color::WHITE, 0.3));
    scene.add(Node::from(Light::directional(Color::WHITE, 0.8)).looking_at(vec3(0.4, 0.8, 1.0), Vec3::ZERO));

    let bounds = scene.bounds(&meshlane::Context::new())?;
    let camera = Camera::framing(&bounds, vec3(-0.7, -0.4, -1.0), degrees(35.0), 1.0)?;
    let mut orbit = Orbit::new(camera, bounds.center());
    Ok(move |renderer: &mut Renderer, events: &[Event], _| {
        for event in events {
            orbit.handle(event, renderer.size());
        }
        renderer.render(&scene, &orbit.camera())
    })
}

fn main() -> std::process::ExitCode {
    support::show("Textured OBJ", example())
}
