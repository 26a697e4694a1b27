//! How time grows in the cases that tempt a method to compare everything with everything.

use meshlane::builder::{Cylinder, Sphere};
use meshlane::geometry::{Geometry, GeometryWeldOptions, POSITION};
use meshlane::scene::{Node, Scene};
use meshlane::units::meters;
use meshlane::{Context, Result};
use meshlane_race::best_seconds;

use crate::meshes::Random;
use crate::turns::in_turns;

fn sphere(triangles: u32) -> Result<Geometry> {
    let rows = (f64::from(triangles) / 4.0).sqrt() as u32;
    Sphere::new().radius(meters(0.01)).width_segments(2 * rows).height_segments(rows).build()
}

fn cone(triangles: u32) -> Result<Geometry> {
    Cylinder::new().radius_top(meters(0.0)).radial_segments(triangles / 2).build()
}

fn lost(triangles: u32) -> Result<Geometry> {
    let mut scan = sphere(triangles)?;
    if let Some(positions) = scan.attribute_mut(POSITION) {
        positions.planes_mut::<f32, 3>()?.into_iter().for_each(|plane| plane.fill(f32::NAN));
    }
    Ok(scan)
}

/// Seconds to remove the children of one node.
fn removal(siblings: u32, is_shuffled: bool) -> Result<f64> {
    let mut scene = Scene::new();
    let parent = scene.add(Node::new(""));
    let mut children = (0..siblings).map(|_| scene.add_child(parent, Node::new(""))).collect::<Result<Vec<_>>>()?;
    if is_shuffled {
        Random(1).shuffle(&mut children);
    }
    let runs = (0..9).map(|_| {
        let mut scene = scene.clone();
        best_seconds(1, || children.iter().for_each(|&child| drop(scene.remove(child).unwrap())))
    });
    Ok(runs.fold(f64::INFINITY, f64::min))
}

pub fn print() -> Result<()> {
    println!("\nMilliseconds for 40,000 and 400,000 triangles or nodes:\n");
    println!("| Work | Small | Ten times as large | Growth |\n| --- |{}", " ---: |".repeat(3));
    let row = |name: &str, [small, large]: [f64; 2]| {
        println!("| {name} | {:.2} | {:.2} | {:.1}x |", small * 1e3, large * 1e3, large / small);
    };
    type Build = fn(u32) -> Result<Geometry>;
    let loose = |triangles| sphere(triangles)?.to_non_indexed();
    let cases: [(&str, Build); 4] = [
        ("a 1 cm sphere with normals and uv", sphere),
        ("the same, loose", loose),
        ("a cone", cone),
        ("NaN positions", lost),
    ];
    let options = GeometryWeldOptions::default().distance(meters(0.001));
    for (name, build) in cases {
        let [mut small, mut large] = [build(40_000)?, build(400_000)?].map(|mesh| {
            let mut context = Context::new().single_threaded();
            move || drop(mesh.weld(&mut context, &options).unwrap())
        });
        row(&format!("weld at 1 mm, {name}"), in_turns([&mut small, &mut large]));
    }
    for (order, is_shuffled) in [("first to last", false), ("at random", true)] {
        row(
            &format!("removing a node's children, {order}"),
            [removal(40_000, is_shuffled)?, removal(400_000, is_shuffled)?],
        );
    }
    Ok(())
}
