//! How triangles join: the sides along each edge, and the shells that hang together.

use crate::Result;
use crate::buffer::arrays::{collected, push, repeated};

/// A triangle's side, filed under the lower of its two points. From the top bit down: the higher point, the corner
/// that it starts at, and whether it runs from the higher point to the lower.
#[derive(Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct Side(u64);

impl Side {
    fn new(corner: usize, from: u32, to: u32) -> Self {
        Self(u64::from(from.max(to)) << 32 | (corner as u64) << 1 | u64::from(from > to))
    }

    fn higher_point(self) -> u32 {
        (self.0 >> 32) as u32
    }

    fn corner(self) -> usize {
        (self.0 as u32 >> 1) as usize
    }

    pub fn triangle(self) -> usize {
        self.corner() / 3
    }

    pub fn falls(self) -> bool {
        self.0 & 1 == 1
    }
}

/// Visits each edge between distinct points, with all the sides along it. `points` has each vertex's.
///
/// Sides are sorted by counting, which follows the mesh's own locality where a hash table would scatter it.
pub(crate) fn for_each_edge(
    triangles: &[[u32; 3]],
    points: &[u32],
    mut visit: impl FnMut(&[Side]) -> Result<()>,
) -> Result<()> {
    let mut ends = repeated(0_u32, points.len())?;
    each_side(triangles, points, |lower, _| ends[lower] += 1);
    let total = ends.iter_mut().fold(0, |start, count| start + std::mem::replace(count, start));
    let mut sides = repeated(Side::default(), total as usize)?;
    each_side(triangles, points, |lower, side| {
        sides[ends[lower] as usize] = side;
        ends[lower] += 1;
    });

    let mut start = 0;
    for end in ends {
        let around = &mut sides[std::mem::replace(&mut start, end as usize)..end as usize];
        around.sort_unstable();
        around.chunk_by(|a, b| a.higher_point() == b.higher_point()).try_for_each(&mut visit)?;
    }
    Ok(())
}

/// The two vertices of each edge that `keep` accepts, given all the sides along it.
pub(crate) fn distinct_edges(
    triangles: &[[u32; 3]],
    points: &[u32],
    keep: impl Fn(&[Side]) -> bool,
) -> Result<Vec<[u32; 2]>> {
    let mut edges = Vec::new();
    for_each_edge(triangles, points, |along| {
        let triangle = triangles[along[0].triangle()];
        let corner = along[0].corner();
        if keep(along) { push(&mut edges, [triangle[corner % 3], triangle[(corner + 1) % 3]]) } else { Ok(()) }
    })?;
    Ok(edges)
}

/// Visits each side whose ends are two points, with the lower of them.
#[inline]
fn each_side(triangles: &[[u32; 3]], points: &[u32], mut visit: impl FnMut(usize, Side)) {
    for (number, triangle) in triangles.iter().enumerate() {
        let [a, b, c] = triangle.map(|vertex| points[vertex as usize]);
        for (corner, from, to) in [(0, a, b), (1, b, c), (2, c, a)] {
            if from != to {
                visit(from.min(to) as usize, Side::new(number * 3 + corner, from, to));
            }
        }
    }
}

/// For each of `count` points, the lowest point that a chain of triangles leads to.
pub(crate) fn shells(triangles: impl Iterator<Item = [u32; 3]>, count: usize) -> Result<Vec<u32>> {
    let mut lower = collected(0..count as u32)?;
    for triangle in triangles {
        let roots = triangle.map(|mut point| {
            while lower[point as usize] != point {
                lower[point as usize] = lower[lower[point as usize] as usize];
                point = lower[point as usize];
            }
            point
        });
        roots.iter().for_each(|&root| lower[root as usize] = roots[0].min(roots[1]).min(roots[2]));
    }
    (0..count).for_each(|point| lower[point] = lower[lower[point] as usize]);
    Ok(lower)
}
