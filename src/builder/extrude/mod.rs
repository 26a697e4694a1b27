//! Shapes and text given thickness.

mod miter;
mod solid;
mod text;

use glam::DVec2;

use super::check;
use super::parameters::parameters;
use super::shape::{for_each_shape, triangulate_all};
use super::surface::surface;
use super::sweep::Sweep;
use crate::Result;
use crate::buffer::arrays::collected;
use crate::curve::{Curve, Shape, Triangulation};
use crate::geometry::{Geometry, MaterialIndex};
use crate::units::{Length, meters};
use solid::{Layer, Solid};
pub use text::Text;

parameters! {
    /// Shapes given thickness: three.js's `ExtrudeGeometry`.
    ///
    /// There is no index and the faces are flat. Each shape is two groups: its caps use material 0, its walls 1. A
    /// cap's uv is x and y. A wall's u is x or y, whichever it runs further in, and its v is 1 - z.
    pub struct Extrude {
        /// How far it reaches along z from zero. 1 m by default.
        depth: Length = meters(1.0),
        /// Cells along the walls. By default 1, and along a curve as many as follow it.
        steps: Option<u32> | u32 = None,
        /// Segments that a curve of the shape is cut into. 12 by default.
        curve_segments: u32 = 12,
        /// Whether both ends are rounded off. False by default.
        bevel_enabled: bool = false,
        /// How far a bevel reaches along z, past each end. 0.2 m by default.
        bevel_thickness: Length = meters(0.2),
        /// How far the body stands out from the caps. 0.1 m by default.
        bevel_size: Length = meters(0.1),
        /// How far the caps stand out from the shape; it may be negative. Zero by default.
        bevel_offset: Length = Length::ZERO,
        /// Bands in each bevel. 3 by default.
        bevel_segments: u32 = 3,
    }
}

impl Extrude {
    /// Makes the solid of a shape or a list of them. [`Shape::triangulate`] says which shapes are refused.
    ///
    /// A `bevel_offset` that makes a cap vanish or run into itself is an error.
    pub fn build(&self, shapes: impl AsRef<[Shape]>) -> Result<Geometry> {
        let bands = self.bands()?;
        let pieces = triangulate_all(shapes.as_ref(), self.curve_segments)?;
        check_walls(corner_count(&pieces), bands)?;
        extruded(&pieces, &self.layers()?)
    }

    /// Sweeps shapes along a curve, in `steps` equal distances. A shape's x runs along the normal of the curve's
    /// [frame](Curve::frenet_frames), and its y along the binormal. The depth and the bevel are not used.
    pub fn build_along(&self, shapes: impl AsRef<[Shape]>, path: &(impl Curve + ?Sized)) -> Result<Geometry> {
        let steps = self.steps.map_or_else(|| crate::curve::segments_that_follow(path, 1), Ok)?;
        let steps = check::at_least("steps", steps, 1)?;
        let pieces = triangulate_all(shapes.as_ref(), self.curve_segments)?;
        check_walls(corner_count(&pieces), steps.into())?;
        let stations = path.frenet_frames(steps, false)?.into_iter().zip(path.spaced_points(steps)?);
        extruded(&pieces, &collected(stations.map(|(frame, origin)| Layer::in_frame(&frame, origin)))?)
    }

    /// The cells from one cap to the other.
    fn bands(&self) -> Result<f64> {
        let in_bevel = if self.bevel_enabled { check::at_least("bevel_segments", self.bevel_segments, 1)? } else { 0 };
        Ok(f64::from(check::at_least("steps", self.steps.unwrap_or(1), 1)?) + 2.0 * f64::from(in_bevel))
    }

    /// The layers from the back cap to the front cap.
    fn layers(&self) -> Result<Vec<Layer>> {
        let depth = check::positive("depth", self.depth)?;
        let steps = self.steps.unwrap_or(1);
        let body = |spread| (0..=steps).map(move |step| (depth * (step as f64 / steps as f64), spread));
        if !self.bevel_enabled {
            return collected(body(0.0).map(Layer::level));
        }
        let thickness = check::positive("bevel_thickness", self.bevel_thickness)?;
        let size = check::not_negative("bevel_size", self.bevel_size)?;
        let offset = check::finite("bevel_offset", self.bevel_offset)?;
        let bevel = (0..self.bevel_segments).map(|band| {
            let step = Sweep::QUARTER.step(band, self.bevel_segments);
            (thickness * step.cos, offset + size * step.sin)
        });
        let back = bevel.clone().map(|(reach, spread)| (-reach, spread));
        let front = bevel.rev().map(|(reach, spread)| (depth + reach, spread));
        collected(back.chain(body(offset + size)).chain(front).map(Layer::level))
    }
}

fn corner_count(pieces: &[Triangulation]) -> usize {
    pieces.iter().map(|piece| piece.points().len()).sum()
}

/// Refuses too many layers before they are made. Nothing to draw is held to the limit of a triangle.
fn check_walls(corners: usize, bands: f64) -> Result<()> {
    check::vertex_count(6.0 * corners.max(3) as f64 * bands).map(drop)
}

fn extruded(pieces: &[Triangulation], layers: &[Layer]) -> Result<Geometry> {
    let solids = for_each_shape(pieces, |piece| Solid::new(piece, layers))?;
    let mut geometry = surface(solids.iter().map(Solid::vertex_count).sum::<usize>() as f64, |vertices| {
        for solid in &solids {
            solid.for_each_batch(|corners| vertices.push(corners, |corner| corner.moved(DVec2::ZERO)));
        }
        Ok(())
    })?;
    add_groups(&mut geometry, solids.iter())?;
    Ok(geometry)
}

fn add_groups<'a>(geometry: &mut Geometry, solids: impl Iterator<Item = &'a Solid<'a>> + Clone) -> Result<()> {
    geometry.reserve_groups(2 * solids.clone().count())?;
    let mut start = 0;
    for (count, material) in solids.flat_map(|solid| [(solid.cap_vertices(), 0), (solid.wall_vertices(), 1)]) {
        geometry.add_group(start, count, MaterialIndex(material));
        start += count;
    }
    Ok(())
}
