//! A mesh as the simplifier takes it.

use std::collections::HashMap;

use glam::{UVec3, Vec3};
use optimesh::simplifier::{self, SIMPLIFY_REGULARIZE_LIGHT, SIMPLIFY_VERTEX_LOCK, SIMPLIFY_VERTEX_PROTECT};

use super::collapse::{Goal, Surface};
use super::hints::Roles;
use super::runs::{Copies, Runs, valences};
use super::zeros;
use crate::buffer::Stream;
use crate::buffer::arrays::{collected, exhausted, extend, repeated};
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

/// All of a mesh's runs together. Each has its own copies of the vertices, so where two meet is a seam.
pub(crate) struct Problem {
    /// Their corners name copies.
    runs: Runs,
    /// The vertex that each copy is of, and the copy after each run's last.
    sources: Vec<u32>,
    run_ends: Vec<u32>,
    /// A number for each copy, which those at one position share.
    points: Vec<u32>,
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
        Ok(Self { runs, sources, run_ends, points, surface })
    }

    /// The longest side of its box.
    pub fn size(&self) -> f32 {
        self.surface.size
    }

    /// Tries ever freer methods until one reaches the goal.
    pub fn solve(&self, goal: &Goal) -> Result<Solution> {
        let (mut corners, error, is_forced) = self.surface.reduce(&self.runs.corners, goal, 0)?;
        if goal.least_in_a_shell > 0 && corners.len() < self.runs.corners.len() {
            self.restore_small_shells(&mut corners, goal)?;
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

    /// The triangles that are left, and the error in the mesh's own units, after each halving down to `least`.
    #[cfg(feature = "models")]
    pub fn halvings(&self, least: usize) -> Result<Vec<(usize, f32)>> {
        let mut corners = collected(self.runs.corners.iter().copied())?;
        let mut halvings = vec![(corners.len() / 3, 0.0_f32)];
        while let Some(&(count, so_far)) = halvings.last().filter(|last| last.0 > least) {
            let triangles = (count / 2).max(least);
            let goal = Goal::of(triangles);
            let (fewer, error, _) = self.surface.reduce(
                &corners,
                &goal,
                simplifier::SIMPLIFY_SPARSE | simplifier::SIMPLIFY_ERROR_ABSOLUTE,
            )?;
            if fewer.len() == corners.len() {
                break;
            }
            corners = fewer;
            halvings.push((corners.len() / 3, libm::hypotf(so_far, error)));
            if corners.len() / 3 > triangles {
                break;
            }
        }
        Ok(halvings)
    }

    /// The simplifier shrinks a small shell to nothing, since that is a small error. Each is done again alone.
    fn restore_small_shells(&self, corners: &mut Vec<u32>, goal: &Goal) -> Result<()> {
        let all = self.runs.corners.as_chunks::<3>().0;
        let at_points = all.iter().map(|triangle| triangle.map(|copy| self.points[copy as usize]));
        let shells = shells(at_points, self.points.len())?;
        let shell_of = |triangle: &[u32; 3]| shells[self.points[triangle[0] as usize] as usize];
        let had = valences(all.iter().map(shell_of), shells.len())?;
        let kept = valences(corners.as_chunks::<3>().0.iter().map(shell_of), shells.len())?;
        // A collapse takes two triangles, so it can end just below its goal.
        let is_starved = |triangle: &&[u32; 3]| {
            let [had, kept] = [&had, &kept].map(|counts| counts[shell_of(triangle) as usize] as usize);
            kept < had.min(goal.least_in_a_shell - 1)
        };
        let mut starved = collected(all.iter().filter(is_starved).copied())?;
        if starved.is_empty() {
            return Ok(());
        }
        starved.sort_unstable_by_key(|triangle| (shell_of(triangle), *triangle));
        *corners = collected(corners.as_chunks::<3>().0.iter().filter(|it| !is_starved(it)).flatten().copied())?;
        let goal = Goal { moves_seams: goal.moves_seams, ..Goal::of(goal.least_in_a_shell) };
        for shell in starved.chunk_by(|one, other| shell_of(one) == shell_of(other)) {
            let fewer = self.surface.reduce_alone(shell.as_flattened(), &goal)?;
            extend(corners, if fewer.is_empty() { shell.as_flattened() } else { &fewer }.iter().copied())?;
        }
        Ok(())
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
