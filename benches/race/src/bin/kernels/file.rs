//! A user's mesh.

use meshlane::glam::Vec3;

use crate::meshes::TestMesh;
use crate::reference;

/// Positions, normals and texture coordinates, of which the last two may be empty, and the index.
type Arrays = ([Vec<f32>; 3], Vec<u32>);

#[cfg(feature = "io")]
fn arrays(path: &str) -> crate::Result<Arrays> {
    let (geometry, _) = meshlane::io::Model::read(path)?.to_geometry()?;
    let values = |name| geometry.attribute(name).map(|attribute| attribute.to_packed()).unwrap_or_default();
    Ok((["position", "normal", "uv"].map(values), geometry.triangles().flatten().collect()))
}

/// The core alone compiles in half the time, which counts while tuning. It then reads an OBJ's first object.
#[cfg(not(feature = "io"))]
fn arrays(path: &str) -> crate::Result<Arrays> {
    let mesh = tobj::load_obj(path, &tobj::GPU_LOAD_OPTIONS)?.0.into_iter().next().ok_or("it is empty")?.mesh;
    Ok(([mesh.positions, mesh.normals, mesh.texcoords], mesh.indices))
}

/// A file's triangles. Where it has no normals or texture coordinates, it gets smooth and cylindrical ones.
pub fn read(path: &str) -> crate::Result<TestMesh> {
    let (attributes, indices) = arrays(path)?;
    let mut mesh = TestMesh { vertices: vec![[0.0; 8]; attributes[0].len() / 3], indices };
    for (mut values, components) in attributes.into_iter().zip([0..3, 3..6, 6..8]) {
        if values.is_empty() && components.len() == 3 {
            values = reference::vertex_normals(&mesh).into_flattened();
        } else if values.is_empty() {
            values =
                mesh.vertices.iter().map(|at| Vec3::from_slice(at)).flat_map(|at| [at.x.atan2(at.z), at.y]).collect();
        }
        for (vertex, values) in mesh.vertices.iter_mut().zip(values.chunks(components.len())) {
            // meshoptimizer compares bytes, so it would keep -0 apart from 0.
            vertex[components.clone()].iter_mut().zip(values).for_each(|(to, value)| *to = value + 0.0);
        }
    }
    Ok(mesh)
}
