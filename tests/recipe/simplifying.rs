//! Simplifying a whole model.

use meshlane::buffer::Attribute;
use meshlane::builder::{Cuboid, Torus};
use meshlane::geometry::{COLOR, Geometry, POSITION, UV};
use meshlane::glam::{Mat4, Vec2, Vec3};
use meshlane::kernel::Bvh;
use meshlane::recipe::Recipe;
use meshlane::units::meters;
use meshlane::{Context, WarningKind};

use crate::meshes::*;

fn torus(around: u32) -> Geometry {
    Torus::new().radial_segments(around / 2).tubular_segments(around).build().unwrap()
}

/// The farthest that any of these points is from a surface.
fn gap(points: impl IntoIterator<Item = Vec3>, surface: &Geometry) -> f32 {
    let tree = surface.with_mesh(|mesh| Bvh::new(&mut Context::new(), mesh)).unwrap();
    let distance = |point: Vec3| tree.closest_point(point, meters(1e9)).unwrap().unwrap().point.distance(point);
    points.into_iter().map(distance).fold(0.0, f32::max)
}

#[test]
fn meshes_that_met_still_meet_whether_or_not_they_share_vertices() {
    let left = sheet([12, 12], hills);
    for rows in [12, 24] {
        let right = sheet([12, rows], |u, v| {
            // Its edge follows the straight sides of the other's triangles.
            let below = (v * 12.0).floor();
            let edge = hills(1.0, below / 12.0).lerp(hills(1.0, (below + 1.0) / 12.0), v * 12.0 - below);
            if u == 0.0 { edge } else { hills(1.0 + u, v) }
        });
        let mut model = model_of([left.clone(), right.clone()]);
        let before = model.summary().unwrap().triangles;
        assert!(run(&Recipe::default().simplify(0.25), &mut model).warnings.is_empty());
        assert!((before / 5..=before / 4).contains(&model.summary().unwrap().triangles));
        let seam = vectors(&left, POSITION).into_iter().filter(|position| position.x == 1.0);
        assert!(gap(seam.clone(), part(&model, 0)) < 1e-5 && gap(seam.clone(), part(&model, 1)) < 1e-5, "{rows}");

        // In one mesh too. There a seam of shared vertices may move, since both sides move together.
        let (one, _) =
            prepared(&Recipe::default().simplify(0.1), Geometry::merge(&[left.clone(), right], false).unwrap());
        assert!(rows == 12 || gap(seam, &one) < 1e-5);
    }
}

#[test]
fn small_parts_and_shells_get_no_holes() {
    let floor = sheet([1, 1], |u, v| Vec3::new(4.0 * u, 4.0 * v, -1.0));
    let crumb = moved(Cuboid::new().build().unwrap(), Mat4::from_scale(Vec3::splat(0.01)));
    for ratio in [0.9, 0.02] {
        let mut model = model_of([torus(64), floor.clone(), crumb.clone()]);
        run(&Recipe::default().simplify(ratio), &mut model);
        assert_eq!([1, 2].map(|number| part(&model, number).triangle_count()), [2, 12]);
        assert!(model.summary().unwrap().triangles as f32 <= 4110.0 * ratio);
    }
    let one = Geometry::merge(&[torus(64), floor, crumb].map(positions_only), false).unwrap();
    let (simplified, _) = prepared(&Recipe::default().simplify(0.02), one);
    assert_eq!(vectors(&simplified, POSITION).iter().filter(|position| position.length() < 0.01).count(), 24);
}

#[test]
fn small_rings_in_a_large_mesh_do_not_vanish() {
    let place = |at: u8| Vec3::X * (3.0 + f32::from(at));
    let ring = |at| moved(torus(8), Mat4::from_translation(place(at)) * Mat4::from_scale(Vec3::splat(0.01)));
    let all = Geometry::merge(&Vec::from_iter((0..10).map(ring).chain([torus(64)])), false).unwrap();
    for ratio in [0.25, 0.05] {
        let (fewer, report) = prepared(&Recipe::default().simplify(ratio), all.clone());
        assert!(fewer.triangle_count() as f32 <= all.triangle_count() as f32 * ratio);
        assert!(gap((0..10).map(place), &fewer) < 0.02 && report.simplify_error < Some(meters(0.5)));
    }
}

#[test]
fn a_smaller_ratio_never_leaves_more_triangles_and_every_ring_keeps_twelve() {
    let ring = |at: u8| {
        moved(
            torus(12),
            Mat4::from_translation(noise(at.into()) * 30.0) * Mat4::from_scale(noise(99 + usize::from(at)).abs() + 0.1),
        )
    };
    let all = Geometry::merge(&Vec::from_iter((0..30).map(ring)), false).unwrap();
    let ratios = [0.5, 0.4, 0.3, 0.2, 0.15, 0.1, 0.05, 0.01];
    let counts = ratios.map(|ratio| prepared(&Recipe::default().simplify(ratio), all.clone()).0.triangle_count());
    assert!(counts.is_sorted_by(|more, fewer| more >= fewer) && counts[7] >= 30 * 12, "{counts:?}");
    assert!(
        counts.iter().zip(ratios).take(4).all(|(&count, ratio)| count as f32 <= ratio * 30.0 * 144.0),
        "{counts:?}"
    );
}

#[test]
fn a_ratio_that_only_holes_could_reach_is_missed_and_leaves_the_rest_a_quarter_of_its_share() {
    let leaves = (0..200).map(|leaf| sheet([1, 1], move |u, v| flat(u, v) + noise(leaf) * 9.0));
    let mut model = model_of([torus(32), Geometry::merge(&Vec::from_iter(leaves), false).unwrap()]);
    let report = run(&Recipe::default().simplify(0.25), &mut model);
    assert_eq!(part(&model, 1).triangle_count(), 400);
    assert!((56..=80).contains(&part(&model, 0).triangle_count()));
    assert_eq!(report.warnings[0].kind(), WarningKind::TargetMissed);
}

#[test]
fn the_budget_goes_where_the_error_is() {
    let small = moved(torus(64), Mat4::from_translation(Vec3::X * 5.0) * Mat4::from_scale(Vec3::splat(0.1)));
    let originals = [torus(64), small, moved(sheet([45, 45], flat), Mat4::from_translation(Vec3::Y * 5.0))];
    let mut model = model_of(originals.clone());
    let report = run(&Recipe::default().simplify(0.1), &mut model);
    let [large, small, plain] = [0, 1, 2].map(|number| part(&model, number).triangle_count());
    assert!((1100..=1224).contains(&(large + small + plain)), "{large} {small} {plain}");
    assert!(large > 3 * small && plain <= 24, "{large} {small} {plain}");
    let measured = (0..3).map(|at| gap(vectors(&originals[at], POSITION), part(&model, at))).fold(0.0, f32::max);
    assert!(
        (measured * 0.999..measured * 1.5).contains(&report.simplify_error.unwrap().value()),
        "{measured} {report}"
    );
}

#[test]
fn an_error_is_held_and_used_at_any_scale() {
    for (scale, limit) in [(1.0, 0.01), (1.0, 0.05), (1e-3, 1e-5), (200.0, 2.0)] {
        let original = moved(torus(64), Mat4::from_scale(Vec3::splat(scale)));
        let (simplified, report) = prepared(&Recipe::default().simplify_error(meters(limit)), original.clone());
        let measured = gap(vectors(&original, POSITION), &simplified);
        assert!((0.4 * limit..=limit).contains(&measured), "{measured} for {limit}");
        assert!((measured * 0.999..=limit).contains(&report.simplify_error.unwrap().value()));
    }
}

#[test]
fn each_level_of_detail_has_its_error() {
    let report = run(&Recipe::default().lods(&[0.05, 0.5, 0.2]), &mut model_of([torus(48), sheet([20, 20], hills)]));
    assert!(
        report.lod_errors.len() == 3
            && report.lod_errors.is_sorted_by(|a, b| a < b)
            && report.lod_errors[0].value() > 0.0
    );
}

#[test]
fn a_noisy_scan_keeps_its_colour_edges() {
    let is_painted = |at: Vec3| at.truncate().distance(Vec2::splat(0.5)) < 0.3;
    for (ground, paint) in [(Vec3::ONE, Vec3::X), (Vec3::splat(0.02), Vec3::new(0.02, 0.02, 0.2))] {
        let mut scan = positions_only(sheet([64, 64], |u, v| {
            flat(u, v) + Vec3::Z * noise((u * 64.0 + v * 6400.0) as usize).z / 128.0
        }));
        let positions = vectors(&scan, POSITION);
        scan.set_attribute(COLOR, attribute(positions.iter().map(|&at| if is_painted(at) { paint } else { ground })));
        let (simplified, _) = prepared(&Recipe::default().simplify(0.08), scan);
        let positions = vectors(&simplified, POSITION);
        let colors = vectors(&simplified, COLOR);
        let blurred = simplified
            .triangles()
            .filter(|[a, b, c]| [b, c].iter().any(|&&at| colors[at as usize] != colors[*a as usize]));
        let blurred = blurred.map(|triangle| triangle.map(|vertex| positions[vertex as usize].truncate()));
        let blurred: f32 = blurred.map(|[a, b, c]| (b - a).perp_dot(c - a).abs() / 2.0).sum();
        // One cell's width around the circle comes to 0.037.
        assert!(blurred < 0.06, "{blurred}");
    }
}

#[test]
fn copies_at_one_place_are_each_simplified_and_keep_their_own_texture_coordinates() {
    let copies = (0..20).map(|copy| {
        let mut prop = sheet([10, 10], hills);
        let uvs =
            prop.attribute(UV).unwrap().to_packed().iter().map(|value| value + 2.0 * copy as f32).collect::<Vec<_>>();
        prop.set_attribute(UV, Attribute::from_packed(&uvs, 2).unwrap());
        prop
    });
    let pile = Geometry::merge(&Vec::from_iter(copies), false).unwrap();
    let (simplified, report) = prepared(&Recipe::default().simplify(0.25), pile.clone());
    assert!(report.warnings.is_empty() && (900..=1000).contains(&simplified.triangle_count()));
    assert!((area(&simplified) / area(&pile) - 1.0).abs() < 0.03);
    let uvs = simplified.attribute(UV).unwrap().to_packed();
    let copy_of = |vertex: u32| (uvs[2 * vertex as usize] / 2.0) as u32;
    assert!(
        simplified.triangles().all(|triangle| triangle.iter().all(|&vertex| copy_of(vertex) == copy_of(triangle[0])))
    );
}
