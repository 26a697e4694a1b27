//! Builders, edges and the hull against three.js: `make race-solids`.

use meshlane::Context;
use meshlane::builder::{ConvexHull, Sphere, TorusKnot};
use meshlane::geometry::{EdgeOptions, Geometry, POSITION};
use meshlane::glam::Vec3;
use meshlane::units::{degrees, meters};
use meshlane_race::{best_seconds, run_node};

const POINTS: usize = 1_000_000;

/// Seeded points in the cube from -1 to 1.
fn scattered() -> impl Iterator<Item = Vec3> {
    let mut state = 1_u64;
    let mut next = move || {
        state = state.wrapping_mul(6364136223846793005).wrapping_add(1442695040888963407);
        (state >> 40) as f32 / (1 << 23) as f32 - 1.0
    };
    std::iter::repeat_with(move || Vec3::new(next(), next(), next()))
}

/// The number of triangles and segments, and their total area and length.
fn measure(geometry: &Geometry) -> (f64, f64) {
    let position = geometry.attribute(POSITION).unwrap().view();
    let point = |vertex: u32| position.stream().vec3(vertex as usize).as_dvec3();
    let areas =
        geometry.triangles().map(|corners| corners.map(point)).map(|[a, b, c]| (b - a).cross(c - a).length() / 2.0);
    let lengths = geometry.segments().map(|[from, to]| point(from).distance(point(to)));
    ((geometry.triangle_count() + geometry.segment_count()) as f64, areas.chain(lengths).sum())
}

fn main() {
    let cube: Vec<_> = scattered().take(POINTS).collect();
    let ball: Vec<_> = scattered().filter(|point| point.length() < 1.0).take(POINTS).collect();
    let file = std::env::temp_dir().join(format!("meshlane-race-solids-{}.f32", std::process::id()));
    let numbers = cube.iter().chain(&ball).flat_map(Vec3::to_array);
    std::fs::write(&file, numbers.flat_map(f32::to_ne_bytes).collect::<Vec<_>>()).unwrap();
    let three = run_node("solids.js", &[file.to_str().unwrap()]);
    std::fs::remove_file(file).unwrap();

    let knot = TorusKnot::new().radius(meters(100.0)).tube(meters(20.0)).tubular_segments(5000).radial_segments(100);
    let surface = knot.build().unwrap();
    let options = EdgeOptions::default().threshold(degrees(2.0));
    let rows: [(&str, &dyn Fn() -> meshlane::Result<Geometry>); 5] = [
        ("A sphere of a million triangles", &|| Sphere::new().width_segments(1000).height_segments(501).build()),
        ("A torus knot of a million triangles", &|| knot.build()),
        ("The edges of that knot", &|| surface.edges(&mut Context::new().single_threaded(), &options)),
        ("The hull of a million points in a cube", &|| ConvexHull::new(&cube)?.to_geometry()),
        ("The hull of a million points in a ball", &|| ConvexHull::new(&ball)?.to_geometry()),
    ];

    println!("| Work | Primitives | meshlane | three.js | Ratio |\n| --- | ---: | ---: | ---: | ---: |");
    for (row, (name, build)) in rows.into_iter().enumerate() {
        let (count, size) = measure(&build().unwrap());
        let theirs = |key: &str| three[row][key].as_f64().unwrap();
        for (ours, key) in [(count, "count"), (size, "size")] {
            assert!((ours / theirs(key) - 1.0).abs() < 1e-4, "{name}: a {key} of {ours}, against {}", theirs(key));
        }
        let [ours, theirs] = [best_seconds(5, build), theirs("seconds")].map(|seconds| seconds * 1e3);
        println!("| {name} | {count} | {ours:.1} ms | {theirs:.1} ms | {:.1}x |", theirs / ours);
    }
}
