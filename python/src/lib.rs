//! `meshlane._native`. The Python half checks shapes and converts types; this half lends the arrays to the kernels.

mod arrays;
mod call;
mod deformer;
mod geometry;
mod kernels;
mod model;
mod narrow;
mod tree;

use pyo3::prelude::*;

#[pymodule]
mod _native {
    #[pymodule_export]
    use crate::call::stop_using_threads;
    #[pymodule_export]
    use crate::deformer::Deformer;
    #[pymodule_export]
    use crate::kernels::{cook, creased_normals, decal, tangents, vertex_normals, weld};
    #[pymodule_export]
    use crate::model::Model;
    #[pymodule_export]
    use crate::narrow::{grid_cells, narrow_floats, narrow_indices};
    #[pymodule_export]
    use crate::tree::Bvh;

    #[pymodule_export]
    const VERSION: &str = env!("CARGO_PKG_VERSION");
}
