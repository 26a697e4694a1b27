//! A tree's copy of its mesh's normals, with which a world's decals are shaded as the surface under them is.

use super::words::{WordReader, all_below, write_words};
use crate::context::{Allocator, Array};
use crate::kernel::Mesh;
use crate::kernel::access::Direct;
use crate::simd::each;
use crate::{Context, Result};

#[derive(Debug)]
pub(in crate::kernel) struct Normals {
    /// Each triangle's vertices; empty if every three vertices are a triangle.
    indices: Array<[u32; 3]>,
    vectors: Array<[f32; 3]>,
    /// False after a refit to a mesh that has none.
    are_current: bool,
}

impl Normals {
    /// The mesh's indices must have been checked.
    pub fn of(context: &Context, mesh: &Mesh<'_>) -> Result<Option<Self>> {
        if mesh.normal.is_none() {
            return Ok(None);
        }
        mesh.normals()?;
        let mut indices = Array::zeroed(context.allocator(), mesh.indices.map_or(0, |_| mesh.triangle_count()))?;
        for (corner, index) in indices.as_flattened_mut().iter_mut().enumerate() {
            *index = mesh.vertex_at(corner) as u32;
        }
        let vectors = Array::zeroed(context.allocator(), mesh.vertex_count())?;
        let mut normals = Self { indices, vectors, are_current: false };
        normals.refit(mesh);
        Ok(Some(normals))
    }

    /// Takes the normals of a mesh that has the same counts.
    pub fn refit(&mut self, mesh: &Mesh<'_>) {
        let source = mesh.normal.and_then(|_| mesh.normals().ok());
        self.are_current = source.is_some();
        let Some(source) = source else { return };
        assert_eq!(source.len(), self.vectors.len());
        let vectors = self.vectors.iter_mut().enumerate();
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
    pub fn of_triangle(&self, triangle: usize) -> Option<[[f32; 3]; 3]> {
        let vertex = |side| self.indices.get(triangle).map_or(triangle * 3 + side, |own| own[side] as usize);
        self.are_current.then(|| each(|side| self.vectors[vertex(side)]))
    }

    pub fn saved_len(&self) -> usize {
        12 + size_of_val(&*self.indices) + size_of_val(&*self.vectors)
    }

    pub fn save(&self, bytes: &mut [u8]) {
        let counts = [self.vectors.len() as u32, self.indices.len() as u32, self.are_current.into()];
        write_words(&[&counts, self.indices.as_flattened(), bytemuck::cast_slice(&self.vectors)], bytes);
    }

    pub fn load(allocator: Allocator, mesh_counts: [usize; 2], bytes: &[u8]) -> Result<Self> {
        let [triangle_count, vertex_count] = mesh_counts;
        let mut reader = WordReader { section: "section of normals", bytes };
        let [vectors, indexed, are_current] = reader.counts()?;
        let covers = indexed == triangle_count || (indexed == 0 && vertex_count / 3 == triangle_count);
        reader.check(covers && vectors == vertex_count && are_current <= 1, "its counts are not the tree's")?;
        let indices = reader.array(allocator, indexed)?;
        reader.check(all_below(&indices, vertex_count), "an index is past the last vertex")?;
        let vectors = reader.array(allocator, vectors)?;
        reader.finish()?;
        Ok(Self { indices, vectors, are_current: are_current == 1 })
    }
}
