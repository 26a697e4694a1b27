//! The tree's queries, on whole arrays.

use meshlane::buffer::Stream;
use meshlane::glam::{Mat4, Vec3};
use meshlane::kernel::{self, RayHits, RayOptions, Rays, UNUSED};
use meshlane::math::{BoundingBox, BoundingSphere, Side};
use meshlane::units::meters;
use meshlane::{Context, Result};
use pyo3::prelude::*;
use pyo3::types::PyBytes;
use rayon::prelude::*;

use crate::arrays::{Floats, MeshArrays, Numbers, Output, Table, bytes_of};
use crate::call::{Shared, choice, detached, run, uses_threads};
use crate::deformer::Rig;

/// Points are shared among threads in runs of this many.
const GRAIN: usize = 256;

#[pyclass(frozen, module = "meshlane._native")]
pub struct Bvh(pub Shared<kernel::Bvh>);

/// One distance for all rays, or one for each.
#[derive(FromPyObject)]
enum Limit {
    Each(Table),
    All(f32),
}

/// Origins, directions, the least and the greatest distances, the side, and whether any hit will do.
#[derive(FromPyObject)]
pub struct RayArrays(Table, Table, Limit, Limit, String, bool);

/// Triangles, distances, points, barycentric weights, normals and instances.
pub type Hits = (Numbers, Floats, Floats, Floats, Floats, Numbers);

impl RayArrays {
    pub fn cast<'a>(
        &'a self,
        py: Python<'_>,
        cast: impl Send + FnOnce(&mut Context, Rays<'a>, RayOptions, RayHits<'_>) -> Result<()>,
    ) -> PyResult<Hits> {
        let Self(origins, directions, near, far, side, any_hit) = self;
        let side = choice("side", side, &[("both", Side::Both), ("front", Side::Front), ("back", Side::Back)])?;
        let mut options = RayOptions::default().side(side).any_hit(*any_hit);
        let mut rays = Rays::new(origins.stream(), directions.stream());
        match near {
            Limit::All(distance) => options = options.min_distance(*distance),
            Limit::Each(distances) => rays = rays.with_min_distance(distances.stream()),
        }
        match far {
            Limit::All(distance) => options = options.max_distance(*distance),
            Limit::Each(distances) => rays = rays.with_max_distance(distances.stream()),
        }
        let len = origins.stream().len();
        let vectors = || Floats::new(py, &[len, 3]);
        let mut found = (
            Numbers::new(py, &[len])?,
            Floats::new(py, &[len])?,
            vectors()?,
            vectors()?,
            vectors()?,
            Numbers::new(py, &[len])?,
        );
        run(py, |context| {
            let (triangles, distances, points, barycentrics, normals, instances) = &mut found;
            let mut hits = RayHits::default();
            hits.triangle = Some(triangles.unsigned_stream()?);
            hits.distance = Some(distances.stream()?);
            hits.position = Some(points.stream()?);
            hits.barycentric = Some(barycentrics.stream()?);
            hits.normal = Some(normals.stream()?);
            hits.instance = Some(instances.unsigned_stream()?);
            cast(context, rays, options, hits)
        })?;
        Ok(found)
    }
}

#[pymethods]
impl Bvh {
    #[new]
    fn new(py: Python<'_>, mesh: MeshArrays, rig: Option<Rig>) -> PyResult<Self> {
        let targets = rig.as_ref().map(Rig::targets).unwrap_or_default();
        let skin = rig.as_ref().map(|rig| rig.options(&targets)).transpose()?;
        let mesh = mesh.mesh();
        let tree = run(py, |context| match &skin {
            Some(skin) => kernel::Bvh::new_skinned(context, &mesh, skin),
            None => kernel::Bvh::new(context, &mesh),
        });
        Ok(Self(Shared::new(tree?)))
    }

    fn refit(&self, py: Python<'_>, mesh: MeshArrays) -> PyResult<()> {
        run(py, |context| self.0.write().refit(context, &mesh.mesh()))
    }

    fn to_bytes<'py>(&self, py: Python<'py>) -> PyResult<Bound<'py, PyBytes>> {
        bytes_of(py, &detached(py, || self.0.read().to_bytes())?)
    }

    #[staticmethod]
    fn from_bytes(py: Python<'_>, data: &[u8]) -> PyResult<Self> {
        run(py, |context| Ok(Self(Shared::new(kernel::Bvh::load(context, data)?))))
    }

    fn raycast(&self, py: Python<'_>, rays: RayArrays) -> PyResult<Hits> {
        rays.cast(py, |context, rays, options, hits| self.0.read().raycast_batch(context, &rays, &options, hits))
    }

    /// A row for each point: the bits of the triangle's number, the distance, the point and its barycentric weights.
    fn closest_points(&self, py: Python<'_>, points: Table, max_distance: f32) -> PyResult<Floats> {
        let mut rows = Floats::new(py, &[points.stream().len(), 8])?;
        detached(py, || {
            let tree = &*self.0.read();
            answer_each(points.stream(), bytemuck::cast_slice_mut(rows.values()), |point| {
                Ok(match tree.closest_point(point, meters(max_distance))? {
                    Some(found) => {
                        Closest(found.triangle as u32, found.distance.value(), found.point, found.barycentric)
                    }
                    None => Closest(UNUSED, f32::INFINITY, Vec3::NAN, Vec3::ZERO),
                })
            })
        })?;
        Ok(rows)
    }

    fn contains(&self, py: Python<'_>, points: Table) -> PyResult<Output<u8>> {
        let mut inside = Output::new(py, &[points.stream().len()])?;
        detached(py, || {
            let tree = &*self.0.read();
            answer_each(points.stream(), inside.values(), |point| tree.contains(point).map(u8::from))
        })?;
        Ok(inside)
    }

    fn triangles_in_sphere(&self, py: Python<'_>, center: [f32; 3], radius: f32) -> PyResult<Numbers> {
        let sphere = BoundingSphere { center: center.into(), radius };
        list(py, &|triangles| self.0.read().triangles_in_sphere(&sphere, triangles))
    }

    fn triangles_in_box(
        &self,
        py: Python<'_>,
        min: [f32; 3],
        max: [f32; 3],
        columns: [[f32; 4]; 4],
    ) -> PyResult<Numbers> {
        let bounds = BoundingBox { min: min.into(), max: max.into() };
        let matrix = Mat4::from_cols_array_2d(&columns);
        list(py, &|triangles| self.0.read().triangles_in_box(&bounds, &matrix, triangles))
    }
}

#[repr(C)]
#[derive(Clone, Copy, bytemuck::Pod, bytemuck::Zeroable)]
struct Closest(u32, f32, Vec3, Vec3);

fn answer_each<T: Send>(points: Stream<'_>, answers: &mut [T], query: impl Sync + Fn(Vec3) -> Result<T>) -> Result<()> {
    let is_shared = uses_threads() && answers.len() > GRAIN;
    let answer_run = |(run, answers): (usize, &mut [T])| {
        answers.iter_mut().zip(run * GRAIN..).try_for_each(|(answer, row)| {
            *answer = query(points.vec3(row)).map_err(|error| error.within(format_args!("points[{row}]")))?;
            Ok(())
        })
    };
    if is_shared {
        answers.par_chunks_mut(GRAIN).enumerate().try_for_each(answer_run)
    } else {
        answers.chunks_mut(GRAIN).enumerate().try_for_each(answer_run)
    }
}

/// Counts, and then fills. It goes round again if another thread refits the tree between the two.
fn list(py: Python<'_>, query: &(dyn Sync + Fn(&mut [u32]) -> Result<usize>)) -> PyResult<Numbers> {
    let mut room = 0;
    loop {
        let mut triangles = Numbers::new(py, &[room])?;
        let count = detached(py, || query(triangles.unsigned()))?;
        if count == room {
            return Ok(triangles);
        }
        room = count;
    }
}
