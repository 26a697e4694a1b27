//! The sphere of latitude and longitude.

use std::f64::consts::PI;

use glam::{dvec2, dvec3};

use super::check;
use super::parameters::parameters;
use super::surface::{Triangles, Vertex, surface};
use super::sweep::Sweep;
use crate::Result;
use crate::geometry::Geometry;
use crate::units::{Angle, Length, degrees, meters};

/// Two `f32` angles that were meant to add up to a half turn miss it by less than this.
const POLE_SLACK: f64 = 5e-7;

parameters! {
    /// A sphere or a part of one, centred on the origin: three.js's `SphereGeometry`.
    ///
    /// Rows run from the pole at +y down. The half of a cell that has no area at a pole is left out.
    pub struct Sphere {
        /// 1 m by default.
        radius: Length = meters(1.0),
        /// Cells around. 32 by default.
        width_segments: u32 = 32,
        /// Cells down. 16 by default.
        height_segments: u32 = 16,
        /// The first longitude, from -x towards +z. 0 by default.
        phi_start: Angle = Angle::ZERO,
        /// How far it sweeps around. A whole turn by default.
        phi_length: Angle = degrees(360.0),
        /// The first row's angle from +y. 0 by default.
        theta_start: Angle = Angle::ZERO,
        /// How far it sweeps down. A half turn by default.
        theta_length: Angle = degrees(180.0),
    }
}

impl Sphere {
    /// Makes the geometry. It needs a positive radius, three cells around and two down.
    pub fn build(&self) -> Result<Geometry> {
        let radius = check::positive("radius", self.radius)?;
        let columns = check::at_least("width_segments", self.width_segments, 3)?;
        let rows = check::at_least("height_segments", self.height_segments, 2)?;
        let around = Sweep::checked("phi", self.phi_start, self.phi_length)?;
        let mut down = Sweep::checked("theta", self.theta_start, self.theta_length)?;
        let from_north = down.start == 0.0;
        let to_south = down.start + down.length >= PI - POLE_SLACK;
        if to_south && down.start + down.length <= PI + POLE_SLACK {
            down.length = PI - down.start;
        }
        let geometry = surface(check::grid(columns, rows), |vertices| {
            let longitudes = around.steps(columns)?;
            for row in 0..=rows {
                let latitude = down.step(row, rows);
                // A pole's vertex serves one triangle, so it reads the image at the middle of that triangle's cell.
                let poles = f64::from(row == 0 && from_north) - f64::from(row == rows && to_south);
                let shift = poles * 0.5 / f64::from(columns);
                vertices.push(&longitudes, |longitude| {
                    let normal = dvec3(-longitude.cos * latitude.sin, latitude.cos, longitude.sin * latitude.sin);
                    let uv = dvec2(longitude.fraction + shift, 1.0 - latitude.fraction);
                    Vertex { position: normal * radius, normal, uv }
                });
            }
            Ok(())
        })?;
        let mut triangles = Triangles::over(&geometry)?;
        let below = columns + 1;
        for row in 0..rows {
            if row == 0 && down.start <= 0.0 {
                triangles.repeat([0, below, below + 1], 0, columns);
            } else if row == rows - 1 && to_south {
                triangles.repeat([1, 0, below + 1], row * below, columns);
            } else {
                triangles.repeat([1, 0, below + 1, 0, below, below + 1], row * below, columns);
            }
        }
        Ok(triangles.finish(geometry))
    }
}
