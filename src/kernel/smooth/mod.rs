//! Per-vertex normals and tangents: each triangle adds to a sum at its three vertices.
//!
//! A vertex is staged into a record that holds its input and its sum, so a triangle costs three vector loads and three
//! vector adds in any layout. Records are staged just before their first triangle and finished just after their last,
//! which keeps them in cache when the mesh is in a coherent order.

mod joined;
mod normals;
mod plan;
mod sweep;
mod tangents;

pub use normals::{NormalOptions, vertex_normals};
pub use tangents::vertex_tangents;

use crate::simd::Lanes;

/// Vertices are staged and finished this many at a time.
const PAGE: usize = crate::simd::MAX_LANES;

/// Triangles are planned this many at a time.
const BLOCK: usize = 256;

trait Summation: Copy {
    type Record: bytemuck::Pod;

    /// Fills the records of a vector of vertices from `first`.
    fn stage<L: Lanes>(&self, first: usize, records: &mut [Self::Record]);

    /// Adds one triangle to its vertices' records.
    ///
    /// # Safety
    /// They must be valid and aligned to their size. They may be the same.
    unsafe fn add<L: Lanes>(corners: [*mut Self::Record; 3]);

    /// Writes the output of a vector of vertices from `first`.
    fn finish<L: Lanes>(&self, first: usize, records: &[Self::Record]);
}
