//! The kernels: normals, tangents, welding, skinning, decals and whole jobs, on your own buffers in any layout.
//!
//! Results have the same bits on every processor, layout and thread count. A kernel allocates only to grow its
//! context's scratch memory, and keeps no pointer.
//!
//! ```c
//! meshlane_mesh mesh = {sizeof mesh, 4, indices, index_count, vertex_count};
//! mesh.position = (meshlane_stream){{p, p + 1, p + 2}, 3 * sizeof(float)};
//! meshlane_stream_mut normals = {{n, n + 1, n + 2}, 3 * sizeof(float)};
//! meshlane_status status = meshlane_vertex_normals(context, &mesh, NULL, &normals);
//! ```

// In the header's order. Blank lines keep rustfmt from sorting them.
mod mesh;

mod normals;
mod tangents;
mod transform;
mod weld;

mod convert;
mod cook;

mod deform;
mod deformer;

mod decal;

mod carry;

pub use carry::*;
pub use convert::*;
pub use cook::*;
pub use decal::*;
pub use deform::*;
pub use deformer::*;
pub use mesh::*;
pub use normals::*;
pub use tangents::*;
pub use transform::*;
pub use weld::*;
