//! Functions for [`Parametric`](super::Parametric): the surfaces of three.js's `ParametricFunctions`.

use std::f64::consts::{PI, TAU};

use glam::{DVec3, dvec2, dvec3};
use libm::sincos;

/// A Klein bottle, 16 m long on the z axis. v runs along it and u around it.
pub fn klein(u: f64, v: f64) -> DVec3 {
    let (sin, cos) = sincos(v * TAU);
    let (around_sin, around_cos) = sincos(u * TAU);
    let spine = dvec3(3.0 * cos * (1.0 + sin), 0.0, -8.0 * sin);
    let radius = 2.0 - cos;
    let sideways = if v < 0.5 { dvec3(cos, 0.0, -sin) } else { DVec3::NEG_X };
    spine + (sideways * around_cos - DVec3::Y * around_sin) * radius
}

/// The unit square in the xz plane.
pub fn plane(u: f64, v: f64) -> DVec3 {
    dvec3(u, 0.0, v)
}

/// A Möbius strip, 1 m wide and 2 m from the z axis. u runs across it and v along it.
pub fn mobius(u: f64, v: f64) -> DVec3 {
    twisted_ring(2.0, u - 0.5, 0.0, v)
}

/// A Möbius strip with thickness, 2.25 m from the z axis. u runs along it and v around it.
pub fn mobius3d(u: f64, v: f64) -> DVec3 {
    let (sin, cos) = sincos(v * TAU);
    twisted_ring(2.25, 0.125 * cos, 0.65 * sin, u)
}

/// A point of a section that makes half a twist while it goes once around the z axis.
fn twisted_ring(radius: f64, outward: f64, up: f64, along: f64) -> DVec3 {
    let (sin, cos) = sincos(along * TAU);
    let (twist_sin, twist_cos) = sincos(along * PI);
    let section = dvec2(twist_cos, twist_sin).rotate(dvec2(outward, up));
    (dvec2(cos, sin) * (radius + section.x)).extend(section.y)
}
