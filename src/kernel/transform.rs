//! Affine transforms of points, normals and tangents.
//!
//! Planar points are moved a vector at a time. Adjacent ones are moved two at a time, each as a sum of the matrix's
//! columns, which needs no transposing. Normals are turned by the cofactor matrix.

use glam::{DMat3, Mat3, Mat4};

use super::access::{Direct, Sink, Source, check_input, check_output, prefetch_adjacent};
use crate::buffer::{Stream, StreamMut};
use crate::error::ensure;
use crate::simd::{Baseline, LARGE_BYTES, Lanes, MAX_LANES, Pair, Scalar, Tier, Vector, Xyz};
use crate::simd::{each, read_alone, scalar, with_lanes};
use crate::{Context, Result};

/// Writes each point moved by an affine `matrix`.
pub fn transform_points(context: &mut Context, matrix: &Mat4, points: Stream<'_>, output: StreamMut<'_>) -> Result<()> {
    move_points(context.tier(), matrix.as_ref(), points, output)
}

/// On a few points the call is most of the time. So this is inlined, and copies neither the matrix nor the streams: a
/// vector load of what was just stored in pieces waits until those reach the cache.
#[inline(always)]
pub(crate) fn move_points(tier: Tier, matrix: &[f32; 16], points: Stream<'_>, output: StreamMut<'_>) -> Result<()> {
    let [x, y, z, w] = each(|column| Baseline::load(&matrix[4 * column..]));
    // A finite sum has finite terms.
    let is_finite = ((x + y) + (z + w)).abs().less(Baseline::splat(f32::INFINITY)).all();
    let last_row = (x | y | z).equal(Baseline::zero()) & w.equal(Baseline::splat(1.0));
    if !is_finite || last_row.bitmask() < 8 {
        check_affine(&Mat4::from_cols_array(matrix).as_dmat4(), "matrix")?;
    }
    let len = points.len();
    check_input(&points, "input", len, 3)?;
    check_output(&output, "output", len, 3)?;
    // SAFETY: both have that many items, which are a vector at least.
    unsafe {
        match [Direct::<3>::of(points.layout()), Direct::of(output.layout())] {
            [Direct::Planar(from), Direct::Planar(to)] if len >= MAX_LANES => {
                if !with_lanes!(tier, L => move_planes::<L>(matrix, &from, &to, len)) {
                    unify_nans(to.map(|first| first.cast()), 4, len);
                }
            }
            [Direct::Adjacent(from, from_stride), Direct::Adjacent(to, stride)] if len >= 2 => {
                if !with_lanes!(tier, L => move_pairs::<L>(matrix, (from, from_stride), (to, stride), len)) {
                    unify_nans([0, 4, 8].map(|offset| to.add(offset)), stride, len);
                }
            }
            _ => return move_any(tier, &Mat4::from_cols_array(matrix), points, output),
        }
    }
    Ok(())
}

#[inline(never)]
fn move_any(tier: Tier, matrix: &Mat4, points: Stream<'_>, output: StreamMut<'_>) -> Result<()> {
    let source = Source::<3>::first_of(points);
    let sink = Sink::<3>::new(output, "output", points.len())?;
    with_lanes!(tier, L => for first in (0..source.len()).step_by(L::LANES) {
        sink.set_lanes(first, moved::<L>(matrix, Xyz::of(source.lanes::<L>(first))).with_one_nan().to_array());
    });
    Ok(())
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
    let source = Source::<3>::new(normals, "input", normals.len())?;
    let sink = Sink::new(output, "output", normals.len())?;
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
    let source = Source::<4>::new(tangents, "input", tangents.len())?;
    let sink = Sink::new(output, "output", tangents.len())?;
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
///
/// # Safety
/// Each plane must have `len` items, which must be a vector at least.
#[inline(always)]
unsafe fn move_planes<L: Lanes>(matrix: &[f32; 16], from: &[*mut f32; 3], to: &[*mut f32; 3], len: usize) -> bool {
    let [x, y, z, translation] = each(
        #[inline(always)]
        |column| Xyz::<L>::splat(each(|row| scalar(&matrix[4 * column + row]))),
    );
    let [from, to] = [from, to].map(|planes| planes.each_ref().map(scalar));
    let end = len - L::LANES;
    let mut nans = L::zero();
    // SAFETY: the caller vouches for the items.
    unsafe {
        // In memory, it leaves the loop its registers.
        let last = &Xyz::<L>::read(from, end);
        for first in (0..end).step_by(L::LANES) {
            let points = Xyz::<L>::read(from, first);
            let moved = x * points.x + y * points.y + z * points.z + translation;
            moved.write(to, first);
            // The adders are the busier, so two of the three steps are products.
            nans = nans + moved.x * moved.y * moved.z;
        }
        let last = std::hint::black_box(last);
        let moved = x * last.x + y * last.y + z * last.z + translation;
        moved.write(to, end);
        nans = nans + moved.x * moved.y * moved.z;
    }
    nans.equal(nans).all()
}

/// As [`move_planes`], two adjacent points at a time.
#[inline(always)]
unsafe fn move_pairs<L: Lanes>(matrix: &[f32; 16], from: (*mut u8, usize), to: (*mut u8, usize), len: usize) -> bool {
    let columns = each(
        #[inline(always)]
        |column| Pair::new(L::Quad::load(&matrix[4 * column..]), L::Quad::load(&matrix[4 * column..])),
    );
    // SAFETY: the caller vouches for the items.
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
