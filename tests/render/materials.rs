//! Textures, sides, transparency, offsets and material lists.

use meshlane::builder::Sphere;
use meshlane::glam::dvec3;
use meshlane::kernel::{DecalOptions, Projector, TangentOptions};

use crate::support::*;

#[test]
fn textures_stand_upright_multiply_and_wrap() {
    let renderer = &mut Validated::new();
    let textured = paint(WHITE).with_texture(quarters());
    assert_quarters(&renderer.picture_of(Mesh::new(square(2.0), textured.clone())), [RED, GREEN, BLUE, WHITE]);

    let tinted = textured.with_texture(solid(encoded([0.5, 1.0, 0.0])));
    let expected = [encoded([0.5, 0.0, 0.0]), GREEN, BLACK, encoded([0.5, 1.0, 0.0])];
    assert_quarters(&renderer.picture_of(Mesh::new(square(2.0), tinted)), expected);

    let beyond = with(square(2.0), UV, floats(&[[1.0, 1.0], [2.0, 1.0], [1.0, 0.0], [2.0, 0.0]]));
    for (wrap, expected) in [
        (Wrap::Clamp, [GREEN, GREEN, WHITE, WHITE]),
        (Wrap::Repeat, [RED, GREEN, BLUE, WHITE]),
        (Wrap::Mirror, [GREEN, RED, WHITE, BLUE]),
    ] {
        let material = paint(WHITE).with_texture(quarters().with_wrap(wrap));
        assert_quarters(&renderer.picture_of(Mesh::new(beyond.clone(), material)), expected);
    }
}

#[test]
fn mipmaps_average_in_linear_light() {
    let stripes = Texture::new(Image::from_fn(256, 256, |x, _| if x % 4 == 0 { WHITE } else { BLACK }).unwrap());
    let renderer = &mut Validated::new();
    let mut draw = |texture| renderer.picture_of(Mesh::new(square(2.0), paint(WHITE).with_texture(texture)));
    assert_eq!(count(&draw(stripes.clone()), grey(0.25)), 64 * 64);
    assert_eq!(count(&draw(changed(stripes, |it| it.sampler.mipmap = None)), BLACK), 64 * 64);
}

#[test]
fn a_normal_map_tilts_toward_u_and_v_with_or_without_tangents() {
    let renderer = &mut Validated::new();
    // Normals of (0.6, 0, 0.8), (-0.6, 0, 0.8), (0, 0.6, 0.8) and (0, -0.6, 0.8).
    let texels = [[204, 128, 230, 255], [51, 128, 230, 255], [128, 204, 230, 255], [128, 51, 230, 255]];
    let map = Texture::new(Image::new(2, 2, texels.concat()).unwrap()).with_filter(Filter::Nearest);
    let material = changed(matte(), |it| it.normal_map = Some(map));
    let mut with_tangents = square(2.0);
    with_tangents.compute_tangents(&mut Context::new(), &TangentOptions::default()).unwrap();
    for geometry in [with_tangents, square(2.0)] {
        let node = placed(geometry, material.clone(), [0.0; 3]);
        let light = sun(vec3(0.48, 0.36, 0.8));
        let lit = |x: f32, y: f32| grey(0.64 + 0.48 * x + 0.36 * y);
        let image = renderer.picture(&scene_of([node.clone(), light.clone()]));
        assert_quarters(&image, [lit(0.6, 0.0), lit(-0.6, 0.0), lit(0.0, 0.6), lit(0.0, -0.6)]);
        let image = renderer.picture(&scene_of([node.scaled(vec3(-1.0, 1.0, 1.0)), light]));
        assert_quarters(&image, [lit(0.6, 0.0), lit(-0.6, 0.0), lit(0.0, -0.6), lit(0.0, 0.6)]);
    }
}

#[test]
fn a_light_map_reads_uv1_and_emission_needs_no_light() {
    let renderer = &mut Validated::new();
    let upside_down = floats(&[[0.0, 0.0], [1.0, 0.0], [0.0, 1.0], [1.0, 1.0]]);
    let baked = changed(matte(), |it| it.light_map = Some(quarters()));
    let image = renderer.picture_of(Mesh::new(with(square(2.0), UV1, upside_down), baked));
    assert_quarters(&image, [BLUE, WHITE, RED, GREEN]);

    let glowing = changed(matte(), |it| (it.emissive, it.emissive_map) = (color(RED), Some(quarters())));
    assert_quarters(&renderer.picture_of(Mesh::new(square(2.0), glowing)), [RED, BLACK, BLACK, RED]);
}

#[test]
fn sides_follow_the_winding_and_back_faces_are_lit_from_behind() {
    let renderer = &mut Validated::new();
    for (side, front, back) in [(Side::Front, WHITE, CLEAR), (Side::Back, CLEAR, WHITE), (Side::Both, WHITE, WHITE)] {
        let facing = |x, y| placed(square(0.5), matte().with_side(side), [x, y, 0.0]);
        let half_turn = rotation_y(degrees(180.0));
        let mirror = vec3(-1.0, 1.0, 1.0);
        let scene = scene_of([
            facing(-0.5, 0.5),
            facing(0.5, 0.5).rotated(half_turn),
            facing(-0.5, -0.5).scaled(mirror),
            facing(0.5, -0.5).scaled(mirror).rotated(half_turn),
            sun(Vec3::Z),
        ]);
        assert_quarters(&renderer.picture(&scene), [front, back, front, back]);
    }
}

#[test]
fn transparency_blends_from_far_to_near_unless_render_order_says_otherwise() {
    let renderer = &mut Validated::new();
    let glass = |pixel| changed(paint(pixel), |it| (it.opacity, it.depth_write) = (0.5, false));
    let mut scene = Scene::new();
    let near = scene.add(placed(square(2.0), glass(RED), [0.0, 0.0, 2.0]));
    scene.add(placed(square(2.0), glass(GREEN), [0.0, 0.0, 1.0]));
    scene.add(placed(square(2.0), paint(BLUE), [0.0; 3]));
    assert_at(&renderer.picture(&scene), 0.0, 0.0, encoded([0.5, 0.25, 0.25]));
    scene.mesh_mut(near).unwrap().render_order = -1;
    assert_at(&renderer.picture(&scene), 0.0, 0.0, encoded([0.25, 0.5, 0.25]));

    let coplanar = |pixel, order| changed(Mesh::new(square(2.0), paint(pixel)), |it| it.render_order = order);
    assert_at(&renderer.picture(&scene_of([coplanar(RED, 1), coplanar(GREEN, 0)])), 0.0, 0.0, RED);

    let cut = |alpha| changed(paint(RED).with_texture(solid([255, 255, 255, alpha])), |it| it.alpha_cutoff = Some(0.5));
    let scene =
        scene_of([placed(square(1.0), cut(100), [-0.5, 0.5, 0.0]), placed(square(1.0), cut(150), [0.5, 0.5, 0.0])]);
    assert_quarters(&renderer.picture(&scene), [CLEAR, RED, CLEAR, CLEAR]);
}

#[test]
fn a_polygon_offset_keeps_a_decal_whole() {
    let ball = Sphere::new().radius(meters(0.5)).build().unwrap();
    let projector = Projector::new(dvec3(0.1, 0.1, 0.5), meters(0.5), meters(0.5), meters(0.5));
    let decal = ball.decal(&mut Context::new(), &projector, &DecalOptions::default()).unwrap();
    let renderer = &mut Validated::new();
    let mut shown = |offset, is_covered: bool| {
        let mut scene = scene_of([Mesh::new(decal.clone(), changed(paint(RED), |it| it.polygon_offset = offset))]);
        if is_covered {
            scene.add(Mesh::new(ball.clone(), paint(BLUE)));
        }
        count(&renderer.picture_from(&scene, &deep_camera()), RED)
    };
    let whole = shown(None, false);
    assert!(whole > 500);
    assert_eq!(shown(Some(PolygonOffset::DECAL), true), whole);
    assert!(shown(None, true) < whole * 9 / 10);
}

#[test]
fn a_material_list_dresses_groups_and_one_material_ignores_them() {
    let renderer = &mut Validated::new();
    let corner = |x: f32, y: f32| [[x - 0.4, y - 0.4, 0.0], [x + 0.4, y - 0.4, 0.0], [x, y + 0.4, 0.0]];
    let corners = [corner(-0.5, 0.5), corner(0.5, 0.5), corner(-0.5, -0.5), corner(0.5, -0.5)];
    let mut geometry = drawing(Primitive::Triangles, corners.as_flattened());
    geometry.add_group(0, 3, MaterialIndex(1));
    geometry.add_group(3, 3, MaterialIndex(7));
    geometry.add_group(9, usize::MAX, MaterialIndex(0));
    let image = renderer.picture_of(Mesh::new(geometry.clone(), vec![paint(RED), paint(GREEN)]));
    assert_quarters(&image, [GREEN, CLEAR, CLEAR, RED]);
    assert_quarters(&renderer.picture_of(Mesh::new(geometry, paint(BLUE))), [BLUE; 4]);
}
