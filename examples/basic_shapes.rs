//! A point, a line, a triangle, a circle, a quad and a cube.

mod support;

use meshlane::buffer::Attribute;
use meshlane::builder::{Circle, Cuboid, Plane};
use meshlane::geometry::{Geometry, POSITION, Primitive};
use meshlane::glam::{Vec3, vec3};
use meshlane::math::{Side, euler_xyz};
use meshlane::render::Renderer;
use meshlane::scene::{Camera, Color, Light, Material, Mesh, Node, Scene};
use meshlane::units::{degrees, meters};

fn drawing(primitive: Primitive, positions: &[f32]) -> meshlane::Result<Geometry> {
    let mut geometry = Geometry::new();
    geometry.set_primitive(primitive);
    geometry.set_attribute(POSITION, Attribute::from_packed(positions, 3)?);
    Ok(geometry)
}

pub(crate) fn example() -> meshlane::Result<impl support::Draw> {
    let flat = |color| Material::unlit(Color::hex(color)).with_side(Side::Both);
    let mut dot = flat(0xff0000);
    (dot.point_size, dot.point_attenuation) = (24.0, false);
    let corners = [-1.0, -1.0, 0.0, 1.0, -1.0, 0.0, 0.0, 1.0, 0.0];
    let shapes = [
        Mesh::new(drawing(Primitive::Points, &[0.0; 3])?, dot),
        Mesh::new(drawing(Primitive::LineStrip, &[-1.0, -1.0, 0.0, 1.0, 1.0, 0.0])?, flat(0xffffff)),
        Mesh::new(drawing(Primitive::Triangles, &corners)?, flat(0x00ff00)),
        Mesh::new(Circle::new().segments(10).build()?, flat(0x0000ff)),
        Mesh::new(Plane::new().width(meters(2.0)).height(meters(2.0)).build()?, flat(0xffff00)),
    ];

    let mut scene = Scene::new();
    scene.background = Some(Color::BLACK);
    for (at, shape) in shapes.into_iter().enumerate() {
        scene.add(Node::from(shape).at(vec3((at % 3) as f32 * 3.0 - 3.0, if at < 3 { 2.0 } else { -2.0 }, 0.0)));
    }
    let cube = Mesh::new(Cuboid::cube(meters(1.5)).build()?, Material::phong(Color::hex(0xff00ff)));
    let tilt = euler_xyz(degrees(30.0), degrees(35.0), degrees(0.0));
    scene.add(Node::from(cube).at(vec3(3.0, -2.0, 0.0)).rotated(tilt));
    scene.add(Node::from(Light::directional(Color::WHITE, 1.0)).looking_at(vec3(0.3, 0.5, 1.0), Vec3::ZERO));
    let half = meters(5.0);
    let camera = Camera::orthographic(-half, half, half, -half, -half, half);
    Ok(move |renderer: &mut Renderer, _: &[_], _| renderer.render(&scene, &camera))
}

fn main() -> std::process::ExitCode {
    support::show("Shapes", example())
}
