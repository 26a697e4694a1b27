//! Embree, through c/world_embree.c.

use std::ffi::c_void;
use std::process::Command;

use libloading::Library;
use meshlane::glam::{Mat4, Vec3};

use crate::ours::Hits;
use crate::subjects::Subject;

/// It lives until the end of the race, unless it is released.
#[derive(Clone, Copy)]
#[repr(transparent)]
pub struct Scene(*mut c_void);

type Skin = extern "C" fn(Scene, u32, *const Vec3, usize, *const [u16; 4], *const [f32; 4], *const Mat4);

pub struct Embree {
    pub new_scene: extern "C" fn(i32) -> Scene,
    pub add_instance: extern "C" fn(Scene, Scene, &Mat4),
    pub move_instance: extern "C" fn(Scene, u32, &Mat4),
    pub commit: extern "C" fn(Scene),
    pub release: extern "C" fn(Scene),
    add_mesh: extern "C" fn(Scene, *const Vec3, usize, *const u32, usize, i32),
    skin: Skin,
    cast: extern "C" fn(Scene, *const [Vec3; 2], usize, *mut f32, *mut u32, *mut u32),
}

impl Embree {
    /// From the prefix that `EMBREE` names, or else the system's.
    pub fn load() -> crate::Result<Self> {
        let path = std::env::current_exe()?.with_file_name("libembree_world.so");
        let mut compiler = Command::new("cc");
        compiler.args(["-O3", "-shared", "-fPIC", concat!(env!("CARGO_MANIFEST_DIR"), "/c/world_embree.c")]);
        if let Ok(at) = std::env::var("EMBREE") {
            compiler.args([format!("-I{at}/include"), format!("-L{at}/lib"), format!("-Wl,-rpath,{at}/lib")]);
        }
        if !compiler.args(["-lembree4", "-o"]).arg(&path).status()?.success() {
            return Err("the race of worlds needs Embree 4; set EMBREE to its prefix".into());
        }
        // SAFETY: the library stays loaded, and these are its functions' types.
        unsafe {
            let library = Box::leak(Box::new(Library::new(path)?));
            Ok(Self {
                new_scene: *library.get(b"new_scene")?,
                add_instance: *library.get(b"add_instance")?,
                move_instance: *library.get(b"move_instance")?,
                commit: *library.get(b"commit_scene")?,
                release: *library.get(b"release_scene")?,
                add_mesh: *library.get(b"add_mesh")?,
                skin: *library.get(b"skin_mesh")?,
                cast: *library.get(b"cast_rays")?,
            })
        }
    }

    pub fn add_mesh(&self, scene: Scene, subject: &Subject, is_refitted: bool) {
        let Subject { positions, indices, .. } = subject;
        (self.add_mesh)(
            scene,
            positions.as_ptr(),
            positions.len(),
            indices.as_ptr(),
            indices.len(),
            is_refitted.into(),
        );
    }

    pub fn skin(&self, scene: Scene, id: u32, subject: &Subject, pose: &[Mat4]) {
        let Subject { positions, joints, weights, .. } = subject;
        (self.skin)(scene, id, positions.as_ptr(), positions.len(), joints.as_ptr(), weights.as_ptr(), pose.as_ptr());
    }

    pub fn cast(&self, scene: Scene, rays: &[[Vec3; 2]], hits: &mut Hits) {
        assert_eq!(rays.len(), hits.distances.len());
        let Hits { distances, instances, triangles } = hits;
        (self.cast)(
            scene,
            rays.as_ptr(),
            rays.len(),
            distances.as_mut_ptr(),
            instances.as_mut_ptr(),
            triangles.as_mut_ptr(),
        );
    }
}
