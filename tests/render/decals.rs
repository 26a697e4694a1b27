//! Rings of decals.

use meshlane::kernel::{DecalOptions, Projector};

use crate::skinning::{banner, posed, shifted};
use crate::support::*;

/// One texel of [`quarters`] on a square of side 1.
fn spot(x: f32, y: f32, uv: [f32; 2]) -> Geometry {
    let mut spot = with(square(1.0), UV, floats(&[uv; 4]));
    spot.transform(&mut Context::new(), &Mat4::from_translation(vec3(x, y, 0.0))).unwrap();
    spot
}

#[test]
fn a_ring_is_one_draw_in_which_the_oldest_give_way_and_the_newest_lie_on_top() {
    let renderer = &mut Validated::with(|options| options.force_staging = true);
    let mut scene = scene_of([Mesh::new(square(2.0), paint(BLACK))]);
    // Room for two and a half, so that a decal wraps around the end.
    let ring = scene.add(DecalRing::new(paint(WHITE).with_texture(quarters()), 5).unwrap());
    let [red, green, blue] = [[0.25, 0.75], [0.75, 0.75], [0.25, 0.25]];
    let steps = [
        (spot(-0.5, 0.5, red), [RED, BLACK, BLACK, BLACK]),
        (spot(0.5, 0.5, green), [RED, GREEN, BLACK, BLACK]),
        (spot(-0.5, -0.5, blue), [BLACK, GREEN, BLUE, BLACK]),
        (spot(-0.5, -0.5, red), [BLACK, BLACK, RED, BLACK]),
        (spot(0.5, -0.5, green), [BLACK, BLACK, RED, GREEN]),
    ];
    for (number, (decal, quarters)) in steps.iter().enumerate() {
        scene.decals_mut(ring).unwrap().push(decal).unwrap();
        let image = renderer.picture(&scene);
        assert_quarters(&image, *quarters);
        assert_eq!(count(&image, BLACK), quarters.iter().filter(|&&it| it == BLACK).count() * 1024);
        assert_eq!(renderer.stats().draws, 2);
        assert!(number == 0 || renderer.stats().uploaded_bytes == 6 * 36);
    }

    let decals = scene.decals_mut(ring).unwrap();
    let large = meshlane::builder::Plane::new().width_segments(3).build().unwrap();
    assert_fails(decals.push(&large), ErrorKind::Capacity, "6 triangles, but the ring holds 5");
    assert!(decals.len() == 2 && decals.pop() && decals.len() == 1);
    scene.node_mut(ring).unwrap().matrix = Mat4::from_scale(vec3(-1.0, 1.0, 1.0));
    assert_quarters(&renderer.picture(&scene), [BLACK, BLACK, BLACK, RED]);
}

fn stamp(world: &mut SceneWorld, scene: &mut Scene, ring: NodeId, x: f32, y: f32) -> usize {
    let projector = Projector::new(vec3(x, y, 0.0).as_dvec3(), meters(0.25), meters(0.25), meters(0.25));
    world.stamp(&mut Context::new(), scene, ring, &[projector], &DecalOptions::default()).unwrap()
}

#[test]
fn stamped_decals_follow_nodes_instances_skins_and_morph_targets_in_one_draw() {
    let renderer = &mut Validated::new();
    let mut scene = Scene::new();
    let ring = scene.add(DecalRing::new(paint(GREEN), 64).unwrap());
    let half = Mat4::from_scale(Vec3::splat(0.5));
    let door = scene.add(placed(square(0.5), paint(RED), [-0.75, 0.75, 0.0]).scaled(vec3(-1.0, 1.0, 1.0)));
    let offsets = per_instance(&[[9.0, 0.0, 0.0], [0.25, 0.75, 0.0]], 1);
    let crates = scene.add(Mesh::new(with(square(0.5), OFFSET, offsets), paint(RED)));
    let body = scene.add(posed(banner(2), &[shifted(-0.75, -0.25) * half; 2]));
    let mut face = square(0.5);
    face.set_morph_relative(true);
    let moves = Attribute::sparse(4, vec![0, 1, 2, 3], floats(&[[1.0, -1.0, 0.0]; 4])).unwrap();
    face.add_morph_target(MorphTarget::new(moves)).unwrap();
    let face = scene.add(placed(face, paint(RED), [0.25, -0.25, 0.0]));

    let world = &mut SceneWorld::new(&Context::new()).unwrap();
    let places = [(-0.75, 0.75), (0.25, 0.75), (-0.75, -0.25), (0.25, -0.25)];
    places.iter().for_each(|&(x, y)| assert!(stamp(world, &mut scene, ring, x, y) > 0));
    assert_eq!(stamp(world, &mut scene, ring, 0.75, 0.25), 0);
    let mut check = |scene: &Scene, step: f32, areas: [usize; 4]| {
        let image = renderer.picture(scene);
        let shown = places.iter().zip(areas).filter(|(_, area)| *area > 0);
        shown.for_each(|(&(x, y), _)| assert_at(&image, x + step, y - step, GREEN));
        assert_eq!(count(&image, GREEN), areas.iter().sum::<usize>());
        renderer.stats().draws
    };
    assert_eq!(check(&scene, 0.0, [64; 4]), 4 + 1);

    scene.node_mut(door).unwrap().matrix = shifted(-0.25, 0.25);
    scene.node_mut(crates).unwrap().matrix = shifted(0.5, -0.5);
    let stretched = [shifted(-0.25, -0.75) * Mat4::from_scale(vec3(-1.0, 0.5, 1.0)); 2];
    scene.mesh_mut(body).unwrap().set_joint_matrices(&stretched).unwrap();
    scene.mesh_mut(face).unwrap().set_morph_weight(0, 0.5).unwrap();
    check(&scene, 0.5, [64, 64, 128, 64]);
    for ((x, y), surface) in places.into_iter().zip([(door, 0), (crates, 1), (body, 0), (face, 0)]) {
        let ray = Ray::new(vec3(x + 0.51, y - 0.52, 1.0), Vec3::NEG_Z);
        let hit = world.update(&mut Context::new(), &scene).unwrap().raycast(&ray).unwrap().unwrap();
        assert_eq!(world.node(hit.instance), Some(surface));
    }

    scene.node_mut(door).unwrap().visible = false;
    scene.remove(body).unwrap();
    check(&scene, 0.5, [0, 64, 0, 64]);
    assert_eq!(world.update(&mut Context::new(), &scene).unwrap().len(), 3);
}

#[test]
fn a_decal_stays_on_a_surface_that_bends() {
    let renderer = &mut Validated::new();
    let mut scene = Scene::new();
    let ring = scene.add(DecalRing::new(paint(GREEN), 64).unwrap());
    let body = scene.add(posed(banner(2), &[Mat4::IDENTITY; 2]));
    stamp(&mut SceneWorld::new(&Context::new()).unwrap(), &mut scene, ring, 0.2, 0.1);
    scene
        .mesh_mut(body)
        .unwrap()
        .set_joint_matrices(&[Mat4::from_rotation_y(-1.0), Mat4::from_rotation_x(0.9)])
        .unwrap();
    let tested = renderer.picture(&scene);
    scene.mesh_mut(body).unwrap().materials.iter_mut().for_each(|material| material.depth_write = false);
    assert!(count(&tested, GREEN) > 30 && differing(&tested, &renderer.picture(&scene)) == 0);
}
