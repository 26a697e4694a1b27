//! Moving contours out or in, with their edges kept parallel.

use std::cmp::Reverse;
use std::collections::BinaryHeap;
use std::f64::consts::SQRT_2;

use glam::DVec2;

use crate::Result;
use crate::curve::{Contours, Triangulation};
use crate::error::ensure;

/// How a corner between edges with these unit directions moves as both move out by one. It is infinite at a fold.
fn exact_miter(arriving: DVec2, leaving: DVec2) -> DVec2 {
    (arriving + leaving).perp() / (1.0 + arriving.dot(leaving))
}

/// The exact miter, cut to the length that it has at a right angle.
fn short_miter(arriving: DVec2, leaving: DVec2) -> DVec2 {
    if arriving.dot(leaving) >= 0.0 {
        return exact_miter(arriving, leaving);
    }
    (arriving + leaving).perp().normalize_or(arriving) * SQRT_2
}

/// The unit direction of the edge that leaves each corner.
fn directions(points: &[DVec2], neighbors: &[[u32; 2]]) -> Vec<DVec2> {
    points
        .iter()
        .zip(neighbors)
        .map(|(&point, &[_, next])| (points[next as usize] - point).normalize_or_zero())
        .collect()
}

/// How each corner moves for a unit of spread.
pub(super) fn miters(contours: &Contours) -> Vec<DVec2> {
    let neighbors = contours.neighbors();
    let directions = directions(&contours.points, &neighbors);
    neighbors
        .iter()
        .zip(&directions)
        .map(|(&[before, _], &own)| short_miter(directions[before as usize], own))
        .collect()
}

/// The shape moved out by `offset` and filled, and which of its corners each original one became.
pub(super) fn offset_cap(shape: &Contours, miters: &[DVec2], offset: f64) -> Result<(Triangulation, Vec<u32>)> {
    let points: Vec<_> = shape.points.iter().zip(miters).map(|(&point, &miter)| point + miter * offset).collect();
    let keeps_direction = shape.neighbors().iter().enumerate().all(|(at, &[_, next])| {
        (points[next as usize] - points[at]).dot(shape.points[next as usize] - shape.points[at]) > 0.0
    });
    if keeps_direction && let Ok(cap) = filled(Contours { points, starts: shape.starts.clone() }) {
        return Ok((cap, (0..shape.points.len() as u32).collect()));
    }
    // The short edges of a sampled curve overrun each other beside a corner, long before the shape is too thin.
    let cap = Front::new(shape, offset.signum()).advance(shape, offset.abs());
    cap.map_err(|error| error.within(format_args!("a bevel_offset of {} m is too much for the shape", offset as f32)))
}

fn filled(mut contours: Contours) -> Result<Triangulation> {
    contours.points.iter_mut().for_each(|point| *point = point.as_vec2().as_dvec2());
    ensure!(contours.points.iter().all(|point| point.is_finite()), Degenerate, "two of its sides run into each other");
    Triangulation::new(contours)
}

/// Contours in motion, from which an edge drops out when its length reaches zero: the edge events of a straight
/// skeleton. A corner owns the edge that leaves it.
struct Front {
    /// 1 for outward, -1 for inward.
    sign: f64,
    neighbors: Vec<[u32; 2]>,
    directions: Vec<DVec2>,
    /// Where each corner would have been at the start, and its velocity.
    motions: Vec<[DVec2; 2]>,
    dropped: Vec<bool>,
}

impl Front {
    fn new(shape: &Contours, sign: f64) -> Self {
        let neighbors = shape.neighbors();
        let directions = directions(&shape.points, &neighbors);
        let dropped = vec![false; neighbors.len()];
        let mut front = Self { sign, neighbors, directions, motions: Vec::new(), dropped };
        front.motions = shape.points.iter().enumerate().map(|(at, &point)| [point, front.velocity(at)]).collect();
        front
    }

    fn velocity(&self, corner: usize) -> DVec2 {
        let arriving = self.directions[self.neighbors[corner][0] as usize];
        let leaving = self.directions[corner];
        let converging = arriving.perp_dot(leaving) * self.sign >= 0.0;
        self.sign * if converging { exact_miter(arriving, leaving) } else { short_miter(arriving, leaving) }
    }

    fn position(&self, corner: usize, time: f64) -> DVec2 {
        self.motions[corner][0] + self.motions[corner][1] * time
    }

    /// When an edge has no length left, if that is by `until`. The bits of such times sort as the times do.
    fn end_of(&self, edge: usize, until: f64) -> Option<Reverse<(u64, usize)>> {
        let from = self.motions[edge];
        let to = self.motions[self.neighbors[edge][1] as usize];
        let [length, growth] = [0, 1].map(|part| (to[part] - from[part]).dot(self.directions[edge]));
        let time = (-length / growth).max(f64::MIN_POSITIVE);
        (growth < 0.0 && time <= until && !self.dropped[edge]).then_some(Reverse((time.to_bits(), edge)))
    }

    fn advance(mut self, shape: &Contours, until: f64) -> Result<(Triangulation, Vec<u32>)> {
        let mut events: BinaryHeap<_> = (0..shape.points.len()).filter_map(|edge| self.end_of(edge, until)).collect();
        while let Some(event @ Reverse((time, edge))) = events.pop() {
            if self.end_of(edge, until) != Some(event) {
                continue;
            }
            let time = f64::from_bits(time);
            let [before, after] = self.neighbors[edge].map(|corner| corner as usize);
            let meeting = self.position(edge, time).midpoint(self.position(after, time));
            self.dropped[edge] = true;
            (self.neighbors[before][1], self.neighbors[after][0]) = (after as u32, before as u32);
            let velocity = self.velocity(after);
            let goes_on = velocity.is_finite() && self.neighbors[after][1] as usize != before;
            ensure!(goes_on, Degenerate, "two of its sides meet at {}", meeting.as_vec2());
            self.motions[after] = [meeting - velocity * time, velocity];
            events.extend([before, after].into_iter().filter_map(|edge| self.end_of(edge, until)));
        }

        let mut cap = Contours::default();
        let mut on_cap = Vec::with_capacity(shape.points.len());
        for contour in shape.ranges() {
            let first = cap.points.len();
            cap.push(contour.clone().filter(|&at| !self.dropped[at]).map(|at| self.position(at, until)));
            // A dropped corner has become the next one that is left.
            let mut next = first;
            for corner in contour {
                on_cap.push(if next == cap.points.len() { first } else { next } as u32);
                next += usize::from(!self.dropped[corner]);
            }
        }
        Ok((filled(cap)?, on_cap))
    }
}
