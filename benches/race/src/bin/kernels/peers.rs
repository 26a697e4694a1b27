//! The plain C loops, and meshoptimizer.

use std::ffi::c_void;
use std::sync::Mutex;

use meshopt::ffi;

use crate::buffer::Buffer;
use crate::meshes::TestMesh;

#[repr(C)]
pub struct PlainMesh {
    vertices: *mut f32,
    vertex_count: usize,
    indices: *const u32,
    index_count: usize,
    plane: usize,
}

impl PlainMesh {
    pub fn new(vertices: &Buffer<8>, mesh: &TestMesh) -> Self {
        let (indices, index_count) = (mesh.indices.as_ptr(), mesh.indices.len());
        Self { vertices: vertices.start, vertex_count: vertices.len, indices, index_count, plane: vertices.plane }
    }
}

unsafe extern "C" {
    pub fn plain_normals(mesh: &PlainMesh);
    pub fn plain_tangents(mesh: &PlainMesh, sums: *mut f32, tangents: *mut f32);
    pub fn plain_decal(mesh: &PlainMesh, rows: &[[f32; 4]; 3], vertices: *mut f32) -> usize;
}

/// The mesh as an engine ships it: in meshoptimizer's order for the vertex cache and for fetching.
pub fn optimized(mesh: &TestMesh) -> TestMesh {
    let mut indices = meshopt::optimize_vertex_cache(&mesh.indices, mesh.vertices.len());
    TestMesh { vertices: meshopt::optimize_vertex_fetch(&mut indices, &mesh.vertices), indices }
}

/// The most bytes that meshoptimizer holds at once during some work.
pub fn meshopt_peak_bytes(work: impl FnOnce()) -> usize {
    /// The live blocks, which meshoptimizer frees in reverse, and the peak.
    static HEAP: Mutex<(Vec<Vec<u128>>, usize)> = Mutex::new((Vec::new(), 0));
    unsafe extern "C" fn counted(size: usize) -> *mut c_void {
        let (blocks, peak) = &mut *HEAP.lock().unwrap();
        blocks.push(vec![0; size.div_ceil(16)]);
        *peak = (*peak).max(blocks.iter().map(|block| block.len() * 16).sum());
        blocks.last_mut().unwrap().as_mut_ptr().cast()
    }
    unsafe extern "C" fn uncounted(memory: *mut c_void) {
        let block = HEAP.lock().unwrap().0.pop().unwrap();
        assert_eq!(block.as_ptr(), memory.cast());
    }
    unsafe extern "C" {
        fn malloc(size: usize) -> *mut c_void;
        fn free(memory: *mut c_void);
    }
    // SAFETY: meshoptimizer holds no memory between calls, so its allocator can change then.
    unsafe {
        ffi::meshopt_setAllocator(Some(counted), Some(uncounted));
        work();
        ffi::meshopt_setAllocator(Some(malloc), Some(free));
    }
    std::mem::take(&mut HEAP.lock().unwrap().1)
}
