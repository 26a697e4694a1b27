//! A ray finds the same in a packet as alone.

use meshlane::Tier;
use meshlane::glam::Vec3;
use meshlane::kernel::RayOptions;
use meshlane::math::{Ray, Side};

use crate::support::*;

/// Hills, in two layers, with one triangle that is not finite.
fn hills(scale: f32) -> Vec<Triangle> {
    let mut triangles = tiles(8, 0.25, |x, y| (x * y % 3) as f32 * 0.125);
    triangles.extend(tiles(2, 1.0, |_, _| -0.5).into_iter().map(|[a, b, c]| [a, c, b]));
    triangles[7][1].x = f32::NAN;
    triangles[70][2].z = f32::INFINITY;
    triangles.iter().map(|corners| corners.map(|at| at * scale)).collect()
}

/// Row by row, with every sign of direction and some zeros. Many land on edges and corners.
fn picture(width: usize, height: usize, scale: f32, length: f32) -> Vec<Ray> {
    let pixel = |at: usize| {
        let [x, y] = [[at % width, width], [at / width, height]].map(|[at, len]| (at as f32 - (len / 2) as f32) / 32.0);
        Ray::new(Vec3::new(1.75, 1.0, 2.0) * scale, Vec3::new(x, y, -1.0) * length)
    };
    (0..width * height).map(pixel).collect()
}

#[test]
fn a_picture_matches_a_full_search_at_any_scale() {
    for (scale, length) in [(1.0, 1.0), (1e-30, 1.0), (1e30, 1e38), (1e-18, 1e-39), (1e15, 1e-10), (1e20, 1.0)] {
        let triangles = hills(scale);
        let rays = picture(19, 9, scale, length);
        assert_answers_for(&tree(&triangles), &triangles, &rays);
        assert!(
            rays.iter().filter(|ray| search(&triangles, ray, Side::Both, [0.0, f32::INFINITY]).is_some()).count() > 60
        );
    }
}

#[test]
fn odd_rays_limits_and_sides_change_nothing_on_any_tier() {
    let bvh = tree(&hills(1.0));
    let mut random = Random(2);
    for (side, width, height) in [(Side::Both, 40, 9), (Side::Front, 13, 14), (Side::Back, 100, 1)] {
        let mut rays = picture(width, height, 1.0, 1.0);
        let mut limits = vec![[0.0, f32::INFINITY]; rays.len()];
        for at in (5..rays.len()).step_by(3) {
            match random.below(10) {
                0 => rays[at].direction = [Vec3::ZERO, Vec3::NAN, Vec3::INFINITY][at % 7 % 3],
                1 => rays[at].origin = [Vec3::NAN, Vec3::NEG_INFINITY][at % 2],
                2 => rays[at].origin += random.point(),
                3 => rays[at].direction = random.point(),
                4 => limits[at] = [[-1.0, 9.0], [0.0, -1.0], [f32::NAN, 9.0], [0.0, f32::NAN], [3.0, 1.0]][at % 5],
                _ => limits[at] = [[0.0, 2.0], [2.0, 2.5], [2.1, 9.0], [0.0, 0.0]][at % 4],
            }
        }
        let options = RayOptions::default().side(side);
        let alone = |(ray, [least, greatest]): (&Ray, &[f32; 2])| {
            cast(&bvh, ray, &options.min_distance(*least).max_distance(*greatest))
        };
        let expected: Vec<_> = rays.iter().zip(&limits).map(alone).collect();
        assert!(expected.iter().flatten().count() > 15);
        for tier in Tier::available() {
            assert_eq!(cast_all(&mut on(tier), &bvh, &rays, &limits, &options), expected, "{tier}");
        }
    }
}

#[test]
fn a_coarse_picture_of_a_fine_mesh_is_whole_where_packets_are_given_up() {
    let bvh = tree(&tiles(48, 0.04, |x, y| (x * y % 5) as f32 * 0.01));
    let mut rays = picture(36, 36, 1.0, 1.0);
    rays.iter_mut().for_each(|ray| ray.direction *= Vec3::new(4.0, 4.0, 1.0));
    let options = RayOptions::default();
    let expected: Vec<_> = rays.iter().map(|ray| cast(&bvh, ray, &options)).collect();
    assert_eq!(cast_all(&mut meshlane::Context::new().single_threaded(), &bvh, &rays, &[], &options), expected);
    assert_eq!(cast_all(&mut meshlane::Context::new(), &bvh, &rays, &[], &options), expected);
}
