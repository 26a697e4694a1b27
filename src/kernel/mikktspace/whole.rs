//! The fans that are one group, which nearly all are, one in each lane.

use super::PointMesh;
use super::shares::{FOLLOWER, Leaning, MIRRORED, Point, Share, UPRIGHT, finished};
use crate::context::Shared;
use crate::kernel::access::Sink;
use crate::kernel::fans::{Bundles, SMALL_FAN, Verdict};
use crate::simd::{Aligned, Lanes, MAX_LANES, Vector, Xyz};

pub(super) const SEVERAL_GROUPS: Verdict = 1;
/// Some of its triangles have no direction.
pub(super) const IRREGULAR: Verdict = 2;
pub(super) const HAS_FOLLOWER: Verdict = 4;

#[derive(Clone, Copy)]
pub(super) enum Target<'a> {
    Corners(Sink<'a, 4>),
    Points(&'a Shared<'a, [f32; 4]>),
}

/// The points after and before a row of corners.
pub(super) type Neighbors = [[u32; MAX_LANES]; 2];

#[inline(always)]
pub(super) fn run<L: Lanes>(joined: PointMesh<'_>, bundles: &mut Bundles<'_>, target: Target<'_>) {
    let Aligned(neighbors) = &mut Aligned([[[0; MAX_LANES]; 2]; SMALL_FAN]);
    let Aligned(tangents) = &mut Aligned([[0.0f32; 4]; MAX_LANES]);
    while bundles.advance::<L>() {
        let (rows, points) = (bundles.current.rows(), &bundles.current.points);
        // In a loop of its own, the cache misses of a shuffled mesh overlap.
        for (corners, neighbors) in rows.iter().zip(neighbors.iter_mut()) {
            joined.neighbors::<L>(corners, neighbors);
        }
        let own = Point::<L>::gather(joined.records, points);
        let (mut sum, mut kinds, mut whole) =
            (Xyz::splat([0.0; 3]), L::zero(), is_one_strip::<L>(&neighbors[..rows.len()]));
        let mut leaning = None;
        for (corners, [nexts, previouses]) in rows.iter().zip(neighbors.iter()) {
            let (next, previous) = (Point::gather(joined.records, nexts), Point::gather(joined.records, previouses));
            let Share { along_u, along_v, weighted, kind } = Share::new(corners, &own, &next, &previous);
            let seed = match leaning {
                Some(seed) => seed,
                None => *leaning.insert(Leaning::new(along_u, along_v, own.normal)),
            };
            (sum, kinds, whole) = (sum + weighted, kinds | kind, whole & seed.holds(along_u, along_v));
        }
        let orientation = kinds & L::splat_bits(UPRIGHT | MIRRORED);
        let is_uniform = kinds.equal_bits(L::splat_bits(UPRIGHT)) | kinds.equal_bits(L::splat_bits(MIRRORED));
        let several = !(whole & is_uniform | orientation.equal_bits(L::zero())).bitmask() & ((1 << L::LANES) - 1);
        L::to_items(
            finished(sum, orientation, own.normal, &joined.options),
            #[inline(always)]
            |lane, tangent| tangent.store(&mut tangents[lane]),
        );
        match target {
            Target::Corners(output) => {
                for corners in rows {
                    for lane in 0..L::LANES {
                        output.set_item::<L>(corners[lane].slot(), L::Quad::load(&tangents[lane]));
                    }
                }
            }
            Target::Points(output) => {
                for lane in 0..L::LANES {
                    // SAFETY: the point is this job's.
                    unsafe { output.set(points[lane] as usize, tangents[lane]) };
                }
            }
        }
        bundles.mark(several, SEVERAL_GROUPS);
        bundles.mark(several & !kinds.equal_bits(orientation).bitmask(), IRREGULAR);
        bundles.mark(several & !(kinds & L::splat_bits(FOLLOWER)).equal_bits(L::zero()).bitmask(), HAS_FOLLOWER);
    }
}

/// Whether a fan's triangles join edge to edge in one ring or strip, with no edge that a third could claim.
#[inline(always)]
fn is_one_strip<L: Lanes>(rows: &[Neighbors]) -> L {
    let start = L::load(&rows[0][1]);
    let (visits_all, end) = walk(rows, start);
    let is_ring = visits_all & end.equal_bits(start);
    if is_ring.all() {
        return is_ring;
    }
    // A strip starts at an edge that no triangle ends at, and ends at one that none starts at.
    let mut start = start;
    for [_, previous] in rows {
        start = has_point(rows, 0, L::load(previous)).select(start, L::load(previous));
    }
    let (visits_all, end) = walk(rows, start);
    is_ring | has_point(rows, 1, end).select(L::zero(), visits_all)
}

#[inline(always)]
fn has_point<L: Lanes>(rows: &[Neighbors], which: usize, point: L) -> L {
    let mut found = L::zero();
    for row in rows {
        found = found | L::load(&row[which]).equal_bits(point);
    }
    found
}

/// Goes from the edge to `point` across as many triangles as there are. Returns whether that met each, and the last edge.
#[inline(always)]
fn walk<L: Lanes>(rows: &[Neighbors], mut point: L) -> (L, L) {
    let mut visited = L::zero();
    for _ in rows {
        let (mut bit, mut onward) = (L::zero(), point);
        for (row, [next, previous]) in rows.iter().enumerate() {
            let here = L::load(previous).equal_bits(point);
            (bit, onward) = (here.select(L::splat_bits(1 << row), bit), here.select(L::load(next), onward));
        }
        (visited, point) = (visited | bit, onward);
    }
    (visited.equal_bits(L::splat_bits((1 << rows.len()) - 1)), point)
}
