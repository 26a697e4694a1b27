//! One ray's way through the tree.

use glam::Vec3;

use super::handle::Bvh;
use super::options::{Hit, RayOptions, is_valid};
use super::probe::{Probe, is_nearer};
use super::tree::{Leaf, Tree, View, WIDTH, leaf_len, set_lanes};
use super::walk::{END, Room, Waiting, keys_and_nearest};
use crate::Result;
use crate::error::ensure;
use crate::kernel::UNUSED;
use crate::math::{Ray, Side, TriangleHit};
use crate::simd::{Lanes, Pair, Tier, prefetch, with_eight_lanes};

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

/// A hit as C has it, after its `struct_size`. A miss is all zeros.
#[derive(Clone, Copy, Default)]
#[repr(C)]
pub(crate) struct HitRecord {
    found: u32,
    triangle: u32,
    distance: f32,
    barycentric: Vec3,
    position: Vec3,
    normal: Vec3,
}

impl Tree {
    /// The ray and the options must be valid.
    #[inline(always)]
    pub fn cast<L: Lanes>(&self, ray: &Ray, options: &RayOptions) -> Option<Hit> {
        let mut nearest = None;
        self.cast_with::<L>(
            ray,
            options,
            #[inline(always)]
            |hit| nearest = Some(*hit),
        );
        nearest
    }

    /// Hands `keep` each hit that is the nearest so far. What that does with one overlaps the rest of the walk.
    #[inline(always)]
    fn cast_with<L: Lanes>(&self, ray: &Ray, options: &RayOptions, mut keep: impl FnMut(&Hit)) {
        let mut nearest = (options.max_distance, UNUSED);
        Probe::new::<L::Quad>(*ray, options).walk::<L::Pair>(
            self.view(),
            self.ray_root(),
            #[inline(always)]
            |probe, leaf| {
                for lane in set_lanes(probe.candidates::<L::Pair>(&leaf)) {
                    // Otherwise the compiler prepares the f64 test before the walk, for the rays that miss too.
                    let (ray, options) = std::hint::black_box((ray, options));
                    let corners = leaf.triangle(lane);
                    let Some((hit, front)) = ray.crossing::<L::Doubles>(corners, options.side) else { continue };
                    let TriangleHit { distance, barycentric } = hit;
                    let triangle = leaf.triangles[lane];
                    if is_nearer((distance, triangle), nearest) & (distance >= options.min_distance) {
                        nearest = (distance, triangle);
                        probe.sight.shorten_to::<L::Quad>(distance);
                        keep(&Hit { triangle, distance, barycentric, front, corners });
                        if options.any_hit {
                            return true;
                        }
                    }
                }
                false
            },
        );
    }
}

impl Probe {
    /// Hands `visit` the leaves that the ray may meet, nearest first, until it returns true.
    #[inline(always)]
    fn walk<'a, V: Pair>(&mut self, tree: View<'a>, root: u32, mut visit: impl FnMut(&mut Self, Leaf<'a>) -> bool) {
        let mut room = <Room>::new();
        let mut waiting = Waiting::within(&mut room);
        let mut key = 0;
        let mut child = root;
        loop {
            while leaf_len(key) == 0 {
                // SAFETY: the tree named it.
                let node = unsafe { tree.node(child) };
                let (enter, met) = self.sight.entries::<V>(node);
                let bits = met.bitmask();
                // This is ahead of the branches, so it goes on while the processor recovers from a wrong guess at them.
                let first = bits.trailing_zeros() as usize % WIDTH;
                (key, child) = (node.tags[first], node.children[first]);
                tree.fetch(key, child);
                if bits == 0 {
                    // SAFETY: the walk stops at the end.
                    (key, child) = unsafe { waiting.pop_within(self.sight.reach) };
                } else if !bits.is_power_of_two() {
                    let keys;
                    (keys, key) = keys_and_nearest(node, enter, met);
                    child = node.children[key as usize % WIDTH];
                    waiting.push_sorted(node, keys, met);
                    // SAFETY: the nearest was just pushed.
                    unsafe { waiting.take_top_if(true) };
                    tree.prefetch(waiting.top().0, waiting.top().1);
                }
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
            (key, child) = unsafe { waiting.pop_within(self.sight.reach) };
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
        let mut record = HitRecord::default();
        self.raycast_on(self.tree().tier, ray, options, &mut record)?;
        let HitRecord { found, triangle, distance, barycentric, position, normal } = record;
        Ok((found != 0).then_some(RayHit { triangle: triangle as usize, distance, barycentric, position, normal }))
    }

    #[inline(always)]
    pub(crate) fn raycast_on(&self, tier: Tier, ray: &Ray, options: &RayOptions, record: &mut HitRecord) -> Result<()> {
        let Ray { origin, direction } = ray;
        ensure!(is_valid(ray), Argument, "the ray from {origin} along {direction} must be finite and have a direction");
        options.check()?;
        *record = HitRecord::default();
        if options.meets(1) {
            with_eight_lanes!(tier, L => self.tree().cast_with::<L>(ray, options, #[inline(always)] |hit| {
                let Hit { triangle, distance, barycentric, .. } = *hit;
                *record = HitRecord { found: 1, triangle, distance, barycentric, position: hit.position(), normal: hit.normal() };
            }));
        }
        Ok(())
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
