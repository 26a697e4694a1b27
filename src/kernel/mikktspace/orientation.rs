//! Which way up a triangle with no direction of its own lies: as the first group that reaches any of its corners.
//!
//! This is the one rule that depends on other fans, so it is settled first, at the fans that need it.

use super::PointMesh;
use super::groups::{Grouping, Member, NONE};
use super::shares::FOLLOWER;
use super::whole::{CLAIMS, HAS_FOLLOWER, IRREGULAR};
use crate::Result;
use crate::context::{List, Scratch};
use crate::kernel::fans::{Corner, Fans, Verdict, marked};

#[derive(Clone, Copy)]
struct FanCorner {
    corner: Corner,
    across: [u32; 2],
    kind: u32,
    grouped: bool,
}

pub(super) struct Settling<'a> {
    nodes: List<'a, FanCorner>,
    seeds: List<'a, (Corner, u32)>,
    orientations: &'a mut [u8],
}

impl<'a> Settling<'a> {
    pub(super) fn take(scratch: &mut Scratch<'a>, joined: PointMesh<'_>) -> Result<Self> {
        Ok(Self {
            nodes: scratch.list()?,
            seeds: scratch.list()?,
            orientations: scratch.take(joined.points.len() / 3)?,
        })
    }

    /// Marks as irregular each fan that was written as one group, but shares a triangle with a fan that would turn its
    /// followers the other way. Elsewhere it does not matter which group comes first.
    pub(super) fn recall_contested(&mut self, fans: Fans<'_>, verdicts: &mut [Verdict]) {
        if verdicts.iter().fold(0, |all, verdict| all | verdict) & CLAIMS != CLAIMS {
            return;
        }
        let claims = &mut *self.orientations;
        claims.fill(0);
        for point in marked(verdicts, CLAIMS) {
            fans.fan(point).iter().for_each(|corner| claims[corner.triangle()] |= verdicts[point] & CLAIMS);
        }
        for (point, verdict) in verdicts.iter_mut().enumerate().filter(|entry| *entry.1 & CLAIMS != 0) {
            if fans.fan(point).iter().any(|corner| claims[corner.triangle()] == CLAIMS) {
                *verdict |= IRREGULAR | HAS_FOLLOWER;
            }
        }
    }

    /// The orientation of each follower, by triangle, or nothing if no group reaches one. `points` are those that may
    /// have a follower.
    pub(super) fn settle(
        mut self,
        points: &mut dyn Iterator<Item = usize>,
        grouping: &mut Grouping<'_>,
    ) -> Result<&'a [u8]> {
        for point in points {
            let members = grouping.link(point);
            let base = self.nodes.len() as u32;
            if !members.iter().any(Member::leads) || members.iter().all(|member| member.kind() != FOLLOWER) {
                continue;
            }
            for member in members {
                if member.leads() {
                    self.seeds.push((member.corner, self.nodes.len() as u32))?;
                }
                let across = member.across.map(|place| if place == NONE { NONE } else { base + place });
                self.nodes.push(FanCorner { corner: member.corner, across, kind: member.kind(), grouped: false })?;
            }
        }
        let nodes = self.nodes.as_mut_slice();
        let seeds = self.seeds.as_mut_slice();
        if seeds.is_empty() {
            return Ok(&[]);
        }
        self.orientations.fill(0);
        seeds.sort_unstable();
        for &(_, seed) in seeds.iter() {
            let FanCorner { across, kind: orientation, grouped, .. } = nodes[seed as usize];
            nodes[seed as usize].grouped = true;
            for way in (0..2).filter(|_| !grouped) {
                let mut at = across[way];
                while let Some(node) = nodes.get_mut(at as usize).filter(|node| !node.grouped) {
                    let settled = &mut self.orientations[node.corner.triangle()];
                    if *settled == 0 {
                        *settled = if node.kind == FOLLOWER { orientation } else { node.kind } as u8;
                    }
                    if u32::from(*settled) != orientation {
                        break;
                    }
                    (node.grouped, at) = (true, node.across[way]);
                }
            }
        }
        Ok(self.orientations)
    }
}
