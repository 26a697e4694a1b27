//! What documents look like when they are drawn.

use meshlane::glam::{Vec3, vec3};
use meshlane::render::{Renderer, RendererOptions, Stats};
use meshlane::scene::{Camera, Color, Image, Light};
use meshlane::units::{degrees, meters};

use crate::reader::{STRIPS, parse};

const SIZE: u32 = 256;

fn camera(eye: Vec3) -> Camera {
    Camera::perspective(degrees(40.0), meters(1.0), meters(20.0)).looking_at(eye, Vec3::ZERO)
}

/// The document in even white light, without antialiasing.
fn draw(xml: &str, camera: &Camera) -> (Image, Stats) {
    let mut options = RendererOptions::default();
    options.samples = 1;
    let mut renderer = Renderer::with_options(SIZE, SIZE, &options).unwrap();
    let mut scene = parse(xml).unwrap().to_scene().unwrap().0;
    scene.add(Light::ambient(Color::WHITE, 1.0));
    scene.background = Some(Color::BLACK);
    renderer.render(&scene, camera).unwrap();
    (renderer.read_screen().unwrap(), renderer.stats())
}

/// The linear colour of the brightest pixel within one of a point.
fn color_at(picture: &Image, camera: &Camera, point: Vec3) -> Vec3 {
    let place = camera.view_projection(1.0).unwrap().project_point3(point);
    let [x, y] = [1.0 + place.x, 1.0 - place.y].map(|along| (along * SIZE as f32 / 2.0) as u32);
    let around = (0..9).map(|at| picture.pixel(x + at % 3 - 1, y + at / 3 - 1).unwrap());
    let colors = around.map(|[r, g, b, _]| Vec3::from([r, g, b].map(|value| (f32::from(value) / 255.0).powf(2.2))));
    colors.max_by(|a, b| a.element_sum().total_cmp(&b.element_sum())).unwrap()
}

#[test]
fn six_strips_draw_twelve_coloured_segments_and_nothing_between_the_strips() {
    let camera = camera(vec3(2.2, 2.9, 5.0));
    let picture = draw(STRIPS, &camera).0;
    let geometry = parse(STRIPS).unwrap().parts()[0].geometry().clone();
    let between = |name, [a, b]: [usize; 2]| {
        let attribute = geometry.attribute(name).unwrap();
        attribute.vec3(a).unwrap().lerp(attribute.vec3(b).unwrap(), 0.45)
    };
    for edge in (0..4).flat_map(|at| [[at, (at + 1) % 4], [4 + at, 4 + (at + 1) % 4], [at, 4 + at]]) {
        let drawn = color_at(&picture, &camera, between("position", edge));
        assert!(drawn.abs_diff_eq(between("color", edge), 0.06), "edge {edge:?} is {drawn}");
    }
    for gap in [[4, 1], [5, 2], [6, 3]] {
        assert_eq!(color_at(&picture, &camera, between("position", gap)), Vec3::ZERO, "{gap:?}");
    }
}

/// A red triangle that needs no light, with further entries.
fn triangle(entries: &str) -> String {
    format!(
        r##"<xml3d><material id="red" model="urn:xml3d:material:matte"><float3 name="diffuseColor">1 0 0</float3></material>
        <mesh material="#red"><float3 name="position">-1 -1 0, 1 -1 0, 0 1 0</float3>{entries}</mesh></xml3d>"##
    )
}

#[test]
fn a_uniform_overrides_the_material_in_the_picture() {
    let camera = camera(Vec3::Z * 5.0);
    let middle = |entries| color_at(&draw(&triangle(entries), &camera).0, &camera, Vec3::ZERO);
    assert_eq!(middle(""), Vec3::X);
    assert_eq!(middle(r#"<float3 name="diffuseColor">0 0 1</float3>"#), Vec3::Z);
    let faint = middle(r#"<float name="opacity">0.5</float>"#);
    assert!((0.2..0.55).contains(&faint.x), "{faint}");
}

#[test]
fn a_bounding_box_decides_what_is_culled() {
    let boxed = |corners| triangle(&format!(r#"<float3 name="boundingBox">{corners}</float3>"#));
    let counts = |xml: &str, camera| {
        let stats = draw(xml, &camera).1;
        (stats.draws, stats.culled)
    };
    let facing = camera(Vec3::Z * 5.0);
    assert_eq!(counts(&triangle(""), facing), (1, 0));
    assert_eq!(counts(&boxed("50 0 0, 51 1 1"), facing), (0, 1));
    let away = facing.looking_at(Vec3::Z * 5.0, Vec3::Z * 9.0);
    assert_eq!(counts(&triangle(""), away), (0, 1));
    assert_eq!(counts(&boxed("-9 -9 -9, 9 9 9"), away), (1, 0));
}
