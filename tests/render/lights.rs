//! Each light against its formula.

use crate::support::*;

/// Where the middle of the pixel that `at(x, y)` reads lies in the world, for multiples of 1/32.
fn middle(x: f32, y: f32) -> Vec3 {
    vec3(x + 1.0 / 64.0, y - 1.0 / 64.0, 0.0)
}

fn lit(renderer: &mut Validated, material: Material, lights: impl IntoIterator<Item = Node>) -> Image {
    renderer.picture(&scene_of(lights.into_iter().chain([placed(square(2.0), material, [0.0; 3])])))
}

#[test]
fn ambient_and_directional_lights_add_up_in_linear_light() {
    let renderer = &mut Validated::new();
    let ambient = || Node::from(Light::ambient(Color::WHITE, 0.1));
    assert_at(&lit(renderer, matte(), []), 0.0, 0.0, BLACK);
    let orange = changed(matte(), |it| it.color = Color::linear(1.0, 0.5, 0.0));
    assert_at(&lit(renderer, orange, [ambient(), ambient()]), 0.0, 0.0, encoded([0.2, 0.1, 0.0]));

    // A directional light shines along its -z, wherever it stands.
    let slanted = || sun(Vec3::Z).rotated(rotation_y(degrees(60.0))).at(vec3(9.0, 9.0, -9.0));
    assert_at(&lit(renderer, matte(), [slanted(), ambient()]), 0.0, 0.0, grey(0.6));
    assert_at(&lit(renderer, matte(), [sun(Vec3::NEG_Z)]), 0.0, 0.0, BLACK);
    assert_at(&lit(renderer, matte(), [changed(slanted(), |it| it.visible = false)]), 0.0, 0.0, BLACK);

    let basic = Material::basic(Color::linear(0.5, 0.5, 0.5));
    assert_at(&lit(renderer, basic, [sun(Vec3::NEG_Z), ambient()]), 0.0, 0.0, grey(0.55));
}

#[test]
fn a_point_light_fades_and_ends_at_its_range() {
    let position = vec3(0.25, 0.0, 0.5);
    let mut lamp = Light::point(Color::WHITE, 0.9);
    lamp.falloff = changed(Falloff::new(1.0, 0.5, 2.0), |it| it.range = Some(meters(1.0)));
    let image = lit(&mut Validated::new(), matte(), [Node::from(lamp).at(position)]);
    for (x, y) in [(0.25, 0.0), (-0.25, 0.25), (0.75, -0.5)] {
        let distance = middle(x, y).distance(position);
        assert_at(&image, x, y, grey(0.9 * (0.5 / distance) / (1.0 + 0.5 * distance + 2.0 * distance * distance)));
    }
    assert_at(&image, -0.75, 0.0, BLACK);
}

#[test]
fn a_spot_light_blends_between_its_angles_by_the_cosine() {
    let inner = degrees(20.0);
    let outer = degrees(40.0);
    let mut spot = Light::new(LightKind::Spot { inner, outer }, Color::WHITE, 1.0);
    spot.falloff = Falloff::new(1.0, 0.0, 0.0);
    let image = lit(&mut Validated::new(), matte(), [Node::from(spot).at(Vec3::Z)]);
    for x in [0.0, 0.25, 0.5, 0.75, 0.875] {
        let cosine = 1.0 / middle(x, 0.0).distance(Vec3::Z);
        let [inner, outer] = [inner, outer].map(|it| it.value().cos());
        assert_at(&image, x, 0.0, grey(cosine * ((cosine - outer) / (inner - outer)).clamp(0.0, 1.0)));
    }
}

#[test]
fn the_highlight_is_blinns() {
    let shiny = changed(Material::phong(Color::BLACK), |it| (it.specular, it.shininess) = (color(GREEN), 20.0));
    let image = lit(&mut Validated::new(), shiny, [sun(rotation_y(degrees(40.0)) * Vec3::Z)]);
    assert_at(&image, 0.0, 0.0, encoded([0.0, 20f32.to_radians().cos().powi(20), 0.0]));
}

#[test]
fn normals_survive_uneven_scales_and_are_flat_where_there_are_none() {
    let renderer = &mut Validated::new();
    let squash = Mat4::from_scale(vec3(1.0, 1.0, 0.5)) * Mat4::from_quat(rotation_y(degrees(60.0)));
    let normal = squash.inverse().transpose().transform_vector3(Vec3::Z).normalize();
    for geometry in [square(2.0), changed(square(2.0), |it| drop(it.remove_attribute(NORMAL)))] {
        let scene = scene_of([Node::from(Mesh::new(geometry, matte())).with_matrix(squash), sun(Vec3::X)]);
        assert_at(&renderer.picture(&scene), 0.0, 0.0, grey(normal.x));
    }
}
