//! Creased normals of ordinary small fans, one in each lane.

use super::{CANCELLED, Crease, FACING_AWAY, OPPOSED};
use crate::kernel::fans::{Corner, SMALL_FAN, connect_rows, has_row};
use crate::simd::{Lanes, MAX_LANES, Vector, Xyz, each, scalar};

/// The faces of a bundle.
pub(in crate::kernel) struct Rows<'a, L> {
    crease: Crease<'a>,
    normals: [Xyz<L>; SMALL_FAN],
    /// Each normal times its weight.
    shares: [Xyz<L>; SMALL_FAN],
    /// Of all its faces together.
    weight: L,
    /// Masks of the fans with two faces back to back, and with a face that has no area.
    is_opposed: L,
    lacks_area: L,
}

impl<'a, L: Lanes> Rows<'a, L> {
    #[inline(always)]
    pub(in crate::kernel) fn new(crease: Crease<'a>) -> Self {
        let zeros = [Xyz::splat([0.0; 3]); SMALL_FAN];
        Self { crease, normals: zeros, shares: zeros, weight: L::zero(), is_opposed: L::zero(), lacks_area: L::zero() }
    }

    /// Takes a bundle. Returns the sum of each fan's faces, and a mask of the fans where every corner has that normal.
    #[inline(always)]
    pub(in crate::kernel) fn load(&mut self, rows: &[[Corner; MAX_LANES]]) -> (Xyz<L>, L) {
        self.weight = L::zero();
        let mut sum = Xyz::splat([0.0; 3]);
        for ((corners, normal), share) in rows.iter().zip(&mut self.normals).zip(&mut self.shares) {
            let [own, weights] = each(
                #[inline(always)]
                |half| {
                    L::from_items(
                        // SAFETY: every triangle has a record.
                        #[inline(always)]
                        |lane| unsafe {
                            L::Quad::load(&self.crease.faces.0.get_unchecked(scalar(&corners[lane]).triangle())[half])
                        },
                    )
                },
            );
            let side = L::load(corners) & L::splat_bits(3);
            let later = side.equal_bits(L::splat_bits(1)).select(weights[1], weights[2]);
            *normal = Xyz::of(own);
            let weight = side.equal_bits(L::zero()).select(weights[0], later);
            *share = *normal * weight;
            self.weight = self.weight + weight;
            sum = sum + *share;
        }
        let normals = &self.normals[..rows.len()];
        let mut shortest = L::splat(2.0);
        let mut least = L::splat(2.0);
        for (row, normal) in normals.iter().enumerate() {
            shortest = normal.dot(*normal).min(shortest);
            for other in &normals[..row] {
                least = normal.dot(*other).min(least);
            }
        }
        self.is_opposed = least.less(L::splat(OPPOSED));
        self.lacks_area = shortest.equal(L::zero());
        let whole = sum.normalized();
        let mut is_split = self.is_opposed | self.lacks_area | whole.is_zero();
        if self.crease.least_cosine < 0.0 {
            for normal in normals {
                is_split = is_split | whole.dot(*normal).less(L::splat(FACING_AWAY));
            }
        }
        (whole, is_split.select(L::zero(), L::splat(self.crease.least_cosine).less(least.min(shortest))))
    }

    /// Takes a bundle, and hands out each row's number and normals. Returns a bit for each fan whose normals cannot
    /// be used, and which is left to [`AnyFan`](super::AnyFan).
    #[inline(always)]
    pub(in crate::kernel) fn split(
        &mut self,
        rows: &[[Corner; MAX_LANES]],
        mut output: impl FnMut(usize, Xyz<L>),
    ) -> u32 {
        self.load(rows);
        let sides = (self.crease.has_sides && self.is_opposed.bitmask() != 0).then(
            #[inline(always)]
            || self.sides(rows),
        );
        let least_cosine = L::splat(self.crease.least_cosine);
        let normals = &self.normals[..rows.len()];
        let mut odd = self.lacks_area;
        for (row, &own) in normals.iter().enumerate() {
            let mut sum = Xyz::splat([0.0; 3]);
            for (other, (theirs, share)) in normals.iter().zip(&self.shares).enumerate() {
                let mut counts = least_cosine.less(own.dot(*theirs));
                if let Some(sides) = &sides {
                    counts = counts & has_row(sides[row], other);
                }
                sum = sum + share.masked(counts);
            }
            let normal = sum.normalized();
            if self.crease.least_cosine < 0.0 {
                let has_cancelled = normal.dot(sum).less(self.weight * L::splat(CANCELLED));
                odd = odd | normal.dot(own).less(L::splat(FACING_AWAY)) | has_cancelled;
            }
            // At an angle so small that a face fails its own test, a corner keeps its face's normal.
            output(row, normal.replaced(normal.is_zero(), own));
        }
        if self.crease.has_sides { odd.bitmask() } else { 0 }
    }

    /// For each row, a bit for each row on its side. Two faces on an edge join when each is the other's straightest way on.
    #[inline(always)]
    fn sides(&self, rows: &[[Corner; MAX_LANES]]) -> [L; SMALL_FAN] {
        let mut ends = [[Xyz::splat([0.0; 3]); 2]; SMALL_FAN];
        for (corners, ends) in rows.iter().zip(&mut ends) {
            for (step, end) in (1..).zip(ends) {
                let mut vertices = [0; MAX_LANES];
                for (vertex, corner) in vertices.iter_mut().zip(&corners[..L::LANES]) {
                    *vertex = self.crease.mesh.vertex_at(corner.slot_after(step)) as u32;
                }
                *end = Xyz::of(self.crease.positions.gather::<L>(&vertices));
            }
        }
        let mut sides = [L::zero(); SMALL_FAN];
        let mut best = [[L::splat(OPPOSED); 2]; SMALL_FAN];
        for is_best_known in [false, true] {
            for outward in 0..rows.len() {
                for inward in 0..rows.len() {
                    let cosine = self.normals[outward].dot(self.normals[inward]);
                    let cosine = ends[outward][0].equal(ends[inward][1]).select(cosine, L::splat(-1.0));
                    if is_best_known {
                        let joins = best[outward][0].max(best[inward][1]).at_most(cosine);
                        sides[outward] = sides[outward] | joins & L::splat_bits(1 << inward);
                        sides[inward] = sides[inward] | joins & L::splat_bits(1 << outward);
                    } else {
                        best[outward][0] = best[outward][0].max(cosine);
                        best[inward][1] = best[inward][1].max(cosine);
                    }
                }
            }
        }
        for (row, side) in sides[..rows.len()].iter_mut().enumerate() {
            *side = self.is_opposed.select(*side | L::splat_bits(1 << row), L::splat_bits(!0));
        }
        connect_rows(&mut sides[..rows.len()]);
        sides
    }
}
