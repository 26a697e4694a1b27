//! Keeping small shells. The simplifier shrinks one to nothing, since that is a small error.

use std::cell::RefCell;
use std::collections::HashMap;

use super::collapse::{Goal, Surface};
use super::runs::valences;
use crate::Result;
use crate::buffer::arrays::{collected, exhausted, extend};
use crate::geometry::sides::shells;

/// A shell of so few triangles is a card or a box, which cannot lose one without a hole or a dent. Larger ones keep
/// as many.
pub(crate) const SMALL_SHELL: usize = 12;

/// The pieces of a mesh that share no position.
pub(super) struct Shells {
    of_vertex: Vec<u32>,
    /// The corners of each that has been simplified alone.
    smallest: RefCell<HashMap<u32, Vec<u32>>>,
}

impl Shells {
    /// `points` gives vertices at one position one number.
    pub fn new(corners: &[u32], points: &[u32]) -> Result<Self> {
        let triangles = corners.as_chunks::<3>().0.iter();
        let of_point = shells(triangles.map(|corners| corners.map(|vertex| points[vertex as usize])), points.len())?;
        let of_vertex = collected(points.iter().map(|&point| of_point[point as usize]))?;
        Ok(Self { of_vertex, smallest: RefCell::default() })
    }

    /// `fewer`, in which each shell of `all` that is left with too few triangles has been simplified alone instead.
    pub fn restored(&self, surface: &Surface, all: &[u32], fewer: &[u32]) -> Result<Vec<u32>> {
        let shell_of = |triangle: &[u32; 3]| self.of_vertex[triangle[0] as usize];
        let sizes = |triangles: &[[u32; 3]]| valences(triangles.iter().map(shell_of), self.of_vertex.len());
        let all = all.as_chunks::<3>().0;
        let fewer = fewer.as_chunks::<3>().0;
        let had = sizes(all)?;
        let kept = sizes(fewer)?;
        let is_starved = |triangle: &&[u32; 3]| {
            let shell = shell_of(triangle) as usize;
            kept[shell] < had[shell].min(SMALL_SHELL as u32)
        };
        let mut corners = collected(fewer.iter().filter(|triangle| !is_starved(triangle)).flatten().copied())?;
        let mut starved = collected(all.iter().filter(is_starved).copied())?;
        starved.sort_unstable_by_key(|triangle| (shell_of(triangle), *triangle));
        let mut smallest = self.smallest.borrow_mut();
        for whole in starved.chunk_by(|one, other| shell_of(one) == shell_of(other)) {
            let shell = shell_of(&whole[0]);
            if !smallest.contains_key(&shell) {
                smallest.try_reserve(1).map_err(|_| exhausted())?;
                smallest.insert(shell, smallest_of(surface, whole.as_flattened())?);
            }
            extend(&mut corners, smallest[&shell].iter().copied())?;
        }
        Ok(corners)
    }
}

fn smallest_of(surface: &Surface, shell: &[u32]) -> Result<Vec<u32>> {
    // The last collapses can take a thin shell well below its goal.
    let goals = std::iter::successors(Some(SMALL_SHELL), |goal| Some(goal + goal / 4));
    for goal in goals.take_while(|goal| 3 * goal < shell.len()) {
        let fewer = surface.reduce_alone(shell, &Goal::of(goal))?;
        if fewer.len() >= 3 * SMALL_SHELL {
            return Ok(fewer);
        }
    }
    collected(shell.iter().copied())
}
