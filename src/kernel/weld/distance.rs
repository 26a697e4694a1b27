//! The weld by distance: kept vertices are filed in cells of space, and a vertex looks in the cells that it can reach.

use super::UNUSED;
use crate::Result;
use crate::buffer::{IndexSlice, Stream};
use crate::context::Workspace;

/// A cell is this many reaches wide, so a vertex looks in 2.0 cells on average, and never in more than 8.
const CELL_REACHES: f64 = 8.0;

/// Streams with their reach.
type Streams<'a> = &'a [(Stream<'a>, f64)];

pub(super) fn weld(
    mut workspace: Workspace<'_>,
    streams: Streams<'_>,
    indices: Option<IndexSlice<'_>>,
    remap: &mut [u32],
) -> Result<usize> {
    let heads = workspace.scratch.take::<u32>(remap.len().next_power_of_two().max(2))?;
    // For each kept vertex: its number in the input, and the next kept vertex in its bucket.
    let kept = workspace.scratch.take::<[u32; 2]>(remap.len())?;
    heads.fill(UNUSED);
    remap.fill(UNUSED);
    let bucket_shift = u64::BITS - heads.len().trailing_zeros();
    let mut count = 0;
    for slot in 0..indices.map_or(remap.len(), IndexSlice::len) {
        let vertex = indices.map_or(slot, |indices| indices.at(slot) as usize);
        if remap[vertex] != UNUSED {
            continue;
        }
        let place = Place::of(streams, vertex);
        let bucket = |axes: usize| (place.hash(axes) >> bucket_shift) as usize;
        let mut earliest = UNUSED;
        for axes in (0..8).filter(|axes| axes & !place.near_boundary == 0) {
            let mut number = heads[bucket(axes)];
            while let Some(&[other, next]) = kept.get(number as usize) {
                if number < earliest && within_reach(streams, vertex, other as usize) {
                    earliest = number;
                }
                number = next;
            }
        }
        if earliest == UNUSED {
            earliest = count as u32;
            kept[count] = [vertex as u32, std::mem::replace(&mut heads[bucket(0)], earliest)];
            count += 1;
        }
        remap[vertex] = earliest;
    }
    Ok(count)
}

/// Where a vertex is filed.
struct Place {
    /// A hash of the components that must be equal.
    exact: u64,
    /// On each axis, the vertex's cell and the other one in reach.
    cells: [[u64; 2]; 3],
    /// A bit for each axis on which those differ.
    near_boundary: usize,
}

impl Place {
    /// The axes are the first three components that have a reach.
    fn of(streams: Streams<'_>, vertex: usize) -> Self {
        let (mut place, mut axis) = (Self { exact: 0, cells: [[0; 2]; 3], near_boundary: 0 }, 0);
        for &(stream, reach) in streams {
            for component in 0..stream.components() {
                if !stream.format().is_float() || reach == 0.0 {
                    place.exact = mix(place.exact, canonical_bits(stream.get_f64(vertex, component)));
                } else if axis < 3 {
                    // The half keeps round numbers, zero above all, in the middle of a cell.
                    let (value, margin) = (stream.get_f64(vertex, component), 1.001 / CELL_REACHES);
                    let scaled = value / (reach * CELL_REACHES) + 0.5;
                    // Further out, neighbouring floats are out of reach of each other.
                    let cell = |offset: f64| {
                        if scaled.abs() < 1e12 { (scaled + offset + 1e12) as u64 } else { canonical_bits(value) }
                    };
                    let [own, below, above] = [0.0, -margin, margin].map(cell);
                    place.cells[axis] = [own, if below == own { above } else { below }];
                    place.near_boundary |= usize::from(below != above) << axis;
                    axis += 1;
                }
            }
        }
        place
    }

    /// The hash of the cell that is the other one on each axis in `axes`.
    fn hash(&self, axes: usize) -> u64 {
        (0..3).fold(self.exact, |hash, axis| mix(hash, self.cells[axis][axes >> axis & 1]))
    }
}

fn mix(hash: u64, word: u64) -> u64 {
    let mixed = hash ^ word;
    (mixed ^ mixed >> 32).wrapping_mul(0x9e37_79b9_7f4a_7c15)
}

fn canonical_bits(value: f64) -> u64 {
    if value.is_nan() { 1 } else { (value + 0.0).to_bits() }
}

fn within_reach(streams: Streams<'_>, a: usize, b: usize) -> bool {
    streams.iter().all(|&(stream, reach)| {
        if !stream.format().is_float() {
            return (0..stream.components()).all(|component| stream.bits(a, component) == stream.bits(b, component));
        }
        let gaps = (0..stream.components()).map(|component| {
            let (a, b) = (stream.get_f64(a, component), stream.get_f64(b, component));
            if canonical_bits(a) == canonical_bits(b) { 0.0 } else { (a - b) * (a - b) }
        });
        gaps.sum::<f64>() <= reach * reach
    })
}
