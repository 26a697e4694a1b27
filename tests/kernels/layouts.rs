//! The same items in each layout.

use meshlane::buffer::{Field, Format, Stream, StreamMut};
use meshlane::kernel::Mesh;

use super::meshes::TestMesh;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Layout {
    Planar,
    Packed,
    Interleaved,
}

pub const LAYOUTS: [Layout; 3] = [Layout::Planar, Layout::Packed, Layout::Interleaved];

/// What an output holds before a kernel runs, and what lies between interleaved items.
pub const UNWRITTEN: f32 = 777.0;

/// An interleaved item is the floats from `OFFSET` of a vertex of `WIDTH`.
const WIDTH: usize = 7;
const OFFSET: usize = 2;

pub struct Laid<const N: usize> {
    layout: Layout,
    len: usize,
    values: Vec<f32>,
}

impl<const N: usize> Laid<N> {
    const FIELD: Field = Field::new(OFFSET * 4, N, Format::F32);

    pub fn new(layout: Layout, items: &[[f32; N]]) -> Self {
        let width = if layout == Layout::Interleaved { WIDTH } else { N };
        let mut laid = Self { layout, len: items.len(), values: vec![UNWRITTEN; items.len() * width] };
        for (at, &value) in items.as_flattened().iter().enumerate() {
            let place = laid.place(at / N, at % N);
            laid.values[place] = value;
        }
        laid
    }

    pub fn blank(layout: Layout, len: usize) -> Self {
        Self::new(layout, &vec![[UNWRITTEN; N]; len])
    }

    fn place(&self, item: usize, component: usize) -> usize {
        match self.layout {
            Layout::Planar => component * self.len + item,
            Layout::Packed => item * N + component,
            Layout::Interleaved => item * WIDTH + OFFSET + component,
        }
    }

    pub fn stream(&self) -> Stream<'_> {
        match self.layout {
            Layout::Planar => Stream::planar::<_, N>(std::array::from_fn(|c| &self.values[c * self.len..][..self.len])),
            Layout::Packed => Stream::packed(&self.values, N),
            Layout::Interleaved => Stream::interleaved(self.values.as_chunks::<WIDTH>().0, Self::FIELD),
        }
        .unwrap()
    }

    pub fn stream_mut(&mut self) -> StreamMut<'_> {
        let mut rest = &mut self.values[..];
        match self.layout {
            Layout::Planar => StreamMut::planar([(); N].map(|()| rest.split_off_mut(..self.len).unwrap())),
            Layout::Packed => StreamMut::packed(rest, N),
            Layout::Interleaved => {
                StreamMut::interleaved(rest.as_chunks_mut::<WIDTH>().0, [Self::FIELD]).map(|[stream]| stream)
            }
        }
        .unwrap()
    }

    /// The items, after checking that nothing between them was written.
    pub fn items(&self) -> Vec<[f32; N]> {
        for vertex in self.values.chunks(WIDTH).filter(|_| self.layout == Layout::Interleaved) {
            assert!(vertex[..OFFSET].iter().chain(&vertex[OFFSET + N..]).all(|&value| value == UNWRITTEN));
        }
        (0..self.len).map(|item| std::array::from_fn(|component| self.values[self.place(item, component)])).collect()
    }
}

/// A mesh in one layout. The packed one has 16-bit indices where they fit.
pub struct LaidMesh {
    pub layout: Layout,
    pub position: Laid<3>,
    pub normal: Laid<3>,
    pub uv: Laid<2>,
    indices: Vec<u32>,
    short_indices: Option<Vec<u16>>,
}

impl LaidMesh {
    pub fn new(layout: Layout, mesh: &TestMesh) -> Self {
        let short_indices: Option<_> = mesh.indices.iter().map(|&index| u16::try_from(index).ok()).collect();
        Self {
            layout,
            position: Laid::new(layout, &mesh.items(0)),
            normal: Laid::new(layout, &mesh.items(3)),
            uv: Laid::new(layout, &mesh.items(6)),
            indices: mesh.indices.clone(),
            short_indices: short_indices.filter(|_| layout == Layout::Packed),
        }
    }

    pub fn unindexed(&self) -> Mesh<'_> {
        Mesh::new(self.position.stream()).with_normal(self.normal.stream()).with_uv(self.uv.stream())
    }

    pub fn mesh(&self) -> Mesh<'_> {
        match &self.short_indices {
            Some(indices) => self.unindexed().with_indices(&indices[..]),
            None => self.unindexed().with_indices(&self.indices[..]),
        }
    }

    pub fn streams(&self) -> [Stream<'_>; 3] {
        [self.position.stream(), self.normal.stream(), self.uv.stream()]
    }
}
