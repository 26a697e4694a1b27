//! meshlane, as an engine calls it.

use std::ptr::{null, null_mut};

use meshlane::ffi::*;
use meshlane::glam::{Mat4, Vec3};
use meshlane_race::host::{Host, call, sized};

use crate::subjects::Subject;

/// The first components of each item.
pub fn stream<T>(items: *const T, format: u32, count: usize) -> meshlane_stream {
    let size = if format == MESHLANE_FORMAT_U16 { 2 } else { 4 };
    let component =
        std::array::from_fn(|at| if at < count { items.wrapping_byte_add(at * size).cast() } else { null() });
    meshlane_stream { component, stride: size_of::<T>(), format, component_count: count as u32 }
}

pub fn stream_mut<T>(items: &mut [T], format: u32, count: usize) -> meshlane_stream_mut {
    let meshlane_stream { component, stride, format, component_count } = stream(items.as_mut_ptr(), format, count);
    meshlane_stream_mut { component: component.map(<*const _>::cast_mut), stride, format, component_count }
}

pub struct Hits {
    pub distances: Vec<f32>,
    pub instances: Vec<u32>,
    pub triangles: Vec<u32>,
}

impl Hits {
    pub fn new(len: usize) -> Self {
        Self { distances: vec![0.0; len], instances: vec![0; len], triangles: vec![0; len] }
    }

    /// Both sides must agree on all but a few rays that graze an edge, and many must hit.
    pub fn check(&self, peer: &Self) {
        let len = self.distances.len();
        let agrees = |&at: &usize| {
            let is_near = (self.distances[at] - peer.distances[at]).abs() <= 1e-3 * peer.distances[at].max(1.0);
            is_near && self.instances[at] == peer.instances[at]
        };
        let wrong = len - (0..len).filter(agrees).count();
        let hits = self.triangles.iter().filter(|&&triangle| triangle != MESHLANE_UNUSED).count();
        assert!(wrong <= len / 1000 && hits * 5 >= len, "of {len} rays, {hits} hit and {wrong} differ");
    }
}

/// What it makes lives until the end of the race, unless it is destroyed.
pub trait WorldHost {
    fn tree(&self, subject: &Subject, is_skinned: bool) -> *mut meshlane_bvh;
    fn world(&self, instances: impl Iterator<Item = meshlane_instance>) -> *mut meshlane_world;
    fn cast(&self, world: *const meshlane_world, rays: &[[Vec3; 2]], hits: &mut Hits);
}

impl WorldHost for Host {
    fn tree(&self, subject: &Subject, is_skinned: bool) -> *mut meshlane_bvh {
        let mut bvh = null_mut();
        let mesh = mesh_of(subject, &subject.positions);
        if is_skinned {
            call!(self, meshlane_bvh_create_skinned(&mesh, &skin_of(subject), &mut bvh));
        } else {
            call!(self, meshlane_bvh_create(&mesh, &mut bvh));
        }
        bvh
    }

    fn world(&self, instances: impl Iterator<Item = meshlane_instance>) -> *mut meshlane_world {
        let mut world = null_mut();
        call!(self, meshlane_world_create(&mut world));
        instances.for_each(|instance| call!(self, meshlane_world_add(world, &instance, null_mut())));
        call!(self, meshlane_world_commit(world));
        world
    }

    fn cast(&self, world: *const meshlane_world, rays: &[[Vec3; 2]], hits: &mut Hits) {
        let hits = meshlane_ray_hits {
            distance: stream_mut(&mut hits.distances, MESHLANE_FORMAT_F32, 1),
            instance: stream_mut(&mut hits.instances, MESHLANE_FORMAT_U32, 1),
            triangle: stream_mut(&mut hits.triangles, MESHLANE_FORMAT_U32, 1),
            ..sized()
        };
        call!(self, meshlane_world_raycast(world, &rays_of(rays), &hits));
    }
}

pub fn rays_of(rays: &[[Vec3; 2]]) -> meshlane_rays {
    let [origin, direction] = [0, 12].map(|at| stream(rays.as_ptr().wrapping_byte_add(at), MESHLANE_FORMAT_F32, 3));
    meshlane_rays { count: rays.len(), origin, direction, ..sized() }
}

pub fn mesh_of(subject: &Subject, positions: &[Vec3]) -> meshlane_mesh {
    meshlane_mesh {
        index_size: 4,
        indices: subject.indices.as_ptr().cast(),
        index_count: subject.indices.len(),
        vertex_count: positions.len(),
        position: stream(positions.as_ptr(), MESHLANE_FORMAT_F32, 3),
        ..sized()
    }
}

pub fn skin_of(subject: &Subject) -> meshlane_deformer_options {
    let joints = stream(subject.joints.as_ptr(), MESHLANE_FORMAT_U16, 4);
    meshlane_deformer_options { joints, weights: stream(subject.weights.as_ptr(), MESHLANE_FORMAT_F32, 4), ..sized() }
}

pub fn pose_of(joints: &[Mat4]) -> meshlane_pose {
    meshlane_pose { matrices: joints.as_ptr().cast(), matrix_count: joints.len(), ..sized() }
}

pub fn instance(bvh: *const meshlane_bvh, matrix: &Mat4, pose: *const meshlane_pose) -> meshlane_instance {
    meshlane_instance { bvh, mesh_to_world: matrix.as_ref().as_ptr(), pose, ..sized() }
}
