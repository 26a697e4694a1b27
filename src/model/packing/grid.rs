//! What each vertex of a part is rounded to. Steps are powers of two, so a fine grid holds every point of a coarse one.

use std::hash::{BuildHasher, RandomState};
use std::ops::Range;

use glam::{DVec3, Vec3};

use crate::Result;
use crate::buffer::arrays::{collected, repeated};
use crate::geometry::{Geometry, POSITION};

/// The exponent of a step that changes no f32.
pub(super) const EXACT: i16 = -150;
/// The exponent of a step that nothing has limited yet.
const FREE: i16 = 128;

/// A connected piece is at least this many steps across.
const STEPS_IN_A_PIECE: f64 = 64.0;
/// An edge that is too short for its grid gets this many steps.
const STEPS_IN_AN_EDGE: f64 = 16.0;

/// The exponent of the largest step that is at most this long.
pub(super) fn exponent_within(length: f64) -> i16 {
    ((length.to_bits() >> 52 & 0x7ff) as i16 - 1023).clamp(EXACT, FREE)
}

pub(super) fn step(exponent: i16) -> f64 {
    f64::from_bits(((exponent + 1023) as u64) << 52)
}

pub(super) fn rounded(value: f32, exponent: i16) -> f32 {
    // Adding this leaves no bits below the unit. Ties go to even, so mirror images stay so.
    const SHIFT: f64 = (3_u64 << 51) as f64;
    let steps = f64::from(value) * step(-exponent);
    let result = ((steps + SHIFT - SHIFT) * step(exponent)) as f32;
    if steps.abs() < f64::from(1 << 24) && result.is_finite() { result } else { value }
}

/// For each key, the place of the first that equals it.
pub(super) fn first_equals(keys: &[[u32; 3]]) -> Result<Vec<u32>> {
    let bits = (keys.len() * 2).next_power_of_two().max(2).ilog2();
    let mut table = repeated(u32::MAX, 1 << bits)?;
    // A file cannot be made to collide. The result does not depend on the seed.
    let seed = RandomState::new().hash_one(0);
    let mix = |hash: u64, word: &u32| (hash.rotate_left(29) ^ u64::from(*word)).wrapping_mul(0x9e37_79b9_7f4a_7c15);
    collected(keys.iter().enumerate().map(|(place, key)| {
        let mut slot = (key.iter().fold(seed, mix) >> (64 - bits)) as usize;
        while keys.get(table[slot] as usize).is_some_and(|other| other != key) {
            slot = (slot + 1) & (table.len() - 1);
        }
        table[slot] = table[slot].min(place as u32);
        table[slot]
    }))
}

pub(super) struct Grid {
    pub positions: Vec<Vec3>,
    /// For each vertex, the first that has its position. That one's exponent counts for all of them.
    pub points: Vec<u32>,
    pub exponents: Vec<i16>,
    /// The corners of the box of its finite positions.
    pub bounds: [DVec3; 2],
    /// The size of its smallest connected piece.
    pub smallest_piece: f64,
}

impl Grid {
    /// The coarsest grid that keeps the shape of each piece.
    pub fn of(geometry: &Geometry) -> Result<Self> {
        let view = geometry.required(POSITION)?.view();
        let stream = view.stream();
        // Adding zero makes -0 into 0.
        let positions = collected((0..stream.len()).map(|vertex| stream.vec3(vertex) + Vec3::ZERO))?;
        let points = first_equals(bytemuck::cast_slice(&positions))?;
        let pieces = pieces(geometry, &points)?;
        let mut boxes = repeated([Vec3::MAX, Vec3::MIN], positions.len())?;
        let mut bounds = [Vec3::MAX, Vec3::MIN];
        for (position, &piece) in positions.iter().zip(&pieces).filter(|entry| entry.0.is_finite()) {
            for [min, max] in [&mut boxes[piece as usize], &mut bounds] {
                *min = min.min(*position);
                *max = max.max(*position);
            }
        }
        let size = |&[min, max]: &[Vec3; 2]| f64::from((max - min).max_element());
        let sizes = boxes.iter().map(size).filter(|&size| size > 0.0);
        let smallest_piece = sizes.reduce(f64::min).unwrap_or(0.0);
        let exponents = collected(pieces.iter().map(|&piece| match size(&boxes[piece as usize]) {
            size if size > 0.0 => exponent_within(size / STEPS_IN_A_PIECE),
            _ => FREE,
        }))?;
        Ok(Self { positions, points, exponents, bounds: bounds.map(|end| end.as_dvec3()), smallest_piece })
    }

    /// Makes no step larger than this one, and finer ones at the ends of the edges whose length is `short`.
    pub fn limit(&mut self, geometry: &Geometry, exponent: i16, short: Range<f64>) {
        self.exponents.iter_mut().for_each(|own| *own = exponent.min(*own));
        if short.is_empty() {
            return;
        }
        for_each_edge(geometry, |ends| {
            let [from, to] = ends.map(|vertex| self.positions[vertex as usize]);
            let length = f64::from((to - from).abs().max_element());
            if short.contains(&length) {
                ends.iter().for_each(|&vertex| self.refine(vertex, exponent_within(length / STEPS_IN_AN_EDGE)));
            }
        });
    }

    pub fn exponent(&self, vertex: u32) -> i16 {
        self.exponents[self.points[vertex as usize] as usize]
    }

    pub fn set_exponent(&mut self, vertex: u32, exponent: i16) {
        self.exponents[self.points[vertex as usize] as usize] = exponent;
    }

    pub fn refine(&mut self, vertex: u32, exponent: i16) {
        self.set_exponent(vertex, exponent.min(self.exponent(vertex)));
    }

    pub fn rounded(&self, vertex: u32) -> Vec3 {
        let exponent = self.exponent(vertex);
        self.positions[vertex as usize].map(|value| rounded(value, exponent))
    }
}

fn for_each_edge(geometry: &Geometry, mut visit: impl FnMut([u32; 2])) {
    for [a, b, c] in geometry.triangles() {
        visit([a, b]);
        visit([b, c]);
        visit([c, a]);
    }
    geometry.segments().for_each(visit);
}

/// For each vertex, the first of those that edges and shared positions join it to.
fn pieces(geometry: &Geometry, points: &[u32]) -> Result<Vec<u32>> {
    let mut parents = collected(points.iter().copied())?;
    for_each_edge(geometry, |ends| {
        let [a, b] = ends.map(|mut vertex| {
            while parents[vertex as usize] != vertex {
                parents[vertex as usize] = parents[parents[vertex as usize] as usize];
                vertex = parents[vertex as usize];
            }
            vertex
        });
        parents[a.max(b) as usize] = a.min(b);
    });
    // A parent comes before its children.
    (0..parents.len()).for_each(|vertex| parents[vertex] = parents[parents[vertex] as usize]);
    Ok(parents)
}
