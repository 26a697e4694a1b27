# What the checks share. They run in the repository's root.
# shellcheck shell=bash disable=SC2034
set -euo pipefail
shopt -s inherit_errexit

root=$PWD
target=$(realpath -m "${CARGO_TARGET_DIR:-target}")
# Toolchains and builds are kept here between runs.
cache=$target/verify
mkdir -p "$cache"
# This lies outside the checkout, as a user's project does.
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
system_libraries=(-lpthread -ldl -lm)

fail() {
    echo "error: $*" >&2
    exit 1
}

# Shows a command's output only if it fails.
quietly() {
    "$@" >"$scratch/log" 2>&1 || fail "$* printed:"$'\n'"$(tail -n 60 "$scratch/log")"
}

# build_program NAME ARCHIVE [FLAG...]: builds a program of ffi-tests/verify/ with $CC, and prints its path.
build_program() {
    "${CC:-cc}" -std=gnu99 -O2 -g -ffp-contract=off -Wall -Wextra -Werror -Wno-missing-field-initializers -Iinclude \
        "ffi-tests/verify/$1.c" "${@:2}" "${system_libraries[@]}" -o "$scratch/$1"
    echo "$scratch/$1"
}

# Prints the path of the core's static library, as it is installed.
core_archive() {
    quietly make library FEATURES=
    echo "$target/cmake-core/libmeshlane.a"
}

# sanitized_archive SANITIZER FEATURES [FLAG...]: prints the path of an instrumented static library, which has overflow
# checks too. Stable Rust has the sanitizers behind RUSTC_BOOTSTRAP.
sanitized_archive() {
    local host
    host=$(rustc --print host-tuple)
    RUSTC_BOOTSTRAP=1 RUSTFLAGS="-Zsanitizer=$1 -Copt-level=1 ${*:3}" cargo rustc --quiet --locked --lib \
        --crate-type staticlib --no-default-features --features "$2" --target "$host" --target-dir "$cache/$1"
    echo "$cache/$1/$host/debug/libmeshlane.a"
}

# cargo_for TARGET VERSION ARGUMENT...: runs cargo for another target. Its standard library comes from rustup, or
# else from conda-forge together with that version of Rust.
cargo_for() {
    local triple=$1 version=$2 path=$PATH
    local toolchain=$cache/rust-$version
    if [[ -d $toolchain/lib/rustlib/$triple ]]; then
        path=$toolchain/bin:$PATH
    elif [[ -d $(rustc --print sysroot)/lib/rustlib/$triple ]]; then
        :
    elif command -v micromamba >/dev/null; then
        local verb=create
        [[ ! -d $toolchain ]] || verb=install
        quietly micromamba "$verb" -y -p "$toolchain" -c conda-forge "rust=$version" "rust-std-$triple=$version"
        path=$toolchain/bin:$PATH
    else
        rustup target add "$triple" || fail "$triple needs rustup or micromamba"
    fi
    PATH=$path cargo "${@:3}" --quiet --locked --target "$triple" --target-dir "$cache/cargo-$version"
}
