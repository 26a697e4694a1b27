//! A model as a world for rays and decals.

use super::animation::meshlane_animator;
use super::model::meshlane_model;
use crate::ffi::context::{guard, meshlane_context};
use crate::ffi::geometry::numbered;
use crate::ffi::kernel::create_with_allocator;
use crate::ffi::pointer::{borrow, borrow_mut};
use crate::ffi::status::meshlane_status;
use crate::ffi::{meshlane_bvh, meshlane_world};

/// Makes a committed world of the scene as it was saved. Its instances are numbered as in
/// `meshlane_model_get_placement`, and those of one part share a tree. Free it with `meshlane_world_destroy`.
///
/// A model at survey coordinates is refused, since a world is f32: call `meshlane_model_center` first.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn meshlane_model_create_world(
    context: *mut meshlane_context,
    model: *const meshlane_model,
    world: *mut *mut meshlane_world,
) -> meshlane_status {
    // SAFETY: the caller vouches for the memory.
    unsafe {
        guard(context, "meshlane_model_create_world", |context| {
            create_with_allocator(context, world, "world", |context, _| {
                Ok(meshlane_world { world: borrow(model, "model")?.model.world(context)? })
            })
        })
    }
}

/// Builds a tree over one part, for instances of your own. It is skinned if the part has joints or morph targets, and
/// empty for lines and points. Free it with `meshlane_bvh_destroy`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn meshlane_model_create_bvh(
    context: *mut meshlane_context,
    model: *const meshlane_model,
    part: usize,
    bvh: *mut *mut meshlane_bvh,
) -> meshlane_status {
    // SAFETY: the caller vouches for the memory.
    unsafe {
        guard(context, "meshlane_model_create_bvh", |context| {
            create_with_allocator(context, bvh, "bvh", |context, allocator| {
                let part = numbered(borrow(model, "model")?.model.parts().iter(), part, "part")?;
                Ok(meshlane_bvh { bvh: part.bvh(context)?, allocator })
            })
        })
    }
}

/// Gives an animator's pose to the instances of a world from `meshlane_model_create_world`, which must then be committed.
/// Instances that were added later stay as they are.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn meshlane_animator_pose_world(
    context: *mut meshlane_context,
    animator: *const meshlane_animator,
    world: *mut meshlane_world,
) -> meshlane_status {
    // SAFETY: the caller vouches for the memory.
    unsafe {
        guard(context, "meshlane_animator_pose_world", |_| {
            borrow(animator, "animator")?.0.pose_world(&mut borrow_mut(world, "world")?.world)
        })
    }
}
