//! meshlane against itself: more threads, and more triangles.

use std::hint::black_box;
use std::ptr::null;

use meshlane::ffi::*;

use crate::buffer::{Buffer, Layout, sized};
use crate::contests::{CREASE_DEGREES, GRID_TOLERANCE};
use crate::decals::{output_to, projector_over};
use crate::host::{Host, call};
use crate::meshes::TestMesh;
use crate::timing::in_turns;

/// A kernel with its input, which writes to the buffer.
type Work<'a> = Box<dyn Fn(&Host, &Buffer<8>) + 'a>;

fn weld(vertices: &[[f32; 8]], tolerance: f64) -> Work<'static> {
    let (vertices, options) =
        (Buffer::new(Layout::Interleaved, vertices), meshlane_weld_options { tolerance, ..sized() });
    Box::new(move |host, to| {
        call!(host, meshlane_weld(vertices.streams().as_ptr(), 3, vertices.len, &options, to.start.cast(), &mut 0))
    })
}

const KERNELS: [&str; 9] = [
    "exact weld",
    "MikkTSpace",
    "creased normals",
    "grid weld",
    "exact weld, a lattice of distinct points",
    "exact weld, all vertices equal",
    "normals",
    "tangents",
    "decal",
];

fn work<'a>(kernel: usize, source: &'a TestMesh) -> Work<'a> {
    let (vertices, corners) = (Buffer::new(Layout::Interleaved, &source.vertices), source.indices.len());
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
        3 => weld(&source.unwelded().vertices, GRID_TOLERANCE),
        4 => weld(&(0..corners).map(lattice).collect::<Vec<_>>(), 0.0),
        5 => weld(&vec![source.vertices[0]; corners], 0.0),
        6 => Box::new(move |host, to| {
            call!(host, meshlane_vertex_normals(&vertices.mesh(source), null(), &packed(to, 3)))
        }),
        7 => Box::new(move |host, to| {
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

fn room_for(mesh: &TestMesh) -> Buffer<8> {
    Buffer::zeroed(Layout::Interleaved, mesh.indices.len().div_ceil(2).max(mesh.vertices.len()))
}

fn nanoseconds(seconds: f64, mesh: &TestMesh) -> f64 {
    seconds * 3e9 / mesh.indices.len() as f64
}

#[inline(never)]
fn spin(steps: usize) -> usize {
    black_box((0..steps).fold(1, |mixed: usize, step| (mixed ^ step).wrapping_mul(mixed | 1)))
}

pub fn print_threads(mesh: &TestMesh) {
    let threads = rayon::current_num_threads();
    println!("\nNanoseconds a triangle, through the job hook:\n\n| Kernel | 1 thread | {threads} threads | Ratio |");
    println!("| --- |{}", " ---: |".repeat(3));
    for (kernel, name) in KERNELS.iter().enumerate().take(3) {
        let (work, rivals) = (work(kernel, mesh), [1, threads].map(|threads| (Host::new(threads), room_for(mesh))));
        let run = |rival: usize| work(&rivals[rival].0, &rivals[rival].1);
        let bits = |rival: usize| (run(rival), rivals[rival].1.items::<8>(0).into_iter().flatten().map(f32::to_bits)).1;
        assert!(bits(0).eq(bits(1)), "threads change the result of {name}");
        let [one, all] = in_turns([&mut || run(0), &mut || run(1)]).map(|seconds| nanoseconds(seconds, mesh));
        println!("| {name} | {one:.2} | {all:.2} | {:.2}x |", one / all);
    }
    let [one, all] = crate::frames::crowd(threads).map(|seconds| seconds * 1e9 / 2e6);
    println!("| 200 characters of 10,000 triangles | {one:.2} | {all:.2} | {:.2}x |", one / all);
    let spin = |share: usize| spin(mesh.indices.len() * 5 / share);
    let [one, all] = in_turns([&mut || _ = spin(1), &mut || _ = rayon::broadcast(|_| spin(threads))]);
    println!("| the machine's limit: a loop that shares nothing | | | {:.2}x |", one / all);
}

pub fn print_sizes() {
    println!(
        "\nNanoseconds a triangle:\n\n| Kernel | 1 million | 10 million | Growth |\n| --- |{}",
        " ---: |".repeat(3)
    );
    let meshes = [1_000_000, 10_000_000].map(TestMesh::ring).map(|mesh| (room_for(&mesh), mesh));
    for (kernel, name) in KERNELS.iter().enumerate() {
        let [small, large] = meshes.each_ref().map(|(room, mesh)| {
            let (work, host) = (work(kernel, mesh), Host::new(1));
            nanoseconds(in_turns([&mut || work(&host, room)])[0], mesh)
        });
        println!("| {name} | {small:.2} | {large:.2} | {:.2}x |", large / small);
    }
}
