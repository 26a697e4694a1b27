//! Chunk generation against geogen-raub: `make race-planet`.

use meshlane::Context;
use meshlane::geometry::POSITION;
use meshlane::glam::Vec3;
use meshlane::planet::{FixedCamera, Heightmap, Planet, PlanetOptions};
use meshlane::units::meters;
use meshlane_race::{best_seconds, run_node};

/// A planet split all the way down. The cap, never reached, makes it build every level on the way, as geogen does.
fn build(options: &PlanetOptions) -> Planet {
    let options = options.clone().max_builds_per_update(Some(u32::MAX));
    let mut host = FixedCamera::default();
    let mut planet = Planet::new(&Context::new(), options, &mut host).unwrap();
    planet.update(&mut host).unwrap();
    planet
}

fn main() {
    let heightmap = Heightmap::new(257, Vec::from_iter((0..257 * 257 * 4).map(|at| (at * 37 % 251) as u8)));
    println!("| Resolution | Chunks | meshlane | geogen | Ratio |\n| ---: | ---: | ---: | ---: | ---: |");
    for (resolution, levels) in [(16, 4), (64, 2)] {
        let geogen = run_node("planet.js", &[&resolution.to_string(), &levels.to_string()]);
        let theirs = |key: &str| geogen[key].as_f64().unwrap();
        let options = PlanetOptions::new()
            .resolution(resolution)
            // As geogen does, it points normals away from the centre and keeps every chunk.
            .terrain_normals(false)
            .max_hidden_bytes(usize::MAX)
            .thresholds(vec![meters(1e6); levels])
            .heightmaps(std::array::from_fn(|_| heightmap.clone()));

        let planet = build(&options);
        let positions = planet.chunks().flat_map(|chunk| chunk.geometry.attribute(POSITION).unwrap().to_packed());
        let reach: f64 = Vec::from_iter(positions).chunks(3).map(|xyz| Vec3::from_slice(xyz).as_dvec3().length()).sum();
        let chunks = planet.chunks().count();
        assert_eq!(chunks as f64, theirs("chunks"));
        // Along the cube's edges the two read different texels.
        assert!((reach / theirs("reach") - 1.0).abs() < 1e-4, "radii add up to {reach}, against {}", theirs("reach"));

        let [ours, theirs] = [best_seconds(3, || build(&options)), theirs("seconds")].map(|seconds| seconds * 1e3);
        println!("| {resolution} | {chunks} | {ours:.1} ms | {theirs:.1} ms | {:.1}x |", theirs / ours);
    }
}
