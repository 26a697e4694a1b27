//! Simplifying a mesh, its hull and its defects.

use meshlane::buffer::Attribute;
use meshlane::builder::ConvexHull;
use meshlane::geometry::{Diagnostics, Geometry, POSITION};
use meshlane::optimize::{self, SimplifyOptions};
use pyo3::prelude::*;

use crate::arrays::{MeshArrays, Numbers, Table, Triangles, collected};
use crate::call::{detached, run};

/// The triangles, and the error.
#[pyfunction]
pub fn simplify(
    py: Python<'_>,
    mesh: MeshArrays,
    goal: (Option<f32>, Option<f32>),
    lock_border: bool,
    skin: Option<(Table, Table)>,
) -> PyResult<(Numbers, f32)> {
    let mut options = SimplifyOptions::default().lock_border(lock_border);
    options = goal.0.into_iter().fold(options, SimplifyOptions::ratio);
    options = goal.1.into_iter().fold(options, SimplifyOptions::max_error);
    if let Some((joints, weights)) = &skin {
        options = options.skin(joints.stream(), weights.stream());
    }
    let mesh = mesh.mesh();
    let simplified = run(py, |context| optimize::simplify(context, &mesh, &options))?;
    Ok((Numbers::of(py, &[simplified.result.len() / 3, 3], simplified.result)?, simplified.error))
}

/// Triangles over the points.
#[pyfunction]
pub fn convex_hull(py: Python<'_>, points: Table, max_vertices: Option<usize>) -> PyResult<Numbers> {
    let hull = detached(py, || {
        let hull = ConvexHull::from_stream(points.stream())?;
        max_vertices.map(|most| hull.reduced(most)).unwrap_or(Ok(hull))
    })?;
    Numbers::of(py, &[hull.face_count(), 3], hull.faces().flatten())
}

pub type Defects = [usize; 8];

pub fn defects_of(found: Diagnostics) -> Defects {
    [
        found.degenerate_triangles,
        found.open_edges,
        found.non_manifold_edges,
        found.miswound_edges,
        found.duplicate_vertices,
        found.unused_vertices,
        found.non_finite_vertices,
        found.inside_out_shells,
    ]
}

#[pyfunction]
pub fn diagnose(py: Python<'_>, positions: Table, triangles: Option<Triangles>) -> PyResult<Defects> {
    run(py, |context| {
        let mut geometry = Geometry::new();
        geometry.set_attribute(POSITION, Attribute::from_stream(positions.stream())?);
        if let Some(triangles) = &triangles {
            geometry.set_index(collected(triangles.indices().iter())?);
        }
        geometry.diagnose(context).map(defects_of)
    })
}
