#!/usr/bin/env bash
# Platforms and sets of features that are only compiled for.
source scripts/verify/common.sh

cargo_for x86_64-pc-windows-msvc 1.96.0 check
cargo_for wasm32-unknown-unknown 1.96.0 check --no-default-features
for feature in shapes planet io render window rayon; do
    RUSTFLAGS=-Dwarnings cargo check --quiet --locked --no-default-features --features $feature --target-dir "$cache/features"
done
echo "Each feature compiles alone"
echo "Windows and WebAssembly compile"
