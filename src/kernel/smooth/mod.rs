//! Per-vertex normals and tangents: each triangle adds to a sum at its three vertices.
//!
//! A vertex is staged into a record that holds its input and its sum, so a triangle costs three vector loads and three
//! vector adds in any layout. Records are staged just before their first triangle and finished just after their last,
//! which keeps them in cache when the mesh is in a coherent order.
//!
//! Tangents are Lengyel's, from "Computing Tangent Space Basis Vectors for an Arbitrary Mesh" (2001).

mod joined;
mod normals;
mod plan;
mod sweep;
mod tangents;

pub use normals::{NormalOptions, vertex_normals};
pub use tangents::vertex_tangents;

use crate::simd::Lanes;

/// Vertices are staged and finished this many at a time.
const PAGE: usize = 2 * crate::simd::MAX_LANES;

/// Triangles are planned this many at a time.
const BLOCK: usize = 256;

/// The fourth component of a sum. Any triangle adds +0 or more, which clears the sign.
const UNTOUCHED: f32 = -0.0;

trait Summation: Copy {
    type Record: bytemuck::Pod;

    /// Fills the records of a vector of vertices from `first`.
    fn stage<L: Lanes>(&self, first: usize, records: &mut [Self::Record]);

    /// Adds two triangles to their vertices' records.
    ///
    /// # Safety
    /// They must be valid and aligned to their size. They may be the same.
    unsafe fn add<L: Lanes>(triangles: [[*mut Self::Record; 3]; 2]);

    /// Writes the output of a vector of vertices from `first`.
    fn finish<L: Lanes>(&self, first: usize, records: &[Self::Record]);
}
