//! Saved trees that have a skin, a morph target and normals.

use meshlane::buffer::Stream;
use meshlane::glam::{DVec3, Mat4, Vec3};
use meshlane::kernel::{
    Bvh, DecalOptions, DeformerOptions, Instance, Mesh, MorphMode, Pose, Projector, RayHits, RayOptions, Rays,
    Skinning, World,
};
use meshlane::math::Ray;
use meshlane::units::meters;
use meshlane::{Context, ErrorKind, Result};

use crate::saved::{fixture, mutated, section};
use crate::support::*;

const FILES: [(&str, Skinning); 2] =
    [("linear-1.bvh", Skinning::Linear), ("dual-quaternion-1.bvh", Skinning::DualQuaternion)];

/// A square of 4 by 4 tiles. Joint 1 takes over from joint 0 along x, and the target lifts the row at y = 2.
fn flag(skinning: Skinning) -> Bvh {
    let positions: Vec<_> = (0..25).map(|at| Vec3::new((at % 5) as f32, (at / 5) as f32, 0.0)).collect();
    let indices: Vec<u16> = (0..16).flat_map(|at| [0, 1, 6, 0, 6, 5].map(|step| at + at / 4 + step)).collect();
    let normals = [Vec3::Z; 25];
    let joints = [[0u8, 1]; 25];
    let weights: Vec<_> = positions.iter().flat_map(|at| [1.0 - at.x / 4.0, at.x / 4.0]).collect();
    let lifts: Vec<_> = positions.iter().map(|at| if at.y == 2.0 { Vec3::Z } else { Vec3::ZERO }).collect();
    let targets = [vectors(&lifts)];
    let options = DeformerOptions::default()
        .skin(Stream::packed(joints.as_flattened(), 2).unwrap(), Stream::packed(&weights, 2).unwrap())
        .skinning(skinning)
        .morph_positions(&targets, MorphMode::Relative);
    let mesh = Mesh::new(vectors(&positions)).with_indices(&indices[..]).with_normal(vectors(&normals));
    Bvh::new_skinned(&mut Context::new(), &mesh, &options).unwrap()
}

/// The flag with joint 1 raised by 2, and half of its target.
fn posed(bvh: &Bvh) -> Result<World> {
    let context = &mut Context::new();
    let matrices = [Mat4::IDENTITY, Mat4::from_translation(Vec3::Z * 2.0)];
    let mut world = World::new(context)?;
    world.add(&Instance::new(bvh).pose(Pose::default().matrices(&matrices).morph_weights(&[0.5])))?;
    world.commit(context)?;
    Ok(world)
}

fn down_at(x: f32, y: f32) -> Ray {
    Ray::new(Vec3::new(x, y, 9.0), Vec3::NEG_Z)
}

#[test]
fn skinned_trees_of_this_release_and_of_version_1_answer_for_a_pose() {
    let context = &mut Context::new();
    for (name, skinning) in FILES {
        for bytes in [flag(skinning).to_bytes().unwrap(), fixture(name)] {
            let mut bvh = Bvh::load(context, &bytes).unwrap();
            assert_eq!(bvh.to_bytes().unwrap(), bytes);
            assert_eq!(bvh.raycast(&down_at(3.0, 2.0)).unwrap().unwrap().distance, 9.0);
            let world = posed(&bvh).unwrap();
            for [x, y, height] in [[0.5, 0.5, 0.25], [3.0, 2.0, 2.0], [1.0, 2.5, 0.75]] {
                let hit = world.raycast(&down_at(x, y)).unwrap().unwrap();
                assert!((hit.position.z - height).abs() < 1e-5, "{name}: {}", hit.position);
            }
            assert_eq!(bvh.refit(context, &mesh(&[])).unwrap_err().kind(), ErrorKind::Argument);
        }
    }
}

#[test]
fn the_sections_have_the_specified_sizes() {
    let bytes = fixture(FILES[0].0);
    let words = |number| section(&bytes, number).as_chunks().0.iter().map(|word| u32::from_le_bytes(*word) as usize);
    assert!(words(3).take(3).eq([25, 32, 1]) && words(3).count() == 3 + 3 * 32 + 3 * 25);
    assert!(words(4).take(7).eq([0, 2, 25, 1, 5, 2, 2]));
    assert_eq!(words(4).count(), 9 + 25 * (3 + 2 + 1) + 3 * 32 + 26 + 5 * 4);
}

#[test]
fn no_skin_that_loads_breaks_a_query() {
    let context = &mut Context::new();
    let mut random = Random(8);
    let origins = [[0.5, 0.5], [3.0, 2.0], [1.0, 3.5], [3.5, 0.25]].map(|[x, y]| down_at(x, y).origin);
    let directions = [Vec3::NEG_Z; 4];
    let rays = Rays::new(vectors(&origins), vectors(&directions));
    let projector = Projector::new(DVec3::new(2.0, 2.0, 1.0), meters(3.0), meters(3.0), meters(9.0));
    for (name, _) in FILES {
        let bytes = fixture(name);
        let mut asked = 0;
        for _ in 0..400 {
            match Bvh::load(context, &mutated(&bytes, &mut random)) {
                // A pose is refused if the skin has come to need more joints, or to have no target.
                Ok(bvh) => {
                    let Ok(world) = posed(&bvh) else { continue };
                    world.raycast_batch(context, &rays, &RayOptions::default(), RayHits::default()).unwrap();
                    world.decal(context, &projector, &DecalOptions::default()).unwrap();
                    asked += 1;
                }
                Err(error) => assert_eq!(error.kind(), ErrorKind::Parse, "{error}"),
            }
        }
        assert!((50..350).contains(&asked), "{asked}");
    }
}
