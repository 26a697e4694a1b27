//! Attributes, interleaved buffers, groups, morph targets, instances and the store.

use meshlane::ErrorKind::{Argument, IndexRange, Mismatch, Missing};
use meshlane::buffer::{Attribute, InterleavedBuffer};
use meshlane::builder::Cuboid;
use meshlane::geometry::*;
use meshlane::glam::Vec3;

use crate::support::*;

/// Two vertices whose positions and uvs share a buffer of the numbers 0 to 9.
fn interleaved() -> (InterleavedBuffer, Geometry) {
    let buffer = InterleavedBuffer::new(&std::array::from_fn::<f32, 10, _>(|at| at as f32), 5).unwrap();
    let mut geometry = Geometry::new();
    geometry.set_attribute(POSITION, Attribute::interleaved(&buffer, 3, 0).unwrap());
    geometry.set_attribute(UV, Attribute::interleaved(&buffer, 2, 3).unwrap());
    (buffer, geometry)
}

fn per_instance(items: usize, divisor: u32) -> Attribute {
    attribute(&vec![1.0; items * 3], 3).per_instance(divisor).unwrap()
}

#[test]
fn an_attribute_reads_writes_and_gathers_items() {
    let mut values = attribute(&TRIANGLE, 3);
    let copy = values.clone();
    let version = values.version();
    values.set_component(2, 2, 5.0).unwrap();
    assert!(values.version() > version && values.id() != copy.id());
    assert_eq!((values.len(), values.component(2, 2).unwrap(), copy.vec3(2).unwrap()), (3, 5.0, Vec3::Y));
    assert_eq!(values.gather(&[2, 2, 1]).unwrap().to_packed(), [0.0, 1.0, 5.0, 0.0, 1.0, 5.0, 1.0, 0.0, 0.0]);
    assert_refused(values.gather(&[3]), IndexRange, "item 3");
    assert_refused(values.component(0, 3), IndexRange, "component 3");
    assert_refused(attribute(&[0.0; 2], 2).vec3(0), Mismatch, "needs 3");
    assert_refused(Attribute::from_packed(&TRIANGLE, 2), Argument, "whole items");
}

#[test]
fn a_write_through_one_handle_shows_through_all() {
    let (buffer, mut geometry) = interleaved();
    let uv = geometry.attribute(UV).unwrap();
    let sharing = uv.clone();
    let own = uv.to_planar().unwrap();
    let duplicate = buffer.duplicate();
    let version = uv.version();
    assert_eq!((buffer.len(), uv.offset(), uv.to_packed()), (2, 3, vec![3.0, 4.0, 8.0, 9.0]));
    buffer.clone().set_value(3, 30.0).unwrap();
    geometry.attribute_mut(UV).unwrap().set_component(1, 1, 90.0).unwrap();
    assert_eq!((sharing.to_packed(), buffer.value(9).unwrap()), (vec![30.0, 4.0, 8.0, 90.0], 90.0));
    assert!(geometry.attribute(POSITION).unwrap().version() > version);
    assert_eq!((own.component(0, 0).unwrap(), duplicate.value(3).unwrap()), (3.0, 3.0));
    assert!(own.interleaved_buffer().is_none() && !duplicate.shares_with(&buffer));
}

#[test]
fn a_clone_copies_each_buffer_once() {
    let (buffer, mut geometry) = interleaved();
    geometry.add_morph_target(MorphTarget::new(Attribute::interleaved(&buffer, 3, 2).unwrap())).unwrap();
    let clone = geometry.clone();
    let target = clone.morph_targets()[0].attributes.get(POSITION);
    let [position, uv, target] = [clone.attribute(POSITION), clone.attribute(UV), target]
        .map(|found| found.unwrap().interleaved_buffer().unwrap());
    assert!(position.shares_with(uv) && position.shares_with(target) && !position.shares_with(&buffer));
    buffer.set_value(0, 99.0).unwrap();
    assert_eq!(packed(&clone, POSITION)[0], 0.0);
}

#[test]
fn interleaving_needs_whole_runs_and_items_inside_them() {
    let (buffer, _) = interleaved();
    assert_refused(InterleavedBuffer::new(&TRIANGLE, 0), Argument, "stride");
    assert_refused(InterleavedBuffer::new(&TRIANGLE, 4), Argument, "whole items");
    assert_refused(Attribute::interleaved(&buffer, 0, 0), Argument, "0 components");
    assert_refused(Attribute::interleaved(&buffer, 3, 3), Argument, "do not fit");
    assert_refused(buffer.value(10), IndexRange, "item 2");
    assert_refused(buffer.per_instance(0), Argument, "divisor is 0");
    assert_refused(attribute(&TRIANGLE, 3).per_instance(0), Argument, "divisor is 0");
}

#[test]
fn removing_the_index_reads_vertices_and_targets_through_it() {
    let (_, mut geometry) = interleaved();
    geometry.set_index(vec![1_u16, 0, 1]);
    geometry.add_group(0, 3, MaterialIndex(4));
    geometry.add_morph_target(MorphTarget::new(attribute(&TRIANGLE[..6], 3))).unwrap();
    geometry.set_morph_relative(true);
    geometry.set_attribute(OFFSET, per_instance(5, 2));
    let loose = geometry.to_non_indexed().unwrap();
    assert_eq!(packed(&loose, UV), [8.0, 9.0, 3.0, 4.0, 8.0, 9.0]);
    assert_eq!(loose.morph_targets()[0].attributes.get(POSITION).unwrap().vec3(2).unwrap(), Vec3::X);
    assert!(loose.index().is_none() && loose.morph_relative() && loose.groups() == geometry.groups());
    assert!(loose.attribute(UV).unwrap().interleaved_buffer().is_none());
    assert_eq!((loose.drawn_instances().unwrap(), loose.clone().drawn_instances().unwrap()), (10, 10));
    assert_eq!(packed(&loose.to_non_indexed().unwrap(), UV), packed(&loose, UV));
}

#[test]
fn the_stream_is_read_by_slot_corner_and_run() {
    let mut cube = Cuboid::new().build().unwrap();
    assert_eq!((cube.vertex_count(), cube.stream_len(), cube.triangle_count()), (24, 36, 12));
    assert_eq!((cube.vertex_at(1).unwrap(), cube.corner_index(1, 1).unwrap()), (2, 3));
    assert_eq!(cube.corner(0, 0).unwrap(), Vec3::splat(0.5));
    let runs = [(6, 7), (30, 12), (3, usize::MAX), (99, 3)].map(|(start, count)| cube.triangle_run(start, count));
    assert_eq!(runs, [(6, 2), (30, 2), (3, 11), (36, 0)]);
    assert_refused(cube.vertex_at(36), IndexRange, "slot 36");
    assert_refused(cube.corner(12, 0), IndexRange, "triangle 12");
    cube.set_index(vec![0_u32, 1, 24]);
    assert_refused(cube.corner(0, 2), IndexRange, "indices[2] is 24");
    assert_refused(cube.to_non_indexed(), IndexRange, "indices[2] is 24");
    cube.set_index(Vec::<u32>::new());
    cube.clear_groups();
    assert!(cube.index().is_none() && cube.groups().is_empty() && cube.triangle_count() == 8);
}

#[test]
fn morph_targets_cover_every_vertex_and_agree_on_normals() {
    let mut geometry = from_positions(&TRIANGLE);
    let target = |values: &[f32], components| MorphTarget::new(attribute(values, components));
    assert_refused(geometry.add_morph_target(target(&TRIANGLE[..6], 3)), Mismatch, "2 items");
    assert_refused(geometry.add_morph_target(target(&TRIANGLE[..6], 2)), Mismatch, "2 components");
    (0..100).for_each(|_| geometry.add_morph_target(target(&TRIANGLE, 3)).unwrap());
    let with_normals = target(&TRIANGLE, 3).with(NORMAL, attribute(&TRIANGLE, 3));
    assert_refused(geometry.add_morph_target(with_normals), Mismatch, "normals or none");
    assert!(geometry.morph_targets().len() == 100 && !geometry.has_morph_normals() && !geometry.morph_relative());
}

#[test]
fn the_instance_count_is_capped_by_the_shortest_attribute() {
    assert_refused(Geometry::new().set_instance_count(Some(2)), Argument, "not instanced");
    let mut grass = Geometry::instanced();
    assert_refused(grass.drawn_instances(), Missing, "instance count");
    grass.set_instance_count(Some(7)).unwrap();
    assert_eq!(grass.drawn_instances().unwrap(), 7);
    grass.set_attribute(OFFSET, per_instance(9, 1));
    assert_eq!(grass.drawn_instances().unwrap(), 7);
    let colors = InterleavedBuffer::new(&TRIANGLE, 3).unwrap().per_instance(2).unwrap();
    grass.set_attribute(COLOR, Attribute::interleaved(&colors, 3, 0).unwrap());
    assert_eq!(grass.drawn_instances().unwrap(), 6);
    grass.set_instance_count(Some(0)).unwrap();
    assert_eq!(grass.drawn_instances().unwrap(), 0);
}

#[test]
fn a_store_lends_by_id_and_refuses_stale_and_foreign_ids() {
    let mut store = GeometryStore::new();
    let [first, second] = [3, 6].map(|values| store.add(from_positions(&TRIANGLE[..values])));
    store.get_mut(second).unwrap().add_group(0, 3, MaterialIndex(0));
    assert_eq!(store.remove(first).unwrap().vertex_count(), 1);
    let third = store.add(from_positions(&TRIANGLE));
    assert_refused(store.get(first), Missing, "removed");
    assert_refused(store.remove(first), Missing, "removed");
    assert_refused(store.get(GeometryStore::new().add(Geometry::new())), Missing, "another");
    let held: Vec<_> =
        store.iter().map(|(id, geometry)| (id, geometry.vertex_count(), geometry.groups().len())).collect();
    assert_eq!((store.len(), held), (2, vec![(second, 2, 1), (third, 3, 0)]));
}
