//! Tubes, filled shapes, extrusions and text.

use std::ffi::c_char;

use super::curve::meshlane_curve;
use super::font::meshlane_font;
use super::outline::{meshlane_shape, meshlane_shape_options};
use super::{of_each, packed};
use crate::builder::{Extrude, ShapeGeometry, Text, Tube};
use crate::ffi::context::meshlane_context;
use crate::ffi::geometry::meshlane_geometry;
use crate::ffi::pointer::{self, borrow, read_options};
use crate::ffi::status::meshlane_status;
use crate::units::meters;

fn given_or(given: u32, default: u32) -> u32 {
    if given == 0 { default } else { given }
}

/// A tube's divisions, and whether it closes.
#[repr(C)]
pub struct meshlane_tube_options {
    pub struct_size: u32,
    /// Cells along a curve. By default 64, or as many more as follow it within 0.5% of its length.
    pub tubular_segments: u32,
    /// Cells around: at least 3, and 8 by default.
    pub radial_segments: u32,
    /// Not zero to make the last ring repeat the first, with the twist spread along the tube.
    pub closed: u32,
}

impl meshlane_tube_options {
    fn tube(&self, radius: f32) -> Tube {
        let default = Tube::new();
        Tube {
            radius: meters(radius),
            tubular_segments: Some(self.tubular_segments).filter(|&segments| segments > 0),
            radial_segments: given_or(self.radial_segments, default.radial_segments),
            closed: self.closed != 0,
        }
    }
}

/// Makes a tube with open ends, whose rings are at equal distances along a curve. u runs along it and v around it.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn meshlane_geometry_create_tube(
    context: *mut meshlane_context,
    path: *const meshlane_curve,
    radius: f32,
    options: *const meshlane_tube_options,
    geometry: *mut *mut meshlane_geometry,
) -> meshlane_status {
    // SAFETY: the caller vouches for the memory.
    unsafe {
        meshlane_geometry::making(context, "meshlane_geometry_create_tube", geometry, |_| {
            read_options(options)?.tube(radius).build(&*borrow(path, "path")?.whole)
        })
    }
}

/// Makes a tube with a ring at each point, and u by distance. `points` holds x, y and z of each.
///
/// It needs two points, or three when closed; a closed tube does not repeat its first. No point may repeat either of
/// the two before it, and the path may not fold straight back.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn meshlane_geometry_create_tube_through(
    context: *mut meshlane_context,
    points: *const f32,
    point_count: usize,
    radius: f32,
    options: *const meshlane_tube_options,
    geometry: *mut *mut meshlane_geometry,
) -> meshlane_status {
    // SAFETY: the caller vouches for the memory.
    unsafe {
        meshlane_geometry::making(context, "meshlane_geometry_create_tube_through", geometry, |_| {
            read_options(options)?
                .tube(radius)
                .build_through(bytemuck::cast_slice(packed::<_, 3>(points, point_count)?))
        })
    }
}

/// Fills shapes in the xy plane, facing +z. A vertex's uv is its x and y. Of several shapes, shape i is a group that
/// uses material i.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn meshlane_geometry_create_shape(
    context: *mut meshlane_context,
    shapes: *const *const meshlane_shape,
    shape_count: usize,
    options: *const meshlane_shape_options,
    geometry: *mut *mut meshlane_geometry,
) -> meshlane_status {
    // SAFETY: the caller vouches for the memory.
    unsafe {
        meshlane_geometry::making(context, "meshlane_geometry_create_shape", geometry, |_| {
            let shapes = of_each(shapes, shape_count, "shapes", |shape| shape.0.clone())?;
            ShapeGeometry::new().curve_segments(read_options(options)?.curve_segments()).build(shapes)
        })
    }
}

/// An extrusion's divisions and its bevel. Lengths are in metres, and 0 by default.
#[repr(C)]
pub struct meshlane_extrude_options {
    pub struct_size: u32,
    /// Cells along the walls. By default 1, and along a curve as many as follow it.
    pub steps: u32,
    /// Segments that a curve is cut into. 12 by default.
    pub curve_segments: u32,
    /// Bands in each bevel. 3 by default.
    pub bevel_segments: u32,
    /// How far a bevel reaches along z, past each end. There is no bevel when this and the next two are zero.
    pub bevel_thickness: f32,
    /// How far the body stands out from the caps.
    pub bevel_size: f32,
    /// How far the caps stand out from the shape. It may be negative, but may not make a cap vanish or cross itself.
    pub bevel_offset: f32,
}

impl meshlane_extrude_options {
    fn extrude(&self, depth: f32) -> Extrude {
        let default = Extrude::new();
        Extrude {
            depth: meters(depth),
            steps: Some(self.steps).filter(|&steps| steps > 0),
            curve_segments: given_or(self.curve_segments, default.curve_segments),
            bevel_enabled: [self.bevel_thickness, self.bevel_size, self.bevel_offset] != [0.0; 3],
            bevel_thickness: meters(self.bevel_thickness),
            bevel_size: meters(self.bevel_size),
            bevel_offset: meters(self.bevel_offset),
            bevel_segments: given_or(self.bevel_segments, default.bevel_segments),
        }
    }
}

/// Gives shapes thickness, from z = 0 to `depth`. There is no index, and the faces are flat. Each shape is two groups:
/// its caps use material 0 and its walls 1.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn meshlane_geometry_create_extrude(
    context: *mut meshlane_context,
    shapes: *const *const meshlane_shape,
    shape_count: usize,
    depth: f32,
    options: *const meshlane_extrude_options,
    geometry: *mut *mut meshlane_geometry,
) -> meshlane_status {
    // SAFETY: the caller vouches for the memory.
    unsafe {
        meshlane_geometry::making(context, "meshlane_geometry_create_extrude", geometry, |_| {
            let shapes = of_each(shapes, shape_count, "shapes", |shape| shape.0.clone())?;
            read_options(options)?.extrude(depth).build(shapes)
        })
    }
}

/// Sweeps shapes along a curve, in `options->steps` equal distances. A shape's x runs along the normal of the curve's
/// frame, and its y along the binormal. The bevel is not used.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn meshlane_geometry_create_extrude_along(
    context: *mut meshlane_context,
    shapes: *const *const meshlane_shape,
    shape_count: usize,
    path: *const meshlane_curve,
    options: *const meshlane_extrude_options,
    geometry: *mut *mut meshlane_geometry,
) -> meshlane_status {
    // SAFETY: the caller vouches for the memory.
    unsafe {
        meshlane_geometry::making(context, "meshlane_geometry_create_extrude_along", geometry, |_| {
            let shapes = of_each(shapes, shape_count, "shapes", |shape| shape.0.clone())?;
            read_options(options)?.extrude(0.0).build_along(shapes, &*borrow(path, "path")?.whole)
        })
    }
}

/// Sets UTF-8 text, `size` to an em, and extrudes each piece of each glyph. The first baseline starts at the origin.
///
/// A character without a glyph is drawn as '?', and is an error if the font lacks that too. A text with nothing to draw
/// gives empty attributes.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn meshlane_geometry_create_text(
    context: *mut meshlane_context,
    font: *const meshlane_font,
    text: *const c_char,
    size: f32,
    depth: f32,
    options: *const meshlane_extrude_options,
    geometry: *mut *mut meshlane_geometry,
) -> meshlane_status {
    // SAFETY: the caller vouches for the memory.
    unsafe {
        meshlane_geometry::making(context, "meshlane_geometry_create_text", geometry, |_| {
            let builder = Text::with_body(meters(size), read_options(options)?.extrude(depth));
            builder.build(pointer::text(text, "text")?, &borrow(font, "font")?.0)
        })
    }
}

/// As `meshlane_geometry_create_text`, but one flat, indexed surface that faces +z.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn meshlane_geometry_create_flat_text(
    context: *mut meshlane_context,
    font: *const meshlane_font,
    text: *const c_char,
    size: f32,
    options: *const meshlane_shape_options,
    geometry: *mut *mut meshlane_geometry,
) -> meshlane_status {
    // SAFETY: the caller vouches for the memory.
    unsafe {
        meshlane_geometry::making(context, "meshlane_geometry_create_flat_text", geometry, |_| {
            let builder = Text::new().size(meters(size)).curve_segments(read_options(options)?.curve_segments());
            builder.build_flat(pointer::text(text, "text")?, &borrow(font, "font")?.0)
        })
    }
}
