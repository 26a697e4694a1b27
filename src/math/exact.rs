//! Volumes whose sign is never wrong.

use glam::Vec3;

use crate::simd::Doubles;

/// Zero if `difference` is `a - b` with no rounding. Whichever of those is the larger, one of these checks is exact.
#[inline(always)]
fn inexactness<D: Doubles>(difference: D, a: D, b: D) -> D {
    squared(difference + b - a) + squared(a - difference - b)
}

#[inline(always)]
pub(super) fn squared<D: Doubles>(value: D) -> D {
    value * value
}

/// The leading `53 - SPARED` bits, as Veltkamp finds them.
#[inline(always)]
fn head<const SPARED: u32, D: Doubles>(value: D) -> D {
    let scaled = value * D::splat(((1u64 << SPARED) + 1) as f64);
    scaled - (scaled - value)
}

/// Whether the first three lanes of `difference` are `a - b` with no rounding, and so short that products of two are exact.
#[inline(always)]
pub(super) fn is_short<D: Doubles>(difference: D, a: D, b: D) -> bool {
    D::splat(0.0).less_bits(inexactness(difference, a, b) + squared(difference - head::<27, D>(difference))) & 7 == 0
}

/// The determinant of `from - origin`, `to - origin` and `direction`, to rounding; zero only if it is zero. Each has an
/// axis in a lane, and holds f32 values.
///
/// An edge and a direction seldom need all of an f64, and then the determinant is a sum of twelve exact products. Those
/// are added as in Rump, Ogita and Oishi, "Accurate Floating-Point Summation" (2008).
#[inline(always)]
pub(super) fn edge_volume<D: Doubles>(origin: D, direction: D, from: D, to: D) -> f64 {
    let edge = to - from;
    let products = [edge * direction.rotated(), edge.rotated() * direction];
    let moment = products[0] - products[1];
    let mut lost = inexactness(edge, to, from) + squared(edge - head::<24, D>(edge));
    lost = lost + inexactness(moment, products[0], products[1]);
    let moment = moment.rotated();
    let [high, low] = [head::<27, D>(moment), moment - head::<27, D>(moment)];
    let behind = D::splat(0.0) - origin;
    let terms = [high * from, high * behind, low * from, low * behind];
    // A power of two that is at least 32 times any term.
    let squares = (squared(terms[0]) + squared(terms[1])).sum_of_three();
    let coarse = D::splat(f64::from_bits(((squares.to_bits() >> 53) + 518) << 52));
    let fine = coarse * D::splat(1.0 / (1u64 << 48) as f64);
    let mut sums = [D::splat(0.0); 2];
    for term in terms {
        let first = (coarse + term) - coarse;
        let rest = term - first;
        let second = (fine + rest) - fine;
        sums = [sums[0] + first, sums[1] + second];
        lost = lost + squared(rest - second);
    }
    if D::splat(0.0).less_bits(lost) & 7 == 0 {
        return sums[0].sum_of_three() + sums[1].sum_of_three();
    }
    any_edge_volume([origin.narrowed(), direction.narrowed(), from.narrowed(), to.narrowed()])
}

#[cold]
#[inline(never)]
fn any_edge_volume([origin, direction, from, to]: [[f32; 4]; 4]) -> f64 {
    let mut sum = Expansion { parts: [0.0; 36], len: 0 };
    for [a, b] in [[from, to], [to, origin], [origin, from]] {
        for [i, j, k] in [[0, 1, 2], [1, 2, 0], [2, 0, 1]] {
            sum.add_product(a[i], b[j], direction[k]);
            sum.add_product(-a[j], b[i], direction[k]);
        }
    }
    sum.parts[..sum.len].iter().sum()
}

/// The determinant of a triangle's corners, given axis by axis, as seen from `origin`. Only its sign is exact.
#[cold]
#[inline(never)]
pub(super) fn corner_volume(origin: Vec3, [x, y, z]: [[f32; 4]; 3]) -> f64 {
    let [a, b, c] = [0, 1, 2].map(|corner| robust::Coord3D { x: x[corner], y: y[corner], z: z[corner] });
    let origin = robust::Coord3D { x: origin.x, y: origin.y, z: origin.z };
    robust::orient3d(a, b, c, origin)
}

/// An exact sum, as Shewchuk (1997) keeps it: in parts that share no digit, the least first.
struct Expansion {
    parts: [f64; 36],
    len: usize,
}

impl Expansion {
    fn add_product(&mut self, a: f32, b: f32, c: f32) {
        // Two floats multiply to 48 digits. Either half of those times a third float fits an f64.
        let product = f64::from(a) * f64::from(b);
        let high = f64::from_bits(product.to_bits() & !0 << 29);
        self.add(high * f64::from(c));
        self.add((product - high) * f64::from(c));
    }

    fn add(&mut self, mut carried: f64) {
        for at in 0..std::mem::take(&mut self.len) {
            let part = self.parts[at];
            let sum = carried + self.parts[at];
            let taken = sum - carried;
            let lost = (carried - (sum - taken)) + (part - taken);
            (self.parts[self.len], carried) = (lost, sum);
            self.len += usize::from(lost != 0.0);
        }
        self.parts[self.len] = carried;
        self.len += 1;
    }
}
