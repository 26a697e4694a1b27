//! Normals and tangents of a mesh that deforms.

use super::mesh::{create_with_allocator, destroy_with_allocator};
use super::{meshlane_mesh, meshlane_normal_options, meshlane_tangent_options};
use crate::context::Allocator;
use crate::ffi::pointer::borrow;
use crate::ffi::{guard, meshlane_context, meshlane_status, meshlane_stream_mut};
use crate::kernel::Topology;

/// A mesh's triangles, prepared once to make the normals and tangents of each later frame cheaper.
/// Any number of threads can use one at once, each with its own context.
pub struct meshlane_topology {
    topology: Topology,
    allocator: Allocator,
}

/// Prepares a mesh's triangles, in memory from the context's allocator. It keeps no pointer to the mesh.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn meshlane_topology_create(
    context: *mut meshlane_context,
    mesh: *const meshlane_mesh,
    topology: *mut *mut meshlane_topology,
) -> meshlane_status {
    // SAFETY: the caller vouches for the memory.
    unsafe {
        guard(context, "meshlane_topology_create", |context| {
            create_with_allocator(context, topology, "topology", |context, allocator| {
                Ok(meshlane_topology { topology: Topology::new(context, &meshlane_mesh::view(mesh)?)?, allocator })
            })
        })
    }
}

/// Frees a topology. NULL is ignored.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn meshlane_topology_destroy(topology: *mut meshlane_topology) {
    // SAFETY: the caller gives it up.
    unsafe { destroy_with_allocator(topology, |topology| topology.allocator) }
}

/// `meshlane_vertex_normals`, with the same bits. The mesh's index is not read.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn meshlane_topology_vertex_normals(
    context: *mut meshlane_context,
    topology: *const meshlane_topology,
    mesh: *const meshlane_mesh,
    options: *const meshlane_normal_options,
    normals: *const meshlane_stream_mut,
) -> meshlane_status {
    // SAFETY: the caller vouches for the memory.
    unsafe {
        guard(context, "meshlane_topology_vertex_normals", |context| {
            let (mesh, options) = (meshlane_mesh::view(mesh)?, meshlane_normal_options::read(options)?);
            let normals = meshlane_stream_mut::required(normals, "normals", mesh.vertex_count(), 3)?;
            borrow(topology, "topology")?.topology.vertex_normals(context, &mesh, &options, normals)
        })
    }
}

/// `meshlane_vertex_tangents`, with the same bits. The mesh's index is not read.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn meshlane_topology_vertex_tangents(
    context: *mut meshlane_context,
    topology: *const meshlane_topology,
    mesh: *const meshlane_mesh,
    options: *const meshlane_tangent_options,
    tangents: *const meshlane_stream_mut,
) -> meshlane_status {
    // SAFETY: the caller vouches for the memory.
    unsafe {
        guard(context, "meshlane_topology_vertex_tangents", |context| {
            let (mesh, options) = (meshlane_mesh::view(mesh)?, meshlane_tangent_options::read(options)?);
            let tangents = meshlane_stream_mut::required(tangents, "tangents", mesh.vertex_count(), 4)?;
            borrow(topology, "topology")?.topology.vertex_tangents(context, &mesh, &options, tangents)
        })
    }
}
