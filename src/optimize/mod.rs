//! Ordering triangles and vertices for the GPU, and simplifying. The algorithms are meshoptimizer's, by way of its
//! Rust port `optimesh`.
//!
//! These calls belong to an import and not to a frame: they take their memory from the system allocator.

mod geometry;
mod hints;
mod order;
mod runs;
mod simplify;

pub use order::{OrderOptions, order_triangles, order_vertices};
pub use simplify::{Simplified, SimplifyOptions, simplify};

use crate::Result;
use crate::buffer::arrays::{collected, exhausted};

pub(crate) fn zeros<T: bytemuck::Zeroable>(len: usize) -> Result<Vec<T>> {
    bytemuck::allocation::try_zeroed_vec(len).map_err(|()| exhausted())
}

/// `optimesh` aborts when an allocation fails, so ask for as much as it will need, and give that back, before a call.
fn check_room(bytes: usize) -> Result<()> {
    let mut room = Vec::<u8>::new();
    room.try_reserve_exact(bytes).map_err(|_| exhausted())?;
    // An allocation that nothing reads could be optimized away.
    std::hint::black_box(&room);
    Ok(())
}
