//! Rays through instances that are not posed.

use meshlane::Context;
use meshlane::glam::{Mat4, Vec3};
use meshlane::kernel::{Instance, RayOptions, UNUSED};
use meshlane::math::{Ray, Side};

use crate::support::{Random, Shape, cast, contexts, world_of};

#[test]
fn hits_are_those_of_every_instance_moved_into_the_world() {
    let random = &mut Random(1);
    let shapes = [Shape::ball(4), Shape::square()];
    let trees = shapes.each_ref().map(Shape::bvh);
    let placed = Vec::from_iter((0..150).map(|_| (random.below(2), random.matrix(8.0), 1 << random.below(3))));
    let instances =
        placed.iter().map(|&(shape, matrix, layers)| Instance::new(&trees[shape]).mesh_to_world(matrix).layers(layers));
    let context = &mut Context::new();
    let world = world_of(context, &Vec::from_iter(instances));
    let moved = Vec::from_iter(placed.iter().map(|&(shape, matrix, _)| shapes[shape].moved(matrix).bvh()));
    let rays = random.rays(150, 8.0);
    let firsts = cast(context, &world, &rays, &RayOptions::default(), &[]);
    let firsts = Vec::from_iter(firsts.iter().map(|first| first.map_or(UNUSED, |first| first.instance)));
    for (layers, ignore, range) in
        [(0, &[][..], 0.0..f32::INFINITY), (5, &firsts[..], 0.0..9.0), (0, &[][..], 0.6..0.9)]
    {
        let options = RayOptions::default().min_distance(range.start).max_distance(range.end);
        let answers = cast(context, &world, &rays, &options.layers(layers), ignore);
        let any = cast(context, &world, &rays, &options.layers(layers).any_hit(true), ignore);
        assert!(answers.iter().flatten().count() > 40);
        for (number, (ray, answer)) in rays.iter().zip(answers).enumerate() {
            let is_met =
                |at: &usize| (layers == 0 || layers & placed[*at].2 != 0) && ignore.get(number) != Some(&(*at as u32));
            let hits = (0..moved.len())
                .filter(is_met)
                .filter_map(|at| Some((at, moved[at].raycast_with(ray, &options).unwrap()?)));
            let expected = hits.min_by(|a, b| a.1.distance.total_cmp(&b.1.distance));
            assert_eq!(
                answer.map(|it| (it.instance as usize, it.triangle as usize)),
                expected.map(|(at, hit)| (at, hit.triangle))
            );
            assert_eq!(any[number].is_some(), expected.is_some());
            let alone = world.raycast_with(ray, &options.layers(layers), ignore.get(number).copied()).unwrap();
            assert_eq!(
                alone.map(|it| (it.distance, it.position, it.normal)),
                answer.map(|it| (it.distance, it.position, it.normal))
            );
            if let Some((answer, (_, hit))) = answer.zip(expected) {
                assert!(
                    (answer.distance - hit.distance).abs() < 1e-4
                        && answer.barycentric.abs_diff_eq(hit.barycentric, 1e-3)
                );
                assert!(answer.position.abs_diff_eq(hit.position, 1e-3) && answer.normal.abs_diff_eq(hit.normal, 1e-4));
            }
        }
    }
}

#[test]
fn every_tier_and_thread_count_gives_the_same_bits() {
    let random = &mut Random(2);
    let bvh = Shape::ball(5).bvh();
    let instances = Vec::from_iter((0..100).map(|_| Instance::new(&bvh).mesh_to_world(random.matrix(6.0))));
    let rays = random.rays(1100, 6.0);
    for options in [RayOptions::default(), RayOptions::default().any_hit(true)] {
        let mut answers = contexts().into_iter().chain([Context::new()]).map(|mut context| {
            let world = world_of(&mut context, &instances);
            cast(&mut context, &world, &rays, &options, &[])
        });
        let first = answers.next().unwrap();
        assert!(first.iter().flatten().count() > 500 && answers.all(|other| other == first));
    }
}

#[test]
fn of_equally_near_hits_the_lowest_instance_wins() {
    let bvh = Shape::square().bvh();
    let random = &mut Random(3);
    let floor = |_| Instance::new(&bvh).mesh_to_world(Mat4::from_translation(Vec3::X * random.signed() * 0.5));
    let mut instances = Vec::from_iter((0..40).map(floor));
    instances[0] = instances[0].mesh_to_world(Mat4::from_translation(Vec3::NEG_Z));
    let context = &mut Context::new();
    let world = world_of(context, &instances);
    for height in [1.0, 4096.0] {
        let rays = Vec::from_iter((0..40).map(|_| Ray::new((random.vector() * 0.4).with_z(height), Vec3::NEG_Z)));
        let answers = cast(context, &world, &rays, &RayOptions::default(), &[]);
        assert!(answers.iter().all(|answer| answer.unwrap().instance == 1));
    }
}

#[test]
fn a_mirrored_instance_keeps_its_outside_as_its_front() {
    let bvh = Shape::ball(6).bvh();
    let world = world_of(
        &mut Context::new(),
        &[Instance::new(&bvh).mesh_to_world(Mat4::from_scale(Vec3::new(-2.0, 1.0, 1.0)))],
    );
    let ray = Ray::new(Vec3::new(5.0, 0.1, 0.1), Vec3::NEG_X);
    let [front, back] =
        [Side::Front, Side::Back].map(|side| world.raycast_with(&ray, &RayOptions::default().side(side), None));
    let [front, back] = [front, back].map(|hit| hit.unwrap().unwrap());
    assert!(front.position.x > 1.8 && back.position.x < -1.8 && front.normal.x > 0.7 && back.normal.x > 0.7);
}

#[test]
fn no_ray_leaves_a_closed_instance_however_far_it_is_from_the_origin() {
    let random = &mut Random(4);
    let ball = Shape::ball(5);
    let bvh = ball.bvh();
    let context = &mut Context::new();
    for reach in [1.0, 1e3, 1e5] {
        let matrix = random.matrix(reach);
        let world = world_of(context, &[Instance::new(&bvh).mesh_to_world(matrix)]);
        let center = matrix.w_axis.truncate();
        let rays = Vec::from_iter(ball.positions.iter().map(|&at| Ray::new(center, matrix.transform_vector3(at))));
        assert!(cast(context, &world, &rays, &RayOptions::default(), &[]).iter().all(Option::is_some));
    }
}

#[test]
fn an_instance_that_is_scaled_to_zero_is_never_hit() {
    let bvh = Shape::ball(3).bvh();
    let context = &mut Context::new();
    let ray = Ray::new(Vec3::Z * 5.0, Vec3::NEG_Z);
    let mut world = world_of(context, &[Instance::new(&bvh); 1]);
    for (scale, is_hit) in
        [(Vec3::ZERO, false), (Vec3::ONE, true), (Vec3::new(1.0, 1.0, 0.0), false), (Vec3::splat(1e-12), true)]
    {
        world.set(0, &Instance::new(&bvh).mesh_to_world(Mat4::from_scale(scale))).unwrap();
        world.commit(context).unwrap();
        assert_eq!(world.raycast(&ray).unwrap().is_some(), is_hit, "{scale}");
    }
}

#[test]
fn extreme_numbers_hide_no_other_instance() {
    let ball = Shape::ball(3);
    let mut broken = ball.moved(Mat4::from_translation(Vec3::Y * 50.0));
    broken.positions[9] = Vec3::INFINITY;
    broken.positions[15] = Vec3::NAN;
    let trees = [ball.bvh(), broken.bvh(), Shape { positions: vec![], indices: vec![] }.bvh()];
    let far = |scale: f32, at: f32| Mat4::from_translation(Vec3::Y * at) * Mat4::from_scale(Vec3::splat(scale));
    let odd = [far(1e30, 3e38), far(1e-40, 9.0), far(1e20, -1e25), far(1.0, f32::MIN)];
    let context = &mut Context::new();
    let mut world = world_of(context, &trees.each_ref().map(Instance::new));
    for matrix in odd.into_iter().cycle().take(60) {
        world.add(&Instance::new(&trees[0]).mesh_to_world(matrix)).unwrap();
        world.commit(context).unwrap();
        let rays = [(5.0, 1.0), (5.0, 3e38), (3e38, 1e30), (5.0, 1e-30)]
            .map(|(from, speed)| Ray::new(Vec3::new(0.1, 0.1, from), Vec3::NEG_Z * speed));
        let answers = cast(context, &world, &rays, &RayOptions::default(), &[]);
        assert!(answers.iter().all(|answer| answer.is_some_and(|answer| answer.instance == 0)), "{answers:?}");
    }
}

#[test]
fn a_ray_through_a_deep_pile_of_instances_finds_in_a_batch_what_it_finds_alone() {
    let context = &mut Context::new();
    let random = &mut Random(31);
    // Every box holds every ray's way, so more children wait than a batch has room for.
    let positions = Vec::from_iter((0..9000).map(|_| random.vector()));
    let tree = Shape { indices: (0..9000).collect(), positions }.bvh();
    let instances = (0..5000)
        .map(|at| Instance::new(&tree).mesh_to_world(random.matrix(0.1)).layers(1 << u32::from(at % 500 == 0)));
    let world = world_of(context, &Vec::from_iter(instances));
    let rays = random.rays(24, 1.0);
    let options = RayOptions::default().layers(2);
    let batch = cast(context, &world, &rays, &options, &[]);
    for (ray, answer) in rays.iter().zip(batch) {
        let alone = world.raycast_with(ray, &options, None).unwrap().unwrap();
        assert_eq!(answer.map(|it| (it.instance, it.triangle as usize)), Some((alone.instance, alone.triangle)));
    }
}
