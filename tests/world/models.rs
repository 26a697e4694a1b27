//! A model's world, and what a game then does to it.

use meshlane::Context;
use meshlane::builder::Cuboid;
use meshlane::glam::{DVec3, Mat4, Vec3};
use meshlane::io::{Animator, Model};
use meshlane::kernel::{Instance, World};
use meshlane::math::Ray;

use crate::support::Shape;

fn crates(count: u32, height: f64) -> Model {
    let mut model = Model::default();
    for at in 0..count {
        model.add_at("", Cuboid::new().build().unwrap(), None, DVec3::new(3.0 * f64::from(at), height, 0.0));
    }
    model
}

fn instance_at(world: &World, x: f32, y: f32) -> Option<u32> {
    world.raycast(&Ray::new(Vec3::new(x, y, 9.0), -Vec3::Z)).unwrap().map(|hit| hit.instance)
}

#[test]
fn posing_passes_over_removed_instances_and_those_that_took_their_numbers() {
    let context = &mut Context::new();
    let mut world = crates(3, 0.0).world(context).unwrap();
    [0, 1].into_iter().for_each(|number| world.remove(number).unwrap());
    let prop = world.add(&Instance::new(&Shape::square().bvh()).mesh_to_world(Mat4::from_translation(Vec3::X * 50.0)));
    Animator::new(&crates(3, 5.0)).unwrap().pose_world(&mut world).unwrap();
    world.commit(context).unwrap();
    let found = [[0.0, 5.0], [3.0, 5.0], [6.0, 5.0], [50.0, 0.0]].map(|[x, y]| instance_at(&world, x, y));
    assert_eq!(found, [None, None, Some(2), prop.ok()]);
}

#[test]
fn the_pose_of_another_model_leaves_the_world_as_it_was() {
    let mut world = crates(2, 0.0).world(&mut Context::new()).unwrap();
    let error = Animator::new(&crates(3, 5.0)).unwrap().pose_world(&mut world).unwrap_err();
    assert!(error.to_string().contains("placement 2"), "{error}");
    assert_eq!(instance_at(&world, 0.0, 0.0), Some(0));
}

#[test]
fn a_model_at_survey_coordinates_must_be_centred_first() {
    let context = &mut Context::new();
    let mut model = crates(3, 5_412_345.237);
    assert!(model.world(context).unwrap_err().to_string().contains("centre it first"));
    model.center().unwrap();
    assert_eq!(instance_at(&model.world(context).unwrap(), 0.0, 0.499), Some(1));
}
