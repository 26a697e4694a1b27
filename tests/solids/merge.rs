//! Merging and centring.

use meshlane::ErrorKind::{Argument, IndexRange, Mismatch, Missing, Unsupported};
use meshlane::buffer::{Attribute, Format, IndexSlice, InterleavedBuffer};
use meshlane::builder::Plane;
use meshlane::geometry::*;
use meshlane::glam::vec3;

use crate::support::*;

fn triangle(change: impl FnOnce(&mut Geometry)) -> Geometry {
    let mut geometry = from_positions(&TRIANGLE);
    change(&mut geometry);
    geometry
}

fn morphed(value: f32, relative: bool) -> Geometry {
    triangle(|geometry| {
        geometry.add_morph_target(MorphTarget::new(attribute(&[value; 9], 3))).unwrap();
        geometry.set_morph_relative(relative);
    })
}

fn target_positions(geometry: &Geometry) -> Vec<f32> {
    geometry.morph_targets()[0].attributes.get(POSITION).unwrap().to_packed()
}

#[test]
fn two_grids_with_narrow_indices_merge_into_a_wide_one() {
    let grid = Plane::new().width_segments(199).height_segments(199).build().unwrap();
    assert!(matches!(grid.index().unwrap().as_slice(), IndexSlice::U16(_)));
    let merged = Geometry::merge([&grid, &grid], false).unwrap();
    let IndexSlice::U32(indices) = merged.index().unwrap().as_slice() else { panic!("the index is 16-bit") };
    assert_eq!((merged.vertex_count(), indices.iter().max(), merged.groups().len()), (80_000, Some(&79_999), 0));
    assert_eq!(indices[grid.stream_len()], 40_000);
}

#[test]
fn morph_targets_join_target_by_target_and_stay_relative() {
    let merged = Geometry::merge(&[morphed(1.0, true), morphed(2.0, true)], true).unwrap();
    assert_eq!(target_positions(&merged), [[1.0; 9], [2.0; 9]].concat());
    assert!(merged.morph_relative() && merged.index().is_none());
    let groups: Vec<_> = merged.groups().iter().map(|group| (group.start, group.count, group.material.0)).collect();
    assert_eq!(groups, [(0, 3, 0), (3, 3, 1)]);
}

#[test]
fn formats_are_kept_where_they_agree_and_widened_where_they_do_not() {
    let bytes = Attribute::from_packed(&[0_u8, 51, 255], 1).unwrap().with_format(Format::Unorm8).unwrap();
    let shared = InterleavedBuffer::new(&[9.0_f32, 2.0, 9.0, 3.0, 9.0, 4.0], 2).unwrap();
    let ids = Attribute::from_packed(&[1_u32, 2, 16_777_217], 1).unwrap();
    let [bytes, floats, ids] = [bytes, Attribute::interleaved(&shared, 1, 1).unwrap(), ids]
        .map(|values| triangle(|geometry| geometry.set_attribute("extra", values)));
    let extra = |parts: [&Geometry; 2]| Geometry::merge(parts, false).unwrap().remove_attribute("extra").unwrap();
    assert_eq!(extra([&bytes, &bytes]).format(), Format::Unorm8);
    assert_eq!(extra([&ids, &ids]).view().stream().bits(5, 0), 16_777_217);
    assert_eq!(extra([&bytes, &floats]).planes::<f32, 1>().unwrap(), [[0.0, 0.2, 1.0, 2.0, 3.0, 4.0]]);
    assert_refused(Geometry::merge([&ids, &floats], false), Mismatch, "32-bit integer");
}

#[test]
fn parts_must_agree() {
    let plain = triangle(|_| ());
    let with_uv =
        |components| triangle(|part| part.set_attribute(UV, attribute(&TRIANGLE[..3 * components], components)));
    let after_plain = |part: Geometry| Geometry::merge([&plain, &part], false);
    assert_refused(Geometry::merge([], false), Argument, "at least one");
    assert_refused(after_plain(Geometry::new()), Missing, "part 1");
    assert_refused(after_plain(triangle(|part| part.set_index(vec![0_u16, 1, 2]))), Mismatch, "index or none");
    assert_refused(after_plain(triangle(|part| part.set_index(vec![0_u16, 1, 3]))), IndexRange, "indices[2] is 3");
    assert_refused(after_plain(with_uv(2)), Mismatch, "part 1 has attribute \"uv\"");
    assert_refused(Geometry::merge([&with_uv(2), &plain], false), Mismatch, "part 1 does not");
    assert_refused(Geometry::merge(&[with_uv(2), with_uv(3)], false), Mismatch, "3 components in part 1");
    assert_refused(after_plain(morphed(1.0, false)), Mismatch, "1 morph targets");
    assert_refused(Geometry::merge(&[morphed(1.0, false), morphed(1.0, true)], false), Mismatch, "relative");
    assert_refused(after_plain(plain.clone().into_instanced()), Unsupported, "instanced");
    assert_refused(after_plain(triangle(|part| part.set_primitive(Primitive::Points))), Mismatch, "Points");
    assert_refused(Geometry::merge([&from_positions(&[0.0; 12]), &plain], false), Mismatch, "not whole");
    let strip = triangle(|part| part.set_primitive(Primitive::LineStrip));
    assert_refused(Geometry::merge([&strip, &strip], false), Unsupported, "run on");
}

#[test]
fn an_empty_part_joins_indexed_ones() {
    let indexed = triangle(|part| part.set_index(vec![2_u16, 1, 0]));
    let merged = Geometry::merge([&from_positions(&[]), &indexed], true).unwrap();
    assert_eq!((merged.index().unwrap().to_vec(), merged.groups()[1].start), (vec![2, 1, 0], 0));
}

#[test]
fn centring_moves_finished_targets_and_leaves_offsets() {
    for (relative, expected) in [(false, [6.5, 6.5, 7.0]), (true, [7.0; 3])] {
        let mut geometry = morphed(7.0, relative);
        geometry.set_attribute(NORMAL, attribute(&TRIANGLE, 3));
        assert_eq!(geometry.center().unwrap(), vec3(-0.5, -0.5, 0.0));
        assert_eq!(packed(&geometry, POSITION), [-0.5, -0.5, 0.0, 0.5, -0.5, 0.0, -0.5, 0.5, 0.0]);
        assert_eq!((&target_positions(&geometry)[..3], packed(&geometry, NORMAL)), (&expected[..], TRIANGLE.to_vec()));
    }
}

#[test]
fn centring_writes_through_a_shared_buffer_once_and_widens_integers() {
    let shared = InterleavedBuffer::new(&[1.0_f32, 1.0, 1.0, 9.0, 3.0, 3.0, 3.0, 9.0], 4).unwrap();
    let mut geometry = Geometry::new();
    assert_refused(geometry.center(), Missing, "position");
    geometry.set_attribute(POSITION, Attribute::interleaved(&shared, 3, 0).unwrap());
    geometry.add_morph_target(MorphTarget::new(Attribute::interleaved(&shared, 3, 0).unwrap())).unwrap();
    geometry.center().unwrap();
    assert_eq!([0, 3, 4].map(|at| shared.value(at).unwrap()), [-1.0, 9.0, 1.0]);

    geometry.set_attribute(POSITION, Attribute::from_packed(&[0_u8, 0, 0, 1, 2, 3], 3).unwrap());
    geometry.center().unwrap();
    assert_eq!(packed(&geometry, POSITION), [-0.5, -1.0, -1.5, 0.5, 1.0, 1.5]);
    assert_refused(from_positions(&[0.0, 0.0, 0.0, f32::INFINITY, 0.0, 0.0]).center(), Argument, "infinite");
}
