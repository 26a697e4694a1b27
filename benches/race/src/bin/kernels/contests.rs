//! Each kernel beside its peer: both run, both results are checked, and then both are timed.

use std::cell::OnceCell;
use std::ptr::{null, null_mut};

use meshlane::ffi::*;
use meshlane::glam::Vec3;
use meshopt::ffi::{meshopt_generateNormals, meshopt_generateTangents, meshopt_generateVertexRemap};

use crate::buffer::{Buffer, Layout, sized};
use crate::decals;
use crate::host::{Host, call};
use crate::meshes::{TestMesh, share_within};
use crate::peers::{PlainMesh, meshopt_peak_bytes, plain_normals, plain_tangents};
use crate::reference;
use crate::timing::in_turns;

pub const CREASE_DEGREES: f32 = 60.0;
pub const GRID_TOLERANCE: f64 = 1e-4;

/// A mesh, with the slower references kept from one layout to the next.
pub struct Subject {
    pub mesh: TestMesh,
    mikktspace: OnceCell<Vec<[f32; 4]>>,
    creased: OnceCell<Vec<[f32; 3]>>,
    grid: OnceCell<Vec<u32>>,
}

impl Subject {
    pub fn new(mesh: TestMesh) -> Self {
        Self { mesh, mikktspace: OnceCell::new(), creased: OnceCell::new(), grid: OnceCell::new() }
    }
}

#[derive(Clone, Copy)]
pub struct Score {
    /// Ours, and the peer's.
    pub seconds: [f64; 2],
    /// The bytes of the input and the output.
    pub touched: usize,
    /// Ours, and the peer's.
    pub scratch: [usize; 2],
}

pub struct Contest {
    pub kernel: &'static str,
    pub peer: &'static str,
    pub run: fn(&Host, &Subject, Layout) -> Score,
}

macro_rules! contests {
    ($($kernel:literal, $peer:literal, $run:expr;)+) => { [$(Contest { kernel: $kernel, peer: $peer, run: $run }),+] };
}

pub const CONTESTS: [Contest; 9] = contests! {
    "normals", "plain C", |host, subject, layout| normals(host, &subject.mesh, layout, false);
    "normals, prepared", "plain C", |host, subject, layout| normals(host, &subject.mesh, layout, true);
    "tangents", "plain C", |host, subject, layout| tangents(host, &subject.mesh, layout, false);
    "tangents, prepared", "plain C", |host, subject, layout| tangents(host, &subject.mesh, layout, true);
    "exact weld", "meshoptimizer", |host, subject, layout| weld(host, subject, layout, 0.0);
    "grid weld", "meshoptimizer", |host, subject, layout| weld(host, subject, layout, GRID_TOLERANCE);
    "MikkTSpace", "meshoptimizer", mikktspace;
    "creased normals", "meshoptimizer", creased;
    "decal", "plain C", |host, subject, layout| decals::against_plain_c(host, &subject.mesh, layout);
};

/// Scans have slivers and sums that cancel, where f32 and f64 part.
#[track_caller]
fn assert_agree<const N: usize>(ours: &[[f32; N]], expected: &[[f32; N]], tolerance: f32) {
    let share = share_within(ours, expected, tolerance);
    assert!(share >= 0.999, "only {share} of the items agree");
}

struct Topology(*mut meshlane_topology);

impl Topology {
    /// Prepared in another context, so that the scratch of preparing is not counted as a frame's.
    fn new(mesh: &meshlane_mesh) -> Self {
        let (host, mut topology) = (Host::new(1), null_mut());
        call!(host, meshlane_topology_create(mesh, &mut topology));
        Self(topology)
    }
}

impl Drop for Topology {
    fn drop(&mut self) {
        // SAFETY: nothing else holds it.
        unsafe { meshlane_topology_destroy(self.0) }
    }
}

fn normals(host: &Host, source: &TestMesh, layout: Layout, prepared: bool) -> Score {
    let buffers = [(); 2].map(|()| Buffer::new(layout, &source.vertices));
    let (mesh, output, plain) = (buffers[0].mesh(source), buffers[0].output(3, 3), PlainMesh::new(&buffers[1], source));
    let topology = prepared.then(|| Topology::new(&mesh));
    let mut ours = || match &topology {
        Some(topology) => call!(host, meshlane_topology_vertex_normals(topology.0, &mesh, null(), &output)),
        None => call!(host, meshlane_vertex_normals(&mesh, null(), &output)),
    };
    // SAFETY: the mesh's buffers are live.
    let mut theirs = || unsafe { plain_normals(&plain) };
    let ((), (), expected) = (ours(), theirs(), reference::vertex_normals(source));
    buffers.iter().for_each(|buffer| assert_agree(&buffer.items(3), &expected, 1e-4));
    let touched = source.indices.len() * 4 + source.vertices.len() * 24;
    Score { seconds: in_turns([&mut ours, &mut theirs]), touched, scratch: [host.scratch_bytes(), 0] }
}

fn tangents(host: &Host, source: &TestMesh, layout: Layout, prepared: bool) -> Score {
    let (vertices, len) = (Buffer::new(layout, &source.vertices), source.vertices.len());
    let (outputs, sums) = ([(); 2].map(|()| Buffer::<4>::zeroed(layout, len)), Buffer::<6>::zeroed(layout, len));
    let (mesh, output, plain) = (vertices.mesh(source), outputs[0].output(0, 4), PlainMesh::new(&vertices, source));
    let topology = prepared.then(|| Topology::new(&mesh));
    let mut ours = || match &topology {
        Some(topology) => call!(host, meshlane_topology_vertex_tangents(topology.0, &mesh, null(), &output)),
        None => call!(host, meshlane_vertex_tangents(&mesh, null(), &output)),
    };
    // SAFETY: the buffers are live, and have an item for each vertex.
    let mut theirs = || unsafe { plain_tangents(&plain, sums.start, outputs[1].start) };
    let ((), (), expected) = (ours(), theirs(), reference::vertex_tangents(source));
    // The handedness of an unused vertex is a convention.
    let used = |items: &[[f32; 4]]| source.indices.iter().map(|&index| items[index as usize]).collect::<Vec<_>>();
    outputs.iter().for_each(|output| assert_agree(&used(&output.items(0)), &used(&expected), 1e-3));
    let touched = source.indices.len() * 4 + len * 48;
    Score { seconds: in_turns([&mut ours, &mut theirs]), touched, scratch: [host.scratch_bytes(), len * 24] }
}

/// Checks and times two rivals, of which the second is meshoptimizer.
fn against_meshopt(
    host: &Host,
    touched: usize,
    mut ours: impl FnMut(),
    mut theirs: impl FnMut(),
    check: impl FnOnce(),
) -> Score {
    ours();
    let scratch = [host.scratch_bytes(), meshopt_peak_bytes(&mut theirs)];
    check();
    Score { seconds: in_turns([&mut ours, &mut theirs]), touched, scratch }
}

fn weld(host: &Host, subject: &Subject, layout: Layout, tolerance: f64) -> Score {
    let loose = subject.mesh.unwelded().vertices;
    let (vertices, interleaved, len) =
        (Buffer::new(layout, &loose), Buffer::new(Layout::Interleaved, &loose), loose.len());
    let (streams, options) = (vertices.streams(), meshlane_weld_options { tolerance, ..sized() });
    let [our_remap, their_remap] = [(); 2].map(|()| Buffer::<1>::zeroed(layout, len));
    let numbers = |remap: &Buffer<1>| remap.items(0).into_iter().map(|[number]| number.to_bits()).collect::<Vec<_>>();
    against_meshopt(
        host,
        len * 36,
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
    assert!(alike * 10 > ours.len() * 8, "only {alike} of meshoptimizer's {} corners are like ours", ours.len());
}

fn mikktspace(host: &Host, subject: &Subject, layout: Layout) -> Score {
    const COMPATIBLE: u32 = 1;
    let (source, corners) = (&subject.mesh, subject.mesh.indices.len());
    let (vertices, interleaved) =
        (Buffer::new(layout, &source.vertices), Buffer::new(Layout::Interleaved, &source.vertices));
    let [ours, theirs] = [layout, Layout::Interleaved].map(|layout| Buffer::<4>::zeroed(layout, corners));
    let (mesh, [position, normal, uv]) = (vertices.mesh(source), [0, 3, 6].map(|first| interleaved.address(0, first)));
    against_meshopt(
        host,
        corners * 20 + vertices.len * 32,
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
            assert_agree(
                &ours.items(0),
                subject.mikktspace.get_or_init(|| reference::mikktspace_tangents(source)),
                1e-3,
            );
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
    against_meshopt(
        host,
        corners * 16 + vertices.len * 12,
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
