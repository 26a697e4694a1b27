//! Meshes, and the search of every triangle that trees are compared with.

use meshlane::buffer::{Stream, StreamMut};
use meshlane::glam::Vec3;
use meshlane::kernel::{Bvh, Mesh, RayHits, RayOptions, Rays, UNUSED};
use meshlane::math::{Ray, Side};
use meshlane::{Context, Tier};

pub type Triangle = [Vec3; 3];

/// The triangle, the distance and the weights.
pub type Found = Option<(usize, f32, Vec3)>;

/// SplitMix64.
pub struct Random(pub u64);

impl Random {
    pub fn below(&mut self, end: usize) -> usize {
        self.0 = self.0.wrapping_add(0x9e37_79b9_7f4a_7c15);
        let mixed = (self.0 ^ self.0 >> 30).wrapping_mul(0xbf58_476d_1ce4_e5b9);
        let mixed = (mixed ^ mixed >> 27).wrapping_mul(0x94d0_49bb_1331_11eb);
        ((mixed ^ mixed >> 31) % end as u64) as usize
    }

    /// In the cube from -1 to 1.
    pub fn point(&mut self) -> Vec3 {
        Vec3::from([(); 3].map(|()| self.below(1 << 24) as f32 / (1 << 23) as f32 - 1.0))
    }
}

pub fn vectors(items: &[Vec3]) -> Stream<'_> {
    Stream::packed(bytemuck::cast_slice::<_, f32>(items), 3).unwrap()
}

pub fn mesh(triangles: &[Triangle]) -> Mesh<'_> {
    Mesh::new(vectors(triangles.as_flattened()))
}

pub fn on(tier: Tier) -> Context {
    Context::new().with_max_tier(tier)
}

pub fn tree(triangles: &[Triangle]) -> Bvh {
    Bvh::new(&mut Context::new(), &mesh(triangles)).unwrap()
}

/// Square tiles that face +z, at the heights that a function gives their corners.
pub fn tiles(count: usize, size: f32, height: impl Fn(usize, usize) -> f32) -> Vec<Triangle> {
    let corner = |x: usize, y: usize| Vec3::new(x as f32 * size, y as f32 * size, height(x, y));
    let tile = |at: usize| {
        let [x, y] = [at % count, at / count];
        [[corner(x, y), corner(x + 1, y), corner(x + 1, y + 1)], [corner(x, y), corner(x + 1, y + 1), corner(x, y + 1)]]
    };
    (0..count * count).flat_map(tile).collect()
}

/// Long, thin triangles about a diagonal. Some have a short edge, and some a corner in the middle.
pub fn slivers(count: usize, random: &mut Random) -> Vec<Triangle> {
    let sliver = |number: usize| {
        let start = random.point() * 0.1;
        let end = start + Vec3::ONE + random.point() * 0.05;
        let mut corners = [start, end, start.lerp(end, [1.0, 0.4][number % 2]) + random.point() * 0.004];
        corners.rotate_left(number % 3);
        corners
    };
    (0..count).map(sliver).collect()
}

pub fn search(triangles: &[Triangle], ray: &Ray, side: Side, [least, greatest]: [f32; 2]) -> Found {
    let hits = triangles.iter().enumerate().filter_map(|(number, &corners)| {
        ray.intersect_triangle(corners, side).map(|hit| (number, hit.distance, hit.barycentric))
    });
    hits.filter(|hit| (least..=greatest).contains(&hit.1)).min_by(|a, b| a.1.total_cmp(&b.1))
}

pub fn cast(bvh: &Bvh, ray: &Ray, options: &RayOptions) -> Found {
    bvh.raycast_with(ray, options).ok()?.map(|hit| (hit.triangle, hit.distance, hit.barycentric))
}

/// Casts a batch, in which each ray has its own least and greatest distance if `limits` is not empty.
pub fn cast_all(
    context: &mut Context,
    bvh: &Bvh,
    rays: &[Ray],
    limits: &[[f32; 2]],
    options: &RayOptions,
) -> Vec<Found> {
    let (origins, directions): (Vec<_>, Vec<_>) = rays.iter().map(|ray| (ray.origin, ray.direction)).unzip();
    let (least, greatest): (Vec<f32>, Vec<f32>) = limits.iter().map(|&limits| limits.into()).unzip();
    let mut batch = Rays::new(vectors(&origins), vectors(&directions));
    if !limits.is_empty() {
        batch = batch.with_min_distance(Stream::packed(&least, 1).unwrap());
        batch = batch.with_max_distance(Stream::packed(&greatest, 1).unwrap());
    }
    let mut numbers = vec![UNUSED - 1; rays.len()];
    let mut distances = vec![f32::NAN; rays.len()];
    let mut weights = vec![Vec3::NAN; rays.len()];
    let mut hits = RayHits::default();
    hits.triangle = StreamMut::packed(&mut numbers, 1).ok();
    hits.distance = StreamMut::packed(&mut distances, 1).ok();
    hits.barycentric = StreamMut::packed(bytemuck::cast_slice_mut::<_, f32>(&mut weights), 3).ok();
    bvh.raycast_batch(context, &batch, options, hits).unwrap();
    let found = |ray: usize| {
        assert!(numbers[ray] != UNUSED || (distances[ray], weights[ray]) == (0.0, Vec3::ZERO));
        (numbers[ray] != UNUSED).then_some((numbers[ray] as usize, distances[ray], weights[ray]))
    };
    (0..rays.len()).map(found).collect()
}

/// Rays from all around, at corners, at edges and inside triangles.
pub fn rays_at(triangles: &[Triangle], count: usize, random: &mut Random) -> Vec<Ray> {
    let ray = |number: usize| {
        let [a, b, c] = triangles[random.below(triangles.len())];
        let target = [a, a.lerp(b, 0.25), a.lerp(b, 0.5).lerp(c, 0.3), b.lerp(a, 0.1).lerp(c, 0.6)][number % 4];
        let along = random.point() * a.distance(b).max(a.distance(c));
        Ray::new(target - along, along)
    };
    (0..count).map(ray).collect()
}

#[track_caller]
pub fn assert_answers_for(bvh: &Bvh, triangles: &[Triangle], rays: &[Ray]) {
    let options = RayOptions::default();
    let expected: Vec<_> = rays.iter().map(|ray| search(triangles, ray, Side::Both, [0.0, f32::INFINITY])).collect();
    assert_eq!(rays.iter().map(|ray| cast(bvh, ray, &options)).collect::<Vec<_>>(), expected);
    assert_eq!(cast_all(&mut Context::new(), bvh, rays, &[], &options), expected);
}
