//! The meshes of the race, each about two metres long and with a skin.

use meshlane::glam::{Mat4, Quat, Vec3};

pub const POSES: usize = 100;

pub struct Random(pub u64);

impl Random {
    /// From 0 to 1.
    pub fn unit(&mut self) -> f32 {
        self.0 = self.0.wrapping_mul(6_364_136_223_846_793_005).wrapping_add(1_442_695_040_888_963_407);
        (self.0 >> 40) as f32 / (1 << 24) as f32
    }

    pub fn below(&mut self, limit: usize) -> usize {
        ((self.unit() * limit as f32) as usize).min(limit - 1)
    }

    /// From -1 to 1 along each axis.
    pub fn vector(&mut self) -> Vec3 {
        Vec3::new(self.unit(), self.unit(), self.unit()) * 2.0 - 1.0
    }
}

#[derive(Default)]
pub struct Subject {
    pub name: String,
    pub positions: Vec<Vec3>,
    pub indices: Vec<u32>,
    pub joints: Vec<[u16; 4]>,
    pub weights: Vec<[f32; 4]>,
    pub poses: Vec<Vec<Mat4>>,
}

impl Subject {
    /// A lumpy ball of `4 * rings * rings` triangles.
    pub fn made_up(rings: u32) -> Self {
        let row = rings * 2 + 1;
        let point = |at: u32| {
            let [around, down] = [at % row, at / row].map(|step| step as f32 / rings as f32 * std::f32::consts::PI);
            let direction = Vec3::new(around.cos() * down.sin(), down.cos(), around.sin() * down.sin());
            direction * Vec3::new(0.5, 1.0, 0.4) * (1.0 + 0.3 * (around * 3.0).sin() * (down * 5.0).sin())
        };
        let corners = (0..rings * row).filter(|at| at % row < row - 1);
        let indices = corners.flat_map(|at| [0, 1, row, 1, row + 1, row].map(|step| at + step)).collect();
        let positions = (0..(rings + 1) * row).map(point).collect();
        Self { name: "ball".into(), positions, indices, ..Self::default() }.finished()
    }

    /// Scales it to its size, and gives it a rig if it has none.
    pub fn finished(mut self) -> Self {
        self.name = format!("{} ({})", self.name, self.indices.len() / 3);
        let least = self.positions.iter().copied().fold(Vec3::MAX, Vec3::min);
        let greatest = self.positions.iter().copied().fold(Vec3::MIN, Vec3::max);
        let scale = Vec3::splat(2.0 / (greatest - least).max_element());
        let fit = Mat4::from_scale(scale) * Mat4::from_translation(-least.midpoint(greatest));
        self.positions.iter_mut().for_each(|position| *position = fit.transform_point3(*position));
        self.poses.iter_mut().flatten().for_each(|joint| *joint = fit * *joint * fit.inverse());
        if self.poses.is_empty() {
            self.rig();
        }
        self
    }

    /// Joints at some vertices, each turning about itself after the nearest earlier one. A vertex follows its four nearest.
    fn rig(&mut self) {
        let random = &mut Random(1);
        let centers = Vec::from_iter((0..48).map(|_| self.positions[random.below(self.positions.len())]));
        let nearest = |point: Vec3, count: usize| {
            let mut joints = Vec::from_iter(centers[..count].iter().map(|center| center.distance(point)).zip(0u16..));
            joints.sort_by(|a, b| a.0.total_cmp(&b.0));
            joints
        };
        for &position in &self.positions {
            let joints = nearest(position, centers.len());
            let weights: [f32; 4] = std::array::from_fn(|at| (joints[4].0 - joints[at].0).powi(2) + 1e-9);
            self.joints.push(std::array::from_fn(|at| joints[at].1));
            self.weights.push(weights.map(|weight| weight / weights.iter().sum::<f32>()));
        }
        for _ in 0..POSES {
            let mut pose = Vec::<Mat4>::new();
            for (joint, &center) in centers.iter().enumerate() {
                let parent = nearest(center, joint).first().map_or(Mat4::IDENTITY, |found| pose[usize::from(found.1)]);
                let turn = Mat4::from_rotation_translation(Quat::from_scaled_axis(random.vector() * 0.15), center);
                pose.push(parent * turn * Mat4::from_translation(-center));
            }
            self.poses.push(pose);
        }
    }

    /// Where a pose puts the middle of a triangle.
    pub fn middle_of(&self, triangle: usize, pose: &[Mat4]) -> Vec3 {
        let moved = |&vertex: &u32| {
            let influences = self.joints[vertex as usize].into_iter().zip(self.weights[vertex as usize]);
            let rest = self.positions[vertex as usize];
            influences.map(|(joint, weight)| pose[usize::from(joint)].transform_point3(rest) * weight).sum::<Vec3>()
        };
        self.indices[triangle * 3..][..3].iter().map(moved).sum::<Vec3>() / 3.0
    }
}
