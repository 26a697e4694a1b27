//! 900 cubes in one draw call. Each frame writes their matrices, and uploads nothing else.

mod support;

use meshlane::buffer::{Attribute, Format, Stream};
use meshlane::builder::Cuboid;
use meshlane::geometry::{COLOR, INSTANCE_MATRIX};
use meshlane::glam::{Mat4, Quat, Vec3, vec3};
use meshlane::render::Renderer;
use meshlane::scene::{Camera, Color, Light, Material, Mesh, Node, Scene};
use meshlane::units::{degrees, meters};

const SIDE: usize = 30;

/// Across and along the grid, each 0 to 1.
fn cells() -> impl Iterator<Item = (f32, f32)> {
    (0..SIDE * SIDE).map(|at| ((at % SIDE) as f32 / (SIDE - 1) as f32, (at / SIDE) as f32 / (SIDE - 1) as f32))
}

pub(crate) fn example() -> meshlane::Result<impl support::Draw> {
    let mut cubes = Cuboid::cube(meters(0.5)).build()?;
    let colors: Vec<f32> = cells().flat_map(|(u, v)| [u, v * 0.5, 1.0 - u]).collect();
    cubes.set_attribute(COLOR, Attribute::from_packed(&colors, 3)?.per_instance(1)?);
    let mut matrices = Attribute::zeroed(SIDE * SIDE, 16, Format::F32)?.per_instance(1)?;
    matrices.set_dynamic(true);
    cubes.set_attribute(INSTANCE_MATRIX, matrices);

    let mut scene = Scene::new();
    let mut material = Material::default();
    (scene.background, material.vertex_colors) = (Some(Color::BLACK), true);
    let cubes = scene.add(Mesh::new(cubes, material));
    scene.add(Light::ambient(Color::WHITE, 0.15));
    scene.add(Node::from(Light::directional(Color::WHITE, 1.0)).looking_at(vec3(0.4, 1.0, 0.6), Vec3::ZERO));
    let camera = Camera::perspective(degrees(50.0), meters(0.1), meters(100.0));
    let camera = camera.looking_at(vec3(0.0, 22.0, 20.0), Vec3::Z);
    Ok(move |renderer: &mut Renderer, _: &[_], seconds: f32| {
        let matrix = |(u, v): (f32, f32)| {
            let phase = (u - 0.5).hypot(v - 0.5) * 16.0 - seconds * 2.0;
            let place = vec3(u * 20.0 - 10.0, phase.sin(), v * 20.0 - 10.0);
            Mat4::from_rotation_translation(Quat::from_rotation_y(phase), place).to_cols_array()
        };
        let values: Vec<f32> = cells().flat_map(matrix).collect();
        let matrices = scene.mesh_mut(cubes)?.geometry_mut().attribute_mut(INSTANCE_MATRIX).expect("it was set above");
        matrices.copy_from(Stream::packed(&values, 16)?)?;
        renderer.render(&scene, &camera)
    })
}

fn main() -> std::process::ExitCode {
    support::show("Instancing", example())
}
