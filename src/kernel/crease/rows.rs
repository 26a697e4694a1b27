//! Creased normals of ordinary small fans, one in each lane.

use super::{Crease, FACING_AWAY, OPPOSED};
use crate::kernel::fans::{Corner, SMALL_FAN};
use crate::simd::{Lanes, MAX_LANES, Vector, Xyz, each, scalar};

/// The faces of a bundle.
pub(in crate::kernel) struct Rows<'a, L> {
    crease: Crease<'a>,
    len: usize,
    normals: [Xyz<L>; SMALL_FAN],
    /// Each normal times its weight.
    shares: [Xyz<L>; SMALL_FAN],
    /// A mask of the fans that are left to [`AnyFan`](super::AnyFan).
    odd: L,
}

impl<'a, L: Lanes> Rows<'a, L> {
    #[inline(always)]
    pub(in crate::kernel) fn new(crease: Crease<'a>) -> Self {
        let zeros = [Xyz::splat([0.0; 3]); SMALL_FAN];
        Self { crease, len: 0, normals: zeros, shares: zeros, odd: L::zero() }
    }

    /// Takes a bundle. Returns the sum of each fan's faces, and a mask of the fans where every corner has that normal.
    #[inline(always)]
    pub(in crate::kernel) fn load(&mut self, rows: &[[Corner; MAX_LANES]]) -> (Xyz<L>, L) {
        self.len = rows.len();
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
            *share = *normal * side.equal_bits(L::zero()).select(weights[0], later);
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
        self.odd = least.less(L::splat(OPPOSED)) | shortest.equal(L::zero());
        let whole = sum.normalized();
        let mut is_split = self.odd | whole.is_zero();
        if self.crease.least_cosine < 0.0 {
            for normal in normals {
                is_split = is_split | whole.dot(*normal).less(L::splat(FACING_AWAY));
            }
        }
        (whole, is_split.select(L::zero(), L::splat(self.crease.least_cosine).less(least.min(shortest))))
    }

    /// The normals of one row's corners.
    #[inline(always)]
    pub(in crate::kernel) fn normal(&mut self, row: usize) -> Xyz<L> {
        let own = self.normals[row];
        let least_cosine = L::splat(self.crease.least_cosine);
        let mut sum = Xyz::splat([0.0; 3]);
        for (other, share) in self.normals[..self.len].iter().zip(&self.shares) {
            sum = sum + share.masked(least_cosine.less(own.dot(*other)));
        }
        let normal = sum.normalized();
        self.odd = self.odd | normal.dot(own).less(L::splat(FACING_AWAY));
        // At an angle so small that a face fails its own test, a corner keeps its face's normal.
        normal.replaced(normal.is_zero(), own)
    }

    /// A bit for each fan whose normals so far cannot be used.
    #[inline(always)]
    pub(in crate::kernel) fn odd_fans(&self) -> u32 {
        if self.crease.has_sides { self.odd.bitmask() } else { 0 }
    }
}
