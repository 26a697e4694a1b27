//! The torus and the torus knot.

use std::f64::consts::TAU;

use glam::{DVec3, dvec2, dvec3};

use super::check;
use super::parameters::parameters;
use super::surface::{Triangles, Vertex, surface, with_grid};
use super::sweep::Sweep;
use crate::Result;
use crate::geometry::Geometry;
use crate::units::{Angle, Length, degrees, meters};

parameters! {
    /// A tube bent around a circle in the xy plane: three.js's `TorusGeometry`. u runs along it and v around it.
    pub struct Torus {
        /// From the origin to the middle of the tube. 1 m by default.
        radius: Length = meters(1.0),
        /// The tube's own radius. 0.4 m by default.
        tube: Length = meters(0.4),
        /// Cells around the tube. 12 by default.
        radial_segments: u32 = 12,
        /// Cells along the tube. 48 by default.
        tubular_segments: u32 = 48,
        /// How far it sweeps from +x towards +y. A whole turn by default.
        arc: Angle = degrees(360.0),
    }
}

impl Torus {
    /// Makes the geometry. It needs positive radii and three cells each way.
    pub fn build(&self) -> Result<Geometry> {
        let radius = check::positive("radius", self.radius)?;
        let tube = check::positive("tube", self.tube)?;
        let rows = check::at_least("radial_segments", self.radial_segments, 3)?;
        let columns = check::at_least("tubular_segments", self.tubular_segments, 3)?;
        let arc = Sweep { start: 0.0, length: check::sweep("arc", self.arc)? };
        let geometry = surface(check::grid(columns, rows), |vertices| {
            let along = arc.steps(columns)?;
            for around in Sweep::TURN.steps(rows)? {
                let reach = radius + tube * around.cos;
                vertices.push(&along, |along| Vertex {
                    position: dvec3(reach * along.cos, reach * along.sin, tube * around.sin),
                    normal: dvec3(around.cos * along.cos, around.cos * along.sin, around.sin),
                    uv: dvec2(along.fraction, around.fraction),
                });
            }
            Ok(())
        })?;
        let mut triangles = Triangles::over(&geometry)?;
        let next = columns + 1;
        triangles.grid_of([next, 0, next + 1, 0, 1, next + 1], 0, columns, rows);
        Ok(triangles.finish(geometry))
    }
}

parameters! {
    /// A tube bent around a knot: three.js's `TorusKnotGeometry`. Vertices run in rings along the knot.
    pub struct TorusKnot {
        /// The knot lies between a half and one and a half of this from the z axis. 1 m by default.
        radius: Length = meters(1.0),
        /// The tube's own radius. 0.4 m by default.
        tube: Length = meters(0.4),
        /// Cells along the tube. 64 by default.
        tubular_segments: u32 = 64,
        /// Cells around the tube. 8 by default.
        radial_segments: u32 = 8,
        /// Turns around the axis. 2 by default.
        p: u32 = 2,
        /// Turns through the hole. 3 by default.
        q: u32 = 3,
    }
}

/// How far ahead, in radians around the axis, three.js looks for the knot's direction. Textures depend on it.
const LOOK_AHEAD: f64 = 0.01;

impl TorusKnot {
    /// Makes the geometry. It needs positive radii, three cells each way, and `p` and `q` of at least one.
    pub fn build(&self) -> Result<Geometry> {
        let radius = check::positive("radius", self.radius)?;
        let tube = check::positive("tube", self.tube)?;
        let rings = check::at_least("tubular_segments", self.tubular_segments, 3)?;
        let columns = check::at_least("radial_segments", self.radial_segments, 3)?;
        let p = f64::from(check::at_least("p", self.p, 1)?);
        let q = f64::from(check::at_least("q", self.q, 1)?);
        // Angles are unit complex numbers, so that looking ahead is a product and needs no more sines.
        let turn = |angle: f64| {
            let (sin, cos) = libm::sincos(angle);
            dvec2(cos, sin)
        };
        let on_unit_knot = |around: glam::DVec2, through: glam::DVec2| -> DVec3 {
            (around * (2.0 + through.x)).extend(through.y) * 0.5
        };
        let ahead_around = turn(LOOK_AHEAD);
        let ahead_through = turn(LOOK_AHEAD * q / p);
        let geometry = surface(check::grid(columns, rings), |vertices| {
            let steps = Sweep::TURN.steps(columns)?;
            for ring in 0..=rings {
                let angle = f64::from(ring % rings) / f64::from(rings) * TAU;
                let around = turn(angle * p);
                let through = turn(angle * q);
                let here = on_unit_knot(around, through);
                let ahead = on_unit_knot(ahead_around.rotate(around), ahead_through.rotate(through));
                let binormal = (ahead - here).cross(ahead + here).normalize_or_zero();
                let outward = binormal.cross(ahead - here).normalize_or_zero();
                let middle = here * radius;
                let u = f64::from(ring) / f64::from(rings);
                vertices.push(&steps, |step| {
                    let normal = binormal * step.sin - outward * step.cos;
                    Vertex { position: middle + normal * tube, normal, uv: dvec2(u, step.fraction) }
                });
            }
            Ok(())
        })?;
        with_grid(geometry, columns, rings)
    }
}
