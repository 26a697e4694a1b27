//! One checked call of a deformer, and its steps.

use std::marker::PhantomData;
use std::ops::Range;
use std::ptr::NonNull;

use super::authored::follow_surface;
use super::points::{move_records, write_records};
use super::rings::{GROUP, Rings};
use super::sums::{Posed, finish_normals, finish_tangents, store_records, to_planes};
use super::targets::CHUNK;
use super::{DeformOutput, Deformer, DeformerNormals, Pose, Record};
use crate::Result;
use crate::context::{Disjoint, Jobs, Shared, Workspace};
use crate::error::{ensure, error};
use crate::kernel::access::{Direct, Source, check_output};
use crate::kernel::block::{BLOCK, Writer, load_xyz, store_xyz};
use crate::kernel::deform::blend::{Blender, Directions};
use crate::kernel::deform::influences::Table;
use crate::kernel::deform::linear::Blend;
use crate::kernel::deform::palette::{self, Entry};
use crate::kernel::deform::posed::{AHEAD, NO_EXTENT, NORMAL, POSITION, SharedBounds, TANGENT, Vertices, enclose};
use crate::kernel::deform::skin::Room;
use crate::math::BoundingBox;
use crate::simd::{Lanes, Tier, Vector, with_eight_lanes};

/// The fewest vertices in a job.
pub(super) const GRAIN: usize = 1 << 13;

const ROOM_ENTRIES: usize = size_of::<Room>() / size_of::<Entry>();

pub(super) type Chunk = [Record; CHUNK];

#[derive(Clone, Copy)]
pub(super) struct Frame<'a> {
    deformer: &'a Deformer,
    position: Option<Source<'a, 3>>,
    /// The influences, and the matrices that they use.
    skin: Option<(Table<'a>, &'a [Entry])>,
    /// Empty if all are zero.
    morph_weights: &'a [f32],
    writer: Writer<'a>,
    /// The positions' output, if it is the only one and takes f32 as they lie.
    only_output: Option<Direct<3>>,
    directions: Directions,
    bounds: Option<NonNull<BoundingBox>>,
    borrow: PhantomData<&'a mut BoundingBox>,
}

impl<'a> Frame<'a> {
    pub(super) fn new(deformer: &'a Deformer, pose: &Pose<'a>, output: DeformOutput<'a>) -> Result<Self> {
        let len = deformer.vertex_count;
        let position = pose.position.map(|position| Source::new(position, "pose.position", len)).transpose()?;
        let skin = match (pose.matrices, &deformer.skin) {
            (None, _) => None,
            (Some(matrices), Some(skin)) => Some((skin.table()?, &matrices[..skin.matrices_used(matrices.len())?])),
            (Some([]), None) => None,
            (Some(_), None) => {
                return Err(error!(Argument, "the pose has matrices, but the deformer was made with no joints"));
            }
        };
        let morph_weights = pose.checked_morph_weights(deformer.morph_positions.count)?;
        let directions = Directions { normal: output.normal.is_some(), tangent: output.tangent.is_some() };
        let possible = deformer.has_tangents || !directions.tangent || len == 0;
        ensure!(possible, Missing, "output.tangent is asked for, but the rest mesh had no uv stream");
        let (mut writer, position_layout) = (Writer::new(len), output.position.as_ref().map(|it| *it.layout()));
        for (stream, name, planes) in [
            (output.position, "output.position", POSITION),
            (output.normal, "output.normal", NORMAL),
            (output.tangent, "output.tangent", TANGENT),
        ] {
            let Some(stream) = stream else { continue };
            check_output(&stream, name, len, planes.len())?;
            writer.add(stream, planes);
        }
        let bounds = output.bounds.map(NonNull::from);
        let is_alone = !directions.normal && !directions.tangent && bounds.is_none();
        let only_output = position_layout.filter(|_| is_alone).map(|layout| Direct::of(&layout));
        let only_output = only_output.filter(|place| !matches!(place, Direct::Other));
        Ok(Self {
            deformer,
            position,
            skin,
            morph_weights,
            writer,
            only_output,
            directions,
            bounds,
            borrow: PhantomData,
        })
    }

    pub(super) fn vertex_count(&self) -> usize {
        self.deformer.vertex_count
    }

    /// The rings, if this frame reads them.
    fn rings(&self) -> Option<&'a Rings> {
        self.deformer.rings.as_ref().filter(|_| self.directions.normal || self.directions.tangent)
    }

    fn palette_room(&self) -> usize {
        self.skin.as_ref().map_or(0, |(_, matrices)| matrices.len())
    }

    /// The entries of scratch that it takes to run in this many jobs.
    pub(super) fn room(&self, parts: usize) -> usize {
        let records = match self.rings() {
            Some(rings) => self.vertex_count().next_multiple_of(CHUNK) + rings.shared_count(),
            None => parts * 2 * CHUNK,
        };
        self.palette_room() + parts * ROOM_ENTRIES + records.div_ceil(4)
    }

    pub(super) fn run(&self, mut workspace: Workspace<'_>) -> Result<()> {
        let room = workspace.scratch.take(self.room(workspace.jobs.parts(self.vertex_count(), GRAIN)))?;
        self.run_in(workspace.tier, workspace.jobs, room);
        Ok(())
    }

    pub(super) fn run_in(&self, tier: Tier, jobs: Jobs, room: &mut [Entry]) {
        let (palette, records) = room.split_at_mut(self.palette_room());
        if let (Some((_, matrices)), Some(skin)) = (&self.skin, &self.deformer.skin) {
            palette::prepare(tier, matrices, skin.skinning, palette);
        }
        let (parts, chunks) = (jobs.parts(self.vertex_count(), GRAIN), self.vertex_count().div_ceil(CHUNK));
        let (rooms, records) = records.split_at_mut(parts * ROOM_ENTRIES);
        let rooms = Shared::new(bytemuck::cast_slice_mut::<_, Room>(rooms));
        let (records, bounds) = (bytemuck::cast_slice_mut::<_, Record>(records), SharedBounds::new());
        // SAFETY: each job writes its own vertices.
        let frame = unsafe { Disjoint::new(self) };
        let work = |part: usize, steps: &mut dyn FnMut(&mut Worker<'_>)| {
            // SAFETY: each job has its own room.
            Worker::with(*frame, tier, palette, &mut unsafe { rooms.part(part..part + 1) }[0], &bounds, steps);
        };
        let chunks_of = |part: usize| chunks * part / parts..chunks * (part + 1) / parts;
        if let Some(rings) = self.rings() {
            let (records, shared) = records.split_at_mut(chunks * CHUNK);
            let shared = &mut shared[..rings.shared_count()];
            if parts == 1 {
                work(0, &mut |worker| worker.pose_and_shade(rings, records, shared));
            } else {
                let posed = Shared::new(records.as_chunks_mut::<CHUNK>().0);
                jobs.run(parts, &|part| {
                    // SAFETY: each job has its own chunks.
                    let posed = unsafe { posed.part(chunks_of(part)) };
                    work(part, &mut |worker| {
                        chunks_of(part).zip(&mut *posed).for_each(|(chunk, to)| worker.pose(chunk, to))
                    });
                });
                jobs.run_slices(shared, GRAIN / 2, &|first, sums| rings.sum_shared(tier, records, first, sums));
                let surface = Posed { records, shared };
                jobs.run(parts, &|part| {
                    work(part, &mut |worker| {
                        worker.blocks(chunks_of(part)).for_each(|block| worker.shade(rings, block, surface))
                    });
                });
            }
        } else {
            let rooms = Shared::new(records.as_chunks_mut::<CHUNK>().0.as_chunks_mut::<2>().0);
            jobs.run(parts, &|part| {
                // SAFETY: each job has its own room.
                let room = unsafe { &mut rooms.part(part..part + 1)[0] };
                work(part, &mut |worker| chunks_of(part).for_each(|chunk| worker.pose_and_write(chunk, room)));
            });
        }
        if let Some(output) = self.bounds {
            // SAFETY: the frame borrows the box.
            unsafe { output.write(bounds.into_box()) };
        }
    }
}

/// One job's share of a frame.
struct Worker<'a> {
    frame: &'a Frame<'a>,
    tier: Tier,
    blender: Option<Blender<'a>>,
    /// In place of the blender, where only positions follow the joints.
    points: Option<Blend<'a, u16>>,
    vertices: &'a mut Vertices,
    extent: [[f32; 8]; 6],
}

impl Worker<'_> {
    #[inline(never)]
    fn with(
        frame: &Frame<'_>,
        tier: Tier,
        palette: &[Entry],
        Room { vertices, blend }: &mut Room,
        bounds: &SharedBounds,
        steps: &mut dyn FnMut(&mut Worker<'_>),
    ) {
        let mut worker = Worker { frame, tier, blender: None, points: None, vertices, extent: NO_EXTENT };
        if let (Some((table, _)), Some(skin)) = (&frame.skin, &frame.deformer.skin) {
            let turned = if frame.rings().is_some() { Directions::default() } else { frame.directions };
            worker.points = skin.blend(palette).filter(|_| frame.rings().is_some() && tier != Tier::Scalar);
            if worker.points.is_none() {
                // SAFETY: the frame has a matrix for the greatest joint.
                worker.blender = Some(unsafe { Blender::new(tier, table, palette, skin.skinning, turned, blend) });
            }
        }
        steps(&mut worker);
        if frame.bounds.is_some() {
            bounds.add(&worker.extent);
        }
    }

    fn blocks(&self, chunks: Range<usize>) -> Range<usize> {
        chunks.start * (CHUNK / BLOCK)..(chunks.end * (CHUNK / BLOCK)).min(self.frame.vertex_count().div_ceil(BLOCK))
    }

    fn items(&self, block: usize) -> Range<usize> {
        block * BLOCK..self.frame.vertex_count().min((block + 1) * BLOCK)
    }

    /// Poses each chunk just before its first use, so that its records are still in cache.
    fn pose_and_shade(&mut self, rings: &Rings, records: &mut [Record], shared: &mut [Record]) {
        let (mut posed, mut summed) = (0, 0);
        for (block, needs) in rings.blocks.iter().enumerate() {
            while posed * CHUNK < needs.records_needed as usize {
                self.pose(posed, &mut records.as_chunks_mut().0[posed]);
                posed += 1;
            }
            if summed < needs.shared_needed as usize {
                rings.sum_shared(self.tier, records, summed, &mut shared[summed..needs.shared_needed as usize]);
                summed = needs.shared_needed as usize;
            }
            self.shade(rings, block, Posed { records, shared });
        }
    }

    /// Writes a chunk's morphed positions to `room`, or returns the rest mesh's own if nothing changes them.
    #[inline(never)]
    fn morph<'f>(frame: &'f Frame<'_>, tier: Tier, chunk: usize, room: &mut Chunk) -> Option<&'f [Record]> {
        let all = &frame.deformer.positions;
        let (first, rest) = (chunk * CHUNK, &all[chunk * CHUNK..all.len().min((chunk + 1) * CHUNK)]);
        if frame.position.is_none() && frame.morph_weights.is_empty() {
            return Some(rest);
        }
        with_eight_lanes!(tier, L => {
            match frame.position {
                Some(position) => read_records::<L>(position, first, &mut room[..rest.len()]),
                None => room[..rest.len()].copy_from_slice(rest),
            }
            frame.deformer.morph_positions.apply::<L>(chunk, frame.morph_weights, room);
        });
        None
    }

    #[inline(never)]
    fn pose(&mut self, chunk: usize, posed: &mut Chunk) {
        let rest = Self::morph(self.frame, self.tier, chunk, posed);
        if let Some(points) = &self.points {
            let len = (self.frame.vertex_count() - chunk * CHUNK).min(CHUNK).next_multiple_of(GROUP);
            // SAFETY: the influences are padded to whole blocks, and the frame has a matrix for the greatest joint.
            return unsafe { move_records(self.tier, points.after(chunk * CHUNK), rest, &mut posed[..len]) };
        }
        if self.blender.is_none() {
            return rest.into_iter().for_each(|rest| posed[..rest.len()].copy_from_slice(rest));
        }
        for (at, block) in self.blocks(chunk..chunk + 1).enumerate() {
            let items = self.items(block);
            load(self.tier, &rest.unwrap_or(&posed[..])[at * BLOCK..], POSITION, self.vertices);
            self.blender.iter_mut().for_each(|blender| blender.skin(items.clone(), self.vertices));
            let (planes, records) = (&self.vertices.values.0[POSITION], &mut posed[at * BLOCK..][..BLOCK]);
            with_eight_lanes!(self.tier, L => for at in (0..BLOCK).step_by(L::LANES) {
                store_records(load_xyz::<L>(planes, at), &mut records[at..]);
            });
        }
    }

    #[inline(never)]
    fn shade(&mut self, rings: &Rings, block: usize, surface: Posed<'_>) {
        let (deformer, tangents) = (self.frame.deformer, self.frame.directions.tangent);
        let authored = deformer.mode == DeformerNormals::Authored;
        rings.sum_block(self.tier, block, surface, tangents && !authored, self.vertices);
        let (len, planes) = (self.items(block).len(), &mut self.vertices.values.0);
        with_eight_lanes!(self.tier, L => {
            if authored {
                follow_surface::<L>(deformer, block, surface.records, tangents, planes);
            }
            finish_normals::<L>(planes, len);
            if tangents {
                finish_tangents::<L>(planes, len, deformer.never_zero);
            }
        });
        self.write(block);
    }

    /// The whole frame of a chunk, where no vertex needs its neighbours.
    #[inline(never)]
    fn pose_and_write(&mut self, chunk: usize, [position_room, normal_room]: &mut [Chunk; 2]) {
        let (Frame { deformer, directions, morph_weights, .. }, tier) = (self.frame, self.tier);
        let positions = Self::morph(self.frame, tier, chunk, position_room).unwrap_or(position_room);
        if let (Some(output), None) = (self.frame.only_output, &self.blender) {
            let records = &positions[..CHUNK.min(self.frame.vertex_count() - chunk * CHUNK)];
            // SAFETY: the output has an item for each vertex.
            return unsafe { write_records(tier, records, output, chunk * CHUNK) };
        }
        let mut normals = deformer.normals.get(chunk * CHUNK..).unwrap_or(&[]);
        if directions.normal && deformer.morph_normals.count > 0 && !morph_weights.is_empty() {
            normal_room.iter_mut().zip(normals).for_each(|(to, rest)| *to = *rest);
            with_eight_lanes!(tier, L => deformer.morph_normals.apply::<L>(chunk, morph_weights, normal_room));
            normals = normal_room;
        }
        for (at, block) in self.blocks(chunk..chunk + 1).enumerate() {
            let items = self.items(block);
            load(tier, &positions[at * BLOCK..], POSITION, self.vertices);
            if directions.normal {
                load(tier, &normals[at * BLOCK..], NORMAL, self.vertices);
            }
            if directions.tangent {
                load(tier, &deformer.tangents[items.start..], TANGENT, self.vertices);
            }
            match &mut self.blender {
                Some(blender) => blender.skin(items, self.vertices),
                None => with_eight_lanes!(tier, L => normalize::<L>(*directions, self.vertices)),
            }
            self.write(block);
        }
    }

    #[inline(never)]
    fn write(&mut self, block: usize) {
        let has_any_nan = self.blender.is_none();
        let (items, frame, planes) = (self.items(block), self.frame, &mut self.vertices.values.0);
        with_eight_lanes!(self.tier, L => {
            if frame.directions.tangent {
                for (sign, &stored) in planes[TANGENT][3].iter_mut().zip(&frame.deformer.signs[items.start..][..BLOCK]) {
                    *sign = stored.into();
                }
            }
            if has_any_nan {
                for at in (0..BLOCK).step_by(L::LANES) {
                    store_xyz(load_xyz::<L>(&planes[POSITION], at).with_one_nan(), &mut planes[POSITION], at);
                }
            }
        });
        frame.writer.prefetch(items.start + AHEAD..items.end + AHEAD);
        frame.writer.write(self.tier, items.clone(), self.vertices);
        if frame.bounds.is_some() {
            enclose(self.tier, &mut self.extent, self.vertices, items.len());
        }
    }
}

#[inline(never)]
fn load(tier: Tier, records: &[Record], planes: Range<usize>, vertices: &mut Vertices) {
    let (records, planes) = (&records.as_chunks().0[0], &mut vertices.values.0[planes][..3]);
    with_eight_lanes!(tier, L => to_planes::<L>(records, planes));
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

#[inline(always)]
fn normalize<L: Lanes>(directions: Directions, vertices: &mut Vertices) {
    for (_, planes) in [(directions.normal, NORMAL), (directions.tangent, TANGENT)].into_iter().filter(|asked| asked.0)
    {
        let planes = &mut vertices.values.0[planes];
        for at in (0..BLOCK).step_by(L::LANES) {
            store_xyz(load_xyz::<L>(planes, at).normalized(), planes, at);
        }
    }
}
