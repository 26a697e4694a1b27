//! The fans that are one group, which nearly all are, one in each lane.

use super::PointMesh;
use super::groups::NONE;
use super::shares::{COLLAPSED, FOLLOWER, Leaning, MIRRORED, Share, UPRIGHT, finished};
use crate::context::Shared;
use crate::kernel::fans::{Bundles, SMALL_FAN, Verdict};
use crate::simd::{Aligned, LARGE_BYTES, Lanes, MAX_LANES, Vector, Xyz, each, prefetch, scalar};

pub(super) const SEVERAL_GROUPS: Verdict = 1;
/// Some of its triangles have no direction, or opposite ones.
pub(super) const IRREGULAR: Verdict = 2;
pub(super) const HAS_FOLLOWER: Verdict = 4;
/// It has a follower, which its groups would make upright or mirrored. With one of these and no other bit, the fan was
/// written as if they had.
pub(super) const CLAIMS_UPRIGHT: Verdict = 8;
pub(super) const CLAIMS_MIRRORED: Verdict = 16;
pub(super) const CLAIMS: Verdict = CLAIMS_UPRIGHT | CLAIMS_MIRRORED;

/// The points after and before a row of corners.
pub(super) type Neighbors = [[u32; MAX_LANES]; 2];

#[inline(always)]
pub(super) fn run<L: Lanes>(joined: PointMesh<'_>, bundles: &mut Bundles<'_>, by_point: &Shared<'_, [f32; 4]>) {
    let Aligned(neighbors) = &mut Aligned([[[0; MAX_LANES]; 2]; SMALL_FAN]);
    let Aligned(tangents) = &mut Aligned([[0.0f32; 4]; MAX_LANES]);
    let mut shares = [Share::<L>::none(); SMALL_FAN];
    while bundles.advance::<L>(joined.fans) {
        let rows = bundles.current.rows();
        let points = &bundles.current.points;
        // In a loop of its own, the cache misses of a shuffled mesh overlap.
        for (corners, neighbors) in rows.iter().zip(neighbors.iter_mut()) {
            joined.neighbors::<L>(corners, neighbors);
        }
        if size_of_val(joined.records) > 2 * LARGE_BYTES {
            for [nexts, _] in &neighbors[..rows.len()] {
                (0..L::LANES)
                    .for_each(|lane| prefetch(joined.records.as_ptr().wrapping_add(scalar(&nexts[lane]) as usize)));
            }
        }
        let own = joined.gather::<L>(points);
        let shares = &mut shares[..rows.len()];
        let mut kinds = L::zero();
        for ((corners, [nexts, previouses]), share) in rows.iter().zip(neighbors.iter()).zip(shares.iter_mut()) {
            *share = Share::new(corners, &own, &joined.gather(nexts), &joined.gather(previouses));
            kinds = kinds | share.kind;
        }
        let mut sum = Xyz::splat([0.0; 3]);
        let mut whole = is_one_strip::<L>(&neighbors[..rows.len()]);
        let orientation = kinds & L::splat_bits(UPRIGHT | MIRRORED);
        let leaning = leaning(shares, kinds.equal_bits(orientation).all(), own.normal);
        for share in shares.iter() {
            let leans = leaning.holds(share.along_u, share.along_v) | share.kind.equal_bits(L::splat_bits(FOLLOWER));
            (sum, whole) = (sum + share.weighted(), whole & leans);
        }
        L::to_items(
            finished(sum, orientation, own.normal, &joined.options),
            #[inline(always)]
            |lane, tangent| tangent.store(&mut tangents[lane]),
        );
        for lane in 0..L::LANES {
            // SAFETY: the point is this job's.
            unsafe { by_point.set(points[lane] as usize, tangents[lane]) };
        }
        let [upright, mirrored, follower, collapsed] = each(
            #[inline(always)]
            |kind| {
                let bit = L::splat_bits([UPRIGHT, MIRRORED, FOLLOWER, COLLAPSED][kind]);
                (kinds & bit).equal_bits(bit).bitmask()
            },
        );
        let several = (upright | mirrored) & (!whole.bitmask() | upright & mirrored | collapsed);
        bundles.mark(several, SEVERAL_GROUPS);
        if follower | collapsed != 0 {
            bundles.mark(several & (follower | collapsed), IRREGULAR);
            bundles.mark(several & follower, HAS_FOLLOWER);
            bundles.mark(follower & upright, CLAIMS_UPRIGHT);
            bundles.mark(follower & mirrored, CLAIMS_MIRRORED);
        }
    }
}

/// The way that one of each fan's leading corners leans.
#[inline(always)]
fn leaning<L: Lanes>(shares: &[Share<L>], all_lead: bool, normal: Xyz<L>) -> Leaning<L> {
    let mut along_u = shares[0].along_u;
    let mut along_v = shares[0].along_v;
    for share in shares.iter().filter(|_| !all_lead) {
        let follows = share.kind.equal_bits(L::splat_bits(FOLLOWER));
        (along_u, along_v) = (share.along_u.replaced(follows, along_u), share.along_v.replaced(follows, along_v));
    }
    Leaning::new(along_u, along_v, normal)
}

/// Whether a fan's triangles join edge to edge in one ring or strip, with no edge that a third could claim.
///
/// It walks across as many triangles as there are. If it never comes to an edge twice, it has met each of them.
#[inline(always)]
fn is_one_strip<L: Lanes>(rows: &[Neighbors]) -> L {
    let mut start = L::load(&rows[0][1]);
    let mut end = step(rows, start);
    let mut is_early = L::zero();
    for _ in 1..rows.len() {
        (is_early, end) = (is_early | end.equal_bits(start), step(rows, end));
    }
    let is_ring = is_early.select(L::zero(), end.equal_bits(start));
    if is_ring.all() {
        return is_ring;
    }
    // A strip starts at an edge that no triangle ends at, and ends at one that none starts at.
    for [_, previous] in rows {
        start = has_point(rows, 0, L::load(previous)).select(start, L::load(previous));
    }
    for _ in rows {
        start = step(rows, start);
    }
    is_ring | (has_point(rows, 1, start) | start.equal_bits(L::splat_bits(NONE))) ^ L::splat_bits(!0)
}

#[inline(always)]
fn has_point<L: Lanes>(rows: &[Neighbors], which: usize, point: L) -> L {
    let mut found = L::zero();
    for row in rows {
        found = found | L::load(&row[which]).equal_bits(point);
    }
    found
}

/// Goes from the edge to `point` across a triangle to its other edge, or to [`NONE`] if none starts there.
#[inline(always)]
fn step<L: Lanes>(rows: &[Neighbors], point: L) -> L {
    let mut onward = L::splat_bits(NONE);
    for [next, previous] in rows {
        onward = L::load(previous).equal_bits(point).select(L::load(next), onward);
    }
    onward
}
