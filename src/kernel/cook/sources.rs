//! Keeping apart the vertices that differ in attributes which the caller will copy by `source`.
//!
//! This comes last, so that a seam in a colour changes no normal and no tangent.

use std::sync::atomic::{AtomicBool, Ordering::Relaxed};

use crate::Result;
use crate::buffer::Stream;
use crate::context::{Jobs, Workspace};
use crate::error::ensure;
use crate::kernel::Mesh;
use crate::kernel::fans::{GRAIN, spread, vertex_points};
use crate::kernel::weld::{Expect, Rounding, number_equal_keys};

/// A cooked vertex: its point, and its source.
pub(super) type Vertex = [u32; 2];

pub(super) fn check_attributes(mesh: &Mesh<'_>) -> Result<()> {
    let count = mesh.vertex_count();
    for (number, len) in mesh.attributes.unwrap_or_default().iter().map(Stream::len).enumerate() {
        ensure!(len == count, Mismatch, "attributes[{number}] has {len} items, but there are {count} vertices");
    }
    Ok(())
}

/// Whether each corner's source is in the class of the corner's own vertex.
pub(super) fn are_right(
    jobs: Jobs,
    mesh: &Mesh<'_>,
    indices: &[u32],
    vertices: &[Vertex],
    class: impl Fn(usize) -> usize + Sync,
) -> bool {
    let is_right = |slot: usize| class(mesh.vertex_at(slot)) == class(vertices[indices[slot] as usize][1] as usize);
    let all = AtomicBool::new(true);
    jobs.run_ranges(indices.len(), GRAIN, &|mut slots| _ = all.fetch_and(slots.all(is_right), Relaxed));
    all.into_inner()
}

/// Splits the vertices whose corners differ in the mesh's attributes, or, if those are not known, whose corners were
/// different vertices.
pub(super) fn split<'a>(
    workspace: &mut Workspace<'a>,
    mesh: &Mesh<'_>,
    indices: &mut [u32],
    vertices: &'a [Vertex],
) -> Result<&'a [Vertex]> {
    let classes = match mesh.attributes {
        Some([]) => return Ok(vertices),
        Some(attributes) => vertex_points(workspace, mesh, attributes, Rounding::Exact)?.0,
        None => {
            let own = workspace.scratch.take::<u32>(mesh.vertex_count())?;
            own.iter_mut().zip(0..).for_each(|(class, vertex)| *class = vertex);
            own
        }
    };
    if are_right(workspace.jobs, mesh, indices, vertices, |vertex| classes[vertex] as usize) {
        return Ok(vertices);
    }
    let corner_classes = workspace.scratch.take(indices.len())?;
    let numbers = workspace.scratch.take(indices.len())?;
    spread(workspace.jobs, mesh, classes, corner_classes);
    let key = [(Stream::planar([&*indices, corner_classes])?, Rounding::Exact)];
    let count = number_equal_keys(workspace.step(), key, Expect::Repeats, numbers)?;
    let copies = workspace.scratch.take::<Vertex>(count)?;
    for (slot, (index, &number)) in indices.iter_mut().zip(&*numbers).enumerate().rev() {
        copies[number as usize] = [vertices[*index as usize][0], mesh.vertex_at(slot) as u32];
        *index = number;
    }
    Ok(copies)
}
