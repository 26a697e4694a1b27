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
    pub triangle: u32,
}

pub(super) const FACES: usize = 6;

/// One of the box's faces.
#[derive(Clone, Copy)]
pub(super) struct Face {
    /// Those where u, v and depth are 0 come first, then those where they are 1.
    pub number: usize,
    /// The place in a point of the coordinate that it limits.
    pub coordinate: usize,
    pub limit: f32,
    /// The sign of that coordinate's way out.
    pub outward: f32,
}

impl Face {
    pub(super) const ALL: [Self; FACES] =
        [Self::new(0), Self::new(1), Self::new(2), Self::new(3), Self::new(4), Self::new(5)];

    const fn new(number: usize) -> Self {
        let limit = (number / 3) as f32;
        Self { number, coordinate: UV + number % 3, limit, outward: 2.0 * limit - 1.0 }
    }

    /// The first of those whose bits are set.
    #[inline(always)]
    pub(super) fn first_of(bits: u32) -> Self {
        let number = (bits | 1 << (FACES - 1)).trailing_zeros() as usize;
        Self { number, ..Self::ALL[number] }
    }

    #[inline(always)]
    pub(super) fn coordinate_of(self, point: &Point) -> f32 {
        point.0[self.coordinate.min(DEPTH)]
    }

    /// How far outside the face a point is.
    #[inline(always)]
    pub(super) fn height(self, point: &Point) -> f32 {
        (self.coordinate_of(point) - self.limit) * self.outward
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
    /// Not 0: it was cut in a pose and is given at rest, so its gradients must go back through the skin.
    pub is_at_rest: u32,
}
