//! Morph blending and skinning.

use crate::Result;
use crate::buffer::Stream;
use crate::ffi::choice::choice;
use crate::ffi::pointer::{borrow_mut, read_sized, slice};
use crate::ffi::{guard, meshlane_context, meshlane_status, meshlane_stream, meshlane_stream_mut};
use crate::kernel::{self, MorphMode, Skin, SkinStreams, Skinning};
use crate::math::BoundingBox;

/// One attribute's morph targets, and the weight of each.
#[repr(C)]
pub struct meshlane_morphs {
    pub struct_size: u32,
    /// Not 0: the targets hold offsets to add, and not finished values.
    pub relative: u32,
    /// The number of items in each stream.
    pub vertex_count: usize,
    /// The attribute at rest.
    pub base: meshlane_stream,
    /// A stream for each target.
    pub targets: *const meshlane_stream,
    /// One for each target. A target with a weight of 0 is not read.
    pub weights: *const f32,
    /// The number of targets.
    pub target_count: usize,
}

/// Writes the base, moved by each target times its weight. Every target is measured from the base. Blended normals are
/// not made unit length again. Three components are written, and a fourth only if every stream has one.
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
            let targets = slice(targets, target_count, "targets")?;
            let weights = slice(weights, target_count, "weights")?;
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

/// The weighted sum of the joints' matrices.
pub const MESHLANE_SKINNING_LINEAR: u32 = 0;
/// Dual quaternions, so that a twisted limb keeps its volume. Scale and shear are blended linearly and applied first.
pub const MESHLANE_SKINNING_DUAL_QUATERNION: u32 = 1;

pub(super) fn skinning_from(skinning: u32) -> Result<Skinning> {
    choice(&[Skinning::Linear, Skinning::DualQuaternion], skinning, "skinning", "SKINNING")
}

/// Joints and their weights, or neither.
pub(super) unsafe fn influences<'a>(
    [joints, weights]: [&meshlane_stream; 2],
    names: [&str; 2],
    len: usize,
) -> Result<Option<[Stream<'a>; 2]>> {
    if joints.is_absent() && weights.is_absent() {
        return Ok(None);
    }
    // SAFETY: the caller vouches for the memory.
    unsafe { Ok(Some([joints.required(names[0], len, 4)?, weights.required(names[1], len, 4)?])) }
}

/// A mesh in its rest pose, and how it follows a skeleton.
#[repr(C)]
pub struct meshlane_skin_input {
    pub struct_size: u32,
    /// The number of items in each stream.
    pub vertex_count: usize,
    /// Three components, in metres.
    pub position: meshlane_stream,
    /// May be absent.
    pub normal: meshlane_stream,
    /// Four components; may be absent.
    pub tangent: meshlane_stream,
    /// One to eight joint numbers for each vertex. One with a weight of 0 may be any number.
    pub joints: meshlane_stream,
    /// A weight for each joint number. Only the proportions of a vertex's weights count.
    pub weights: meshlane_stream,
    /// 16 numbers for each joint, column-major: from the rest pose to this one.
    pub matrices: *const f32,
    /// The number of joints.
    pub matrix_count: usize,
    /// Further influences in streams of their own, as glTF stores them: up to eight in all. May be absent.
    pub more_joints: meshlane_stream,
    /// A weight for each of `more_joints`.
    pub more_weights: meshlane_stream,
    /// A `MESHLANE_SKINNING_` value. Default: linear.
    pub skinning: u32,
}

/// Where posed vertices go. An absent stream is not written, but `meshlane_skin` needs `position`.
#[repr(C)]
pub struct meshlane_skin_output {
    pub struct_size: u32,
    /// Three components, in metres.
    pub position: meshlane_stream_mut,
    /// Three components, of unit length.
    pub normal: meshlane_stream_mut,
    /// Four components.
    pub tangent: meshlane_stream_mut,
    /// NULL, or six floats for the box around the posed positions: the least x, y and z, then the greatest.
    pub bounds: *mut f32,
    /// Not 0: the streams are mapped GPU memory, which a deformer then writes in order. The results are the same.
    pub mapped: u32,
}

impl meshlane_skin_output {
    pub(super) unsafe fn bounds<'a>(&self) -> Result<Option<&'a mut BoundingBox>> {
        // SAFETY: the caller vouches for the memory, and a box is those six floats.
        (!self.bounds.is_null()).then(|| unsafe { borrow_mut(self.bounds.cast(), "output.bounds") }).transpose()
    }
}

/// Moves each vertex by the weighted sum of its joints' matrices. A vertex with no weight follows its first joint, or
/// joint 0 if there is no such matrix. Joint numbers that are floats round to the nearest.
///
/// Normals and tangents are turned by the same matrix, as a vertex shader does, and made unit length. Tangents are made
/// square to the normals, and their w changes sign under a joint that mirrors.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn meshlane_skin(
    context: *mut meshlane_context,
    input: *const meshlane_skin_input,
    output: *const meshlane_skin_output,
) -> meshlane_status {
    // SAFETY: the caller vouches for the memory.
    unsafe {
        guard(context, "meshlane_skin", |context| {
            let input = read_sized(input, "input")?;
            let output = read_sized(output, "output")?;
            let len = input.vertex_count;
            let posed = meshlane_stream_mut::required(&output.position, "output.position", len, 3)?;
            let mut streams = SkinStreams::new(input.position.required("input.position", len, 3)?, posed);
            if let Some(posed) = output.normal.optional("output.normal", len)? {
                streams = streams.with_normal(input.normal.required("input.normal", len, 3)?, posed);
            }
            if let Some(posed) = output.tangent.optional("output.tangent", len)? {
                streams = streams.with_tangent(input.tangent.required("input.tangent", len, 4)?, posed);
            }
            let joints = input.joints.required("input.joints", len, 4)?;
            let weights = input.weights.required("input.weights", len, 4)?;
            let matrices = slice(input.matrices.cast::<[f32; 16]>(), input.matrix_count, "input.matrices")?;
            let mut skin = Skin::with_columns(joints, weights, matrices).skinning(skinning_from(input.skinning)?);
            let names = ["input.more_joints", "input.more_weights"];
            if let Some([joints, weights]) = influences([&input.more_joints, &input.more_weights], names, len)? {
                skin = skin.more_influences(joints, weights);
            }
            if let Some(bounds) = output.bounds()? {
                streams = streams.with_bounds(bounds);
            }
            kernel::skin(context, &skin, streams)
        })
    }
}
