//! One ray's way through the tree.

use glam::Vec3;

use super::handle::Bvh;
use super::probe::{Hit, Probe, RayOptions, is_valid};
use super::tree::{Leaf, Tree, WIDTH, leaf_len, set_lanes};
use super::walk::{END, Waiting};
use crate::Result;
use crate::error::ensure;
use crate::math::{Ray, Side};
use crate::simd::{Lanes, Pair, Tier, prefetch, with_eight_lanes, with_lanes};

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
        probe.walk::<L::Pair>(
            self,
            #[inline(always)]
            |probe, leaf, waiting| {
                probe.decide::<L>(leaf, probe.candidates::<L::Pair>(&leaf), options.any_hit, waiting)
            },
        );
        probe.hit()
    }
}

impl Probe {
    /// Hands `visit` the leaves that the ray may meet, nearest first.
    #[inline(always)]
    fn walk<V: Pair>(&mut self, tree: &Tree, mut visit: impl FnMut(&mut Self, Leaf<'_>, &mut Waiting)) {
        let (mut waiting, mut key, mut child, mut keys) = (Waiting::new(), 0, 0, [0u32; WIDTH]);
        while key != END {
            if leaf_len(key) > 0 {
                // SAFETY: the tree named it.
                let leaf = unsafe { tree.leaf(child, key) };
                prefetch(leaf.triangles.as_ptr());
                visit(self, leaf, &mut waiting);
                (key, child) = waiting.pop();
                continue;
            }
            // SAFETY: as above.
            let node = unsafe { tree.node(child) };
            let (lanes, met) = self.children::<V>(node);
            let (bits, others) = (met.bitmask(), met.bitmask() & met.bitmask().wrapping_sub(1));
            let [first, second] = [bits, others].map(|bits| bits.trailing_zeros() as usize % WIDTH);
            // A lone ray waits for each step, and most meet too few children to be worth a whole sort.
            (key, child) = if bits == 0 {
                waiting.pop()
            } else if others == 0 {
                (node.tags[first], node.children[first])
            } else if others & (others - 1) == 0 {
                lanes.store(&mut keys);
                let (near, far) = (keys[first].min(keys[second]), keys[first].max(keys[second]));
                waiting.push(far, node.children[far as usize % WIDTH]);
                tree.prefetch(far, node.children[far as usize % WIDTH]);
                (near, node.children[near as usize % WIDTH])
            } else {
                waiting.push_sorted(node, lanes, met);
                let nearest = waiting.pop();
                tree.prefetch(waiting.top().0, waiting.top().1);
                nearest
            };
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
        let mut winding = 0;
        // A ray through an edge would count both of its triangles, so another is tried.
        for attempt in 1..=16u32 {
            let direction =
                [0x9e37_79b9u32, 0xc13f_a9a9, 0x6a09_e667].map(|step| attempt.wrapping_mul(step) as i32 as f32);
            let (ray, mut grazed, mut touched) =
                (Ray::new(point, Vec3::from(direction) / (1u32 << 31) as f32), false, false);
            winding = 0;
            with_eight_lanes!(self.tree().tier, L => Probe::new::<<L as Lanes>::Quad>(ray, &RayOptions::default()).walk::<<L as Lanes>::Pair>(
                self.tree(),
                #[inline(always)]
                |probe, leaf, _| for lane in set_lanes(probe.candidates::<<L as Lanes>::Pair>(&leaf)) {
                    let Some((hit, front)) = ray.crossing::<<L as Lanes>::Doubles>(leaf.triangle(lane), Side::Both) else { continue };
                    winding += if front { 1 } else { -1 };
                    (grazed, touched) = (grazed || hit.barycentric.min_element() == 0.0, touched || hit.distance == 0.0);
                },
            ));
            if touched || !grazed {
                return Ok(touched || winding != 0);
            }
        }
        Ok(winding != 0)
    }
}
