//! One checked call of a deformer, and how it is shared among jobs.

use std::cell::Cell;
use std::ops::Range;

use super::outputs::Outputs;
use super::rings::Rings;
use super::skin::Skinner;
use super::sums::Posed;
use super::targets::{CHUNK, Chunk};
use super::worker::{Plan, Worker};
use super::{DeformOutput, Deformer, Pose, Record};
use crate::Result;
use crate::context::{Disjoint, Jobs, Shared, SharedWrites, Workspace};
use crate::error::ensure;
use crate::kernel::access::Source;
use crate::kernel::deform::directions::Directions;
use crate::kernel::deform::influences::Skinning;
use crate::kernel::deform::palette::{self, Entry};
use crate::kernel::deform::posed::{SharedBounds, Vertices};
use crate::math::BoundingBox;
use crate::simd::Tier;

/// The fewest vertices in a job.
pub(super) const GRAIN: usize = 1 << 13;

const BLOCK_ENTRIES: usize = size_of::<Vertices>() / size_of::<Entry>();

/// It holds the exclusive borrow of its outputs.
pub(super) struct Frame<'a> {
    deformer: &'a Deformer,
    position: Option<Source<'a, 3>>,
    /// Those that the skin reads, unless it is left out.
    matrices: Option<&'a [Entry]>,
    /// Empty if all are zero.
    morph_weights: &'a [f32],
    outputs: Outputs<'a>,
    bounds: Option<&'a Cell<BoundingBox>>,
}

// SAFETY: all that it writes through a shared reference are its outputs' items, and its box after its jobs have ended.
unsafe impl SharedWrites for &[Frame<'_>] {}

impl<'a> Frame<'a> {
    pub(super) fn new(deformer: &'a Deformer, pose: &Pose<'a>, mut output: DeformOutput<'a>) -> Result<Self> {
        let len = deformer.vertex_count;
        let position = pose.position.map(|position| Source::new(position, "pose.position", len)).transpose()?;
        let matrices = pose.checked_matrices(deformer.skin.as_ref().map(|skin| &skin.used))?;
        let morph_weights = pose.checked_morph_weights(deformer.morph_positions.count)?;
        let possible = deformer.has_tangents || output.tangent.is_none() || len == 0;
        ensure!(possible, Missing, "output.tangent is asked for, but the rest mesh had no uv stream");
        let bounds = output.bounds.take().map(Cell::from_mut);
        Ok(Self { deformer, position, matrices, morph_weights, outputs: Outputs::new(output, len)?, bounds })
    }

    pub(super) fn vertex_count(&self) -> usize {
        self.deformer.vertex_count
    }

    /// A tangent is made square to its normal, even if that is not written.
    fn directions(&self) -> Directions {
        let tangent = self.outputs.directions.tangent;
        Directions { normal: self.outputs.directions.normal || tangent, tangent }
    }

    /// The rings, if this frame reads them.
    fn rings(&self) -> Option<&'a Rings> {
        self.deformer.rings.as_ref().filter(|_| self.directions().normal)
    }

    /// Linear blending reads the matrices where they are.
    fn palette_room(&self) -> usize {
        let is_dual = self.deformer.skin.as_ref().is_some_and(|skin| skin.skinning == Skinning::DualQuaternion);
        self.matrices.filter(|_| is_dual).map_or(0, <[_]>::len)
    }

    /// The entries of scratch that it takes to run in this many jobs.
    pub(super) fn room(&self, parts: usize) -> usize {
        let records = match self.rings() {
            Some(rings) => self.vertex_count().next_multiple_of(CHUNK) + rings.shared_count(),
            None => parts * 3 * CHUNK,
        };
        self.palette_room() + parts * BLOCK_ENTRIES + records.div_ceil(4)
    }

    pub(super) fn run(&self, mut workspace: Workspace<'_>) -> Result<()> {
        let room = workspace.scratch.take(self.room(workspace.jobs.parts(self.vertex_count(), GRAIN)))?;
        self.run_in(workspace.tier, workspace.jobs, room);
        Ok(())
    }

    fn skinner<'s>(&'s self, tier: Tier, room: &'s mut [Entry]) -> Option<Skinner<'s>> {
        let (groups, matrices) = self.deformer.skin.as_ref().zip(self.matrices)?;
        let mut palette = matrices;
        if groups.skinning == Skinning::DualQuaternion {
            palette::prepare(tier, matrices, groups.skinning, room);
            palette = room;
        }
        let has_sides = self.rings().is_some() || self.directions().tangent;
        let directions = if self.rings().is_some() { Directions::default() } else { self.directions() };
        Some(Skinner { groups, palette, directions, mirrors: has_sides && palette::any_mirrors(tier, matrices) })
    }

    pub(super) fn run_in(&self, tier: Tier, jobs: Jobs, room: &mut [Entry]) {
        let parts = jobs.parts(self.vertex_count(), GRAIN);
        let (palette, room) = room.split_at_mut(self.palette_room());
        let (blocks, records) = room.split_at_mut(parts * BLOCK_ENTRIES);
        let records = bytemuck::cast_slice_mut::<_, Record>(records);
        let bounds = self.bounds.map(|_| SharedBounds::new());
        let plan = Plan {
            tier,
            deformer: self.deformer,
            position: self.position,
            morph_weights: self.morph_weights,
            skinner: self.skinner(tier, palette),
            directions: self.directions(),
            outputs: &self.outputs,
            bounds: bounds.as_ref(),
        };
        // SAFETY: each job writes its own vertices.
        let plan = unsafe { Disjoint::new(&plan) };
        let crew = Crew { plan, jobs, parts, blocks: Shared::new(bytemuck::cast_slice_mut(blocks)) };
        match self.rings() {
            Some(rings) => crew.pose_and_shade(rings, records),
            None => crew.pose_and_write(records),
        }
        self.bounds.into_iter().zip(bounds).for_each(|(output, bounds)| output.set(bounds.into_box()));
    }
}

/// The jobs of one frame.
struct Crew<'a> {
    plan: Disjoint<&'a Plan<'a>>,
    jobs: Jobs,
    parts: usize,
    blocks: Shared<'a, Vertices>,
}

impl Crew<'_> {
    fn chunk_count(&self) -> usize {
        self.plan.deformer.vertex_count.div_ceil(CHUNK)
    }

    /// Gives each job its number, a worker and its chunks.
    fn run(&self, work: &(dyn Fn(usize, &mut Worker<'_>, Range<usize>) + Sync)) {
        self.jobs.run(self.parts, &|part| {
            // SAFETY: each job has its own block.
            let mut worker = Worker::new(&self.plan, &mut unsafe { self.blocks.part(part..part + 1) }[0]);
            let [start, end] = [part, part + 1].map(|part| self.chunk_count() * part / self.parts);
            work(part, &mut worker, start..end);
            worker.report_bounds();
        });
    }

    fn pose_and_write(&self, records: &mut [Record]) {
        let rooms = Shared::<[Chunk; 3]>::new(records.as_chunks_mut().0.as_chunks_mut().0);
        self.run(&|part, worker, chunks| {
            // SAFETY: each job has its own room.
            let room = unsafe { &mut rooms.part(part..part + 1)[0] };
            chunks.for_each(|chunk| worker.pose_and_write(chunk, room));
        });
    }

    fn pose_and_shade(&self, rings: &Rings, records: &mut [Record]) {
        let (records, shared) = records.split_at_mut(self.chunk_count() * CHUNK);
        let shared = &mut shared[..rings.shared_count()];
        if self.parts == 1 {
            // SAFETY: there is no other job.
            let mut worker = Worker::new(&self.plan, &mut unsafe { self.blocks.part(0..1) }[0]);
            worker.pose_and_shade(rings, records, shared);
            return worker.report_bounds();
        }
        let posed = Shared::<Chunk>::new(records.as_chunks_mut().0);
        self.run(&|_, worker, chunks| {
            // SAFETY: each job has its own chunks.
            chunks.clone().zip(unsafe { posed.part(chunks) }).for_each(|(chunk, to)| worker.pose(chunk, to));
        });
        let tier = self.plan.tier;
        self.jobs.run_slices(shared, GRAIN / 2, &|first, sums| rings.sum_shared(tier, records, first, sums));
        let surface = Posed { records, shared };
        self.run(&|_, worker, chunks| worker.blocks(chunks).for_each(|block| worker.shade(rings, block, surface)));
    }
}
