//! What a decal is made of while it is in scratch.

use bytemuck::{Pod, Zeroable};

/// A corner of one of the mesh's triangles, or where the box cuts that triangle.
#[derive(Clone, Copy, Debug, Pod, Zeroable)]
#[repr(C, align(16))]
pub(super) struct Point(pub [f32; 12]);

/// Where a point's numbers start. The first eight are the commonest vertex, and u, v and depth lie side by side.
pub(super) const POSITION: usize = 0;
pub(super) const NORMAL: usize = 3;
pub(super) const UV: usize = 6;
pub(super) const DEPTH: usize = 8;
pub(super) const WEIGHTS: usize = 9;

impl Point {
    #[inline(always)]
    pub(super) fn three(&self, first: usize) -> [f32; 3] {
        [self.0[first], self.0[first + 1], self.0[first + 2]]
    }
}

/// A vertex of the output.
#[derive(Clone, Copy, Debug, Pod, Zeroable)]
#[repr(C)]
pub(super) struct Vertex {
    pub point: u32,
    /// The first of the three points that are its triangle's corners.
    pub corners: u32,
    pub triangle: u32,
}

/// One of the box's faces: u, v and depth at 0, then the same at 1.
#[derive(Clone, Copy)]
pub(super) struct Face(pub usize);

pub(super) const FACES: usize = 6;

impl Face {
    /// The place in a point of the coordinate that the face limits.
    #[inline(always)]
    pub(super) fn coordinate(self) -> usize {
        UV + if self.is_upper() { self.0 - 3 } else { self.0 }.min(2)
    }

    #[inline(always)]
    pub(super) fn is_upper(self) -> bool {
        self.0 >= 3
    }

    /// How far outside the face a point is.
    #[inline(always)]
    pub(super) fn height(self, point: &Point) -> f32 {
        let side = usize::from(self.is_upper());
        (point.0[self.coordinate()] - [0.0, 1.0][side]) * [-1.0, 1.0][side]
    }
}

/// What one projector cut from one mesh.
#[derive(Clone, Copy, Debug, Pod, Zeroable)]
#[repr(C)]
pub(super) struct Part {
    /// The directions in the output's space in which u and v grow fastest.
    pub gradients: [[f64; 3]; 2],
    /// Where its vertices end.
    pub end: u64,
    pub instance: u32,
    /// Not 0: it was cut in a pose and is given at rest, so each triangle has gradients of its own.
    pub is_at_rest: u32,
}
