//! Loading may fail but not panic, and whatever loads can be asked anything and saved again.
#![no_main]

use meshlane::Context;
use meshlane::buffer::Stream;
use meshlane::glam::{Mat4, Vec3};
use meshlane::kernel::{Bvh, DecalOptions, Instance, Pose, Projector, RayHits, RayOptions, Rays, World};
use meshlane::math::{BoundingBox, BoundingSphere, Ray};
use meshlane::units::meters;

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    // With a wrong checksum, no input would get past the header.
    let mut bytes = bytes.to_vec();
    if let Some((preface, content)) = bytes.split_at_mut_checked(16) {
        preface[12..].copy_from_slice(&crc32fast::hash(content).to_le_bytes());
    }
    let context = &mut Context::new().single_threaded();
    let Ok(bvh) = Bvh::load(context, &bytes) else { return };
    Bvh::load(context, &bvh.to_bytes().unwrap()).unwrap();

    let center = Vec3::new(0.5, 0.5, 2.0);
    let origins = [center.to_array(); 40];
    let directions: [_; 40] = std::array::from_fn(|at| [(at % 8) as f32 / 16.0, (at / 8) as f32 / 16.0, -1.0]);
    let [origins, directions] = [&origins, &directions].map(|items| Stream::packed(items.as_flattened(), 3).unwrap());
    bvh.raycast_batch(context, &Rays::new(origins, directions), &RayOptions::default(), RayHits::default()).unwrap();
    bvh.raycast(&Ray::new(center, Vec3::NEG_Z)).unwrap();
    bvh.closest_point(center, meters(f32::INFINITY)).unwrap();
    bvh.contains(center).unwrap();
    bvh.triangles_in_sphere(&BoundingSphere { center, radius: 2.0 }, &mut [0; 64]).unwrap();
    bvh.triangles_in_box(&BoundingBox { min: -center, max: center }, &Mat4::IDENTITY, &mut [0; 64]).unwrap();

    // A pose may be refused, for a tree that has no skin or needs more joints.
    let mut world = World::new(context).unwrap();
    let matrices = [Mat4::IDENTITY, Mat4::from_rotation_z(0.3)];
    world.add(&Instance::new(&bvh)).unwrap();
    drop(world.add(&Instance::new(&bvh).pose(Pose::default().matrices(&matrices).morph_weights(&[0.5]))));
    world.commit(context).unwrap();
    world.raycast_batch(context, &Rays::new(origins, directions), &RayOptions::default(), RayHits::default()).unwrap();
    let side = meters(5.0);
    drop(world.decal(context, &Projector::new(center.into(), side, side, side), &DecalOptions::default()));
});
