//! Writes the C header and the SPIR-V to `OUT_DIR`.

use std::path::{Path, PathBuf};

#[cfg(feature = "render")]
#[path = "shaders/compile.rs"]
mod shaders;

fn main() {
    let out_dir = PathBuf::from(std::env::var_os("OUT_DIR").expect("cargo sets OUT_DIR"));
    write_header(&out_dir);
    #[cfg(feature = "render")]
    shaders::compile(&out_dir);
}

fn write_header(out_dir: &Path) {
    println!("cargo::rerun-if-changed=src/ffi");
    println!("cargo::rerun-if-changed=cbindgen.toml");
    let config = cbindgen::Config::from_file("cbindgen.toml").expect("cbindgen.toml is valid");
    match cbindgen::Builder::new().with_config(config).with_src("src/ffi/mod.rs").generate() {
        Ok(header) => drop(header.write_to_file(out_dir.join("meshlane.h"))),
        // rustc explains a syntax error better, and it runs next.
        Err(error) => println!("cargo::warning=no C header was written: {error}"),
    }
}
