//! One triangle.

mod support;

use meshlane::buffer::Attribute;
use meshlane::geometry::{Geometry, POSITION};
use meshlane::render::Renderer;
use meshlane::scene::{Camera, Color, Material, Mesh, Scene};
use meshlane::units::meters;

pub(crate) fn example() -> meshlane::Result<impl support::Draw> {
    let mut triangle = Geometry::new();
    let corners = [-1.0f32, -1.0, 0.0, 1.0, -1.0, 0.0, 0.0, 1.0, 0.0];
    triangle.set_attribute(POSITION, Attribute::from_packed(&corners, 3)?);

    let mut scene = Scene::new();
    scene.background = Some(Color::BLACK);
    scene.add(Mesh::new(triangle, Material::unlit("#ff8800".parse()?)));
    let one = meters(1.0);
    let camera = Camera::orthographic(-one, one, one, -one, -one, one);
    Ok(move |renderer: &mut Renderer, _: &[_], _| renderer.render(&scene, &camera))
}

fn main() -> std::process::ExitCode {
    support::show("Triangle", example())
}
