//! Cutting each triangle to the box as one polygon, after Sutherland and Hodgman (1974), and fanning it out.
//!
//! An edge is always cut from its inner end, and by the faces in one order, so two neighbours get the same bits along
//! it. Most triangles are inside or cross one face, and those take no loop.

use std::mem::MaybeUninit;

use bytemuck::Zeroable;

use super::far::{self, MAX_CORNERS};
use super::frame::Frame;
use super::place::{FAR, Placed, Surface};
use super::point::{DEPTH, FACES, Face, Point, UV, Vertex};
use crate::Result;
use crate::context::List;
use crate::simd::{Lanes, Vector, each};

/// How one face cuts a triangle.
struct Cut {
    /// The inner and the outer corner of each edge that crosses.
    edges: [[u8; 2]; 2],
    /// Corners are 0 to 2, and the crossings 3 and 4. Where two corners are outside, the fourth is not used.
    polygon: [u8; 4],
    len: u8,
}

/// By the set of corners that are outside, less one.
const CUTS: [Cut; 6] = [
    Cut { edges: [[2, 0], [1, 0]], polygon: [1, 2, 3, 4], len: 4 },
    Cut { edges: [[0, 1], [2, 1]], polygon: [2, 0, 3, 4], len: 4 },
    Cut { edges: [[2, 0], [2, 1]], polygon: [2, 3, 4, 4], len: 3 },
    Cut { edges: [[1, 2], [0, 2]], polygon: [0, 1, 3, 4], len: 4 },
    Cut { edges: [[1, 2], [1, 0]], polygon: [1, 3, 4, 4], len: 3 },
    Cut { edges: [[0, 1], [0, 2]], polygon: [0, 3, 4, 4], len: 3 },
];

/// For each axis, the bits of a point's coordinate along it.
const AXIS_MASKS: [[u32; 12]; 3] = {
    let mut masks = [[0; 12]; 3];
    masks[0][UV] = !0;
    masks[1][UV + 1] = !0;
    masks[2][DEPTH] = !0;
    masks
};

/// The points of a convex polygon, in order.
#[derive(Clone, Copy, Default)]
struct Polygon {
    points: [u32; MAX_CORNERS],
    len: usize,
}

impl Polygon {
    #[inline(always)]
    fn counting_from(first: u32, len: usize) -> Self {
        Self { points: each(|at| first + at as u32), len }
    }

    /// Only rounding could bring more corners than there is room for.
    #[inline(always)]
    fn push_if(&mut self, is_wanted: bool, point: u32) {
        self.points[self.len % MAX_CORNERS] = point;
        self.len = (self.len + usize::from(is_wanted)).min(MAX_CORNERS - 1);
    }
}

/// The loose vertices of a vector of triangles.
struct Fans<'a> {
    vertices: &'a mut [MaybeUninit<Vertex>],
    len: usize,
    reverses: bool,
}

impl Fans<'_> {
    /// Writes a triangle, and keeps it if it is wanted.
    #[inline(always)]
    fn push_if(&mut self, is_wanted: bool, source: Vertex, [a, b, c]: [u32; 3]) {
        let points = if self.reverses { [a, c, b] } else { [a, b, c] };
        for (vertex, point) in self.vertices[self.len..][..3].iter_mut().zip(points) {
            vertex.write(Vertex { point, ..source });
        }
        self.len += 3 * usize::from(is_wanted);
    }
}

pub(super) struct Clipper<'a, 's> {
    pub frame: &'a Frame,
    pub surface: &'a Surface<'a>,
    pub whole_triangles: bool,
    pub points: &'a mut List<'s, Point>,
}

impl Clipper<'_, '_> {
    /// Adds the pieces of up to a vector of triangles. `corners` has a whole vector of vertices for each side.
    #[inline(always)]
    pub(super) fn clip<L: Lanes>(
        &mut self,
        triangles: &[u32],
        corners: [&[u32]; 3],
        vertices: &mut List<'_, Vertex>,
    ) -> Result<()> {
        let placed = Placed::<L>::new(self.frame, self.surface, corners);
        let mut kept = placed.kept & ((1 << triangles.len()) - 1);
        if kept == 0 {
            return Ok(());
        }
        let outside = placed.outside();
        let first_point = self.points.len();
        placed.write_points(self.frame, self.surface, corners, self.points.spare(3 * L::LANES)?);
        // SAFETY: that many were written.
        unsafe { self.points.assume_pushed(3 * L::LANES) };
        let room = vertices.spare(L::LANES * 3 * MAX_CORNERS)?;
        let mut fans = Fans { vertices: room, len: 0, reverses: self.frame.reverses };
        while kept != 0 {
            let lane = kept.trailing_zeros() as usize % L::LANES;
            kept &= kept - 1;
            let first = (first_point + 3 * lane) as u32;
            let source = Vertex { point: first, corners: first, triangle: triangles[lane] };
            let bits: [u32; 3] = each(|side| outside[side][lane]);
            let faces = bits[0] | bits[1] | bits[2];
            if faces == 0 {
                fans.push_if(true, source, [first, first + 1, first + 2]);
            } else if faces & (faces - 1 | FAR) != 0 || !self.cut_by_one_face::<L>(source, bits, &mut fans)? {
                let polygon = match faces & FAR {
                    0 => self.cut::<L>(Polygon::counting_from(first, 3), faces)?,
                    _ => {
                        let trimmed = self.trim(first, each(|side| corners[side][lane]))?;
                        self.cut::<L>(trimmed, FAR - 1)?
                    }
                };
                if self.whole_triangles {
                    fans.push_if(polygon.len >= 3, source, [first, first + 1, first + 2]);
                    continue;
                }
                for last in 2..polygon.len {
                    fans.push_if(true, source, [polygon.points[0], polygon.points[last - 1], polygon.points[last]]);
                }
            }
        }
        let written = fans.len;
        // SAFETY: that many were written.
        unsafe { vertices.assume_pushed(written) };
        Ok(())
    }

    /// Returns false, and does nothing, if a corner lies on the face.
    #[inline(always)]
    fn cut_by_one_face<L: Lanes>(&mut self, source: Vertex, bits: [u32; 3], fans: &mut Fans<'_>) -> Result<bool> {
        let face = Face((bits[0] | bits[1] | bits[2]).trailing_zeros() as usize);
        let cut = &CUTS[((bits[0] | bits[1] << 1 | bits[2] << 2) >> face.0) as usize - 1];
        let first = source.corners;
        let corners = &self.points.as_mut_slice()[first as usize..][..3];
        let [[a, b], [c, d]]: [[&Point; 2]; 2] = each(|edge| each(|end| &corners[usize::from(cut.edges[edge][end])]));
        if face.height(a).max(face.height(c)) == 0.0 {
            return Ok(false);
        }
        if self.whole_triangles {
            fans.push_if(true, source, [first, first + 1, first + 2]);
            return Ok(true);
        }
        let crossings = [crossing::<L>(a, b, face), crossing::<L>(c, d, face)];
        let added = self.points.len() as u32;
        for (place, crossing) in self.points.spare(2)?.iter_mut().zip(crossings) {
            place.write(crossing);
        }
        // SAFETY: that many were written.
        unsafe { self.points.assume_pushed(2) };
        let named = [first, first + 1, first + 2, added, added + 1];
        let [a, b, c, d] = each(|at| named[usize::from(cut.polygon[at])]);
        fans.push_if(true, source, [a, b, c]);
        fans.push_if(cut.len == 4, source, [a, c, d]);
        Ok(true)
    }

    /// Cuts a polygon by each face whose bit is set.
    #[inline(always)]
    fn cut<L: Lanes>(&mut self, mut polygon: Polygon, mut faces: u32) -> Result<Polygon> {
        while faces != 0 && polygon.len >= 3 {
            let face = Face(faces.trailing_zeros() as usize % FACES);
            faces &= faces - 1;
            let mut kept = Polygon::default();
            let mut from = polygon.points[polygon.len - 1];
            let mut start = face.height(&self.points.as_mut_slice()[from as usize]);
            for &to in &polygon.points[..polygon.len] {
                let points = self.points.as_mut_slice();
                let end = face.height(&points[to as usize]);
                if start.min(end) < 0.0 && start.max(end) > 0.0 {
                    let [inner, outer] = if start < 0.0 { [from, to] } else { [to, from] };
                    let crossing = crossing::<L>(&points[inner as usize], &points[outer as usize], face);
                    kept.push_if(true, self.points.len() as u32);
                    self.points.push(crossing)?;
                }
                kept.push_if(end <= 0.0, to);
                from = to;
                start = end;
            }
            polygon = kept;
        }
        Ok(polygon)
    }

    #[inline(never)]
    fn trim(&mut self, first: u32, vertices: [u32; 3]) -> Result<Polygon> {
        let positions = vertices.map(|vertex| self.surface.positions.item(vertex as usize));
        let corners = each(|side| self.points.as_mut_slice()[first as usize + side]);
        let mut trimmed = [Point::zeroed(); MAX_CORNERS];
        let len = far::trim(self.frame, positions, &corners, &mut trimmed);
        let polygon = Polygon::counting_from(self.points.len() as u32, len);
        trimmed[..len].iter().try_for_each(|&point| self.points.push(point))?;
        Ok(polygon)
    }
}

/// Where an edge crosses a face. The point lies exactly on it, and outside no face that both ends are inside.
#[inline(always)]
fn crossing<L: Lanes>(inner: &Point, outer: &Point, face: Face) -> Point {
    #[inline(always)]
    fn between<V: Vector>([inner, outer]: [&[f32]; 2], share: f32, axis: &[u32], limit: f32) -> V {
        let [inner, outer] = [V::load(inner), V::load(outer)];
        let blend = (inner + (outer - inner) * V::splat(share)).max(inner.min(outer)).min(inner.max(outer));
        V::load(axis).select(V::splat(limit), blend)
    }
    let coordinate = face.coordinate();
    let limit = [0.0, 1.0][usize::from(face.is_upper())];
    let share = (limit - inner.0[coordinate]) / (outer.0[coordinate] - inner.0[coordinate]);
    let axis = &AXIS_MASKS[coordinate - UV];
    let mut point = Point::zeroed();
    between::<L::Pair>([&inner.0, &outer.0], share, axis, limit).store(&mut point.0);
    between::<L::Quad>([&inner.0[DEPTH..], &outer.0[DEPTH..]], share, &axis[DEPTH..], limit)
        .store(&mut point.0[DEPTH..]);
    point
}
