//! What is refused, and that it leaves the world as it was.

use meshlane::glam::{Mat4, Vec3, Vec4};
use meshlane::kernel::{Instance, Pose, Skinning};
use meshlane::math::Ray;
use meshlane::{Context, ErrorKind};

use crate::support::{JOINTS, Random, Rig, Shape, joint_matrices, stream, world_of};

#[test]
fn a_refused_change_leaves_the_world_committed_and_as_it_was() {
    let random = &mut Random(6);
    let rig = Rig::new(random, 4, 8, 2, Skinning::Linear);
    let skinned = rig.bvh();
    let plain = Shape::square().bvh();
    let matrices = joint_matrices(random, 0.3);
    let good = Instance::new(&skinned).pose(Pose::default().matrices(&matrices));
    let context = &mut Context::new();
    let mut world = world_of(context, &[good, good]);
    world.remove(1).unwrap();
    world.commit(context).unwrap();
    let ray = Ray::new(Vec3::Z * 5.0, Vec3::NEG_Z);
    let before = world.raycast(&ray).unwrap().unwrap();

    let mut broken = joint_matrices(random, 1.0);
    broken[7].w_axis.y = f32::INFINITY;
    let posed = |pose| good.mesh_to_world(Mat4::from_translation(Vec3::X)).pose(pose);
    let refused = [
        (good.mesh_to_world(Mat4::from_translation(Vec3::NAN)), ErrorKind::Argument, "not finite"),
        (good.mesh_to_world(Mat4 { w_axis: Vec4::splat(2.0), ..Mat4::IDENTITY }), ErrorKind::Argument, "affine"),
        (posed(Pose::default().matrices(&matrices[..JOINTS / 2])), ErrorKind::IndexRange, "joint"),
        (posed(Pose::default().matrices(&broken)), ErrorKind::Argument, "matrices[7]"),
        (posed(Pose::default().morph_weights(&[1.0])), ErrorKind::Mismatch, "2 targets"),
        (posed(Pose::default().morph_weights(&[1.0, f32::NAN])), ErrorKind::Argument, "morph_weights[1]"),
        (posed(Pose::default().position(stream(&rig.rest.positions))), ErrorKind::Unsupported, "positions"),
        (Instance::new(&plain).pose(Pose::default().matrices(&matrices)), ErrorKind::Argument, "skin"),
    ];
    for (instance, kind, words) in refused {
        for error in [world.set(0, &instance).unwrap_err(), world.add(&instance).unwrap_err()] {
            assert!(error.kind() == kind && error.to_string().contains(words), "{error:?}");
        }
    }
    for number in [1, 2, u32::MAX] {
        assert_eq!(world.set(number, &good).unwrap_err().kind(), ErrorKind::IndexRange);
        assert_eq!(world.remove(number).unwrap_err().kind(), ErrorKind::IndexRange);
    }
    assert_eq!((world.len(), world.raycast(&ray).unwrap()), (1, Some(before)));
    assert_eq!([world.add(&good).unwrap(), world.add(&good).unwrap()], [1, 2]);
}

#[test]
fn a_skinned_tree_cannot_be_refitted() {
    let rig = Rig::new(&mut Random(7), 3, 2, 0, Skinning::Linear);
    let error = rig.bvh().refit(&mut Context::new(), &rig.rest.mesh()).unwrap_err();
    assert!(error.to_string().contains("skin"), "{error}");
}
