//! The weld by distance: kept vertices are filed in cells of space, and a vertex looks in the cells that it can reach.
//!
//! The space has three axes for the position, and three onto which all other components are projected. Without those,
//! the vertices at one place that differ in their normals would all be in one cell.

use super::UNUSED;
use crate::Result;
use crate::buffer::{Format, IndexSlice, Stream};
use crate::context::Workspace;
use crate::simd::prefetch;

/// The width of a cell on each axis, in reaches. A vertex looks in 2.8 cells on average, and never in more than 64.
const CELL_REACHES: [f64; AXES] = [8.0, 8.0, 8.0, 16.0, 16.0, 16.0];
const AXES: usize = 6;

/// This many reaches from zero, neighbouring floats are out of reach of each other.
const FAR: f64 = 1e9;

const BATCH: usize = 16;

/// Streams with their reach.
type Streams<'a> = &'a [(Stream<'a>, f64)];

pub(super) fn weld(
    mut workspace: Workspace<'_>,
    streams: Streams<'_>,
    indices: Option<IndexSlice<'_>>,
    remap: &mut [u32],
) -> Result<usize> {
    let len = remap.len();
    let mut cells =
        Cells { slots: workspace.scratch.take(len + len / 2 + 1)?, kept: workspace.scratch.take(len)?, count: 0 };
    let components = components(&mut workspace, streams)?;
    cells.slots.fill([0, UNUSED]);
    remap.fill(UNUSED);
    let vertex_at = |slot: usize| indices.map_or(slot, |indices| indices.at(slot) as usize);
    let mut vertices = (0..indices.map_or(len, IndexSlice::len)).map(vertex_at);
    let mut batch = [(0, Place::default()); BATCH];
    loop {
        // The cells of a batch are all asked for before any is read, so that their cache misses overlap.
        let mut batch_len = 0;
        while batch_len < BATCH
            && let Some(vertex) = vertices.find(|&vertex| remap[vertex] == UNUSED)
        {
            let place = Place::of(streams, components, vertex);
            place.hashes_in_reach().for_each(|hash| prefetch(&cells.slots[cells.home(hash)]));
            batch[batch_len] = (vertex, place);
            batch_len += 1;
            remap[vertex] = 0;
        }
        for (vertex, place) in &batch[..batch_len] {
            let earliest = cells.earliest_within_reach(streams, *vertex, place);
            remap[*vertex] = if earliest == UNUSED { cells.keep(*vertex, place) } else { earliest };
        }
        if batch_len < BATCH {
            return Ok(cells.count);
        }
    }
}

/// A hash table of the cells that hold a vertex. Cells whose hashes look alike may share a slot, which does no harm.
struct Cells<'a> {
    /// A cell's tag and its latest kept vertex, or [`UNUSED`]. At least a third are empty.
    slots: &'a mut [[u32; 2]],
    /// For each kept vertex: its number in the input, and the next kept vertex in its cell.
    kept: &'a mut [[u32; 2]],
    count: usize,
}

fn tag(hash: u64) -> u32 {
    (hash >> 8) as u32
}

impl Cells<'_> {
    /// The number of a kept vertex, or [`UNUSED`].
    fn earliest_within_reach(&mut self, streams: Streams<'_>, vertex: usize, place: &Place) -> u32 {
        let mut earliest = UNUSED;
        for hash in place.hashes_in_reach() {
            let mut number = self.find(hash)[1];
            while let Some(&[other, next]) = self.kept.get(number as usize) {
                if number < earliest && within_reach(streams, vertex, other as usize) {
                    earliest = number;
                }
                number = next;
            }
        }
        earliest
    }

    /// Files a vertex in its cell, and returns its number.
    fn keep(&mut self, vertex: usize, place: &Place) -> u32 {
        let hash = place.hash(0);
        let number = self.count as u32;
        let [_, next] = std::mem::replace(self.find(hash), [tag(hash), number]);
        self.kept[self.count] = [vertex as u32, next];
        self.count += 1;
        number
    }

    fn home(&self, hash: u64) -> usize {
        (((hash >> 32) * self.slots.len() as u64) >> 32) as usize
    }

    /// A cell's slot, or the empty one where it belongs.
    fn find(&mut self, hash: u64) -> &mut [u32; 2] {
        let mut at = self.home(hash);
        while self.slots[at][1] != UNUSED && self.slots[at][0] != tag(hash) {
            at = if at + 1 == self.slots.len() { 0 } else { at + 1 };
        }
        &mut self.slots[at]
    }
}

/// What one component adds to a vertex's place.
#[derive(Clone, Copy)]
struct Component {
    stream: usize,
    number: usize,
    /// Zero for a component that must be equal.
    reach: f64,
    /// Vertices that are within reach of each other are at most 1 apart on each axis.
    weights: [f64; AXES],
}

fn components<'a>(workspace: &mut Workspace<'a>, streams: Streams<'_>) -> Result<&'a [Component]> {
    let mut list = workspace.scratch.list()?;
    let mut with_reach = 0;
    let mut lengths = [0.0; AXES];
    for (stream, &(values, reach)) in streams.iter().enumerate() {
        let reach = if values.format().is_float() { reach } else { 0.0 };
        let mut squares = [0.0; AXES];
        for number in 0..values.components() {
            let weights = std::array::from_fn(|axis| match (with_reach, axis) {
                _ if reach == 0.0 => 0.0,
                (0..3, _) => f64::from(u8::from(axis == with_reach)),
                (_, 0..3) => 0.0,
                _ => (mix(mix(1, (with_reach * AXES + axis) as u64), 0) >> 11) as f64 / (1u64 << 52) as f64 - 1.0,
            });
            squares.iter_mut().zip(weights).for_each(|(square, weight)| *square += weight * weight);
            list.push(Component { stream, number, reach, weights })?;
            with_reach += usize::from(reach > 0.0);
        }
        lengths.iter_mut().zip(squares).for_each(|(length, square)| *length += square.sqrt());
    }
    for component in list.as_mut_slice() {
        component
            .weights
            .iter_mut()
            .zip(lengths)
            .filter(|pair| pair.1 > 0.0)
            .for_each(|(weight, length)| *weight /= length);
    }
    Ok(list.into_slice())
}

/// Where a vertex is filed.
#[derive(Clone, Copy, Default)]
struct Place {
    /// A hash of the components that must be equal.
    exact: u64,
    /// On each axis, the vertex's cell and the other one in reach.
    cells: [[u64; 2]; AXES],
    /// A bit for each axis on which those differ.
    near_boundary: usize,
}

impl Place {
    fn of(streams: Streams<'_>, components: &[Component], vertex: usize) -> Self {
        let mut place = Self::default();
        let mut point = [0.0; AXES];
        for (at, &Component { stream, number, reach, weights }) in components.iter().enumerate() {
            let value = value_of(&streams[stream].0, vertex, number);
            let scaled = value / reach;
            if scaled.abs() < FAR {
                point.iter_mut().zip(weights).for_each(|(sum, weight)| *sum += scaled * weight);
            } else {
                place.exact = mix(place.exact.wrapping_add(at as u64), canonical_bits(value));
            }
        }
        for (axis, (along, width)) in point.into_iter().zip(CELL_REACHES).enumerate() {
            // The half keeps round numbers, zero above all, in the middle of a cell. The rest makes the sum positive.
            let [own, below, above] =
                [0.0, -1.01, 1.01].map(|step| ((along + step) / width + (0.5 + 1e12)) as i64 as u64);
            place.cells[axis] = [own, if below == own { above } else { below }];
            place.near_boundary |= usize::from(below != above) << axis;
        }
        place
    }

    fn hashes_in_reach(&self) -> impl Iterator<Item = u64> {
        let next = |axes: &usize| Some(axes.checked_sub(1)? & self.near_boundary);
        std::iter::successors(Some(self.near_boundary), next).map(|axes| self.hash(axes))
    }

    /// The hash of the cell that is the other one on each axis in `axes`.
    fn hash(&self, axes: usize) -> u64 {
        (0..AXES).fold(self.exact, |hash, axis| mix(hash, self.cells[axis][axes >> axis & 1]))
    }
}

#[inline(always)]
fn value_of(stream: &Stream<'_>, vertex: usize, component: usize) -> f64 {
    if stream.format() == Format::F32 {
        stream.get(vertex, component).into()
    } else {
        stream.get_f64(vertex, component)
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
            let a = value_of(&stream, a, component);
            let b = value_of(&stream, b, component);
            if canonical_bits(a) == canonical_bits(b) { 0.0 } else { (a - b) * (a - b) }
        });
        gaps.sum::<f64>() <= reach * reach
    })
}
