//! One ray's way through the tree.
//!
//! Boxes are tested as in Ize, "Robust BVH Ray Traversal" (2013). Triangles are ruled out in the sheared space of Woop,
//! Benthin and Wald, "Watertight Ray/Triangle Intersection" (2013), with a bound on its rounding.

use glam::Vec3;

use super::walk::{END, Waiting};
use super::{Bvh, Leaf, WIDTH, WideNode, leaf_len, set_lanes};
use crate::Result;
use crate::error::ensure;
use crate::kernel::{Mesh, UNUSED};
use crate::math::{Ray, Side};
use crate::simd::{Lanes, Pair, Quad, Tier, each, prefetch, with_eight_lanes, with_lanes};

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
}

/// Which hits count. By default, the nearest front face at any distance.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct RayOptions {
    pub(super) side: Side,
    pub(super) min_distance: f32,
    pub(super) max_distance: f32,
    pub(super) any_hit: bool,
}

impl Default for RayOptions {
    fn default() -> Self {
        Self { side: Side::Front, min_distance: 0.0, max_distance: f32::INFINITY, any_hit: false }
    }
}

impl RayOptions {
    /// The faces that count.
    pub fn side(self, side: Side) -> Self {
        Self { side, ..self }
    }

    /// Ignores nearer hits, so that a ray can leave a surface. It counts in lengths of the ray's direction.
    pub fn min_distance(self, min_distance: f32) -> Self {
        Self { min_distance, ..self }
    }

    /// Ignores further hits. It counts in lengths of the ray's direction.
    pub fn max_distance(self, max_distance: f32) -> Self {
        Self { max_distance, ..self }
    }

    /// Takes the first triangle that is found and not the nearest, as for a shadow or a line of sight.
    pub fn any_hit(self, any_hit: bool) -> Self {
        Self { any_hit, ..self }
    }

    pub(super) fn check(&self) -> Result<()> {
        let Self { min_distance, max_distance, .. } = *self;
        ensure!(min_distance >= 0.0, Argument, "min_distance is {min_distance}; it must not be negative");
        ensure!(max_distance >= 0.0, Argument, "max_distance is {max_distance}; it must not be negative");
        Ok(())
    }
}

/// Several times the relative error of a few f32 operations.
const SLACK: f32 = 1e-6;

#[inline(always)]
pub(super) fn is_valid(ray: &Ray) -> bool {
    ray.origin.is_finite() & ray.direction.is_finite() & (ray.direction != Vec3::ZERO)
}

/// A ray, with what the tests of boxes and triangles need of it.
#[derive(Clone, Copy)]
pub(super) struct Probe {
    ray: Ray,
    /// The direction's reciprocal, a little too small for where a box begins and too large for where it ends.
    near_scale: [f32; 4],
    far_scale: [f32; 4],
    /// Which of each axis's planes it meets first, as the bytes from the start of a node.
    near_planes: [u8; 3],
    /// The longest axis is last.
    axes: [u8; 3],
    /// The origin along those axes, and the shear that makes the ray run along the last.
    origin: [f32; 3],
    shear: [f32; 2],
    /// The sign of a front face's area in the sheared space, or a back face's if only those count.
    facing: f32,
    side: Side,
    min_distance: f32,
    /// The nearest hit so far; before that, `UNUSED` at the greatest distance.
    pub triangle: u32,
    pub distance: f32,
    pub barycentric: Vec3,
    /// The distances between which boxes count.
    start: f32,
    reach: f32,
}

#[inline(always)]
fn widened(distance: f32) -> f32 {
    distance * (1.0 + SLACK) + f32::MIN_POSITIVE
}

impl Probe {
    #[inline(always)]
    pub(super) fn new<Q: Quad>(ray: Ray, options: &RayOptions) -> Self {
        let direction = Q::new(ray.direction.extend(1.0).into());
        let (inverse, sign) = (Q::splat(1.0) / direction.abs(), direction & Q::splat(-0.0));
        // A reciprocal that overflows must not put a box out of reach.
        let finite = direction.equal(Q::zero()).select(inverse, inverse.min(Q::splat(f32::MAX)));
        let [x, y, z, _] = direction.abs().to_array();
        let longest = usize::from((x <= y) | (x <= z)) * (1 + usize::from(y <= z));
        let (axes, negative) = ([[1, 2, 0], [2, 0, 1], [0, 1, 2]][longest], sign.to_array());
        let (from, along) = (ray.origin.to_array(), ray.direction.to_array());
        Self {
            ray,
            near_scale: ((finite * Q::splat(1.0 - SLACK)) | sign).to_array(),
            // Flushed to zero, it would give NaN for an unused child's box, and so let the ray in.
            far_scale: ((inverse.max(Q::splat(f32::MIN_POSITIVE)) * Q::splat(1.0 + SLACK)) | sign).to_array(),
            near_planes: each(|axis| (axis as u32 * 64 + (negative[axis].to_bits() >> 31) * 32) as u8),
            axes: each(|at| axes[at] as u8),
            origin: each(|at| from[axes[at]]),
            shear: each(|at| along[axes[at]] / along[longest]),
            facing: (if options.side == Side::Back { 1.0 } else { -1.0 }) * 1f32.copysign(along[longest]),
            side: options.side,
            min_distance: options.min_distance,
            triangle: UNUSED,
            distance: options.max_distance,
            barycentric: Vec3::ZERO,
            start: if options.min_distance > 1e-30 { options.min_distance * (1.0 - SLACK) } else { 0.0 },
            reach: widened(options.max_distance),
        }
    }

    /// The key of each of a node's children, and a mask of those that the ray may meet.
    #[inline(always)]
    pub(super) fn children<V: Pair>(&self, node: &WideNode) -> (V, V) {
        let (mut enter, mut leave) = (V::splat(self.start), V::splat(self.reach));
        for (axis, origin) in self.ray.origin.to_array().into_iter().enumerate() {
            let (planes, near) = (node.planes.as_ptr().cast::<u8>(), usize::from(self.near_planes[axis]));
            // SAFETY: both offsets are those of this axis's planes.
            let (near, far) = unsafe { (V::read(planes.add(near)), V::read(planes.add(near ^ 32))) };
            // A ray in the plane of a face gives NaN, which these skip.
            enter = ((near - V::splat(origin)) * V::splat(self.near_scale[axis])).max(enter);
            leave = ((far - V::splat(origin)) * V::splat(self.far_scale[axis])).min(leave);
        }
        (Waiting::keys(node, enter), enter.at_most(leave))
    }

    /// A bit for each of a leaf's triangles that the ray may meet.
    #[inline(always)]
    pub(super) fn candidates<V: Pair>(&self, leaf: &Leaf<'_>) -> u32 {
        let (mut xs, mut ys, mut across, mut along) = ([V::zero(); 3], [V::zero(); 3], V::zero(), V::zero());
        for corner in 0..3 {
            let [x, y, z] = each(
                #[inline(always)]
                |at| leaf.lanes::<V>(corner, self.axes[at].into()) - V::splat(self.origin[at]),
            );
            (xs[corner], ys[corner]) =
                (z.rough_mul_add(V::splat(-self.shear[0]), x), z.rough_mul_add(V::splat(-self.shear[1]), y));
            let (side, depth) = (xs[corner].abs().max(ys[corner].abs()), z.abs());
            (across, along) = if corner == 0 { (side, depth) } else { (side.max(across), depth.max(along)) };
        }
        // Each sheared coordinate is off by less than this, and so each area by less than the margin.
        let error = (across + along) * V::splat(SLACK / 2.0);
        let margin = ((across + error) * V::splat(5.0)).rough_mul_add(error, V::splat(4.0 * f32::MIN_POSITIVE));
        let [u, v, w] = each(
            #[inline(always)]
            |edge| {
                let (from, to) = ((edge + 1) % 3, (edge + 2) % 3);
                (xs[from] * ys[to] - ys[from] * xs[to]) * V::splat(self.facing)
            },
        );
        let turned_away = u.min(v).min(w).less(margin.negated());
        leaf.left_by(if self.side == Side::Both { turned_away & margin.less(u.max(v).max(w)) } else { turned_away })
    }

    /// Decides a leaf's candidates, and drops the waiting children that a hit makes needless.
    #[inline(always)]
    pub(super) fn decide<L: Lanes>(&mut self, leaf: Leaf<'_>, candidates: u32, any_hit: bool, waiting: &mut Waiting) {
        for lane in set_lanes(candidates) {
            let Some((hit, _)) = self.ray.crossing::<L::Doubles>(leaf.triangle(lane), self.side) else { continue };
            let triangle = leaf.triangles[lane];
            if hit.distance >= self.min_distance && (hit.distance, triangle) < (self.distance, self.triangle) {
                (self.triangle, self.distance, self.barycentric) = (triangle, hit.distance, hit.barycentric);
                if any_hit {
                    return waiting.clear();
                }
                self.reach = widened(hit.distance);
                waiting.keep_within(self.reach);
            }
        }
    }

    /// Hands `visit` the leaves that the ray may meet, nearest first.
    #[inline(always)]
    fn walk<V: Pair>(&mut self, bvh: &Bvh, mut visit: impl FnMut(&mut Self, Leaf<'_>, &mut Waiting)) {
        let (mut waiting, mut key, mut child, mut keys) = (Waiting::new(), 0, 0, [0u32; WIDTH]);
        while key != END {
            if leaf_len(key) > 0 {
                // SAFETY: the tree named it.
                let leaf = unsafe { bvh.leaf(child, key) };
                prefetch(leaf.triangles.as_ptr());
                visit(self, leaf, &mut waiting);
                (key, child) = waiting.pop();
                continue;
            }
            // SAFETY: as above.
            let node = unsafe { bvh.node(child) };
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
                bvh.prefetch(far, node.children[far as usize % WIDTH]);
                (near, node.children[near as usize % WIDTH])
            } else {
                waiting.push_sorted(node, lanes, met);
                let nearest = waiting.pop();
                bvh.prefetch(waiting.top().0, waiting.top().1);
                nearest
            };
        }
    }
}

impl Bvh {
    /// The nearest triangle that a ray in the mesh's space meets within `max_distance`; of equally near ones, the first.
    pub fn raycast(&self, mesh: &Mesh<'_>, ray: &Ray, side: Side, max_distance: f32) -> Result<Option<RayHit>> {
        self.check_fits(mesh)?;
        self.raycast_with(ray, &RayOptions::default().side(side).max_distance(max_distance))
    }

    /// [`raycast`](Self::raycast), with more options. No ray slips through a closed mesh at an edge or a vertex.
    pub fn raycast_with(&self, ray: &Ray, options: &RayOptions) -> Result<Option<RayHit>> {
        self.raycast_on(self.tier, ray, options)
    }

    #[inline]
    pub(crate) fn raycast_on(&self, tier: Tier, ray: &Ray, options: &RayOptions) -> Result<Option<RayHit>> {
        let Ray { origin, direction } = ray;
        ensure!(is_valid(ray), Argument, "the ray from {origin} along {direction} must be finite and have a direction");
        options.check()?;
        Ok(with_lanes!(tier, L => self.cast::<L>(ray, options)))
    }

    #[inline(always)]
    fn cast<L: Lanes>(&self, ray: &Ray, options: &RayOptions) -> Option<RayHit> {
        let mut probe = Probe::new::<L::Quad>(*ray, options);
        probe.walk::<L::Pair>(
            self,
            #[inline(always)]
            |probe, leaf, waiting| {
                probe.decide::<L>(leaf, probe.candidates::<L::Pair>(&leaf), options.any_hit, waiting)
            },
        );
        let Probe { triangle, distance, barycentric, .. } = probe;
        (triangle != UNUSED).then_some(RayHit { triangle: triangle as usize, distance, barycentric })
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
            with_eight_lanes!(self.tier, L => Probe::new::<<L as Lanes>::Quad>(ray, &RayOptions::default().side(Side::Both)).walk::<<L as Lanes>::Pair>(
                self,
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
