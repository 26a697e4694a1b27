//! Ordering triangles and vertices for the GPU, and simplifying meshes for levels of detail.
//!
//! The algorithms are meshoptimizer's, but the library defines none of its symbols, so it links beside your own copy.
//! These calls belong to an import and not to a frame: they take their memory from the system allocator. They need
//! triangles that share their vertices, as meshlane_cook and meshlane_weld leave them.
//!
//! A level of detail with a quarter of the triangles, over the same vertex buffer:
//!
//! ```c
//! meshlane_simplify_options options = {.struct_size = sizeof options, .ratio = 0.25f};
//! meshlane_simplify_result result = {.struct_size = sizeof result};
//! meshlane_simplify(context, &mesh, &options, level, sizeof *level, &result);
//! mesh.indices = level;
//! mesh.index_count = result.index_count;
//! meshlane_order_triangles(context, &mesh, NULL, level, sizeof *level);
//! ```

mod order;
mod simplify;

use std::ffi::c_void;

use crate::Result;
use crate::error::ensure;
use crate::ffi::kernel;

/// Writes indices of `size` bytes. Nothing may still borrow the input, which can be the same array.
///
/// # Safety
/// `output` must be NULL or have room for them.
unsafe fn write_indices(indices: &[u32], output: *mut c_void, size: u32) -> Result<()> {
    let largest = indices.iter().copied().max().unwrap_or(0);
    let fits = largest <= kernel::largest_index(size, "index_size")?;
    ensure!(fits, Capacity, "index_size is 2, but an index is {largest}; use 4 bytes");
    // SAFETY: the caller vouches for the memory.
    unsafe { kernel::write_indices(indices, output, size, "indices") }
}
