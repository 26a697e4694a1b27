//! A mesh as the simplifier takes it, and the methods that are tried on it.

use std::collections::HashMap;

use glam::{UVec3, Vec3};
use optimesh::simplifier::{
    self, Attributes, SIMPLIFY_ERROR_ABSOLUTE, SIMPLIFY_LOCK_BORDER, SIMPLIFY_PERMISSIVE, SIMPLIFY_REGULARIZE_LIGHT,
    SIMPLIFY_SPARSE, SIMPLIFY_VERTEX_LOCK, SIMPLIFY_VERTEX_PROTECT, SimplifyTarget, VertexData,
};

use super::hints::{Hints, Roles};
use super::runs::{Copies, Runs, valences};
use super::zeros;
use crate::buffer::Stream;
use crate::buffer::arrays::{check_room, collected, exhausted, repeated};
use crate::error::{ensure, error};
use crate::geometry::alike::{firsts, numbered};
use crate::geometry::sides::shells;
use crate::{Context, Result};

/// The simplifier takes time in the square of this.
const MAX_TRIANGLES_AT_A_POINT: u32 = 32_768;

/// With more vertices than this at one point, copies of a surface may lie on each other.
const CROWD: u32 = 8;

/// An error that is hard to see.
pub(super) const SMALL_ERROR: f32 = 0.01;

/// Where to stop, and what may be given up on the way.
#[derive(Clone, Copy, PartialEq)]
pub(crate) struct Goal {
    pub triangles: usize,
    /// A share of [`Problem::size`].
    pub max_error: f32,
    pub lock_border: bool,
    pub moves_seams: bool,
    /// As a last resort, gives up the border and then how the triangles join.
    pub breaks_up: bool,
}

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
    positions: Vec<Vec3>,
    hints: Hints,
    /// Marks the copies that must stay, and again with those on seams.
    locks: Vec<u8>,
    locks_and_seams: Vec<u8>,
    /// Whether any vertices at one point differ in nothing but their normals and tangents.
    has_creases: bool,
    /// Triangles of an even size and shape bend better.
    evenness: u32,
    /// The longest side of its box.
    pub size: f32,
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
        Ok(Self { runs, sources, run_ends, positions, hints, locks, locks_and_seams, has_creases, evenness, size })
    }

    /// Tries ever freer methods until one reaches the goal.
    pub fn solve(&self, goal: &Goal) -> Result<Solution> {
        let (mut corners, error, is_forced) = self.reduce(&self.runs.corners, goal, 0)?;
        let run_of = |triangle: &[u32; 3]| self.run_ends.partition_point(|&end| end <= triangle[0]);
        // Only a forced result can have triangles that changed their run.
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
            let goal = Goal { triangles, max_error: f32::MAX, lock_border: false, moves_seams: true, breaks_up: false };
            let (fewer, error, _) = self.reduce(&corners, &goal, SIMPLIFY_SPARSE | SIMPLIFY_ERROR_ABSOLUTE)?;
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

    fn reduce(&self, corners: &[u32], goal: &Goal, flags: u32) -> Result<(Vec<u32>, f32, bool)> {
        let wanted = goal.triangles * 3;
        if wanted >= corners.len() {
            return Ok((collected(corners.iter().copied())?, 0.0, false));
        }
        let collapse = |flags, locks: &[u8]| {
            let Hints { values, weights } = &self.hints;
            let attributes = Attributes { data: values, stride: 4 * weights.len(), weights, count: weights.len() };
            let target = SimplifyTarget { target_index_count: wanted, target_error: goal.max_error, options: flags };
            self.attempt(corners, |output, vertices| {
                simplifier::simplify_with_attributes(output, corners, vertices, &attributes, Some(locks), &target)
            })
        };
        let free = flags | self.evenness;
        let asked = free | if goal.lock_border { SIMPLIFY_LOCK_BORDER } else { 0 };
        let small_error = if flags & SIMPLIFY_ERROR_ABSOLUTE == 0 { SMALL_ERROR } else { SMALL_ERROR * self.size };
        let rank = |attempt: &(Vec<u32>, f32)| (attempt.0.len().max(wanted), attempt.1);
        let mut best = collapse(asked, &self.locks)?;
        if self.has_creases && (best.0.len() > wanted || best.1 > small_error) {
            let across = collapse(asked | SIMPLIFY_PERMISSIVE, &self.locks_and_seams)?;
            if rank(&across) < rank(&best) {
                best = across;
            }
        }
        let unforced = best.0.len();
        if best.0.len() > wanted && goal.breaks_up && goal.lock_border {
            best = collapse(free | SIMPLIFY_PERMISSIVE, &self.locks_and_seams)?;
        }
        if best.0.len() > wanted && goal.moves_seams && self.locks != self.locks_and_seams {
            let moved = collapse(free | SIMPLIFY_PERMISSIVE, &self.locks)?;
            if moved.0.len() < best.0.len() {
                best = moved;
            }
        }
        if best.0.len() > wanted && goal.breaks_up {
            best = self.attempt(corners, |output, vertices| {
                simplifier::simplify_sloppy(output, corners, vertices, None, wanted, 1.0)
            })?;
        }
        let is_forced = best.0.len() < unforced;
        Ok((best.0, best.1, is_forced))
    }

    fn attempt(
        &self,
        corners: &[u32],
        run: impl FnOnce(&mut [u32], &VertexData<'_>) -> (usize, f32),
    ) -> Result<(Vec<u32>, f32)> {
        let mut result = zeros(corners.len())?;
        let count = self.positions.len();
        check_room(corners.len() * 28 + count.min(corners.len()) * (160 + 20 * self.hints.weights.len()), 1)?;
        let vertices = VertexData { positions: bytemuck::cast_slice(&self.positions), count, stride: 12 };
        let (len, error) = run(&mut result, &vertices);
        result.truncate(len);
        Ok((result, error))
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
