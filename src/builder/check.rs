//! The checks that builders share. Each names the parameter, and returns it in the type that builders compute in.

use std::f64::consts::{FRAC_PI_2, TAU};

use crate::Result;
use crate::error::ensure;
use crate::units::{Angle, Length, meters};

/// The most vertices that a builder makes. A larger request is refused before anything is allocated.
pub const MAX_VERTICES: usize = 1 << 26;

/// The longest length that a builder takes, so that sums of lengths stay finite in an `f32`.
pub const MAX_LENGTH: Length = meters(1e30);

/// A length of either sign, in metres.
pub(crate) fn finite(name: &str, length: Length) -> Result<f64> {
    ensure!(length.value().is_finite(), Argument, "{name} is {}; it must be finite", length.value());
    ensure!(
        length.abs() <= MAX_LENGTH,
        Limit,
        "{name} is {:e} m; the limit is {:e} m",
        length.value(),
        MAX_LENGTH.value()
    );
    Ok(length.value().into())
}

pub(crate) fn positive(name: &str, length: Length) -> Result<f64> {
    let value = finite(name, length)?;
    ensure!(value > 0.0, Argument, "{name} is {length}; it must be positive");
    Ok(value)
}

pub(crate) fn not_negative(name: &str, length: Length) -> Result<f64> {
    let value = finite(name, length)?;
    ensure!(value >= 0.0, Argument, "{name} is {length}; it cannot be negative");
    Ok(value)
}

pub(crate) fn at_least(name: &str, count: u32, least: u32) -> Result<u32> {
    ensure!(count >= least, Argument, "{name} is {count}; it must be at least {least}");
    Ok(count)
}

/// An angle in radians. The `f32` nearest to a whole number of quarter turns stands for exactly that.
pub(crate) fn angle(name: &str, angle: Angle) -> Result<f64> {
    ensure!(angle.value().is_finite(), Argument, "{name} is {}; it must be finite", angle.value());
    let value = f64::from(angle.value());
    let quarters = (value / FRAC_PI_2).round() * FRAC_PI_2;
    Ok(if value.abs() < 100.0 && quarters as f32 == angle.value() { quarters } else { value })
}

/// An angle above zero and at most one turn, in radians.
pub(crate) fn sweep(name: &str, sweep: Angle) -> Result<f64> {
    let value = angle(name, sweep)?;
    ensure!(value > 0.0 && value <= TAU, Argument, "{name} is {sweep}; a sweep must be positive and at most one turn");
    Ok(value)
}

/// Refuses more than [`MAX_VERTICES`]. The count is an f64 so that no product of parameters overflows.
pub(crate) fn vertex_count(count: f64) -> Result<usize> {
    ensure!(
        count <= MAX_VERTICES as f64,
        Limit,
        "the geometry would have {count} vertices; the limit is {MAX_VERTICES}"
    );
    Ok(count as usize)
}

/// The vertices of a grid of cells, for [`vertex_count`].
pub(crate) fn grid(columns: u32, rows: u32) -> f64 {
    (f64::from(columns) + 1.0) * (f64::from(rows) + 1.0)
}
