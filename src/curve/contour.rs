//! Closed loops of corners.

use std::ops::Range;

use glam::DVec2;

/// A corner whose turn has a smaller sine than this lies in a line, as far as single precision can say.
const STRAIGHT: f64 = 2e-6;

/// An outline and then its holes, each with the inside on its right.
#[derive(Clone, Debug, Default, PartialEq)]
pub(crate) struct Contours {
    pub points: Vec<DVec2>,
    pub starts: Vec<u32>,
}

impl Contours {
    pub fn push(&mut self, corners: impl IntoIterator<Item = DVec2>) {
        self.starts.push(self.points.len() as u32);
        self.points.extend(corners);
    }

    /// Where each contour is in `points`.
    pub fn ranges(&self) -> impl Iterator<Item = Range<usize>> {
        let ends = self.starts.iter().skip(1).map(|&end| end as usize).chain([self.points.len()]);
        self.starts.iter().zip(ends).map(|(&start, end)| start as usize..end)
    }

    /// The corners before and after each corner.
    pub fn neighbors(&self) -> Vec<[u32; 2]> {
        let around = |Range { start, end }| {
            (start..end).map(move |at: usize| {
                [if at == start { end } else { at } - 1, if at + 1 == end { start } else { at + 1 }].map(|at| at as u32)
            })
        };
        self.ranges().flat_map(around).collect()
    }

    /// Which contour a corner is on.
    pub fn contour_of(&self, corner: u32) -> usize {
        self.starts.partition_point(|&start| start <= corner) - 1
    }
}

/// Twice the area of a loop: positive when it runs counter-clockwise.
pub(super) fn doubled_area(points: &[DVec2]) -> f64 {
    points.windows(2).map(|edge| (edge[0] - points[0]).perp_dot(edge[1] - points[0])).sum()
}

/// The corners of a loop that turn: repeats go, as do corners in a line and the tips of spikes without width.
pub(super) fn turning_corners(points: &[DVec2]) -> Vec<DVec2> {
    // An arc's angles are f32, so its end misses the start of the next curve by a few roundings of its size.
    let (low, high) = points.iter().fold((DVec2::MAX, DVec2::MIN), |(low, high), &p| (low.min(p), high.max(p)));
    let size = (high - low).max_element();
    let gap = f64::from(f32::EPSILON) * (4.0 * size).max(0.5 * low.abs().max(high.abs()).max_element());
    let same = |a: DVec2, b: DVec2| (a - b).abs().max_element() <= gap;
    let straight = |a: DVec2, b: DVec2, c: DVec2| {
        let arriving = b - a;
        let leaving = c - b;
        let turn = arriving.perp_dot(leaving);
        turn * turn <= STRAIGHT * STRAIGHT * arriving.length_squared() * leaving.length_squared()
    };

    let mut kept = Vec::with_capacity(points.len());
    for &point in points {
        loop {
            match kept[..] {
                [.., last] if same(last, point) => break,
                [.., before, last] if straight(before, last, point) => drop(kept.pop()),
                _ => break kept.push(point),
            }
        }
    }
    // The same tests, across the join of the loop.
    let mut left = &kept[..];
    while let [first, second, ..] = *left
        && let [_, .., before, last] = *left
    {
        left = if same(last, first) || straight(before, last, first) {
            &left[..left.len() - 1]
        } else if straight(last, first, second) {
            &left[1..]
        } else {
            break;
        };
    }
    left.to_vec()
}
