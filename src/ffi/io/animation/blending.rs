//! Blending clips and poses, and changing joints.

use std::ffi::c_char;

use super::animator::meshlane_animator;
use crate::Result;
use crate::animation::{Layer, Mode, PoseView, Source};
use crate::error::error;
use crate::ffi::context::{guard, meshlane_context};
use crate::ffi::pointer::{borrow, borrow_mut, read_sized, slice, slice_mut, text, write_sized};
use crate::ffi::status::meshlane_status;
use crate::units::Duration;

/// Each joint's place in its parent's space, with an array for each component, and the morph weights.
///
/// An animator's joints are those of the model's first skeleton, with the same numbers; then those of other skeletons;
/// then every other node that a clip moves.
#[repr(C)]
pub struct meshlane_local_pose {
    /// `sizeof` this struct.
    pub struct_size: u32,
    /// The length of each array below, and of a mask.
    pub joint_count: usize,
    /// x, y and z.
    pub translation: [*mut f32; 3],
    /// A quaternion's x, y, z and w. Its length does not count.
    pub rotation: [*mut f32; 4],
    /// x, y and z.
    pub scale: [*mut f32; 3],
    /// The weights of each node that has morph targets, node after node.
    pub morph_weights: *mut f32,
    /// The number of those.
    pub morph_weight_count: usize,
}

/// The clip starts again at its end.
pub const MESHLANE_LAYER_LOOP: u32 = 1;
/// The layer replaces what lies under it, wholly from a weight of 1. A clip leaves alone whatever it does not animate.
pub const MESHLANE_LAYER_OVERRIDE: u32 = 2;
/// The layer adds to what lies under it how far a clip is from its own start, or a pose from the file's saved one.
pub const MESHLANE_LAYER_ADDITIVE: u32 = 4;

/// A clip at a time, or a pose, for `meshlane_animator_blend`. This struct never grows.
#[repr(C)]
pub struct meshlane_layer {
    /// The clip's number in the model.
    pub clip: usize,
    /// A time outside the clip gives its first or last pose, unless it loops.
    pub seconds: f32,
    /// How much it counts. It is not negative, and 0 leaves the layer out.
    pub weight: f32,
    /// A sum of `MESHLANE_LAYER_` values.
    pub flags: u32,
    /// NULL, or a factor of the weight for each joint. Morph weights are not masked.
    pub mask: *const f32,
    /// NULL, or a pose to take in place of the clip: your own arrays, or any animator's, even this one's.
    pub pose: *const meshlane_local_pose,
}

impl meshlane_local_pose {
    unsafe fn view<'a>(pose: *const Self) -> Result<PoseView<'a>> {
        // SAFETY: the caller vouches for the memory.
        unsafe {
            let pose = read_sized(pose, "pose")?;
            let mut planes = [&[][..]; 10];
            for (plane, &first) in
                planes.iter_mut().zip(pose.translation.iter().chain(&pose.rotation).chain(&pose.scale))
            {
                *plane = slice(first, pose.joint_count, "an array of the pose")?;
            }
            Ok(PoseView {
                planes,
                morph_weights: slice(pose.morph_weights, pose.morph_weight_count, "pose.morph_weights")?,
            })
        }
    }
}

impl meshlane_layer {
    unsafe fn view<'a>(&self, joint_count: usize) -> Result<Layer<'a>> {
        let mode = match self.flags & !MESHLANE_LAYER_LOOP {
            0 => Mode::Averaged,
            MESHLANE_LAYER_OVERRIDE => Mode::Overriding,
            MESHLANE_LAYER_ADDITIVE => Mode::Additive,
            _ => {
                let rule =
                    "it takes MESHLANE_LAYER_LOOP, and one of MESHLANE_LAYER_OVERRIDE and MESHLANE_LAYER_ADDITIVE";
                return Err(error!(Argument, "flags is {}; {rule}", self.flags));
            }
        };
        // SAFETY: the caller vouches for the memory.
        unsafe {
            let source = match self.pose.is_null() {
                true => Source::Clip(self.clip, Duration::from_value(self.seconds)),
                false => Source::Pose(meshlane_local_pose::view(self.pose)?),
            };
            let mask = (!self.mask.is_null()).then(|| slice(self.mask, joint_count, "mask")).transpose()?;
            Ok(Layer { source, mode, weight: self.weight, mask, is_looped: self.flags & MESHLANE_LAYER_LOOP != 0 })
        }
    }
}

/// Takes the pose that some layers make together, and makes its matrices. It allocates nothing.
///
/// Plain layers are averaged, so only the proportions of their weights count, and a joint that none gives a weight is as
/// the file was saved. Override and additive layers then go on top, in their order. If a layer is wrong, the pose stays.
///
/// ```c
/// meshlane_layer layers[] = {{idle, seconds, 1 - speed, MESHLANE_LAYER_LOOP}, {run, seconds, speed, MESHLANE_LAYER_LOOP}};
/// meshlane_status status = meshlane_animator_blend(context, animator, layers, 2);
/// ```
#[unsafe(no_mangle)]
pub unsafe extern "C" fn meshlane_animator_blend(
    context: *mut meshlane_context,
    animator: *mut meshlane_animator,
    layers: *const meshlane_layer,
    layer_count: usize,
) -> meshlane_status {
    // SAFETY: the caller vouches for the memory.
    unsafe {
        guard(context, "meshlane_animator_blend", |_| {
            let animator = &mut borrow_mut(animator, "animator")?.0;
            let layers = slice(layers, layer_count, "layers")?;
            let joint_count = animator.local_pose().joint_count();
            animator.blend_of(layer_count, &|number| layers[number].view(joint_count))
        })
    }
}

/// Reports the animator's own arrays. Set `struct_size`; the call fills the rest. They stay where they are until the
/// animator is destroyed. To change a joint or a morph weight, write to them and call `meshlane_animator_update`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn meshlane_animator_get_local_pose(
    context: *mut meshlane_context,
    animator: *mut meshlane_animator,
    pose: *mut meshlane_local_pose,
) -> meshlane_status {
    // SAFETY: the caller vouches for the memory.
    unsafe {
        guard(context, "meshlane_animator_get_local_pose", |_| {
            let own = borrow_mut(animator, "animator")?.0.local_pose_mut();
            let (planes, morph_weights) = own.addresses();
            let filled = meshlane_local_pose {
                struct_size: 0,
                joint_count: own.joint_count(),
                translation: [planes[0], planes[1], planes[2]],
                rotation: [planes[3], planes[4], planes[5], planes[6]],
                scale: [planes[7], planes[8], planes[9]],
                morph_weights,
                morph_weight_count: own.morph_weights().len(),
            };
            write_sized(pose, &filled, "pose")
        })
    }
}

/// Makes the matrices again, after you have written to the local pose. A number that is not finite is refused.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn meshlane_animator_update(
    context: *mut meshlane_context,
    animator: *mut meshlane_animator,
) -> meshlane_status {
    // SAFETY: the caller vouches for the memory.
    unsafe {
        guard(context, "meshlane_animator_update", |_| {
            let animator = &mut borrow_mut(animator, "animator")?.0;
            animator.local_pose().view().check_finite()?;
            animator.update();
            Ok(())
        })
    }
}

/// Finds the first joint with this name. If there is none, it returns MESHLANE_ERROR_ARGUMENT, and the context's error
/// text lists the names that there are.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn meshlane_animator_find_joint(
    context: *mut meshlane_context,
    animator: *const meshlane_animator,
    name: *const c_char,
    joint: *mut usize,
) -> meshlane_status {
    // SAFETY: the caller vouches for the memory.
    unsafe {
        guard(context, "meshlane_animator_find_joint", |_| {
            *borrow_mut(joint, "joint")? = borrow(animator, "animator")?.0.find_joint(text(name, "name")?)?;
            Ok(())
        })
    }
}

/// In a mask of `joint_count` numbers, as many as the local pose has, sets those of one joint and of all under it.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn meshlane_animator_mask_branch(
    context: *mut meshlane_context,
    animator: *const meshlane_animator,
    mask: *mut f32,
    joint_count: usize,
    joint: usize,
    factor: f32,
) -> meshlane_status {
    // SAFETY: the caller vouches for the memory.
    unsafe {
        guard(context, "meshlane_animator_mask_branch", |_| {
            borrow(animator, "animator")?.0.mask_branch(slice_mut(mask, joint_count, "mask")?, joint, factor)
        })
    }
}

/// Writes 16 numbers, column-major, from a joint's space to the world: where to put what it holds.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn meshlane_animator_joint_to_world(
    context: *mut meshlane_context,
    animator: *const meshlane_animator,
    joint: usize,
    matrix: *mut f64,
) -> meshlane_status {
    // SAFETY: the caller vouches for the memory.
    unsafe {
        guard(context, "meshlane_animator_joint_to_world", |_| {
            let found = borrow(animator, "animator")?.0.joint_to_world(joint)?;
            *borrow_mut(matrix.cast::<[f64; 16]>(), "matrix")? = found.to_cols_array();
            Ok(())
        })
    }
}
