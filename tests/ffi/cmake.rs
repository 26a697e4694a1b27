//! What CMake asks of cargo, for compilers that this machine lacks.

use std::process::Command;

use crate::ROOT;

/// The Rust target and cargo's command line, given CMake's variables.
fn configured(variables: &str) -> Result<String, String> {
    let folder = tempfile::tempdir().unwrap();
    let mut script = String::from("cmake_minimum_required(VERSION 3.21)\nproject(mock NONE)\n");
    let ours = format!("MESHLANE_CARGO={} MESHLANE_CARGO_TARGET_DIR=built PROJECT_SOURCE_DIR={ROOT}", env!("CARGO"));
    for (name, value) in ours.split(' ').chain(variables.split(' ')).map(|pair| pair.split_once('=').unwrap()) {
        script += &format!("set({name} \"{value}\")\n");
    }
    script += &format!("include({ROOT}/cmake/cargo.cmake)\nmessage(STATUS \"runs ${{commands}}\")\n");
    std::fs::write(folder.path().join("CMakeLists.txt"), script).unwrap();
    std::fs::write(folder.path().join("Cargo.toml"), "").unwrap();
    let ran = Command::new("cmake").current_dir(&folder).args(["-S.", "-Bbuild"]).output().unwrap();
    let text = |bytes| String::from_utf8_lossy(bytes).replace(';', " ");
    if ran.status.success() { Ok(text(&ran.stdout)) } else { Err(text(&ran.stderr)) }
}

#[test]
fn cargo_builds_for_the_c_compilers_architecture_and_keeps_the_users_flags() {
    let cases = [
        ("APPLE=1 CMAKE_SYSTEM_NAME=Darwin CMAKE_OSX_ARCHITECTURES=arm64", "aarch64-apple-darwin -- -Clink-arg"),
        (
            "APPLE=1 CMAKE_SYSTEM_NAME=Darwin CMAKE_OSX_ARCHITECTURES=x86_64 CMAKE_SIZEOF_VOID_P=8",
            "x86_64-apple-darwin",
        ),
        ("MSVC=1 CMAKE_C_COMPILER_ARCHITECTURE_ID=ARM64", "aarch64-pc-windows-msvc"),
        (
            "MSVC=1 CMAKE_C_COMPILER_ARCHITECTURE_ID=X86 CMAKE_MSVC_RUNTIME_LIBRARY=MultiThreaded",
            "i686-pc-windows-msvc -- -Ctarget",
        ),
        (
            "CMAKE_SYSTEM_PROCESSOR=x86_64 CMAKE_SIZEOF_VOID_P=4 CMAKE_LIBRARY_ARCHITECTURE=i386-linux-gnu",
            "i686-unknown-linux-gnu",
        ),
        (
            "CMAKE_CROSSCOMPILING=1 CMAKE_SYSTEM_PROCESSOR=aarch64 CMAKE_LIBRARY_ARCHITECTURE=aarch64-linux-gnu",
            "aarch64-unknown-linux-gnu",
        ),
    ];
    for (variables, target) in cases {
        let command = configured(variables).unwrap();
        assert!(command.contains(&format!("--target {target}")) && !command.contains("rustflags"), "{command}");
    }
    assert!(configured("APPLE=1 CMAKE_OSX_ARCHITECTURES=arm64;x86_64").unwrap_err().contains("lipo"));
    assert!(
        configured("CMAKE_CROSSCOMPILING=1 CMAKE_SYSTEM_PROCESSOR=riscv64")
            .unwrap_err()
            .contains("MESHLANE_RUST_TARGET")
    );
}
