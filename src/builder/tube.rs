//! A tube along a curve or through points.

use glam::{DVec3, Vec3, dvec2};

use super::check;
use super::parameters::parameters;
use super::surface::{Vertex, surface, with_grid};
use super::sweep::{Sweep, fractions};
use crate::Result;
use crate::buffer::arrays::{collected, with_capacity};
use crate::curve::{Curve, Frame, segments_that_follow};
use crate::error::ensure;
use crate::geometry::Geometry;
use crate::units::{Length, meters};

parameters! {
    /// A tube with open ends: three.js's `TubeGeometry`. Vertices run in rings; u runs along it and v around it.
    pub struct Tube {
        /// Cells along a curve. By default 64, or as many more as follow it within 0.5% of its length. A tube through
        /// points has a ring at each point.
        tubular_segments: Option<u32> | u32 = None,
        /// The radius. 1 m by default.
        radius: Length = meters(1.0),
        /// Cells around. 8 by default.
        radial_segments: u32 = 8,
        /// Whether the last ring repeats the first, with the twist spread along the tube. False by default.
        closed: bool = false,
    }
}

impl Tube {
    /// Makes a tube whose rings are at equal distances along a curve.
    pub fn build(&self, path: &(impl Curve + ?Sized)) -> Result<Geometry> {
        let rows = self.tubular_segments.map_or_else(|| segments_that_follow(path, 64), Ok)?;
        let rows = check::at_least("tubular_segments", rows, if self.closed { 3 } else { 1 })?;
        let radius = self.check(rows.into())?;
        self.sweep(path.frenet_frames(rows, self.closed)?, &fractions(rows)?, radius)
    }

    /// Makes a tube with a ring at each point, and u by distance. A closed one does not repeat its first point.
    ///
    /// It needs two points, or three when closed. No point may repeat either of the two before it, and the path may
    /// not fold straight back.
    pub fn build_through(&self, points: &[Vec3]) -> Result<Geometry> {
        let count = points.len();
        let least = if self.closed { 3 } else { 2 };
        ensure!(count >= least, Argument, "the path has {count} points; this tube needs at least {least}");
        let last = count - usize::from(!self.closed);
        let radius = self.check(last as f64)?;
        for (at, point) in points.iter().enumerate() {
            ensure!(point.is_finite(), Argument, "points[{at}] is {point}; it must be finite");
        }
        let point = |at: usize| points[at % count].as_dvec3();

        let mut distances = with_capacity(last + 1)?;
        distances.push(0.0);
        for at in 0..last {
            let length = point(at).distance(point(at + 1));
            let next = (at + 1) % count;
            ensure!(length > 0.0, Degenerate, "points[{at}] and points[{next}] are the same, {}", points[at]);
            distances.push(distances[at] + length);
        }
        let tangent = |at: usize| -> DVec3 {
            let [before, after] =
                if self.closed { [at + count - 1, at + 1] } else { [at.saturating_sub(1), last.min(at + 1)] };
            (point(after) - point(before)).normalize_or_zero()
        };
        let frames = Frame::transport(&mut (0..=last).map(|at| (point(at), tangent(at))), self.closed)?;
        let along = collected(distances.iter().map(|distance| distance / distances[last]))?;
        self.sweep(frames, &along, radius)
    }

    /// Checks what both forms share, and returns the radius.
    fn check(&self, rows: f64) -> Result<f64> {
        let columns = check::at_least("radial_segments", self.radial_segments, 3)?;
        check::vertex_count(check::grid(columns, 0) * (rows + 1.0))?;
        check::positive("radius", self.radius)
    }

    fn sweep(&self, mut frames: Vec<Frame>, along: &[f64], radius: f64) -> Result<Geometry> {
        let columns = self.radial_segments;
        let rows = frames.len() as u32 - 1;
        if self.closed {
            frames[rows as usize] = frames[0];
        }
        let geometry = surface(check::grid(columns, rows), |vertices| {
            let around = Sweep::TURN.steps(columns)?;
            for (frame, &u) in frames.iter().zip(along) {
                vertices.push(&around, |step| {
                    let normal = frame.binormal * step.sin - frame.normal * step.cos;
                    Vertex { position: frame.position + normal * radius, normal, uv: dvec2(u, step.fraction) }
                });
            }
            Ok(())
        })?;
        with_grid(geometry, columns, rows)
    }
}
