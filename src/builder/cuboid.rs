//! The box.

use glam::{DVec3, dvec2, dvec3};

use super::check;
use super::parameters::parameters;
use super::surface::{Triangles, Vertex, surface};
use super::sweep::fractions;
use crate::Result;
use crate::buffer::arrays::collected;
use crate::geometry::{Geometry, MaterialIndex};
use crate::units::{Length, meters};

/// A face of a box as seen from outside: unit vectors along the axes.
#[derive(Clone, Copy)]
pub(super) struct Face {
    pub outward: DVec3,
    pub right: DVec3,
    pub up: DVec3,
}

/// In the order of their groups.
pub(super) const FACES: [Face; 6] = [
    Face { outward: DVec3::X, right: DVec3::NEG_Z, up: DVec3::Y },
    Face { outward: DVec3::NEG_X, right: DVec3::Z, up: DVec3::Y },
    Face { outward: DVec3::Y, right: DVec3::X, up: DVec3::NEG_Z },
    Face { outward: DVec3::NEG_Y, right: DVec3::X, up: DVec3::Z },
    Face { outward: DVec3::Z, right: DVec3::X, up: DVec3::Y },
    Face { outward: DVec3::NEG_Z, right: DVec3::NEG_X, up: DVec3::Y },
];

/// The sides of a box, in metres.
pub(super) fn checked_size(width: Length, height: Length, depth: Length) -> Result<DVec3> {
    Ok(dvec3(check::positive("width", width)?, check::positive("height", height)?, check::positive("depth", depth)?))
}

parameters! {
    /// A box centred on the origin: three.js's `BoxGeometry`.
    ///
    /// The faces +x, -x, +y, -y, +z and -z are groups 0 to 5. Each has its own vertices and shows the whole image.
    pub struct Cuboid {
        /// The size along x. 1 m by default.
        width: Length = meters(1.0),
        /// The size along y. 1 m by default.
        height: Length = meters(1.0),
        /// The size along z. 1 m by default.
        depth: Length = meters(1.0),
        /// Cells along x. 1 by default.
        width_segments: u32 = 1,
        /// Cells along y. 1 by default.
        height_segments: u32 = 1,
        /// Cells along z. 1 by default.
        depth_segments: u32 = 1,
    }
}

impl Cuboid {
    /// A box with equal sides.
    pub fn cube(side: Length) -> Self {
        Self::new().width(side).height(side).depth(side)
    }

    /// Makes the geometry. The sides must be positive, with at least one cell along each.
    pub fn build(&self) -> Result<Geometry> {
        let size = checked_size(self.width, self.height, self.depth)?;
        let segments = dvec3(
            check::at_least("width_segments", self.width_segments, 1)?.into(),
            check::at_least("height_segments", self.height_segments, 1)?.into(),
            check::at_least("depth_segments", self.depth_segments, 1)?.into(),
        );
        let cells = FACES.map(|face| [face.right, face.up].map(|axis| axis.abs().dot(segments) as u32));
        let vertex_count = cells.iter().map(|&[columns, rows]| check::grid(columns, rows)).sum();
        let mut geometry = surface(vertex_count, |vertices| {
            for (face, [columns, rows]) in FACES.iter().zip(cells) {
                // Counted from the middle, so that two faces get the same bits on the edge that they share.
                let centred = |step: u32, steps: u32| (f64::from(step) - f64::from(steps) / 2.0) / f64::from(steps);
                let across = collected((0..=columns).map(|column| centred(column, columns)))?;
                for (row, down) in (0..).zip(fractions(rows)?) {
                    let middle = face.outward * 0.5 - face.up * centred(row, rows);
                    vertices.push(&across, |&across| Vertex {
                        position: (middle + face.right * across) * size,
                        normal: face.outward,
                        uv: dvec2(across + 0.5, 1.0 - down),
                    });
                }
            }
            Ok(())
        })?;
        let mut triangles = Triangles::over(&geometry)?;
        let mut first = 0;
        for (material, [columns, rows]) in (0..).zip(cells) {
            let start = triangles.len();
            triangles.grid(first, columns, rows);
            geometry.add_group(start, triangles.len() - start, MaterialIndex(material));
            first += (columns + 1) * (rows + 1);
        }
        Ok(triangles.finish(geometry))
    }
}
