//! Checks and fills contours in one sweep from left to right.
//!
//! Edges that become neighbours on the sweep line are tested for crossing (Shamos and Hoey, "Geometric Intersection
//! Problems"), and the strips between them are cut up as monotone polygons (Garey, Johnson, Preparata and Tarjan,
//! "Triangulating a Simple Polygon"). The side tests are exact, and points with one x are taken from the bottom up.

mod order;
mod side;
mod strip;

use std::cmp::Ordering;

use glam::DVec2;

use super::Contours;
use crate::error::{ensure, error};
use crate::{Error, Result};
use order::Order;
use side::side;
use strip::{Cutter, Rim, Strip};

const NONE: u32 = u32::MAX;

pub(super) fn contour_name(contour: usize) -> String {
    if contour == 0 { "the outline".to_owned() } else { format!("hole {}", contour - 1) }
}

/// Counter-clockwise triangles over contours whose coordinates are all `f32` values.
pub(super) fn fill(contours: &Contours) -> Result<Vec<[u32; 3]>> {
    let points = &contours.points[..];
    let mut events: Vec<_> = points.iter().zip(0..).map(|(&point, corner)| (sweep_key(point), corner)).collect();
    events.sort_unstable();
    let mut sweep = Sweep {
        contours,
        neighbors: contours.neighbors(),
        lanes: Vec::new(),
        arriving: vec![NONE; points.len()],
        order: Order::default(),
        cutter: Cutter { points, triangles: Vec::with_capacity(points.len() + 2 * contours.starts.len()) },
    };
    for here in events.chunk_by(|a, b| a.0 == b.0) {
        match *here {
            [(_, corner)] if sweep.passes_through(corner) => sweep.bend(corner)?,
            _ => sweep.junction(here.iter().map(|event| event.1))?,
        }
    }
    ensure!(!sweep.cutter.triangles.is_empty(), Degenerate, "the outline has no area");
    Ok(sweep.cutter.triangles)
}

/// An integer that sorts as the sweep meets points.
fn sweep_key(point: DVec2) -> u64 {
    let [x, y] = point.as_vec2().to_array().map(|value| {
        // Adding zero turns -0 into 0.
        let bits = (value + 0.0).to_bits();
        if bits >> 31 == 0 { bits | 1 << 31 } else { !bits }
    });
    u64::from(x) << 32 | u64::from(y)
}

fn precedes(a: DVec2, b: DVec2) -> bool {
    (a.x, a.y) < (b.x, b.y)
}

/// An edge, with its ends in the order of the sweep.
#[derive(Clone, Copy)]
struct Edge {
    from: DVec2,
    to: DVec2,
    last_corner: u32,
    /// The inside is on a contour's right, so it is above the edges that run against the sweep.
    inside_above: bool,
}

/// A chain of edges that all cross the sweep line in turn, at one place in its order.
struct Lane {
    edge: Edge,
    below: u32,
    above: u32,
    /// What is not yet cut of the inside between this lane and the one above.
    strip: Strip,
}

struct Sweep<'a> {
    contours: &'a Contours,
    neighbors: Vec<[u32; 2]>,
    lanes: Vec<Lane>,
    /// The lane of an edge that ends at each corner.
    arriving: Vec<u32>,
    order: Order,
    cutter: Cutter<'a>,
}

impl Sweep<'_> {
    /// The edges of a corner that lie ahead of the sweep.
    fn leaving(&self, corner: u32) -> impl Iterator<Item = Edge> {
        let points = &self.contours.points;
        let [before, after] = self.neighbors[corner as usize];
        let edge = |(last_corner, inside_above)| Edge {
            from: points[corner as usize],
            to: points[last_corner as usize],
            last_corner,
            inside_above,
        };
        [(before, true), (after, false)].map(edge).into_iter().filter(|edge| precedes(edge.from, edge.to))
    }

    fn passes_through(&self, corner: u32) -> bool {
        self.arriving[corner as usize] != NONE && self.leaving(corner).count() == 1
    }

    fn lane(&self, lane: u32) -> Option<&Lane> {
        self.lanes.get(lane as usize)
    }

    /// The common case, which needs no search: one edge ends, and the next takes over its lane.
    fn bend(&mut self, corner: u32) -> Result<()> {
        let lane = self.arriving[corner as usize];
        let Lane { edge, below, above, .. } = self.lanes[lane as usize];
        let edge = self.leaving(corner).next().unwrap_or(edge);
        self.lanes[lane as usize].edge = edge;
        self.arriving[edge.last_corner as usize] = lane;
        let (owner, rim) = if edge.inside_above { (lane, Rim::Lower) } else { (below, Rim::Upper) };
        self.cutter.extend(&mut self.lanes[owner as usize].strip, corner, rim);
        self.check_apart(below, lane)?;
        self.check_apart(lane, above)
    }

    /// A point where any number of edges end and start.
    fn junction(&mut self, corners: impl Iterator<Item = u32> + Clone) -> Result<()> {
        let corner = corners.clone().next().unwrap_or_default();
        let point = self.contours.points[corner as usize];
        let side_of = |lane: &Lane| side(lane.edge.from, lane.edge.to, point);
        let place = self.order.search(|lane| side_of(&self.lanes[lane as usize]).is_gt());
        let (below, mut above) = self.order.around(place);

        let mut ending = Vec::new();
        while let Some(lane) = self.lane(above).filter(|lane| side_of(lane).is_eq()) {
            if lane.edge.to != point {
                return Err(self.meeting(corner, lane.edge.last_corner, point));
            }
            ending.push(std::mem::replace(&mut above, lane.above));
        }
        let starting = self.fan(corners)?;
        if ending.is_empty() && starting.is_empty() {
            return Ok(());
        }

        let inside_below = self.lane(below).is_some_and(|lane| lane.edge.inside_above);
        let mut inside = inside_below;
        for edge in &starting {
            inside = !inside;
            if edge.inside_above != inside {
                return Err(self.misplaced(edge));
            }
        }
        let mut top_strip = self.finish_strips(below, &ending, corner, inside_below);
        if starting.is_empty() && inside_below {
            self.lanes[below as usize].strip.merge(std::mem::take(&mut top_strip));
        }

        let first = self.lanes.len() as u32;
        let mut previous = below;
        for (edge, lane) in starting.iter().copied().zip(first..) {
            let topmost = lane + 1 - first == starting.len() as u32;
            let strip = match (edge.inside_above, topmost) {
                (true, true) => std::mem::take(&mut top_strip),
                (true, false) => Strip::starting_at(corner),
                (false, _) => Strip::default(),
            };
            self.lanes.push(Lane { edge, below: NONE, above: NONE, strip });
            self.arriving[edge.last_corner as usize] = lane;
            self.link(std::mem::replace(&mut previous, lane), lane)?;
        }
        self.order.replace(place, ending.len(), first..self.lanes.len() as u32);
        self.link(previous, above)
    }

    /// The edges that leave a point, from the bottom up.
    fn fan(&self, corners: impl Iterator<Item = u32>) -> Result<Vec<Edge>> {
        let mut edges: Vec<_> = corners.flat_map(|corner| self.leaving(corner)).collect();
        let order = |a: &Edge, b: &Edge| side(a.from, a.to, b.to).reverse();
        edges.sort_by(order);
        let contour = |edge: &Edge| self.contours.contour_of(edge.last_corner);
        let mut fan = Vec::with_capacity(edges.len());
        for along in edges.chunk_by(|a, b| order(a, b).is_eq()) {
            match along {
                [edge] => fan.push(*edge),
                // A contour that runs out to a hole and back along one seam bounds nothing there.
                [a, b] if a.to == b.to && a.inside_above != b.inside_above && contour(a) == contour(b) => {}
                _ => return Err(self.meeting(along[0].last_corner, along[1].last_corner, along[0].from)),
            }
        }
        Ok(fan)
    }

    /// Brings the strips around a junction up to it, and returns the one that goes on above it.
    fn finish_strips(&mut self, below: u32, ending: &[u32], corner: u32, inside_below: bool) -> Strip {
        let Some((&top, enclosed)) = ending.split_last() else {
            let around = self.lanes.get_mut(below as usize).filter(|_| inside_below);
            return around.map(|lane| self.cutter.split(&mut lane.strip, corner)).unwrap_or_default();
        };
        if inside_below {
            self.cutter.extend(&mut self.lanes[below as usize].strip, corner, Rim::Upper);
        }
        for &lane in enclosed {
            self.cutter.close(std::mem::take(&mut self.lanes[lane as usize].strip), corner);
        }
        let top = &mut self.lanes[top as usize];
        if top.edge.inside_above {
            self.cutter.extend(&mut top.strip, corner, Rim::Lower);
        }
        std::mem::take(&mut top.strip)
    }

    fn link(&mut self, below: u32, above: u32) -> Result<()> {
        if let Some(lane) = self.lanes.get_mut(below as usize) {
            lane.above = above;
        }
        if let Some(lane) = self.lanes.get_mut(above as usize) {
            lane.below = below;
        }
        self.check_apart(below, above)
    }

    /// Neighbouring edges keep their order if the first to end does so on its own side of the other.
    fn check_apart(&self, below: u32, above: u32) -> Result<()> {
        let (Some(Lane { edge: low, .. }), Some(Lane { edge: high, .. })) = (self.lane(below), self.lane(above)) else {
            return Ok(());
        };
        let (short, long, right) =
            if precedes(low.to, high.to) { (low, high, Ordering::Less) } else { (high, low, Ordering::Greater) };
        if short.to == long.to || side(long.from, long.to, short.to) == right {
            return Ok(());
        }
        let run = short.to - short.from;
        let across = long.to - long.from;
        let fraction = (long.from - short.from).perp_dot(across) / run.perp_dot(across);
        let point = if fraction.is_finite() { short.from + run * fraction } else { short.to };
        Err(self.meeting(low.last_corner, high.last_corner, point))
    }

    fn meeting(&self, corner: u32, other: u32, point: DVec2) -> Error {
        let [a, b] = [corner, other].map(|corner| self.contours.contour_of(corner));
        let other = if a == b { "itself".to_owned() } else { contour_name(a.min(b)) };
        error!(Degenerate, "{} crosses or touches {other} at {}", contour_name(a.max(b)), point.as_vec2())
    }

    fn misplaced(&self, edge: &Edge) -> Error {
        let contour = self.contours.contour_of(edge.last_corner);
        let point = edge.from.as_vec2();
        let fault = match contour {
            0 => "crosses itself, and is inside out",
            _ => "is outside the outline, inside another hole, or crossed over itself",
        };
        error!(Degenerate, "{} {fault} at {point}", contour_name(contour))
    }
}
