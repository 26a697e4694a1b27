//! Skeletons, animation clips, and sampling a clip into a pose.

use std::ffi::c_char;

use super::model::meshlane_model;
use crate::ffi::context::{guard, meshlane_context};
use crate::ffi::geometry::{copy_name, numbered};
use crate::ffi::pointer::{borrow, borrow_mut, create, destroy, text, write_sized};
use crate::ffi::status::meshlane_status;
use crate::io::Animator;
use crate::units::Duration;

/// The joints that one or more skinned parts follow; glTF calls it a skin. Set `struct_size`; the call fills the rest.
#[repr(C)]
pub struct meshlane_skeleton_info {
    /// `sizeof` this struct.
    pub struct_size: u32,
    /// A part's "skinIndex" attribute numbers the joints from 0 up to this.
    pub joint_count: usize,
}

/// One bone of a skeleton. Set `struct_size`; the call fills the rest.
#[repr(C)]
pub struct meshlane_joint {
    /// `sizeof` this struct.
    pub struct_size: u32,
    /// The nearest joint above it in the same skeleton, or SIZE_MAX. A parent can come after its child.
    pub parent: usize,
    /// From the skinned part's space to the joint's own, in the pose in which the two were bound. Column-major.
    pub inverse_bind_matrix: [f32; 16],
}

/// One animation of a model, such as a walk cycle. Set `struct_size`; the call fills the rest.
#[repr(C)]
pub struct meshlane_clip_info {
    /// `sizeof` this struct.
    pub struct_size: u32,
    /// The time of its last keyframe, in seconds.
    pub duration: f32,
}

/// Reports one of the model's skeletons. `meshlane_model_get_info` counts them.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn meshlane_model_get_skeleton(
    context: *mut meshlane_context,
    model: *const meshlane_model,
    skeleton: usize,
    info: *mut meshlane_skeleton_info,
) -> meshlane_status {
    // SAFETY: the caller vouches for the memory.
    unsafe {
        meshlane_model::reading(context, "meshlane_model_get_skeleton", model, |handle| {
            let joint_count = numbered(handle.model.skeletons().iter(), skeleton, "skeleton")?.joints().len();
            write_sized(info, &meshlane_skeleton_info { struct_size: 0, joint_count }, "info")
        })
    }
}

/// Reports a joint of a skeleton.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn meshlane_model_get_joint(
    context: *mut meshlane_context,
    model: *const meshlane_model,
    skeleton: usize,
    number: usize,
    joint: *mut meshlane_joint,
) -> meshlane_status {
    // SAFETY: the caller vouches for the memory.
    unsafe {
        meshlane_model::reading(context, "meshlane_model_get_joint", model, |handle| {
            let joints = numbered(handle.model.skeletons().iter(), skeleton, "skeleton")?.joints();
            let found = numbered(joints.iter(), number, "joint")?;
            let filled = meshlane_joint {
                struct_size: 0,
                parent: found.parent.unwrap_or(usize::MAX),
                inverse_bind_matrix: found.inverse_bind_matrix.to_cols_array(),
            };
            write_sized(joint, &filled, "joint")
        })
    }
}

/// As `meshlane_model_get_part_name`, for a joint of a skeleton.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn meshlane_model_get_joint_name(
    context: *mut meshlane_context,
    model: *const meshlane_model,
    skeleton: usize,
    joint: usize,
    name: *mut c_char,
    capacity: usize,
    length: *mut usize,
) -> meshlane_status {
    // SAFETY: the caller vouches for the memory.
    unsafe {
        meshlane_model::reading(context, "meshlane_model_get_joint_name", model, |handle| {
            let joints = numbered(handle.model.skeletons().iter(), skeleton, "skeleton")?.joints();
            copy_name(&numbered(joints.iter(), joint, "joint")?.name, name, capacity, length)
        })
    }
}

/// Reports one of the model's animation clips. `meshlane_model_get_info` counts them.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn meshlane_model_get_clip(
    context: *mut meshlane_context,
    model: *const meshlane_model,
    clip: usize,
    info: *mut meshlane_clip_info,
) -> meshlane_status {
    // SAFETY: the caller vouches for the memory.
    unsafe {
        meshlane_model::reading(context, "meshlane_model_get_clip", model, |handle| {
            let duration = numbered(handle.model.clips().iter(), clip, "clip")?.duration().value();
            write_sized(info, &meshlane_clip_info { struct_size: 0, duration }, "info")
        })
    }
}

/// As `meshlane_model_get_part_name`, for a clip. Clip N is called "animation_N" if the file gives it no name.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn meshlane_model_get_clip_name(
    context: *mut meshlane_context,
    model: *const meshlane_model,
    clip: usize,
    name: *mut c_char,
    capacity: usize,
    length: *mut usize,
) -> meshlane_status {
    // SAFETY: the caller vouches for the memory.
    unsafe {
        meshlane_model::reading(context, "meshlane_model_get_clip_name", model, |handle| {
            copy_name(numbered(handle.model.clips().iter(), clip, "clip")?.name(), name, capacity, length)
        })
    }
}

/// Finds the first clip with this name. If there is none, it returns MESHLANE_ERROR_ARGUMENT, and the context's error
/// text lists the names that there are.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn meshlane_model_find_clip(
    context: *mut meshlane_context,
    model: *const meshlane_model,
    name: *const c_char,
    clip: *mut usize,
) -> meshlane_status {
    // SAFETY: the caller vouches for the memory.
    unsafe {
        meshlane_model::reading(context, "meshlane_model_find_clip", model, |handle| {
            *borrow_mut(clip, "clip")? = handle.model.find_clip(text(name, "name")?)?;
            Ok(())
        })
    }
}

/// The pose of one character: it samples a model's clips into joint matrices, morph weights and part transforms. Keep
/// one for each character on screen. It shares the model's keyframes, may outlive the model, and belongs to no context.
pub struct meshlane_animator(pub(in crate::ffi) Animator);

/// How one placed part stands at one moment: apply the morph weights, then the joint matrices, then `matrix`.
///
/// Set `struct_size`; the call fills the rest. The animator owns the arrays. They stay where they are until it is
/// destroyed, and `meshlane_animator_sample` writes new values into them.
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
/// A time outside the clip gives its first or last pose. To loop, pass `fmodf(time, duration)`.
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
