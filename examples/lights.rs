//! Ambient, directional, point and spot lights. The keys 1 to 4 switch them on and off.

mod support;

use meshlane::builder::{Plane, Sphere};
use meshlane::glam::{Vec3, vec3};
use meshlane::math::{euler_xyz, rotation_x};
use meshlane::render::Renderer;
use meshlane::scene::{Camera, Color, Light, Material, Mesh, Node, Scene};
use meshlane::units::{degrees, meters, radians};
use meshlane::window::{Event, Key};

pub(crate) fn example() -> meshlane::Result<impl support::Draw> {
    let mut scene = Scene::new();
    scene.background = Some(Color::BLACK);
    let floor = Mesh::new(Plane::new().width(meters(6.0)).height(meters(6.0)).build()?, Material::default());
    scene.add(Node::from(floor).rotated(rotation_x(degrees(-90.0))));
    let ball = Mesh::new(Sphere::new().radius(meters(0.5)).build()?, Material::default());
    scene.add(Node::from(ball).at(Vec3::Y * 0.5));

    let slant = euler_xyz(radians(-1.3), radians(-1.2), radians(0.0));
    let lights = [
        Node::from(Light::ambient("#ffffff".parse()?, 0.03)),
        Node::from(Light::directional("#ff0000".parse()?, 0.5)).rotated(slant),
        Node::from(Light::point("#0000ff".parse()?, 0.5)).at(vec3(0.0, 1.0, 1.0)),
        Node::from(Light::spot("#ffffff".parse()?, 0.5)).at(Vec3::Y * 1.5).rotated(rotation_x(degrees(-90.0))),
    ];
    let lights = lights.map(|light| scene.add(light));
    let camera = Camera::perspective(degrees(50.0), meters(0.1), meters(50.0));
    let camera = camera.looking_at(vec3(0.0, 3.0, 4.0), Vec3::ZERO);
    Ok(move |renderer: &mut Renderer, events: &[Event], _| {
        for (key, light) in ('1'..).zip(lights) {
            scene.node_mut(light)?.visible ^= events.contains(&Event::KeyDown(Key::Character(key)));
        }
        renderer.render(&scene, &camera)
    })
}

fn main() -> std::process::ExitCode {
    support::show("Lights: press 1, 2, 3 or 4", example())
}
