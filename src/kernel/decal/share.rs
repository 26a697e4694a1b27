//! Making loose triangles share their vertices, through a hash table.

use super::point::{DEPTH, Point, Vertex, WEIGHTS};
use crate::Result;
use crate::context::List;

/// All that makes two of a decal's vertices one.
#[derive(PartialEq)]
struct Key {
    values: [u32; DEPTH],
    /// The mesh's vertex, or the ends of its edge. They keep a seam in an attribute that is carried later.
    ends: [u32; 2],
}

impl Key {
    #[inline(always)]
    fn new(point: &Point, corners: [u32; 3]) -> Self {
        let mut ends = [u32::MAX, 0];
        for (corner, weight) in corners.into_iter().zip(point.three(WEIGHTS)) {
            ends = if weight == 0.0 { ends } else { [ends[0].min(corner), ends[1].max(corner)] };
        }
        Self { values: std::array::from_fn(|at| point.0[at].to_bits()), ends }
    }

    #[inline(always)]
    fn hash(&self) -> usize {
        let words = self.values.iter().chain(&self.ends);
        let sum =
            words.fold(0u64, |sum, &word| (sum.rotate_left(23) ^ u64::from(word)).wrapping_mul(0x9e37_79b9_7f4a_7c15));
        (sum >> 32) as usize
    }
}

/// Leaves one of each of the vertices from `first`, in the order of their first use, and adds an index for each corner.
pub(super) fn share(
    points: &[Point],
    vertices: &mut List<'_, Vertex>,
    first: usize,
    corners_of: &dyn Fn(u32) -> [u32; 3],
    table: &mut List<'_, u32>,
    indices: &mut List<'_, u32>,
) -> Result<()> {
    const EMPTY: u32 = u32::MAX;
    let slots = (2 * (vertices.len() - first)).next_power_of_two();
    table.clear();
    table.spare(slots)?.fill(std::mem::MaybeUninit::new(EMPTY));
    // SAFETY: that many were written.
    unsafe { table.assume_pushed(slots) };
    let table = table.as_mut_slice();
    let key_of = |vertex: Vertex| Key::new(&points[vertex.point as usize], corners_of(vertex.triangle));
    let loose = vertices.as_mut_slice();
    let mut end = first;
    for corner in first..loose.len() {
        let vertex = loose[corner];
        let key = key_of(vertex);
        let mut slot = key.hash() & (slots - 1);
        while table[slot] != EMPTY && key_of(loose[table[slot] as usize]) != key {
            slot = (slot + 1) & (slots - 1);
        }
        if table[slot] == EMPTY {
            table[slot] = end as u32;
            loose[end] = vertex;
            end += 1;
        }
        indices.push(table[slot])?;
    }
    vertices.truncate(end);
    Ok(())
}
