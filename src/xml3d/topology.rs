//! What a mesh's stream of vertices draws.

use std::str::FromStr;

use crate::error::{ensure, error};
use crate::geometry::Primitive;
use crate::{Error, Result};

/// What a mesh draws with its stream: its `index`, or else its vertices in order.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum MeshType {
    /// A triangle for each three entries. `vertexCount` limits the stream.
    #[default]
    Triangles,
    /// A strip of triangles for each number in `vertexCount`, or one strip without it.
    TriangleStrips,
    /// A segment for each two entries. `vertexCount` limits the stream.
    Lines,
    /// A strip of segments for each number in `vertexCount`, or one strip without it.
    LineStrips,
    /// A point for each entry. `vertexCount` limits the stream.
    Points,
    /// The type that the string entry `type` names.
    Derived,
}

impl FromStr for MeshType {
    type Err = Error;

    /// Reads the `type` of a `<mesh>`, in any letter case.
    fn from_str(name: &str) -> Result<Self> {
        Ok(match name.trim().to_ascii_lowercase().as_str() {
            "triangles" | "triangle" => Self::Triangles,
            "tristrips" | "trianglestrips" => Self::TriangleStrips,
            "lines" => Self::Lines,
            "linestrips" => Self::LineStrips,
            "points" => Self::Points,
            "derived" => Self::Derived,
            _ => {
                let known = "triangles, tristrips, lines, linestrips, points or derived";
                return Err(error!(Parse, "the type {:?} is unknown; use {known}", format!("{name:.40}")));
            }
        })
    }
}

impl MeshType {
    /// The list that it is drawn as, and the entries in one element of that list.
    pub(super) fn list(self) -> (Primitive, usize) {
        match self {
            Self::Triangles | Self::TriangleStrips | Self::Derived => (Primitive::Triangles, 3),
            Self::Lines | Self::LineStrips => (Primitive::Lines, 2),
            Self::Points => (Primitive::Points, 1),
        }
    }

    pub(super) fn is_strips(self) -> bool {
        matches!(self, Self::TriangleStrips | Self::LineStrips)
    }

    /// Strips of these lengths, taken in turn from the stream, as one list.
    pub(super) fn unroll(self, stream: &[u32], lengths: &[u32]) -> Result<Vec<u32>> {
        let needed: u64 = lengths.iter().copied().map(u64::from).sum();
        let len = stream.len();
        ensure!(needed <= len as u64, IndexRange, "the strips take {needed} vertices, but the stream has {len}");
        let size = self.list().1;
        let mut list = Vec::new();
        let mut rest = stream;
        for &length in lengths {
            let strip;
            (strip, rest) = rest.split_at(length as usize);
            for (number, element) in strip.windows(size).enumerate() {
                match *element {
                    [a, b, c] if number % 2 == 1 => list.extend([b, a, c]),
                    _ => list.extend_from_slice(element),
                }
            }
        }
        Ok(list)
    }
}
