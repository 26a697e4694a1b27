//! The raycaster picks what is drawn.

use meshlane::Context;
use meshlane::ErrorKind::{Argument, Mismatch, Missing};
use meshlane::builder::{Cuboid, Plane, TorusKnot};
use meshlane::geometry::*;
use meshlane::glam::{Mat4, Vec3, vec3};
use meshlane::math::{Ray, Side, rotation_y};
use meshlane::units::{degrees, meters};

use crate::support::*;

/// From z = 10, towards -z.
fn down_at(x: f32, y: f32) -> Raycaster {
    Raycaster::new(Ray::new(vec3(x, y, 10.0), Vec3::NEG_Z))
}

fn hits(caster: Raycaster, target: RaycastTarget<'_>) -> Vec<RaycastHit> {
    caster.hits(&mut Context::new(), &target).unwrap()
}

fn distances(caster: Raycaster, target: RaycastTarget<'_>) -> Vec<f32> {
    hits(caster, target).iter().map(|hit| (hit.distance.value() * 1e4).round() / 1e4).collect()
}

#[test]
fn a_mirrored_and_stretched_knot_is_hit_as_in_three() {
    let knot = TorusKnot::new().build().unwrap();
    let matrix =
        Mat4::from_scale_rotation_translation(vec3(-1.0, 0.5, 2.0), rotation_y(degrees(30.0)), vec3(0.25, 0.0, -0.5));
    let mut compared = 0;
    for (ray, three) in rays().zip(THREE["knot_hits"].as_array().unwrap()) {
        let ours = hits(Raycaster::new(ray), RaycastTarget::new(&knot).matrix(matrix).side(Side::Front));
        assert_eq!(ours.len(), three.as_array().unwrap().len());
        for (hit, three) in ours.iter().zip(three.as_array().unwrap()) {
            let point = hit.point;
            let uv = hit.uv.unwrap();
            let found = [hit.primitive as f32, hit.distance.value(), point.x, point.y, point.z, uv.x, uv.y];
            assert!(found.iter().zip(numbers(three)).all(|(a, b)| (a - b).abs() < 1e-4), "{found:?} {three}");
            assert!(hit.face_normal.is_normalized() && hit.face_normal.dot(ray.direction) < 0.0);
            compared += 1;
        }
    }
    assert!(compared > 20);
}

#[test]
fn sides_groups_and_range_choose_the_faces() {
    let cube = Cuboid::new().build().unwrap();
    let caster = down_at(0.1, 0.2);
    let target = RaycastTarget::new(&cube);
    let by_side = [Side::Front, Side::Back, Side::Both].map(|side| distances(caster, target.side(side)));
    assert_eq!(by_side, [vec![9.5], vec![10.5], vec![9.5, 10.5]]);
    assert_eq!(distances(caster.range(meters(10.0), meters(11.0)), target.side(Side::Both)), [10.5]);
    assert_eq!(distances(caster.range(meters(0.0), meters(9.0)), target), [0.0; 0]);
    let materials =
        |sides| hits(caster, target.material_sides(sides)).iter().map(|hit| hit.material.unwrap().0).collect();
    let used: [Vec<_>; 3] = [&[Side::Both; 6][..], &[Side::Back; 6], &[Side::Both; 5]].map(materials);
    assert_eq!(used, [vec![4, 5], vec![5], vec![4]]);
}

#[test]
fn targets_add_and_do_not_compound() {
    for (relative, lifted) in [(false, 2.0), (true, 3.0)] {
        let at_height = |z: f32, scale: f32| [0.0, 0.0, z, scale, 0.0, z, 0.0, scale, z];
        let mut geometry = from_positions(&at_height(1.0, 1.0));
        geometry.set_morph_relative(relative);
        for z in [[9.0; 10].as_slice(), &[1.0, 3.0]].concat() {
            geometry.add_morph_target(MorphTarget::new(attribute(&at_height(z, f32::from(!relative)), 3))).unwrap();
        }
        let weights = [[0.0; 10].as_slice(), &[0.5, 0.5]].concat();
        let target = RaycastTarget::new(&geometry);
        assert_eq!(distances(down_at(0.2, 0.2), target.morph_weights(&weights)), [10.0 - lifted]);
        assert_eq!(distances(down_at(0.2, 0.2), target.morph_weights(&[0.0])), [9.0]);
    }
}

#[test]
fn each_drawn_instance_is_tested_after_its_matrix_and_offset() {
    let mut geometry = Plane::new().build().unwrap();
    let matrices = [Mat4::IDENTITY, Mat4::from_scale(Vec3::splat(4.0))].map(|matrix| matrix.to_cols_array());
    geometry.set_attribute(INSTANCE_MATRIX, attribute(matrices.as_flattened(), 16).per_instance(2).unwrap());
    let offsets = [0.0, 0.0, 0.0, 1.5, 0.0, 1.0, 0.0, 0.0, 2.0, 0.0, 0.0, 3.0];
    geometry.set_attribute(OFFSET, attribute(&offsets, 3).per_instance(1).unwrap());
    let picked = |geometry: &Geometry| -> Vec<_> {
        hits(down_at(1.4, 0.3), RaycastTarget::new(geometry))
            .iter()
            .map(|hit| (hit.instance, hit.point.z.round()))
            .collect()
    };
    assert_eq!(picked(&geometry), [(3, 3.0), (2, 2.0), (1, 1.0)]);
    geometry.set_instance_count(Some(2)).unwrap();
    assert_eq!(picked(&geometry), [(1, 1.0)]);
}

#[test]
fn strips_segments_and_points_are_picked() {
    let mut geometry = from_positions(&[0.0, 0.0, 0.0, 1.0, 0.0, 0.0, 0.0, 1.0, 0.0, 1.0, 1.0, 0.0]);
    let mut picked = |primitive, x, y| -> Vec<_> {
        geometry.set_primitive(primitive);
        let found = hits(down_at(x, y).threshold(meters(0.1)), RaycastTarget::new(&geometry));
        found.iter().map(|hit| (hit.primitive, hit.point.x, hit.point.y)).collect()
    };
    assert_eq!(picked(Primitive::TriangleStrip, 0.75, 0.75), [(1, 0.75, 0.75)]);
    assert_eq!(picked(Primitive::Lines, 0.25, 1.05), [(1, 0.25, 1.0)]);
    assert_eq!(picked(Primitive::Lines, 0.5, 0.5), []);
    assert_eq!(picked(Primitive::LineStrip, 0.5, 0.5), [(1, 0.5, 0.5)]);
    assert_eq!(picked(Primitive::Points, 0.05, 1.05), [(2, 0.0, 1.0)]);
    assert_eq!(picked(Primitive::Points, 0.09, 1.09), []);
    let away = Raycaster::new(Ray::new(Vec3::Z * 2.0, Vec3::Z));
    assert_eq!(hits(away, RaycastTarget::new(&geometry)), []);
}

#[test]
fn flattened_and_distant_meshes_are_still_hit() {
    let plane = Plane::new().build().unwrap();
    let flattened = RaycastTarget::new(&plane).matrix(Mat4::from_scale(vec3(1.0, 1.0, 0.0)));
    assert_eq!(distances(down_at(0.1, 0.2), flattened), [10.0]);
    let distant = Mat4::from_translation(Vec3::X * 5e6) * Mat4::from_scale(Vec3::splat(0.01));
    assert_eq!(distances(down_at(5e6, 0.002), RaycastTarget::new(&plane).matrix(distant)), [10.0]);
}

#[test]
fn bad_rays_and_weights_are_refused() {
    let mut geometry = from_positions(&TRIANGLE);
    let context = &mut Context::new();
    geometry.add_morph_target(MorphTarget::new(attribute(&TRIANGLE, 3))).unwrap();
    let caster = down_at(0.0, 0.0);
    let target = RaycastTarget::new(&geometry);
    assert_refused(Raycaster::new(Ray::new(Vec3::Z, Vec3::ZERO)).hits(context, &target), Argument, "direction");
    assert_refused(down_at(f32::NAN, 0.0).hits(context, &target), Argument, "origin");
    assert_refused(caster.range(meters(2.0), meters(1.0)).hits(context, &target), Argument, "near is 2 m");
    assert_refused(caster.threshold(meters(-1.0)).hits(context, &target), Argument, "threshold");
    assert_refused(caster.hits(context, &target.matrix(Mat4::NAN)), Argument, "matrix");
    assert_refused(caster.hits(context, &target.morph_weights(&[f32::NAN])), Argument, "weight");
    assert_refused(caster.hits(context, &target.morph_weights(&[0.0; 2])), Mismatch, "2 morph weights");
    assert_refused(caster.first_hit(context, &RaycastTarget::new(&Geometry::new())), Missing, "position");
}
