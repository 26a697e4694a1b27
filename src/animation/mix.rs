//! Mixing two poses, with a joint in each lane.
//!
//! Spherical interpolation needs no trigonometry: sin(t a) / sin(a) is a power series in cos(a) - 1 (Eberly 2011, "A fast
//! and accurate algorithm for computing SLERP").

use super::layer::Layer;
use super::pose::{LocalPose, ROTATION, Row, SCALE, TRANSLATION, WIDTH};
use crate::simd::{Vector, Xyz, each};

/// Enough terms for rotations that are half a turn apart.
pub(super) const MAX_TERMS: usize = 20;

/// Term i is the one before times (cos(a) - 1) (t² u - v).
const SERIES: [[f32; 2]; MAX_TERMS] = {
    let mut series = [[0.0; 2]; MAX_TERMS];
    let mut at = 0;
    while at < MAX_TERMS {
        let i = (at + 1) as f32;
        series[at] = [1.0 / (i * (2.0 * i + 1.0)), i / (2.0 * i + 1.0)];
        at += 1;
    }
    series
};

/// How many terms reach f32's precision, for unit quaternions whose dot product is at least this and not negative.
pub(super) fn terms_for(cosine: f32) -> usize {
    let ratio = (1.0 - cosine) / 2.0;
    std::iter::successors(Some(ratio), |size| Some(size * ratio))
        .take(MAX_TERMS)
        .take_while(|&size| size > 6e-8)
        .count()
}

#[inline(always)]
fn dot<V: Vector>(a: [V; 4], b: [V; 4]) -> V {
    (a[0] * b[0] + a[1] * b[1]) + (a[2] * b[2] + a[3] * b[3])
}

#[inline(always)]
fn scaled<V: Vector>(rotation: [V; 4], factor: V) -> [V; 4] {
    [rotation[0] * factor, rotation[1] * factor, rotation[2] * factor, rotation[3] * factor]
}

/// The identity, for a quaternion with no length.
#[inline(always)]
fn unit<V: Vector>(rotation: [V; 4]) -> [V; 4] {
    let squared = dot(rotation, rotation);
    let has_length = V::splat(1e-30).less(squared);
    let [x, y, z, w] = scaled(rotation, (V::splat(1.0) / squared.sqrt()) & has_length);
    [x, y, z, has_length.select(w, V::splat(1.0))]
}

/// Whichever of a rotation's two quaternions is nearer to `near`.
#[inline(always)]
fn beside<V: Vector>(rotation: [V; 4], near: [V; 4]) -> [V; 4] {
    let sign = dot(rotation, near) & V::splat(-0.0);
    [rotation[0] ^ sign, rotation[1] ^ sign, rotation[2] ^ sign, rotation[3] ^ sign]
}

#[inline(always)]
pub(super) fn lerp<V: Vector, const N: usize>(from: [V; N], to: [V; N], t: V) -> [V; N] {
    each(
        #[inline(always)]
        |at| from[at] + (to[at] - from[at]) * t,
    )
}

/// As [`lerp`], but exact where `t` is 1.
#[inline(always)]
fn between<V: Vector, const N: usize>(from: [V; N], to: [V; N], t: V) -> [V; N] {
    each(
        #[inline(always)]
        |at| t.equal(V::splat(1.0)).select(to[at], from[at] + (to[at] - from[at]) * t),
    )
}

/// Between unit quaternions whose dot product is not negative.
#[inline(always)]
pub(super) fn slerp<V: Vector>(from: [V; 4], to: [V; 4], t: V, terms: usize) -> [V; 4] {
    let one = V::splat(1.0);
    let gap = dot(from, to) - one;
    let mut shares = [one - t, t];
    let squares = [shares[0] * shares[0], t * t];
    let mut sums = [one; 2];
    for &[u, v] in SERIES[..terms].iter().rev() {
        for (sum, square) in sums.iter_mut().zip(squares) {
            *sum = one + (square * V::splat(u) - V::splat(v)) * gap * *sum;
        }
    }
    shares = [shares[0] * sums[0], shares[1] * sums[1]];
    each(
        #[inline(always)]
        |at| from[at] * shares[0] + to[at] * shares[1],
    )
}

/// The rotation by `b` and then by `a`.
#[inline(always)]
fn product<V: Vector>(a: [V; 4], b: [V; 4]) -> [V; 4] {
    let [left, right] = [Xyz::of(a), Xyz::of(b)];
    (right * a[3] + left * b[3] + left.cross(right)).with_w(a[3] * b[3] - left.dot(right))
}

impl Layer<'_> {
    /// Its weight for each joint of a block.
    #[inline(always)]
    fn weights<V: Vector>(&self, block: usize) -> V {
        let Some(mask) = self.mask else { return V::splat(self.weight) };
        let mut row = Row([0.0; WIDTH]);
        row.0.iter_mut().zip(&mask[block * WIDTH..]).for_each(|(to, factor)| *to = factor * self.weight);
        row.get()
    }
}

/// The weights that have gone into an average so far.
pub(super) struct Totals<'a> {
    pub joints: &'a mut [Row],
    pub morphs: f32,
}

impl LocalPose {
    /// Takes another pose into a weighted average. The rotations are left short of unit length.
    #[inline(always)]
    pub(super) fn average<V: Vector>(&mut self, other: &Self, layer: &Layer<'_>, totals: &mut Totals<'_>) {
        for (block, total) in totals.joints.iter_mut().enumerate() {
            let weight = layer.weights::<V>(block);
            total.set(total.get::<V>() + weight);
            let share = (weight / total.get()) & V::zero().less(weight);
            self.move_toward(other, block, share);
            let own = self.lanes::<V, 4>(ROTATION.start, block);
            self.set_lanes(ROTATION.start, block, between(own, beside(other.lanes(ROTATION.start, block), own), share));
        }
        totals.morphs += layer.weight;
        self.move_morphs_toward(other, layer.weight / totals.morphs);
    }

    #[inline(always)]
    pub(super) fn normalize<V: Vector>(&mut self) {
        for block in 0..self.blocks() {
            self.set_lanes(ROTATION.start, block, unit(self.lanes::<V, 4>(ROTATION.start, block)));
        }
    }

    #[inline(always)]
    pub(super) fn override_with<V: Vector>(&mut self, other: &Self, layer: &Layer<'_>) {
        for block in 0..self.blocks() {
            let share = layer.weights::<V>(block).min(V::splat(1.0));
            self.move_toward(other, block, share);
            let own = self.lanes::<V, 4>(ROTATION.start, block);
            let turned = slerp(own, beside(other.lanes(ROTATION.start, block), own), share, MAX_TERMS);
            self.set_lanes(ROTATION.start, block, turned);
        }
        self.move_morphs_toward(other, layer.weight.min(1.0));
    }

    /// Adds how far `other` is from `origin`. A rotation is added in the joint's own space, and a scale as a factor.
    #[inline(always)]
    pub(super) fn add<V: Vector>(&mut self, other: &Self, origin: &Self, layer: &Layer<'_>) {
        let one = V::splat(1.0);
        for block in 0..self.blocks() {
            let weight = layer.weights::<V>(block);
            let offset = Xyz::of(other.lanes::<V, 3>(TRANSLATION.start, block))
                - Xyz::of(origin.lanes::<V, 3>(TRANSLATION.start, block));
            let moved = Xyz::of(self.lanes::<V, 3>(TRANSLATION.start, block)) + offset * weight;
            self.set_lanes(TRANSLATION.start, block, moved.to_array());

            let identity = [V::zero(), V::zero(), V::zero(), one];
            let [x, y, z, w] = origin.lanes::<V, 4>(ROTATION.start, block);
            let turn = product([x.negated(), y.negated(), z.negated(), w], other.lanes(ROTATION.start, block));
            let turn = slerp(identity, beside(turn, identity), weight, MAX_TERMS);
            self.set_lanes(ROTATION.start, block, unit(product(self.lanes(ROTATION.start, block), turn)));

            for plane in SCALE {
                let [[own], [to], [from]] =
                    [self.lanes::<V, 1>(plane, block), other.lanes(plane, block), origin.lanes(plane, block)];
                let factor = from.equal(V::zero()).select(one, to / from);
                self.set_lanes(plane, block, [own * (one + (factor - one) * weight)]);
            }
        }
        for ((own, to), from) in self.morph_weights.iter_mut().zip(&other.morph_weights).zip(&origin.morph_weights) {
            *own += (to - from) * layer.weight;
        }
    }

    /// Moves a block's translations and scales.
    #[inline(always)]
    fn move_toward<V: Vector>(&mut self, other: &Self, block: usize, share: V) {
        for first in [TRANSLATION.start, SCALE.start] {
            self.set_lanes(first, block, between::<V, 3>(self.lanes(first, block), other.lanes(first, block), share));
        }
    }

    #[inline(always)]
    fn move_morphs_toward(&mut self, other: &Self, share: f32) {
        let pairs = self.morph_weights.iter_mut().zip(&other.morph_weights);
        pairs.for_each(|(own, other)| *own = *own * (1.0 - share) + other * share);
    }
}
