//! Rays on and beside edges, against integer arithmetic.

use meshlane::glam::Vec3;
use meshlane::math::{Ray, Side};

use crate::support::*;

/// The signs of the volumes of a ray and the edge across from each corner. Every number must be a multiple of 2^-36
/// below 16.
fn signs(ray: &Ray, corners: Triangle) -> [i128; 3] {
    let whole = |vector: Vec3| {
        let scaled = vector.as_dvec3() * 2f64.powi(36);
        assert!(scaled == scaled.round() && vector.abs().max_element() < 16.0);
        scaled.to_array().map(|value| value as i128)
    };
    let [origin, direction] = [ray.origin, ray.direction].map(whole);
    let [a, b, c] = corners.map(|corner| [0, 1, 2].map(|axis| whole(corner)[axis] - origin[axis]));
    [[b, c], [c, a], [a, b]].map(|[from, to]| {
        let terms =
            [[0, 1, 2], [1, 2, 0], [2, 0, 1]].map(|[i, j, k]| direction[i] * (from[j] * to[k] - from[k] * to[j]));
        terms.iter().sum::<i128>().signum()
    })
}

#[test]
fn a_ray_on_an_edge_or_one_step_beside_it_is_decided_exactly() {
    let mut random = Random(1);
    let [mut on_edge, mut beside] = [0; 2];
    for case in 0..6000 {
        // Some have few digits, and some have digits far apart.
        let mut point = |bits: i32| (random.point() * 2f32.powi(bits)).round() / 2f32.powi(bits);
        let bits = [2, 10, 21][case % 3];
        let tiny = 2f32.powi(-[0, 8, 15][case / 3 % 3]);
        let mut corners = [point(bits) * tiny, point(bits), point(bits)];
        let (origin, direction) = match case / 9 % 3 {
            0 => (corners[0] + (corners[1] - corners[0]) * 0.5 - Vec3::X, Vec3::X),
            1 => (-corners[1], corners[1]),
            _ => {
                let along = point(bits);
                corners[0] = -corners[1] * tiny;
                (-along, along)
            }
        };
        if case / 27 % 2 == 1 {
            corners[0].y += 2f32.powi(-36).max(corners[0].y.abs().next_up() - corners[0].y.abs());
        }
        corners.rotate_left(case / 54 % 3);
        let ray = Ray::new(origin, direction);
        let signs = signs(&ray, corners);
        let is_inside = signs.contains(&1) != signs.contains(&-1);
        let hit = ray.intersect_triangle(corners, Side::Both);
        // These rays meet the edge or the corner a whole direction ahead, unless they nearly lie in the plane.
        let normal = (corners[1] - corners[0]).as_dvec3().cross((corners[2] - corners[0]).as_dvec3());
        if normal.dot(direction.as_dvec3()).abs() > 1e-4 {
            assert_eq!(hit.is_some(), is_inside, "{ray:?} at {corners:?}");
        }
        if let Some(hit) = hit {
            assert_eq!(hit.barycentric.to_array().map(|weight| weight == 0.0), signs.map(|sign| sign == 0));
            *(if signs.contains(&0) { &mut on_edge } else { &mut beside }) += 1;
        }
    }
    assert!(on_edge > 2000 && beside > 500, "{on_edge} and {beside}");
}

#[test]
fn no_ray_falls_through_a_tiled_floor_and_a_tie_goes_to_the_first_triangle() {
    for size in [1.0, 0.3] {
        let floor = tiles(6, size, |_, _| 0.1);
        let above = |at: usize| Vec3::new((1 + at % 9) as f32 * 0.5 * size, (1 + at / 9 % 9) as f32 * 0.5 * size, 0.2);
        let slants = [Vec3::NEG_Z, Vec3::new(0.0, 0.6, -0.8), Vec3::new(1.0, 1.0, -1.0)];
        let rays: Vec<_> = (0..243).map(|at| Ray::new(above(at), slants[at / 81])).collect();
        let bvh = tree(&floor);
        assert!(rays.iter().all(|ray| bvh.raycast(ray).unwrap().is_some()));
        assert_answers_for(&bvh, &floor, &rays);
    }
}
