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

use crate::{Error, ErrorKind, Result};

fn out_of_memory() -> Error {
    Error::new(ErrorKind::OutOfMemory, "there is not enough memory for the mesh")
}

pub(crate) fn zeros<T: bytemuck::Zeroable>(len: usize) -> Result<Vec<T>> {
    bytemuck::allocation::try_zeroed_vec(len).map_err(|()| out_of_memory())
}

pub(crate) fn collected<T>(items: impl ExactSizeIterator<Item = T>) -> Result<Vec<T>> {
    let mut collected = Vec::new();
    collected.try_reserve_exact(items.len()).map_err(|_| out_of_memory())?;
    collected.extend(items);
    Ok(collected)
}

/// `optimesh` aborts when an allocation fails, so ask for as much as it will need, and give that back, before a call.
fn check_room(bytes: usize) -> Result<()> {
    let mut room = Vec::<u8>::new();
    room.try_reserve_exact(bytes).map_err(|_| out_of_memory())?;
    // An allocation that nothing reads could be optimized away.
    std::hint::black_box(&room);
    Ok(())
}
