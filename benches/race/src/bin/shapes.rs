//! Text and shape filling against three.js: `cargo run --release -p meshlane-race --features io --bin shapes`.

use std::f64::consts::TAU;

use meshlane::builder::{ShapeGeometry, Text};
use meshlane::curve::{Path, Shape};
use meshlane::geometry::Geometry;
use meshlane::glam::DVec2;
use meshlane::units::meters;
use meshlane_race::{best_seconds, run_node};

/// The newest three.js ships no fonts, so both sides read this one of the oracle's.
const TYPEFACE: &str = concat!(
    env!("CARGO_MANIFEST_DIR"),
    "/../../tests/oracle/node_modules/three/examples/fonts/helvetiker_regular.typeface.json"
);

const PROSE: &str = "A mesh of 4096 quads (or twice as many triangles) fits in cache; Jumbo meshes never do. \
                     Vertex Normals, Weld & Decal are bound by memory, so every extra pass costs 15-30% of the time! ";

/// A wavy loop, rounded as a buffer holds it.
fn wavy(center: DVec2, radius: f64, corners: u32, waves: f64) -> Vec<[f64; 2]> {
    let angles = (0..corners).map(|corner| TAU * f64::from(corner) / f64::from(corners));
    let points = angles.map(|angle| center + DVec2::from_angle(angle) * radius * (1.0 + 0.1 * (angle * waves).sin()));
    points.map(|point| point.as_vec2().as_dvec2().into()).collect()
}

fn area(geometry: &Geometry) -> f64 {
    let position = geometry.attribute("position").unwrap().view();
    let corners = geometry.triangles().map(|corners| corners.map(|at| position.stream().vec3(at as usize).as_dvec3()));
    corners.map(|[a, b, c]| (b - a).cross(c - a).length() / 2.0).sum()
}

fn main() {
    let prose: Vec<_> = PROSE.chars().cycle().take(3000).collect();
    let page = prose.chunks(75).map(String::from_iter).collect::<Vec<_>>().join("\n");
    let alphabet = String::from_iter(('a'..='z').chain('A'..='Z').chain('0'..='9'));
    let holes = (0..1000).map(|at| DVec2::new(f64::from(at % 40) - 19.5, f64::from(at / 40) - 12.0));
    let contours: Vec<_> =
        [wavy(DVec2::ZERO, 30.0, 50_000, 500.0)].into_iter().chain(holes.map(|at| wavy(at, 0.4, 50, 5.0))).collect();

    let inputs = std::env::temp_dir().join(format!("meshlane-race-shapes-{}.json", std::process::id()));
    let json = serde_json::json!({ "page": page, "alphabet": alphabet, "contours": contours });
    std::fs::write(&inputs, json.to_string()).unwrap();
    let three = run_node("shapes.js", &[TYPEFACE, inputs.to_str().unwrap()]);
    std::fs::remove_file(inputs).unwrap();

    let font = meshlane::io::read_font(TYPEFACE).expect("run npm ci in tests/oracle");
    let text = Text::new().size(meters(1.0)).depth(meters(0.25));
    let mut paths = contours.into_iter().map(Path::polygon);
    let outline = Shape::new(paths.next().unwrap());
    let shape = paths.fold(outline, Shape::with_hole);
    let rows: [(&str, &dyn Fn() -> meshlane::Result<Geometry>); 3] = [
        ("A page of text, 3,000 characters", &|| text.build(&page, &font)),
        ("62 characters, none repeated", &|| text.build(&alphabet, &font)),
        ("A shape of 100,000 corners with 1,000 holes", &|| ShapeGeometry::new().build(&shape)),
    ];

    println!("| Work | Triangles | meshlane | three.js | Ratio |\n| --- | ---: | ---: | ---: | ---: |");
    for (row, (name, build)) in rows.into_iter().enumerate() {
        let ours = build().unwrap();
        let theirs = |key: &str| three[row][key].as_f64().unwrap();
        let triangles = ours.triangle_count();
        let area = area(&ours);
        assert!((area / theirs("area") - 1.0).abs() < 1e-4, "{name}: an area of {area}, against {}", theirs("area"));
        // three.js keeps corners that lie in a line.
        let share = triangles as f64 / theirs("triangles");
        assert!((0.98..1.02).contains(&share), "{name}: {triangles} triangles, against {}", theirs("triangles"));
        let [ours, theirs] = [best_seconds(3, build), theirs("seconds")].map(|seconds| seconds * 1e3);
        println!("| {name} | {triangles} | {ours:.1} ms | {theirs:.1} ms | {:.1}x |", theirs / ours);
    }
}
