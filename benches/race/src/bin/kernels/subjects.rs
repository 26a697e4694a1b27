//! The meshes of a race.

use std::cell::OnceCell;
use std::collections::HashMap;

use meshlane::glam::Vec3;

use crate::meshes::TestMesh;
use crate::oracle::Expected;

/// The columns of the table of means.
#[derive(Clone, Copy, Default, PartialEq)]
pub enum Kind {
    #[default]
    Real,
    Ring,
    Thousand,
    Hundred,
}

pub const JOINTS: usize = 64;

/// A mesh, with what is slow to work out kept from one contest to the next.
#[derive(Default)]
pub struct Subject {
    pub name: String,
    pub kind: Kind,
    pub mesh: TestMesh,
    pub normals: OnceCell<Expected<3>>,
    pub tangents: OnceCell<Expected<4>>,
    /// Ours, and meshoptimizer's.
    pub mikktspace: OnceCell<[Expected<4>; 2]>,
    pub creased: OnceCell<[Expected<3>; 2]>,
    pub exact: OnceCell<Vec<u32>>,
    pub grid: OnceCell<Vec<u32>>,
    influences: OnceCell<Vec<[(u8, u8); 4]>>,
}

impl Subject {
    pub fn new(name: &str, kind: Kind, mesh: TestMesh) -> Self {
        Self { name: name.into(), kind, mesh, ..Self::default() }
    }

    /// Each vertex's four nearest joints, with weights in 255ths of which none is zero.
    pub fn influences(&self) -> &[[(u8, u8); 4]] {
        self.influences.get_or_init(|| {
            let positions: Vec<_> = self.mesh.vertices.iter().map(|vertex| Vec3::from_slice(vertex)).collect();
            let joints: [_; JOINTS] = std::array::from_fn(|joint| positions[joint * positions.len() / JOINTS]);
            let nearest = |position: &Vec3| {
                let mut found: [_; JOINTS] =
                    std::array::from_fn(|joint| (position.distance(joints[joint]).to_bits(), joint as u8));
                found.select_nth_unstable(4).0.sort_unstable();
                let pulls = [0, 1, 2, 3].map(|at| 1.0 / (f32::from_bits(found[at].0) + 1e-9));
                let mut weights = pulls.map(|pull| (pull / pulls.iter().sum::<f32>() * 250.0) as u8 + 1);
                weights[0] += 255 - weights.iter().sum::<u8>();
                [0, 1, 2, 3].map(|at| (found[at].1, weights[at]))
            };
            positions.iter().map(nearest).collect()
        })
    }
}

/// The same surface with each triangle cut in four, and vertices numbered by first use.
pub fn subdivided(mesh: &TestMesh) -> TestMesh {
    let mut finer = TestMesh::default();
    let mut numbers = HashMap::new();
    for &[a, b, c] in mesh.indices.as_chunks::<3>().0 {
        let ab = [a, b];
        let bc = [b, c];
        let ca = [c, a];
        for [from, to] in [[a, a], ab, ca, ab, [b, b], bc, ca, bc, [c, c], ab, bc, ca] {
            finer.indices.push(*numbers.entry([from.min(to), from.max(to)]).or_insert_with(|| {
                let [from, to] = [from, to].map(|end| mesh.vertices[end as usize]);
                let mut middle: [f32; 8] = std::array::from_fn(|at| (from[at] + to[at]) / 2.0 + 0.0);
                (Vec3::from_slice(&middle[3..]).normalize_or_zero() + 0.0).write_to_slice(&mut middle[3..]);
                finer.vertices.push(middle);
                finer.vertices.len() as u32 - 1
            }));
        }
    }
    finer
}
