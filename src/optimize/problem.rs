//! A mesh as the simplifier takes it.

use std::collections::HashMap;

use glam::{UVec3, Vec3};
use optimesh::simplifier::{self, SIMPLIFY_REGULARIZE_LIGHT, SIMPLIFY_VERTEX_LOCK, SIMPLIFY_VERTEX_PROTECT};

use super::collapse::{Goal, Surface};
use super::hints::Roles;
use super::runs::{Copies, Runs, valences};
use super::shells::Shells;
use super::zeros;
use crate::buffer::Stream;
use crate::buffer::arrays::{collected, exhausted, repeated};
use crate::error::{ensure, error};
use crate::geometry::alike::{firsts, numbered};
use crate::geometry::sides::shells;
use crate::{Context, Result};

/// The simplifier takes time in the square of this.
const MAX_TRIANGLES_AT_A_POINT: u32 = 32_768;

/// With more vertices than this at one point, copies of a surface may lie on each other.
const CROWD: u32 = 8;

pub(crate) struct Solution {
    pub(super) runs: Runs,
    /// A share of [`Problem::size`].
    pub error: f32,
    pub is_forced: bool,
}

/// A goal, and what comes of it when small shells are kept.
#[cfg(feature = "models")]
pub(crate) struct Halving {
    pub goal: usize,
    pub triangles: usize,
    /// In the mesh's own units.
    pub error: f64,
}

/// All of a mesh's runs together. Each has its own copies of the vertices, so where two meet is a seam.
pub(crate) struct Problem {
    /// Their corners name copies.
    runs: Runs,
    /// The vertex that each copy is of, and the copy after each run's last.
    sources: Vec<u32>,
    run_ends: Vec<u32>,
    shells: Shells,
    surface: Surface,
}

impl Problem {
    pub(super) fn new(context: &mut Context, mut runs: Runs, position: Stream<'_>, roles: &Roles<'_>) -> Result<Self> {
        let mut copies = Copies::new(position.len())?;
        let mut run_ends = zeros(runs.ends.len())?;
        for (range, end) in Runs::ranges(&runs.ends).zip(&mut run_ends) {
            *end = copies.add_run(&mut runs.corners[range])?.end;
        }
        let sources = copies.sources;
        // Adding zero makes -0 into 0, since the library compares bits.
        let mut positions = collected(sources.iter().map(|&vertex| position.vec3(vertex as usize) + Vec3::ZERO))?;
        if let Some(copy) = positions.iter().position(|position| !(*position * 2.0).is_finite()) {
            let vertex = sources[copy];
            let position = positions[copy];
            return Err(error!(Argument, "vertex {vertex} is at {position}; only finite positions can be simplified"));
        }
        let (points, point_count) = points_of(context, &runs.corners, &mut positions)?;
        let most = valences(runs.corners.iter().map(|&copy| points[copy as usize]), point_count)?.into_iter().max();
        let most = most.unwrap_or(0);
        ensure!(
            most <= MAX_TRIANGLES_AT_A_POINT,
            Limit,
            "{most} triangles meet at one point; the limit for simplifying is {MAX_TRIANGLES_AT_A_POINT}"
        );

        let is_locked = |vertex: u32| roles.locked.get(vertex as usize) == Some(&true);
        let locks = collected(sources.iter().map(|&vertex| if is_locked(vertex) { SIMPLIFY_VERTEX_LOCK } else { 0 }))?;
        let mut locks_and_seams = collected(locks.iter().copied())?;
        let mut has_creases = false;
        let first_copies = firsts(&points, point_count)?;
        let run_of = |copy: usize| run_ends.partition_point(|&end| end as usize <= copy);
        for (copy, first) in points.iter().map(|&point| first_copies[point as usize] as usize).enumerate() {
            if copy == first {
            } else if run_of(copy) != run_of(first) || roles.is_seam(sources[copy] as usize, sources[first] as usize) {
                locks_and_seams[copy] |= SIMPLIFY_VERTEX_PROTECT;
            } else {
                has_creases = true;
            }
        }
        let size = simplifier::simplify_scale(bytemuck::cast_slice(&positions), sources.len(), 12);
        let hints = roles.hints(&sources, size)?;
        let evenness = if roles.deforms() { SIMPLIFY_REGULARIZE_LIGHT } else { 0 };
        let surface = Surface { positions, hints, locks, locks_and_seams, has_creases, evenness, size };
        let shells = Shells::new(&runs.corners, &points)?;
        Ok(Self { runs, sources, run_ends, shells, surface })
    }

    /// The longest side of its box.
    #[cfg(feature = "models")]
    pub fn size(&self) -> f32 {
        self.surface.size
    }

    /// Tries ever freer methods until one reaches the goal.
    pub fn solve(&self, goal: &Goal) -> Result<Solution> {
        let (mut corners, error, is_forced) = self.surface.reduce(&self.runs.corners, goal, 0)?;
        if goal.keeps_shells {
            corners = self.shells.restored(&self.surface, &self.runs.corners, &corners)?;
        }
        let run_of = |triangle: &[u32; 3]| self.run_ends.partition_point(|&end| end <= triangle[0]);
        // Only a forced result or a restored shell can have triangles out of their run's place.
        let triangles = corners.as_chunks_mut::<3>().0;
        if !triangles.is_sorted_by_key(run_of) {
            triangles.sort_unstable_by_key(|triangle| (run_of(triangle), *triangle));
        }
        let ends =
            (0..self.run_ends.len()).map(|run| 3 * triangles.partition_point(|triangle| run_of(triangle) <= run));
        let ends = collected(ends)?;
        corners.iter_mut().for_each(|copy| *copy = self.sources[*copy as usize]);
        Ok(Solution { runs: Runs { corners, ends }, error, is_forced })
    }

    /// From the whole mesh on, each halving that leaves fewer triangles.
    #[cfg(feature = "models")]
    pub fn halvings(&self) -> Result<Vec<Halving>> {
        use super::shells::SMALL_SHELL;

        let flags = simplifier::SIMPLIFY_SPARSE | simplifier::SIMPLIFY_ERROR_ABSOLUTE;
        let mut corners = collected(self.runs.corners.iter().copied())?;
        let mut halvings = vec![Halving { goal: corners.len() / 3, triangles: corners.len() / 3, error: 0.0 }];
        let mut error = 0.0;
        while corners.len() / 3 > SMALL_SHELL {
            let goal = Goal::of((corners.len() / 6).max(SMALL_SHELL));
            let (fewer, step_error, _) = self.surface.reduce(&corners, &goal, flags)?;
            corners = fewer;
            error = libm::hypotf(error, step_error);
            let triangles = self.shells.restored(&self.surface, &self.runs.corners, &corners)?.len() / 3;
            if halvings.last().is_some_and(|last| triangles < last.triangles) {
                halvings.push(Halving { goal: corners.len() / 3, triangles, error: error.into() });
            }
            if corners.len() / 3 > goal.triangles {
                break;
            }
        }
        Ok(halvings)
    }
}

/// A number for each position, which equal ones share, and how many numbers there are.
///
/// The library joins all the vertices at one position, in time that grows as their square, and can then move none. So
/// copies of a surface that lie on each other are first set apart by a few steps of an f32.
fn points_of(context: &mut Context, corners: &[u32], positions: &mut [Vec3]) -> Result<(Vec<u32>, usize)> {
    let mut number =
        |positions: &[Vec3]| numbered(context, &[Stream::packed::<f32>(bytemuck::cast_slice(positions), 3)?]);
    let (points, count) = number(positions)?;
    if valences(points.iter().copied(), count)?.into_iter().all(|crowd| crowd <= CROWD) {
        return Ok((points, count));
    }
    let triangles = corners.as_chunks::<3>().0;
    let islands = shells(triangles.iter().copied(), positions.len())?;
    // An island is known by its lowest triangle, begun at its lowest point.
    let mut keys = repeated([u32::MAX; 3], positions.len())?;
    for triangle in triangles {
        let [a, b, c] = triangle.map(|copy| points[copy as usize]);
        let key = &mut keys[islands[triangle[0] as usize] as usize];
        *key = [a, b, c].min([b, c, a]).min([c, a, b]).min(*key);
    }
    let mut layers = repeated(0_u32, positions.len())?;
    let mut seen = HashMap::new();
    for (copy, position) in positions.iter_mut().enumerate() {
        let island = islands[copy] as usize;
        if island == copy {
            seen.try_reserve(1).map_err(|_| exhausted())?;
            layers[island] = *seen.entry(keys[island]).and_modify(|layer| *layer += 1).or_insert(0);
        }
        let steps = UVec3::new(layers[island] % 32, layers[island] / 32 % 32, layers[island] / 1024);
        *position =
            Vec3::from((UVec3::from(position.to_array().map(f32::to_bits)) + steps).to_array().map(f32::from_bits));
    }
    number(positions)
}
