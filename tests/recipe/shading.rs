//! Normals and tangents, through every door of the Rust API.

use std::f32::consts::TAU;

use meshlane::Context;
use meshlane::builder::TorusKnot;
use meshlane::geometry::{Geometry, NORMAL, POSITION};
use meshlane::glam::{Mat4, Vec3};
use meshlane::kernel::{CookOptions, CreaseOptions, NormalOptions, TangentOptions};
use meshlane::recipe::{Normals, Recipe};
use meshlane::units::degrees;

use crate::meshes::*;

/// Five sides, whose first and last vertices are at one place.
fn pipe() -> Geometry {
    sheet([5, 1], |u, v| Vec3::new((u.fract() * TAU).cos(), (u.fract() * TAU).sin(), v))
}

fn smoothed(geometry: &Geometry) -> [Geometry; 2] {
    let mut by_method = geometry.clone();
    by_method.compute_vertex_normals(&mut Context::new()).unwrap();
    [by_method, prepared(&Recipe::empty().normals(Normals::Seamless), geometry.clone()).0]
}

#[test]
fn a_seam_at_the_sine_of_a_whole_turn_does_not_show() {
    let pipe = sheet([7, 1], |u, v| Vec3::new((u * TAU).cos(), (u * TAU).sin(), v));
    assert_ne!(vectors(&pipe, POSITION)[7], Vec3::X);
    let by_weight = Recipe::empty().normal_weight(meshlane::kernel::NormalWeight::Angle);
    let others = [Recipe::default(), by_weight].map(|recipe| prepared(&recipe, pipe.clone()).0);
    for pipe in smoothed(&pipe).into_iter().chain(others) {
        for (position, normal) in vectors(&pipe, POSITION).into_iter().zip(vectors(&pipe, NORMAL)) {
            assert!(normal.distance(position.with_z(0.0)) < 1e-4, "{normal} at {position}");
        }
    }
}

#[test]
fn a_vast_ground_in_the_same_mesh_does_not_flatten_a_small_pipe() {
    let small = moved(pipe(), Mat4::from_scale(Vec3::splat(0.005)));
    let ground = sheet([1, 1], |u, v| Vec3::new(u * 5e4, v * 5e4, -1.0));
    for both in smoothed(&Geometry::merge(&[small, ground], false).unwrap()) {
        for (position, normal) in vectors(&both, POSITION).into_iter().zip(vectors(&both, NORMAL)) {
            assert!(position.z < 0.0 || normal.distance(position.with_z(0.0) * 200.0) < 1e-4, "{normal} at {position}");
        }
    }
}

#[test]
fn a_texture_seam_does_not_show() {
    for pipe in smoothed(&pipe()) {
        assert_eq!(pipe.vertex_count(), 12);
        for (position, normal) in vectors(&pipe, POSITION).into_iter().zip(vectors(&pipe, NORMAL)) {
            assert!(normal.distance(position.with_z(0.0)) < 1e-5, "{normal} at {position}");
        }
    }
    let mut by_index = pipe();
    by_index.compute_vertex_normals_with(&mut Context::new(), &NormalOptions::default()).unwrap();
    assert!(vectors(&by_index, NORMAL)[0].distance(vectors(&by_index, NORMAL)[5]) > 1.0);
}

#[test]
fn each_side_of_a_sheet_has_its_own_normals() {
    let mut leaf = sheet([4, 4], hills);
    let front = leaf.index().unwrap().to_vec();
    leaf.set_index(Vec::from_iter(front.iter().chain(front.iter().rev()).copied()));
    for leaf in smoothed(&leaf) {
        let normals = vectors(&leaf, NORMAL);
        assert_eq!(leaf.vertex_count(), 50);
        for (triangle, vertices) in leaf.triangles().enumerate() {
            let up = if triangle < 32 { 1.0 } else { -1.0 };
            assert!(
                vertices
                    .map(|at| normals[at as usize])
                    .iter()
                    .all(|normal| normal.is_normalized() && normal.z * up > 0.7)
            );
        }
    }
}

#[test]
fn every_door_keeps_a_face_flat_beside_a_chamfer_and_gives_the_same_normals() {
    let profile = [[-1.0, 0.0], [0.0, 0.0], [5e-4, -5e-4], [5e-4, -1.0]];
    let edge = positions_only(sheet([3, 1], |u, v| {
        let [x, z] = profile[(u * 3.0).round() as usize];
        Vec3::new(x, v, z)
    }));
    let context = &mut Context::new();
    let doors = [
        edge.to_creased_normals(context, &CreaseOptions::default()).unwrap(),
        edge.cook(context, &CookOptions::default()).unwrap(),
        prepared(&Recipe::empty().crease(degrees(60.0)), edge.clone()).0,
        prepared(&Recipe::default(), edge.clone()).0,
    ];
    let at_origin = |door: &Geometry| {
        vectors(door, NORMAL)[vectors(door, POSITION).iter().position(|&position| position == Vec3::ZERO).unwrap()]
    };
    for door in &doors {
        assert!(at_origin(door).angle_between(Vec3::Z) < 5_f32.to_radians());
        assert!(at_origin(door).distance(at_origin(&doors[0])) < 1e-6);
    }
}

#[test]
fn creased_normals_add_only_the_vertices_that_need_their_own() {
    let roof = sheet([4, 1], |u, v| Vec3::new(u, v, -2.0 * (u - 0.5).abs()));
    let (creased, report) = prepared(&Recipe::empty().normals(Normals::Creased), roof);
    assert_eq!((creased.vertex_count(), report.warnings.len()), (12, 0));
}

#[test]
fn new_normals_bring_new_tangents_in_the_same_method_and_handedness() {
    type Make = fn(&mut Geometry, &mut Context, &TangentOptions) -> meshlane::Result<()>;
    let context = &mut Context::new();
    for make in [Geometry::compute_tangents as Make, Geometry::compute_mikktspace_tangents] {
        for options in [TangentOptions::default(), TangentOptions::default().gltf_sign(true)] {
            let mut cloth = sheet([6, 6], flat);
            cloth.compute_vertex_normals(context).unwrap();
            make(&mut cloth, context, &options).unwrap();
            cloth.set_attribute(POSITION, sheet([6, 6], hills).remove_attribute(POSITION).unwrap());
            let creased = cloth.to_creased_normals(context, &CreaseOptions::default()).unwrap();
            let flat = cloth.to_flat_normals(context).unwrap();
            cloth.compute_vertex_normals(context).unwrap();
            for followed in [cloth, creased, flat] {
                let mut fresh = followed.clone();
                make(&mut fresh, context, &options).unwrap();
                assert_eq!(tangents(&followed), tangents(&fresh));
            }
        }
    }
}

#[test]
fn without_texture_coordinates_tangents_turn_with_the_normals() {
    let context = &mut Context::new();
    let mut knot = moved(TorusKnot::new().build().unwrap(), Mat4::from_scale(Vec3::new(1.0, 3.0, 1.0)));
    knot.compute_mikktspace_tangents(context, &TangentOptions::default()).unwrap();
    knot.remove_attribute("uv");
    let flat = knot.to_flat_normals(context).unwrap();
    for (tangent, normal) in tangents(&flat).into_iter().zip(vectors(&flat, NORMAL)) {
        assert!(tangent.truncate().is_normalized() && tangent.truncate().dot(normal).abs() < 1e-4);
    }
}
