//! Each vertex's neighbours, in order around it.
//!
//! With d as a neighbour's offset from the vertex, two faces share one cross product: the area-weighted normal is the
//! sum of `d[i] x (d[i + 1] - d[i - 1])` over odd i, around the ring. An open chain of faces starts with the vertex
//! itself, whose d is zero, and a short ring repeats its first entry, so neither needs a branch. While texture
//! coordinates stay fixed, the tangent is a weighted sum of the same offsets.

use bytemuck::{Pod, Zeroable};

use crate::Result;
use crate::buffer::vertex_span;
use crate::context::{Allocator, Array, List, Workspace};
use crate::error::ensure;
use crate::kernel::access::Source;
use crate::kernel::block::BLOCK;
use crate::kernel::{Mesh, UNUSED};
use crate::simd::LARGE_BYTES;

/// This many vertices have rings of one length, side by side.
pub(super) const GROUP: usize = 8;

/// A vertex with more faces would pad its whole group, so it is summed alone.
const MAX_FACES: usize = 14;

/// Entries are twice a record's number, so that an address mode can scale them. This many fit 16 bits.
const NARROW_SPAN: u32 = 1 << 15;

/// A record is taken to stay in the core's own cache while this many blocks are summed.
const WARM_BLOCKS: u32 = 64;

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

/// A face, as one of its vertices sees it.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
struct Wedge {
    from: u32,
    to: u32,
    /// Of the texture coordinates; zero if they have no area.
    determinant: f32,
}

struct Fans<'a> {
    ends: &'a [u32],
    wedges: &'a mut [Wedge],
    /// Each vertex's v.
    heights: &'a [f32],
}

impl<'a> Fans<'a> {
    fn new(workspace: &mut Workspace<'a>, mesh: &Mesh<'_>, uvs: Option<Source<'_, 2>>) -> Result<Self> {
        let ends = workspace.scratch.take::<u32>(mesh.vertex_count() + 2)?;
        let wedges = workspace.scratch.take::<Wedge>(mesh.corner_count())?;
        let heights = workspace.scratch.take::<f32>(uvs.map_or(0, |uvs| uvs.len()))?;
        ends.fill(0);
        (0..mesh.corner_count()).for_each(|corner| ends[mesh.vertex_at(corner) + 2] += 1);
        (2..ends.len()).for_each(|vertex| ends[vertex] += ends[vertex - 1]);
        for triangle in 0..mesh.triangle_count() {
            let [a, b, c] = mesh.triangle(triangle)?;
            // The same arithmetic as in `vertex_tangents`, so that the same triangles are skipped.
            let determinant = uvs.map_or(0.0, |uvs| {
                let [[u0, v0], [u1, v1], [u2, v2]] = [a, b, c].map(|vertex| uvs.item(vertex));
                (heights[a], heights[b], heights[c]) = (v0, v1, v2);
                (u1 - u0) * (v2 - v0) - (u2 - u0) * (v1 - v0)
            });
            let determinant = if determinant.abs() > f32::MIN_POSITIVE { determinant } else { 0.0 };
            for [vertex, from, to] in [[a, b, c], [b, c, a], [c, a, b]] {
                wedges[ends[vertex + 1] as usize] = Wedge { from: from as u32, to: to as u32, determinant };
                ends[vertex + 1] += 1;
            }
        }
        Ok(Self { ends, wedges, heights })
    }

    fn of(&mut self, vertex: usize) -> &mut [Wedge] {
        &mut self.wedges[self.ends[vertex] as usize..self.ends[vertex + 1] as usize]
    }
}

/// What a face adds to the weights of its two neighbours in a vertex's tangent.
fn shares(heights: &[f32], vertex: usize, wedge: &Wedge) -> [f64; 2] {
    if wedge.determinant == 0.0 {
        return [0.0; 2];
    }
    let [own, from, to] = [vertex, wedge.from as usize, wedge.to as usize].map(|vertex| f64::from(heights[vertex]));
    let inverse = 1.0 / f64::from(wedge.determinant);
    [(to - own) * inverse, (own - from) * inverse]
}

/// Only a tangent's direction counts, so its weights are scaled to keep them in f32's range.
fn weight_scale(heights: &[f32], vertex: usize, wedges: &[Wedge]) -> f64 {
    let all = wedges.iter().flat_map(|wedge| shares(heights, vertex, wedge));
    1.0 / all.fold(f64::MIN_POSITIVE, |greatest, share| if share.abs() > greatest { share.abs() } else { greatest })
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
        let (closed, scale) = ((0..wedges.len()).all(follows), weight_scale(heights, vertex, wedges));
        let (mut len, mut carried) = (0, 0.0);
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

/// For each class's first vertex, the number of its shared normal or `UNUSED`; where each one's faces end; and the faces.
type SharedNormals<'a> = (&'a [u32], Array<u32>, Array<[u32; 3]>);

fn number_shared<'a>(
    workspace: &mut Workspace<'a>,
    allocator: Allocator,
    fans: &mut Fans<'_>,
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
    Ok((numbers, ends, faces))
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

impl Rings {
    /// `classes` has the first vertex that shares each one's normal, and `edges` any other records that it reads.
    pub(super) fn new(
        mut workspace: Workspace<'_>,
        allocator: Allocator,
        mesh: &Mesh<'_>,
        uvs: Option<Source<'_, 2>>,
        classes: &[u32],
        edges: &[[u32; 2]],
    ) -> Result<Self> {
        let (len, mut fans) = (mesh.vertex_count(), Fans::new(&mut workspace, mesh, uvs)?);
        let (numbers, face_ends, faces) = number_shared(&mut workspace, allocator, &mut fans, classes)?;
        let (heights, scratch) = (fans.heights, &mut workspace.scratch);
        let (mut rows, mut entries, mut weights) = (scratch.list()?, scratch.list()?, scratch.list()?);
        let (mut patches, mut terms) = (scratch.list()?, scratch.list()?);
        let (mut cold_lines, warm_until) = (scratch.list()?, scratch.take::<u32>(len.next_multiple_of(BLOCK) / 4)?);
        warm_until.fill(0);
        let mut blocks = Array::<BlockRings>::zeroed(allocator, len.div_ceil(BLOCK))?;
        let mut group = Group {
            rows: 0,
            entries: [[0; GROUP]; 3 * MAX_FACES],
            weights: [[0.0; GROUP]; 3 * MAX_FACES],
            lengths: [0; GROUP],
        };
        let (mut last_record, mut shared_needed) = (0, 0);
        for (first, block) in (0..len).step_by(BLOCK).zip(blocks.iter_mut()) {
            ensure!(entries.len() < 1 << 31, Limit, "the mesh is too large for a deformer");
            (block.first_entry, block.first_weight) = (entries.len() as u32, weights.len() as u32);
            let (first_patch, first_face) = (patches.len() as u32, face_ends[shared_needed as usize] as usize);
            rows.clear();
            for (start, pairs) in (first..len).step_by(GROUP).zip(&mut block.pairs) {
                for (lane, vertex) in (start..start + GROUP).enumerate() {
                    let wedges = if vertex < len { fans.of(vertex) } else { &mut [] };
                    let (first_term, has_ring) = (terms.len() as u32, wedges.len() <= MAX_FACES);
                    group.set_ring(lane, vertex, if has_ring { wedges } else { &mut [] }, heights);
                    if !has_ring && uvs.is_some() {
                        let scale = weight_scale(heights, vertex, wedges);
                        for wedge in &*wedges {
                            for (neighbour, share) in
                                [wedge.from, wedge.to].into_iter().zip(shares(heights, vertex, wedge))
                            {
                                terms.push(Term { neighbour, weight: (share * scale) as f32 })?;
                            }
                        }
                    }
                    if let Some(shared) =
                        classes.get(vertex).map(|&class| numbers[class as usize]).filter(|&shared| shared != UNUSED)
                    {
                        patches.push(Patch {
                            vertex: vertex as u32,
                            shared,
                            terms: [first_term, terms.len() as u32],
                        })?;
                        shared_needed = shared_needed.max(shared + 1);
                    }
                }
                group.pad();
                *pairs = (group.rows / 2) as u8;
                group.entries[..group.rows].iter().try_for_each(|row| rows.push(*row))?;
                group.weights[..if uvs.is_some() { group.rows } else { 0 }]
                    .iter()
                    .try_for_each(|row| weights.push(*row))?;
            }
            let rows: &[[u32; GROUP]] = rows.as_mut_slice();
            let own_edges = edges.get(first..first + BLOCK).unwrap_or(&[]).as_flattened();
            let new_faces = faces[first_face..face_ends[shared_needed as usize] as usize].as_flattened();
            let read = [rows.as_flattened(), own_edges, new_faces, &[first as u32, last_record]];
            last_record = read.into_iter().map(|records| vertex_span(records).1).fold(0, u32::max);
            let (first_line, number) = (cold_lines.len() as u32, (first / BLOCK) as u32);
            for &record in if len * 16 > LARGE_BYTES { rows.as_flattened() } else { &[] } {
                if std::mem::replace(&mut warm_until[record as usize / 4], number + WARM_BLOCKS) <= number {
                    cold_lines.push(record)?;
                }
            }
            block.cold_lines = [first_line, cold_lines.len() as u32];
            block.narrow_base = append_entries(rows, &mut entries)?;
            (block.patches, block.records_needed) = ([first_patch, patches.len() as u32], last_record + 1);
            block.shared_needed = shared_needed;
        }
        Ok(Self {
            vertex_count: len,
            blocks,
            entries: Array::copy_of(allocator, entries.into_slice())?,
            weights: Array::copy_of(allocator, weights.into_slice())?,
            cold_lines: Array::copy_of(allocator, cold_lines.into_slice())?,
            patches: Array::copy_of(allocator, patches.into_slice())?,
            terms: Array::copy_of(allocator, terms.into_slice())?,
            face_ends,
            faces,
        })
    }

    pub(super) fn shared_count(&self) -> usize {
        self.face_ends.len() - 2
    }

    pub(super) fn bytes(&self) -> usize {
        let patched = self.patches.bytes() + self.terms.bytes() + self.face_ends.bytes() + self.faces.bytes();
        self.blocks.bytes() + self.entries.bytes() + self.weights.bytes() + self.cold_lines.bytes() + patched
    }
}
