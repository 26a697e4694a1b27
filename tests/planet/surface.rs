//! The vertices of chunks, beyond what geogen has.

use std::collections::HashMap;

use meshlane::buffer::IndexSlice;
use meshlane::geometry::{NORMAL, POSITION, UV};
use meshlane::glam::{DVec3, dvec3};
use meshlane::planet::*;
use meshlane::units::meters;
use meshlane::{Context, Tier};

use crate::support::*;

#[test]
fn the_index_widens_past_a_resolution_of_253() {
    for (resolution, is_narrow) in [(253, true), (254, false)] {
        let (planet, _) = hosted(PlanetOptions::new().resolution(resolution));
        assert_eq!(planet.index().len() as u32, 6 * resolution * (resolution + 4));
        assert_eq!(matches!(planet.index().as_slice(), IndexSlice::U16(_)), is_narrow);
        planet.chunks().for_each(|chunk| chunk.geometry.validate().unwrap());
    }
}

#[test]
fn by_default_normals_follow_the_faces_and_agree_across_seams() {
    let options = split(2).resolution(16).heightmaps(Heightmap::noise(65, 1).unwrap());
    let mut seen = HashMap::new();
    let mut off_faces = 0.0;
    let mut radial_off_faces = 0.0;
    for chunk in seen_from(DVec3::ZERO, options).visible_chunks() {
        let positions = vectors(chunk, POSITION);
        let normals = vectors(chunk, NORMAL);
        for triangle in chunk.geometry.triangles().take(512) {
            let [a, b, c] = triangle.map(|vertex| positions[vertex as usize]);
            let face = (b - a).cross(c - a).normalize();
            off_faces += face.distance(triangle.iter().map(|&vertex| normals[vertex as usize] / 3.0).sum());
            radial_off_faces += face.distance((a + b + c).normalize());
        }
        for (position, normal) in positions.iter().zip(normals).take(17 * 17) {
            let first = *seen.entry((*position + 0.0).to_array().map(f32::to_bits)).or_insert(normal);
            // At a corner of the cube each side has other neighbours.
            let is_corner = position.abs().min_element() == position.abs().max_element();
            assert!(normal.is_normalized() && (is_corner || first.distance(normal) < 1e-4), "{:?}", chunk.id);
        }
    }
    assert!(off_faces < radial_off_faces / 2.0, "{off_faces} against {radial_off_faces}");
}

#[test]
fn relative_positions_are_exact_on_a_planet_the_size_of_earth() {
    let radius = 6_371_000.0;
    let thresholds = Vec::from_iter((0..20).map(|level| meters(4e6 / (1 << level) as f32)));
    let options = PlanetOptions::new().radius(meters(radius as f32)).resolution(4).thresholds(thresholds);
    let worst_error = |relative| {
        let camera = dvec3(0.3, 0.5, 0.8).normalize() * radius;
        let planet = seen_from(camera, options.clone().relative_positions(relative));
        let deepest = planet.visible_chunks().filter(|chunk| chunk.id.level == 20);
        let errors = deepest.flat_map(|chunk| {
            vectors(chunk, POSITION).into_iter().take(25).zip(0..).map(|(position, at)| {
                let steps = [chunk.id.column * 4 + at % 5, chunk.id.row * 4 + at / 5];
                let [u, v] = steps.map(|step| f64::from(step) / f64::from(2 << 20) - 1.0);
                (chunk.origin + position.as_dvec3()).distance(dvec3(-v, u, 1.0).normalize() * radius)
            })
        });
        errors.reduce(f64::max).unwrap()
    };
    assert!(worst_error(true) < 1e-5 && worst_error(false) > 0.1, "{} m", worst_error(true));
}

#[test]
fn relative_positions_give_the_same_surface_and_skirts() {
    let options = split(1).resolution(3).heightmaps(rough());
    let [whole, relative] = [false, true].map(|on| seen_from(DVec3::ZERO, options.clone().relative_positions(on)));
    for (whole, relative) in whole.chunks().zip(relative.chunks()) {
        for (position, offset) in vectors(whole, POSITION).into_iter().zip(vectors(relative, POSITION)) {
            assert!(position.as_dvec3().distance(relative.origin + offset.as_dvec3()) < 3e-4);
        }
    }
}

#[test]
fn every_tier_gives_the_same_bits() {
    let bits = |tier| {
        let options = split(0).resolution(7).heightmaps(rough()).terrain_normals(true).relative_positions(true);
        let planet = Planet::new(&Context::new().with_max_tier(tier), options, &mut FixedCamera::default()).unwrap();
        let values = planet.chunks().flat_map(|chunk| [POSITION, NORMAL, UV].map(|name| packed(chunk, name)).concat());
        Vec::from_iter(values.map(f32::to_bits))
    };
    for tier in [Tier::Baseline, Tier::Avx2, Tier::Avx512] {
        assert!(bits(tier) == bits(Tier::Scalar), "{tier:?}");
    }
}
