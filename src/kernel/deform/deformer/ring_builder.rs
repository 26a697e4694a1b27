//! Laying out the [`Rings`] of a rest mesh, a block at a time.

use super::fans::{Fans, Wedge, shares, weight_scale};
use super::rings::{BlockRings, GROUP, Patch, Rings, Term};
use crate::Result;
use crate::buffer::vertex_span;
use crate::context::{Allocator, Array, List, Workspace};
use crate::error::ensure;
use crate::kernel::UNUSED;
use crate::kernel::block::BLOCK;
use crate::simd::LARGE_BYTES;

/// A vertex with more faces would pad its whole group, so it is summed alone.
const MAX_FACES: usize = 14;

/// Entries are twice a record's number, so that an address mode can scale them. This many fit 16 bits.
const NARROW_SPAN: u32 = 1 << 15;

/// A record is taken to stay in the core's own cache while this many blocks are summed.
const WARM_BLOCKS: u32 = 64;

impl Rings {
    /// `classes` has the first vertex that shares each one's normal, and `others` any other records that each block reads.
    pub(super) fn new(
        mut workspace: Workspace<'_>,
        allocator: Allocator,
        fans: &mut Fans<'_>,
        classes: &[u32],
        others: &[[u32; BLOCK]],
    ) -> Result<Self> {
        let len = classes.len();
        let shared = number_shared(&mut workspace, allocator, fans, classes)?;
        let mut builder = Builder::new(&mut workspace, classes, &shared)?;
        let mut blocks = Array::<BlockRings>::zeroed(allocator, len.div_ceil(BLOCK))?;
        for (first, block) in (0..len).step_by(BLOCK).zip(blocks.iter_mut()) {
            *block = builder.add_block(fans, first, others.get(first / BLOCK).map_or(&[], |others| others))?;
        }
        Ok(Self {
            vertex_count: len,
            blocks,
            entries: Array::copy_of(allocator, builder.entries.into_slice())?,
            weights: Array::copy_of(allocator, builder.weights.into_slice())?,
            cold_lines: Array::copy_of(allocator, builder.cold_lines.into_slice())?,
            patches: Array::copy_of(allocator, builder.patches.into_slice())?,
            terms: Array::copy_of(allocator, builder.terms.into_slice())?,
            face_ends: shared.face_ends,
            faces: shared.faces,
        })
    }
}

struct Builder<'a> {
    classes: &'a [u32],
    shared: &'a SharedNormals<'a>,
    group: Group,
    /// The entries of the block in hand, before they are narrowed.
    rows: List<'a, [u32; GROUP]>,
    entries: List<'a, [u16; GROUP]>,
    weights: List<'a, [f32; GROUP]>,
    patches: List<'a, Patch>,
    terms: List<'a, Term>,
    cold_lines: List<'a, u32>,
    /// For each cache line of records, the first block that would not find it in cache.
    warm_until: &'a mut [u32],
    last_record: u32,
    shared_needed: u32,
}

impl<'a> Builder<'a> {
    fn new<'w: 'a>(workspace: &mut Workspace<'w>, classes: &'a [u32], shared: &'a SharedNormals<'a>) -> Result<Self> {
        let scratch = &mut workspace.scratch;
        let warm_until = scratch.take::<u32>(classes.len().next_multiple_of(BLOCK) / 4)?;
        warm_until.fill(0);
        Ok(Self {
            classes,
            shared,
            group: bytemuck::Zeroable::zeroed(),
            rows: scratch.list()?,
            entries: scratch.list()?,
            weights: scratch.list()?,
            patches: scratch.list()?,
            terms: scratch.list()?,
            cold_lines: scratch.list()?,
            warm_until,
            last_record: 0,
            shared_needed: 0,
        })
    }

    fn add_block(&mut self, fans: &mut Fans<'_>, first: usize, others: &[u32]) -> Result<BlockRings> {
        ensure!(self.entries.len() < 1 << 31, Limit, "the mesh is too large for a deformer");
        let first_entry = self.entries.len() as u32;
        let first_weight = self.weights.len() as u32;
        let first_patch = self.patches.len() as u32;
        let first_shared = self.shared_needed;
        let mut pairs = [0; BLOCK / GROUP];
        self.rows.clear();
        for (start, pairs) in (first..self.classes.len()).step_by(GROUP).zip(&mut pairs) {
            *pairs = self.add_group(fans, start)?;
        }
        self.note_last_record(first, others, first_shared);
        Ok(BlockRings {
            pairs,
            narrow_base: append_entries(self.rows.as_mut_slice(), &mut self.entries)?,
            first_entry,
            first_weight,
            patches: [first_patch, self.patches.len() as u32],
            cold_lines: self.add_cold_lines((first / BLOCK) as u32)?,
            records_needed: self.last_record + 1,
            shared_needed: self.shared_needed,
        })
    }

    /// Returns half the length of its rings.
    fn add_group(&mut self, fans: &mut Fans<'_>, start: usize) -> Result<u8> {
        let heights = fans.heights;
        for (lane, vertex) in (start..start + GROUP).enumerate() {
            let wedges = if vertex < self.classes.len() { fans.of_mut(vertex) } else { &mut [] };
            let (in_ring, alone) = wedges.split_at_mut(if wedges.len() <= MAX_FACES { wedges.len() } else { 0 });
            self.group.set_ring(lane, vertex, in_ring, heights);
            self.add_patch(vertex, alone, heights)?;
        }
        self.group.pad();
        let rows = self.group.rows;
        self.group.entries[..rows].iter().try_for_each(|row| self.rows.push(*row))?;
        self.group.weights[..if heights.is_empty() { 0 } else { rows }]
            .iter()
            .try_for_each(|row| self.weights.push(*row))?;
        Ok((rows / 2) as u8)
    }

    /// Adds a vertex's patch, if its normal is shared. `wedges` are those that it has no ring for.
    fn add_patch(&mut self, vertex: usize, wedges: &[Wedge], heights: &[f32]) -> Result<()> {
        let shared = self.classes.get(vertex).map_or(UNUSED, |&class| self.shared.numbers[class as usize]);
        if shared == UNUSED {
            return Ok(());
        }
        let first_term = self.terms.len() as u32;
        let scale = weight_scale(heights, vertex, wedges);
        for wedge in if heights.is_empty() { &[] } else { wedges } {
            for (neighbour, share) in [wedge.from, wedge.to].into_iter().zip(shares(heights, vertex, wedge)) {
                self.terms.push(Term { neighbour, weight: (share * scale) as f32 })?;
            }
        }
        self.shared_needed = self.shared_needed.max(shared + 1);
        self.patches.push(Patch { vertex: vertex as u32, shared, terms: [first_term, self.terms.len() as u32] })
    }

    /// The block reads records through its rings, `others`, and the shared normals that it is the first to need.
    fn note_last_record(&mut self, first: usize, others: &[u32], first_shared: u32) {
        let [start, end] =
            [first_shared, self.shared_needed].map(|number| self.shared.face_ends[number as usize] as usize);
        let faces = self.shared.faces[start..end].as_flattened();
        let read = [self.rows.as_mut_slice().as_flattened(), others, faces, &[first as u32]];
        self.last_record = read.into_iter().map(|records| vertex_span(records).1).fold(self.last_record, u32::max);
    }

    fn add_cold_lines(&mut self, block: u32) -> Result<[u32; 2]> {
        let first = self.cold_lines.len() as u32;
        let is_large = self.classes.len() * 16 > LARGE_BYTES;
        for &record in if is_large { self.rows.as_mut_slice().as_flattened() } else { &[] } {
            if std::mem::replace(&mut self.warm_until[record as usize / 4], block + WARM_BLOCKS) <= block {
                self.cold_lines.push(record)?;
            }
        }
        Ok([first, self.cold_lines.len() as u32])
    }
}

/// Orders a few wedges so that each goes on from the one before, wherever one can.
fn chain(wedges: &mut [Wedge]) {
    for next in 0..wedges.len() {
        let (placed, rest) = wedges.split_at_mut(next);
        let goes_on = placed.last().and_then(|last| rest.iter().position(|wedge| wedge.from == last.to));
        let starts = || rest.iter().position(|wedge| rest.iter().all(|other| other.to != wedge.from));
        let chosen = goes_on.or_else(starts).unwrap_or(0);
        rest.swap(0, chosen);
    }
}

/// One group's rings, with a row for each step around them.
#[derive(bytemuck::Zeroable)]
struct Group {
    rows: usize,
    entries: [[u32; GROUP]; 3 * MAX_FACES],
    weights: [[f32; GROUP]; 3 * MAX_FACES],
    lengths: [usize; GROUP],
}

impl Group {
    fn set_ring(&mut self, lane: usize, vertex: usize, wedges: &mut [Wedge], heights: &[f32]) {
        chain(wedges);
        let follows = |at: usize| wedges[(at + wedges.len() - 1) % wedges.len()].to == wedges[at].from;
        let closed = (0..wedges.len()).all(follows);
        let scale = weight_scale(heights, vertex, wedges);
        let mut len = 0;
        let mut carried = 0.0;
        let mut put = |at: usize, entry: u32, weight: f64| {
            (self.entries[at][lane], self.weights[at][lane]) = (entry, (weight * scale) as f32);
        };
        for (at, wedge) in wedges.iter().enumerate() {
            let [from, to] = shares(heights, vertex, wedge);
            if closed && at == 0 {
                (len, carried) = (1, shares(heights, vertex, &wedges[wedges.len() - 1])[1]);
            } else if at == 0 || !follows(at) {
                put(len, vertex as u32, 0.0);
                (len, carried) = (len + 2, 0.0);
            }
            put(len - 1, wedge.from, carried + from);
            if !closed || at + 1 < wedges.len() {
                put(len, wedge.to, to);
                (len, carried) = (len + 1, to);
            }
        }
        if wedges.is_empty() {
            put(0, vertex as u32, 0.0);
        }
        self.lengths[lane] = len;
    }

    fn pad(&mut self) {
        self.rows = self.lengths.into_iter().max().unwrap_or(0).next_multiple_of(2);
        for (lane, len) in self.lengths.into_iter().enumerate() {
            for row in len..self.rows {
                (self.entries[row][lane], self.weights[row][lane]) = (self.entries[0][lane], 0.0);
            }
        }
    }
}

/// The normals that are summed apart from the rings.
struct SharedNormals<'a> {
    /// For each class's first vertex, the number of its shared normal or `UNUSED`.
    numbers: &'a [u32],
    face_ends: Array<u32>,
    faces: Array<[u32; 3]>,
}

fn number_shared<'a>(
    workspace: &mut Workspace<'a>,
    allocator: Allocator,
    fans: &Fans<'_>,
    classes: &[u32],
) -> Result<SharedNormals<'a>> {
    let numbers = workspace.scratch.take::<u32>(classes.len())?;
    numbers.fill(UNUSED);
    for (vertex, &class) in classes.iter().enumerate() {
        if class as usize != vertex || fans.of(vertex).len() > MAX_FACES {
            numbers[class as usize] = 0;
        }
    }
    let count =
        numbers.iter_mut().filter(|number| **number != UNUSED).zip(0..).map(|(to, number)| *to = number).count();
    let members =
        || classes.iter().map(|&class| numbers[class as usize] as usize).enumerate().filter(|member| member.1 < count);
    let mut ends = Array::<u32>::zeroed(allocator, count + 2)?;
    members().for_each(|(vertex, shared)| ends[shared + 2] += fans.of(vertex).len() as u32);
    (2..ends.len()).for_each(|shared| ends[shared] += ends[shared - 1]);
    let mut faces = Array::zeroed(allocator, ends[count + 1] as usize)?;
    for (vertex, shared) in members() {
        for wedge in fans.of(vertex) {
            faces[ends[shared + 1] as usize] = [vertex as u32, wedge.from, wedge.to];
            ends[shared + 1] += 1;
        }
    }
    Ok(SharedNormals { numbers, face_ends: ends, faces })
}

/// Appends a block's rows in 16 bits if they fit, and otherwise each as two arrays. Returns its `narrow_base`.
fn append_entries(rows: &[[u32; GROUP]], entries: &mut List<'_, [u16; GROUP]>) -> Result<u32> {
    let (least, greatest) = vertex_span(rows.as_flattened());
    let narrow = greatest.saturating_sub(least) < NARROW_SPAN && !rows.is_empty();
    for row in rows {
        if narrow {
            entries.push(row.map(|entry| ((entry - least) * 2) as u16))?;
        } else {
            let halves: [[u16; GROUP]; 2] = bytemuck::cast(row.map(|entry| entry * 2));
            halves.into_iter().try_for_each(|half| entries.push(half))?;
        }
    }
    Ok(if narrow { least } else { UNUSED })
}
