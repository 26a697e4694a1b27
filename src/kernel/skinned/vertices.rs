//! A tree's copy of its mesh's indices and normals, with which a world's decals have the seams and the shading of the
//! surface under them.

use super::words::{WordReader, all_below, write_words};
use crate::buffer::IndexSlice;
use crate::context::{Allocator, Array};
use crate::kernel::Mesh;
use crate::kernel::access::Direct;
use crate::simd::each;
use crate::{Context, Result};

#[derive(Debug)]
pub(in crate::kernel) struct Vertices {
    /// Each triangle's vertices; empty if every three vertices are a triangle.
    indices: Array<[u32; 3]>,
    /// Empty if the mesh had none.
    normals: Array<[f32; 3]>,
    /// False after a refit to a mesh that has none.
    are_current: bool,
}

impl Vertices {
    /// The mesh's indices must have been checked.
    pub fn of(context: &Context, mesh: &Mesh<'_>) -> Result<Option<Self>> {
        if mesh.normal.is_none() && mesh.indices.is_none() {
            return Ok(None);
        }
        let normal_count = mesh.normal.map_or(Ok(0), |_| mesh.normals().map(|_| mesh.vertex_count()))?;
        let mut indices = Array::zeroed(context.allocator(), mesh.indices.map_or(0, |_| mesh.triangle_count()))?;
        let corners = indices.as_flattened_mut().iter_mut();
        match mesh.indices {
            Some(IndexSlice::U32(given)) => corners.zip(given).for_each(|(index, &vertex)| *index = vertex),
            Some(IndexSlice::U16(given)) => corners.zip(given).for_each(|(index, &vertex)| *index = vertex.into()),
            None => {}
        }
        let normals = Array::zeroed(context.allocator(), normal_count)?;
        let mut vertices = Self { indices, normals, are_current: false };
        vertices.refit(mesh);
        Ok(Some(vertices))
    }

    /// Whether a mesh with no indices has the same triangles.
    pub fn are_in_order(&self) -> bool {
        self.indices.as_flattened().iter().zip(0..).all(|(&vertex, corner)| vertex == corner)
    }

    pub fn keeps_normals(&self) -> bool {
        !self.normals.is_empty()
    }

    /// Takes the normals of a mesh that has the same counts.
    pub fn refit(&mut self, mesh: &Mesh<'_>) {
        let source = mesh.normal.filter(|_| self.keeps_normals()).and_then(|_| mesh.normals().ok());
        self.are_current = source.is_some();
        let Some(source) = source else { return };
        assert_eq!(source.len(), self.normals.len());
        let vectors = self.normals.iter_mut().enumerate();
        // SAFETY: the stream has an item for each vertex.
        unsafe {
            match source.direct() {
                Direct::Adjacent(first, stride) => vectors
                    .for_each(|(vertex, to)| *to = first.add(vertex * stride).cast::<[f32; 3]>().read_unaligned()),
                Direct::Planar([x, y, z]) => vectors.for_each(|(vertex, to)| {
                    *to =
                        [x.add(vertex).read_unaligned(), y.add(vertex).read_unaligned(), z.add(vertex).read_unaligned()]
                }),
                _ => vectors.for_each(|(vertex, to)| *to = source.item(vertex)),
            }
        }
    }

    #[inline(always)]
    pub fn of_triangle(vertices: Option<&Self>, triangle: u32) -> [u32; 3] {
        let indexed = vertices.and_then(|vertices| vertices.indices.get(triangle as usize));
        indexed.copied().unwrap_or_else(|| each(|side| triangle * 3 + side as u32))
    }

    #[inline(always)]
    pub fn normals_of(&self, triangle: u32) -> Option<[[f32; 3]; 3]> {
        self.are_current.then(|| Self::of_triangle(Some(self), triangle).map(|vertex| self.normals[vertex as usize]))
    }

    pub fn saved_len(&self) -> usize {
        12 + size_of_val(&*self.indices) + size_of_val(&*self.normals)
    }

    pub fn save(&self, bytes: &mut [u8]) {
        let counts = [self.normals.len() as u32, self.indices.len() as u32, self.are_current.into()];
        write_words(&[&counts, self.indices.as_flattened(), bytemuck::cast_slice(&self.normals)], bytes);
    }

    pub fn load(allocator: Allocator, mesh_counts: [usize; 2], bytes: &[u8]) -> Result<Self> {
        let [triangle_count, vertex_count] = mesh_counts;
        let mut reader = WordReader { section: "section of vertices", bytes };
        let [normals, indexed, are_current] = reader.counts()?;
        let covers = indexed == triangle_count || (indexed == 0 && vertex_count / 3 == triangle_count);
        let has_normals = normals == vertex_count && are_current <= 1;
        reader.check(covers && (has_normals || [normals, are_current] == [0; 2]), "its counts are not the tree's")?;
        let indices = reader.array(allocator, indexed)?;
        reader.check(all_below(&indices, vertex_count), "an index is past the last vertex")?;
        let normals = reader.array(allocator, normals)?;
        reader.finish()?;
        Ok(Self { indices, normals, are_current: are_current == 1 })
    }
}
