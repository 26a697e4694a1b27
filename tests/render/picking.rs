//! The picker, against the raycaster.

use meshlane::builder::{Cuboid, Torus};

use crate::support::*;

#[test]
fn the_picker_agrees_with_the_raycaster_on_objects_and_instances() {
    let turned = |at: usize| {
        let place = vec3(at as f32 * 0.61 - 0.93, 0.53 - at as f32 * 0.37, -0.4);
        Mat4::from_rotation_translation(rotation_y(degrees(at as f32 * 31.0)), place).to_cols_array()
    };
    let cubes = Cuboid::cube(meters(0.5)).build().unwrap();
    let cubes = with(cubes, INSTANCE_MATRIX, per_instance(&[0, 1, 2, 3].map(turned), 1));
    let mut ring = Mesh::new(Torus::new().tube(meters(0.23)).build().unwrap(), paint(BLUE)).with_pick_id(0);
    let grown: Vec<f32> = ring.geometry.attribute(POSITION).unwrap().to_packed().iter().map(|it| it * 1.5).collect();
    ring.geometry_mut().add_morph_target(MorphTarget::new(Attribute::from_packed(&grown, 3).unwrap())).unwrap();
    ring.set_morph_weight(0, -0.43).unwrap();
    let scene = scene_of([
        Node::from(Mesh::new(cubes, paint(RED)).with_pick_id(u32::MAX)),
        Node::from(ring).at(vec3(0.03, 0.01, -0.5)),
    ]);

    let renderer = &mut Validated::new();
    let camera = deep_camera();
    let context = &mut Context::new();
    let mut seen = std::collections::BTreeSet::new();
    for pixel in (0..144).map(|at| [at % 12 * 5 + 4, at / 12 * 5 + 4]) {
        let caster = Raycaster::new(camera.ray(pixel, [SIDE; 2]).unwrap());
        let expected = scene.raycast(context, &caster).unwrap().map(|(node, hit)| (node, hit.instance as u32));
        let pick = renderer.pick(&scene, &camera, pixel).unwrap();
        assert_eq!(pick.map(|pick| (pick.node, pick.instance)), expected, "{pixel:?}");
        seen.insert(pick.map(|pick| (pick.id, pick.instance)));
    }
    let cubes = (0..4).map(|instance| Some((u32::MAX, instance)));
    assert_eq!(seen, [None, Some((0, 0))].into_iter().chain(cubes).collect());
}

#[test]
fn pixels_count_from_the_top_left_and_meshes_without_an_id_hide_nothing() {
    let one_pixel = Mesh::new(square(1.0 / 32.0), paint(RED)).with_pick_id(7);
    let dot = changed(paint(RED), |it| (it.point_size, it.point_attenuation) = (4.0, false));
    let scene = scene_of([
        Node::from(one_pixel).at(vec3(-63.0 / 64.0, 63.0 / 64.0, 0.0)),
        Node::from(Mesh::new(drawing(Primitive::Points, &[[0.0; 3]]), dot).with_pick_id(8)),
        placed(square(2.0), paint(BLUE), [0.0, 0.0, 1.0]),
    ]);
    let renderer = &mut Validated::new();
    renderer.render(&scene, &flat_camera()).unwrap();
    let ids = [[0, 0], [1, 0], [0, 1], [0, 63], [29, 32], [30, 32], [33, 33], [33, 34]]
        .map(|pixel| renderer.pick(&scene, &flat_camera(), pixel).unwrap().map(|pick| pick.id));
    assert_eq!(ids, [Some(7), None, None, None, None, Some(8), Some(8), None]);
    assert_eq!(count(&renderer.read_screen().unwrap(), BLUE), 64 * 64);
    assert_fails(renderer.pick(&scene, &flat_camera(), [64, 0]), ErrorKind::IndexRange, "(64, 0)");
}
