//! Cutting each triangle to the box as one polygon, after Sutherland and Hodgman (1974), and fanning it out.
//!
//! An edge is always cut from its inner end, and by the faces in one order, so two neighbours get the same bits along
//! it. Most triangles are inside or cross one face, and those take no loop.

use bytemuck::Zeroable;

use super::far::{self, MAX_CORNERS};
use super::frame::Frame;
use super::place::{CHUNK, Chunk, FAR, Surface};
use super::point::{DEPTH, FACES, Face, Point, UV, Vertex};
use crate::Result;
use crate::context::List;
use crate::simd::{Lanes, Vector, each};

/// How one face cuts a triangle, by the set of corners that are outside, less one: the inner and the outer corner of
/// the edge that leaves the box, and of the edge that comes back.
const CUTS: [[[u8; 2]; 2]; 6] =
    [[[2, 0], [1, 0]], [[0, 1], [2, 1]], [[2, 0], [2, 1]], [[1, 2], [0, 2]], [[1, 2], [1, 0]], [[0, 1], [0, 2]]];

/// For each face, the bits of a point's coordinate that it limits.
const FACE_MASKS: [[u32; 12]; FACES] = {
    let mut masks = [[0; 12]; FACES];
    let mut face = 0;
    while face < FACES {
        masks[face][UV + face % 3] = !0;
        face += 1;
    }
    masks
};

/// Each face adds two crossings to a convex polygon. Rounding can make one that is not quite, so there are spares.
const MAX_NEW_POINTS: usize = MAX_CORNERS + 3 * FACES;

/// Triangles share one check for room this many at a time.
const RUN: usize = 16;

/// The points of a convex polygon, in order.
struct Polygon {
    points: [u32; MAX_CORNERS],
    len: usize,
}

/// The ends of the lists of points and of vertices, while they have room for a run of triangles.
struct Output {
    points: *mut Point,
    point_count: usize,
    next_vertex: *mut Vertex,
    /// Where a triangle's second and third corners go.
    order: [usize; 2],
}

impl Output {
    /// # Safety
    /// The point must have been written.
    #[inline(always)]
    unsafe fn point<'a>(&self, number: u32) -> &'a Point {
        // SAFETY: the caller vouches for it.
        unsafe { &*self.points.add(number as usize) }
    }

    /// Writes a triangle, and keeps it if it is wanted.
    ///
    /// # Safety
    /// There must be room for it.
    #[inline(always)]
    unsafe fn add_triangle(&mut self, is_wanted: bool, source: Vertex, points: [u32; 3]) {
        // SAFETY: the caller vouches for the room.
        unsafe {
            for (at, point) in [0, self.order[0], self.order[1]].into_iter().zip(points) {
                self.next_vertex.add(at).write(Vertex { point, ..source });
            }
            self.next_vertex = self.next_vertex.add(3 * usize::from(is_wanted));
        }
    }

    /// Adds the point where an edge crosses a face. It lies exactly on that, and outside no face that both ends are
    /// inside.
    ///
    /// # Safety
    /// There must be room for it.
    #[inline(always)]
    unsafe fn add_crossing<L: Lanes>(&mut self, inner: &Point, outer: &Point, face: Face) -> u32 {
        #[inline(always)]
        fn between<V: Vector>(inner: &Point, outer: &Point, first: usize, share: f32, face: Face) -> V {
            let [inner, outer] = [V::load(&inner.0[first..]), V::load(&outer.0[first..])];
            let blend = (inner + (outer - inner) * V::splat(share)).max(inner.min(outer)).min(inner.max(outer));
            V::load(&FACE_MASKS[face.number][first..]).select(V::splat(face.limit), blend)
        }
        let share = (face.limit - face.coordinate_of(inner)) / (face.coordinate_of(outer) - face.coordinate_of(inner));
        // SAFETY: the caller vouches for the room.
        unsafe {
            let point = self.points.add(self.point_count).cast::<f32>();
            between::<L::Pair>(inner, outer, 0, share, face).write(point.cast());
            between::<L::Quad>(inner, outer, DEPTH, share, face).write(point.add(DEPTH).cast());
        }
        self.point_count += 1;
        self.point_count as u32 - 1
    }

    /// Adds a triangle's one or two pieces. Returns false, and does nothing, if a corner lies on the face.
    ///
    /// # Safety
    /// The triangle's points must have been written, and there must be room.
    #[inline(always)]
    unsafe fn cut_by_one_face<L: Lanes>(&mut self, source: Vertex, outside: [u32; 3]) -> bool {
        let face = Face::first_of(outside[0] | outside[1] | outside[2]);
        let cut = &CUTS[((outside[0] + 2 * outside[1] + 4 * outside[2]) >> face.number) as usize - 1];
        let first = source.point;
        // SAFETY: the caller vouches for the points and the room.
        unsafe {
            let [[a, b], [c, d]] = each(|edge| each(|end| self.point(first + u32::from(cut[edge][end]))));
            if face.coordinate_of(a) == face.limit || face.coordinate_of(c) == face.limit {
                return false;
            }
            let inner = first + u32::from(cut[0][0]);
            let other_inner = first + u32::from(cut[1][0]);
            let crossings = [self.add_crossing::<L>(a, b, face), self.add_crossing::<L>(c, d, face)];
            self.add_triangle(true, source, [inner, crossings[0], crossings[1]]);
            self.add_triangle(inner != other_inner, source, [inner, crossings[1], other_inner]);
        }
        true
    }

    /// Cuts a polygon by each face whose bit is set, and gives the one of the two that holds the result.
    ///
    /// # Safety
    /// The first polygon's points must have been written, and there must be room for three more for each face.
    #[inline(always)]
    unsafe fn cut<'a, L: Lanes>(&mut self, polygons: &'a mut [Polygon; 2], mut faces: u32) -> &'a Polygon {
        let [mut polygon, mut kept] = polygons.each_mut();
        let last_point = self.point_count + 3 * FACES;
        while faces != 0 && polygon.len >= 3 {
            let face = Face::first_of(faces);
            faces &= faces - 1;
            let mut len = 0;
            // SAFETY: the caller vouches for the points and the room.
            unsafe {
                let mut from = self.point(polygon.points[(polygon.len - 1) % MAX_CORNERS]);
                let mut start = face.height(from);
                for &number in &polygon.points[..polygon.len] {
                    let to = self.point(number);
                    let end = face.height(to);
                    if (if start < 0.0 { end > 0.0 } else { end < 0.0 && start > 0.0 }) && self.point_count < last_point
                    {
                        let [inner, outer] = if start < 0.0 { [from, to] } else { [to, from] };
                        kept.points[len % MAX_CORNERS] = self.add_crossing::<L>(inner, outer, face);
                        len += 1;
                    }
                    kept.points[len % MAX_CORNERS] = number;
                    len += usize::from(end <= 0.0);
                    from = to;
                    start = end;
                }
            }
            kept.len = len.min(MAX_CORNERS);
            std::mem::swap(&mut polygon, &mut kept);
        }
        polygon
    }
}

pub(super) struct Clipper<'a> {
    pub frame: &'a Frame,
    pub surface: &'a Surface<'a>,
    pub chunk: &'a Chunk,
    /// The first of the chunk's points.
    pub first_point: usize,
    pub whole_triangles: bool,
}

impl Clipper<'_> {
    /// Adds the pieces of the chunk's triangles, which have these numbers.
    #[inline(always)]
    pub(super) fn clip<L: Lanes>(
        &self,
        triangles: &[u32],
        points: &mut List<'_, Point>,
        vertices: &mut List<'_, Vertex>,
    ) -> Result<()> {
        assert!(self.first_point + 3 * triangles.len() <= points.len());
        let mut polygons = [const { Polygon { points: [0; MAX_CORNERS], len: 0 } }; 2];
        for first in (0..triangles.len()).step_by(RUN) {
            let point_count = points.len();
            let first_vertex = vertices.spare(RUN * 3 * MAX_CORNERS)?.as_mut_ptr().cast::<Vertex>();
            let room = points.spare(RUN * MAX_NEW_POINTS)?.as_mut_ptr().cast::<Point>();
            let mut output = Output {
                points: room.wrapping_sub(point_count),
                point_count,
                next_vertex: first_vertex,
                order: if self.frame.reverses { [2, 1] } else { [1, 2] },
            };
            let mut kept = self.chunk.kept & ((1 << RUN) - 1) << first;
            while kept != 0 {
                let at = kept.trailing_zeros() as usize % CHUNK;
                kept &= kept - 1;
                // SAFETY: the chunk's points were written, and each triangle of the run has room.
                unsafe { self.clip_one::<L>(at, triangles[at], &mut polygons, &mut output) };
            }
            // SAFETY: that many were written.
            unsafe {
                points.assume_pushed(output.point_count - point_count);
                vertices.assume_pushed(output.next_vertex.offset_from_unsigned(first_vertex));
            }
        }
        Ok(())
    }

    /// # Safety
    /// The triangle's points must have been written, and the output have room for one more triangle's pieces.
    #[inline(always)]
    unsafe fn clip_one<L: Lanes>(&self, at: usize, triangle: u32, polygons: &mut [Polygon; 2], output: &mut Output) {
        let first = (self.first_point + 3 * at) as u32;
        let corners = [first, first + 1, first + 2];
        let source = Vertex { point: first, triangle };
        let outside: [u32; 3] = each(|side| self.chunk.outside[side][at]);
        let mut faces = outside[0] | outside[1] | outside[2];
        // SAFETY: the caller vouches for the points and the room.
        unsafe {
            if faces == 0 {
                return output.add_triangle(true, source, corners);
            }
            if faces & ((faces - 1) | FAR) == 0 && !self.whole_triangles && output.cut_by_one_face::<L>(source, outside)
            {
                return;
            }
            polygons[0].points[..3].copy_from_slice(&corners);
            polygons[0].len = 3;
            if faces & FAR != 0 {
                let len =
                    self.trim(at, each(|side| output.point(corners[side])), output.points.add(output.point_count));
                polygons[0] = Polygon { points: each(|corner| (output.point_count + corner) as u32), len };
                output.point_count += len;
                faces = FAR - 1;
            }
            let polygon = output.cut::<L>(polygons, faces);
            if self.whole_triangles {
                return output.add_triangle(polygon.len >= 3, source, corners);
            }
            for last in 2..polygon.len {
                output.add_triangle(true, source, [polygon.points[0], polygon.points[last - 1], polygon.points[last]]);
            }
        }
    }

    /// # Safety
    /// `to` must have room for [`MAX_CORNERS`] points.
    #[inline(never)]
    unsafe fn trim(&self, at: usize, corners: [&Point; 3], to: *mut Point) -> usize {
        let positions = each(|side| self.surface.positions.item(self.chunk.vertices[side][at] as usize));
        let mut trimmed = [Point::zeroed(); MAX_CORNERS];
        let len = far::trim(self.frame, positions, corners, &mut trimmed);
        // SAFETY: the caller vouches for the room.
        unsafe { to.copy_from_nonoverlapping(trimmed[..len].as_ptr(), len) };
        len
    }
}
