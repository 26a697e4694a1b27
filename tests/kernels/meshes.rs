//! Seeded meshes for the kernels' tests and benchmarks.

use std::f64::consts::TAU;

use meshlane::glam::{DVec3, Vec3};

/// The position, the normal and the texture coordinates.
pub type Vertex = [f32; 8];

/// SplitMix64.
pub struct Random(pub u64);

impl Random {
    pub fn bits(&mut self) -> u64 {
        self.0 = self.0.wrapping_add(0x9e37_79b9_7f4a_7c15);
        let mixed = (self.0 ^ self.0 >> 30).wrapping_mul(0xbf58_476d_1ce4_e5b9);
        let mixed = (mixed ^ mixed >> 27).wrapping_mul(0x94d0_49bb_1331_11eb);
        mixed ^ mixed >> 31
    }

    pub fn below(&mut self, end: usize) -> usize {
        (self.bits() % end as u64) as usize
    }

    /// From -1 to 1.
    pub fn signed(&mut self) -> f32 {
        (self.bits() >> 40) as f32 / (1 << 23) as f32 - 1.0
    }

    pub fn shuffle<T>(&mut self, items: &mut [T]) {
        (1..items.len()).rev().for_each(|last| items.swap(last, self.below(last + 1)));
    }
}

#[derive(Clone, Debug, Default)]
pub struct TestMesh {
    pub vertices: Vec<Vertex>,
    pub indices: Vec<u32>,
}

impl TestMesh {
    /// A closed, lumpy ring with sharp ridges, of about this many triangles, in rows.
    ///
    /// Its vertices are jittered and have 4 to 8 neighbours, its texture is mirrored, and its seams are doubled.
    pub fn ring(triangles: usize) -> Self {
        let rows = ((triangles as f64 / 4.0).sqrt().round() as usize).max(3);
        let columns = 2 * rows;
        let surface = |s: f64, t: f64| {
            let around = s * TAU;
            let across = t * TAU;
            let tube = 0.3 + 0.15 * (2.5 * across).sin().abs() + 0.04 * (7.0 * around + 2.0 * across).sin();
            let reach = 1.0 + tube * across.cos();
            DVec3::new(reach * around.cos(), reach * around.sin(), tube * across.sin())
        };
        let mut mesh = Self::default();
        for (row, column) in (0..=rows).flat_map(|row| (0..=columns).map(move |column| (row, column))) {
            let mut jitter = Random((row % rows * columns + column % columns) as u64);
            let [ds, dt] = [columns, rows].map(|cells| 0.2 * f64::from(jitter.signed()) / cells as f64);
            let s = (column % columns) as f64 / columns as f64 + ds;
            let t = (row % rows) as f64 / rows as f64 + dt;
            let here = surface(s, t);
            let normal = (surface(s + 1e-6, t) - here).cross(surface(s, t + 1e-6) - here).normalize();
            let u = (2.0 * column as f64 / columns as f64 - 1.0).abs() + ds;
            let v = row as f64 / rows as f64 + dt;
            mesh.vertices.push([here.x, here.y, here.z, normal.x, normal.y, normal.z, u, v].map(|x| x as f32 + 0.0));
        }
        let mut diagonals = Random(1);
        for first in (0..rows).flat_map(|row| (0..columns).map(move |column| row * (columns + 1) + column)) {
            let [a, b, c, d] = [0, 1, columns + 2, columns + 1].map(|offset| (first + offset) as u32);
            mesh.indices.extend(if diagonals.bits() & 1 == 0 { [a, b, c, a, c, d] } else { [a, b, d, b, c, d] });
        }
        mesh
    }

    /// The same surface, with its triangles and its vertices in random order.
    pub fn shuffled(&self) -> Self {
        let mut random = Random(2);
        let mut copy = self.clone();
        let mut numbers: Vec<u32> = (0..self.vertices.len() as u32).collect();
        random.shuffle(&mut numbers);
        numbers.iter().zip(&self.vertices).for_each(|(&number, &vertex)| copy.vertices[number as usize] = vertex);
        copy.indices.iter_mut().for_each(|index| *index = numbers[*index as usize]);
        random.shuffle(copy.indices.as_chunks_mut::<3>().0);
        copy
    }

    /// The same triangles, each with vertices of its own.
    pub fn unwelded(&self) -> Self {
        Self {
            vertices: self.indices.iter().map(|&index| self.vertices[index as usize]).collect(),
            indices: (0..self.indices.len() as u32).collect(),
        }
    }

    /// mikktspace.c leaves the edges of its last vertex unsorted, and can miss neighbours there. A lone triangle has none.
    pub fn with_a_lone_last_triangle(&self) -> Self {
        let mut copy = self.clone();
        copy.indices.extend((0..3).map(|side| self.vertices.len() as u32 + side));
        copy.vertices.extend([[99.0, 99.0], [98.0, 99.0], [99.0, 98.0]].map(|[x, y]| [x, y, 9.0, 0.0, 0.0, 1.0, x, y]));
        copy
    }

    /// `N` components of each vertex, from the one numbered `first`.
    pub fn items<const N: usize>(&self, first: usize) -> Vec<[f32; N]> {
        self.vertices.iter().map(|vertex| std::array::from_fn(|component| vertex[first + component])).collect()
    }

    pub fn corner_positions(&self) -> Vec<[f32; 3]> {
        self.indices.iter().map(|&index| Vec3::from_slice(&self.vertices[index as usize]).into()).collect()
    }
}

/// The area of triangles without an index.
pub fn area(corners: &[[f32; 3]]) -> f64 {
    let triangles = corners.as_chunks::<3>().0.iter().map(|corners| corners.map(|at| Vec3::from(at).as_dvec3()));
    triangles.map(|[a, b, c]| (b - a).cross(c - a).length() / 2.0).sum()
}

/// The greatest difference between the components of two items; infinite where either is NaN.
pub fn gap<const N: usize>(a: &[f32; N], b: &[f32; N]) -> f32 {
    a.iter()
        .zip(b)
        .map(|(a, b)| (a - b).abs())
        .fold(0.0, |most, gap| if gap.is_nan() { f32::INFINITY } else { most.max(gap) })
}
