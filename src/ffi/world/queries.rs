//! Rays and decals in a world.

use super::instances::meshlane_world;
use crate::ffi::kernel::{meshlane_decal_options, meshlane_decal_output, meshlane_projector};
use crate::ffi::pointer::borrow;
use crate::ffi::{guard, meshlane_context, meshlane_ray_hits, meshlane_rays, meshlane_status};

/// Finds the nearest triangle that each ray meets, through the job hook from 1,024 rays. Rays, distances and hits are
/// in world space. Of equally near hits, the lowest instance and then the lowest triangle wins.
///
/// No ray slips through a closed instance, in any pose. A mirrored instance's front is the side that the renderer draws.
/// A ray that is not finite, has no direction or has a negative limit is a miss.
///
/// It allocates nothing, except that from 128 rays it takes scratch, in which to pose the characters that many reach.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn meshlane_world_raycast(
    context: *mut meshlane_context,
    world: *const meshlane_world,
    rays: *const meshlane_rays,
    hits: *const meshlane_ray_hits,
) -> meshlane_status {
    // SAFETY: the caller vouches for the memory.
    unsafe {
        guard(context, "meshlane_world_raycast", |context| {
            let (rays, options) = meshlane_rays::read(rays)?;
            let hits = meshlane_ray_hits::read(hits, rays.len())?;
            borrow(world, "world")?.world.raycast_batch(context, &rays, &options, hits)
        })
    }
}

/// Writes one decal across every instance that the box touches, posed ones included, by instance and then by triangle.
///
/// With `options->mesh_space`, each piece is in its instance's own space, and a posed instance's piece is at rest, with
/// `output->joints` and `output->weights` to skin it by. With `whole_triangles` too, it is on the skin in every pose.
/// Normals are those of the mesh that a tree was made from, or else its faces'.
///
/// `options` may be NULL. `projector->mesh_to_world` must be NULL, and `options->bvh` is not read.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn meshlane_world_decal(
    context: *mut meshlane_context,
    world: *const meshlane_world,
    projector: *const meshlane_projector,
    options: *const meshlane_decal_options,
    output: *mut meshlane_decal_output,
) -> meshlane_status {
    // SAFETY: the caller vouches for the memory.
    unsafe {
        guard(context, "meshlane_world_decal", |context| {
            let world = &borrow(world, "world")?.world;
            let projector = meshlane_projector::read(projector)?;
            meshlane_decal_output::fill(output, meshlane_decal_options::read(options)?, |options, has_normals| {
                world.decal_with(context, &projector, options, has_normals)
            })?;
            Ok(())
        })
    }
}
