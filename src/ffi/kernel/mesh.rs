//! The caller's mesh, and objects in the context's memory.

use std::ffi::c_void;
use std::ptr::NonNull;

use crate::context::Allocator;
use crate::ffi::pointer::{borrow_mut, read_sized};
use crate::ffi::stream::{index_slice, meshlane_stream};
use crate::kernel::Mesh;
use crate::{Context, Result};

/// A borrowed triangle list. Front faces wind counter-clockwise.
#[repr(C)]
pub struct meshlane_mesh {
    pub struct_size: u32,
    /// 2 or 4 bytes; 0 has no index, and every three vertices are a triangle.
    pub index_size: u32,
    /// May be NULL when `index_count` is 0.
    pub indices: *const c_void,
    /// Three for each triangle; 0 without an index.
    pub index_count: usize,
    /// The number of items in each stream.
    pub vertex_count: usize,
    /// Three components, in metres.
    pub position: meshlane_stream,
    /// Three components. It may be absent where a call does not read it.
    pub normal: meshlane_stream,
    /// Texture coordinates: two components. They may be absent where a call does not read them.
    pub uv: meshlane_stream,
}

impl meshlane_mesh {
    /// # Safety
    /// `mesh` must be NULL or valid, and what it describes must stay readable during `'a`.
    pub(in crate::ffi) unsafe fn view<'a>(mesh: *const Self) -> Result<Mesh<'a>> {
        // SAFETY: the caller vouches for the memory.
        unsafe {
            let Self { index_size, indices, index_count, vertex_count, position, normal, uv, .. } =
                read_sized(mesh, "mesh")?;
            let mut view = Mesh::new(position.required("position", vertex_count, 3)?);
            view = index_slice(indices, index_size, index_count)?.map_or(view, |indices| view.with_indices(indices));
            view = normal.optional("normal", vertex_count)?.map_or(view, |normal| view.with_normal(normal));
            Ok(uv.optional("uv", vertex_count)?.map_or(view, |uv| view.with_uv(uv)))
        }
    }
}

/// Makes a handle in memory from the context's allocator. After a failure it is NULL.
///
/// # Safety
/// `handle` must be NULL or writable.
pub(crate) unsafe fn create_with_allocator<T>(
    context: &mut Context,
    handle: *mut *mut T,
    name: &str,
    make: impl FnOnce(&mut Context, Allocator) -> Result<T>,
) -> Result<()> {
    // SAFETY: the caller vouches for the memory.
    let handle = unsafe { borrow_mut(handle, name) }?;
    let allocator = context.allocator();
    *handle = std::ptr::null_mut();
    *handle = allocator.place(make(context, allocator)?)?.as_ptr();
    Ok(())
}

/// # Safety
/// `handle` must be NULL or from [`create_with_allocator`], and not be used again.
pub(crate) unsafe fn destroy_with_allocator<T>(handle: *mut T, allocator_of: fn(&T) -> Allocator) {
    if let Some(handle) = NonNull::new(handle) {
        // SAFETY: that allocator placed it.
        unsafe { allocator_of(handle.as_ref()).destroy(handle) };
    }
}
