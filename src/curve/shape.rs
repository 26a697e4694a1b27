//! Outlines with holes, and the triangles that fill them.

use glam::DVec2;

use super::contour::{doubled_area, turning_corners};
use super::fill::{contour_name, fill};
use super::point::check_runs;
use super::{Contours, Curve, Path};
use crate::Result;
use crate::buffer::arrays::check_room;
use crate::error::ensure;

/// An outline with holes. Each contour is closed by a line, and may run either way.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct Shape {
    /// The outer contour.
    pub outline: Path,
    /// The contours cut out of it.
    pub holes: Vec<Path>,
}

impl Shape {
    /// A shape with no holes.
    pub fn new(outline: impl Into<Path>) -> Self {
        Self { outline: outline.into(), holes: Vec::new() }
    }

    /// The shape with one more hole.
    pub fn with_hole(mut self, hole: impl Into<Path>) -> Self {
        self.holes.push(hole.into());
        self
    }

    fn paths(&self) -> impl Iterator<Item = &Path> {
        std::iter::once(&self.outline).chain(&self.holes)
    }

    /// The most corners that sampling can give.
    pub(crate) fn runs(&self, curve_segments: u32) -> usize {
        self.paths().fold(0, |runs, path| runs.saturating_add(path.curves().runs(curve_segments)).saturating_add(1))
    }

    /// Samples the contours, drops corners that lie in a line, and fills the rest in O(n log n) time.
    ///
    /// It is an error for a contour to have no area, for contours to cross themselves or each other, and for a hole to
    /// lie outside the outline or inside another hole. Contours may touch only at a corner that both have.
    pub fn triangulate(&self, curve_segments: u32) -> Result<Triangulation> {
        check_runs("curve_segments", self.runs(curve_segments))?;
        // The sweep keeps many small lists.
        check_room(self.runs(curve_segments), 256)?;
        let mut contours = Contours::default();
        for (contour, path) in self.paths().enumerate() {
            let corners = corners(path, curve_segments, contour == 0);
            contours.push(corners.map_err(|error| error.within(contour_name(contour)))?);
        }
        Triangulation::new(contours)
    }
}

/// Lets one shape stand where a list is asked for.
impl AsRef<[Shape]> for Shape {
    fn as_ref(&self) -> &[Shape] {
        std::slice::from_ref(self)
    }
}

fn corners(path: &Path, curve_segments: u32, clockwise: bool) -> Result<Vec<DVec2>> {
    let mut points = if path.curves().is_empty() { Vec::new() } else { path.curves().flatten(curve_segments)? };
    if (doubled_area(&points) < 0.0) != clockwise {
        points.reverse();
    }
    // Filling the points as a buffer will hold them keeps every triangle facing forward there.
    let rounded: Vec<_> = turning_corners(&points).iter().map(|point| point.as_vec2().as_dvec2()).collect();
    let corners = turning_corners(&rounded);
    ensure!(corners.len() >= 3, Degenerate, "it has no area; a contour needs three corners that are not in a line");
    Ok(corners)
}

/// A filled shape. Every edge of a contour is an edge of a triangle, and no triangle lacks area.
#[derive(Clone, Debug, PartialEq)]
pub struct Triangulation {
    pub(crate) contours: Contours,
    triangles: Vec<[u32; 3]>,
}

impl Triangulation {
    /// Every coordinate must be an `f32` value.
    pub(crate) fn new(contours: Contours) -> Result<Self> {
        Ok(Self { triangles: fill(&contours)?, contours })
    }

    /// The same triangles with each point scaled and then moved.
    pub(crate) fn placed(mut self, scale: f64, offset: DVec2) -> Self {
        self.contours.points.iter_mut().for_each(|point| *point = *point * scale + offset);
        self
    }

    /// The corners of the outline, clockwise, and then those of each hole, counter-clockwise.
    pub fn points(&self) -> &[DVec2] {
        &self.contours.points
    }

    /// Where each contour starts in [`points`](Self::points).
    pub fn contour_starts(&self) -> &[u32] {
        &self.contours.starts
    }

    /// The triangles, counter-clockwise.
    pub fn triangles(&self) -> &[[u32; 3]] {
        &self.triangles
    }
}
