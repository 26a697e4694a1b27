//! A user's mesh.

use meshlane::glam::Vec3;

use crate::meshes::TestMesh;
use crate::reference;

/// A file's triangles. Where it has no normals or texture coordinates, it gets smooth and cylindrical ones.
pub fn read(path: &str) -> meshlane::Result<TestMesh> {
    let (geometry, _) = meshlane::io::Model::read(path)?.to_geometry()?;
    let mut mesh = TestMesh {
        vertices: vec![[0.0; 8]; geometry.vertex_count()],
        indices: geometry.triangles().flatten().collect(),
    };
    for (name, components) in [("position", 0..3), ("normal", 3..6), ("uv", 6..8)] {
        let values = match geometry.attribute(name) {
            Some(attribute) => attribute.to_packed(),
            None if name == "normal" => reference::vertex_normals(&mesh).into_flattened(),
            None => {
                mesh.vertices.iter().map(|at| Vec3::from_slice(at)).flat_map(|at| [at.x.atan2(at.z), at.y]).collect()
            }
        };
        for (vertex, values) in mesh.vertices.iter_mut().zip(values.chunks(components.len())) {
            // meshoptimizer compares bytes, so it would keep -0 apart from 0.
            vertex[components.clone()].iter_mut().zip(values).for_each(|(to, value)| *to = value + 0.0);
        }
    }
    Ok(mesh)
}
