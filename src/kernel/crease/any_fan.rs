//! Creased normals of a fan of any size and shape, one fan at a time.
//!
//! Where two faces are back to back, the fan is first sorted into sides: faces that join edge to edge without folding
//! back. Only faces of one side add up, so the front and the back of a sheet never cancel.

use glam::Vec3;

use super::tree::{Member, NormalTree, Summary};
use super::{CANCELLED, Crease, FACING_AWAY, OPPOSED};
use crate::Result;
use crate::context::Scratch;
use crate::kernel::fans::Corner;

/// Faces on one edge are tested in pairs, so any more than these join nothing across it.
const MAX_FACES_ON_EDGE: usize = 64;

/// An edge from the fan's point.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, bytemuck::Pod, bytemuck::Zeroable)]
#[repr(C)]
struct Edge {
    /// The bits of the position at its far end.
    end: [u32; 3],
    /// 1 where the face runs along it away from the point, and 0 where towards it.
    is_outward: u32,
    member: u32,
}

/// Room to smooth one fan.
pub(in crate::kernel) struct AnyFan<'a> {
    crease: Crease<'a>,
    members: &'a mut [Member],
    edges: &'a mut [Edge],
    nodes: &'a mut [Summary],
    normals: &'a mut [[f32; 4]],
}

impl<'a> AnyFan<'a> {
    pub(in crate::kernel) fn take<'b: 'a>(
        scratch: &mut Scratch<'b>,
        crease: Crease<'a>,
        largest: usize,
    ) -> Result<Self> {
        Ok(Self {
            crease,
            members: scratch.take(largest)?,
            edges: scratch.take(2 * largest)?,
            nodes: scratch.take(NormalTree::node_count(largest))?,
            normals: scratch.take(largest)?,
        })
    }

    /// The normal of each corner, padded with a zero.
    pub(in crate::kernel) fn smooth(&mut self, fan: &[Corner]) -> &[[f32; 4]] {
        let crease = self.crease;
        let mut count = 0;
        for (place, &corner) in fan.iter().enumerate() {
            self.members[count] = Member::new(crease.faces.at(corner), place);
            count += usize::from(self.members[count].normal() != Vec3::ZERO || !crease.has_sides);
        }
        let members = &mut self.members[..count];
        NormalTree::sort(members);
        if crease.has_sides && NormalTree::new(members, self.nodes).has_pair_beyond(OPPOSED) {
            join_across_edges(crease, fan, members, self.edges);
        }
        let normals = &mut self.normals[..fan.len()];
        normals.fill([0.0; 4]);
        for side in members.chunk_by(|one, other| one.side == other.side) {
            let tree = NormalTree::new(side, self.nodes);
            for member in side {
                normals[member.place as usize] = normal_of(&tree, member.normal(), crease).extend(0.0).into();
            }
        }
        // A face with no area has no normal of its own, and follows the first that has.
        if let Some(lender) = members.iter().map(|member| member.place).min().filter(|_| count < fan.len()) {
            let lent = normals[lender as usize];
            normals.iter_mut().filter(|normal| **normal == [0.0; 4]).for_each(|normal| *normal = lent);
        }
        normals
    }
}

/// Where the sum cancels, or would shade the face as if from behind, only the faces within a right angle count.
fn normal_of(tree: &NormalTree<'_>, own: Vec3, crease: Crease<'_>) -> Vec3 {
    let within = |least_cosine: f32| {
        let sum = tree.sum_near(own, least_cosine);
        let normal = sum.truncate().try_normalize()?.as_vec3();
        let is_sound = sum.truncate().length() > f64::from(CANCELLED) * sum.w && normal.dot(own) >= FACING_AWAY;
        (is_sound || !crease.has_sides).then_some(normal)
    };
    within(crease.least_cosine).or_else(|| within(crease.least_cosine.max(-FACING_AWAY))).unwrap_or(own)
}

/// Gives each member its side, and sorts them by it.
fn join_across_edges(crease: Crease<'_>, fan: &[Corner], members: &mut [Member], edges: &mut [Edge]) {
    let edges = &mut edges[..2 * members.len()];
    for (number, (member, pair)) in members.iter_mut().zip(edges.as_chunks_mut::<2>().0).enumerate() {
        let corner = fan[member.place as usize];
        member.side = number as u32;
        *pair = [0, 1].map(|is_outward| {
            let slot = corner.slot_after(2 - is_outward as usize);
            let end = crease.positions.item(crease.mesh.vertex_at(slot)).map(|value| (value + 0.0).to_bits());
            Edge { end, is_outward, member: number as u32 }
        });
    }
    edges.sort_unstable();
    for shared in edges.chunk_by(|one, other| one.end == other.end) {
        join_straightest(&shared[..shared.len().min(MAX_FACES_ON_EDGE)], members);
    }
    for number in 0..members.len() {
        members[number].side = root(members, number) as u32;
    }
    members.sort_unstable_by_key(|member| (member.side, member.order()));
}

/// Joins two faces on an edge when each is the other's straightest way on.
fn join_straightest(edges: &[Edge], members: &mut [Member]) {
    let inward = edges.partition_point(|edge| edge.is_outward == 0);
    let pairs = || (0..inward).flat_map(|one| (inward..edges.len()).map(move |other| [one, other]));
    let cosine = |members: &[Member], pair: [usize; 2]| {
        let [one, other] = pair.map(|edge| members[edges[edge].member as usize].normal());
        one.dot(other)
    };
    let mut best = [OPPOSED; MAX_FACES_ON_EDGE];
    for pair in pairs() {
        let turn = cosine(members, pair);
        pair.into_iter().for_each(|edge| best[edge] = best[edge].max(turn));
    }
    for pair in pairs() {
        if cosine(members, pair) >= best[pair[0]].max(best[pair[1]]) {
            let [one, other] = pair.map(|edge| root(members, edges[edge].member as usize));
            members[one.max(other)].side = one.min(other) as u32;
        }
    }
}

/// The first member of a side, found while halving the way there.
fn root(members: &mut [Member], mut number: usize) -> usize {
    while members[number].side as usize != number {
        members[number].side = members[members[number].side as usize].side;
        number = members[number].side as usize;
    }
    number
}
