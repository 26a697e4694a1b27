//! Instances and sprites.

use meshlane::builder::Sphere;
use meshlane::kernel::TangentOptions;

use crate::support::*;

const QUARTERS: [[f32; 3]; 4] = [[-0.5, 0.5, 0.0], [0.5, 0.5, 0.0], [-0.5, -0.5, 0.0], [0.5, -0.5, 0.0]];

fn colored() -> Material {
    changed(paint(WHITE), |it| it.vertex_colors = true)
}

#[test]
fn lit_textured_normal_mapped_instances_are_one_draw_that_matches_separate_meshes() {
    let mut ball = Sphere::new().radius(meters(0.3)).build().unwrap();
    ball.compute_tangents(&mut Context::new(), &TangentOptions::default()).unwrap();
    let mut material = Material::default().with_texture(quarters());
    material.normal_map = Some(solid([190, 160, 230, 255]));
    let scales = [Vec3::ONE, vec3(1.4, 0.6, 1.0), vec3(-1.0, 1.0, 1.0), Vec3::splat(0.7)];
    let matrices: [Mat4; 4] = std::array::from_fn(|at| {
        Mat4::from_scale_rotation_translation(scales[at], rotation_x(degrees(25.0 * at as f32)), QUARTERS[at].into())
    });
    let parent = Mat4::from_rotation_z(0.2);
    let renderer = &mut Validated::new();

    let node = |geometry, matrix| Node::from(Mesh::new(geometry, material.clone())).with_matrix(matrix);
    let separate = matrices.map(|matrix| node(ball.clone(), parent * matrix));
    let expected = renderer.picture(&scene_of(separate.into_iter().chain([sun(Vec3::ONE)])));
    assert_eq!(renderer.stats().draws, 4);
    assert!(pixels(&expected).collect::<std::collections::HashSet<_>>().len() > 200);

    let instanced = with(ball, INSTANCE_MATRIX, per_instance(&matrices.map(|it| it.to_cols_array()), 1));
    let image = renderer.picture(&scene_of([node(instanced, parent), sun(Vec3::ONE)]));
    assert_eq!(renderer.stats().draws, 1);
    assert!(differing(&image, &expected) <= 4);
}

#[test]
fn divisors_and_the_count_rule() {
    let renderer = &mut Validated::new();
    let mut draw = |colors: &[[f32; 3]], divisor, count| {
        let mut geometry = with(square(0.5), OFFSET, per_instance(&QUARTERS, 1));
        geometry.set_attribute(COLOR, per_instance(colors, divisor));
        geometry.set_instance_count(count).unwrap();
        renderer.picture_of(Mesh::new(geometry, colored()))
    };
    let rgb = [[1.0, 0.0, 0.0], [0.0, 1.0, 0.0], [0.0, 0.0, 1.0]];
    assert_quarters(&draw(&rgb, 1, None), [RED, GREEN, BLUE, CLEAR]);
    assert_quarters(&draw(&rgb, 2, Some(100)), [RED, RED, GREEN, GREEN]);
    assert_quarters(&draw(&rgb, 3, None), [RED, RED, RED, GREEN]);
    assert_quarters(&draw(&rgb, 1, Some(2)), [RED, GREEN, CLEAR, CLEAR]);
    assert_quarters(&draw(&rgb, 1, Some(0)), [CLEAR; 4]);
}

#[test]
fn the_offset_comes_after_the_instance_matrix_and_before_the_nodes() {
    let halve = per_instance(&[Mat4::from_scale(Vec3::splat(0.5)).to_cols_array()], 1);
    let geometry = with(with(square(2.0), INSTANCE_MATRIX, halve), OFFSET, per_instance(&[[1.0, 1.0, 0.0, 99.0]], 1));
    let image = Validated::new().picture_of(Node::from(Mesh::new(geometry, paint(RED))).scaled(Vec3::splat(0.5)));
    assert_quarters(&image, [CLEAR, RED, CLEAR, CLEAR]);
    assert_eq!(count(&image, RED), 16 * 16);
}

#[test]
fn instances_are_culled_by_where_they_are_now() {
    let renderer = &mut Validated::new();
    let mut scene = Scene::new();
    let geometry = with(square(1.0), OFFSET, per_instance(&[[0.0; 3]], 1));
    let id = scene.add(placed(geometry, paint(RED), [9.0, 0.0, 0.0]));
    assert_eq!((count(&renderer.picture(&scene), RED), renderer.stats().culled), (0, 1));
    scene.mesh_mut(id).unwrap().geometry_mut().attribute_mut(OFFSET).unwrap().set_component(0, 0, -9.0).unwrap();
    assert_eq!(count(&renderer.picture(&scene), RED), 32 * 32);
}

#[test]
fn sprites_have_a_size_in_pixels_or_metres_and_can_be_round() {
    let renderer = &mut Validated::new();
    let mut draw = |size, space, circles, geometry: &Geometry| {
        let sprite = changed(Sprite::new(size, space), |it| it.circles = circles);
        let mesh = Mesh::new(geometry.clone(), changed(paint(RED), |it| it.sprite = Some(sprite)));
        renderer.picture_of(Node::from(mesh).scaled(Vec3::splat(0.5)).rotated(rotation_y(degrees(180.0))))
    };
    let offsets = per_instance(&QUARTERS.map(|place| place.map(|it| it * 2.0)), 1);
    let four = with(drawing(Primitive::Points, &[[0.0; 3]]), OFFSET, offsets);
    let image = draw(vec2(8.0, 4.0), SpriteSpace::Screen, false, &four);
    assert_quarters(&image, [RED; 4]);
    assert_eq!(count(&image, RED), 4 * 8 * 4);
    assert_eq!(count(&draw(Vec2::splat(0.25), SpriteSpace::World, false, &four), RED), 4 * 16 * 16);
    assert!(count(&draw(Vec2::splat(20.0), SpriteSpace::Screen, true, &four), RED).abs_diff(4 * 314) <= 16);

    let picked = changed(drawing(Primitive::Triangles, &QUARTERS), |it| it.set_index(vec![3u16]));
    let image = draw(Vec2::splat(2.0), SpriteSpace::Screen, false, &picked);
    assert_at(&image, -0.25, -0.25, RED);
    assert_eq!(count(&image, RED), 4);
}
