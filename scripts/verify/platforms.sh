#!/usr/bin/env bash
# Platforms, sets of features and the oldest Rust, which are only compiled for.
source scripts/verify/common.sh

oldest=$(sed -n 's/^rust-version = "\(.*\)"/\1.0/p' Cargo.toml)
cargo_at "$oldest" build
echo "Rust $oldest builds the library and the command"

# The FBX reader would need each platform's C compiler.
for triple in x86_64-pc-windows-msvc aarch64-apple-darwin; do
    cargo_for $triple 1.96.0 check --no-default-features --features cli,window,draco
done
cargo_for wasm32-unknown-unknown 1.96.0 check --no-default-features
echo "Windows with MSVC, macOS and WebAssembly for browsers compile"

for feature in shapes planet optimize models io draco fbx render window rayon cli; do
    RUSTFLAGS=-Dwarnings cargo check --quiet --locked --no-default-features --features $feature --target-dir "$cache/features"
done
echo "Each feature compiles alone"
