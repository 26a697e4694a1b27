//! Many rays in one call.
//!
//! Several rays are under way at once, and each takes one step in turn. A step's memory is asked for a turn ahead, and
//! steps of one kind run together with no branch between them, so the processor overlaps them.

use std::ops::Range;

use super::bands::{are_coherent, cast_in_packets};
use super::handle::Bvh;
use super::options::RayOptions;
use super::probe::Probe;
use super::streams::{HitWriter, RayHits, RayReader, Rays};
use super::tree::{Tree, leaf_len};
use super::walk::{END, Waiting};
use crate::context::{Disjoint, SharedWrites};
use crate::math::Ray;
use crate::simd::{Lanes, Tier, prefetch, with_eight_lanes};
use crate::{Context, Result};

const UNDER_WAY: usize = 16;

/// Most steps are at nodes, so taking more of them in a turn keeps the other kinds' loops long.
const NODE_TURNS: usize = 2;

/// Where packets do not pay, they are tried again after this many rays, and then after twice as many each time.
const STRETCH: usize = 509;

/// The fewest rays in a job.
const GRAIN: usize = 512;

struct Batch<'a> {
    tree: &'a Tree,
    rays: RayReader<'a>,
    hits: HitWriter<'a>,
}

// SAFETY: it only reads the tree and the rays, and the writer has no state.
unsafe impl SharedWrites for Batch<'_> {}

impl Bvh {
    /// Casts each ray as [`raycast_with`](Self::raycast_with) does, on the context's threads from 1,024 rays.
    ///
    /// A ray that is not finite, has no direction or has a negative limit is a miss.
    pub fn raycast_batch(
        &self,
        context: &mut Context,
        rays: &Rays<'_>,
        options: &RayOptions,
        hits: RayHits<'_>,
    ) -> Result<()> {
        let tree = self.tree();
        let len = rays.len();
        let workspace = context.workspace();
        let rays = RayReader::new(rays, options)?;
        let batch = Batch { tree, rays, hits: HitWriter::new(hits, len, tree.triangle_count(), 1)? };
        // SAFETY: each job writes its own rays' hits.
        let batch = unsafe { Disjoint::new(batch) };
        let tier = workspace.tier;
        workspace.jobs.run_ranges(len, GRAIN, &|rays| batch.cast(tier, rays));
        Ok(())
    }
}

struct Walker {
    probe: Probe,
    /// Its ray, if it has one.
    ray: usize,
    /// The triangles of the leaf on top that are left to decide.
    candidates: u32,
    /// What it visits next is on top.
    waiting: Waiting,
}

/// The walkers whose bits are set.
#[inline(always)]
fn members(mut bits: u32) -> impl Iterator<Item = usize> {
    std::iter::from_fn(move || {
        let member = (bits != 0).then(|| bits.trailing_zeros() as usize % UNDER_WAY);
        bits &= bits.wrapping_sub(1);
        member
    })
}

impl Batch<'_> {
    fn cast(&self, tier: Tier, mut left: Range<usize>) {
        // Which triangle an any-hit ray finds would depend on its neighbours.
        let may_share = !self.rays.options.any_hit && self.rays.options.meets(1);
        let mut stretch = STRETCH;
        while !left.is_empty() {
            if may_share && are_coherent(&self.rays, &left) {
                let tree = self.tree.view();
                let range = left.clone();
                left.start = with_eight_lanes!(tier, L => cast_in_packets::<L>(tree, &self.rays, &self.hits, range));
            }
            let apart = left.start..left.start + stretch.min(left.len());
            left.start = apart.end;
            stretch = stretch.saturating_mul(2);
            if !apart.is_empty() {
                with_eight_lanes!(tier, L => self.cast_apart::<L>(apart));
            }
        }
    }

    #[inline(always)]
    fn cast_apart<L: Lanes>(&self, mut rays: Range<usize>) {
        let tree = self.tree.view();
        let idle = Probe::new::<L::Quad>(Ray::new(glam::Vec3::ZERO, glam::Vec3::X), &self.rays.options);
        let mut walkers = [const { std::mem::MaybeUninit::<Walker>::uninit() }; UNDER_WAY];
        for walker in &mut walkers {
            walker.write(Walker { probe: idle, ray: usize::MAX, candidates: 0, waiting: Waiting::new() });
        }
        // SAFETY: each was just written. Built as a value, the array could take its room on the stack twice.
        let walkers = unsafe { &mut *walkers.as_mut_ptr().cast::<[Walker; UNDER_WAY]>() };
        // A bit for each walker. One that is busy and in neither of the other sets is at a leaf.
        let mut busy = u32::MAX >> (32 - UNDER_WAY);
        let mut at_nodes = 0u32;
        let mut done = busy;
        macro_rules! go_on {
            ($number:expr, $walker:expr) => {
                let (key, child) = $walker.waiting.top();
                tree.prefetch(key, child);
                at_nodes |= u32::from(leaf_len(key) == 0) << $number;
                done |= u32::from(key == END) << $number;
            };
        }
        while busy != 0 {
            for number in members(std::mem::take(&mut done)) {
                let walker = &mut walkers[number];
                if walker.ray != usize::MAX {
                    match walker.probe.hit() {
                        Some(hit) => self.hits.write::<L>(walker.ray, 0, &hit),
                        None => self.hits.miss::<L>(walker.ray),
                    }
                }
                if self.start::<L>(walker, &mut rays) {
                    at_nodes |= 1 << number;
                } else {
                    busy &= !(1 << number);
                }
            }
            // SAFETY: the sets say what is on top of each walker, and the tree named it.
            unsafe {
                for _ in 0..NODE_TURNS {
                    for number in members(std::mem::take(&mut at_nodes)) {
                        let walker = &mut walkers[number];
                        let node = tree.node(walker.waiting.top().1);
                        let (keys, met) = walker.probe.sight.children::<L::Pair>(node);
                        walker.waiting.take_top_if(true);
                        walker.waiting.push_sorted(node, keys, met);
                        go_on!(number, walker);
                    }
                }
                let mut undecided = 0;
                for number in members(busy & !at_nodes & !done) {
                    let walker = &mut walkers[number];
                    let leaf = tree.leaf(walker.waiting.top().1, walker.waiting.top().0);
                    prefetch(leaf.triangles.as_ptr());
                    walker.candidates = walker.probe.candidates::<L::Pair>(&leaf);
                    undecided |= u32::from(walker.candidates != 0) << number;
                    walker.waiting.take_top_if(walker.candidates == 0);
                    go_on!(number, walker);
                }
                for number in members(undecided) {
                    let walker = &mut walkers[number];
                    let leaf = tree.leaf(walker.waiting.top().1, walker.waiting.top().0);
                    walker.waiting.take_top_if(true);
                    walker.probe.decide::<L, _>(
                        leaf,
                        walker.candidates,
                        self.rays.options.any_hit,
                        &mut walker.waiting,
                    );
                    go_on!(number, walker);
                }
            }
        }
    }

    /// Puts a walker at the root with the next ray that can meet the tree, if there is one.
    #[inline(always)]
    fn start<L: Lanes>(&self, walker: &mut Walker, rays: &mut Range<usize>) -> bool {
        for number in rays {
            match self.rays.ray(number) {
                Some((ray, options)) if options.meets(1) && self.rays.ignore(number) != 0 => {
                    walker.probe = Probe::new::<L::Quad>(ray, &options);
                    walker.ray = number;
                    walker.waiting.clear();
                    walker.waiting.push(0, self.tree.ray_root());
                    return true;
                }
                _ => self.hits.miss::<L>(number),
            }
        }
        false
    }
}
