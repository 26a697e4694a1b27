//! The library's methods of simplifying, from the most careful on.

use glam::Vec3;
use optimesh::simplifier::{
    self, Attributes, SIMPLIFY_ERROR_ABSOLUTE, SIMPLIFY_LOCK_BORDER, SIMPLIFY_PERMISSIVE, SimplifyTarget, VertexData,
};

use super::hints::Hints;
use super::zeros;
use crate::Result;
use crate::buffer::arrays::{check_room, collected};

/// An error that is hard to see.
pub(super) const SMALL_ERROR: f32 = 0.01;

/// Where to stop, and what may be given up on the way.
#[derive(Clone, Copy, PartialEq)]
pub(crate) struct Goal {
    pub triangles: usize,
    /// A share of the mesh's size.
    pub max_error: f32,
    pub lock_border: bool,
    pub moves_seams: bool,
    /// As a last resort, gives up the border and then how the triangles join.
    pub breaks_up: bool,
    /// Whether small shells are put back, beyond the goal.
    pub keeps_shells: bool,
}

impl Goal {
    /// As near to so many triangles as collapsing edges comes.
    pub fn of(triangles: usize) -> Self {
        Self {
            triangles,
            max_error: f32::MAX,
            lock_border: false,
            moves_seams: true,
            breaks_up: false,
            keeps_shells: false,
        }
    }
}

/// Vertices as the library reads them.
pub(super) struct Surface {
    pub positions: Vec<Vec3>,
    pub hints: Hints,
    /// Marks those that must stay, and again with those on seams.
    pub locks: Vec<u8>,
    pub locks_and_seams: Vec<u8>,
    /// Whether any vertices at one point differ in nothing but their normals and tangents.
    pub has_creases: bool,
    /// Triangles of an even size and shape bend better.
    pub evenness: u32,
    /// The longest side of its box.
    pub size: f32,
}

impl Surface {
    /// The corners that are left, their error, and whether a last resort was needed.
    pub fn reduce(&self, corners: &[u32], goal: &Goal, flags: u32) -> Result<(Vec<u32>, f32, bool)> {
        let wanted = goal.triangles * 3;
        let can_move = goal.breaks_up || corners.iter().any(|&vertex| self.locks[vertex as usize] == 0);
        if wanted >= corners.len() || !can_move {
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

    /// The corners that are left of a few triangles, in time that follows their number and not the surface's size.
    pub fn reduce_alone(&self, corners: &[u32], goal: &Goal) -> Result<Vec<u32>> {
        let mut used = collected(corners.iter().map(|&vertex| vertex as usize))?;
        used.sort_unstable();
        used.dedup();
        let width = self.hints.weights.len();
        let values = collected(used.iter().flat_map(|vertex| &self.hints.values[vertex * width..][..width]).copied())?;
        let alone = Self {
            positions: collected(used.iter().map(|&vertex| self.positions[vertex]))?,
            hints: Hints { values, weights: self.hints.weights.clone() },
            locks: collected(used.iter().map(|&vertex| self.locks[vertex]))?,
            locks_and_seams: collected(used.iter().map(|&vertex| self.locks_and_seams[vertex]))?,
            ..*self
        };
        let place_of = |&vertex: &u32| used.partition_point(|&other| other < vertex as usize) as u32;
        let (mut fewer, ..) = alone.reduce(&collected(corners.iter().map(place_of))?, goal, 0)?;
        fewer.iter_mut().for_each(|place| *place = used[*place as usize] as u32);
        Ok(fewer)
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
