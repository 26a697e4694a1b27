//! What a corner adds to its group's tangent, for a vector of corners at a time.
//!
//! The arc cosine of a thin corner magnifies every rounding before it, so those steps round as the reference's do.

use std::f32::consts::{FRAC_PI_2, PI};

use crate::kernel::TangentOptions;
use crate::kernel::fans::Corner;
use crate::kernel::tangent_options::usable_tangent;
use crate::simd::{Lanes, MAX_LANES, Xyz};

// What kind of triangle a corner has, as bits that can be joined over a fan. The first two have a direction, and lead.
pub(super) const UPRIGHT: u32 = 1;
pub(super) const MIRRORED: u32 = 2;
/// The texture coordinates give no direction, so the triangle joins whichever group reaches it first.
pub(super) const FOLLOWER: u32 = 4;
/// Two positions are equal.
pub(super) const COLLAPSED: u32 = 8;

#[derive(Clone, Copy)]
pub(super) struct Point<L> {
    pub position: Xyz<L>,
    pub normal: Xyz<L>,
    pub u: L,
    pub v: L,
}

impl<L: Lanes> Point<L> {
    /// The edge to another point: in space, along u and along v.
    #[inline(always)]
    fn edge_to(&self, other: &Self) -> (Xyz<L>, L, L) {
        (other.position - self.position, other.u - self.u, other.v - self.v)
    }
}

#[derive(Clone, Copy)]
pub(super) struct Share<L> {
    /// The unit u direction, square to the normal; zero unless it leads.
    pub along_u: Xyz<L>,
    /// Of any length, and reversed in a mirrored triangle, since it is only compared within a group.
    pub along_v: Xyz<L>,
    /// Of the corner's angle; zero unless it leads.
    cosine: L,
    pub kind: L,
}

impl<L: Lanes> Share<L> {
    #[inline(always)]
    pub(super) fn new(corners: &[Corner; MAX_LANES], own: &Point<L>, next: &Point<L>, previous: &Point<L>) -> Self {
        let to_next = own.edge_to(next);
        let to_previous = own.edge_to(previous);
        let across = next.edge_to(previous);
        // These pairs round as the two edges from the triangle's first corner do.
        let side = L::load(corners) & L::splat_bits(3);
        let (first, first_u, first_v) = chosen(side.equal_bits(L::splat_bits(1)), to_previous, to_next);
        let (second, second_u, second_v) = chosen(side.equal_bits(L::zero()), to_previous, across);
        let area = first_u * second_v - first_v * second_u;
        let along_u = first * second_v - second * first_v;
        let along_v = second * first_u - first * second_u;

        let collapsed = own.position.equal(next.position)
            | next.position.equal(previous.position)
            | previous.position.equal(own.position);
        let has_directions = L::zero().less(along_u.dot(along_u)) & L::zero().less(along_v.dot(along_v));
        let leads = collapsed.select(L::zero(), L::splat(f32::MIN_POSITIVE).less(area.abs()) & has_directions);
        let orientation = L::zero().less(area).select(L::splat_bits(UPRIGHT), L::splat_bits(MIRRORED));
        let kind = leads.select(orientation, collapsed.select(L::splat_bits(COLLAPSED), L::splat_bits(FOLLOWER)));

        let along_u = unit((unit(along_u) * (L::splat(1.0) | area & L::splat(-0.0))).flattened(own.normal));
        let cosine = unit(to_previous.0.flattened(own.normal)).dot(unit(to_next.0.flattened(own.normal)));
        Self { along_u: along_u.masked(leads), along_v, cosine: cosine & leads, kind }
    }

    #[inline(always)]
    pub(super) fn none() -> Self {
        Self { along_u: Xyz::splat([0.0; 3]), along_v: Xyz::splat([0.0; 3]), cosine: L::zero(), kind: L::zero() }
    }

    /// What it adds. This is one long chain of steps, so in a loop of its own several rows overlap.
    #[inline(always)]
    pub(super) fn weighted(&self) -> Xyz<L> {
        self.along_u * arc_cosine(self.cosine)
    }
}

/// Formula 4.4.46 of Abramowitz and Stegun, which is good to f32's own precision.
#[inline(always)]
fn arc_cosine<L: Lanes>(cosine: L) -> L {
    const TERMS: [f32; 7] = [0.00667009, -0.017088126, 0.03089188, -0.050174303, 0.08897899, -0.2145988, FRAC_PI_2];
    let magnitude = cosine.abs().min(L::splat(1.0));
    let mut polynomial = L::splat(-0.0012624911);
    for term in TERMS {
        polynomial = polynomial * magnitude + L::splat(term);
    }
    let acute = polynomial * (L::splat(1.0) - magnitude).sqrt();
    cosine.less(L::zero()).select(L::splat(PI) - acute, acute)
}

#[inline(always)]
fn chosen<L: Lanes>(mask: L, yes: (Xyz<L>, L, L), no: (Xyz<L>, L, L)) -> (Xyz<L>, L, L) {
    (no.0.replaced(mask, yes.0), mask.select(yes.1, no.1), mask.select(yes.2, no.2))
}

#[inline(always)]
pub(super) fn unit<L: Lanes>(vector: Xyz<L>) -> Xyz<L> {
    // The floor leaves a zero vector zero.
    vector * (L::splat(1.0) / vector.dot(vector).sqrt().max(L::splat(f32::MIN_POSITIVE)))
}

/// Corners with exactly opposite u or v directions are kept apart. No two that lean the way of one seed are opposite.
#[derive(Clone, Copy)]
pub(super) struct Leaning<L> {
    along_u: Xyz<L>,
    along_v: Xyz<L>,
}

impl<L: Lanes> Leaning<L> {
    #[inline(always)]
    pub(super) fn new(along_u: Xyz<L>, along_v: Xyz<L>, normal: Xyz<L>) -> Self {
        // Flattening one side of a dot product is as good as flattening the other. A long normal magnifies rounding.
        Self { along_u, along_v: unit(along_v).flattened(normal).masked(normal.dot(normal).less(L::splat(4.0))) }
    }

    #[inline(always)]
    pub(super) fn holds(&self, along_u: Xyz<L>, along_v: Xyz<L>) -> L {
        let reach = along_v.dot(self.along_v);
        // Where its square underflowed, a direction is not unit length, and two need not be opposite to give -1.
        L::splat(0.01).less(along_u.dot(self.along_u))
            & along_u.dot(along_u).less(L::splat(1.0 + 1e-5))
            & along_v.dot(along_v).rough_mul_add(L::splat(1e-4), L::splat(1e-36)).less(reach * reach.abs())
    }
}

/// The tangent of a group of this orientation. Without one, the corners are in no group.
#[inline(always)]
pub(super) fn finished<L: Lanes>(sum: Xyz<L>, orientation: L, normal: Xyz<L>, options: &TangentOptions) -> [L; 4] {
    let upright = orientation.equal_bits(L::splat_bits(UPRIGHT));
    let sign = L::splat(options.upright_sign());
    let mut direction = sum.normalized().replaced(orientation.equal_bits(L::zero()), Xyz::splat([1.0, 0.0, 0.0]));
    if options.never_zero {
        direction = usable_tangent(direction, normal);
    }
    direction.with_w(upright.select(sign, sign.negated()))
}
