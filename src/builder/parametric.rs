//! A grid sampled from a function.

use glam::{DVec3, dvec2};

use super::check;
use super::parameters::parameters;
use super::surface::{Triangles, Vertex, surface};
use super::sweep::fractions;
use crate::Result;
use crate::buffer::arrays::with_capacity;
use crate::error::ensure;
use crate::geometry::Geometry;

/// The step of the differences that give a normal.
const STEP: f64 = 1e-5;

parameters! {
    /// A grid sampled from a function of u and v: three.js's `ParametricGeometry`. A vertex's uv is its (u, v).
    pub struct Parametric {
        /// Cells along u. 8 by default.
        slices: u32 = 8,
        /// Cells along v. 8 by default.
        stacks: u32 = 8,
    }
}

impl Parametric {
    /// Makes the geometry from a function of u and v, each from 0 to 1, that gives finite points in metres.
    ///
    /// The function is called three times a vertex, for the point and for its normal. [`surfaces`](super::surfaces)
    /// has some.
    pub fn build(&self, mut function: impl FnMut(f64, f64) -> DVec3) -> Result<Geometry> {
        let columns = check::at_least("slices", self.slices, 1)?;
        let rows = check::at_least("stacks", self.stacks, 1)?;
        let mut point = |u: f64, v: f64| {
            let point = function(u, v);
            let finite = point.as_vec3().is_finite();
            ensure!(finite, Argument, "the function gave {point} at u = {u}, v = {v}; points must be finite as f32");
            Ok(point)
        };
        let geometry = surface(check::grid(columns, rows), |vertices| {
            let across = fractions(columns)?;
            let mut row = with_capacity(columns as usize + 1)?;
            for v in fractions(rows)? {
                row.clear();
                for &u in &across {
                    // The step goes backwards where it can, so that the function never leaves its square.
                    let [du, dv] = [u, v].map(|at| if at >= STEP { -STEP } else { STEP });
                    let position = point(u, v)?;
                    let along_u = (point(u + du, v)? - position) * du.signum();
                    let along_v = (point(u, v + dv)? - position) * dv.signum();
                    row.push(Vertex { position, normal: along_u.cross(along_v).normalize_or_zero(), uv: dvec2(u, v) });
                }
                vertices.push(&row, |&vertex| vertex);
            }
            Ok(())
        })?;
        let mut triangles = Triangles::over(&geometry)?;
        let next = columns + 1;
        triangles.grid_of([0, 1, next, 1, next + 1, next], 0, columns, rows);
        Ok(triangles.finish(geometry))
    }
}
