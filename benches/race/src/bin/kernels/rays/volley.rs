//! Some rays, with their true hits, and the room for our results and a peer's.

use meshlane::ffi::*;
use meshlane::glam::Vec3;
use meshlane_race::host::{Host, call, sized};
use meshlane_race::timing::in_turns;

use super::Tree;
use super::oracle::{Oracle, Verdict};
use super::scenes::Ray;
use crate::buffer::{Buffer, Layout};
use crate::score::Score;

/// What a contest asks for.
#[derive(Clone, Copy, PartialEq)]
pub enum Query {
    Nearest,
    Any,
    Closest,
}

pub struct Volley<'a> {
    oracle: &'a Oracle,
    items: Vec<Ray>,
    nearest: Vec<Option<f64>>,
    pub rays: Buffer<6>,
    /// The distance, the triangle and its weights.
    ours: Buffer<5>,
    /// The distance.
    pub theirs: Buffer<1>,
}

impl<'a> Volley<'a> {
    pub fn new(oracle: &'a Oracle, items: Vec<Ray>) -> Self {
        Self {
            oracle,
            nearest: items.iter().map(|ray| oracle.nearest(ray)).collect(),
            rays: Buffer::new(Layout::Interleaved, &items),
            ours: Buffer::zeroed(Layout::Interleaved, items.len()),
            theirs: Buffer::zeroed(Layout::Interleaved, items.len()),
            items,
        }
    }

    pub fn len(&self) -> usize {
        self.items.len()
    }

    fn set(&self, ray: usize, triangle: u32, distance: f32, [u, v, w]: [f32; 3]) {
        assert!(ray < self.len());
        // SAFETY: there is an item for each ray.
        unsafe { self.ours.start.cast::<[f32; 5]>().add(ray).write([distance, f32::from_bits(triangle), u, v, w]) }
    }

    /// Fills both outputs with what no check accepts.
    pub fn poison(&self) {
        for ray in 0..self.len() {
            self.set(ray, MESHLANE_UNUSED - 1, f32::NAN, [f32::NAN; 3]);
            // SAFETY: there is an item for each ray.
            unsafe { *self.theirs.address(ray, 0) = f32::NAN };
        }
    }

    pub fn cast_batch(&self, host: &Host, tree: &Tree, query: Query) {
        let rays = meshlane_rays {
            count: self.len(),
            origin: self.rays.input(0, 3),
            direction: self.rays.input(3, 3),
            any_hit: (query == Query::Any).into(),
            ..sized()
        };
        let hits = meshlane_ray_hits {
            distance: self.ours.output(0, 1),
            triangle: meshlane_stream_mut { format: MESHLANE_FORMAT_U32, ..self.ours.output(1, 1) },
            barycentric: self.ours.output(2, 3),
            ..sized()
        };
        call!(host, meshlane_bvh_raycast_batch(tree.0, &rays, &hits));
    }

    pub fn cast_singly(&self, host: &Host, tree: &Tree) {
        for (number, &[x, y, z, a, b, c]) in self.items.iter().enumerate() {
            let ray = meshlane_bvh_ray { origin: [x, y, z], direction: [a, b, c], ..sized() };
            let mut hit: meshlane_bvh_hit = sized();
            call!(host, meshlane_bvh_raycast(tree.0, &ray, &mut hit));
            self.set(
                number,
                if hit.found == 0 { MESHLANE_UNUSED } else { hit.triangle },
                hit.distance,
                hit.barycentric,
            );
        }
    }

    pub fn find_closest(&self, host: &Host, tree: &Tree) {
        for (number, ray) in self.items.iter().enumerate() {
            let mut found: meshlane_bvh_closest = sized();
            call!(host, meshlane_bvh_closest_point(tree.0, ray.as_ptr(), 0.0, &mut found));
            self.set(number, found.triangle, found.distance, found.barycentric);
        }
    }

    pub fn check_ours(&self, query: Query) -> Verdict {
        self.ours.items::<5>(0).into_iter().enumerate().try_for_each(|(number, [distance, triangle, u, v, w])| {
            let ray = &self.items[number];
            let nearest = self.nearest[number];
            let verdict = match (query, triangle.to_bits()) {
                (Query::Closest, _) => self.oracle.check_closest(ray, distance, false),
                (_, MESHLANE_UNUSED) if nearest.is_none() && distance == 0.0 => Ok(()),
                (_, triangle) => {
                    let nearest = nearest.filter(|_| query == Query::Nearest);
                    self.oracle.check_hit(ray, nearest, triangle, distance, Vec3::new(u, v, w))
                }
            };
            verdict.map_err(|cause| format!("our query {number}, {ray:?}: {cause}"))
        })
    }

    pub fn check_theirs(&self, query: Query) -> Verdict {
        self.theirs.items::<1>(0).into_iter().enumerate().try_for_each(|(number, [distance])| {
            let ray = &self.items[number];
            let nearest = self.nearest[number];
            let verdict = match query {
                Query::Nearest => self.oracle.check_peer(ray, nearest, distance),
                Query::Any => self.oracle.check_peer_any(ray, nearest, distance),
                Query::Closest => self.oracle.check_closest(ray, distance, true),
            };
            verdict.map_err(|cause| format!("the peer's query {number}, {ray:?}: {cause}"))
        })
    }

    /// Runs both rivals on poisoned outputs, and checks every result.
    pub fn check(&self, query: Query, ours: impl FnOnce(), theirs: impl FnOnce()) {
        self.poison();
        ours();
        theirs();
        self.check_ours(query).and(self.check_theirs(query)).unwrap();
    }

    /// Checks both rivals, and gives their seconds a query.
    pub fn race(&self, query: Query, mut ours: impl FnMut(), mut theirs: impl FnMut()) -> Score {
        self.check(query, &mut ours, &mut theirs);
        let [ours, peer] = in_turns([&mut ours, &mut theirs]).map(|seconds| seconds / self.len() as f64);
        Score { ours, peer, native: None }
    }
}

#[cfg(test)]
mod tests {
    use super::super::scenes::{bent, scattered_rays};
    use super::*;
    use crate::meshes::TestMesh;

    #[test]
    fn an_output_that_is_not_written_and_a_tree_that_is_not_refitted_are_rejected() {
        let host = Host::new(1);
        let rest = TestMesh::ring(200);
        let moved = bent(&rest);
        let oracle = Oracle::new(&moved);
        let volley = Volley::new(&oracle, scattered_rays(&moved, 20));
        for query in [Query::Nearest, Query::Any, Query::Closest] {
            for (mesh, is_right) in [(&moved, true), (&rest, false)] {
                volley.poison();
                assert!(volley.check_ours(query).is_err() && volley.check_theirs(query).is_err());
                let tree = Tree::new(&host, &Buffer::new(Layout::Interleaved, &mesh.vertices).mesh(mesh));
                match query {
                    Query::Closest => volley.find_closest(&host, &tree),
                    _ => volley.cast_batch(&host, &tree, query),
                }
                assert_eq!(volley.check_ours(query).is_ok(), is_right);
            }
        }
    }
}
