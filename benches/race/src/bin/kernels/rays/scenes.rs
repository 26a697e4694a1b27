//! The meshes that are hard for a tree, and the rays of the races.

use meshlane::glam::{Quat, Vec3};
use meshlane::math::BoundingBox;

use crate::meshes::{Random, TestMesh};

/// An origin and a direction.
pub type Ray = [f32; 6];

fn ray(origin: Vec3, direction: Vec3) -> Ray {
    [origin.x, origin.y, origin.z, direction.x, direction.y, direction.z]
}

fn vertex(at: Vec3) -> [f32; 8] {
    [at.x, at.y, at.z, 0.0, 0.0, 1.0, 0.0, 0.0]
}

fn point(random: &mut Random) -> Vec3 {
    Vec3::from([(); 3].map(|()| random.signed()))
}

fn bounds(mesh: &TestMesh) -> BoundingBox {
    BoundingBox::from_points(mesh.vertices.iter().map(|at| Vec3::from_slice(at)))
}

/// A tilted cylinder whose triangles run its whole length.
pub fn pipe(triangles: u32) -> TestMesh {
    let sides = triangles / 2;
    let tilt = Quat::from_rotation_arc(Vec3::Z, Vec3::ONE.normalize());
    let corner = |number: u32| {
        let (sine, cosine) = ((number / 2) as f32 / sides as f32 * std::f32::consts::TAU).sin_cos();
        vertex(tilt * Vec3::new(0.2 * cosine, 0.2 * sine, (number % 2) as f32))
    };
    let indices = (0..sides).flat_map(|side| [0, 2, 1, 1, 2, 3].map(|corner| (2 * side + corner) % triangles));
    TestMesh { vertices: (0..triangles).map(corner).collect(), indices: indices.collect() }
}

/// Loose slivers, half as long as their box, that lie about its diagonal.
pub fn cables(triangles: u32) -> TestMesh {
    let mut random = Random(3);
    let sliver = |_| {
        let start = point(&mut random) * 0.5;
        let end = start + Vec3::ONE + point(&mut random) * 0.1;
        [start, end, end + point(&mut random) * 1e-4].map(vertex)
    };
    TestMesh { vertices: (0..triangles).flat_map(sliver).collect(), indices: (0..triangles * 3).collect() }
}

/// The mesh as a scanner gives it that puts one point in ten at the origin.
pub fn with_invalid_points(mesh: &TestMesh) -> TestMesh {
    let mut scan = mesh.clone();
    let mut random = Random(4);
    scan.vertices.iter_mut().filter(|_| random.below(10) == 0).for_each(|vertex| vertex[..3].fill(0.0));
    scan
}

/// The mesh in another pose.
pub fn bent(mesh: &TestMesh) -> TestMesh {
    let bounds = bounds(mesh);
    let size = bounds.size().max_element();
    let bend = |at: Vec3| at + Vec3::X * size * 0.05 * (4.0 * (at.y - bounds.min.y) / size).sin();
    let vertices = mesh.vertices.iter().map(|at| vertex(bend(Vec3::from_slice(at)))).collect();
    TestMesh { vertices, indices: mesh.indices.clone() }
}

/// From all over the mesh's box, toward points of its surface.
pub fn scattered_rays(mesh: &TestMesh, count: usize) -> Vec<Ray> {
    let corners = mesh.corner_positions();
    let bounds = bounds(mesh);
    let mut random = Random(7);
    let one = |_| {
        let origin = bounds.center() + bounds.size() * 0.5 * point(&mut random);
        let [a, b, c] = corners.as_chunks::<3>().0[random.below(corners.len() / 3)].map(Vec3::from);
        let target = a.lerp(b, random.signed().abs()).lerp(c, random.signed().abs());
        ray(origin, (target - origin).normalize_or(Vec3::X))
    };
    (0..count).map(one).collect()
}

/// A square picture, row by row, which the mesh about fills.
pub fn camera_rays(mesh: &TestMesh, side: usize) -> Vec<Ray> {
    let bounds = bounds(mesh);
    let size = bounds.size().max_element();
    let turn = Quat::from_rotation_y(0.5) * Quat::from_rotation_x(-0.3);
    let eye = bounds.center() + turn * Vec3::Z * size * 1.5;
    let across = |pixel: usize| ((pixel as f32 + 0.5) / side as f32 - 0.5) * 0.6;
    let one = |pixel: usize| ray(eye, (turn * Vec3::new(across(pixel % side), across(pixel / side), -1.0)).normalize());
    (0..side * side).map(one).collect()
}

const TILES: u32 = 128;
const TILE: f32 = 0.3;

/// Square tiles, each cut along the diagonal on which x and z grow together.
pub fn floor() -> TestMesh {
    let corner = |at: u32| vertex(Vec3::new((at % (TILES + 1)) as f32 * TILE, 0.1, (at / (TILES + 1)) as f32 * TILE));
    let tile = |at: u32| [0, TILES + 1, TILES + 2, 0, TILES + 2, 1].map(|step| at + at / TILES + step);
    TestMesh {
        vertices: (0..(TILES + 1).pow(2)).map(corner).collect(),
        indices: (0..TILES * TILES).flat_map(tile).collect(),
    }
}

/// Rays along `direction` from above random tiles of the floor, each at a place that is given in tiles.
pub fn floor_rays(count: usize, place: [f32; 2], direction: Vec3) -> Vec<Ray> {
    let mut random = Random(9);
    let one = |_| {
        let [x, z] = place.map(|within| ((8 + random.below(TILES as usize - 16)) as f32 + within) * TILE);
        ray(Vec3::new(x, 1.7, z), direction)
    };
    (0..count).map(one).collect()
}
