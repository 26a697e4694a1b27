//! The steps of a frame, on one job's chunks.

use std::ops::Range;

use super::groups::Group;
use super::outputs::Outputs;
use super::rings::{GROUP, Rings};
use super::skin::{BLOCK_GROUPS, Morphed, Outlet, SIGN, Skinner, scatter};
use super::sums::{Posed, load_components, to_planes};
use super::targets::{CHUNK, Chunk};
use super::{Deformer, Record};
use crate::context::SharedWrites;
use crate::kernel::access::Source;
use crate::kernel::block::{BLOCK, Plane, load_xyz, store_xyz, vectors};
use crate::kernel::deform::directions::{Directions, finish, finish_normals, finish_tangents};
use crate::kernel::deform::posed::{AHEAD, NO_EXTENT, NORMAL, POSITION, SharedBounds, TANGENT, Vertices, enclose};
use crate::simd::{LARGE_BYTES, Lanes, Tier, Vector, Xyz, prefetch, with_eight_lanes};

/// What all of a frame's jobs share.
pub(super) struct Plan<'a> {
    pub tier: Tier,
    pub deformer: &'a Deformer,
    pub position: Option<Source<'a, 3>>,
    pub morph_weights: &'a [f32],
    pub skinner: Option<Skinner<'a>>,
    /// What is computed, which can be more than what is written.
    pub directions: Directions,
    pub outputs: &'a Outputs<'a>,
    pub bounds: Option<&'a SharedBounds>,
}

// SAFETY: all that it writes are the items of its outputs, and atomics.
unsafe impl SharedWrites for &Plan<'_> {}

impl Plan<'_> {
    fn vertices(&self, first: usize, most: usize) -> Range<usize> {
        first..self.deformer.vertex_count.min(first + most)
    }

    /// Writes a chunk's positions before the skin to `room`, unless they are those at rest.
    #[inline(never)]
    fn morph_positions(&self, chunk: usize, room: &mut Chunk) -> bool {
        let targets = &self.deformer.morph_positions;
        if self.position.is_none() && !targets.move_any(chunk, self.morph_weights) {
            return false;
        }
        let rest = chunk_of(&self.deformer.positions, chunk);
        with_eight_lanes!(self.tier, L => {
            match self.position {
                Some(position) => read_records::<L>(position, chunk * CHUNK, &mut room[..rest.len()]),
                None => room[..rest.len()].copy_from_slice(rest),
            }
            targets.apply::<L>(chunk, self.morph_weights, room);
        });
        true
    }

    fn morph_normals(&self, chunk: usize, room: &mut Chunk) -> bool {
        let targets = &self.deformer.morph_normals;
        if !self.directions.normal || !targets.move_any(chunk, self.morph_weights) {
            return false;
        }
        let rest = chunk_of(&self.deformer.normals, chunk);
        room[..rest.len()].copy_from_slice(rest);
        with_eight_lanes!(self.tier, L => targets.apply::<L>(chunk, self.morph_weights, room));
        true
    }
}

/// A chunk's records, in whole blocks; none if there are none at all.
fn chunk_of(records: &[Record], chunk: usize) -> &[Record] {
    records.chunks(CHUNK).nth(chunk).unwrap_or(&[])
}

fn blocks_of<'a>(skinner: &Skinner<'a>, chunk: usize) -> impl Iterator<Item = &'a [Group]> + use<'a> {
    skinner.groups.groups.chunks(CHUNK / GROUP).nth(chunk).unwrap_or(&[]).chunks(BLOCK_GROUPS)
}

/// One job's share of a frame.
pub(super) struct Worker<'a> {
    plan: &'a Plan<'a>,
    vertices: &'a mut Vertices,
    extent: [[f32; 8]; 6],
}

impl<'a> Worker<'a> {
    pub(super) fn new(plan: &'a Plan<'a>, vertices: &'a mut Vertices) -> Self {
        Self { plan, vertices, extent: NO_EXTENT }
    }

    pub(super) fn report_bounds(&self) {
        self.plan.bounds.inspect(|bounds| bounds.add(&self.extent));
    }

    pub(super) fn blocks(&self, chunks: Range<usize>) -> Range<usize> {
        let end = self.plan.deformer.vertex_count.min(chunks.end * CHUNK);
        chunks.start * (CHUNK / BLOCK)..end.div_ceil(BLOCK)
    }

    /// Poses each chunk just before its first use, so that its records are still in cache.
    pub(super) fn pose_and_shade(&mut self, rings: &Rings, records: &mut [Record], shared: &mut [Record]) {
        let mut posed = 0;
        let mut summed = 0;
        for (block, needs) in rings.blocks.iter().enumerate() {
            while posed * CHUNK < needs.records_needed as usize {
                self.pose(posed, &mut records.as_chunks_mut().0[posed]);
                posed += 1;
            }
            if summed < needs.shared_needed as usize {
                rings.sum_shared(self.plan.tier, records, summed, &mut shared[summed..needs.shared_needed as usize]);
                summed = needs.shared_needed as usize;
            }
            self.shade(rings, block, Posed { records, shared });
        }
    }

    /// A chunk's posed positions. If any joint mirrors, their w has a sign bit where the vertex is mirrored.
    #[inline(never)]
    pub(super) fn pose(&mut self, chunk: usize, posed: &mut Chunk) {
        let Plan { tier, deformer, skinner, .. } = self.plan;
        let is_morphed = self.plan.morph_positions(chunk, posed);
        let Some(skinner) = skinner else {
            let rest = if is_morphed { &[] } else { chunk_of(&deformer.positions, chunk) };
            return posed[..rest.len()].copy_from_slice(rest);
        };
        let planes = &mut self.vertices.values.0;
        let mut cursor = skinner.groups.starts[chunk];
        for (number, block) in blocks_of(skinner, chunk).enumerate() {
            if deformer.positions.bytes() > LARGE_BYTES {
                let later = posed.as_ptr().wrapping_add(CHUNK + number * BLOCK);
                (0..BLOCK).step_by(4).for_each(|record| prefetch(later.wrapping_add(record)));
            }
            let morphed = Morphed { positions: is_morphed.then_some(posed), normals: None };
            skinner.skin(*tier, block, &mut cursor, morphed, planes);
            // SAFETY: there is a record for each vertex of the chunk.
            with_eight_lanes!(*tier, L => unsafe { scatter::<L>(block, planes, [Some(Outlet::of(posed)), None, None]) });
        }
    }

    /// Makes a block's normals and tangents from the posed surface, and writes it.
    #[inline(never)]
    pub(super) fn shade(&mut self, rings: &Rings, block: usize, surface: Posed<'_>) {
        let &Plan { tier, deformer, directions, skinner, .. } = self.plan;
        let mirrors = skinner.is_some_and(|skinner| skinner.mirrors);
        let authored = &deformer.authored;
        let follows_tangents = directions.tangent && authored.has_tangents();
        rings.sum_block(tier, block, surface, directions.tangent && !follows_tangents, self.vertices);
        let items = self.plan.vertices(block * BLOCK, BLOCK);
        let planes = &mut self.vertices.values.0;
        with_eight_lanes!(tier, L => {
            if authored.leans(block) {
                authored.follow::<L>(block, surface.records, items.len(), follows_tangents, mirrors, planes);
            } else {
                finish_normals::<L>(planes, items.len());
            }
            if directions.tangent {
                finish_tangents::<L>(planes, items.len(), true);
                set_signs(deformer, items.start, planes);
            }
            if mirrors {
                turn_inside_out::<L>(&surface.records[items.start..], planes);
            }
        });
        self.write(items);
    }

    /// The whole frame of a chunk, where no vertex needs its neighbours.
    #[inline(never)]
    pub(super) fn pose_and_write(&mut self, chunk: usize, room: &mut [Chunk; 3]) {
        let plan = self.plan;
        let is_morphed = [plan.morph_positions(chunk, &mut room[0]), plan.morph_normals(chunk, &mut room[1]), false];
        let items = plan.vertices(chunk * CHUNK, CHUNK);
        let mut records = [&plan.deformer.positions, &plan.deformer.normals, &plan.deformer.tangents]
            .map(|records| chunk_of(records, chunk));
        if let Some(skinner) = &plan.skinner {
            let outlets = plan.outputs.outlets(items.start);
            self.skin(skinner, chunk, room, is_morphed, outlets);
            if outlets.is_some() {
                return;
            }
        }
        for ((records, room), is_morphed) in records.iter_mut().zip(&*room).zip(is_morphed) {
            if is_morphed || plan.skinner.is_some() {
                *records = room;
            }
        }
        let is_finished = plan.skinner.is_some() || !plan.directions.normal && plan.bounds.is_none();
        // SAFETY: the outputs have an item for each vertex.
        if is_finished && unsafe { plan.outputs.write_records(plan.tier, records, items.clone()) } {
            return;
        }
        for first in (0..items.len()).step_by(BLOCK) {
            let block = plan.vertices(items.start + first, BLOCK);
            let planes = &mut self.vertices.values.0;
            with_eight_lanes!(plan.tier, L => {
                to_planes::<L>(&records[0][first..], &mut planes[POSITION]);
                if plan.directions.normal {
                    to_planes::<L>(&records[1][first..], &mut planes[NORMAL]);
                }
                if plan.directions.tangent {
                    to_planes::<L>(&records[2][first..], &mut planes[TANGENT]);
                }
                if !is_finished {
                    finish::<L>(plan.directions, planes, block.len());
                }
            });
            self.write(block);
        }
    }

    /// Skins a chunk to the outlets if there are any, and otherwise to the room, where its morphed vertices are.
    #[inline(never)]
    fn skin(
        &mut self,
        skinner: &Skinner<'_>,
        chunk: usize,
        room: &mut [Chunk; 3],
        is_morphed: [bool; 3],
        outputs: Option<[Option<Outlet>; 3]>,
    ) {
        let &Plan { tier, directions, bounds, .. } = self.plan;
        let mut cursor = skinner.groups.starts[chunk];
        for (number, block) in blocks_of(skinner, chunk).enumerate() {
            let later = CHUNK + number * BLOCK;
            outputs.inspect(|outlets| self.plan.outputs.prefetch(outlets, later..later + BLOCK));
            let [positions, normals] = [0, 1].map(|which| is_morphed[which].then_some(&room[which]));
            let planes = &mut self.vertices.values.0;
            skinner.skin(tier, block, &mut cursor, Morphed { positions, normals }, planes);
            let outlets = outputs.unwrap_or_else(|| {
                let [positions, normals, tangents] = room.each_mut().map(Outlet::of);
                [Some(positions), directions.normal.then_some(normals), directions.tangent.then_some(tangents)]
            });
            with_eight_lanes!(tier, L => {
                if directions.normal {
                    finish_normals::<L>(planes, block.len() * GROUP);
                }
                // SAFETY: outputs and the room have an item for each vertex of the chunk.
                unsafe { scatter::<L>(block, planes, outlets) };
            });
            if bounds.is_some() {
                enclose(tier, &mut self.extent, self.vertices, block.len() * GROUP);
            }
        }
    }

    #[inline(never)]
    fn write(&mut self, items: Range<usize>) {
        let &Plan { tier, outputs, skinner, bounds, .. } = self.plan;
        if skinner.is_none() {
            let planes = &mut self.vertices.values.0[POSITION];
            with_eight_lanes!(tier, L => for at in vectors::<L>(items.len()) {
                store_xyz(load_xyz::<L>(planes, at).with_one_nan(), planes, at);
            });
        }
        outputs.writer.prefetch(items.start + AHEAD..items.end + AHEAD);
        outputs.writer.write(tier, items.clone(), self.vertices);
        if bounds.is_some() {
            enclose(tier, &mut self.extent, self.vertices, items.len());
        }
    }
}

#[inline(always)]
fn set_signs(deformer: &Deformer, first: usize, planes: &mut [Plane; 10]) {
    planes[SIGN].iter_mut().zip(&deformer.signs[first..][..BLOCK]).for_each(|(sign, &stored)| *sign = stored.into());
}

/// A mirrored surface winds the other way, so its normals point inward and its tangents have the other hand.
#[inline(always)]
fn turn_inside_out<L: Lanes>(records: &[Record], planes: &mut [Plane; 10]) {
    for at in vectors::<L>(BLOCK) {
        let flips = load_components::<L>(&records[at..])[3] & L::splat(-0.0);
        let Xyz { x, y, z } = load_xyz::<L>(&planes[NORMAL], at);
        store_xyz(Xyz::of([x ^ flips, y ^ flips, z ^ flips]), &mut planes[NORMAL], at);
        (L::load(&planes[SIGN][at..]) ^ flips).store(&mut planes[SIGN][at..]);
    }
}

#[inline(always)]
fn read_records<L: Lanes>(source: Source<'_, 3>, first: usize, records: &mut [Record]) {
    for (vector, records) in records.chunks_exact_mut(L::LANES).enumerate() {
        source.each_item::<L>(
            first + vector * L::LANES,
            #[inline(always)]
            |lane, item| item.store(&mut records[lane]),
        );
    }
}
