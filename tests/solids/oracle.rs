//! Every builder against three.js 0.180, array for array.

use meshlane::Result;
use meshlane::builder::*;
use meshlane::geometry::{Geometry, NORMAL, POSITION, UV};
use meshlane::glam::{Vec3, vec2, vec3};
use meshlane::units::{degrees as deg, meters as m};

use crate::support::{THREE, lattice, numbers, scattered};

#[rustfmt::skip]
fn cases() -> Vec<(&'static str, Result<Geometry>)> {
    let hull = |points: Vec<Vec3>| ConvexHull::new(&points)?.to_geometry();
    let sphere = |radius, around, down| Sphere::new().radius(m(radius)).width_segments(around).height_segments(down);
    let cylinder = |top, bottom, height, around, down| {
        Cylinder::new().radius_top(m(top)).radius_bottom(m(bottom)).height(m(height)).radial_segments(around).height_segments(down)
    };
    let ring = |inner, outer, around, across| {
        Ring::new().inner_radius(m(inner)).outer_radius(m(outer)).theta_segments(around).phi_segments(across)
    };
    let vase = vec![vec2(0.0, 0.0), vec2(1.0, 0.0), vec2(2.0, 1.0), vec2(0.5, 4.0), vec2(1.0, 5.0)];
    let corners = [Vec3::X, Vec3::Y * 2.0, Vec3::Z * 3.0, vec3(-1.0, 0.0, 1.0)];
    let parts = [Cuboid::new().build().unwrap(), sphere(1.0, 4, 3).build().unwrap()];
    vec![
        ("box", Cuboid::cube(m(1.0)).build()),
        ("box_cut", Cuboid::new().width(m(2.0)).height(m(3.0)).depth(m(0.5)).width_segments(2).height_segments(3).depth_segments(4).build()),
        ("plane", Plane::new().build()),
        ("plane_cut", Plane::new().width(m(3.0)).height(m(2.0)).width_segments(4).height_segments(3).build()),
        ("circle", Circle::new().build()),
        ("circle_slice", Circle::new().radius(m(2.0)).segments(5).theta_start(deg(40.0)).theta_length(deg(200.0)).build()),
        ("ring", Ring::new().build()),
        ("ring_arc", ring(1.0, 3.0, 5, 3).theta_start(deg(-20.0)).theta_length(deg(90.0)).build()),
        ("ring_disk", ring(0.0, 2.0, 4, 2).build()),
        ("sphere", Sphere::new().build()),
        ("sphere_coarse", sphere(2.0, 3, 2).build()),
        ("sphere_patch", sphere(2.0, 5, 4).phi_start(deg(10.0)).phi_length(deg(100.0)).theta_start(deg(30.0)).theta_length(deg(70.0)).build()),
        ("sphere_north", sphere(1.0, 6, 3).theta_length(deg(90.0)).build()),
        ("sphere_south", sphere(1.0, 6, 3).theta_start(deg(90.0)).theta_length(deg(90.0)).build()),
        ("cylinder", Cylinder::new().build()),
        ("cylinder_frustum", cylinder(0.5, 1.5, 2.0, 5, 3).theta_start(deg(30.0)).theta_length(deg(200.0)).build()),
        ("cylinder_open", cylinder(1.0, 1.0, 3.0, 4, 2).open_ended(true).build()),
        ("cylinder_point_down", cylinder(1.0, 0.0, 2.0, 5, 2).build()),
        ("cone", Cone::new().build()),
        ("cone_cut", Cone::new().radius(m(2.0)).height(m(3.0)).radial_segments(5).height_segments(3).theta_start(deg(45.0)).theta_length(deg(180.0)).build()),
        ("torus", Torus::new().build()),
        ("torus_bend", Torus::new().radius(m(2.0)).tube(m(0.5)).radial_segments(4).tubular_segments(5).arc(deg(100.0)).build()),
        ("torus_knot", TorusKnot::new().build()),
        ("torus_knot_3_5", TorusKnot::new().radius(m(2.0)).tube(m(0.25)).tubular_segments(17).radial_segments(3).p(3).q(5).build()),
        ("tetrahedron", Polyhedron::tetrahedron().build()),
        ("tetrahedron_3", Polyhedron::tetrahedron().radius(m(2.0)).detail(3).build()),
        ("octahedron", Polyhedron::octahedron().build()),
        ("octahedron_2", Polyhedron::octahedron().radius(m(2.0)).detail(2).build()),
        ("icosahedron", Polyhedron::icosahedron().build()),
        ("icosahedron_1", Polyhedron::icosahedron().radius(m(3.0)).detail(1).build()),
        ("icosahedron_5", Polyhedron::icosahedron().detail(5).build()),
        ("dodecahedron", Polyhedron::dodecahedron().build()),
        ("dodecahedron_2", Polyhedron::dodecahedron().radius(m(0.5)).detail(2).build()),
        ("polyhedron", Polyhedron::new(&corners, &[0, 1, 2, 2, 1, 3]).radius(m(2.0)).detail(1).build()),
        ("capsule", Capsule::new().build()),
        ("capsule_cut", Capsule::new().radius(m(0.5)).height(m(2.0)).cap_segments(2).radial_segments(5).height_segments(3).build()),
        ("lathe", Lathe::new().build()),
        ("lathe_vase", Lathe::new().points(vase).segments(5).phi_start(deg(20.0)).phi_length(deg(250.0)).build()),
        ("rounded_box", RoundedBox::new().build()),
        ("rounded_box_slab", RoundedBox::new().width(m(3.0)).height(m(2.0)).segments(1).radius(m(0.25)).build()),
        ("rounded_box_pill", RoundedBox::new().height(m(2.0)).depth(m(3.0)).segments(3).radius(m(5.0)).build()),
        ("klein", Parametric::new().build(surfaces::klein)),
        ("parametric_plane", Parametric::new().slices(2).stacks(3).build(surfaces::plane)),
        ("mobius", Parametric::new().slices(3).stacks(9).build(surfaces::mobius)),
        ("mobius3d", Parametric::new().slices(9).stacks(5).build(surfaces::mobius3d)),
        ("hull_5", hull(scattered(5, 1))),
        ("hull_100", hull(scattered(100, 2))),
        ("hull_5000", hull(scattered(5000, 3))),
        ("hull_lattice", hull(lattice())),
        ("merged", Geometry::merge(&parts, true)),
    ]
}

#[test]
fn builders_match_three_array_for_array() {
    let cases = cases();
    let mut differences = Vec::new();
    assert_eq!(cases.len(), THREE["geometries"].as_object().unwrap().len());
    for (case, geometry) in cases {
        let geometry = geometry.unwrap();
        let three = &THREE["geometries"][case];
        let index = geometry.index().map(|index| index.as_slice().iter().map(|vertex| vertex as f32).collect());
        let attributes =
            [POSITION, NORMAL, UV].map(|name| (name, geometry.attribute(name).map(|found| found.to_packed())));
        for (name, ours) in attributes.into_iter().chain([("index", index)]) {
            assert_eq!(ours.as_ref().map(|ours| ours.len() as u64), three[name]["length"].as_u64(), "{case} {name}");
            let Some(ours) = ours else { continue };
            let pairs = ours
                .iter()
                .step_by(three[name]["step"].as_u64().unwrap() as usize)
                .zip(numbers(&three[name]["values"]));
            if let Some(found) =
                pairs.enumerate().find(|(_, (ours, theirs))| !(0.0..2e-6).contains(&(*ours - theirs).abs()))
            {
                differences.push(format!("{case} {name}: {found:?}"));
            }
        }
        let groups = geometry.groups().iter().map(|group| [group.start, group.count, group.material.0 as usize]);
        assert_eq!(serde_json::json!(groups.collect::<Vec<_>>()), three["groups"], "{case}");
    }
    assert!(differences.is_empty(), "{differences:#?}");
}
