//! Slices of long triangles change no result.

use meshlane::glam::{Mat4, Quat, Vec3};
use meshlane::kernel::Bvh;
use meshlane::math::{BoundingBox, BoundingSphere, Ray};
use meshlane::units::meters;
use meshlane::{Context, Tier};

use crate::saved::section;
use crate::support::*;

const COUNT: usize = 700;

fn slice_count(bvh: &Bvh) -> usize {
    section(&bvh.to_bytes().unwrap(), 2).len() / 6
}

#[track_caller]
fn assert_finds_all(bvh: &Bvh, triangles: &[Triangle], random: &mut Random) {
    let rays = rays_at(triangles, 24, random);
    assert_answers_for(bvh, triangles, &rays);
    // Trees of so few triangles have no slices.
    let parts: Vec<_> = triangles.chunks(100).map(tree).collect();
    for point in rays.iter().take(4).map(|ray| ray.at(0.99)).filter(|point| point.is_finite()) {
        let closest = |bvh: &Bvh| bvh.closest_point(point, meters(f32::INFINITY)).unwrap().unwrap().distance.value();
        assert_eq!(Some(closest(bvh)), parts.iter().map(closest).reduce(f32::min));
    }
}

#[test]
fn only_slivers_are_sliced_and_at_most_four_times() {
    let sliced = slice_count(&tree(&slivers(COUNT, &mut Random(1))));
    assert!((3 * COUNT..=4 * COUNT).contains(&sliced), "{sliced}");
    assert_eq!(slice_count(&tree(&tiles(24, 0.1, |x, y| (x * y % 7) as f32 * 0.1))), 0);
}

#[test]
fn slivers_are_found_when_built_loaded_and_refitted() {
    let mut random = Random(3);
    let context = &mut Context::new();
    let mut triangles = slivers(COUNT, &mut random);
    triangles[5][0] = Vec3::NAN;
    triangles[6] = [Vec3::splat(0.5); 3];
    let mut bvh = Bvh::load(context, &tree(&triangles).to_bytes().unwrap()).unwrap();
    assert!(slice_count(&bvh) > 0);
    assert_finds_all(&tree(&triangles), &triangles, &mut random);
    assert_finds_all(&bvh, &triangles, &mut random);
    triangles.reverse();
    bvh.refit(context, &mesh(&triangles)).unwrap();
    assert_finds_all(&bvh, &triangles, &mut random);
    assert_finds_all(&Bvh::load(context, &bvh.to_bytes().unwrap()).unwrap(), &triangles, &mut random);
}

#[test]
fn slivers_are_found_at_any_scale_and_offset() {
    let mut random = Random(7);
    for (scale, offset) in [(1.0, 5000.0), (1e-15, 0.0), (1e15, 0.0)] {
        let turn = Quat::from_rotation_z(std::f32::consts::FRAC_PI_2);
        let place = |corners: Triangle| corners.map(|at| turn * at * scale + offset);
        let triangles: Vec<_> = slivers(COUNT, &mut random).into_iter().map(place).collect();
        let bvh = tree(&triangles);
        assert!(slice_count(&bvh) > 0);
        assert_finds_all(&bvh, &triangles, &mut random);
    }
}

#[test]
fn a_slices_box_holds_every_point_of_it() {
    let mut random = Random(4);
    let triangles = slivers(COUNT, &mut random);
    let bvh = tree(&triangles);
    assert!(slice_count(&bvh) > 0);
    // So short a ray meets no box that does not hold its target.
    let options = meshlane::kernel::RayOptions::default().max_distance(2.0);
    for [a, b, c] in triangles.iter().copied().take(12) {
        for step in 1..48 {
            let target = a.lerp(b, step as f32 / 48.0).lerp(c, 0.02);
            let along = (b - a).cross(c - a).normalize() * 1e-5;
            assert!(cast(&bvh, &Ray::new(target - along, along), &options).is_some());
        }
    }
}

#[test]
fn overlaps_list_a_sliced_triangle_once_and_every_tier_saves_the_same() {
    let triangles = slivers(COUNT, &mut Random(5));
    let bvh = tree(&triangles);
    assert!(slice_count(&bvh) > 0);
    let mut list = vec![0; COUNT];
    assert_eq!(bvh.triangles_in_sphere(&BoundingSphere { center: Vec3::ONE, radius: 9.0 }, &mut list).unwrap(), COUNT);
    assert!(list.iter().copied().eq(0..COUNT as u32));
    let all = BoundingBox { min: Vec3::splat(-9.0), max: Vec3::splat(9.0) };
    assert_eq!(bvh.triangles_in_box(&all, &Mat4::IDENTITY, &mut []).unwrap(), COUNT);
    for tier in Tier::available() {
        assert!(Bvh::new(&mut on(tier), &mesh(&triangles)).unwrap().to_bytes() == bvh.to_bytes(), "{tier}");
    }
}
