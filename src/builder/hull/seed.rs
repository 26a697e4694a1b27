//! The tetrahedron that a hull grows from.

use glam::{DVec3, Vec3};

use super::plane::{Plane, Point};
use crate::Result;
use crate::error::{ensure, error};

pub(super) struct Seed {
    pub faces: [[Point; 3]; 4],
    /// No point's coordinates add up to a larger magnitude.
    pub extent: f64,
}

impl Seed {
    pub(super) fn tolerance(&self) -> f64 {
        tolerance(self.extent)
    }
}

fn tolerance(extent: f64) -> f64 {
    3.0 * f64::EPSILON * extent
}

/// The first of the points that score highest, with its score.
fn highest(points: &[Point], score: impl Fn(DVec3) -> f64) -> (Point, f64) {
    let mut best = 0;
    let mut best_score = f64::NEG_INFINITY;
    for (at, point) in points.iter().enumerate() {
        let score = score(point.position.as_dvec3());
        if score > best_score {
            std::hint::black_box(()); // A new best is rare, so a branch beats a chain of conditional moves.
            (best, best_score) = (at, score);
        }
    }
    (points[best], best_score)
}

/// The two ends of the longest axis, the point farthest from their line, and the point farthest from that plane.
pub(super) fn tetrahedron(points: &[Point]) -> Result<Seed> {
    let mut low = Vec3::INFINITY;
    let mut high = Vec3::NEG_INFINITY;
    let mut zeros = Vec3::ZERO;
    for point in points {
        (low, high, zeros) = (low.min(point.position), high.max(point.position), zeros + point.position * 0.0);
    }
    if let Some(bad) = zeros.is_nan().then(|| points.iter().find(|point| !point.position.is_finite())).flatten() {
        return Err(error!(Argument, "points[{}] is {}; it must be finite", bad.number, bad.position));
    }
    ensure!(low != high, Degenerate, "all {} points are at {low}, so they enclose nothing", points.len());
    let extent = low.abs().max(high.abs()).as_dvec3().element_sum();
    let axis = (high.as_dvec3() - low.as_dvec3()).max_position();
    let [a, b] = [low, high]
        .map(|end| *points.iter().find(|point| point.position[axis] == end[axis]).expect("a bound is some point's"));

    let start = a.position.as_dvec3();
    let run = b.position.as_dvec3() - a.position.as_dvec3();
    let per_length_squared = run.length_squared().recip();
    let (c, from_line_squared) = highest(points, |point| {
        let along = (run.dot(point - start) * per_length_squared).clamp(0.0, 1.0);
        (run * along + start).distance_squared(point)
    });
    let spreads = from_line_squared.sqrt() > tolerance(extent);
    ensure!(spreads, Degenerate, "the points are collinear: they lie on one line, so they enclose nothing");

    let base = Plane::through([a, b, c], extent);
    let flipped = Plane::through([a, c, b], extent);
    let (d, from_plane) = highest(points, |point| (base.normal.dot(point) - base.offset).abs());
    let above = base.sees(d.position);
    let below = flipped.sees(d.position);
    let has_volume = from_plane > tolerance(extent) && (above || below);
    ensure!(has_volume, Degenerate, "the points are coplanar: they lie on one plane, so they enclose nothing");
    let faces = [[a, b, c], [d, b, a], [d, c, b], [d, a, c]];
    Ok(Seed { faces: if below { faces } else { faces.map(|[first, second, third]| [first, third, second]) }, extent })
}
