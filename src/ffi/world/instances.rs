//! A world, and changing it.

use glam::Mat4;

use crate::Result;
use crate::ffi::kernel::{create_with_allocator, destroy_with_allocator, meshlane_pose};
use crate::ffi::pointer::{borrow, borrow_mut, read_sized};
use crate::ffi::{guard, meshlane_bvh, meshlane_context, meshlane_status};
use crate::kernel::{Instance, World};

/// Instances of trees. Any number of threads can query a committed world at once, each with its own context.
/// A call that changes it must have it alone.
pub struct meshlane_world {
    pub(in crate::ffi) world: World,
}

/// A tree, with where it is and how it is posed. The world copies all of it.
#[repr(C)]
pub struct meshlane_instance {
    pub struct_size: u32,
    /// A bit for each layer that it is on. 0 is the first layer.
    pub layers: u32,
    /// The world keeps the tree alive, so this handle may be destroyed at any time.
    pub bvh: *const meshlane_bvh,
    /// 16 numbers, column-major, affine; NULL is identity. It may mirror, shear or scale. One that flattens a
    /// dimension, such as a scale of zero, hides the instance.
    pub mesh_to_world: *const f32,
    /// Joint matrices and morph weights, for a tree from `meshlane_bvh_create_skinned`. NULL is the rest pose.
    pub pose: *const meshlane_pose,
}

impl meshlane_instance {
    #[inline(always)]
    unsafe fn read<'a>(instance: *const Self) -> Result<Instance<'a>> {
        // SAFETY: the caller vouches for the memory.
        unsafe {
            let Self { layers, bvh, mesh_to_world, pose, .. } = read_sized(instance, "instance")?;
            let mut instance = Instance::new(&borrow(bvh, "instance.bvh")?.bvh).layers(layers);
            if !mesh_to_world.is_null() {
                let matrix = borrow(mesh_to_world.cast(), "instance.mesh_to_world")?;
                instance = instance.mesh_to_world(Mat4::from_cols_array(matrix));
            }
            // A world refuses positions, so none is read.
            Ok(if pose.is_null() { instance } else { instance.pose(meshlane_pose::view(pose, 1)?) })
        }
    }
}

/// Makes an empty world. All of its memory, then and later, is from this context's allocator.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn meshlane_world_create(
    context: *mut meshlane_context,
    world: *mut *mut meshlane_world,
) -> meshlane_status {
    // SAFETY: the caller vouches for the memory.
    unsafe {
        guard(context, "meshlane_world_create", |context| {
            create_with_allocator(context, world, "world", |context, _| {
                Ok(meshlane_world { world: World::new(context)? })
            })
        })
    }
}

/// Frees a world, and those of its trees that nothing else holds. NULL is ignored.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn meshlane_world_destroy(world: *mut meshlane_world) {
    // SAFETY: the caller gives it up.
    unsafe { destroy_with_allocator(world, |handle| handle.world.allocator()) }
}

/// Adds an instance. `id` gets its number, unless it is NULL.
///
/// A new world numbers its instances 0, 1, 2 and so on. A number is an instance's own until it is removed, and may then
/// be given again. A matrix that is not finite and a pose with too few joints are errors. After a failure the world is
/// as it was.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn meshlane_world_add(
    context: *mut meshlane_context,
    world: *mut meshlane_world,
    instance: *const meshlane_instance,
    id: *mut u32,
) -> meshlane_status {
    // SAFETY: the caller vouches for the memory.
    unsafe {
        guard(context, "meshlane_world_add", |_| {
            let id = if id.is_null() { &mut 0 } else { borrow_mut(id, "id")? };
            *id = borrow_mut(world, "world")?.world.add(&meshlane_instance::read(instance)?)?;
            Ok(())
        })
    }
}

/// Replaces all of an instance: its tree, layers, matrix and pose. It fails as `meshlane_world_add` does, and with
/// `MESHLANE_ERROR_INDEX_RANGE` for a number that is unknown or removed.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn meshlane_world_set(
    context: *mut meshlane_context,
    world: *mut meshlane_world,
    id: u32,
    instance: *const meshlane_instance,
) -> meshlane_status {
    // SAFETY: the caller vouches for the memory.
    unsafe {
        guard(context, "meshlane_world_set", |_| {
            borrow_mut(world, "world")?.world.set(id, &meshlane_instance::read(instance)?)
        })
    }
}

/// Removes an instance. A number that is unknown or removed is `MESHLANE_ERROR_INDEX_RANGE`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn meshlane_world_remove(
    context: *mut meshlane_context,
    world: *mut meshlane_world,
    id: u32,
) -> meshlane_status {
    // SAFETY: the caller vouches for the memory.
    unsafe { guard(context, "meshlane_world_remove", |_| borrow_mut(world, "world")?.world.remove(id)) }
}

/// Makes the changes visible, and any refit of the world's trees, in a time that follows how many they are.
///
/// A query between a change or a refit and its commit is `MESHLANE_ERROR_ARGUMENT`, never a stale answer. If memory runs
/// out, the changes stay pending and the commit can be tried again.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn meshlane_world_commit(
    context: *mut meshlane_context,
    world: *mut meshlane_world,
) -> meshlane_status {
    // SAFETY: the caller vouches for the memory.
    unsafe { guard(context, "meshlane_world_commit", |context| borrow_mut(world, "world")?.world.commit(context)) }
}
