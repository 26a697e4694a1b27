//! 2,000 round sprites in one draw call, placed by a per-instance offset.

mod support;

use meshlane::buffer::Attribute;
use meshlane::geometry::{Geometry, OFFSET, POSITION};
use meshlane::glam::{Mat4, Vec2, Vec3, vec3};
use meshlane::render::Renderer;
use meshlane::scene::{Camera, Color, Material, Mesh, Scene, Sprite, SpriteSpace};
use meshlane::units::{degrees, meters};

const COUNT: usize = 2000;

pub(crate) fn example() -> meshlane::Result<impl support::Draw> {
    // A sunflower's spiral.
    let place = |at: usize| (Vec2::from_angle(at as f32 * 2.399_963) * (at as f32 / COUNT as f32).sqrt()).extend(0.0);
    let offsets: Vec<f32> = (0..COUNT).flat_map(|at| place(at).to_array()).collect();
    let mut seeds = Geometry::new();
    seeds.set_attribute(POSITION, Attribute::from_packed(&[0.0f32; 3], 3)?);
    seeds.set_attribute(OFFSET, Attribute::from_packed(&offsets, 3)?.per_instance(1)?);

    let mut sprite = Sprite::new(Vec2::splat(8.0), SpriteSpace::Screen);
    sprite.circles = true;
    let mut material = Material::unlit(Color::hex(0xffcc00));
    material.sprite = Some(sprite);
    let mut scene = Scene::new();
    scene.background = Some(Color::BLACK);
    let seeds = scene.add(Mesh::new(seeds, material));
    let camera =
        Camera::perspective(degrees(45.0), meters(0.1), meters(10.0)).looking_at(vec3(0.0, 0.0, 2.8), Vec3::ZERO);
    Ok(move |renderer: &mut Renderer, _: &[_], seconds: f32| {
        scene.node_mut(seeds)?.matrix = Mat4::from_rotation_y(seconds * 0.5);
        renderer.render(&scene, &camera)
    })
}

fn main() -> std::process::ExitCode {
    support::show("Instanced sprites", example())
}
