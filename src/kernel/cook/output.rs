//! A cooked mesh, and writing it to the caller's streams.

use crate::Result;
use crate::buffer::StreamMut;
use crate::error::ensure;
use crate::kernel::access::Sink;
use crate::kernel::mikktspace::{OtherTangent, Record};
use crate::simd::{Baseline, Quad};

/// Where [`Cooked::write`] puts each vertex. What is `None` is not written.
#[derive(Debug, Default)]
#[non_exhaustive]
pub struct CookOutput<'a> {
    /// Three components.
    pub position: Option<StreamMut<'a>>,
    /// Three components.
    pub normal: Option<StreamMut<'a>>,
    /// Two components.
    pub uv: Option<StreamMut<'a>>,
    /// Four components.
    pub tangent: Option<StreamMut<'a>>,
    /// One component: a vertex of the mesh that this one is a copy of, for any other attribute.
    pub source: Option<StreamMut<'a>>,
}

/// Indexed triangles, borrowed from a context's scratch.
#[derive(Clone, Copy, Debug, Default)]
pub struct Cooked<'a> {
    pub(super) indices: &'a [u32],
    /// Each vertex's point, or past those its other tangent, and its source.
    pub(super) vertices: &'a [[u32; 2]],
    pub(super) records: &'a [Record],
    pub(super) tangents: Option<(&'a [[f32; 4]], &'a [OtherTangent])>,
    pub(super) has_normals: bool,
    pub(super) has_uvs: bool,
}

impl<'a> Cooked<'a> {
    /// The number of vertices.
    pub fn vertex_count(&self) -> usize {
        self.vertices.len()
    }

    /// The vertex at each corner.
    pub fn indices(&self) -> &'a [u32] {
        self.indices
    }

    pub(crate) fn sources(&self) -> impl ExactSizeIterator<Item = u32> + 'a {
        self.vertices.iter().map(|vertex| vertex[1])
    }

    pub(crate) fn has_tangents(&self) -> bool {
        self.tangents.is_some()
    }

    /// Writes the vertices. Each stream needs room for them all, and after a failure none is touched.
    pub fn write(&self, output: CookOutput<'_>) -> Result<()> {
        let (len, CookOutput { position, normal, uv, tangent, mut source }) = (self.vertex_count(), output);
        let is_empty = self.indices.is_empty();
        ensure!(uv.is_none() || self.has_uvs || is_empty, Missing, "the mesh has no uv stream");
        ensure!(normal.is_none() || self.has_normals, Missing, "the mesh was cooked without normals");
        let lack = if self.has_uvs { "it was cooked without them" } else { "it has no uv stream" };
        ensure!(tangent.is_none() || self.has_tangents() || is_empty, Missing, "the mesh has no tangents: {lack}");
        let position = position.map(|stream| Sink::<3>::new(stream, "output.position", len)).transpose()?;
        let normal = normal.map(|stream| Sink::<3>::new(stream, "output.normal", len)).transpose()?;
        let uv = uv.map(|stream| Sink::<2>::new(stream, "output.uv", len)).transpose()?;
        let tangent = tangent.map(|stream| Sink::<4>::new(stream, "output.tangent", len)).transpose()?;
        if let Some(source) = &mut source {
            Sink::<1>::new(source.reborrow(), "output.source", len)?;
            let (format, last) = (source.format(), f64::from(self.sources().max().unwrap_or(0)));
            let holds = |number: f64| format.decode(format.encode(number)) == number;
            let fits = holds(last) && holds((last - 1.0).max(0.0));
            ensure!(fits, Argument, "output.source is {format:?}, which cannot hold the vertex number {last}");
            self.sources().enumerate().for_each(|(vertex, number)| source.set_f64(vertex, 0, number.into()));
        }
        let (first, others) = self.tangents.unwrap_or_default();
        for (vertex, &[point, _]) in self.vertices.iter().enumerate() {
            let other = (point as usize).checked_sub(self.records.len()).map(|other| &others[other]);
            let [front, back] = self.records[other.map_or(point, |other| other.point) as usize];
            if let Some(position) = &position {
                position.set_item::<Baseline>(vertex, Quad::new(front));
            }
            if let Some(normal) = &normal {
                normal.set_item::<Baseline>(vertex, Quad::new(back));
            }
            if let Some(uv) = &uv {
                uv.set_item::<Baseline>(vertex, Quad::new([front[3], back[3], 0.0, 0.0]));
            }
            if let Some(tangent) = &tangent {
                let value = other.map_or_else(|| first[point as usize], |other| other.tangent);
                tangent.set_item::<Baseline>(vertex, Quad::new(value));
            }
        }
        Ok(())
    }
}
