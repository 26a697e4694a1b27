//! The bounding volume hierarchy.

use crate::context::Allocator;
use crate::ffi::kernel::{create_with_allocator, destroy_with_allocator, meshlane_mesh};
use crate::ffi::pointer::borrow_mut;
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
