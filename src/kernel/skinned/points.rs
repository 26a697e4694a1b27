//! A skinned mesh's vertices, with those that move alike welded into one point.

use bytemuck::{Pod, Zeroable};

use super::words::{WordReader, all_below, write_words};
use crate::Result;
use crate::context::{Allocator, Array};
use crate::kernel::Skinning;
use crate::kernel::deform::influences::MAX_INFLUENCES;
use crate::kernel::deform::vertex::{JointsUsed, VertexSkin};
use crate::simd::each;

/// The most joints, and the most morph targets.
pub(super) const MAX_MOVERS: usize = 1 << 16;

/// How one morph target moves a point.
#[derive(Clone, Copy, Debug, Pod, Zeroable)]
#[repr(C)]
pub(super) struct Move {
    pub offset: [f32; 3],
    pub target: u32,
}

/// The words of a point that has room for this many influences.
#[inline(always)]
pub(super) const fn record_len(influences: usize) -> usize {
    3 + influences + influences.div_ceil(2)
}

#[derive(Debug)]
pub(in crate::kernel) struct Points {
    pub(super) skinning: Skinning,
    pub(super) joints: JointsUsed,
    /// The most that a point has; zero with no skin.
    pub(super) influences: usize,
    pub(super) target_count: usize,
    /// For each point: its position, its weights, and its joints, two to a word. Influences that it lacks are zeros.
    pub(super) records: Array<u32>,
    /// Each of the mesh's triangles.
    pub(super) corners: Array<[u32; 3]>,
    /// Where each point's moves end, after a leading zero; empty with no targets.
    pub(super) move_ends: Array<u32>,
    pub(super) moves: Array<Move>,
}

/// A view of the records that a loop keeps in registers.
#[derive(Clone, Copy)]
pub(super) struct Records<'a> {
    words: &'a [u32],
    /// The influences that each has room for.
    pub room: usize,
}

impl<'a> Records<'a> {
    #[inline(always)]
    pub(super) fn get(self, point: u32) -> Record<'a> {
        let len = record_len(self.room);
        Record { words: &self.words[point as usize * len..][..len], room: self.room }
    }
}

/// One of the [`Records`].
#[derive(Clone, Copy)]
pub(super) struct Record<'a> {
    words: &'a [u32],
    room: usize,
}

impl Record<'_> {
    #[inline(always)]
    pub(super) fn position(self) -> [f32; 3] {
        // SAFETY: every record starts with a position.
        each(|axis| f32::from_bits(unsafe { *self.words.get_unchecked(axis) }))
    }

    /// A joint and its weight, or zeros.
    ///
    /// # Safety
    /// `at` must be below [`Points::influences`].
    #[inline(always)]
    pub(super) unsafe fn influence(self, at: usize) -> (u32, f32) {
        // SAFETY: the record has room for that many.
        let [weight, pair] = unsafe { [3 + at, 3 + self.room + at / 2].map(|word| *self.words.get_unchecked(word)) };
        (pair >> (at % 2 * 16) & 0xffff, f32::from_bits(weight))
    }

    /// The joints that have a weight.
    #[inline(always)]
    pub(super) fn influences(self) -> impl Iterator<Item = (u32, f32)> {
        // SAFETY: the range is that of the room.
        (0..self.room).map(move |at| unsafe { self.influence(at) }).filter(|&(_, weight)| weight != 0.0)
    }
}

impl Points {
    pub(super) fn len(&self) -> usize {
        self.records.len() / record_len(self.influences)
    }

    #[inline(always)]
    pub(super) fn records(&self) -> Records<'_> {
        Records { words: &self.records, room: self.influences }
    }

    #[inline(always)]
    pub(super) fn record(&self, point: u32) -> Record<'_> {
        self.records().get(point)
    }

    #[inline(always)]
    pub(super) fn moves_of(&self, point: u32) -> &[Move] {
        match self.move_ends.get(point as usize..point as usize + 2) {
            Some(&[start, end]) => &self.moves[start as usize..end as usize],
            _ => &[],
        }
    }

    #[inline(always)]
    pub fn of_triangle(&self, triangle: u32) -> [u32; 3] {
        self.corners[triangle as usize]
    }

    #[inline(always)]
    pub fn at_rest(&self, point: u32) -> [f32; 3] {
        self.record(point).position()
    }

    pub fn has_joints(&self) -> bool {
        self.influences > 0
    }

    /// More than any joint that [`skin_of`](Self::skin_of) gives.
    pub fn joint_count(&self) -> u32 {
        self.joints.named as u32
    }

    pub fn skin_of(&self, point: u32) -> VertexSkin {
        let mut skin = VertexSkin::default();
        for (at, (joint, weight)) in self.record(point).influences().enumerate() {
            skin.joints[at] = if joint < self.joint_count() { joint } else { 0 };
            skin.weights[at] = weight;
            skin.count += 1;
        }
        skin
    }

    fn counts(&self) -> [u32; 9] {
        let JointsUsed { required, named, witness: [at, vertex] } = self.joints;
        let is_dual = usize::from(self.skinning == Skinning::DualQuaternion);
        [is_dual, self.influences, self.len(), self.target_count, self.moves.len(), required, named, at, vertex]
            .map(|count| count as u32)
    }

    fn saved<'a>(&'a self, counts: &'a [u32]) -> [&'a [u32]; 5] {
        [counts, &self.records, self.corners.as_flattened(), &self.move_ends, bytemuck::cast_slice(&self.moves)]
    }

    pub(super) fn saved_len(&self) -> usize {
        self.saved(&self.counts()).into_iter().map(size_of_val).sum()
    }

    pub(super) fn save(&self, bytes: &mut [u8]) {
        write_words(&self.saved(&self.counts()), bytes);
    }

    pub(super) fn load(allocator: Allocator, triangle_count: usize, bytes: &[u8]) -> Result<Self> {
        let mut reader = WordReader { section: "skin", bytes };
        let [is_dual, influences, len, target_count, move_count, required, named, at, vertex] = reader.counts()?;
        let in_range = is_dual <= 1 && influences <= MAX_INFLUENCES && required <= named;
        reader.check(in_range && named.max(target_count) < MAX_MOVERS, "a count is out of range")?;
        let points = Self {
            skinning: if is_dual == 1 { Skinning::DualQuaternion } else { Skinning::Linear },
            joints: JointsUsed { required, named, witness: [at, vertex] },
            influences,
            target_count,
            records: reader.array(allocator, len.saturating_mul(record_len(influences)))?,
            corners: reader.array(allocator, triangle_count)?,
            move_ends: reader.array(allocator, if target_count == 0 { 0 } else { len + 1 })?,
            moves: reader.array(allocator, move_count)?,
        };
        reader.check(all_below(&points.corners, len), "a corner is past the last point")?;
        let ends_fit =
            points.move_ends.is_sorted() && points.move_ends.last().map_or(0, |&end| end as usize) == move_count;
        let targets_exist = points.moves.iter().all(|it| (it.target as usize) < target_count);
        reader.check(ends_fit && targets_exist, "a morph is out of range")?;
        reader.finish()?;
        Ok(points)
    }
}
