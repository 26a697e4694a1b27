//! Each rule on the parameters of a builder or an operation.

use meshlane::Context;
use meshlane::ErrorKind::{Argument, Degenerate, IndexRange, Limit, Missing, Unsupported};
use meshlane::builder::*;
use meshlane::geometry::{Geometry, GeometryWeldOptions, MorphTarget, NORMAL, POSITION, UV};
use meshlane::glam::{DMat4, DVec3, Vec2, Vec3, vec2};
use meshlane::kernel::{CreaseOptions, Projector};
use meshlane::scene::{Material, Mesh};
use meshlane::units::{degrees, meters};

use crate::support::{TRIANGLE, assert_refused, attribute, from_positions};

/// Each named field, set to each bad value in turn, is refused by name.
macro_rules! refuses {
    ($bad:expr, $($builder:expr => $($field:ident)+;)+) => {
        for bad in $bad {
            $($(assert_refused($builder.$field(bad).build(), Argument, concat!(stringify!($field), " is"));)+)+
        }
    };
}

const NOT_FINITE: [f32; 3] = [f32::NAN, f32::INFINITY, f32::NEG_INFINITY];

#[test]
fn extents_must_be_positive_and_finite() {
    refuses!([0.0, -1.0].into_iter().chain(NOT_FINITE).map(meters),
        Cuboid::new() => width height depth;
        RoundedBox::new() => width height depth;
        Plane::new() => width height;
        Circle::new() => radius;
        Ring::new() => outer_radius;
        Sphere::new() => radius;
        Cylinder::new() => height;
        Cone::new() => radius height;
        Torus::new() => radius tube;
        TorusKnot::new() => radius tube;
        Polyhedron::icosahedron() => radius;
        Capsule::new() => radius;
    );
    refuses!([-1.0].into_iter().chain(NOT_FINITE).map(meters),
        Ring::new() => inner_radius;
        Cylinder::new() => radius_top radius_bottom;
        Capsule::new() => height;
        RoundedBox::new() => radius;
    );
    assert_refused(Ring::new().inner_radius(meters(1.0)).build(), Argument, "larger than inner_radius");
    assert_refused(Cylinder::new().radius_top(meters(0.0)).radius_bottom(meters(0.0)).build(), Argument, "both 0");
    assert_refused(Torus::new().radius(meters(3e38)).build(), Limit, "radius is 3e38 m");
}

#[test]
fn counts_have_their_minimums() {
    refuses!([0],
        Cuboid::new() => width_segments height_segments depth_segments;
        RoundedBox::new() => segments;
        Plane::new() => width_segments height_segments;
        Ring::new() => phi_segments;
        Cylinder::new() => height_segments;
        Cone::new() => height_segments;
        TorusKnot::new() => p q;
        Capsule::new() => cap_segments height_segments;
        Lathe::new() => segments;
    );
    refuses!([0, 1], Sphere::new() => height_segments;);
    refuses!([0, 2],
        Circle::new() => segments;
        Ring::new() => theta_segments;
        Sphere::new() => width_segments;
        Cylinder::new() => radial_segments;
        Cone::new() => radial_segments;
        Torus::new() => radial_segments tubular_segments;
        TorusKnot::new() => radial_segments tubular_segments;
        Capsule::new() => radial_segments;
    );
    assert_refused(Parametric::new().slices(0).build(surfaces::plane), Argument, "slices is 0");
    assert_refused(Parametric::new().stacks(0).build(surfaces::plane), Argument, "stacks is 0");
}

#[test]
fn a_sweep_is_positive_and_at_most_one_turn() {
    refuses!([0.0, -90.0, 360.001].into_iter().chain(NOT_FINITE).map(degrees),
        Circle::new() => theta_length;
        Ring::new() => theta_length;
        Sphere::new() => phi_length theta_length;
        Cylinder::new() => theta_length;
        Cone::new() => theta_length;
        Torus::new() => arc;
        Lathe::new() => phi_length;
    );
    refuses!(NOT_FINITE.map(degrees),
        Circle::new() => theta_start;
        Ring::new() => theta_start;
        Sphere::new() => phi_start theta_start;
        Cylinder::new() => theta_start;
        Lathe::new() => phi_start;
    );
}

#[test]
fn a_size_past_the_limit_is_refused_before_any_allocation() {
    for huge in [1 << 31, u32::MAX] {
        for result in [
            Cuboid::new().depth_segments(huge).build(),
            RoundedBox::new().segments(huge).build(),
            Plane::new().width_segments(huge).height_segments(huge).build(),
            Circle::new().segments(huge).build(),
            Ring::new().phi_segments(huge).build(),
            Sphere::new().width_segments(huge).build(),
            Cone::new().radial_segments(huge).build(),
            Torus::new().radial_segments(huge).build(),
            TorusKnot::new().tubular_segments(huge).build(),
            Polyhedron::tetrahedron().detail(huge).build(),
            Capsule::new().cap_segments(huge).build(),
            Capsule::new().height_segments(huge).build(),
            Lathe::new().segments(huge).build(),
            Parametric::new().stacks(huge).build(|_, _| unreachable!()),
        ] {
            assert_refused(result, Limit, "the limit is 67108864");
        }
    }
}

#[test]
fn a_lathe_needs_a_profile_with_normals() {
    let lathe = |points: &[Vec2]| Lathe::new().points(points.to_vec()).build();
    assert_refused(lathe(&[Vec2::X]), Argument, "at least 2 points");
    assert_refused(lathe(&[Vec2::X, Vec2::NEG_ONE]), Argument, "points[1]: x is -1 m");
    assert_refused(lathe(&[Vec2::X, vec2(1.0, f32::NAN)]), Argument, "points[1]: y is NaN");
    assert_refused(lathe(&[Vec2::X, Vec2::ONE, Vec2::ONE]), Degenerate, "points[2] is [1, 1]");
    assert_refused(lathe(&[Vec2::X, Vec2::ONE, Vec2::X]), Degenerate, "straight back at points[1]");
    assert_refused(lathe(&[Vec2::ZERO, Vec2::Y]), Degenerate, "on the axis");
}

#[test]
fn a_polyhedron_needs_whole_faces_over_its_vertices() {
    assert_refused(Polyhedron::new(&Vec3::AXES, &[0, 1]).build(), Argument, "whole faces");
    assert_refused(Polyhedron::new(&Vec3::AXES, &[0, 1, 3]).build(), IndexRange, "indices[2] is 3");
    assert_refused(Polyhedron::new(&[Vec3::X, Vec3::Y, Vec3::NAN], &[0, 1, 2]).build(), Argument, "vertices[2]");
    assert_refused(Polyhedron::new(&[Vec3::X, Vec3::Y, Vec3::ZERO], &[0, 1, 2]).build(), Degenerate, "origin");
}

#[test]
fn a_parametric_function_must_give_finite_points() {
    for bad in [f64::NAN, 1e300] {
        let function = |u, v| if u == 0.5 { DVec3::splat(bad) } else { surfaces::plane(u, v) };
        assert_refused(Parametric::new().build(function), Argument, "at u = 0.5, v = 0");
    }
}

#[test]
fn operations_need_their_attributes() {
    let context = &mut Context::new();
    assert_refused(Geometry::new().compute_vertex_normals(context), Missing, "\"position\"");
    assert_refused(Geometry::new().bounding_box(), Missing, "\"position\"");
    assert_refused(Geometry::new().bounding_sphere(), Missing, "\"position\"");
    for name in [POSITION, NORMAL, UV] {
        let mut sheet = Plane::new().build().unwrap();
        sheet.remove_attribute(name);
        assert_refused(sheet.compute_tangents(context, &Default::default()), Missing, &format!("{name:?}"));
    }
}

#[test]
fn a_tolerance_and_a_crease_are_finite_and_not_negative() {
    let sheet = Plane::new().build().unwrap();
    let context = &mut Context::new();
    for bad in [-1.0].into_iter().chain(NOT_FINITE) {
        assert_refused(
            sheet.weld(context, &GeometryWeldOptions::default().tolerance(bad.into())),
            Argument,
            "tolerance",
        );
        let crease = CreaseOptions::default().angle(degrees(bad));
        assert_refused(sheet.to_creased_normals(context, &crease), Argument, "angle");
    }
    assert_refused(sheet.into_instanced().weld(context, &GeometryWeldOptions::default()), Unsupported, "instanced");
    assert_refused(
        from_positions(&[0.0; 12]).weld(context, &GeometryWeldOptions::default()),
        Argument,
        "multiple of 3",
    );
}

#[test]
fn a_decal_needs_extents_and_a_matrix_that_can_turn_normals() {
    let sheet = Plane::new().build().unwrap();
    let decal = |projector| sheet.decal(&mut Context::new(), &projector, &Default::default());
    let tall = |height| Projector::new(DVec3::ZERO, meters(1.0), meters(height), meters(1.0));
    assert_refused(decal(tall(1.0).mesh_to_world(DMat4::from_scale(DVec3::ONE.with_z(0.0)))), Degenerate, "flatten");
    for bad in [0.0, -1.0, f32::NAN] {
        assert_refused(decal(tall(bad)), Argument, "size");
    }
}

#[test]
fn a_morph_weight_is_a_number() {
    let mut geometry = from_positions(&TRIANGLE);
    geometry.add_morph_target(MorphTarget::new(attribute(&TRIANGLE, 3))).unwrap();
    let mut mesh = Mesh::new(geometry, Material::default());
    assert_refused(mesh.set_morph_weight(0, f32::NAN), Argument, "NaN");
    assert_refused(mesh.set_morph_weight(1, 1.0), IndexRange, "1");
}
