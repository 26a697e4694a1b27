//! Metallic-roughness materials, the environment, tone mapping and shadows.

use meshlane::builder::Sphere;

use crate::support::*;

fn head_on(renderer: &mut Validated, material: Material, light: Light) -> [u8; 4] {
    let light = Node::from(light).looking_at(Vec3::Z, Vec3::ZERO);
    at(&renderer.picture(&scene_of([placed(square(2.0), material, [0.0; 3]), light])), 0.0, 0.0)
}

#[track_caller]
fn assert_near(found: [u8; 4], expected: [u8; 4]) {
    assert!(found.into_iter().zip(expected).all(|(a, b)| a.abs_diff(b) <= 2), "{found:?} is not {expected:?}");
}

#[test]
fn direct_light_follows_the_gltf_formula() {
    let renderer = &mut Validated::new();
    let base = [0.8, 0.4, 0.1];
    for (metallic, roughness) in [(0.0, 1.0), (0.0, 0.4), (1.0, 0.7), (0.5, 0.6)] {
        // With the light at the eye, pi times the specular lobe is 1 / (4 alpha^2), and Fresnel is the reflectance.
        let lobe = 0.25 / f32::powi(roughness, 4);
        let expected = base.map(|it| ((1.0 - metallic) * (0.96 * it + 0.04 * lobe) + metallic * it * lobe) * 0.5);
        let material = Material::metallic_roughness(base.into(), metallic, roughness);
        assert_near(head_on(renderer, material, Light::directional(Color::WHITE, 0.5)), encoded(expected));
    }
}

#[test]
fn a_white_ball_in_even_light_neither_gains_nor_loses_energy() {
    let renderer = &mut Validated::new();
    let ball = Sphere::new().radius(meters(0.9)).build().unwrap();
    for (metallic, roughness) in [(0.0, 0.1), (0.0, 1.0), (1.0, 0.1), (1.0, 1.0)] {
        let ball = placed(ball.clone(), Material::metallic_roughness(Color::WHITE, metallic, roughness), [0.0; 3]);
        let image = renderer.picture(&scene_of([ball, Light::ambient(Color::WHITE, 0.5).into()]));
        assert_eq!(count(&image, grey(0.5)) + count(&image, CLEAR), 4096, "{metallic}, {roughness}");
    }
}

#[test]
fn the_maps_are_linear_and_multiply_their_factors() {
    let renderer = &mut Validated::new();
    let sun = Light::directional(Color::WHITE, 0.3);
    let plain = |metallic, roughness| Material::metallic_roughness(Color::linear(0.8, 0.4, 0.1), metallic, roughness);
    let mapped = changed(plain(1.0, 1.0), |it| it.metallic_roughness_map = Some(solid([0, 153, 51, 255])));
    assert_near(head_on(renderer, mapped, sun), head_on(renderer, plain(0.2, 0.6), sun));

    let occluded =
        changed(plain(0.0, 1.0), |it| (it.occlusion_map, it.occlusion_strength) = (Some(solid([51, 0, 0, 255])), 0.5));
    let studio = |intensity| Light::environment(Color::WHITE, intensity);
    assert_near(head_on(renderer, occluded.clone(), studio(1.0)), head_on(renderer, plain(0.0, 1.0), studio(0.6)));
    assert_near(head_on(renderer, occluded, sun), head_on(renderer, plain(0.0, 1.0), sun));
}

#[test]
fn each_texture_has_its_own_transform_and_coordinates() {
    let renderer = &mut Validated::new();
    let geometry = with(square(2.0), UV1, floats(&[[0.25, 0.25]; 4]));
    let mut draw = |change: fn(&mut Texture)| {
        let texture = changed(quarters().with_wrap(Wrap::Repeat), change);
        renderer.picture_of(Mesh::new(geometry.clone(), paint(WHITE).with_texture(solid(WHITE)).with_texture(texture)))
    };
    assert_quarters(&draw(|it| it.transform.offset = vec2(0.5, 0.0)), [GREEN, RED, WHITE, BLUE]);
    assert_quarters(&draw(|it| it.transform.scale = vec2(1.0, 0.5)), [BLUE, WHITE, BLUE, WHITE]);
    assert_quarters(&draw(|it| it.transform.rotation = degrees(90.0)), [BLUE, RED, WHITE, GREEN]);
    assert_quarters(&draw(|it| it.uv_set = UvSet::Uv1), [BLUE; 4]);

    // The right mipmap level is read along the edges of triangles too.
    let fine = Image::from_fn(32, 32, |x, y| if (x / 4 + y / 4) % 2 == 0 { RED } else { BLUE }).unwrap();
    let plain = Texture::new(fine).with_wrap(Wrap::Repeat);
    let [plain, shifted] = [plain.clone(), changed(plain, |it| it.transform.offset = vec2(3.0, 0.0))]
        .map(|texture| renderer.picture_of(Mesh::new(square(2.0), paint(WHITE).with_texture(texture))));
    assert_eq!(differing(&plain, &shifted), 0);
}

#[test]
fn metal_mirrors_the_environment_which_turns_with_its_node() {
    let ball = Sphere::new().radius(meters(0.9)).build().unwrap();
    let ball = placed(ball, Material::metallic_roughness(Color::WHITE, 1.0, 0.1), [0.0; 3]);
    let [upright, turned] = [0.0, 180.0].map(|angle| {
        let studio = Node::from(Light::environment(Color::WHITE, 0.5)).rotated(rotation_z(degrees(angle)));
        Validated::new().picture(&scene_of([ball.clone(), studio]))
    });
    assert!(at(&upright, 0.02, 0.64)[0] > at(&upright, -0.02, -0.64)[0] + 50);
    assert_near(at(&turned, -0.02, -0.64), at(&upright, 0.02, 0.64));
}

#[test]
fn tone_mapping_follows_the_neutral_curve_and_spares_unlit_materials() {
    let renderer = &mut Validated::new();
    let mut shown = |material: Material, light: f32| {
        let mut scene = scene_of([placed(square(2.0), material, [0.0; 3]), Light::ambient(Color::WHITE, light).into()]);
        scene.tone_mapping = ToneMapping::Neutral;
        at(&renderer.picture(&scene), 0.0, 0.0)
    };
    assert_near(shown(matte(), 0.5), grey(0.46));
    assert_near(shown(matte(), 1.04), grey(1.0 - 0.24 * 0.24 / 0.48));
    assert_near(shown(paint(WHITE), 1.0), WHITE);
}

#[test]
fn tangents_and_texture_coordinates_can_be_shown() {
    let renderer = &mut Validated::new();
    let mut show = |shading, geometry| renderer.picture_of(Mesh::new(geometry, Material::new(shading, Color::WHITE)));
    assert_at(&show(Shading::Tangents, square(2.0)), 0.0, 0.0, [255, 128, 128, 255]);
    let along_y = with(square(2.0), TANGENT, floats(&[[0.0, 1.0, 0.0, 1.0]; 4]));
    assert_at(&show(Shading::Tangents, along_y), 0.0, 0.0, [128, 255, 128, 255]);
    assert_at(&show(Shading::Uv, square(2.0)), -0.5, 0.5, [66, 189, 191, 255]);
}

/// A square floats at the top left over a wall, and the sun throws its shadow to the top right.
fn shadowed(change: impl FnOnce(&mut Mesh)) -> Scene {
    let caster = Node::from(changed(Mesh::new(square(0.5), paint(RED)), change)).at(vec3(-0.5, 0.5, 1.0));
    let sun =
        Node::from(Light::directional(Color::WHITE, 1.0).with_shadow()).looking_at(vec3(-1.0, 0.0, 1.0), Vec3::ZERO);
    scene_of([Light::ambient(Color::WHITE, 0.1).into(), placed(square(2.0), matte(), [0.0; 3]), caster, sun])
}

#[test]
fn a_shadow_falls_where_geometry_says_and_nowhere_else() {
    let renderer = &mut Validated::new();
    let lit = grey(0.1 + 0.5_f32.sqrt());
    let dark = grey(0.1);
    let image = renderer.picture(&shadowed(|_| {}));
    assert_quarters(&image, [RED, dark, lit, lit]);
    assert_eq!([count(&image, dark), count(&image, lit)], [256, 4096 - 512]);

    let mut dark_area = |scene: Scene| count(&renderer.picture(&scene), dark);
    assert_eq!(dark_area(shadowed(|it| it.casts_shadow = false)), 0);
    assert_eq!(dark_area(shadowed(|it| it.materials = changed(paint(RED), |it| it.opacity = 0.5).into())), 0);
    let half = Texture::new(Image::new(2, 1, [CLEAR, WHITE].concat()).unwrap()).with_filter(Filter::Nearest);
    let cut_out = changed(paint(RED).with_texture(half), |it| it.alpha_cutoff = Some(0.5));
    assert_eq!(dark_area(shadowed(|it| it.materials = cut_out.into())), 128);
    // Both instances are out of view.
    let offsets = per_instance(&[[-9.0, 0.0, 9.0], [-9.0, -1.0, 9.0]], 1);
    assert_eq!(dark_area(shadowed(|it| it.geometry_mut().set_attribute(OFFSET, offsets))), 512);
}

#[test]
fn deferred_shading_matches_forward_with_all_of_it() {
    let renderer = &mut Validated::new();
    let mut scene = shadowed(|_| {});
    let ball = Sphere::new().radius(meters(0.4)).build().unwrap();
    let gold = Material::metallic_roughness(Color::hex(0xffc040), 0.8, 0.4);
    scene.add(placed(ball, changed(gold, |it| it.occlusion_map = Some(quarters())), [-0.4, -0.5, 0.4]));
    scene.add(Light::environment(Color::WHITE, 0.5));
    scene.tone_mapping = ToneMapping::Neutral;
    let forward = renderer.picture(&scene);
    renderer
        .run(&mut RenderQueue::deferred(|_, it: &mut Scene| Some(View::new(it, &flat_camera()))), &mut scene)
        .unwrap();
    assert!(differing(&forward, &renderer.read_screen().unwrap()) <= 4);
}
