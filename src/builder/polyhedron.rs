//! Polyhedra pushed out to a sphere, and the four regular solids.

use std::f64::consts::PI;

use glam::{DVec2, DVec3, Vec3, dvec2};

use super::check;
use super::surface::{Vertex, surface};
use crate::Result;
use crate::buffer::IndexSlice;
use crate::buffer::arrays::with_capacity;
use crate::error::{ensure, error};
use crate::geometry::Geometry;
use crate::units::{Length, meters};

const GOLDEN: f64 = 1.618033988749895;

/// Triangles that are cut up and pushed out to a sphere: three.js's `PolyhedronGeometry`.
///
/// There is no index. Normals are flat at a detail of zero and radial above it. Texture coordinates are longitude and
/// latitude, and u exceeds 1 on a face that straddles the seam.
#[derive(Clone, Debug, PartialEq)]
pub struct Polyhedron {
    vertices: Vec<DVec3>,
    indices: Vec<u32>,
    /// How far from the origin every vertex lies. 1 m by default.
    pub radius: Length,
    /// How many times each edge is cut, which makes (`detail` + 1)² triangles of a face. 0 by default.
    pub detail: u32,
}

impl Polyhedron {
    /// A polyhedron with a triangle for each three `indices`. Only the directions of the vertices matter.
    pub fn new(vertices: &[Vec3], indices: &[u32]) -> Self {
        Self::from_tables(vertices.iter().map(|vertex| vertex.as_dvec3().to_array()), indices)
    }

    fn from_tables(vertices: impl IntoIterator<Item = [f64; 3]>, indices: &[u32]) -> Self {
        let vertices = vertices.into_iter().map(DVec3::from).collect();
        Self { vertices, indices: indices.to_vec(), radius: meters(1.0), detail: 0 }
    }

    /// The regular solid of 4 faces.
    pub fn tetrahedron() -> Self {
        let vertices = [[1.0, 1.0, 1.0], [-1.0, -1.0, 1.0], [-1.0, 1.0, -1.0], [1.0, -1.0, -1.0]];
        Self::from_tables(vertices, &[2, 1, 0, 0, 3, 2, 1, 3, 0, 2, 3, 1])
    }

    /// The regular solid of 8 faces.
    pub fn octahedron() -> Self {
        let vertices = [DVec3::X, DVec3::NEG_X, DVec3::Y, DVec3::NEG_Y, DVec3::Z, DVec3::NEG_Z].map(Into::into);
        Self::from_tables(vertices, &[0, 2, 4, 0, 4, 3, 0, 3, 5, 0, 5, 2, 1, 2, 5, 1, 5, 3, 1, 3, 4, 1, 4, 2])
    }

    /// The regular solid of 20 faces. With some detail it is a geodesic sphere.
    pub fn icosahedron() -> Self {
        let rectangle = [(-1.0, GOLDEN), (1.0, GOLDEN), (-1.0, -GOLDEN), (1.0, -GOLDEN)];
        let vertices = [
            rectangle.map(|(short, long)| [short, long, 0.0]),
            rectangle.map(|(short, long)| [0.0, short, long]),
            rectangle.map(|(short, long)| [long, 0.0, short]),
        ];
        let indices = [
            0, 11, 5, 0, 5, 1, 0, 1, 7, 0, 7, 10, 0, 10, 11, 1, 5, 9, 5, 11, 4, 11, 10, 2, 10, 7, 6, 7, 1, 8, 3, 9, 4,
            3, 4, 2, 3, 2, 6, 3, 6, 8, 3, 8, 9, 4, 9, 5, 2, 4, 11, 6, 2, 10, 8, 6, 7, 9, 8, 1,
        ];
        Self::from_tables(vertices.into_iter().flatten(), &indices)
    }

    /// The regular solid of 12 faces, each of three triangles.
    pub fn dodecahedron() -> Self {
        let signs = [(-1.0, -1.0), (-1.0, 1.0), (1.0, -1.0), (1.0, 1.0)];
        let short = 1.0 / GOLDEN;
        let long = GOLDEN;
        let vertices = [
            signs.map(|(slow, fast)| [-1.0, slow, fast]),
            signs.map(|(slow, fast)| [1.0, slow, fast]),
            signs.map(|(slow, fast)| [0.0, slow * short, fast * long]),
            signs.map(|(slow, fast)| [slow * short, fast * long, 0.0]),
            signs.map(|(slow, fast)| [fast * long, 0.0, slow * short]),
        ];
        let pentagons = [
            [3, 11, 7, 15, 13],
            [7, 19, 17, 6, 15],
            [17, 4, 8, 10, 6],
            [8, 0, 16, 2, 10],
            [0, 12, 1, 18, 16],
            [6, 10, 2, 13, 15],
            [2, 16, 18, 3, 13],
            [18, 1, 9, 11, 3],
            [4, 14, 12, 0, 8],
            [11, 9, 5, 19, 7],
            [19, 5, 14, 4, 17],
            [1, 12, 14, 5, 9],
        ];
        let fans = pentagons.map(|[a, b, c, d, e]| [a, b, c, a, c, d, a, d, e]);
        Self::from_tables(vertices.into_iter().flatten(), fans.as_flattened())
    }

    /// Sets how far from the origin every vertex lies.
    #[must_use]
    pub fn radius(self, radius: Length) -> Self {
        Self { radius, ..self }
    }

    /// Sets how many times each edge is cut.
    #[must_use]
    pub fn detail(self, detail: u32) -> Self {
        Self { detail, ..self }
    }

    /// Makes the geometry. It needs a positive radius, and whole faces that name its vertices and miss the origin.
    pub fn build(&self) -> Result<Geometry> {
        let radius = check::positive("radius", self.radius)?;
        let (faces, rest) = self.indices.as_chunks::<3>();
        let whole = !faces.is_empty() && rest.is_empty();
        ensure!(whole, Argument, "there are {} indices; a polyhedron needs whole faces of 3", self.indices.len());
        IndexSlice::U32(&self.indices).check_range(self.vertices.len())?;
        if let Some(at) = self.vertices.iter().position(|vertex| !vertex.is_finite()) {
            return Err(error!(Argument, "vertices[{at}] is {}; it must be finite", self.vertices[at]));
        }
        let cuts = f64::from(self.detail) + 1.0;
        surface(self.indices.len() as f64 * cuts * cuts, |vertices| {
            let cuts = cuts as usize;
            let mut near = with_capacity(cuts + 1)?;
            let mut far = with_capacity(cuts + 1)?;
            for (number, face) in faces.iter().enumerate() {
                let corners = face.map(|vertex| self.vertices[vertex as usize]);
                let row = |row, points: &mut _| {
                    lattice_row(corners, row, cuts, radius, points).ok_or_else(|| {
                        error!(Degenerate, "face {number} has a point at the origin, which has no direction")
                    })
                };
                row(0, &mut far)?;
                for next in 1..=cuts {
                    std::mem::swap(&mut near, &mut far);
                    row(next, &mut far)?;
                    for at in 0..far.len() {
                        vertices.push(&triangle([near[at + 1], far[at], near[at]], cuts == 1), |&vertex| vertex);
                        if at + 1 < far.len() {
                            vertices.push(&triangle([near[at + 1], far[at + 1], far[at]], false), |&vertex| vertex);
                        }
                    }
                }
            }
            Ok(())
        })
    }
}

fn longitude_u(point: DVec3) -> f64 {
    libm::atan2(point.z, -point.x) / 2.0 / PI + 0.5
}

/// The points of one row of a face, from its first edge towards its third corner, on the sphere.
fn lattice_row([a, b, c]: [DVec3; 3], row: usize, cuts: usize, radius: f64, points: &mut Vec<Vertex>) -> Option<()> {
    // The seam and the poles are found by exact equality, so this must round as three.js's interpolation does.
    let between = |from: DVec3, to: DVec3, step: usize, steps: usize| from + (to - from) * (step as f64 / steps as f64);
    let start = between(a, c, row, cuts);
    let end = between(b, c, row, cuts);
    let steps = cuts - row;
    points.clear();
    for step in 0..=steps {
        let normal = if steps == 0 { start } else { between(start, end, step, steps) }.try_normalize()?;
        let latitude = libm::atan2(normal.y, DVec2::new(normal.x, normal.z).length());
        points.push(Vertex { position: normal * radius, normal, uv: dvec2(longitude_u(normal), 0.5 + latitude / PI) });
    }
    Some(())
}

/// The corners, with u made continuous over the triangle at the seam and the poles.
fn triangle(mut corners: [Vertex; 3], flat: bool) -> [Vertex; 3] {
    let [a, b, c] = corners.map(|corner| corner.position);
    for corner in &mut corners {
        if corner.position.x == 0.0 && corner.position.z == 0.0 {
            corner.uv.x = longitude_u(a + b + c);
        } else if corner.uv.x == 1.0 && longitude_u(a + b + c) < 0.5 {
            corner.uv.x = 0.0;
        }
        if flat {
            corner.normal = (b - a).cross(c - a).normalize_or_zero();
        }
    }
    if corners.iter().any(|corner| corner.uv.x > 0.9) && corners.iter().any(|corner| corner.uv.x < 0.1) {
        corners.iter_mut().filter(|corner| corner.uv.x < 0.2).for_each(|corner| corner.uv.x += 1.0);
    }
    corners
}
