//! Shapes, and their triangles.

use super::of_each;
use super::path::meshlane_path;
use crate::curve::Shape;
use crate::error::ensure;
use crate::ffi::context::{guard, meshlane_context};
use crate::ffi::pointer::{borrow, create, destroy, read_options, read_sized, slice_mut, write_sized};
use crate::ffi::status::meshlane_status;

/// An outline with holes. It never changes, so any number of threads may use it.
pub struct meshlane_shape(pub(super) Shape);

/// Makes a shape from copies of paths. Each is closed by a line, and may run either way. Free it with
/// `meshlane_shape_destroy`.
///
/// The calls that fill a shape give MESHLANE_ERROR_ARGUMENT if a contour has no area, if contours cross or touch
/// anywhere but at a corner that both have, or if a hole lies outside the outline or inside another hole.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn meshlane_shape_create(
    context: *mut meshlane_context,
    outline: *const meshlane_path,
    holes: *const *const meshlane_path,
    hole_count: usize,
    shape: *mut *mut meshlane_shape,
) -> meshlane_status {
    // SAFETY: the caller vouches for the memory.
    unsafe {
        guard(context, "meshlane_shape_create", |_| {
            create(shape, "shape", || {
                let mut shape = Shape::new(borrow(outline, "outline")?.0.clone());
                shape.holes = of_each(holes, hole_count, "holes", |hole| hole.0.clone())?;
                Ok(meshlane_shape(shape))
            })
        })
    }
}

/// Frees a shape. NULL is ignored.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn meshlane_shape_destroy(shape: *mut meshlane_shape) {
    // SAFETY: the caller gives the handle up.
    unsafe { destroy(shape) }
}

/// How finely a shape's curves are divided.
#[repr(C)]
pub struct meshlane_shape_options {
    pub struct_size: u32,
    /// Segments that a curve is cut into; twice as many for an arc. 12 by default.
    pub curve_segments: u32,
}

impl meshlane_shape_options {
    pub(super) fn curve_segments(&self) -> u32 {
        if self.curve_segments == 0 { 12 } else { self.curve_segments }
    }
}

/// The caller's room for a filled shape.
#[repr(C)]
pub struct meshlane_triangulation {
    pub struct_size: u32,
    /// x and y of each corner: the outline clockwise, and then each hole counter-clockwise.
    pub points: *mut f32,
    /// The number of points that `points` has room for.
    pub point_capacity: usize,
    /// Out: the points written, or those needed on MESHLANE_ERROR_CAPACITY.
    pub point_count: usize,
    /// Three point numbers for each triangle, counter-clockwise.
    pub triangles: *mut u32,
    /// The number of triangles that `triangles` has room for.
    pub triangle_capacity: usize,
    /// Out: the triangles written, or those needed on MESHLANE_ERROR_CAPACITY.
    pub triangle_count: usize,
    /// NULL, or room for the first point of the outline and of each hole.
    pub contour_starts: *mut u32,
}

/// Samples a shape, drops corners that lie in a line, and fills the rest. Every edge of a contour is an edge of a
/// triangle. With too little room it writes only the counts, and returns MESHLANE_ERROR_CAPACITY.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn meshlane_shape_triangulate(
    context: *mut meshlane_context,
    shape: *const meshlane_shape,
    options: *const meshlane_shape_options,
    output: *mut meshlane_triangulation,
) -> meshlane_status {
    // SAFETY: the caller vouches for the memory.
    unsafe {
        guard(context, "meshlane_shape_triangulate", |_| {
            let room = read_sized(output, "output")?;
            let filled = borrow(shape, "shape")?.0.triangulate(read_options(options)?.curve_segments())?;
            let point_count = filled.points().len();
            let triangle_count = filled.triangles().len();
            write_sized(output, &meshlane_triangulation { point_count, triangle_count, ..room }, "output")?;
            let fits = point_count <= room.point_capacity && triangle_count <= room.triangle_capacity;
            ensure!(fits, Capacity, "the shape needs room for {point_count} points and {triangle_count} triangles");
            let points = slice_mut(room.points.cast::<[f32; 2]>(), point_count, "output.points")?;
            let triangles = slice_mut(room.triangles.cast(), triangle_count, "output.triangles")?;
            if !room.contour_starts.is_null() {
                let starts = filled.contour_starts();
                slice_mut(room.contour_starts, starts.len(), "output.contour_starts")?.copy_from_slice(starts);
            }
            points.iter_mut().zip(filled.points()).for_each(|(to, from)| *to = from.as_vec2().into());
            triangles.copy_from_slice(filled.triangles());
            Ok(())
        })
    }
}
