//! Which side of a line a point is on, exactly (Shewchuk, "Adaptive Precision Floating-Point Arithmetic").

use std::cmp::Ordering;

use glam::DVec2;

/// `Greater` when `point` is left of the line from `from` to `to`. Every coordinate must be an `f32` value.
#[inline]
pub(super) fn side(from: DVec2, to: DVec2, point: DVec2) -> Ordering {
    let along = to - from;
    let aside = point - from;
    let left = along.x * aside.y;
    let right = along.y * aside.x;
    if (left - right).abs() >= 2.0 * f64::EPSILON * (left.abs() + right.abs()) {
        return left.partial_cmp(&right).unwrap_or(Ordering::Equal);
    }
    exact_side(from, to, point)
}

/// A product of two `f32` values is exact in `f64`, so only the sum needs care.
#[cold]
fn exact_side(a: DVec2, b: DVec2, c: DVec2) -> Ordering {
    let mut parts = [a.x * b.y, -a.y * b.x, b.x * c.y, -b.y * c.x, c.x * a.y, -c.y * a.x];
    // Each pass adds one term into the parts before it, which stay in rising order with no bits in common.
    for term in 1..parts.len() {
        for part in 0..term {
            let x = parts[term];
            let y = parts[part];
            let sum = x + y;
            let y_kept = sum - x;
            (parts[term], parts[part]) = (sum, (x - (sum - y_kept)) + (y - y_kept));
        }
    }
    parts.iter().rfind(|&&part| part != 0.0).map_or(Ordering::Equal, |largest| largest.total_cmp(&0.0))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn sees_a_step_far_below_the_rounding_of_the_differences() {
        let far = DVec2::splat(2f64.powi(60));
        let tiny = 2f64.powi(-60);
        assert_eq!(side(-far, far, DVec2::new(0.0, tiny)), Ordering::Greater);
        assert_eq!(side(-far, far, DVec2::new(tiny, 0.0)), Ordering::Less);
        assert_eq!(side(-far, far, DVec2::splat(tiny)), Ordering::Equal);
    }
}
