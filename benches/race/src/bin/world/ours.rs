//! meshlane, as an engine calls it.

use std::alloc::{Layout, alloc, dealloc};
use std::ffi::{CStr, c_void};
use std::ptr::{null, null_mut};
use std::sync::atomic::AtomicUsize;
use std::sync::atomic::Ordering::Relaxed;

use meshlane::ffi::*;
use meshlane::glam::{Mat4, Vec3};

use crate::subjects::Subject;

/// A struct of the C ABI with its defaults.
pub fn sized<T>() -> T {
    // SAFETY: each starts with its size, and zero is valid for every other field.
    unsafe {
        let mut value: T = std::mem::zeroed();
        (&raw mut value).cast::<u32>().write(size_of::<T>() as u32);
        value
    }
}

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

/// `call!(host, function(arguments))` calls the C ABI with the host's context, and panics unless that succeeds.
macro_rules! call {
    ($host:expr, $function:ident($($argument:expr),*)) => {
        // SAFETY: each contest's buffers outlive its calls, and have the sizes that the header asks for.
        $host.check(unsafe { meshlane::ffi::$function($host.0, $($argument),*) })
    };
}
pub(crate) use call;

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

/// The bytes that counting hosts and their objects hold.
pub static HELD: AtomicUsize = AtomicUsize::new(0);

/// A context on one thread. What it makes lives until the end of the race, unless it is destroyed.
pub struct Host(pub *mut meshlane_context);

impl Host {
    pub fn new(counts_bytes: bool) -> Self {
        unsafe extern "C" fn allocate(_: *mut c_void, size: usize, alignment: usize) -> *mut c_void {
            HELD.fetch_add(size, Relaxed);
            // SAFETY: meshlane asks for valid layouts that are not empty.
            unsafe { alloc(Layout::from_size_align_unchecked(size, alignment)).cast() }
        }
        unsafe extern "C" fn deallocate(_: *mut c_void, memory: *mut c_void, size: usize, alignment: usize) {
            HELD.fetch_sub(size, Relaxed);
            // SAFETY: it was allocated with this layout.
            unsafe { dealloc(memory.cast(), Layout::from_size_align_unchecked(size, alignment)) }
        }
        let options = meshlane_context_options { allocate: Some(allocate), deallocate: Some(deallocate), ..sized() };
        let mut context = null_mut();
        // SAFETY: both pointers are to locals.
        let status = unsafe { meshlane_context_create(if counts_bytes { &options } else { null() }, &mut context) };
        assert_eq!(status, MESHLANE_OK);
        Self(context)
    }

    pub fn check(&self, status: meshlane_status) {
        // SAFETY: the context is live, and its message is never NULL.
        assert!(status == MESHLANE_OK, "{:?}", unsafe { CStr::from_ptr(meshlane_context_error(self.0)) });
    }

    /// The bytes that counting hosts' objects hold.
    pub fn held(&self) -> usize {
        // SAFETY: the context is live.
        HELD.load(Relaxed) - unsafe { meshlane_context_scratch_bytes(self.0) }
    }

    pub fn tree(&self, subject: &Subject, is_skinned: bool) -> *mut meshlane_bvh {
        let mut bvh = null_mut();
        let mesh = mesh_of(subject, &subject.positions);
        if is_skinned {
            call!(self, meshlane_bvh_create_skinned(&mesh, &skin_of(subject), &mut bvh));
        } else {
            call!(self, meshlane_bvh_create(&mesh, &mut bvh));
        }
        bvh
    }

    pub fn world(&self, instances: impl Iterator<Item = meshlane_instance>) -> *mut meshlane_world {
        let mut world = null_mut();
        call!(self, meshlane_world_create(&mut world));
        instances.for_each(|instance| call!(self, meshlane_world_add(world, &instance, null_mut())));
        call!(self, meshlane_world_commit(world));
        world
    }

    pub fn cast(&self, world: *const meshlane_world, rays: &[[Vec3; 2]], hits: &mut Hits) {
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
