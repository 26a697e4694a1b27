//! Adding, moving and removing instances, and refitting their trees.

use meshlane::glam::{Mat4, Vec3};
use meshlane::kernel::{Instance, RayOptions, World};
use meshlane::math::Ray;
use meshlane::{Context, ErrorKind};

use crate::support::{Random, Shape, cast, world_of};

#[test]
fn a_world_that_was_changed_bit_by_bit_answers_as_a_new_one() {
    let random = &mut Random(5);
    let trees = Vec::from_iter((0..40).map(|at| if at % 8 == 0 { Shape::ball(2) } else { Shape::square() }.bvh()));
    let context = &mut Context::new();
    let mut world = World::new(context).unwrap();
    let mut live: Vec<Option<(usize, Mat4)>> = Vec::new();
    let instance = |(tree, matrix): (usize, Mat4)| Instance::new(&trees[tree]).mesh_to_world(matrix);
    let mut hit_count = 0;
    for frame in 0..300 {
        // It grows, churns, empties and grows again.
        let adds = [6, 2, 0, 4][frame / 75];
        for _ in 0..1 + random.below(20) {
            let at = random.below(live.len().max(1));
            let fresh = (random.below(trees.len()), random.matrix(9.0));
            match (random.below(10), live.get(at).copied().flatten()) {
                (kind, _) if kind < adds => {
                    let number = world.add(&instance(fresh)).unwrap() as usize;
                    live.resize(live.len().max(number + 1), None);
                    assert!(live[number].replace(fresh).is_none());
                }
                (_, None) => {}
                (kind, Some(_)) if kind == 9 || (adds == 0 && kind > 1) => {
                    world.remove(at as u32).unwrap();
                    live[at] = None;
                }
                (_, Some((tree, matrix))) => {
                    let nudged = (tree, Mat4::from_translation(random.vector() * 0.5) * matrix);
                    let changed = [fresh, nudged, nudged, (tree, Mat4::from_scale(Vec3::ZERO))][random.below(4)];
                    world.set(at as u32, &instance(changed)).unwrap();
                    live[at] = Some(changed);
                }
            }
        }
        world.commit(context).unwrap();
        assert_eq!(world.len(), live.iter().flatten().count());
        if frame % 15 == 14 {
            let hidden = (0, Mat4::from_scale(Vec3::ZERO));
            let new = world_of(context, &Vec::from_iter(live.iter().map(|it| instance(it.unwrap_or(hidden)))));
            // One short ray at each instance, so that none can be lost unseen.
            let at_each = live
                .iter()
                .flatten()
                .map(|it| Ray::new(it.1.transform_point3(Vec3::Z * 0.01), -it.1.z_axis.truncate()));
            let rays = Vec::from_iter(at_each.chain(random.rays(20, 9.0)));
            let answers = cast(context, &world, &rays, &RayOptions::default(), &[]);
            assert_eq!(answers, cast(context, &new, &rays, &RayOptions::default(), &[]), "frame {frame}");
            hit_count += answers.iter().flatten().count();
        }
    }
    assert!(hit_count > 2000, "{hit_count}");
}

#[test]
fn instances_that_come_one_at_a_time_in_a_row_or_in_one_place_are_all_found() {
    let bvh = Shape::square().bvh();
    let context = &mut Context::new();
    for place in [|at: u32| at as f32, |at: u32| 1.05f32.powi(at as i32), |_| 1.0] {
        let mut world = World::new(context).unwrap();
        for number in 0..600 {
            world.add(&Instance::new(&bvh).mesh_to_world(Mat4::from_translation(Vec3::Z * place(number)))).unwrap();
            world.commit(context).unwrap();
        }
        for number in (0..600).step_by(7) {
            let hit = world.raycast(&Ray::new(Vec3::Z * place(number), Vec3::Z)).unwrap().unwrap();
            assert_eq!((hit.instance, hit.distance), (if place(0) == place(1) { 0 } else { number }, 0.0));
        }
    }
}

#[test]
fn a_query_waits_for_the_commit_after_a_change_or_a_refit() {
    let context = &mut Context::new();
    let mut bvh = Shape::square().bvh();
    let other = Shape::ball(2).bvh();
    let mut instances = vec![Instance::new(&other).mesh_to_world(Mat4::from_translation(Vec3::Y * 9.0)); 20];
    instances.push(Instance::new(&bvh));
    let mut worlds = [(); 2].map(|()| world_of(context, &instances));
    let ray = Ray::new(Vec3::new(30.0, 0.5, 5.0), Vec3::NEG_Z);
    bvh.refit(context, &Shape::square().moved(Mat4::from_translation(Vec3::X * 30.0)).mesh()).unwrap();
    // The worlds keep it alive.
    drop(bvh);
    for world in &mut worlds {
        assert!(world.raycast(&ray).unwrap_err().to_string().contains("refitted"));
        world.commit(context).unwrap();
        assert_eq!(world.raycast(&ray).unwrap().unwrap().instance, 20);
        world.remove(20).unwrap();
        let error = world.raycast(&ray).unwrap_err();
        assert!(error.kind() == ErrorKind::Argument && error.to_string().contains("commit"));
        world.commit(context).unwrap();
        assert_eq!(world.raycast(&ray).unwrap(), None);
    }
}

#[test]
#[ignore = "a million instances take seconds even when optimized"]
fn a_million_instances_are_found_before_and_after_some_move() {
    let bvh = Shape::square().bvh();
    let context = &mut Context::new();
    let place =
        |number: u32, height: f32| Vec3::new((number % 1000) as f32 * 3.0, (number / 1000) as f32 * 3.0, height);
    let instance = |at: Vec3| Instance::new(&bvh).mesh_to_world(Mat4::from_translation(at));
    let mut world = World::new(context).unwrap();
    (0..1_000_000).for_each(|number| assert_eq!(world.add(&instance(place(number, 0.0))).unwrap(), number));
    world.commit(context).unwrap();
    for number in (0..500_000).step_by(50) {
        world.set(number, &instance(place(999_999 - number, 1.0))).unwrap();
        world.commit(context).unwrap();
    }
    for number in (0..1_000_000).step_by(7) {
        let is_moved = |number: u32| number < 500_000 && number.is_multiple_of(50);
        let expected =
            if is_moved(999_999 - number) { Some(999_999 - number) } else { (!is_moved(number)).then_some(number) };
        assert_eq!(
            world.raycast(&Ray::new(place(number, 5.0), Vec3::NEG_Z)).unwrap().map(|hit| hit.instance),
            expected
        );
    }
}
