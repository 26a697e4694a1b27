//! Skinned trees give, bit for bit, what the deformer followed by a new tree gives.

use meshlane::Context;
use meshlane::glam::{Mat4, Vec3};
use meshlane::kernel::{Instance, Pose, RayOptions, Skinning};
use meshlane::math::Ray;

use crate::support::{Answer, JOINTS, Random, Rig, cast, contexts, joint_matrices, world_of};

/// Random rays, and rays at vertices, which graze boxes and edges. They are enough for a batch to pose the mesh whole.
fn check(rig: &Rig, pose: Pose<'_>, contexts: &mut [Context], random: &mut Random) {
    let posed = rig.deformed(&pose);
    let matrix = random.matrix(0.5);
    let mut rays = random.rays(50, 1.0);
    for _ in 0..80 {
        let origin = random.vector() * 4.0;
        rays.push(Ray::new(
            origin,
            matrix.transform_point3(posed.positions[random.below(posed.positions.len())]) - origin,
        ));
    }
    let trees = [rig.bvh(), posed.bvh()];
    let oracle = world_of(&mut contexts[0], &[Instance::new(&trees[1]).mesh_to_world(matrix)]);
    let expected = cast(&mut contexts[0], &oracle, &rays, &RayOptions::default(), &[]);
    assert!(expected.iter().flatten().count() > 40);
    for context in contexts {
        let world = world_of(context, &[Instance::new(&trees[0]).mesh_to_world(matrix).pose(pose)]);
        for len in [rays.len(), 20, 5] {
            let answers = cast(context, &world, &rays[rays.len() - len..], &RayOptions::default(), &[]);
            answers
                .iter()
                .zip(&expected[rays.len() - len..])
                .for_each(|(answer, expected)| assert_eq!(answer, expected));
        }
    }
}

#[test]
fn any_number_of_influences_with_morph_targets() {
    let random = &mut Random(8);
    for influences in [1, 2, 3, 4, 8] {
        let rig = Rig::new(random, 12, influences, 3, Skinning::Linear);
        let matrices = joint_matrices(random, 1.0);
        let pose = Pose::default().matrices(&matrices).morph_weights(&[0.7, 0.0, -1.5]);
        check(&rig, pose, &mut if influences == 3 { contexts() } else { vec![Context::new()] }, random);
    }
}

#[test]
fn dual_quaternions_that_twist_far_and_stretch() {
    let random = &mut Random(9);
    for (influences, stretch) in [(2, 0.0), (4, 0.0), (8, 0.4)] {
        let rig = Rig::new(random, 10, influences, 1, Skinning::DualQuaternion);
        let mut matrices = joint_matrices(random, 3.0);
        matrices.iter_mut().for_each(|matrix| *matrix *= Mat4::from_scale(random.vector() * stretch + 1.0));
        let pose = Pose::default().matrices(&matrices).morph_weights(&[1.0]);
        check(&rig, pose, &mut if influences == 2 { contexts() } else { vec![Context::new()] }, random);
    }
}

#[test]
fn morphs_alone_and_the_rest_pose() {
    let random = &mut Random(10);
    for influences in [0, 4] {
        let rig = Rig::new(random, 8, influences, 2, Skinning::Linear);
        check(&rig, Pose::default().morph_weights(&[2.0, -1.0]), &mut [Context::new()], random);
        check(&rig, Pose::default(), &mut [Context::new()], random);
        let [skinned, plain] = [rig.bvh(), rig.rest.bvh()];
        assert!(random.rays(30, 1.0).iter().all(|ray| skinned.raycast(ray).unwrap() == plain.raycast(ray).unwrap()));
    }
}

#[test]
fn weights_that_are_negative_or_missing_and_joints_that_hide_or_mirror() {
    let random = &mut Random(11);
    for skinning in [Skinning::Linear, Skinning::DualQuaternion] {
        let mut rig = Rig::new(random, 9, 3, 0, skinning);
        for (vertex, weights) in rig.weights.chunks_mut(3).enumerate() {
            match random.below(12) {
                0 => weights.copy_from_slice(&[2.5, -1.5, 0.0]),
                1 => weights.fill(0.0),
                2 => {
                    weights.fill(0.0);
                    rig.joints[vertex * 3] = 60_000;
                }
                _ => {}
            }
        }
        let mut matrices = joint_matrices(random, 1.0);
        matrices[1] *= Mat4::from_scale(Vec3::ZERO);
        matrices[2] *= Mat4::from_scale(Vec3::new(-2.0, 1.0, 1.0));
        check(&rig, Pose::default().matrices(&matrices), &mut [Context::new()], random);
    }
}

#[test]
fn no_ray_leaves_a_posed_character_far_from_the_origin() {
    let random = &mut Random(12);
    let rig = Rig::new(random, 10, 4, 0, Skinning::Linear);
    let bvh = rig.bvh();
    let center = Vec3::new(3000.0, -200.0, 9000.0);
    let matrices =
        Vec::from_iter(joint_matrices(random, 0.3).into_iter().map(|joint| Mat4::from_translation(center) * joint));
    let pose = Pose::default().matrices(&matrices);
    let rays = Vec::from_iter(rig.deformed(&pose).positions.iter().map(|&vertex| Ray::new(center, vertex - center)));
    let context = &mut Context::new();
    let world = world_of(context, &[Instance::new(&bvh).pose(pose)]);
    assert!(cast(context, &world, &rays, &RayOptions::default(), &[]).iter().all(Option::is_some));
}

#[test]
fn a_crowd_shares_one_tree() {
    let random = &mut Random(13);
    let rig = Rig::new(random, 10, 2, 0, Skinning::Linear);
    let bvh = rig.bvh();
    let poses = Vec::from_iter((0..200).map(|_| (joint_matrices(random, 0.6), random.matrix(7.0))));
    let crowd = poses.iter().map(|(joints, matrix)| {
        Instance::new(&bvh).mesh_to_world(*matrix).pose(Pose::default().matrices(&joints[..JOINTS]))
    });
    let context = &mut Context::new();
    let world = world_of(context, &Vec::from_iter(crowd));
    let rays = random.rays(140, 7.0);
    let answers = cast(context, &world, &rays, &RayOptions::default(), &[]);
    assert!(answers.iter().flatten().count() > 100);
    for (ray, answer) in rays.iter().zip(answers) {
        let alone = world.raycast(ray).unwrap();
        assert_eq!(alone.map(|hit| (hit.instance, hit.position)), answer.map(|hit| (hit.instance, hit.position)));
    }
}

#[test]
fn a_batch_goes_on_when_it_has_no_room_to_pose_another_character() {
    let random = &mut Random(17);
    let rig = Rig::new(random, 20, 1, 0, Skinning::Linear);
    let context = &mut Context::new().single_threaded();
    let bvh = meshlane::kernel::Bvh::load(context, &rig.bvh().to_bytes().unwrap()).unwrap();
    let poses = Vec::from_iter((0..30).map(|at| [Mat4::from_translation(Vec3::X * (at * 4) as f32); JOINTS]));
    let crowd = poses.iter().map(|joints| Instance::new(&bvh).pose(Pose::default().matrices(joints)));
    let world = world_of(context, &Vec::from_iter(crowd));
    let ray = |at: u32| Ray::new(random.vector() * 0.5 + Vec3::X * (at / 30 % 30 * 4) as f32, Vec3::Z);
    let rays = Vec::from_iter((0..1000).map(ray));
    for (at, answer) in (0..).zip(cast(context, &world, &rays, &RayOptions::default(), &[])) {
        let Answer { instance, position, .. } = answer.unwrap();
        assert!(instance == at / 30 % 30 && (position.distance(Vec3::X * (instance * 4) as f32) - 1.0).abs() < 0.01);
    }
}
