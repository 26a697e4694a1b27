//! Cutting triangles to the box, in f64, into the same pieces as three.js.

use std::mem::MaybeUninit;

use bytemuck::{Pod, Zeroable};
use glam::{DAffine3, DVec3};

use super::output::DecalCorner;
use super::projector::Frame;
use crate::Result;
use crate::buffer::{IndexSlice, vertex_span};
use crate::context::List;
use crate::kernel::Mesh;
use crate::kernel::access::Source;
use crate::simd::{Doubles, Lanes, Quad, Vector, Xyz, each};

/// Triangles are clipped this many at a time, and the vertices that they share are placed once.
const CHUNK: usize = SLOTS / 3 - 3;

/// Beside the bits of the box's faces, the bit of a point that is not finite.
const NOT_FINITE: u32 = 1 << 6;

/// The faces of the box, in the order of cutting: +x, -x, +y, -y, +z, -z.
const FACES: usize = 6;

/// How a face cuts a piece, by the set of corners that are outside. The piece's corners are 0 to 2, and the crossings
/// are 3 and 4. An entry has the ends of the two edges that cross, the first piece, and the second or zeros.
const CUTS: [[u8; 10]; 8] = [
    [0; 10],
    [0, 1, 0, 2, 1, 2, 3, 4, 3, 2],
    [1, 0, 1, 2, 3, 2, 0, 2, 3, 4],
    [2, 0, 2, 1, 2, 3, 4, 0, 0, 0],
    [2, 0, 2, 1, 0, 1, 3, 4, 3, 1],
    [1, 2, 1, 0, 1, 3, 4, 0, 0, 0],
    [0, 1, 0, 2, 0, 3, 4, 0, 0, 0],
    [0; 10],
];

/// Room for a chunk's corners and a vector more. It is a power of two, so that a remainder spares the bounds checks.
const SLOTS: usize = 512;

/// A vertex, or where an edge crosses a face.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C, align(32))]
struct Point {
    in_box: [f64; 4],
    position: [f64; 4],
    /// The position and u, and the normal and v.
    items: [[f32; 4]; 2],
}

/// A clipper's working memory.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub(super) struct ClipRoom {
    /// The chunk's vertices, nearly all of them once.
    points: [Point; SLOTS],
    vertices: [u32; SLOTS],
    /// For each, a bit for each face that it is outside: +x, -x, +y, -y, +z, -z. A point on a face is inside.
    outside: [u32; SLOTS],
    /// Each corner's vertex.
    corners: [u32; SLOTS],
    /// The first corner of each vertex, by its number's low bits.
    first_corners: [u16; 4096],
    /// The place in `vertices` of each corner's vertex.
    places: [u16; SLOTS],
}

/// The points of a triangle that is being cut: its corners, then two crossings for each face.
struct Cutting {
    points: [Point; 16],
    outside: [u32; 16],
    weights: [[f32; 4]; 16],
}

#[inline(always)]
fn padded<D: Doubles>(vector: DVec3) -> D {
    D::new([vector.x, vector.y, vector.z, 0.0])
}

#[inline(always)]
fn columns<D: Doubles>(map: &DAffine3) -> [D; 4] {
    [padded(map.x_axis), padded(map.y_axis), padded(map.z_axis), padded(map.translation)]
}

impl ClipRoom {
    /// Lists the vertices of the first `len` corners, and returns how many they are.
    #[inline(always)]
    fn find_vertices(&mut self, len: usize) -> usize {
        let (Self { vertices, corners, first_corners, places, .. }, mut count) = (self, 0);
        let hint = |vertex: u32| vertex as usize % 4096;
        for (corner, &vertex) in corners[..len].iter().enumerate().rev() {
            first_corners[hint(vertex)] = corner as u16;
        }
        for (corner, &vertex) in corners[..len].iter().enumerate() {
            let first = usize::from(first_corners[hint(vertex)]) % SLOTS;
            // Another vertex with the same low bits may have come first.
            let first = std::hint::select_unpredictable(corners[first] == vertex, first, corner);
            (vertices[count % SLOTS], places[corner]) = (vertex, count as u16);
            count += usize::from(first == corner);
            places[corner] = places[first % SLOTS];
        }
        let last = vertices[0];
        vertices[count..][..8].fill(last);
        count
    }
}

pub(super) struct Clipper<'a, L: Lanes> {
    frame: &'a Frame,
    room: &'a mut ClipRoom,
    /// The box's greatest corner and its least.
    limits: [L::Doubles; 2],
    /// Where each face lies along its axis.
    faces: [f64; FACES],
    inverse_size: L::Doubles,
}

impl<'a, L: Lanes> Clipper<'a, L> {
    #[inline(always)]
    pub(super) fn new(frame: &'a Frame, room: &'a mut ClipRoom) -> Self {
        let limits = [padded(frame.size * 0.5), padded(frame.size * -0.5)];
        let faces = each(|face| frame.size[face / 2] * [0.5, -0.5][face % 2]);
        Self { frame, room, limits, faces, inverse_size: padded(frame.size.recip()) }
    }

    #[inline(always)]
    pub(super) fn clip_all(
        &mut self,
        mesh: &Mesh<'_>,
        (positions, normals): &(Source<'_, 3>, Option<Source<'_, 3>>),
        triangles: &[u32],
        pieces: &mut List<'_, [DecalCorner; 3]>,
    ) -> Result<()> {
        let mut cutting = Cutting { points: [Point::zeroed(); 16], outside: [0; 16], weights: [[0.0; 4]; 16] };
        (0..3).for_each(|side| cutting.weights[side][side] = 1.0);
        for chunk in triangles.chunks(CHUNK) {
            for (corners, &triangle) in self.room.corners.as_chunks_mut().0.iter_mut().zip(chunk) {
                *corners = match mesh.indices {
                    Some(IndexSlice::U32(indices)) => indices.as_chunks().0[triangle as usize],
                    _ => each::<_, 3>(|side| mesh.vertex_at(triangle as usize * 3 + side) as u32),
                };
            }
            let count = self.room.find_vertices(chunk.len() * 3);
            if vertex_span(&self.room.vertices[..count]).1 as usize >= positions.len() {
                return Err(mesh.index_error());
            }
            self.place(positions, normals, count);
            let room = &*self.room;
            for (corners, &triangle) in room.places.as_chunks::<3>().0.iter().zip(chunk) {
                let corners: [usize; 3] = each(|side| corners[side] as usize % SLOTS);
                let ([a, b, c], points) =
                    (each(|side| room.outside[corners[side]]), each(|side| &room.points[corners[side]]));
                if a & b & c != 0 || (a | b | c) & NOT_FINITE != 0 || !self.faces_projector(points) {
                    continue;
                }
                let count = if a | b | c == 0 {
                    self.keep(points, each(|side| &cutting.weights[side]), triangle, &mut pieces.spare(1)?[0]);
                    1
                } else {
                    (0..3).for_each(|side| {
                        (cutting.points[side], cutting.outside[side]) = (*points[side], [a, b, c][side])
                    });
                    // Each face at most doubles the pieces.
                    self.cut(&mut cutting, triangle, pieces.spare(1 << FACES)?)
                };
                // SAFETY: that many were written.
                unsafe { pieces.assume_pushed(count) };
            }
        }
        Ok(())
    }

    #[inline(always)]
    fn place(&mut self, positions: &Source<'_, 3>, normals: &Option<Source<'_, 3>>, count: usize) {
        let turn = self.frame.turn_normals.as_mat3().to_cols_array_2d();
        for first in (0..count).step_by(L::LANES) {
            let mut normal = Xyz::splat([0.0; 3]);
            if let Some(normals) = normals {
                for (column, component) in turn.into_iter().zip(normals.gather::<L>(&self.room.vertices[first..])) {
                    normal = normal + Xyz::splat(column) * component;
                }
                normal = normal.normalized();
            }
            let points = &mut self.room.points[first..][..L::LANES];
            L::to_items(
                normal.with_w(L::zero()),
                #[inline(always)]
                |lane, normal| normal.store(&mut points[lane].items[1]),
            );
        }
        let maps = [columns::<L::Doubles>(&self.frame.to_box), columns(&self.frame.to_output)];
        for at in (0..count).map(|at| at % SLOTS) {
            let rest = positions.quad::<L>(self.room.vertices[at] as usize).to_array();
            let [x, y, z] = each(
                #[inline(always)]
                |axis| L::Doubles::splat(rest[axis].into()),
            );
            let [in_box, position] = each(
                #[inline(always)]
                |map| maps[map][0] * x + maps[map][1] * y + maps[map][2] * z + maps[map][3],
            );
            let (point, outside) = self.point(in_box, position, L::Quad::load(&self.room.points[at].items[1]));
            let is_finite = (in_box * L::Doubles::splat(0.0)).less_bits(L::Doubles::splat(1.0)) & 7 == 7;
            (self.room.points[at], self.room.outside[at]) = (point, outside | if is_finite { 0 } else { NOT_FINITE });
        }
    }

    /// A point, and the faces that it is outside.
    #[inline(always)]
    fn point(&self, in_box: L::Doubles, position: L::Doubles, normal: L::Quad) -> (Point, u32) {
        const EVERY_OTHER_BIT: [u32; 8] = [0, 1, 4, 5, 16, 17, 20, 21];
        let (above, below) = (self.limits[0].less_bits(in_box) & 7, in_box.less_bits(self.limits[1]) & 7);
        let [u, v, ..] = (in_box * self.inverse_size + L::Doubles::splat(0.5)).narrowed();
        let items = [L::Quad::new(position.narrowed()).with_w(u).to_array(), normal.with_w(v).to_array()];
        let point = Point { in_box: in_box.to_array(), position: position.to_array(), items };
        (point, EVERY_OTHER_BIT[above as usize] | EVERY_OTHER_BIT[below as usize] << 1)
    }

    #[inline(always)]
    fn faces_projector(&self, corners: [&Point; 3]) -> bool {
        let Some(least_cosine) = self.frame.least_cosine else { return true };
        let [a, b, c] = each(|side| DVec3::from_slice(&corners[side].in_box));
        let normal = (b - a).cross(c - a);
        (if self.frame.is_mirrored { -normal.z } else { normal.z }) > least_cosine * normal.length()
    }

    #[inline(always)]
    fn keep(
        &self,
        points: [&Point; 3],
        weights: [&[f32; 4]; 3],
        triangle: u32,
        piece: &mut MaybeUninit<[DecalCorner; 3]>,
    ) {
        let order = if self.frame.reverses { [0, 2, 1] } else { [0, 1, 2] };
        for side in 0..3 {
            let weights = L::Quad::load(weights[side]).with_w(f32::from_bits(triangle));
            // SAFETY: the piece has three corners of three quads.
            unsafe {
                let corner = piece.as_mut_ptr().cast::<DecalCorner>().add(order[side]).cast::<u8>();
                // A quad at a time, since a wider load would wait for the two stores that made them.
                L::Quad::load(&points[side].items[0]).write(corner);
                weights.write(corner.add(32));
                L::Quad::load(&points[side].items[1]).write(corner.add(16));
            }
        }
    }

    /// Makes point `at` where an edge crosses a face.
    #[inline(always)]
    fn cross(&self, cutting: &mut Cutting, at: usize, [from, to]: [usize; 2], face: usize) {
        let ([start_weights, end_weights], axis) =
            ([from, to].map(|end| L::Quad::load(&cutting.weights[end])), face / 2);
        let (from, to, limit) = (&cutting.points[from], &cutting.points[to], self.faces[face]);
        let (start, end) = (from.in_box[axis] - limit, to.in_box[axis] - limit);
        let share = start / (start - end);
        let (exact, rough, normal) =
            (L::Doubles::splat(share), L::Quad::splat(share as f32), L::Quad::load(&from.items[1]));
        let [in_box, position] = [L::Doubles::new(from.in_box), L::Doubles::new(from.position)];
        (cutting.points[at], cutting.outside[at]) = self.point(
            in_box + (L::Doubles::new(to.in_box) - in_box) * exact,
            position + (L::Doubles::new(to.position) - position) * exact,
            normal + (L::Quad::load(&to.items[1]) - normal) * rough,
        );
        (start_weights + (end_weights - start_weights) * rough).store(&mut cutting.weights[at]);
    }

    /// Writes a triangle's pieces, and returns how many they are.
    ///
    /// Depth first, so a piece that waits names only points of its own face and earlier ones, which stay as they are.
    #[inline(always)]
    fn cut(&self, cutting: &mut Cutting, triangle: u32, pieces: &mut [MaybeUninit<[DecalCorner; 3]>]) -> usize {
        // A piece has four bits for each of its points, and above them the faces that are left.
        let (mut waiting, mut waiting_count) = ([0u32; 8], 0);
        let (mut piece, mut count) = (0x210 | !0 << 12, 0);
        let nth = |numbers: u32, at: u8| (numbers >> (4 * at)) as usize % 16;
        loop {
            let corners: [usize; 3] = each(|side| nth(piece, side as u8));
            let [a, b, c] = each(|side| cutting.outside[corners[side]] & piece >> 12);
            if a | b | c == 0 {
                let (points, weights) =
                    (each(|side| &cutting.points[corners[side]]), each(|side| &cutting.weights[corners[side]]));
                self.keep(points, weights, triangle, &mut pieces[count]);
                count += 1;
            } else if a & b & c == 0 {
                let face = ((a | b | c).trailing_zeros() as usize).min(FACES - 1);
                let cut = &CUTS[(a >> face & 1 | (b >> face & 1) << 1 | (c >> face & 1) << 2) as usize];
                let named = piece & 0xfff | (0x43 + 0x22 * face as u32) << 12;
                self.cross(cutting, 3 + 2 * face, [nth(named, cut[0]), nth(named, cut[1])], face);
                self.cross(cutting, 4 + 2 * face, [nth(named, cut[2]), nth(named, cut[3])], face);
                let [first, second] = each(|which| {
                    let [a, b, c] = each(|side| nth(named, cut[4 + 3 * which + side]) as u32);
                    a | b << 4 | c << 8 | !1 << (12 + face)
                });
                (piece, waiting[waiting_count % 8]) = (first, second);
                waiting_count += usize::from(cut[8] != 0);
                continue;
            }
            let Some(last) = waiting_count.checked_sub(1) else { return count };
            (piece, waiting_count) = (waiting[last % 8], last);
        }
    }
}
