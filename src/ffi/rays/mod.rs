//! Rays and queries: a tree over a mesh, watertight ray casts, closest points and overlaps.
//!
//! Everything is in the mesh's own space, and results have the same bits on every processor and thread count.
//!
//! ```c
//! meshlane_bvh *bvh;
//! meshlane_status status = meshlane_bvh_create(context, &mesh, &bvh);
//! meshlane_bvh_ray ray = {sizeof ray, {0, 10, 0}, {0, -1, 0}};
//! meshlane_bvh_hit hit = {sizeof hit};
//! if (status == MESHLANE_OK) status = meshlane_bvh_raycast(context, bvh, &ray, &hit);
//! meshlane_bvh_destroy(bvh);
//! ```

// In the header's order. Blank lines keep rustfmt from sorting them.
mod tree;

mod cast;
mod queries;

pub use cast::*;
pub use queries::*;
pub use tree::*;
