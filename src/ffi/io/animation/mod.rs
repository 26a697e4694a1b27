//! Skeletons, animation clips, and poses that blend.

mod animator;
mod blending;

use std::ffi::c_char;

pub(in crate::ffi) use animator::meshlane_animator;

use super::model::meshlane_model;
use crate::ffi::context::meshlane_context;
use crate::ffi::geometry::{copy_name, numbered};
use crate::ffi::pointer::{borrow_mut, text, write_sized};
use crate::ffi::status::meshlane_status;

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
