//! The plain functions.

use meshlane::glam::{DMat3, DQuat, DVec3};
use meshlane::kernel::{
    self, CookNormals, CookOptions, CookOutput, CreaseOptions, DecalOptions, DecalOutput, NormalOptions, NormalWeight,
    Projector, TangentOptions, WeldOptions, WeldRule,
};
use meshlane::units::{Angle, meters};
use pyo3::prelude::*;

use crate::arrays::{Floats, MeshArrays, Numbers, Table, Triangles, optional_stream};
use crate::call::{choice, detached, run, with_context};
use crate::tree::Bvh;

fn normal_weight(name: &str) -> PyResult<NormalWeight> {
    choice(
        "weight",
        name,
        &[("area", NormalWeight::Area), ("angle", NormalWeight::Angle), ("equal", NormalWeight::Equal)],
    )
}

#[pyfunction]
pub fn vertex_normals(py: Python<'_>, mesh: MeshArrays, weight: &str, join_by_position: bool) -> PyResult<Floats> {
    let options = NormalOptions::default().weight(normal_weight(weight)?).join_by_position(join_by_position);
    let mesh = mesh.mesh();
    let mut normals = Floats::new(py, &[mesh.vertex_count(), 3])?;
    run(py, |context| kernel::vertex_normals(context, &mesh, &options, normals.stream()?))?;
    Ok(normals)
}

#[pyfunction]
pub fn creased_normals(py: Python<'_>, mesh: MeshArrays, angle: f32, weight: &str, cell: f32) -> PyResult<Floats> {
    let options = CreaseOptions::default().angle(Angle::from_value(angle)).cell(meters(cell));
    let (mesh, options) = (mesh.mesh(), options.weight(normal_weight(weight)?));
    let mut normals = Floats::new(py, &[mesh.triangle_count(), 3, 3])?;
    run(py, |context| kernel::creased_normals(context, &mesh, &options, normals.stream()?))?;
    Ok(normals)
}

#[pyfunction]
pub fn tangents(
    py: Python<'_>,
    mesh: MeshArrays,
    mikktspace: bool,
    gltf_sign: bool,
    never_zero: bool,
) -> PyResult<Floats> {
    let (mesh, options) = (mesh.mesh(), TangentOptions::default().gltf_sign(gltf_sign).never_zero(never_zero));
    let shape: &[usize] = if mikktspace { &[mesh.triangle_count(), 3, 4] } else { &[mesh.vertex_count(), 4] };
    let mut tangents = Floats::new(py, shape)?;
    let compute = if mikktspace { kernel::mikktspace_tangents } else { kernel::vertex_tangents };
    run(py, |context| compute(context, &mesh, &options, tangents.stream()?))?;
    Ok(tangents)
}

/// Each vertex's new number, and the first vertex that has each number.
#[pyfunction]
pub fn weld(
    py: Python<'_>,
    keys: Vec<Table>,
    tolerances: Vec<f64>,
    rule: &str,
    used_by: Option<Triangles>,
) -> PyResult<(Numbers, Numbers)> {
    let rule = choice("rule", rule, &[("distance", WeldRule::Distance), ("grid", WeldRule::Grid)])?;
    let options = WeldOptions::new(rule, 0.0).stream_tolerances(&tolerances);
    let options = used_by.as_ref().map_or(options, |triangles| options.indices(triangles.indices()));
    let streams: Vec<_> = keys.iter().map(Table::stream).collect();
    let mut remap = Numbers::new(py, &[streams.first().map_or(0, |stream| stream.len())])?;
    let count = run(py, |context| kernel::weld(context, &streams, &options, remap.unsigned()))?;
    let mut sources = Numbers::new(py, &[count])?;
    py.detach(|| {
        let sources = sources.unsigned();
        for (vertex, &number) in remap.unsigned().iter().enumerate().rev() {
            if let Some(source) = sources.get_mut(number as usize) {
                *source = vertex as u32;
            }
        }
    });
    Ok((remap, sources))
}

/// Positions, triangles, normals, texture coordinates, tangents and sources.
type Cooked = (Floats, Numbers, Floats, Option<Floats>, Option<Floats>, Numbers);

#[pyfunction]
pub fn cook(
    py: Python<'_>,
    mesh: MeshArrays,
    crease_angle: Option<f32>,
    weight: &str,
    tangents: bool,
    gltf_sign: bool,
) -> PyResult<Cooked> {
    let (has_uvs, mesh) = (mesh.has_uvs(), mesh.mesh());
    let mut options = CookOptions::default().weight(normal_weight(weight)?);
    options = options.tangents(tangents.then(|| TangentOptions::default().gltf_sign(gltf_sign)));
    if let Some(angle) = crease_angle {
        options = options.normals(CookNormals::Creased).crease_angle(Angle::from_value(angle));
    }
    with_context(|context| {
        let cooked = detached(py, || kernel::cook(context, &mesh, &options))?;
        let len = cooked.vertex_count();
        let (mut positions, mut normals) = (Floats::new(py, &[len, 3])?, Floats::new(py, &[len, 3])?);
        let mut uvs = Floats::when(has_uvs, py, &[len, 2])?;
        let mut tangents = Floats::when(has_uvs && tangents, py, &[len, 4])?;
        let (mut triangles, mut sources) = (Numbers::new(py, &[mesh.triangle_count(), 3])?, Numbers::new(py, &[len])?);
        detached(py, || {
            triangles.unsigned().copy_from_slice(cooked.indices());
            let mut output = CookOutput::default();
            (output.position, output.normal) = (Some(positions.stream()?), Some(normals.stream()?));
            (output.uv, output.tangent) = (optional_stream(&mut uvs)?, optional_stream(&mut tangents)?);
            output.source = Some(sources.unsigned_stream()?);
            cooked.write(output)
        })?;
        Ok((positions, triangles, normals, uvs, tangents, sources))
    })
}

/// Positions, normals, texture coordinates, tangents, source triangles and barycentric weights.
type Decal = (Floats, Option<Floats>, Floats, Option<Floats>, Numbers, Floats);

#[pyfunction]
pub fn decal(
    py: Python<'_>,
    mesh: MeshArrays,
    center: [f64; 3],
    size: [f32; 3],
    axes: [[f64; 3]; 3],
    max_angle: Option<f32>,
    tree: Option<&Bound<'_, Bvh>>,
) -> PyResult<Decal> {
    let (has_normals, mesh, tree) = (mesh.has_normals(), mesh.mesh(), tree.map(Bound::get));
    let [width, height, depth] = size.map(meters);
    let orientation = DQuat::from_mat3(&DMat3::from_cols_array_2d(&axes));
    let projector = Projector::new(DVec3::from(center), width, height, depth).orientation(orientation);
    with_context(|context| {
        let decal = detached(py, || {
            let (tree, options) = (tree.map(|tree| tree.0.read()), DecalOptions::default());
            let options = max_angle.map_or(options, |angle| options.max_angle(Angle::from_value(angle)));
            kernel::decal(context, &mesh, &projector, &tree.as_deref().map_or(options, |tree| options.bvh(tree)))
        })?;
        let len = decal.vertex_count();
        let (mut positions, mut uvs) = (Floats::new(py, &[len, 3])?, Floats::new(py, &[len, 2])?);
        let mut normals = Floats::when(has_normals, py, &[len, 3])?;
        let mut tangents = Floats::when(has_normals, py, &[len, 4])?;
        let (mut triangles, mut barycentrics) = (Numbers::new(py, &[len])?, Floats::new(py, &[len, 3])?);
        detached(py, || {
            let mut output = DecalOutput::default();
            (output.position, output.uv) = (Some(positions.stream()?), Some(uvs.stream()?));
            (output.normal, output.tangent) = (optional_stream(&mut normals)?, optional_stream(&mut tangents)?);
            (output.triangle, output.barycentric) = (Some(triangles.unsigned_stream()?), Some(barycentrics.stream()?));
            decal.write(output)
        })?;
        Ok((positions, normals, uvs, tangents, triangles, barycentrics))
    })
}
