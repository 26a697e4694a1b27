//! Embree, through c/embree.c.

use std::ffi::{CStr, c_char, c_void};
use std::process::Command;

use libloading::Library;

use crate::peers::PlainMesh;

pub type Scene = *mut c_void;

/// How a scene is built.
#[derive(Clone, Copy)]
#[repr(C)]
pub enum Quality {
    Default,
    Refit,
    /// It splits triangles' boxes.
    High,
}

pub struct Embree {
    pub version: String,
    pub build: unsafe extern "C" fn(&PlainMesh, Quality) -> Scene,
    pub refit: unsafe extern "C" fn(Scene),
    pub destroy: unsafe extern "C" fn(Scene),
    pub cast: unsafe extern "C" fn(Scene, *const f32, usize, i32, *mut f32),
    pub closest: unsafe extern "C" fn(Scene, &PlainMesh, *const f32, usize, *mut f32),
}

impl Embree {
    /// Version 4 from the prefix that `EMBREE` names, or else the system's version 3.
    pub fn load() -> crate::Result<Self> {
        let path = std::env::current_exe()?.with_file_name("libembree_peer.so");
        let mut compiler = Command::new("cc");
        compiler.args([
            "-O3",
            "-fno-math-errno",
            "-shared",
            "-fPIC",
            concat!(env!("CARGO_MANIFEST_DIR"), "/c/embree.c"),
        ]);
        match std::env::var("EMBREE") {
            Ok(at) => compiler.args([
                &format!("-I{at}/include"),
                &format!("-L{at}/lib"),
                &format!("-Wl,-rpath,{at}/lib"),
                "-lembree4",
            ]),
            Err(_) => compiler.arg("-lembree3"),
        };
        if !compiler.args(["-lm", "-o"]).arg(&path).status()?.success() {
            return Err("the race of rays needs Embree, which `make race` installs".into());
        }
        // SAFETY: the library stays loaded, and these are its functions' types.
        unsafe {
            let library = Box::leak(Box::new(Library::new(path)?));
            let version = library.get::<unsafe extern "C" fn() -> *const c_char>(b"embree_version")?();
            Ok(Self {
                version: CStr::from_ptr(version).to_string_lossy().into(),
                build: *library.get(b"embree_build")?,
                refit: *library.get(b"embree_refit")?,
                destroy: *library.get(b"embree_destroy")?,
                cast: *library.get(b"embree_cast")?,
                closest: *library.get(b"embree_closest")?,
            })
        }
    }
}
