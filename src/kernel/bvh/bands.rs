//! Cutting a batch into packets, for as long as those pay.
//!
//! Rays that come row by row are taken four rows at a time, so that a packet is a tile and not a strip. How rays are
//! grouped changes no result.

use std::ops::Range;

use glam::Vec3;

use super::packet::{Packet, RUN, RUNS, Usage};
use super::streams::{HitWriter, RayReader};
use super::tree::View;
use crate::simd::{Lanes, each};

/// Packets pay while each box that they test is met by this many rays, on average.
const RAYS_A_BOX: usize = 2;

/// That is judged after this many boxes.
const TRIAL: usize = 256;

const LONGEST_ROW: usize = 1 << 13;

/// Whether the first rays share their origin, and point about the same way.
pub(super) fn are_coherent(rays: &RayReader<'_>, range: &Range<usize>) -> bool {
    let direction = |ray: usize| Vec3::from(rays.direction.item(range.start + ray));
    let is_near = |ray: usize| direction(ray).distance_squared(direction(0)) < 0.1 * direction(0).length_squared();
    let shares_origin = |ray: usize| rays.origin.item(range.start + ray) == rays.origin.item(range.start);
    range.len() >= RUNS * RUN && (1..4).all(|ray| shares_origin(ray) && is_near(ray))
}

/// After how many rays the direction comes back beside the first one's; a run if it does not.
fn row_length(rays: &RayReader<'_>, range: &Range<usize>) -> usize {
    let first = Vec3::from(rays.direction.item(range.start));
    let gap = |ray: usize| Vec3::from(rays.direction.item(range.start + ray)).distance_squared(first);
    let near = 6.0 * gap(1);
    let mut lengths = RUN..(range.len() / RUNS).min(LONGEST_ROW) + 1;
    let nearest = |start: usize| (start..start + 5).min_by(|&a, &b| gap(a).total_cmp(&gap(b)));
    lengths.find(|&length| gap(length) <= near).and_then(nearest).unwrap_or(RUN)
}

/// Casts rays from the start of `range` in packets until those do not pay, and gives the first that it did not cast.
#[inline(always)]
pub(super) fn cast_in_packets<L: Lanes>(
    tree: View<'_>,
    rays: &RayReader<'_>,
    hits: &HitWriter<'_>,
    mut range: Range<usize>,
) -> usize {
    let mut packet = Packet::new();
    let mut row = row_length(rays, &range);
    while range.len() >= RUNS * RUN {
        if range.len() < RUNS * row {
            row = RUN;
        }
        for column in (0..row).step_by(RUN) {
            // The last tile of a band steps back over rays that were cast already.
            let firsts = each(|run| range.start + run * row + column.min(row - RUN));
            packet.cast::<L>(tree, rays, firsts);
            packet.write::<L>(hits, firsts);
        }
        range.start += RUNS * row;
        if packet.usage.boxes >= TRIAL {
            let Usage { boxes, rays } = std::mem::take(&mut packet.usage);
            if rays < RAYS_A_BOX * boxes {
                break;
            }
        }
    }
    range.start
}
