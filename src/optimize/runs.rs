//! A triangle list cut into runs that must not mix, such as a geometry's groups.

use std::ops::Range;

use super::{collected, zeros};
use crate::Result;
use crate::buffer::MAX_ITEMS;
use crate::error::ensure;
use crate::kernel::Mesh;

pub(super) struct Runs {
    /// The vertex at each corner.
    pub corners: Vec<u32>,
    /// The corner after each run's last.
    pub ends: Vec<usize>,
}

impl Runs {
    /// All of a mesh as one run.
    pub fn of(mesh: &Mesh<'_>) -> Result<Self> {
        let count = mesh.corner_count();
        let name = if mesh.indices.is_some() { "index_count" } else { "vertex_count" };
        ensure!(count <= MAX_ITEMS, Limit, "{name} is {count}; the limit is {MAX_ITEMS}");
        ensure!(count.is_multiple_of(3), Argument, "{name} is {count}; whole triangles need a multiple of 3");
        let corners = match mesh.indices {
            Some(indices) => indices.check_range(mesh.vertex_count()).and_then(|()| collected(indices.iter())),
            None => collected(0..count as u32),
        };
        Ok(Self { corners: corners?, ends: vec![count] })
    }

    pub fn ranges(ends: &[usize]) -> impl Iterator<Item = Range<usize>> {
        std::iter::once(&0).chain(ends).zip(ends).map(|(&start, &end)| start..end)
    }
}

/// Gives each run its own copy of every vertex that it uses, numbered by first use.
pub(super) struct Copies {
    /// The vertex that each copy is of.
    pub sources: Vec<u32>,
    /// For each vertex, one more than the number of its last copy.
    latest: Vec<u32>,
}

impl Copies {
    pub fn new(vertex_count: usize) -> Result<Self> {
        Ok(Self { sources: Vec::new(), latest: zeros(vertex_count)? })
    }

    /// Points a run's corners at new copies, and returns the numbers of those.
    pub fn add_run(&mut self, corners: &mut [u32]) -> Result<Range<u32>> {
        let first = self.sources.len() as u32;
        self.sources.try_reserve(corners.len().min(self.latest.len())).map_err(|_| super::exhausted())?;
        for vertex in corners {
            let latest = &mut self.latest[*vertex as usize];
            if *latest <= first {
                self.sources.push(*vertex);
                *latest = self.sources.len() as u32;
            }
            *vertex = *latest - 1;
        }
        Ok(first..self.sources.len() as u32)
    }
}

/// How many corners each of `count` vertices is at.
pub(super) fn valences(corners: impl Iterator<Item = u32>, count: usize) -> Result<Vec<u32>> {
    let mut valences = zeros(count)?;
    corners.for_each(|vertex| valences[vertex as usize] += 1);
    Ok(valences)
}
