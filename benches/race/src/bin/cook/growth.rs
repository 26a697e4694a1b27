//! How the time of a weld by distance grows, where many vertices are within reach of each other.

use meshlane::builder::{Cylinder, Sphere};
use meshlane::geometry::{Geometry, POSITION, WeldOptions};
use meshlane::units::meters;
use meshlane::{Context, Result};

use crate::timing::in_turns;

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

pub fn print() -> Result<()> {
    println!(
        "\nMilliseconds to weld at 1 mm:\n\n| Mesh | 40,000 triangles | 400,000 | Growth |\n| --- |{}",
        " ---: |".repeat(3)
    );
    let loose = |triangles| sphere(triangles)?.to_non_indexed();
    let cases: [(&str, fn(u32) -> Result<Geometry>); 4] =
        [("a 1 cm sphere", sphere), ("the same, loose", loose), ("a cone", cone), ("NaN positions", lost)];
    let (context, options) = (&mut Context::new().single_threaded(), WeldOptions::default().distance(meters(0.001)));
    for (name, build) in cases {
        let [small, large] = [build(40_000)?, build(400_000)?]
            .map(|mesh| in_turns([&mut || drop(mesh.weld(context, &options).unwrap())])[0] * 1e3);
        println!("| {name} | {small:.1} | {large:.1} | {:.1}x |", large / small);
    }
    Ok(())
}
