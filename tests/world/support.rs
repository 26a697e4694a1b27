//! Seeded meshes, rigs and rays, and the oracles.

use meshlane::buffer::{Stream, StreamMut};
use meshlane::glam::{Mat4, Quat, Vec3};
use meshlane::kernel::{
    Bvh, DeformOutput, Deformer, DeformerOptions, Instance, Mesh, MorphMode, Pose, RayHits, RayOptions, Rays, Skinning,
    UNUSED, World,
};
use meshlane::math::Ray;
use meshlane::{Context, Tier};

pub struct Random(pub u64);

impl Random {
    pub fn below(&mut self, limit: usize) -> usize {
        self.0 = self.0.wrapping_add(0x9e37_79b9_7f4a_7c15);
        let mixed = (self.0 ^ self.0 >> 30).wrapping_mul(0xbf58_476d_1ce4_e5b9);
        (((mixed ^ mixed >> 27).wrapping_mul(0x94d0_49bb_1331_11eb) >> 33) % limit as u64) as usize
    }

    /// From -1 to 1.
    pub fn signed(&mut self) -> f32 {
        self.below(1 << 24) as f32 / (1 << 23) as f32 - 1.0
    }

    pub fn vector(&mut self) -> Vec3 {
        Vec3::new(self.signed(), self.signed(), self.signed())
    }

    pub fn turn(&mut self, most: f32) -> Quat {
        Quat::from_scaled_axis(self.vector() * most)
    }

    /// Turned, stretched, and at times mirrored or sheared.
    pub fn matrix(&mut self, reach: f32) -> Mat4 {
        let scale =
            (self.vector() * 0.5 + 1.0) * if self.below(3) == 0 { Vec3::new(-1.0, 1.0, 1.0) } else { Vec3::ONE };
        let placed = Mat4::from_scale_rotation_translation(scale, self.turn(3.0), self.vector() * reach);
        if self.below(3) == 0 { placed * Mat4::from_quat(self.turn(3.0)) } else { placed }
    }

    /// From anywhere in twice the reach, through anywhere in it.
    pub fn rays(&mut self, count: usize, reach: f32) -> Vec<Ray> {
        let mut ray = |_| {
            let origin = self.vector() * reach * 2.0;
            Ray::new(origin, self.vector() * reach - origin)
        };
        Vec::from_iter((0..count).map(&mut ray))
    }
}

/// A context on each tier that this processor and this build have.
pub fn contexts() -> Vec<Context> {
    let best = Context::new().tier();
    let tiers = [Tier::Scalar, Tier::Baseline, Tier::Avx2, Tier::Avx512].into_iter().filter(|&tier| tier <= best);
    tiers.map(|tier| Context::new().with_max_tier(tier).single_threaded()).collect()
}

pub fn stream(vectors: &[Vec3]) -> Stream<'_> {
    Stream::packed::<f32>(bytemuck::cast_slice(vectors), 3).unwrap()
}

pub fn stream_mut(vectors: &mut [Vec3]) -> StreamMut<'_> {
    StreamMut::packed::<f32>(bytemuck::cast_slice_mut(vectors), 3).unwrap()
}

#[derive(Clone)]
pub struct Shape {
    pub positions: Vec<Vec3>,
    pub indices: Vec<u32>,
}

impl Shape {
    /// A closed ball of radius 1 whose faces look out. Its poles and its seam have several vertices in one place.
    pub fn ball(rings: u32) -> Self {
        let around = rings * 2;
        let point = |at: u32| {
            let ring = at / (around + 1);
            let (sine, cosine) = ((at % (around + 1) % around) as f32 / rings as f32 * std::f32::consts::PI).sin_cos();
            let (radius, height) = (ring as f32 / rings as f32 * std::f32::consts::PI).sin_cos();
            let radius = if ring == rings { 0.0 } else { radius };
            Vec3::new(cosine * radius, height, sine * radius) + 0.0
        };
        let corners = (0..rings * (around + 1)).filter(|at| at % (around + 1) < around);
        let quads = corners.flat_map(|at| [0, 1, around + 1, 1, around + 2, around + 1].map(|step| at + step));
        Self { positions: (0..(rings + 1) * (around + 1)).map(point).collect(), indices: quads.collect() }
    }

    /// From -1 to 1 in x and y, facing +z.
    pub fn square() -> Self {
        let positions = [[-1.0, -1.0], [1.0, -1.0], [1.0, 1.0], [-1.0, 1.0]].map(|[x, y]| Vec3::new(x, y, 0.0));
        Self { positions: positions.into(), indices: vec![0, 1, 2, 0, 2, 3] }
    }

    pub fn mesh(&self) -> Mesh<'_> {
        Mesh::new(stream(&self.positions)).with_indices(&self.indices[..])
    }

    pub fn bvh(&self) -> Bvh {
        Bvh::new(&mut Context::new(), &self.mesh()).unwrap()
    }

    pub fn moved(&self, matrix: Mat4) -> Self {
        Self { positions: self.positions.iter().map(|&at| matrix.transform_point3(at)).collect(), ..self.clone() }
    }
}

pub const JOINTS: usize = 12;

/// A ball with joints and morph targets. Vertices in one place move alike, so it stays closed.
pub struct Rig {
    pub rest: Shape,
    pub influences: usize,
    pub joints: Vec<u16>,
    pub weights: Vec<f32>,
    pub targets: Vec<Vec<Vec3>>,
    pub skinning: Skinning,
}

impl Rig {
    pub fn new(random: &mut Random, rings: u32, influences: usize, target_count: usize, skinning: Skinning) -> Self {
        let rest = Shape::ball(rings);
        let centers = Vec::from_iter((0..JOINTS).map(|_| random.vector()));
        let mut joints = Vec::new();
        let mut weights = Vec::new();
        for position in &rest.positions {
            let mut nearest = Vec::from_iter(0..JOINTS);
            nearest.sort_by(|&a, &b| position.distance(centers[a]).total_cmp(&position.distance(centers[b])));
            joints.extend(nearest[..influences].iter().map(|&joint| joint as u16));
            weights
                .extend(nearest[..influences].iter().map(|&joint| (0.1 + position.distance(centers[joint])).powi(-3)));
        }
        let mut target = |_| {
            let [center, push] = [random.vector(), random.vector()];
            rest.positions.iter().map(|at| push * (1.0 - at.distance(center)).max(0.0)).collect()
        };
        Self { targets: (0..target_count).map(&mut target).collect(), rest, influences, joints, weights, skinning }
    }

    pub fn with_options<R>(&self, work: impl FnOnce(&DeformerOptions<'_>) -> R) -> R {
        let targets = Vec::from_iter(self.targets.iter().map(|target| stream(target)));
        let options = DeformerOptions::default().skinning(self.skinning).morph_positions(&targets, MorphMode::Relative);
        if self.influences == 0 {
            return work(&options);
        }
        let joints = Stream::packed(&self.joints, self.influences).unwrap();
        work(&options.skin(joints, Stream::packed(&self.weights, self.influences).unwrap()))
    }

    pub fn bvh(&self) -> Bvh {
        self.with_options(|options| Bvh::new_skinned(&mut Context::new(), &self.rest.mesh(), options)).unwrap()
    }

    pub fn deformed(&self, pose: &Pose<'_>) -> Shape {
        let context = &mut Context::new();
        let deformer = self.with_options(|options| Deformer::new(context, &self.rest.mesh(), options)).unwrap();
        let mut posed = self.rest.clone();
        deformer.run(context, pose, DeformOutput::default().with_position(stream_mut(&mut posed.positions))).unwrap();
        posed
    }
}

pub fn joint_matrices(random: &mut Random, turn: f32) -> Vec<Mat4> {
    Vec::from_iter(
        (0..JOINTS).map(|_| Mat4::from_rotation_translation(random.turn(turn), random.vector() * turn / 4.0)),
    )
}

pub fn world_of(context: &mut Context, instances: &[Instance<'_>]) -> World {
    let mut world = World::new(context).unwrap();
    for (number, instance) in (0..).zip(instances) {
        assert_eq!(world.add(instance).unwrap(), number);
    }
    world.commit(context).unwrap();
    world
}

/// Everything that a batch says of one ray.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Answer {
    pub instance: u32,
    pub triangle: u32,
    pub distance: f32,
    pub barycentric: Vec3,
    pub position: Vec3,
    pub normal: Vec3,
}

pub fn cast(
    context: &mut Context,
    world: &World,
    rays: &[Ray],
    options: &RayOptions,
    ignore: &[u32],
) -> Vec<Option<Answer>> {
    let origins = Vec::from_iter(rays.iter().map(|ray| ray.origin));
    let directions = Vec::from_iter(rays.iter().map(|ray| ray.direction));
    let mut batch = Rays::new(stream(&origins), stream(&directions));
    if !ignore.is_empty() {
        batch = batch.with_ignore(Stream::packed(ignore, 1).unwrap());
    }
    let [mut instances, mut triangles] = [(); 2].map(|()| vec![0u32; rays.len()]);
    let [mut barycentrics, mut positions, mut normals] = [(); 3].map(|()| vec![Vec3::NAN; rays.len()]);
    let mut distances = vec![f32::NAN; rays.len()];
    let mut hits = RayHits::default();
    hits.instance = StreamMut::packed(&mut instances, 1).ok();
    hits.triangle = StreamMut::packed(&mut triangles, 1).ok();
    hits.distance = StreamMut::packed(&mut distances, 1).ok();
    hits.barycentric = Some(stream_mut(&mut barycentrics));
    hits.position = Some(stream_mut(&mut positions));
    hits.normal = Some(stream_mut(&mut normals));
    world.raycast_batch(context, &batch, options, hits).unwrap();
    let answer = |at: usize| Answer {
        instance: instances[at],
        triangle: triangles[at],
        distance: distances[at],
        barycentric: barycentrics[at],
        position: positions[at],
        normal: normals[at],
    };
    (0..rays.len()).map(answer).map(|answer| (answer.instance != UNUSED).then_some(answer)).collect()
}
