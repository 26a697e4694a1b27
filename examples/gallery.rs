//! Draws every builder to one picture: `make gallery`, or `cargo run --example gallery -- FONT OUT.png`.

use meshlane::builder::*;
use meshlane::curve::{CatmullRom, Font, Path, Shape};
use meshlane::geometry::{EdgeOptions, Geometry};
use meshlane::glam::{DVec2, Mat4, Vec3, dvec3, vec2, vec3};
use meshlane::io::{read_font, write_png};
use meshlane::math::Side;
use meshlane::render::Renderer;
use meshlane::scene::{Camera, Color, Light, Material, Mesh, Node, Scene};
use meshlane::units::{degrees, meters};
use meshlane::{Context, Result};

const COLUMNS: usize = 6;
const CELL_PIXELS: u32 = 200;
const COLORS: [u32; 5] = [0xe8835a, 0xe9c46a, 0x6fbf8f, 0x62a8e0, 0xb18be0];

fn star() -> Shape {
    let corners = |count: u32, radii: [f64; 2]| {
        let turn = move |corner| f64::from(corner) / f64::from(count) * std::f64::consts::TAU;
        Path::polygon((0..count).map(|corner| DVec2::from_angle(turn(corner)).perp() * radii[corner as usize % 2]))
    };
    Shape::new(corners(10, [1.0, 0.5])).with_hole(corners(24, [0.25; 2]))
}

fn exhibits(font: &Font) -> Result<Vec<(&'static str, Geometry)>> {
    let context = &mut Context::new();
    let lines = &EdgeOptions::default();
    let vase = [(0.0, 0.0), (0.4, 0.0), (0.7, 0.4), (0.7, 0.8), (0.25, 1.4), (0.25, 1.7), (0.45, 2.0)];
    let coil = CatmullRom::new((0..20).map(f64::from).map(|turn| dvec3(turn.cos(), turn * 0.12, turn.sin())))?;
    let cloud = (0..30_u8).map(f32::from).map(|at| vec3((at * 2.4).sin(), (at * 0.9).cos(), (at * 4.1).sin()));
    let bevelled = Extrude::new().depth(meters(0.2)).bevel_enabled(true).bevel_thickness(meters(0.08));
    Ok(vec![
        ("box", Cuboid::new().build()?),
        ("rounded_box", RoundedBox::new().segments(4).radius(meters(0.2)).build()?),
        ("plane", Plane::new().build()?),
        ("circle", Circle::new().theta_length(degrees(300.0)).build()?),
        ("ring", Ring::new().build()?),
        ("sphere", Sphere::new().build()?),
        ("cylinder", Cylinder::new().radius_top(meters(0.7)).height(meters(2.0)).build()?),
        ("cone", Cone::new().height(meters(2.0)).build()?),
        ("capsule", Capsule::new().height(meters(2.0)).cap_segments(8).radial_segments(32).build()?),
        ("torus", Torus::new().radial_segments(24).build()?),
        ("torus_knot", TorusKnot::new().tube(meters(0.3)).tubular_segments(160).radial_segments(24).build()?),
        ("lathe", Lathe::new().points(vase.map(|(x, y)| vec2(x, y)).to_vec()).segments(32).build()?),
        ("tetrahedron", Polyhedron::tetrahedron().build()?),
        ("octahedron", Polyhedron::octahedron().build()?),
        ("icosahedron", Polyhedron::icosahedron().build()?),
        ("dodecahedron", Polyhedron::dodecahedron().build()?),
        ("tube", Tube::new().radius(meters(0.2)).tubular_segments(160).radial_segments(16).build(&coil)?),
        ("parametric", Parametric::new().slices(48).stacks(64).build(surfaces::klein)?),
        ("shape", ShapeGeometry::new().build(star())?),
        ("extrude", bevelled.bevel_size(meters(0.06)).build(star())?),
        ("text", Text::new().depth(meters(20.0)).build("Ag", font)?),
        ("convex", ConvexHull::new(&Vec::from_iter(cloud))?.to_geometry()?),
        ("edges", Polyhedron::dodecahedron().build()?.edges(context, lines)?),
        ("wireframe", Sphere::new().width_segments(10).height_segments(6).build()?.wireframe(context, lines)?),
    ])
}

fn main() -> Result<()> {
    let [_, font, output] = &Vec::from_iter(std::env::args_os())[..] else {
        eprintln!("usage: gallery FONT OUT.png");
        std::process::exit(2);
    };
    let font = read_font(font)?;
    let exhibits = exhibits(&font)?;
    let rows = exhibits.len().div_ceil(COLUMNS);

    let mut scene = Scene::new();
    scene.background = Some(Color::hex(0x22262f));
    scene.add(Light::ambient(Color::WHITE, 0.15));
    scene.add(Node::from(Light::directional(Color::WHITE, 0.9)).looking_at(vec3(-0.6, 0.8, 1.0), Vec3::ZERO));
    for (number, (name, mut geometry)) in exhibits.into_iter().enumerate() {
        let cell = vec3((number % COLUMNS) as f32 + 0.5, -((number / COLUMNS) as f32) - 0.43, 0.0);
        geometry.center()?;
        let scale = Mat4::from_scale(Vec3::splat(0.37 / geometry.bounding_sphere()?.radius));
        let matrix = Mat4::from_translation(cell) * Mat4::from_rotation_x(0.4) * Mat4::from_rotation_y(-0.45) * scale;
        let shaded = if geometry.triangle_count() > 0 { Material::phong } else { Material::unlit };
        let material = shaded(Color::hex(COLORS[number % COLORS.len()])).with_side(Side::Both);
        scene.add(Node::from(Mesh::new(geometry, material)).with_matrix(matrix));

        let label = Text::new().size(meters(0.08)).build_flat(name, &font)?;
        let start = cell - vec3(label.bounding_box()?.center().x, 0.49, 0.0);
        scene.add(Node::from(Mesh::new(label, Material::unlit(Color::hex(0xd5d9e2)))).at(start));
    }

    let [left, right, top, bottom, near, far] = [0.0, COLUMNS as f32, 0.0, -(rows as f32), 1.0, 3.0].map(meters);
    let camera = Camera::orthographic(left, right, top, bottom, near, far).looking_at(Vec3::Z * 2.0, Vec3::ZERO);
    let mut renderer = Renderer::new(COLUMNS as u32 * CELL_PIXELS, rows as u32 * CELL_PIXELS)?;
    renderer.render(&scene, &camera)?;
    write_png(output, &renderer.read_screen()?)
}
