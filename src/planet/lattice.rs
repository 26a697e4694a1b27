//! The cube's sides, and whole-number points on them.
//!
//! With `n` cells along a side, the cube runs from `-n` to `n` and vertices lie two apart. A point that two sides share
//! is then the same three integers on both, so nothing can round it apart.

use glam::I64Vec3;

/// The directions of a side: `along_u` crossed with `along_v` is `outward`.
#[derive(Clone, Copy)]
pub(super) struct Side {
    pub outward: I64Vec3,
    pub along_u: I64Vec3,
    pub along_v: I64Vec3,
}

pub(super) const SIDES: [Side; 6] = [
    Side { outward: I64Vec3::X, along_u: I64Vec3::Z, along_v: I64Vec3::NEG_Y },
    Side { outward: I64Vec3::NEG_X, along_u: I64Vec3::NEG_Z, along_v: I64Vec3::NEG_Y },
    Side { outward: I64Vec3::Y, along_u: I64Vec3::X, along_v: I64Vec3::NEG_Z },
    Side { outward: I64Vec3::NEG_Y, along_u: I64Vec3::NEG_X, along_v: I64Vec3::NEG_Z },
    Side { outward: I64Vec3::Z, along_u: I64Vec3::Y, along_v: I64Vec3::NEG_X },
    Side { outward: I64Vec3::NEG_Z, along_u: I64Vec3::NEG_Y, along_v: I64Vec3::NEG_X },
];

impl Side {
    /// The vertex at a column and a row, each from 0 to `cells`. A step past an edge folds onto the next side.
    pub(super) fn point(&self, column: i64, row: i64, cells: i64) -> I64Vec3 {
        let on_column = column.clamp(0, cells);
        let on_row = row.clamp(0, cells);
        let folded = (column - on_column).abs() + (row - on_row).abs();
        self.outward * (cells - 2 * folded)
            + self.along_u * (2 * on_column - cells)
            + self.along_v * (2 * on_row - cells)
    }
}

/// The lowest-numbered side that a point of the cube lies on, and its column and row there.
pub(super) fn owner(point: I64Vec3, cells: i64) -> (usize, i64, i64) {
    let number = SIDES.iter().position(|side| side.outward.dot(point) == cells).expect("the point is on the cube");
    let [column, row] = [SIDES[number].along_u, SIDES[number].along_v].map(|axis| (axis.dot(point) + cells) / 2);
    (number, column, row)
}
