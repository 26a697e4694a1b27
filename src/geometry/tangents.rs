//! Tangents of a geometry, by three.js's method and by MikkTSpace.

use std::collections::HashMap;

use super::{Geometry, NORMAL, Primitive, TANGENT, UV};
use crate::buffer::arrays::{collected, exhausted, repeated};
use crate::buffer::{Attribute, Indices};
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
                let grouped = geometry.grouped_corners()?;
                let mesh = grouped.as_deref().map_or(*mesh, |corners| mesh.with_indices(corners));
                kernel::vertex_tangents(context, &mesh, options, tangents)
            })
        })
    }

    /// Sets `tangent` as normal-map bakers expect it.
    ///
    /// The index is kept. Where a vertex's corners differ, as at a mirror seam, copies of it are added at the end. A
    /// strip becomes a list. If the context's scratch has to grow by more than 16 MiB, it is freed afterwards.
    pub fn compute_mikktspace_tangents(&mut self, context: &mut Context, options: &TangentOptions) -> Result<()> {
        self.check_tangent_inputs()?;
        let unused = if options.never_zero { [1.0, 0.0, 0.0, 1.0] } else { [0.0; 4] };
        let (mut split, held) = (Split::new(self.vertex_count(), unused)?, context.scratch_bytes());
        self.with_mesh(|mesh| {
            let vertex_at = |slot| mesh.indices.map_or(slot as u32, |indices| indices.at(slot));
            kernel::with_corner_tangents(context, mesh, options, &mut |slot, tangent| {
                split.add(slot, vertex_at(slot), tangent)
            })
        })?;
        super::cook::release_growth(context, held);
        let Split { tangents, copies, moves, .. } = split;
        let tangents = Attribute::from_packed(tangents.as_flattened(), 4).inspect(move |_| drop(tangents))?;
        if !copies.is_empty() || self.primitive == Primitive::TriangleStrip {
            let (mut corners, mut sources) = (self.corner_vertices()?, collected(0..tangents.len() as u32)?);
            moves.into_iter().for_each(|[slot, copy]| corners[slot as usize] = copy);
            copies.into_iter().for_each(|((source, _), copy)| sources[copy as usize] = source);
            let index = Indices::narrowest(corners);
            *self = self.gather(&sources)?;
            self.index = Some(index);
            self.become_list();
        }
        if !self.has_attribute(TANGENT) {
            self.set_attribute(TANGENT, tangents);
            return Ok(());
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
    fn grouped_corners(&self) -> Result<Option<Vec<u32>>> {
        let runs = self
            .groups
            .iter()
            .map(|group| self.triangle_run(group.start, group.count))
            .map(|(start, count)| start..start + count * 3);
        let covered = runs.clone().try_fold(0, |end, run| (run.start == end).then_some(run.end));
        if self.groups.is_empty() || self.primitive != Primitive::Triangles || covered == Some(self.stream_len()) {
            return Ok(None);
        }
        let vertices = self.stream_vertices()?;
        collected(runs.flat_map(|run| vertices[run].iter().copied())).map(Some)
    }
}

/// Gives each vertex its first corner's tangent, and a copy for each other tangent.
struct Split {
    /// One for each vertex, then for each copy.
    tangents: Vec<[f32; 4]>,
    is_used: Vec<bool>,
    /// The copy of a vertex for the bits of a tangent.
    copies: HashMap<(u32, [u32; 4]), u32>,
    /// The slot of each corner that has a copy, and that copy.
    moves: Vec<[u32; 2]>,
}

impl Split {
    fn new(vertex_count: usize, unused: [f32; 4]) -> Result<Self> {
        let tangents = repeated(unused, vertex_count)?;
        Ok(Self { tangents, is_used: repeated(false, vertex_count)?, copies: HashMap::new(), moves: Vec::new() })
    }

    fn add(&mut self, slot: usize, vertex: u32, tangent: [f32; 4]) -> Result<()> {
        let own = &mut self.tangents[vertex as usize];
        *own = if std::mem::replace(&mut self.is_used[vertex as usize], true) { *own } else { tangent };
        if *own == tangent {
            return Ok(());
        }
        let room = self.copies.try_reserve(1).and(self.moves.try_reserve(1)).and(self.tangents.try_reserve(1));
        room.map_err(|_| exhausted())?;
        let copy = *self.copies.entry((vertex, tangent.map(f32::to_bits))).or_insert_with(|| {
            self.tangents.push(tangent);
            self.tangents.len() as u32 - 1
        });
        self.moves.push([slot as u32, copy]);
        Ok(())
    }
}
