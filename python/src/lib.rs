//! `meshlane._native`. The Python half checks shapes and converts types; this half lends the arrays to the kernels.

mod arrays;
mod call;
mod decal;
mod deformer;
mod geometry;
mod kernels;
mod material;
mod model;
mod narrow;
mod recipe;
mod shapes;
mod tree;
mod world;

use pyo3::prelude::*;

// It has not been run without the GIL.
#[pymodule(gil_used = true)]
mod _native {
    #[pymodule_export]
    use crate::call::stop_using_threads;
    #[pymodule_export]
    use crate::decal::{carry_skin, decal};
    #[pymodule_export]
    use crate::deformer::Deformer;
    #[pymodule_export]
    use crate::kernels::{cook, creased_normals, tangents, vertex_normals, weld};
    #[pymodule_export]
    use crate::model::Model;
    #[pymodule_export]
    use crate::narrow::{grid_cells, narrow_floats, narrow_indices};
    #[pymodule_export]
    use crate::shapes::{convex_hull, diagnose, simplify};
    #[pymodule_export]
    use crate::tree::Bvh;
    #[pymodule_export]
    use crate::world::World;

    #[pymodule_export]
    const VERSION: &str = env!("CARGO_PKG_VERSION");
}
