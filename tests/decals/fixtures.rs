//! Meshes and projectors, and reading a decal back.

use meshlane::Context;
use meshlane::buffer::{Attribute, Stream};
use meshlane::geometry::{Geometry, POSITION};
use meshlane::glam::{DQuat, DVec3, Vec3};
use meshlane::kernel::{DecalOptions, Projector};
use meshlane::units::{degrees, meters};

pub fn attribute<const N: usize>(items: &[[f32; N]]) -> Attribute {
    Attribute::from_stream(Stream::packed(items.as_flattened(), N).unwrap()).unwrap()
}

pub fn mesh_of(positions: &[[f32; 3]], indices: &[u32]) -> Geometry {
    let mut mesh = Geometry::new();
    mesh.set_attribute(POSITION, attribute(positions));
    mesh.set_index(indices.to_vec());
    mesh
}

/// `cells` by `cells` squares from -1 to 1 that face +z, with each vertex moved by `place`.
pub fn sheet(cells: u32, place: impl Fn(DVec3) -> DVec3) -> Geometry {
    let side = cells + 1;
    let along = |step: u32| f64::from(step) * 2.0 / f64::from(cells) - 1.0;
    let vertex = |at: u32| place(DVec3::new(along(at % side), along(at / side), 0.0)).as_vec3().into();
    let positions: Vec<_> = (0..side * side).map(vertex).collect();
    let firsts = (0..cells * cells).map(|cell| cell + cell / cells);
    let indices: Vec<_> = firsts.flat_map(|at| [at, at + 1, at + side + 1, at, at + side + 1, at + side]).collect();
    mesh_of(&positions, &indices)
}

pub fn hills(cells: u32) -> Geometry {
    let mut hills = sheet(cells, |at| at.with_z(0.2 * (at.x * 5.0).sin() * (at.y * 4.0).cos()));
    hills.compute_vertex_normals(&mut Context::new()).unwrap();
    hills
}

pub fn cube(position: [f64; 3], side: f32) -> Projector {
    Projector::new(position.into(), meters(side), meters(side), meters(side))
}

pub fn askew() -> DQuat {
    DQuat::from_scaled_axis(DVec3::new(0.3, -0.2, 0.7))
}

pub fn both_sides() -> DecalOptions<'static> {
    DecalOptions::default().max_angle(degrees(180.0))
}

#[track_caller]
pub fn cut(mesh: &Geometry, projector: Projector, options: DecalOptions<'_>) -> Geometry {
    mesh.decal(&mut Context::new(), &projector, &options.detailed(true)).unwrap()
}

pub fn items<const N: usize>(geometry: &Geometry, name: &str) -> Vec<[f32; N]> {
    geometry.attribute(name).unwrap().to_packed().as_chunks().0.to_vec()
}

pub fn at_corners<const N: usize>(geometry: &Geometry, name: &str) -> Vec<[f32; N]> {
    let items = items(geometry, name);
    geometry.triangles().flatten().map(|vertex| items[vertex as usize]).collect()
}

pub fn triangles(geometry: &Geometry) -> Vec<[DVec3; 3]> {
    let corners = at_corners::<3>(geometry, POSITION);
    corners.as_chunks::<3>().0.iter().map(|corners| corners.map(|at| Vec3::from(at).as_dvec3())).collect()
}

pub fn area_vector([a, b, c]: [DVec3; 3]) -> DVec3 {
    (b - a).cross(c - a) / 2.0
}

pub fn area(geometry: &Geometry) -> f64 {
    triangles(geometry).into_iter().map(|triangle| area_vector(triangle).length()).sum()
}

#[track_caller]
pub fn assert_area(decal: &Geometry, expected: f64) {
    assert!((area(decal) - expected).abs() <= 1e-5 * expected, "the area is {}, not {expected}", area(decal));
}
