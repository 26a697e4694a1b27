//! Affine transforms of points, normals and tangents.

use glam::{DMat3, Mat3, Mat4};

use super::access::{Direct, Sink, Source, check_input, check_output, prefetch_adjacent};
use crate::buffer::{Stream, StreamMut};
use crate::error::ensure;
use crate::simd::{LARGE_BYTES, Lanes, MAX_LANES, Pair, Quad, Scalar, Tier, Vector, Xyz, each, read_alone, with_lanes};
use crate::{Context, Result};

/// Writes each point moved by an affine `matrix`.
#[inline(always)]
pub fn transform_points(context: &mut Context, matrix: &Mat4, points: Stream<'_>, output: StreamMut<'_>) -> Result<()> {
    // A finite sum has finite terms.
    let is_plain =
        matrix.row(3) == glam::Vec4::W && (matrix.x_axis + matrix.y_axis + matrix.z_axis + matrix.w_axis).is_finite();
    if !is_plain {
        check_affine(&matrix.as_dmat4(), "matrix")?;
    }
    check_input(&points, "input", points.len(), 3)?;
    check_output(&output, "output", points.len(), 3)?;
    let places = [Direct::of(points.layout()), Direct::of(output.layout())];
    // SAFETY: both have that many items.
    if !unsafe { move_directly(context.tier(), matrix, &places, points.len()) } {
        move_any(context.tier(), matrix, points, output)?;
    }
    Ok(())
}

#[inline(never)]
fn move_any(tier: Tier, matrix: &Mat4, points: Stream<'_>, output: StreamMut<'_>) -> Result<()> {
    let (source, sink) = (Source::<3>::first_of(points), Sink::<3>::new(output, "output", points.len())?);
    with_lanes!(tier, L => for first in (0..source.len()).step_by(L::LANES) {
        sink.set_lanes(first, moved::<L>(matrix, Xyz::of(source.lanes::<L>(first))).with_one_nan().to_array());
    });
    Ok(())
}

/// Moves points from one place to another of the same arrangement, and returns false if they are not such.
///
/// # Safety
/// Both must have `len` items.
#[inline(never)]
unsafe fn move_directly(tier: Tier, matrix: &Mat4, places: &[Direct<3>; 2], len: usize) -> bool {
    // SAFETY: the caller vouches for the items, and they are a vector at least.
    unsafe {
        match *places {
            [Direct::Planar(from), Direct::Planar(to)] if len >= MAX_LANES => {
                if !with_lanes!(tier, L => move_planes::<L>(matrix, from, to, len)) {
                    unify_nans(to.map(|first| first.cast()), 4, len);
                }
            }
            [Direct::Adjacent(from, from_stride), Direct::Adjacent(to, stride)] if len >= 2 => {
                if !with_lanes!(tier, L => move_pairs::<L>(matrix, (from, from_stride), (to, stride), len)) {
                    unify_nans([0, 4, 8].map(|offset| to.add(offset)), stride, len);
                }
            }
            _ => return false,
        }
    }
    true
}

/// NaN is rare, so the loops only notice it, and leave this to give it the same bits on every processor.
#[cold]
unsafe fn unify_nans(components: [*mut u8; 3], stride: usize, len: usize) {
    for value in (0..len).flat_map(|item| components.map(|first| first.wrapping_add(item * stride).cast::<f32>())) {
        // SAFETY: the caller vouches for the items.
        unsafe { value.write_unaligned(Scalar(value.read_unaligned()).with_one_nan().0) };
    }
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
fn moved<L: Lanes>(matrix: &Mat4, points: Xyz<L>) -> Xyz<L> {
    times(&Mat3::from_mat4(*matrix), points) + Xyz::splat(matrix.w_axis.truncate().into())
}

/// Returns false if it may have written a NaN. The last step overlaps the one before, and is read first, since the
/// output may be the input.
#[inline(always)]
unsafe fn move_planes<L: Lanes>(matrix: &Mat4, from: [*mut f32; 3], to: [*mut f32; 3], len: usize) -> bool {
    let (matrix, end) = (*matrix, len - L::LANES);
    // SAFETY: as for `move_directly`.
    unsafe {
        let last = moved::<L>(&matrix, Xyz::read(from, end));
        let mut sum = last.x + last.y + last.z;
        for first in (0..end).step_by(L::LANES) {
            let points = moved::<L>(&matrix, Xyz::read(from, first));
            points.write(to, first);
            sum = sum + (points.x + points.y + points.z);
        }
        last.write(to, end);
        sum.equal(sum).all()
    }
}

/// As [`move_planes`], two adjacent points at a time.
#[inline(always)]
unsafe fn move_pairs<L: Lanes>(matrix: &Mat4, from: (*mut u8, usize), to: (*mut u8, usize), len: usize) -> bool {
    let columns = each(
        #[inline(always)]
        |column| Pair::new(Quad::new(matrix.col(column).into()), Quad::new(matrix.col(column).into())),
    );
    // SAFETY: as for `move_directly`.
    unsafe {
        let last = move_pair::<L>(&columns, from.0.add((len - 2) * from.1), from.1);
        let mut sum = last;
        let is_large = len * from.1 > LARGE_BYTES;
        for first in (0..len - 2).step_by(2) {
            if is_large {
                [from, to].into_iter().for_each(|(start, stride)| prefetch_adjacent(start.add(first * stride), stride));
            }
            let points = move_pair::<L>(&columns, from.0.add(first * from.1), from.1);
            write_pair::<L>(points, to.0.add(first * to.1), to.1);
            sum = sum + points;
        }
        write_pair::<L>(last, to.0.add((len - 2) * to.1), to.1);
        sum.equal(sum).all()
    }
}

/// # Safety
/// Two points must be readable.
#[inline(always)]
unsafe fn move_pair<L: Lanes>([x, y, z, translation]: &[L::Pair; 4], first: *const u8, stride: usize) -> L::Pair {
    // SAFETY: the caller vouches for them.
    let [a, b, c] = unsafe {
        if L::LANES > 4 {
            let points = L::Pair::new(L::read_item::<3>(first), L::read_item::<3>(first.add(stride)));
            [points.own::<0>(), points.own::<0x55>(), points.own::<0xaa>()]
        } else {
            // Without a masked load, a component at a time takes fewer shuffles.
            let spread = |offset: usize| L::Quad::splat(read_alone(first.add(offset)));
            each(|axis| L::Pair::new(spread(axis * 4), spread(stride + axis * 4)))
        }
    };
    *x * a + *y * b + *z * c + *translation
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
