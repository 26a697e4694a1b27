//! The groups of a fan of any size and shape.

use super::shares::{Marks, Share};
use crate::Result;
use crate::context::Scratch;
use crate::kernel::fans::Corner;
use crate::simd::{Scalar, Xyz};

pub(super) const NONE: u32 = u32::MAX;

/// Corners with opposite directions are kept apart by testing every pair, which a larger fan is spared.
const MAX_PAIRWISE_FAN: usize = 1024;

/// One corner of the fan.
#[derive(Clone, Copy, bytemuck::Pod, bytemuck::Zeroable)]
#[repr(C)]
pub(super) struct Member {
    share: Share,
    /// The places in the fan of the corners across its two edges.
    pub across: [u32; 2],
    /// The place of the corner that began its group.
    group: u32,
    sum: Share,
    directions: [[f32; 3]; 2],
}

impl Member {
    pub(super) fn marks(&self) -> Marks {
        Marks::of(&self.share)
    }

    /// The sum for its tangent and the marks of its group, if it is in one.
    pub(super) fn sum(&self) -> Option<([f32; 3], Marks)> {
        (self.group != NONE).then(|| ([self.sum[0], self.sum[1], self.sum[2]], self.marks()))
    }
}

/// Room to group one fan.
pub(super) struct Grouping<'a> {
    members: &'a mut [Member],
    /// The far point of each edge, and its corner's place.
    edges: &'a mut [[u32; 2]],
}

impl<'a> Grouping<'a> {
    pub(super) fn new(members: &'a mut [Member], edges: &'a mut [[u32; 2]]) -> Self {
        Self { members, edges }
    }

    pub(super) fn take(scratch: &mut Scratch<'a>, largest_fan: usize) -> Result<Self> {
        Ok(Self::new(scratch.take(largest_fan)?, scratch.take(2 * largest_fan)?))
    }

    /// Pairs the nth edge out to a point with the nth edge back from it, in the order of the triangles.
    pub(super) fn link(&mut self, fan: &[Corner], points: &[u32], shares: &[Share]) -> &mut [Member] {
        let members = &mut self.members[..fan.len()];
        let (outward, inward) = self.edges.split_at_mut(fan.len());
        let mut count = 0;
        for (place, (member, corner)) in members.iter_mut().zip(fan).enumerate() {
            (member.share, member.across, member.group) = (shares[corner.slot()], [NONE; 2], NONE);
            [outward[count], inward[count]] = corner.neighbor_slots().map(|slot| [points[slot], place as u32]);
            count += usize::from(!member.marks().is_collapsed());
        }
        let (outward, inward) = (&mut outward[..count], &mut inward[..count]);
        outward.sort_unstable();
        inward.sort_unstable();
        let mut inward = inward.iter().peekable();
        for &mut [point, from] in outward {
            while inward.next_if(|edge| edge[0] < point).is_some() {}
            if let Some(&[_, to]) = inward.next_if(|edge| edge[0] == point) {
                (members[from as usize].across[0], members[to as usize].across[1]) = (to, from);
            }
        }
        members
    }

    pub(super) fn sum_groups(
        &mut self,
        fan: &[Corner],
        points: &[u32],
        shares: &[Share],
        directions: impl Fn(Corner) -> [Xyz<Scalar>; 2],
    ) -> &[Member] {
        let members = self.link(fan, points, shares);
        for seed in 0..members.len() {
            if members[seed].marks().is_leader() && members[seed].group == NONE {
                grow_group(members, seed);
            }
        }
        for place in 0..members.len() {
            let Member { share, group, .. } = members[place];
            if let Some(seed) = members.get_mut(group as usize) {
                add(&mut seed.sum, &share);
            }
        }
        let mut any_opposed = false;
        for place in 0..members.len() {
            if let Some(seed) = members.get(members[place].group as usize) {
                any_opposed |= Marks::of(&seed.sum).may_oppose();
                members[place].sum = seed.sum;
            }
        }
        if any_opposed && fan.len() <= MAX_PAIRWISE_FAN {
            for (member, &corner) in members.iter_mut().zip(fan) {
                member.directions = directions(corner).map(|direction| direction.to_array().map(|value| value.0));
            }
            part_opposites(members);
        }
        members
    }
}

fn grow_group(members: &mut [Member], seed: usize) {
    let orientation = members[seed].marks().orientation();
    (members[seed].group, members[seed].sum) = (seed as u32, [0.0; 4]);
    for way in 0..2 {
        let mut at = members[seed].across[way];
        while let Some(member) = members
            .get_mut(at as usize)
            .filter(|member| member.group == NONE && member.marks().orientation() == orientation)
        {
            member.group = seed as u32;
            at = member.across[way];
        }
    }
}

fn add(sum: &mut Share, share: &Share) {
    (0..3).for_each(|axis| sum[axis] += share[axis]);
    Marks::join(sum, share[3].to_bits());
}

/// A corner's sum leaves out the corners whose u or v direction is exactly opposite to its own.
fn part_opposites(members: &mut [Member]) {
    for place in 0..members.len() {
        let own = members[place];
        let opposes = |other: &Member| {
            let cosines = [0, 1]
                .map(|which| Xyz::<Scalar>::splat(own.directions[which]).dot(Xyz::splat(other.directions[which])).0);
            own.marks().is_leader() && cosines.iter().any(|&cosine| cosine <= -1.0)
        };
        let mut sum = [0.0; 4];
        members
            .iter()
            .filter(|other| other.group == own.group && !opposes(other))
            .for_each(|other| add(&mut sum, &other.share));
        members[place].sum = sum;
    }
}
