//! meshlane against itself: the work that is timed on more threads, and on more triangles.

use std::ptr::null;

use meshlane::ffi::*;
use meshlane_race::host::{Host, call, sized};
use meshlane_race::timing::in_turns;

use crate::buffer::{Buffer, Layout};
use crate::contests::{CREASE_DEGREES, GRID_TOLERANCE};
use crate::decals::{output_to, projector_over};
use crate::meshes::TestMesh;

/// A kernel with its input, which writes to the buffer.
pub type Work<'a> = Box<dyn Fn(&Host, &Buffer<8>) + 'a>;

fn weld(vertices: &[[f32; 8]], tolerance: f64) -> Work<'static> {
    let vertices = Buffer::new(Layout::Interleaved, vertices);
    let options = meshlane_weld_options { tolerance, ..sized() };
    Box::new(move |host, to| {
        call!(host, meshlane_weld(vertices.streams().as_ptr(), 3, vertices.len, &options, to.start.cast(), &mut 0))
    })
}

/// From loose positions and texture coordinates to an index, followed by vertices of twelve floats.
fn cook(source: &TestMesh) -> Work<'static> {
    let loose = Buffer::new(Layout::Interleaved, &source.unwelded().vertices);
    Box::new(move |host, to| {
        let mesh =
            meshlane_mesh { vertex_count: loose.len, position: loose.input(0, 3), uv: loose.input(6, 2), ..sized() };
        let field = |first: usize, components: usize| {
            let mut stream = meshlane_stream_mut { stride: 48, ..to.output(0, components) };
            stream.component[..components]
                .iter_mut()
                .for_each(|at| *at = at.wrapping_byte_add(4 * (loose.len + first)));
            stream
        };
        let mut output = meshlane_cook_output {
            vertex_capacity: (8 * to.len - loose.len) / 12,
            indices: to.start.cast(),
            index_size: 4,
            position: field(0, 3),
            normal: field(3, 3),
            uv: field(6, 2),
            tangent: field(8, 4),
            ..sized()
        };
        call!(host, meshlane_cook(&mesh, null(), &mut output))
    })
}

pub const KERNELS: [&str; 10] = [
    "exact weld",
    "MikkTSpace",
    "creased normals",
    "cook",
    "grid weld",
    "exact weld, a lattice of distinct points",
    "exact weld, all vertices equal",
    "normals",
    "tangents",
    "decal",
];

pub fn work<'a>(kernel: usize, source: &'a TestMesh) -> Work<'a> {
    let vertices = Buffer::new(Layout::Interleaved, &source.vertices);
    let corners = source.indices.len();
    let packed =
        |to: &Buffer<8>, components| meshlane_stream_mut { stride: components * 4, ..to.output(0, components) };
    let lattice = |at: usize| [at % 256, at / 256 % 256, at / 65536, 0, 0, 1, 0, 0].map(|value| value as f32);
    match kernel {
        0 => weld(&source.unwelded().vertices, 0.0),
        1 => Box::new(move |host, to| {
            call!(host, meshlane_mikktspace_tangents(&vertices.mesh(source), null(), &packed(to, 4)))
        }),
        2 => Box::new(move |host, to| {
            call!(
                host,
                meshlane_creased_normals(&vertices.mesh(source), CREASE_DEGREES.to_radians(), null(), &packed(to, 3))
            )
        }),
        3 => cook(source),
        4 => weld(&source.unwelded().vertices, GRID_TOLERANCE),
        5 => weld(&(0..corners).map(lattice).collect::<Vec<_>>(), 0.0),
        6 => weld(&vec![source.vertices[0]; corners], 0.0),
        7 => Box::new(move |host, to| {
            call!(host, meshlane_vertex_normals(&vertices.mesh(source), null(), &packed(to, 3)))
        }),
        8 => Box::new(move |host, to| {
            call!(host, meshlane_vertex_tangents(&vertices.mesh(source), null(), &packed(to, 4)))
        }),
        _ => {
            let projector = projector_over(source, corners / 300);
            Box::new(move |host, to| {
                call!(host, meshlane_decal(&vertices.mesh(source), &projector, &mut output_to(to)))
            })
        }
    }
}

pub fn room_for(mesh: &TestMesh) -> Buffer<8> {
    Buffer::poisoned(Layout::Interleaved, mesh.indices.len().max(mesh.vertices.len()))
}

pub fn nanoseconds(seconds: f64, mesh: &TestMesh) -> f64 {
    seconds * 3e9 / mesh.indices.len() as f64
}

pub fn print_sizes() {
    println!(
        "\nNanoseconds a triangle:\n\n| Kernel | 1 million | 10 million | Growth |\n| --- |{}",
        " ---: |".repeat(3)
    );
    let meshes = [1_000_000, 10_000_000].map(TestMesh::ring).map(|mesh| (room_for(&mesh), mesh));
    for (kernel, name) in KERNELS.iter().enumerate() {
        let [small, large] = meshes.each_ref().map(|(room, mesh)| {
            let work = work(kernel, mesh);
            let host = Host::new(1);
            nanoseconds(in_turns([&mut || work(&host, room)])[0], mesh)
        });
        println!("| {name} | {small:.2} | {large:.2} | {:.2}x |", large / small);
    }
}
