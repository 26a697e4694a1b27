//! Smooth, flat and creased normals.

use super::meshlane_mesh;
use crate::Result;
use crate::ffi::pointer::read_options;
use crate::ffi::{guard, meshlane_context, meshlane_status, meshlane_stream_mut};
use crate::kernel::{self, CreaseOptions, NormalOptions};
use crate::units::{meters, radians};

#[repr(C)]
pub struct meshlane_normal_options {
    pub struct_size: u32,
    /// Not 0: leave alone the vertices that no triangle uses, so that submeshes can share one buffer.
    pub keep_unused: u32,
}

impl meshlane_normal_options {
    pub(in crate::ffi) unsafe fn read(options: *const Self) -> Result<NormalOptions> {
        // SAFETY: the caller vouches for the memory.
        Ok(NormalOptions::default().keep_unused(unsafe { read_options(options) }?.keep_unused != 0))
    }
}

#[repr(C)]
pub struct meshlane_crease_options {
    pub struct_size: u32,
    /// Corners meet when `trunc(position / cell)` is the same; 0.01 is the rule of three.js. With 0 they meet when
    /// their positions are equal.
    pub cell: f32,
}

impl meshlane_crease_options {
    pub(in crate::ffi) unsafe fn read(options: *const Self, crease_radians: f32) -> Result<CreaseOptions> {
        // SAFETY: the caller vouches for the memory.
        Ok(CreaseOptions::default().angle(radians(crease_radians)).cell(meters(unsafe { read_options(options) }?.cell)))
    }
}

/// Writes one unit normal for each vertex, weighted by triangle area.
/// A vertex whose triangles add up to no direction gets (0, 0, 0), never NaN.
///
/// `normals` needs three components and room for `mesh->vertex_count` items.
/// Like every kernel, it allocates only to grow the context's scratch, and keeps no pointer.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn meshlane_vertex_normals(
    context: *mut meshlane_context,
    mesh: *const meshlane_mesh,
    options: *const meshlane_normal_options,
    normals: *const meshlane_stream_mut,
) -> meshlane_status {
    // SAFETY: the caller vouches for the memory.
    unsafe {
        guard(context, "meshlane_vertex_normals", |context| {
            let mesh = meshlane_mesh::view(mesh)?;
            let normals = meshlane_stream_mut::required(normals, "normals", mesh.vertex_count(), 3)?;
            kernel::vertex_normals(context, &mesh, &meshlane_normal_options::read(options)?, normals)
        })
    }
}

/// Writes its triangle's unit normal for each corner; (0, 0, 0) for a triangle with no area.
///
/// `corner_normals` needs three components and room for one item an index, or a vertex where there is no index.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn meshlane_flat_normals(
    context: *mut meshlane_context,
    mesh: *const meshlane_mesh,
    corner_normals: *const meshlane_stream_mut,
) -> meshlane_status {
    // SAFETY: the caller vouches for the memory.
    unsafe {
        guard(context, "meshlane_flat_normals", |context| {
            let mesh = meshlane_mesh::view(mesh)?;
            kernel::flat_normals(
                context,
                &mesh,
                meshlane_stream_mut::required(corner_normals, "corner_normals", mesh.corner_count(), 3)?,
            )
        })
    }
}

/// Writes one unit normal for each corner, smooth across gentle edges and sharp across creases. An edge that turns by
/// the crease angle itself, within 1e-6 of its cosine, stays sharp. An angle of 0 gives flat normals.
///
/// `corner_normals` is as for `meshlane_flat_normals`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn meshlane_creased_normals(
    context: *mut meshlane_context,
    mesh: *const meshlane_mesh,
    crease_radians: f32,
    options: *const meshlane_crease_options,
    corner_normals: *const meshlane_stream_mut,
) -> meshlane_status {
    // SAFETY: the caller vouches for the memory.
    unsafe {
        guard(context, "meshlane_creased_normals", |context| {
            let (mesh, options) = (meshlane_mesh::view(mesh)?, meshlane_crease_options::read(options, crease_radians)?);
            let normals = meshlane_stream_mut::required(corner_normals, "corner_normals", mesh.corner_count(), 3)?;
            kernel::creased_normals(context, &mesh, &options, normals)
        })
    }
}
