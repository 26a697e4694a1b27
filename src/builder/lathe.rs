//! Profiles revolved around the y axis: the lathe and the capsule.

use std::f64::consts::FRAC_PI_2;

use glam::{DVec2, Vec2, dvec2, dvec3, vec2};

use super::check;
use super::parameters::parameters;
use super::surface::{Triangles, Vertex, surface};
use super::sweep::{Sweep, fractions};
use crate::Result;
use crate::buffer::arrays::{collected, try_collected};
use crate::error::{ensure, error};
use crate::geometry::Geometry;
use crate::units::{Angle, Length, degrees, meters};

/// x runs out from the axis and y along it.
struct ProfilePoint {
    position: DVec2,
    normal: DVec2,
    v: f64,
}

/// A column of vertices for each step around. The half of a cell that has no area at a pole is left out.
fn revolve(profile: &[ProfilePoint], sweep: Sweep, segments: u32) -> Result<Geometry> {
    let next = profile.len() as u32;
    let geometry = surface(check::grid(segments, next - 1), |vertices| {
        for step in sweep.steps(segments)? {
            let turned = |flat: DVec2| dvec3(flat.x * step.sin, flat.y, flat.x * step.cos);
            vertices.push(profile, |point| Vertex {
                position: turned(point.position),
                normal: turned(point.normal),
                uv: dvec2(step.fraction, point.v),
            });
        }
        Ok(())
    })?;
    let mut triangles = Triangles::over(&geometry)?;
    for column in 0..segments {
        for (vertex, ends) in (column * next..).zip(profile.windows(2)) {
            if ends[0].position.x > 0.0 {
                triangles.push([0, next, 1], vertex);
            }
            if ends[1].position.x > 0.0 {
                triangles.push([next + 1, 1, next], vertex);
            }
        }
    }
    Ok(triangles.finish(geometry))
}

parameters! {
    /// A profile revolved around the y axis: three.js's `LatheGeometry`.
    ///
    /// A profile that runs upwards faces outwards. u runs around, and v up the profile in equal steps.
    pub struct Lathe {
        /// The profile in metres: x out from the axis and y along it. By default, a double cone 1 m high.
        points: Vec<Vec2> = vec![vec2(0.0, -0.5), vec2(0.5, 0.0), vec2(0.0, 0.5)],
        /// Cells around. 12 by default.
        segments: u32 = 12,
        /// Where the sweep starts, from +z towards +x. 0 by default.
        phi_start: Angle = Angle::ZERO,
        /// How far it sweeps. A whole turn by default.
        phi_length: Angle = degrees(360.0),
    }
}

impl Lathe {
    /// Makes the geometry.
    ///
    /// It needs two points, not all on the axis. No point can have a negative x, repeat the one before it, or turn
    /// straight back to it.
    pub fn build(&self) -> Result<Geometry> {
        let points = &self.points;
        let count = self.points.len();
        ensure!(count >= 2, Argument, "a lathe needs at least 2 points, but there are {count}");
        let segments = check::at_least("segments", self.segments, 1)?;
        let sweep = Sweep::checked("phi", self.phi_start, self.phi_length)?;
        check::vertex_count((f64::from(segments) + 1.0) * count as f64)?;
        for (at, point) in points.iter().enumerate() {
            let checked = check::not_negative("x", meters(point.x)).and(check::finite("y", meters(point.y)));
            checked.map_err(|error| error.within(format_args!("points[{at}]")))?;
            ensure!(
                at == 0 || *point != points[at - 1],
                Degenerate,
                "points[{at}] is {point}, as is the one before it"
            );
        }
        ensure!(
            points.iter().any(|point| point.x > 0.0),
            Degenerate,
            "every point is on the axis, so there is no surface"
        );
        let profile = (0..count).map(|at| {
            // The normals of the two segments, each as long as its segment, add up to the normal of their chord.
            let chord = points[(at + 1).min(count - 1)].as_dvec2() - points[at.saturating_sub(1)].as_dvec2();
            let normal = dvec2(chord.y, -chord.x).try_normalize().ok_or_else(|| {
                error!(Degenerate, "the profile turns straight back at points[{at}], so that corner has no normal")
            })?;
            Ok(ProfilePoint { position: points[at].as_dvec2(), normal, v: at as f64 / (count - 1) as f64 })
        });
        revolve(&try_collected(profile)?, sweep, segments)
    }
}

parameters! {
    /// A cylinder with a hemisphere on each end, on the y axis and centred on the origin.
    ///
    /// It has the shape of three.js's `CapsuleGeometry`, but is laid out as a [`Lathe`]: in columns from the bottom
    /// pole up, starting at +z. v follows the distance along the profile.
    pub struct Capsule {
        /// 1 m by default.
        radius: Length = meters(1.0),
        /// The straight part between the caps; zero makes a sphere. 1 m by default.
        height: Length = meters(1.0),
        /// Cells up each cap. 4 by default.
        cap_segments: u32 = 4,
        /// Cells around. 8 by default.
        radial_segments: u32 = 8,
        /// Cells up the straight part. 1 by default.
        height_segments: u32 = 1,
    }
}

impl Capsule {
    /// Makes the geometry. It needs a positive radius, three cells around and one up each part.
    pub fn build(&self) -> Result<Geometry> {
        let radius = check::positive("radius", self.radius)?;
        let height = check::not_negative("height", self.height)?;
        let cap_rows = check::at_least("cap_segments", self.cap_segments, 1)?;
        let segments = check::at_least("radial_segments", self.radial_segments, 3)?;
        let side_rows = check::at_least("height_segments", self.height_segments, 1)? * u32::from(height > 0.0);
        check::vertex_count((f64::from(segments) + 1.0) * (2.0 * f64::from(cap_rows) + f64::from(side_rows) + 1.0))?;

        let cap_arc = radius * FRAC_PI_2;
        let quarter = Sweep::QUARTER.steps(cap_rows)?;
        // `up_side` is how far up the straight part the normal meets the axis, and `arcs` counts quarter circles.
        let point = |normal: DVec2, up_side: f64, arcs: f64| ProfilePoint {
            position: normal * radius + dvec2(0.0, (up_side - 0.5) * height),
            normal,
            v: (arcs * cap_arc + up_side * height) / (2.0 * cap_arc + height),
        };
        let bottom = quarter.iter().map(|step| point(dvec2(step.sin, -step.cos), 0.0, step.fraction));
        let side = fractions(side_rows)?.into_iter().skip(1).map(|up| point(DVec2::X, up, 1.0));
        let top = quarter[1..].iter().map(|step| point(dvec2(step.cos, step.sin), 1.0, 1.0 + step.fraction));
        revolve(&collected(bottom.chain(side).chain(top))?, Sweep::TURN, segments)
    }
}
