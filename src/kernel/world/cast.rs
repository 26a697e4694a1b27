//! Rays through a world.

use std::ops::Range;

use glam::Vec3;

use super::posed::{Kept, Place, ROOT_PLACES};
use super::sight::{Sight, reach_of};
use super::state::World;
use crate::context::{Disjoint, Shared, SharedWrites, part_range};
use crate::error::ensure;
use crate::kernel::UNUSED;
use crate::kernel::bvh::{END, Hit, HitWriter, Probe, RayHits, RayOptions, RayReader, Rays, Waiting, leaf_len};
use crate::math::Ray;
use crate::simd::{Lanes, with_lanes};
use crate::{Context, Result};

/// The fewest rays in a job.
const GRAIN: usize = 512;

/// A batch of at least this many rays keeps what it poses.
const MANY_RAYS: usize = 128;

/// The most posed nodes and leaves that a job keeps: for each of its rays, and in all.
const KEPT_FOR_A_RAY: usize = 8;
const MOST_KEPT: usize = 1 << 14;

/// Where a ray meets a world.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct WorldHit {
    /// Which instance.
    pub instance: u32,
    /// Which of its mesh's triangles.
    pub triangle: usize,
    /// How far along the ray, in lengths of its direction.
    pub distance: f32,
    /// The weights of the triangle's corners at the point.
    pub barycentric: Vec3,
    /// The point, in the world.
    pub position: Vec3,
    /// The face's unit normal in the world, turned toward the ray's origin.
    pub normal: Vec3,
}

impl World {
    /// The nearest triangle that a ray meets, from either side. Of equally near ones, the lowest instance and then the
    /// lowest triangle wins.
    pub fn raycast(&self, ray: &Ray) -> Result<Option<WorldHit>> {
        self.raycast_with(ray, &RayOptions::default(), None)
    }

    /// [`raycast`](Self::raycast), with options and an instance to pass through, such as the shooter.
    ///
    /// A mirrored instance's front is the side that the renderer draws.
    pub fn raycast_with(&self, ray: &Ray, options: &RayOptions, ignore: Option<u32>) -> Result<Option<WorldHit>> {
        let Ray { origin, direction } = *ray;
        let is_valid = origin.is_finite() && direction.is_finite() && direction != Vec3::ZERO;
        ensure!(is_valid, Argument, "the ray from {origin} along {direction} must be finite and have a direction");
        options.check()?;
        let _reading = self.read()?;
        // SAFETY: the world is committed and being read.
        let found = with_lanes!(self.tier, L => unsafe {
            self.cast::<L>(ray, options, ignore.unwrap_or(UNUSED), &mut Kept::default())
        });
        Ok(found.map(|(instance, hit)| {
            let [position, normal] = self.placed[instance].surface(&self.slots[instance], &hit);
            let Hit { triangle, distance, barycentric, .. } = hit;
            WorldHit { instance, triangle: triangle as usize, distance, barycentric, position, normal }
        }))
    }

    /// Casts each ray as [`raycast_with`](Self::raycast_with) does, on the context's threads from 1,024 rays.
    ///
    /// A ray that is not finite, has no direction or has a negative limit is a miss. From 128 rays, what is posed of
    /// characters is kept in the context's scratch for the rays that follow.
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
        let mut workspace = context.workspace();
        let tier = workspace.tier;
        let job_count = workspace.jobs.parts(len, GRAIN);
        let kept = self.posed_parts.min((len / job_count).saturating_mul(KEPT_FOR_A_RAY).min(MOST_KEPT) as u64);
        let room = if len < MANY_RAYS || kept == 0 { 0 } else { kept as usize + ROOT_PLACES };
        let rooms = Shared::new(workspace.scratch.take::<Place>(room * job_count)?);
        // SAFETY: each job writes its own rays' hits.
        let batch = unsafe { Disjoint::new(Batch { world: self, rays, hits }) };
        workspace.jobs.run(job_count, &|job| {
            // SAFETY: each job has its own room, and the world is committed and being read.
            unsafe {
                let kept = &mut Kept::new(rooms.part(job * room..(job + 1) * room));
                with_lanes!(tier, L => batch.cast::<L>(part_range(len, job_count, job), kept));
            }
        });
        Ok(())
    }

    /// # Safety
    /// The world must be committed and being read.
    #[inline(always)]
    unsafe fn cast<L: Lanes>(
        &self,
        ray: &Ray,
        options: &RayOptions,
        ignore: u32,
        kept: &mut Kept<'_>,
    ) -> Option<(u32, Hit)> {
        let mut sight = Sight::new::<L::Quad>(ray, options.min_distance, options.max_distance);
        let mut options = *options;
        let mut nearest = (UNUSED, Hit::NONE);
        let mut waiting = Waiting::new();
        waiting.push(0, 0);
        loop {
            let (key, child) = waiting.pop();
            if key == END {
                return (nearest.0 != UNUSED).then_some(nearest);
            }
            if leaf_len(key) == 0 {
                let node = &self.top.nodes[child as usize];
                let (keys, met) = sight.children::<L::Pair>(node);
                waiting.push_sorted(node, keys, met);
                continue;
            }
            let placed = &self.placed[child];
            let Some(own) = placed.own_ray(ray).filter(|_| child != ignore && options.meets(placed.layers)) else {
                continue;
            };
            // SAFETY: the caller vouches for it.
            let tree = unsafe { placed.tree() };
            let hit = if placed.is_posed {
                let mut probe = Probe::new::<L::Quad>(own, &options);
                kept.cast::<L>(child, tree, &self.slots[child].pose.posture(), &mut probe);
                probe.hit()
            } else {
                tree.cast::<L>(&own, &options)
            };
            let Some(hit) = hit.filter(|hit| (hit.distance, child) < (options.max_distance, nearest.0)) else {
                continue;
            };
            nearest = (child, hit);
            if options.any_hit {
                return Some(nearest);
            }
            options.max_distance = hit.distance;
            sight.reach = reach_of(hit.distance);
            waiting.keep_within(sight.reach);
        }
    }
}

struct Batch<'a> {
    world: &'a World,
    rays: RayReader<'a>,
    hits: HitWriter<'a>,
}

// SAFETY: it only reads the world and the rays, and the writer has no state.
unsafe impl SharedWrites for Batch<'_> {}

impl Batch<'_> {
    /// # Safety
    /// The world must be committed and being read.
    #[inline(always)]
    unsafe fn cast<L: Lanes>(&self, rays: Range<usize>, kept: &mut Kept<'_>) {
        for number in rays {
            let Some((ray, options)) = self.rays.ray(number) else {
                self.hits.miss::<L>(number);
                continue;
            };
            // SAFETY: the caller vouches for it.
            let Some((instance, hit)) =
                (unsafe { self.world.cast::<L>(&ray, &options, self.rays.ignore(number), kept) })
            else {
                self.hits.miss::<L>(number);
                continue;
            };
            let [position, normal] = match self.hits.wants_surface() {
                true => self.world.placed[instance].surface(&self.world.slots[instance], &hit),
                false => [Vec3::ZERO; 2],
            };
            self.hits.write_placed::<L>(number, instance, &hit, position, normal);
        }
    }
}
