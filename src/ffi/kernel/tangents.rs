//! Tangents by three.js's method and by MikkTSpace.

use super::meshlane_mesh;
use crate::Result;
use crate::ffi::pointer::read_options;
use crate::ffi::{guard, meshlane_context, meshlane_status, meshlane_stream_mut};
use crate::kernel::{self, TangentOptions};

/// For `never_zero`: the raw results of three.js and mikktspace.c, which may be zero or along the normal where the
/// texture coordinates give no direction.
pub const MESHLANE_RAW_TANGENTS: u32 = 0x0072_6177;

/// How tangents are made.
#[repr(C)]
pub struct meshlane_tangent_options {
    /// `sizeof` this struct, in bytes.
    pub struct_size: u32,
    /// Not 0: negate the handedness, for texture coordinates whose v runs down the image, as in a glTF file that you
    /// decode yourself. Leave it 0, the default, for a model that meshlane read: v was flipped on loading, so the sign
    /// is already glTF's.
    pub gltf_sign: u32,
    /// Every tangent is of unit length and square to its normal, unless this is `MESHLANE_RAW_TANGENTS`. 0 by default.
    pub never_zero: u32,
    /// Not 0: leave alone the vertices that no triangle uses, so that submeshes can share one buffer. 0 by default.
    pub keep_unused: u32,
}

impl meshlane_tangent_options {
    pub(in crate::ffi) unsafe fn read(options: *const Self) -> Result<TangentOptions> {
        // SAFETY: the caller vouches for the memory.
        let Self { gltf_sign, never_zero, keep_unused, .. } = unsafe { read_options(options) }?;
        Ok(TangentOptions::default()
            .gltf_sign(gltf_sign != 0)
            .never_zero(never_zero != MESHLANE_RAW_TANGENTS)
            .keep_unused(keep_unused != 0))
    }
}

/// Writes one tangent for each vertex by the method of three.js: the direction in which u grows, and the handedness.
/// A vertex whose triangles have no area in the texture gets some unit tangent square to its normal.
///
/// The mesh needs `normal` and `uv`. `tangents` needs four components and room for `mesh->vertex_count` items.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn meshlane_vertex_tangents(
    context: *mut meshlane_context,
    mesh: *const meshlane_mesh,
    options: *const meshlane_tangent_options,
    tangents: *const meshlane_stream_mut,
) -> meshlane_status {
    // SAFETY: the caller vouches for the memory.
    unsafe {
        guard(context, "meshlane_vertex_tangents", |context| {
            let mesh = meshlane_mesh::view(mesh)?;
            let tangents = meshlane_stream_mut::required(tangents, "tangents", mesh.vertex_count(), 4)?;
            kernel::vertex_tangents(context, &mesh, &meshlane_tangent_options::read(options)?, tangents)
        })
    }
}

/// Writes one MikkTSpace tangent for each corner, by default with the reference implementation's sign.
///
/// The mesh needs `normal` and `uv`. `corner_tangents` needs four components and room for one item an index, or a
/// vertex where there is no index.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn meshlane_mikktspace_tangents(
    context: *mut meshlane_context,
    mesh: *const meshlane_mesh,
    options: *const meshlane_tangent_options,
    corner_tangents: *const meshlane_stream_mut,
) -> meshlane_status {
    // SAFETY: the caller vouches for the memory.
    unsafe {
        guard(context, "meshlane_mikktspace_tangents", |context| {
            let mesh = meshlane_mesh::view(mesh)?;
            let tangents = meshlane_stream_mut::required(corner_tangents, "corner_tangents", mesh.corner_count(), 4)?;
            kernel::mikktspace_tangents(context, &mesh, &meshlane_tangent_options::read(options)?, tangents)
        })
    }
}
