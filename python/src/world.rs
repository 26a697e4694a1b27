//! Rays and decals across many instances of trees.

use meshlane::Result;
use meshlane::glam::Mat4;
use meshlane::kernel::{self, Instance};
use pyo3::prelude::*;

use crate::arrays::Table;
use crate::call::{Shared, detached, run, with_context};
use crate::decal::{Decal, Projection, arrays_of};
use crate::deformer::PoseArrays;
use crate::tree::{Bvh, Hits, RayArrays};

#[pyclass(frozen, module = "meshlane._native")]
pub struct World(pub Shared<kernel::World>);

/// The tree, the matrix's columns, the layers and the pose.
#[derive(FromPyObject)]
struct Placed(Py<Bvh>, [[f32; 4]; 4], u32, Option<PoseArrays>);

impl Placed {
    fn lend<R>(&self, use_instance: impl FnOnce(&Instance<'_>) -> Result<R>) -> Result<R> {
        let tree = self.0.get().0.read();
        let instance = Instance::new(&tree).mesh_to_world(Mat4::from_cols_array_2d(&self.1)).layers(self.2);
        match &self.3 {
            Some(pose) => pose.lend(|pose| use_instance(&instance.pose(pose))),
            None => use_instance(&instance),
        }
    }
}

#[pymethods]
impl World {
    #[new]
    fn new(py: Python<'_>) -> PyResult<Self> {
        run(py, |context| Ok(Self(Shared::new(kernel::World::new(context)?))))
    }

    fn __len__(&self, py: Python<'_>) -> usize {
        py.detach(|| self.0.read().len())
    }

    fn add(&self, py: Python<'_>, placed: Placed) -> PyResult<u32> {
        detached(py, || placed.lend(|instance| self.0.write().add(instance)))
    }

    fn set(&self, py: Python<'_>, number: u32, placed: Placed) -> PyResult<()> {
        detached(py, || placed.lend(|instance| self.0.write().set(number, instance)))
    }

    fn remove(&self, py: Python<'_>, number: u32) -> PyResult<()> {
        detached(py, || self.0.write().remove(number))
    }

    fn commit(&self, py: Python<'_>) -> PyResult<()> {
        run(py, |context| self.0.write().commit(context))
    }

    fn raycast(&self, py: Python<'_>, rays: RayArrays, layers: u32, ignore: Option<Table>) -> PyResult<Hits> {
        rays.cast(py, |context, rays, options, hits| {
            let rays = ignore.as_ref().map_or(rays, |ignore| rays.with_ignore(ignore.stream()));
            self.0.read().raycast_batch(context, &rays, &options.layers(layers), hits)
        })
    }

    fn decal(&self, py: Python<'_>, projection: Projection, layers: u32, mesh_space: bool) -> PyResult<Decal> {
        // The decal reads the world until it has been written, and the lock is taken only without the GIL.
        py.detach(|| {
            let world = self.0.read();
            Python::attach(|py| {
                with_context(|context| {
                    let options = projection.options().layers(layers).mesh_space(mesh_space);
                    let decal = detached(py, || world.decal(context, &projection.projector(), &options))?;
                    arrays_of(py, &decal, true, true)
                })
            })
        })
    }
}
