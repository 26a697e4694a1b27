//! Cutting triangles to the box, in f64, into the same pieces as three.js.

use glam::{DMat3, DVec3, Vec3};

use super::output::DecalCorner;
use super::projector::Frame;
use crate::Result;
use crate::context::List;
use crate::kernel::Mesh;
use crate::kernel::access::Source;
use crate::simd::each;

/// The faces of the box, in the order of cutting: +x, -x, +y, -y, +z, -z.
const FACES: usize = 6;

pub(super) struct Clipper<'a> {
    pub mesh: &'a Mesh<'a>,
    pub positions: Source<'a, 3>,
    pub normals: Option<Source<'a, 3>>,
    pub frame: &'a Frame,
}

/// A point of a triangle.
#[derive(Clone, Copy)]
struct Point {
    in_box: DVec3,
    weights: DVec3,
}

/// A source triangle's corners, in the output's space.
struct Surface {
    triangle: u32,
    positions: DMat3,
    normals: DMat3,
}

impl Clipper<'_> {
    #[inline(always)]
    pub(super) fn clip_all(&self, triangles: &[u32], corners: &mut List<'_, DecalCorner>) -> Result<()> {
        let (frame, half) = (self.frame, self.frame.size * 0.5);
        for &triangle in triangles {
            let vertices = self.mesh.triangle(triangle as usize)?;
            let rest: [_; 3] = each(
                #[inline(always)]
                |side| Vec3::from(self.positions.item(vertices[side])).as_dvec3(),
            );
            let in_box: [_; 3] = each(
                #[inline(always)]
                |side| frame.to_box.transform_point3(rest[side]),
            );
            let [a, b, c] = each(
                #[inline(always)]
                |side| in_box[side].cmpgt(half).bitmask() | in_box[side].cmplt(-half).bitmask() << 3,
            );
            if a & b & c != 0 || !(in_box[0] + in_box[1] + in_box[2]).is_finite() || !self.faces_projector(in_box) {
                continue;
            }
            let surface = self.surface(triangle, vertices, rest);
            let whole = each(|side| Point { in_box: in_box[side], weights: DVec3::AXES[side] });
            if a | b | c == 0 {
                self.emit(&surface, whole, corners)?;
            } else {
                self.cut(&surface, whole, 0, corners)?;
            }
        }
        Ok(())
    }

    #[inline(always)]
    fn faces_projector(&self, [a, b, c]: [DVec3; 3]) -> bool {
        self.frame.least_cosine.is_none_or(|least_cosine| {
            let normal = (b - a).cross(c - a);
            (if self.frame.is_mirrored { -normal.z } else { normal.z }) > least_cosine * normal.length()
        })
    }

    #[inline(always)]
    fn surface(&self, triangle: u32, vertices: [usize; 3], rest: [DVec3; 3]) -> Surface {
        let [a, b, c] = each(
            #[inline(always)]
            |side| self.frame.to_output.transform_point3(rest[side]),
        );
        let [a_normal, b_normal, c_normal] = match self.normals {
            None => [DVec3::ZERO; 3],
            Some(normals) => each(
                #[inline(always)]
                |side| {
                    (self.frame.turn_normals * Vec3::from(normals.item(vertices[side])).as_dvec3()).normalize_or_zero()
                },
            ),
        };
        Surface {
            triangle,
            positions: DMat3::from_cols(a, b, c),
            normals: DMat3::from_cols(a_normal, b_normal, c_normal),
        }
    }

    /// Cuts a piece by `first_face` and the later faces. A point on a face is inside.
    fn cut(
        &self,
        surface: &Surface,
        piece: [Point; 3],
        first_face: usize,
        corners: &mut List<'_, DecalCorner>,
    ) -> Result<()> {
        for face in first_face..FACES {
            let (axis, sign) = (face / 2, if face % 2 == 0 { 1.0 } else { -1.0 });
            let heights = piece.map(|point| point.in_box[axis] * sign - self.frame.size[axis] * 0.5);
            let crossing = |from: usize, to: usize| {
                let (share, start, end) = (heights[from] / (heights[from] - heights[to]), piece[from], piece[to]);
                Point {
                    in_box: start.in_box + (end.in_box - start.in_box) * share,
                    weights: start.weights + (end.weights - start.weights) * share,
                }
            };
            let mut go_on = |piece| self.cut(surface, piece, face + 1, corners);
            let tip =
                |inside: usize| [piece[inside], crossing(inside, (inside + 1) % 3), crossing(inside, (inside + 2) % 3)];
            // The two corners that stay, and where the edges to them from the lost one cross the face.
            let quad = |lost: usize, p: usize, q: usize| (piece[p], piece[q], crossing(lost, p), crossing(lost, q));
            return match heights.map(|height| height > 0.0) {
                [false, false, false] => continue,
                [true, true, true] => Ok(()),
                [false, true, true] => go_on(tip(0)),
                [true, false, true] => go_on(tip(1)),
                [true, true, false] => go_on(tip(2)),
                [false, true, false] => {
                    let (p, q, near_p, near_q) = quad(1, 0, 2);
                    go_on([near_p, q, p]).and_then(|()| go_on([q, near_p, near_q]))
                }
                [first_is_lost, ..] => {
                    let (p, q, near_p, near_q) = if first_is_lost { quad(0, 1, 2) } else { quad(2, 0, 1) };
                    go_on([p, q, near_p]).and_then(|()| go_on([near_q, near_p, q]))
                }
            };
        }
        self.emit(surface, piece, corners)
    }

    #[inline(always)]
    fn emit(&self, surface: &Surface, [a, b, c]: [Point; 3], corners: &mut List<'_, DecalCorner>) -> Result<()> {
        for Point { in_box, weights } in if self.frame.reverses { [a, c, b] } else { [a, b, c] } {
            let uv = (in_box.truncate() / self.frame.size.truncate() + 0.5).as_vec2();
            corners.push([
                (surface.positions * weights).as_vec3().extend(uv.x).into(),
                (surface.normals * weights).as_vec3().extend(uv.y).into(),
                weights.as_vec3().extend(f32::from_bits(surface.triangle)).into(),
            ])?;
        }
        Ok(())
    }
}
