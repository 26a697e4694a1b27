//! Decals, and carrying a skin to points of a surface.

use meshlane::glam::{DMat3, DQuat, DVec3};
use meshlane::kernel::{self, DecalOptions, DecalOutput, Decals, DeformerOptions, Projector, SurfacePoints};
use meshlane::units::{Angle, meters};
use pyo3::prelude::*;

use crate::arrays::{Floats, MeshArrays, Numbers, Table, optional_stream};
use crate::call::{detached, with_context};
use crate::tree::Bvh;

/// The middle, the size, the axes, the largest angle, and whether triangles stay whole and share their vertices.
#[derive(FromPyObject)]
pub struct Projection([f64; 3], [f32; 3], [[f64; 3]; 3], Option<f32>, bool, bool);

impl Projection {
    pub fn projector(&self) -> Projector {
        let [width, height, depth] = self.1.map(meters);
        let orientation = DQuat::from_mat3(&DMat3::from_cols_array_2d(&self.2));
        Projector::new(DVec3::from(self.0), width, height, depth).orientation(orientation)
    }

    pub fn options<'a>(&self) -> DecalOptions<'a> {
        let options = DecalOptions::default().whole_triangles(self.4).indexed(self.5);
        self.3.map_or(options, |angle| options.max_angle(Angle::from_value(angle)))
    }
}

/// Positions, normals, texture coordinates, tangents, source triangles, barycentric weights, triangles, and for a world
/// instances, joints and weights.
pub type Decal = (
    Floats,
    Option<Floats>,
    Floats,
    Option<Floats>,
    Numbers,
    Floats,
    Numbers,
    Option<Numbers>,
    Option<Numbers>,
    Option<Floats>,
);

pub fn arrays_of(py: Python<'_>, decal: &Decals<'_>, has_normals: bool, is_of_world: bool) -> PyResult<Decal> {
    let len = decal.vertex_count();
    let mut positions = Floats::new(py, &[len, 3])?;
    let mut normals = Floats::when(has_normals, py, &[len, 3])?;
    let mut uvs = Floats::new(py, &[len, 2])?;
    let mut tangents = Floats::when(has_normals, py, &[len, 4])?;
    let mut sources = Numbers::new(py, &[len])?;
    let mut barycentrics = Floats::new(py, &[len, 3])?;
    let mut instances = Numbers::when(is_of_world, py, &[len])?;
    let mut joints = Numbers::when(is_of_world, py, &[len, 8])?;
    let mut weights = Floats::when(is_of_world, py, &[len, 8])?;
    detached(py, || {
        let mut output = DecalOutput::default();
        output.position = Some(positions.stream()?);
        output.normal = optional_stream(&mut normals)?;
        output.uv = Some(uvs.stream()?);
        output.tangent = optional_stream(&mut tangents)?;
        output.triangle = Some(sources.unsigned_stream()?);
        output.barycentric = Some(barycentrics.stream()?);
        output.instance = instances.as_mut().map(Numbers::unsigned_stream).transpose()?;
        output.joints = joints.as_mut().map(Numbers::unsigned_stream).transpose()?;
        output.weights = optional_stream(&mut weights)?;
        decal.write(output)
    })?;
    let triangles = match decal.indices() {
        Some(indices) => Numbers::of(py, &[indices.len() / 3, 3], indices.iter().copied())?,
        None => Numbers::of(py, &[len / 3, 3], 0..)?,
    };
    Ok((positions, normals, uvs, tangents, sources, barycentrics, triangles, instances, joints, weights))
}

#[pyfunction]
pub fn decal(
    py: Python<'_>,
    mesh: MeshArrays,
    projection: Projection,
    tree: Option<&Bound<'_, Bvh>>,
) -> PyResult<Decal> {
    let tree = tree.map(Bound::get);
    let has_normals = mesh.has_normals();
    let mesh = mesh.mesh();
    with_context(|context| {
        let decal = detached(py, || {
            let tree = tree.map(|tree| tree.0.read());
            let options = projection.options();
            kernel::decal(
                context,
                &mesh,
                &projection.projector(),
                &tree.as_deref().map_or(options, |tree| options.bvh(tree)),
            )
        })?;
        arrays_of(py, &decal, has_normals, false)
    })
}

/// `points` are triangles and barycentric weights, and `skin` the mesh's joints and weights.
#[pyfunction]
pub fn carry_skin(
    py: Python<'_>,
    mesh: MeshArrays,
    points: (Table, Table),
    skin: (Table, Table),
    influences: usize,
) -> PyResult<(Numbers, Floats)> {
    let shape = [points.0.stream().len(), influences];
    let mut joints = Numbers::new(py, &shape)?;
    let mut weights = Floats::new(py, &shape)?;
    let mesh = mesh.mesh();
    detached(py, || {
        let skin = DeformerOptions::default().skin(skin.0.stream(), skin.1.stream());
        let points = SurfacePoints::new(points.0.stream(), points.1.stream());
        points.carry_skin(&mesh, &skin, joints.unsigned_stream()?, weights.stream()?)
    })?;
    Ok((joints, weights))
}
