//! Each kernel beside its peer: both run, both results are checked, and then both are timed.

use std::ptr::null;

use meshlane::ffi::*;
use meshlane::glam::{Mat4, Quat, Vec3};
use meshlane_race::host::{Host, call, sized};
use meshopt::ffi::{meshopt_generateNormals, meshopt_generateTangents, meshopt_generateVertexRemap};

use crate::buffer::{Buffer, Layout};
use crate::check::assert_each;
use crate::meshes::gap;
use crate::oracle::{self, Rival};
use crate::peers::PlainMesh;
use crate::reference;
use crate::score::Score;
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
pub fn all() -> impl Iterator<Item = &'static Contest> {
    [crate::frames::CONTESTS, CONTESTS, crate::decals::CONTESTS].into_iter().flatten()
}

const CONTESTS: &[Contest] = &contests! {
    "bounds", "plain C", bounds;
    "transform", "plain C", transform;
    "normals", "plain C", normals;
    "tangents", "plain C", tangents;
    "exact weld", "meshoptimizer", |host, subject, layout| weld(host, subject, layout, 0.0);
    "grid weld", "meshoptimizer", |host, subject, layout| weld(host, subject, layout, GRID_TOLERANCE);
    "MikkTSpace", "meshoptimizer", mikktspace;
    "creased normals", "meshoptimizer", creased;
};

const RIVALS: [Rival; 2] = [Rival::Meshlane, Rival::Meshoptimizer];

fn normals(host: &Host, subject: &Subject, layout: Layout) -> Score {
    let source = &subject.mesh;
    let buffers = [(); 2].map(|()| Buffer::new(layout, &source.vertices));
    // The vertices come with right normals.
    buffers.iter().for_each(|buffer| buffer.poison(3..6));
    let mesh = buffers[0].mesh(source);
    let output = buffers[0].output(3, 3);
    let plain = PlainMesh::new(&buffers[1], source);
    let expected = subject.normals.get_or_init(|| oracle::vertex_normals(source));
    Score::against_plain_c(
        || call!(host, meshlane_vertex_normals(&mesh, null(), &output)),
        // SAFETY: the mesh's buffers are live.
        |c| unsafe { (c.normals)(&plain) },
        || buffers.iter().for_each(|buffer| expected.check("normals", &buffer.take(3))),
    )
}

fn tangents(host: &Host, subject: &Subject, layout: Layout) -> Score {
    let source = &subject.mesh;
    let vertices = Buffer::new(layout, &source.vertices);
    let [ours, theirs] = [(); 2].map(|()| Buffer::<4>::poisoned(layout, vertices.len));
    let sums = Buffer::<6>::poisoned(layout, vertices.len);
    let mesh = vertices.mesh(source);
    let output = ours.output(0, 4);
    let plain = PlainMesh::new(&vertices, source);
    let expected = subject.tangents.get_or_init(|| oracle::vertex_tangents(source));
    Score::against_plain_c(
        || call!(host, meshlane_vertex_tangents(&mesh, null(), &output)),
        // SAFETY: the buffers are live, and have an item for each vertex.
        |c| unsafe { (c.tangents)(&plain, sums.start, theirs.start) },
        || {
            let ours = ours.take(0);
            oracle::assert_usable(&ours, &source.items(3));
            expected.check("our tangents", &ours);
            expected.check("plain C's tangents", &theirs.take(0));
        },
    )
}

fn bounds(host: &Host, subject: &Subject, layout: Layout) -> Score {
    let vertices = Buffer::new(layout, &subject.mesh.vertices);
    let boxes = [(); 2].map(|()| Buffer::<3>::poisoned(Layout::Interleaved, 2));
    let position = vertices.input(0, 3);
    let plain = PlainMesh::new(&vertices, &subject.mesh);
    let positions = || subject.mesh.vertices.iter().map(|vertex| Vec3::from_slice(vertex));
    let expected = [Vec3::min, Vec3::max].map(|pick| positions().reduce(pick).unwrap_or_default().to_array());
    Score::against_plain_c(
        || call!(host, meshlane_bounding_box(&position, vertices.len, boxes[0].start, boxes[0].address(1, 0))),
        // SAFETY: the buffers are live.
        |c| unsafe { (c.bounds)(&plain, boxes[1].start) },
        || boxes.iter().for_each(|corners| assert_eq!(corners.take(0), expected)),
    )
}

fn transform(host: &Host, subject: &Subject, layout: Layout) -> Score {
    let vertices = Buffer::new(layout, &subject.mesh.vertices);
    let outputs = [(); 2].map(|()| Buffer::<8>::poisoned(layout, vertices.len));
    let matrix = Mat4::from_rotation_translation(Quat::from_scaled_axis(Vec3::ONE), Vec3::X);
    let columns = matrix.to_cols_array();
    let input = vertices.input(0, 3);
    let output = outputs[0].output(0, 3);
    let plain = PlainMesh::new(&vertices, &subject.mesh);
    let points: Vec<_> = subject.mesh.vertices.iter().map(|vertex| Vec3::from_slice(vertex)).collect();
    let moved = |point: &Vec3| matrix.as_dmat4().transform_point3(point.as_dvec3()).as_vec3().to_array();
    let expected: Vec<_> = points.iter().map(moved).collect();
    let check = |items: Vec<[f32; 3]>| {
        // Rounding grows with the distance from the origin.
        assert_each("points", &items, &expected, 1e-6, |at| {
            gap(&items[at], &expected[at]) < 1e-6 * points[at].length()
        });
    };
    Score::against_plain_c(
        || call!(host, meshlane_transform_points(columns.as_ptr(), &input, vertices.len, &output)),
        // SAFETY: the buffers are live, and of one size.
        |c| unsafe { (c.transform)(&plain, columns.as_ptr(), outputs[1].start) },
        || outputs.iter().for_each(|output| check(output.take(0))),
    )
}

fn weld(host: &Host, subject: &Subject, layout: Layout, tolerance: f64) -> Score {
    let loose = subject.mesh.unwelded().vertices;
    let vertices = Buffer::new(layout, &loose);
    let interleaved = Buffer::new(Layout::Interleaved, &loose);
    let len = loose.len();
    let streams = vertices.streams();
    let options = meshlane_weld_options { tolerance, ..sized() };
    let [our_remap, their_remap] = [(); 2].map(|()| Buffer::<1>::poisoned(layout, len));
    let numbers = |remap: &Buffer<1>| remap.take(0).into_iter().map(|[number]| number.to_bits()).collect::<Vec<_>>();
    Score::against(
        || call!(host, meshlane_weld(streams.as_ptr(), 3, len, &options, our_remap.start.cast(), &mut 0)),
        // SAFETY: both buffers have `len` items.
        || unsafe {
            meshopt_generateVertexRemap(their_remap.start.cast(), null(), len, interleaved.start.cast(), len, 32);
        },
        || {
            let exact = subject.exact.get_or_init(|| reference::weld(&loose, 0.0));
            let grid = || subject.grid.get_or_init(|| reference::weld(&loose, tolerance));
            assert!(numbers(&our_remap) == *if tolerance == 0.0 { exact } else { grid() }, "our weld is wrong");
            assert!(numbers(&their_remap) == *exact, "meshoptimizer's weld is wrong");
        },
    )
}

fn mikktspace(host: &Host, subject: &Subject, layout: Layout) -> Score {
    const COMPATIBLE: u32 = 1;
    let source = &subject.mesh;
    let corners = subject.mesh.indices.len();
    let vertices = Buffer::new(layout, &source.vertices);
    let interleaved = Buffer::new(Layout::Interleaved, &source.vertices);
    let [ours, theirs] = [layout, Layout::Interleaved].map(|layout| Buffer::<4>::poisoned(layout, corners));
    let mesh = vertices.mesh(source);
    let [position, normal, uv] = [0, 3, 6].map(|first| interleaved.address(0, first));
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
            let expected =
                subject.mikktspace.get_or_init(|| RIVALS.map(|rival| oracle::mikktspace_tangents(source, rival)));
            let ours = ours.take(0);
            oracle::assert_usable(&ours, &source.unwelded().items(3));
            expected[0].check("our MikkTSpace", &ours);
            expected[1].check("meshoptimizer's MikkTSpace", &theirs.take(0));
        },
    )
}

fn creased(host: &Host, subject: &Subject, layout: Layout) -> Score {
    let source = &subject.mesh;
    let corners = subject.mesh.indices.len();
    let angle = CREASE_DEGREES.to_radians();
    let vertices = Buffer::new(layout, &source.vertices);
    let interleaved = Buffer::new(Layout::Interleaved, &source.vertices);
    let [ours, theirs] = [layout, Layout::Interleaved].map(|layout| Buffer::<3>::poisoned(layout, corners));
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
            let by_rule = |rival| oracle::creased_normals(source, CREASE_DEGREES, rival);
            let expected = subject.creased.get_or_init(|| RIVALS.map(by_rule));
            expected[0].check("our creased normals", &ours.take(0));
            expected[1].check("meshoptimizer's creased normals", &theirs.take(0));
        },
    )
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::check::assert_can_fail;
    use crate::meshes::TestMesh;
    use crate::subjects::Kind;

    #[test]
    fn each_contest_rejects_one_wrong_number_from_either_rival() {
        let subject = Subject::new("ring", Kind::Hundred, TestMesh::ring(100));
        for contest in CONTESTS {
            assert_can_fail(contest.kernel, || _ = (contest.run)(&Host::new(1), &subject, Layout::Interleaved));
        }
    }

    #[test]
    fn the_oracles_excuse_next_to_nothing_on_an_ordinary_mesh() {
        let mesh = TestMesh::ring(1000);
        assert_eq!(oracle::vertex_normals(&mesh).loose_share(), 0.0);
        assert_eq!(oracle::vertex_tangents(&mesh).loose_share(), 0.0);
        assert_eq!(oracle::creased_normals(&mesh, CREASE_DEGREES, Rival::Meshlane).loose_share(), 0.0);
        assert_eq!(oracle::mikktspace_tangents(&mesh, Rival::Meshlane).loose_share(), 0.0);
    }
}
