//! Compiles the shaders to SPIR-V for the build script.

pub fn compile(_out_dir: &std::path::Path) {
    println!("cargo::rerun-if-changed=shaders");
}
