//! The groups of a fan of any size and shape.

use super::PointMesh;
use super::shares::{COLLAPSED, FOLLOWER, Leaning, MIRRORED, Share, UPRIGHT, finished, unit};
use crate::Result;
use crate::context::Scratch;
use crate::kernel::fans::Corner;
use crate::simd::{Baseline, Lanes, MAX_LANES, Scalar, Vector, Xyz, each};

pub(super) const NONE: u32 = u32::MAX;

/// Corners with opposite directions are kept apart by testing every pair, which a larger fan is spared.
const MAX_PAIRWISE_FAN: usize = 1024;

/// One corner of the fan.
#[derive(Clone, Copy, bytemuck::Pod, bytemuck::Zeroable)]
#[repr(C)]
pub(super) struct Member {
    /// What it adds, and the bits of its kind.
    share: [f32; 4],
    directions: [[f32; 4]; 2],
    /// Until the end, its group's sum.
    tangent: [f32; 4],
    /// The places in the fan of the corners across its two edges.
    pub across: [u32; 2],
    /// The place of the corner that began its group.
    group: u32,
    pub corner: Corner,
}

impl Member {
    pub(super) fn kind(&self) -> u32 {
        self.share[3].to_bits()
    }

    /// Whether the triangle has a direction of its own.
    pub(super) fn leads(&self) -> bool {
        self.kind() & (FOLLOWER | COLLAPSED) == 0
    }

    /// Which way up it lies; zero for a follower that no group has reached.
    fn orientation(&self) -> u32 {
        self.kind() & (UPRIGHT | MIRRORED)
    }

    fn direction(&self, which: usize) -> Xyz<Scalar> {
        vector(&self.directions[which])
    }
}

fn vector(values: &[f32; 4]) -> Xyz<Scalar> {
    Xyz::of(values.map(Scalar))
}

/// Room to group one fan.
pub(super) struct Grouping<'a> {
    joined: PointMesh<'a>,
    members: &'a mut [Member],
    /// The far point of each edge, and its corner's place.
    edges: &'a mut [[u32; 2]],
    tangents: &'a mut [[f32; 4]],
}

impl<'a> Grouping<'a> {
    pub(super) fn take<'b: 'a>(scratch: &mut Scratch<'b>, joined: PointMesh<'a>) -> Result<Self> {
        let room = joined.fans.largest.next_multiple_of(Baseline::LANES);
        Ok(Self { joined, members: scratch.take(room)?, edges: scratch.take(2 * room)?, tangents: scratch.take(room)? })
    }

    /// A point's corners, each with its share and its neighbours.
    pub(super) fn link(&mut self, point: usize) -> &mut [Member] {
        let joined = self.joined;
        let fan = self.joined.fans.fan(point);
        let (outward, inward) = self.edges.split_at_mut(fan.len());
        let own = joined.gather::<Baseline>(&[point as u32; MAX_LANES]);
        let mut corners = [fan[0]; MAX_LANES];
        let mut neighbors = [[0; MAX_LANES]; 2];
        let mut count = 0;
        for (vector, some) in fan.chunks(Baseline::LANES).enumerate() {
            let first = vector * Baseline::LANES;
            corners[..Baseline::LANES]
                .copy_from_slice(&each::<_, { Baseline::LANES }>(|lane| some[lane.min(some.len() - 1)]));
            joined.neighbors::<Baseline>(&corners, &mut neighbors);
            let next = joined.gather(&neighbors[0]);
            let previous = joined.gather(&neighbors[1]);
            let share = Share::new(&corners, &own, &next, &previous);
            let Share { along_u, along_v, kind, .. } = share;
            let weighted = share.weighted();
            let members = &mut self.members[first..first + Baseline::LANES];
            Baseline::to_items(weighted.with_w(kind), |lane, share| share.store(&mut members[lane].share));
            Baseline::to_items(along_u.with_w(kind), |lane, along| along.store(&mut members[lane].directions[0]));
            Baseline::to_items(along_v.with_w(kind), |lane, along| along.store(&mut members[lane].directions[1]));
            for (lane, (member, &corner)) in members.iter_mut().zip(some).enumerate() {
                (member.corner, member.across, member.group, member.tangent) = (corner, [NONE; 2], NONE, [0.0; 4]);
                [outward[count], inward[count]] = [0, 1].map(|which| [neighbors[which][lane], (first + lane) as u32]);
                count += usize::from(member.kind() != COLLAPSED);
            }
        }
        let members = &mut self.members[..fan.len()];
        pair_edges(&mut outward[..count], &mut inward[..count], members);
        members
    }

    /// The tangents of a point's corners. `orientations` has those of the followers, by triangle.
    pub(super) fn tangents(&mut self, point: usize, orientations: &[u8]) -> &[[f32; 4]] {
        let normal = vector(&self.joined.records[point][1]);
        let options = self.joined.options;
        let len = self.link(point).len();
        let members = &mut self.members[..len];
        for member in members.iter_mut().filter(|member| member.kind() == FOLLOWER) {
            let orientation = orientations.get(member.corner.triangle()).copied().unwrap_or(0);
            member.share[3] = f32::from_bits(FOLLOWER | u32::from(orientation));
        }
        let mut may_oppose = false;
        for seed in 0..members.len() {
            if members[seed].leads() && members[seed].group == NONE {
                may_oppose |= grow_group(members, seed, normal);
            }
        }
        let is_pairwise = may_oppose && members.len() <= MAX_PAIRWISE_FAN;
        if is_pairwise {
            sum_without_opposites(members, normal);
        } else {
            for place in 0..members.len() {
                let Member { share, group, .. } = members[place];
                members.get_mut(group as usize).into_iter().for_each(|seed| add(&mut seed.tangent, &share));
            }
        }
        let owner = |place: usize, member: &Member| {
            if is_pairwise || member.group == NONE { place } else { member.group as usize }
        };
        for (_, member) in members.iter_mut().enumerate().filter(|(place, member)| owner(*place, member) == *place) {
            let orientation = Scalar::splat_bits(if member.group == NONE { 0 } else { member.orientation() });
            member.tangent = finished(vector(&member.tangent), orientation, normal, &options).map(|value| value.0);
        }
        // A collapsed triangle borrows the tangent of the first whole one at the point.
        let first_whole = members.iter().position(|member| member.kind() != COLLAPSED);
        for place in 0..members.len() {
            let lender = first_whole.filter(|_| members[place].kind() == COLLAPSED).unwrap_or(place);
            self.tangents[place] = members[owner(lender, &members[lender])].tangent;
        }
        &self.tangents[..len]
    }
}

/// The nth edge out to a neighbour is paired with the nth edge back from it.
fn pair_edges(outward: &mut [[u32; 2]], inward: &mut [[u32; 2]], members: &mut [Member]) {
    let order = |edge: &[u32; 2]| u64::from(edge[0]) << 32 | u64::from(edge[1]);
    outward.sort_unstable_by_key(order);
    inward.sort_unstable_by_key(order);
    let mut inward = inward.iter().peekable();
    for &mut [point, from] in outward {
        while inward.next_if(|edge| edge[0] < point).is_some() {}
        if let Some(&[_, to]) = inward.next_if(|edge| edge[0] == point) {
            members[from as usize].across[0] = to;
            members[to as usize].across[1] = from;
        }
    }
}

/// Returns whether two of the group may have opposite directions.
fn grow_group(members: &mut [Member], seed: usize, normal: Xyz<Scalar>) -> bool {
    members[seed].group = seed as u32;
    let first = members[seed];
    if first.across == [NONE; 2] {
        return false;
    }
    let leaning = Leaning::new(first.direction(0), first.direction(1), normal);
    let mut may_oppose = false;
    for way in 0..2 {
        let mut at = first.across[way];
        while let Some(member) = members
            .get_mut(at as usize)
            .filter(|member| member.group == NONE && member.orientation() == first.orientation())
        {
            (member.group, at) = (seed as u32, member.across[way]);
            may_oppose |= member.leads() && !leaning.holds(member.direction(0), member.direction(1)).all();
        }
    }
    may_oppose
}

fn add(sum: &mut [f32; 4], share: &[f32; 4]) {
    (0..3).for_each(|axis| sum[axis] += share[axis]);
}

/// A corner's sum leaves out the corners whose u or v direction is exactly opposite to its own.
fn sum_without_opposites(members: &mut [Member], normal: Xyz<Scalar>) {
    for member in members.iter_mut() {
        let along_v = unit(unit(member.direction(1)).flattened(normal));
        member.directions[1] = along_v.with_w(Scalar(0.0)).map(|value| value.0);
    }
    for place in 0..members.len() {
        let own = members[place];
        let mut sum = [0.0; 4];
        let opposes = |other: &Member| (0..2).any(|which| own.direction(which).dot(other.direction(which)).0 <= -1.0);
        let group = members.iter().filter(|other| other.group == own.group && !(own.leads() && opposes(other)));
        group.for_each(|other| add(&mut sum, &other.share));
        members[place].tangent = sum;
    }
}
