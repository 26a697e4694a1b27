//! Affine transforms of points, normals and tangents.

use glam::{DMat3, Mat3, Mat4};

use super::access::{Direct, Sink, Source};
use crate::buffer::{Stream, StreamMut};
use crate::error::ensure;
use crate::simd::{Lanes, Pair, Quad, Vector, Xyz, each, with_lanes};
use crate::{Context, Result};

/// Writes each point moved by an affine `matrix`.
#[inline]
pub fn transform_points(context: &mut Context, matrix: &Mat4, points: Stream<'_>, output: StreamMut<'_>) -> Result<()> {
    // A finite sum has finite terms.
    let is_plain =
        matrix.row(3) == glam::Vec4::W && (matrix.x_axis + matrix.y_axis + matrix.z_axis + matrix.w_axis).is_finite();
    if !is_plain {
        check_affine(&matrix.as_dmat4(), "matrix")?;
    }
    let (source, sink) = (Source::new(points, "input", points.len())?, Sink::new(output, "output", points.len())?);
    with_lanes!(context.tier(), L => move_points::<L>(matrix, &source, &sink));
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
fn move_points<L: Lanes>(matrix: &Mat4, source: &Source<'_, 3>, sink: &Sink<'_, 3>) {
    let (len, linear) = (source.len(), Mat3::from_mat4(*matrix));
    macro_rules! moved {
        ($points:expr) => {
            (times::<L>(&linear, $points) + Xyz::splat(matrix.w_axis.truncate().into())).with_one_nan()
        };
    }
    // The last step overlaps the one before. It is read first, since the output may be the input.
    match (source.direct(), sink.direct()) {
        // SAFETY: the items exist.
        (Direct::Planar(input), Direct::Planar(output)) if len >= L::LANES => unsafe {
            let last = moved!(Xyz::read(input, len - L::LANES));
            for first in (0..len - L::LANES).step_by(L::LANES) {
                moved!(Xyz::read(input, first)).write(output, first);
            }
            last.write(output, len - L::LANES);
        },
        // SAFETY: as above.
        (Direct::Adjacent(input, input_stride), Direct::Adjacent(output, output_stride)) if len >= 2 => unsafe {
            let columns = each(
                #[inline(always)]
                |column| Pair::new(Quad::new(matrix.col(column).into()), Quad::new(matrix.col(column).into())),
            );
            let last = move_pair::<L>(&columns, input.add((len - 2) * input_stride), input_stride);
            for first in (0..len - 2).step_by(2) {
                let moved = move_pair::<L>(&columns, input.add(first * input_stride), input_stride);
                write_pair::<L>(moved, output.add(first * output_stride), output_stride);
            }
            write_pair::<L>(last, output.add((len - 2) * output_stride), output_stride);
        },
        _ => {
            for first in (0..len).step_by(L::LANES) {
                sink.set_lanes(first, moved!(Xyz::of(source.lanes::<L>(first))).to_array());
            }
        }
    }
}

/// # Safety
/// Two points must be readable.
#[inline(always)]
unsafe fn move_pair<L: Lanes>([x, y, z, translation]: &[L::Pair; 4], first: *const u8, stride: usize) -> L::Pair {
    // SAFETY: the caller vouches for them.
    let points = unsafe { L::Pair::new(L::read_item::<3>(first), L::read_item::<3>(first.add(stride))) };
    (*x * points.own::<0>() + *y * points.own::<0x55>() + *z * points.own::<0xaa>() + *translation).with_one_nan()
}

/// # Safety
/// Two points must be writable.
#[inline(always)]
unsafe fn write_pair<L: Lanes>(points: L::Pair, first: *mut u8, stride: usize) {
    // SAFETY: the caller vouches for them.
    unsafe {
        L::write_item::<3>(first, points.halves()[0]);
        L::write_item::<3>(first.add(stride), points.halves()[1]);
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
