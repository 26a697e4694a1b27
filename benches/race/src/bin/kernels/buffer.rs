//! Floats in an engine's memory, and the C ABI's view of them.

use std::ptr::null_mut;

use meshlane::ffi::*;
use meshlane_race::host::sized;

use crate::meshes::TestMesh;

/// Not a number, and as an integer no vertex's.
const POISON: f32 = f32::from_bits(0x7fff_dead);

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Layout {
    Planar,
    Interleaved,
}

#[derive(Clone, Copy)]
#[repr(align(64))]
struct Line(#[expect(dead_code, reason = "read through pointers")] [f32; 16]);

/// Items of `N` floats, starting on a cache line.
pub struct Buffer<const N: usize> {
    _lines: Vec<Line>,
    pub start: *mut f32,
    pub len: usize,
    /// The floats from one component's array to the next; 0 when interleaved.
    pub plane: usize,
}

impl<const N: usize> Buffer<N> {
    pub fn new(layout: Layout, items: &[[f32; N]]) -> Self {
        let plane = items.len().next_multiple_of(16);
        let mut lines = vec![Line([0.0; 16]); plane * N / 16];
        let start = lines.as_mut_ptr().cast();
        let plane = if layout == Layout::Planar { plane } else { 0 };
        let buffer = Self { _lines: lines, start, len: items.len(), plane };
        for (at, &value) in items.as_flattened().iter().enumerate() {
            // SAFETY: the lines have room for every item.
            unsafe { *buffer.address(at / N, at % N) = value };
        }
        buffer
    }

    pub fn zeroed(layout: Layout, len: usize) -> Self {
        Self::new(layout, &vec![[0.0; N]; len])
    }

    /// An output that holds NaN until something is written to it.
    pub fn poisoned(layout: Layout, len: usize) -> Self {
        Self::new(layout, &vec![[POISON; N]; len])
    }

    /// As [`items`](Self::items), and poisons them, so that the next run must write them again.
    pub fn take<const M: usize>(&self, first: usize) -> Vec<[f32; M]> {
        let items = self.items(first);
        self.poison(first..first + M);
        #[cfg(test)]
        let items = crate::check::perhaps_spoiled(items);
        items
    }

    pub fn poison(&self, components: std::ops::Range<usize>) {
        assert!(components.end <= N);
        for item in 0..self.len {
            // SAFETY: the item and the components exist.
            components.clone().for_each(|component| unsafe { *self.address(item, component) = POISON });
        }
    }

    pub fn address(&self, item: usize, component: usize) -> *mut f32 {
        self.start.wrapping_add(if self.plane == 0 { item * N + component } else { component * self.plane + item })
    }

    /// `M` components of each item, from the one numbered `first`.
    pub fn items<const M: usize>(&self, first: usize) -> Vec<[f32; M]> {
        assert!(first + M <= N);
        // SAFETY: the items and the components exist.
        (0..self.len).map(|item| std::array::from_fn(|at| unsafe { *self.address(item, first + at) })).collect()
    }

    pub fn output(&self, first: usize, components: usize) -> meshlane_stream_mut {
        meshlane_stream_mut {
            component: std::array::from_fn(|at| {
                if at < components { self.address(0, first + at).cast() } else { null_mut() }
            }),
            stride: if self.plane == 0 { N * 4 } else { 4 },
            format: MESHLANE_FORMAT_F32,
            component_count: 0,
        }
    }

    pub fn input(&self, first: usize, components: usize) -> meshlane_stream {
        let meshlane_stream_mut { component, stride, format, component_count } = self.output(first, components);
        meshlane_stream { component: component.map(<*mut _>::cast_const), stride, format, component_count }
    }
}

impl Buffer<8> {
    /// The position, the normal and the texture coordinates.
    pub fn streams(&self) -> [meshlane_stream; 3] {
        [self.input(0, 3), self.input(3, 3), self.input(6, 2)]
    }

    pub fn mesh(&self, mesh: &TestMesh) -> meshlane_mesh {
        let [position, normal, uv] = self.streams();
        meshlane_mesh {
            indices: mesh.indices.as_ptr().cast(),
            index_size: 4,
            index_count: mesh.indices.len(),
            vertex_count: self.len,
            position,
            normal,
            uv,
            ..sized()
        }
    }
}
