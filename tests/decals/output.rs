//! Whole triangles, shared vertices, and asking for the size.

use std::collections::HashSet;
use std::ptr::{null, null_mut};

use meshlane::Context;
use meshlane::ffi::*;
use meshlane::geometry::{Geometry, NORMAL, POSITION, SOURCE_TRIANGLE, UV};
use meshlane::kernel::{self, DecalOptions};

use crate::fixtures::*;

#[test]
fn whole_triangles_are_those_that_the_box_touches() {
    let mesh = hills(20);
    let projector = cube([0.1, 0.2, 0.0], 0.5).orientation(askew());
    let mut touched = items::<1>(&cut(&mesh, projector, DecalOptions::default()), SOURCE_TRIANGLE);
    touched.dedup();
    let whole = cut(&mesh, projector, DecalOptions::default().whole_triangles(true));
    let sources = triangles(&mesh);
    assert_eq!(triangles(&whole), touched.iter().map(|&[number]| sources[number as usize]).collect::<Vec<_>>());
    assert!(items::<2>(&whole, UV).iter().any(|uv| uv[0] < 0.0));
}

#[test]
fn an_index_gives_the_same_corners_from_one_of_each_vertex() {
    for whole_triangles in [false, true] {
        let options = DecalOptions::default().whole_triangles(whole_triangles);
        let [loose, indexed] = [false, true]
            .map(|indexed| cut(&hills(20), cube([0.1; 3], 0.9).orientation(askew()), options.indexed(indexed)));
        assert_eq!(triangles(&indexed), triangles(&loose));
        assert_eq!(at_corners::<3>(&indexed, NORMAL), items::<3>(&loose, NORMAL));
        assert_eq!(at_corners::<2>(&indexed, UV), items::<2>(&loose, UV));
        let distinct: HashSet<_> = items::<3>(&loose, POSITION).iter().map(|at| at.map(f32::to_bits)).collect();
        assert_eq!(indexed.vertex_count(), distinct.len());
    }
}

#[test]
fn an_index_keeps_the_mesh_s_seams() {
    let corners = [[0.0; 3], [1.0, 0.0, 0.0], [0.0, 1.0, 0.0], [1.0, 1.0, 0.0], [1.0, 0.0, 0.0], [0.0, 1.0, 0.0]];
    for (indices, count) in [([0, 1, 2, 3, 2, 1], 4), ([0, 1, 2, 3, 5, 4], 6)] {
        assert_eq!(
            cut(&mesh_of(&corners, &indices), cube([0.0; 3], 4.0), both_sides().indexed(true)).vertex_count(),
            count
        );
    }
}

#[test]
fn threads_change_no_index() {
    let mesh = hills(100);
    let projectors = [-0.6, 9.0, 0.0, 0.3, 0.6].map(|x| cube([x, 0.0, 0.0], 0.3));
    let run = |context: &mut Context| {
        let decals = mesh
            .with_mesh(|mesh| kernel::decal_batch(context, mesh, &projectors, &both_sides().indexed(true)))
            .unwrap();
        (decals.indices().unwrap().to_vec(), decals.vertex_ranges().collect::<Vec<_>>())
    };
    let expected = run(&mut Context::new().single_threaded());
    let mut context = Context::new();
    assert!(!expected.0.is_empty() && (0..2).all(|_| run(&mut context) == expected));
}

fn sized<T>() -> T {
    // SAFETY: these are C structs that start with their size.
    unsafe {
        let mut value = std::mem::zeroed();
        std::ptr::from_mut::<T>(&mut value).cast::<u32>().write(size_of::<T>() as u32);
        value
    }
}

/// Stamps a box around all of a mesh `count` times through the C ABI. Gives the status and the bytes of scratch.
fn stamp(mesh: &Geometry, count: usize, output: &mut meshlane_decal_output) -> (meshlane_status, usize) {
    let positions = items::<3>(mesh, POSITION);
    let indices: Vec<_> = mesh.triangles().flatten().collect();
    let mut raw = meshlane_mesh {
        index_size: 4,
        indices: indices.as_ptr().cast(),
        index_count: indices.len(),
        vertex_count: positions.len(),
        ..sized()
    };
    (0..3).for_each(|axis| raw.position.component[axis] = positions.as_flattened()[axis..].as_ptr().cast());
    raw.position.stride = 12;
    let projectors: Vec<_> =
        (0..count).map(|_| meshlane_projector { size: [9.0; 3], facing: [0.0, 0.0, 2.0], ..sized() }).collect();
    let mut context = null_mut();
    // SAFETY: all that is pointed at is live.
    unsafe {
        assert_eq!(meshlane_context_create(null(), &mut context), MESHLANE_OK);
        let status = meshlane_decal_batch(context, &raw, projectors.as_ptr(), count, null(), output, null_mut());
        let bytes = meshlane_context_scratch_bytes(context);
        meshlane_context_destroy(context);
        (status, bytes)
    }
}

#[test]
fn asking_for_the_size_stores_nothing() {
    let mesh = sheet(40, |at| at);
    let mut output: meshlane_decal_output = sized();
    let (status, bytes) = stamp(&mesh, 20, &mut output);
    assert_eq!((status, output.vertex_count, output.index_count), (MESHLANE_ERROR_CAPACITY, 20 * 9600, 20 * 9600));
    assert!(bytes < 100_000, "{bytes}");

    let mut indices = [0u32];
    let mut output = meshlane_decal_output { indices: indices.as_mut_ptr().cast(), index_size: 4, ..sized() };
    let bytes_for_one = stamp(&mesh, 1, &mut output).1;
    let (status, bytes) = stamp(&mesh, 20, &mut output);
    assert_eq!((status, output.vertex_count, output.index_count), (MESHLANE_ERROR_CAPACITY, 20 * 41 * 41, 20 * 9600));
    assert!(bytes < bytes_for_one + 20_000, "{bytes}");
}

#[test]
fn c_gets_indices_or_the_room_that_they_need() {
    let mut indices = [99u16; 13];
    let mut instances = [99u32; 9];
    let mut output = meshlane_decal_output { vertex_capacity: 8, index_size: 2, index_capacity: 11, ..sized() };
    output.indices = indices.as_mut_ptr().cast();
    output.instance.component[0] = instances.as_mut_ptr().cast();
    output.instance.stride = 4;
    output.instance.format = MESHLANE_FORMAT_U32;
    assert_eq!(stamp(&sheet(1, |at| at), 2, &mut output).0, MESHLANE_ERROR_CAPACITY);
    assert_eq!((output.vertex_count, output.index_count, indices, instances), (8, 12, [99; 13], [99; 9]));
    output.index_capacity = 12;
    assert_eq!(stamp(&sheet(1, |at| at), 2, &mut output).0, MESHLANE_OK);
    assert_eq!(indices, [0, 1, 2, 0, 2, 3, 4, 5, 6, 4, 6, 7, 99]);
    assert_eq!(instances, [0, 0, 0, 0, 0, 0, 0, 0, 99]);
}
