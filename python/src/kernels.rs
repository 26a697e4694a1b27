//! The plain functions.

use meshlane::kernel::{
    self, CookNormals, CookOptions, CookOutput, CreaseOptions, NormalOptions, NormalWeight, TangentOptions,
    WeldOptions, WeldRule,
};
use meshlane::units::{Angle, meters};
use pyo3::prelude::*;

use crate::arrays::{Floats, MeshArrays, Numbers, Table, Triangles, optional_stream};
use crate::call::{choice, detached, run, with_context};

pub fn normal_weight(name: &str) -> PyResult<NormalWeight> {
    use NormalWeight::{Angle, Area, AreaAngle, Equal};
    choice("weight", name, &[("area_angle", AreaAngle), ("area", Area), ("angle", Angle), ("equal", Equal)])
}

#[pyfunction]
pub fn vertex_normals(
    py: Python<'_>,
    mesh: MeshArrays,
    weight: Option<&str>,
    join_by_position: bool,
) -> PyResult<Floats> {
    let options = NormalOptions::default().join_by_position(join_by_position);
    let options = weight.map(normal_weight).transpose()?.map_or(options, |weight| options.weight(weight));
    let mesh = mesh.mesh();
    let mut normals = Floats::new(py, &[mesh.vertex_count(), 3])?;
    run(py, |context| kernel::vertex_normals(context, &mesh, &options, normals.stream()?))?;
    Ok(normals)
}

#[pyfunction]
pub fn creased_normals(py: Python<'_>, mesh: MeshArrays, angle: f32, weight: &str, cell: f32) -> PyResult<Floats> {
    let options = CreaseOptions::default().angle(Angle::from_value(angle)).cell(meters(cell));
    let mesh = mesh.mesh();
    let options = options.weight(normal_weight(weight)?);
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
    let mesh = mesh.mesh();
    let options = TangentOptions::default().gltf_sign(gltf_sign).never_zero(never_zero);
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
    let options = WeldOptions::default().rule(rule).stream_tolerances(&tolerances);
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
    attributes: Option<Vec<Table>>,
) -> PyResult<Cooked> {
    let has_uvs = mesh.has_uvs();
    let others = attributes.as_ref().map(|all| Vec::from_iter(all.iter().map(Table::stream)));
    let mesh = others.as_ref().map_or(mesh.mesh(), |others| mesh.mesh().with_attributes(others));
    let mut options = CookOptions::default().weight(normal_weight(weight)?);
    options = options.tangents(tangents.then(|| TangentOptions::default().gltf_sign(gltf_sign)));
    if let Some(angle) = crease_angle {
        options = options.normals(CookNormals::Creased).crease_angle(Angle::from_value(angle));
    }
    with_context(|context| {
        let cooked = detached(py, || kernel::cook(context, &mesh, &options))?;
        let len = cooked.vertex_count();
        let mut positions = Floats::new(py, &[len, 3])?;
        let mut normals = Floats::new(py, &[len, 3])?;
        let mut uvs = Floats::when(has_uvs, py, &[len, 2])?;
        let mut tangents = Floats::when(has_uvs && tangents, py, &[len, 4])?;
        let mut triangles = Numbers::new(py, &[mesh.triangle_count(), 3])?;
        let mut sources = Numbers::new(py, &[len])?;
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
