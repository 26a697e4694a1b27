//! The box with rounded edges and corners.

use std::f64::consts::{FRAC_PI_2, FRAC_PI_4};

use glam::dvec2;

use super::check;
use super::cuboid::{FACES, checked_size};
use super::parameters::parameters;
use super::surface::{Vertex, surface};
use crate::Result;
use crate::buffer::arrays::collected;
use crate::geometry::{Geometry, MaterialIndex};
use crate::units::{Length, meters};

parameters! {
    /// A box with rounded edges and corners, centred on the origin: three.js's `RoundedBoxGeometry`.
    ///
    /// There is no index. The faces +x, -x, +y, -y, +z and -z are groups 0 to 5, and each shows the whole image,
    /// spread by distance over the surface.
    pub struct RoundedBox {
        /// The size along x. 1 m by default.
        width: Length = meters(1.0),
        /// The size along y. 1 m by default.
        height: Length = meters(1.0),
        /// The size along z. 1 m by default.
        depth: Length = meters(1.0),
        /// Cells on each face's half of an edge. 2 by default.
        segments: u32 = 2,
        /// The radius of the edges, cut down to half the shortest side. 0.1 m by default.
        radius: Length = meters(0.1),
    }
}

/// One of the lines that cut a face along an axis.
#[derive(Clone, Copy)]
struct Cut {
    /// Where its end of the flat band is.
    anchor: f64,
    /// The tangent of the normal's angle from the face's own.
    lean: f64,
    in_image: f64,
}

/// The lines across a face of this width, from its low side to its high side.
fn cuts(width: f64, radius: f64, segments: u32) -> Result<Vec<Cut>> {
    let unrolled = width - 2.0 * radius + radius * FRAC_PI_2;
    let low = (0..=segments).rev().map(|step| {
        let lean = f64::from(step) / f64::from(segments);
        Cut { anchor: radius - width / 2.0, lean: -lean, in_image: radius * (FRAC_PI_4 - libm::atan(lean)) / unrolled }
    });
    let high = low.clone().rev().map(|cut| Cut { anchor: -cut.anchor, lean: -cut.lean, in_image: 1.0 - cut.in_image });
    collected(low.chain(high))
}

impl RoundedBox {
    /// Makes the geometry. It needs positive sides, one segment and a radius that is not negative.
    pub fn build(&self) -> Result<Geometry> {
        let size = checked_size(self.width, self.height, self.depth)?;
        let segments = check::at_least("segments", self.segments, 1)?;
        let radius = check::not_negative("radius", self.radius)?.min(size.min_element() / 2.0);
        let cells = 2.0 * f64::from(segments) + 1.0;
        let mut geometry = surface(36.0 * cells * cells, |vertices| {
            for face in FACES {
                let [across, up] = [face.right, face.up].map(|axis| cuts(axis.abs().dot(size), radius, segments));
                let across = across?;
                let up = up?;
                let middle = face.outward * (size / 2.0 - radius);
                let vertex = |&(x, y): &(Cut, Cut)| {
                    let normal = (face.outward + face.right * x.lean + face.up * y.lean).normalize();
                    let position = middle + face.right * x.anchor + face.up * y.anchor + normal * radius;
                    Vertex { position, normal, uv: dvec2(x.in_image, y.in_image) }
                };
                for row in up.windows(2).rev() {
                    for column in across.windows(2) {
                        let corners = [(0, 1), (0, 0), (1, 1), (0, 0), (1, 0), (1, 1)];
                        vertices.push(&corners.map(|(x, y)| (column[x], row[y])), vertex);
                    }
                }
            }
            Ok(())
        })?;
        let per_face = geometry.vertex_count() / FACES.len();
        (0..6).for_each(|face| geometry.add_group(face as usize * per_face, per_face, MaterialIndex(face)));
        Ok(geometry)
    }
}
