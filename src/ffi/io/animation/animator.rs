//! An animator, and the poses of its parts.

use crate::animation::Animator;
use crate::ffi::context::{guard, meshlane_context};
use crate::ffi::io::model::meshlane_model;
use crate::ffi::pointer::{borrow, borrow_mut, create, destroy, write_sized};
use crate::ffi::status::meshlane_status;
use crate::units::Duration;

/// The pose of one character: it blends a model's clips into joint matrices, morph weights and part transforms. Keep
/// one for each character on screen. It shares the model's keyframes, may outlive the model, and belongs to no context.
pub struct meshlane_animator(pub(in crate::ffi) Animator);

/// How one placed part stands at one moment: apply the morph weights, then the joint matrices, then `matrix`.
///
/// Set `struct_size`; the call fills the rest. The animator owns the arrays. They stay where they are until it is
/// destroyed, and each new pose is written into them.
#[repr(C)]
pub struct meshlane_part_pose {
    /// `sizeof` this struct.
    pub struct_size: u32,
    /// The part's number in the model.
    pub part: usize,
    /// The number of the skeleton that it follows, or SIZE_MAX if it is not skinned.
    pub skeleton: usize,
    /// One weight for each of the part's morph targets. NULL if it has none.
    pub morph_weights: *const f32,
    /// The number of weights.
    pub morph_weight_count: usize,
    /// 16 numbers for each joint, column-major, from the part's space to the world: what `meshlane_skin_input` and
    /// `meshlane_pose` take. NULL if the part is not skinned.
    pub joint_matrices: *const f32,
    /// The number of matrices.
    pub joint_count: usize,
    /// From the part's space to the world, column-major. It is the identity for a skinned part, which its joints place.
    pub matrix: [f64; 16],
}

/// Makes an animator for the model as it is now, in the pose that the file was saved in. Free it with
/// `meshlane_animator_destroy`. After a failure `*animator` is NULL.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn meshlane_animator_create(
    context: *mut meshlane_context,
    model: *const meshlane_model,
    animator: *mut *mut meshlane_animator,
) -> meshlane_status {
    // SAFETY: the caller vouches for the memory.
    unsafe {
        guard(context, "meshlane_animator_create", |_| {
            create(animator, "animator", || Animator::new(&borrow(model, "model")?.model).map(meshlane_animator))
        })
    }
}

/// Frees an animator. NULL is ignored.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn meshlane_animator_destroy(animator: *mut meshlane_animator) {
    // SAFETY: the caller gives it up.
    unsafe { destroy(animator) }
}

/// Takes the pose that a clip has at a time in seconds, with the file's step, linear or cubic interpolation. Whatever
/// the clip does not animate is as the file was saved. It allocates nothing.
///
/// A time outside the clip gives its first or last pose. `meshlane_animator_blend` can loop it.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn meshlane_animator_sample(
    context: *mut meshlane_context,
    animator: *mut meshlane_animator,
    clip: usize,
    seconds: f32,
) -> meshlane_status {
    // SAFETY: the caller vouches for the memory.
    unsafe {
        guard(context, "meshlane_animator_sample", |_| {
            borrow_mut(animator, "animator")?.0.sample(clip, Duration::from_value(seconds))
        })
    }
}

/// Reports the pose of a placement, numbered as in `meshlane_model_get_placement`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn meshlane_animator_get_pose(
    context: *mut meshlane_context,
    animator: *const meshlane_animator,
    placement: usize,
    pose: *mut meshlane_part_pose,
) -> meshlane_status {
    let first = |values: &[f32]| if values.is_empty() { std::ptr::null() } else { values.as_ptr() };
    // SAFETY: the caller vouches for the memory.
    unsafe {
        guard(context, "meshlane_animator_get_pose", |_| {
            let found = borrow(animator, "animator")?.0.pose(placement)?;
            let filled = meshlane_part_pose {
                struct_size: 0,
                part: found.part,
                skeleton: found.skeleton.unwrap_or(usize::MAX),
                morph_weights: first(found.morph_weights),
                morph_weight_count: found.morph_weights.len(),
                joint_matrices: first(bytemuck::cast_slice(found.joint_matrices)),
                joint_count: found.joint_matrices.len(),
                matrix: found.matrix.to_cols_array(),
            };
            write_sized(pose, &filled, "pose")
        })
    }
}
