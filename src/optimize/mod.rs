//! Ordering triangles and vertices for the GPU, and simplifying. The algorithms are meshoptimizer's, by way of its
//! Rust port `optimesh`.
//!
//! These calls belong to an import and not to a frame: they take their memory from the system allocator.

mod collapse;
mod geometry;
mod hints;
mod order;
mod problem;
mod runs;
mod shells;
mod simplify;

pub use order::{OrderOptions, order_triangles, order_vertices};
pub use simplify::{Simplified, SimplifyOptions, simplify};
#[cfg(feature = "models")]
pub(crate) use {
    collapse::Goal,
    geometry::Level,
    problem::{Halving, Problem},
    shells::SMALL_SHELL,
    simplify::share_of,
};

use crate::Result;
use crate::buffer::arrays::{collected, exhausted};

pub(crate) fn zeros<T: bytemuck::Zeroable>(len: usize) -> Result<Vec<T>> {
    bytemuck::allocation::try_zeroed_vec(len).map_err(|()| exhausted())
}
