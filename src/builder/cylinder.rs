//! The cylinder and the cone.

use glam::{DVec2, DVec3, dvec2, dvec3};

use super::check;
use super::parameters::parameters;
use super::surface::{Triangles, Vertex, surface};
use super::sweep::{Sweep, fractions};
use crate::Result;
use crate::error::ensure;
use crate::geometry::{Geometry, MaterialIndex};
use crate::units::{Angle, Length, degrees, meters};

parameters! {
    /// A cylinder or a frustum on the y axis, centred on the origin: three.js's `CylinderGeometry`.
    ///
    /// The side is group 0, the top cap 1 and the bottom cap 2. An end with no radius has no cap.
    pub struct Cylinder {
        /// The radius at +y. 1 m by default.
        radius_top: Length = meters(1.0),
        /// The radius at -y. 1 m by default.
        radius_bottom: Length = meters(1.0),
        /// 1 m by default.
        height: Length = meters(1.0),
        /// Cells around. 32 by default.
        radial_segments: u32 = 32,
        /// Cells down the side. 1 by default.
        height_segments: u32 = 1,
        /// Whether to leave the caps out. False by default.
        open_ended: bool = false,
        /// Where the sweep starts, from +z towards +x. 0 by default.
        theta_start: Angle = Angle::ZERO,
        /// How far it sweeps. The cut faces of a part stay open. A whole turn by default.
        theta_length: Angle = degrees(360.0),
    }
}

struct Cap {
    radius: f64,
    /// 1 at the top and -1 at the bottom.
    facing: f64,
    material: u32,
}

impl Cylinder {
    /// Makes the geometry. It needs a positive height, one radius above zero, three cells around and one down.
    pub fn build(&self) -> Result<Geometry> {
        let top = check::not_negative("radius_top", self.radius_top)?;
        let bottom = check::not_negative("radius_bottom", self.radius_bottom)?;
        ensure!(top > 0.0 || bottom > 0.0, Argument, "radius_top and radius_bottom are both 0; one must be positive");
        let height = check::positive("height", self.height)?;
        let columns = check::at_least("radial_segments", self.radial_segments, 3)?;
        let rows = check::at_least("height_segments", self.height_segments, 1)?;
        let sweep = Sweep::checked("theta", self.theta_start, self.theta_length)?;
        let ends = [Cap { radius: top, facing: 1.0, material: 1 }, Cap { radius: bottom, facing: -1.0, material: 2 }];
        let caps = || ends.iter().filter(|cap| !self.open_ended && cap.radius > 0.0);

        let cap_vertices = caps().count() as f64 * (2.0 * f64::from(columns) + 1.0);
        let mut geometry = surface(check::grid(columns, rows) + cap_vertices, |vertices| {
            let steps = sweep.steps(columns)?;
            let lean = dvec2(height, bottom - top).normalize();
            for down in fractions(rows)? {
                let radius = top * (1.0 - down) + bottom * down;
                vertices.push(&steps, |step| Vertex {
                    position: dvec3(radius * step.sin, (0.5 - down) * height, radius * step.cos),
                    normal: dvec3(lean.x * step.sin, lean.y, lean.x * step.cos),
                    uv: dvec2(step.fraction, 1.0 - down),
                });
            }
            for &Cap { radius, facing, .. } in caps() {
                let normal = dvec3(0.0, facing, 0.0);
                let y = facing * height * 0.5;
                vertices.push(&steps[1..], |_| Vertex {
                    position: DVec3::ZERO.with_y(y),
                    normal,
                    uv: DVec2::splat(0.5),
                });
                vertices.push(&steps, |step| Vertex {
                    position: dvec3(radius * step.sin, y, radius * step.cos),
                    normal,
                    uv: dvec2(step.cos, step.sin * facing) * 0.5 + 0.5,
                });
            }
            Ok(())
        })?;

        let mut triangles = Triangles::over(&geometry)?;
        let below = columns + 1;
        for column in 0..columns {
            for row in 0..rows {
                if row > 0 || top > 0.0 {
                    triangles.push([0, below, 1], row * below + column);
                }
                if row < rows - 1 || bottom > 0.0 {
                    triangles.push([below, below + 1, 1], row * below + column);
                }
            }
        }
        geometry.add_group(0, triangles.len(), MaterialIndex(0));
        for (number, cap) in (0..).zip(caps()) {
            geometry.add_group(triangles.len(), columns as usize * 3, MaterialIndex(cap.material));
            let corners = if cap.facing > 0.0 { [columns, columns + 1, 0] } else { [columns + 1, columns, 0] };
            triangles.repeat(corners, below * (rows + 1) + number * (2 * columns + 1), columns);
        }
        Ok(triangles.finish(geometry))
    }
}

parameters! {
    /// A cone with its point at +y, centred on the origin: three.js's `ConeGeometry`.
    ///
    /// The side is group 0 and the base group 2.
    pub struct Cone {
        /// The radius of the base. 1 m by default.
        radius: Length = meters(1.0),
        /// 1 m by default.
        height: Length = meters(1.0),
        /// Cells around. 32 by default.
        radial_segments: u32 = 32,
        /// Cells down the side. 1 by default.
        height_segments: u32 = 1,
        /// Whether to leave the base out. False by default.
        open_ended: bool = false,
        /// Where the sweep starts, from +z towards +x. 0 by default.
        theta_start: Angle = Angle::ZERO,
        /// How far it sweeps. A whole turn by default.
        theta_length: Angle = degrees(360.0),
    }
}

impl Cone {
    /// Makes the geometry. It needs a positive radius and height, three cells around and one down.
    pub fn build(&self) -> Result<Geometry> {
        check::positive("radius", self.radius)?;
        let Self { radius, height, radial_segments, height_segments, open_ended, theta_start, theta_length } = *self;
        let radius_top = Length::ZERO;
        let radius_bottom = radius;
        Cylinder {
            radius_top,
            radius_bottom,
            height,
            radial_segments,
            height_segments,
            open_ended,
            theta_start,
            theta_length,
        }
        .build()
    }
}
