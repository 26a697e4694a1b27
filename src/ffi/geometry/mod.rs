//! Geometries, which own their attributes, index, groups and morph targets, with builders and operations for them.
//!
//! The kernels work on your arrays. Use a geometry when meshlane should hold the mesh: to build a shape, to take a part of
//! a model file, or to draw it. An attribute is lent out as a stream, which any kernel takes.
//!
//! ```c
//! meshlane_geometry *ring;
//! meshlane_attribute_info position = {.struct_size = sizeof position};
//! float min[3], max[3];
//! meshlane_status status = meshlane_geometry_create_torus(context, 2, 0.5f, NULL, &ring);
//! if (!status) status = meshlane_geometry_get_attribute(context, ring, "position", &position);
//! if (!status) status = meshlane_bounding_box(context, &position.stream, position.item_count, min, max);
//! meshlane_geometry_destroy(ring);
//! ```

mod attribute;
mod compute;
mod decal;
mod diagnostics;
mod edges;
mod faceted;
mod handle;
mod hull;
mod interleaved;
mod morph;
mod operations;
mod parametric;
mod primitives;
mod raycast;
mod round;
mod shared;
mod store;

pub use attribute::*;
pub use compute::*;
pub use decal::*;
pub use diagnostics::*;
pub use edges::*;
pub use faceted::*;
pub use handle::*;
pub use hull::*;
pub use interleaved::*;
pub use morph::*;
pub use operations::*;
pub use parametric::*;
pub use primitives::*;
pub use raycast::*;
pub use round::*;
pub use store::*;
