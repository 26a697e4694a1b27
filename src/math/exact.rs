//! Volumes whose sign is never wrong.

use glam::Vec3;

/// The volume of a ray and the edge across from each corner, and a zero.
#[cold]
#[inline(never)]
pub(super) fn edge_volumes(origin: Vec3, direction: Vec3, [a, b, c]: [Vec3; 3]) -> [f64; 4] {
    let [u, v, w] = [[b, c], [c, a], [a, b]].map(|[from, to]| edge_volume(origin, direction, from, to));
    [u, v, w, 0.0]
}

/// The determinant of `from - origin`, `to - origin` and `direction`, to rounding; zero only if it is zero.
fn edge_volume(origin: Vec3, direction: Vec3, from: Vec3, to: Vec3) -> f64 {
    let mut sum = Expansion { parts: [0.0; 36], len: 0 };
    for [a, b] in [[from, to], [to, origin], [origin, from]] {
        for [i, j, k] in [[0, 1, 2], [1, 2, 0], [2, 0, 1]] {
            sum.add_product(a[i], b[j], direction[k]);
            sum.add_product(-a[j], b[i], direction[k]);
        }
    }
    sum.parts[..sum.len].iter().sum()
}

/// The determinant of a triangle's corners as seen from `origin`. Only its sign is exact.
#[cold]
#[inline(never)]
pub(super) fn corner_volume(origin: Vec3, corners: [Vec3; 3]) -> f64 {
    let [a, b, c, origin] =
        [corners[0], corners[1], corners[2], origin].map(|Vec3 { x, y, z }| robust::Coord3D { x, y, z });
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
            let (part, sum) = (self.parts[at], carried + self.parts[at]);
            let taken = sum - carried;
            let lost = (carried - (sum - taken)) + (part - taken);
            (self.parts[self.len], carried) = (lost, sum);
            self.len += usize::from(lost != 0.0);
        }
        self.parts[self.len] = carried;
        self.len += 1;
    }
}
