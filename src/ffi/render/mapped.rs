//! Vertices that a kernel writes straight into the memory that is drawn.

use super::optional;
use super::renderer::meshlane_renderer;
use super::scene::{meshlane_node, meshlane_scene};
use crate::error::{ensure, error};
use crate::ffi::context::meshlane_context;
use crate::ffi::pointer::{borrow_mut, write_sized};
use crate::ffi::status::meshlane_status;
use crate::math::BoundingBox;
use crate::scene::NodeId;

/// Packed arrays in memory that the GPU reads, for one pose of a mesh. Set `struct_size`; the call fills the rest.
///
/// They start with unspecified values, so write all of them. Do not read them: on a discrete GPU that is very slow.
#[repr(C)]
pub struct meshlane_mapped_vertices {
    /// `sizeof` this struct.
    pub struct_size: u32,
    /// That of the mesh's geometry.
    pub vertex_count: usize,
    /// Three floats a vertex.
    pub positions: *mut f32,
    /// Three floats a vertex, or NULL if the geometry has no normals.
    pub normals: *mut f32,
    /// Four floats a vertex, or NULL if the geometry has no tangents.
    pub tangents: *mut f32,
}

/// Gives room for the next pose of a node's mesh. Let a deformer write to it, on any thread, and then call
/// `meshlane_renderer_unmap_vertices`: nothing is copied. Many nodes can be mapped at once, and can share one geometry.
///
/// Each call gives memory that no frame in flight reads, so map again for each pose. The pointers last until the node
/// is unmapped or mapped again, or the renderer is destroyed.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn meshlane_renderer_map_vertices(
    context: *mut meshlane_context,
    renderer: *mut meshlane_renderer,
    scene: *mut meshlane_scene,
    node: meshlane_node,
    vertices: *mut meshlane_mapped_vertices,
) -> meshlane_status {
    // SAFETY: the caller vouches for the memory.
    unsafe {
        meshlane_renderer::using_handle(context, "meshlane_renderer_map_vertices", renderer, |handle| {
            let (mut mapped, vertex_count) = borrow_mut(scene, "scene")?
                .lend_mesh(NodeId::from_bits(node), |mesh| {
                    Ok((handle.renderer.map_vertices(&mesh.geometry)?, mesh.geometry.vertex_count()))
                })?;
            let [positions, normals, tangents] =
                mapped.arrays().map(|array| array.map_or(std::ptr::null_mut(), |(values, _)| values.as_mut_ptr()));
            let filled = meshlane_mapped_vertices { struct_size: 0, vertex_count, positions, normals, tangents };
            write_sized(vertices, &filled, "vertices")?;
            handle.mapped.insert((scene.addr(), node), mapped);
            Ok(())
        })
    }
}

/// From now on, this renderer draws the node's mesh with the vertices that were written, in place of its geometry's and
/// without its pose. `meshlane_scene_set_mesh` undoes that. No other renderer can draw the mesh meanwhile.
///
/// `min` and `max` are three floats each, a box around the positions. With NULL for both, the mesh is never culled.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn meshlane_renderer_unmap_vertices(
    context: *mut meshlane_context,
    renderer: *mut meshlane_renderer,
    scene: *mut meshlane_scene,
    node: meshlane_node,
    min: *const f32,
    max: *const f32,
) -> meshlane_status {
    // SAFETY: the caller vouches for the memory.
    unsafe {
        meshlane_renderer::using_handle(context, "meshlane_renderer_unmap_vertices", renderer, |handle| {
            let min = optional::<3>(min, "min")?;
            let max = optional::<3>(max, "max")?;
            ensure!(min.is_some() == max.is_some(), Argument, "only one of min and max is NULL; give both or neither");
            let bounds = min.zip(max).map(|(min, max)| BoundingBox { min: min.into(), max: max.into() });
            let mapped = handle.mapped.remove(&(scene.addr(), node));
            let mapped = mapped.ok_or_else(|| error!(Argument, "the node's vertices are not mapped"))?;
            let set = |mesh: &mut _| handle.renderer.set_vertices(mesh, mapped, bounds);
            borrow_mut(scene, "scene")?.lend_mesh(NodeId::from_bits(node), set)
        })
    }
}
