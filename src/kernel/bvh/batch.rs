//! Many rays in one call.
//!
//! Several rays are under way at once, and each takes one step in turn. A step's memory is asked for a turn ahead, and
//! steps of one kind run together with no branch between them, so the processor overlaps them.

use std::ops::Range;

use super::cast::{Probe, RayOptions, is_valid};
use super::walk::{END, Waiting};
use super::{Bvh, leaf_len};
use crate::buffer::{Format, Layout, Stream, StreamMut};
use crate::context::Disjoint;
use crate::error::ensure;
use crate::kernel::UNUSED;
use crate::kernel::access::{Sink, Source, check_output};
use crate::math::Ray;
use crate::simd::{Lanes, Quad, Vector, prefetch, with_lanes};
use crate::{Context, Result};

const UNDER_WAY: usize = 16;

/// Most steps are at nodes, so taking more of them in a turn keeps the other kinds' loops long.
const NODE_TURNS: usize = 2;

/// The fewest rays in a job.
const GRAIN: usize = 512;

/// A batch of rays in the mesh's space. Distances count in lengths of each ray's direction.
#[derive(Clone, Copy, Debug)]
pub struct Rays<'a> {
    origin: Stream<'a>,
    direction: Stream<'a>,
    pub(crate) min_distance: Option<Stream<'a>>,
    pub(crate) max_distance: Option<Stream<'a>>,
}

impl<'a> Rays<'a> {
    /// Rays that all have the options' range.
    pub fn new(origin: Stream<'a>, direction: Stream<'a>) -> Self {
        Self { origin, direction, min_distance: None, max_distance: None }
    }

    /// Each ray's own least distance.
    pub fn with_min_distance(self, min_distance: Stream<'a>) -> Self {
        Self { min_distance: Some(min_distance), ..self }
    }

    /// Each ray's own greatest distance. Zero stands for that of the options.
    pub fn with_max_distance(self, max_distance: Stream<'a>) -> Self {
        Self { max_distance: Some(max_distance), ..self }
    }
}

/// Where [`Bvh::raycast_batch`] puts each ray's hit. What is `None` is not written.
#[derive(Debug, Default)]
#[non_exhaustive]
pub struct RayHits<'a> {
    /// One component, best [`Format::U32`]. A miss is [`UNUSED`], or as near to it as the format comes.
    pub triangle: Option<StreamMut<'a>>,
    /// One component; zero for a miss.
    pub distance: Option<StreamMut<'a>>,
    /// Three components: the weights of the triangle's corners; zero for a miss.
    pub barycentric: Option<StreamMut<'a>>,
}

struct Batch<'a> {
    bvh: &'a Bvh,
    options: RayOptions,
    origin: Source<'a, 3>,
    direction: Source<'a, 3>,
    limits: [Option<Source<'a, 1>>; 2],
    triangle: Option<Layout>,
    distance: Option<Sink<'a, 1>>,
    barycentric: Option<Sink<'a, 3>>,
}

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
        let (len, workspace) = (rays.origin.len(), context.workspace());
        options.check()?;
        if let Some(triangle) = &hits.triangle {
            check_output(triangle, "hits.triangle", len, 1)?;
            let (format, count) = (triangle.format(), self.order.len() as f64);
            let fits = [count - 1.0, count]
                .iter()
                .all(|&number| format.decode(format.encode(number)) == number.max(0.0) || count == 0.0);
            ensure!(fits, Argument, "hits.triangle is {format:?}, which cannot number {count} triangles; use U32");
        }
        let limit = |stream: Option<_>, name| stream.map(|stream| Source::new(stream, name, len)).transpose();
        let batch = Batch {
            bvh: self,
            options: *options,
            origin: Source::new(rays.origin, "origin", len)?,
            direction: Source::new(rays.direction, "direction", len)?,
            limits: [limit(rays.min_distance, "min_distance")?, limit(rays.max_distance, "max_distance")?],
            triangle: hits.triangle.map(|stream| *stream.layout()),
            distance: hits.distance.map(|stream| Sink::new(stream, "hits.distance", len)).transpose()?,
            barycentric: hits.barycentric.map(|stream| Sink::new(stream, "hits.barycentric", len)).transpose()?,
        };
        // SAFETY: each job writes its own rays' hits.
        let (batch, tier) = (unsafe { Disjoint::new(batch) }, workspace.tier);
        workspace.jobs.run_ranges(len, GRAIN, &|rays| with_lanes!(tier, L => batch.cast::<L>(rays)));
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
    #[inline(always)]
    fn cast<L: Lanes>(&self, mut rays: Range<usize>) {
        let (bvh, idle) = (self.bvh, Probe::new::<L::Quad>(Ray::new(glam::Vec3::ZERO, glam::Vec3::X), &self.options));
        let mut walkers = [const { std::mem::MaybeUninit::<Walker>::uninit() }; UNDER_WAY];
        for walker in &mut walkers {
            walker.write(Walker { probe: idle, ray: usize::MAX, candidates: 0, waiting: Waiting::new() });
        }
        // SAFETY: each was just written. Built as a value, the array could take its room on the stack twice.
        let walkers = unsafe { &mut *walkers.as_mut_ptr().cast::<[Walker; UNDER_WAY]>() };
        // A bit for each walker. One that is busy and in neither of the other sets is at a leaf.
        let (mut busy, mut at_nodes, mut done) = (u32::MAX >> (32 - UNDER_WAY), 0u32, u32::MAX >> (32 - UNDER_WAY));
        macro_rules! go_on {
            ($number:expr, $walker:expr) => {
                let (key, child) = $walker.waiting.top();
                bvh.prefetch(key, child);
                at_nodes |= u32::from(leaf_len(key) == 0) << $number;
                done |= u32::from(key == END) << $number;
            };
        }
        while busy != 0 {
            for number in members(std::mem::take(&mut done)) {
                let walker = &mut walkers[number];
                if walker.ray != usize::MAX {
                    self.write::<L>(walker.ray, &walker.probe);
                }
                if self.start::<L>(walker, &mut rays, &idle) {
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
                        let node = bvh.node(walker.waiting.top().1);
                        let (keys, met) = walker.probe.children::<L::Pair>(node);
                        walker.waiting.take_top_if(true);
                        walker.waiting.push_sorted(node, keys, met);
                        go_on!(number, walker);
                    }
                }
                let mut undecided = 0;
                for number in members(busy & !at_nodes & !done) {
                    let walker = &mut walkers[number];
                    let leaf = bvh.leaf(walker.waiting.top().1, walker.waiting.top().0);
                    prefetch(leaf.triangles.as_ptr());
                    walker.candidates = walker.probe.candidates::<L::Pair>(&leaf);
                    undecided |= u32::from(walker.candidates != 0) << number;
                    walker.waiting.take_top_if(walker.candidates == 0);
                    go_on!(number, walker);
                }
                for number in members(undecided) {
                    let walker = &mut walkers[number];
                    let leaf = bvh.leaf(walker.waiting.top().1, walker.waiting.top().0);
                    walker.waiting.take_top_if(true);
                    walker.probe.decide::<L>(leaf, walker.candidates, self.options.any_hit, &mut walker.waiting);
                    go_on!(number, walker);
                }
            }
        }
    }

    /// Puts a walker at the root with the next valid ray, if there is one.
    #[inline(always)]
    fn start<L: Lanes>(&self, walker: &mut Walker, rays: &mut Range<usize>, missed: &Probe) -> bool {
        for ray in rays {
            let Some(probe) = self.probe::<L>(ray) else {
                self.write::<L>(ray, missed);
                continue;
            };
            (walker.probe, walker.ray) = (probe, ray);
            walker.waiting.clear();
            walker.waiting.push(0, 0);
            return true;
        }
        false
    }

    #[inline(always)]
    fn probe<L: Lanes>(&self, number: usize) -> Option<Probe> {
        let (ray, mut options) =
            (Ray::new(self.origin.item(number).into(), self.direction.item(number).into()), self.options);
        if let Some(min_distance) = &self.limits[0] {
            options.min_distance = min_distance.item(number)[0];
        }
        if let Some([max_distance]) =
            self.limits[1].as_ref().map(|limits| limits.item(number)).filter(|limit| limit[0] != 0.0)
        {
            options.max_distance = max_distance;
        }
        if !(is_valid(&ray) && options.min_distance >= 0.0 && options.max_distance >= 0.0) {
            return None;
        }
        Some(Probe::new::<L::Quad>(ray, &options))
    }

    #[inline(always)]
    fn write<L: Lanes>(&self, ray: usize, probe: &Probe) {
        if let Some(layout) = &self.triangle {
            let bits =
                if layout.format == Format::U32 { probe.triangle } else { layout.format.encode(probe.triangle.into()) };
            // SAFETY: the batch borrows the stream, which has an item for each ray.
            unsafe { layout.write_bits(ray, 0, bits) };
        }
        if let Some(distance) = &self.distance {
            distance.set_item::<L>(ray, L::Quad::splat(if probe.triangle == UNUSED { 0.0 } else { probe.distance }));
        }
        if let Some(barycentric) = &self.barycentric {
            barycentric.set_item::<L>(ray, L::Quad::new(probe.barycentric.extend(0.0).into()));
        }
    }
}
