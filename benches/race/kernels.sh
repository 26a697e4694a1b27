#!/usr/bin/env bash
# kernels.sh PROGRAM [OPTION...]: runs the kernels' race beside Embree and the core of the last release.
set -euo pipefail

cache=$(dirname "$1")/race
mkdir -p "$cache"

if [[ ! -f $cache/libreleased-e7604a0.so ]]; then
    mkdir -p "$cache/released"
    git archive e7604a0 | tar -x -C "$cache/released"
    cargo rustc --release --locked --manifest-path "$cache/released/Cargo.toml" --target-dir "$cache/released/target" \
        --lib --crate-type cdylib --no-default-features
    mv "$cache/released/target/release/libmeshlane.so" "$cache/libreleased-e7604a0.so"
    rm -r "$cache/released"
fi
export RELEASED=$cache/libreleased-e7604a0.so

exec benches/race/with-embree.sh "$@"
