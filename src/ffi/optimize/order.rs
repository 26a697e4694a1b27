//! Order for the vertex cache and for fetching.

use std::ffi::c_void;

use super::write_indices;
use crate::Result;
use crate::ffi::pointer::{borrow_mut, read_options, slice_mut};
use crate::ffi::{guard, meshlane_context, meshlane_geometry, meshlane_mesh, meshlane_status};
use crate::optimize::{self, OrderOptions};

/// How triangles are ordered.
#[repr(C)]
pub struct meshlane_order_options {
    /// `sizeof` this struct, in bytes.
    pub struct_size: u32,
    /// Not 0: prefer long strips, which compress better and miss the cache a little more often. 0 by default.
    pub for_compression: u32,
}

unsafe fn read(options: *const meshlane_order_options) -> Result<OrderOptions> {
    // SAFETY: the caller vouches for the memory.
    Ok(OrderOptions::default().for_compression(unsafe { read_options(options) }?.for_compression != 0))
}

/// Writes the mesh's triangles in an order that reuses the GPU's vertex cache. Each triangle stays as it is. For a mesh
/// with several materials, call it on each one's range of the index.
///
/// `indices` needs room for one index of `index_size` bytes, 2 or 4, for each corner. It may be the mesh's own.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn meshlane_order_triangles(
    context: *mut meshlane_context,
    mesh: *const meshlane_mesh,
    options: *const meshlane_order_options,
    indices: *mut c_void,
    index_size: u32,
) -> meshlane_status {
    // SAFETY: the caller vouches for the memory.
    unsafe {
        guard(context, "meshlane_order_triangles", |_| {
            let ordered = optimize::order_triangles(&meshlane_mesh::view(mesh)?, &read(options)?)?;
            write_indices(&ordered, indices, index_size)
        })
    }
}

/// Writes each vertex's number in order of first use to `remap`, and how many are used to `used_count`. The others get
/// `MESHLANE_UNUSED`. Call it after `meshlane_order_triangles`, and apply the result with `meshlane_remap_stream` and
/// `meshlane_remap_indices`.
///
/// `remap` needs room for `mesh->vertex_count` numbers.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn meshlane_order_vertices(
    context: *mut meshlane_context,
    mesh: *const meshlane_mesh,
    remap: *mut u32,
    used_count: *mut usize,
) -> meshlane_status {
    // SAFETY: the caller vouches for the memory.
    unsafe {
        guard(context, "meshlane_order_vertices", |_| {
            let mesh = meshlane_mesh::view(mesh)?;
            let used_count = borrow_mut(used_count, "used_count")?;
            *used_count = optimize::order_vertices(&mesh, slice_mut(remap, mesh.vertex_count(), "remap")?)?;
            Ok(())
        })
    }
}

/// Makes an indexed copy with both orders. Triangles stay in their groups, every attribute and morph target follows,
/// and unused vertices go. Lines and points are refused.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn meshlane_geometry_to_ordered(
    context: *mut meshlane_context,
    geometry: *const meshlane_geometry,
    options: *const meshlane_order_options,
    result: *mut *mut meshlane_geometry,
) -> meshlane_status {
    // SAFETY: the caller vouches for the memory.
    unsafe {
        meshlane_geometry::deriving(context, "meshlane_geometry_to_ordered", geometry, result, |_, geometry| {
            geometry.to_ordered(&read(options)?)
        })
    }
}
