//! Ordering and simplifying.

use std::collections::{HashMap, HashSet, VecDeque};

use meshlane::buffer::Stream;
use meshlane::builder::{Cuboid, Plane, Sphere, TorusKnot};
use meshlane::geometry::*;
use meshlane::glam::Vec3;
use meshlane::kernel::{Mesh, UNUSED};
use meshlane::optimize::{OrderOptions, SimplifyOptions, order_triangles, order_vertices, simplify};
use meshlane::{Context, ErrorKind};

use crate::support::{attribute, from_positions, packed, scattered};

/// Misses for each triangle in a first-in first-out cache of 16 vertices.
fn misses(geometry: &Geometry) -> f64 {
    let mut cache = VecDeque::from([UNUSED; 16]);
    let missed = geometry.triangles().flatten().filter(|&vertex| {
        let is_miss = !cache.contains(&vertex);
        if is_miss {
            cache.pop_front();
            cache.push_back(vertex);
        }
        is_miss
    });
    missed.count() as f64 / geometry.triangle_count() as f64
}

/// Every attribute of a vertex, and of its morph targets.
fn record(geometry: &Geometry, vertex: u32) -> Vec<u32> {
    let in_targets = geometry.morph_targets().iter().flat_map(|target| target.attributes.iter());
    let attributes = geometry.attributes().iter().chain(in_targets).map(|entry| entry.1);
    let values = attributes.flat_map(|values| (0..values.components()).map(|at| values.component(vertex as usize, at)));
    values.map(|value| value.unwrap().to_bits()).collect()
}

fn in_group(geometry: &Geometry, group: &Group) -> impl Iterator<Item = [u32; 3]> {
    geometry.triangles().skip(group.start / 3).take(group.count / 3)
}

fn point(geometry: &Geometry, vertex: u32) -> Vec3 {
    geometry.attribute(POSITION).unwrap().vec3(vertex as usize).unwrap()
}

/// Edges that no other triangle has the other way round, by position.
fn open_edges(geometry: &Geometry) -> usize {
    let mut balance = HashMap::new();
    for triangle in geometry.triangles() {
        let [a, b, c] = triangle.map(|vertex| (point(geometry, vertex) * 1e4).round().as_ivec3().to_array());
        for (from, to) in [(a, b), (b, c), (c, a)].into_iter().filter(|edge| edge.0 != edge.1) {
            *balance.entry((from.min(to), from.max(to))).or_insert(0) += if from < to { 1 } else { -1 };
        }
    }
    balance.values().filter(|&&sum| sum != 0).count()
}

fn simplified(geometry: &Geometry, options: SimplifyOptions<'_>) -> Geometry {
    geometry.simplify(&mut Context::new(), &options).unwrap().result
}

fn sheet() -> Geometry {
    Plane::new().width_segments(32).height_segments(32).build().unwrap()
}

#[test]
fn ordering_keeps_each_groups_triangles_and_reuses_the_cache() {
    let mut knot = TorusKnot::new().tubular_segments(100).radial_segments(12).build().unwrap();
    let mut triangles: Vec<_> = knot.triangles().zip(scattered(2400, 1)).collect();
    triangles.chunks_mut(1200).for_each(|half| half.sort_by(|a, b| a.1.x.total_cmp(&b.1.x)));
    knot.set_index(triangles.into_iter().flat_map(|entry| entry.0).collect::<Vec<_>>());
    knot.add_group(3600, usize::MAX, MaterialIndex(7));
    knot.add_group(0, 3600, MaterialIndex(2));
    knot.add_morph_target(MorphTarget::new(knot.attribute(NORMAL).unwrap().clone())).unwrap();
    assert!(misses(&knot) > 2.5);

    for (for_compression, bound) in [(false, 0.75), (true, 1.05)] {
        let ordered = knot.to_ordered(&OrderOptions::default().for_compression(for_compression)).unwrap();
        assert!(misses(&ordered) < bound, "{}", misses(&ordered));
        let contents = |geometry: &Geometry| -> Vec<_> {
            let of = |group| in_group(geometry, group).map(|triangle| triangle.map(|vertex| record(geometry, vertex)));
            geometry.groups().iter().map(|group| (group.material, of(group).collect::<HashSet<_>>())).collect()
        };
        assert!(contents(&ordered) == contents(&knot));
        let mut next = 0;
        for vertex in ordered.triangles().flatten() {
            assert!(vertex <= next, "vertices are numbered by first use");
            next = next.max(vertex + 1);
        }
        assert_eq!(next as usize, ordered.vertex_count());
    }
}

#[test]
fn a_huge_fan_is_ordered_and_refused_by_the_simplifier_without_delay() {
    let spokes = 100_000;
    let positions: Vec<_> = scattered(spokes + 2, 2).iter().flat_map(Vec3::to_array).collect();
    let index: Vec<_> = (1..=spokes as u32).flat_map(|spoke| [0, spoke, spoke + 1]).collect();
    let mesh = Mesh::new(Stream::packed(&positions, 3).unwrap()).with_indices(&index[..]);
    assert_eq!(order_triangles(&mesh, &OrderOptions::default()).unwrap().len(), index.len());
    let refusal = simplify(&mut Context::new(), &mesh, &SimplifyOptions::default()).unwrap_err();
    assert_eq!(refusal.kind(), ErrorKind::Limit);
}

#[test]
fn vertices_are_numbered_by_first_use() {
    let positions = [0.0_f32; 15];
    let mesh = Mesh::new(Stream::packed(&positions, 3).unwrap()).with_indices(&[4_u16, 2, 0, 0, 2, 3][..]);
    let mut remap = [0; 5];
    assert_eq!(order_vertices(&mesh, &mut remap), Ok(4));
    assert_eq!(remap, [2, UNUSED, 1, 3, 0]);
    assert_eq!(order_vertices(&mesh, &mut [0; 4]).unwrap_err().kind(), ErrorKind::Capacity);
}

#[test]
fn simplifying_keeps_seams_closed_and_groups_where_they_were() {
    let mut ball = Sphere::new().width_segments(48).height_segments(24).build().unwrap();
    let rounded: Vec<_> = packed(&ball, POSITION).iter().map(|value| (value * 1e5).round() / 1e5).collect();
    ball.set_attribute(POSITION, attribute(&rounded, 3));
    let half = ball.stream_len() / 2;
    ball.add_group(0, half, MaterialIndex(0));
    ball.add_group(half, half, MaterialIndex(1));
    let records: HashSet<_> = (0..ball.vertex_count() as u32).map(|vertex| record(&ball, vertex)).collect();

    for source in [ball.to_non_indexed().unwrap(), ball] {
        let small = simplified(&source, SimplifyOptions::default().ratio(0.2));
        let share = small.triangle_count() as f64 / source.triangle_count() as f64;
        assert!(share > 0.18 && share <= 0.2, "{share}");
        assert_eq!(open_edges(&small), 0);
        assert!((0..small.vertex_count() as u32).all(|vertex| records.contains(&record(&small, vertex))));
        for (group, side) in small.groups().iter().zip([1.0, -1.0]) {
            assert!(group.count > 300 && in_group(&small, group).flatten().all(|at| point(&small, at).y * side >= 0.0));
        }
        let uvs = packed(&small, UV);
        let spread = |[a, b, c]: [f32; 3]| a.max(b).max(c) - a.min(b).min(c);
        assert!(small.triangles().all(|triangle| spread(triangle.map(|at| uvs[2 * at as usize])) < 0.5));
    }
}

#[test]
fn an_error_limit_stops_it_sooner_than_the_ratio() {
    let ball = Sphere::new().width_segments(48).height_segments(24).build().unwrap();
    let counts = [0.005, 0.02, 0.08].map(|limit| {
        let made =
            ball.simplify(&mut Context::new(), &SimplifyOptions::default().ratio(0.01).max_error(limit)).unwrap();
        assert!(made.error <= limit && !made.forced);
        let middle = |triangle: [u32; 3]| triangle.map(|at| point(&made.result, at)).iter().sum::<Vec3>() / 3.0;
        assert!(made.result.triangles().all(|triangle| 1.0 - middle(triangle).length() < 4.0 * limit));
        made.result.triangle_count()
    });
    assert!(counts[0] > counts[1] && counts[1] > counts[2] && counts[2] > 22, "{counts:?}");
}

#[test]
fn a_flat_mesh_keeps_triangles_where_it_bends_or_morphs() {
    let options = SimplifyOptions::default();
    let positions = packed(&sheet(), POSITION);
    let xs = || positions.iter().step_by(3);
    let near_the_middle = |geometry: &Geometry| packed(geometry, POSITION).iter().step_by(3).any(|x| x.abs() < 0.1);
    assert!(simplified(&sheet(), options).triangle_count() <= 4);

    let mut skinned = sheet();
    let weights = xs().map(|x| (x * 8.0 + 0.5).clamp(0.0, 1.0)).flat_map(|weight| [weight, 1.0 - weight, 0.0, 0.0]);
    skinned.set_attribute(SKIN_WEIGHT, attribute(&weights.collect::<Vec<_>>(), 4));
    skinned.set_attribute(SKIN_INDEX, attribute(&xs().flat_map(|_| [3.0, 4.0, 0.0, 0.0]).collect::<Vec<_>>(), 4));
    let mut morphed = sheet();
    let ridge: Vec<_> = xs().flat_map(|x| [0.0, 0.0, (0.2 - 3.2 * x.abs()).max(0.0)]).collect();
    morphed.add_morph_target(MorphTarget::new(attribute(&ridge, 3))).unwrap();
    morphed.set_morph_relative(true);
    for geometry in [skinned, morphed] {
        let small = simplified(&geometry, options.ratio(0.01));
        assert!(small.triangle_count() <= 20 && near_the_middle(&small));
        assert_eq!(small.attributes().iter().len(), geometry.attributes().iter().len());
        assert_eq!(small.morph_targets().len(), geometry.morph_targets().len());
    }
}

#[test]
fn seams_and_a_locked_border_give_way_only_to_force() {
    let few = SimplifyOptions::default().ratio(0.01).lock_border(true);
    assert_eq!(open_edges(&simplified(&sheet(), few)), 128);
    let cube = Cuboid::new().build().unwrap();
    assert_eq!(simplified(&cube, few.ratio(0.5)).triangle_count(), 12);
    for (geometry, ratio, most) in [(sheet(), 0.01, 20), (cube, 0.5, 6)] {
        let made = geometry.simplify(&mut Context::new(), &few.ratio(ratio).force(true)).unwrap();
        assert!(made.forced && (1..=most).contains(&made.result.triangle_count()));
        assert!(made.result.groups().iter().all(|group| group.start + group.count <= made.result.stream_len()));
    }
}

#[test]
fn flat_shading_does_not_stop_it() {
    let mut ball = Sphere::new().width_segments(32).height_segments(16).build().unwrap();
    ball.remove_attribute(UV);
    let faceted = ball.to_flat_normals(&mut Context::new()).unwrap();
    assert!(simplified(&faceted, SimplifyOptions::default().ratio(0.5)).triangle_count() <= 480);
}

#[test]
fn bad_input_is_named() {
    let refusal =
        |geometry: &Geometry, options| geometry.simplify(&mut Context::new(), &options).unwrap_err().to_string();
    let options = SimplifyOptions::default();
    for ratio in [0.0, -1.0, 1.5, f32::NAN] {
        assert!(refusal(&sheet(), options.ratio(ratio)).contains("ratio"));
    }
    assert!(refusal(&sheet(), options.max_error(f32::NAN)).contains("max_error"));
    assert!(
        refusal(&from_positions(&[0.0, 0.0, 0.0, 1.0, f32::NAN, 0.0, 0.0, 1.0, 0.0]), options).contains("vertex 1")
    );
    let mut lines = sheet();
    lines.set_primitive(Primitive::Lines);
    assert!(refusal(&lines, options).contains("needs triangles"));
    assert_eq!(simplified(&from_positions(&[]), options).vertex_count(), 0);
}
