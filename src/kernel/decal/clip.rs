//! Cutting triangles to the box, in f64, into the same pieces as three.js.

use glam::DVec3;

use super::output::DecalCorner;
use super::place::{BATCH, Corners, NOT_FINITE};
use super::projector::Frame;
use crate::Result;
use crate::context::List;
use crate::kernel::Mesh;
use crate::kernel::access::Source;
use crate::simd::{Aligned, Doubles, Lanes, Quad, Vector, each};

/// The faces of the box, in the order of cutting: +x, -x, +y, -y, +z, -z.
const FACES: usize = 6;

/// A triangle's corners, then two crossings for each face.
const POINTS: usize = 3 + 2 * FACES;

/// How a face cuts a piece. The piece's corners are 0 to 2, and the crossings of the two edges are 3 and 4.
struct Cut {
    edges: [[usize; 2]; 2],
    first: [usize; 3],
    second: Option<[usize; 3]>,
}

/// By the set of corners that are outside, from 0b001 to 0b110.
const CUTS: [Cut; 6] = [
    Cut { edges: [[0, 1], [0, 2]], first: [1, 2, 3], second: Some([4, 3, 2]) },
    Cut { edges: [[1, 0], [1, 2]], first: [3, 2, 0], second: Some([2, 3, 4]) },
    Cut { edges: [[2, 0], [2, 1]], first: [2, 3, 4], second: None },
    Cut { edges: [[2, 0], [2, 1]], first: [0, 1, 3], second: Some([4, 3, 1]) },
    Cut { edges: [[1, 2], [1, 0]], first: [1, 3, 4], second: None },
    Cut { edges: [[0, 1], [0, 2]], first: [0, 3, 4], second: None },
];

/// A point of a triangle.
#[derive(Clone, Copy)]
struct Point<L: Lanes> {
    /// Not a vector, since a cut reads one of its components.
    in_box: [f64; 4],
    position: L::Doubles,
    /// As in a [`DecalCorner`], without the triangle's number.
    corner: [L::Quad; 3],
    /// A bit for each face that it is outside. A point on a face is inside.
    outside: u32,
}

#[inline(always)]
fn padded<D: Doubles>(vector: DVec3) -> D {
    D::new([vector.x, vector.y, vector.z, 0.0])
}

pub(super) struct Clipper<'a, L: Lanes> {
    frame: &'a Frame,
    /// The box's greatest corner and its least.
    limits: [L::Doubles; 2],
    inverse_size: L::Doubles,
}

impl<'a, L: Lanes> Clipper<'a, L> {
    #[inline(always)]
    pub(super) fn new(frame: &'a Frame) -> Self {
        Self {
            frame,
            limits: [padded(frame.size * 0.5), padded(frame.size * -0.5)],
            inverse_size: padded(frame.size.recip()),
        }
    }

    #[inline(always)]
    pub(super) fn clip_all(
        &self,
        mesh: &Mesh<'_>,
        streams: (Source<'_, 3>, Option<Source<'_, 3>>),
        triangles: &[u32],
        pieces: &mut List<'_, [DecalCorner; 3]>,
    ) -> Result<()> {
        let mut sides = [Corners::<L>::new(); 3];
        let mut points = [Self::point(&sides, 0, 0); POINTS];
        for batch in triangles.chunks(BATCH) {
            let Aligned(vertices) = &mut Aligned([[0; BATCH]; 3]);
            for (lane, &triangle) in batch.iter().enumerate() {
                let found = mesh.triangle(triangle as usize)?;
                (0..3).for_each(|side| vertices[side][lane] = found[side] as u32);
            }
            for (corners, vertices) in sides.iter_mut().zip(&*vertices) {
                corners.place(self.frame, &streams, vertices);
            }
            for (lane, &triangle) in batch.iter().enumerate() {
                let [a, b, c] = each(|side| sides[side].outside[lane]);
                if a & b & c != 0 || (a | b | c) & NOT_FINITE != 0 || !self.faces_projector(&sides, lane) {
                    continue;
                }
                if a | b | c == 0 {
                    let corner = |side: usize| Self::corner(&sides, side, lane);
                    self.keep([corner(0), corner(1), corner(2)], triangle, pieces)?;
                } else {
                    for (side, point) in points[..3].iter_mut().enumerate() {
                        *point = Self::point(&sides, side, lane);
                    }
                    self.cut(&mut points, triangle, pieces)?;
                }
            }
        }
        Ok(())
    }

    #[inline(always)]
    fn faces_projector(&self, sides: &[Corners<L>; 3], lane: usize) -> bool {
        let Some(least_cosine) = self.frame.least_cosine else { return true };
        let [a, b, c] = each(|side| sides[side].exact(lane)[0]);
        let normal = (b - a).cross(c - a);
        (if self.frame.is_mirrored { -normal.z } else { normal.z }) > least_cosine * normal.length()
    }

    #[inline(always)]
    fn corner(sides: &[Corners<L>; 3], side: usize, lane: usize) -> [L::Quad; 3] {
        let [position, normal] = sides[side].items[lane];
        [position, normal, L::Quad::new(each(|at| f32::from(at == side)))]
    }

    #[inline(always)]
    fn point(sides: &[Corners<L>; 3], side: usize, lane: usize) -> Point<L> {
        let ([in_box, position], corner) = (sides[side].exact(lane), Self::corner(sides, side, lane));
        Point {
            in_box: in_box.extend(0.0).into(),
            position: padded(position),
            corner,
            outside: sides[side].outside[lane],
        }
    }

    #[inline(always)]
    fn keep(&self, corners: [[L::Quad; 3]; 3], triangle: u32, pieces: &mut List<'_, [DecalCorner; 3]>) -> Result<()> {
        let [a, b, c] = each(
            #[inline(always)]
            |side| {
                let [position, normal, weights] = corners[side];
                [position.to_array(), normal.to_array(), weights.with_w(f32::from_bits(triangle)).to_array()]
            },
        );
        if self.frame.reverses { pieces.push([a, c, b]) } else { pieces.push([a, b, c]) }
    }

    #[inline(always)]
    fn placed(&self, in_box: L::Doubles, position: L::Doubles, normal: L::Quad, weights: L::Quad) -> Point<L> {
        const EVERY_OTHER_BIT: [u32; 8] = [0, 1, 4, 5, 16, 17, 20, 21];
        let (above, below) = (self.limits[0].less_bits(in_box) & 7, in_box.less_bits(self.limits[1]) & 7);
        let [u, v, ..] = (in_box * self.inverse_size + L::Doubles::splat(0.5)).narrowed();
        Point {
            in_box: in_box.to_array(),
            position,
            corner: [L::Quad::new(position.narrowed()).with_w(u), normal.with_w(v), weights],
            outside: EVERY_OTHER_BIT[above as usize] | EVERY_OTHER_BIT[below as usize] << 1,
        }
    }

    #[inline(always)]
    fn crossing(&self, from: &Point<L>, to: &Point<L>, face: usize) -> Point<L> {
        let limit = self.frame.size[face / 2] * [0.5, -0.5][face % 2];
        let (start, end) = (from.in_box[face / 2] - limit, to.in_box[face / 2] - limit);
        let share = start / (start - end);
        let (exact, rough) = (L::Doubles::splat(share), L::Quad::splat(share as f32));
        self.placed(
            L::Doubles::new(from.in_box) + (L::Doubles::new(to.in_box) - L::Doubles::new(from.in_box)) * exact,
            from.position + (to.position - from.position) * exact,
            from.corner[1] + (to.corner[1] - from.corner[1]) * rough,
            from.corner[2] + (to.corner[2] - from.corner[2]) * rough,
        )
    }

    /// Depth first, so a piece that waits names only points of its own face and earlier ones, which stay as they are.
    #[inline(always)]
    fn cut(
        &self,
        points: &mut [Point<L>; POINTS],
        triangle: u32,
        pieces: &mut List<'_, [DecalCorner; 3]>,
    ) -> Result<()> {
        let (mut waiting, mut waiting_count) = ([([0u8; 3], 0); FACES], 0);
        let (mut piece, mut faces_left) = ([0u8, 1, 2], !0u32);
        loop {
            let [a, b, c] = each(|side| points[usize::from(piece[side])].outside & faces_left);
            if a | b | c == 0 {
                self.keep(each(|side| points[usize::from(piece[side])].corner), triangle, pieces)?;
            } else if a & b & c == 0 {
                let face = (a | b | c).trailing_zeros() as usize;
                let cut = &CUTS[(a >> face & 1 | (b >> face & 1) << 1 | (c >> face & 1) << 2) as usize - 1];
                let named = [piece[0], piece[1], piece[2], 3 + 2 * face as u8, 4 + 2 * face as u8];
                for (edge, [from, to]) in cut.edges.into_iter().enumerate() {
                    points[3 + 2 * face + edge] =
                        self.crossing(&points[usize::from(named[from])], &points[usize::from(named[to])], face);
                }
                (piece, faces_left) = (each(|side| named[cut.first[side]]), !1 << face);
                if let Some(second) = cut.second {
                    waiting[waiting_count] = (each(|side| named[second[side]]), faces_left);
                    waiting_count += 1;
                }
                continue;
            }
            let Some(last) = waiting_count.checked_sub(1) else { return Ok(()) };
            ((piece, faces_left), waiting_count) = (waiting[last], last);
        }
    }
}
