//! Sums over the faces of a fan, without testing every pair of a large one.
//!
//! The fan's normals are sorted along a space-filling curve, and a binary tree holds the box and the sum of each run.
//! A run that lies wholly within the crease angle is added at once, and one wholly outside is skipped.

use std::ops::Range;

use glam::{DVec4, Vec3};

const LEAF: usize = 16;

/// One corner of the fan.
#[derive(Clone, Copy, bytemuck::Pod, bytemuck::Zeroable)]
#[repr(C)]
pub(super) struct Member {
    /// Its face's normal, and its weight.
    face: [f32; 4],
    /// Its place on the curve.
    code: u64,
    /// Its place in the fan.
    pub place: u32,
    pub side: u32,
}

impl Member {
    pub(super) fn new(face: [f32; 4], place: usize) -> Self {
        Self { face, code: 0, place: place as u32, side: 0 }
    }

    pub(super) fn normal(&self) -> Vec3 {
        Vec3::from_slice(&self.face)
    }

    pub(super) fn order(&self) -> (u64, u32) {
        (self.code, self.place)
    }

    fn share(&self) -> DVec4 {
        self.normal().as_dvec3().extend(1.0) * f64::from(self.face[3])
    }
}

/// The box of a run's normals, and the sum of their shares.
#[derive(Clone, Copy, bytemuck::Pod, bytemuck::Zeroable)]
#[repr(C)]
pub(super) struct Summary {
    low: [f32; 3],
    high: [f32; 3],
    sum: [f64; 4],
}

impl Summary {
    const EMPTY: Self = Self { low: [f32::INFINITY; 3], high: [f32::NEG_INFINITY; 3], sum: [0.0; 4] };

    fn of(member: &Member) -> Self {
        Self { low: member.normal().into(), high: member.normal().into(), sum: member.share().into() }
    }

    fn joined(self, other: Self) -> Self {
        Self {
            low: Vec3::from(self.low).min(other.low.into()).into(),
            high: Vec3::from(self.high).max(other.high.into()).into(),
            sum: (DVec4::from(self.sum) + DVec4::from(other.sum)).into(),
        }
    }

    /// The least and the greatest dot product with a normal of the run. Rounding is monotonic, so in the same order
    /// these bound each pair's own f32 dot product exactly.
    fn cosines(&self, own: Vec3) -> [f32; 2] {
        let [low, high] = [self.low, self.high].map(|corner| own * Vec3::from(corner));
        [low.min(high).element_sum(), low.max(high).element_sum()]
    }
}

/// Node n has the children 2n and 2n + 1. The root is 1.
pub(super) struct NormalTree<'a> {
    members: &'a [Member],
    nodes: &'a [Summary],
}

fn children(node: usize, run: Range<usize>) -> [(usize, Range<usize>); 2] {
    let middle = run.start.midpoint(run.end);
    [(2 * node, run.start..middle), (2 * node + 1, middle..run.end)]
}

impl<'a> NormalTree<'a> {
    pub(super) fn node_count(member_count: usize) -> usize {
        2 * member_count.div_ceil(LEAF).next_power_of_two()
    }

    /// Puts members in the order that makes a tree of them quick.
    pub(super) fn sort(members: &mut [Member]) {
        if members.len() > 2 * LEAF {
            members.iter_mut().for_each(|member| member.code = morton_code(member.normal()));
            members.sort_unstable_by_key(Member::order);
        }
    }

    pub(super) fn new(members: &'a [Member], nodes: &'a mut [Summary]) -> Self {
        summarize(members, nodes, 1, 0..members.len());
        Self { members, nodes }
    }

    /// The weighted normals whose cosine with `own` is above `least_cosine`, and then their weights, added up.
    pub(super) fn sum_near(&self, own: Vec3, least_cosine: f32) -> DVec4 {
        self.sum_under(own, least_cosine, 1, 0..self.members.len())
    }

    /// Whether the cosine between any two normals is below this.
    pub(super) fn has_pair_beyond(&self, cosine: f32) -> bool {
        self.members.iter().any(|member| self.sum_near(-member.normal(), -cosine).w > 0.0)
    }

    fn sum_under(&self, own: Vec3, least_cosine: f32, node: usize, run: Range<usize>) -> DVec4 {
        let [least, greatest] = self.nodes[node].cosines(own);
        if least > least_cosine {
            self.nodes[node].sum.into()
        } else if greatest <= least_cosine {
            DVec4::ZERO
        } else if run.len() <= LEAF {
            self.members[run].iter().filter(|other| own.dot(other.normal()) > least_cosine).map(Member::share).sum()
        } else {
            children(node, run).into_iter().map(|(child, run)| self.sum_under(own, least_cosine, child, run)).sum()
        }
    }
}

fn summarize(members: &[Member], nodes: &mut [Summary], node: usize, run: Range<usize>) -> Summary {
    nodes[node] = if run.len() <= LEAF {
        members[run].iter().map(Summary::of).fold(Summary::EMPTY, Summary::joined)
    } else {
        let [first, second] = children(node, run).map(|(child, run)| summarize(members, nodes, child, run));
        first.joined(second)
    };
    nodes[node]
}

fn morton_code(normal: Vec3) -> u64 {
    const BITS: u32 = 21;
    let cells = ((normal + 1.0) * ((1 << (BITS - 1)) - 1) as f32).as_u64vec3();
    (0..BITS).map(|bit| (cells.x >> bit & 1 | (cells.y >> bit & 1) << 1 | (cells.z >> bit & 1) << 2) << (3 * bit)).sum()
}
