//! One ray's way through a world.

use glam::Vec3;

use super::posed::cast_posed;
use super::state::World;
use crate::Result;
use crate::error::ensure;
use crate::kernel::UNUSED;
use crate::kernel::bvh::{END, Hit, RayOptions, Sight, Waiting, leaf_len};
use crate::math::Ray;
use crate::simd::{Lanes, Tier, with_eight_lanes};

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
        let found = unsafe { self.cast_on(self.tier, ray, options, ignore.unwrap_or(UNUSED)) };
        Ok(found.map(|(instance, hit)| {
            let [position, normal] = self.placed[instance].surface(&self.slots[instance], &hit);
            let Hit { triangle, distance, barycentric, .. } = hit;
            WorldHit { instance, triangle: triangle as usize, distance, barycentric, position, normal }
        }))
    }

    /// # Safety
    /// The world must be committed and being read.
    #[inline(never)]
    pub(super) unsafe fn cast_on(
        &self,
        tier: Tier,
        ray: &Ray,
        options: &RayOptions,
        ignore: u32,
    ) -> Option<(u32, Hit)> {
        // SAFETY: the caller vouches for it.
        with_eight_lanes!(tier, L => unsafe { self.cast::<L>(tier, ray, options, ignore) })
    }

    /// # Safety
    /// As for [`cast_on`](Self::cast_on).
    #[inline(always)]
    unsafe fn cast<L: Lanes>(&self, tier: Tier, ray: &Ray, options: &RayOptions, ignore: u32) -> Option<(u32, Hit)> {
        let mut sight = Sight::padded::<L::Quad>(ray, options);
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
                cast_posed(tier, tree, &self.slots[child].pose.posture(), own, &options, &mut 0)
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
            sight.shorten_to::<L::Quad>(hit.distance);
            waiting.keep_within(sight.reach);
        }
    }
}
