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
use super::sight::{Sight, reach_of};
use super::state::World;
use crate::context::{Disjoint, Shared, SharedWrites, part_range};
use crate::kernel::UNUSED;
use crate::kernel::bvh::{
    END, Hit, HitWriter, Leaf, Probe, RayHits, RayOptions, RayReader, Rays, Tree, Waiting, WideNode, leaf_len,
};
use crate::math::Ray;
use crate::simd::{Lanes, Scalar, Tier, prefetch, with_eight_lanes};
use crate::{Context, Result};

/// More would not fit a kernel's stack.
const UNDER_WAY: usize = 7;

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
        if len < UNDER_WAY {
            for number in 0..len {
                let ignore = batch.rays.ignore(number);
                // SAFETY: the world is committed and being read.
                let cast = |(ray, options)| unsafe { self.cast_on(batch.tier, &ray, &options, ignore) };
                let (instance, hit) = batch.rays.ray(number).and_then(cast).unwrap_or((UNUSED, Hit::NONE));
                batch.write::<Scalar>(number, instance, &hit);
            }
            return Ok(());
        }
        let mut workspace = context.workspace();
        let job_count = workspace.jobs.parts(len, GRAIN);
        let kept = self.posed_parts.min(self.part_limit.max(MOST_KEPT) as u64) as usize;
        let room = if len < MANY_RAYS || kept == 0 { 0 } else { kept + TALLY_PARTS };
        let rooms = Shared::new(workspace.scratch.take::<Part>(room * job_count)?);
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

/// A ray's walk among the instances, or within one.
struct Level {
    sight: Sight,
    /// The address of the nodes.
    nodes: usize,
    /// What it visits next is on top.
    waiting: Waiting,
}

struct Walker<'a> {
    levels: [Level; 2],
    /// The bytes from the first level to the one that it is on. An index would be compiled to a choice for each field.
    level_offset: usize,
    /// Its ray's number, if it has one.
    number: Option<usize>,
    ray: Ray,
    /// The greatest distance is that of the nearest hit so far.
    options: RayOptions,
    ignore: u32,
    nearest: (u32, Hit),
    /// The instance that it is within, and its tree unless it is posed.
    instance: u32,
    tree: Option<&'a Tree>,
    /// The part where that instance's leaves start, if it is posed.
    posed_leaves: u32,
    probe: Probe,
    /// The triangles of the leaf on top that are left to decide.
    candidates: u32,
}

/// A bit for each walker, by what is on top of it.
#[derive(Default)]
struct Turns {
    at_nodes: u32,
    at_instances: u32,
    at_leaves: u32,
    at_ends: u32,
}

impl Turns {
    #[inline(always)]
    fn add(&mut self, member: usize, walker: &mut Walker<'_>) {
        let (key, _) = walker.level().waiting.top();
        let is_leaf = (leaf_len(key) > 0) & (key != END);
        self.at_nodes |= u32::from(leaf_len(key) == 0) << member;
        self.at_instances |= u32::from(is_leaf & !walker.is_within()) << member;
        self.at_leaves |= u32::from(is_leaf & walker.is_within()) << member;
        self.at_ends |= u32::from(key == END) << member;
    }
}

/// The walkers whose bits are set, which it clears.
#[inline(always)]
fn members(bits: &mut u32) -> impl Iterator<Item = usize> + use<> {
    let mut bits = std::mem::take(bits);
    std::iter::from_fn(move || {
        let member = (bits != 0).then(|| (bits.trailing_zeros() as usize).min(UNDER_WAY - 1));
        bits &= bits.wrapping_sub(1);
        member
    })
}

impl<'a> Walker<'a> {
    #[inline(always)]
    fn is_within(&self) -> bool {
        self.level_offset != 0
    }

    #[inline(always)]
    fn level(&mut self) -> &mut Level {
        // SAFETY: the offset is that of one of the two.
        unsafe { &mut *self.levels.as_mut_ptr().byte_add(self.level_offset) }
    }

    /// Takes an instance's hit, if it is the nearest so far.
    #[inline(always)]
    fn take(&mut self, instance: u32, hit: Option<Hit>) {
        let Some(hit) = hit.filter(|hit| (hit.distance, instance) < (self.options.max_distance, self.nearest.0)) else {
            return;
        };
        let outer = &mut self.levels[0];
        self.nearest = (instance, hit);
        self.options.max_distance = hit.distance;
        outer.sight.reach = reach_of(hit.distance);
        if self.options.any_hit { outer.waiting.clear() } else { outer.waiting.keep_within(outer.sight.reach) }
    }

    /// # Safety
    /// It must be within an instance, with a leaf on top.
    #[inline(always)]
    unsafe fn leaf<'b>(&self, kept: &'b Kept<'_>) -> Leaf<'b>
    where
        'a: 'b,
    {
        let (key, child) = self.levels[1].waiting.top();
        match self.tree {
            // SAFETY: the tree named it.
            Some(tree) => unsafe { tree.view().leaf(child, key) },
            None => kept.leaf(self.posed_leaves + child).first(leaf_len(key)),
        }
    }
}

impl<'a> Batch<'a> {
    /// # Safety
    /// The world must be committed and being read.
    #[inline(always)]
    unsafe fn cast<L: Lanes>(&self, mut rays: Range<usize>, kept: &mut Kept<'_>) {
        let mut walkers = [const { MaybeUninit::<Walker<'a>>::uninit() }; UNDER_WAY];
        for walker in &mut walkers {
            walker.write(self.idle::<L>());
        }
        // SAFETY: each was just written. Built as a value, the array could take its room on the stack twice.
        let walkers = unsafe { &mut *walkers.as_mut_ptr().cast::<[Walker<'a>; UNDER_WAY]>() };
        let mut busy = (1u32 << UNDER_WAY) - 1;
        let mut turns = Turns { at_ends: busy, ..Turns::default() };
        // Those that are within an instance that is posed whole.
        let mut keepers = 0u32;
        while busy != 0 {
            for member in members(&mut turns.at_ends) {
                let walker = &mut walkers[member];
                if std::mem::take(&mut walker.level_offset) != 0 {
                    keepers &= !(1 << member);
                    walker.take(walker.instance, walker.probe.hit());
                } else if !self.restart::<L>(walker, &mut rays) {
                    busy &= !(1 << member);
                    continue;
                }
                turns.add(member, walker);
            }
            for member in members(&mut turns.at_instances) {
                let walker = &mut walkers[member];
                // SAFETY: the caller vouches for the world.
                unsafe { self.enter::<L>(walker, kept, keepers == 0) };
                keepers |= u32::from(walker.is_within() & walker.tree.is_none()) << member;
                turns.add(member, walker);
            }
            // SAFETY: the turns say what is on top of each walker, and its level's nodes named it. Those of a posed
            // instance are not forgotten while a walker is within it.
            unsafe {
                let stepped = turns.at_nodes;
                for _ in 0..NODE_TURNS {
                    for member in members(&mut turns.at_nodes) {
                        let level = walkers[member].level();
                        let nodes = std::ptr::with_exposed_provenance::<WideNode>(level.nodes);
                        let node = &*nodes.add(level.waiting.top().1 as usize);
                        let (keys, met) = level.sight.children::<L::Pair>(node);
                        level.waiting.take_top_if(true);
                        level.waiting.push_sorted(node, keys, met);
                        let (key, child) = level.waiting.top();
                        let is_node = leaf_len(key) == 0;
                        let next = select_unpredictable(is_node, nodes.wrapping_add(child as usize), nodes);
                        (0..4).for_each(|line| prefetch(next.wrapping_byte_add(line * 64)));
                        turns.at_nodes |= u32::from(is_node) << member;
                    }
                }
                for member in members(&mut (stepped & !turns.at_nodes)) {
                    turns.add(member, &mut walkers[member]);
                }
                for member in members(&mut { turns.at_instances }) {
                    prefetch(&self.world.placed[walkers[member].levels[0].waiting.top().1]);
                }
                for member in members(&mut { turns.at_leaves }) {
                    let walker = &walkers[member];
                    let (key, child) = walker.levels[1].waiting.top();
                    walker.tree.inspect(|tree| tree.view().prefetch(key, child));
                }
                let mut undecided = 0;
                for member in members(&mut turns.at_leaves) {
                    let walker = &mut walkers[member];
                    let leaf = walker.leaf(kept);
                    prefetch(leaf.triangles.as_ptr());
                    walker.candidates = walker.probe.candidates::<L::Pair>(&leaf);
                    undecided |= u32::from(walker.candidates != 0) << member;
                    walker.levels[1].waiting.take_top_if(walker.candidates == 0);
                    turns.add(member, walker);
                }
                turns.at_leaves &= !undecided;
                for member in members(&mut undecided) {
                    let walker = &mut walkers[member];
                    let leaf = walker.leaf(kept);
                    let inner = &mut walker.levels[1];
                    inner.waiting.take_top_if(true);
                    let any_hit = walker.options.any_hit && walker.tree.is_some();
                    walker.probe.decide::<L>(leaf, walker.candidates, any_hit, &mut inner.waiting);
                    inner.sight.reach = reach_of(walker.probe.nearest.distance);
                    turns.add(member, walker);
                }
            }
        }
    }

    #[inline(always)]
    fn idle<L: Lanes>(&self) -> Walker<'a> {
        let ray = Ray::new(Vec3::ZERO, Vec3::X);
        let options = self.rays.options;
        let sight = Sight::new::<L::Quad>(&ray, &options, false);
        let nodes = self.world.top.nodes.as_ptr().expose_provenance();
        Walker {
            levels: [Level { sight, nodes, waiting: Waiting::new() }, Level { sight, nodes, waiting: Waiting::new() }],
            level_offset: 0,
            number: None,
            ray,
            options,
            ignore: UNUSED,
            nearest: (UNUSED, Hit::NONE),
            instance: UNUSED,
            tree: None,
            posed_leaves: UNUSED,
            probe: Probe::new::<L::Quad>(ray, &options),
            candidates: 0,
        }
    }

    /// Writes a walker's hit, and puts it at the root with the next valid ray, if there is one.
    #[inline(always)]
    fn restart<L: Lanes>(&self, walker: &mut Walker<'a>, rays: &mut Range<usize>) -> bool {
        if let Some(number) = walker.number {
            self.write::<L>(number, walker.nearest.0, &walker.nearest.1);
        }
        for number in rays {
            let Some((ray, options)) = self.rays.ray(number) else {
                self.hits.miss::<L>(number);
                continue;
            };
            walker.number = Some(number);
            walker.ray = ray;
            walker.options = options;
            walker.ignore = self.rays.ignore(number);
            walker.nearest.0 = UNUSED;
            walker.levels[0].sight = Sight::new::<L::Quad>(&ray, &options, true);
            walker.levels[0].waiting.push(0, 0);
            return true;
        }
        false
    }

    /// Takes the instance on top: goes into it, passes it by, or poses a way through it at once.
    ///
    /// # Safety
    /// The world must be committed and being read.
    #[inline(always)]
    unsafe fn enter<L: Lanes>(&self, walker: &mut Walker<'a>, kept: &mut Kept<'_>, may_forget: bool) {
        let (_, instance) = walker.levels[0].waiting.pop();
        let placed = &self.world.placed[instance];
        let is_met = instance != walker.ignore && walker.options.meets(placed.layers);
        let Some(ray) = placed.own_ray(&walker.ray).filter(|_| is_met) else { return };
        // SAFETY: the caller vouches for it.
        let tree = unsafe { placed.tree() };
        let inner = &mut walker.levels[1];
        if placed.is_posed {
            let posture = self.world.slots[instance].pose.posture();
            let Some([nodes, leaves]) = kept.visit(self.tier, instance, tree, &posture, may_forget) else {
                let mut visits = 0;
                walker.take(instance, cast_posed::<L>(tree, &posture, ray, &walker.options, &mut visits));
                return kept.charge(instance, visits);
            };
            inner.nodes = kept.nodes(nodes);
            walker.posed_leaves = leaves;
        } else {
            inner.nodes = tree.nodes().as_ptr().expose_provenance();
        }
        inner.sight = Sight::new::<L::Quad>(&ray, &walker.options, false);
        inner.waiting.push(0, tree.view().ray_root);
        walker.probe = Probe::new::<L::Quad>(ray, &walker.options);
        walker.tree = (!placed.is_posed).then_some(tree);
        walker.instance = instance;
        walker.level_offset = size_of::<Level>();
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
