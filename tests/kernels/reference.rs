//! What each kernel computes, in the plainest scalar code, in f64. MikkTSpace's reference is mikktspace.c itself.

use std::collections::HashMap;
use std::ops::Range;

use meshlane::glam::{DVec2, DVec3, Vec3};

use super::meshes::{TestMesh, Vertex};

fn vector(values: &[f32]) -> DVec3 {
    Vec3::from_slice(values).as_dvec3()
}

fn unit(sum: DVec3) -> [f32; 3] {
    sum.normalize_or_zero().as_vec3().into()
}

fn triangles(mesh: &TestMesh) -> impl Iterator<Item = [usize; 3]> {
    mesh.indices.as_chunks::<3>().0.iter().map(|triangle| triangle.map(|index| index as usize))
}

fn face(mesh: &TestMesh, triangle: [usize; 3]) -> DVec3 {
    let [a, b, c] = triangle.map(|vertex| vector(&mesh.vertices[vertex]));
    (b - a).cross(c - a)
}

pub fn vertex_normals(mesh: &TestMesh) -> Vec<[f32; 3]> {
    let mut sums = vec![DVec3::ZERO; mesh.vertices.len()];
    for triangle in triangles(mesh) {
        triangle.iter().for_each(|&vertex| sums[vertex] += face(mesh, triangle));
    }
    sums.into_iter().map(unit).collect()
}

/// Corners meet when their positions are equal, and count by area times angle. It knows nothing of two-sided sheets.
pub fn creased_normals(mesh: &TestMesh, crease_degrees: f64) -> Vec<[f32; 3]> {
    let least = crease_degrees.to_radians().cos() + 1e-6;
    let mut normals = vec![[0.0; 3]; mesh.indices.len()];
    let factors = polygon_factors(mesh, polygons(mesh, 1.0).into_iter().map(|polygon| polygon.1));
    for fan in fans(mesh) {
        let faces = fan.iter().map(|&corner| (weighted_face(mesh, corner), factors[corner / 3]));
        let faces: Vec<_> = faces.map(|((normal, weight), factor)| (normal, weight * factor)).collect();
        for (&corner, (own, _)) in fan.iter().zip(&faces) {
            let near = faces.iter().filter(|(other, _)| other.dot(*own) > least);
            normals[corner] = unit(near.map(|&(other, weight)| other * weight).sum());
        }
    }
    normals
}

/// Each triangle's normal, as long as twice its area.
pub fn doubled_faces(mesh: &TestMesh) -> Vec<DVec3> {
    let doubled = |corners: [usize; 3]| {
        let [a, b, c] = corners.map(|vertex| vector(&mesh.vertices[vertex]));
        (b - a).cross(c - a)
    };
    triangles(mesh).map(doubled).collect()
}

/// `leeway` scales the threshold.
pub fn are_parallel(one: DVec3, other: DVec3, leeway: f64) -> bool {
    one.normalize_or_zero().dot(other.normalize_or_zero()).abs() > 1.0 - 1e-5 * leeway
}

/// The polygons of uneven triangles: the one that gives each its plane, and all of them. `leeway` scales the thresholds.
pub fn polygons(mesh: &TestMesh, leeway: f64) -> Vec<(usize, Range<usize>)> {
    let faces = doubled_faces(mesh);
    let share_a_plane = |one: usize, other: usize| {
        let [from, to] = [one, other].map(|triangle| vector(&mesh.vertices[mesh.indices[3 * triangle] as usize]));
        are_parallel(faces[one], faces[other], leeway)
            && faces[one].normalize().dot(to - from).abs() <= 0.005 * leeway * to.distance(from)
    };
    let mut polygons = Vec::new();
    let mut done = 0;
    for at in 1..faces.len() {
        let ratio = faces[at].length() / faces[at - 1].length();
        let is_uneven = ratio.max(1.0 / ratio) > 1.5 / leeway.powf(0.01);
        if at >= done && is_uneven && are_parallel(faces[at], faces[at - 1], leeway) {
            let start = at - (done..at).rev().take_while(|&other| share_a_plane(at, other)).count();
            done = at + (at..faces.len()).take_while(|&other| share_a_plane(at, other)).count();
            polygons.push((at, start..done));
        }
    }
    polygons
}

/// How many times its own area each triangle counts for, if these runs are polygons.
pub fn polygon_factors(mesh: &TestMesh, polygons: impl IntoIterator<Item = Range<usize>>) -> Vec<f64> {
    let faces = doubled_faces(mesh);
    let mut factors = vec![1.0; faces.len()];
    for members in polygons {
        let largest = faces[members.clone()].iter().map(|face| face.length()).fold(0.0, f64::max);
        members.for_each(|member| factors[member] = (0.5 * largest / faces[member].length()).max(1.0));
    }
    factors
}

/// The corners at each position.
pub fn fans(mesh: &TestMesh) -> Vec<Vec<usize>> {
    let mut fans = HashMap::<_, Vec<usize>>::new();
    for (corner, position) in mesh.corner_positions().into_iter().enumerate() {
        fans.entry(position.map(|value| (value + 0.0).to_bits())).or_default().push(corner);
    }
    fans.into_values().collect()
}

/// The unit normal of a corner's triangle, and its doubled area times the corner's angle.
pub fn weighted_face(mesh: &TestMesh, corner: usize) -> (DVec3, f64) {
    let position = |step: usize| vector(&mesh.vertices[mesh.indices[corner / 3 * 3 + (corner + step) % 3] as usize]);
    let [forward, back] = [1, 2].map(|step| position(step) - position(0));
    let doubled = forward.cross(back);
    (doubled.normalize_or_zero(), doubled.length() * doubled.length().atan2(forward.dot(back)))
}

pub fn vertex_tangents(mesh: &TestMesh) -> Vec<[f32; 4]> {
    let mut sums = vec![[DVec3::ZERO; 2]; mesh.vertices.len()];
    for triangle in triangles(mesh) {
        let [a, b, c] = triangle.map(|vertex| &mesh.vertices[vertex]);
        let edge = |to: &Vertex| (vector(to) - vector(a), DVec2::new((to[6] - a[6]).into(), (to[7] - a[7]).into()));
        let (first, first_uv) = edge(b);
        let (second, second_uv) = edge(c);
        let determinant = first_uv.perp_dot(second_uv);
        for vertex in triangle.into_iter().filter(|_| determinant != 0.0) {
            sums[vertex][0] += (first * second_uv.y - second * first_uv.y) / determinant;
            sums[vertex][1] += (second * first_uv.x - first * second_uv.x) / determinant;
        }
    }
    let tangent = |(&[along_u, along_v], vertex): (&[DVec3; 2], &Vertex)| {
        let normal = vector(&vertex[3..]);
        let [x, y, z] = unit(along_u - normal * normal.dot(along_u));
        [x, y, z, if normal.cross(along_u).dot(along_v) < 0.0 { -1.0 } else { 1.0 }]
    };
    sums.iter().zip(&mesh.vertices).map(tangent).collect()
}

/// The grid weld; exact at a tolerance of zero.
pub fn weld<const N: usize>(vertices: &[[f32; N]], tolerance: f64) -> Vec<u32> {
    let cell = |value: f32| {
        let key = if tolerance == 0.0 { value.into() } else { (f64::from(value) * (1.0 / tolerance) + 0.5).trunc() };
        (!key.is_nan()).then_some((key + 0.0).to_bits())
    };
    let mut numbers = HashMap::new();
    let number = |vertex: &[f32; N]| {
        let next = numbers.len() as u32;
        *numbers.entry(vertex.map(cell)).or_insert(next)
    };
    vertices.iter().map(number).collect()
}

/// mikktspace.c's tangent for each corner.
pub fn mikktspace_tangents(mesh: &TestMesh) -> Vec<[f32; 4]> {
    let mut corners = Corners { mesh, tangents: vec![[0.0; 4]; mesh.indices.len()] };
    assert!(mikktspace_sys::gen_tang_space_default(&mut corners));
    corners.tangents
}

struct Corners<'a> {
    mesh: &'a TestMesh,
    tangents: Vec<[f32; 4]>,
}

impl Corners<'_> {
    fn item<const N: usize>(&self, face: usize, side: usize, first: usize) -> [f32; N] {
        let vertex = &self.mesh.vertices[self.mesh.indices[face * 3 + side] as usize];
        std::array::from_fn(|component| vertex[first + component])
    }
}

impl mikktspace_sys::MikkTSpaceInterface for Corners<'_> {
    fn get_num_faces(&self) -> usize {
        self.mesh.indices.len() / 3
    }
    fn get_num_vertices_of_face(&self, _: usize) -> usize {
        3
    }
    fn get_position(&self, face: usize, side: usize) -> [f32; 3] {
        self.item(face, side, 0)
    }
    fn get_normal(&self, face: usize, side: usize) -> [f32; 3] {
        self.item(face, side, 3)
    }
    fn get_tex_coord(&self, face: usize, side: usize) -> [f32; 2] {
        self.item(face, side, 6)
    }
    fn set_tspace_basic(&mut self, [x, y, z]: [f32; 3], sign: f32, face: usize, side: usize) {
        self.tangents[face * 3 + side] = [x, y, z, sign];
    }
}
