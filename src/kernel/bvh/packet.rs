//! Rays from one origin that run side by side, as a camera's do, on one walk.
//!
//! A node's children are culled by the extremes of all the rays, as in Wald, Boulos and Shirley, "Ray Tracing Deformable
//! Scenes Using Dynamic Bounding Volume Hierarchies" (2007), and each child that is left is tested with a ray in each
//! lane. A leaf's edges are prepared once for the origin. Each hit is decided as a lone ray's is, with the same bits.

use glam::Vec3;

use super::options::Hit;
use super::probe::{SeenLeaf, is_nearer, largest, rough_cross, rough_dot, ruled_out};
use super::sight::{box_scales, shortened, widened};
use super::streams::{HitWriter, RayReader};
use super::tree::{Leaf, View, WIDTH, WideNode, leaf_len, set_lanes};
use super::walk::{END, Room, Waiting, keys};
use crate::kernel::UNUSED;
use crate::kernel::access::Source;
use crate::math::{SeenTriangle, Side, TriangleHit};
use crate::simd::{Lanes, Pair, Quad, Vector, Xyz, each, prefetch};

/// A packet has this many runs of consecutive rays.
pub(super) const RUNS: usize = 4;
pub(super) const RUN: usize = WIDTH;
const RAYS: usize = RUNS * RUN;

/// A number for each ray.
type Plane = [f32; RAYS];

/// The boxes that packets tested, and the rays that met them.
#[derive(Default)]
pub(super) struct Usage {
    pub boxes: usize,
    pub rays: usize,
}

#[repr(C, align(64))]
pub(super) struct Packet {
    origin: [Plane; 3],
    direction: [Plane; 3],
    /// The direction, scaled to a sum of magnitudes of 1.
    heading: [Plane; 3],
    near_scale: [Plane; 3],
    far_scale: [Plane; 3],
    /// The distances between which hits count; the greatest is that of the nearest hit so far.
    min_distance: Plane,
    max_distance: Plane,
    /// The same for boxes. A ray that is not on this walk has a negative reach.
    start: Plane,
    reach: Plane,
    /// The nearest hit so far, of which the rest is in `hits`.
    triangle: [u32; RAYS],
    hits: [Hit; RAYS],
    pub usage: Usage,
}

/// The rays whose bits are set.
#[inline(always)]
fn members(mut bits: u32) -> impl Iterator<Item = usize> {
    std::iter::from_fn(move || {
        let member = (bits != 0).then(|| bits.trailing_zeros() as usize % RAYS);
        bits &= bits.wrapping_sub(1);
        member
    })
}

#[inline(always)]
fn run_of<V: Pair>(plane: &Plane, run: usize) -> V {
    V::load(&plane[run * RUN..])
}

#[inline(always)]
fn runs_of<V: Pair>(planes: &[Plane; 3], run: usize) -> Xyz<V> {
    Xyz { x: run_of(&planes[0], run), y: run_of(&planes[1], run), z: run_of(&planes[2], run) }
}

#[inline(always)]
fn read_run<L: Lanes, const N: usize>(source: &Source<'_, N>, first: usize, planes: &mut [Plane; N], run: usize) {
    for part in 0..RUN / L::LANES {
        let components = source.lanes::<L>(first + part * L::LANES);
        for component in 0..N {
            components[component].store(&mut planes[component][run * RUN + part * L::LANES..]);
        }
    }
}

/// The greatest lane. None may be NaN.
#[inline(always)]
fn greatest<V: Pair>(lanes: V) -> f32 {
    let [low, high] = lanes.halves();
    let four = low.max(high);
    let two = four.max(four.shuffled([2, 3, 0, 1]));
    two.max(two.shuffled([1, 0, 3, 2])).to_array()[0]
}

/// What the rays of one walk share: their origin, the signs of their directions, and bounds on the rest.
struct Beam {
    origin: Vec3,
    /// Which of each axis's planes they meet first.
    near_planes: [usize; 3],
    near_scale: [f32; 3],
    far_scale: [f32; 3],
    reach: f32,
}

impl Beam {
    /// The key of each of a node's children, and a mask of those that some ray may meet.
    #[inline(always)]
    fn children<V: Pair>(&self, node: &WideNode) -> (V, V) {
        let mut enter = V::zero();
        let mut leave = V::splat(self.reach);
        for axis in 0..3 {
            let near = V::load(&node.planes[axis][self.near_planes[axis] % 2]) - V::splat(self.origin[axis]);
            let far = V::load(&node.planes[axis][!self.near_planes[axis] % 2]) - V::splat(self.origin[axis]);
            enter = (near * V::splat(self.near_scale[axis])).max(enter);
            leave = (far * V::splat(self.far_scale[axis])).min(leave);
        }
        (keys(node, enter), enter.at_most(leave))
    }
}

impl Packet {
    #[inline(always)]
    pub(super) fn new() -> Self {
        Self {
            origin: [[0.0; RAYS]; 3],
            direction: [[0.0; RAYS]; 3],
            heading: [[0.0; RAYS]; 3],
            near_scale: [[0.0; RAYS]; 3],
            far_scale: [[0.0; RAYS]; 3],
            min_distance: [0.0; RAYS],
            max_distance: [0.0; RAYS],
            start: [0.0; RAYS],
            reach: [0.0; RAYS],
            triangle: [UNUSED; RAYS],
            hits: [Hit::NONE; RAYS],
            usage: Usage::default(),
        }
    }

    /// Casts the runs of rays that begin at `firsts`, which may be any rays: those that differ in origin or in the signs
    /// of their directions take separate walks.
    #[inline(always)]
    pub(super) fn cast<L: Lanes>(&mut self, tree: View<'_>, rays: &RayReader<'_>, firsts: [usize; RUNS]) {
        let mut left = 0;
        for (run, first) in firsts.into_iter().enumerate() {
            left |= self.read::<L>(rays, first, run) << (run * RUN);
        }
        while left != 0 {
            let beam = self.gather::<L::Pair>(&mut left);
            self.walk::<L>(tree, beam, rays.options.side);
        }
    }

    #[inline(always)]
    pub(super) fn write<L: Lanes>(&self, hits: &HitWriter<'_>, firsts: [usize; RUNS]) {
        for (run, first) in firsts.into_iter().enumerate() {
            let triangles = L::Pair::load(&self.triangle[run * RUN..]);
            let found = !triangles.equal_bits(L::Pair::splat_bits(UNUSED)).bitmask() & 0xff;
            if found != 0xff {
                hits.miss_run::<L>(first, RUN);
            }
            for lane in set_lanes(found) {
                hits.write::<L>(first + lane, 0, &self.hits[run * RUN + lane]);
            }
        }
    }

    /// Takes in a run, and gives a bit for each of its rays that is valid.
    #[inline(always)]
    fn read<L: Lanes>(&mut self, rays: &RayReader<'_>, first: usize, run: usize) -> u32 {
        let at = run * RUN;
        read_run::<L, 3>(&rays.origin, first, &mut self.origin, run);
        read_run::<L, 3>(&rays.direction, first, &mut self.direction, run);
        let limits = [
            (&rays.min_distance, rays.options.min_distance, &mut self.min_distance),
            (&rays.max_distance, rays.options.max_distance, &mut self.max_distance),
        ];
        for (source, shared, plane) in limits {
            match source {
                Some(source) => read_run::<L, 1>(source, first, std::array::from_mut(plane), run),
                None => L::Pair::splat(shared).store(&mut plane[at..]),
            }
        }
        L::Pair::splat_bits(UNUSED).store(&mut self.triangle[at..]);
        let min_distance = run_of::<L::Pair>(&self.min_distance, run);
        shortened(min_distance).store(&mut self.start[at..]);

        let zero = L::Pair::zero();
        let origin = runs_of::<L::Pair>(&self.origin, run);
        let direction = runs_of::<L::Pair>(&self.direction, run);
        // The eighths keep the sum finite. What they lose to underflow is far below a volume's margin.
        let scale = L::Pair::splat(1e30).less(largest(direction)).select(L::Pair::splat(0.125), L::Pair::splat(1.0));
        let scaled = direction * scale;
        let length = scaled.x.abs() + scaled.y.abs() + scaled.z.abs();
        for axis in 0..3 {
            let [near, far] = box_scales(direction.to_array()[axis]);
            near.store(&mut self.near_scale[axis][at..]);
            far.store(&mut self.far_scale[axis][at..]);
            (scaled.to_array()[axis] / length).store(&mut self.heading[axis][at..]);
        }
        let is_finite = (origin.x * zero + origin.y * zero + origin.z * zero + length * zero).equal(zero);
        let has_limits = zero.at_most(min_distance) & zero.at_most(run_of(&self.max_distance, run));
        let mut valid = (is_finite & zero.less(length) & has_limits).bitmask();
        if rays.ignore.is_some() {
            (0..RUN).filter(|lane| rays.ignore(first + lane) == 0).for_each(|lane| valid &= !(1 << lane));
        }
        valid
    }

    /// Takes out of `left` the rays that can walk with its first, and gives a reach to those alone.
    #[inline(always)]
    fn gather<V: Pair>(&mut self, left: &mut u32) -> Beam {
        let leader = left.trailing_zeros() as usize % RAYS;
        let origin = Vec3::from(each(|axis| self.origin[axis][leader]));
        let signs = each::<_, 3>(|axis| self.direction[axis][leader].to_bits() & 1 << 31);
        let mut reach = V::zero();
        // The least magnitude of the near scales, negated, and the greatest of the far ones.
        let mut extremes = [[V::splat(f32::NEG_INFINITY); 2]; 3];
        for run in 0..RUNS {
            let bits = V::load(&each::<u32, RUN>(|lane| 1 << (run * RUN + lane)));
            let mut joins = (V::splat_bits(*left) & bits).equal_bits(bits);
            for axis in 0..3 {
                let sign = run_of::<V>(&self.direction[axis], run) & V::splat(-0.0);
                joins = joins & sign.equal_bits(V::splat_bits(signs[axis]));
                joins = joins & run_of::<V>(&self.origin[axis], run).equal_bits(V::splat(origin[axis]));
            }
            *left &= !(joins.bitmask() << (run * RUN));
            let own = joins.select(widened(run_of::<V>(&self.max_distance, run)), V::splat(-1.0));
            own.store(&mut self.reach[run * RUN..]);
            reach = reach.max(own);
            for (axis, [near, far]) in extremes.iter_mut().enumerate() {
                // The others become NaN, which is skipped.
                let others = joins ^ V::splat_bits(!0);
                *near = (run_of::<V>(&self.near_scale[axis], run) | V::splat(-0.0) | others).max(*near);
                *far = (run_of::<V>(&self.far_scale[axis], run).abs() | others).max(*far);
            }
        }
        let signed = |size: f32, axis: usize| f32::from_bits(size.abs().to_bits() | signs[axis]);
        let [x, y, z] = extremes;
        Beam {
            origin,
            near_planes: each(|axis| (signs[axis] >> 31) as usize),
            near_scale: [signed(greatest(x[0]), 0), signed(greatest(y[0]), 1), signed(greatest(z[0]), 2)],
            far_scale: [signed(greatest(x[1]), 0), signed(greatest(y[1]), 1), signed(greatest(z[1]), 2)],
            reach: greatest(reach),
        }
    }

    #[inline(always)]
    fn walk<L: Lanes>(&mut self, tree: View<'_>, mut beam: Beam, side: Side) {
        let mut room = <Room>::new();
        // Each waits with its parent's number, since its box is tested again when its turn comes.
        let mut waiting = Waiting::within(&mut room);
        let mut number = tree.ray_root;
        loop {
            // SAFETY: the tree named each node and each leaf, and the walk stops at the end.
            unsafe {
                let (keys, met) = beam.children::<L::Pair>(tree.node(number));
                waiting.push_values(keys, L::Pair::splat_bits(number), met);
                number = loop {
                    let (key, parent) = waiting.pop_within(beam.reach);
                    if key == END {
                        return;
                    }
                    let parent = tree.node(parent);
                    let lane = key as usize % WIDTH;
                    tree.prefetch(key, parent.children[lane]);
                    let rays = self.rays_in_box::<L::Pair>(&beam, parent, lane);
                    self.usage.boxes += 1;
                    self.usage.rays += rays.count_ones() as usize;
                    if rays == 0 {
                        continue;
                    }
                    if leaf_len(key) == 0 {
                        break parent.children[lane];
                    }
                    self.meet_leaf::<L>(&mut beam, tree.leaf(parent.children[lane], key), rays, side);
                };
            }
        }
    }

    /// A bit for each ray that may meet one child of a node.
    #[inline(always)]
    fn rays_in_box<V: Pair>(&self, beam: &Beam, node: &WideNode, lane: usize) -> u32 {
        let offset = |axis: usize, end: usize| node.planes[axis][end % 2][lane] - beam.origin[axis];
        let near = Xyz::<V>::splat(each(|axis| offset(axis, beam.near_planes[axis]))).to_array();
        let far = Xyz::<V>::splat(each(|axis| offset(axis, !beam.near_planes[axis]))).to_array();
        let mut bits = 0;
        for run in 0..RUNS {
            let mut enter = run_of::<V>(&self.start, run);
            let mut leave = run_of::<V>(&self.reach, run);
            for axis in 0..3 {
                // A ray in the plane of a face gives NaN, which these skip.
                enter = (near[axis] * run_of(&self.near_scale[axis], run)).max(enter);
                leave = (far[axis] * run_of(&self.far_scale[axis], run)).min(leave);
            }
            bits |= enter.at_most(leave).bitmask() << (run * RUN);
        }
        bits
    }

    /// For each of a leaf's triangles, a bit for each of `rays` that may meet it.
    #[inline(always)]
    fn candidates<V: Pair>(&self, origin: Vec3, leaf: &Leaf<'_>, rays: u32, side: Side) -> V {
        let seen = SeenLeaf::<V>::new(leaf, origin);
        let first = rough_cross(seen.corner, seen.edges[0]);
        let last = rough_cross(seen.edges[1], seen.corner);
        let middle = rough_cross(seen.edges[0], seen.edges[1]) - first - last;
        let margin = seen.margin(1.0);
        let mut missing = V::zero();
        for ray in members(rays) {
            let heading = Xyz::splat(each(|axis| self.heading[axis][ray]));
            let volumes = [rough_dot(first, heading), rough_dot(middle, heading), rough_dot(last, heading)];
            missing = missing | ruled_out(side, volumes, margin) & V::splat_bits(1 << ray);
        }
        missing ^ V::splat_bits(rays)
    }

    #[inline(always)]
    fn meet_leaf<L: Lanes>(&mut self, beam: &mut Beam, leaf: Leaf<'_>, rays: u32, side: Side) {
        prefetch(leaf.triangles.as_ptr());
        let candidates = self.candidates::<L::Pair>(beam.origin, &leaf, rays, side);
        let wanted = leaf.left_by(candidates.equal_bits(L::Pair::zero()));
        if wanted == 0 {
            return;
        }
        let mut rays_of = [0u32; WIDTH];
        candidates.store(&mut rays_of);
        for lane in set_lanes(wanted) {
            let triangle = leaf.triangles[lane];
            let corners = leaf.triangle(lane);
            let seen = SeenTriangle::<L::Doubles>::new(beam.origin, corners);
            for ray in members(rays_of[lane]) {
                let direction = Vec3::from(each(|axis| self.direction[axis][ray]));
                let Some((hit, front)) = seen.crossing(direction, side) else { continue };
                let TriangleHit { distance, barycentric } = hit;
                let so_far = (self.max_distance[ray], self.triangle[ray]);
                if is_nearer((distance, triangle), so_far) & (distance >= self.min_distance[ray]) {
                    self.max_distance[ray] = distance;
                    self.reach[ray] = widened(L::Quad::splat(distance)).to_array()[0];
                    self.triangle[ray] = triangle;
                    self.hits[ray] = Hit { triangle, distance, barycentric, front, corners };
                }
            }
        }
        let [a, b, c, d] = each(
            #[inline(always)]
            |run| run_of::<L::Pair>(&self.reach, run),
        );
        beam.reach = greatest(a.max(b).max(c.max(d)));
    }
}
