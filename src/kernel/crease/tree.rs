//! Creased normals of a very large fan, without testing every pair of its corners.
//!
//! The fan's normals are sorted along a space-filling curve, and a binary tree holds the box and the sum of each run.
//! A run that lies wholly within the crease angle is added at once, and one wholly outside is skipped.

use glam::{DVec3, Vec3};

use super::{Crease, finished};
use crate::Result;
use crate::context::Scratch;
use crate::kernel::fans::Corner;
use crate::simd::{Scalar, Xyz};

const LEAF: usize = 8;

/// The least corner of the box, its greatest corner, and the sum.
type Summary = [[f64; 3]; 3];

pub(in crate::kernel) struct NormalTree<'a> {
    /// A place on the curve, and the corner's place in the fan.
    order: &'a mut [[u64; 2]],
    /// Each normal, and its weight.
    normals: &'a mut [[f32; 4]],
    /// Node n has the children 2n and 2n + 1. The root is 1.
    nodes: &'a mut [Summary],
}

impl<'a> NormalTree<'a> {
    pub(in crate::kernel) fn new(scratch: &mut Scratch<'a>, largest_fan: usize) -> Result<Self> {
        let node_count = if largest_fan == 0 { 0 } else { 2 * largest_fan.div_ceil(LEAF).next_power_of_two() };
        Ok(Self {
            order: scratch.take(largest_fan)?,
            normals: scratch.take(largest_fan)?,
            nodes: scratch.take(node_count)?,
        })
    }

    /// Hands out each corner's place in the fan, and its normal.
    pub(in crate::kernel) fn smooth(
        &mut self,
        fan: &[Corner],
        crease: Crease<'_>,
        output: &mut dyn FnMut(usize, [f32; 4]),
    ) {
        let normal_of = |place: usize| Vec3::from_slice(&crease.faces.normals[fan[place].triangle()]);
        let order = &mut self.order[..fan.len()];
        for (place, entry) in order.iter_mut().enumerate() {
            *entry = [morton_code(normal_of(place)), place as u64];
        }
        order.sort_unstable();
        for (normal, entry) in self.normals.iter_mut().zip(order) {
            *normal = normal_of(entry[1] as usize).extend(crease.faces.weight(fan[entry[1] as usize])).into();
        }
        self.build(1, 0, fan.len());
        for (own, entry) in self.normals.iter().zip(&self.order[..fan.len()]) {
            let own = Vec3::from_slice(own);
            let sum = self.sum_near(own, crease.least_cosine, 1, 0, fan.len()).as_vec3();
            let normal = finished::<Scalar>(Xyz::splat(sum.into()), Xyz::splat(own.into()));
            output(entry[1] as usize, normal.map(|value| value.0));
        }
    }

    fn build(&mut self, node: usize, start: usize, end: usize) -> [DVec3; 3] {
        let join = |a: [DVec3; 3], b: [DVec3; 3]| [a[0].min(b[0]), a[1].max(b[1]), a[2] + b[2]];
        let summary = if end - start <= LEAF {
            let nothing = [DVec3::INFINITY, DVec3::NEG_INFINITY, DVec3::ZERO];
            let leaf = |entry: &[f32; 4]| {
                let normal = Vec3::from_slice(entry).as_dvec3();
                [normal, normal, weighted(entry)]
            };
            self.normals[start..end].iter().map(leaf).fold(nothing, join)
        } else {
            join(self.build(2 * node, start, start.midpoint(end)), self.build(2 * node + 1, start.midpoint(end), end))
        };
        self.nodes[node] = summary.map(Into::into);
        summary
    }

    fn sum_near(&self, own: Vec3, least_cosine: f32, node: usize, start: usize, end: usize) -> DVec3 {
        let [low, high, sum] = self.nodes[node].map(DVec3::from);
        // Rounding is monotonic, so in the same order these bound each pair's own f32 dot product exactly.
        let (low, high) = (own * low.as_vec3(), own * high.as_vec3());
        if low.min(high).element_sum() > least_cosine {
            sum
        } else if low.max(high).element_sum() <= least_cosine {
            DVec3::ZERO
        } else if end - start <= LEAF {
            self.normals[start..end]
                .iter()
                .filter(|other| own.dot(Vec3::from_slice(*other)) > least_cosine)
                .map(weighted)
                .sum()
        } else {
            let middle = start.midpoint(end);
            self.sum_near(own, least_cosine, 2 * node, start, middle)
                + self.sum_near(own, least_cosine, 2 * node + 1, middle, end)
        }
    }
}

fn weighted(entry: &[f32; 4]) -> DVec3 {
    Vec3::from_slice(entry).as_dvec3() * f64::from(entry[3])
}

fn morton_code(normal: Vec3) -> u64 {
    const BITS: u32 = 21;
    let cells = ((normal + 1.0) * ((1 << (BITS - 1)) - 1) as f32).as_u64vec3();
    (0..BITS).map(|bit| (cells.x >> bit & 1 | (cells.y >> bit & 1) << 1 | (cells.z >> bit & 1) << 2) << (3 * bit)).sum()
}
