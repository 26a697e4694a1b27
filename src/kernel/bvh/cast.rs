//! One ray's way through the tree.
//!
//! A lone ray waits for each step. So where f32 is certain of a hit, a bound on its distance prunes the rest of the
//! walk, and only the last such hit is measured in f64.

use glam::Vec3;

use super::handle::Bvh;
use super::options::{Hit, RayOptions, is_valid};
use super::probe::Probe;
use super::tree::{Leaf, Tree, View, WIDTH, leaf_len, set_lanes};
use super::walk::{END, Room, Waiting};
use crate::Result;
use crate::error::ensure;
use crate::math::{Ray, Side};
use crate::simd::{Lanes, Pair, Tier, Vector, prefetch, with_eight_lanes, with_lanes};

/// Where a ray meets a mesh.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct RayHit {
    /// Which triangle.
    pub triangle: usize,
    /// How far along the ray, in lengths of its direction.
    pub distance: f32,
    /// The weights of the triangle's corners at the point.
    pub barycentric: Vec3,
    /// The point.
    pub position: Vec3,
    /// The face's unit normal, turned toward the ray's origin.
    pub normal: Vec3,
}

impl Tree {
    /// The ray and the options must be valid.
    #[inline(always)]
    pub fn cast<L: Lanes>(&self, ray: &Ray, options: &RayOptions) -> Option<Hit> {
        let mut probe = Probe::new::<L::Quad>(*ray, options);
        // A certain hit that has not been measured, and a distance that it is not nearer than.
        let (mut pending, mut bound) = (None, options.max_distance);
        probe.walk::<L::Pair>(
            self.view(),
            self.ray_root(),
            #[inline(always)]
            |probe, leaf| {
                let estimate = probe.estimate::<L::Pair>(&leaf);
                let mut candidates = probe.candidates_by(&leaf, &estimate);
                if candidates == 0 {
                    return false;
                }
                let [least, greatest] = probe.distances(&estimate);
                let [start, reach] = [probe.min_distance, probe.reach].map(L::Pair::splat);
                candidates &= !(reach.less(least) | greatest.less(start)).bitmask();
                let nearer = (start.less(least) & greatest.less(L::Pair::splat(bound))).bitmask();
                if candidates.is_power_of_two() && candidates & nearer != 0 {
                    let lane = candidates.trailing_zeros() as usize % WIDTH;
                    let mut ends = [[0.0f32; WIDTH]; 2];
                    least.store(&mut ends[0]);
                    greatest.min(reach).store(&mut ends[1]);
                    (pending, bound) = (Some((leaf, lane)), ends[0][lane]);
                    probe.reach = ends[1][lane];
                    return options.any_hit;
                }
                for lane in set_lanes(candidates) {
                    if probe.try_triangle::<L>(&leaf, lane) && options.any_hit {
                        return true;
                    }
                }
                false
            },
        );
        if let Some((leaf, lane)) = pending {
            probe.try_triangle::<L>(&leaf, lane);
        }
        probe.hit()
    }
}

impl Probe {
    /// Hands `visit` the leaves that the ray may meet, nearest first, until it returns true.
    #[inline(always)]
    fn walk<'a, V: Pair>(&mut self, tree: View<'a>, root: u32, mut visit: impl FnMut(&mut Self, Leaf<'a>) -> bool) {
        let mut room = Room::new();
        let mut waiting = Waiting::within(&mut room);
        let (mut key, mut child) = (0, root);
        loop {
            while leaf_len(key) == 0 {
                // SAFETY: the tree named it.
                let node = unsafe { tree.node(child) };
                let (enter, met) = self.entries::<V>(node);
                let bits = met.bitmask();
                (key, child) = if bits == 0 {
                    // SAFETY: the walk stops at the end.
                    unsafe { waiting.pop_within(self.reach) }
                } else if bits.is_power_of_two() {
                    let lane = bits.trailing_zeros() as usize % WIDTH;
                    (node.tags[lane], node.children[lane])
                } else {
                    let nearest = waiting.push_all_but_nearest(node, enter, met);
                    tree.prefetch(waiting.top().0, waiting.top().1);
                    nearest
                };
            }
            if key == END {
                return;
            }
            // SAFETY: the tree named it.
            let leaf = unsafe { tree.leaf(child, key) };
            prefetch(leaf.triangles.as_ptr());
            if visit(self, leaf) {
                return;
            }
            // SAFETY: the walk stops at the end.
            (key, child) = unsafe { waiting.pop_within(self.reach) };
        }
    }
}

impl Bvh {
    /// The nearest triangle that a ray in the mesh's space meets, from either side; of equally near ones, the first.
    /// No ray slips through a closed mesh at an edge or a vertex.
    pub fn raycast(&self, ray: &Ray) -> Result<Option<RayHit>> {
        self.raycast_with(ray, &RayOptions::default())
    }

    /// [`raycast`](Self::raycast), with options.
    pub fn raycast_with(&self, ray: &Ray, options: &RayOptions) -> Result<Option<RayHit>> {
        self.raycast_on(self.tree().tier, ray, options)
    }

    #[inline]
    pub(crate) fn raycast_on(&self, tier: Tier, ray: &Ray, options: &RayOptions) -> Result<Option<RayHit>> {
        let Ray { origin, direction } = ray;
        ensure!(is_valid(ray), Argument, "the ray from {origin} along {direction} must be finite and have a direction");
        options.check()?;
        if !options.meets(1) {
            return Ok(None);
        }
        Ok(with_lanes!(tier, L => {
            let hit = self.tree().cast::<L>(ray, options)?;
            Some(RayHit {
                triangle: hit.triangle as usize,
                distance: hit.distance,
                barycentric: hit.barycentric,
                position: hit.position(),
                normal: hit.normal(),
            })
        }))
    }

    /// Whether a point is inside a closed mesh or on its surface. Where shells overlap, it is inside.
    ///
    /// Neighbouring triangles must wind the same way. For a mesh with holes, the answer is that of one ray.
    pub fn contains(&self, point: Vec3) -> Result<bool> {
        ensure!(point.is_finite(), Argument, "the point is {point}; it must be finite");
        let mut count = Winding::default();
        // A ray through an edge would count both of its triangles, so another is tried.
        for attempt in 1..=16u32 {
            let steps = [0x9e37_79b9u32, 0xc13f_a9a9, 0x6a09_e667].map(|step| attempt.wrapping_mul(step) as i32 as f32);
            let ray = Ray::new(point, Vec3::from(steps) / (1u32 << 31) as f32);
            count = with_eight_lanes!(self.tree().tier, L => Winding::along::<L>(self.tree(), ray));
            if count.touched || !count.grazed {
                break;
            }
        }
        Ok(count.touched || count.turns != 0)
    }
}

/// What a ray finds of the surface around its origin.
#[derive(Default)]
struct Winding {
    /// Front faces less back faces.
    turns: i64,
    /// Whether it passes through an edge.
    grazed: bool,
    /// Whether it starts on a triangle.
    touched: bool,
}

impl Winding {
    #[inline(always)]
    fn along<L: Lanes>(tree: &Tree, ray: Ray) -> Self {
        let mut count = Self::default();
        Probe::new::<L::Quad>(ray, &RayOptions::default()).walk::<L::Pair>(
            tree.view(),
            0,
            #[inline(always)]
            |probe, leaf| {
                for lane in set_lanes(probe.candidates::<L::Pair>(&leaf)) {
                    if let Some((hit, front)) = ray.crossing::<L::Doubles>(leaf.triangle(lane), Side::Both) {
                        count.turns += if front { 1 } else { -1 };
                        count.grazed |= hit.barycentric.min_element() == 0.0;
                        count.touched |= hit.distance == 0.0;
                    }
                }
                count.touched
            },
        );
        count
    }
}
