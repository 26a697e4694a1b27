//! tinybvh, through c/tinybvh.cpp.

use std::ffi::c_void;
use std::path::{Path, PathBuf};
use std::process::Command;

use libloading::Library;

const GLUE: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/c/tinybvh.cpp");

pub struct Tinybvh {
    pub build: unsafe extern "C" fn(*const [f32; 3], usize) -> *mut c_void,
    pub destroy: unsafe extern "C" fn(*mut c_void),
    pub cast: unsafe extern "C" fn(*mut c_void, *const f32, usize, *mut f32),
}

/// Has cargo fetch the crate that ships the header. As a dependency of ours, all of it would be built.
fn header_folder() -> crate::Result<PathBuf> {
    let folder = tempfile::tempdir()?;
    let manifest = folder.path().join("Cargo.toml");
    let package =
        "package.name = 'header'\nlib.path = 'none.rs'\ndependencies.tinybvh-rs = '=0.1.0-beta.3'\n[workspace]";
    std::fs::write(&manifest, package)?;
    let output =
        Command::new("cargo").args(["metadata", "--format-version=1", "--manifest-path"]).arg(manifest).output()?;
    if !output.status.success() {
        return Err(format!("cargo could not fetch tinybvh: {}", String::from_utf8_lossy(&output.stderr)).into());
    }
    let metadata: serde_json::Value = serde_json::from_slice(&output.stdout)?;
    let mut packages = metadata["packages"].as_array().into_iter().flatten();
    let path = packages.find(|package| package["name"] == "tinybvh-rs").and_then(|it| it["manifest_path"].as_str());
    Ok(Path::new(path.ok_or("cargo did not list tinybvh-rs")?).with_file_name("ffi/tinybvh"))
}

impl Tinybvh {
    pub fn load() -> crate::Result<Self> {
        let path = std::env::current_exe()?.with_file_name("libtinybvh_peer.so");
        let written = |path: &Path| path.metadata().and_then(|file| file.modified()).ok();
        if written(&path) < written(Path::new(GLUE)) {
            let mut compiler = Command::new("c++");
            compiler.args(["-std=c++20", "-O3", "-march=native", "-fno-math-errno", "-fno-semantic-interposition"]);
            compiler.args(["-shared", "-fPIC", GLUE, "-I"]).arg(header_folder()?).arg("-o").arg(&path);
            if !compiler.status()?.success() {
                return Err("tinybvh did not compile".into());
            }
        }
        // SAFETY: the library stays loaded, and these are its functions' types.
        unsafe {
            let library = Box::leak(Box::new(Library::new(path)?));
            Ok(Self {
                build: *library.get(b"tinybvh_build")?,
                destroy: *library.get(b"tinybvh_destroy")?,
                cast: *library.get(b"tinybvh_cast")?,
            })
        }
    }
}
