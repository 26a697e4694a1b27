//! What is wrong with a geometry.

use super::meshlane_geometry;
use crate::ffi::context::meshlane_context;
use crate::ffi::pointer::write_sized;
use crate::ffi::status::meshlane_status;

/// The defects of a geometry. Set `struct_size`; the call fills the rest.
#[repr(C)]
pub struct meshlane_diagnostics {
    pub struct_size: u32,
    /// Triangles with no area.
    pub degenerate_triangles: usize,
    /// Edges with one triangle.
    pub open_edges: usize,
    /// Edges with three or more triangles.
    pub non_manifold_edges: usize,
    /// Edges whose two triangles are wound against each other.
    pub miswound_edges: usize,
    /// Vertices that equal an earlier one in every attribute and morph target.
    pub duplicate_vertices: usize,
    /// Vertices that the index does not name.
    pub unused_vertices: usize,
    /// Vertices with a NaN or an infinity in any attribute or morph target.
    pub non_finite_vertices: usize,
    /// Closed shells whose faces look inward, and that are no cavity of another.
    pub inside_out_shells: usize,
}

/// Counts a geometry's defects. Edges are paired by position, so a texture seam or a missing index does not open them.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn meshlane_geometry_diagnose(
    context: *mut meshlane_context,
    geometry: *const meshlane_geometry,
    diagnostics: *mut meshlane_diagnostics,
) -> meshlane_status {
    // SAFETY: the caller vouches for the memory.
    unsafe {
        meshlane_geometry::reading(context, "meshlane_geometry_diagnose", geometry, |context, geometry| {
            let found = geometry.diagnose(context)?;
            let filled = meshlane_diagnostics {
                struct_size: 0,
                degenerate_triangles: found.degenerate_triangles,
                open_edges: found.open_edges,
                non_manifold_edges: found.non_manifold_edges,
                miswound_edges: found.miswound_edges,
                duplicate_vertices: found.duplicate_vertices,
                unused_vertices: found.unused_vertices,
                non_finite_vertices: found.non_finite_vertices,
                inside_out_shells: found.inside_out_shells,
            };
            write_sized(diagnostics, &filled, "diagnostics")
        })
    }
}
