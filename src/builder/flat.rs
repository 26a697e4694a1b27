//! The plane, the circle and the ring. Each lies in the xy plane, centred on the origin, and faces +z.

use glam::{DVec2, DVec3, dvec2, dvec3};

use super::check;
use super::parameters::parameters;
use super::surface::{Rows, Triangles, Vertex, surface, with_grid};
use super::sweep::{Step, Sweep, fractions};
use crate::Result;
use crate::error::ensure;
use crate::geometry::Geometry;
use crate::units::{Angle, Length, degrees, meters};

parameters! {
    /// A rectangle in the xy plane that faces +z: three.js's `PlaneGeometry`. Rows run from the top down.
    pub struct Plane {
        /// The size along x. 1 m by default.
        width: Length = meters(1.0),
        /// The size along y. 1 m by default.
        height: Length = meters(1.0),
        /// Cells along x. 1 by default.
        width_segments: u32 = 1,
        /// Cells along y. 1 by default.
        height_segments: u32 = 1,
    }
}

impl Plane {
    /// Makes the geometry. The sides must be positive, with at least one cell along each.
    pub fn build(&self) -> Result<Geometry> {
        let width = check::positive("width", self.width)?;
        let height = check::positive("height", self.height)?;
        let columns = check::at_least("width_segments", self.width_segments, 1)?;
        let rows = check::at_least("height_segments", self.height_segments, 1)?;
        let geometry = surface(check::grid(columns, rows), |vertices| {
            let across = fractions(columns)?;
            for down in fractions(rows)? {
                vertices.push(&across, |&u| Vertex {
                    position: dvec3((u - 0.5) * width, (0.5 - down) * height, 0.0),
                    normal: DVec3::Z,
                    uv: dvec2(u, 1.0 - down),
                });
            }
            Ok(())
        })?;
        with_grid(geometry, columns, rows)
    }
}

/// Writes an arc of a disk whose image fills the square around `outer_radius`.
fn push_arc(vertices: &mut Rows<'_>, steps: &[Step], radius: f64, outer_radius: f64) {
    let in_image = radius / outer_radius * 0.5;
    vertices.push(steps, |step| {
        let direction = dvec2(step.cos, step.sin);
        Vertex { position: (direction * radius).extend(0.0), normal: DVec3::Z, uv: direction * in_image + 0.5 }
    });
}

parameters! {
    /// A disk or a slice of one in the xy plane, facing +z: three.js's `CircleGeometry`. Vertex 0 is the centre.
    pub struct Circle {
        /// 1 m by default.
        radius: Length = meters(1.0),
        /// Triangles around. 32 by default.
        segments: u32 = 32,
        /// Where the rim starts, counter-clockwise from +x. 0 by default.
        theta_start: Angle = Angle::ZERO,
        /// How far the rim sweeps. A whole turn by default.
        theta_length: Angle = degrees(360.0),
    }
}

impl Circle {
    /// Makes the geometry. It needs a positive radius and three segments.
    pub fn build(&self) -> Result<Geometry> {
        let radius = check::positive("radius", self.radius)?;
        let segments = check::at_least("segments", self.segments, 3)?;
        let sweep = Sweep::checked("theta", self.theta_start, self.theta_length)?;
        let geometry = surface(f64::from(segments) + 2.0, |vertices| {
            vertices.push(&[()], |()| Vertex { position: DVec3::ZERO, normal: DVec3::Z, uv: DVec2::splat(0.5) });
            push_arc(vertices, &sweep.steps(segments)?, radius, radius);
            Ok(())
        })?;
        let mut triangles = Triangles::over(&geometry)?;
        (1..=segments).for_each(|rim| triangles.push([rim, rim + 1, 0], 0));
        Ok(triangles.finish(geometry))
    }
}

parameters! {
    /// A flat ring or an arc of one in the xy plane, facing +z: three.js's `RingGeometry`. Rows run outwards.
    pub struct Ring {
        /// The radius of the hole; zero makes a disk. 0.5 m by default.
        inner_radius: Length = meters(0.5),
        /// 1 m by default.
        outer_radius: Length = meters(1.0),
        /// Cells around. 32 by default.
        theta_segments: u32 = 32,
        /// Cells across. 1 by default.
        phi_segments: u32 = 1,
        /// Where the arc starts, counter-clockwise from +x. 0 by default.
        theta_start: Angle = Angle::ZERO,
        /// How far the arc sweeps. A whole turn by default.
        theta_length: Angle = degrees(360.0),
    }
}

impl Ring {
    /// Makes the geometry. The outer radius must be the larger, with three cells around and one across.
    pub fn build(&self) -> Result<Geometry> {
        let inner = check::not_negative("inner_radius", self.inner_radius)?;
        let outer = check::positive("outer_radius", self.outer_radius)?;
        ensure!(
            outer > inner,
            Argument,
            "outer_radius is {}; it must be larger than inner_radius, which is {}",
            self.outer_radius,
            self.inner_radius
        );
        let columns = check::at_least("theta_segments", self.theta_segments, 3)?;
        let rows = check::at_least("phi_segments", self.phi_segments, 1)?;
        let sweep = Sweep::checked("theta", self.theta_start, self.theta_length)?;
        let geometry = surface(check::grid(columns, rows), |vertices| {
            let steps = sweep.steps(columns)?;
            for outwards in fractions(rows)? {
                push_arc(vertices, &steps, inner + outwards * (outer - inner), outer);
            }
            Ok(())
        })?;
        with_grid(geometry, columns, rows)
    }
}
