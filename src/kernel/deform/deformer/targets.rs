//! Morph targets, kept as the vertices that they move.

use super::Record;
use crate::buffer::Stream;
use crate::context::Array;
use crate::error::ensure;
use crate::kernel::MorphMode;
use crate::kernel::access::{Source, check_input};
use crate::kernel::deform::vertex::morph_offset;
use crate::simd::{Lanes, Quad, Vector};
use crate::{Context, Result};

/// Vertices are morphed this many at a time, so that their records stay in the nearest cache from target to target.
pub(super) const CHUNK: usize = 2048;

pub(super) type Chunk = [Record; CHUNK];

#[derive(Debug)]
pub(super) struct Targets {
    pub count: usize,
    chunks: usize,
    /// Where each target's moves in each chunk end, after a leading zero.
    ends: Array<u32>,
    /// An offset, and a 1 whose low 16 bits hold the bytes from the start of the chunk to its vertex's record. Alone they
    /// would be a subnormal float, which is slow to multiply.
    moves: Array<Record>,
}

impl Targets {
    pub(super) fn new<'a>(
        context: &mut Context,
        name: &str,
        targets: &mut dyn ExactSizeIterator<Item = Result<Stream<'a>>>,
        mode: MorphMode,
        base: &[Record],
        len: usize,
    ) -> Result<Self> {
        let count = targets.len();
        let chunks = len.div_ceil(CHUNK);
        let allocator = context.allocator();
        let mut ends = Array::<u32>::zeroed(allocator, count.saturating_mul(chunks).saturating_add(1))?;
        let mut found = context.workspace().scratch.list::<Record>()?;
        for (number, target) in targets.enumerate() {
            let target = target?;
            check_input(&target, "it", len, 3).map_err(|error| error.within(format_args!("{name}[{number}]")))?;
            let target = Source::<3>::first_of(target);
            for (vertex, base) in base[..len].iter().enumerate() {
                if let Some([x, y, z]) = morph_offset(target.item(vertex), [base[0], base[1], base[2]], mode) {
                    let place = 1f32.to_bits() | (vertex % CHUNK * size_of::<Record>()) as u32;
                    found.push([x, y, z, f32::from_bits(place)])?;
                }
                ends[1 + number * chunks + vertex / CHUNK] = found.len() as u32;
            }
            ensure!(
                found.len() <= i32::MAX as usize,
                Limit,
                "the morph targets move over {} vertices in all",
                i32::MAX
            );
        }
        Ok(Self { count, chunks, ends, moves: Array::copy_of(allocator, found.into_slice())? })
    }

    pub(super) fn bytes(&self) -> usize {
        self.ends.bytes() + self.moves.bytes()
    }

    /// Whether a target that has a weight moves a vertex of the chunk.
    pub(super) fn move_any(&self, chunk: usize, weights: &[f32]) -> bool {
        let starts = (chunk..).step_by(self.chunks);
        weights
            .iter()
            .take(self.count)
            .zip(starts)
            .any(|(&weight, at)| weight != 0.0 && self.ends[at] < self.ends[at + 1])
    }

    /// Adds each target to a chunk's records, in order.
    #[inline(always)]
    pub(super) fn apply<L: Lanes>(&self, chunk: usize, weights: &[f32], records: &mut Chunk) {
        let records = records.as_mut_ptr().cast::<u8>();
        let moves = &*self.moves;
        for (target, &weight) in weights.iter().enumerate().take(self.count).filter(|(_, weight)| **weight != 0.0) {
            let at = target * self.chunks + chunk;
            let weight = L::Quad::splat(weight).with_w(0.0);
            for entry in &moves[self.ends[at] as usize..self.ends[at + 1] as usize] {
                // SAFETY: each move names a record of its chunk.
                unsafe {
                    let record = records.add((entry[3].to_bits() as u16).into());
                    (L::Quad::read(record) + L::Quad::load(entry) * weight).write(record);
                }
            }
        }
    }
}
