//! Simplifying.

use std::ffi::c_void;

use super::write_indices;
use crate::Result;
use crate::error::error;
use crate::ffi::pointer::{read_options, read_sized, write_sized};
use crate::ffi::{guard, meshlane_context, meshlane_geometry, meshlane_mesh, meshlane_status, meshlane_stream};
use crate::optimize::{self, Simplified, SimplifyOptions};

/// How far to simplify. It stops at the ratio or at the error, whichever comes first.
#[repr(C)]
pub struct meshlane_simplify_options {
    /// `sizeof` this struct, in bytes.
    pub struct_size: u32,
    /// The largest share of the triangles to keep, up to 1. By default, as few as `max_error` allows.
    pub ratio: f32,
    /// The largest error, as a share of the longest side of the mesh's box. By default there is no limit with a ratio,
    /// and it is 0.01 without one.
    pub max_error: f32,
    /// Not 0: keep every vertex on an open edge, so that the mesh still meets its neighbours. 0 by default.
    pub lock_border: u32,
    /// Not 0: where seams or a locked border keep the ratio out of reach, give them up. It has no effect with a
    /// `max_error`. 0 by default.
    pub force: u32,
    /// A skinned mesh's joint numbers, so that it keeps its triangles where it bends. Absent by default. A geometry's
    /// own are used in their place.
    pub joints: meshlane_stream,
    /// The weights of those joints, with as many components. Absent by default.
    pub weights: meshlane_stream,
}

impl meshlane_simplify_options {
    fn without_skin<'a>(&self) -> SimplifyOptions<'a> {
        let mut options = SimplifyOptions::default().lock_border(self.lock_border != 0).force(self.force != 0);
        options = if self.ratio == 0.0 { options } else { options.ratio(self.ratio) };
        if self.max_error == 0.0 { options } else { options.max_error(self.max_error) }
    }
}

/// What a simplification came to. Set `struct_size`; the call fills the rest.
#[repr(C)]
pub struct meshlane_simplify_result {
    /// `sizeof` this struct, in bytes.
    pub struct_size: u32,
    /// An estimate of the largest error, as a share of the longest side of the mesh's box. Changes of normals, texture
    /// coordinates, colours and deformation count, as well as distance.
    pub error: f32,
    /// The indices that are left: three for each triangle.
    pub index_count: usize,
    /// 1 if `force` had to give up seams or the border, or else 0.
    pub forced: u32,
}

unsafe fn report<T>(result: *mut meshlane_simplify_result, made: &Simplified<T>, index_count: usize) -> Result<()> {
    let value = meshlane_simplify_result { struct_size: 0, error: made.error, index_count, forced: made.forced.into() };
    // SAFETY: the caller vouches for the memory.
    unsafe { write_sized(result, &value, "result") }
}

/// Writes an index of fewer triangles over the mesh's own vertices, so every level of detail can share one vertex
/// buffer. The mesh's normals and texture coordinates are used if it has them. Seams in the texture coordinates stay,
/// so the result may be above the ratio. Positions that are not finite are refused.
///
/// `indices` needs room for one index of `index_size` bytes, 2 or 4, for each corner of the whole mesh. It may be the
/// mesh's own. For several materials, colours or morph targets, use `meshlane_geometry_simplify`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn meshlane_simplify(
    context: *mut meshlane_context,
    mesh: *const meshlane_mesh,
    options: *const meshlane_simplify_options,
    indices: *mut c_void,
    index_size: u32,
    result: *mut meshlane_simplify_result,
) -> meshlane_status {
    // SAFETY: the caller vouches for the memory.
    unsafe {
        guard(context, "meshlane_simplify", |context| {
            let mesh = meshlane_mesh::view(mesh)?;
            let raw = read_options(options)?;
            read_sized(result, "result")?;
            let joints = raw.joints.optional("options.joints", mesh.vertex_count())?;
            let options = match (joints, raw.weights.optional("options.weights", mesh.vertex_count())?) {
                (Some(joints), Some(weights)) => raw.without_skin().skin(joints, weights),
                (None, None) => raw.without_skin(),
                _ => return Err(error!(Argument, "options.joints and options.weights go together, but one is absent")),
            };
            let simplified = optimize::simplify(context, &mesh, &options)?;
            write_indices(&simplified.result, indices, index_size)?;
            report(result, &simplified, simplified.result.len())
        })
    }
}

/// Makes an indexed copy with fewer triangles, ordered as by `meshlane_geometry_to_ordered`. Each vertex that is left
/// is one of the original's, with all its attributes and morph targets. Groups still meet where they met, and seams
/// stay, so the copy may be above the ratio. Lines and points are refused.
///
/// `result` may be NULL.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn meshlane_geometry_simplify(
    context: *mut meshlane_context,
    geometry: *const meshlane_geometry,
    options: *const meshlane_simplify_options,
    result: *mut meshlane_simplify_result,
    simplified: *mut *mut meshlane_geometry,
) -> meshlane_status {
    // SAFETY: the caller vouches for the memory.
    unsafe {
        meshlane_geometry::deriving(context, "meshlane_geometry_simplify", geometry, simplified, |context, geometry| {
            let made = geometry.simplify(context, &read_options(options)?.without_skin())?;
            if !result.is_null() {
                report(result, &made, made.result.stream_len())?;
            }
            Ok(made.result)
        })
    }
}
