//! The plain C loops, and meshoptimizer.

use std::ffi::c_void;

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
        let indices = mesh.indices.as_ptr();
        let index_count = mesh.indices.len();
        Self { vertices: vertices.start, vertex_count: vertices.len, indices, index_count, plane: vertices.plane }
    }
}

#[repr(C)]
pub struct PlainRig {
    pub matrices: *const f32,
    pub joints: *const c_void,
    pub weights: *const c_void,
    pub packed: i32,
}

/// `plain_loops! { Type, BUILDS; fn name(arguments); ... }` declares C functions that are named with `ENTRY`.
macro_rules! plain_loops {
    ($Type:ident, $BUILDS:ident; $(fn $name:ident($($argument:ty),+) $(-> $result:ty)?;)+) => {
        pub struct $Type {
            $(pub $name: unsafe extern "C" fn($($argument),+) $(-> $result)?,)+
        }

        /// The loops as built for any processor, and with `-march=native`.
        pub const $BUILDS: [$Type; 2] = [
            $Type { $($name: plain_loops!(@link "portable_", $name($($argument),+) $(-> $result)?),)+ },
            $Type { $($name: plain_loops!(@link "native_", $name($($argument),+) $(-> $result)?),)+ },
        ];
    };
    (@link $prefix:literal, $name:ident($($argument:ty),+) $(-> $result:ty)?) => {{
        unsafe extern "C" {
            #[link_name = concat!($prefix, stringify!($name))]
            fn $name($(_: $argument),+) $(-> $result)?;
        }
        $name
    }};
}

plain_loops! {
    Plain, PLAIN;
    fn normals(&PlainMesh);
    fn tangents(&PlainMesh, *mut f32, *mut f32);
    fn decal(&PlainMesh, &[[f32; 4]; 3], *mut f32) -> usize;
    fn skin(&PlainMesh, &PlainRig, i32, *mut f32);
    fn morphs(*const f32, *const *const f32, *const f32, usize, usize, *mut f32);
    fn bounds(&PlainMesh, *mut f32);
    fn transform(&PlainMesh, *const f32, *mut f32);
}

/// The mesh as an engine ships it: in meshoptimizer's order for the vertex cache and for fetching.
pub fn optimized(mesh: &TestMesh) -> TestMesh {
    let mut indices = meshopt::optimize_vertex_cache(&mesh.indices, mesh.vertices.len());
    TestMesh { vertices: meshopt::optimize_vertex_fetch(&mut indices, &mesh.vertices), indices }
}
