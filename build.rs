//! Writes the renderer's SPIR-V to `OUT_DIR`.

#[cfg(feature = "render")]
#[path = "shaders/compile.rs"]
mod shaders;

fn main() {
    println!("cargo::rerun-if-changed=build.rs");
    #[cfg(feature = "render")]
    shaders::compile(std::env::var_os("OUT_DIR").expect("cargo sets OUT_DIR").as_ref());
}
