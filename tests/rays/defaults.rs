//! What a ray does with no option set, and what a hit tells.

use meshlane::Context;
use meshlane::buffer::{Attribute, Stream, StreamMut};
use meshlane::geometry::{Geometry, RaycastTarget, Raycaster};
use meshlane::glam::Vec3;
use meshlane::kernel::{RayHits, RayOptions, Rays, UNUSED};
use meshlane::math::{Ray, Side};

use crate::support::*;

fn wall() -> Vec<Triangle> {
    tiles(1, 4.0, |_, _| 2.0)
}

const FROM_BEHIND: Ray = Ray::new(Vec3::new(3.0, 1.0, 0.0), Vec3::Z);
const FROM_THE_FRONT: Ray = Ray::new(Vec3::new(3.0, 1.0, 5.0), Vec3::NEG_Z);

#[test]
fn the_back_of_a_wall_blocks_a_line_of_sight() {
    let bvh = tree(&wall());
    let context = &mut Context::new();
    assert_eq!(bvh.raycast(&FROM_BEHIND).unwrap().unwrap().distance, 2.0);
    assert!(cast_all(context, &bvh, &[FROM_BEHIND], &[], &RayOptions::default().any_hit(true))[0].is_some());
    assert_eq!(cast(&bvh, &FROM_BEHIND, &RayOptions::default().side(Side::Front)), None);

    let mut geometry = Geometry::new();
    geometry.set_attribute("position", Attribute::from_stream(vectors(wall().as_flattened())).unwrap());
    let target = RaycastTarget::new(&geometry);
    assert!(Raycaster::new(FROM_BEHIND).first_hit(context, &target).unwrap().is_some());
    assert!(Raycaster::new(FROM_BEHIND).first_hit(context, &target.side(Side::Front)).unwrap().is_none());
}

#[test]
fn a_limit_of_zero_in_a_stream_reaches_only_the_origin() {
    let on_the_wall = Ray::new(FROM_BEHIND.at(2.0), Vec3::Z);
    // The longer batch is cast in packets.
    for copies in [1, 64] {
        for (ray, limit, is_hit) in
            [(FROM_THE_FRONT, 0.0, false), (FROM_THE_FRONT, 3.0, true), (on_the_wall, 0.0, true)]
        {
            let limits = vec![[0.0, limit]; copies];
            let found =
                cast_all(&mut Context::new(), &tree(&wall()), &vec![ray; copies], &limits, &RayOptions::default());
            assert!(found.iter().all(|hit| hit.is_some() == is_hit), "{ray:?} within {limit}");
        }
    }
}

#[test]
fn a_hit_has_its_point_and_a_normal_toward_the_ray_at_any_scale() {
    for scale in [1.0, 2f32.powi(-90), 2f32.powi(90)] {
        let bvh = tree(&wall().iter().map(|corners| corners.map(|at| at * scale)).collect::<Vec<_>>());
        for ray in [FROM_BEHIND, FROM_THE_FRONT] {
            let hit = bvh.raycast(&Ray::new(ray.origin * scale, ray.direction)).unwrap().unwrap();
            assert_eq!((hit.position, hit.normal), (Vec3::new(3.0, 1.0, 2.0) * scale, -ray.direction));
        }
    }
    let from_afar = Ray::new(Vec3::new(1000.3, 1.0, 30_000.0), Vec3::new(-999.0, 0.1, -29_998.0).normalize());
    assert_eq!(tree(&wall()).raycast(&from_afar).unwrap().unwrap().position.z, 2.0);
}

#[test]
fn a_tree_alone_is_instance_0_on_the_first_layer() {
    let bvh = tree(&wall());
    for len in [2, 64] {
        let origins = vec![FROM_BEHIND.origin; len];
        let directions = vec![FROM_BEHIND.direction; len];
        let ignored: Vec<_> = [UNUSED, 0].into_iter().cycle().take(len).collect();
        let rays = Rays::new(vectors(&origins), vectors(&directions)).with_ignore(Stream::packed(&ignored, 1).unwrap());
        for (layers, is_met) in [(0, true), (5, true), (2, false)] {
            let mut instances = vec![7u32; len];
            let mut surface = [vec![9.0f32; len * 3], vec![9.0; len * 3]];
            let mut hits = RayHits::default();
            hits.instance = StreamMut::packed(&mut instances, 1).ok();
            [hits.position, hits.normal] = surface.each_mut().map(|values| StreamMut::packed(values, 3).ok());
            bvh.raycast_batch(&mut Context::new(), &rays, &RayOptions::default().layers(layers), hits).unwrap();
            for ray in 0..len {
                let found = (instances[ray], surface.each_ref().map(|values| Vec3::from_slice(&values[ray * 3..])));
                let hit = (0, [FROM_BEHIND.at(2.0), Vec3::NEG_Z]);
                assert_eq!(found, if is_met && ray % 2 == 0 { hit } else { (UNUSED, [Vec3::ZERO; 2]) });
            }
        }
    }
}
