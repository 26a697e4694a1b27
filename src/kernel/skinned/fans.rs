//! The triangles around each point, by which a normal follows the morph targets smoothly.

use glam::Vec3;

use super::points::Points;
use super::posture::Posture;
use crate::Result;
use crate::context::{Allocator, Array};

/// A point with more triangles than this goes by its first ones.
const MOST_READ: usize = 32;

#[derive(Debug)]
pub(super) struct Fans {
    /// Where each point's triangles start, and the last one's end. Empty with no morph targets.
    starts: Array<u32>,
    triangles: Array<u32>,
}

impl Fans {
    pub(super) fn new(allocator: Allocator, points: &Points) -> Result<Self> {
        if points.target_count == 0 {
            return Ok(Self { starts: Array::empty(), triangles: Array::empty() });
        }
        let corners = points.corners.as_flattened();
        let mut starts = Array::<u32>::zeroed(allocator, points.len() + 1)?;
        let mut triangles = Array::zeroed(allocator, corners.len())?;
        corners.iter().for_each(|&point| starts[point as usize] += 1);
        (1..starts.len()).for_each(|point| starts[point] += starts[point - 1]);
        for (corner, &point) in corners.iter().enumerate().rev() {
            starts[point as usize] -= 1;
            triangles[starts[point as usize] as usize] = (corner / 3) as u32;
        }
        Ok(Self { starts, triangles })
    }

    /// A normal at a point, turned as the targets turn the triangles there that are on its side.
    pub(super) fn follow(&self, points: &Points, posture: &Posture<'_>, point: u32, normal: Vec3) -> Vec3 {
        let Some(&[start, end]) = self.starts.get(point as usize..point as usize + 2) else { return normal };
        let face = |[a, b, c]: [Vec3; 3]| (b - a).as_dvec3().cross((c - a).as_dvec3());
        let mut sums = [glam::DVec3::ZERO; 2];
        for &triangle in self.triangles[start as usize..end as usize].iter().take(MOST_READ) {
            let corners = points.of_triangle(triangle);
            let at_rest = face(corners.map(|point| points.at_rest(point).into()));
            if at_rest.dot(normal.into()) > 0.0 {
                sums[0] += at_rest;
                sums[1] += face(corners.map(|point| posture.morphed(points, point, points.at_rest(point)).into()));
            }
        }
        match sums.map(|sum| sum.try_normalize().map(|unit| unit.as_vec3())) {
            [Some(from), Some(to)] if from != to => turned_along(from, to, normal),
            _ => normal,
        }
    }
}

/// Turns a vector the shortest way that takes one unit vector to another, by two reflections. glam's quaternions give
/// other bits on other processors.
fn turned_along(from: Vec3, to: Vec3, vector: Vec3) -> Vec3 {
    let halfway = (from + to).try_normalize().unwrap_or_else(|| from.any_orthonormal_vector());
    vector.reflect(from).reflect(halfway)
}
