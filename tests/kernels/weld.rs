//! Welding by grid, exactly and by distance.

use meshlane::buffer::{Attribute, Field, Format, Stream, StreamMut};
use meshlane::geometry::{self, Geometry, MorphTarget};
use meshlane::glam::Vec3;
use meshlane::kernel::{self, UNUSED, WeldOptions, WeldRule};
use meshlane::{Context, ErrorKind};
use proptest::prelude::*;

use super::layouts::{LaidMesh, Layout};
use super::meshes::{Random, TestMesh};
use super::reference;
use super::run::{seeded, written};
use super::same_bits::tangle;

fn remap_of(streams: &[Stream<'_>], options: WeldOptions<'_>) -> Vec<u32> {
    let mut remap = vec![0; streams[0].len()];
    let count = kernel::weld(&mut Context::new(), streams, &options, &mut remap).unwrap();
    assert_eq!(count, remap.iter().map(|number| number.wrapping_add(1)).max().unwrap_or(0) as usize);
    remap
}

fn joins(rule: WeldRule, tolerance: f64, pair: [f32; 2]) -> bool {
    remap_of(&[Stream::packed(&pair, 1).unwrap()], WeldOptions::default().rule(rule).tolerance(tolerance)) == [0, 0]
}

proptest! {
    #![proptest_config(seeded(40))]

    #[test]
    fn the_grid_matches_the_reference(seed: u64, count in 0..600usize, tolerance in prop::sample::select(vec![0.0, 1e-4, 0.9])) {
        let mesh = tangle(seed, count, 0, 10);
        let ours = remap_of(&LaidMesh::new(Layout::Interleaved, &mesh).streams(), WeldOptions::default().rule(WeldRule::Grid).tolerance(tolerance));
        prop_assert_eq!(ours, reference::weld(&mesh.vertices, tolerance));
    }

    #[test]
    fn a_vertex_joins_the_earliest_kept_one_within_reach(seed: u64, count in 0..300usize, reach in 0.01..0.5f64) {
        let points = tangle(seed, count, 0, 0).items::<3>(0);
        let mut kept = Vec::<Vec3>::new();
        let expected: Vec<_> = points.iter().map(|&point| {
            let near = kept.iter().position(|other| other.as_dvec3().distance(Vec3::from(point).as_dvec3()) <= reach);
            kept.extend(near.is_none().then_some(Vec3::from(point)));
            near.unwrap_or(kept.len() - 1) as u32
        }).collect();
        let stream = Stream::packed(points.as_flattened(), 3).unwrap();
        prop_assert_eq!(remap_of(&[stream], WeldOptions::default().rule(WeldRule::Distance).tolerance(reach)), expected);
    }
}

#[test]
fn vertices_with_the_same_hash_stay_apart() {
    // Among this many, some pairs are certain to share all 32 bits of any hash.
    let points = tangle(7, 300_000, 0, 0).items::<2>(0);
    let stream = Stream::packed(points.as_flattened(), 2).unwrap();
    assert!(remap_of(&[stream], WeldOptions::default()) == reference::weld(&points, 0.0));
}

#[test]
fn keys_neither_wrap_nor_clamp() {
    for (tolerance, pair) in
        [(0.0, [11.0, 12.0]), (1e-4, [0.0204, 429_496.75]), (0.0, [3000.0, 4000.0]), (1e-4, [1e20, 2e20])]
    {
        assert!(!joins(WeldRule::Grid, tolerance, pair), "{pair:?}");
    }
}

#[test]
fn distance_ignores_the_cells() {
    assert!(
        joins(WeldRule::Distance, 1e-4, [0.000249, 0.000251]) && !joins(WeldRule::Grid, 1e-4, [0.000249, 0.000251])
    );
    assert!(joins(WeldRule::Grid, 1e-4, [-0.00014, 0.00004]));
    assert!(
        !joins(WeldRule::Distance, 1e-4, [-0.00014, 0.00004]) && !joins(WeldRule::Distance, 1e-4, [0.00014, -0.00004])
    );
    let chain = [0.0f32, 0.6, 1.2, 1.8, 2.4];
    assert_eq!(
        remap_of(&[Stream::packed(&chain, 1).unwrap()], WeldOptions::default().rule(WeldRule::Distance).tolerance(1.0)),
        [0, 0, 1, 1, 2]
    );
}

#[test]
fn zeros_join_and_nan_joins_only_nan() {
    for (rule, tolerance) in [(WeldRule::Grid, 0.0), (WeldRule::Grid, 1e-4), (WeldRule::Distance, 1e-4)] {
        assert!(joins(rule, tolerance, [0.0, -0.0]) && joins(rule, tolerance, [f32::NAN, -f32::NAN]));
        assert!(!joins(rule, tolerance, [f32::NAN, 0.0]) && !joins(rule, tolerance, [f32::NAN, f32::NEG_INFINITY]));
    }
}

fn at_origin(count: usize) -> Geometry {
    let mut geometry = Geometry::new();
    geometry.set_attribute("position", Attribute::zeroed(count, 3, Format::F32).unwrap());
    geometry
}

#[test]
fn integers_are_compared_exactly_and_keep_their_bytes() {
    let mut geometry = at_origin(6);
    geometry
        .set_attribute("id", Attribute::from_packed(&[5u32, 268_435_461, 16_777_216, 16_777_217, 5, 5], 1).unwrap());
    geometry.set_attribute("color", Attribute::from_packed(&[200u8, 100, 7].repeat(6), 3).unwrap());
    let welded = geometry.weld(&mut Context::new(), &geometry::GeometryWeldOptions::default().tolerance(10.0)).unwrap();
    assert_eq!(welded.attribute("id").unwrap().planes::<u32, 1>().unwrap(), [[5, 268_435_461, 16_777_216, 16_777_217]]);
    assert_eq!(welded.attribute("color").unwrap().planes::<u8, 3>().unwrap(), [[200; 4], [100; 4], [7; 4]]);
}

#[test]
fn morph_targets_keep_vertices_apart_unless_told_not_to() {
    let mut geometry = at_origin(3);
    let offsets = Attribute::from_packed(&[0.0f32, 1.0, 0.0, 0.0, -1.0, 0.0, 0.0, 1.0, 0.0], 3).unwrap();
    geometry.add_morph_target(MorphTarget::new(offsets)).unwrap();
    let count = |asked| {
        geometry
            .weld(&mut Context::new(), &geometry::GeometryWeldOptions::default().morph_targets(asked))
            .unwrap()
            .vertex_count()
    };
    assert_eq!([count(false), count(true)], [1, 2]);
    assert_eq!(geometry.weld(&mut Context::new(), &Default::default()).unwrap().vertex_count(), 2);
}

#[test]
fn by_distance_every_stream_must_be_within_its_own_reach() {
    for seed in 0..6 {
        let mut mesh = tangle(seed, 700, 0, 2 * seed as usize);
        let mut random = Random(seed);
        let reaches = [0.3, 0.02, 0.004];
        // Near copies, on either side of the reach and of the cells' walls.
        for vertex in 100..700 {
            mesh.vertices[vertex] = mesh.vertices[random.below(vertex)];
            let scales = [0.2, 0.2, 0.2, 0.013, 0.013, 0.013, 0.004, 0.004];
            mesh.vertices[vertex].iter_mut().zip(scales).for_each(|(value, scale)| *value += scale * random.signed());
        }
        let near = |a: &[f32; 8], b: &[f32; 8]| {
            let gap = |at: usize| match (f64::from(a[at]), f64::from(b[at])) {
                (a, b) if a == b || a.is_nan() && b.is_nan() => 0.0,
                (a, b) => (a - b) * (a - b),
            };
            [0..3, 3..6, 6..8].into_iter().zip(reaches).all(|(part, reach)| part.map(gap).sum::<f64>() <= reach * reach)
        };
        let mut kept = Vec::new();
        let expected = mesh.vertices.iter().map(|vertex| {
            let twin = kept.iter().position(|other| near(vertex, other));
            kept.extend(twin.is_none().then_some(*vertex));
            twin.unwrap_or(kept.len() - 1) as u32
        });
        let options = WeldOptions::default().rule(WeldRule::Distance).stream_tolerances(&reaches);
        assert!(expected.eq(remap_of(&LaidMesh::new(Layout::Packed, &mesh).streams(), options)));
        assert!((200..600).contains(&kept.len()), "{}", kept.len());
    }
}

/// Comparing every pair of these would take many minutes.
#[test]
fn by_distance_many_vertices_at_one_place_are_not_compared_with_each_other() {
    for place in [0.0, f32::NAN] {
        let mut mesh = TestMesh::ring(160_000);
        mesh.vertices.iter_mut().for_each(|vertex| vertex[..3].fill(place));
        let options = WeldOptions::default().rule(WeldRule::Distance).tolerance(1e-4);
        let remap = remap_of(&LaidMesh::new(Layout::Planar, &mesh).streams(), options);
        assert!(remap[remap.len() - 1] > 79_000);
    }
}

#[test]
fn streams_that_only_happen_to_be_neighbours_are_compared_to_their_ends() {
    let mut values = vec![1.0f32; 203];
    values[202] = 2.0;
    let streams = [0, 1, 2, 3].map(|first| Stream::packed(&values[first..first + 200], 1).unwrap());
    assert_eq!(remap_of(&streams, WeldOptions::default()), [vec![0; 199], vec![1]].concat());
}

#[test]
fn an_index_numbers_vertices_by_first_use() {
    let values = [1.0f32, 2.0, 3.0, 1.0, 4.0];
    for (rule, tolerance) in [(WeldRule::Grid, 0.0), (WeldRule::Distance, 0.1)] {
        let options = WeldOptions::default().rule(rule).tolerance(tolerance).indices(&[4u16, 3, 1, 0][..]);
        assert_eq!(remap_of(&[Stream::packed(&values, 1).unwrap()], options), [1, 2, UNUSED, 1, 0]);
    }
}

#[test]
fn each_stream_can_have_its_own_tolerance() {
    let streams = [&[0.0f32, 0.2, 0.0], &[0.0, 0.0, 0.2]].map(|values| Stream::packed(values, 1).unwrap());
    for rule in [WeldRule::Grid, WeldRule::Distance] {
        assert_eq!(remap_of(&streams, WeldOptions::default().rule(rule).stream_tolerances(&[1.0, 0.0])), [0, 0, 1]);
    }
}

#[test]
fn a_remap_applied_to_streams_and_indices_gives_the_same_triangles() {
    let loose = TestMesh::ring(800).unwelded();
    let context = &mut Context::new();
    let laid = LaidMesh::new(Layout::Interleaved, &loose);
    let remap = remap_of(&laid.streams(), WeldOptions::default());
    let count = *remap.iter().max().unwrap() as usize + 1;
    assert!(count < loose.vertices.len() / 5);
    let positions =
        written::<3>(Layout::Planar, count, |to| kernel::remap_stream(context, &remap, laid.position.stream(), to));
    let mut indices = vec![0u16; remap.len()];
    kernel::remap_indices(context, &remap, None, StreamMut::packed(&mut indices, 1).unwrap()).unwrap();
    assert_eq!(
        indices.iter().map(|&index| positions[usize::from(index)]).collect::<Vec<_>>(),
        loose.corner_positions()
    );
    let too_far = kernel::remap_indices(context, &[70_000], None, StreamMut::packed(&mut indices, 1).unwrap());
    assert_eq!(too_far.unwrap_err().kind(), ErrorKind::IndexRange);
}

#[test]
fn a_bad_tolerance_is_refused() {
    for tolerance in [-1.0, f64::NAN, f64::INFINITY] {
        let streams = [Stream::packed(&[0.0f32], 1).unwrap()];
        let options = WeldOptions::default().rule(WeldRule::Grid).tolerance(tolerance);
        assert_eq!(
            kernel::weld(&mut Context::new(), &streams, &options, &mut [0]).unwrap_err().kind(),
            ErrorKind::Argument
        );
    }
}

#[test]
fn the_two_codes_of_minus_one_stay_apart_however_many_components_there_are() {
    let bytes = [[-128i8, 0, 0, 0], [-127, 0, 0, 0], [-128, 0, 0, 0]];
    let shorts = [[i16::MIN, 0, 0, 0], [-i16::MAX, 0, 0, 0], [i16::MIN, 0, 0, 0]];
    for components in 1..=4 {
        let narrow = Stream::interleaved(&bytes, Field::new(0, components, Format::Snorm8));
        for stream in [narrow, Stream::interleaved(&shorts, Field::new(0, components, Format::Snorm16))] {
            assert_eq!(remap_of(&[stream.unwrap()], WeldOptions::default()), [0, 1, 0], "{components}");
        }
    }
}
