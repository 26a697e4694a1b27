//! Click a ball to paint it, and to print its id.

mod support;

use std::sync::Arc;

use meshlane::builder::Sphere;
use meshlane::glam::{Vec3, vec3};
use meshlane::render::Renderer;
use meshlane::scene::{Camera, Color, Light, Material, Mesh, Node, Scene};
use meshlane::units::{degrees, meters};
use meshlane::window::Event;

pub(crate) fn example() -> meshlane::Result<impl support::Draw> {
    let mut scene = Scene::new();
    scene.background = Some(Color::BLACK);
    scene.add(Light::directional(Color::WHITE, 1.0));
    let ball = Arc::new(Sphere::new().radius(meters(0.4)).build()?);
    for id in 0..9 {
        let mesh = Mesh::new(ball.clone(), Material::default()).with_pick_id(id);
        scene.add(Node::from(mesh).at(vec3((id % 3) as f32 - 1.0, 1.0 - (id / 3) as f32, 0.0)));
    }
    let camera = Camera::perspective(degrees(40.0), meters(0.125), meters(128.0)).looking_at(Vec3::Z * 5.0, Vec3::ZERO);
    Ok(move |renderer: &mut Renderer, events: &[Event], _| {
        for event in events {
            if let Event::Click { pixel, .. } = *event
                && let Some(pick) = renderer.pick(&scene, &camera, pixel)?
            {
                println!("ball {}", pick.id);
                scene.mesh_mut(pick.node)?.materials = Material::phong(Color::hex(0xff0000)).into();
            }
        }
        renderer.render(&scene, &camera)
    })
}

fn main() -> std::process::ExitCode {
    support::show("Picking: click a ball", example())
}
