//! Which way a projector looks, and which faces it paints.

use meshlane::builder::Cuboid;
use meshlane::geometry::{Geometry, POSITION, UV};
use meshlane::glam::{DMat4, DQuat, DVec3};
use meshlane::kernel::DecalOptions;
use meshlane::units::{degrees, radians};
use meshlane::{Context, ErrorKind};

use crate::fixtures::*;

fn scaled(x: f64, y: f64, z: f64) -> DMat4 {
    DMat4::from_scale(DVec3::new(x, y, z))
}

fn block() -> Geometry {
    Cuboid::new().build().unwrap()
}

#[test]
fn the_back_of_a_wall_is_painted_only_on_request() {
    for matrix in [scaled(2.0, 2.0, 0.02), scaled(-2.0, 2.0, 0.02), scaled(2.0, 2.0, -0.02)] {
        let projector = cube([0.0; 3], 0.4).mesh_to_world(matrix);
        let front = cut(&block(), projector, DecalOptions::default());
        assert_area(&front, 0.16);
        assert!(triangles(&front).into_iter().all(|triangle| triangle[0].z > 0.0 && area_vector(triangle).z > 0.0));
        assert_area(&cut(&block(), projector, both_sides()), 0.32);
        assert_area(&cut(&block(), projector, both_sides().max_angle(radians(std::f32::consts::PI))), 0.32);
    }
}

#[test]
fn a_two_sided_sheet_is_painted_on_the_near_side() {
    let corners = [[-2.0, -2.0, 0.0], [4.0, -2.0, 0.0], [-2.0, 4.0, 0.0]];
    for outward in [DVec3::Z, -DVec3::Z] {
        let decal =
            cut(&mesh_of(&corners, &[0, 1, 2, 0, 2, 1]), cube([0.0; 3], 1.0).facing(outward), Default::default());
        assert_area(&decal, 1.0);
        assert!(triangles(&decal).into_iter().all(|triangle| area_vector(triangle).dot(outward) > 0.0));
    }
}

#[test]
fn an_edge_on_wall_leaves_no_streaks_however_it_was_rounded() {
    let centre = DVec3::new(100.0, -70.0, 30.0);
    let wall = sheet(24, |at| centre + askew() * at);
    let along = cube(centre.into(), 1.0).facing(askew() * DVec3::X);
    assert_eq!(cut(&wall, along, DecalOptions::default()).triangle_count(), 0);
    let grazing = along.facing(askew() * DVec3::new(1.0, 0.0, 0.005));
    assert_area(&cut(&wall, grazing, DecalOptions::default()), area(&cut(&wall, grazing, both_sides())));
    assert!(area(&cut(&wall, along, DecalOptions::default().max_angle(degrees(91.0)))) > 0.99);
}

#[test]
fn a_face_at_the_limit_is_kept() {
    let projector = cube([0.0; 3], 9.0).facing(DVec3::new(1.0, 0.0, 1.0));
    for (limit, faces) in [(44.9, 0.0), (45.0, 2.0), (90.0, 2.0), (134.9, 4.0), (135.0, 6.0)] {
        assert_area(&cut(&block(), projector, DecalOptions::default().max_angle(degrees(limit))), faces);
    }
}

#[test]
fn an_angle_past_half_a_turn_is_refused() {
    for angle in [80.0, 3.15, -0.1, f32::NAN] {
        let options = DecalOptions::default().max_angle(radians(angle));
        let error = block().decal(&mut Context::new(), &cube([0.0; 3], 2.0), &options).unwrap_err();
        assert!(error.kind() == ErrorKind::Argument && error.to_string().contains("radians"), "{error}");
    }
}

#[test]
fn facing_stands_the_image_upright_and_orientation_spins_it() {
    let [x, y, z] = DVec3::AXES;
    for (outward, up) in [(z, y), (-z, y), (x, y), (-x, y), (y, -z), (-y, z)] {
        for (spin, top) in [(0.0, up), (std::f64::consts::FRAC_PI_2, outward.cross(up))] {
            let projector =
                cube((outward * 0.5).into(), 0.5).facing(outward * 1e-200).orientation(DQuat::from_rotation_z(spin));
            let decal = cut(&block(), projector, DecalOptions::default());
            assert_area(&decal, 0.25);
            for (position, [u, v]) in items::<3>(&decal, POSITION).into_iter().zip(items(&decal, UV)) {
                let expected =
                    outward * 0.5 + (top.cross(outward) * f64::from(u - 0.5) + top * f64::from(v - 0.5)) * 0.5;
                assert!(expected.as_vec3().distance(position.into()) < 1e-6, "{outward}");
            }
        }
    }
    let nowhere = cube([0.0; 3], 1.0).facing(DVec3::ZERO);
    assert!(block().decal(&mut Context::new(), &nowhere, &both_sides()).unwrap_err().to_string().contains("facing"));
}
