#!/usr/bin/env bash
# build-std.sh TARGET VERSION SYSROOT: builds Rust's standard library for a target, from conda-forge's copy of its source.
# `rustup target add` does as much, where rustup can be reached.
set -euo pipefail
triple=$1 version=$2 sysroot=$3
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
cd "$work"

micromamba create -y -p "$work/source" -c conda-forge --no-deps "rust-src=$version"
library=$work/source/lib/rustlib/src/rust/library
cargo init --lib --vcs none empty
export RUSTC_BOOTSTRAP=1
# The bitcode is for link-time optimization.
__CARGO_TESTS_ONLY_SRC_ROOT=$library RUSTFLAGS=-Cembed-bitcode=yes cargo build --manifest-path empty/Cargo.toml \
    --release --target "$triple" --target-dir built -Zbuild-std=std,panic_abort,panic_unwind

mkdir -p "$triple/lib" "$sysroot/lib/rustlib"
cp "built/$triple"/release/deps/*.rlib "$triple/lib"
if [[ $triple == *-windows-gnu ]]; then
    for name in rsbegin rsend; do
        rustc --target "$triple" --emit=obj "$library/rtstartup/$name.rs" -o "$triple/lib/$name.o"
    done
fi
mv "$triple" "$sysroot/lib/rustlib"
