//! Many rays through a world.
//!
//! Several rays are under way at once, as in a tree's batch, and each takes one step in turn. A node's step is the same
//! among the instances and within one, so most steps run together with no branch between them.

use std::hint::select_unpredictable;
use std::mem::MaybeUninit;
use std::ops::Range;

use glam::Vec3;

use super::kept::{Kept, Part, TALLY_PARTS};
use super::posed::cast_posed;
use super::state::World;
use super::walker::{Turns, UNDER_WAY, Walker, members};
use crate::context::{Disjoint, Shared, SharedWrites, part_range};
use crate::kernel::UNUSED;
use crate::kernel::bvh::{Hit, HitWriter, RayHits, RayOptions, RayReader, Rays, leaf_len};
use crate::simd::{Lanes, Scalar, Tier, prefetch, with_eight_lanes};
use crate::{Context, Result};

/// Fewer rays than this go one after another.
const FEW_RAYS: usize = 7;

/// Most steps are at nodes, so taking more of them in a turn keeps the other kinds' loops long.
const NODE_TURNS: usize = 3;

/// The fewest rays in a job.
const GRAIN: usize = 512;

/// A batch of at least this many rays may pose characters whole.
const MANY_RAYS: usize = 128;

/// The most parts that a job keeps, unless one character has more.
const MOST_KEPT: usize = 1 << 13;

impl World {
    /// Casts each ray as [`raycast_with`](Self::raycast_with) does, on the context's threads from 1,024 rays.
    ///
    /// A ray that is not finite, has no direction or has a negative limit is a miss. From 128 rays, a character that many
    /// of them reach is posed whole, in the context's scratch.
    pub fn raycast_batch(
        &self,
        context: &mut Context,
        rays: &Rays<'_>,
        options: &RayOptions,
        hits: RayHits<'_>,
    ) -> Result<()> {
        let rays = RayReader::new(rays, options)?;
        let len = rays.len();
        let hits = HitWriter::new(hits, len, self.triangle_limit, self.number_end as usize)?;
        let _reading = self.read()?;
        let batch = Batch { world: self, tier: context.tier(), rays, hits };
        if len < FEW_RAYS {
            // SAFETY: the world is committed and being read.
            (0..len).for_each(|number| unsafe { batch.cast_alone(number) });
            return Ok(());
        }
        let mut workspace = context.workspace();
        let job_count = workspace.jobs.parts(len, GRAIN);
        let kept = self.posed_parts.min(self.part_limit.max(MOST_KEPT) as u64) as usize;
        let room = if len < MANY_RAYS || kept == 0 { 0 } else { kept + TALLY_PARTS };
        // Without this memory the rays are only slower.
        let rooms = workspace.scratch.take::<Part>(room * job_count).unwrap_or_default();
        let room = rooms.len() / job_count;
        let rooms = Shared::new(rooms);
        // SAFETY: each job writes its own rays' hits.
        let batch = unsafe { Disjoint::new(batch) };
        workspace.jobs.run(job_count, &|job| {
            // SAFETY: each job has its own room, and the world is committed and being read.
            unsafe {
                let kept = &mut Kept::new(rooms.part(job * room..(job + 1) * room));
                with_eight_lanes!(batch.tier, L => batch.cast::<L>(part_range(len, job_count, job), kept));
            }
        });
        Ok(())
    }
}

struct Batch<'a> {
    world: &'a World,
    tier: Tier,
    rays: RayReader<'a>,
    hits: HitWriter<'a>,
}

// SAFETY: it only reads the world and the rays, and the writer has no state.
unsafe impl SharedWrites for Batch<'_> {}

impl<'a> Batch<'a> {
    /// # Safety
    /// The world must be committed and being read.
    #[inline(never)]
    unsafe fn cast_alone(&self, number: usize) {
        // SAFETY: the caller vouches for it.
        let cast = |(ray, options)| unsafe { self.world.cast_on(self.tier, &ray, &options, self.rays.ignore(number)) };
        let (instance, hit) = self.rays.ray(number).and_then(cast).unwrap_or((UNUSED, Hit::NONE));
        self.write::<Scalar>(number, instance, &hit);
    }

    /// # Safety
    /// The world must be committed and being read.
    #[inline(always)]
    unsafe fn cast<L: Lanes>(&self, mut rays: Range<usize>, kept: &mut Kept<'_>) {
        let mut walkers = [const { MaybeUninit::<Walker<'a>>::uninit() }; UNDER_WAY];
        for walker in &mut walkers {
            walker.write(Walker::idle::<L>());
        }
        // SAFETY: each was just written. Built as a value, the array could take its room on the stack twice.
        let walkers = unsafe { &mut *walkers.as_mut_ptr().cast::<[Walker<'a>; UNDER_WAY]>() };
        let mut busy = u32::MAX >> (32 - UNDER_WAY);
        let mut turns = Turns { at_ends: busy, ..Turns::default() };
        // Those that are within an instance that is posed whole.
        let mut keepers = 0u32;
        // SAFETY: the caller vouches for the world. The turns say what is on top of each walker, and its nodes named it.
        // Those of a posed instance are not forgotten while a walker is within it.
        unsafe {
            while busy != 0 {
                for member in members(turns.at_ends & turns.within) {
                    walkers[member].leave::<L>(&self.world.top.nodes);
                    turns.at_ends &= !(1 << member);
                    turns.within &= !(1 << member);
                    turns.add(member, &walkers[member]);
                }
                keepers &= turns.within;
                for member in members(std::mem::take(&mut turns.at_ends)) {
                    let goes_on = self.restart::<L>(&mut walkers[member], &mut rays);
                    turns.at_nodes |= u32::from(goes_on) << member;
                    busy &= !(u32::from(!goes_on) << member);
                }
                for member in members(turns.at_leaves & !turns.within) {
                    let walker = &mut walkers[member];
                    let is_within = self.enter::<L>(walker, kept, keepers == 0);
                    keepers |= u32::from(is_within & walker.tree.is_none()) << member;
                    turns.at_leaves &= !(1 << member);
                    turns.within |= u32::from(is_within) << member;
                    turns.add(member, walker);
                }
                self.step_at_nodes::<L>(walkers, &mut turns);
                Self::step_at_leaves::<L>(walkers, &mut turns, kept);
            }
        }
    }

    /// # Safety
    /// The turns must say what is on top of each walker.
    #[inline(always)]
    unsafe fn step_at_nodes<L: Lanes>(&self, walkers: &mut [Walker<'a>; UNDER_WAY], turns: &mut Turns) {
        let stepped = turns.at_nodes;
        for _ in 0..NODE_TURNS {
            for member in members(std::mem::take(&mut turns.at_nodes)) {
                let walker = &mut walkers[member];
                // SAFETY: a node is on top.
                unsafe { walker.open_node::<L>() };
                let (key, child) = walker.waiting.top();
                let is_node = leaf_len(key) == 0;
                let next = select_unpredictable(is_node, walker.nodes.wrapping_add(child as usize), walker.nodes);
                (0..4).for_each(|line| prefetch(next.wrapping_byte_add(line * 64)));
                turns.at_nodes |= u32::from(is_node) << member;
            }
        }
        for member in members(stepped & !turns.at_nodes) {
            turns.add(member, &walkers[member]);
        }
        for member in members(turns.at_leaves & !turns.within) {
            prefetch(&self.world.placed[walkers[member].waiting.top().1]);
        }
        for member in members(turns.at_leaves & turns.within) {
            let walker = &walkers[member];
            let (key, child) = walker.waiting.top();
            walker.tree.inspect(|tree| tree.view().prefetch(key, child));
        }
    }

    /// # Safety
    /// The turns must say what is on top of each walker.
    #[inline(always)]
    unsafe fn step_at_leaves<L: Lanes>(walkers: &mut [Walker<'a>; UNDER_WAY], turns: &mut Turns, kept: &Kept<'_>) {
        let at_leaves = turns.at_leaves & turns.within;
        turns.at_leaves &= !at_leaves;
        let mut undecided = 0;
        // SAFETY: these are within an instance, with a leaf on top until it is decided.
        unsafe {
            for member in members(at_leaves) {
                let walker = &mut walkers[member];
                let leaf = walker.leaf(kept);
                prefetch(leaf.triangles.as_ptr());
                walker.candidates = walker.probe.candidates::<L::Pair>(&leaf);
                undecided |= u32::from(walker.candidates != 0) << member;
                walker.waiting.take_top_if(walker.candidates == 0);
                turns.add(member, walker);
            }
            turns.at_leaves &= !undecided;
            for member in members(undecided) {
                let walker = &mut walkers[member];
                let leaf = walker.leaf(kept);
                walker.waiting.take_top_if(true);
                let any_hit = walker.options.any_hit && walker.tree.is_some();
                walker.probe.decide::<L, _>(leaf, walker.candidates, any_hit, &mut walker.waiting);
                turns.add(member, walker);
            }
        }
    }

    /// Writes a walker's hit, and puts it at the root with the next valid ray, if there is one.
    ///
    /// # Safety
    /// The world must be committed and being read.
    #[inline(always)]
    unsafe fn restart<L: Lanes>(&self, walker: &mut Walker<'a>, rays: &mut Range<usize>) -> bool {
        match walker.number {
            // SAFETY: the caller vouches for it.
            Some(number) if walker.ran_out_of_room => unsafe { self.cast_alone(number) },
            Some(number) => self.write::<L>(number, walker.nearest.0, &walker.nearest.1),
            None => {}
        }
        for number in rays {
            match self.rays.ray(number) {
                Some((ray, options)) => {
                    walker.start::<L>(number, ray, options, &self.world.top.nodes);
                    walker.ignore = self.rays.ignore(number);
                    return true;
                }
                None => self.hits.miss::<L>(number),
            }
        }
        false
    }

    /// Takes the instance on top, and returns whether it went in. It may pass it by, or pose a way through it at once.
    ///
    /// # Safety
    /// The world must be committed and being read.
    #[inline(always)]
    unsafe fn enter<L: Lanes>(&self, walker: &mut Walker<'a>, kept: &mut Kept<'_>, may_forget: bool) -> bool {
        let (_, instance) = walker.waiting.pop();
        let placed = &self.world.placed[instance];
        let is_met = instance != walker.ignore && walker.options.meets(placed.layers);
        let Some(ray) = placed.own_ray(&walker.ray).filter(|_| is_met) else { return false };
        // SAFETY: the caller vouches for it.
        let tree = unsafe { placed.tree() };
        if placed.is_posed {
            let posture = self.world.slots[instance].pose.posture();
            let Some([nodes, leaves]) = kept.visit(self.tier, instance, tree, &posture, may_forget) else {
                let mut visits = 0;
                walker.take::<L>(instance, cast_posed(self.tier, tree, &posture, ray, &walker.options, &mut visits));
                walker.waiting.keep_within(walker.probe.sight.reach);
                kept.charge(instance, visits);
                return false;
            };
            walker.nodes = std::ptr::with_exposed_provenance(kept.nodes(nodes));
            walker.posed_leaves = leaves;
        } else {
            walker.nodes = tree.nodes().as_ptr();
        }
        walker.tree = (!placed.is_posed).then_some(tree);
        walker.go_into::<L>(instance, ray, tree.ray_root());
        true
    }

    #[inline(always)]
    fn write<L: Lanes>(&self, ray: usize, instance: u32, hit: &Hit) {
        if instance == UNUSED {
            return self.hits.miss::<L>(ray);
        }
        let [position, normal] = match self.hits.wants_surface() {
            true => self.world.placed[instance].surface(&self.world.slots[instance], hit),
            false => [Vec3::ZERO; 2],
        };
        self.hits.write_placed::<L>(ray, instance, hit, position, normal);
    }
}
