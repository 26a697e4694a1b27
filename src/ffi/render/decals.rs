//! A scene's world, and rings of decals.

use super::material::meshlane_material;
use super::scene::{meshlane_node, meshlane_scene};
use crate::buffer::arrays::try_collected;
use crate::ffi::context::meshlane_context;
use crate::ffi::geometry::meshlane_geometry;
use crate::ffi::kernel::{meshlane_decal_options, meshlane_projector};
use crate::ffi::pointer::{borrow, borrow_mut, read_sized};
use crate::ffi::status::meshlane_status;
use crate::ffi::world::meshlane_world;
use crate::kernel::World;
use crate::scene::{DecalRing, Material, NodeId, Scene, SceneInstances};
use crate::{Context, Result};

impl meshlane_scene {
    fn lend_with_world<T>(
        &mut self,
        context: &mut Context,
        borrower: impl FnOnce(&mut Context, &mut SceneInstances, &mut World, &mut Scene) -> Result<T>,
    ) -> Result<T> {
        let (mut world, mut instances) = match self.world.take() {
            Some(made) => made,
            None => (meshlane_world { world: World::new(context)? }, SceneInstances::default()),
        };
        let outcome = self.lend(|tree| borrower(context, &mut instances, &mut world.world, tree));
        self.world = Some((world, instances));
        outcome
    }
}

/// Gives a world of the scene as it is now, for `meshlane_world_raycast`: the triangles of its visible meshes, with
/// their instances and poses. Meshes with a skin are on layer 2, and the others on layer 1. Call it again after the
/// scene has changed.
///
/// The scene owns the world, and changes it only in this call and in `meshlane_scene_stamp_decals`. A geometry gets its
/// tree when it is first seen, and a new one whenever its positions change. They take memory from this context's
/// allocator, which must last until the scene is destroyed.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn meshlane_scene_get_world(
    context: *mut meshlane_context,
    scene: *mut meshlane_scene,
    world: *mut *const meshlane_world,
) -> meshlane_status {
    // SAFETY: the caller vouches for the memory.
    unsafe {
        meshlane_scene::computing(context, "meshlane_scene_get_world", scene, |context, scene| {
            let lent = borrow_mut(world, "world")?;
            *lent = std::ptr::null();
            scene.lend_with_world(context, |context, instances, world, tree| instances.update(context, world, tree))?;
            *lent = scene.world.as_ref().map_or(std::ptr::null(), |(world, _)| world);
            Ok(())
        })
    }
}

/// Gives the node that an instance of the scene's world stands for, or 0 if there is none, as for a ray's miss.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn meshlane_scene_get_instance_node(
    context: *mut meshlane_context,
    scene: *mut meshlane_scene,
    instance: u32,
    node: *mut meshlane_node,
) -> meshlane_status {
    // SAFETY: the caller vouches for the memory.
    unsafe {
        meshlane_scene::changing(context, "meshlane_scene_get_instance_node", scene, |scene| {
            let surface = scene.world.as_ref().and_then(|(_, instances)| instances.surface(instance));
            *borrow_mut(node, "node")? = surface.map_or(0, |(node, _)| node.to_bits());
            Ok(())
        })
    }
}

/// Adds a node below `parent`, or at the top for 0, with a ring of decals that has room for this many triangles, up to
/// 2^20. When it is full, the oldest decals give way to the new. A ring is one draw, and adding a decal uploads only
/// that decal. Newer decals cover older ones. They cast no shadow, and picks, rays and bounds pass over them.
///
/// The material is blended by its alpha, before other transparent things, and gets a decal's polygon offset unless it
/// has one. Nothing is drawn where uv is outside 0 to 1.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn meshlane_scene_add_decal_ring(
    context: *mut meshlane_context,
    scene: *mut meshlane_scene,
    parent: meshlane_node,
    material: *const meshlane_material,
    triangle_count: usize,
    ring: *mut meshlane_node,
) -> meshlane_status {
    // SAFETY: the caller vouches for the memory.
    unsafe {
        meshlane_scene::changing(context, "meshlane_scene_add_decal_ring", scene, |scene| {
            let ring = borrow_mut(ring, "ring")?;
            let decals = DecalRing::new(Material::clone(&borrow(material, "material")?.0), triangle_count)?;
            *ring = scene.add(parent, decals.into())?.to_bits();
            Ok(())
        })
    }
}

/// Adds to a ring a copy of a decal that was cut already, as by `meshlane_geometry_decal`, in the space of the ring's
/// node. It needs uv. A decal with more triangles than the ring has room for gives MESHLANE_ERROR_CAPACITY.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn meshlane_scene_push_decal(
    context: *mut meshlane_context,
    scene: *mut meshlane_scene,
    ring: meshlane_node,
    decal: *const meshlane_geometry,
) -> meshlane_status {
    // SAFETY: the caller vouches for the memory.
    unsafe {
        meshlane_scene::changing(context, "meshlane_scene_push_decal", scene, |scene| {
            scene.tree.decals_mut(NodeId::from_bits(ring))?.push(&borrow(decal, "decal")?.read())
        })
    }
}

/// For each projector, cuts a decal from all that its box touches in the scene as it is now, and adds it to a ring. Each
/// piece follows its mesh from then on, through its node's matrix, its skin and its morph targets, and is hidden with it.
/// Each call updates the scene's world, so pass a frame's projectors together.
///
/// Of `options`, which may be NULL, the angle and the layers count. `triangle_count` is NULL, or gets the number in all.
/// A decal with more triangles than the ring has room for gives MESHLANE_ERROR_CAPACITY, and those before it stay.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn meshlane_scene_stamp_decals(
    context: *mut meshlane_context,
    scene: *mut meshlane_scene,
    ring: meshlane_node,
    projectors: *const meshlane_projector,
    projector_count: usize,
    options: *const meshlane_decal_options,
    triangle_count: *mut usize,
) -> meshlane_status {
    // SAFETY: the caller vouches for the memory.
    unsafe {
        meshlane_scene::computing(context, "meshlane_scene_stamp_decals", scene, |context, scene| {
            // The caller's struct may be shorter or longer than ours, and its size is the array's stride.
            let stride = if projector_count == 0 { 0 } else { read_sized(projectors, "projectors[0]")?.struct_size };
            let nth = |number: usize| meshlane_projector::read(projectors.wrapping_byte_add(number * stride as usize));
            let projectors = try_collected((0..projector_count).map(nth))?;
            let options = meshlane_decal_options::read(options)?;
            let count =
                (!triangle_count.is_null()).then(|| borrow_mut(triangle_count, "triangle_count")).transpose()?;
            let triangles = scene.lend_with_world(context, |context, instances, world, tree| {
                instances.stamp(context, world, tree, NodeId::from_bits(ring), &projectors, &options)
            })?;
            count.into_iter().for_each(|count| *count = triangles);
            Ok(())
        })
    }
}
