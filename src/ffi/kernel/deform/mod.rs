//! Morph blending and skinning.

use crate::ffi::pointer::{read_sized, slice};
use crate::ffi::{guard, meshlane_context, meshlane_status, meshlane_stream, meshlane_stream_mut};
use crate::kernel::{self, MorphMode, Skin, SkinStreams};

/// One attribute's morph targets, and how much of each to wear.
#[repr(C)]
pub struct meshlane_morphs {
    pub struct_size: u32,
    /// Not 0: the targets hold offsets to add, and not finished values.
    pub relative: u32,
    pub vertex_count: usize,
    pub base: meshlane_stream,
    pub targets: *const meshlane_stream,
    /// One for each target. A target with a weight of 0 is not read.
    pub weights: *const f32,
    pub target_count: usize,
}

/// Writes three components of the base, moved by each target times its weight. Every target is measured from the base.
/// Blended normals are not made unit length again.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn meshlane_blend_morphs(
    context: *mut meshlane_context,
    morphs: *const meshlane_morphs,
    output: *const meshlane_stream_mut,
) -> meshlane_status {
    // SAFETY: the caller vouches for the memory.
    unsafe {
        guard(context, "meshlane_blend_morphs", |context| {
            let meshlane_morphs { relative, vertex_count, base, targets, weights, target_count, .. } =
                read_sized(morphs, "morphs")?;
            let (targets, weights) =
                (slice(targets, target_count, "targets")?, slice(weights, target_count, "weights")?);
            let mut targets = targets
                .iter()
                .enumerate()
                .map(|(number, target)| target.required(format_args!("targets[{number}]"), vertex_count, 3));
            let mode = if relative != 0 { MorphMode::Relative } else { MorphMode::Absolute };
            let output = meshlane_stream_mut::required(output, "output", vertex_count, 3)?;
            kernel::blend_morphs_of(
                context,
                base.required("base", vertex_count, 3)?,
                &mut targets,
                weights,
                mode,
                output,
            )
        })
    }
}

/// A mesh in its rest pose, and how it follows a skeleton.
#[repr(C)]
pub struct meshlane_skin_input {
    pub struct_size: u32,
    pub vertex_count: usize,
    pub position: meshlane_stream,
    /// May be absent.
    pub normal: meshlane_stream,
    /// Four components; may be absent.
    pub tangent: meshlane_stream,
    /// Four joint numbers for each vertex. One with a weight of 0 may be any number.
    pub joints: meshlane_stream,
    /// Four weights for each vertex, used as given.
    pub weights: meshlane_stream,
    /// 16 numbers for each joint, column-major: from the rest pose to this one.
    pub matrices: *const f32,
    pub matrix_count: usize,
}

/// An absent normal or tangent is not written.
#[repr(C)]
pub struct meshlane_skin_output {
    pub struct_size: u32,
    pub position: meshlane_stream_mut,
    pub normal: meshlane_stream_mut,
    pub tangent: meshlane_stream_mut,
}

/// Moves each vertex by the weighted sum of its joints' matrices. Normals and tangents are turned by the same matrix,
/// as a vertex shader does, and made unit length.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn meshlane_skin(
    context: *mut meshlane_context,
    input: *const meshlane_skin_input,
    output: *const meshlane_skin_output,
) -> meshlane_status {
    // SAFETY: the caller vouches for the memory.
    unsafe {
        guard(context, "meshlane_skin", |context| {
            let (input, output) = (read_sized(input, "input")?, read_sized(output, "output")?);
            let len = input.vertex_count;
            let posed = meshlane_stream_mut::required(&output.position, "output.position", len, 3)?;
            let mut streams = SkinStreams::new(input.position.required("input.position", len, 3)?, posed);
            if let Some(posed) = output.normal.optional("output.normal", len)? {
                streams = streams.with_normal(input.normal.required("input.normal", len, 3)?, posed);
            }
            if let Some(posed) = output.tangent.optional("output.tangent", len)? {
                streams = streams.with_tangent(input.tangent.required("input.tangent", len, 4)?, posed);
            }
            let (joints, weights) =
                (input.joints.required("input.joints", len, 4)?, input.weights.required("input.weights", len, 4)?);
            let matrices = slice(input.matrices.cast::<[f32; 16]>(), input.matrix_count, "input.matrices")?;
            kernel::skin(context, &Skin::with_columns(joints, weights, matrices), streams)
        })
    }
}
