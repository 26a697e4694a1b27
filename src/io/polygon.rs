//! Cutting a face into triangles.

use std::collections::BTreeSet;

use earcut::Earcut;
use glam::DVec3;

use crate::Result;
use crate::buffer::arrays::{extend, reserve};
use crate::error::ensure;

/// Ear cutting takes cubic time on an outline that crosses itself.
const MAX_CONCAVE_CORNERS: usize = 4096;

/// Keeps its arrays from one face to the next.
#[derive(Default)]
pub(super) struct Cutter {
    points: Vec<DVec3>,
    triangles: Vec<u32>,
    earcut: Earcut<f64>,
}

impl Cutter {
    /// Triangles around the first of `count` corners.
    pub fn fan(&mut self, count: usize) -> Result<&[u32]> {
        self.triangles.clear();
        reserve(&mut self.triangles, 3 * count)?;
        self.triangles.extend((2..count as u32).flat_map(|corner| [0, corner - 1, corner]));
        Ok(&self.triangles)
    }

    /// The `n - 2` triangles that cover a face of four or more corners, as numbers of its corners, wound as it is.
    pub fn cut(&mut self, corners: impl Iterator<Item = DVec3>) -> Result<&[u32]> {
        self.points.clear();
        extend(&mut self.points, corners)?;
        self.triangles.clear();
        reserve(&mut self.triangles, 3 * self.points.len())?;
        let points = &self.points;
        let area = |[a, b, c]: [usize; 3]| (points[b] - points[a]).cross(points[c] - points[a]);
        let fan = || (2..points.len()).map(|corner| area([0, corner - 1, corner]));
        let normal: DVec3 = fan().sum();
        let Some(normal) = normal.try_normalize().filter(|_| fan().any(|area| area.dot(normal) <= 0.0)) else {
            return self.fan(self.points.len());
        };
        if points.len() == 4 {
            return Ok(&[0, 1, 3, 1, 2, 3]);
        }
        let count = points.len();
        ensure!(
            count <= MAX_CONCAVE_CORNERS,
            Limit,
            "a concave face has {count} corners; the limit is {MAX_CONCAVE_CORNERS}"
        );
        // Dropping an axis is exact, so corners that coincide or lie in a line still do.
        let dropped = normal.abs().max_position();
        let flat = points.iter().map(|point| [point[(dropped + 1) % 3], point[(dropped + 2) % 3]]);
        self.earcut.earcut(flat, &[], &mut self.triangles);
        if self.triangles.len() != 3 * (count - 2) {
            complete(&mut self.triangles, count as u32);
            return Ok(&self.triangles);
        }
        let triangles = self.triangles.as_chunks_mut::<3>().0;
        let covered: DVec3 = triangles.iter().map(|triangle| area(triangle.map(|corner| corner as usize))).sum();
        if covered.dot(normal) < 0.0 {
            triangles.iter_mut().for_each(|triangle| triangle.swap(1, 2));
        }
        Ok(&self.triangles)
    }
}

/// Ear cutting skips corners that coincide or lie in a line when flattened, and loops that cross the
/// outline. This cuts the whole face along the same diagonals, so that every side of it has a triangle.
fn complete(triangles: &mut Vec<u32>, count: u32) {
    let sides = triangles.as_chunks::<3>().0.iter().flat_map(|&[a, b, c]| [[a, b], [b, c], [c, a]]);
    let diagonals: BTreeSet<_> = sides.map(|[a, b]| (a.min(b), a.max(b))).collect();
    triangles.clear();
    let mut spans = vec![(0, count - 1)];
    while let Some((first, last)) = spans.pop() {
        if last - first > 1 {
            let longest = diagonals.range((first, first + 1)..(first, last)).next_back();
            let middle = longest.map_or(first + 1, |diagonal| diagonal.1);
            triangles.extend([first, middle, last]);
            spans.extend([(middle, last), (first, middle)]);
        }
    }
}
