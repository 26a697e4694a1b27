#!/usr/bin/env bash
# Platforms that are only compiled for.
source scripts/verify/common.sh

cargo_for x86_64-pc-windows-msvc 1.96.0 check
cargo_for wasm32-unknown-unknown 1.96.0 check --no-default-features
echo "Windows and WebAssembly compile"
