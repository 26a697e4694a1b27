//! The demo's scene.

use meshlane::buffer::Attribute;
use meshlane::builder::Plane;
use meshlane::geometry::{COLOR, Geometry, INSTANCE_MATRIX};
use meshlane::glam::{Mat4, Vec3, vec3};
use meshlane::math::{rotation_x, rotation_y};
use meshlane::scene::{Camera, Color, Falloff, Light, Material, Mesh, Node, PolygonOffset, Scene};
use meshlane::units::{degrees, meters};
use meshlane::{Context, Result};

use super::paint;

const ROWS: usize = 9;
const COLUMNS: usize = 13;
pub const COUNT: usize = ROWS * COLUMNS;

const GLAZES: [u32; 7] = [0xe4572e, 0x17a2a8, 0xf2b134, 0x3a6ee8, 0xd9447f, 0x58b368, 0x8a5fe0];

/// Staggered rows, nearest first, of vases that each face a little differently.
fn place(number: usize) -> Mat4 {
    let row = number / COLUMNS;
    let column = number % COLUMNS;
    let across = column as f32 - (COLUMNS / 2) as f32 + (row % 2) as f32 * 0.5;
    let turn = degrees((number * 37 % 11) as f32 * 6.0 - 30.0);
    Mat4::from_rotation_translation(rotation_y(turn), vec3(across * 1.5, 0.0, row as f32 * -1.55))
}

fn in_every_place(mut geometry: Geometry) -> Result<Geometry> {
    let matrices: Vec<f32> = (0..COUNT).flat_map(|number| place(number).to_cols_array()).collect();
    geometry.set_attribute(INSTANCE_MATRIX, Attribute::from_packed(&matrices, 16)?.per_instance(1)?);
    Ok(geometry)
}

fn on_the_ground(side: f32, center: Vec3) -> Result<Geometry> {
    let mut square = Plane::new().width(meters(side)).height(meters(side)).build()?;
    square.transform(&mut Context::new(), &Mat4::from_rotation_translation(rotation_x(degrees(-90.0)), center))?;
    Ok(square)
}

/// Instances of a vase with its decal, on a lit floor.
pub fn of(vase: Geometry, decal: Geometry) -> Result<(Scene, Camera)> {
    let mut scene = Scene::new();
    scene.background = Some(Color::hex(0x0b0e16));

    let mut vases = in_every_place(vase)?;
    let glaze_of = |number: usize| Color::hex(GLAZES[(number + number / COLUMNS * 4 + 1) % GLAZES.len()]).to_array();
    let colors: Vec<f32> = (0..COUNT).flat_map(glaze_of).collect();
    vases.set_attribute(COLOR, Attribute::from_packed(&colors, 3)?.per_instance(1)?);
    let mut glaze = Material::default();
    (glaze.vertex_colors, glaze.normal_map) = (true, Some(paint::flutes()?));
    (glaze.specular, glaze.shininess) = (Color::linear(0.5, 0.5, 0.5), 90.0);
    scene.add(Mesh::new(vases, glaze));

    let mut label = Material::default().with_texture(paint::emblem()?);
    (label.transparent, label.polygon_offset) = (true, Some(PolygonOffset::DECAL));
    scene.add(Mesh::new(in_every_place(decal)?, label));

    let mut floor = Material::phong(Color::hex(0x6a7389));
    floor.specular = Color::BLACK;
    scene.add(Mesh::new(on_the_ground(200.0, Vec3::ZERO)?, floor));
    let mut shade = Material::unlit(Color::WHITE).with_texture(paint::shadow()?);
    (shade.transparent, shade.depth_write) = (true, false);
    scene.add(Mesh::new(in_every_place(on_the_ground(1.05, vec3(0.05, 0.002, -0.02))?)?, shade));

    scene.add(Light::ambient(Color::hex(0xa8bcff), 0.035));
    let lamps = [
        (0xfff1dc, 2.3, vec3(-2.4, 3.6, 3.0)),
        (0xbcd4ff, 0.7, vec3(4.0, 1.6, 2.2)),
        (0x9db8ff, 0.6, vec3(2.5, 3.2, -4.5)),
    ];
    for (color, intensity, position) in lamps {
        let mut lamp = Light::point(Color::hex(color), intensity);
        lamp.falloff = Falloff::new(1.0, 0.0, 0.045);
        scene.add(Node::from(lamp).at(position));
    }
    let camera = Camera::perspective(degrees(28.0), meters(0.5), meters(200.0));
    Ok((scene, camera.looking_at(vec3(0.9, 2.15, 4.3), vec3(0.1, 0.62, -1.1))))
}
