//! Flat, filled shapes.

use glam::{DVec2, DVec3};

use super::check;
use super::parameters::parameters;
use super::surface::{Vertex, surface};
use crate::Result;
use crate::buffer::Indices;
use crate::buffer::arrays::{reserve, try_collected};
use crate::curve::{MAX_RUNS, Shape, Triangulation};
use crate::error::ensure;
use crate::geometry::{Geometry, MaterialIndex};

parameters! {
    /// Shapes filled in, in the xy plane and facing +z: three.js's `ShapeGeometry`. A vertex's uv is its x and y.
    pub struct ShapeGeometry {
        /// Segments that a curve is cut into. 12 by default.
        curve_segments: u32 = 12,
    }
}

impl ShapeGeometry {
    /// Makes the geometry of a shape or a list of them. Of several, shape `i` is a group that uses material `i`.
    ///
    /// [`Shape::triangulate`] says which shapes are refused.
    pub fn build(&self, shapes: impl AsRef<[Shape]>) -> Result<Geometry> {
        let pieces = triangulate_all(shapes.as_ref(), self.curve_segments)?;
        let vertex_count = pieces.iter().map(|piece| piece.points().len()).sum();
        let mut geometry = flat(pieces.iter().map(|piece| (piece, DVec2::ZERO)), vertex_count)?;
        geometry.reserve_groups(pieces.len())?;
        let mut start = 0;
        for (piece, material) in pieces.iter().zip(0..).filter(|_| pieces.len() > 1) {
            geometry.add_group(start, piece.triangles().len() * 3, MaterialIndex(material));
            start += piece.triangles().len() * 3;
        }
        Ok(geometry)
    }
}

pub(super) fn triangulate_all(shapes: &[Shape], curve_segments: u32) -> Result<Vec<Triangulation>> {
    check::at_least("curve_segments", curve_segments, 1)?;
    let runs = shapes.iter().fold(0, |runs, shape| shape.runs(curve_segments).saturating_add(runs));
    ensure!(runs <= MAX_RUNS, Limit, "curve_segments gives {runs} straight runs; the limit is {MAX_RUNS}");
    for_each_shape(shapes, |shape| shape.triangulate(curve_segments))
}

/// Maps each item, and names the one that fails if there are several.
pub(super) fn for_each_shape<'a, T, R>(shapes: &'a [T], map: impl Fn(&'a T) -> Result<R>) -> Result<Vec<R>> {
    let named =
        |number, error: crate::Error| if shapes.len() > 1 { error.within(format!("shape {number}")) } else { error };
    try_collected(shapes.iter().enumerate().map(|(number, shape)| map(shape).map_err(|error| named(number, error))))
}

/// One indexed surface of pieces with `vertex_count` corners in all, each moved by its offset.
pub(super) fn flat<'a>(
    pieces: impl Iterator<Item = (&'a Triangulation, DVec2)>,
    vertex_count: usize,
) -> Result<Geometry> {
    let mut indices = Vec::new();
    let mut first = 0;
    let mut geometry = surface(vertex_count as f64, |vertices| {
        for (piece, offset) in pieces {
            vertices.push(piece.points(), |&point| Vertex {
                position: (point + offset).extend(0.0),
                normal: DVec3::Z,
                uv: point + offset,
            });
            reserve(&mut indices, piece.triangles().len() * 3)?;
            indices.extend(piece.triangles().as_flattened().iter().map(|corner| first + corner));
            first += piece.points().len() as u32;
        }
        Ok(())
    })?;
    geometry.set_index(Indices::narrowest(indices));
    Ok(geometry)
}
