//! Each vertex's neighbours, in order around it.
//!
//! With d as a neighbour's offset from the vertex, two faces share one cross product: the area-weighted normal is the
//! sum of `d[i] x (d[i + 1] - d[i - 1])` over odd i, around the ring. An open chain of faces starts with the vertex
//! itself, whose d is zero, and a short ring repeats its first entry, so neither needs a branch. While texture
//! coordinates stay fixed, the tangent is a weighted sum of the same offsets.

use bytemuck::{Pod, Zeroable};

use crate::context::Array;
use crate::kernel::block::BLOCK;

/// This many vertices have rings of one length, side by side.
pub(super) const GROUP: usize = 8;

#[derive(Clone, Copy, Debug, Pod, Zeroable)]
#[repr(C)]
pub(super) struct BlockRings {
    /// Half the length of each group's rings.
    pub pairs: [u8; BLOCK / GROUP],
    /// The record that entries count from, if they have 16 bits; otherwise `UNUSED`.
    pub narrow_base: u32,
    pub first_entry: u32,
    pub first_weight: u32,
    pub patches: [u32; 2],
    /// Its part of `cold_lines`.
    pub cold_lines: [u32; 2],
    /// How many records and shared normals this block and those before it read.
    pub records_needed: u32,
    pub shared_needed: u32,
}

/// A vertex whose normal is not its ring's: it lies on a seam, or has too many faces.
#[derive(Clone, Copy, Debug, Pod, Zeroable)]
#[repr(C)]
pub(super) struct Patch {
    pub vertex: u32,
    pub shared: u32,
    /// The terms of its tangent, if it has no ring.
    pub terms: [u32; 2],
}

#[derive(Clone, Copy, Debug, Pod, Zeroable)]
#[repr(C)]
pub(super) struct Term {
    pub neighbour: u32,
    pub weight: f32,
}

#[derive(Debug)]
pub(super) struct Rings {
    pub vertex_count: usize,
    pub blocks: Array<BlockRings>,
    pub entries: Array<[u16; GROUP]>,
    /// One for each entry; none without texture coordinates.
    pub weights: Array<[f32; GROUP]>,
    /// For each block, a record in each cache line that it reads and the blocks just before it do not.
    pub cold_lines: Array<u32>,
    pub patches: Array<Patch>,
    pub terms: Array<Term>,
    /// Where each shared normal's faces end, after a leading zero.
    pub face_ends: Array<u32>,
    pub faces: Array<[u32; 3]>,
}

impl Rings {
    pub(super) fn shared_count(&self) -> usize {
        self.face_ends.len() - 2
    }

    pub(super) fn bytes(&self) -> usize {
        let patched = self.patches.bytes() + self.terms.bytes() + self.face_ends.bytes() + self.faces.bytes();
        self.blocks.bytes() + self.entries.bytes() + self.weights.bytes() + self.cold_lines.bytes() + patched
    }
}
