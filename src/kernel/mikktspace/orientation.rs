//! Which way up a triangle with no direction of its own lies: as the first group that reaches any of its corners.
//!
//! This is the one rule that depends on other fans, so it is settled first, on one thread, at the fans that need it.

use super::groups::{Grouping, NONE};
use super::shares::{Marks, Share};
use crate::Result;
use crate::context::Scratch;
use crate::kernel::fans::{Corner, Fans};

#[derive(Clone, Copy)]
struct Node {
    corner: Corner,
    across: [u32; 2],
    grouped: bool,
}

pub(super) fn settle(
    scratch: &mut Scratch<'_>,
    fans: Fans<'_>,
    points: &[u32],
    shares: &mut [Share],
    grouping: &mut Grouping<'_>,
) -> Result<()> {
    let (mut nodes, mut seeds) = (scratch.list::<Node>()?, scratch.list::<(Corner, usize)>()?);
    let contested = scratch.take::<u8>(fans.point_count())?;
    contested.fill(0);
    for (share, &point) in shares.iter().zip(points) {
        if Marks::of(share).is_follower() {
            contested[point as usize] = 1;
        }
    }
    for (fan, _) in fans.iter().zip(contested).filter(|(_, contested)| **contested != 0) {
        if !fan.iter().any(|corner| Marks::of(&shares[corner.slot()]).is_leader()) {
            continue;
        }
        let base = nodes.len() as u32;
        for (member, &corner) in grouping.link(fan, points, shares).iter().zip(fan) {
            if member.marks().is_leader() {
                seeds.push((corner, nodes.len()))?;
            }
            nodes.push(Node {
                corner,
                across: member.across.map(|place| if place == NONE { NONE } else { base + place }),
                grouped: false,
            })?;
        }
    }

    let (nodes, seeds) = (nodes.as_mut_slice(), seeds.as_mut_slice());
    seeds.sort_unstable();
    for &(corner, seed) in seeds.iter() {
        if std::mem::replace(&mut nodes[seed].grouped, true) {
            continue;
        }
        let orientation = Marks::of(&shares[corner.slot()]).orientation();
        for way in 0..2 {
            let mut at = nodes[seed].across[way];
            while let Some(node) = nodes.get_mut(at as usize).filter(|node| !node.grouped) {
                let triangle = &mut shares[node.corner.triangle() * 3..][..3];
                match Marks::of(&triangle[0]).orientation() {
                    0 => triangle.iter_mut().for_each(|share| Marks::join(share, orientation)),
                    other if other != orientation => break,
                    _ => {}
                }
                node.grouped = true;
                at = node.across[way];
            }
        }
    }
    Ok(())
}
