//! The small fans of several groups whose triangles all have a direction, one in each lane.
//!
//! A corner's group is a set of bits, one for each row of the bundle.

use super::shares::{Share, finished, unit};
use super::whole::{IRREGULAR, Neighbors};
use super::{CornerTangents, PointMesh};
use crate::Result;
use crate::kernel::fans::{Bundles, SMALL_FAN, connect_rows, has_row};
use crate::simd::{Aligned, Lanes, MAX_LANES, Vector, Xyz};

#[inline(always)]
pub(super) fn run<L: Lanes>(
    joined: PointMesh<'_>,
    bundles: &mut Bundles<'_>,
    by_corner: CornerTangents<'_>,
) -> Result<()> {
    let Aligned(neighbors) = &mut Aligned([[[0; MAX_LANES]; 2]; SMALL_FAN]);
    let mut shares = [Share::<L>::none(); SMALL_FAN];
    let mut weighted = [Xyz::splat([0.0; 3]); SMALL_FAN];
    let mut tangents = [[[0.0f32; 4]; SMALL_FAN]; MAX_LANES];
    while bundles.advance::<L>(joined.fans) {
        let rows = bundles.current.rows();
        let points = &bundles.current.points;
        let own = joined.gather::<L>(points);
        let shares = &mut shares[..rows.len()];
        for (corners, neighbors) in rows.iter().zip(neighbors.iter_mut()) {
            joined.neighbors::<L>(corners, neighbors);
        }
        for ((corners, [nexts, previouses]), share) in rows.iter().zip(neighbors.iter()).zip(shares.iter_mut()) {
            let next = joined.gather(nexts);
            let previous = joined.gather(previouses);
            *share = Share::new(corners, &own, &next, &previous);
        }
        for (share, weighted) in shares.iter_mut().zip(&mut weighted) {
            (share.along_v, *weighted) = (unit(unit(share.along_v).flattened(own.normal)), share.weighted());
        }
        let groups = groups(&neighbors[..rows.len()], shares);
        let opposed = has_opposites(&groups, shares).bitmask();
        for (row, (share, &group)) in shares.iter().zip(&groups).enumerate() {
            let mut sum = Xyz::splat([0.0; 3]);
            for (other, weighted) in weighted[..rows.len()].iter().enumerate() {
                sum = sum + weighted.masked(has_row(group, other));
            }
            L::to_items(
                finished(sum, share.kind, own.normal, &joined.options),
                #[inline(always)]
                |lane, tangent| tangent.store(&mut tangents[lane][row]),
            );
        }
        for (lane, point) in bundles.current.distinct_points::<L>().filter(|(lane, _)| opposed >> lane & 1 == 0) {
            by_corner(point, &tangents[lane][..rows.len()])?;
        }
        bundles.mark(opposed, IRREGULAR);
    }
    Ok(())
}

/// The nth edge out to a neighbour is paired with the nth edge back from it, and joins corners of one orientation.
#[inline(always)]
fn groups<L: Lanes>(rows: &[Neighbors], shares: &[Share<L>]) -> [L; SMALL_FAN] {
    let mut groups = [L::zero(); SMALL_FAN];
    let mut free = [L::splat_bits(!0); SMALL_FAN];
    for (row, ([next, _], share)) in rows.iter().zip(shares).enumerate() {
        let mut seeks = L::splat_bits(!0);
        let mut own = L::splat_bits(1 << row);
        for (other, ([_, previous], theirs)) in rows.iter().zip(shares).enumerate() {
            let pairs = L::load(next).equal_bits(L::load(previous)) & seeks & free[other];
            (seeks, free[other]) = (seeks ^ pairs, free[other] ^ pairs);
            let joins = pairs & share.kind.equal_bits(theirs.kind);
            (own, groups[other]) =
                (own | joins & L::splat_bits(1 << other), groups[other] | joins & L::splat_bits(1 << row));
        }
        groups[row] = groups[row] | own;
    }
    connect_rows(&mut groups[..rows.len()]);
    groups
}

/// Whether two corners of a group have exactly opposite u or v directions. Such a fan is left to `groups`.
#[inline(always)]
fn has_opposites<L: Lanes>(groups: &[L; SMALL_FAN], shares: &[Share<L>]) -> L {
    let barely = L::splat((-1.0f32).next_up());
    let mut found = L::zero();
    for (row, own) in shares.iter().enumerate() {
        for (other, theirs) in shares[..row].iter().enumerate() {
            let opposes = own.along_u.dot(theirs.along_u).less(barely) | own.along_v.dot(theirs.along_v).less(barely);
            found = found | opposes & has_row(groups[row], other);
        }
    }
    found
}
