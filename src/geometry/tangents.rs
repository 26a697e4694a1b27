//! Tangents of a geometry, by three.js's method and by MikkTSpace.

use super::{Geometry, NORMAL, Primitive, TANGENT, UV};
use crate::buffer::{Attribute, Indices, StreamMut};
use crate::kernel::{self, TangentOptions};
use crate::{Context, Result};

impl Geometry {
    /// Sets `tangent` from positions, normals and texture coordinates, as three.js does.
    ///
    /// With groups, only their triangles are visited.
    pub fn compute_tangents(&mut self, context: &mut Context, options: &TangentOptions) -> Result<()> {
        self.check_tangent_inputs()?;
        self.compute_attribute(TANGENT, 4, |geometry, tangents| {
            geometry.with_mesh(|mesh| {
                let grouped = geometry.grouped_corners();
                let mesh = grouped.as_deref().map_or(*mesh, |corners| mesh.with_indices(corners));
                kernel::vertex_tangents(context, &mesh, options, tangents)
            })
        })
    }

    /// Sets `tangent` as normal-map bakers expect it.
    ///
    /// The index is kept. Where a vertex's corners differ, as at a mirror seam, copies of it are added at the end. A
    /// strip becomes a list.
    pub fn compute_mikktspace_tangents(&mut self, context: &mut Context, options: &TangentOptions) -> Result<()> {
        self.check_tangent_inputs()?;
        let mut corner_tangents = vec![[0.0f32; 4]; self.triangle_count() * 3];
        self.with_mesh(|mesh| {
            kernel::mikktspace_tangents(
                context,
                mesh,
                options,
                StreamMut::packed(corner_tangents.as_flattened_mut(), 4)?,
            )
        })?;
        let mut corners = self.corner_vertices();
        let unused = if options.never_zero { [1.0, 0.0, 0.0, 1.0] } else { [0.0; 4] };
        let (sources, tangents) = split_vertices(self.vertex_count(), &mut corners, &corner_tangents, unused);
        let tangents = Attribute::from_packed(tangents.as_flattened(), 4)?;
        if sources.len() > self.vertex_count() || self.primitive == Primitive::TriangleStrip {
            *self = self.gather(&sources)?;
            self.index = Some(Indices::narrowest(corners));
            self.become_list();
        }
        self.compute_attribute(TANGENT, 4, |_, mut output| output.copy_from(tangents.view().stream()))
    }

    fn check_tangent_inputs(&self) -> Result<()> {
        self.required(NORMAL)
            .and(self.required(UV))
            .map(drop)
            .map_err(|error| error.within("tangents need normals and texture coordinates"))
    }

    /// The vertices of the groups' triangles, unless those are simply all of them.
    fn grouped_corners(&self) -> Option<Vec<u32>> {
        let runs = self
            .groups
            .iter()
            .map(|group| self.triangle_run(group.start, group.count))
            .map(|(start, count)| start..start + count * 3);
        let covered = runs.clone().try_fold(0, |end, run| (run.start == end).then_some(run.end));
        if self.groups.is_empty() || self.primitive != Primitive::Triangles || covered == Some(self.stream_len()) {
            return None;
        }
        let vertices = self.stream_vertices();
        Some(runs.flat_map(|run| vertices[run].iter().copied()).collect())
    }
}

/// Gives each vertex its first corner's tangent, and a copy for each other tangent. Returns every vertex's source and
/// tangent, and points `corners` at them.
fn split_vertices(
    vertex_count: usize,
    corners: &mut [u32],
    corner_tangents: &[[f32; 4]],
    unused: [f32; 4],
) -> (Vec<u32>, Vec<[f32; 4]>) {
    let mut sources: Vec<u32> = (0..vertex_count as u32).collect();
    let mut tangents = vec![None; vertex_count];
    let mut copies = std::collections::HashMap::new();
    for (vertex, &tangent) in corners.iter_mut().zip(corner_tangents) {
        if *tangents[*vertex as usize].get_or_insert(tangent) != tangent {
            *vertex = *copies.entry((*vertex, tangent.map(f32::to_bits))).or_insert_with(|| {
                sources.push(*vertex);
                tangents.push(Some(tangent));
                sources.len() as u32 - 1
            });
        }
    }
    (sources, tangents.into_iter().map(|tangent| tangent.unwrap_or(unused)).collect())
}
