#!/usr/bin/env bash
# One hash of all kernels' output: here, on an x86-64 without AVX, and on NEON.
source scripts/verify/common.sh

[[ $(uname -m) == x86_64 ]] || fail "this check emulates the other processors from an x86-64"
program=$(build_program hash "$(core_archive)")
"$program" >"$scratch/native"
tail -n 1 "$scratch/native"

echo "Nehalem:"
qemu-x86_64 -cpu Nehalem "$program" | diff "$scratch/native" -

echo "NEON:"
triple=aarch64-unknown-linux-gnu
cargo_for $triple 1.94.0 rustc --release --lib --crate-type staticlib --no-default-features
archive=$cache/cargo-1.94.0/$triple/release/libmeshlane.a
on_arm() {
    qemu-aarch64 -L /usr/aarch64-linux-gnu "$(CC=aarch64-linux-gnu-gcc build_program "$1" "$archive")" "${@:2}"
}
on_arm hash | diff "$scratch/native" -
on_arm fuzz 900
