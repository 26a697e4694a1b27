//! The bounding volume hierarchy.

use std::ffi::c_void;

use crate::context::Allocator;
use crate::ffi::kernel::{create_with_allocator, destroy_with_allocator, meshlane_mesh};
use crate::ffi::pointer::{borrow, borrow_mut, slice, slice_mut};
use crate::ffi::{guard, meshlane_context, meshlane_status};
use crate::kernel::Bvh;

/// A tree of boxes over a mesh's triangles, with which rays, decals and other queries visit only the triangles near
/// them. It holds a copy of the triangles, and no query allocates.
/// Any number of threads can query one at once, each with its own context.
pub struct meshlane_bvh {
    pub(crate) bvh: Bvh,
    pub(in crate::ffi) allocator: Allocator,
}

/// Builds a tree, in memory from the context's allocator. It keeps no pointer to the mesh.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn meshlane_bvh_create(
    context: *mut meshlane_context,
    mesh: *const meshlane_mesh,
    bvh: *mut *mut meshlane_bvh,
) -> meshlane_status {
    // SAFETY: the caller vouches for the memory.
    unsafe {
        guard(context, "meshlane_bvh_create", |context| {
            create_with_allocator(context, bvh, "bvh", |context, allocator| {
                Ok(meshlane_bvh { bvh: Bvh::new(context, &meshlane_mesh::view(mesh)?)?, allocator })
            })
        })
    }
}

/// Frees a tree, or leaves it to the worlds that hold it. NULL is ignored.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn meshlane_bvh_destroy(bvh: *mut meshlane_bvh) {
    // SAFETY: the caller gives it up.
    unsafe { destroy_with_allocator(bvh, |bvh| bvh.allocator) }
}

/// Fits the tree to the same triangles in new positions. After a failure it is as it was.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn meshlane_bvh_refit(
    context: *mut meshlane_context,
    bvh: *mut meshlane_bvh,
    mesh: *const meshlane_mesh,
) -> meshlane_status {
    // SAFETY: the caller vouches for the memory.
    unsafe {
        guard(context, "meshlane_bvh_refit", |context| {
            borrow_mut(bvh, "bvh")?.bvh.refit(context, &meshlane_mesh::view(mesh)?)
        })
    }
}

/// Writes a tree, static or skinned, with the same bytes on every platform. They need no alignment.
///
/// `*size` is how many were written, or how many are needed on `MESHLANE_ERROR_CAPACITY`. To ask for that, pass NULL
/// and a `capacity` of 0. It allocates nothing.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn meshlane_bvh_save(
    context: *mut meshlane_context,
    bvh: *const meshlane_bvh,
    bytes: *mut c_void,
    capacity: usize,
    size: *mut usize,
) -> meshlane_status {
    // SAFETY: the caller vouches for the memory.
    unsafe {
        guard(context, "meshlane_bvh_save", |_| {
            let bvh = &borrow(bvh, "bvh")?.bvh;
            let bytes = slice_mut(bytes.cast(), capacity.min(bvh.saved_len()), "bytes")?;
            *borrow_mut(size, "size")? = bvh.saved_len();
            bvh.save(bytes).map(drop)
        })
    }
}

/// Reads a tree that this or an earlier release saved, into memory from the context's allocator. It keeps no pointer.
///
/// Bytes that are cut short or damaged are `MESHLANE_ERROR_PARSE`, and those of a later version of the format
/// `MESHLANE_ERROR_UNSUPPORTED`. No bytes make this call or a later query unsafe.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn meshlane_bvh_load(
    context: *mut meshlane_context,
    bytes: *const c_void,
    size: usize,
    bvh: *mut *mut meshlane_bvh,
) -> meshlane_status {
    // SAFETY: the caller vouches for the memory.
    unsafe {
        guard(context, "meshlane_bvh_load", |context| {
            create_with_allocator(context, bvh, "bvh", |context, allocator| {
                Ok(meshlane_bvh { bvh: Bvh::load(context, slice(bytes.cast(), size, "bytes")?)?, allocator })
            })
        })
    }
}
