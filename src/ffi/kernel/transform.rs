//! Bounds and transforms of streams.

use glam::Mat4;

use crate::buffer::{Stream, StreamMut};
use crate::ffi::context::guard_in_line;
use crate::ffi::pointer::{borrow, borrow_mut, write_box};
use crate::ffi::{guard, meshlane_context, meshlane_status, meshlane_stream, meshlane_stream_mut};
use crate::{Context, Result, kernel};

/// Writes the least and the greatest of each coordinate to three floats each. NaN is skipped, and no positions give
/// a `min` of infinity and a `max` of minus infinity.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn meshlane_bounding_box(
    context: *mut meshlane_context,
    position: *const meshlane_stream,
    vertex_count: usize,
    min: *mut f32,
    max: *mut f32,
) -> meshlane_status {
    // SAFETY: the caller vouches for the memory.
    unsafe {
        guard(context, "meshlane_bounding_box", |context| {
            let bounds =
                kernel::bounding_box(context, borrow(position, "position")?.required("position", vertex_count, 3)?)?;
            write_box(bounds, min, max)
        })
    }
}

/// Writes a sphere around the positions, centred on their box: three floats to `center`, and one to `radius`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn meshlane_bounding_sphere(
    context: *mut meshlane_context,
    position: *const meshlane_stream,
    vertex_count: usize,
    center: *mut f32,
    radius: *mut f32,
) -> meshlane_status {
    // SAFETY: the caller vouches for the memory.
    unsafe {
        guard(context, "meshlane_bounding_sphere", |context| {
            let sphere =
                kernel::bounding_sphere(context, borrow(position, "position")?.required("position", vertex_count, 3)?)?;
            let center = borrow_mut(center.cast::<[f32; 3]>(), "center")?;
            let radius = borrow_mut(radius, "radius")?;
            (*center, *radius) = (sphere.center.into(), sphere.radius);
            Ok(())
        })
    }
}

unsafe fn apply(
    context: &mut Context,
    transform: fn(&mut Context, &Mat4, Stream<'_>, StreamMut<'_>) -> Result<()>,
    matrix: *const f32,
    input: *const meshlane_stream,
    count: usize,
    output: *const meshlane_stream_mut,
) -> Result<()> {
    // SAFETY: the caller vouches for the memory.
    unsafe {
        let matrix = Mat4::from_cols_array(borrow(matrix.cast(), "matrix")?);
        let input = borrow(input, "input")?;
        transform(
            context,
            &matrix,
            input.required("input", count, 4)?,
            meshlane_stream_mut::required(output, "output", count, 4)?,
        )
    }
}

/// Writes `count` points moved by an affine matrix of 16 numbers, column-major. `output` may be `input`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn meshlane_transform_points(
    context: *mut meshlane_context,
    matrix: *const f32,
    input: *const meshlane_stream,
    count: usize,
    output: *const meshlane_stream_mut,
) -> meshlane_status {
    // SAFETY: the caller vouches for the memory.
    unsafe {
        guard_in_line(
            context,
            "meshlane_transform_points",
            #[inline(always)]
            |context| {
                let matrix = borrow(matrix.cast(), "matrix")?;
                let input = borrow(input, "input")?.required("input", count, 4)?;
                kernel::move_points(
                    context.tier(),
                    matrix,
                    input,
                    meshlane_stream_mut::required(output, "output", count, 4)?,
                )
            },
        )
    }
}

/// As `meshlane_transform_points`, for normals, which are made unit length. A matrix that flattens a dimension is refused.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn meshlane_transform_normals(
    context: *mut meshlane_context,
    matrix: *const f32,
    input: *const meshlane_stream,
    count: usize,
    output: *const meshlane_stream_mut,
) -> meshlane_status {
    // SAFETY: the caller vouches for the memory.
    unsafe {
        guard(context, "meshlane_transform_normals", |context| {
            apply(context, kernel::transform_normals, matrix, input, count, output)
        })
    }
}

/// As `meshlane_transform_points`, for four-component tangents, which are made unit length. A mirror flips the handedness.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn meshlane_transform_tangents(
    context: *mut meshlane_context,
    matrix: *const f32,
    input: *const meshlane_stream,
    count: usize,
    output: *const meshlane_stream_mut,
) -> meshlane_status {
    // SAFETY: the caller vouches for the memory.
    unsafe {
        guard(context, "meshlane_transform_tangents", |context| {
            apply(context, kernel::transform_tangents, matrix, input, count, output)
        })
    }
}
