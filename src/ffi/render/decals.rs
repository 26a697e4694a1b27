//! Rings of decals.

use super::material::meshlane_material;
use super::scene::{meshlane_node, meshlane_scene};
use crate::ffi::context::meshlane_context;
use crate::ffi::geometry::meshlane_geometry;
use crate::ffi::pointer::{borrow, borrow_mut};
use crate::ffi::status::meshlane_status;
use crate::scene::{DecalRing, Material, NodeId};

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
