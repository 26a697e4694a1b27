//! Cameras, the node tree, culling, and each kind of primitive and attribute.

use meshlane::buffer::{Format, InterleavedBuffer};

use crate::support::*;

const TRIANGLE: [[f32; 3]; 3] = [[-1.0, -1.0, 0.0], [1.0, -1.0, 0.0], [0.0, 1.0, 0.0]];

#[test]
fn a_triangle_stands_upright_on_the_background() {
    let mut scene = scene_of([Mesh::new(drawing(Primitive::Triangles, &TRIANGLE), paint(RED))]);
    let renderer = &mut Validated::new();
    let image = renderer.picture(&scene);
    assert_at(&image, -0.8, -0.9, RED);
    assert_at(&image, -0.8, 0.9, CLEAR);
    assert_eq!(count(&image, RED), 64 * 64 / 2);

    scene.background = Some("#336699".parse().unwrap());
    renderer.set_size(30, 20).unwrap();
    let image = renderer.picture(&scene);
    assert_eq!((image.width(), image.height(), at(&image, -0.8, 0.9)), (30, 20, [0x33, 0x66, 0x99, 255]));
}

#[test]
fn multisampling_softens_edges() {
    let mesh = Mesh::new(drawing(Primitive::Triangles, &TRIANGLE), paint(RED));
    let partial = |samples| {
        let image = Validated::with(|options| options.samples = samples).picture_of(mesh.clone());
        pixels(&image).filter(|pixel| !matches!(pixel[3], 0 | 255)).inspect(|pixel| assert!(pixel[0] > 250)).count()
    };
    assert_eq!(partial(1), 0);
    assert!(partial(4) >= 64);
}

#[test]
fn nodes_inherit_and_perspective_shrinks() {
    let renderer = &mut Validated::new();
    let mut scene = Scene::new();
    let parent = scene.add(Node::new("arm").rotated(rotation_z(degrees(90.0))).scaled(Vec3::splat(0.5)));
    scene.add_child(parent, placed(square(1.0), paint(RED), [1.0, 0.0, 0.0])).unwrap();
    let image = renderer.picture(&scene);
    assert_at(&image, 0.0, 0.5, RED);
    assert_eq!(count(&image, RED), 16 * 16);
    scene.node_mut(parent).unwrap().visible = false;
    assert_eq!(count(&renderer.picture(&scene), RED), 0);

    let near_then_far = [placed(square(0.5), paint(RED), [0.0; 3]), placed(square(2.0), paint(BLUE), [0.0, 0.0, -1.0])];
    let image = renderer.picture_from(&scene_of(near_then_far), &deep_camera());
    assert_eq!([count(&image, RED), count(&image, BLUE)], [16 * 16, 32 * 32 - 16 * 16]);
}

#[test]
fn strips_lines_and_points() {
    let renderer = &mut Validated::new();
    let mut covered = |geometry: Geometry, material: Material| {
        count(&renderer.picture_from(&scene_of([Mesh::new(geometry, material)]), &deep_camera()), RED)
    };
    // On the middles of pixels, 32 apart.
    let low = -31.0 / 64.0;
    let high = 33.0 / 64.0;
    let zigzag = [[low, high, 0.0], [low, low, 0.0], [high, high, 0.0], [high, low, 0.0]];
    assert_eq!(covered(drawing(Primitive::TriangleStrip, &zigzag), paint(RED)), 32 * 32);
    assert_eq!(covered(drawing(Primitive::Lines, &zigzag), paint(RED)), 2 * 32);
    assert!(covered(drawing(Primitive::LineStrip, &zigzag), paint(RED)).abs_diff(3 * 32) <= 2);
    assert!(covered(square(0.97), changed(paint(RED), |it| it.wireframe = true)).abs_diff(5 * 31) <= 6);

    let point = |z: f32| drawing(Primitive::Points, &[[0.0, 0.0, z]]);
    let sized = |size, fades| changed(paint(RED), |it| (it.point_size, it.point_attenuation) = (size, fades));
    assert_eq!(covered(point(-3.0), sized(16.0, false)), 16 * 16);
    assert_eq!(covered(point(-3.0), sized(16.0, true)), 4 * 4);
    assert_eq!(covered(point(-50.0), sized(1.0, true)), 1);
}

#[test]
fn every_layout_and_format_draws_the_same() {
    let renderer = &mut Validated::new();
    let material = changed(paint(WHITE), |it| it.vertex_colors = true);
    let mut draw = |geometry: Geometry| renderer.picture_of(Mesh::new(geometry, material.clone()));
    let colors = [[1.0, 0.0, 0.0], [0.0, 1.0, 0.0], [0.0, 0.0, 1.0]];
    let planar = with(drawing(Primitive::Triangles, &TRIANGLE), COLOR, floats(&colors));
    let expected = draw(planar.clone());
    assert!(matches!(at(&expected, -0.95, -0.98), [240..=255, 0..60, 0..60, 255]));
    assert!(matches!(at(&expected, 0.0, 0.9), [0..60, 0..60, 240..=255, 255]));

    let values: Vec<f32> = (0..3).flat_map(|at| [&[9.0][..], &colors[at], &TRIANGLE[at]].concat()).collect();
    let buffer = InterleavedBuffer::new(&values, 7).unwrap();
    let part = |offset| Attribute::interleaved(&buffer, 3, offset).unwrap();
    assert_eq!(differing(&draw(with(with(Geometry::new(), POSITION, part(4)), COLOR, part(1))), &expected), 0);
    assert_eq!(differing(&draw(changed(planar.clone(), |it| it.set_index(vec![1u16, 2, 0]))), &expected), 0);
    assert_eq!(differing(&draw(changed(planar.clone(), |it| it.set_index(vec![2u32, 0, 1]))), &expected), 0);

    for &format in Format::ALL {
        let converted = |name| {
            let mut attribute = Attribute::zeroed(3, 3, format).unwrap();
            attribute.copy_from(planar.attribute(name).unwrap().view().stream()).unwrap();
            attribute
        };
        let mut geometry = with(planar.clone(), COLOR, converted(COLOR));
        if converted(POSITION).to_packed() == TRIANGLE.as_flattened() {
            geometry.set_attribute(POSITION, converted(POSITION));
        }
        assert_eq!(differing(&draw(geometry), &expected), 0, "{format:?}");
    }
}

fn shifted_target(base: &Geometry, by: [f32; 3], is_relative: bool) -> MorphTarget {
    let positions = base.attribute(POSITION).unwrap().to_packed();
    let moved = positions.iter().enumerate().map(|(at, value)| by[at % 3] + if is_relative { 0.0 } else { *value });
    MorphTarget::new(Attribute::from_packed(&moved.collect::<Vec<f32>>(), 3).unwrap())
}

#[test]
fn meshes_that_share_a_geometry_wear_their_own_morph_weights() {
    let renderer = &mut Validated::new();
    for is_relative in [false, true] {
        let mut geometry = square(0.5);
        geometry.set_morph_relative(is_relative);
        for target in 0..20 {
            let by = if target == 19 { [0.0, 1.0, 0.0] } else { [1.0, 0.0, 0.0] };
            geometry.add_morph_target(shifted_target(&geometry, by, is_relative)).unwrap();
        }
        let shared = std::sync::Arc::new(geometry);
        let textured = |pixel, across, up| {
            changed(Mesh::new(shared.clone(), paint(pixel)), |mesh| {
                mesh.set_morph_weight(3, across).and(mesh.set_morph_weight(19, up)).unwrap();
            })
        };
        let image = renderer.picture(&scene_of([textured(RED, -0.5, 0.5), textured(GREEN, 0.5, -0.5)]));
        assert_quarters(&image, [RED, CLEAR, CLEAR, GREEN]);
    }
}

#[test]
fn culling_goes_by_the_annotated_box_and_follows_morph_weights() {
    let renderer = &mut Validated::new();
    let mut outcome = |mesh: Mesh, x: f32| {
        let image = renderer.picture_of(Node::from(mesh).at(Vec3::X * x));
        (renderer.stats().draws, renderer.stats().culled, count(&image, RED))
    };
    let plain = Mesh::new(square(1.0), paint(RED));
    assert_eq!(outcome(plain.clone(), 1.25), (1, 0, 8 * 32));
    assert_eq!(outcome(plain.clone(), 1.6), (0, 1, 0));
    assert_eq!(outcome(changed(plain.clone(), |it| it.frustum_culled = false), 1.6), (1, 0, 0));

    let elsewhere = Some(BoundingBox::from_points([Vec3::splat(7.0), Vec3::splat(8.0)]));
    assert_eq!(outcome(changed(plain.clone(), |it| it.geometry_mut().set_annotated_bounds(elsewhere)), 0.0), (0, 1, 0));

    let mut morphed = plain;
    let target = shifted_target(&morphed.geometry, [-9.0, 0.0, 0.0], false);
    morphed.geometry_mut().add_morph_target(target).unwrap();
    assert_eq!(outcome(morphed.clone(), 9.0), (0, 1, 0));
    morphed.set_morph_weight(0, 1.0).unwrap();
    assert_eq!(outcome(morphed, 9.0), (1, 0, 32 * 32));
}

#[test]
fn lines_and_points_without_normals_have_their_own_colour_in_any_light() {
    let renderer = &mut Validated::new();
    let brown = [160, 90, 30, 255];
    for material in [Material::phong(color(brown)), Material::metallic_roughness(color(brown), 1.0, 0.5)] {
        for (primitive, pixels) in [(Primitive::Lines, 32), (Primitive::Points, 2)] {
            let geometry = drawing(primitive, &[[-0.49, 0.01, 0.0], [0.51, 0.01, 0.0]]);
            let mut scene = scene_of([Mesh::new(geometry, material.clone())]);
            assert_eq!(count(&renderer.picture(&scene), brown), pixels);
            scene.add(Light::directional(Color::WHITE, 9.0));
            assert_eq!(count(&renderer.picture(&scene), brown), pixels);
        }
    }
}
