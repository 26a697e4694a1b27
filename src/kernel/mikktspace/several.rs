//! The small fans of several groups whose triangles all have a direction, one in each lane.
//!
//! A corner's group is a set of bits, one for each row of the bundle.

use super::shares::{Point, Share, finished, unit};
use super::whole::Neighbors;
use super::{CornerTangents, PointMesh};
use crate::Result;
use crate::kernel::fans::{Bundles, SMALL_FAN};
use crate::simd::{Aligned, Lanes, MAX_LANES, Vector, Xyz};

#[inline(always)]
pub(super) fn run<L: Lanes>(
    joined: PointMesh<'_>,
    bundles: &mut Bundles<'_>,
    by_corner: CornerTangents<'_>,
) -> Result<()> {
    let Aligned(neighbors) = &mut Aligned([[[0; MAX_LANES]; 2]; SMALL_FAN]);
    let zero = Xyz::<L>::splat([0.0; 3]);
    let mut shares = [Share { along_u: zero, along_v: zero, weighted: zero, kind: L::zero() }; SMALL_FAN];
    let mut tangents = [[[0.0f32; 4]; SMALL_FAN]; MAX_LANES];
    while bundles.advance::<L>() {
        let (rows, points) = (bundles.current.rows(), &bundles.current.points);
        let (own, shares) = (Point::<L>::gather(joined.records, points), &mut shares[..rows.len()]);
        for (corners, neighbors) in rows.iter().zip(neighbors.iter_mut()) {
            joined.neighbors::<L>(corners, neighbors);
        }
        for ((corners, [nexts, previouses]), share) in rows.iter().zip(neighbors.iter()).zip(shares.iter_mut()) {
            let (next, previous) = (Point::gather(joined.records, nexts), Point::gather(joined.records, previouses));
            *share = Share::new(corners, &own, &next, &previous);
            share.along_v = unit(unit(share.along_v).flattened(own.normal));
        }
        for (row, (share, group)) in shares.iter().zip(groups(&neighbors[..rows.len()], shares)).enumerate() {
            L::to_items(
                finished(sum(share, group, shares), share.kind, own.normal, &joined.options),
                #[inline(always)]
                |lane, tangent| tangent.store(&mut tangents[lane][row]),
            );
        }
        for lane in (0..L::LANES).filter(|&lane| lane == 0 || points[lane] != points[lane - 1]) {
            by_corner(points[lane] as usize, &tangents[lane][..rows.len()])?;
        }
    }
    Ok(())
}

#[inline(always)]
fn has<L: Lanes>(set: L, row: usize) -> L {
    (set & L::splat_bits(1 << row)).equal_bits(L::splat_bits(1 << row))
}

/// The nth edge out to a neighbour is paired with the nth edge back from it, and joins corners of one orientation.
#[inline(always)]
fn groups<L: Lanes>(rows: &[Neighbors], shares: &[Share<L>]) -> [L; SMALL_FAN] {
    let (mut groups, mut free) = ([L::zero(); SMALL_FAN], [L::splat_bits(!0); SMALL_FAN]);
    for (row, ([next, _], share)) in rows.iter().zip(shares).enumerate() {
        let (mut seeks, mut own) = (L::splat_bits(!0), L::splat_bits(1 << row));
        for (other, ([_, previous], theirs)) in rows.iter().zip(shares).enumerate() {
            let pairs = L::load(next).equal_bits(L::load(previous)) & seeks & free[other];
            (seeks, free[other]) = (seeks ^ pairs, free[other] ^ pairs);
            let joins = pairs & share.kind.equal_bits(theirs.kind);
            (own, groups[other]) =
                (own | joins & L::splat_bits(1 << other), groups[other] | joins & L::splat_bits(1 << row));
        }
        groups[row] = groups[row] | own;
    }
    for through in 0..rows.len() {
        let onward = groups[through];
        for group in &mut groups[..rows.len()] {
            *group = *group | has(*group, through) & onward;
        }
    }
    groups
}

/// A corner's sum leaves out the corners whose u or v direction is exactly opposite to its own.
#[inline(always)]
fn sum<L: Lanes>(own: &Share<L>, group: L, shares: &[Share<L>]) -> Xyz<L> {
    let (mut sum, barely) = (Xyz::splat([0.0; 3]), L::splat((-1.0f32).next_up()));
    for (row, other) in shares.iter().enumerate() {
        let opposes = own.along_u.dot(other.along_u).less(barely) | own.along_v.dot(other.along_v).less(barely);
        sum = sum + other.weighted.masked(opposes.select(L::zero(), has(group, row)));
    }
    sum
}
