//! A square of a planet's surface.

use std::sync::Arc;

use glam::DVec3;

use super::lattice::SIDES;
use crate::geometry::Geometry;

/// Which square of which side a chunk covers. A chunk that is released and built again has the same id.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
#[non_exhaustive]
pub struct ChunkId {
    /// 0 to 5 for +x, -x, +y, -y, +z and -z.
    pub side: u32,
    /// 0 for a whole side. Each level has twice as many chunks along a side.
    pub level: u32,
    /// Its place along u, below 2 to the power of `level`.
    pub column: u32,
    /// Its place along v.
    pub row: u32,
}

impl ChunkId {
    /// The id as one number that no other chunk has.
    pub fn key(self) -> u64 {
        u64::from(self.side) << 61 | u64::from(self.level) << 56 | u64::from(self.row) << 28 | u64::from(self.column)
    }

    pub(super) fn root(side: usize) -> Self {
        Self { side: side as u32, level: 0, column: 0, row: 0 }
    }

    pub(super) fn children(self) -> [Self; 4] {
        [(0, 0), (1, 1), (1, 0), (0, 1)].map(|(u, v)| Self {
            side: self.side,
            level: self.level + 1,
            column: self.column * 2 + u,
            row: self.row * 2 + v,
        })
    }

    /// The unit direction of a point that is 0, 1 or 2 halves of the way along the chunk in u and in v.
    pub(super) fn direction(self, halves_u: i64, halves_v: i64) -> DVec3 {
        let column = i64::from(self.column) * 2 + halves_u;
        let row = i64::from(self.row) * 2 + halves_v;
        SIDES[self.side as usize].point(column, row, 2 << self.level).as_dvec3().normalize()
    }
}

/// A chunk that has been built.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Chunk {
    /// Which square it covers.
    pub id: ChunkId,
    /// Its middle, from the planet's centre, at the radius plus half the height scale.
    pub center: DVec3,
    /// Where its positions are measured from: zero, or `center` if the planet has relative positions.
    pub origin: DVec3,
    /// Planar `position`, `normal` and `uv`, with the index that all the planet's chunks share.
    pub geometry: Arc<Geometry>,
}
