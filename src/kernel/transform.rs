//! Affine transforms of points, normals and tangents.

use glam::{DMat3, Mat3, Mat4};

use super::access::{Sink, Source};
use crate::buffer::{Stream, StreamMut};
use crate::error::ensure;
use crate::simd::{Lanes, Xyz, with_lanes};
use crate::{Context, Result};

/// Writes each point moved by an affine `matrix`.
pub fn transform_points(context: &mut Context, matrix: &Mat4, points: Stream<'_>, output: StreamMut<'_>) -> Result<()> {
    check_affine(&matrix.as_dmat4(), "matrix")?;
    let (source, sink) = (Source::new(points, "input", points.len())?, Sink::new(output, "output", points.len())?);
    with_lanes!(context.tier(), L => move_points::<L>(matrix, source, sink));
    Ok(())
}

/// Writes each normal turned as the surface is by an affine `matrix`, and made unit length.
///
/// A matrix that flattens a dimension is refused.
pub fn transform_normals(
    context: &mut Context,
    matrix: &Mat4,
    normals: Stream<'_>,
    output: StreamMut<'_>,
) -> Result<()> {
    check_affine(&matrix.as_dmat4(), "matrix")?;
    let turn = normal_matrix(DMat3::from_mat4(matrix.as_dmat4()), "matrix")?.as_mat3();
    let (source, sink) =
        (Source::<3>::new(normals, "input", normals.len())?, Sink::new(output, "output", normals.len())?);
    with_lanes!(context.tier(), L => turn_directions::<L, 3>(&turn, 1.0, source, sink));
    Ok(())
}

/// Writes each tangent turned by an affine `matrix`, and made unit length. A mirror flips the handedness.
pub fn transform_tangents(
    context: &mut Context,
    matrix: &Mat4,
    tangents: Stream<'_>,
    output: StreamMut<'_>,
) -> Result<()> {
    check_affine(&matrix.as_dmat4(), "matrix")?;
    let sign = if DMat3::from_mat4(matrix.as_dmat4()).determinant() < 0.0 { -1.0 } else { 1.0 };
    let (source, sink) =
        (Source::<4>::new(tangents, "input", tangents.len())?, Sink::new(output, "output", tangents.len())?);
    with_lanes!(context.tier(), L => turn_directions::<L, 4>(&Mat3::from_mat4(*matrix), sign, source, sink));
    Ok(())
}

pub(super) fn check_affine(matrix: &glam::DMat4, name: &str) -> Result<()> {
    ensure!(matrix.is_finite(), Argument, "{name} holds a number that is not finite");
    let last_row = matrix.row(3);
    let affine = last_row.abs_diff_eq(glam::DVec4::W, 1e-5);
    ensure!(affine, Argument, "{name}'s last row is {last_row}, but an affine, column-major matrix has [0, 0, 0, 1]");
    Ok(())
}

/// The inverse transpose, scaled so that its largest entry is 1.
pub(crate) fn normal_matrix(linear: DMat3, name: &str) -> Result<DMat3> {
    let DMat3 { x_axis: x, y_axis: y, z_axis: z } = linear;
    let cofactors = DMat3::from_cols(y.cross(z), z.cross(x), x.cross(y));
    let determinant = x.dot(cofactors.x_axis);
    ensure!(determinant.abs() > 0.0, Degenerate, "{name} flattens a dimension, so it cannot carry normals");
    let largest = cofactors.to_cols_array().into_iter().fold(0.0, |largest: f64, entry| largest.max(entry.abs()));
    Ok(cofactors / largest.copysign(determinant))
}

#[inline(always)]
fn times<L: Lanes>(matrix: &Mat3, vector: Xyz<L>) -> Xyz<L> {
    Xyz::splat(matrix.x_axis.into()) * vector.x
        + Xyz::splat(matrix.y_axis.into()) * vector.y
        + Xyz::splat(matrix.z_axis.into()) * vector.z
}

#[inline(always)]
fn move_points<L: Lanes>(matrix: &Mat4, source: Source<'_, 3>, sink: Sink<'_, 3>) {
    let (linear, translation) = (Mat3::from_mat4(*matrix), Xyz::splat(matrix.w_axis.truncate().into()));
    for first in (0..source.len()).step_by(L::LANES) {
        let Xyz { x, y, z } = times(&linear, Xyz::of(source.lanes::<L>(first))) + translation;
        sink.set_lanes(first, [x.with_one_nan(), y.with_one_nan(), z.with_one_nan()]);
    }
}

#[inline(always)]
fn turn_directions<L: Lanes, const N: usize>(matrix: &Mat3, sign: f32, source: Source<'_, N>, sink: Sink<'_, N>) {
    for first in (0..source.len()).step_by(L::LANES) {
        let mut components = source.lanes::<L>(first);
        let turned = times(matrix, Xyz::of(components)).normalized();
        components[..3].copy_from_slice(&turned.to_array());
        if let Some(handedness) = components.get_mut(3) {
            *handedness = (*handedness * L::splat(sign)).with_one_nan();
        }
        sink.set_lanes(first, components);
    }
}
