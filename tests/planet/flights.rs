//! What holds after every update, wherever the camera goes.

use std::collections::{BTreeSet, HashMap};

use meshlane::geometry::POSITION;
use meshlane::glam::{DVec3, dvec3};
use meshlane::planet::*;
use meshlane::units::meters;
use meshlane::{Context, ErrorKind};
use proptest::prelude::*;
use proptest::test_runner::RngSeed;

use crate::support::*;

/// The share of the six sides that the chunks cover, once it is checked that none lies in another.
fn coverage(visible: &[ChunkId]) -> f64 {
    let squares = BTreeSet::from_iter(visible.iter().map(|id| (id.side, id.level, id.column, id.row)));
    for id in visible {
        let is_shown = |up| squares.contains(&(id.side, id.level - up, id.column >> up, id.row >> up));
        assert!(!(1..=id.level).any(is_shown), "{id:?} is shown with an ancestor");
    }
    visible.iter().map(|id| 0.25_f64.powi(id.level as i32)).sum::<f64>() / 6.0
}

/// Vertices in one direction have the same bits, whatever their side and level. Returns how many two sides share.
fn points_shared_by_sides(planet: &Planet) -> usize {
    let mut points = HashMap::new();
    let mut shared = 0;
    for chunk in planet.visible_chunks() {
        for position in &vectors(chunk, POSITION)[..9] {
            let on_cube = (*position / position.abs().max_element() * 1024.0).round().as_ivec3();
            let (first, side) = *points.entry(on_cube).or_insert((*position, chunk.id.side));
            assert_eq!(first, *position, "{:?}", chunk.id);
            shared += usize::from(side != chunk.id.side);
        }
    }
    shared
}

fn cameras() -> impl Strategy<Value = Vec<DVec3>> {
    let camera = (prop::array::uniform3(-1.0..1.0), 0.0..1.0_f64);
    let camera = camera.prop_map(|(towards, far)| DVec3::from(towards).normalize() * (450.0 + far.powi(3) * 2500.0));
    prop::collection::vec(camera, 10)
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 24, failure_persistence: None, rng_seed: RngSeed::Fixed(6), ..Default::default() })]

    #[test]
    fn visible_chunks_never_overlap_cover_the_sphere_and_meet(
        cameras in cameras(),
        thresholds in prop::collection::vec(50.0..900.0_f32, 1..5),
        culling in prop::bool::weighted(0.3),
        cap in prop::option::of(1..40_u32),
        release in prop::option::of(1..4_u32),
    ) {
        let options = PlanetOptions::new().resolution(2).heightmaps(rough()).culling(culling);
        let options = options.thresholds(thresholds.into_iter().map(meters).collect());
        let (mut planet, mut host) = hosted(options.max_builds_per_update(cap).release_after_updates(release));
        for camera in cameras {
            host.camera = camera;
            let report = planet.update(&mut host).unwrap();
            let visible = host.visible();
            prop_assert!(report.visible == visible.len() && report.built <= cap.unwrap_or(u32::MAX) as usize);
            prop_assert_eq!(BTreeSet::from_iter(planet.visible_chunks().map(|chunk| chunk.id)), visible.iter().copied().collect());
            prop_assert_eq!(planet.chunks().count(), host.chunks.len());
            prop_assert!(coverage(&visible) == 1.0 || culling);
        }
        prop_assert!(points_shared_by_sides(&planet) >= 12);
    }
}

#[test]
fn a_jump_leaves_nothing_stale() {
    let options = PlanetOptions::new().resolution(1).culling(true);
    let (mut planet, mut host) = hosted(options.clone());
    for camera in [dvec3(0.0, 0.0, 520.0), dvec3(0.0, 0.0, -9000.0), dvec3(30.0, 0.0, -520.0)] {
        host.camera = camera;
        planet.update(&mut host).unwrap();
        let fresh = BTreeSet::from_iter(seen_from(camera, options.clone()).visible_chunks().map(|chunk| chunk.id));
        assert_eq!(host.visible(), Vec::from_iter(fresh));
    }
}

#[test]
fn a_cap_of_one_reaches_the_same_view_nearest_first() {
    let camera = dvec3(40.0, 30.0, 600.0);
    let options = PlanetOptions::new().resolution(1);
    let (mut planet, mut host) = hosted(options.clone().max_builds_per_update(Some(1)).release_after_updates(Some(1)));
    host.camera = camera;
    planet.update(&mut host).unwrap();
    assert!(host.chunks.keys().any(|id| id.side == 4 && id.level == 1));
    assert!((0..1000).any(|_| !planet.update(&mut host).unwrap().pending));
    let whole = BTreeSet::from_iter(seen_from(camera, options).visible_chunks().map(|chunk| chunk.id));
    assert_eq!(host.visible(), Vec::from_iter(whole));
}

#[test]
fn a_bad_position_or_an_endless_view_changes_nothing() {
    let (mut planet, mut host) = hosted(split(28).resolution(253));
    let error = planet.update(&mut host).unwrap_err();
    assert!(error.kind() == ErrorKind::Limit && error.to_string().contains("visible chunks"), "{error}");
    host.turn = f64::NAN;
    assert!(planet.update(&mut host).unwrap_err().to_string().contains("the position of"));
    host.camera.x = f64::NAN;
    assert!(planet.update(&mut host).unwrap_err().to_string().contains("camera"));
    assert_eq!((host.chunks.len(), host.visible().len()), (6, 6));
}

#[test]
fn bad_options_are_named() {
    let with_map = |map: Heightmap| PlanetOptions::new().heightmaps(std::array::from_fn(|_| map.clone()));
    for (options, words) in [
        (PlanetOptions::new().resolution(0), "resolution is 0"),
        (PlanetOptions::new().resolution(u32::MAX), "the limit is 1024"),
        (PlanetOptions::new().radius(meters(f32::NAN)), "radius is NaN"),
        (PlanetOptions::new().radius(meters(0.0)), "must be positive"),
        (PlanetOptions::new().height(meters(f32::INFINITY)), "height is inf"),
        (PlanetOptions::new().thresholds(vec![meters(1.0), meters(f32::NAN)]), "thresholds[1] is NaN"),
        (split(29), "the limit is 28"),
        (PlanetOptions::new().max_builds_per_update(Some(0)), "max_builds_per_update is 0"),
        (with_map(Heightmap::new(2, [0_u8; 12])), "heightmaps[0]: there are 12 values"),
        (with_map(Heightmap::new(0, [0_u8])), "resolution is 0"),
        (with_map(Heightmap::new(1, [0_u16]).at(usize::MAX)), "there are 1 values"),
        (with_map(Heightmap::new(1, [0_u8]).step(0)), "step is 0"),
        (with_map(Heightmap::new(1, [f32::NAN])), "texel 0 is NaN"),
    ] {
        let error = Planet::new(&Context::new(), options, &mut FixedCamera::default()).unwrap_err();
        assert!(error.to_string().contains(words), "{error}");
    }
}
