//! Each kernel beside its peer: both run, both results are checked, and then both are timed.

use std::ptr::null;

use meshlane::ffi::*;
use meshlane::glam::{Mat4, Quat, Vec3};
use meshopt::ffi::{meshopt_generateNormals, meshopt_generateTangents, meshopt_generateVertexRemap};

use crate::buffer::{Buffer, Layout, sized};
use crate::host::{Host, call};
use crate::meshes::{TestMesh, share_within};
use crate::peers::{Plain, PlainMesh};
use crate::reference;
use crate::score::{Score, assert_agree};
use crate::subjects::Subject;

pub const CREASE_DEGREES: f32 = 60.0;
pub const GRID_TOLERANCE: f64 = 1e-4;

pub struct Contest {
    pub kernel: &'static str,
    pub peer: &'static str,
    pub run: fn(&Host, &Subject, Layout) -> Score,
}

/// `contests! { "kernel", "peer", function; ... }` is an array of them.
macro_rules! contests {
    ($($kernel:literal, $peer:literal, $run:expr;)+) => {
        [$($crate::contests::Contest { kernel: $kernel, peer: $peer, run: $run }),+]
    };
}
pub(crate) use contests;

/// Every row of the race.
#[allow(unused_imports)]
pub fn all() -> impl Iterator<Item = &'static Contest> {
    // A file's own list takes the place of this one.
    const CONTESTS: &[Contest] = &[];
    let frames = {
        use crate::frames::*;
        CONTESTS
    };
    let decals = {
        use crate::decals::*;
        CONTESTS
    };
    let rays = {
        use crate::rays::*;
        CONTESTS
    };
    [frames, self::CONTESTS, decals, rays].into_iter().flatten()
}

const CONTESTS: &[Contest] = &contests! {
    "bounds", "plain C", |host, subject, layout| bounds(host, &subject.mesh, layout);
    "transform", "plain C", |host, subject, layout| transform(host, &subject.mesh, layout);
    "normals", "plain C", |host, subject, layout| normals(host, &subject.mesh, layout);
    "tangents", "plain C", |host, subject, layout| tangents(host, &subject.mesh, layout);
    "exact weld", "meshoptimizer", |host, subject, layout| weld(host, subject, layout, 0.0);
    "grid weld", "meshoptimizer", |host, subject, layout| weld(host, subject, layout, GRID_TOLERANCE);
    "MikkTSpace", "meshoptimizer", mikktspace;
    "creased normals", "meshoptimizer", creased;
};

fn normals(host: &Host, source: &TestMesh, layout: Layout) -> Score {
    let buffers = [(); 2].map(|()| Buffer::new(layout, &source.vertices));
    let (mesh, output, plain) = (buffers[0].mesh(source), buffers[0].output(3, 3), PlainMesh::new(&buffers[1], source));
    let ours = || call!(host, meshlane_vertex_normals(&mesh, null(), &output));
    // SAFETY: the mesh's buffers are live.
    let (theirs, expected) = (|c: &Plain| unsafe { (c.normals)(&plain) }, reference::vertex_normals(source));
    Score::against_plain_c(ours, theirs, || buffers.iter().for_each(|it| assert_agree(&it.items(3), &expected, 1e-4)))
}

fn tangents(host: &Host, source: &TestMesh, layout: Layout) -> Score {
    let (vertices, len) = (Buffer::new(layout, &source.vertices), source.vertices.len());
    let (outputs, sums) = ([(); 2].map(|()| Buffer::<4>::zeroed(layout, len)), Buffer::<6>::zeroed(layout, len));
    let (mesh, output, plain) = (vertices.mesh(source), outputs[0].output(0, 4), PlainMesh::new(&vertices, source));
    let ours = || call!(host, meshlane_vertex_tangents(&mesh, null(), &output));
    // SAFETY: the buffers are live, and have an item for each vertex.
    let theirs = |c: &Plain| unsafe { (c.tangents)(&plain, sums.start, outputs[1].start) };
    // The handedness of an unused vertex is a convention.
    let used = |items: &[[f32; 4]]| source.indices.iter().map(|&index| items[index as usize]).collect::<Vec<_>>();
    let expected = used(&reference::vertex_tangents(source));
    Score::against_plain_c(ours, theirs, || {
        outputs.iter().for_each(|it| assert_agree(&used(&it.items(0)), &expected, 1e-3))
    })
}

fn bounds(host: &Host, source: &TestMesh, layout: Layout) -> Score {
    let (vertices, boxes) = (Buffer::new(layout, &source.vertices), Buffer::<6>::zeroed(Layout::Interleaved, 2));
    let (position, plain) = (vertices.input(0, 3), PlainMesh::new(&vertices, source));
    Score::against_plain_c(
        || call!(host, meshlane_bounding_box(&position, vertices.len, boxes.start, boxes.address(0, 3))),
        // SAFETY: the buffers are live.
        |c| unsafe { (c.bounds)(&plain, boxes.address(1, 0)) },
        || assert_eq!(boxes.items::<6>(0)[0], boxes.items(0)[1]),
    )
}

fn transform(host: &Host, source: &TestMesh, layout: Layout) -> Score {
    let [vertices, ours, theirs] = [(); 3].map(|()| Buffer::new(layout, &source.vertices));
    let matrix = Mat4::from_rotation_translation(Quat::from_scaled_axis(Vec3::ONE), Vec3::X).to_cols_array();
    let (input, output, plain) = (vertices.input(0, 3), ours.output(0, 3), PlainMesh::new(&vertices, source));
    Score::against_plain_c(
        || call!(host, meshlane_transform_points(matrix.as_ptr(), &input, vertices.len, &output)),
        // SAFETY: the buffers are live, and of one size.
        |c| unsafe { (c.transform)(&plain, matrix.as_ptr(), theirs.start) },
        || assert_agree::<3>(&ours.items(0), &theirs.items(0), 1e-4),
    )
}

fn weld(host: &Host, subject: &Subject, layout: Layout, tolerance: f64) -> Score {
    let loose = subject.mesh.unwelded().vertices;
    let (vertices, interleaved, len) =
        (Buffer::new(layout, &loose), Buffer::new(Layout::Interleaved, &loose), loose.len());
    let (streams, options) = (vertices.streams(), meshlane_weld_options { tolerance, ..sized() });
    let [our_remap, their_remap] = [(); 2].map(|()| Buffer::<1>::zeroed(layout, len));
    let numbers = |remap: &Buffer<1>| remap.items(0).into_iter().map(|[number]| number.to_bits()).collect::<Vec<_>>();
    Score::against(
        || call!(host, meshlane_weld(streams.as_ptr(), 3, len, &options, our_remap.start.cast(), &mut 0)),
        // SAFETY: both buffers have `len` items.
        || unsafe {
            meshopt_generateVertexRemap(their_remap.start.cast(), null(), len, interleaved.start.cast(), len, 32);
        },
        || match tolerance {
            0.0 => assert!(numbers(&our_remap) == numbers(&their_remap)),
            _ => assert!(numbers(&our_remap) == *subject.grid.get_or_init(|| reference::weld(&loose, tolerance))),
        },
    )
}

/// Most of meshoptimizer's corners point the same way. It weighs faces and treats non-manifold edges differently.
fn assert_alike(theirs: &[[f32; 3]], ours: &[[f32; 3]]) {
    let alike = theirs.iter().zip(ours).filter(|&(&theirs, &ours)| Vec3::from(theirs).dot(ours.into()) > 0.98).count();
    // On a tiny mesh, faces turn so far that their weights show.
    let tenths = if ours.len() < 1000 { 5 } else { 8 };
    assert!(alike * 10 > ours.len() * tenths, "only {alike} of meshoptimizer's {} corners are like ours", ours.len());
}

fn mikktspace(host: &Host, subject: &Subject, layout: Layout) -> Score {
    const COMPATIBLE: u32 = 1;
    let (source, corners) = (&subject.mesh, subject.mesh.indices.len());
    let (vertices, interleaved) =
        (Buffer::new(layout, &source.vertices), Buffer::new(Layout::Interleaved, &source.vertices));
    let [ours, theirs] = [layout, Layout::Interleaved].map(|layout| Buffer::<4>::zeroed(layout, corners));
    let (mesh, [position, normal, uv]) = (vertices.mesh(source), [0, 3, 6].map(|first| interleaved.address(0, first)));
    Score::against(
        || call!(host, meshlane_mikktspace_tangents(&mesh, null(), &ours.output(0, 4))),
        // SAFETY: the buffers are live, with these sizes.
        || unsafe {
            meshopt_generateTangents(
                theirs.start,
                source.indices.as_ptr(),
                corners,
                position,
                vertices.len,
                32,
                normal,
                32,
                uv,
                32,
                COMPATIBLE,
            )
        },
        || {
            let expected = subject.mikktspace.get_or_init(|| reference::mikktspace_tangents(source));
            // mikktspace.c can miss the neighbours of its last vertex, which shows in the share of a tiny mesh.
            let differing = (1.0 - share_within(&ours.items(0), expected, 1e-3)) * corners as f64;
            assert!(differing < 8.0 + corners as f64 * 2e-3, "{differing} corners differ from mikktspace.c's");
            assert_alike(&theirs.items(0), &ours.items(0));
        },
    )
}

fn creased(host: &Host, subject: &Subject, layout: Layout) -> Score {
    let (source, corners, angle) = (&subject.mesh, subject.mesh.indices.len(), CREASE_DEGREES.to_radians());
    let (vertices, interleaved) =
        (Buffer::new(layout, &source.vertices), Buffer::new(Layout::Interleaved, &source.vertices));
    let [ours, theirs] = [layout, Layout::Interleaved].map(|layout| Buffer::<3>::zeroed(layout, corners));
    let mesh = vertices.mesh(source);
    Score::against(
        || call!(host, meshlane_creased_normals(&mesh, angle, null(), &ours.output(0, 3))),
        // SAFETY: the buffers are live, with these sizes.
        || unsafe {
            meshopt_generateNormals(
                theirs.start,
                source.indices.as_ptr(),
                corners,
                interleaved.start,
                vertices.len,
                32,
                angle,
                0.0,
            )
        },
        || {
            let expected = subject.creased.get_or_init(|| reference::creased_normals(source, CREASE_DEGREES.into()));
            assert_agree(&ours.items(0), expected, 1e-3);
            assert_alike(&theirs.items(0), &ours.items(0));
        },
    )
}
